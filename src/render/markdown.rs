//! CommonMark, with GitHub's tables.

use std::sync::Arc;

use super::outline::{Inline, Line, Node, outline};
use super::{one_line, printable};
use crate::domain::{Gap, Report, Source};

pub fn markdown(report: &Report) -> String {
    let blocks: Vec<String> = outline(report).iter().map(node).collect();
    blocks.join("\n\n") + "\n"
}

/// What one step did. `text` is a headline, then a detail on each further line.
pub fn note(step: &str, text: &str, gaps: &[Gap], sources: &[Arc<Source>]) -> String {
    let mut lines = text.lines().map(str::to_owned);
    let headline = lines.next().unwrap_or_default();
    let read = sources
        .iter()
        .map(|source| format!("sources/{}.txt: {} ({})", source.id(), source.title(), source.uri()));
    let details = lines.chain(read).chain(gaps.iter().map(|gap| format!("Gap: {gap}")));
    let details: String = details.map(|detail| format!("\n- {}", opening(escape(&detail)))).collect();
    format!("# {}\n\n{}\n{details}\n", escape(step), opening(escape(&headline)))
}

fn node(node: &Node<'_>) -> String {
    let list = |items: &[Line<'_>], marker: &dyn Fn(usize) -> String| {
        let item = |(n, item): (usize, &Line<'_>)| {
            marker(n) + &line(item).replace('\n', &format!("\n{}", " ".repeat(marker(n).len())))
        };
        items.iter().enumerate().map(item).collect::<Vec<_>>().join("\n")
    };
    match node {
        Node::Heading(level, text) => format!("{} {}", "#".repeat(*level), escape(text).replace('#', "\\#")),
        Node::Lead(inlines) | Node::Paragraph(inlines) => line(inlines),
        Node::List(items) => list(items, &|_| "- ".to_owned()),
        Node::Numbered(items) => list(items, &|n| format!("{}. ", n + 1)),
        Node::Steps { first, items } => list(items, &|n| format!("{}. ", first + n)),
        Node::Table(head, rows) => {
            let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
            let top = [
                row(head.iter().map(|text| escape(text)).collect()),
                row(vec!["---".to_owned(); head.len()]),
            ];
            let body = rows
                .iter()
                .map(|cells| row(cells.iter().map(|cell| cell.iter().map(in_cell).collect()).collect()));
            top.into_iter().chain(body).collect::<Vec<_>>().join("\n")
        }
        Node::Chart(chart) => {
            super::chart::bars(chart).iter().fold(format!("*{}*\n", escape(&chart.title)), |text, bars| {
                format!("{text}\n- {}", opening(escape(bars)))
            })
        }
        Node::Bars(title, bars, counts) => {
            format!("*{}:* {}.", escape(title), escape(&super::chart::tallies(bars, counts)))
        }
        Node::Figures(title, figures) => {
            let bars = super::chart::figure_lines(figures);
            bars.iter()
                .fold(format!("*{}*\n", escape(title)), |text, bar| format!("{text}\n- {}", escape(bar)))
        }
        Node::Images(images) => {
            let link = |image: &crate::domain::Image| {
                Some(vec![Inline::Link {
                    text: image.caption.clone(),
                    url: super::web_address(&image.page)?,
                }])
            };
            list(&images.iter().filter_map(link).collect::<Vec<_>>(), &|_| "* ".to_owned())
        }
        Node::Footer(text) => format!("*{}*", escape(text).trim()),
    }
}

fn line(inlines: &[Inline<'_>]) -> String {
    // What follows a block of code begins a new line, where more is markup.
    let runs = inlines.split_inclusive(|inline| matches!(inline, Inline::Code(_)));
    runs.map(run).collect::<String>().trim_end().to_owned()
}

fn run(inlines: &[Inline<'_>]) -> String {
    let text: String = inlines.iter().map(inline).collect();
    if matches!(inlines.iter().find(|inline| !matches!(inline, Inline::Verdict(_))), Some(Inline::Text(_))) {
        opening(text)
    } else {
        text
    }
}

fn in_cell(item: &Inline<'_>) -> String {
    match item {
        Inline::Code(code) => format!(" {}", escape(code)),
        other => inline(other),
    }
}

fn inline(inline: &Inline<'_>) -> String {
    match inline {
        Inline::Text(text) => escape(text),
        Inline::Strong(text) => format!("**{}**", escape(text.trim())),
        Inline::Label(text) => format!("*{}:* ", escape(text.trim())),
        Inline::Flag(text) => format!(" **({})**", escape(text)),
        Inline::Cite(cite) => format!("[{}]", escape(&cite.text())),
        Inline::Link { text, url } => {
            format!("[{}](<{}>)", escape(text), url.replace('\\', "%5C").replace('|', "%7C"))
        }
        Inline::Code(code) => {
            let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest.max(2) + 1);
            format!("\n{fence}\n{}\n{fence}\n", printable(code))
        }
        Inline::Break => " ".to_owned(),
        Inline::Verdict(_) => String::new(),
    }
}

/// Escapes whatever would be markup within a line, a bare address included.
fn escape(text: &str) -> String {
    let chars: Vec<char> = one_line(text).chars().collect();
    let at = |place: Option<usize>| place.and_then(|place| chars.get(place)).copied().unwrap_or(' ');
    let mut escaped = String::with_capacity(text.len());
    for (place, c) in chars.iter().enumerate() {
        let before = at(place.checked_sub(1));
        let after = at(Some(place + 1));
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '|' | '~' => true,
            '_' => !(before.is_alphanumeric() && after.is_alphanumeric()),
            '&' => after.is_alphanumeric() || after == '#',
            ':' => after == '/',
            '.' => chars[place.saturating_sub(3)..place] == ['w'; 3],
            _ => false,
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(*c);
    }
    escaped
}

/// Escapes what is markup only at the start of a line.
fn opening(line: String) -> String {
    let line = line.trim_start();
    let (digits, rest) = line.split_at(line.find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
    let is_markup = if digits.is_empty() {
        rest.starts_with(['#', '>', '-', '+', '='])
    } else {
        rest.starts_with(". ") || rest.starts_with(") ")
    };
    format!("{digits}{}{rest}", if is_markup { "\\" } else { "" })
}
