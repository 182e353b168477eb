//! What one source says of one hotel, restaurant or sight.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Document, Money, Quote, Source, shorten};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Point {
    pub lat: f64,
    pub lon: f64,
}

impl Point {
    /// `None` unless both are there and on the globe. Zero and zero is what a missing position is often given as.
    pub fn new(lat: Option<f64>, lon: Option<f64>) -> Option<Self> {
        let (lat, lon) = lat.zip(lon)?;
        (lat.abs() <= 90. && lon.abs() <= 180. && (lat, lon) != (0., 0.)).then_some(Self { lat, lon })
    }

    pub fn metres_to(self, other: Self) -> f64 {
        let half = |a: f64, b: f64| ((a - b).to_radians() / 2.).sin().powi(2);
        let chord = half(self.lat, other.lat)
            + self.lat.to_radians().cos() * other.lat.to_radians().cos() * half(self.lon, other.lon);
        12_742_000. * chord.sqrt().min(1.).asin()
    }
}

/// A place, as a geocoder knows it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Locality {
    pub name: String,
    pub region: Option<String>,
    pub country: Option<String>,
    pub country_code: Option<String>,
    /// OpenStreetMap's word for it, such as `city` or `village`.
    pub kind: String,
    #[serde(rename = "position")]
    pub point: Point,
}

impl Locality {
    pub fn label(&self) -> String {
        let mut parts: Vec<&str> = [Some(&self.name), self.region.as_ref(), self.country.as_ref()]
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect();
        parts.dedup();
        parts.join(", ")
    }
}

/// Who stays, and when.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stay {
    pub check_in: NaiveDate,
    pub check_out: NaiveDate,
    pub adults: u32,
    /// Their ages.
    pub children: Vec<u32>,
    pub rooms: u32,
    pub currency: String,
}

impl Stay {
    /// The longest stay that can be asked of a hotel.
    pub const MOST_NIGHTS: i64 = 90;

    /// Two adults to a room, and at most four people, as far as there are adults for them.
    pub fn usual_rooms(adults: u32, children: usize) -> u32 {
        let people = adults.saturating_add(children as u32);
        adults.div_ceil(2).max(people.div_ceil(4)).min(adults).max(1)
    }

    pub fn nights(&self) -> i64 {
        (self.check_out - self.check_in).num_days().max(1)
    }

    /// The error names the value at fault.
    pub fn check(&self, today: NaiveDate, most_nights: i64) -> Result<(), String> {
        let Self { check_in, check_out, adults, rooms, .. } = *self;
        if check_in < today {
            return Err(format!("check-in: {check_in} is in the past. Give a day from {today} on"));
        }
        if check_out <= check_in {
            return Err(format!(
                "check-out: {check_out} is not after the check-in, {check_in}. Give a later day"
            ));
        }
        let nights = self.nights();
        if nights > most_nights {
            return Err(format!(
                "check-out: that is {nights} nights, and the most is {most_nights}. Check the year"
            ));
        }
        if !(1..=30).contains(&adults) {
            return Err("adults: give a number from 1 to 30".to_owned());
        }
        if !(1..=adults).contains(&rooms) {
            return Err(format!("rooms: give a number from 1 to {adults}, since each room needs an adult"));
        }
        if self.children.len() > 10 || self.children.iter().any(|age| *age > 17) {
            return Err("children: give up to ten ages, each from 0 to 17".to_owned());
        }
        Ok(())
    }

    /// As in "2 adults, children aged 4 and 9, 1 room". The history of prices is keyed by it.
    pub fn party(&self) -> String {
        let counted = |count: u32, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let ages: Vec<String> = self.children.iter().map(u32::to_string).collect();
        let children =
            if ages.is_empty() { String::new() } else { format!(", children aged {}", ages.join(" and ")) };
        format!("{}{children}, {}", counted(self.adults, "adult"), counted(self.rooms, "room"))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Rating {
    pub value: f64,
    /// The top of its scale.
    pub best: f64,
    pub count: Option<u64>,
}

impl Rating {
    pub fn new(value: Option<f64>, best: f64, count: Option<f64>) -> Option<Self> {
        let value = value.filter(|value| *value > 0. && *value <= best)?;
        Some(Self {
            value: (value * 100.).round() / 100.,
            best,
            count: count.map(|count| count as u64).filter(|count| *count > 0),
        })
    }

    /// From 0 to 1, as sites themselves convert: 4.5 of 5 is 9 of 10.
    pub fn share(self) -> f64 {
        self.value / self.best
    }
}

impl std::fmt::Display for Rating {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} of {}", self.value, self.best)?;
        let Some(count) = self.count else { return Ok(()) };
        let plural = if count == 1 { "" } else { "s" };
        write!(f, " from {} review{plural}", super::grouped(count.into(), super::Lang::EN))
    }
}

/// A price for the very dates and party that were asked about. It has at least one of its two amounts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub provider: String,
    pub night: Option<Decimal>,
    pub stay: Option<Decimal>,
    pub currency: String,
    pub tax_included: Option<bool>,
    pub link: Option<Url>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Review {
    pub text: String,
    pub rating: Option<Rating>,
}

/// A night's price, as it was once seen.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PriceSeen {
    pub hotel: String,
    /// The place's name in lower case and without accents. Empty if it is not known.
    pub place: String,
    pub point: Option<Point>,
    pub provider: String,
    pub price: Money,
    pub on: NaiveDate,
    pub check_in: Option<NaiveDate>,
    pub party: Option<String>,
}

impl PriceSeen {
    /// Whether it came from a file. A price that was seen on the web is always for a party.
    pub fn is_imported(&self) -> bool {
        self.party.is_none()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Listing {
    pub name: String,
    pub address: Option<String>,
    pub point: Option<Point>,
    pub stars: Option<f64>,
    pub rating: Option<Rating>,
    /// Free text with no date. It is never a price for a stay.
    pub price_range: Option<String>,
    pub amenities: Vec<String>,
    pub description: Option<String>,
    pub website: Option<Url>,
    pub booking: Option<Url>,
    pub cuisines: Vec<String>,
    /// In OpenStreetMap's language, or as the source wrote them.
    pub hours: Option<String>,
    /// By diet: `yes`, `only`, `limited` or `no`. One that is not here is unknown.
    pub diets: BTreeMap<String, String>,
    pub offers: Vec<Offer>,
    pub reviews: Vec<Review>,
    /// A picture that may be linked to, and not copied.
    pub image: Option<Url>,
    /// A file's name on Wikimedia Commons.
    pub commons: Option<String>,
    /// The source's own id for it, with which more can be asked for, such as its reviews.
    pub token: Option<String>,
}

impl Listing {
    /// Each fact that it has, by name.
    fn facts(&self) -> Vec<(String, String)> {
        let joined = |items: &[String]| (!items.is_empty()).then(|| items.join(", "));
        let diets: Vec<String> =
            self.diets.iter().map(|(diet, answer)| format!("{diet}: {answer}")).collect();
        let plain = [
            ("name", Some(self.name.clone())),
            ("address", self.address.clone()),
            ("position", self.point.map(|point| format!("{:.5}, {:.5}", point.lat, point.lon))),
            ("stars", self.stars.map(|stars| stars.to_string())),
            ("rating", self.rating.map(|rating| rating.to_string())),
            ("price_range", self.price_range.clone()),
            ("amenities", joined(&self.amenities)),
            ("description", self.description.clone()),
            ("website", self.website.as_ref().map(Url::to_string)),
            ("booking", self.booking.as_ref().map(Url::to_string)),
            ("cuisines", joined(&self.cuisines)),
            ("hours", self.hours.clone()),
            ("diets", joined(&diets)),
        ];
        let offers = self.offers.iter().enumerate().map(|(n, offer)| {
            let amounts = [(offer.night, "a night"), (offer.stay, "for the stay")]
                .into_iter()
                .filter_map(|(amount, span)| Some(format!("{} {} {span}", amount?, offer.currency)));
            (format!("offer {n}"), format!("{}: {}", offer.provider, amounts.collect::<Vec<_>>().join(", ")))
        });
        let reviews = self.reviews.iter().enumerate().map(|(n, review)| {
            let text = match review.rating {
                Some(rating) => format!("({rating}) {}", review.text),
                None => review.text.clone(),
            };
            (format!("review {n}"), text)
        });
        plain
            .into_iter()
            .filter_map(|(name, value)| Some((name.to_owned(), value?)))
            .chain(offers)
            .chain(reviews)
            .collect()
    }

    /// A row for each fact of each listing.
    pub fn table(title: String, listings: &[Self]) -> Option<Document> {
        let rows = listings.iter().flat_map(|listing| {
            listing.facts().into_iter().map(|(fact, value)| vec![shorten(&listing.name, 80), fact, value])
        });
        (!listings.is_empty()).then(|| Document::table(title, &["of", "fact", "value"], rows))
    }
}

/// A listing, with the row that each of its facts can be checked against.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    /// Who says so, for the reader.
    pub by: String,
    pub uri: String,
    pub listing: Listing,
    /// If its offers are for one of a party's several rooms, which kind of room that is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub room: Option<usize>,
    quotes: BTreeMap<String, Quote>,
}

impl Sighting {
    /// `source` is the [`Listing::table`] of `listings`.
    pub fn all(by: &str, listings: Vec<Listing>, source: &Source) -> Vec<Self> {
        let mut rows = 0..;
        let each = |listing: Listing| {
            let facts = listing.facts().into_iter().zip(rows.by_ref());
            let quotes =
                facts.filter_map(|((fact, _), row)| Some((fact, source.rows(row..row + 1)?))).collect();
            Self { by: by.to_owned(), uri: source.uri().to_owned(), listing, room: None, quotes }
        };
        listings.into_iter().map(each).collect()
    }

    /// The row of a fact such as `stars` or `offer 0`, if the listing has it.
    pub fn quotes(&self, fact: &str) -> Vec<Quote> {
        self.quotes.get(fact).cloned().into_iter().collect()
    }

    /// Some of the words of a fact.
    pub fn words(&self, fact: &str, words: &str) -> Option<Quote> {
        self.quotes.get(fact)?.narrowed(&shorten(words, usize::MAX))
    }
}
