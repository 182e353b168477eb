//! Market size: customers × share × price × purchases, in a low, a middle and a high case.
//!
//! Each input is the user's, or else comes from evidence. Only the share, which no source gives, is ever shown with
//! example values, and they are called that.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::assumed::{Assumed, INPUTS, LARGEST};
use super::plan::Plan;
use super::rivals::GoingRate;
use super::{WORDING, money};
use crate::domain::{
    Amount, Block, Cell, Claim, Lang, Measure, Report, Section, SectionKind, folded, grouped,
};
use crate::playbooks::figures::Figures;

/// This formula also marks the claims that state the size, so that a recalculation can find and replace them.
const FORMULA: &str = "customers × share × price × purchases";
const EXAMPLE_PERCENTS: [i64; 3] = [1, 5, 10];
const MIDDLE: usize = 1;

/// What was found for the formula. The report keeps it, so that the size can be worked out again.
#[derive(Debug, Serialize, Deserialize)]
pub struct Evidence {
    pub customers: Option<Counted>,
    pub price: Option<GoingRate>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Counted {
    count: Decimal,
    claim: Claim,
}

/// The official count of possible customers, if there is one for the very place.
pub fn customers(plan: &Plan, figures: &Figures) -> Option<Counted> {
    let town = plan.market.place.as_ref()?.town.as_deref().map(folded).unwrap_or_default();
    let mut all = figures.statistics.iter().zip(&figures.claims);
    let (statistic, claim) = match plan.buyers {
        None if plan.has_audience => return None,
        None => all.find(|(statistic, _)| statistic.measure == Measure::Population)?,
        Some(ref buyers) => all.find(|(statistic, _)| {
            matches!(statistic.measure, Measure::Establishments | Measure::Enterprises)
                && statistic.code.is_some()
                && [&buyers.naics, &buyers.nace].contains(&&statistic.code)
        })?,
    };
    let Amount::Exact(count) = statistic.amount else { return None };
    let fits = folded(&statistic.place).starts_with(&town) && count <= LARGEST[0].into();
    fits.then(|| Counted { count, claim: claim.clone() })
}

#[derive(Clone)]
struct Input<'a> {
    /// Low, middle and high.
    cases: [Decimal; 3],
    basis: Basis<'a>,
}

#[derive(Clone, PartialEq)]
enum Basis<'a> {
    Found(&'a Claim),
    /// The key of a sentence that says where it is from.
    Told(&'static str),
}

/// The formula's inputs in the order of `INPUTS`: the user's where given, and otherwise from the evidence.
fn inputs<'a>(assumed: &Assumed, evidence: &'a Evidence) -> [Option<Input<'a>>; 4] {
    let [customers, share, price, purchases] = std::array::from_fn(|input| {
        let middle = assumed.values[input]?;
        let [low, high] = assumed.ranges[input].unwrap_or([middle; 2]);
        Some(Input { cases: [low, middle, high], basis: Basis::Told("assumed") })
    });
    let customers = customers.or(evidence
        .customers
        .as_ref()
        .map(|counted| Input { cases: [counted.count; 3], basis: Basis::Found(&counted.claim) }));
    let rate = evidence.price.as_ref().filter(|_| price.is_none());
    let price = price.or(rate.map(|rate| Input { cases: rate.prices, basis: Basis::Found(&rate.claim) }));
    let payments = evidence.price.as_ref().and_then(|rate| rate.terms.period?.in_a_year());
    let purchases =
        purchases.or(payments.map(|count| Input { cases: [count; 3], basis: Basis::Told("by_period") }));

    let others = [&customers, &price, &purchases];
    let varies = |input: &Input<'_>| input.cases[0] != input.cases[2];
    let share = match share {
        Some(share) if !varies(&share) && !others.into_iter().flatten().any(varies) => {
            let middle = share.cases[MIDDLE];
            let cases = [middle / Decimal::TWO, middle, (middle * Decimal::TWO).min(Decimal::ONE)];
            Some(Input { cases, basis: Basis::Told("halved_and_doubled") })
        }
        None if others.iter().all(|input| input.is_some()) => Some(Input {
            cases: EXAMPLE_PERCENTS.map(|percent| Decimal::new(percent, 2)),
            basis: Basis::Told("examples"),
        }),
        share => share,
    };
    [customers, share, price, purchases]
}

pub struct Size {
    /// The size, for the summary. `None` if inputs are missing.
    pub claim: Option<Claim>,
    pub section: Section,
    /// A year's sales in the middle case, unless the share is only an example.
    total: serde_json::Value,
}

pub fn size(assumed: &Assumed, evidence: &Evidence, lang: Lang) -> Size {
    let (inputs, say) = (inputs(assumed, evidence), |key: &str| WORDING.say(lang, key, &[]));
    let rate = evidence.price.as_ref().filter(|_| assumed.values[2].is_none());
    let currency = rate.map(|rate| rate.currency.as_str()).or(assumed.currency.as_deref());
    let spelt = |input: usize, case: usize| {
        let value = inputs[input].as_ref()?.cases[case];
        Some(match INPUTS[input] {
            "share" => format!("{}%", grouped((value * Decimal::ONE_HUNDRED).normalize(), lang)),
            "price" => money(value, currency, lang),
            _ => grouped(value, lang),
        })
    };
    let formula = |case: usize| {
        let terms =
            (0..4).map(|input| spelt(input, case).unwrap_or_else(|| say(INPUTS[input]).to_lowercase()));
        terms.collect::<Vec<_>>().join(" × ")
    };
    let total = |case: usize| {
        let product = inputs
            .iter()
            .try_fold(Decimal::ONE, |product, input| product.checked_mul(input.as_ref()?.cases[case]));
        product.map(|total| total.round())
    };
    let computed = |text: String, case: usize| {
        let mut values = json!({"total": total(case)});
        for (name, input) in INPUTS.into_iter().zip(&inputs) {
            values[name] = json!(input.as_ref().map(|input| input.cases[case]));
        }
        Claim::computed(text, FORMULA, values)
    };

    let (mut section, mut rows) = (Section::new(SectionKind::Topic, say("market_size")), Vec::new());
    let (mut quotes, mut missing) = (Vec::new(), Vec::new());
    for (place, input) in inputs.iter().enumerate() {
        let Some(input) = input else {
            missing.push(say(INPUTS[place]).to_lowercase());
            continue;
        };
        let mut row = vec![Cell::Text(say(INPUTS[place]))];
        row.extend((0..3).filter_map(|case| spelt(place, case)).map(Cell::Text));
        row.push(match input.basis {
            Basis::Found(claim) => {
                quotes.extend(claim.quotes.iter().cloned());
                Cell::Claims(section.add([claim.clone()]))
            }
            Basis::Told(key) => Cell::Text(say(key)),
        });
        rows.push(row);
    }
    let head = ["input", "low", "middle", "high", "basis"].map(say).into();
    let [Some(low), Some(middle), Some(high)] = [0, 1, 2].map(total) else {
        let text =
            WORDING.say(lang, "no_size", &[("formula", &formula(MIDDLE)), ("missing", &missing.join(", "))]);
        section = section.with_prose([computed(format!("{text} {}", say("how_to_assume")), MIDDLE)]);
        if !rows.is_empty() {
            section.blocks.push(Block::Table { head, rows });
        }
        return Size { claim: None, section, total: json!(null) };
    };
    let worth = [low, middle, high].map(|total| money(total, currency, lang));
    let mut row = vec![Cell::Text(say("worth"))];
    row.extend((0..3).map(|case| Cell::Claims(section.add([computed(worth[case].clone(), case)]))));
    row.push(Cell::Text(say("product")));
    rows.push(row);
    section.blocks.push(Block::Table { head, rows });
    section = section.with_prose([Claim::stated(say("how_to_assume"), Vec::new())]);

    let is_example = assumed.values[1].is_none();
    let text = WORDING.say(
        lang,
        if is_example { "example_size" } else { "size" },
        &[
            ("total", &worth[MIDDLE]),
            ("formula", &formula(MIDDLE)),
            ("low", &worth[0]),
            ("high", &worth[2]),
            ("share", &spelt(1, MIDDLE).unwrap_or_default()),
        ],
    );
    let total = json!({"amount": middle, "low": low, "high": high, "currency": currency});
    Size {
        claim: Some(Claim { quotes, ..computed(text, MIDDLE) }),
        section,
        total: if is_example { json!(null) } else { total },
    }
}

pub fn states_the_size(claim: &Claim) -> bool {
    claim.working.as_ref().is_some_and(|working| working.formula == FORMULA)
}

impl Size {
    pub fn add_data(&self, report: &mut Report, assumed: &Assumed, evidence: &Evidence) {
        report.data["size"] = self.total.clone();
        report.data["assumed"] = json!(assumed.written());
        report.data["evidence"] = json!(evidence);
    }
}
