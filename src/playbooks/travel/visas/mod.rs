//! Whether a passport needs a visa, and for how long it may stay.

mod official;

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::official::Agreement;
use crate::domain::{
    AgentCard, Cause, Claim, Document, Entry, Failure, Findings, Origin, Outcome, Place, Section,
    SectionKind, Source,
};
use crate::engine::Job;
use crate::gateway::{Context, VisaTable};
use crate::playbooks::agents::invalid;
use crate::playbooks::{counted, distinct};
use crate::read::visa_table;

pub const NAME: &str = "visas";
const MOST_PASSPORTS: usize = 10;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Brief {
    /// A country's name or ISO code, or several.
    passport: Passports,
    destination: String,
    /// The length of the stay, counting its first and last days.
    days: Option<u32>,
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
            let country = Place::country(name).map_err(|problem| format!("passport: {problem}"))?;
            passports.extend((!passports.contains(&country)).then_some(country));
        }
        let destination = Place::country(&self.destination)
            .or_else(|problem| Place::country(&Place::find(&self.destination).map_err(|_| problem)?.country));
        Ok((passports, destination.map_err(|problem| format!("destination: {problem}"))?))
    }
}

pub async fn run(job: Job, context: Context) -> Outcome<Findings> {
    let brief: Brief = crate::playbooks::agents::brief(&job)?;
    let (passports, destination) = brief.countries().map_err(invalid)?;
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
    let (mut rules, mut gaps, mut sources, mut summary, mut sections) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (passport, listed) in passports.iter().zip(listed) {
        let Some((status, days)) =
            (passport.country == destination.country).then_some((Entry::Citizen, None)).or(listed)
        else {
            let failure = Failure::new(
                Cause::NotFound,
                format!("it has no rule for {} to {}", passport.name, destination.name),
            );
            gaps.push(failure.remedy("Ask the destination's embassy.").about("The visa table"));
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
            told(&rule, passport, &destination, brief.days),
            source.rows(0..1).into_iter().collect(),
        ));
        let title = format!("{} passport: what official pages say", passport.name);
        sections.extend(
            (!checked.passages.is_empty())
                .then(|| Section::new(SectionKind::Topic, title).with_list(checked.passages)),
        );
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
        (Some(date), true) => {
            format!("your copy of the passport-index table, saved on {date}; its data may be older")
        }
        (Some(date), false) => format!("the passport-index table of {date}"),
        (None, _) => format!(
            "the passport-index table, downloaded on {}; the date of its data is unknown",
            table.whole.retrieved_at().date_naive()
        ),
    };
    let assumptions = vec![format!(
        "Visas: from {dated}. It is for tourists, and knows nothing of transit, residence permits or limits over several visits, such as Schengen's 90 days in 180. Confirm with the government of {} before you book.",
        destination.name
    )];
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

fn told(rule: &Rule, passport: &Place, destination: &Place, stay: Option<u32>) -> String {
    let need = match rule.status {
        Entry::Citizen => "no visa is needed, since it is that country's own",
        Entry::VisaFree => "no visa is needed",
        Entry::OnArrival => "a visa is given on arrival",
        Entry::Authorisation => "an electronic travel authorisation is needed beforehand",
        Entry::Electronic => "an e-visa is needed beforehand",
        Entry::Visa => "a visa is needed beforehand",
        Entry::Barred => "entry is not allowed",
    };
    let days =
        rule.days.map(|days| format!(", for up to {}", counted(days as usize, "day"))).unwrap_or_default();
    let length = match (rule.too_long, stay) {
        (Some(true), Some(stay)) => format!(" Your stay of {stay} days is too long for that."),
        (None, Some(_)) if !matches!(rule.status, Entry::Visa | Entry::Barred) => {
            " The table does not say for how long.".to_owned()
        }
        _ => String::new(),
    };
    let official = match rule.official {
        _ if rule.status == Entry::Citizen => "",
        Agreement::Agrees => " An official page agrees.",
        Agreement::Differs => " An official page says otherwise: see its words below.",
        Agreement::Unchecked => " No official page was found to confirm it.",
    };
    format!("{} passport, entering {}: {need}{days}.{length}{official}", passport.name, destination.name)
}
