//! A Word document, in which each citation is a footnote.

use std::io::{Cursor, Write};

use super::citations::link;
use super::outline::{Cite, Inline, Line, Node, outline};
use super::xml::escape;
use crate::domain::Report;

const MAIN: &str = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
const PACKAGE: &str = "http://schemas.openxmlformats.org/package/2006";
const RELATION: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const PARTS: [&str; 4] = ["styles", "numbering", "footnotes", "settings"];
const BOLD: &str = "<w:b/>";
const RAISED: &str = r#"<w:rStyle w:val="FootnoteReference"/>"#;
/// A4's width within its margins, in twentieths of a point.
const WIDTH: usize = 9_026;

pub fn docx(report: &Report) -> std::io::Result<Vec<u8>> {
    let mut writer = Writer::default();
    let body: String = outline(report).iter().map(|node| writer.node(node)).collect();
    let page = r#"<w:sectPr><w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1440" w:right="1440" w:bottom="1440" w:left="1440" w:header="708" w:footer="708" w:gutter="0"/></w:sectPr>"#;
    let separators = [(-1, "separator"), (0, "continuationSeparator")];
    let rules = separators.map(|(id, kind)| {
        format!(r#"<w:footnote w:type="{kind}" w:id="{id}"><w:p><w:r><w:{kind}/></w:r></w:p></w:footnote>"#)
    });
    let word = |root: &str, content: &str| {
        (format!("word/{root}.xml"), format!(r#"<w:{root} xmlns:w="{MAIN}">{content}</w:{root}>"#))
    };
    let relations =
        |list: String| format!(r#"<Relationships xmlns="{PACKAGE}/relationships">{list}</Relationships>"#);
    let relation = |kind: &str, target: &str| {
        format!(r#"<Relationship Id="{kind}" Type="{RELATION}/{kind}" Target="{target}.xml"/>"#)
    };
    let files = [
        ("[Content_Types].xml".to_owned(), content_types()),
        ("_rels/.rels".to_owned(), relations(relation("officeDocument", "word/document"))),
        (
            "word/_rels/document.xml.rels".to_owned(),
            relations(PARTS.map(|part| relation(part, part)).concat()),
        ),
        word("document", &format!("<w:body>{body}{page}</w:body>")),
        word("styles", include_str!("docx-styles.xml")),
        word("numbering", &numbering()),
        word("footnotes", &(rules.concat() + &writer.footnotes.concat())),
        word("settings", r#"<w:footnotePr><w:footnote w:id="-1"/><w:footnote w:id="0"/></w:footnotePr>"#),
    ];
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in files {
        archive.start_file(name, zip::write::SimpleFileOptions::default())?;
        write!(archive, r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>{xml}"#)?;
    }
    Ok(archive.finish()?.into_inner())
}

fn content_types() -> String {
    let typed = |part: &str, kind: &str| {
        format!(
            r#"<Override PartName="/word/{part}.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.{kind}+xml"/>"#
        )
    };
    let relations = r#"<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>"#;
    format!(
        r#"<Types xmlns="{PACKAGE}/content-types">{relations}{}{}</Types>"#,
        typed("document", "document.main"),
        PARTS.map(|part| typed(part, part)).concat()
    )
}

fn numbering() -> String {
    let lists = [(1, "bullet", "•"), (2, "decimal", "%1.")].map(|(id, format, text)| {
        let level = format!(r#"<w:start w:val="1"/><w:numFmt w:val="{format}"/><w:lvlText w:val="{text}"/><w:pPr><w:ind w:left="480" w:hanging="480"/></w:pPr>"#);
        format!(r#"<w:abstractNum w:abstractNumId="{id}"><w:lvl w:ilvl="0">{level}</w:lvl></w:abstractNum>"#)
    });
    lists.concat()
        + &[1, 2]
            .map(|id| format!(r#"<w:num w:numId="{id}"><w:abstractNumId w:val="{id}"/></w:num>"#))
            .concat()
}

fn run(look: &str, text: &str) -> String {
    let lines = escape(text)
        .replace(['\u{fffe}', '\u{ffff}'], "")
        .replace('\n', r#"</w:t><w:br/><w:t xml:space="preserve">"#);
    format!(r#"<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{lines}</w:t></w:r>"#)
}

fn paragraph(style: &str, runs: &str) -> String {
    format!(r#"<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{runs}</w:p>"#)
}

/// A quotation mark or a backslash would begin another part of the field's code.
fn hyperlink(url: &str, text: &str) -> String {
    let code = escape(&format!("HYPERLINK \"{}\"", url.replace('"', "%22").replace('\\', "%5C")));
    format!(
        r#"<w:fldSimple w:instr="{code}">{}</w:fldSimple>"#,
        run(r#"<w:rStyle w:val="Hyperlink"/>"#, text)
    )
}

/// Each cell is given as its runs.
fn table(head: &[String], rows: Vec<Vec<String>>) -> String {
    let width = WIDTH / head.len().max(1);
    let row = |own: &str, cells: Vec<String>| {
        let cells: String = cells
            .iter()
            .map(|runs| {
                format!(
                    r#"<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/></w:tcPr>{}</w:tc>"#,
                    paragraph("Normal", runs)
                )
            })
            .collect();
        format!("<w:tr><w:trPr>{own}</w:trPr>{cells}</w:tr>")
    };
    let borders = ["top", "bottom", "insideH"]
        .map(|side| format!(r#"<w:{side} w:val="single" w:sz="4" w:color="BBBBBB"/>"#))
        .concat();
    let grid = format!(r#"<w:gridCol w:w="{width}"/>"#).repeat(head.len());
    let first = row("<w:tblHeader/>", head.iter().map(|text| run(BOLD, text)).collect());
    let rest: String =
        rows.into_iter().filter(|cells| !cells.is_empty()).map(|cells| row("", cells)).collect();
    format!(
        r#"<w:tbl><w:tblPr><w:tblW w:w="{WIDTH}" w:type="dxa"/><w:tblBorders>{borders}</w:tblBorders></w:tblPr><w:tblGrid>{grid}</w:tblGrid>{first}{rest}</w:tbl><w:p/>"#
    )
}

#[derive(Default)]
struct Writer {
    footnotes: Vec<String>,
}

impl Writer {
    fn node(&mut self, node: &Node<'_>) -> String {
        let mut each = |style: &str, lines: &[Line<'_>]| {
            lines.iter().map(|line| paragraph(style, &self.line(line))).collect()
        };
        let caption = |text: &str| paragraph("Caption", &run("", text));
        match node {
            Node::Heading(level, text) => paragraph(&format!("Heading{level}"), &run("", text)),
            Node::Lead(line) => each("Lead", std::slice::from_ref(line)),
            Node::Paragraph(line) => each("Normal", std::slice::from_ref(line)),
            Node::List(items) => each("ListBullet", items),
            Node::Numbered(items) => each("ListNumber", items),
            // Word would number them on from the list of sources, so each carries its number as text.
            Node::Steps { first, items } => {
                let step = |(item, number): (&Line<'_>, usize)| {
                    paragraph("Normal", &(run("", &format!("{number}. ")) + &self.line(item)))
                };
                items.iter().zip(*first..).map(step).collect()
            }
            Node::Table(head, rows) => {
                table(head, rows.iter().map(|row| row.iter().map(|cell| self.line(cell)).collect()).collect())
            }
            Node::Chart(chart) => {
                let ends = chart
                    .series
                    .iter()
                    .filter_map(|series| Some((&series.name, series.points.first()?, series.points.last()?)));
                ends.map(|(name, first, last)| {
                    caption(&format!(
                        "{}. {name}: {} on {}, {} on {}.",
                        chart.title, first.1, first.0, last.1, last.0
                    ))
                })
                .collect()
            }
            Node::Bars(title, bars, counts) => {
                caption(&format!("{title}: {}.", super::chart::tallies(bars, counts)))
            }
            Node::Figures(title, figures) => {
                let bars = super::chart::figure_lines(figures);
                std::iter::once(*title).chain(bars.iter().map(String::as_str)).map(caption).collect()
            }
            Node::Images(images) => images
                .iter()
                .filter_map(|image| {
                    Some(paragraph("Caption", &hyperlink(&super::web_address(&image.page)?, &image.caption)))
                })
                .collect(),
            Node::Footer(text) => caption(text),
        }
    }

    fn line(&mut self, line: &[Inline<'_>]) -> String {
        let is_cite = |place: usize| matches!(line.get(place), Some(Inline::Cite(_)));
        let runs = line.iter().enumerate().map(|(place, inline)| match inline {
            Inline::Text(text) => run("", if is_cite(place + 1) { text.trim_end() } else { text }),
            Inline::Strong(text) => run(BOLD, text),
            Inline::Label(text) => run("<w:i/>", &format!("{text}: ")),
            Inline::Flag(text) => run(r#"<w:b/><w:color w:val="B3261E"/>"#, &format!(" [{text}]")),
            Inline::Cite(cite) => {
                self.footnote(cite) + &if is_cite(place + 1) { run(RAISED, ",") } else { String::new() }
            }
            Inline::Link { text, url } => hyperlink(url, text),
            Inline::Code(code) => {
                run(r#"<w:rFonts w:ascii="Consolas" w:hAnsi="Consolas"/>"#, &format!("\n{code}"))
            }
            Inline::Break => run("", "\n"),
            Inline::Verdict(_) => String::new(),
        });
        runs.collect()
    }

    /// Adds the footnote, and gives its mark.
    fn footnote(&mut self, Cite { number, locator, quote, entry }: &Cite<'_>) -> String {
        let id = self.footnotes.len() + 1;
        let title = link(entry, &[quote]).map_or(run("", &entry.title), |url| hyperlink(&url, &entry.title));
        let details: String =
            entry.published.iter().chain(locator).map(|detail| format!(", {detail}")).collect();
        let rest = run("", &format!("{details}."));
        let runs = format!(
            "<w:r><w:rPr>{RAISED}</w:rPr><w:footnoteRef/></w:r>{}{title}{rest}",
            run("", &format!(" [{number}] "))
        );
        self.footnotes
            .push(format!(r#"<w:footnote w:id="{id}">{}</w:footnote>"#, paragraph("FootnoteText", &runs)));
        format!(r#"<w:r><w:rPr>{RAISED}</w:rPr><w:footnoteReference w:id="{id}"/></w:r>"#)
    }
}
