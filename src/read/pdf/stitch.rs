//! Makes sentences whole that the end of a column or a page cut in two.

use super::hyphens::Hyphens;
use super::paragraphs::{Paragraph, is_same_size};
use crate::domain::PartKind;
use crate::read::marks;
use crate::read::typography::{ends_sentence, is_numbered};

/// How many footnotes, running lines and table rows may lie between the two halves.
const MAX_BETWEEN: usize = 60;

/// Moves the rest of each cut sentence back to where it began. What follows it stays on its page.
pub(super) fn mend_sentences(paragraphs: &mut [Paragraph], hyphens: &Hyphens) {
    for index in 0..paragraphs.len() {
        let (before, after) = paragraphs.split_at_mut(index + 1);
        let cut = &mut before[index];
        if let Some(rest) = continuation(cut, after) {
            let end = if rest.page == cut.page { rest.text.len() } else { first_sentence_end(&rest.text) };
            hyphens.join(&mut cut.text, &rest.text[..end]);
            rest.text.drain(..end);
        }
    }
}

fn continuation<'a>(cut: &Paragraph, after: &'a mut [Paragraph]) -> Option<&'a mut Paragraph> {
    let is_prose = |paragraph: &Paragraph| matches!(paragraph.kind, PartKind::Paragraph | PartKind::Item);
    if !is_prose(cut) || cut.text.is_empty() || ends_sentence(&cut.text) || is_caption(&cut.text) {
        return None;
    }
    let mut passed_column = false;
    for next in after.iter_mut().take(MAX_BETWEEN).take_while(|next| next.page <= cut.page + 2) {
        if next.text == marks::PAGE {
            return None;
        }
        if !is_same_size(next.size, cut.size) || next.kind == PartKind::Apparatus || next.text.is_empty() {
            continue;
        }
        passed_column |= next.opens_column;
        if matches!(next.kind, PartKind::TableRow | PartKind::TableHead) || is_caption(&next.text) {
            continue;
        }
        let was_cut_off = cut.ends_full && cut.text.len() > 60 && !cut.text.ends_with(':');
        let runs_on = next.text.starts_with(char::is_lowercase)
            || (passed_column && was_cut_off && !is_numbered(&next.text));
        return (next.kind == PartKind::Paragraph && runs_on).then_some(next);
    }
    None
}

fn is_caption(text: &str) -> bool {
    let mut words = text.split(' ');
    let labels = ["figure", "fig.", "table", "tab.", "figura", "tabla", "abbildung", "tabelle"];
    words.next().is_some_and(|label| labels.iter().any(|known| label.eq_ignore_ascii_case(known)))
        && words.next().is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()))
        && !words.next().is_some_and(|word| word.starts_with(char::is_lowercase))
}

/// Errs towards a later end: moving too much is harmless, while cutting at "Dr." is not.
fn first_sentence_end(text: &str) -> usize {
    let mut ends = text.match_indices(['.', '。']).filter(|&(offset, stop)| {
        let word = text[..offset].rsplit(' ').next().unwrap_or_default();
        let is_whole_word = word.len() > 3 && !word.contains('.') && !word.starts_with(char::is_uppercase);
        let next = text[offset + stop.len()..].strip_prefix(' ');
        stop == "。" || (is_whole_word && next.is_some_and(|next| next.starts_with(char::is_uppercase)))
    });
    ends.next().map_or(text.len(), |(offset, stop)| offset + stop.len())
}
