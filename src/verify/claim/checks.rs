//! What rules can check of a claim: quoted words, figures, names, polarity and wording.

use super::super::statement::{Statement, Word, share};
use super::passages::Passage;
use super::{Cited, Objection};
use crate::config::Judging;
use crate::text::quantity::Quantity;
use crate::text::words;

const QUOTE_MARKS: [char; 6] = ['"', '“', '”', '„', '«', '»'];

/// The checks that no model may overrule.
pub fn details(
    claim: &Statement,
    source: &Cited,
    chosen: &[&Passage],
    rules: &Judging,
) -> Result<(), Objection> {
    let best = chosen.first().map(|passage| &passage.statement);
    quotations(claim, source)?;
    let objections =
        claim.quantities.iter().filter_map(|quantity| figure(quantity, claim, source, best, rules).err());
    objections.min_by_key(|objection| !objection.is_false).map_or(Ok(()), Err)?;
    names(claim, source, rules)?;
    actor(claim, chosen)?;
    let reversed =
        best.is_some_and(|best| claim.reverses(best) && claim.share_in(best) >= rules.same_statement);
    // Of two facts that are set against each other, one is bound to look like the opposite.
    let has_contrast = [" but ", " whereas ", " while "].iter().any(|turn| claim.text.contains(turn));
    match (reversed, has_contrast) {
        (true, false) => Err(Objection::contradicted("the source says the opposite")),
        (true, true) => Err(Objection::unconfirmed("the nearest passage may say the opposite")),
        _ => Ok(()),
    }
}

/// Stands in for the model. `may_lack` is how many of the claim's words the passages need not have.
pub fn wording(
    claim: &Statement,
    chosen: &[&Passage],
    may_lack: f32,
    rules: &Judging,
) -> Result<(), Objection> {
    let statements = || chosen.iter().map(|passage| &passage.statement);
    let missing = |word: &&Word| !statements().any(|passage| passage.has(word));
    if claim.words.iter().filter(missing).count() as f32 > may_lack {
        let word = claim.words.iter().find(missing).map_or("", |word| &claim.text[word.range.clone()]);
        return Err(Objection::unconfirmed(format!("the nearest passage does not mention \"{word}\"")));
    }
    // A long first fact must not carry a second one.
    let joined = |a: &Word, b: &Word| !claim.turns_between(a, b);
    if let Some(fact) =
        claim.words.chunk_by(joined).find(|fact| fact.len() > 1 && fact.iter().all(|word| missing(&word)))
    {
        return Err(Objection::unconfirmed(format!(
            "the nearest passage does not mention \"{}\"",
            claim.spell(fact)
        )));
    }
    if let Some((best, name)) = statements().next().and_then(|best| Some((best, stand_in(claim, best)?))) {
        return Err(Objection::unconfirmed(format!("the nearest passage says this of {}", best.spell(name))));
    }
    let unshared_denial = claim.words.iter().any(|word| word.denied)
        && !statements().flat_map(|passage| &passage.words).any(|word| word.denied);
    match statements().next() {
        Some(best)
            if unshared_denial || (claim.reverses(best) && claim.share_in(best) >= rules.same_figure) =>
        {
            Err(Objection::unconfirmed("the nearest passage may say the opposite"))
        }
        Some(best) if best.hedges(claim) => Err(Objection::unconfirmed("the source is less certain")),
        _ => Ok(()),
    }
}

/// A name that has the place of one of the claim's: "the Varde plant" for "the Norvik plant".
fn stand_in<'s>(claim: &Statement, passage: &'s Statement) -> Option<&'s [Word]> {
    claim.deeds().find_map(|(ours, deed)| {
        let doers = || passage.deeds().filter(|(_, theirs)| theirs.sense == deed.sense).map(|(name, _)| name);
        let same = |theirs: &[Word]| theirs.iter().any(|word| ours.iter().any(|own| own.sense == word.sense));
        doers().next().filter(|_| !doers().any(same))
    })
}

fn quotations(claim: &Statement, source: &Cited) -> Result<(), Objection> {
    let plain = |text: &str| {
        let spaced = |word: String| {
            if word.starts_with(words::is_ideograph) {
                word
            } else {
                format!(" {} ", word.trim_end_matches("'s"))
            }
        };
        words::split(text).map(|word| spaced(words::lower(&text[word]))).collect::<String>()
    };
    let pieces: Vec<_> = claim.text.split(QUOTE_MARKS).collect();
    // A quotation is every second piece, and needs a closing mark. An ellipsis or bracket marks an edit.
    let quoted = pieces[..pieces.len() - 1].iter().skip(1).step_by(2);
    let mut runs = quoted
        .flat_map(|quote| quote.split(['[', ']']).step_by(2))
        .flat_map(|run| run.split("..."))
        .flat_map(|run| run.split('…'));
    let mut page = None;
    let absent = runs.find(|run| !page.get_or_insert_with(|| plain(source.text)).contains(&plain(run)));
    absent.map_or(Ok(()), |run| {
        Err(Objection::invented(format!("the words \"{}\" are not in the source", run.trim())))
    })
}

fn figure(
    figure: &Quantity,
    claim: &Statement,
    source: &Cited,
    best: Option<&Statement>,
    rules: &Judging,
) -> Result<(), Objection> {
    let backing = |part: &Quantity| {
        let sentences = source.sentences.iter().map(|passage| &passage.statement);
        let fits = |found: &Statement, stated: &Quantity| {
            stated.backs(part)
                && !claim.other_measure(figure, found, stated)
                && !is_change_for_level([(claim, figure), (found, stated)])
        };
        sentences.into_iter().any(|found| found.quantities.iter().any(|stated| fits(found, stated)))
    };
    let words = &claim.text[figure.range.clone()];
    // "First" and "both ... two" are often put in other words, so they are left to the check of meaning.
    let loose = !words.contains(char::is_numeric) && (figure.is_ordinal() || figure.value() <= 2.);
    let rival = best
        .filter(|best| {
            claim.share_in(best) >= rules.same_statement && (figure.is_date() || !claim.other_period(best))
        })
        .and_then(|best| {
            let clashes = |&(ours, theirs): &(&Quantity, &Quantity)| {
                ours == figure
                    && claim.same_setting(ours, best, theirs)
                    && !claim.other_measure(ours, best, theirs)
            };
            let (_, theirs) = claim.clashes(best).find(clashes)?;
            Some(&best.text[theirs.range.clone()])
        });
    let stated = backing(figure) || figure.parts().is_some_and(|parts| parts.iter().all(backing));
    match rival {
        Some(rival) if !stated => {
            Err(Objection::contradicted(format!("the source says {rival}, not {words}")))
        }
        Some(rival) if !figure.is_date() => {
            Err(Objection::unconfirmed(format!("the nearest passage says {rival}, not {words}")))
        }
        _ if stated || loose => Ok(()),
        _ if source
            .sentences
            .iter()
            .flat_map(|passage| &passage.statement.quantities)
            .any(|stated| stated.backs(figure)) =>
        {
            Err(Objection::unconfirmed(format!("the source gives {words} for something else")))
        }
        // "Three countries" may only count those that the source lists.
        _ if !words.contains(char::is_numeric) && figure.counts() && figure.value() <= 10. => {
            Err(Objection::unconfirmed(format!("the source does not count {words}")))
        }
        _ => Err(Objection::invented(format!(
            "the {} {words} is not in the source",
            if figure.is_date() { "date" } else { "figure" }
        ))),
    }
}

/// "Rose by 5%" is not "rose to 5%".
fn is_change_for_level(both: [(&Statement, &Quantity); 2]) -> bool {
    let lead = |(statement, figure): (&Statement, &Quantity)| {
        let mut before = statement.text[..figure.range.start].split_whitespace().rev();
        Some((before.next()?.to_lowercase(), before.next()?.to_lowercase()))
    };
    let [Some((ours, our_verb)), Some((theirs, their_verb))] = both.map(lead) else { return false };
    matches!((ours.as_str(), theirs.as_str()), ("by", "to") | ("to", "by")) && our_verb == their_verb
}

/// A source may shorten a name, so a name counts as missing only if all of it is, or if too many of the
/// claim's name words are.
fn names(claim: &Statement, source: &Cited, rules: &Judging) -> Result<(), Objection> {
    let absent = |word: &Word| !source.sentences.iter().any(|passage| passage.statement.has(word));
    // Any word is capitalised at the start of a sentence.
    let names: Vec<_> = claim.names().filter(|name| name.len() > 1 || name[0].range.start > 0).collect();
    let names: Vec<_> = names.into_iter().filter(|name| !respelled(claim, name, source)).collect();
    let too_many = share(names.iter().copied().flatten(), absent) > rules.missing_names;
    let missing = names.iter().find(|name| name.iter().all(absent) || (too_many && name.iter().any(absent)));
    missing.map_or(Ok(()), |name| {
        Err(Objection::unconfirmed(format!("the name {} is not in the source", claim.spell(name))))
    })
}

/// Whether the source writes a name as one word, or the claim gives it as an abbreviation in brackets.
fn respelled(claim: &Statement, name: &[Word], source: &Cited) -> bool {
    let spelling = claim.spell(name);
    let abbreviation =
        !spelling.contains(char::is_lowercase) && claim.text.contains(&format!("({spelling})"));
    abbreviation || (name.len() > 1 && source.text.contains(&spelling.replace([' ', '-'], "")))
}

/// Objects if the passages give the claim's verb only to someone else.
fn actor(claim: &Statement, chosen: &[&Passage]) -> Result<(), Objection> {
    let Some((subject, verb)) =
        claim.deeds().next().filter(|(name, _)| name[0].range == claim.words[0].range)
    else {
        return Ok(());
    };
    let mut other = None;
    for found in chosen.iter().map(|passage| &passage.statement).filter(|found| found.has(verb)) {
        let actor = found.deeds().find(|(_, deed)| deed.sense == verb.sense).map(|(name, _)| name);
        let stranger = actor.filter(|name| {
            !found.has(&subject[0]) && !claim.has(&name[0]) && (name.len() > 1 || name[0].range.start > 0)
        });
        let Some(name) = stranger else { return Ok(()) };
        other.get_or_insert(found.spell(name));
    }
    other.map_or(Ok(()), |name| Err(Objection::unconfirmed(format!("the source says this of {name}"))))
}
