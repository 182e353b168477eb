//! What a trip's known costs come to, and what that leaves out.

use std::sync::Arc;

use rust_decimal::Decimal;
use serde_json::{Value, json};

use super::currency::Converter;
use super::{Words, dining, hotels};
use crate::domain::{Claim, Findings, Gap, Source};
use crate::gateway::Context;

pub struct Total {
    /// The sum, or why there is none.
    pub claim: Claim,
    /// Each cost, and a note on the exchange rates.
    pub parts: Vec<Claim>,
    pub data: Value,
    pub rates: Option<Arc<Source>>,
}

/// `answers` are by the specialist's name.
pub async fn of(
    context: &Context,
    answers: &[(String, Findings)],
    currency: &str,
    words: Words,
    gaps: &mut Vec<Gap>,
) -> Total {
    let all: Vec<_> = answers.iter().flat_map(|(_, findings)| &findings.costs).collect();
    let converter =
        Converter::new(context, currency, all.iter().map(|cost| cost.currency.as_str()), gaps).await;
    let (mut counted, mut sums, mut quotes) = (Vec::new(), Vec::<[Decimal; 2]>::new(), Vec::new());
    for (name, findings) in answers {
        for cost in findings.costs.iter().filter(|cost| cost.claim.verdict.holds()) {
            if let [Some(low), Some(high)] =
                [cost.low, cost.high].map(|sum| converter.convert(sum, &cost.currency))
            {
                counted.push(name.as_str());
                sums.push([low, high]);
                quotes.extend(cost.claim.quotes.iter().cloned().chain(converter.quotes(&cost.currency)));
            }
        }
    }
    let has_meals = counted.contains(&dining::NAME);
    let mut left_out = vec![
        "flights",
        "local transport",
        if has_meals { "other meals" } else { "meals" },
        "tickets",
        "visa fees",
    ];
    if !counted.contains(&hotels::KIND) {
        left_out.push("the hotel");
    }
    if sums.len() < all.len() {
        left_out.push("a cost that could not be checked or converted");
    }
    let mut listed: Vec<String> = left_out.iter().map(|item| words.term(item)).collect();
    let unpriced = unpriced_meals(answers);
    if has_meals && unpriced > 0 {
        listed.push(words.say("unpriced_dinners", &[("meals", &words.count(unpriced, "meal"))]));
    }

    let [low, high]: [Decimal; 2] = [0, 1].map(|end| sums.iter().map(|sum| sum[end]).sum());
    let mut text = if !sums.is_empty() {
        words.say("total", &[("total", &words.range(low, high, currency)), ("left_out", &listed.join(", "))])
    } else if all.is_empty() {
        words.text("no_total_unpriced")
    } else {
        words.say("no_total_unconverted", &[("currency", &currency)])
    };
    let is_outside = |(name, found): &(String, Findings)| {
        name == hotels::KIND && found.output["hotels"][0]["limits"] == "outside"
    };
    if counted.contains(&hotels::KIND) && answers.iter().any(is_outside) {
        text += &format!(" {}", words.text("hotel_outside"));
    }
    let data = json!({"low": low, "high": high, "currency": currency, "leaves_out": left_out, "unpriced_meals": unpriced});
    let rates_note = converter.note(words).map(|note| Claim::stated(note, Vec::new()));
    Total {
        data: if sums.is_empty() { Value::Null } else { data },
        claim: Claim { quotes, ..Claim::computed(text, "the sum of the costs", json!({"costs": sums})) },
        parts: all.iter().map(|cost| cost.claim.clone()).chain(rates_note).collect(),
        rates: converter.source(),
    }
}

fn unpriced_meals(answers: &[(String, Findings)]) -> usize {
    let dining = answers.iter().filter(|(name, _)| name == dining::NAME);
    let days = dining.filter_map(|(_, findings)| findings.output["days"].as_array()).flatten();
    days.filter(|day| day["is_priced"] == false).count()
}
