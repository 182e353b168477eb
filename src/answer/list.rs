//! A question that a list answers gets the whole list, from one place.

use std::ops::Range;

use rayon::prelude::*;

use crate::config::{Answering, QuestionKind};
use crate::domain::{Claim, Lang, Part, PartKind, shorten};
use crate::retrieve::corpus::Word;
use crate::retrieve::matching::TermMatches;
use crate::retrieve::question::Keyword;
use crate::retrieve::{Corpus, Models, Question, Ranked};
use crate::text::lexicon::{Lexicon, Plain};
use crate::text::sentences::Ending;
use crate::text::words;

/// A list with more items than this is an index or a log, not an answer.
const MAX_ITEMS: usize = 40;
/// So many lists are shown to the reranker.
const JUDGED: usize = 5;
/// A list may be this far behind the best passage by the reranker's logit, which favours prose.
const LOGIT_BEHIND: f32 = 1.5;
/// With the reranker to check it, a list needs only this share of the usual coverage.
const CHECKED_COVERAGE: f32 = 0.6;
/// What a word of the question is worth in each place, where one in the lead-in is worth 1.
const IN_HEADING: f32 = 0.9;
const IN_PARAGRAPH: f32 = 0.7;
const IN_ITEMS: f32 = 0.5;

struct List {
    source: usize,
    /// The sentence that announces it.
    lead_in: usize,
    /// The index in the document's parts of each item, term or row.
    items: Vec<usize>,
}

/// Whether it asks for several things of a kind, as "Which ferries sail on Sundays?" does.
pub fn asks_for_several(question: &Question) -> bool {
    let text = &question.text;
    let lexicon = Lexicon::of(question.lang);
    if !matches!(question.kind, QuestionKind::Fact | QuestionKind::Topic) || question.wants.is_some() {
        return false;
    }
    let mut all = words::lowered(text);
    let asks_which =
        question.lang == Lang::EN && all.next().is_some_and(|first| first == "what" || first == "which");
    let mut nouns = all.take_while(|word| !lexicon.stop.has(word)).take(2);
    lexicon.requests.list.occur_in(&Plain::new(text))
        || (asks_which
            && nouns.any(|noun| noun.ends_with('s') && !noun.ends_with("ss") && !noun.ends_with("'s")))
}

/// The lead-in and every item. Where they would not fit in `room` bytes, each item is cut to its first words.
pub fn whole_list(
    ranked: &Ranked<'_>,
    models: Option<&Models<'_>>,
    rules: &Answering,
    room: usize,
) -> Option<Vec<Claim>> {
    if !asks_for_several(ranked.question) && ranked.question.kind != QuestionKind::Cause {
        return None;
    }
    let corpus = ranked.corpus;
    let best_logit = ranked.passages.first().and_then(|best| best.rerank);
    let mut lists: Vec<(f32, List)> = Vec::new();
    for list in (0..corpus.sentences.len()).filter_map(|number| List::announced_by(corpus, number)) {
        let coverage = list.coverage(ranked);
        if coverage >= rules.list_coverage * if best_logit.is_some() { CHECKED_COVERAGE } else { 1.0 } {
            let passage = corpus.sentences[list.lead_in].passage;
            let rank = ranked
                .passages
                .iter()
                .find(|scored| scored.passage == passage)
                .map_or(0.0, |scored| scored.score);
            lists.push((coverage + 0.3 * rank, list));
        }
    }
    lists.sort_by(|a, b| b.0.total_cmp(&a.0));
    lists.truncate(JUDGED);
    let (_, list) = match models.zip(best_logit) {
        Some((models, best)) => {
            let judge = |(worth, list): (f32, List)| {
                let logit = models.relevance(
                    &ranked.question.asked,
                    &ranked.question.with_given_names(list.outline(corpus)),
                )?;
                (logit >= best - LOGIT_BEHIND).then_some((logit + 10.0 * worth, list))
            };
            lists.into_par_iter().filter_map(judge).max_by(|a, b| a.0.total_cmp(&b.0))?
        }
        None => lists.into_iter().next()?,
    };
    list.claims(corpus, room)
}

impl List {
    fn announced_by(corpus: &Corpus, number: usize) -> Option<Self> {
        let sentence = &corpus.sentences[number];
        let parts = &corpus.sources[sentence.source].document().parts;
        let has_head = parts.get(sentence.part + 1)?.kind == PartKind::TableHead;
        let first = sentence.part + 1 + usize::from(has_head);
        let kind = parts.get(first)?.kind;
        let own = &parts[sentence.part];
        // A numbered clause may announce a list of its own.
        let may_announce = own.kind == PartKind::Paragraph
            || (own.kind == PartKind::Item && sentence.ending == Ending::LeadIn);
        let ahead = &Lexicon::of(corpus.lang_of(number)).forms.ahead;
        let says_so = || {
            sentence.ending == Ending::LeadIn
                || corpus.words(&sentence.words).any(|word| ahead.has(&word.lower))
        };
        let text = corpus.sources[sentence.source].text();
        let is_lettered = |part: &Part| is_lettered(&text[part.range()]);
        let has_letters = is_lettered(&parts[first]);
        let ends_paragraph = corpus.neighbour(number, 1).is_none();
        let announces = match kind {
            PartKind::Item => ends_paragraph,
            PartKind::Paragraph => ends_paragraph && has_letters && !is_lettered(own),
            PartKind::Term => ends_paragraph && says_so(),
            PartKind::TableRow => says_so(),
            _ => false,
        };
        if !may_announce || !announces {
            return None;
        }
        let mut items = vec![first];
        for (place, part) in parts.iter().enumerate().skip(first + 1) {
            let last = items[items.len() - 1];
            if part.kind == PartKind::Heading || items.len() > MAX_ITEMS {
                break;
            } else if part.kind != kind || is_lettered(part) != has_letters {
                continue;
            } else if place > last + 1 && !goes_on(&parts[last], part, place - last) {
                break;
            }
            items.push(place);
        }
        (2..=MAX_ITEMS).contains(&items.len()).then_some(Self {
            source: sentence.source,
            lead_in: number,
            items,
        })
    }

    fn coverage(&self, ranked: &Ranked<'_>) -> f32 {
        let corpus = ranked.corpus;
        let sentence = &corpus.sentences[self.lead_in];
        let in_part = |part: usize| {
            let sentences = &corpus.sentences[corpus.sentences_of(self.source, part)];
            sentences
                .iter()
                .fold(TermMatches::default(), |found, sentence| found | ranked.found(&sentence.words))
        };
        let own = ranked.found(&sentence.words);
        let heading = ranked.in_label(sentence.heading);
        // The list must be announced as one of the things asked for.
        if (own | heading).any() & ranked.words_where(|word| !word.light) == 0 {
            return 0.0;
        }
        // "The night ferry has these rules:" is about one ferry, and does not list the ferries.
        let own_words: Vec<&Word> = corpus.words(&sentence.words).collect();
        let is_only_singular = |asked: &Keyword| {
            let has = |form: &str| own_words.iter().any(|word| word.lower == form);
            let singular = asked.text.strip_suffix("ies").map(|stem| format!("{stem}y"));
            let singular = singular.or(asked.text.strip_suffix('s').map(str::to_owned));
            !asked.light && !has(&asked.text) && singular.is_some_and(|singular| has(&singular))
        };
        if ranked.question.kind != QuestionKind::Cause && ranked.question.words.iter().any(is_only_singular) {
            return 0.0;
        }
        let items = self.items.iter().fold(TermMatches::default(), |found, item| found | in_part(*item));
        let around = in_part(sentence.part) | ranked.found_with_labels(self.lead_in);
        ranked.coverage(&[(own, 1.0), (heading, IN_HEADING), (around, IN_PARAGRAPH), (items, IN_ITEMS)])
    }

    /// Its heading, its lead-in and the opening of each item, for a model to read.
    fn outline(&self, corpus: &Corpus) -> String {
        let sentence = &corpus.sentences[self.lead_in];
        let document = corpus.sources[self.source].document();
        let heading = sentence.heading.map(|label| format!("{}: ", corpus.label_text(self.source, label)));
        let items: Vec<String> = self
            .items
            .iter()
            .take(10)
            .map(|item| shorten(&document.text[document.parts[*item].range()], 80))
            .collect();
        format!("{}{} {}", heading.unwrap_or_default(), corpus.text_of(self.lead_in), items.join("; "))
    }

    fn claims(&self, corpus: &Corpus, room: usize) -> Option<Vec<Claim>> {
        let source = &corpus.sources[self.source];
        let lead_in = &corpus.sentences[self.lead_in];
        let parts = &source.document().parts;
        let share = room.saturating_sub(lead_in.range.len()) / self.items.len();
        let fits_whole = self.items.iter().map(|item| parts[*item].range().len()).sum::<usize>()
            <= share * self.items.len();
        let mut claims = vec![Claim::quoted(source.quote(lead_in.range.clone())?)];
        for item in &self.items {
            let part = &parts[*item];
            let range = match part.kind {
                PartKind::TableRow => part.range(),
                PartKind::Item | PartKind::Paragraph if fits_whole => part.range(),
                PartKind::Item | PartKind::Paragraph => {
                    opening(corpus, corpus.sentences_of(self.source, *item), part.start, share)
                }
                _ => opening(corpus, corpus.sentences_of(self.source, item + 1), part.start, share),
            };
            let range = if range.is_empty() { part.range() } else { range };
            let context = match &parts[self.items[0] - 1] {
                head if head.kind == PartKind::TableHead => Some(source.text()[head.range()].to_owned()),
                _ => part.rank.map(|number| number.to_string()),
            };
            claims.push(Claim { context, ..Claim::quoted(source.quote(range)?) });
        }
        Some(claims)
    }
}

/// Whether it opens with a mark such as "(b)" or "b)", as the items of a clause do.
fn is_lettered(text: &str) -> bool {
    matches!(text.trim_start_matches('(').as_bytes(), [letter, b')', b' ', ..] if letter.is_ascii_lowercase())
}

/// Whether `next`, which stands `distance` parts after `last` with other text between, is of the same list.
fn goes_on(last: &Part, next: &Part, distance: usize) -> bool {
    match (last.kind, last.rank) {
        (PartKind::Term, _) => distance <= 5,
        (_, Some(number)) => next.rank == Some(number + 1),
        (_, None) => false,
    }
}

/// From `start` to the end of the first of `sentences`, and of as many more as fit in `room` bytes.
fn opening(corpus: &Corpus, sentences: Range<usize>, start: usize, room: usize) -> Range<usize> {
    let mut end = start;
    for sentence in &corpus.sentences[sentences] {
        if end > start && sentence.range.end - start > room {
            break;
        }
        end = sentence.range.end;
    }
    start..end
}
