//! What the traveller asked for.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::domain::{Bulk, Listing, Money, Origin, PriceSeen, Stay, decimal};
use crate::engine::Job;
use crate::gateway::Sighted;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Brief {
    pub place: String,
    pub stay: Stay,
    /// The least.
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
        }
    }

    pub fn uses(&self, tool: Tool) -> bool {
        self.only.is_empty() || self.only.contains(&tool)
    }

    pub fn title(&self) -> String {
        format!("Hotels in {}, {} to {}", self.place, self.stay.check_in, self.stay.check_out)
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

/// For all the rooms.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Budget {
    pub limit: Money,
    pub is_for_the_stay: bool,
}

impl Budget {
    /// `300EUR`, `300EUR/night` or `900EUR/stay`.
    pub fn read(text: &str, usual: Option<&str>) -> Result<Self, String> {
        let (sum, span) = text.split_once('/').unwrap_or((text, "night"));
        match span.trim().to_lowercase().as_str() {
            span @ ("night" | "stay") => {
                Ok(Self { limit: Money::read(sum, usual)?, is_for_the_stay: span == "stay" })
            }
            _ => Err("write it for a night or for the stay, as in 300EUR/night or 900EUR/stay".to_owned()),
        }
    }

    pub fn for_the_stay(&self, stay: &Stay) -> Decimal {
        self.limit.amount * Decimal::from(if self.is_for_the_stay { 1 } else { stay.nights() })
    }
}

impl std::fmt::Display for Budget {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.limit, if self.is_for_the_stay { "for the stay" } else { "a night" })
    }
}

/// In the order of [`Weights::NAMES`].
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Weights(pub [f64; 4]);

impl Default for Weights {
    fn default() -> Self {
        Self([3., 3., 2., 2.])
    }
}

impl Weights {
    pub const NAMES: [&str; 4] = ["rating", "price", "amenities", "reviews"];

    /// As in `price=5,reviews=0`. One that is not named stays as it was.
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
    /// Which were read as what, in words.
    pub columns: Option<String>,
}

impl OwnFile {
    pub const BY: &str = "your file";

    pub(super) fn sighted(&self, job: &Job) -> Sighted {
        let name = self.path.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
        Sighted::of(Self::BY, &self.path, Origin::File, name, self.listings.to_vec(), job.now)
    }
}
