//! All that the earlier steps brought, joined in declared order.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::given;
use crate::domain::{
    Cause, Failure, FolderSearch, Gap, Hit, Origin, Outcome, Source, SourceEntry, SourceId, canonical_url,
};
use crate::engine::Job;
use crate::playbooks::agents::research;
use crate::playbooks::{merged, web};

/// The kind of step whose output is the DOIs of retracted papers. `retractions.rs` runs it.
pub const RETRACTIONS: &str = "retractions";
const SAMPLE: &str =
    "To try corrobora with no network, run: corrobora --sample \"Is coffee good or bad for heart health?\"";

/// What the index gave for one question.
#[derive(Clone)]
struct Shortlist {
    stats: FolderSearch,
    files: HashSet<SourceId>,
}

#[derive(Clone)]
pub struct Gathered {
    /// There is one source for each address.
    pub sources: Vec<Arc<Source>>,
    pub stats: FolderSearch,
    /// The local files that were searched, which may be many more than are in `sources`.
    pub files: usize,
    /// The DOIs of the papers that are known to be retracted.
    pub retracted: BTreeSet<String>,
    pub gaps: Vec<Gap>,
    /// One for each part of a long request, if the folders were searched for each.
    shortlists: Vec<Shortlist>,
    /// Whether there were searches, and no provider answered any.
    searches_failed: bool,
}

impl Gathered {
    pub fn from(job: &Job) -> Outcome<Self> {
        // What was read just now replaces an earlier mission's snapshot of the same address.
        let mut steps: Vec<_> = job.earlier.iter().collect();
        steps.sort_by_key(|step| step.kind == given::EARLIER);
        let mut seen = HashSet::new();
        let sources =
            steps.iter().flat_map(|step| &step.result.sources).filter(|source| seen.insert(address(source)));
        let (files, stats) = job.outputs(given::DOCUMENTS)?.pop().unwrap_or_default();
        let hits: Vec<Vec<Hit>> = job.outputs(web::SEARCH)?;
        let mut retracted: BTreeSet<_> =
            hits.iter().flatten().filter(|hit| hit.retracted).filter_map(|hit| hit.doi.clone()).collect();
        for kind in [RETRACTIONS, given::EARLIER] {
            retracted.extend(job.outputs::<Vec<String>>(kind)?.into_iter().flatten());
        }
        let mut shortlists = Vec::new();
        let searches = job.earlier.iter().filter(|step| step.kind == given::DOCUMENTS);
        for (step, (_, stats)) in searches.zip(job.outputs::<(usize, FolderSearch)>(given::DOCUMENTS)?) {
            let files = step.result.sources.iter().map(|source| source.id().clone()).collect();
            shortlists.push(Shortlist { stats, files });
        }
        Ok(Self {
            shortlists,
            sources: sources.cloned().collect(),
            stats,
            files,
            retracted,
            gaps: merged(job.gaps()),
            searches_failed: hits.is_empty() && job.earlier.iter().any(|step| step.kind == web::SEARCH),
        })
    }

    /// What was gathered for the part at `place`: all but the files that were chosen only for other parts.
    pub fn for_part(&self, place: usize) -> Self {
        let mut part = self.clone();
        if self.shortlists.len() > 1
            && let Some(own) = self.shortlists.get(place)
        {
            let is_anothers = |id: &SourceId| self.shortlists.iter().any(|other| other.files.contains(id));
            part.sources.retain(|source| own.files.contains(source.id()) || !is_anothers(source.id()));
            part.stats = own.stats.clone();
        }
        part
    }

    /// The sources that are not retracted.
    pub fn sound_sources(&self) -> Vec<Arc<Source>> {
        self.sources.iter().filter(|source| !self.is_retracted(source)).cloned().collect()
    }

    /// The sources as a report lists them. `copies` has the original of each copy.
    pub fn entries(&self, copies: &HashMap<SourceId, SourceId>) -> Vec<SourceEntry> {
        let entry = |source: &Arc<Source>| SourceEntry {
            copy_of: copies.get(source.id()).cloned(),
            retracted: self.is_retracted(source),
            ..SourceEntry::from(&**source)
        };
        self.sources.iter().map(entry).collect()
    }

    pub fn is_retracted(&self, source: &Source) -> bool {
        source.document().doi.as_ref().is_some_and(|doi| self.retracted.contains(doi))
    }

    /// How many documents and pages were looked through.
    pub fn read(&self) -> usize {
        let files = self.sources.iter().filter(|source| *source.origin() == Origin::File).count();
        self.sources.len() + self.files.saturating_sub(files)
    }

    pub fn hit_a_cap(&self) -> bool {
        self.gaps.iter().any(|gap| gap.cause == Cause::Cap)
    }

    /// Why the mission must fail, if it could not even look. That is not "there is no answer".
    pub fn outage(&self) -> Option<Failure> {
        let passing = self.gaps.iter().map(|gap| gap.cause).find(|cause| cause.may_pass());
        if self.read() > 0 || self.hit_a_cap() || !(self.searches_failed || passing.is_some()) {
            return None;
        }
        // A service that has no key was not tried, and says nothing about the network.
        let tried = || self.gaps.iter().filter(|gap| gap.cause != Cause::Unconfigured);
        let all = |cause| tried().next().is_some() && tried().all(|gap| gap.cause == cause);
        let listed: String = self.gaps.iter().map(|gap| format!("\n- {gap}")).collect();
        Some(if all(Cause::NoNetwork) {
            Failure::new(
                Cause::NoNetwork,
                "There seems to be no network: no name could be resolved, so nothing was read.",
            )
            .remedy(format!("Check the connection, or ask about your own files with --docs. {SAMPLE}"))
        } else if let Some(gap) = self.gaps.first()
            && self.gaps.iter().all(|gap| gap.subject == research::WORKERS)
        {
            Failure {
                remedy: gap.remedy.clone(),
                ..Failure::new(gap.cause, format!("Nothing was read: {}.", gap.message))
            }
        } else if all(Cause::Offline) {
            Failure::new(
                Cause::Offline,
                "With --offline no search provider can be reached, so nothing was read.",
            )
            .remedy(format!("Retry with --offline=false, name a local one with --searx-instance, or give files with --docs. {SAMPLE}"))
        } else if self.searches_failed {
            // Unless every request was itself invalid, the user can mend the cause and try again.
            let cause =
                if all(Cause::Invalid) { Cause::Invalid } else { passing.unwrap_or(Cause::Unreachable) };
            Failure::new(cause, format!("Every search provider failed, so nothing was read.{listed}")).remedy(
                "Mend one of these, set a search key such as TAVILY_API_KEY, or pass --searx-instance.",
            )
        } else {
            Failure::new(passing?, format!("No page could be read.{listed}"))
                .remedy("Try again when the sites answer.")
        })
    }
}

/// One spelling for a source's address, since several links may redirect to one page.
fn address(source: &Source) -> String {
    match source.uri().parse() {
        Ok(url) if *source.origin() != Origin::File => canonical_url(&url),
        _ => source.uri().to_owned(),
    }
}
