//! Whether a passport needs a visa, and for how long it may stay.

mod official;

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::official::Agreement;
use crate::domain::{
    AgentCard, Cause, Claim, Document, Entry, Failure, Findings, Lang, Origin, Outcome, Place, Section,
    SectionKind, Source,
};
use crate::engine::Job;
use crate::gateway::{Context, VisaTable};
use crate::playbooks::agents::invalid;
use crate::playbooks::distinct;
use crate::playbooks::travel::Words;
use crate::read::visa_table;

pub const NAME: &str = "visas";
const MOST_PASSPORTS: usize = 10;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Brief {
    /// A country's name or ISO code or a nationality, or several.
    passport: Passports,
    destination: String,
    /// The length of the stay, counting its first and last days.
    days: Option<u32>,
    /// Of the findings: en or es.
    lang: Option<Lang>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Passports {
    One(String),
    Several(Vec<String>),
}

#[derive(Clone, Serialize, JsonSchema)]
struct Rule {
    /// ISO codes.
    passport: String,
    destination: String,
    status: Entry,
    /// The longest stay, if the table gives it.
    #[serde(rename = "allowed_days")]
    days: Option<u32>,
    /// Null if either length is unknown.
    too_long: Option<bool>,
    official: Agreement,
}

/// The rule of the passport that makes entry easiest, and those of all.
#[derive(Serialize, JsonSchema)]
struct Output {
    #[serde(flatten)]
    best: Rule,
    rules: Vec<Rule>,
    /// When the table was last brought up to date, or the user's copy saved.
    data_date: Option<NaiveDate>,
}

pub fn card() -> AgentCard {
    AgentCard::of::<Brief, Output>(
        NAME,
        "Tells whether a passport needs a visa, and for how long it may stay",
    )
}

impl Brief {
    pub fn countries(&self) -> Result<(Vec<Place>, Place), String> {
        let names = match &self.passport {
            Passports::One(name) => std::slice::from_ref(name),
            Passports::Several(names) => names,
        };
        if !(1..=MOST_PASSPORTS).contains(&names.len()) {
            return Err(format!("passport: name from 1 to {MOST_PASSPORTS}"));
        }
        let mut passports = Vec::new();
        for name in names {
            let country = Place::of_passport(name).map_err(|problem| format!("passport: {problem}"))?;
            if !passports.contains(&country) {
                passports.push(country);
            }
        }
        let destination = Place::country(&self.destination)
            .or_else(|problem| Place::country(&Place::find(&self.destination).map_err(|_| problem)?.country));
        Ok((passports, destination.map_err(|problem| format!("destination: {problem}"))?))
    }
}

pub async fn run(job: Job, context: Context) -> Outcome<Findings> {
    let brief: Brief = crate::playbooks::agents::brief(&job)?;
    let (passports, destination) = brief.countries().map_err(invalid)?;
    let (job, words) = Words::for_brief(job, brief.lang);
    let country = destination.name_in(words.lang);
    let failed = |failure: Failure| Ok(Findings::failed(vec![failure.about("The visa table")]));
    let table = match context.travel().visa_table().await {
        Ok(table) => table,
        Err(failure) => {
            return failed(Failure {
                remedy: failure.remedy.clone().or(Some("Name a copy with CORROBORA_VISA_TABLE.".to_owned())),
                ..failure
            });
        }
    };
    let (whole, asked) = (table.whole.clone(), (passports.clone(), destination.clone()));
    let listed = match context.compute(move |_| visa_table::rules(whole.text(), &asked.0, &asked.1)).await? {
        Ok(listed) => listed,
        Err(problem) => {
            return failed(
                Failure::new(Cause::Unreadable, problem).remedy("Use a file of the passport-index data set."),
            );
        }
    };
    let mut rules = Vec::new();
    let mut gaps = Vec::new();
    let mut sources = Vec::new();
    let mut summary = Vec::new();
    let mut sections = Vec::new();
    for (passport, listed) in passports.iter().zip(listed) {
        let is_citizen = passport.country == destination.country;
        let listed = if is_citizen { Some((Entry::Citizen, None)) } else { listed };
        let Some((status, days)) = listed else {
            let failure = Failure::new(
                Cause::NotFound,
                format!("it has no rule for {} to {}", passport.name, destination.name),
            );
            gaps.push(failure.remedy("Ask the destination's embassy.").about("The visa table"));
            let text = words
                .say("entry_unlisted", &[("passport", &passport.name_in(words.lang)), ("country", &country)]);
            summary.push(Claim::stated(text, Vec::new()));
            continue;
        };
        let checked = official::check(&job, &context, passport, &destination, (status, days)).await;
        let too_long = if status == Entry::Citizen {
            Some(false)
        } else {
            days.zip(brief.days).map(|(allowed, stay)| stay > allowed)
        };
        let rule = Rule {
            passport: passport.country.clone(),
            destination: destination.country.clone(),
            status,
            days,
            too_long,
            official: checked.agreement,
        };
        let source = row(&table, &rule);
        summary.push(Claim::stated(
            told(&rule, passport, &destination, brief.days, words),
            source.rows(0..1).into_iter().collect(),
        ));
        let title = words.say("official_title", &[("passport", &passport.name_in(words.lang))]);
        if !checked.passages.is_empty() {
            sections.push(Section::new(SectionKind::Topic, title).with_list(checked.passages));
        }
        sources.extend(checked.sources.into_iter().chain([source.into()]));
        gaps.extend(checked.gaps);
        rules.push(rule);
    }
    let ease = |rule: &&Rule| {
        (
            rule.status == Entry::Barred,
            rule.too_long == Some(true),
            rule.status,
            std::cmp::Reverse(rule.days.unwrap_or(u32::MAX)),
        )
    };
    let Some(best) = rules.iter().min_by_key(ease).cloned() else { return Ok(Findings::failed(gaps)) };
    let dated = match (table.dated, job.settings.travel.visa_table.is_some()) {
        (Some(date), true) => words.say("table_own", &[("date", &date)]),
        (Some(date), false) => words.say("table_dated", &[("date", &date)]),
        (None, _) => words.say("table_undated", &[("date", &table.whole.retrieved_at().date_naive())]),
    };
    let assumptions = vec![words.say("assumed_visas", &[("table", &dated), ("country", &country)])];
    Ok(Findings {
        summary,
        sections,
        assumptions,
        sources: distinct(&sources),
        ..Findings::new(Output { best, rules, data_date: table.dated }, gaps)
    })
}

/// The one row of the table that is cited.
fn row(table: &VisaTable, rule: &Rule) -> Source {
    let cells = [
        &rule.passport,
        &rule.destination,
        &crate::domain::cell(&json!(rule.status)).replace("e_visa", "e-visa").replace('_', " "),
        &rule.days.map_or("not given".to_owned(), |days| days.to_string()),
    ]
    .map(String::clone);
    let title = format!("passport-index, {} to {}", rule.passport, rule.destination);
    let document = Document {
        published: table.dated.map(|date| date.to_string()),
        ..Document::table(title, &["passport", "destination", "rule", "days"], [cells.into()])
    };
    Source::new(
        table.whole.uri().to_owned(),
        Origin::Service("passport-index".to_owned()),
        document,
        table.whole.retrieved_at(),
    )
}

fn told(rule: &Rule, passport: &Place, destination: &Place, stay: Option<u32>, words: Words) -> String {
    let need = words.text(match rule.status {
        Entry::Citizen => "entry_citizen",
        Entry::VisaFree => "entry_free",
        Entry::OnArrival => "entry_on_arrival",
        Entry::Authorisation => "entry_authorisation",
        Entry::Electronic => "entry_electronic",
        Entry::Visa => "entry_visa",
        Entry::Barred => "entry_barred",
    });
    let days = rule.days.map(|days| words.say("entry_days", &[("days", &words.count(days as usize, "day"))]));
    let mut sentences = vec![words.say(
        "entry",
        &[
            ("passport", &passport.name_in(words.lang)),
            ("country", &destination.name_in(words.lang)),
            ("need", &need),
            ("days", &days.unwrap_or_default()),
        ],
    )];
    match (rule.too_long, stay) {
        (Some(true), Some(stay)) => sentences.push(words.say("entry_too_long", &[("days", &stay)])),
        (None, Some(_)) if !matches!(rule.status, Entry::Visa | Entry::Barred) => {
            sentences.push(words.text("entry_no_length"))
        }
        _ => {}
    }
    if rule.status != Entry::Citizen {
        sentences.push(words.text(match rule.official {
            Agreement::Agrees => "official_agrees",
            Agreement::Differs => "official_differs",
            Agreement::Unchecked => "official_unchecked",
        }));
    }
    sentences.join(" ")
}
