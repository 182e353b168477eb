//! What one part's researcher has found so far, and how the model is shown it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use url::Url;

use super::digest::Digest;
use super::notes::Note;
use crate::domain::{Chart, Gap, LinkTarget, Source, canonical_url};
use crate::playbooks::web::interleave;
use crate::text::addresses;

/// The most evidence in a prompt that only chooses the next action.
pub const EVIDENCE_BYTES: usize = 9_000;
const MOST_LEADS: usize = 8;

/// What an action brought.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Observation {
    pub notes: Vec<Note>,
    /// Search results that were not read.
    pub leads: Vec<Lead>,
    /// A source's headings.
    pub outline: Option<String>,
    pub chart: Option<Chart>,
    pub gaps: Vec<Gap>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Lead {
    pub url: Url,
    pub title: String,
}

#[derive(Default)]
pub struct Notebook {
    /// What earlier rounds noted for this part.
    pub earlier: Vec<Note>,
    /// What each action of this round added.
    pub found: Vec<Vec<Note>>,
    pub sources: Vec<Arc<Source>>,
    pub charts: Vec<Chart>,
    pub gaps: Vec<Gap>,
    /// A line for each action.
    pub log: Vec<String>,
    leads: Vec<Lead>,
    outline: Option<String>,
}

impl Notebook {
    pub fn new(earlier: Vec<Note>, sources: Vec<Arc<Source>>) -> Self {
        Self { earlier, sources, ..Self::default() }
    }

    /// Returns how many passages are new.
    pub fn add(&mut self, observation: Observation, sources: Vec<Arc<Source>>) -> usize {
        for source in sources {
            if self.sources.iter().all(|known| known.id() != source.id()) {
                self.sources.push(source);
            }
        }
        self.leads.extend(observation.leads);
        self.gaps.extend(observation.gaps);
        self.charts.extend(observation.chart);
        self.outline = observation.outline.or(self.outline.take());
        let mut new = observation.notes;
        new.retain(|note| !self.earlier.contains(note) && !self.found.iter().any(|list| list.contains(note)));
        let count = new.len();
        if count > 0 {
            self.found.push(new);
        }
        count
    }

    /// Finds `address` among those that the request, a search or a source gave, and returns it in their spelling. A
    /// page could talk the model into leaking text through a parameter, or through an address that it makes up.
    pub fn supplied(&self, address: &str, request: &str) -> Option<Url> {
        let wanted = canonical_url(&Url::parse(address.trim()).ok()?);
        let spelt_out =
            |text: &str| addresses::find(text).into_iter().map(|found| found.url).collect::<Vec<_>>();
        let of_source = |source: &Arc<Source>| {
            let mut all = spelt_out(source.text());
            if !source.is_local() {
                all.extend(Url::parse(source.uri()).ok());
            }
            for link in &source.document().links {
                if let LinkTarget::Address(address) = &link.target {
                    all.extend(Url::parse(address).ok());
                }
            }
            all
        };
        let given = spelt_out(request).into_iter().chain(self.leads.iter().map(|lead| lead.url.clone()));
        let mut all = given.chain(self.sources.iter().flat_map(of_source));
        all.find(|url| canonical_url(url) == wanted && url.username().is_empty() && url.password().is_none())
    }

    /// The prompt, in about `room` bytes and ending with `task`. If it is too long, evidence is cut, and the newest is
    /// kept longest.
    pub fn prompt(&self, task: &str, with_links: bool, room: usize) -> String {
        let is_read = |url: &Url| self.sources.iter().any(|source| source.uri() == url.as_str());
        let leads = self.leads.iter().rev().filter(|lead| !is_read(&lead.url)).take(MOST_LEADS);
        let leads: String = leads.map(|Lead { url, title }| format!("{url} {title}\n")).collect();
        let listed =
            |title: &str, lines: String| if lines.is_empty() { lines } else { format!("{title}:\n{lines}") };
        let log = self.log.iter().zip(1..).map(|(line, number)| format!("{number}. {line}\n")).collect();
        let frame = format!(
            "{}{}{}{task}",
            listed("Unread results", leads),
            self.outline.as_deref().unwrap_or_default(),
            listed("Your actions", log),
        );
        let notes = interleave(self.found.iter().rev().chain([&self.earlier]).cloned().collect());
        let digest = Digest::of("Evidence:", &notes, &self.sources, with_links);
        digest.within(room.saturating_sub(frame.len()).min(EVIDENCE_BYTES)) + &frame
    }
}
