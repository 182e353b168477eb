//! One self-contained page with no script. A citation opens its passage, in context, as a popover.

use std::collections::HashMap;
use std::sync::Arc;

use super::citations::link;
use super::outline::{Cite, Inline, Line, Node, outline};
use super::xml::escape;
use crate::domain::{Phrases, Quote, Report, Source, SourceId};

pub const GENERATOR: &str = "<meta name=\"generator\" content=\"corrobora\">";
pub const STYLE: &str = include_str!("report.css");
/// How much of the source is shown on each side of a quote.
const CONTEXT_BYTES: usize = 500;
/// How much of a quote the web app shows in a citation's preview.
const PREVIEW_CHARS: usize = 420;

struct Page<'a> {
    phrases: &'static Phrases,
    sources: HashMap<&'a SourceId, &'a Source>,
    passages: Vec<String>,
    /// Whether this is for the web app's pane, which opens sources itself and so needs no popovers.
    is_pane: bool,
    /// Whether a quote is shown with the text around it.
    has_surroundings: bool,
}

/// The page holds some of each source around its quotes, and says so.
pub fn html(report: &Report, sources: &[Arc<Source>]) -> String {
    whole_page(report, sources, true)
}

/// The page holds nothing of a source's text but its quotes.
pub fn html_of_quotes(report: &Report, sources: &[Arc<Source>]) -> String {
    whole_page(report, sources, false)
}

fn whole_page(report: &Report, sources: &[Arc<Source>], has_surroundings: bool) -> String {
    let mut page = Page { has_surroundings, ..Page::new(report, sources) };
    let mut body = String::new();
    let nodes = outline(report);
    for (place, node) in nodes.iter().enumerate() {
        if place + 1 == nodes.len() && has_surroundings && !page.passages.is_empty() {
            body += &format!("<footer>{}</footer>\n", escape(&page.phrases.holds_surroundings));
        }
        body += &(page.node(node) + "\n");
    }
    format!(
        "<!doctype html>\n<html lang=\"{}\">\n<head>\n<meta charset=\"utf-8\">\n{GENERATOR}\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n\
         <meta name=\"referrer\" content=\"no-referrer\">\n\
         <title>{}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n<main>\n{body}</main>\n{}</body>\n</html>\n",
        report.lang,
        escape(report.heading()),
        page.passages.concat(),
    )
}

/// The report below its heading, for the web app's document pane.
pub fn pane(report: &Report, sources: &[Arc<Source>], is_whole: bool) -> String {
    let mut page = Page { is_pane: true, ..Page::new(report, sources) };
    let nodes = if is_whole { outline(report).split_off(1) } else { super::outline::draft(report) };
    nodes.iter().map(|node| page.node(node) + "\n").collect()
}

impl<'a> Page<'a> {
    fn new(report: &Report, sources: &'a [Arc<Source>]) -> Self {
        let sources = sources.iter().map(|source| (source.id(), &**source)).collect();
        Self {
            phrases: Phrases::of(report.lang),
            sources,
            passages: Vec::new(),
            is_pane: false,
            has_surroundings: false,
        }
    }

    fn node(&mut self, node: &Node<'_>) -> String {
        match node {
            Node::Heading(level, text) => format!("<h{level}>{}</h{level}>", escape(text)),
            Node::Lead(line) => format!("<div class=\"lead\">{}</div>", self.line(line)),
            Node::Paragraph(line) => format!("<div class=\"prose\">{}</div>", self.line(line)),
            Node::List(items) => format!("<ul>\n{}</ul>", self.each("li", items)),
            Node::Numbered(items) => format!("<ol class=\"sources\">\n{}</ol>", self.each("li", items)),
            Node::Steps { first, items } => {
                format!("<ol start=\"{first}\">\n{}</ol>", self.each("li", items))
            }
            Node::Table(head, rows) => {
                let head: String =
                    head.iter().map(|text| format!("<th scope=\"col\">{}</th>", escape(text))).collect();
                let rows: String =
                    rows.iter().map(|row| format!("<tr>\n{}</tr>\n", self.each("td", row))).collect();
                format!(
                    "<div class=\"table\" tabindex=\"0\"><table>\n<thead><tr>{head}</tr></thead>\n<tbody>\n{rows}</tbody></table></div>"
                )
            }
            Node::Chart(chart) => super::chart::figure(chart),
            Node::Bars(title, bars, counts) => super::chart::bar_figure(title, bars, counts),
            Node::Figures(title, figures) => super::chart::figure_bars(title, figures),
            Node::Images(images) => format!(
                "<div class=\"photos\">{}</div>",
                images.iter().map(|image| self.image(image)).collect::<String>()
            ),
            Node::Footer(text) => format!("<footer>{}</footer>", escape(text)),
        }
    }

    fn image(&self, image: &crate::domain::Image) -> String {
        let stored = image
            .source
            .as_ref()
            .and_then(|id| self.sources.get(id))
            .filter(|source| source.picture().is_some());
        let picture = stored
            .map(|source| format!("<img src=\"{}\" alt=\"{}\">", source.text(), escape(source.title())));
        let page = escape(&super::web_address(&image.page).unwrap_or_default());
        let caption = escape(&image.caption);
        format!(
            "<figure>{}<figcaption><a href=\"{page}\">{caption}</a></figcaption></figure>",
            picture.unwrap_or_default()
        )
    }

    fn each(&mut self, tag: &str, lines: &[Line<'_>]) -> String {
        lines.iter().map(|line| format!("<{tag}>{}</{tag}>\n", self.line(line))).collect()
    }

    fn line(&mut self, line: &[Inline<'_>]) -> String {
        let spelt = line.iter().map(|inline| match inline {
            Inline::Text(text) => escape(text),
            Inline::Strong(text) => format!("<strong>{}</strong>", escape(text)),
            Inline::Label(text) => format!("<span class=\"label\">{}:</span> ", escape(text)),
            Inline::Flag(text) => format!(" <span class=\"flag\">{}</span>", escape(text)),
            Inline::Verdict(verdict) if self.is_pane => format!(
                "<span class=\"verdict {0}\" role=\"img\" title=\"{0}\" aria-label=\"{0}\"></span>",
                verdict.name()
            ),
            Inline::Verdict(_) => String::new(),
            Inline::Cite(cite) if self.is_pane => pane_cite(cite),
            Inline::Cite(cite) => self.cite(cite),
            Inline::Link { text, url } => format!("<a href=\"{}\">{}</a>", escape(url), escape(text)),
            Inline::Code(code) => format!("<pre>{}</pre>", escape(code)),
            Inline::Break => "<span class=\"break\"></span>".to_owned(),
        });
        spelt.collect()
    }

    fn cite(&mut self, cite: &Cite<'_>) -> String {
        let id = format!("passage-{}", self.passages.len() + 1);
        let Cite { quote, entry, .. } = cite;
        let (before, after) = match self.sources.get(quote.source()) {
            Some(source) if self.has_surroundings => surroundings(source.text(), quote),
            _ => Default::default(),
        };
        let details =
            [entry.author.as_deref(), entry.published.as_deref(), cite.locator.as_deref(), Some(&entry.uri)];
        let open = link(entry, &[quote])
            .map(|url| format!("<a href=\"{}\">{}</a>", escape(&url), self.phrases.open_source));
        self.passages.push(format!(
            "<aside id=\"{id}\" class=\"passage\" popover>\n<header><strong>[{}] {}</strong><small>{}</small></header>\n\
             <blockquote>{}<mark>{}</mark>{}</blockquote>\n\
             <nav>{}<button popovertarget=\"{id}\" popovertargetaction=\"hide\">{}</button></nav>\n</aside>\n",
            cite.number,
            escape(&entry.title),
            escape(&details.into_iter().flatten().collect::<Vec<_>>().join(" · ")),
            escape(&before),
            escape(quote.text()),
            escape(&after),
            open.unwrap_or_default(),
            self.phrases.close,
        ));
        format!(
            "<button class=\"cite\" popovertarget=\"{id}\" title=\"{}\">{}</button>",
            escape(&entry.title),
            escape(&cite.text())
        )
    }
}

fn pane_cite(cite: &Cite<'_>) -> String {
    let Cite { quote, entry, .. } = cite;
    let range = quote.range();
    let original = link(entry, &[quote]).filter(|url| url.starts_with("http")).unwrap_or_default();
    format!(
        "<button class=\"cite\" data-source=\"{}\" data-start=\"{}\" data-end=\"{}\" data-link=\"{}\" data-title=\"{}\" data-number=\"{}\" data-quote=\"{}\">{}</button>",
        escape(entry.id.as_str()),
        range.start,
        range.end,
        escape(&original),
        escape(&entry.title),
        cite.number,
        escape(&crate::domain::shorten(quote.text(), PREVIEW_CHARS)),
        escape(&cite.text())
    )
}

/// The text before and after a quote, cut at a paragraph where one is in reach.
fn surroundings(text: &str, quote: &Quote) -> (String, String) {
    let (Some(before), Some(after)) = (text.get(..quote.range().start), text.get(quote.range().end..)) else {
        return Default::default();
    };
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT_BYTES))..];
    let before = match near.split_once("\n\n") {
        _ if near.len() == before.len() => near.to_owned(),
        Some((_, whole)) if whole.len() > CONTEXT_BYTES / 4 => whole.to_owned(),
        _ => format!("…{}", &near[near.find(' ').unwrap_or(0)..]),
    };
    let near = &after[..after.floor_char_boundary(CONTEXT_BYTES)];
    let after = match near.rsplit_once("\n\n") {
        _ if near.len() == after.len() => near.trim_end().to_owned(),
        Some((whole, _)) if whole.len() > CONTEXT_BYTES / 4 => whole.to_owned(),
        _ => format!("{} …", &near[..near.rfind(' ').unwrap_or(near.len())]),
    };
    (before, after)
}
