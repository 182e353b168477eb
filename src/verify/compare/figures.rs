//! Sets the numbers and dates of two statements against each other.

use std::cmp::Ordering;

use super::super::statement::Statement;
use super::Kind;
use crate::text::quantity::Quantity;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Figures {
    /// None can be compared.
    None,
    /// Those that can be compared fit.
    Match,
    /// Two do not fit, and the words around them are the same.
    Clash(Kind),
    /// Two do not fit, but may be figures of different things.
    Differ(Kind),
    /// They are of another period, measure or event, or too many to pair.
    Apart,
}

pub fn compare(a: &Statement, b: &Statement) -> Figures {
    let (dates, numbers): (Vec<_>, Vec<_>) = a.clashes(b).partition(|(ours, _)| ours.is_date());
    if a.is_table() || b.is_table() || (!numbers.is_empty() && a.other_period(b)) {
        return Figures::Apart;
    }
    let (kind, mut clashes) = if numbers.is_empty() { (Kind::Date, dates) } else { (Kind::Number, numbers) };
    if clashes.is_empty() {
        let compared = a.quantities.iter().any(|ours| b.rivals(ours).next().is_some());
        return if compared { Figures::Match } else { Figures::None };
    }
    clashes.retain(|(ours, theirs)| !a.other_measure(ours, b, theirs));
    // A number with no unit is as often a label, an age or a score as an amount.
    let worded = |(ours, theirs): &(&Quantity, &Quantity)| !ours.is_bare() && !theirs.is_bare();
    let firm = |(ours, theirs): &(&Quantity, &Quantity)| {
        !(ours.is_ordinal() || (ours.is_bare() && theirs.is_bare())) && a.same_setting(ours, b, theirs)
    };
    // Among several candidates, the words alone cannot tell which is meant.
    let sole =
        |(ours, _): &&(&Quantity, &Quantity)| clashes.iter().filter(|(other, _)| other == ours).count() == 1;
    if clashes.is_empty() || (kind == Kind::Date && other_event(a, b)) {
        Figures::Apart
    } else if !a.other_names(b) && clashes.iter().filter(sole).any(firm) {
        Figures::Clash(kind)
    } else if clashes.iter().any(worded) {
        Figures::Differ(kind)
    } else {
        Figures::None
    }
}

/// The text of `a` with each figure replaced by its counterpart in `b`. A model cannot convert units and
/// takes any two numbers for a contradiction, so it is shown only figures that are spelled alike.
pub fn aligned(a: &Statement, b: &Statement) -> String {
    let mut text = String::new();
    let mut end = 0;
    for ours in &a.quantities {
        let clashing = a.clashes(b).filter(|(clashing, _)| *clashing == ours).map(|(_, theirs)| theirs);
        let distance =
            |theirs: &&Quantity| (theirs.is_bare() != ours.is_bare(), (theirs.value() - ours.value()).abs());
        let nearest =
            |x: &&Quantity, y: &&Quantity| distance(x).partial_cmp(&distance(y)).unwrap_or(Ordering::Equal);
        if let Some(theirs) = b.counterpart(ours).or_else(|| clashing.min_by(nearest)) {
            text.extend([&a.text[end..ours.range.start], &b.text[theirs.range.clone()]]);
            end = ours.range.end;
        }
    }
    text + &a.text[end..]
}

/// Whether each date follows a word that the other statement lacks: "opened in", "renovated in".
fn other_event(a: &Statement, b: &Statement) -> bool {
    let own_event = |ours: &Statement, theirs: &Statement| {
        ours.quantities.iter().filter(|quantity| quantity.is_date()).all(|date| {
            let before =
                ours.words.iter().rfind(|word| word.range.end <= date.range.start && !word.capitalised);
            before.is_some_and(|word| !theirs.has(word))
        })
    };
    own_event(a, b) && own_event(b, a)
}
