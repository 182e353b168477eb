//! The commands about hotels, and their flags.

use std::path::{Path, PathBuf};

use clap::Args;

use super::flags::Research;
use super::output::Output;
use super::{Exit, running};
use crate::app::{App, AppError, Holding, Layout, Lodging, Party, Sheet};
use crate::domain::{MissionId, cell};

#[derive(Args)]
#[command(next_help_heading = "The stay")]
pub struct Stay {
    /// As in 2027-03-05
    #[arg(long, alias = "arrive", value_name = "DATE")]
    check_in: Option<String>,
    /// The day of leaving
    #[arg(long, alias = "depart", value_name = "DATE")]
    check_out: Option<String>,
    /// [default: 2]
    #[arg(long, alias = "party", value_name = "N")]
    adults: Option<u32>,
    /// Each child's age
    #[arg(long, value_name = "AGE,...", value_delimiter = ',')]
    children: Vec<u32>,
    /// [default: one for every two adults]
    #[arg(long, value_name = "N")]
    rooms: Option<u32>,
    /// The one that prices are shown in [default: the budget's, or EUR]
    #[arg(long, value_name = "CODE")]
    currency: Option<String>,
}

impl From<Stay> for Party {
    fn from(Stay { check_in, check_out, adults, children, rooms, currency }: Stay) -> Self {
        Self { check_in, check_out, adults, children, rooms, currency }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Your file")]
pub struct Columns {
    /// Which header holds what, as in venue=Property. Also text, rating, price, date and others
    #[arg(long, value_name = "ROLE=HEADER")]
    column: Vec<String>,
    /// The best possible rating, such as 5 or 10
    #[arg(long, value_name = "N")]
    scale: Option<u32>,
    /// How to read 03/04/2027: day-first or month-first
    #[arg(long, value_name = "ORDER")]
    date_order: Option<String>,
}

impl Columns {
    pub async fn open(&self, app: &App, file: &Path, holding: Holding) -> Result<Sheet, AppError> {
        let layout =
            Layout::read(&self.column, self.scale, self.date_order.as_deref()).map_err(AppError::Usage)?;
        Ok(Sheet { layout, ..app.open_sheet(file, holding).await? })
    }
}

#[derive(Args)]
pub struct Hotels {
    /// A town, with its country if the name is not its alone
    #[arg(required_unless_present_any = ["from", "named_place"], conflicts_with_all = ["from", "named_place"])]
    place: Vec<String>,
    /// The same, as a flag
    #[arg(long = "place", value_name = "PLACE", conflicts_with = "from")]
    named_place: Option<String>,
    /// At least this many
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=5))]
    stars: Option<u8>,
    /// Amenities, such as spa or pool
    #[arg(long, alias = "wants", value_name = "AMENITY,...", value_delimiter = ',')]
    want: Vec<String>,
    /// The most for all rooms: "300 EUR a night", or "900 EUR for the stay"
    #[arg(long, value_name = "SUM")]
    budget: Option<String>,
    /// [default: rating=3,price=3,amenities=2,reviews=2]
    #[arg(long, value_name = "PART=N,...")]
    weights: Option<String>,
    /// Hotels to compare [default: 10]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=200))]
    top: Option<u16>,
    /// The most reviews to fetch for each [default: 20]
    #[arg(long, value_name = "N")]
    max_reviews: Option<u16>,
    /// Run only these: candidates, reviews, prices, photos, videos
    #[arg(long, value_name = "TOOL,...", value_delimiter = ',')]
    only: Vec<String>,
    /// Take the place, the stay and the hotels of an earlier mission
    #[arg(long = "follow-up", visible_alias = "from", value_name = "ID")]
    from: Option<MissionId>,
    /// Compare only these hotels
    #[arg(long, value_name = "FILE")]
    shortlist: Option<PathBuf>,
    /// Your own reviews, as a spreadsheet, CSV or JSON
    #[arg(long, value_name = "FILE")]
    reviews: Option<PathBuf>,
    /// Earlier prices to add to the history
    #[arg(long, value_name = "FILE")]
    prices: Option<PathBuf>,
    #[command(flatten)]
    stay: Stay,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    pub research: Research,
}

pub async fn run(app: &App, asked: Hotels, id: Option<MissionId>, output: &Output) -> Result<Exit, AppError> {
    let file = async |path: Option<PathBuf>, holding| match path {
        Some(path) => asked.columns.open(app, &path, holding).await.map(Some),
        None => Ok(None),
    };
    let lodging = Lodging {
        place: asked.named_place.unwrap_or(asked.place.join(" ")),
        party: asked.stay.into(),
        stars: asked.stars,
        wants: asked.want,
        budget: asked.budget,
        weights: asked.weights,
        top: asked.top.map(usize::from),
        reviews: asked.max_reviews.map(usize::from),
        only: asked.only,
        from: asked.from,
        shortlist: file(asked.shortlist, Holding::Hotels).await?,
        own_reviews: file(asked.reviews, Holding::Reviews).await?,
        own_prices: file(asked.prices, Holding::Prices).await?,
    };
    running::one(app, app.hotels(lodging, id), output).await
}

pub fn each_review(app: &App, file: &Sheet, output: &Output) -> Result<Exit, AppError> {
    for review in app.each_review(file)? {
        let aspects = review["aspects"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|opinion| format!("{} {}", cell(&opinion["aspect"]), cell(&opinion["polarity"])));
        output.record(&review, || {
            format!("{} {} {}", cell(&review["id"]), review["score"], aspects.collect::<Vec<_>>().join(", "))
        })?;
    }
    Ok(Exit::Done)
}
