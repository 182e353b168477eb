//! The section on a night's price now, against what it has been.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::json;

use super::candidates::Candidates;
use super::pricing::Price;
use super::statistics::{Dated, LEAST_DAYS, Statistics, lowest_before};
use crate::domain::{
    Block, Chart, Claim, Document, Origin, PriceSeen, Section, SectionKind, Series, Source, Stay,
};
use crate::engine::Job;
use crate::playbooks::travel::Words;
use crate::playbooks::travel::currency::Converter;

/// A trend of less than this many percent a month is called steady.
const STEADY: f64 = 2.;
/// A history of fewer days is too short to give a monthly trend.
const TREND_DAYS: i64 = 14;
/// More lines than this cannot be told apart.
const LINES_IN_A_CHART: usize = 3;
const MOST_CHARTED: usize = 12;
const FORMULA: &str = "the least, greatest and median of all prices; the usual is the mean of each earlier day's \
    lowest, where a day counts half as much for each 30 days of age";

/// One hotel's prices.
pub struct Past<'a> {
    pub name: &'a str,
    pub seen: Vec<&'a PriceSeen>,
    pub now: Dated,
    /// The key of a sentence to add.
    pub caveat: Option<&'static str>,
}

pub fn of_candidates(
    job: &Job,
    candidates: &Candidates,
    stay: &Stay,
    offers: &[Vec<Price>],
    seen: &[PriceSeen],
    converter: &Converter,
) -> (Option<Section>, Option<Arc<Source>>) {
    let names = candidates.names();
    let party = stay.party();
    let today = job.today();
    let mut by_hotel: BTreeMap<&str, Vec<&PriceSeen>> = BTreeMap::new();
    for seen in seen.iter().filter(|seen| seen.party.as_ref().is_none_or(|own| *own == party)) {
        by_hotel.entry(&seen.hotel).or_default().push(seen);
    }
    let pasts = candidates.hotels.iter().zip(offers).filter_map(|(hotel, offers)| {
        let now = offers.first().filter(|price| price.currency == stay.currency)?.night;
        let has_twin =
            candidates.hotels.iter().filter(|other| names.is_same_name(&hotel.name, &other.name)).count() > 1;
        let is_here = |seen: &&PriceSeen| {
            seen.point
                .zip(hotel.point())
                .map_or(!has_twin, |(a, b)| names.is_same((&seen.hotel, Some(a)), (&hotel.name, Some(b))))
        };
        let named = by_hotel.iter().filter(|(name, _)| {
            hotel.sightings.iter().any(|known| names.is_same_name(name, &known.listing.name))
        });
        let all: Vec<&PriceSeen> = named.flat_map(|(_, seen)| seen.iter().copied()).filter(is_here).collect();
        let same_dates: Vec<&PriceSeen> =
            all.iter().copied().filter(|seen| seen.check_in.is_none_or(|day| day == stay.check_in)).collect();
        let is_enough = same_dates.len() == all.len()
            || same_dates
                .iter()
                .map(|seen| seen.on)
                .filter(|day| *day < today)
                .collect::<std::collections::BTreeSet<_>>()
                .len()
                >= LEAST_DAYS;
        let (seen, caveat) = if is_enough { (same_dates, None) } else { (all, Some("other_dates")) };
        Some(Past { name: &hotel.name, seen, now: Dated { day: today, price: now }, caveat })
    });
    let (pasts, new): (Vec<Past<'_>>, Vec<Past<'_>>) =
        pasts.partition(|past| past.seen.iter().any(|seen| seen.on < today));
    let words = Words::of(job);
    let new: Vec<&str> = new.iter().map(|past| past.name).collect();
    let lacking = if pasts.is_empty() {
        words.say("no_history", &[("least", &LEAST_DAYS)])
    } else {
        words.say("no_history_for", &[("hotels", &new.join(", "))])
    };
    let (mut section, source) = section(job, pasts, &stay.currency, converter);
    if !new.is_empty() {
        let lacking = Claim::computed(lacking, "count of earlier days with a price", json!({"hotels": new}));
        section = section.with_prose([lacking]);
    }
    ((!section.claims.is_empty()).then_some(section), source)
}

/// The section, and the table of observations that it cites.
pub fn section(
    job: &Job,
    mut pasts: Vec<Past<'_>>,
    currency: &str,
    converter: &Converter,
) -> (Section, Option<Arc<Source>>) {
    let words = Words::of(job);
    let mut section = Section::new(SectionKind::History, words.text("history"));
    if pasts.is_empty() {
        return (section, None);
    }
    for past in &mut pasts {
        past.seen.sort_by_key(|seen| (seen.on, &seen.provider, seen.price.amount));
    }
    let source = table(job, &pasts);
    let mut claims = Vec::new();
    let mut series = Vec::new();
    let mut row = 0;
    for past in &pasts {
        let quotes = source.rows(row..row + past.seen.len()).into_iter().collect();
        row += past.seen.len();
        let converted = |seen: &&PriceSeen| {
            Some(Dated { day: seen.on, price: converter.convert(seen.price.amount, &seen.price.currency)? })
        };
        let all: Vec<Dated> = past.seen.iter().filter_map(converted).collect();
        let Some(found) = Statistics::of(&all, past.now) else { continue };
        let text = told(past, &found, currency, words);
        let inputs = json!({"hotel": past.name, "per_night": past.now.price, "history": found});
        claims.push(Claim { quotes, ..Claim::computed(text, FORMULA, inputs) });
        let mut days = lowest_before(&all, past.now.day);
        days.insert(past.now.day, past.now.price);
        if days.len() > 1 {
            let points = days.into_iter().map(|(day, price)| (day, price.try_into().unwrap_or_default()));
            series.push(Series { name: past.name.to_owned(), points: points.collect() });
        }
    }
    section = section.with_list(claims);
    for lines in series[..series.len().min(MOST_CHARTED)].chunks(LINES_IN_A_CHART) {
        let title = words.say("chart", &[("currency", &currency)]);
        section.blocks.push(Block::Chart(Chart { title, series: lines.to_vec() }));
    }
    if series.len() > MOST_CHARTED {
        let text = words.say("charts_cut", &[("shown", &MOST_CHARTED), ("all", &series.len())]);
        section =
            section.with_prose([Claim::computed(text, "count of hotels", json!({"hotels": series.len()}))]);
    }
    (section, Some(Arc::new(source)))
}

fn table(job: &Job, pasts: &[Past<'_>]) -> Source {
    let rows = pasts.iter().flat_map(|past| &past.seen).map(|seen| {
        vec![seen.hotel.clone(), seen.on.to_string(), seen.provider.clone(), seen.price.to_string()]
    });
    let head = ["hotel", "seen on", "seller", "a night"];
    let table = Document::table("Your history of prices".to_owned(), &head, rows);
    Source::new("corrobora:prices".to_owned(), Origin::Service("price history".to_owned()), table, job.now)
}

fn told(past: &Past<'_>, found: &Statistics, currency: &str, words: Words) -> String {
    let money = |amount| words.money(amount, currency);
    let (now, day) = (money(past.now.price), past.now.day);
    if found.count == 1 {
        return words.say("history_only", &[("hotel", &past.name), ("now", &now), ("day", &day)]);
    }
    let spread = words.say(
        "history_all",
        &[
            ("hotel", &past.name),
            ("prices", &words.count(found.count, "price")),
            ("min", &money(found.min)),
            ("max", &money(found.max)),
            ("median", &money(found.median)),
        ],
    );
    let Some(usual) = &found.usual else {
        let newest = words.say("history_too_short", &[("now", &now), ("day", &day), ("least", &LEAST_DAYS)]);
        return format!("{spread} {newest}");
    };
    let against = match usual.discount {
        0. => words.text("at_usual"),
        below if below > 0. => words.say("below_usual", &[("percent", &below)]),
        above => words.say("above_usual", &[("percent", &-above)]),
    };
    let trend = if past.seen.first().is_none_or(|first| (day - first.on).num_days() < TREND_DAYS) {
        words.text("trend_unknown")
    } else if usual.trend.abs() < STEADY {
        words.text("trend_steady")
    } else if usual.trend > 0. {
        words.say("trend_rising", &[("percent", &usual.trend)])
    } else {
        words.say("trend_falling", &[("percent", &usual.trend.abs().min(100.))])
    };
    let newest = words.say(
        "history_newest",
        &[
            ("now", &now),
            ("day", &day),
            ("against", &against),
            ("usual", &money(usual.price)),
            ("trend", &trend),
        ],
    );
    let caveat = past.caveat.map(|key| format!(" {}", words.text(key))).unwrap_or_default();
    format!("{spread} {newest}{caveat}")
}
