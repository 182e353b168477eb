//! The hotel tools, behind a brief.

use chrono::NaiveDate;
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::domain::{AgentCard, Cause, Claim, Cost, Failure, Findings, Lang, Outcome, Stay, known_currency};
use crate::engine::{Job, run_inline};
use crate::gateway::Context;
use crate::playbooks::agents::invalid;
use crate::playbooks::travel::Words;
use crate::playbooks::travel::hotels::{self, Budget, Tool};
use crate::playbooks::{ALL, distinct};

const COMPARED: usize = 5;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Brief {
    place: String,
    check_in: NaiveDate,
    check_out: NaiveDate,
    /// By default 2.
    adults: Option<u32>,
    /// Their ages.
    #[serde(default)]
    children: Vec<u32>,
    /// By default one for every two adults.
    rooms: Option<u32>,
    currency: Option<String>,
    /// The least.
    #[schemars(range(min = 1, max = 5))]
    stars: Option<u8>,
    /// Amenities, such as spa.
    #[serde(default)]
    wants: Vec<String>,
    /// The most for all rooms: 300EUR for a night, or 900EUR/stay.
    budget: Option<String>,
    /// Of the findings: en or es.
    lang: Option<Lang>,
}

#[derive(Serialize, JsonSchema)]
struct Output {
    /// The best first, each as the `hotels` command records it.
    hotels: Vec<Value>,
}

pub fn card() -> AgentCard {
    AgentCard::of::<Brief, Output>(hotels::KIND, "Compares hotels by price, rating, amenities and reviews")
}

pub async fn run(job: Job, context: Context) -> Outcome<Findings> {
    let Brief { place, check_in, check_out, adults, children, rooms, currency, stars, wants, budget, lang } =
        crate::playbooks::agents::brief(&job)?;
    let (job, words) = Words::for_brief(job, lang);
    let currency = known_currency(currency.as_deref().unwrap_or("EUR")).map_err(invalid)?;
    let budget = budget.map(|text| Budget::read(&text, &currency)).transpose().map_err(invalid)?;
    let currency = budget.as_ref().map_or(currency, |budget| budget.limit.currency.clone());
    let adults = adults.unwrap_or(2);
    let rooms = rooms.unwrap_or(Stay::usual_rooms(adults, children.len()));
    let stay = Stay { check_in, check_out, adults, children, rooms, currency };
    stay.check(job.today(), Stay::MOST_NIGHTS).map_err(invalid)?;
    let only = vec![Tool::Reviews, Tool::Prices];
    let brief = hotels::Brief {
        stars,
        wants,
        budget,
        only,
        top: COMPARED,
        keeps_history: false,
        ..hotels::Brief::new(place, stay)
    };
    let (mut report, sources) = run_inline(ALL, hotels::first_steps(&json!(brief))?, &job, &context).await?;
    let records: Vec<Value> = serde_json::from_value(report.data["hotels"].take()).unwrap_or_default();
    if records.is_empty() {
        let none = Failure::new(Cause::NotFound, "no source lists a hotel there").remedy("Check the place.");
        return Ok(Findings::failed([report.gaps, vec![none.about(&brief.place)]].concat()));
    }
    for section in &mut report.sections {
        let is_of_one = section.title.starts_with(char::is_numeric);
        let label = if is_of_one { words.text("hotel") } else { words.text("hotels") + ":" };
        section.title = format!("{label} {}", section.title);
    }
    let costs = records
        .first()
        .zip(report.summary.first())
        .and_then(|(best, claim)| cost(best, claim, &brief.stay, words))
        .into_iter()
        .collect();
    let findings = Findings::new(Output { hotels: records }, report.gaps);
    Ok(Findings {
        summary: report
            .summary
            .into_iter()
            .take(1)
            .map(|best| Claim {
                text: best.text.replacen(&words.text("best_match"), &words.text("best_hotel"), 1),
                ..best
            })
            .collect(),
        sections: report.sections,
        assumptions: report.assumptions,
        costs,
        sources: distinct(&sources),
        ..findings
    })
}

/// `told` is the summary's claim on that hotel, which cites its lowest price.
fn cost(hotel: &Value, told: &Claim, stay: &Stay, words: Words) -> Option<Cost> {
    let price = &hotel["prices"][0];
    let amount: Decimal = serde_json::from_value(price["total"].clone()).ok()?;
    let currency = price["currency"].as_str()?.to_owned();
    let text = words.say(
        if price["tax_included"] == true { "hotel_cost" } else { "hotel_cost_untaxed" },
        &[
            ("nights", &words.count(stay.nights() as usize, "night")),
            ("hotel", &hotel["name"]["value"].as_str()?),
            ("rooms", &words.count(stay.rooms as usize, "room")),
            ("total", &words.money(amount, &currency)),
        ],
    );
    (currency == stay.currency).then(|| Cost {
        claim: Claim { text, ..told.clone() },
        low: amount,
        high: amount,
        currency,
    })
}
