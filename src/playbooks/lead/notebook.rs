//! What a turn has found so far, and how the model is shown it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::domain::{Chart, Claim, Gap, Quote, Source, Verdict, canonical_url, shorten};
use crate::playbooks::writing::exhibits;

/// Of the evidence, in a prompt that only chooses the next action.
const EVIDENCE_BYTES: usize = 6_000;
const LINE_CHARS: usize = 320;
const MOST_LEADS: usize = 8;
const MOST_TURNS: usize = 6;

/// What an action brought.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Observation {
    pub claims: Vec<Claim>,
    /// Search results that were not read, with their titles.
    pub leads: Vec<(Url, String)>,
    pub chart: Option<Chart>,
    pub gaps: Vec<Gap>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Turn {
    pub question: String,
    pub reply: String,
    /// Its "question" is a title made from a file's name, as an audit's is.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub names_a_file: bool,
}

#[derive(Default)]
pub struct Notebook {
    /// Earlier in the conversation, the oldest first.
    pub turns: Vec<Turn>,
    /// What each action added.
    pub evidence: Vec<Vec<Claim>>,
    pub sources: Vec<Arc<Source>>,
    pub charts: Vec<Chart>,
    pub gaps: Vec<Gap>,
    /// A line for each action.
    pub log: Vec<String>,
    /// How many actions were run.
    pub actions: usize,
    /// A line for each action whose words were fit for the web.
    pub sent: Vec<String>,
    /// The addresses of pages that count as the user's own text.
    pub private_pages: HashSet<String>,
    /// Whether an address that stands in one of the user's files may be opened.
    pub may_follow_files: bool,
    leads: Vec<(Url, String)>,
    /// The only addresses that `extract` opens, by their canonical spelling.
    supplied: HashMap<String, Url>,
}

impl Notebook {
    /// Returns how many passages are new.
    pub fn add(&mut self, observation: Observation, sources: Vec<Arc<Source>>) -> usize {
        for source in sources {
            if self.sources.iter().all(|known| known.id() != source.id()) {
                if self.may_follow_files || self.is_public(&source) {
                    self.supply(source.uri());
                    self.supply(source.text());
                }
                self.sources.push(source);
            }
        }
        observation.leads.iter().for_each(|(url, _)| self.supply(url.as_str()));
        self.leads.extend(observation.leads);
        self.gaps.extend(observation.gaps);
        self.charts.extend(observation.chart);
        let mut new = observation.claims;
        new.retain(|claim| self.evidence.iter().flatten().all(|known| known.text != claim.text));
        let count = new.len();
        self.evidence.extend((count > 0).then_some(new));
        count
    }

    fn is_public(&self, source: &Source) -> bool {
        !source.is_local() && !self.private_pages.contains(source.uri())
    }

    /// Allows the addresses that are spelt out in `text`.
    pub fn supply(&mut self, text: &str) {
        let words = text.match_indices("http").filter_map(|(at, _)| {
            text[at..text.floor_char_boundary(at + 2_000)]
                .split(|c: char| c.is_whitespace() || "<>\"".contains(c))
                .next()
        });
        let spellings =
            words.flat_map(|word| [word, word.trim_end_matches(['.', ',', ';', ':', '?', ')', ']'])]);
        for url in spellings
            .filter_map(|word| Url::parse(word).ok())
            .filter(|url| url.username().is_empty() && url.password().is_none())
        {
            self.supplied.entry(canonical_url(&url)).or_insert(url);
        }
    }

    /// The address as it was supplied. The model's own spelling could carry text in a tracking parameter.
    pub fn supplied(&self, address: &str) -> Option<&Url> {
        self.supplied.get(&canonical_url(&Url::parse(address.trim()).ok()?))
    }

    /// Every action's best, then every action's second best, so that a cut spares each.
    pub fn best_first(&self) -> Vec<&Claim> {
        let mut ranked: Vec<_> =
            self.evidence.iter().rev().flat_map(|claims| claims.iter().enumerate()).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, claim)| claim).collect()
    }

    pub fn recent_turns(&self) -> &[Turn] {
        &self.turns[self.turns.len().saturating_sub(MOST_TURNS)..]
    }

    pub fn history(&self) -> String {
        self.recent_turns()
            .iter()
            .map(|turn| {
                format!(
                    "Earlier, the user asked: {}\nYou replied: {}\n",
                    shorten(&turn.question, 200),
                    turn.reply
                )
            })
            .collect()
    }

    /// In about `room` bytes. The evidence gives way first.
    pub fn prompt(&self, question: &str, budget: &str, room: usize) -> String {
        let is_read = |url: &Url| self.sources.iter().any(|source| source.uri() == url.as_str());
        let leads = self.leads.iter().rev().filter(|(url, _)| !is_read(url)).take(MOST_LEADS);
        let leads: String = leads.map(|(url, title)| format!("{url} {title}\n")).collect();
        let listed =
            |title: &str, lines: String| if lines.is_empty() { lines } else { format!("{title}:\n{lines}") };
        let log = self.log.iter().zip(1..).map(|(line, number)| format!("{number}. {line}\n")).collect();
        let frame = format!(
            "{}{}{}Question: {question}\n{budget}",
            listed("Unread results", leads),
            listed("Your actions", log),
            self.history()
        );
        self.evidence_lines(self.best_first(), room.saturating_sub(frame.len())) + &frame
    }

    /// The prompt of a call that must see nothing of the user's files. It has the user's own questions, what was
    /// sent to the web, and the web's own words. Earlier replies are left out, since they may rest on files.
    pub fn public_prompt(&self, question: &str, room: usize) -> String {
        let mut frame = String::new();
        for turn in self.recent_turns().iter().filter(|turn| !turn.names_a_file) {
            frame += &format!("Earlier, the user asked: {}\n", shorten(&turn.question, 200));
        }
        for line in &self.sent {
            frame += &format!("Done already: {line}\n");
        }
        frame += &format!("Question: {question}\n");
        let is_from_the_web = |quote: &Quote| {
            self.sources.iter().any(|source| source.id() == quote.source() && self.is_public(source))
        };
        let mut claims = self.best_first();
        claims.retain(|claim| claim.verdict == Verdict::Quoted && claim.quotes.iter().all(is_from_the_web));
        self.evidence_lines(claims, room.saturating_sub(frame.len())) + &frame
    }

    /// As many of `claims` as fit in `room` bytes.
    fn evidence_lines(&self, claims: Vec<&Claim>, room: usize) -> String {
        let mut lines = String::new();
        for (place, exhibit) in exhibits(claims, &self.sources).iter().enumerate() {
            let line = shorten(&exhibit.line(place), LINE_CHARS) + "\n";
            if lines.len() + line.len() > room.min(EVIDENCE_BYTES) {
                break;
            }
            lines += &line;
        }
        if lines.is_empty() { lines } else { format!("Evidence:\n{lines}") }
    }
}
