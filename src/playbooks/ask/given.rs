//! The steps that read what the user named: folders, pages and earlier missions.

use std::path::PathBuf;
use std::sync::Arc;

use futures_util::future::join_all;
use url::Url;

use crate::domain::{Cause, Failure, Origin, Outcome, Phrases, canonical_url, fill};
use crate::engine::{Job, StepResult};
use crate::gateway::Context;
use crate::playbooks::counted;
use crate::retrieve::{Corpus, Lookup, Question, Ranked, abbreviations};

pub const DOCUMENTS: &str = "documents";
pub const EARLIER: &str = "earlier";

pub async fn documents(job: Job, context: Context) -> Outcome<StepResult> {
    let (roots, question): (Vec<PathBuf>, Question) = job.input()?;
    let (settings, strategy) = (&job.settings, &job.settings.strategy);
    let reads_all =
        settings.per_source || super::summary::subject(&question).is_some_and(|subject| subject.is_empty());
    let limit =
        if reads_all { strategy.synthesis.per_source_files } else { strategy.effort(settings.depth).files };
    let lookup = if reads_all {
        Lookup::of_all(&question, limit, strategy)
    } else {
        Lookup::new(&question, limit, strategy)
    };
    let (shelf, mut sources) = context.search_files(&roots, &lookup).await?;
    let mut gaps = shelf.gaps.clone();
    if reads_all && shelf.files > sources.len() {
        let text =
            fill(&Phrases::of(question.lang).too_many_files, &[("n", &sources.len()), ("all", &shelf.files)]);
        gaps.push(Failure::new(Cause::Cap, text).about(crate::playbooks::CUT_SHORT));
    }
    let has_unread_files = shelf.files > limit && shelf.stats.named.is_empty() && !reads_all;
    let other_forms =
        if has_unread_files { abbreviations::other_forms(&question, &sources) } else { Vec::new() };
    if !other_forms.is_empty() {
        let expanded = Lookup::by_words(&Question { other_forms, ..question.clone() }, limit, strategy);
        let (_, mut more) = context.search_files(&roots, &expanded).await?;
        more.retain(|source| sources.iter().all(|known| known.id() != source.id()));
        sources.extend(more);
    }
    if has_unread_files && question.may_need_two_hops(&strategy.answering) {
        let (stats, rules) = (shelf.stats.clone(), Arc::clone(strategy));
        let brief = lookup.following(Vec::new(), &strategy.answering);
        let found: Vec<_> = (0..sources.len())
            .take_while(|n| brief.has_room_after(&sources[..*n]))
            .map(|n| Arc::clone(&sources[n]))
            .collect();
        let names = context
            .compute(move |cancelled| {
                Ranked::new(&Corpus::new(&found, cancelled), &question, &stats, &rules.ranking)
                    .names_to_follow()
            })
            .await?;
        if !names.is_empty() {
            sources
                .extend(context.search_files(&roots, &lookup.following(names, &strategy.answering)).await?.1);
        }
    }
    let note = format!("Searched {}, {} new or changed", counted(shelf.files, "document"), shelf.changed);
    context.narrate(&note).await;
    Ok(StepResult { sources, ..StepResult::new(note, (shelf.files, shelf.stats), gaps) })
}

pub async fn pages(job: Job, context: Context) -> Outcome<StepResult> {
    let result = fetch(&context, job.input()?).await;
    if job.settings.allow_private {
        // A page on the user's own network is as private as their files.
        context.note_local_text();
    }
    Ok(result)
}

async fn fetch(context: &Context, mut urls: Vec<Url>) -> StepResult {
    let mut seen = std::collections::HashSet::new();
    urls.retain(|url| seen.insert(canonical_url(url)));
    context.narrate(format!("Reading {}", counted(urls.len(), "given page"))).await;
    let outcomes = join_all(urls.iter().map(|url| context.read_page(url))).await;
    crate::playbooks::web::tally(urls.iter().zip(outcomes.into_iter().map(|outcome| outcome.map(Some))))
}

pub async fn earlier(job: Job, context: Context) -> Outcome<StepResult> {
    let (mission, is_read_again) = match job.input()? {
        Earlier::Usual(mission) => (mission, job.settings.fresh),
        Earlier::AsStored { as_stored } => (as_stored, false),
    };
    let (report, mut sources) = context.read_mission(&mission).await?;
    sources.retain(|source| report.source(source.id()).is_some_and(|entry| !entry.superseded));
    let retracted: Vec<_> = report
        .sources
        .iter()
        .filter(|entry| entry.retracted)
        .filter_map(|entry| entry.doi.as_ref())
        .collect();
    let mut gaps = Vec::new();
    if is_read_again {
        // Its folders are searched again by another step.
        sources.retain(|source| *source.origin() != Origin::File);
        let pages = sources.extract_if(.., |source| *source.origin() == Origin::Page);
        let read = fetch(&context, pages.filter_map(|page| page.uri().parse().ok()).collect()).await;
        sources.extend(read.sources);
        gaps = read.gaps;
    }
    let note = format!("Took {} from mission {}", counted(sources.len(), "source"), report.id);
    context.narrate(&note).await;
    Ok(StepResult { sources, ..StepResult::new(note, retracted, gaps) })
}

/// The input of [`earlier`].
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(untagged)]
pub enum Earlier {
    /// The mission's pages are read again if the `fresh` setting is on.
    Usual(crate::domain::MissionId),
    /// The stored snapshots are always used, since this lead was told to keep off the web.
    AsStored { as_stored: crate::domain::MissionId },
}
