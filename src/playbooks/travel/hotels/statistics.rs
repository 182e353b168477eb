//! What a hotel's prices come to: their spread, and the newest against the usual.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use rust_decimal::Decimal;
use serde::Serialize;

/// Fewer earlier days than this say nothing of what is usual.
pub const LEAST_DAYS: usize = 3;
const HALF_LIFE_DAYS: f64 = 30.;

/// A night's price on the day when it was seen.
#[derive(Debug, Clone, Copy)]
pub struct Dated {
    pub day: NaiveDate,
    pub price: Decimal,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Statistics {
    /// These are of all the prices, the newest too.
    pub count: usize,
    pub min: Decimal,
    pub max: Decimal,
    pub median: Decimal,
    #[serde(flatten)]
    pub usual: Option<Usual>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Usual {
    /// The mean of each earlier day's lowest price, in which older days count less.
    #[serde(rename = "usual")]
    pub price: Decimal,
    /// The change in 30 days, in percent of the usual price.
    #[serde(rename = "trend_percent_per_month")]
    pub trend: f64,
    /// How far below the usual price the newest is, in percent.
    #[serde(rename = "discount_percent")]
    pub discount: f64,
}

/// Each day's lowest price, of the days before `day`.
pub fn lowest_before(all: &[Dated], day: NaiveDate) -> BTreeMap<NaiveDate, Decimal> {
    let mut days = BTreeMap::new();
    for seen in all.iter().filter(|seen| seen.day < day) {
        let lowest = days.entry(seen.day).or_insert(seen.price);
        *lowest = seen.price.min(*lowest);
    }
    days
}

impl Statistics {
    pub fn of(all: &[Dated], newest: Dated) -> Option<Self> {
        let mut sorted: Vec<Decimal> = all.iter().map(|seen| seen.price).collect();
        sorted.sort();
        Some(Self {
            count: sorted.len(),
            min: *sorted.first()?,
            max: *sorted.last()?,
            median: crate::domain::median(&sorted)?,
            usual: usual(&lowest_before(all, newest.day), newest),
        })
    }
}

struct Weighted {
    weight: f64,
    /// Counted from the latest earlier day, so that the weights of an old history do not all vanish.
    day: f64,
    price: f64,
}

fn mean(points: &[Weighted], of: impl Fn(&Weighted) -> f64) -> f64 {
    points.iter().map(|point| point.weight * of(point)).sum::<f64>()
        / points.iter().map(|point| point.weight).sum::<f64>()
}

fn usual(days: &BTreeMap<NaiveDate, Decimal>, newest: Dated) -> Option<Usual> {
    if days.len() < LEAST_DAYS {
        return None;
    }
    let latest = *days.keys().next_back()?;
    let weighted = |day: NaiveDate, price: Decimal| {
        let age = (latest - day).num_days() as f64;
        let price = f64::try_from(price).unwrap_or_default();
        Weighted { weight: 0.5_f64.powf(age.max(0.) / HALF_LIFE_DAYS), day: -age, price }
    };
    let mut points: Vec<Weighted> = days.iter().map(|(day, price)| weighted(*day, *price)).collect();
    let usual = mean(&points, |point| point.price);
    let now = weighted(newest.day, newest.price);
    let discount = usual - now.price;
    points.push(now);
    let (middle_day, middle_price) = (mean(&points, |point| point.day), mean(&points, |point| point.price));
    let slope = mean(&points, |point| (point.day - middle_day) * (point.price - middle_price))
        / mean(&points, |point| (point.day - middle_day).powi(2));
    let percent = |amount: f64| (amount / usual * 100.).round();
    Some(Usual {
        price: Decimal::try_from(usual).ok()?.round_dp(2),
        trend: percent(slope * 30.),
        discount: percent(discount),
    })
}

#[test]
fn the_spread_is_of_all_prices_and_older_days_count_less_for_the_usual() {
    let of = |prices: &[(u32, i32)]| {
        let dated = |(n, price): &(u32, i32)| Dated {
            day: NaiveDate::from_yo_opt(2026, *n).unwrap(),
            price: (*price).into(),
        };
        let all: Vec<Dated> = prices.iter().map(dated).collect();
        Statistics::of(&all, all[all.len() - 1]).unwrap()
    };
    let found = of(&[(1, 400), (31, 200), (61, 100), (62, 90)]);
    assert_eq!([found.min, found.median, found.max], [90.into(), 150.into(), 400.into()]);
    // (400 / 4 + 200 / 2 + 100) / 1.75
    let usual = found.usual.unwrap();
    assert!(usual.price.to_string() == "171.43" && usual.discount == 48. && usual.trend < -50.);
    assert_eq!(of(&[(1, 400), (2, 200), (3, 90)]).usual, None);
}
