//! What data services say of a market: statistics, interest over time, and domain names.

use chrono::NaiveDate;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    Population,
    Households,
    MedianIncome,
    GdpPerHead,
    InternetUsers,
    /// Locations with paid staff.
    Establishments,
    Enterprises,
    Employed,
    Payroll,
    Turnover,
}

impl Measure {
    /// What it is, in the unit that its service gives it in, and how many whole units that is.
    pub fn as_given(self) -> (&'static str, u32) {
        match self {
            Self::Population => ("population", 1),
            Self::Households => ("households", 1),
            Self::MedianIncome => ("median household income, US dollars", 1),
            Self::GdpPerHead => ("GDP per head, current US dollars", 1),
            Self::InternetUsers => ("internet users, percent of population", 1),
            Self::Establishments => ("establishments with paid staff", 1),
            Self::Enterprises => ("enterprises", 1),
            Self::Employed => ("persons employed", 1),
            Self::Payroll => ("annual payroll, thousands of US dollars", 1_000),
            Self::Turnover => ("net turnover, millions of euros", 1_000_000),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
pub enum Amount {
    Exact(Decimal),
    AtLeast(Decimal),
    AtMost(Decimal),
    /// Confidential, suppressed or not computed. It is not zero.
    Withheld,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statistic {
    pub measure: Measure,
    pub place: String,
    pub industry: Option<String>,
    /// The industry's code, in NAICS or NACE.
    pub code: Option<String>,
    pub period: String,
    /// In the unit of [`Measure::as_given`].
    pub amount: Amount,
    /// Provisional, estimated or flagged as unreliable.
    pub provisional: bool,
}

/// Search interest in one term, from 0 to 100. It is relative to the peak within one request.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trend {
    pub term: String,
    pub points: Vec<(NaiveDate, u32)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Registration {
    Available,
    Registered,
    ForSale,
    /// Its registry knows of none. A reserved name looks the same.
    NotFound,
    /// Reserved, premium or the like, as the detail says.
    Restricted,
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct DomainStatus {
    pub name: String,
    pub registration: Registration,
    /// What the service said.
    pub detail: String,
}
