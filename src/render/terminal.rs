//! The report for a terminal: wrapped, lightly styled, and with tables unrolled to fit any width.

use console::style;
use textwrap::Options;

use super::outline::{Inline, Node, outline};
use super::{one_line, printable};
use crate::domain::Report;

const WIDEST: usize = 100;

pub fn terminal(report: &Report, width: usize) -> String {
    let width = width.clamp(20, WIDEST);
    let wrap = |text: &str, first: &str| {
        let rest = " ".repeat(first.chars().count());
        let options = Options::new(width).initial_indent(first).subsequent_indent(&rest).break_words(false);
        // Addresses are split nowhere, so that they can be clicked and copied.
        let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
        let spaced = text.bytes().filter(|b| *b == b' ').count() * 40 > text.len() || text.is_ascii();
        textwrap::fill(
            text.trim_end(),
            if spaced { options.word_separator(textwrap::WordSeparator::AsciiSpace) } else { options },
        )
    };
    let blocks = outline(report).into_iter().map(|node| match node {
        Node::Heading(1, text) => style(wrap(&one_line(&text), "")).bold().underlined().to_string(),
        Node::Heading(2, text) => style(wrap(&one_line(&text), "")).bold().cyan().to_string(),
        Node::Heading(_, text) => style(wrap(&one_line(&text), "")).bold().to_string(),
        Node::Lead(inlines) | Node::Paragraph(inlines) => wrap(&line(&inlines), ""),
        Node::List(items) => items.iter().map(|item| wrap(&line(item), "• ")).collect::<Vec<_>>().join("\n"),
        Node::Numbered(items) => items
            .iter()
            .zip(1..)
            .map(|(item, n)| wrap(&line(item), &format!("{n:>2}. ")))
            .collect::<Vec<_>>()
            .join("\n"),
        Node::Steps { first, items } => {
            let steps =
                items.iter().zip(first..).map(|(item, number)| wrap(&line(item), &format!("{number}. ")));
            steps.collect::<Vec<_>>().join("\n")
        }
        Node::Table(head, rows) => {
            let row = |cells: &Vec<Vec<Inline<'_>>>| {
                let filled = head.iter().zip(cells).filter(|(_, cell)| !cell.is_empty());
                let named = filled.map(|(name, cell)| match name.contains(char::is_alphanumeric) {
                    true => format!("{} {}", style(one_line(name) + ":").bold(), line(cell)),
                    false => line(cell),
                });
                named
                    .enumerate()
                    .map(|(n, text)| wrap(&text, if n == 0 { "• " } else { "  " }))
                    .collect::<Vec<_>>()
                    .join("\n")
            };
            rows.iter().map(row).collect::<Vec<_>>().join("\n\n")
        }
        Node::Chart(chart) => super::chart::bars(chart)
            .iter()
            .fold(wrap(&one_line(&chart.title), ""), |text, bars| format!("{text}\n  {}", one_line(bars))),
        Node::Bars(title, bars, counts) => {
            wrap(&one_line(&format!("{title}: {}.", super::chart::tallies(bars, counts))), "")
        }
        Node::Figures(title, figures) => super::chart::figure_lines(figures)
            .iter()
            .fold(wrap(&one_line(title), ""), |text, bar| format!("{text}\n  {}", one_line(bar))),
        Node::Images(images) => images
            .iter()
            .map(|image| wrap(&one_line(&format!("{} {}", image.caption, image.page)), "• "))
            .collect::<Vec<_>>()
            .join("\n"),
        Node::Footer(text) => style(wrap(&one_line(&text), "")).dim().to_string(),
    });
    blocks.collect::<Vec<_>>().join("\n\n") + "\n"
}

fn line(inlines: &[Inline<'_>]) -> String {
    let mut addresses = String::new();
    let text: String = inlines
        .iter()
        .map(|inline| match inline {
            Inline::Text(text) => one_line(text),
            Inline::Strong(text) => style(one_line(text)).bold().to_string(),
            Inline::Label(text) => format!("{} ", style(one_line(text) + ":").italic()),
            Inline::Flag(text) => format!(" {}", style(format!("({})", one_line(text))).red().bold()),
            Inline::Cite(cite) => style(format!("[{}]", one_line(&cite.text()))).cyan().to_string(),
            Inline::Link { text, url } => {
                let bare = url.split('#').next().filter(|url| url.starts_with("http"));
                addresses.extend(bare.map(|url| format!("\n{}", style(one_line(url)).dim())));
                one_line(text)
            }
            Inline::Code(code) => {
                printable(code).lines().map(|line| format!("\n    {line}")).chain(["\n".to_owned()]).collect()
            }
            Inline::Break => "\n".to_owned(),
            Inline::Verdict(_) => String::new(),
        })
        .collect();
    text + &addresses
}
