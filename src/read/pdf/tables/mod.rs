//! Tables. A page only places their words, so cells are found by the lines round them, or else by how they line up.
//! Each table that is found is replaced by one span for its head and one for each row.

mod aligned;
mod columns;
mod lines;
mod ruled;
mod wrapping;

pub(super) use aligned::replace as replace_aligned;
pub(super) use ruled::replace as replace_ruled;

use super::paragraphs::Paragraph;
use crate::domain::{CELL_SEPARATOR, PartKind};

/// Where a table goes on over a page break without its head, repeats the head.
pub(super) fn carry_heads_over(paragraphs: &mut Vec<Paragraph>) {
    let columns = |paragraph: &Paragraph| paragraph.text.split(CELL_SEPARATOR).count();
    // The head of the table that the text so far ends with, and the page of its last row.
    let mut open: Option<Paragraph> = None;
    for mut paragraph in std::mem::take(paragraphs) {
        let cut_head = open
            .as_ref()
            .filter(|head| head.page + 1 == paragraph.page && columns(head) == columns(&paragraph));
        // The first row of a table of words looks like a head, unless the real one stood out.
        if paragraph.kind == PartKind::TableHead
            && cut_head.is_some_and(|head| head.bold && !paragraph.bold && head.text != paragraph.text)
        {
            paragraph.kind = PartKind::TableRow;
        }
        match paragraph.kind {
            PartKind::Apparatus => {}
            PartKind::TableHead => open = Some(paragraph.clone()),
            // A label of a group of rows does not tell how many columns there are.
            PartKind::TableRow | PartKind::Heading
                if columns(&paragraph) == 1
                    && open.as_ref().is_some_and(|head| head.page < paragraph.page)
                    && paragraph.text.ends_with(':') => {}
            PartKind::TableRow => {
                if let Some(head) = cut_head {
                    paragraphs.push(Paragraph { page: paragraph.page, ..head.clone() });
                    open = paragraphs.last().cloned();
                }
                open.take_if(|head| head.page != paragraph.page);
            }
            _ => open = None,
        }
        paragraphs.push(paragraph);
    }
}
