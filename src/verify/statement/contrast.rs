//! The ways in which two statements differ: in subject, period, measure, figure or polarity.

use super::senses::Senses;
use super::{Statement, Word};
use crate::text::quantity::Quantity;

/// This many content words on each side of a figure say what it is a figure of.
const NEIGHBOURS: usize = 2;
/// With more figures a statement is a table, and its words no longer say which is which.
const MOST_FIGURES: usize = 16;

impl Statement<'_> {
    /// Whether each opens with a name that the other does not mention. As any word is capitalised there,
    /// a lone one counts only if both go on alike.
    pub fn other_subject(&self, other: &Statement) -> bool {
        let (Some(ours), Some(theirs)) = (self.subject(), other.subject()) else { return false };
        let next = self.words.get(ours.len()).zip(other.words.get(theirs.len()));
        let parallel =
            next.is_some_and(|(ours, theirs)| other.has(ours) && self.has(theirs) || self.opposes(other));
        // "Altera Foods" is not "Borealis Foods", but "Ann Lee" may come up later as "Lee".
        let mentions = |by: &Statement, own: &[Word], name: &[Word]| {
            by.has(&name[0])
                || by.words[own.len()..]
                    .iter()
                    .any(|word| word.capitalised && name.last().is_some_and(|last| last.sense == word.sense))
        };
        !mentions(other, theirs, ours)
            && !mentions(self, ours, theirs)
            && (parallel || ours.len().min(theirs.len()) > 1)
    }

    /// Whether each has a name of which the other has no part.
    pub fn other_names(&self, other: &Statement) -> bool {
        let strange = |ours: &Statement, theirs: &Statement| {
            ours.names().any(|name| !name.iter().any(|word| theirs.has(word)))
        };
        strange(self, other) && strange(other, self)
    }

    /// Whether both are dated, and never alike.
    pub fn other_period(&self, other: &Statement) -> bool {
        let dates = self.quantities.iter().filter(|quantity| quantity.is_date());
        let mut pairs =
            dates.flat_map(|ours| other.rivals(ours).map(move |theirs| ours.compatible(theirs))).peekable();
        pairs.peek().is_some() && pairs.all(|alike| !alike)
    }

    /// Whether our figure is a length and theirs a height, or the like.
    pub fn other_measure(&self, ours: &Quantity, other: &Statement, theirs: &Quantity) -> bool {
        let measures = self.measure(ours).zip(other.measure(theirs));
        !ours.is_date()
            && self.lang == other.lang
            && measures.is_some_and(|(ours, theirs)| ours.sense != theirs.sense)
    }

    /// Whether the words around one of the two figures are all in the other statement.
    pub fn same_setting(&self, ours: &Quantity, other: &Statement, theirs: &Quantity) -> bool {
        let repeated = |from: &Statement, figure, to: &Statement| {
            let mut around = from
                .around(figure)
                .iter()
                .filter(|word| !word.capitalised && !word.sense.starts_with(char::is_numeric))
                .peekable();
            around.peek().is_some() && around.all(|word| to.has(word))
        };
        repeated(self, ours, other) || repeated(other, theirs, self)
    }

    pub fn is_table(&self) -> bool {
        self.quantities.len() > MOST_FIGURES
    }

    /// Our quantities that can be set against `quantity`.
    pub fn rivals<'s>(&'s self, quantity: &'s Quantity) -> impl Iterator<Item = &'s Quantity> {
        self.quantities.iter().filter(move |ours| ours.comparable(quantity))
    }

    /// Our nearest quantity that fits `figure`. Almost any number fits "under 200", so a limit is held
    /// only against the nearest one.
    pub fn counterpart<'s>(&'s self, figure: &'s Quantity) -> Option<&'s Quantity> {
        let distance = |ours: &Quantity| (ours.value() - figure.value()).abs();
        let candidates = self.rivals(figure).filter(|ours| figure.is_limit() || ours.compatible(figure));
        candidates.min_by(|x, y| distance(x).total_cmp(&distance(y))).filter(|ours| ours.compatible(figure))
    }

    /// Pairs of our figure and theirs, where neither has a match in the other statement.
    pub fn clashes<'s>(&'s self, other: &'s Statement) -> impl Iterator<Item = (&'s Quantity, &'s Quantity)> {
        let unmatched = |figure: &Quantity, within: &Statement| within.counterpart(figure).is_none();
        let prose = !self.is_table() && !other.is_table();
        let ours = self.quantities.iter().filter(move |ours| prose && unmatched(ours, other));
        ours.flat_map(move |ours| {
            other.rivals(ours).filter(move |theirs| unmatched(theirs, self)).map(move |theirs| (ours, theirs))
        })
    }

    /// Whether one denies what the other asserts, or asserts its opposite. "Does not raise" and
    /// "lowers" can both be true, so a denial and an opposite together are no reversal.
    pub fn reverses(&self, other: &Statement) -> bool {
        let (ours, theirs) = (self.denies(other), other.denies(self));
        if self.opposes(other) { !ours && !theirs } else { ours != theirs }
    }

    /// Whether each has a word that the other has only the opposite of.
    pub fn opposes(&self, other: &Statement) -> bool {
        self.words.iter().any(|word| other.has_opposite(word) && !other.has(word) && !self.has_opposite(word))
    }

    /// Whether it only supposes something that `other` asserts.
    pub fn hedges(&self, other: &Statement) -> bool {
        self.words.iter().any(|word| word.hedged && other.has(word))
            && !other.words.iter().any(|word| word.hedged)
    }

    /// The name that it opens with.
    pub fn subject(&self) -> Option<&[Word]> {
        self.names().next().filter(|name| self.words[0].range == name[0].range)
    }

    fn denies(&self, other: &Statement) -> bool {
        let asserted_too =
            |word: &Word| self.words.iter().any(|twin| !twin.denied && twin.sense == word.sense);
        self.words
            .iter()
            .any(|word| word.denied && (other.has(word) || other.has_opposite(word)) && !asserted_too(word))
    }

    fn around(&self, figure: &Quantity) -> &[Word] {
        let at = self.words.partition_point(|word| word.range.start < figure.range.start);
        &self.words[at.saturating_sub(NEIGHBOURS)..self.words.len().min(at + NEIGHBOURS)]
    }

    fn measure(&self, figure: &Quantity) -> Option<&Word> {
        let measures = self
            .around(figure)
            .iter()
            .filter(|word| !word.capitalised && Senses::of(self.lang).measures.contains(&word.sense));
        measures.min_by_key(|word| {
            word.range.end.abs_diff(figure.range.start).min(word.range.start.abs_diff(figure.range.end))
        })
    }
}
