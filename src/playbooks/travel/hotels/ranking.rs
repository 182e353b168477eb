//! Scores the hotels, and holds each against the traveller's limits.

use serde::Serialize;

use super::digest::{Digest, weighed};
use super::prices::Price;
use super::{Brief, amenities};
use crate::playbooks::travel::venues::Venue;

/// A rating that does not say how many gave it is taken to rest on this many.
const UNCOUNTED: u64 = 5;

/// In the order in which hotels are listed, whatever their scores.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fit {
    Within,
    Unknown,
    Outside,
}

#[derive(Debug)]
pub struct Standing {
    pub candidate: usize,
    /// From 0 to 1. `None` if nothing that counts is known of it.
    pub score: Option<f64>,
    /// In the order of the weights.
    pub parts: [Option<f64>; 4],
    pub limits: Fit,
    pub remarks: Vec<String>,
}

pub struct Facts<'a> {
    pub hotel: &'a Venue,
    /// Its lowest, in the mission's currency.
    pub price: Option<&'a Price>,
    pub reviews: Option<&'a Digest>,
}

/// The best first. A part that is unknown counts as the mean of those hotels for which it is known.
pub fn rank(brief: &Brief, all: &[Facts<'_>]) -> Vec<Standing> {
    let cheapest = all
        .iter()
        .filter(|facts| limits(brief, facts).0 != Fit::Outside)
        .chain(all.iter().filter(|_| {
            all.iter().all(|facts| facts.price.is_none() || limits(brief, facts).0 == Fit::Outside)
        }))
        .filter_map(|facts| facts.price)
        .map(|price| price.stay)
        .min();
    let parts: Vec<[Option<f64>; 4]> = all
        .iter()
        .map(|facts| {
            let price = cheapest
                .zip(facts.price)
                .and_then(|(cheapest, price)| f64::try_from(cheapest.checked_div(price.stay)?).ok())
                .map(|share| share.min(1.));
            let wanted = amenities::matched(facts.hotel, &brief.wants)
                .filter(|_| !brief.wants.is_empty())
                .map(|has| has.len() as f64 / brief.wants.len() as f64);
            [rating(facts.hotel), price, wanted, facts.reviews.and_then(Digest::score)]
        })
        .collect();
    let means: [Option<f64>; 4] = std::array::from_fn(|part| {
        let known: Vec<f64> = parts.iter().filter_map(|parts| parts[part]).collect();
        (!known.is_empty()).then(|| known.iter().sum::<f64>() / known.len() as f64)
    });
    let mut standings: Vec<Standing> = all
        .iter()
        .zip(parts)
        .enumerate()
        .map(|(candidate, (facts, parts))| {
            let counted =
                (0..4).filter_map(|part| Some((brief.weights.0[part], parts[part].or(means[part])?)));
            let (weight, sum) = counted
                .fold((0., 0.), |(weights, sum), (weight, value)| (weights + weight, sum + weight * value));
            let (limits, remarks) = limits(brief, facts);
            Standing {
                candidate,
                score: (0..4)
                    .any(|part| parts[part].is_some() && brief.weights.0[part] > 0.)
                    .then(|| sum / weight),
                parts,
                limits,
                remarks,
            }
        })
        .collect();
    standings.sort_by(|a, b| {
        a.limits.cmp(&b.limits).then(b.score.unwrap_or(-1.).total_cmp(&a.score.unwrap_or(-1.)))
    });
    standings
}

/// All its sources' ratings on one scale, each by its number of reviews.
fn rating(hotel: &Venue) -> Option<f64> {
    let mut sources = std::collections::HashSet::new();
    let ratings = hotel.all(|listing| listing.rating).filter(|(sighting, _)| sources.insert(&sighting.by));
    let (count, sum) = ratings
        .map(|(_, rating)| (rating.count.unwrap_or(UNCOUNTED) as f64, rating.share()))
        .fold((0., 0.), |(all, sum), (count, share)| (all + count, sum + count * share));
    (count > 0.).then(|| weighed(sum / count, count))
}

fn limits(brief: &Brief, facts: &Facts<'_>) -> (Fit, Vec<String>) {
    let stars = brief.stars.map(|least| {
        let enough: Vec<bool> =
            facts.hotel.all(|listing| listing.stars).map(|(_, stars)| stars >= least.into()).collect();
        match (enough.contains(&true), enough.contains(&false)) {
            (true, false) => (Fit::Within, None),
            (true, true) => (Fit::Unknown, Some(format!("sources disagree on whether it has {least} stars"))),
            (false, true) => (Fit::Outside, Some(format!("fewer than {least} stars"))),
            (false, false) => (Fit::Unknown, Some("stars unknown".to_owned())),
        }
    });
    let budget = brief.budget.as_ref().map(|budget| match facts.price {
        Some(price) if price.stay > budget.for_the_stay(&brief.stay) => {
            (Fit::Outside, Some("over the budget".to_owned()))
        }
        Some(_) => (Fit::Within, None),
        None => (Fit::Unknown, Some("no price to hold against the budget".to_owned())),
    });
    let judged = || stars.iter().chain(&budget);
    (
        judged().map(|(fit, _)| *fit).max().unwrap_or(Fit::Within),
        judged().filter_map(|(_, remark)| remark.clone()).collect(),
    )
}
