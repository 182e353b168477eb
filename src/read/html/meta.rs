//! What a page states about itself: in meta tags, in JSON-LD, or beside its headline.

use std::collections::HashMap;

use dom_query::NodeRef;
use serde_json::Value;

use super::flatten::{Page, text_of};
use super::{attribute, strip_markup};
use crate::domain::Document;
use crate::read::builder::opening_heading;
use crate::read::metadata::{date, doi, field, labelled_date};

// In order of trust. Keys that start with `ld:` or `page:` come from JSON-LD and from the body.
const TITLES: &[&str] = &["citation_title", "og:title", "page:title", "ld:headline", "dc.title"];
const AUTHORS: &[&str] =
    &["citation_author", "ld:author", "dc.creator", "author", "article:author", "page:author"];
const DOIS: &[&str] = &["citation_doi", "prism.doi", "dc.identifier", "dc.identifier.doi", "doi"];
const DATES: &[&str] = &[
    "citation_publication_date",
    "citation_date",
    "citation_online_date",
    "article:published_time",
    "ld:datePublished",
    "datepublished",
    "prism.publicationdate",
    "dcterms.issued",
    "dc.date.issued",
    "dc.date",
    "dcterms.date",
    "og:published_time",
    "pubdate",
    "publishdate",
    "publish-date",
    "parsely-pub-date",
    "sailthru.date",
    "date",
    "page:date",
];

const SITE_SEPARATORS: [&str; 7] = [" | ", " - ", " – ", " — ", " · ", " :: ", " » "];

pub(super) fn fill(document: &mut Document, root: NodeRef, page: &Page) {
    let stated = Stated::gather(root);
    let title = stated.first(TITLES, |title| field(&strip_markup(title)));
    document.title = match title {
        Some(title) => Some(without_site(title, page, stated.first(&["og:site_name"], field))),
        None => opening_heading(document),
    };
    document.author = AUTHORS.iter().find_map(|key| names(stated.all(key)));
    document.doi = stated.first(DOIS, doi);
    document.published = stated.first(DATES, date).or_else(|| date_by_headline(page));
}

#[derive(Default)]
struct Stated(HashMap<String, Vec<String>>);

impl Stated {
    fn gather(root: NodeRef) -> Self {
        let mut stated = Self::default();
        for node in root.descendants_it() {
            let Some(element) = node.element_ref() else {
                continue;
            };
            match &*element.name.local {
                "meta" => {
                    for key in ["name", "property", "itemprop"].into_iter().flat_map(|key| node.attr(key)) {
                        stated.add(&key.to_ascii_lowercase(), attribute(node, "content"));
                    }
                }
                "title" if !element.name.ns.contains("svg") => stated.add("page:title", node.text().into()),
                "script" if attribute(node, "type") == "application/ld+json" => {
                    // Raw line ends inside strings are a common mistake.
                    let json = node.text().replace(['\n', '\t'], " ");
                    stated.add_linked_data(&serde_json::from_str(&json).unwrap_or_default());
                }
                "time" if is_publication_time(node) => {
                    let value = node.attr("datetime").unwrap_or_else(|| node.text());
                    stated.add("page:date", value.into());
                }
                "a" if attribute(node, "rel") == "author" && stated.all("page:author").is_empty() => {
                    stated.add("page:author", text_of(node));
                }
                _ => {}
            }
        }
        stated
    }

    /// Reads the items that describe the page, and not the reviews or products nested in them.
    fn add_linked_data(&mut self, value: &Value) {
        if let Some(items) = value.as_array().or_else(|| value["@graph"].as_array()) {
            for item in items {
                self.add_linked_data(item);
            }
            return;
        }
        let kind = value["@type"].to_string();
        if !["Article", "Posting", "Page", "Report", "Recipe"].iter().any(|name| kind.contains(name)) {
            return;
        }
        for key in ["headline", "datePublished"] {
            if let Some(text) = value[key].as_str() {
                self.add(&format!("ld:{key}"), text.to_owned());
            }
        }
        let authors =
            value["author"].as_array().map_or(std::slice::from_ref(&value["author"]), Vec::as_slice);
        for name in authors.iter().filter_map(|author| author.as_str().or(author["name"].as_str())) {
            self.add("ld:author", strip_markup(name));
        }
    }

    fn add(&mut self, key: &str, value: String) {
        self.0.entry(key.to_owned()).or_default().push(value);
    }

    fn all(&self, key: &str) -> &[String] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }

    fn first(&self, keys: &[&str], read: impl Fn(&str) -> Option<String>) -> Option<String> {
        keys.iter().flat_map(|key| self.all(key)).find_map(|value| read(value))
    }
}

/// Other `<time>` elements date comments, events and teasers.
fn is_publication_time(time: NodeRef) -> bool {
    let in_margin = || time.ancestors_it(Some(12)).any(|node| node.has_name("aside") || node.has_name("li"));
    let is_marked = time.has_attr("pubdate") || time.has_class("published");
    attribute(time, "itemprop").contains("datePublished") || (is_marked && !in_margin())
}

fn names(values: &[String]) -> Option<String> {
    let mut names: Vec<&str> = Vec::new();
    for value in values.iter().take(20) {
        let name = value.trim().trim_start_matches("By ").trim_start_matches("by ");
        if (2..=120).contains(&name.len()) && !name.contains("://") && !names.contains(&name) {
            names.push(name);
        }
    }
    // Scholarly names come as "Roe, A.".
    field(&names.join(if names.iter().any(|name| name.contains(',')) { "; " } else { ", " }))
}

/// Cuts the site's name off a title, when the headline or the site itself shows where.
fn without_site(title: String, page: &Page, site: Option<String>) -> String {
    let is_headline = |text: &str| page.blocks.iter().any(|block| block.is_h1 && block.text == text);
    if is_headline(&title) {
        return title;
    }
    let cut =
        SITE_SEPARATORS.iter().filter_map(|separator| title.rsplit_once(separator)).find(|(own, rest)| {
            is_headline(own) || site.as_ref().is_some_and(|site| site.eq_ignore_ascii_case(rest))
        });
    cut.map_or(title.as_str(), |(own, _)| own).to_owned()
}

fn date_by_headline(page: &Page) -> Option<String> {
    let from_headline = page.blocks.iter().skip_while(|block| !block.is_h1);
    from_headline.take(8).find_map(|block| labelled_date(&block.text))
}

#[cfg(test)]
mod tests {
    use super::super::read;

    #[test]
    fn a_synthetic_article_states_its_details() {
        let document = read(
            r#"<title>Tolls rise | Varde Post</title>
            <meta name="citation_doi" content="doi:10.1000/XYZ">
            <script type="application/ld+json">{"@graph": [
              {"@type": "Review", "datePublished": "1999-01-01"},
              {"@type": "NewsArticle", "datePublished": "2021-05-03T08:00:00Z",
               "author": [{"name": "A. Roe"}, "B. Doe"]}]}</script>
            <h1>Tolls rise</h1><p>They rise in June.</p>"#,
        );
        assert_eq!(document.title.as_deref(), Some("Tolls rise"));
        assert_eq!(document.author.as_deref(), Some("A. Roe, B. Doe"));
        assert_eq!(document.published.as_deref(), Some("2021-05-03"));
        assert_eq!(document.doi.as_deref(), Some("10.1000/xyz"));
    }
}
