//! Scores the hotels, holds each against the traveller's limits, and chooses those worth comparing.

use rust_decimal::Decimal;
use serde::Serialize;

use super::Brief;
use super::amenities::Wants;
use crate::playbooks::travel::venues::Venue;

/// When too few hotels are within the budget, this many of those just over it come before any without a price.
const NEAREST_OVER: usize = 3;

/// From the best to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fit {
    Within,
    Unknown,
    Outside,
}

/// Why a hotel is not known to be within the limits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Remark {
    StarsDisputed,
    FewStars,
    StarsUnknown,
    OverBudget,
    NoPrice,
}

impl Remark {
    /// The key of its sentence in `wording.toml`.
    pub fn key(self) -> &'static str {
        match self {
            Self::StarsDisputed => "remark_stars_disputed",
            Self::FewStars => "remark_few_stars",
            Self::StarsUnknown => "remark_stars_unknown",
            Self::OverBudget => "remark_over_budget",
            Self::NoPrice => "remark_no_price",
        }
    }

    fn fit(self) -> Fit {
        if matches!(self, Self::FewStars | Self::OverBudget) { Fit::Outside } else { Fit::Unknown }
    }
}

/// What is known of a hotel. Shares run from 0 to 1.
#[derive(Debug, Default)]
pub struct Facts {
    /// Its lowest price for the stay, in the mission's currency.
    pub price: Option<Decimal>,
    pub rating: Option<f64>,
    /// The share of the wanted amenities that it has.
    pub amenities: Option<f64>,
    pub reviews: Option<f64>,
    /// Its stars, as each source gives them.
    pub stars: Vec<f64>,
}

impl Facts {
    pub fn of(hotel: &Venue, wants: &Wants, price: Option<Decimal>) -> Self {
        Self {
            price,
            rating: hotel.rating(),
            amenities: wants.share(hotel),
            reviews: None,
            stars: hotel.all(|listing| listing.stars).map(|(_, stars)| stars).collect(),
        }
    }
}

#[derive(Debug)]
pub struct Standing {
    /// Its place in the list that was ranked.
    pub candidate: usize,
    /// From 0 to 1. `None` if nothing that counts is known of it.
    pub score: Option<f64>,
    /// The parts of its score, in the order of the weights.
    pub parts: [Option<f64>; 4],
    pub limits: Fit,
    pub remarks: Vec<Remark>,
    price: Option<Decimal>,
}

impl Standing {
    /// Hotels are ordered by this, the least first, before their scores count.
    fn precedence(&self) -> impl Ord + use<> {
        let has = |remark| self.remarks.contains(&remark);
        let over_at = self.price.filter(|_| has(Remark::OverBudget));
        (has(Remark::NoPrice), self.limits, has(Remark::FewStars), over_at, self.price.is_none())
    }
}

/// The best first. A score does not depend on the budget, so that raising it only lets more hotels in.
pub fn rank(brief: &Brief, all: &[Facts]) -> Vec<Standing> {
    let with_the_stars = all.iter().filter(|facts| stars_remark(brief, facts) != Some(Remark::FewStars));
    let cheapest = with_the_stars.filter_map(|facts| facts.price).min();
    let cheapest = cheapest.or(all.iter().filter_map(|facts| facts.price).min());
    let price_share = |facts: &Facts| f64::try_from(cheapest?.checked_div(facts.price?)?).ok();
    let parts: Vec<[Option<f64>; 4]> = all
        .iter()
        .map(|facts| {
            [facts.rating, price_share(facts).map(|share| share.min(1.)), facts.amenities, facts.reviews]
        })
        .collect();
    let means: [Option<f64>; 4] = std::array::from_fn(|part| {
        let known: Vec<f64> = parts.iter().filter_map(|parts| parts[part]).collect();
        (!known.is_empty()).then(|| known.iter().sum::<f64>() / known.len() as f64)
    });
    let mut standings = Vec::new();
    for (candidate, (facts, parts)) in all.iter().zip(parts).enumerate() {
        let remarks: Vec<Remark> =
            stars_remark(brief, facts).into_iter().chain(budget_remark(brief, facts)).collect();
        standings.push(Standing {
            candidate,
            score: score(brief, parts, means),
            parts,
            limits: remarks.iter().map(|remark| remark.fit()).max().unwrap_or(Fit::Within),
            remarks,
            price: facts.price,
        });
    }
    standings.sort_by(|a, b| {
        a.precedence().cmp(&b.precedence()).then(b.score.unwrap_or(-1.).total_cmp(&a.score.unwrap_or(-1.)))
    });
    standings
}

/// A part that is unknown counts as the mean of those hotels for which it is known.
fn score(brief: &Brief, parts: [Option<f64>; 4], means: [Option<f64>; 4]) -> Option<f64> {
    let mut weights = 0.;
    let mut sum = 0.;
    let mut is_known = false;
    for (place, weight) in brief.weights.0.into_iter().enumerate() {
        if let Some(value) = parts[place].or(means[place]) {
            weights += weight;
            sum += weight * value;
            is_known |= parts[place].is_some() && weight > 0.;
        }
    }
    is_known.then(|| sum / weights)
}

/// The places in `all` of the hotels to compare, the best first.
///
/// With a budget, a hotel within it is left out only if `top` better ones cost no more. A dearer hotel therefore
/// never takes the place of a cheaper one, and the list may be somewhat longer than `top`.
pub fn choose(brief: &Brief, all: &[Facts]) -> Vec<usize> {
    let ranked = rank(brief, all);
    if brief.budget.is_none() {
        return ranked.iter().take(brief.top).map(|standing| standing.candidate).collect();
    }
    let (priced, unpriced): (Vec<&Standing>, Vec<&Standing>) =
        ranked.iter().partition(|standing| standing.price.is_some());
    let (within, outside) =
        priced.split_at(priced.partition_point(|standing| standing.limits != Fit::Outside));
    let mut chosen = Vec::new();
    for (place, standing) in within.iter().enumerate() {
        if within[..place].iter().filter(|better| better.price <= standing.price).count() < brief.top {
            chosen.push(standing.candidate);
        }
    }
    // A hotel without a price may yet get one, when it is asked about by name.
    let (nearest, far) = outside.split_at(outside.len().min(NEAREST_OVER));
    let others = nearest.iter().chain(&unpriced).chain(far).map(|standing| standing.candidate);
    chosen.extend(others.take(brief.top.saturating_sub(chosen.len())));
    chosen
}

fn stars_remark(brief: &Brief, facts: &Facts) -> Option<Remark> {
    let least = f64::from(brief.stars?);
    let some_say_enough = facts.stars.iter().any(|stars| *stars >= least);
    let some_say_fewer = facts.stars.iter().any(|stars| *stars < least);
    match (some_say_enough, some_say_fewer) {
        (true, false) => None,
        (true, true) => Some(Remark::StarsDisputed),
        (false, true) => Some(Remark::FewStars),
        (false, false) => Some(Remark::StarsUnknown),
    }
}

fn budget_remark(brief: &Brief, facts: &Facts) -> Option<Remark> {
    let limit = brief.budget.as_ref()?.for_the_stay(&brief.stay);
    match facts.price {
        Some(price) if price > limit => Some(Remark::OverBudget),
        Some(_) => None,
        None => Some(Remark::NoPrice),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Stay;
    use crate::playbooks::travel::hotels::Budget;

    fn brief(limit: u32, top: usize, stars: Option<u8>) -> Brief {
        let day = chrono::NaiveDate::default();
        let stay = Stay {
            check_in: day,
            check_out: day,
            adults: 2,
            children: Vec::new(),
            rooms: 1,
            currency: "EUR".into(),
        };
        let budget = Budget::read(&limit.to_string(), "EUR").ok();
        Brief { budget, top, stars, ..Brief::new("Varde".into(), stay) }
    }

    #[test]
    fn the_rules_on_budgets_hold_for_any_hotels() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..1_000 {
            let all: Vec<Facts> = (0..random.usize(1..40))
                .map(|_| Facts {
                    price: (random.u8(0..5) > 0).then(|| random.u32(50..600).into()),
                    rating: random.bool().then(|| random.f64()),
                    amenities: random.bool().then(|| random.f64()),
                    stars: (0..random.u8(0..3)).map(|_| f64::from(random.u8(2..6))).collect(),
                    reviews: None,
                })
                .collect();
            let (low, top, stars) = (random.u32(20..600), random.usize(1..12), random.bool().then_some(4));
            let (tight, loose) = (brief(low, top, stars), brief(low + random.u32(1..400), top, stars));
            let (before, after) = (choose(&tight, &all), choose(&loose, &all));
            let ranked = rank(&tight, &all);

            for standing in ranked.iter().filter(|standing| before.contains(&standing.candidate)) {
                let was_within = standing.price.is_some() && standing.limits != Fit::Outside;
                assert!(!was_within || after.contains(&standing.candidate), "a cheaper hotel was removed");
            }
            assert!(before.len() >= top.min(all.len()));
            let cheapest = all.iter().filter_map(|facts| facts.price).min();
            assert_eq!(ranked[0].price.is_some(), cheapest.is_some(), "a hotel without a price won");
            if stars.is_none() {
                assert_eq!(before.iter().filter_map(|place| all[*place].price).min(), cheapest);
                assert!(ranked[0].limits == Fit::Within || ranked[0].price == cheapest);
            }
        }
    }
}
