//! What a claim must take from its sources letter for letter: quotations, names and identifiers.

use super::{Case, Objection};
use crate::text::words;
use crate::verify::statement::{Statement, Word, share};

const QUOTE_MARKS: [char; 6] = ['"', '“', '”', '„', '«', '»'];

pub fn quotations(case: &Case) -> Result<(), Objection> {
    // A quotation may be translated with the rest.
    if case.is_translated() {
        return Ok(());
    }
    let pieces: Vec<&str> = case.claim.text.split(QUOTE_MARKS).collect();
    // A quotation is every second piece, and needs a closing mark. An ellipsis or bracket marks an edit.
    let quoted = pieces[..pieces.len() - 1].iter().skip(1).step_by(2);
    let runs = quoted
        .filter(|quote| !is_a_title(quote))
        .flat_map(|quote| quote.split(['[', ']']).step_by(2))
        .flat_map(|run| run.split("..."))
        .flat_map(|run| run.split('…'));
    let mut pages = None;
    for run in runs {
        let pages: &String = pages.get_or_insert_with(|| {
            case.sources.iter().map(|source| plain(source.text) + &plain(source.about.text)).collect()
        });
        if !pages.contains(&plain(run)) {
            return Err(Objection::invented(format!("the words \"{}\" are not in the source", run.trim())));
        }
    }
    Ok(())
}

/// The title of a work is set in quotation marks too. It is checked as a name, which a source may shorten.
fn is_a_title(quote: &str) -> bool {
    let mut long_words = quote.split(' ').filter(|word| word.len() > 3).peekable();
    long_words.peek().is_some()
        && quote.contains(' ')
        && long_words.all(|word| word.starts_with(char::is_uppercase))
}

/// The words alone, in lower case.
pub fn plain(text: &str) -> String {
    let mut plain = String::new();
    for word in words::lowered(text) {
        if word.starts_with(words::is_ideograph) {
            plain += &word;
        } else {
            plain += &format!(" {} ", word.trim_end_matches("'s"));
        }
    }
    plain
}

/// To a model, `standby.signal` and `recovery.signal` are much the same.
pub fn identifiers(case: &Case) -> Result<(), Objection> {
    for word in case.claim.text.split_whitespace() {
        let word = word.trim_matches(|c: char| !c.is_alphanumeric()).trim_end_matches("'s");
        let is_dotted = word.split_once('.').is_some_and(|(name, ending)| {
            name.len() > 1
                && name.contains(char::is_alphabetic)
                && ending.len() > 1
                && ending.starts_with(char::is_lowercase)
        });
        if !word.is_ascii() || !(is_dotted || word.contains('_')) {
            continue;
        }
        let lowered = word.to_lowercase();
        let has_it = |text: &str| text.to_lowercase().contains(&lowered);
        if !case.sources.iter().any(|source| has_it(source.text) || has_it(source.about.text)) {
            return Err(Objection::unconfirmed(format!("the source does not mention {word}")));
        }
    }
    Ok(())
}

/// A source may shorten a name, so a name counts as missing only if all of it is, or if too many of the claim's name
/// words are. Names are translated too, so across languages the model alone judges them.
pub fn names(case: &Case) -> Result<(), Objection> {
    if case.is_translated() {
        return Ok(());
    }
    let is_absent = |word: &Word| !case.mentions(word);
    let mut names = sure_names(&case.claim);
    names.retain(|name| !is_respelt(case, name));
    let has_too_many = share(names.iter().copied().flatten(), is_absent) > case.rules.missing_names;
    match names.iter().find(|name| name.iter().all(is_absent) || (has_too_many && name.iter().any(is_absent)))
    {
        Some(name) => {
            Err(Objection::unconfirmed(format!("the name {} is not in the source", case.claim.spell(name))))
        }
        None => Ok(()),
    }
}

/// Its names, without the word that opens a sentence or follows a colon, since any word is capitalised there.
pub fn sure_names<'s>(statement: &'s Statement) -> Vec<&'s [Word]> {
    let mut names = Vec::new();
    for name in statement.names() {
        let before = statement.text[..name[0].range.start].trim_end_matches([' ', '"', '“', '(', '\n']);
        let opens = before.is_empty() || before.ends_with([':', '.', '!', '?', '|', '-', '–', '—']);
        let name = &name[usize::from(opens)..];
        if !name.is_empty() {
            names.push(name);
        }
    }
    names
}

/// Whether the source writes a name as one word or by its initials, or the claim gives it as an abbreviation in brackets.
fn is_respelt(case: &Case, name: &[Word]) -> bool {
    let spelling = case.claim.spell(name);
    let is_abbreviation =
        !spelling.contains(char::is_lowercase) && case.claim.text.contains(&format!("({spelling})"));
    let joined = spelling.replace([' ', '-'], "");
    let initials: String = spelling.chars().filter(|c| c.is_uppercase()).collect();
    let has = |text: &str| case.sources.iter().any(|source| source.text.contains(text));
    is_abbreviation || (name.len() > 1 && has(&joined)) || (name.len() > 2 && has(&initials))
}
