//! Lays a run of claims out as their source does: steps under their numbers, rows in a table, code under its sentence.

use super::outline::{Inline, Line, Node};
use crate::domain::{CELL_SEPARATOR, Claim, QuotePartKind, Verdict};

/// Whether it is shown as a table or a list, and so cannot be a line of its own.
pub fn is_structured(claim: &Claim) -> bool {
    step_number(claim).is_some()
        || parts(claim).iter().any(|kind| *kind != QuotePartKind::Text && *kind != QuotePartKind::Code)
}

fn parts(claim: &Claim) -> Vec<QuotePartKind> {
    let quote = claim.quotes.first().filter(|_| claim.verdict == Verdict::Quoted && !claim.is_answer);
    quote.iter().flat_map(|quote| quote.parts()).map(|(part, _)| part.kind).collect()
}

/// `line` gives a claim as one line, with its citations.
pub fn laid_out<'a>(claims: &'a [Claim], line: &dyn Fn(&'a Claim) -> Line<'a>) -> Vec<Node<'a>> {
    let mut nodes: Vec<Node<'a>> = Vec::new();
    let mut before: Option<&Claim> = None;
    for claim in claims {
        let mut own = line(claim);
        if claim.is_answer {
            nodes.push(Node::Lead(own));
        } else if !parts(claim).is_empty() && is_structured(claim) {
            add_parts(&mut nodes, claim, line);
        } else if before.is_some_and(|before| is_code_after(claim, before))
            && let Some(Node::List(items) | Node::Steps { items, .. }) = nodes.last_mut()
            && let Some(item) = items.last_mut()
        {
            item.extend(own.into_iter().filter(|inline| matches!(inline, Inline::Code(_))));
        } else if claim.quotes.is_empty() || claim.verdict == Verdict::Computed {
            nodes.push(Node::Paragraph(own));
        } else {
            let number = step_number(claim);
            // A label that was just shown need not be shown again.
            if number.is_some() || before.is_some_and(|before| before.context == claim.context) {
                own.retain(|inline| !matches!(inline, Inline::Label(_)));
            }
            add_item(&mut nodes, own, number);
        }
        before = Some(claim);
    }
    nodes
}

fn add_item<'a>(nodes: &mut Vec<Node<'a>>, line: Line<'a>, number: Option<usize>) {
    match (nodes.last_mut(), number) {
        (Some(Node::Steps { first, items }), Some(number)) if *first + items.len() == number => {
            items.push(line)
        }
        (_, Some(first)) => nodes.push(Node::Steps { first, items: vec![line] }),
        (Some(Node::List(items)), None) => items.push(line),
        (_, None) => nodes.push(Node::List(vec![line])),
    }
}

/// One quote that holds rows or items. Each of its parts is cited, since other claims may come to stand beside it.
fn add_parts<'a>(nodes: &mut Vec<Node<'a>>, claim: &'a Claim, line: &dyn Fn(&'a Claim) -> Line<'a>) {
    let cites =
        || line(claim).into_iter().filter(|inline| matches!(inline, Inline::Cite(_) | Inline::Flag(_)));
    let cells = |text: &str| text.split(CELL_SEPARATOR).map(str::to_owned).collect::<Vec<_>>();
    let mut head = claim
        .context
        .as_deref()
        .filter(|context| context.contains(CELL_SEPARATOR))
        .map(cells)
        .unwrap_or_default();
    let parts = claim.quotes[0].parts();
    for (place, (part, text)) in parts.iter().enumerate() {
        let ends_a_run = parts.get(place + 1).is_none_or(|(next, _)| next.kind != part.kind);
        let cited = cites().filter(|_| ends_a_run);
        let quoted = || vec![Inline::Verdict(claim.verdict), Inline::Text(format!("“{text}” "))];
        match part.kind {
            QuotePartKind::Head => head = cells(text),
            QuotePartKind::Row => add_row(nodes, &head, cells(text), cited.collect()),
            QuotePartKind::Item => {
                add_item(nodes, quoted().into_iter().chain(cited).collect(), part.number.map(|n| n as usize))
            }
            QuotePartKind::Code => {
                nodes.push(Node::Paragraph(cited.chain([Inline::Code((*text).to_owned())]).collect()))
            }
            QuotePartKind::Text => nodes.push(Node::Paragraph(quoted().into_iter().chain(cited).collect())),
        }
    }
}

/// The citation has a last column to itself.
fn add_row<'a>(nodes: &mut Vec<Node<'a>>, head: &[String], cells: Vec<String>, cites: Line<'a>) {
    let width = head.len().max(cells.len());
    let mut head = head.to_vec();
    head.resize(width + 1, String::new());
    let mut row: Vec<Line<'a>> = cells.into_iter().map(|cell| vec![Inline::Text(cell)]).collect();
    row.resize_with(width, Vec::new);
    row.push(cites);
    match nodes.last_mut() {
        Some(Node::Table(above, rows)) if *above == head => rows.push(row),
        _ => nodes.push(Node::Table(head, vec![row])),
    }
}

/// A quoted item of a numbered list has its number for its context. A longer number is a heading, such as a year.
fn step_number(claim: &Claim) -> Option<usize> {
    claim.context.as_ref()?.parse().ok().filter(|number| *number < 1_000 && !claim.is_answer)
}

/// Whether `claim` is a block of code that comes straight after `before` in their source.
fn is_code_after(claim: &Claim, before: &Claim) -> bool {
    let ([quote], [earlier]) = (claim.quotes.as_slice(), before.quotes.as_slice()) else { return false };
    let is_next = (earlier.range().end..=earlier.range().end + 2).contains(&quote.range().start);
    quote.source() == earlier.source() && is_next && matches!(quote.prose_and_code(), Some(("", _)))
}
