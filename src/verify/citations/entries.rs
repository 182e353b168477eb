//! A report's lists of references, and which entry a citation means.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::Reference;
use super::blocks::{Block, Kind, LabelKind, Link, Target};
use super::notation::ENDS_IN_POINTER;
use crate::domain::{Lang, folded};
use crate::read::{ListName, list_name};
use crate::text::lexicon::Lexicon;
use crate::text::words;

/// Fewer words than this beside an address are a title.
const LEAST_SENTENCE_WORDS: usize = 5;

/// "Roe, A. (2024)." or "Roe, Ann. 2024."
static AUTHOR_AND_YEAR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\p{Lu}[^()]{1,200}?(?:[.,] \(|\. )(?:[12][0-9]{3}[a-z]?|n\.d\.)(?:, [^)]{1,20})?\)?[.:,]")
        .expect("the pattern is valid")
});

static YEAR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b[12][0-9]{3}[a-z]?\b|n\.d\.").expect("the pattern is valid"));
static DATE_OF_ACCESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(?:accessed|retrieved):? (?:on |from |[0-9]|\p{L}+\.? [0-9])")
        .expect("the pattern is valid")
});

/// An entry, as a citation by author and year knows it.
struct Work {
    entry: usize,
    /// Its words before the year, folded, with a space at each end.
    authors: String,
}

struct Entry {
    /// Its block's place in the report.
    place: usize,
    /// Which of the report's lists it is in. A new one begins where a label comes again.
    list: usize,
    text: String,
    references: Vec<Reference>,
    /// It also reads as a sentence with a citation of its own, as a footnote may.
    is_a_claim: bool,
}

#[derive(Default)]
pub struct Entries {
    all: Vec<Entry>,
    by_label: HashMap<String, Vec<usize>>,
    by_year: HashMap<String, Vec<Work>>,
    /// The indexes of the blocks that are only entries, and so make no claim.
    bare: HashSet<usize>,
    /// Whether each list stands above the text that cites it.
    lists_lead: bool,
    /// Whether its citations are numbers with no brackets, as when raised digits were saved as text.
    pub cites_by_bare_numbers: bool,
}

impl Entries {
    pub fn of(blocks: &[Block], lang: Lang) -> Self {
        let cited: HashSet<String> = blocks.iter().flat_map(Block::cited_labels).collect();
        let mut entries = Self::default();
        let mut heading = None;
        for (place, block) in blocks.iter().enumerate() {
            if block.kind == Kind::Heading {
                heading = list_name(&block.text);
            } else if !entries.continues_last(place, block) {
                entries.consider(place, block, heading, &cited, lang);
            }
        }
        let citing = |(place, block): &(usize, &Block)| {
            !entries.bare.contains(place) && !block.cited_labels().is_empty()
        };
        let citing: Vec<usize> = blocks.iter().enumerate().filter(citing).map(|(place, _)| place).collect();
        let first_entry = entries.all.iter().find(|entry| !entry.is_a_claim).map(|entry| entry.place);
        entries.lists_lead = first_entry.is_some() && first_entry < citing.first().copied();
        entries.cites_by_bare_numbers = citing.is_empty() && !entries.by_label.is_empty();
        entries
    }

    /// Gives the last entry this block's address, if that is all the block holds, and says whether it did. An
    /// entry's address may stand on a line of its own.
    fn continues_last(&mut self, place: usize, block: &Block) -> bool {
        let is_only_address =
            block.addresses().next().is_some() && words::split(&block.words_outside_links()).count() <= 2;
        let is_next = self.bare.contains(&place.wrapping_sub(1)) && block.labels.is_empty();
        match self.all.last_mut() {
            Some(last) if is_next && is_only_address && last.references.is_empty() => {
                last.references = references(block, &last.text);
                self.bare.insert(place)
            }
            _ => false,
        }
    }

    fn consider(
        &mut self,
        place: usize,
        block: &Block,
        heading: Option<ListName>,
        cited: &HashSet<String>,
        lang: Lang,
    ) {
        let has_address = block.addresses().next().is_some();
        let is_cited = block.labels.iter().any(|label| cited.contains(label));
        let is_sentence = is_a_sentence(block, lang);
        // After a title, an address stands last. In a sentence, it is in brackets or behind some of the words.
        let ends_in_address = block.links.last().is_some_and(|last| {
            let rest = &block.text[last.range.end..];
            let is_written = matches!(last.target, Target::Written(_));
            !rest.contains(|c: char| c.is_alphanumeric() || c == ')') && (is_written || !rest.contains('.'))
        });
        let is_listed = heading == Some(ListName::Sure)
            || is_cited
            || block.label_kind.is_some_and(|kind| kind != LabelKind::Numbered);
        let opens_with_title = block.links.first().is_some_and(|first| first.range.start == 0);
        let is_listed = is_listed && !is_after_pointer(block);
        let is_a_title = ends_in_address || opens_with_title || (!has_address && !block.labels.is_empty());
        let cites_another = !block.cited_labels().is_empty() && words::split(&block.text).count() > 3;
        let is_a_claim = cites_another || (is_sentence && !(is_listed && is_a_title));
        let is_entry = match block.label_kind {
            Some(LabelKind::Note) => true,
            Some(LabelKind::Bracketed) => has_address || !is_a_claim,
            Some(LabelKind::Numbered) => {
                (heading.is_some() || has_address) && (!is_a_claim || (is_cited && has_address))
            }
            None => {
                (heading.is_some() && !is_a_claim) || (has_address && AUTHOR_AND_YEAR.is_match(&block.text))
            }
        };
        // Outside any list of references, a short item with a link that nobody cites is the report's own.
        let is_stray = heading.is_none()
            && block.label_kind == Some(LabelKind::Numbered)
            && !is_cited
            && !ends_in_address;
        if !is_entry || is_stray {
            return;
        }
        let last_list = self.all.last().map_or(0, |last| last.list);
        let comes_again = |label: &String| {
            self.by_label
                .get(label)
                .is_some_and(|same| same.iter().any(|entry| self.all[*entry].list == last_list))
        };
        let list = last_list + usize::from(block.labels.iter().any(comes_again));
        for label in &block.labels {
            self.by_label.entry(label.clone()).or_default().push(self.all.len());
        }
        if let Some(year) = YEAR.find(&block.text) {
            let work =
                Work { entry: self.all.len(), authors: format!(" {} ", folded(&block.text[..year.start()])) };
            self.by_year.entry(year.as_str().to_owned()).or_default().push(work);
        }
        self.all.push(Entry {
            place,
            list,
            text: block.text.clone(),
            references: references(block, &block.text),
            is_a_claim,
        });
        if !is_a_claim {
            self.bare.insert(place);
        }
    }

    pub fn is_only_an_entry(&self, place: usize) -> bool {
        self.bare.contains(&place)
    }

    pub fn has(&self, label: &str) -> bool {
        self.by_label.contains_key(label)
    }

    /// What a mark in the block at `place` leads to. Where several lists have its label, it means the next one.
    pub fn by_label(&self, label: &str, place: usize) -> Vec<Reference> {
        let same = self.by_label.get(label).or_else(|| self.by_label.get(label.trim_start_matches('^')));
        let mut same: Vec<&Entry> = same.into_iter().flatten().map(|entry| &self.all[*entry]).collect();
        if same.iter().any(|entry| !entry.is_a_claim) {
            same.retain(|entry| !entry.is_a_claim);
        }
        let lists = || self.all.iter().filter(|entry| !entry.is_a_claim);
        let below = lists().find(|entry| entry.place > place);
        let above = lists().rfind(|entry| entry.place < place);
        let own = if self.lists_lead { above.or(below) } else { below.or(above) };
        let has_one_list =
            lists().next().map(|first| first.list) == lists().next_back().map(|last| last.list);
        let is_meant = |entry: &&Entry| {
            // A name such as "^note" is given once in a whole report, and a number once in each list.
            let is_unique = same.len() == 1 && (has_one_list || label.parse::<u32>().is_err());
            is_unique || own.is_none_or(|own| own.list == entry.list)
        };
        same.iter().copied().find(is_meant).map(|entry| entry.references.clone()).unwrap_or_default()
    }

    /// `others` is what follows the first author, such as "& Poe" or "et al." `None` if no entry fits.
    pub fn by_author(&self, author: &str, others: &str, year: &str) -> Option<Vec<Reference>> {
        let spaced = |name: &str| format!(" {} ", folded(name));
        let named = words::split(others)
            .map(|word| &others[word])
            .filter(|word| word.starts_with(char::is_uppercase));
        let (first, named): (String, Vec<String>) = (spaced(author), named.map(spaced).collect());
        let fits = |work: &&Work| {
            work.authors.contains(&first) && named.iter().all(|name| work.authors.contains(name))
        };
        // Of several, it means the one that opens with its author, and then the one with the fewest or the most others.
        let distance = |work: &&Work| {
            let length = work.authors.len() as isize;
            (work.authors.find(&first), if others.contains("et al") { -length } else { length })
        };
        let work = self.by_year.get(year)?.iter().filter(fits).min_by_key(distance)?;
        Some(self.all[work.entry].references.clone())
    }
}

fn references(block: &Block, label: &str) -> Vec<Reference> {
    block.addresses().map(|url| Reference { url: url.clone(), label: label.to_owned() }).collect()
}

/// "It froze in 1963. See …" says something before it gives its source.
fn is_after_pointer(block: &Block) -> bool {
    block.links.first().is_some_and(|link| ENDS_IN_POINTER.is_match(&block.text[..link.range.start]))
}

/// Whether its words read as a sentence, and not as authors, a title and a date.
fn is_a_sentence(block: &Block, lang: Lang) -> bool {
    let is_in_words = |link: &Link| matches!(link.target, Target::Linked(_)) && link.range.start > 0;
    let text =
        if block.links.iter().all(is_in_words) { block.text.clone() } else { block.words_outside_links() };
    let all: Vec<&str> = words::split(&text).map(|word| &text[word]).collect();
    let lower_case = all.iter().filter(|word| word.starts_with(char::is_lowercase)).count();
    let has_function_word = all.iter().any(|word| Lexicon::of(lang).stop.has(&word.to_lowercase()));
    let is_dated_entry = AUTHOR_AND_YEAR.is_match(&text) || DATE_OF_ACCESS.is_match(&text);
    let is_ideographic = text.contains('。');
    is_ideographic
        || (all.len() >= LEAST_SENTENCE_WORDS
            && 2 * lower_case >= all.len()
            && has_function_word
            && !is_dated_entry)
}
