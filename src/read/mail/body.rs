//! Cuts a message's body into paragraphs, and tells its own from those that it quotes.

use crate::domain::{Document, PartKind, unix_newlines};
use crate::read::typography::squeeze;
use crate::read::{Hint, html, plain, rtf};

/// What opens the block of headers that Outlook and others put above an earlier message.
const FROM: [&str; 6] = ["From:", "Von:", "De:", "De :", "Da:", "Van:"];
const DATE: [&str; 9] =
    ["Sent:", "Date:", "Date :", "Gesendet:", "Datum:", "Enviado", "Envoyé", "Inviato:", "Verzonden:"];

const SIGNS_OF_MAIL: [&str; 7] = ["@", "Subject:", "Betreff:", "Asunto:", "Objet", "Oggetto:", "Onderwerp:"];

pub(super) enum Body {
    Text(String),
    Html(String),
    Rtf(Vec<u8>),
}

pub(super) struct Piece {
    pub kind: PartKind,
    pub rank: Option<u32>,
    pub text: String,
    pub is_quoted: bool,
}

impl Body {
    pub fn pieces(&self) -> Vec<Piece> {
        let mut pieces = match self {
            Self::Text(text) => of_text(&unix_newlines(text)),
            Self::Html(page) => of_page(page),
            Self::Rtf(bytes) => {
                rtf::read(bytes, &Hint::default()).map(|read| of_document(&read, false)).unwrap_or_default()
            }
        };
        mark_history(&mut pieces);
        for piece in pieces.iter_mut().filter(|piece| piece.kind == PartKind::Heading) {
            // In a letter, a short line is a greeting, a name or a remark, and must stay quotable.
            (piece.kind, piece.rank) = (PartKind::Paragraph, None);
        }
        pieces
    }
}

fn of_text(text: &str) -> Vec<Piece> {
    // ">500 units" opens with a sign, and not with the mark of a quotation.
    let is_sign = |line: &str| {
        line.strip_prefix('>')
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit() || "=$€£".contains(c)))
    };
    let unquoted =
        |line: &'_ str| if is_sign(line) { line } else { line.trim_start_matches(['>', ' ']) }.to_owned();
    let depth = |line: &str| line[..line.len() - unquoted(line).len()].matches('>').count();
    let lines: Vec<&str> = text.lines().collect();
    let mut pieces = Vec::new();
    for block in lines.chunk_by(|a, b| depth(a) == depth(b)) {
        let is_quoted = depth(block[0]) > 0;
        let lines: Vec<String> = block.iter().map(|line| unquoted(line)).collect();
        pieces.extend(of_document(&plain(&lines.join("\n")), is_quoted));
    }
    pieces
}

fn of_document(document: &Document, is_quoted: bool) -> Vec<Piece> {
    let piece = |part: &crate::domain::Part| Piece {
        kind: part.kind,
        rank: part.rank,
        text: squeeze(&document.text[part.range()]),
        is_quoted,
    };
    document.parts.iter().map(piece).collect()
}

fn of_page(page: &str) -> Vec<Piece> {
    let piece = |block: html::Block| Piece {
        kind: block.kind,
        rank: block.rank,
        text: block.text,
        is_quoted: block.is_quoted,
    };
    html::blocks(page).into_iter().map(piece).collect()
}

/// Everything from the headers of an earlier message on is history, and so is the line that introduces a quotation.
fn mark_history(pieces: &mut [Piece]) {
    let opens_headers = |index: usize| {
        let is_dated =
            pieces[index..].iter().take(4).any(|piece| DATE.iter().any(|label| piece.text.contains(label)));
        FROM.iter().any(|label| pieces[index].text.trim_start_matches('*').starts_with(label))
            && is_dated
            // An itinerary has "From:" and "Date:" too, but no address or subject.
            && pieces[index..].iter().take(6).any(|piece| SIGNS_OF_MAIL.iter().any(|sign| piece.text.contains(sign)))
    };
    let start = (0..pieces.len()).find(|index| opens_headers(*index)).unwrap_or(pieces.len());
    for index in 0..pieces.len() {
        let introduces = pieces[index].text.ends_with(':')
            && pieces[index].text.contains(|c: char| c == '@' || c.is_ascii_digit())
            && pieces.get(index + 1).is_some_and(|next| next.is_quoted);
        pieces[index].is_quoted |= index >= start || introduces;
    }
}
