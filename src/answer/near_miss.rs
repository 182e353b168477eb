//! Sentences that have nearly all of a question, and answer another: for another kind, case, document or time.

use crate::domain::{Lang, Origin, PartKind};
use crate::retrieve::corpus::WordId;
use crate::retrieve::question::Wanted;
use crate::retrieve::{Candidate, Ranked};
use crate::text::lexicon::{Lexicon, Plain};
use crate::text::words;

/// A question of at least this many words may describe its subject in a clause.
const LONG_QUESTION: usize = 14;
/// A sentence's subject ends within so many words.
const SUBJECT_WORDS: usize = 6;

impl Ranked<'_> {
    /// Whether the question asks about a kind that no source has, and the passage speaks of another kind of the same
    /// thing: "annual leave" where it asks about "sick leave".
    pub fn is_of_another_kind(&self, candidate: &Candidate) -> bool {
        let corpus = self.corpus;
        let question = self.question;
        let gives_a_sum = || corpus.text_of(candidate.sentence).contains(['$', '€', '£']);
        if question.lang != Lang::EN || (self.measure.is_none() && !gives_a_sum()) {
            return false;
        }
        let typed: Vec<String> = words::lowered(&question.text).collect();
        let sentences = corpus.passages[corpus.sentences[candidate.sentence].passage].sentences.clone();
        let is_other_word =
            |id: WordId| !corpus.vocabulary.words[id as usize].stop && self.found(&[id]).any() == 0;
        question.words.windows(2).enumerate().any(|(place, pair)| {
            let kind = &pair[0];
            let thing = &pair[1];
            let is_adjacent = typed.windows(2).any(|two| two[0] == kind.text && two[1] == thing.text);
            let is_the_thing = |id: WordId| self.found(&[id]).exact >> (place + 1) & 1 == 1;
            let mut pairs = sentences.clone().flat_map(|number| corpus.sentences[number].words.windows(2));
            is_adjacent
                && !kind.light
                && !thing.light
                && self.missing.contains(&kind.text)
                && pairs.any(|two| is_the_thing(two[1]) && is_other_word(two[0]))
        })
    }

    /// Whether the question's names are in another file's title, and none is anywhere in this one.
    pub fn is_of_another_file(&self, candidate: &Candidate) -> bool {
        let corpus = self.corpus;
        let names =
            self.words_where(|word| word.exact && !word.light && !word.text.starts_with(char::is_numeric));
        if names == 0
            || self.may_have_two_steps
            || self.has_two_steps
            || *corpus.sources[candidate.source].origin() != Origin::File
        {
            return false;
        }
        let own = &corpus.texts[candidate.source];
        corpus.texts.iter().any(|text| self.found(&text.title).exact & names == names)
            && self.found(&own.title).any() & names == 0
            && corpus.sentences[own.sentences.clone()]
                .iter()
                .all(|sentence| self.found(&sentence.words).any() & names == 0)
    }

    /// Whether the sentence opens with a part or a version of the thing that was named: "the Windows version of R".
    pub fn is_of_a_part(&self, candidate: &Candidate) -> bool {
        let sentence = &self.corpus.sentences[candidate.sentence].words;
        let names = self.words_where(|word| word.exact);
        let word = |id: WordId| &self.corpus.vocabulary.words[id as usize];
        self.question.wants == Some(Wanted::Name)
            && sentence[..sentence.len().min(SUBJECT_WORDS)].windows(3).any(|three| {
                self.found(&three[..1]).any() == 0
                    && word(three[1]).lower == "of"
                    && self.found(&three[2..]).exact & names != 0
            })
    }

    /// Whether a table ranks first for a figure that the sentence, which stands elsewhere, also seems to give.
    pub fn is_behind_a_table(&self, candidate: &Candidate) -> bool {
        let corpus = self.corpus;
        let best =
            self.passages.first().filter(|best| best.passage != corpus.sentences[candidate.sentence].passage);
        let is_row = |number: usize| corpus.part_kind(number) == PartKind::TableRow;
        self.measure.is_some()
            && best.is_some_and(|best| corpus.passages[best.passage].sentences.clone().any(is_row))
    }

    /// Whether the question describes its subject in a clause, as in "the poet who wrote it". The words that answer
    /// are then often only that subject's name, or are about somebody else.
    pub fn describes_its_subject(&self) -> bool {
        let text = &self.question.text;
        let all: Vec<&str> = words::split(text).map(|word| &text[word]).collect();
        all.len() >= LONG_QUESTION
            && all[3..all.len() - 3].iter().any(|word| ["who", "whose", "that"].contains(word))
    }

    /// Whether the question asks about now, and `text` tells how it was until some time.
    pub fn has_expired(&self, text: &str, lang: Lang) -> bool {
        let is_past =
            |text: &str| words::split(text).any(|word| ["was", "were", "did", "used"].contains(&&text[word]));
        !is_past(&self.question.text)
            && is_past(text)
            && Lexicon::of(lang).expired.occur_in(&Plain::new(text))
    }

    /// Whether two files may each speak of their own thing, as two leases do of their rents. The question names
    /// nothing, their titles are not about it, and their passages have no name in common.
    pub fn may_be_of_two_things(&self, first: &Candidate, second: &Candidate) -> bool {
        let corpus = self.corpus;
        let in_title = |own: &Candidate| self.found(&corpus.texts[own.source].title).any();
        let names = |own: &Candidate| {
            let passage = &corpus.passages[corpus.sentences[own.sentence].passage];
            let mut names = Vec::new();
            for text in passage.sentences.clone().map(|number| corpus.text_of(number)) {
                names.extend(
                    words::split(text)
                        .skip(1)
                        .map(|word| &text[word])
                        .filter(|word| word.starts_with(char::is_uppercase)),
                );
            }
            names
        };
        let are_files =
            [first, second].iter().all(|own| *corpus.sources[own.source].origin() == Origin::File);
        are_files
            && self.words_where(|word| word.exact) == 0
            && in_title(first) & in_title(second) == 0
            && !names(first).iter().any(|name| names(second).contains(name))
    }
}
