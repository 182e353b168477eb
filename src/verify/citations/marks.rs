//! Takes the citations out of a block's text, in every style that tools and people write them.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::Reference;
use super::blocks::{Block, Target};
use super::entries::Entries;
use super::notation::{
    BRACKETS, ENDS_IN_POINTER, IS_POINTER, PREFIX, RAISED, RAISED_DIGITS, is_a_raised_mark, labels, lowered,
    pattern,
};
use crate::domain::Lang;
use crate::text::lexicon::Lexicon;

static BRACKETED_RUN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\[([0-9]{1,3})\] ?[–-] ?\[([0-9]{1,3})\]"));
static PARENTHESES: LazyLock<Regex> = LazyLock::new(|| pattern(r"[(（]([^()（）]{1,300})[)）]"));
static AFTER_STOP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:(?:\p{L}{2}|[%)”"]|\b[12][0-9]{3})[.!?]["”]?|\p{L}{2},)([0-9]{1,3}(?:[,–-][0-9]{1,3})*)(?:\s|$)"#,
    )
});
static BEFORE_COMMA: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(\p{Ll}{3,}) ([0-9]{1,3})[,;]\s"));
static AUTHOR_YEAR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:(?i:see|see also|cf\.|e\.g\.,?) )?(?<author>(?:(?:van|von|de|der) )*\p{Lu}[\p{L}'’-]+(?: \p{Lu}[\p{L}'’-]+)*)(?<others>[^0-9]{0,80}?),? (?<year>[12][0-9]{3}[a-z]?|n\.d\.)(?:[,:] ?(?:pp?\. ?)?[0-9–-]+)?$",
    )
});
static AUTHOR_BEFORE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(\p{Lu}[\p{L}'’-]+)(?: et al\.?| (?:and|&|y|und) \p{Lu}[\p{L}'’-]+)?(?:['’]s)? $")
});
/// What chat tools leave of a citation when their text is copied.
static RESIDUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r":contentReference\[oaicite:[0-9]+\]\{index=[0-9]+\}|\p{Co}?cite\p{Co}?(?:turn[0-9]+[a-z]+[0-9]+\p{Co}?)+",
    )
});

pub struct Marked {
    pub text: String,
    pub citations: Vec<Citation>,
}

pub struct Citation {
    /// Where it stood in the text.
    pub at: usize,
    /// What it cites. This is empty if the mark leads to no address.
    pub references: Vec<Reference>,
    /// Whether it was taken out of the text, as `[3]` is. Linked words that belong to the sentence stay.
    pub is_aside: bool,
}

/// A citation in the block's own text.
struct Mark {
    range: Range<usize>,
    references: Vec<Reference>,
    is_aside: bool,
}

pub fn take_out(block: &Block, place: usize, entries: &Entries) -> Marked {
    let mut finder = Finder { text: &block.text, place, entries, marks: Vec::new() };
    finder.links(block);
    finder.brackets();
    finder.parentheses();
    finder.numbers();
    finder.marks.sort_by_key(|mark| mark.range.start);
    finder.groups();
    let mut marked = Marked { text: String::new(), citations: Vec::new() };
    let mut end = 0;
    for Mark { range, references, is_aside } in finder.marks {
        marked.text += &block.text[end.min(range.start)..range.start];
        let mut is_aside = is_aside;
        let tail = marked.text.floor_char_boundary(marked.text.len().saturating_sub(40));
        let pointer = ENDS_IN_POINTER
            .captures(&marked.text[tail..])
            .and_then(|found| found.name("pointer").or(found.name("according")));
        if let Some(start) = pointer.map(|pointer| tail + pointer.start()) {
            marked.text.truncate(start);
            is_aside = true;
        }
        if is_aside {
            marked.text.truncate(marked.text.trim_end().len());
        } else {
            marked.text += &block.text[range.clone()];
        }
        end = end.max(range.end);
        marked.citations.push(Citation { at: marked.text.len(), references, is_aside });
    }
    marked.text += &block.text[end..];
    // As many spaces take the place of each, so that the citations keep their offsets.
    marked.text = marked.text.replace("[cite_start]", "            ").replace("[cite_end]", "          ");
    marked
}

struct Finder<'a> {
    text: &'a str,
    place: usize,
    entries: &'a Entries,
    marks: Vec<Mark>,
}

impl Finder<'_> {
    fn is_free(&self, range: &Range<usize>) -> bool {
        self.marks.iter().all(|mark| {
            mark.range.is_empty() || mark.range.end <= range.start || range.end <= mark.range.start
        })
    }

    /// Each label is a citation of its own, so that one without an address is not hidden by the others.
    fn add_labels(&mut self, range: Range<usize>, labels: &[String]) {
        if self.is_free(&range) {
            let mark = |label: &String| Mark {
                range: range.clone(),
                references: self.entries.by_label(label, self.place),
                is_aside: true,
            };
            let marks: Vec<Mark> = labels.iter().map(mark).collect();
            self.marks.extend(marks);
        }
    }

    fn links(&mut self, block: &Block) {
        for link in &block.links {
            let words = &self.text[link.range.clone()];
            let before = self.text[..link.range.start].trim_end();
            let after = self.text[link.range.end..].trim_start();
            let reference = |url: &url::Url| vec![Reference { url: url.clone(), label: words.to_owned() }];
            let (references, is_aside) = match &link.target {
                Target::Note(name) => (self.entries.by_label(name, self.place), true),
                Target::Written(url) => (reference(url), true),
                Target::Linked(url) => {
                    // A year or a sum may be a link too, and must then stay in its sentence.
                    let is_number = labels(words.trim_matches(['[', ']', '(', ')'])).is_some()
                        && (words.starts_with('[') || !after.starts_with(char::is_lowercase));
                    let is_site = !words.contains(' ')
                        && url.host_str().is_some_and(|host| {
                            host.trim_start_matches("www.") == words.trim_start_matches("www.")
                        });
                    // After a sentence, a link is its source's title, unless it is a sentence itself.
                    let is_sentence =
                        words.split(' ').count() > 4 && (words.ends_with('.') || after.starts_with('.'));
                    let follows_stop = before.ends_with(['.', '!', '?', '。'])
                        && !after.starts_with(char::is_lowercase)
                        && !is_sentence;
                    let is_pointer =
                        IS_POINTER.is_match(words) || words.chars().all(|c| RAISED_DIGITS.contains(c));
                    (reference(url), is_number || is_site || follows_stop || is_pointer)
                }
            };
            // A link over a whole sentence may end in its own label, as in "It is long (survey)".
            let label = words.rsplit_once(" (").filter(|(sentence, label)| {
                sentence.split(' ').count() > 3
                    && label.split(' ').count() < 3
                    && !label.contains(char::is_numeric)
            });
            let label = label
                .map(|(sentence, _)| link.range.start + sentence.len() + 1)
                .and_then(|open| Some(open..open + self.text[open..].find(')')? + 1));
            match label.filter(|label| !is_aside && self.text[label.end..].starts_with('.')) {
                Some(range) => self.marks.push(Mark { range, references, is_aside: true }),
                None => self.marks.push(Mark { range: link.range.clone(), references, is_aside }),
            }
        }
        for found in RESIDUE.find_iter(self.text) {
            self.marks.push(Mark { range: found.range(), references: Vec::new(), is_aside: true });
        }
    }

    fn brackets(&mut self) {
        let text = self.text;
        for found in BRACKETED_RUN.captures_iter(text) {
            let run = labels(&format!("{}-{}", &found[1], &found[2]));
            self.add_labels(found.get_match().range(), &run.unwrap_or_default());
        }
        for found in BRACKETS.captures_iter(text) {
            let (Some(whole), inside) = (found.get(0), &found[1]) else { continue };
            let (before, after) = (&text[..whole.start()], &text[whole.end()..]);
            let named = self.entries.has(&inside.to_lowercase()).then(|| vec![inside.to_lowercase()]);
            let next = BRACKETS
                .captures(after)
                .filter(|_| after.starts_with('['))
                .map(|next| next[1].to_lowercase());
            match (labels(inside), named) {
                // In "argv[1] is", it is an index.
                (Some(labels), _)
                    if before.ends_with(char::is_alphanumeric)
                        && after.starts_with([' ', '='])
                        && !labels.iter().any(|label| self.entries.has(label)) => {}
                (Some(labels), _) => self.add_labels(whole.range(), &labels),
                // In `[words][2]` the words stay, and the next brackets are the citation.
                (None, _) if let Some(next) = next.filter(|next| self.entries.has(next)) => {
                    let references = self.entries.by_label(&next, self.place);
                    self.marks.push(Mark {
                        range: whole.range(),
                        references,
                        is_aside: IS_POINTER.is_match(inside),
                    });
                }
                (None, Some(named)) => self.add_labels(whole.range(), &named),
                (None, None) => self.authors(whole.range(), inside),
            }
        }
    }

    fn parentheses(&mut self) {
        let text = self.text;
        for found in PARENTHESES.captures_iter(text) {
            let (Some(whole), inside) = (found.get(0), &found[1]) else { continue };
            let (before, after) = (&text[..whole.start()], &text[whole.end()..]);
            let ends_clause =
                after.is_empty() || after.starts_with(['.', ',', ';']) || before.trim_end().ends_with('.');
            let is_numbers = !PREFIX.replace(inside, "").contains(char::is_alphabetic);
            let numbers =
                labels(inside).filter(|all| is_numbers && all.iter().all(|label| self.entries.has(label)));
            let author = AUTHOR_BEFORE
                .captures(&before[before.floor_char_boundary(before.len().saturating_sub(80))..]);
            let year =
                inside.split(',').next().filter(|year| year.starts_with(['1', '2']) && year.len() >= 4);
            let narrated = author.zip(year).and_then(|(author, year)| {
                self.entries.by_author(&author[1], &author[0][author[1].len()..], year)
            });
            if let Some(numbers) = numbers
                && ends_clause
                && self.entries.cites_by_bare_numbers
            {
                self.add_labels(whole.range(), &numbers);
            } else if let Some(references) = narrated
                && self.is_free(&whole.range())
            {
                self.marks.push(Mark { range: whole.range(), references, is_aside: true });
            } else {
                self.authors(whole.range(), inside);
            }
        }
    }

    /// Marks citations by author and year, such as "Doe & Poe, 2021; Roe 2024, p. 3".
    fn authors(&mut self, range: Range<usize>, inside: &str) {
        let mut marks = Vec::new();
        for work in inside.split(';') {
            let Some(found) = AUTHOR_YEAR.captures(work.trim()) else { return };
            let references = self.entries.by_author(&found["author"], &found["others"], &found["year"]);
            // "(March 2021)" and "(Oslo 1952)" have the same form, so without an entry it takes a comma or an "et al."
            let is_month = Lexicon::of(Lang::EN).months.has(&found["author"].to_lowercase());
            if references.is_none() && (is_month || !(work.contains(',') || work.contains("et al"))) {
                return;
            }
            marks.push(Mark {
                range: range.clone(),
                references: references.unwrap_or_default(),
                is_aside: true,
            });
        }
        if self.is_free(&range) {
            self.marks.extend(marks);
        }
    }

    /// Raised numbers, and those that were raised before the report was saved as text.
    fn numbers(&mut self) {
        let text = self.text;
        for found in RAISED.find_iter(text).filter(|found| is_a_raised_mark(&text[..found.start()])) {
            self.add_labels(found.range(), &labels(&lowered(found.as_str())).unwrap_or_default());
        }
        let mut bare: Vec<Range<usize>> =
            AFTER_STOP.captures_iter(text).filter_map(|found| Some(found.get(1)?.range())).collect();
        // "Point 1, and" cites, and "rose to 1, and" does not. That is trusted only beside marks after a full stop.
        if self.entries.cites_by_bare_numbers && !bare.is_empty() {
            let follows_a_noun = |word: &str| !Lexicon::of(Lang::EN).stop.has(word) && !word.ends_with("ed");
            let found = BEFORE_COMMA.captures_iter(text).filter(|found| follows_a_noun(&found[1]));
            bare.extend(found.filter_map(|found| Some(found.get(2)?.range())));
        }
        for range in bare {
            if let Some(all) =
                labels(&text[range.clone()]).filter(|all| all.iter().all(|label| self.entries.has(label)))
            {
                self.add_labels(range, &all);
            }
        }
    }

    /// Brackets that hold nothing but citations go with them, as in "(Source: link; link)". The marks are in order.
    fn groups(&mut self) {
        let text = self.text;
        let mut first = 0;
        while first < self.marks.len() {
            let mut last = first;
            let between = |a: &Mark, b: &Mark| text.get(a.range.end..b.range.start).unwrap_or_default();
            while self.marks.get(last + 1).is_some_and(|next| {
                let gap = between(&self.marks[last], next);
                IS_POINTER.is_match(gap) && !gap.contains(['(', ')', '.', '|', '。'])
            }) {
                last += 1;
            }
            let (start, end) = (self.marks[first].range.start, self.marks[last].range.end);
            let open = text[..start]
                .rfind(['(', '（', '[', '<'])
                .filter(|open| IS_POINTER.is_match(&text[*open..start]));
            let close = text[end..]
                .char_indices()
                .find(|(_, c)| ")）]>".contains(*c))
                .map(|(at, c)| end + at + c.len_utf8());
            let close = close.filter(|close| IS_POINTER.is_match(&text[end..*close]));
            let group = &mut self.marks[first..=last];
            let fills_cell = text[..start].trim_end().ends_with('|') && text[end..].trim().is_empty();
            let whole = open.zip(close).map(|(open, close)| open..close);
            if let Some(whole) =
                whole.or((fills_cell || group.iter().all(|mark| mark.is_aside)).then_some(start..end))
            {
                for mark in group {
                    (mark.range, mark.is_aside) = (whole.clone(), true);
                }
            }
            first = last + 1;
        }
    }
}
