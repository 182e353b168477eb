//! Market size: customers × share × price × purchases. An input that nobody gave is never guessed.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::WORDING;
use super::plan::Plan;
use crate::domain::{
    Amount, Block, Cell, Claim, Measure, Section, SectionKind, did_you_mean, folded, grouped, shorten,
};
use crate::playbooks::figures::Figures;

const INPUTS: [&str; 4] = ["customers", "share", "price", "purchases"];
/// It keeps the product of the four within what a decimal holds.
const LARGEST: [i64; 4] = [10_000_000_000, 1, 1_000_000_000, 1_000_000];

/// What the user assumed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Assumed {
    /// In the order of `INPUTS`.
    values: [Option<Decimal>; 4],
    currency: Option<String>,
}

impl Assumed {
    /// Takes in one `name=value`, such as `share=2%`, `price=29,90 €` or `customers=40k`.
    pub fn set(&mut self, given: &str) -> Result<(), String> {
        let shown = shorten(given, 60);
        let (name, value) = given
            .split_once('=')
            .ok_or(format!("{shown:?} is not like price=30. The names are {}", INPUTS.join(", ")))?;
        let (name, value) = (name.trim().to_lowercase(), value.trim());
        let input = INPUTS.iter().position(|known| *known == name).ok_or_else(|| {
            match did_you_mean(&name, INPUTS) {
                Some(near) => format!("{shown:?}: did you mean {near}?"),
                None => format!("{shown:?}: the names are {}", INPUTS.join(", ")),
            }
        })?;
        let digits = value.trim_matches(|c: char| !c.is_ascii_digit() && c != '.');
        let unit = value.replacen(digits, "", 1).trim().to_uppercase();
        let number = crate::domain::decimal(digits).ok_or(format!("{shown:?} has no number"))?;
        let scale = match (INPUTS[input], unit.as_str()) {
            ("share", "%") => Decimal::new(1, 2),
            ("share", "") if number >= Decimal::ONE => {
                return Err(format!("{shown:?}: write a percentage with its sign, as in share={digits}%"));
            }
            (_, "") => Decimal::ONE,
            ("customers", "K") => 1_000.into(),
            ("customers", "M") => 1_000_000.into(),
            ("price", unit) if let Some(code) = crate::domain::currency_code(unit) => {
                self.currency = Some(code);
                Decimal::ONE
            }
            _ => {
                return Err(format!(
                    "{shown:?}: give a plain number, as in customers=40000, share=2%, price=30EUR or purchases=12"
                ));
            }
        };
        let number = number
            .checked_mul(scale)
            .filter(|number| *number > Decimal::ZERO && *number <= LARGEST[input].into());
        self.values[input] = Some(number.ok_or(format!("{shown:?} is out of range"))?.normalize());
        Ok(())
    }
}

/// The official count of possible customers, if there is one for the very place.
fn customers<'a>(plan: &Plan, figures: &'a Figures) -> Option<(Decimal, &'a Claim)> {
    let town = plan.market.place.as_ref()?.town.as_deref().map(folded).unwrap_or_default();
    let (statistic, claim) = match plan.buyers {
        None if plan.has_audience => return None,
        None => figures
            .statistics
            .iter()
            .zip(&figures.claims)
            .find(|(statistic, _)| statistic.measure == Measure::Population)?,
        Some(ref buyers) => figures.statistics.iter().zip(&figures.claims).find(|(statistic, _)| {
            matches!(statistic.measure, Measure::Establishments | Measure::Enterprises)
                && statistic.code.is_some()
                && [&buyers.naics, &buyers.nace].contains(&&statistic.code)
        })?,
    };
    let Amount::Exact(count) = statistic.amount else { return None };
    (folded(&statistic.place).starts_with(&town) && count <= LARGEST[0].into()).then_some((count, claim))
}

/// A year's sales.
#[derive(Serialize)]
pub struct Total {
    amount: Decimal,
    currency: Option<String>,
}

/// The size, the claim that states it or why there is none, and the section that shows the working.
pub fn size(plan: &Plan, figures: &Figures) -> (Option<Total>, Claim, Section) {
    let (assumed, lang) = (&plan.market.assumed, plan.lang);
    let say = |key: &str| WORDING.say(lang, key, &[]);
    let counted = customers(plan, figures).filter(|_| assumed.values[0].is_none());
    let mut values = assumed.values;
    values[0] = values[0].or(counted.map(|(count, _)| count));
    let money = |amount: Decimal| {
        assumed.currency.iter().fold(grouped(amount, lang), |amount, code| format!("{amount} {code}"))
    };
    let spelt = |input: usize| {
        values[input].map(|value| match INPUTS[input] {
            "share" => format!("{}%", grouped((value * Decimal::ONE_HUNDRED).normalize(), lang)),
            "price" => money(value),
            _ => grouped(value, lang),
        })
    };
    let terms: Vec<String> =
        (0..4).map(|input| spelt(input).unwrap_or_else(|| say(INPUTS[input]).to_lowercase())).collect();
    let missing: Vec<String> = (0..4)
        .filter(|input| values[*input].is_none())
        .map(|input| format!("--assume {}=…", INPUTS[input]))
        .collect();
    let total = values
        .into_iter()
        .try_fold(Decimal::ONE, |product, value| product.checked_mul(value?))
        .map(|total| total.round());
    let text = match total {
        Some(total) => {
            WORDING.say(lang, "size", &[("total", &money(total)), ("formula", &terms.join(" × "))])
        }
        None => {
            WORDING.say(lang, "no_size", &[("formula", &terms.join(" × ")), ("missing", &missing.join(" "))])
        }
    };
    let inputs: serde_json::Value = INPUTS
        .iter()
        .zip(values)
        .map(|(name, value)| (*name, json!(value)))
        .chain([("total", json!(total))])
        .collect();
    let quotes = counted.iter().flat_map(|(_, claim)| claim.quotes.clone()).collect();
    let result = Claim { quotes, ..Claim::computed(text, &INPUTS.join(" × "), inputs) };

    let mut section = Section::new(SectionKind::Topic, say("market_size"));
    let rows = (0..4).map(|input| {
        let basis = match counted {
            Some((_, claim)) if input == 0 => Cell::Claims(section.add([claim.clone()])),
            _ => Cell::Text(say(if values[input].is_some() { "assumed" } else { "not_given" })),
        };
        vec![Cell::Text(say(INPUTS[input])), Cell::Text(spelt(input).unwrap_or("?".to_owned())), basis]
    });
    let rows = rows.collect();
    section.blocks.push(Block::Table { head: ["input", "value", "basis"].map(say).into(), rows });
    let others: Vec<Claim> =
        figures.claims.iter().filter(|claim| !section.claims.contains(claim)).cloned().collect();
    (
        total.map(|amount| Total { amount, currency: assumed.currency.clone() }),
        result,
        if others.is_empty() { section } else { section.with_list(others) },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn assumptions_are_read_as_people_write_them() {
        let mut assumed = Assumed::default();
        ["Customers = 40k", "share=2,5 %", "price=€1.299,90", "purchases=12"]
            .iter()
            .for_each(|given| assumed.set(given).unwrap());
        assert_eq!(
            assumed.values.map(|value| value.unwrap().to_string()),
            ["40000", "0.025", "1299.9", "12"]
        );
        assert_eq!(assumed.currency.as_deref(), Some("EUR"));
        for wrong in [
            "price",
            "prize=3",
            "share=2",
            "share=120%",
            "price=-3",
            "price=free",
            "customers=0",
            "price=30/month",
        ] {
            assert!(assumed.set(wrong).is_err(), "{wrong}");
        }
    }
}
