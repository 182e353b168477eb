//! States what data services said, in claims that quote the rows of their replies.

use std::sync::Arc;

use chrono::{Months, NaiveDate};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::WORDING;
use crate::domain::{
    Amount, Cause, Chart, Claim, Failure, Gap, Industry, Lang, Measure, Outcome, Place, Series, Source,
    Statistic, Trend, grouped,
};
use crate::gateway::Context;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Figures {
    pub claims: Vec<Claim>,
    /// Only a market snapshot has these. Statistic `n` is what claim `n` states.
    pub statistics: Vec<Statistic>,
    pub chart: Option<Chart>,
    pub gaps: Vec<Gap>,
    #[serde(skip)]
    pub sources: Vec<Arc<Source>>,
}

/// A variant's name in JSON, such as `for_sale`. It is also the key of its sentence in `wording.toml`.
pub fn key(variant: impl Serialize) -> String {
    json!(variant).as_str().unwrap_or_default().to_owned()
}

pub async fn snapshot(
    context: &Context,
    place: &Place,
    industries: &[Industry],
    lang: Lang,
) -> Outcome<Figures> {
    let snapshot = context.market_snapshot(place, industries).await?;
    let mut figures = Figures { gaps: snapshot.gaps, ..Figures::default() };
    for table in snapshot.tables {
        for (row, statistic) in table.value.iter().enumerate() {
            // Two services may count the same people.
            if figures
                .statistics
                .iter()
                .all(|known| (known.measure, &known.industry) != (statistic.measure, &statistic.industry))
            {
                figures.claims.push(Claim {
                    quotes: table.rows(row..row + 1).into_iter().collect(),
                    ..stated(statistic, lang)
                });
                figures.statistics.push(statistic.clone());
            }
        }
        figures.sources.extend(table.source);
    }
    Ok(figures)
}

fn stated(statistic: &Statistic, lang: Lang) -> Claim {
    let (unit, scale) = statistic.measure.as_given();
    let spelt = |number: Decimal| {
        let whole =
            |decimals| grouped(number.saturating_mul(scale.into()).round_dp(decimals).normalize(), lang);
        match statistic.measure {
            Measure::MedianIncome | Measure::GdpPerHead | Measure::Payroll => format!("{} USD", whole(0)),
            Measure::Turnover => format!("{} EUR", whole(0)),
            Measure::InternetUsers => format!("{}%", whole(1)),
            _ => whole(0),
        }
    };
    let amount = match statistic.amount {
        Amount::Exact(number) => spelt(number),
        Amount::AtLeast(number) | Amount::AtMost(number) => {
            let bound = if matches!(statistic.amount, Amount::AtLeast(_)) { "at_least" } else { "at_most" };
            WORDING.say(lang, bound, &[("amount", &spelt(number))])
        }
        Amount::Withheld => WORDING.say(lang, "withheld", &[]),
    };
    let period = match statistic.provisional {
        true => WORDING.say(lang, "provisional", &[("period", &statistic.period)]),
        false => statistic.period.clone(),
    };
    let subject = match &statistic.industry {
        Some(industry) => format!("{industry}, {}", statistic.place),
        None => statistic.place.clone(),
    };
    let measure = WORDING.say(lang, &key(statistic.measure), &[]);
    let text = WORDING.say(
        lang,
        "statistic",
        &[("measure", &measure), ("subject", &subject), ("amount", &amount), ("period", &period)],
    );
    Claim::computed(
        text,
        "value × scale, rounded",
        json!({"value": statistic.amount, "unit": unit, "scale": scale}),
    )
}

pub async fn trends(
    context: &Context,
    terms: &[String],
    place: Option<&Place>,
    lang: Lang,
) -> Outcome<Figures> {
    let table = context.trends(terms, place.map(Place::region).as_deref()).await?;
    if table.value.is_empty() {
        return Err(Failure::new(Cause::NotFound, format!("too few people search for {}", terms.join(", "))));
    }
    let (mut figures, mut row) = (Figures::default(), 0);
    for trend in &table.value {
        let quotes = table.rows(row..row + trend.points.len()).into_iter().collect();
        figures.claims.extend(compared(trend, lang).map(|claim| Claim { quotes, ..claim }));
        row += trend.points.len();
    }
    let series = table.value.into_iter().map(|Trend { term, points }| Series {
        name: term,
        points: points.into_iter().map(|(day, interest)| (day, interest.into())).collect(),
    });
    figures.chart = Some(Chart { title: WORDING.say(lang, "trend_chart", &[]), series: series.collect() });
    figures.sources.extend(table.source);
    Ok(figures)
}

/// Whole years are compared, so that a season is not taken for a trend.
fn compared(trend: &Trend, lang: Lang) -> Option<Claim> {
    let from = trend.points.first()?.0;
    let to = trend.points.last()?.0;
    let year = Months::new(12);
    let mean = |within: &dyn Fn(NaiveDate) -> bool| {
        let values: Vec<u32> =
            trend.points.iter().filter(|(day, _)| within(*day)).map(|(_, value)| *value).collect();
        (f64::from(values.iter().sum::<u32>()) / values.len().max(1) as f64).round()
    };
    let (first_ends, last_begins) = (from.checked_add_months(year)?, to.checked_sub_months(year)?);
    let is_long = first_ends <= last_begins;
    let (first, last) = (mean(&|day| day < first_ends), mean(&|day| day > last_begins || !is_long));
    let [from, to] = [from, to].map(|day| day.format("%Y-%m").to_string());
    let values: [(&str, &dyn std::fmt::Display); 5] =
        [("term", &trend.term), ("first", &first), ("last", &last), ("from", &from), ("to", &to)];
    let text = WORDING.say(
        lang,
        match last.total_cmp(&first) {
            _ if !is_long => "short_trend",
            std::cmp::Ordering::Greater => "rose",
            std::cmp::Ordering::Less => "fell",
            _ => "stayed",
        },
        &values,
    );
    Some(Claim::computed(
        text,
        "the mean of the rows in each period, rounded",
        json!({"first": first, "last": last, "from": from, "to": to}),
    ))
}
