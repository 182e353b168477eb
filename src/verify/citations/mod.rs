//! Reads somebody else's report: its claims, and the addresses that each cites.

mod blocks;
mod claims;
mod entries;
mod marks;
mod notation;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use url::Url;

use self::blocks::Kind;
use self::entries::Entries;
use crate::domain::{Document, Lang, PartKind};
use crate::text::language;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Passage {
    Heading(String),
    Paragraph(Vec<Citing>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Citing {
    pub text: String,
    pub cites: Vec<Reference>,
    /// It has a mark such as `[3]` that leads to no address.
    pub lost_its_link: bool,
    /// The label that it stands under: a lead-in before a colon, or the name of its row.
    #[serde(default)]
    pub label: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    pub url: Url,
    /// The link's text, or the whole entry in the list of references.
    pub label: String,
}

/// What a report has besides its claims.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoClaim {
    Heading,
    Question,
    /// One or two words, or a page's running head.
    Fragment,
    Code,
    /// An entry in a list of references.
    Reference,
}

#[derive(Debug, Default)]
pub struct Reading {
    pub passages: Vec<Passage>,
    /// How many of each were not taken for claims.
    pub passed_over: BTreeMap<NoClaim, usize>,
}

impl Reading {
    fn pass_over(&mut self, what: NoClaim) {
        *self.passed_over.entry(what).or_default() += 1;
    }

    /// A line such as "Source: address" belongs to the paragraph above it.
    fn add(&mut self, paragraph: claims::Paragraph) {
        for what in paragraph.passed_over {
            self.pass_over(what);
        }
        if !paragraph.claims.is_empty() {
            self.passages.push(Passage::Paragraph(paragraph.claims));
        } else if let Some(Passage::Paragraph(above)) = self.passages.last_mut() {
            for claim in above.iter_mut().filter(|claim| claim.cites.is_empty()) {
                claim.cites.clone_from(&paragraph.loose);
            }
        }
    }
}

/// Finds the report's claims and what each cites. `document` must have been read with its links.
pub fn citing(document: &Document) -> Reading {
    let lang = language::detect(&document.text, Lang::EN);
    let blocks = blocks::of(document);
    let entries = Entries::of(&blocks, lang);
    let mut reading = Reading::default();
    for _ in document.parts.iter().filter(|part| part.kind == PartKind::Code) {
        reading.pass_over(NoClaim::Code);
    }
    let mut table_head = "";
    for (place, block) in blocks.iter().enumerate() {
        if entries.is_only_an_entry(place) {
            reading.pass_over(NoClaim::Reference);
            continue;
        }
        let marked = marks::take_out(block, place, &entries);
        // A heading that has a citation makes a claim. One that is merely a link does not.
        let is_cited = marked.citations.iter().any(|citation| citation.is_aside);
        match block.kind {
            Kind::Heading if !is_cited => {
                reading.pass_over(NoClaim::Heading);
                reading.passages.push(Passage::Heading(claims::tidy(&marked.text)));
            }
            Kind::Margin if !is_cited => reading.pass_over(NoClaim::Fragment),
            Kind::TableHead if !is_cited => {
                reading.pass_over(NoClaim::Heading);
                table_head = &block.text;
            }
            Kind::Row | Kind::TableHead => reading.add(claims::of_row(&marked, table_head)),
            _ => {
                table_head = "";
                reading.add(claims::of_paragraph(&marked, lang));
            }
        }
    }
    reading
}
