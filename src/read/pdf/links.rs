//! A PDF's clickable links. Each is only an area of its page, so its words are looked for again in the finished text.

use hayro_interpret::kurbo::{Point, Rect};
use unicode_normalization::UnicodeNormalization;

use super::drawing::Letter;
use crate::domain::{Document, Link, LinkTarget};

/// How many letters before a link are matched with it, to tell it from the same words elsewhere on its page.
const CONTEXT: usize = 16;

pub(super) struct Clickable {
    address: String,
    words: Vec<char>,
    before: Vec<char>,
}

/// A letter or digit of the text, and its bytes there.
struct Placed {
    letter: char,
    start: usize,
    end: usize,
}

/// Spaces, hyphens and raised digits all change on the way to the text, so only plain letters and digits are compared.
fn plain(text: &str) -> impl Iterator<Item = char> {
    text.nfkd().filter(|c| c.is_alphanumeric())
}

impl Clickable {
    /// A link over no letters, as over an icon, is placed after the letter to its left.
    pub fn new(address: String, area: Rect, letters: &[Letter]) -> Option<Self> {
        let middle =
            |letter: &Letter| Point::new(letter.middle().into(), (letter.y - letter.size * 0.3).into());
        let is_within = |letter: &&Letter| area.contains(middle(letter));
        let is_left_of_it =
            |letter: &Letter| (area.y0..area.y1).contains(&middle(letter).y) && middle(letter).x < area.x0;
        let first = letters
            .iter()
            .position(|letter| is_within(&letter))
            .or_else(|| Some(letters.iter().rposition(is_left_of_it)? + 1))?;
        let spell = |letters: &[&Letter]| {
            letters.iter().flat_map(|letter| plain(&letter.text)).collect::<Vec<char>>()
        };
        let words = spell(&letters[first..].iter().take_while(is_within).collect::<Vec<_>>());
        let before = spell(&letters[first.saturating_sub(CONTEXT)..first].iter().collect::<Vec<_>>());
        Some(Self { address, words, before })
    }
}

/// `pages` has the links of each page.
pub(super) fn add(document: &mut Document, pages: Vec<Vec<Clickable>>) {
    for (page, links) in (1..).zip(pages).filter(|(_, links)| !links.is_empty()) {
        let letters = letters_of(document, page);
        let mut taken = Vec::new();
        for link in links {
            let find = |context: usize| {
                let context = &link.before[link.before.len().saturating_sub(context)..];
                let wanted = [context, &link.words].concat();
                let is_it = |run: &[Placed]| run.iter().map(|placed| &placed.letter).eq(&wanted);
                let runs = letters.windows(wanted.len().max(1)).enumerate().filter(|(_, run)| is_it(run));
                runs.map(|(at, _)| at + context.len()).find(|at| link.words.is_empty() || !taken.contains(at))
            };
            // At the top of a column, the letters that were drawn before it stand somewhere else.
            let Some(at) = find(CONTEXT).or_else(|| find(CONTEXT / 4)).or_else(|| find(0)) else { continue };
            taken.push(at);
            let end = letters[at + link.words.len() - 1].end;
            let start = if link.words.is_empty() { end } else { letters[at].start };
            document.links.push(Link { start, end, target: LinkTarget::Address(link.address) });
        }
    }
    document.links.sort_by_key(|link| link.start);
    document.links.dedup_by(|next, first| next.start < first.end);
}

/// The letters of a page, after those of the last paragraph of the page before, which may run on into it.
fn letters_of(document: &Document, page: u32) -> Vec<Placed> {
    let first =
        document.parts.iter().position(|part| part.page >= Some(page)).unwrap_or(document.parts.len());
    let is_text = |part: &crate::domain::Part| part.kind != crate::domain::PartKind::Apparatus;
    let first = document.parts[..first].iter().rposition(is_text).unwrap_or(first);
    let mut letters = Vec::new();
    for part in document.parts[first..].iter().take_while(|part| part.page <= Some(page)) {
        for (offset, c) in document.text[part.range()].char_indices() {
            let start = part.start + offset;
            letters.extend(plain(c.encode_utf8(&mut [0; 4])).map(|letter| Placed {
                letter,
                start,
                end: start + c.len_utf8(),
            }));
        }
    }
    letters
}
