//! Ranks sentences by how much of a question they cover, alone and with what surrounds them.
//!
//! Each word of the question has a weight, mostly from its rarity (IDF), and the weights add up to 1. A text's
//! coverage is the weight of the words that it has. A sentence's score is the sum of:
//!
//! - its coverage in context. A word counts fully in the sentence itself, and for less in its term, a neighbour, its
//!   paragraph, its heading or the title. This is raised if the sentence has the date, quantity or name asked for;
//! - the plain share of the question's words that the sentence and its term have, however common those are;
//! - the coverage of its title or heading;
//! - a bonus if its paragraph defines a word of the question, and one if the question's words stand together in it;
//! - a penalty for its form, such as being long or only echoing the question.
//!
//! The score only orders sentences, and `sentence_scores.rs` adjusts it by their passages' ranks and by the models.
//! Support is a second sum of like parts, which helps to decide whether there is an answer at all. The factors of
//! both are under `[ranking]` in `config/strategy.toml`.

use super::candidate::Candidate;
use super::corpus::{Corpus, Sentence, Text, Word, WordId};
use super::keyword::idf;
use super::matching::{TermMatches, matches};
use super::measure::Measure;
use super::passages::Scored;
use super::question::{Keyword, Question, Wanted};
use crate::config::{QuestionKind, Ranking};
use crate::domain::{FolderSearch, PartKind};
use crate::text::lexicon::{Lexicon, Plain};
use crate::text::words;

fn union(found: &[TermMatches]) -> TermMatches {
    found.iter().fold(TermMatches::default(), |all, found| all | *found)
}

pub struct Ranked<'a> {
    pub corpus: &'a Corpus,
    pub question: &'a Question,
    /// The sort of figure that it asks for, if it does.
    pub measure: Option<Measure>,
    ranking: &'a Ranking,
    /// For each word of the corpus's vocabulary, the question's words that it matches.
    matches: Vec<TermMatches>,
    /// The weight of each word of the question. They add up to 1.
    weights: Vec<f32>,
    /// The question's words that the unweighted share `own_words` counts, one bit for each. Light words are among
    /// them only in a question of fact.
    counted: u128,
    /// The sentences that might be quoted, the best first.
    pub candidates: Vec<Candidate>,
    /// The passages, the best first. It is empty until [`retrieve`](super::retrieve) has ranked them.
    pub passages: Vec<Scored>,
    /// Whether the best sentence only names the thing that the question is about.
    pub has_two_steps: bool,
    /// Whether the rules found two such steps. Unlike `has_two_steps`, the reranker cannot overrule this.
    pub may_have_two_steps: bool,
    /// The question's words that no source has.
    pub missing: Vec<String>,
}

impl Keyword {
    pub fn weight(&self, kind: QuestionKind, ranking: &Ranking) -> f32 {
        match (self.light, self.exact) {
            (true, _) if kind == QuestionKind::Fact => ranking.light_word,
            (true, _) => ranking.broad_light_word,
            (_, true) => ranking.exact_word,
            _ => 1.0,
        }
    }
}

impl<'a> Ranked<'a> {
    /// `stats` describes the whole folder, where the corpus is only the best of its files.
    pub fn new(
        corpus: &'a Corpus,
        question: &'a Question,
        stats: &FolderSearch,
        ranking: &'a Ranking,
    ) -> Self {
        let asked: Vec<&str> = question.words.iter().map(|word| word.text.as_str()).collect();
        let counts = question.words.iter().map(|word| !word.light || question.kind == QuestionKind::Fact);
        let counted = counts.enumerate().map(|(bit, counts)| u128::from(counts) << bit).sum();
        let mut ranked = Self {
            corpus,
            question,
            ranking,
            measure: Measure::of(question),
            matches: matches(corpus, &asked),
            weights: Vec::new(),
            counted,
            candidates: Vec::new(),
            passages: Vec::new(),
            has_two_steps: false,
            may_have_two_steps: false,
            missing: Vec::new(),
        };
        let own: Vec<TermMatches> =
            corpus.sentences.iter().map(|sentence| ranked.found(&sentence.words)).collect();
        let mut passages = vec![TermMatches::default(); corpus.passages.len()];
        for (sentence, found) in corpus.sentences.iter().zip(&own) {
            passages[sentence.passage] = passages[sentence.passage] | *found | ranked.in_labels(sentence);
        }
        ranked.weigh(&passages, stats);
        ranked.rank(&own);
        ranked
    }

    pub fn found(&self, words: &[WordId]) -> TermMatches {
        words.iter().fold(TermMatches::default(), |found, id| found | self.matches[*id as usize])
    }

    /// The question's words for which `is_one` holds, one bit for each.
    pub fn words_where(&self, is_one: impl Fn(&Keyword) -> bool) -> u128 {
        self.question.words.iter().enumerate().map(|(bit, word)| u128::from(is_one(word)) << bit).sum()
    }

    /// What a sentence has of the question, with all that it stands under.
    pub fn found_with_labels(&self, sentence: usize) -> TermMatches {
        let sentence = &self.corpus.sentences[sentence];
        self.found(&sentence.words) | self.found(&self.corpus.passages[sentence.passage].context)
    }

    /// Makes a sentence the best candidate, whether or not it was one.
    pub fn put_first(&mut self, sentence: usize) {
        let best = self.candidates.first().map_or(1.0, |best| best.score);
        let known = self.candidates.iter().position(|candidate| candidate.sentence == sentence);
        let candidate = match known {
            Some(place) => self.candidates.remove(place),
            None => Candidate::new(sentence, self.corpus.sentences[sentence].source),
        };
        self.candidates.insert(0, Candidate { score: best * 1.001, ..candidate });
    }

    /// Whether the text is short, and the question asks about a subject rather than for particular words.
    fn is_essay(&self, text: &Text) -> bool {
        !matches!(self.question.kind, QuestionKind::Fact | QuestionKind::HowTo | QuestionKind::Comparison)
            && text.sentences.len() <= self.ranking.essay_sentences
    }

    /// The share of the question that is the very term which the sentence's paragraph defines.
    fn defined(&self, sentence: &Sentence) -> f32 {
        let parts = &self.corpus.sources[sentence.source].document().parts[..sentence.part];
        let follows_term = parts.last().is_some_and(|part| part.kind == PartKind::Term);
        let term = if follows_term { sentence.term } else { None };
        let name = term
            .and_then(|term| self.corpus.labels[term].words.first())
            .map(|id| self.matches[*id as usize].exact);
        self.coverage(&[(TermMatches { exact: name.unwrap_or(0), fuzzy: 0 }, 1.0)])
    }

    pub fn in_label(&self, label: Option<usize>) -> TermMatches {
        label.map(|label| self.found(&self.corpus.labels[label].words)).unwrap_or_default()
    }

    fn in_labels(&self, sentence: &Sentence) -> TermMatches {
        self.in_label(sentence.heading)
            | self.in_label(sentence.term)
            | self.found(&self.corpus.texts[sentence.source].title)
    }

    fn weigh(&mut self, passages: &[TermMatches], stats: &FolderSearch) {
        // A handful of pages on one subject would make its words look worthless, so the count is
        // padded with passages about other things.
        let total = (passages.len() as f32).max(stats.passages as f32) + self.ranking.prior_passages;
        for (bit, word) in self.question.words.iter().enumerate() {
            let count = |mask: fn(&TermMatches) -> u128| {
                passages.iter().filter(|found| mask(found) >> bit & 1 == 1).count() as u64
            };
            let same = count(|found| found.exact).max(stats.holding.get(&word.text).copied().unwrap_or(0));
            let holding = if same > 0 { same } else { count(|found| found.fuzzy) };
            let mut weight = word.weight(self.question.kind, self.ranking)
                * idf(holding as f32, total).powf(self.ranking.rarity);
            if holding == 0 && word.text.starts_with(words::is_ideograph) {
                // Most unseen pairs of characters merely straddle two words.
                weight *= self.ranking.unseen_pair;
            } else if holding == 0 && !word.light {
                weight *= if word.exact { 1.0 } else { self.ranking.unseen_word };
                self.missing.push(word.text.clone());
            }
            // How to do something turns on the verb, however common that is.
            if self.question.kind == QuestionKind::HowTo && bit == 0 && !word.light {
                weight *= self.ranking.action_word;
            }
            self.weights.push(weight);
        }
        let sum = self.weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        for weight in &mut self.weights {
            *weight /= sum;
        }
    }

    /// The weighted share of the question that is found. Each of `places` is what some text matches, and what a
    /// match there is worth. A word that is in several counts once, at its highest worth.
    pub fn coverage(&self, places: &[(TermMatches, f32)]) -> f32 {
        let credit = |bit: usize, (found, worth): &(TermMatches, f32)| {
            if found.exact >> bit & 1 == 1 {
                *worth
            } else if found.fuzzy >> bit & 1 == 1 {
                worth * self.ranking.akin_word
            } else {
                0.0
            }
        };
        let best = |bit| places.iter().map(|place| credit(bit, place)).fold(0.0, f32::max);
        self.weights.iter().enumerate().map(|(bit, weight)| weight * best(bit)).sum()
    }

    fn rank(&mut self, own: &[TermMatches]) {
        let corpus = self.corpus;
        let mut candidates = Vec::new();
        for text in &corpus.texts {
            // A short essay states its subject in its first passage, and then takes it for granted.
            let sentences = &corpus.sentences[text.sentences.clone()];
            let opening = sentences.partition_point(|sentence| sentence.passage == sentences[0].passage);
            let is_essay = self.is_essay(text);
            let opening = union(&own[text.sentences.start..][..if is_essay { opening } else { 0 }]);
            let title = self.found(&text.title) | opening;
            let document = union(&own[text.sentences.clone()]);
            let quotable = text.sentences.clone().filter(|number| corpus.sentences[*number].quotable);
            candidates.extend(quotable.filter_map(|number| self.candidate(number, own, title, document)));
        }
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        self.candidates = candidates;
    }

    /// Scores one sentence, or gives `None` if it has nothing to do with the question. `own` holds the matches of
    /// every sentence, and `title` and `document` those of this one's source.
    fn candidate(
        &self,
        number: usize,
        own: &[TermMatches],
        title: TermMatches,
        document: TermMatches,
    ) -> Option<Candidate> {
        let corpus = self.corpus;
        let ranking = self.ranking;
        let sentence = &corpus.sentences[number];
        let here = own[number];
        let term = self.in_label(sentence.term);
        let heading = self.in_label(sentence.heading);
        let beside = |step| corpus.neighbour(number, step).map(|other| own[other]).unwrap_or_default();
        // With neither a word of the question nor the sort of thing it asks for, a neighbour is padding.
        let is_padding = (here | term).any() == 0
            && self.question.wants.is_some()
            && self.has_answer_type(sentence) == 0.0;
        if is_padding || (here | term | heading | beside(-1) | beside(1)).any() == 0 {
            return None;
        }
        let text = &corpus.texts[sentence.source].sentences;
        let reach = ranking.nearby_sentences;
        let around = number.saturating_sub(reach).max(text.start)..(number + reach + 1).min(text.end);
        let in_paragraph = around.clone().filter(|other| corpus.sentences[*other].part == sentence.part);
        let paragraph = in_paragraph.fold(here, |all, other| all | own[other]);
        let in_context = self.coverage(&[
            (here, 1.0),
            (term, ranking.term),
            (beside(-1), ranking.previous),
            (beside(1), ranking.next),
            (paragraph, ranking.paragraph),
            (heading, ranking.heading),
            (title, ranking.title),
        ]);
        let count = |words: u128| (words & self.counted).count_ones() as f32;
        let same = count((here | term).exact);
        let any = count((here | term).any());
        let own_words = (same + (any - same) * ranking.akin_word) / count(u128::MAX).max(1.0);
        let about = self.coverage(&[(title, 1.0)]).max(self.coverage(&[(heading | term, 1.0)]));
        let phrases = self.phrases(sentence);
        let own_words_and_about = if self.is_essay(&corpus.texts[sentence.source]) {
            ranking.broad_own_words * own_words + ranking.broad_about * about
        } else {
            ranking.own_words * own_words + ranking.about * about
        };
        let score = in_context * (1.0 + ranking.answer_type * self.has_answer_type(sentence))
            + own_words_and_about
            + ranking.defined * self.defined(sentence)
            + ranking.phrase * phrases
            + self.form_penalty(sentence);
        let nearby = union(&own[around]) | heading | title;
        let support = self.coverage(&[
            (here | term, 1.0),
            (nearby, ranking.support_nearby),
            (document, ranking.support_document),
        ]) + ranking.support_own_words * own_words
            + ranking.support_about * about
            + ranking.support_phrase * phrases;
        // Half of a two-word question is no answer, however rare that half.
        let weighty = self.words_where(|word| !word.light);
        let is_half = weighty.count_ones() == 2 && weighty & !(here | term | nearby).any() != 0;
        let support = if is_half { support * ranking.support_half } else { support };
        Some(Candidate { score, support, ..Candidate::new(number, sentence.source) })
    }

    /// The share of the question's neighbouring words that are neighbours in the sentence too.
    fn phrases(&self, sentence: &Sentence) -> f32 {
        let content = sentence.words.iter().filter(|id| !self.corpus.vocabulary.words[**id as usize].stop);
        let mut pairs = 0u128;
        let mut before = [0u128; 2];
        for here in content.map(|id| self.matches[*id as usize].any()) {
            let near = before[0] | before[1];
            pairs |= (near << 1 & here) | (here << 1 & near);
            before = [here, before[0]];
        }
        let pair_weights = self.weights.windows(2).enumerate().filter(|(bit, _)| pairs >> (bit + 1) & 1 == 1);
        pair_weights.map(|(_, pair)| (pair[0] + pair[1]) / 2.0).sum()
    }

    /// 1 if the sentence has the sort of thing that is asked for, beyond the question's own words.
    /// A number that is spelt out counts less, unless it counts something in the question.
    pub fn has_answer_type(&self, sentence: &Sentence) -> f32 {
        let Some(wanted) = self.question.wants else { return 0.0 };
        let new = sentence.words.iter().enumerate().filter(|(_, id)| self.matches[**id as usize].exact == 0);
        let fit = |(place, id): (usize, &WordId)| {
            let word = &self.corpus.vocabulary.words[*id as usize];
            let lexicon = Lexicon::of(word.lang);
            let digits = word.lower.bytes().take_while(u8::is_ascii_digit).count();
            let year = digits == 4 && word.lower.starts_with(['1', '2']);
            let counts =
                || self.found(&sentence.words[place + 1..sentence.words.len().min(place + 3)]).any() != 0;
            f32::from(u8::from(match wanted {
                Wanted::Date => {
                    let ordinal = digits > 1 && digits < word.lower.len();
                    year || ordinal || digits == 3 || (!word.stop && lexicon.months.has(&word.lower))
                }
                Wanted::Quantity if lexicon.numbers.has(&word.lower) && !counts() => return 0.5,
                Wanted::Quantity => (digits > 0 && (!year || counts())) || lexicon.numbers.has(&word.lower),
                Wanted::Name => place > 0 && word.capitalised && !word.stop,
            }))
        };
        new.map(fit).fold(0.0, f32::max)
    }

    /// What to add to the score for the sentence's form. It is lower for an echo of the question, a table's row, an
    /// aside and a long sentence.
    pub(super) fn form_penalty(&self, sentence: &Sentence) -> f32 {
        let ranking = self.ranking;
        let kind = self.corpus.sources[sentence.source].document().parts[sentence.part].kind;
        let says_more = self
            .corpus
            .words(&sentence.words)
            .zip(&sentence.words)
            .filter(|(word, id)| !word.stop && self.matches[**id as usize].exact == 0);
        let echo = if says_more.count() < 2 { ranking.echo } else { 0.0 };
        let row = if kind == PartKind::TableRow { ranking.table_row } else { 0.0 };
        let text = &self.corpus.sources[sentence.source].text()[sentence.range.clone()];
        let Lexicon { pointers, signposts, .. } = Lexicon::of(self.corpus.texts[sentence.source].lang);
        let words: Vec<&Word> = self.corpus.words(&sentence.words).collect();
        let points = words.windows(2).any(|pair| {
            pointers.has(&pair[0].lower) && pair[1].lower.starts_with(|c: char| c.is_ascii_digit())
        });
        let aside = if text.starts_with('(')
            || (points && text.len() < 120)
            || signposts.occur_in(&Plain::new(&text[..text.floor_char_boundary(40)]))
        {
            ranking.aside
        } else {
            0.0
        };
        -(echo + row + aside + ranking.length * (sentence.range.len() as f32 / 200.0).max(0.5).ln())
    }
}

#[cfg(test)]
mod tests {
    use super::super::corpus::tests::corpus;
    use super::*;
    use crate::config::Strategy;

    fn best(question: &str, texts: &[&str]) -> (String, f32) {
        let (corpus, question, strategy) =
            (corpus(texts), Question::new(question, None, 2026), Strategy::built_in());
        let best = Ranked::new(&corpus, &question, &FolderSearch::default(), &strategy.ranking).candidates[0];
        (corpus.text_of(best.sentence).to_owned(), best.support)
    }

    #[test]
    fn the_sort_of_answer_decides_between_equals() {
        let text = ["The Varde Bridge opened to great applause.\nThe Varde Bridge opened in May 1987."];
        assert!(best("When did the Varde Bridge open?", &text).0.contains("1987"));
    }

    #[test]
    fn a_term_counts_for_the_sentences_that_define_it() {
        let text = [
            ": work_mem\nThe default value is four megabytes.\n: temp_buffers\nThe default value is eight megabytes.",
        ];
        assert!(best("What is the default of temp_buffers?", &text).0.contains("eight"));
    }

    #[test]
    fn a_shared_word_is_little_support() {
        let (_, support) = best(
            "Who designed the Norvik railway tunnel?",
            &["The Varde Bridge carries a railway across the sound."],
        );
        assert!(support < 0.45, "{support}");
    }
}
