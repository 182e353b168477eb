//! Reads what a report cites: the page, or else a saved copy, or else the Wayback Machine's.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Audit, dead_links};
use crate::domain::{Cause, Failure, Outcome, Source, SourceId, slug};
use crate::engine::{Job, StepResult};
use crate::gateway::Context;
use crate::playbooks::{counted, distinct, retractions};
use crate::retrieve::{Lookup, Question};
use crate::verify::Reference;

pub const STEP: &str = "cited";

/// In a page shorter than this, a paywall's notice may stand anywhere. In a longer one it is looked for only at the
/// end.
const TEASER_BYTES: usize = 1_500;

#[derive(Serialize, Deserialize)]
pub struct Cited {
    /// By address: the source that stands for it, or why there is none.
    pub read: BTreeMap<Url, Result<SourceId, String>>,
    pub retracted: Vec<SourceId>,
}

pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let audit: Audit = job.input()?;
    let references: BTreeMap<&Url, &Reference> =
        audit.sentences().flat_map(|citing| &citing.cites).map(|cite| (&cite.url, cite)).collect();
    let pages: BTreeMap<Url, &str> =
        references.iter().rev().map(|(url, cite)| (without_fragment(url), cite.label.as_str())).collect();
    context.narrate(format!("Reading {}", counted(pages.len(), "cited source"))).await;
    let read_live = async |url: &Url| {
        let page = context.read_page(url).await?;
        dead_links::check(url, &page)?;
        whole(page)
    };
    let live = join_all(pages.keys().map(read_live)).await;
    let mut outcomes: BTreeMap<&Url, _> = pages.keys().zip(live).collect();

    let mut gaps = Vec::new();
    // The archive is asked only for addresses that the report cites, never for anything in a saved copy.
    let archive = context.branch();
    for (url, outcome) in &mut outcomes {
        let Err(failure) = outcome.clone() else { continue };

        let copy = match saved_copy(&job, &context, &audit, url, pages[*url]).await {
            // An address that was refused as private must not be sent to the archive.
            None if !matches!(failure.cause, Cause::Policy | Cause::Cap) => {
                archive.read_archived(url).await.and_then(whole).ok()
            }
            saved => saved,
        };
        let mut message = failure.message.clone();
        if let Some(copy) = &copy {
            message += &format!("; the copy at {} was used", copy.uri());
        }
        let remedy = match failure.cause {
            _ if copy.is_some() => None,
            Cause::Cap => failure.remedy.clone(),
            _ => Some("Save the page, and pass its folder with --docs.".to_owned()),
        };
        gaps.push(Failure { message, remedy, ..failure.clone() }.about(url.as_str()));
        *outcome = copy.ok_or(failure);
    }

    let doi = |url: &Url, outcome: &Outcome<Arc<Source>>| {
        let named = (url.host_str() == Some("doi.org")).then(|| url.path()[1..].to_lowercase());
        outcome.as_ref().ok().and_then(|source| source.document().doi.clone()).or(named)
    };
    let papers: Vec<_> =
        outcomes.iter().filter_map(|(url, outcome)| Some((url, outcome, doi(url, outcome)?))).collect();
    let (dois, unchecked) =
        retractions::retracted(&context, papers.iter().map(|(.., doi)| doi.as_str()).collect()).await;
    let mut retracted = Vec::new();
    for (url, outcome, _) in papers.iter().filter(|(.., doi)| dois.contains(&doi.as_str())) {
        retracted.extend(outcome.iter().map(|source| source.id().clone()));
        gaps.push(Failure::new(Cause::Invalid, "this paper has been retracted").about(url.as_str()));
    }
    gaps.extend(unchecked);

    let stands_for = |url: &Url| {
        outcomes
            .get(&without_fragment(url))
            .map(|outcome| outcome.as_ref().map(|source| source.id().clone()).map_err(ToString::to_string))
    };
    let read = references.keys().filter_map(|url| Some(((*url).clone(), stands_for(url)?))).collect();
    let sources = distinct(outcomes.values().flatten());
    let note = format!("Read {} of {}", sources.len(), counted(pages.len(), "cited source"));
    Ok(StepResult { sources, ..StepResult::new(note, Cited { read, retracted }, gaps) })
}

fn without_fragment(url: &Url) -> Url {
    let mut page = url.clone();
    page.set_fragment(None);
    page
}

/// A teaser or an empty shell is not the source, so nothing can be said to be missing from it.
fn whole(source: Arc<Source>) -> Outcome<Arc<Source>> {
    const SIGNS: &str = "subscribe to continue,subscribe to read,to continue reading,to keep reading,sign in to read,log in to read,\
        subscribers only,for subscribers,already a subscriber,purchase access,unlock this article,enable javascript,\
        requires javascript,javascript is disabled,javascript is required,suscríbete para,solo para suscriptores";
    let text = source.text();
    let from =
        if text.len() < TEASER_BYTES { 0 } else { text.ceil_char_boundary(text.len() - TEASER_BYTES / 5) };
    let end = text[from..].to_lowercase();
    let is_shell = end.trim().trim_end_matches(['.', '…']) == "loading";
    let is_teaser = text.len() < 3 * TEASER_BYTES && SIGNS.split(',').any(|sign| end.contains(sign));
    if is_shell || is_teaser {
        return Err(Failure::new(Cause::Refused, "it shows only a teaser, or needs JavaScript"));
    }
    Ok(source)
}

/// A file in `--docs` that has the page's address, DOI, file name or title.
async fn saved_copy(
    job: &Job,
    context: &Context,
    audit: &Audit,
    url: &Url,
    label: &str,
) -> Option<Arc<Source>> {
    if audit.docs.is_empty() {
        return None;
    }
    let stem = |path: &str| {
        slug(std::path::Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default())
    };
    let strategy = &job.settings.strategy;
    let wanted = Question::new(&format!("{label} {}", url.path()), None, 0);
    let (_, files) = context
        .search_files(&audit.docs, &Lookup::by_words(&wanted, strategy.synthesis.per_source_files, strategy))
        .await
        .ok()?;
    let is_copy = |file: &Arc<Source>| {
        let (document, name) = (file.document(), stem(url.path()));
        // Many a file is called "report", so one word is enough only for the same kind of file.
        let extension =
            |path: &str| std::path::Path::new(path).extension().map(std::ffi::OsStr::to_ascii_lowercase);
        let is_same_kind = extension(url.path()).is_none_or(|own| Some(own) == extension(file.uri()));
        let is_telling = name.contains('-')
            || (is_same_kind && !["index", "report", "article", "paper"].contains(&name.as_str()));
        let title = document.title.as_deref().filter(|title| title.split(' ').count() > 1);
        file.text().split_whitespace().take(60).any(|word| word == url.as_str())
            || document.doi.as_ref().is_some_and(|doi| url.as_str().to_lowercase().ends_with(doi))
            || (is_telling && stem(file.uri()) == name)
            || title.is_some_and(|title| {
                slug(title) == name || label.to_lowercase().contains(&title.to_lowercase())
            })
    };
    files.into_iter().find(is_copy)
}
