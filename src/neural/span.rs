//! Which words of a passage answer a question?

use std::ops::Range;
use std::path::Path;

use super::encoder::Encoder;
use super::{Error, catalog};
use crate::text::Span;

/// Longer spans are sentences, not short answers.
const MAX_ANSWER_TOKENS: usize = 30;

/// An extractive question-answering model.
pub struct SpanFinder(Encoder);

impl SpanFinder {
    /// Reads nothing from the `models` folder until the first call.
    pub fn new(models: &Path) -> Self {
        Self(Encoder::new(&catalog::SPAN, models))
    }

    /// `None` only for a blank passage. The end of a very long passage is not read.
    pub fn find(&self, question: &str, passage: &str) -> Result<Option<Span>, Error> {
        let (encoding, logits) = self.0.run(question, Some(passage))?;
        let (starts, ends) = logits.split_at(logits.len() / 2);
        let tokens: Vec<Token> = (encoding.get_sequence_ids().into_iter())
            .zip(encoding.get_offsets())
            .zip(starts.iter().zip(ends))
            .filter(|((sequence, _), _)| *sequence == Some(1))
            .filter_map(|((_, &(from, to)), (&start, &end))| {
                let range = trimmed(passage, from..to)?;
                Some(Token { range, start, end })
            })
            .collect();
        // The model says "no answer" by pointing at the first token.
        let Some((start, end)) = starts.first().zip(ends.first()) else { return Ok(None) };
        Ok(best(&tokens, start + end))
    }
}

/// A token of the passage, with its logits for starting and for ending the answer.
struct Token {
    range: Range<usize>,
    start: f32,
    end: f32,
}

fn best(tokens: &[Token], no_answer: f32) -> Option<Span> {
    let spans = tokens.iter().enumerate().flat_map(|(at, first)| {
        let lasts = tokens[at..].iter().take(MAX_ANSWER_TOKENS);
        lasts.map(|last| (first.range.start..last.range.end, first.start + last.end))
    });
    let (range, logit) = spans.max_by(|a, b| a.1.total_cmp(&b.1))?;
    let all = log_sum_exp(tokens.iter().map(|token| token.start))
        + log_sum_exp(tokens.iter().map(|token| token.end));
    Some(Span { range, margin: logit - no_answer, probability: (logit - all).exp().min(1.) })
}

fn log_sum_exp(logits: impl Iterator<Item = f32> + Clone) -> f32 {
    let highest = logits.clone().fold(f32::MIN, f32::max);
    highest + logits.map(|logit| (logit - highest).exp()).sum::<f32>().ln()
}

/// Widens to whole characters, as a token can be a part of one, and drops surrounding space.
fn trimmed(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let end = text.ceil_char_boundary(range.end);
    let rest = text.get(text.floor_char_boundary(range.start)..end)?.trim_start();
    let start = end - rest.len();
    (!rest.is_empty()).then(|| start..start + rest.trim_end().len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_never_ends_before_it_starts() {
        let token = |range, start, end| Token { range, start, end };
        let tokens = [token(0..1, 0., 9.), token(2..3, 8., 1.), token(4..5, 0., 2.)];
        assert_eq!(best(&tokens, 0.).unwrap().range, 2..5);
    }

    #[test]
    fn the_probability_is_that_of_the_start_times_that_of_the_end() {
        let tokens = [0..1, 2..3].map(|range| Token { range, start: 500., end: -3. });
        assert!((best(&tokens, 0.).unwrap().probability - 0.25).abs() < 1e-3);
    }

    #[test]
    fn ranges_hold_whole_characters_and_no_space() {
        assert_eq!(trimmed("a é b", 1..3), Some(2..4));
        assert_eq!(trimmed("a  b", 1..3), None);
        assert_eq!(trimmed("a", 5..9), None);
    }
}
