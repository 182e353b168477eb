//! The links within a web page's prose, which a researcher may follow.

use dom_query::NodeRef;
use url::Url;

use super::attribute;
use crate::domain::{Link, LinkTarget};
use crate::read::typography::squeeze;

const MAX_LINKS: usize = 200;
/// How many anchors are searched for in the text, which bounds the work on a page that is mostly links.
const MAX_TRIES: usize = 600;
/// How much of the text beside a link is matched with it, to tell it from a menu's item with the same words.
const NEIGHBOUR_CHARS: usize = 16;

/// `text` is the page's main text. A link whose words are not in it is left out.
pub(super) fn links(root: NodeRef<'_>, page: &Url, text: &str) -> Vec<Link> {
    let mut links = Vec::new();
    let mut position = 0;
    let in_prose = root.descendants_it().filter(|node| node.has_name("a")).filter_map(Anchor::in_prose);
    for anchor in in_prose.take(MAX_TRIES) {
        let Some(found) = text[position..].find(&anchor.phrase) else { continue };
        let Some(mut url) = page.join(&anchor.href).ok().filter(|url| url.scheme().starts_with("http"))
        else {
            continue;
        };
        url.set_fragment(None);
        let start = position + found + anchor.offset;
        position = start + anchor.length;
        if url != *page {
            links.push(Link { start, end: position, target: LinkTarget::Address(url.into()) });
        }
        if links.len() == MAX_LINKS {
            break;
        }
    }
    links
}

struct Anchor {
    href: String,
    /// Its words, with a little of the text beside them.
    phrase: String,
    /// Where its own words lie in that, in bytes.
    offset: usize,
    length: usize,
}

impl Anchor {
    fn in_prose(node: NodeRef<'_>) -> Option<Self> {
        let beside = |sibling: Option<NodeRef<'_>>| {
            let text = sibling.filter(NodeRef::is_text)?.text().to_string();
            text.contains(char::is_alphanumeric).then_some(text)
        };
        let (before, after) = (beside(node.prev_sibling()), beside(node.next_sibling()));
        if before.is_none() && after.is_none() {
            return None;
        }
        let own = node.text();
        let words = squeeze(&own);
        let (phrase, offset) = if let Some(before) = before {
            let skipped = before.chars().count().saturating_sub(NEIGHBOUR_CHARS);
            let phrase = squeeze(&(before.chars().skip(skipped).collect::<String>() + &own));
            let offset = phrase.strip_suffix(&words)?.len();
            (phrase, offset)
        } else {
            (squeeze(&own.chars().chain(after?.chars().take(NEIGHBOUR_CHARS)).collect::<String>()), 0)
        };
        let is_found = !words.is_empty() && phrase[offset..].starts_with(&words);
        is_found.then(|| Self { href: attribute(node, "href"), phrase, offset, length: words.len() })
    }
}
