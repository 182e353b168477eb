//! Wikivoyage's articles: their listings, districts and sections, in English and Spanish.

use std::collections::HashMap;

use super::{strip_markup, venues};
use crate::domain::{Listing, Point, folded};

/// The name of a kind of listing, in English and in Spanish.
pub type Kind = [&'static str; 2];
pub const SLEEP: Kind = ["sleep", "dormir"];
pub const EAT: Kind = ["eat", "comer"];
pub const SEE: Kind = ["see", "ver"];

fn without_comments(text: &str) -> String {
    let pieces = text.split("<!--").enumerate();
    pieces
        .map(|(n, piece)| if n == 0 { piece } else { piece.split_once("-->").map_or("", |(_, rest)| rest) })
        .collect()
}

/// The parameters of the template or link that `text` begins with, and what follows it.
fn parameters(text: &str) -> Option<(Vec<&str>, &str)> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    let mut at = 2;
    let mut start = 2;
    let mut depth = 1;
    while depth > 0 {
        match bytes.get(at..at + 2)? {
            b"{{" | b"[[" => (depth, at) = (depth + 1, at + 2),
            b"}}" | b"]]" => (depth, at) = (depth - 1, at + 2),
            [b'|', _] if depth == 1 => {
                found.push(&text[start..at]);
                (start, at) = (at + 1, at + 1);
            }
            _ => at += 1,
        }
    }
    found.push(&text[start..at - 2]);
    Some((found, &text[at..]))
}

/// The text without its markup. A link leaves its words, and a sum such as `{{EUR|12}}` becomes "12 EUR".
fn plain(mut text: &str) -> String {
    let mut words = String::new();
    while let Some(at) = text.find(['{', '[']) {
        words += &text[..at];
        let rest = &text[at..];
        let is_double = rest.starts_with("{{") || rest.starts_with("[[");
        text = match is_double.then(|| parameters(rest)) {
            Some(None) => "",
            Some(Some((parts, after))) => {
                match parts[..] {
                    [target, ..] if rest.starts_with('[') && !target.contains(':') => {
                        words += parts[parts.len() - 1]
                    }
                    [code, amount] if crate::domain::currency_code(code).is_some() => {
                        words += &format!("{amount} {code}")
                    }
                    _ => {
                        words += parts
                            .iter()
                            .find_map(|part| part.trim().strip_prefix("name="))
                            .unwrap_or_default()
                    }
                }
                after
            }
            None if rest.starts_with("[http")
                && let Some((link, after)) = rest.split_once(']') =>
            {
                words += link.split_once(' ').map_or("", |(_, label)| label);
                after
            }
            None => {
                words += &rest[..1];
                &rest[1..]
            }
        };
    }
    strip_markup(&(words + text).replace("'''", "").replace("''", ""))
}

pub fn listings(wikitext: &str, kind: Kind) -> Vec<Listing> {
    let text = without_comments(wikitext);
    let mut found = Vec::new();
    let mut rest = text.as_str();
    while let Some((parts, after)) = rest.find("{{").and_then(|at| parameters(&rest[at..])) {
        rest = after;
        let named: HashMap<String, &str> = parts
            .iter()
            .filter_map(|part| part.split_once('='))
            .map(|(name, value)| (folded(name), value.trim()))
            .collect();
        let field = |names: &[&str]| {
            names
                .iter()
                .filter_map(|name| named.get(*name))
                .map(|value| plain(value))
                .find(|value| !value.is_empty())
        };
        let is_wanted = kind.contains(&field(&["type", "tipo"]).unwrap_or_else(|| folded(parts[0])).as_str());
        if !is_wanted {
            continue;
        }
        let Some(name) = field(&["name", "nombre"]) else { continue };
        let number = |name| field(&[name])?.parse().ok();
        found.push(Listing {
            name,
            address: field(&["address", "direccion"]),
            point: Point::new(number("lat"), number("long")),
            price_range: field(&["price", "precio"]),
            description: field(&["content", "descripcion"]),
            hours: field(&["hours", "horario"]),
            website: venues::address(named.get("url").copied()),
            commons: field(&["image", "imagen"]),
            ..Listing::default()
        });
    }
    found
}

/// The pages, such as `Tokyo/Roppongi`, on which a large city keeps its listings.
pub fn districts(wikitext: &str, city: &str) -> Vec<String> {
    let mut found = Vec::new();
    for link in wikitext.split("[[").skip(1).filter_map(|rest| rest.split(['|', ']', '#']).next()) {
        let page = link
            .strip_prefix(city)
            .unwrap_or(link)
            .strip_prefix('/')
            .map(|district| format!("{city}/{}", district.trim_end_matches('/')));
        found.extend(page.filter(|page| !found.contains(page)));
    }
    found
}

/// The paragraphs under a main heading, each with the subheading that it stands under.
pub fn section(wikitext: &str, titles: &[&str]) -> Vec<(String, String)> {
    let mut found = Vec::new();
    let mut is_within = false;
    let mut heading = String::new();
    let text = without_comments(wikitext);
    for block in text
        .replace("\n=", "\n\n=")
        .replace("=\n", "=\n\n")
        .replace("\n*", "\n\n")
        .split("\n\n")
        .map(str::trim)
    {
        if block.starts_with("==") {
            heading = plain(block.trim_matches('='));
            if !block.starts_with("===") {
                is_within = titles.contains(&folded(&heading).as_str());
            }
        } else if is_within && !block.starts_with("{|") {
            let paragraph = plain(block);
            if paragraph.ends_with(['.', '!']) {
                found.push((heading.clone(), paragraph));
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn synthetic_listings_survive_nesting_and_comments() {
        let text = "[[/Old Town/]] <!-- {{sleep|name=Gone}} -->\n* {{listado|tipo=dormir|nombre=Casa [[Alma (reina)|Alma]]|precio={{EUR|80}}|lat=38.7|long=-9.1|url=alma.example}}\n{{eat|name=Soup}}";
        let [only] = &listings(text, SLEEP)[..] else { panic!() };
        assert_eq!((only.name.as_str(), only.price_range.as_deref()), ("Casa Alma", Some("80 EUR")));
        assert!(only.point.is_some() && only.website.is_some());
        assert_eq!(districts(text, "Varde"), ["Varde/Old Town"]);
    }

    #[test]
    fn no_markup_breaks_the_reader() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..3_000 {
            let text: String = (0..random.usize(..16))
                .map(|_| {
                    random
                        .choice([
                            "{{", "}}", "[[", "]]", "[", "|", "é", "see", "name=", "\n==", "<!--", "[http",
                        ])
                        .unwrap()
                })
                .collect();
            assert!(
                listings(&text, SEE).iter().all(|listing| !listing.name.is_empty())
                    && section(&text, &["see"]).len() <= text.len()
            );
        }
    }
}
