//! Which sources speak independently of each other.

use std::collections::HashMap;
use std::path::Path;

use super::{Corpus, threads};
use crate::domain::{Format, Origin, Source};

/// For each source, its voice: the index of the first source that it is not independent of. A copy shares the voice
/// of its original, and so do the pages of one site or manual, and the messages of one thread.
pub fn voices(corpus: &Corpus, originals: &[usize]) -> Vec<usize> {
    let mut firsts: HashMap<String, usize> = HashMap::new();
    // A page's plain-text twin belongs to the page's manual, whichever of them is the original.
    let mut wholes: HashMap<usize, String> = HashMap::new();
    let are_files =
        |a: usize, b: usize| [a, b].iter().all(|place| *corpus.sources[*place].origin() == Origin::File);
    for (source, original) in originals.iter().copied().enumerate() {
        match whole_of(&corpus.sources[source]) {
            Some(whole) if source == original => {
                wholes.insert(original, whole);
            }
            Some(whole) if are_files(source, original) => {
                wholes.entry(original).or_insert(whole);
            }
            _ => {}
        }
    }
    let voice = |original: &usize| match wholes.get(original).cloned() {
        Some(whole) => *firsts.entry(whole).or_insert(*original),
        None => *original,
    };
    originals.iter().map(voice).collect()
}

/// A name for the site, manual or thread that the source is a part of.
fn whole_of(source: &Source) -> Option<String> {
    let document = source.document();
    // A paper speaks for its authors, whoever hosts it.
    if document.doi.is_some() {
        return None;
    }
    match source.origin() {
        Origin::Page => source.site(),
        Origin::File if document.format == Format::Mail => document.title.as_deref().map(threads::subject),
        Origin::File => {
            let site = document.site.as_ref()?;
            if !site.ends_with('/') {
                return Some(site.clone());
            }
            let top = Path::new(source.uri()).ancestors().nth(1 + site.matches("..").count())?;
            Some(top.display().to_string())
        }
        _ => None,
    }
}
