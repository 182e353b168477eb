//! The notes so far, as a model is shown them when it decides what to do next.

use std::sync::Arc;

use super::Research;
use super::notes::{Note, Notes};
use crate::config::ResearchEffort;
use crate::domain::{Brief, LinkTarget, Quote, Source, shorten};
use crate::playbooks::writing::Excerpter;
use crate::text::addresses;

const REQUEST_CHARS: usize = 700;
const CONSTRAINT_CHARS: usize = 700;
const ORIGIN_CHARS: usize = 160;
const LINKS_A_NOTE: usize = 3;
/// No prompt has room for more notes than this in one group.
const MAX_NOTES: usize = 60;

pub struct Digest {
    groups: Vec<Group>,
}

struct Group {
    title: String,
    /// The best first.
    lines: Vec<String>,
}

/// The most bytes of evidence in a prompt for a review, an outline or a summary.
pub fn bytes(effort: &ResearchEffort) -> usize {
    effort.evidence_bytes / 5
}

/// What was asked, as every prompt after the plan has it. The brief's parts stand for the rest of a long request.
pub(super) fn request(research: &Research) -> String {
    let Brief { constraints, form, .. } = &research.brief;
    let mut lines = format!(
        "{}Request: {}",
        research.conversation.lines(),
        shorten(research.plan.as_typed(), REQUEST_CHARS)
    );
    if !constraints.is_empty() {
        lines += &format!("\nKeep to: {}", shorten(&constraints.join("; "), CONSTRAINT_CHARS));
    }
    if !form.is_empty() {
        lines += &format!("\nForm: {form}");
    }
    lines
}

impl Digest {
    pub fn of_parts(brief: &Brief, notes: &[Notes], sources: &[Arc<Source>], with_links: bool) -> Self {
        let mut digest = Self { groups: Vec::new() };
        for (place, part) in brief.parts.iter().enumerate() {
            let title = format!("Part {}: {}", place + 1, part.question);
            digest.add(title, &Notes::of_part(notes, place), sources, with_links);
        }
        digest
    }

    pub fn of(title: &str, notes: &[Note], sources: &[Arc<Source>], with_links: bool) -> Self {
        let mut digest = Self { groups: Vec::new() };
        digest.add(title.to_owned(), notes, sources, with_links);
        digest
    }

    /// Adds a group of notes. The model knows the sources as S1, S2 and so on, by their places in `sources`.
    fn add(&mut self, title: String, notes: &[Note], sources: &[Arc<Source>], with_links: bool) {
        let (mut excerpter, mut lines) = (Excerpter::new(sources), Vec::new());
        for note in notes.iter().take(MAX_NOTES) {
            let Some((quote, excerpt)) = note.quote().zip(note.excerpt(&mut excerpter)) else { continue };
            let Some(place) = sources.iter().position(|source| source.id() == quote.source()) else {
                continue;
            };
            let mut line = format!(
                "S{} ({}): {}\n",
                place + 1,
                shorten(&excerpt.origin(), ORIGIN_CHARS),
                excerpt.words()
            );
            if with_links {
                line.extend(links(&sources[place], quote).into_iter().take(LINKS_A_NOTE));
            }
            lines.push(line);
        }
        self.groups.push(Group { title, lines });
    }

    /// Every group's title, and of its lines the best that fit, with each group taking its turn.
    pub fn within(&self, bytes: usize) -> String {
        let mut used: usize = self.groups.iter().map(|group| group.title.len() + 1).sum();
        let mut shown: Vec<Vec<&str>> = vec![Vec::new(); self.groups.len()];
        for rank in 0..MAX_NOTES {
            for (place, group) in self.groups.iter().enumerate() {
                if let Some(line) = group.lines.get(rank).filter(|line| used + line.len() <= bytes) {
                    used += line.len();
                    shown[place].push(line);
                }
            }
        }
        let mut text = String::new();
        for (group, lines) in self.groups.iter().zip(shown) {
            let hidden = group.lines.len() - lines.len();
            text += &format!("{}\n{}", group.title, lines.concat());
            if group.lines.is_empty() {
                text += "(nothing found)\n";
            } else if hidden > 0 {
                text += &format!("(and {hidden} more passages)\n");
            }
        }
        text
    }
}

/// A line for each link or reference within the quoted words.
fn links(source: &Source, quote: &Quote) -> Vec<String> {
    let mut lines = Vec::new();
    for link in source.document().links.iter().filter(|link| quote.range().contains(&link.start)) {
        if let (LinkTarget::Address(address), Some(words)) =
            (&link.target, source.text().get(link.start..link.end))
        {
            lines.push(format!("  Link “{}”: {}\n", shorten(words, 60), shorten(address, 300)));
        }
    }
    lines.extend(
        addresses::find(quote.text())
            .iter()
            .map(|found| format!("  Link: {}\n", shorten(found.url.as_str(), 300))),
    );
    lines
}
