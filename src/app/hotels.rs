//! Checks what a traveller asks for, and makes a mission of it.

use chrono::{NaiveDate, Utc};
use serde_json::{Value, json};

use super::{App, AppError, Sheet};
use crate::answer;
use crate::config::Settings;
use crate::domain::{Listing, MissionId, Stay, known_currency, shorten};
use crate::engine::Owned;
use crate::playbooks::travel::Words;
use crate::playbooks::travel::hotels::{self, Brief, Budget, Import, OwnFile, Weights};
use crate::read::sheet;

/// Who travels and when, as the user put it.
#[derive(Debug, Clone, Default)]
pub struct Party {
    pub check_in: Option<String>,
    pub check_out: Option<String>,
    pub adults: Option<u32>,
    pub children: Vec<u32>,
    pub rooms: Option<u32>,
    pub currency: Option<String>,
}

/// As the user put it. What is left out is as in the mission `from`, if there is one.
#[derive(Debug, Clone, Default)]
pub struct Lodging {
    pub place: String,
    pub party: Party,
    pub stars: Option<u8>,
    pub wants: Vec<String>,
    pub budget: Option<String>,
    pub weights: Option<String>,
    pub top: Option<usize>,
    pub reviews: Option<usize>,
    pub only: Vec<String>,
    pub from: Option<MissionId>,
    pub shortlist: Option<Sheet>,
    pub own_reviews: Option<Sheet>,
    pub own_prices: Option<Sheet>,
}

fn flagged(flag: &'static str) -> impl Fn(String) -> AppError {
    move |problem| AppError::Usage(format!("--{flag}: {problem}"))
}

impl Party {
    /// The error names the value at fault.
    pub(super) fn stay(&self, earlier: Option<&Stay>, today: NaiveDate) -> Result<Stay, String> {
        let day = |name: &str, given: &Option<String>, earlier| match given {
            Some(text) => sheet::date(text, None).map_err(|problem| format!("{name}: {problem}")),
            None => Option::ok_or(earlier, format!("{name}: the date is missing. Write it as in 2027-03-05")),
        };
        let mut stay = Stay {
            check_in: day("check-in", &self.check_in, earlier.map(|stay| stay.check_in))?,
            check_out: day("check-out", &self.check_out, earlier.map(|stay| stay.check_out))?,
            adults: self.adults.or(earlier.map(|stay| stay.adults)).unwrap_or(2),
            children: earlier
                .filter(|_| self.children.is_empty())
                .map_or(&self.children, |stay| &stay.children)
                .clone(),
            rooms: 1,
            currency: self
                .currency
                .as_deref()
                .map(known_currency)
                .transpose()?
                .or(earlier.map(|stay| stay.currency.clone()))
                .unwrap_or("EUR".to_owned()),
        };
        let as_before = earlier.filter(|earlier| earlier.adults == stay.adults).map(|earlier| earlier.rooms);
        stay.rooms = self.rooms.or(as_before).unwrap_or(Stay::usual_rooms(stay.adults, stay.children.len()));
        stay.check(today, Stay::MOST_NIGHTS).map(|()| stay)
    }
}

impl App {
    pub(super) fn today(&self) -> NaiveDate {
        self.config.settings.as_of.unwrap_or(Utc::now().with_timezone(&chrono::Local).date_naive())
    }

    /// The same app, writing in `lang` if one is named.
    pub fn in_language(&self, lang: Option<&str>) -> Result<Self, AppError> {
        let choices = Vec::from_iter(lang.map(|lang| crate::config::Choice::named("lang", lang)));
        Ok(Self { config: self.config.with(choices)?.into(), ..self.clone() })
    }

    fn words(&self) -> Words {
        Words::new(self.config.settings.lang)
    }

    pub async fn hotels(&self, mut asked: Lodging, id: Option<MissionId>) -> Result<Owned, AppError> {
        let earlier = match &asked.from {
            Some(id) => Some(self.earlier_brief(id).await?),
            None => None,
        };
        let usual =
            asked.party.currency.as_deref().map(known_currency).transpose().map_err(flagged("currency"))?;
        let in_use = usual.as_deref().or(earlier.as_ref().map(|brief| brief.stay.currency.as_str()));
        let budget = asked
            .budget
            .as_deref()
            .map(|text| Budget::read(text, in_use.unwrap_or("EUR")))
            .transpose()
            .map_err(flagged("budget"))?;
        asked.party.currency = usual.or(budget.as_ref().map(|budget| budget.limit.currency.clone()));
        let stay = asked
            .party
            .stay(earlier.as_ref().map(|brief| &brief.stay), self.today())
            .map_err(AppError::Usage)?;
        let mut brief = match earlier {
            Some(earlier) => Brief { stay, only: Vec::new(), ..earlier },
            None if asked.place.contains(char::is_alphabetic) => Brief::new(shorten(&asked.place, 100), stay),
            None => return Err(AppError::Usage("name a place, as in: corrobora hotels Lisbon".to_owned())),
        };
        brief.budget = budget.or(brief.budget);
        if let Some(budget) =
            brief.budget.as_ref().filter(|budget| budget.limit.currency != brief.stay.currency)
        {
            return Err(AppError::Usage(format!(
                "--budget is in {}, and --currency is {}. Use one for both",
                budget.limit.currency, brief.stay.currency
            )));
        }
        (brief.stars, brief.top, brief.reviews) = (
            asked.stars.or(brief.stars),
            asked.top.unwrap_or(brief.top),
            asked.reviews.unwrap_or(brief.reviews),
        );
        if !asked.wants.is_empty() {
            brief.wants =
                asked.wants.iter().map(|want| shorten(want, 40)).filter(|want| !want.is_empty()).collect();
        }
        brief.weights =
            asked.weights.as_deref().map_or(Ok(brief.weights), Weights::read).map_err(flagged("weights"))?;
        brief.only = serde_json::from_value(json!(asked.only)).map_err(|_| {
            flagged("only")("the tools are candidates, reviews, prices, photos and videos".to_owned())
        })?;
        brief.shortlist = asked
            .shortlist
            .map(|file| file.shortlist())
            .transpose()
            .map_err(AppError::Usage)?
            .or(brief.shortlist);
        let words = self.words();
        if let Some(file) = asked.own_reviews {
            brief.own_reviews = Some(file.reviews(words).map_err(AppError::Usage)?);
        }
        let reviewed = brief.own_reviews.iter();
        brief.file_notes = reviewed
            .filter_map(|file| Some(format!("{}: {}", file.name(), file.columns.as_ref()?)))
            .collect();
        brief.own_prices = Default::default();
        if let Some(file) = asked.own_prices {
            let read = file
                .prices(Some(&brief.stay.currency), &brief.place, self.today(), words)
                .map_err(AppError::Usage)?;
            brief.file_notes.push(format!("{}: {}", file.name(), read.note));
            brief.own_prices = read.prices.into();
        }
        let settings =
            Settings { sends_file_text: brief.shortlist.is_some(), ..self.config.settings.clone() };
        self.create(hotels::KIND, &brief.title(words), &brief, settings, id).await
    }

    /// An earlier mission's brief, with the hotels that it compared as the shortlist.
    async fn earlier_brief(&self, id: &MissionId) -> Result<Brief, AppError> {
        let (report, task) = (self.engine()?.report(id).await?.0, self.engine()?.task(id).await?);
        let brief: Brief = serde_json::from_value(task.input)
            .map_err(|_| AppError::Usage(format!("--follow-up: mission {id} is not about hotels")))?;
        let listing = |hotel: &Value| Listing {
            name: hotel["name"]["value"].as_str().unwrap_or_default().to_owned(),
            point: serde_json::from_value(hotel["position"]["value"].clone()).ok(),
            ..Listing::default()
        };
        let listings =
            report.data["hotels"].as_array().into_iter().flatten().map(listing).collect::<Vec<_>>().into();
        let path = self.home().mission(id).join("candidates.json").display().to_string();
        Ok(Brief {
            shortlist: brief.shortlist.clone().or(Some(OwnFile { path, listings, columns: None })),
            ..brief
        })
    }

    pub async fn reviews(&self, file: Sheet, id: Option<MissionId>) -> Result<Owned, AppError> {
        let reviews = file.reviews(self.words()).map_err(AppError::Usage)?;
        let title = self.words().say("reviews_title", &[("file", &file.name())]);
        self.create(hotels::REVIEWS, &title, &reviews, self.config.settings.clone(), id).await
    }

    /// What each review praises and blames, with no mission.
    pub fn each_review(&self, file: &Sheet) -> Result<impl Iterator<Item = Value> + use<>, AppError> {
        Ok(file.texts().map_err(AppError::Usage)?.into_iter().map(|(id, text)| {
            let sentiment = answer::sentiment(&text);
            let aspects = sentiment.opinions.iter().map(|opinion| json!({"aspect": opinion.aspect, "polarity": opinion.polarity}));
            json!({"id": id, "score": (f64::from(sentiment.score) * 1e3).round() / 1e3, "aspects": aspects.collect::<Value>()})
        }))
    }

    pub async fn prices(
        &self,
        file: Sheet,
        currency: Option<&str>,
        id: Option<MissionId>,
    ) -> Result<Owned, AppError> {
        let currency = currency.map(known_currency).transpose().map_err(flagged("currency"))?;
        let read =
            file.prices(currency.as_deref(), "", self.today(), self.words()).map_err(AppError::Usage)?;
        let import = Import {
            title: self.words().say("prices_title", &[("file", &file.name())]),
            currency: currency
                .or(read.prices.first().map(|seen| seen.price.currency.clone()))
                .unwrap_or_default(),
            prices: read.prices.into(),
            columns: Some(read.note),
        };
        self.create(hotels::PRICES, &import.title, &import, self.config.settings.clone(), id).await
    }
}
