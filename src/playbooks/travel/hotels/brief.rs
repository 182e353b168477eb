//! What the traveller asked for.

use std::sync::LazyLock;

use regex::Regex;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::domain::{Bulk, Listing, Money, Origin, PriceSeen, Stay, decimal};
use crate::engine::Job;
use crate::gateway::Sighted;
use crate::playbooks::file_name;
use crate::playbooks::travel::Words;

/// A budget as people write it: its sum, perhaps after words for "at most", and perhaps what it is for.
static BUDGET: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix)^ (?: under | below | up\ to | at\ most | max\w*\.? | hasta | menos\ de | <=? )? \s*
        (?<sum> .*? ) \s* (?: / | \b (?: per | a | an | each | for | in | the | whole | por | la | en | toda ) \b | \s )*
        (?: (?<night> night(?:ly)? | noche ) | (?<stay> stay | total | trip | estancia ) )? $";
    Regex::new(pattern).expect("the pattern is valid")
});

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Brief {
    pub place: String,
    pub stay: Stay,
    /// The fewest stars that a hotel may have.
    pub stars: Option<u8>,
    pub wants: Vec<String>,
    pub budget: Option<Budget>,
    pub weights: Weights,
    /// How many hotels are compared, and the most reviews that are fetched for each.
    pub top: usize,
    pub reviews: usize,
    /// If there are any, the only tools to run after the candidates.
    pub only: Vec<Tool>,
    /// If there is one, no other hotel is compared.
    pub shortlist: Option<OwnFile>,
    pub own_reviews: Option<OwnFile>,
    pub own_prices: Bulk<PriceSeen>,
    /// Whether prices are added to this machine's history, and set against it.
    pub keeps_history: bool,
    /// Sentences that tell the reader how the user's files were read.
    #[serde(default)]
    pub file_notes: Vec<String>,
}

impl Brief {
    pub fn new(place: String, stay: Stay) -> Self {
        Self {
            place,
            stay,
            stars: None,
            wants: Vec::new(),
            budget: None,
            weights: Weights::default(),
            top: 10,
            reviews: 20,
            only: Vec::new(),
            shortlist: None,
            own_reviews: None,
            own_prices: Bulk::default(),
            keeps_history: true,
            file_notes: Vec::new(),
        }
    }

    pub fn uses(&self, tool: Tool) -> bool {
        self.only.is_empty() || self.only.contains(&tool)
    }

    pub fn title(&self, words: Words) -> String {
        let Stay { check_in, check_out, .. } = self.stay;
        words.say("hotels_title", &[("place", &self.place), ("from", &check_in), ("to", &check_out)])
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tool {
    Candidates,
    Reviews,
    Prices,
    Photos,
    Videos,
}

/// The most that may be spent, for all the rooms together.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Budget {
    pub limit: Money,
    pub is_for_the_stay: bool,
}

impl Budget {
    /// Such as `300`, `300 euros per night` or `900EUR/stay`. A bare sum is for a night, in the `usual` currency.
    pub fn read(text: &str, usual: &str) -> Result<Self, String> {
        let advice = "Write it for all rooms, as in 300 EUR a night or 900 EUR for the stay";
        let parts = BUDGET.captures(text.trim()).ok_or(advice)?;
        if [" per ", " a ", " por ", "/"].iter().any(|word| parts["sum"].contains(word)) {
            return Err(format!(
                "{:?} is neither for a night nor for the stay. {advice}",
                crate::domain::shorten(text, 40)
            ));
        }
        let limit =
            Money::read(&parts["sum"], Some(usual)).map_err(|problem| format!("{problem}. {advice}"))?;
        Ok(Self { limit, is_for_the_stay: parts.name("stay").is_some() })
    }

    pub fn told(&self, words: Words) -> String {
        let limit = words.money(self.limit.amount, &self.limit.currency);
        words.say(if self.is_for_the_stay { "budget_stay" } else { "budget_night" }, &[("limit", &limit)])
    }

    pub fn for_the_stay(&self, stay: &Stay) -> Decimal {
        self.limit.amount * Decimal::from(if self.is_for_the_stay { 1 } else { stay.nights() })
    }
}

/// How much each part counts in a hotel's score, in the order of [`Weights::NAMES`].
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Weights(pub [f64; 4]);

impl Default for Weights {
    fn default() -> Self {
        Self([3., 3., 2., 2.])
    }
}

impl Weights {
    pub const NAMES: [&str; 4] = ["rating", "price", "amenities", "reviews"];

    /// Reads weights such as `price=5,reviews=0`. One that is not named keeps its default.
    pub fn read(text: &str) -> Result<Self, String> {
        let mut weights = Self::default();
        let wrong = || {
            format!(
                "write them as in price=5,reviews=1. The names are {}, and one must be above 0",
                Self::NAMES.join(", ")
            )
        };
        for (name, value) in text.split(',').map(|pair| pair.split_once('=').unwrap_or((pair, ""))) {
            let place = Self::NAMES
                .iter()
                .position(|known| known.eq_ignore_ascii_case(name.trim()))
                .ok_or_else(wrong)?;
            weights.0[place] = decimal(value).and_then(|value| value.try_into().ok()).ok_or_else(wrong)?;
        }
        if weights.0.iter().sum::<f64>() > 0. { Ok(weights) } else { Err(wrong()) }
    }
}

/// What one of the user's files says. It is part of the task, so the file is not needed again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct OwnFile {
    pub path: String,
    pub listings: Bulk<Listing>,
    /// A sentence that tells the reader which column was read as what.
    pub columns: Option<String>,
}

impl OwnFile {
    pub const BY: &str = "your file";

    pub fn name(&self) -> &str {
        file_name(&self.path)
    }

    pub(super) fn sighted(&self, job: &Job) -> Sighted {
        let name = self.name().to_owned();
        Sighted::of(Self::BY, &self.path, Origin::File, name, self.listings.to_vec(), job.now)
    }
}

#[test]
fn a_budget_is_read_as_people_write_it() {
    let read = |text| Budget::read(text, "EUR").map(|budget| budget.told(Words::new(None)));
    for text in
        ["200", "200 euros per night", "€200 a night", "under 200 EUR/night", "200€ por noche", "200/night"]
    {
        assert_eq!(read(text).as_deref(), Ok("200 EUR a night"), "{text}");
    }
    for text in
        ["$1,400 total", "1400 dollars for the whole stay", "1400USD/stay", "up to 1,400 usd in total"]
    {
        assert_eq!(read(text).as_deref(), Ok("1,400 USD for the stay"), "{text}");
    }
    for text in ["", "cheap", "200 per person", "200EUR/week", "100-200", "200 for 3 nights"] {
        assert!(read(text).is_err(), "{text}");
    }
}
