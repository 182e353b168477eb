//! Holds the table's rule against what a government's own page says.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use url::Url;

use crate::domain::{Claim, Entry, Gap, Lang, PartKind, Place, Source, folded};
use crate::engine::Job;
use crate::gateway::Context;
use crate::playbooks::web;
use crate::read::visa_table::Rule;

const PAGES: usize = 2;
const PASSAGES: usize = 3;
const LONGEST_PASSAGE: usize = 700;
const WITHOUT: [&str; 12] = [
    "without a visa",
    "not need a visa",
    "dont need a visa",
    "not require a visa",
    "visa free",
    "no visa",
    "visa is not required",
    "visa exempt",
    "exempt from visa",
    "exempt from the visa",
    "sin visa",
    "no necesitan visa",
];
const WITH: [&str; 9] = [
    "need a visa",
    "needs a visa",
    "need to get a visa",
    "need to get an e visa",
    "require a visa",
    "visa is required",
    "must have a visa",
    "must get a visa",
    "necesitan visa",
];
/// These turn "without a visa" into its opposite, as in "you cannot enter without a visa".
const BARRING: [&str; 9] = [
    "cannot",
    "cant ",
    "not enter",
    "not travel",
    "not be",
    "not allowed",
    "refused",
    "if you arrive",
    "no puede",
];
/// A rule for those who work or stay on is not the tourist's.
const OTHER_CASES: [&str; 9] =
    ["work", "study", "longer", "more than", "residen", "transit", "diplomat", "cruise", "emergency"];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Agreement {
    Agrees,
    Differs,
    Unchecked,
}

pub struct Checked {
    pub agreement: Agreement,
    pub passages: Vec<Claim>,
    pub sources: Vec<Arc<Source>>,
    pub gaps: Vec<Gap>,
}

pub async fn check(
    job: &Job,
    context: &Context,
    passport: &Place,
    destination: &Place,
    rule: Rule,
) -> Checked {
    let (mut gaps, is_british) = (Vec::new(), passport.country == "GB");
    let sources: Vec<Arc<Source>> = match rule.0 {
        Entry::Citizen => Vec::new(),
        _ if is_british => context
            .travel()
            .british_advice(destination)
            .await
            .map_err(|failure| gaps.push(failure.about("GOV.UK")))
            .into_iter()
            .flatten()
            .collect(),
        _ => search(job, context, passport, destination, &mut gaps).await,
    };
    let passages = sources.iter().flat_map(|source| {
        // A government's page on one destination is for its own citizens. Any other must name them.
        let is_own = is_british
            || (government(source.uri()).as_ref() == Some(&passport.country)
                && destination.is_named_in(source.title()));
        let parts =
            source.document().parts.iter().filter(|part| {
                matches!(part.kind, PartKind::Paragraph | PartKind::Item | PartKind::TableRow)
            });
        let bears = move |text: &str| {
            text.len() <= LONGEST_PASSAGE && stance(text).is_some() && (is_own || passport.is_named_in(text))
        };
        parts
            .filter(move |part| bears(&source.text()[part.range()]))
            .filter_map(|part| source.quote(part.range()))
    });
    let mut passages: Vec<Claim> = passages.take(PASSAGES).map(Claim::quoted).collect();
    let agreement = passages.first().map_or(Agreement::Unchecked, |first| agreement(&first.text, rule));
    if let Some(page) = sources.first()
        && passages.is_empty()
    {
        passages.push(Claim {
            link: page.uri().parse().ok(),
            ..Claim::stated(crate::playbooks::travel::Words::of(job).text("official_unclear"), Vec::new())
        });
    }
    Checked { agreement, passages, sources, gaps }
}

async fn search(
    job: &Job,
    context: &Context,
    passport: &Place,
    destination: &Place,
    gaps: &mut Vec<Gap>,
) -> Vec<Arc<Source>> {
    let text =
        format!("{} visa requirements citizens of {} official government", destination.name, passport.name);
    let searched = context.search(&web::query(&text, Lang::EN, &job.settings, job.today()), false).await;
    if !searched.answered {
        gaps.extend(searched.gaps);
    }
    let is_official =
        |uri: &str| government(uri).is_some_and(|own| own == passport.country || own == destination.country);
    let hits: Vec<_> =
        searched.hits.into_iter().filter(|hit| is_official(hit.url.as_str())).take(PAGES).collect();
    let read = web::read_hits(context, &hits, &Default::default()).await;
    gaps.extend(read.gaps);
    read.sources.into_iter().filter(|source| is_official(source.uri())).collect()
}

/// The country whose government has this address. Only suffixes that nobody else can register count.
fn government(uri: &str) -> Option<String> {
    let url = Url::parse(uri).ok()?;
    let labels: Vec<&str> = url.domain()?.rsplit('.').collect();
    let country = match labels[..] {
        ["gov", ..] => "us",
        ["uk", "gov", ..] => "gb",
        [country, "gov" | "gouv" | "gob" | "govt", ..] => country,
        [country @ ("jp" | "kr" | "th" | "id" | "ke" | "tz" | "ug" | "cr"), "go", ..]
        | [country @ "ca", "gc" | "canada", ..] => country,
        [country @ "ch", "admin", ..]
        | [country @ "at", "gv", ..]
        | [country @ "de", "diplo" | "auswaertiges-amt", ..] => country,
        [country @ "it", "esteri", ..]
        | [country @ "dk", "um", ..]
        | [country @ "uy", "gub", ..]
        | [country @ "nl", "government", ..] => country,
        _ => return None,
    };
    Some(country.to_uppercase())
}

/// Whether the passage says that a tourist needs a visa, and the sentence that says so.
fn stance(passage: &str) -> Option<(bool, String)> {
    passage.split(". ").map(folded).find_map(|whole| {
        let sentence = [" except ", " unless ", " salvo "]
            .iter()
            .fold(whole.as_str(), |rule, but| rule.split(but).next().unwrap_or(rule));
        let first = |cues: &[&str]| cues.iter().filter_map(|cue| sentence.find(cue)).min();
        let needs_one = match (first(&WITHOUT), first(&WITH)) {
            (Some(without), _) if first(&BARRING).is_some_and(|barring| barring < without) => true,
            (Some(without), with)
                if with.is_none_or(|with| without < with) && !sentence.contains("cruise") =>
            {
                false
            }
            (_, Some(_)) => true,
            _ => return None,
        };
        (!needs_one || first(&OTHER_CASES).is_none()).then(|| (needs_one, sentence.to_owned()))
    })
}

fn agreement(passage: &str, (entry, allowed): Rule) -> Agreement {
    let Some((needs_one, sentence)) = stance(passage) else { return Agreement::Unchecked };
    let words: Vec<&str> = sentence.split(' ').collect();
    let days: Vec<u32> = words
        .windows(2)
        .filter(|pair| pair[1].starts_with("day") || pair[1] == "dias")
        .filter_map(|pair| pair[0].parse().ok())
        .collect();
    match (entry, needs_one) {
        // Pages call these a visa, or not, as they please.
        (Entry::Authorisation | Entry::OnArrival | Entry::Barred | Entry::Citizen, _) => Agreement::Unchecked,
        (Entry::VisaFree, false)
            if allowed.zip(days.iter().min()).is_some_and(|(allowed, said)| allowed != *said) =>
        {
            Agreement::Differs
        }
        (Entry::VisaFree, false) | (Entry::Visa | Entry::Electronic, true) => Agreement::Agrees,
        _ => Agreement::Differs,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_agrees_only_on_the_tourists_rule_and_its_days() {
        let free = |passage| agreement(passage, (Entry::VisaFree, Some(90)));
        assert_eq!(
            free("You do not need a visa for up to 90 days in any 180-day period."),
            Agreement::Agrees
        );
        assert_eq!(free("You can visit without a visa for up to 30 days."), Agreement::Differs);
        assert_eq!(free("You need a visa to enter, except for cruise passengers."), Agreement::Differs);
        assert_eq!(free("You cannot enter without a visa."), Agreement::Differs);
        assert_eq!(free("To work there you need a visa."), Agreement::Unchecked);
    }

    #[test]
    fn only_a_governments_own_domain_is_official() {
        let found =
            ["travel.state.gov", "www.mofa.go.jp", "vistos.mne.gov.pt", "gov.visas.com", "visa.go.com"]
                .map(|host| government(&format!("https://{host}/")));
        assert_eq!(found.each_ref().map(Option::as_deref), [Some("US"), Some("JP"), Some("PT"), None, None]);
    }
}
