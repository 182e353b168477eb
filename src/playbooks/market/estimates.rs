//! What others have published on the market's worth: each estimate with its year, and how they compare.

use std::sync::{Arc, LazyLock};

use regex::Regex;
use serde::Serialize;
use serde_json::json;

use super::{WORDING, has_most_of, pattern};
use crate::domain::{
    Block, Cell, Claim, Lang, PartKind, Quote, Section, SectionKind, Source, folded, shorten,
};
use crate::text::quantity::{Quantity, quantities};
use crate::text::{language, sentences};

/// A smaller sum is a price, or one firm's figure.
const SMALLEST: f64 = 1e6;
const LONGEST_SENTENCE: usize = 500;
const MOST_SHOWN: usize = 8;
const IN_SUMMARY: usize = 2;

/// A folded sentence whose subject is a market, and that goes on to say what it is worth.
static WORTH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(market|industry|sector|mercado|industria)\b.*\b(worth|valued|size|reach\w*|estimated|total\w*|stood|generated|gr[eo]w\w*|hit|valor\w*|alcanz\w*|tamano|factur\w*|asc\w*end\w*|movio)\b|\b(size|value|tamano|valor) (of|del) .*\b(market|industry|mercado|sector)\b",
    )
});
/// Words which show that a sum is one firm's figure or the size of a change, and not the market's worth.
static OF_SOMETHING_ELSE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(market (cap\w*|leader|share)|raised|funding|valuation|acqui\w+|startup|ronda)\b|\b(gr[eo]w\w*|increas\w+|ris\w+|rose) by (usd |us )?\d[\d ]* (m|b|tr)illion",
    )
});

static FORETOLD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(projected|expected|forecast\w*|predicted|anticipated|poised|set to|estimated to (reach|grow)|will|should|could|preve|espera|alcanzara|llegara)\b",
    )
});
/// Matches the words from a sum up to its own year, as in "by the end of 2030".
static STRAIGHT_AFTER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(\w+ )?((in|by|as of|for|during|en|para) )?(the end of )?\w*\d{4}$"));
/// What follows the year in "a 2025 report".
static OF_A_REPORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(\w+ )?(report|study|survey|analysis|paper)\b"));

#[derive(Debug, Clone, Serialize)]
pub struct Estimate {
    /// The sum as its source writes it.
    written: String,
    amount: f64,
    currency: &'static str,
    year: Option<i32>,
    is_forecast: bool,
    #[serde(skip)]
    by: String,
    #[serde(skip)]
    quote: Quote,
}

/// The estimates in the sources, the latest first and forecasts last.
pub fn find(sources: &[Arc<Source>], topic: &[String], this_year: i32) -> Vec<Estimate> {
    let mut all: Vec<Estimate> = Vec::new();
    for source in sources {
        let lang = language::detect(source.text(), Lang::EN);
        let is_on_topic = has_most_of(topic, source.title());
        for part in source
            .document()
            .parts
            .iter()
            .filter(|part| !matches!(part.kind, PartKind::Apparatus | PartKind::Code))
        {
            let text = source.text().get(part.range()).filter(|text| text.contains(char::is_numeric));
            for range in sentences::split(text.unwrap_or_default(), lang) {
                let sentence = &text.unwrap_or_default()[range.clone()];
                let plain = folded(sentence);
                if sentence.len() > LONGEST_SENTENCE
                    || !WORTH.is_match(&plain)
                    || OF_SOMETHING_ELSE.is_match(&plain)
                {
                    continue;
                }
                let mut found = quantities(sentence, lang);
                found.retain(|one| one.year().is_some() || (one.is_money() && one.value() >= SMALLEST));
                let mut sums = found.iter().filter(|one| one.is_money());
                if sums.all(|sum| is_of_the_market(&folded(&sentence[..sum.range.start]), topic, is_on_topic))
                    && let Some(quote) = source.quote(part.start + range.start..part.start + range.end)
                {
                    all.extend(of_sentence(source, &quote, &found, this_year));
                }
            }
        }
    }
    let mut seen = std::collections::HashSet::new();
    all.retain(|one| seen.insert((one.amount.to_bits(), one.currency, one.year)));
    all.sort_by_key(|one| (one.is_forecast, std::cmp::Reverse(one.year)));
    all.truncate(MOST_SHOWN);
    all
}

/// Whether `before`, the folded words before a sum, has the idea's market for its subject.
fn is_of_the_market(before: &str, topic: &[String], is_page_on_topic: bool) -> bool {
    let words: Vec<&str> = before.split(' ').collect();
    let is_market = |word: &&str| ["market", "industry", "sector", "mercado", "industria"].contains(word);
    let Some(market) = words.iter().rposition(is_market) else { return false };
    let article = words[..market].iter().rposition(|word| ["the", "el", "la", "del"].contains(word));
    let start = article.unwrap_or(0);
    // "The leader in the market was valued at" gives a firm's worth, but "the size of the market" gives the market's.
    let is_a_setting = match words[..start] {
        [.., "size" | "value" | "worth" | "revenue", "of"] => false,
        [.., "in" | "of" | "on" | "within" | "en"] => true,
        _ => false,
    };
    // A bare "the market" means the one that the page is about.
    let is_bare = matches!(words[start..market], [] | [_] | [_, "global"])
        && !words[market..].iter().take(2).any(|word| ["for", "de"].contains(word));
    !is_a_setting && ((is_bare && is_page_on_topic) || has_most_of(topic, &words[start..].join(" ")))
}

/// A sum's year is the one straight after it, or else one before it that dates no other sum and no report.
fn of_sentence(source: &Source, quote: &Quote, found: &[Quantity], this_year: i32) -> Vec<Estimate> {
    let text = quote.text();
    let published = source.document().published.as_ref().and_then(|date| date.get(..4)?.parse::<i32>().ok());
    let mut estimates = Vec::new();
    let mut unread = 0;
    let mut clause_start = 0;
    for (place, sum) in found.iter().enumerate() {
        let Some(currency) = sum.currency() else { continue };
        let gap = |date: &Quantity| folded(&text[sum.range.end..date.range.end]);
        let after = found.get(place + 1).filter(|next| next.is_date() && STRAIGHT_AFTER.is_match(&gap(next)));
        let before =
            found[unread..place].iter().rfind(|date| !OF_A_REPORT.is_match(&folded(&text[date.range.end..])));
        let year = after.or(before).and_then(Quantity::year);
        let clause = folded(&text[clause_start..sum.range.start]);
        let is_base = clause.ends_with(" from")
            || clause.ends_with(" de") && after.is_some_and(|date| gap(date).starts_with("en "));
        let is_foretold = FORETOLD.is_match(&clause) && !is_base;
        estimates.push(Estimate {
            written: shorten(&text[sum.range.clone()], 60),
            amount: sum.value(),
            currency,
            year,
            is_forecast: is_foretold || year.is_some_and(|year| year > published.unwrap_or(this_year)),
            by: source.site().unwrap_or_else(|| shorten(source.title(), 60)),
            quote: quote.clone(),
        });
        unread = place + 1 + usize::from(after.is_some());
        // In "is expected to grow from A to B", the verb also governs B.
        if !is_base {
            clause_start = sum.range.end;
        }
    }
    estimates
}

impl Estimate {
    fn dated(&self, lang: Lang) -> String {
        match self.year {
            Some(year) if self.is_forecast => WORDING.say(lang, "forecast", &[("year", &year)]),
            Some(year) => year.to_string(),
            None if self.is_forecast => WORDING.say(lang, "undated_forecast", &[]),
            None => WORDING.say(lang, "undated", &[]),
        }
    }
}

/// The latest estimates in their sources' own words, and then how all of them compare.
pub fn summary(estimates: &[Estimate], lang: Lang) -> Vec<Claim> {
    let mut quotes: Vec<&Quote> = Vec::new();
    let mut claims = Vec::new();
    for estimate in estimates {
        if quotes.len() < IN_SUMMARY && !quotes.contains(&&estimate.quote) {
            quotes.push(&estimate.quote);
            let context = Some(WORDING.say(lang, "estimate_by", &[("source", &estimate.by)]));
            claims.push(Claim { context, ..Claim::quoted(estimate.quote.clone()) });
        }
    }
    claims.extend(comparison(estimates, lang));
    claims
}

fn comparison(estimates: &[Estimate], lang: Lang) -> Option<Claim> {
    let currency = estimates.first()?.currency;
    let mut alike: Vec<&Estimate> =
        estimates.iter().filter(|one| !one.is_forecast && one.currency == currency).collect();
    alike.sort_by(|a, b| a.amount.total_cmp(&b.amount));
    let [low, .., high] = alike[..] else { return None };
    if alike.iter().all(|one| one.quote.source() == low.quote.source()) {
        return None;
    }
    let told = |one: &Estimate| format!("{} ({})", one.written, one.dated(lang));
    let text =
        WORDING.say(lang, "compared", &[("count", &alike.len()), ("low", &told(low)), ("high", &told(high))]);
    let amounts: Vec<f64> = alike.iter().map(|one| one.amount).collect();
    Some(Claim {
        quotes: vec![low.quote.clone(), high.quote.clone()],
        ..Claim::computed(
            text,
            "the least and the greatest estimate, without forecasts",
            json!({"estimates": amounts}),
        )
    })
}

pub fn section(estimates: &[Estimate], lang: Lang) -> Section {
    let mut section = Section::new(SectionKind::Topic, WORDING.say(lang, "estimates", &[]));
    let mut rows = Vec::new();
    for estimate in estimates {
        rows.push(vec![
            Cell::Text(estimate.written.clone()),
            Cell::Text(estimate.dated(lang)),
            Cell::Claims(section.add([Claim::quoted(estimate.quote.clone())])),
        ]);
    }
    let head = ["estimate", "year", "in_its_words"].map(|key| WORDING.say(lang, key, &[])).into();
    section.blocks.push(Block::Table { head, rows });
    section
}

#[test]
fn each_sum_gets_its_own_year_and_other_markets_and_firms_are_left_out() {
    let page = crate::retrieve::corpus::tests::source(
        "The meal kit market was valued at $18.1 billion in 2023 and should reach $64 billion by 2030.\n\
         In 2019, the size of the meal kit market was $7.6 billion.\n\
         According to a 2025 report, the market for meal kits was worth $9 billion in 2021.\n\
         The meal kit market was valued at $5 billion and is expected to grow at 9% through 2031.\n\
         The meal kit market is projected to reach $20 billion by 2026.\n\
         The meal kit market is part of the food industry, which was worth $900 billion in 2024.\n\
         Crate, the largest in the meal kit market, was valued at $3 billion in 2019.\n\
         The pet food market was worth $90 billion in 2023.\n\
         The meal kit market leader raised $50 million in 2020, and is valued at $2 billion.",
    );
    let found = find(&[page], &["meal".into(), "kits".into()], 2026);
    let told: Vec<String> =
        found.iter().map(|one| format!("{} {}", one.written, one.dated(Lang::EN))).collect();
    assert_eq!(
        told,
        [
            "$18.1 billion 2023",
            "$9 billion 2021",
            "$7.6 billion 2019",
            "$5 billion no year given",
            "$64 billion forecast for 2030",
            "$20 billion forecast for 2026"
        ]
    );
}
