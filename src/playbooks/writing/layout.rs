//! Lays out what is left of a draft once each statement has been checked.

use serde_json::json;

use super::check::Checker;
use super::draft::{Piece, Table};
use crate::domain::{Block, Cell, Claim, Figure, Lang, Section, SectionKind, Verdict};
use crate::playbooks::WORDING;
use crate::text::quantity::quantities;

/// What a model wrote, with a section of no title for each paragraph, list or table.
#[derive(Default)]
pub struct Text {
    pieces: Vec<Section>,
    /// The numbers of the parts that the model found no answer to.
    pub unanswered: Vec<usize>,
    /// The model wrote something, whether or not any of it is left.
    pub was_attempted: bool,
    /// Some of what it wrote was removed.
    pub has_lost: bool,
}

impl Text {
    /// `claims` has what became of each of the draft's statements. A removed one is `None`.
    pub(super) fn new(
        pieces: &[Piece],
        claims: &[Option<Vec<Claim>>],
        checker: &Checker,
        lang: Lang,
    ) -> Self {
        let kept = |places: &[usize]| -> Vec<Claim> {
            places.iter().flat_map(|place| claims[*place].clone().unwrap_or_default()).collect()
        };
        let mut text = Self {
            was_attempted: !claims.is_empty(),
            has_lost: claims.iter().any(Option::is_none),
            ..Self::default()
        };
        let mut heading = None;
        for piece in pieces {
            let mut section = Section::new(SectionKind::Topic, "");
            match piece {
                Piece::Heading(own) => heading = checker.heading(own),
                Piece::Paragraph(places) => section = section.with_prose(kept(places)),
                Piece::Table(table) => add_table(&mut section, table, &kept, checker, lang),
                Piece::List { first, items } => {
                    let has_any = items.iter().any(|item| !kept(item).is_empty());
                    let mut laid_out = Vec::new();
                    for item in items {
                        let mut own = kept(item);
                        // Steps with one missing would be followed as if they were whole.
                        if has_any && first.is_some() && item.iter().any(|place| claims[*place].is_none()) {
                            let notice = WORDING.say(lang, "step_removed", &[]);
                            own.insert(0, Claim::computed(notice, "it failed its check", json!({})));
                        }
                        if !own.is_empty() {
                            laid_out.push(section.add(own));
                        }
                    }
                    section.blocks.push(Block::Items { first: *first, items: laid_out });
                }
            }
            if !section.claims.is_empty() {
                // A heading at the very top would only repeat the section's title.
                if let Some(heading) = heading.take()
                    && !text.pieces.is_empty()
                {
                    section.blocks.insert(0, Block::Heading { text: heading });
                }
                text.pieces.push(section);
            }
        }
        text
    }

    pub fn claims(&self) -> impl Iterator<Item = &Claim> {
        self.pieces.iter().flat_map(|piece| &piece.claims)
    }

    /// Takes out its first paragraph. If it opens otherwise, its first statement is given, and stays.
    pub fn take_opening(&mut self) -> Vec<Claim> {
        match self.pieces.first() {
            Some(first) if matches!(first.blocks[..], [Block::Prose { .. }]) => self.pieces.remove(0).claims,
            _ => self.claims().filter(|claim| claim.verdict != Verdict::Computed).take(1).cloned().collect(),
        }
    }

    pub fn into_section(self, title: &str) -> Section {
        let mut section = Section::new(SectionKind::Topic, title);
        for piece in self.pieces {
            section.append(piece);
        }
        section
    }
}

fn add_table(
    section: &mut Section,
    table: &Table,
    kept: &dyn Fn(&[usize]) -> Vec<Claim>,
    checker: &Checker,
    lang: Lang,
) {
    let (mut rows, mut firsts) = (Vec::new(), Vec::new());
    for row in &table.rows {
        let Some(label) = checker.label(&row.label).filter(|_| !kept(&row.cells).is_empty()) else {
            continue;
        };
        firsts.push((label.clone(), kept(&row.cells[..1]).into_iter().next()));
        let cells = row.cells.iter().map(|cell| Cell::Claims(section.add(kept(&[*cell]))));
        rows.push(std::iter::once(Cell::Text(label)).chain(cells).collect());
    }
    let head = table.head.iter().map(|name| checker.label(name).unwrap_or_default()).collect();
    section.blocks.push(Block::Table { head, rows });
    if let Some(title) = table.chart.as_deref().and_then(|title| checker.heading(title))
        && let Some(figures) = figures(firsts, lang)
    {
        section.blocks.push(Block::Figures { title, figures });
    }
}

/// A bar for each cell that passed its check and has one figure. There is no chart unless there are at least two, and
/// all are comparable.
fn figures(cells: Vec<(String, Option<Claim>)>, lang: Lang) -> Option<Vec<Figure>> {
    let (mut figures, mut kind) = (Vec::new(), None);
    for (label, claim) in cells {
        let Some(claim) = claim.filter(|claim| claim.verdict.holds()) else { continue };
        let mut found = quantities(&claim.text, lang);
        found.retain(|quantity| !quantity.is_date());
        let [quantity] = &found[..] else { continue };
        if !kind.get_or_insert(quantity.clone()).comparable(quantity) || quantity.value() < 0. {
            return None;
        }
        figures.push(Figure {
            label,
            text: claim.text[quantity.range.clone()].to_owned(),
            value: quantity.value(),
        });
    }
    (figures.len() > 1).then_some(figures)
}
