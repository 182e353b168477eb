//! A figure must be in the source, and belong there to the claim's subject, period and measure.

use std::collections::BTreeSet;
use std::ops::Range;

use super::evidence::Evidence;
use super::terms::sure_names;
use super::{Case, Objection};
use crate::domain::{CELL_SEPARATOR, PartKind};
use crate::text::lexicon::{Lexicon, WordSet};
use crate::text::quantity::Quantity;
use crate::text::words;
use crate::verify::statement::{Lists, Statement, Token, Word, tokens};

/// A figure of the source, with what it is said of there.
struct Stated<'s> {
    evidence: Evidence<'s>,
    figure: &'s Quantity,
    /// The words of its clause, or of its row's label and its column's head.
    words: Vec<&'s Word>,
    dates: Vec<&'s Quantity>,
}

impl<'s> Stated<'s> {
    fn new(evidence: Evidence<'s>, figure: &'s Quantity) -> Self {
        let mut stated = Self { evidence, figure, words: Vec::new(), dates: Vec::new() };
        let own = evidence.statement();
        if let Some(head) = evidence.table_head() {
            let column = own.text[..figure.range.start].matches(CELL_SEPARATOR).count();
            stated.add(own, cell(own.text, 0));
            stated.add(own, cell(own.text, column));
            stated.add(head, cell(head.text, column));
        } else {
            stated.add(own, own.clause_at(figure.range.start));
        }
        stated
    }

    fn add(&mut self, statement: &'s Statement<'s>, range: Range<usize>) {
        self.words.extend(statement.words_in(&range));
        let is_its_date =
            |date: &&Quantity| date.is_date() && range.contains(&date.range.start) && *date != self.figure;
        self.dates.extend(statement.quantities.iter().filter(is_its_date));
    }

    fn spelling(&self) -> &str {
        &self.evidence.statement().text[self.figure.range.clone()]
    }

    /// Which of `words` are said of it, or stand in its heading.
    fn shares(&self, words: &[Word]) -> BTreeSet<usize> {
        let has = |word: &Word| {
            self.words.iter().any(|own| own.sense == word.sense)
                || self.evidence.heading().is_some_and(|heading| heading.has(word))
        };
        (0..words.len()).filter(|place| has(&words[*place])).collect()
    }

    /// Whether both it and the claim are dated, and never alike.
    fn is_of_other_period(&self, claim: &Statement) -> bool {
        let years = |dates: Vec<&'_ Quantity>| {
            dates.into_iter().filter(|date| date.year().is_some()).cloned().collect::<Vec<_>>()
        };
        let (ours, theirs) = (years(claim.quantities.iter().collect()), years(self.dates.clone()));
        let is_alike = ours.iter().any(|ours| theirs.iter().any(|theirs| ours.compatible(theirs)));
        !self.figure.is_date() && !ours.is_empty() && !theirs.is_empty() && !is_alike
    }
}

fn cell(row: &str, column: usize) -> Range<usize> {
    let mut cells = row.split(CELL_SEPARATOR);
    let start: usize = cells.by_ref().take(column).map(|cell| cell.len() + CELL_SEPARATOR.len()).sum();
    start..start + cells.next().map_or(0, str::len)
}

/// Of several objections, one that makes the claim false comes first.
pub fn check(case: &Case) -> Result<(), Objection> {
    let objections = case.claim.quantities.iter().filter_map(|figure| check_one(case, figure).err());
    objections.min_by_key(|objection| !objection.is_false).map_or(Ok(()), Err)
}

fn check_one(case: &Case, figure: &Quantity) -> Result<(), Objection> {
    let spelling = &case.claim.text[figure.range.clone()];
    let is_in_words = !spelling.contains(char::is_numeric);
    let mut holders = Vec::new();
    let mut rivals = Vec::new();
    for evidence in &case.all {
        let own = evidence.statement();
        for stated in &own.quantities {
            if stated.backs(figure) {
                holders.push(Stated::new(*evidence, stated));
            } else if case.is_chosen(evidence) && is_rival(case, figure, own, stated) {
                rivals.push(Stated::new(*evidence, stated));
            }
        }
    }
    // "First" and "both ... two" are often put in other words, so they are left to the check of meaning.
    let is_loose =
        is_in_words && (figure.is_ordinal() || (figure.value() <= 2. && figure.dimension() == "count"));
    let is_in_a_title = case
        .sources
        .iter()
        .flat_map(|source| &source.about.quantities)
        .any(|stated| stated.is_date() && stated.backs(figure));
    if (is_loose && (!holders.is_empty() || rivals.is_empty())) || is_in_a_title {
        return Ok(());
    } else if !holders.is_empty() {
        return belongs(case, figure, &holders, &rivals);
    } else if is_stated_otherwise(case, figure) {
        return Ok(());
    }
    if let Some(rival) = rivals.iter().find(|rival| is_of_the_same_thing(case, figure, rival)) {
        Err(Objection::contradicted(format!("the source says {}, not {spelling}", rival.spelling())))
    } else if is_loose || (is_in_words && figure.dimension() == "percent" && rivals.is_empty()) {
        // "A quarter" may be worked out from "3 of 12".
        Ok(())
    } else if is_in_words && figure.counts() && figure.value() <= 10. {
        // "Three countries" may only count those that the source lists.
        Err(Objection::unconfirmed(format!("the source does not count {spelling}")))
    } else {
        let kind = if figure.is_date() { "date" } else { "figure" };
        Err(Objection::invented(format!("the {kind} {spelling} is not in the source")))
    }
}

/// Whether it is another figure of the same sort, which the claim does not use itself.
fn is_rival(case: &Case, figure: &Quantity, statement: &Statement, stated: &Quantity) -> bool {
    let clause = case.claim.clause_at(figure.range.start);
    let mut beside = case.claim.quantities.iter().filter(|other| clause.contains(&other.range.start));
    stated.comparable(figure)
        && !stated.compatible(figure)
        && !case.claim.other_measure(figure, statement, stated)
        && !beside.any(|other| stated.backs(other))
}

/// Whether the source has the figure in another way: in two parts, in a title or a date of publication, or within
/// code, where `port=5432` is not read as a figure.
fn is_stated_otherwise(case: &Case, figure: &Quantity) -> bool {
    let is_stated = |part: &Quantity| {
        let everything =
            case.all.iter().map(Evidence::statement).chain(case.sources.iter().map(|source| &source.about));
        everything.flat_map(|statement| &statement.quantities).any(|stated| stated.backs(part))
    };
    let spelling = &case.claim.text[figure.range.clone()];
    let digits = |text: &'_ str| -> Vec<String> {
        text.split(|c: char| !c.is_ascii_digit() && c != '.')
            .map(|run| run.trim_matches('.').to_owned())
            .filter(|run| !run.is_empty())
            .collect()
    };
    let is_in_code = |evidence: &Evidence| {
        let text = evidence.statement().text;
        let is_code =
            evidence.sentence().kind == PartKind::Code || text.contains(['=', '`']) || text.contains(" --");
        is_code && digits(spelling).first().is_some_and(|own| digits(text).contains(own))
    };
    is_stated(figure)
        || figure.parts().is_some_and(|parts| parts.iter().all(is_stated))
        || case.chosen.iter().any(is_in_code)
}

/// Whether the source would back the claim if the claim had the rival's figure instead.
fn is_of_the_same_thing(case: &Case, figure: &Quantity, rival: &Stated) -> bool {
    let claim = &case.claim;
    if rival.is_of_other_period(claim)
        || (!figure.is_date() && claim.other_period(rival.evidence.statement()) && rival.dates.is_empty())
    {
        return false;
    }
    let words = claim.words_in(&claim.clause_at(figure.range.start));
    let is_light =
        |word: &Word| Lexicon::of(claim.lang).light.has(&words::lower(&claim.text[word.range.clone()]));
    let is_said = |word: &Word| {
        rival.evidence.has_in_context(word) || rival.evidence.source.about.has(word) || is_light(word)
    };
    let shares_setting = rival.evidence.table_head().is_some() || !rival.shares(words).is_empty();
    if claim.words.iter().all(is_said) && shares_setting && !figure.is_bare() {
        return true;
    }
    let amended = format!(
        "{}{}{}",
        &claim.text[..figure.range.start],
        rival.spelling(),
        &claim.text[figure.range.end..]
    );
    case.chosen.first().is_some_and(|best| best.place() == rival.evidence.place())
        && case.judge(&amended).is_some_and(|judgement| judgement.entail >= case.rules.refutation)
}

/// One passage that has the figure must say it of the claim's subject, period and measure.
fn belongs(case: &Case, figure: &Quantity, holders: &[Stated], rivals: &[Stated]) -> Result<(), Objection> {
    let mut first = None;
    for holder in holders {
        match misplaced(case, figure, holder, rivals) {
            Some(objection) => first = first.or(Some(objection)),
            None => return Ok(()),
        }
    }
    first.map_or(Ok(()), Err)
}

fn misplaced(case: &Case, figure: &Quantity, holder: &Stated, rivals: &[Stated]) -> Option<Objection> {
    let claim = &case.claim;
    let own = holder.evidence.statement();
    let spelling = &claim.text[figure.range.clone()];
    let clause = claim.clause_at(figure.range.start);
    let words = claim.words_in(&clause);
    let shared = holder.shares(words);
    let is_other_period = holder.is_of_other_period(claim);
    let is_dated_alike =
        !is_other_period && holder.dates.iter().any(|date| claim.counterpart(date).is_some());
    let heading = holder.evidence.heading().into_iter().flat_map(|heading| &heading.words);
    let is_of_something_else = holder.words.iter().copied().chain(heading).any(|word| !claim.has(word));
    for rival in rivals.iter().filter(|rival| !rival.is_of_other_period(claim)) {
        let theirs = rival.shares(words);
        let is_dated_as_well =
            !is_dated_alike || rival.dates.iter().any(|date| claim.counterpart(date).is_some());
        let is_anothers = rival.evidence.place() != holder.evidence.place()
            && rival
                .evidence
                .statement()
                .words
                .iter()
                .any(|word| word.capitalised && word.range.start > 0 && !claim.has(word));
        let fits_better = is_of_something_else
            && !(is_anothers && holder.words.iter().any(|word| word.capitalised && claim.has(word)))
            && is_dated_as_well
            && theirs.len() > shared.len()
            && 2 * theirs.len() > words.len();
        if !theirs.is_superset(&shared) || !(fits_better || is_other_period) {
            continue;
        }
        let reason =
            format!("the source gives {spelling} for something else, and {} for this", rival.spelling());
        let is_sure = claim.words.iter().all(|word| rival.evidence.has_in_context(word))
            && rival.evidence.source.lang == claim.lang
            && !figure.is_date();
        return Some(if is_sure { Objection::contradicted(reason) } else { Objection::unconfirmed(reason) });
    }
    let reason = if is_other_period {
        "for another period"
    } else if claim.other_measure(figure, own, holder.figure)
        || lead(claim, figure)
            .is_some_and(|ours| lead(own, holder.figure).is_some_and(|theirs| ours.differs_from(&theirs)))
    {
        "for something else"
    } else if is_credited_elsewhere(case, &clause, holder) {
        "in a passage about somebody else"
    } else {
        return None;
    };
    Some(Objection::unconfirmed(format!("the source gives {spelling} {reason}")))
}

/// The two words before a figure.
struct Lead {
    verb: String,
    preposition: String,
}

impl Lead {
    /// "Rose by 5%" is not "rose to 5%".
    fn differs_from(&self, other: &Self) -> bool {
        self.verb == other.verb
            && matches!((self.preposition.as_str(), other.preposition.as_str()), ("by", "to") | ("to", "by"))
    }
}

fn lead(statement: &Statement, figure: &Quantity) -> Option<Lead> {
    let mut before = statement.text[..figure.range.start].split_whitespace().rev();
    Some(Lead { preposition: before.next()?.to_lowercase(), verb: before.next()?.to_lowercase() })
}

/// Whether the names beside the figure are all from another source than the figure.
fn is_credited_elsewhere(case: &Case, clause: &Range<usize>, holder: &Stated) -> bool {
    let claim = &case.claim;
    // An opening word is a name if no source writes it in lower case.
    let is_name = |word: &&Word| {
        let lowered = words::lower(&claim.text[word.range.clone()]);
        word.capitalised && !case.sources.iter().any(|source| source.text.contains(&lowered))
    };
    let mut names: Vec<&Word> = claim.words_in(clause).iter().filter(is_name).collect();
    if names.is_empty() {
        names = sure_names(claim).into_iter().flatten().collect();
    }
    names.retain(|word| case.mentions(word));
    let source = holder.evidence.source;
    let has = |word: &&Word| {
        source.about.has(word) || source.sentences.iter().any(|sentence| sentence.statement.has(word))
    };
    !names.is_empty() && !names.iter().any(has)
}

/// The claim with each measure spelt as its source spells it, since the model cannot convert units.
pub fn as_in_source(case: &Case) -> String {
    let mut text = String::new();
    let mut end = 0;
    let is_measure =
        |figure: &Quantity| !["date", "count", "ordinal"].contains(&figure.dimension()) && !figure.is_limit();
    for ours in case.claim.quantities.iter().filter(|figure| is_measure(figure)) {
        let mut spellings = Vec::new();
        for sentence in case.chosen.iter().map(Evidence::statement) {
            let backing =
                sentence.quantities.iter().filter(|stated| is_measure(stated) && stated.backs(ours));
            spellings.extend(backing.map(|stated| &sentence.text[stated.range.clone()]));
        }
        if let Some(spelling) = spellings.first()
            && !spellings.contains(&&case.claim.text[ours.range.clone()])
        {
            text.extend([&case.claim.text[end..ours.range.start], spelling]);
            end = ours.range.end;
        }
    }
    text + &case.claim.text[end..]
}

/// "Two cups a day" is not "two cups a week", nor is "halved" "doubled".
pub fn rates(case: &Case) -> Result<(), Objection> {
    if case.is_translated() {
        return Ok(());
    }
    let ours = tokens(case.claim.text);
    let theirs: Vec<_> = case.chosen.iter().flat_map(|evidence| tokens(evidence.statement().text)).collect();
    let has = |all: &[Token], group: &WordSet| {
        all.iter().any(|token| group.has(token.text.trim_end_matches('s')) || group.has(&token.text))
    };
    for line in &Lists::of(case.claim.lang).exclusive {
        let is_only_ours = line.iter().any(|group| has(&ours, group) && !has(&theirs, group));
        let best = case.chosen.first().map(|best| tokens(best.statement().text)).unwrap_or_default();
        if is_only_ours && line.iter().any(|group| has(&best, group) && !has(&ours, group)) {
            return Err(Objection::unconfirmed("the source gives another period or multiple"));
        }
    }
    Ok(())
}
