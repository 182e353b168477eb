//! Quotes a passage, or what is left of it, in its own order.

use std::ops::Range;
use std::sync::Arc;

use super::Picker;
use crate::config::{QuestionKind, Synthesis};
use crate::domain::{Claim, Part, PartKind, Quote, Source, Verdict};
use crate::retrieve::standalone;
use crate::text::sentences::{self, Ending};

/// What a colon announces, where nothing marks it as code, takes at most so many lines and bytes.
const ANNOUNCED_PARTS: usize = 3;
const ANNOUNCED_BYTES: usize = 300;

/// In a PDF a command is only a short line without a full stop, which is not quoted by itself. So a quote that ends in a
/// colon is lengthened by such lines.
pub fn with_announced_lines(claims: &mut [Claim], sources: &[Arc<Source>]) {
    let quoted: Vec<Quote> = claims.iter().flat_map(|claim| claim.quotes.clone()).collect();
    for claim in
        claims.iter_mut().filter(|claim| claim.verdict == Verdict::Quoted && claim.text.ends_with(':'))
    {
        let [quote] = &claim.quotes[..] else { continue };
        let Some(source) = sources.iter().find(|source| source.id() == quote.source()) else { continue };
        let parts = &source.document().parts;
        let range = quote.range();
        let is_a_bare_line = |part: &&Part| {
            let is_quoted = quoted
                .iter()
                .any(|other| other.source() == source.id() && other.range().contains(&part.start));
            matches!(part.kind, PartKind::Paragraph | PartKind::Code)
                && part.end - range.end <= ANNOUNCED_BYTES
                && sentences::ending(&source.text()[part.range()]) == Ending::None
                && !is_quoted
        };
        let after = parts.partition_point(|part| part.start < range.end);
        let ends_part = after.checked_sub(1).is_some_and(|own| parts[own].end == range.end);
        let last = parts[after..].iter().take(ANNOUNCED_PARTS).take_while(is_a_bare_line).last();
        if ends_part && let Some(longer) = last.and_then(|last| source.quote(range.start..last.end)) {
            *claim = Claim { context: claim.context.take(), ..Claim::quoted(longer) };
        }
    }
}

impl Picker<'_> {
    /// Adds a claim for each paragraph, item or row of the passage that has not been quoted. One that goes on from
    /// an earlier claim is joined to it.
    pub fn add_passage(&mut self, claims: &mut Vec<Claim>, passage: usize) {
        self.add_sentences(claims, self.ranked.corpus.passages[passage].sentences.clone());
    }

    /// Like [`Self::add_passage`], but leaves out the paragraphs that only happen to stand next to the answer. They
    /// would be padding, and may be none of the reader's business. The paragraph of the sentence `best` is shown
    /// whatever its words.
    pub fn add_what_bears(
        &mut self,
        claims: &mut Vec<Claim>,
        passage: usize,
        best: Option<usize>,
        rules: &Synthesis,
    ) {
        let ranked = self.ranked;
        let corpus = self.ranked.corpus;
        let entry = &corpus.passages[passage];
        // The file readers do not mark where a definition ends, so for a question of fact a matching term, unlike a
        // matching heading, is no reason to quote the whole passage.
        let is_fact = ranked.question.kind == QuestionKind::Fact;
        let is_headed = corpus.sentences[entry.sentences.clone()].iter().any(|sentence| {
            let term = if is_fact { None } else { sentence.term };
            let labels = ranked.in_label(sentence.heading) | ranked.in_label(term);
            ranked.coverage(&[(labels, 1.0)]) >= rules.bearing_heading
        });
        if is_headed && ranked.question.wants.is_none() {
            return self.add_passage(claims, passage);
        }
        let mut start = entry.sentences.start;
        let mut before_bears = false;
        // Items that have no lead-in or order, such as those of a change log, are each a matter of their own.
        let has_lead_in =
            entry.sentences.clone().any(|number| corpus.sentences[number].ending == Ending::LeadIn);
        let is_one_list = has_lead_in || ranked.question.kind == QuestionKind::HowTo;
        while start < entry.sentences.end {
            let end = (start + 1..entry.sentences.end)
                .find(|next| !(self.goes_on(*next) || (is_one_list && self.is_listed(*next))))
                .unwrap_or(entry.sentences.end);
            let found =
                corpus.sentences[start..end].iter().map(|sentence| (ranked.found(&sentence.words), 1.0));
            let has_enough = (start..end).any(|number| self.used.contains(&number))
                || ranked.coverage(&found.collect::<Vec<_>>()) >= rules.bearing;
            let is_attached = match corpus.part_kind(start) {
                PartKind::Code => true,
                PartKind::Item => is_one_list,
                _ => standalone::needs_context(corpus, start),
            };
            before_bears = has_enough
                || best.is_some_and(|best| (start..end).contains(&best))
                || (is_attached && before_bears);
            if before_bears {
                self.add_sentences(claims, start..end);
            }
            start = end;
        }
    }

    /// Whether it is an item that follows another, or its list's lead-in.
    fn is_listed(&self, number: usize) -> bool {
        let corpus = self.ranked.corpus;
        corpus.part_kind(number) == PartKind::Item
            && (corpus.part_kind(number - 1) != PartKind::Paragraph
                || corpus.sentences[number - 1].ending == Ending::LeadIn)
    }

    /// The paragraph or item of one sentence, and any code that it announces.
    pub fn add_paragraph(&mut self, claims: &mut Vec<Claim>, sentence: usize) {
        let corpus = self.ranked.corpus;
        let all = corpus.passages[corpus.sentences[sentence].passage].sentences.clone();
        let start =
            (all.start + 1..=sentence).rev().find(|number| !self.goes_on(*number)).unwrap_or(all.start);
        let end = (sentence + 1..all.end).find(|number| !self.goes_on(*number)).unwrap_or(all.end);
        self.add_sentences(claims, start..end);
    }

    fn add_sentences(&mut self, claims: &mut Vec<Claim>, sentences: Range<usize>) {
        let mut start = sentences.start;
        while start < sentences.end {
            if !self.is_worth_showing(start) {
                start += 1;
                continue;
            }
            let mut end = start + 1;
            while end < sentences.end && self.goes_on(end) && self.is_worth_showing(end) {
                end += 1;
            }
            self.add_run(claims, start..end);
            start = end;
        }
    }

    fn is_worth_showing(&self, number: usize) -> bool {
        let corpus = self.ranked.corpus;
        let sentence = &corpus.sentences[number];
        if self.used.contains(&number) || sentence.ending == Ending::CutOff {
            return false;
        }
        let is_how_to = self.ranked.question.kind == QuestionKind::HowTo;
        match corpus.part_kind(number) {
            // Where code is not marked, a step ends in its command and so has no full stop.
            PartKind::Paragraph if is_how_to && sentence.ending == Ending::None => !self.repeats(number),
            // An item of two words is no statement, but its list is not whole without it.
            PartKind::Item | PartKind::Code => !self.was_said(number),
            // The rest of a table is seldom wanted.
            PartKind::TableRow => self.ranked.found(&sentence.words).any() != 0 && !self.was_said(number),
            _ => (sentence.quotable || sentence.ending == Ending::LeadIn) && !self.repeats(number),
        }
    }

    /// Whether it belongs in one quote with the sentence before: as part of its paragraph, or as the code that it announces.
    fn goes_on(&self, number: usize) -> bool {
        let corpus = self.ranked.corpus;
        let is_announced =
            corpus.part_kind(number) == PartKind::Code && corpus.part_kind(number - 1) == PartKind::Paragraph;
        is_announced || corpus.neighbour(number, -1).is_some()
    }

    fn add_run(&mut self, claims: &mut Vec<Claim>, run: Range<usize>) {
        let corpus = self.ranked.corpus;
        let first = &corpus.sentences[run.start];
        let end = corpus.sentences[run.end - 1].range.end;
        let source = &corpus.sources[first.source];
        let joint = corpus.neighbour(run.start, -1).map(|before| corpus.sentences[before].range.end);
        // The second of two steps must not be pushed down by the rest of the first one's paragraph.
        let closed = if self.ranked.has_two_steps { claims.len().saturating_sub(1) } else { 0 };
        let continued = claims[closed..].iter_mut().find(|claim| match claim.quotes.as_slice() {
            [only] => only.source() == source.id() && Some(only.range().end) == joint,
            _ => false,
        });
        if let Some(claim) = continued {
            let Some(quote) = source.quote(claim.quotes[0].range().start..end) else { return };
            *claim = Claim { context: claim.context.take(), ..Claim::quoted(quote) };
        } else {
            let Some(quote) = source.quote(first.range.start..end) else { return };
            let part = &source.document().parts[first.part];
            let context = match part.rank {
                Some(number) if part.kind == PartKind::Item => Some(number.to_string()),
                _ if part.kind == PartKind::Item => None,
                _ => standalone::label(
                    self.ranked,
                    run.start..run.start + 1,
                    standalone::needs_context(corpus, run.start),
                ),
            };
            claims.push(Claim { context, ..Claim::quoted(quote) });
        }
        self.note(run);
    }

    /// Whether another source's very same words have been quoted.
    fn was_said(&self, number: usize) -> bool {
        let corpus = self.ranked.corpus;
        let source = corpus.sentences[number].source;
        self.used.iter().any(|other| {
            corpus.sentences[*other].source != source && corpus.text_of(*other) == corpus.text_of(number)
        })
    }
}
