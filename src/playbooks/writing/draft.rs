//! What a model wrote in Markdown, as statements to check and the layout that holds them.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::arithmetic;
use super::marks::Statement;
use crate::domain::Lang;

const CHART: &str = "Chart:";

#[derive(Debug, Default)]
pub struct Draft {
    pub statements: Vec<Statement>,
    pub pieces: Vec<Piece>,
}

/// A block of the draft. It refers to statements by their places in [`Draft::statements`].
#[derive(Debug, PartialEq)]
pub enum Piece {
    Heading(String),
    Paragraph(Vec<usize>),
    List { first: Option<usize>, items: Vec<Vec<usize>> },
    Table(Table),
}

#[derive(Debug, Default, PartialEq)]
pub struct Table {
    /// The title of its chart, if it is to have one.
    pub chart: Option<String>,
    pub head: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Debug, PartialEq)]
pub struct Row {
    pub label: String,
    pub cells: Vec<usize>,
}

impl Draft {
    pub fn read(markdown: &str, lang: Lang) -> Self {
        let mut reader = Reader {
            lang,
            draft: Self::default(),
            text: String::new(),
            lists: 0,
            cells: Vec::new(),
            chart: None,
        };
        for event in Parser::new_ext(&arithmetic::protected(markdown), Options::ENABLE_TABLES) {
            reader.take(event);
        }
        reader.end_text();
        reader.draft
    }
}

struct Reader {
    lang: Lang,
    draft: Draft,
    /// What has been read since the last block began or ended.
    text: String,
    /// How many lists are open. An inner one is read as more sentences of the outer one's item.
    lists: usize,
    cells: Vec<String>,
    chart: Option<String>,
}

impl Reader {
    fn take(&mut self, event: Event<'_>) {
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.text += &text
            }
            Event::SoftBreak | Event::HardBreak => self.text.push(' '),
            // The address stays in the sentence, so that the check finds it.
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                self.text += &format!("[]({dest_url}) ");
            }
            Event::Start(Tag::List(first)) => {
                self.end_text();
                if self.lists == 0 {
                    let first = first.map(|first| first as usize);
                    self.draft.pieces.push(Piece::List { first, items: Vec::new() });
                }
                self.lists += 1;
            }
            Event::End(TagEnd::List(_)) => self.lists -= 1,
            Event::Start(Tag::Item) if self.lists == 1 => match self.draft.pieces.last_mut() {
                Some(Piece::List { items, .. }) => items.push(Vec::new()),
                _ => self.draft.pieces.push(Piece::List { first: None, items: vec![Vec::new()] }),
            },
            Event::Start(Tag::Table(_)) => {
                self.end_text();
                self.draft.pieces.push(Piece::Table(Table { chart: self.chart.take(), ..Table::default() }));
            }
            Event::End(TagEnd::TableCell) => self.cells.push(std::mem::take(&mut self.text)),
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => self.end_row(),
            Event::End(TagEnd::Heading(_)) if self.lists == 0 => {
                let heading = Statement::whole(&std::mem::take(&mut self.text)).text;
                self.draft.pieces.push(Piece::Heading(heading));
            }
            Event::End(TagEnd::CodeBlock) => self.end_code(),
            Event::Start(Tag::CodeBlock(_) | Tag::Paragraph)
            | Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::HtmlBlock | TagEnd::Heading(_)) => {
                self.end_text()
            }
            _ => {}
        }
    }

    fn end_text(&mut self) {
        let text = std::mem::take(&mut self.text);
        if let Some(title) = text.trim_start().strip_prefix(CHART) {
            self.chart = Some(Statement::whole(title).text);
            return;
        }
        let places = self.add(Statement::sentences(&text, self.lang));
        match self.draft.pieces.last_mut() {
            _ if places.is_empty() => {}
            Some(Piece::List { items, first }) if self.lists > 0 => {
                for place in &places {
                    self.draft.statements[*place].is_step = first.is_some();
                }
                if let Some(item) = items.last_mut() {
                    item.extend(&places);
                }
            }
            _ => self.draft.pieces.push(Piece::Paragraph(places)),
        }
    }

    /// Code stands with the sentence that introduces it.
    fn end_code(&mut self) {
        let text = std::mem::take(&mut self.text).trim_end().to_owned();
        let follows_code = self.draft.statements.last().is_some_and(|last| last.is_code);
        let places = self.add(vec![Statement { text, is_code: true, ..Statement::default() }]);
        match self.draft.pieces.last_mut() {
            Some(Piece::List { items, first }) if self.lists > 0 || first.is_some() => {
                if let Some(item) = items.last_mut() {
                    item.extend(&places);
                }
            }
            Some(Piece::Paragraph(own)) if !follows_code => own.extend(places),
            _ => self.draft.pieces.push(Piece::Paragraph(places)),
        }
    }

    fn end_row(&mut self) {
        let cells: Vec<Statement> = self.cells.drain(..).map(|cell| Statement::whole(&cell)).collect();
        let Some(Piece::Table(table)) = self.draft.pieces.last_mut() else { return };
        if table.head.is_empty() {
            table.head = cells.into_iter().map(|cell| cell.text).collect();
            return;
        }
        let nearby: Vec<usize> = cells.iter().flat_map(|cell| cell.evidence.clone()).collect();
        let mut cells = cells.into_iter();
        let mut row = Row { label: cells.next().unwrap_or_default().text, cells: Vec::new() };
        for (cell, column) in cells.zip(&table.head[1..]) {
            row.cells.push(self.draft.statements.len());
            let labels = Some(format!("{}, {column}", row.label));
            self.draft.statements.push(Statement { cell: labels, nearby: nearby.clone(), ..cell });
        }
        table.rows.push(row);
    }

    fn add(&mut self, statements: Vec<Statement>) -> Vec<usize> {
        let first = self.draft.statements.len();
        self.draft.statements.extend(statements);
        (first..self.draft.statements.len()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_keep_their_code_and_cells_their_labels() {
        let markdown = "### How\n1. Stop it [E1]. Wait [E2].\n   ```\n   stop --now\n   ```\n2. Go [E3].\n\n\
            Chart: Spans\n\n| Bridge | Span |\n| - | - |\n| Varde | 410 m [E4] |";
        let draft = Draft::read(markdown, Lang::EN);
        assert_eq!(draft.pieces[1], Piece::List { first: Some(1), items: vec![vec![0, 1, 2], vec![3]] });
        assert!(draft.statements[2].is_code && draft.statements[2].text == "stop --now");
        assert_eq!(draft.statements[4].cell.as_deref(), Some("Varde, Span"));
        assert!(matches!(&draft.pieces[2], Piece::Table(table) if table.chart.as_deref() == Some("Spans")));
    }

    #[test]
    fn every_statement_is_laid_out_at_most_once() {
        let pieces = [
            "- ",
            "1. ",
            "\n",
            "\n\n",
            "  ",
            "```\n",
            "| a | b |\n| - | - |\n",
            "| é | x |\n",
            "# ",
            "It is. ",
            "[E1]",
            "> ",
            "<b>",
            "{{1*2}}",
            "[x](y)",
            "桥。",
            "Chart: c",
        ];
        let mut dice = fastrand::Rng::with_seed(9);
        for _ in 0..2_000 {
            let text: String = (0..dice.usize(..24)).map(|_| pieces[dice.usize(..pieces.len())]).collect();
            let draft = Draft::read(&text, Lang::EN);
            let mut places = Vec::new();
            for piece in draft.pieces {
                match piece {
                    Piece::Heading(_) => {}
                    Piece::Paragraph(own) => places.extend(own),
                    Piece::List { items, .. } => places.extend(items.concat()),
                    Piece::Table(table) => places.extend(table.rows.into_iter().flat_map(|row| row.cells)),
                }
            }
            assert!(places.into_iter().eq(0..draft.statements.len()), "{text:?}");
        }
    }
}
