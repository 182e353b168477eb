//! Gives each claim of an audited report its verdict.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::cited::{self, Cited};
use super::{Audit, report};
use crate::config::Judging;
use crate::domain::{Cause, Claim, Failure, Lang, Outcome, Source, SourceEntry, SourceId, Verdict};
use crate::engine::{Job, StepResult};
use crate::gateway::{Cancelled, Context};
use crate::playbooks::second_judge::{self, Hearing};
use crate::playbooks::{finish, method};
use crate::text::{Inference, Need};
use crate::verify::{self, Citing, Support};

pub const STEP: &str = "verdicts";
const MOST_QUOTES: usize = 2;

/// A claim's verdict against those of its sources that could be read.
struct Finding {
    sources: Vec<Arc<Source>>,
    /// The words that were checked, which may begin with the claim's label.
    statement: String,
    support: Option<Support>,
}

pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let audit: Arc<Audit> = Arc::new(job.input()?);
    let cited: Cited =
        job.outputs(cited::STEP)?.pop().ok_or_else(|| Failure::new(Cause::Invalid, "nothing was read"))?;
    let (cited, sources) = (Arc::new(cited), job.sources().cloned().collect::<Vec<_>>());
    let models = if sources.is_empty() {
        Err(Failure::new(Cause::Policy, "nothing was read"))
    } else {
        context.models(&[Need::Inference]).await
    };
    context.narrate(format!("Checking {} claims", audit.sentences().count())).await;
    let work = {
        let audit = Arc::clone(&audit);
        let cited = Arc::clone(&cited);
        let sources = sources.clone();
        let (model, strategy) = (models.clone().ok(), Arc::clone(&job.settings.strategy));
        move |cancelled: Cancelled<'_>| {
            let checker = Checker::new(
                &cited,
                &sources,
                model.as_deref().map(|model| model as &dyn Inference),
                &strategy.judging,
            );
            let claims: Vec<&Citing> = audit.sentences().collect();
            claims.par_iter().filter(|_| !cancelled()).map(|citing| checker.check(citing)).collect::<Vec<_>>()
        }
    };
    let mut findings = context.compute(work).await?;

    let mut judges = report::Judges {
        method: method(models.as_ref(), Lang::EN),
        has_checked_meaning: models.as_ref().is_ok_and(|models| models.fault().is_none()),
        failure: None,
    };
    if let Some(model) = job.settings.model() {
        let hearings = findings.iter_mut().filter_map(|finding| {
            let sources = finding.sources.iter().map(|source| source.text()).collect();
            Some(Hearing { claim: &finding.statement, support: finding.support.as_mut()?, sources })
        });
        match second_judge::hear(&context, &model, &job.settings.strategy.judging, hearings.collect()).await {
            Ok(()) => {
                judges.method += &format!(" {} was the second judge.", model.label);
                judges.has_checked_meaning = true;
            }
            Err(failure) => {
                judges.failure =
                    Some(failure.so("the first verdicts stand").about(format!("The model {}", model.label)))
            }
        }
    }

    let claims =
        audit.sentences().zip(findings).map(|(citing, finding)| claim(citing, finding, &cited)).collect();
    let entry = |source: &Arc<Source>| SourceEntry {
        retracted: cited.retracted.contains(source.id()),
        ..SourceEntry::from(&**source)
    };
    let report = report::write(&job, &audit, claims, sources.iter().map(entry).collect(), judges);
    let note = report.summary.first().map(|tally| tally.text.clone()).unwrap_or_default();
    let has_evidence = report.data["checked"] != 0;
    Ok(finish(&context, report, has_evidence, note).await)
}

struct Checker<'a> {
    cited: &'a Cited,
    sources: &'a [Arc<Source>],
    prepared: HashMap<&'a SourceId, verify::Cited<'a>>,
    model: Option<&'a dyn Inference>,
    rules: &'a Judging,
}

impl<'a> Checker<'a> {
    fn new(
        cited: &'a Cited,
        sources: &'a [Arc<Source>],
        model: Option<&'a dyn Inference>,
        rules: &'a Judging,
    ) -> Self {
        let prepared = sources
            .par_iter()
            .map(|source| (source.id(), verify::Cited::of_document(source.document())))
            .collect();
        Self { cited, sources, prepared, model, rules }
    }

    fn check(&self, citing: &Citing) -> Finding {
        let is_cited = |source: &&Arc<Source>| {
            citing
                .cites
                .iter()
                .any(|cite| matches!(self.cited.read.get(&cite.url), Some(Ok(id)) if id == source.id()))
        };
        let sources: Vec<Arc<Source>> = self.sources.iter().filter(is_cited).cloned().collect();
        let prepared: Vec<&verify::Cited> =
            sources.iter().filter_map(|source| self.prepared.get(source.id())).collect();

        let statement = match citing
            .label
            .as_ref()
            .filter(|label| prepared.iter().all(|source| source.is_told_by(label)))
        {
            Some(label) => format!("{label}: {}", citing.text),
            None => citing.text.clone(),
        };
        let support = (!prepared.is_empty())
            .then(|| verify::verify_against(&statement, &prepared, self.model, self.rules));
        Finding { sources, statement, support }
    }
}

/// The claim with its verdict. It is never unconfirmed while one of its sources is unread, since that one may back it.
fn claim(citing: &Citing, finding: Finding, cited: &Cited) -> Claim {
    let unread = citing.cites.iter().find_map(|cite| {
        let why = cited.read.get(&cite.url)?.as_ref().err()?;
        Some(format!("{} could not be read: {why}", cite.url))
    });
    let unchecked = Claim {
        context: citing.label.clone(),
        ..Claim::new(citing.text.clone(), Verdict::Unchecked, Vec::new())
    };
    let Some(support) =
        finding.support.filter(|support| unread.is_none() || support.verdict != Verdict::Unconfirmed)
    else {
        let uncited =
            if citing.lost_its_link { "its citation leads to no address" } else { "it cites no source" };
        return Claim { note: Some(unread.unwrap_or(uncited.to_owned())), ..unchecked };
    };
    let places = support.passages.into_iter().take(MOST_QUOTES);
    let quotes = places.filter_map(|place| finding.sources[place.source].quote(place.range)).collect();
    let mut claim = Claim { verdict: support.verdict, quotes, judge: Some(support.judge), ..unchecked };
    // It may differ from the source's own words in its quotation marks or spacing.
    if claim.verdict == Verdict::Quoted && !claim.repeats_its_quote() {
        claim.verdict = Verdict::Supported;
    }
    let is_retracted = claim.quotes.iter().any(|quote| cited.retracted.contains(quote.source()));
    claim.note = Some(if is_retracted {
        format!("{}; its source has been retracted", support.reason)
    } else {
        support.reason
    });
    claim
}
