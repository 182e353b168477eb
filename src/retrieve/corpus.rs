//! Sources cut into passages and sentences, with the words of each and the headings that it stands under.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::candidate::Candidate;
use super::chunk::Passage;
use super::cutting::{self, Cut, Piece};
use crate::domain::{Lang, PartKind, Source};
use crate::text::lexicon::Lexicon;
use crate::text::sentences::Ending;
use crate::text::words;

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
                let id = self.words.len() as WordId;
                let lower = words::lower(unit);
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
}

/// A passage as the corpus keeps it, with the indexes of its source and its sentences.
pub struct Entry {
    pub source: usize,
    pub passage: Passage,
    pub sentences: Range<usize>,
    /// The words of its title, headings, lead, terms and column heads.
    pub context: Vec<WordId>,
}

/// One source's share of the corpus.
pub struct Text {
    pub lang: Lang,
    pub title: Vec<WordId>,
    pub passages: Range<usize>,
    pub sentences: Range<usize>,
}

#[derive(Default)]
pub struct Corpus {
    pub sources: Vec<Arc<Source>>,
    pub texts: Vec<Text>,
    pub sentences: Vec<Sentence>,
    pub labels: Vec<Label>,
    pub vocabulary: Vocabulary,
    pub passages: Vec<Entry>,
}

impl Corpus {
    /// Stops early, with what it has, once `cancelled` says so.
    pub fn new(sources: &[Arc<Source>], cancelled: &dyn Fn() -> bool) -> Self {
        let mut corpus = Self::default();
        // Cutting takes most of the time, so it runs in parallel. Its results are large, so it runs in batches.
        for some in sources.chunks(CUT_AT_ONCE).take_while(|_| !cancelled()) {
            let cuts: Vec<Cut<'_>> = some.par_iter().map(|source| Cut::of(source.document())).collect();
            for cut in cuts {
                corpus.add(cut);
            }
            corpus.sources.extend_from_slice(some);
        }
        corpus
    }

    pub fn sources(&self) -> &[Arc<Source>] {
        &self.sources
    }

    pub fn add(&mut self, cut: Cut<'_>) {
        let Cut { document, lang, passages, parts } = cut;
        let source = self.texts.len();
        let first = self.sentences.len();
        let mut heading = None;
        let mut term = None;
        let mut head = None;
        let first_passage = self.passages.len();
        let name = document.title.as_deref().unwrap_or_default();
        let title = self.vocabulary.read(name, lang);
        for passage in passages {
            let mut context = title.clone();
            for line in passage.context(document).into_iter().filter(|line| *line != name) {
                context.extend(self.vocabulary.read(line, lang));
            }
            self.passages.push(Entry { source, passage, sentences: 0..0, context });
        }
        let passage_at = |passages: &[Entry], at: usize| {
            first_passage + passages[first_passage..].partition_point(|entry| entry.passage.range.end <= at)
        };
        for (number, pieces) in parts {
            let part = &document.parts[number];
            if matches!(part.kind, PartKind::Heading | PartKind::Term | PartKind::TableHead) {
                let words = self.vocabulary.read(&document.text[part.range()], lang);
                let passage = passage_at(&self.passages, part.start);
                if part.kind != PartKind::Heading
                    && let Some(entry) = self.passages.get_mut(passage)
                {
                    entry.context.extend(&words);
                }
                self.labels.push(Label { range: part.range(), words });
                let label = Some(self.labels.len() - 1);
                match part.kind {
                    PartKind::Heading => (heading, term, head) = (label, None, None),
                    PartKind::Term => term = label,
                    _ => head = label,
                }
                continue;
            }
            if part.kind != PartKind::TableRow {
                head = None;
            }
            for Piece { range, units, ending, quotable } in pieces {
                let passage = passage_at(&self.passages, range.start);
                let own = &mut self.passages[passage].sentences;
                if own.start == own.end {
                    own.start = self.sentences.len();
                }
                own.end = self.sentences.len() + 1;
                self.sentences.push(Sentence {
                    source,
                    part: number,
                    range,
                    words: self.vocabulary.number(&units, lang),
                    passage,
                    heading,
                    term: head.or(term),
                    ending,
                    quotable,
                });
            }
        }
        self.texts.push(Text {
            lang,
            title,
            passages: first_passage..self.passages.len(),
            sentences: first..self.sentences.len(),
        });
    }

    /// All the words by which a passage can be found.
    pub fn passage_words(&self, passage: usize) -> impl Iterator<Item = WordId> {
        let entry = &self.passages[passage];
        let own = self.sentences[entry.sentences.clone()].iter().flat_map(|sentence| &sentence.words);
        own.chain(&entry.context).copied()
    }

    /// The words of the term that the passage defines, or else of the heading right above it.
    pub fn nearest_label(&self, passage: usize) -> &[WordId] {
        let first = self.sentences[self.passages[passage].sentences.clone()].first();
        first
            .and_then(|sentence| sentence.term.or(sentence.heading))
            .map_or(&[], |label| &self.labels[label].words)
    }

    /// The passage as a model is to read it.
    pub fn passage_text(&self, passage: usize) -> String {
        let entry = &self.passages[passage];
        entry.passage.with_context(self.sources[entry.source].document())
    }

    pub fn part_kind(&self, sentence: usize) -> PartKind {
        let Sentence { source, part, .. } = self.sentences[sentence];
        self.sources[source].document().parts[part].kind
    }

    pub fn text_of(&self, sentence: usize) -> &str {
        let Sentence { source, range, .. } = &self.sentences[sentence];
        &self.sources[*source].text()[range.clone()]
    }

    pub fn sentence(&self, candidate: &Candidate) -> &str {
        self.text_of(candidate.sentence)
    }

    pub fn quote(&self, candidate: &Candidate) -> Option<crate::domain::Quote> {
        self.sources[candidate.source].quote(self.sentences[candidate.sentence].range.clone())
    }

    /// The words of `text`, which is a piece of a source in this language.
    pub fn ids(&self, text: &str, lang: Lang) -> Vec<WordId> {
        let Some(ids) = self.vocabulary.ids.get(&lang) else { return Vec::new() };
        cutting::units(text).into_iter().filter_map(|unit| ids.get(unit).copied()).collect()
    }

    /// The sentences of one part of a source.
    pub fn sentences_of(&self, source: usize, part: usize) -> Range<usize> {
        let all = self.texts[source].sentences.clone();
        let own = &self.sentences[all.clone()];
        all.start + own.partition_point(|sentence| sentence.part < part)
            ..all.start + own.partition_point(|sentence| sentence.part <= part)
    }

    pub fn label_text(&self, source: usize, label: usize) -> &str {
        &self.sources[source].text()[self.labels[label].range.clone()]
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
        let other = sentence.checked_add_signed(step)?;
        let own = &self.sentences[sentence];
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

    /// A synthetic source with a part on each line. `# ` and `## ` mark headings, `- ` an item, `: ` a term, `> ` code.
    pub fn source(text: &str) -> Arc<Source> {
        let mut document = Document::default();
        for line in text.lines() {
            let marks = [
                ("# ", PartKind::Heading),
                ("## ", PartKind::Heading),
                ("- ", PartKind::Item),
                (": ", PartKind::Term),
                ("> ", PartKind::Code),
                ("", PartKind::Paragraph),
            ];
            let rank = line.find("# ").filter(|_| line.starts_with('#')).map(|at| at as u32 + 1);
            let (line, kind) =
                marks.iter().find_map(|(mark, kind)| Some((line.strip_prefix(mark)?, *kind))).unwrap();
            let start = document.text.len();
            document.parts.push(Part { kind, start, end: start + line.len(), page: None, line: None, rank });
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
