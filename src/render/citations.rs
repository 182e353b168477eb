//! Citation numbers, given last and in reading order, and links that open at the quoted words.

use std::collections::HashMap;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

use crate::domain::{Locator, Origin, Phrases, Quote, Report, SourceEntry, SourceId, fill, shorten};

/// The most passages that one link highlights.
const HIGHLIGHTS: usize = 3;

pub struct Citations<'a> {
    /// The sources to list, each with its quotes. A source's number is its place, from 1.
    pub listed: Vec<(&'a SourceEntry, Vec<&'a Quote>)>,
    places: HashMap<&'a SourceId, usize>,
}

impl<'a> Citations<'a> {
    /// Numbers the sources that are quoted, and then their copies and any retracted paper, which a reader should
    /// know of.
    pub fn new(report: &'a Report) -> Self {
        let entries: HashMap<_, _> = report.sources.iter().map(|entry| (&entry.id, entry)).collect();
        let mut citations = Self { listed: Vec::new(), places: HashMap::new() };
        for quote in report.claims().flat_map(|claim| &claim.quotes) {
            if let Some(entry) = entries.get(quote.source()) {
                let quotes = citations.list(entry);
                if !quotes.contains(&quote) {
                    quotes.push(quote);
                }
            }
        }
        for entry in &report.sources {
            if let Some(original) = entry.copy_of.as_ref().and_then(|id| entries.get(id))
                && [&original.id, &entry.id].iter().any(|id| citations.places.contains_key(id))
            {
                citations.list(original);
                citations.list(entry);
            }
            if entry.retracted {
                citations.list(entry);
            }
        }
        citations
    }

    fn list(&mut self, entry: &'a SourceEntry) -> &mut Vec<&'a Quote> {
        let place = *self.places.entry(&entry.id).or_insert(self.listed.len());
        if place == self.listed.len() {
            self.listed.push((entry, Vec::new()));
        }
        &mut self.listed[place].1
    }

    pub fn find(&self, id: &SourceId) -> Option<(usize, &'a SourceEntry)> {
        self.places.get(id).map(|place| (place + 1, self.listed[*place].0))
    }
}

/// Where in its source a quote is: the cell, slide, time or message; the page; or in a local file the line or else the
/// heading.
pub fn locator(quote: &Quote, entry: &SourceEntry, phrases: &Phrases) -> Option<String> {
    let page = quote.page().map(|n| fill(&phrases.page, &[("n", &n)]));
    let line = quote.line().map(|n| fill(&phrases.line, &[("n", &n)]));
    if let Some(locator) = quote.locator() {
        let mut places = places(locator, phrases);
        places.extend(page.or(line));
        return Some(places.join(", "));
    }
    let heading = match entry.origin {
        Origin::File => quote.section().map(|heading| format!("§ {}", shorten(heading, 40))),
        // A transcript's headings are times.
        Origin::Video => quote.section().map(str::to_owned),
        _ => None,
    };
    page.or(line).or(heading)
}

/// The parts of a locator in words, from the widest (a message) to the narrowest (a cell).
fn places(locator: &Locator, phrases: &Phrases) -> Vec<String> {
    let mut places = Vec::new();
    if let Some(message) = &locator.message {
        let quoted = || fill(&phrases.quoted_by, &[("message", message)]);
        places.push(if locator.quoted { quoted() } else { message.clone() });
    }
    places.extend(locator.attachment.clone());
    if let Some(sheet) = &locator.sheet {
        places.push(locator.cells.as_ref().map_or(sheet.clone(), |cells| format!("{sheet}!{cells}")));
    }
    let slide = if locator.notes { &phrases.slide_notes } else { &phrases.slide };
    places.extend(locator.slide.map(|n| fill(slide, &[("n", &n)])));
    places.extend(locator.time.clone());
    places.extend(locator.cell.map(|n| fill(&phrases.notebook_cell, &[("n", &n)])));
    places.extend(locator.path.clone());
    places.iter().map(|place| shorten(place, 80)).collect()
}

/// `None` for an address that is neither a web page nor a file, as one from a bundle might be.
pub fn link(entry: &SourceEntry, quotes: &[&Quote]) -> Option<String> {
    let mut url = match entry.origin {
        Origin::File => Url::from_file_path(&entry.uri).ok()?,
        _ => Url::parse(&entry.uri).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?,
    };
    if let (Origin::Video, [first, ..]) = (&entry.origin, quotes) {
        return moment(&entry.uri, first).as_ref().and_then(super::web_address);
    }
    let fragment = match quotes.first().and_then(|quote| quote.page()) {
        // A browser cannot open a workbook at a cell, or a message at a page of its attachment.
        _ if quotes.first().is_some_and(|quote| quote.locator().is_some()) => None,
        Some(page) => Some(format!("page={page}")),
        None if quotes.is_empty() || entry.origin == Origin::File => None,
        // A data service's rows are not on its page as we set them out.
        None if entry.origin != Origin::Page && quotes[0].text().contains(" | ") => None,
        None => Some(format!(
            ":~:{}",
            quotes.iter().take(HIGHLIGHTS).map(|quote| directive(quote)).collect::<Vec<_>>().join("&")
        )),
    };
    url.set_fragment(fragment.as_deref());
    Some(url.into())
}

/// The address at which a video plays the quoted words of its transcript.
pub fn moment(video: &str, quote: &Quote) -> Option<Url> {
    let mut url = Url::parse(video).ok()?;
    let (minutes, seconds) = quote.section()?.split_once(':')?;
    url.set_fragment(Some(&format!(
        "t={}s",
        u64::from(minutes.parse::<u32>().ok()?) * 60 + u64::from(seconds.parse::<u32>().ok()?)
    )));
    Some(url)
}

/// A text fragment. A browser matches each end within one block, so neither may span paragraphs or cells.
fn directive(quote: &Quote) -> String {
    const WORDS: usize = 4;
    let encode = |words: &[&str]| utf8_percent_encode(&words.join(" "), NON_ALPHANUMERIC).to_string();
    let blocks: Vec<Vec<&str>> = quote
        .text()
        .split("\n\n")
        .flat_map(|part| part.split(" | "))
        .map(|block| block.split_whitespace().collect())
        .collect();
    match blocks.as_slice() {
        [only] if only.len() <= 2 * WORDS => format!("text={}", encode(only)),
        [first, .., last] | [first @ last] => {
            format!(
                "text={},{}",
                encode(&first[..first.len().min(WORDS)]),
                encode(&last[last.len().saturating_sub(WORDS)..])
            )
        }
        [] => String::new(),
    }
}
