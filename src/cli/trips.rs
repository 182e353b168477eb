//! The `trip` command, and those of its specialists.

use std::io::{BufRead, IsTerminal, Write};
use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};

use super::flags::Research;
use super::output::Output;
use super::{Exit, running};
use crate::app::{App, AppError, Doubt, TripFile, input};
use crate::domain::MissionId;
use crate::render::printable;

#[derive(Args)]
pub struct Trip {
    /// TOML or JSON. Flags take the place of its values
    file: Option<PathBuf>,
    /// Print a starter file
    #[arg(long)]
    pub example: bool,
    /// A town, with its country if the name is not its alone
    #[arg(long = "place", visible_alias = "destination", value_name = "PLACE")]
    destination: Option<String>,
    /// As in 2027-03-05
    #[arg(long, alias = "check-in", value_name = "DATE")]
    arrive: Option<String>,
    /// Where the way to the hotel begins [default: the town's airport, or else its station]
    #[arg(long, value_name = "PLACE")]
    arrive_at: Option<String>,
    /// The day of leaving
    #[arg(long, alias = "check-out", value_name = "DATE")]
    depart: Option<String>,
    /// [default: 2]
    #[arg(long, alias = "party", value_name = "N")]
    adults: Option<String>,
    /// Each child's age
    #[arg(long, value_name = "AGE,...")]
    children: Vec<String>,
    /// [default: one for every two adults]
    #[arg(long, value_name = "N")]
    rooms: Option<String>,
    /// Countries or nationalities, such as US, Spain or British
    #[arg(long, value_name = "COUNTRY,...")]
    passport: Vec<String>,
    /// Such as vegan or "gluten free"
    #[arg(long, value_name = "DIET,...")]
    diet: Vec<String>,
    /// The one that costs are added up in [default: EUR]
    #[arg(long, value_name = "CODE")]
    currency: Option<String>,
    /// Any of visas, hotels, dining, transit and sights
    #[arg(long, value_name = "PART,...")]
    skip: Vec<String>,
    /// A GTFS feed's zip file, for departures
    #[arg(long, value_name = "FILE")]
    pub gtfs: Option<String>,
    #[command(flatten)]
    pub research: Research,
}

#[derive(Args)]
pub struct Dining {
    /// A town, with its country if the name is not its alone
    #[arg(required_unless_present = "named_place", conflicts_with = "named_place")]
    place: Vec<String>,
    /// The same, as a flag
    #[arg(long = "place", value_name = "PLACE")]
    named_place: Option<String>,
    /// Local, as in "2027-03-05 19:30"
    #[arg(long, value_name = "TIME", alias = "at")]
    time: Option<String>,
    /// [default: 2]
    #[arg(long, aliases = ["party-size", "adults"], value_name = "N")]
    party: Option<u32>,
    /// Such as seafood or Portuguese
    #[arg(long, value_name = "CUISINE,...", value_delimiter = ',')]
    cuisine: Vec<String>,
    /// Prefer those within a walk of these
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', alias = "neighborhood")]
    neighbourhood: Vec<String>,
    /// Such as vegan or "gluten free"
    #[arg(long, value_name = "DIET,...", value_delimiter = ',')]
    diet: Vec<String>,
    /// The most for one person, such as 40EUR
    #[arg(long, value_name = "SUM")]
    budget: Option<String>,
    /// Consider only these restaurants
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    shortlist: Vec<String>,
    /// In your own words
    #[arg(long, value_name = "TEXT")]
    wishes: Option<String>,
    #[command(flatten)]
    pub research: Research,
}

#[derive(Args)]
pub struct Visas {
    /// Countries, by name or code
    #[arg(long, required = true, value_name = "COUNTRY,...", value_delimiter = ',')]
    passport: Vec<String>,
    /// A country, by name or code
    #[arg(long = "place", visible_alias = "destination", value_name = "COUNTRY")]
    destination: String,
    /// The length of the stay, counting its first and last days
    #[arg(long, value_name = "N")]
    days: Option<u32>,
    #[command(flatten)]
    pub research: Research,
}

#[derive(Args)]
pub struct Transit {
    /// The town whose guide is read, and near which names are looked for
    place: Vec<String>,
    /// The same, as a flag
    #[arg(long = "place", value_name = "PLACE", conflicts_with = "place")]
    named_place: Option<String>,
    /// A stop, an address, or LATITUDE,LONGITUDE
    #[arg(long, visible_alias = "origin", value_name = "PLACE", requires = "to", allow_hyphen_values = true)]
    from: Option<String>,
    /// The same, for where the journey ends
    #[arg(
        long,
        visible_alias = "destination",
        value_name = "PLACE",
        requires = "from",
        allow_hyphen_values = true
    )]
    to: Option<String>,
    /// Local, as in "2027-03-05 09:00" [default: now]
    #[arg(long, value_name = "TIME", alias = "at")]
    time: Option<String>,
    /// A GTFS feed's zip file
    #[arg(long, value_name = "FILE")]
    pub gtfs: Option<String>,
    /// A stop to look up in the feed
    #[arg(long, value_name = "NAME")]
    stop: Vec<String>,
    #[command(flatten)]
    pub research: Research,
}

/// An agent's name, and the payload.
pub type LlmRequest = (&'static str, Value);

impl From<Dining> for LlmRequest {
    fn from(asked: Dining) -> Self {
        let place = asked.named_place.unwrap_or(asked.place.join(" "));
        let payload = json!({"place": place, "time": asked.time, "party_size": asked.party, "cuisines": asked.cuisine, "neighbourhoods": asked.neighbourhood,
            "dietary_needs": asked.diet, "budget": asked.budget, "shortlist": asked.shortlist, "wishes": asked.wishes});
        ("dining", payload)
    }
}

impl From<Visas> for LlmRequest {
    fn from(Visas { passport, destination, days, .. }: Visas) -> Self {
        ("visas", json!({"passport": passport, "destination": destination, "days": days}))
    }
}

impl From<Transit> for LlmRequest {
    fn from(Transit { place, named_place, from, to, time, stop, .. }: Transit) -> Self {
        let (place, ends) =
            (named_place.or(Some(place.join(" "))).filter(|place| !place.is_empty()), from.zip(to));

        let journeys: Value = ends.iter().map(|(from, to)| json!({"from": from, "to": to})).collect();
        ("transit", json!({"place": place, "journeys": journeys, "stops": stop, "time": time}))
    }
}

pub async fn consult(
    app: &App,
    (agent, payload): LlmRequest,
    id: Option<MissionId>,
    output: &Output,
) -> Result<Exit, AppError> {
    running::one(app, app.consult(agent, payload, id), output).await
}

pub async fn trip(app: &App, asked: Trip, id: Option<MissionId>, output: &Output) -> Result<Exit, AppError> {
    if asked.example {
        let example = app.example_trip();
        let as_json = crate::read::structured(&example).map_err(AppError::Usage)?;
        return output.record(&as_json, || example.trim_end().to_owned()).map(|()| Exit::Done);
    }
    let read = |path: &PathBuf| {
        TripFile::read(&input::read(path)?)
            .map_err(|problem| AppError::Usage(format!("{}: {problem}", path.display())))
    };
    let mut file = asked.file.as_ref().map(read).transpose()?.unwrap_or_default();
    let flags = [
        ("destination", asked.destination.as_slice()),
        ("arrive", asked.arrive.as_slice()),
        ("arrive_at", asked.arrive_at.as_slice()),
        ("hotels.rooms", asked.rooms.as_slice()),
        ("depart", asked.depart.as_slice()),
        ("currency", asked.currency.as_slice()),
        ("skip", &asked.skip),
        ("travellers.adults", asked.adults.as_slice()),
        ("travellers.children", &asked.children),
        ("travellers.passports", &asked.passport),
        ("travellers.dietary_needs", &asked.diet),
    ];
    flags
        .into_iter()
        .filter(|(_, values)| !values.is_empty())
        .for_each(|(key, values)| file.set(key, &values.join(",")));
    if std::io::stdin().is_terminal() && std::io::stderr().is_terminal() {
        while let Some(doubt) = app.doubts(&file).await.first()
            && let Some(answer) = ask(doubt)
        {
            file.set(doubt.key, &answer);
        }
    }
    running::one(app, app.trip(&file, id), output).await
}

/// `None` if the user gives no answer.
fn ask(Doubt { key, problem }: &Doubt) -> Option<String> {
    write!(std::io::stderr(), "{key}: {}\n> ", printable(problem)).ok()?;
    std::io::stdin().lock().lines().next()?.ok().filter(|answer| !answer.trim().is_empty())
}
