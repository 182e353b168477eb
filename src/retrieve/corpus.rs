//! Sources cut into sentences, with the words of each and the headings that it stands under.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::cutting::{self, Cut, Piece};
use crate::domain::{Lang, PartKind, Source};
use crate::text::lexicon::Lexicon;
use crate::text::sentences::Ending;
use crate::text::words;

/// A passage is a run of sentences of about this size. Term frequencies are counted in passages.
const PASSAGE_BYTES: usize = 600;
const CUT_AT_ONCE: usize = 8;

pub type WordId = u32;

/// A distinct spelling in one language.
pub struct Word {
    pub lower: String,
    pub term: String,
    pub lang: Lang,
    pub stop: bool,
    pub capitalised: bool,
}

#[derive(Default)]
pub struct Vocabulary {
    pub words: Vec<Word>,
    ids: HashMap<Lang, foldhash::HashMap<String, WordId>>,
}

impl Vocabulary {
    fn read(&mut self, text: &str, lang: Lang) -> Vec<WordId> {
        self.number(&cutting::units(text), lang)
    }

    fn number(&mut self, units: &[&str], lang: Lang) -> Vec<WordId> {
        let ids = self.ids.entry(lang).or_default();
        let id = |unit: &&str| {
            ids.get(*unit).copied().unwrap_or_else(|| {
                let (id, lower) = (self.words.len() as WordId, words::lower(unit));
                // WHO and US are names, though who and us are function words.
                let acronym = unit.len() > 1 && unit.bytes().all(|b| b.is_ascii_uppercase());
                let stop = !acronym && Lexicon::of(lang).stop.has(&lower);
                let capitalised = unit.starts_with(char::is_uppercase);
                self.words.push(Word { term: words::term(&lower, lang), lower, lang, stop, capitalised });
                ids.insert((*unit).to_owned(), id);
                id
            })
        };
        units.iter().map(id).collect()
    }
}

/// A heading, a defined term or a table's head: words that sentences below it take for granted.
pub struct Label {
    pub range: Range<usize>,
    pub words: Vec<WordId>,
}

pub struct Sentence {
    pub source: usize,
    pub part: usize,
    pub range: Range<usize>,
    pub words: Vec<WordId>,
    pub passage: usize,
    pub heading: Option<usize>,
    /// The term that it defines, or the head of its table.
    pub term: Option<usize>,
    pub ending: Ending,
    /// Whether it is a whole statement: no question, heading or cut-off snippet.
    pub quotable: bool,
    /// Whether it is a good part of a statement, cut off at either end.
    pub is_fragment: bool,
}

/// One source's share of the corpus.
pub struct Text {
    pub lang: Lang,
    pub title: Vec<WordId>,
    pub sentences: Range<usize>,
}

#[derive(Default)]
pub struct Corpus {
    pub sources: Vec<Arc<Source>>,
    pub texts: Vec<Text>,
    pub sentences: Vec<Sentence>,
    pub labels: Vec<Label>,
    pub vocabulary: Vocabulary,
    pub passages: usize,
}

impl Corpus {
    /// Stops early, with what it has, once `cancelled` says so.
    pub fn new(sources: &[Arc<Source>], cancelled: &dyn Fn() -> bool) -> Self {
        let mut corpus = Self::default();
        // Cutting takes most of the time. A few at a time, since what it gives is large.
        for some in sources.chunks(CUT_AT_ONCE).take_while(|_| !cancelled()) {
            let cuts: Vec<Cut<'_>> = some.par_iter().map(|source| Cut::of(source.document())).collect();
            cuts.into_iter().for_each(|cut| corpus.add(cut));
            corpus.sources.extend_from_slice(some);
        }
        corpus
    }

    pub fn sources(&self) -> &[Arc<Source>] {
        &self.sources
    }

    pub fn add(&mut self, cut: Cut<'_>) {
        let Cut { document, lang, parts } = cut;
        let (source, first) = (self.texts.len(), self.sentences.len());
        let (mut heading, mut term, mut head, mut room) = (None, None, None, 0);
        for (number, pieces) in parts {
            let part = &document.parts[number];
            if matches!(part.kind, PartKind::Heading | PartKind::Term | PartKind::TableHead) {
                let words = self.vocabulary.read(&document.text[part.range()], lang);
                self.labels.push(Label { range: part.range(), words });
                let label = Some(self.labels.len() - 1);
                match part.kind {
                    PartKind::Heading => (heading, term, head, room) = (label, None, None, 0),
                    PartKind::Term => (term, room) = (label, 0),
                    _ => head = label,
                }
                continue;
            }
            head = head.filter(|_| part.kind == PartKind::TableRow);
            for Piece { range, units, ending, quotable, is_fragment } in pieces {
                if room == 0 {
                    (self.passages, room) = (self.passages + 1, PASSAGE_BYTES);
                }
                room = room.saturating_sub(range.len());
                self.sentences.push(Sentence {
                    source,
                    part: number,
                    range,
                    words: self.vocabulary.number(&units, lang),
                    passage: self.passages - 1,
                    heading,
                    term: head.or(term),
                    ending,
                    is_fragment,
                    quotable,
                });
            }
        }
        let title = self.vocabulary.read(document.title.as_deref().unwrap_or_default(), lang);
        self.texts.push(Text { lang, title, sentences: first..self.sentences.len() });
    }

    pub fn text_of(&self, sentence: usize) -> &str {
        let Sentence { source, range, .. } = &self.sentences[sentence];
        &self.sources[*source].text()[range.clone()]
    }

    pub fn sentence(&self, candidate: &super::Candidate) -> &str {
        self.text_of(candidate.sentence)
    }

    pub fn quote(&self, candidate: &super::Candidate) -> Option<crate::domain::Quote> {
        self.sources[candidate.source].quote(self.sentences[candidate.sentence].range.clone())
    }

    pub fn lang_of(&self, sentence: usize) -> Lang {
        self.texts[self.sentences[sentence].source].lang
    }

    pub fn words<'a>(&'a self, ids: &'a [WordId]) -> impl Iterator<Item = &'a Word> + Clone {
        ids.iter().map(|id| &self.vocabulary.words[*id as usize])
    }

    /// The terms of a sentence that carry meaning.
    pub fn terms(&self, sentence: usize) -> impl Iterator<Item = &str> {
        self.words(&self.sentences[sentence].words).filter(|word| !word.stop).map(|word| word.term.as_str())
    }

    /// The sentence before or after, if it is in the same paragraph.
    pub fn neighbour(&self, sentence: usize, step: isize) -> Option<usize> {
        let (other, own) = (sentence.checked_add_signed(step)?, &self.sentences[sentence]);
        self.sentences
            .get(other)
            .filter(|next| next.source == own.source && next.part == own.part)
            .map(|_| other)
    }
}

#[cfg(test)]
pub mod tests {
    use chrono::DateTime;

    use super::*;
    use crate::domain::{Document, Origin, Part};

    /// A synthetic source with a part on each line. `# ` marks a heading, `: ` a term, `> ` code.
    pub fn source(text: &str) -> Arc<Source> {
        let mut document = Document::default();
        for line in text.lines() {
            let marks = [
                ("# ", PartKind::Heading),
                (": ", PartKind::Term),
                ("> ", PartKind::Code),
                ("", PartKind::Paragraph),
            ];
            let (line, kind) =
                marks.iter().find_map(|(mark, kind)| Some((line.strip_prefix(mark)?, *kind))).unwrap();
            let start = document.text.len();
            document.parts.push(Part { kind, start, end: start + line.len(), page: None, line: None });
            document.text.extend([line, "\n\n"]);
        }
        Arc::new(Source::new(format!("/{}", text.len()), Origin::File, document, DateTime::UNIX_EPOCH))
    }

    pub fn corpus(texts: &[&str]) -> Corpus {
        Corpus::new(&texts.iter().map(|text| source(text)).collect::<Vec<_>>(), &|| false)
    }

    #[test]
    fn only_whole_statements_are_quotable() {
        let corpus = corpus(&[
            "# The bridge is long\nHow long is the bridge? It is very long. The span of the ... and then it ends here.\nShare this on social media",
        ]);
        let quotable = (0..corpus.sentences.len()).filter(|n| corpus.sentences[*n].quotable);
        assert_eq!(quotable.map(|n| corpus.text_of(n)).collect::<Vec<_>>(), ["It is very long."]);
    }
}
