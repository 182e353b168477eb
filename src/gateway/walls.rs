//! Tells a bot wall from a page. Walls come under 2xx too, and in any language, so they are told by what they lack.

use crate::domain::{Cause, Document, Failure, Format, folded};
use crate::read::PageFrame;

/// No wall has this much main text.
pub(super) const MOST_BYTES: usize = 2_000;
/// Most walls have less text than this. A longer one explains itself, and so has several of the words below.
pub(super) const SHORT_BYTES: usize = 600;
/// With less than this, a page of scripts is the shell of something that only a browser would get.
pub(super) const SHELL_BYTES: usize = 300;
/// A text shorter than this is only a label, such as "Redirecting" or "One moment".
const LABEL_BYTES: usize = 24;
/// A wall has at most this many links, such as to its maker and its terms.
const MOST_LINKS: usize = 3;

/// What a wall wants of a browser. They are the same words in most languages.
const DEMANDS: [&str; 3] = ["javascript", "cookies", "captcha"];
/// Ordinary pages have these words too, so they count only beside one of the `DEMANDS`.
const SUSPICIONS: [&str; 3] = ["browser", "bot", "robot"];
/// These give a wall away even when the site's own menus and links surround it.
const PHRASES: [&str; 12] = [
    "checking your browser",
    "verify you are human",
    "verify that you are human",
    "are you a robot",
    "not a robot",
    "not a bot",
    "enable javascript and cookies",
    "please enable javascript",
    "javascript is disabled",
    "cookies must be enabled",
    "required part of this site",
    "complete the captcha",
];

/// The remedy for any page that a site shows to people but not to us.
pub(super) const SAVE_IT: &str = "Save the page from a browser and pass it with --docs.";

pub(super) fn failure() -> Failure {
    Failure::new(Cause::Challenge, "it showed a check for robots or an empty shell in place of the page")
        .remedy(SAVE_IT)
}

pub(super) fn says_it_is_one(document: &Document) -> bool {
    document.text.len() < SHORT_BYTES && count(&document.text, &PHRASES) > 0
}

/// How many of `phrases` the text has, as whole words.
fn count(text: &str, phrases: &[&str]) -> usize {
    let text = format!(" {} ", folded(text));
    phrases.iter().filter(|phrase| text.contains(&format!(" {phrase} "))).count()
}

/// `body` is what `document` was read from.
pub(super) fn is_wall(status: u16, body: &[u8], document: &Document) -> bool {
    if says_it_is_one(document) {
        return true;
    }
    if document.format != Format::Html || document.text.len() >= MOST_BYTES {
        return false;
    }
    let Some(frame) = PageFrame::of(body) else { return false };
    if frame.has_content_markup || frame.links > MOST_LINKS {
        return false;
    }
    let text = document.text.trim();
    let demands = count(text, &DEMANDS);
    if frame.has_script && demands > 0 && demands + count(text, &SUSPICIONS) > 1 {
        return true;
    }
    if text.len() >= SHORT_BYTES || frame.has_list {
        return false;
    }
    // These statuses say that this is not the page itself.
    matches!(status, 202 | 203)
        || (frame.has_script && text.len() < SHELL_BYTES)
        || (text.len() < LABEL_BYTES && !text.contains(char::is_numeric))
        || demands > 0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::{Hint, parse};

    fn judged(status: u16, body: &str) -> bool {
        let html = format!("<!doctype html><title>Synthetic</title><body>{body}");
        is_wall(status, html.as_bytes(), &parse(html.as_bytes(), &Hint::default()).unwrap())
    }

    #[test]
    fn walls_are_told_in_words_that_are_on_no_list() {
        let walls = [
            (203, "<p>Veuillez patienter pendant que nous vérifions votre connexion.</p>"),
            (200, "<p>Wir prüfen gerade, ob Ihre Verbindung sicher ist.</p><script src=/c.js></script>"),
            (200, "<p>Redirecting</p>"),
            (
                200,
                "<p>This request was turned down. Your ticket is 4711.</p><a href='javascript:back()'>Back</a>",
            ),
            (
                200,
                "<p>Something made us take you for a bot, for one of these reasons.</p><ul><li>You have switched cookies off in this program.</ul><script></script>",
            ),
            (200, "<p>Debe activar las cookies para seguir leyendo en este sitio.</p>"),
        ];
        for (status, body) in walls {
            assert!(judged(status, body), "{body}");
        }
    }

    #[test]
    fn a_page_that_is_merely_short_is_no_wall() {
        let long = format!(
            "<p>{}</p><script></script>",
            "A cookie is a small file that a browser keeps. ".repeat(15)
        );
        let pages = [
            "<p>The Varde Bridge is 1,149 m long.</p>",
            "<article><p>Our cookie shop opens at nine.</p></article><script src=/count.js></script>",
            "<table><tr><td>Monday</td><td>closed</td></tr></table><script></script>",
            "<p>The disk is not a bottleneck for this text browser.</p>",
            &long,
        ];
        for body in pages {
            assert!(!judged(200, body), "{body}");
        }
    }
}
