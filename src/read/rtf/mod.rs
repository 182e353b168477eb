//! Rich Text Format. Control words change a state that each pair of braces saves and restores.

mod fonts;
mod output;

use std::collections::HashMap;

use fonts::Fonts;
use output::Output;
use rtf_grimoire::tokenizer::{Token, read_token};

use super::builder::opening_heading;
use super::runs::Shift;
use super::{Hint, ReadError, links, marks, metadata, sniff};
use crate::domain::Document;

const MAX_DEPTH: usize = 1_000;

/// Where a group's text goes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Destination {
    #[default]
    Body,
    Note,
    /// The number or bullet of a list's item.
    Label,
    FontTable,
    StyleSheet,
    Title,
    Author,
    FieldCode,
    /// The document's properties. Those that are not named above are not read.
    Properties,
    Ignored,
}

#[derive(Clone, Copy, Default)]
struct State {
    destination: Destination,
    font: i32,
    is_bold: bool,
    is_struck: bool,
    is_hidden: bool,
    is_deleted: bool,
    shift: Shift,
    /// How many characters follow a `\u` for the programs that do not know it.
    stand_ins: usize,
}

pub(super) fn read(bytes: &[u8], hint: &Hint) -> Result<Document, ReadError> {
    let mut reader = Reader { keep_links: hint.keep_links, ..Reader::default() };
    reader.state.stand_ins = 1;
    let mut rest = sniff::without_padding(bytes);
    while !rest.is_empty() {
        // A stray byte that begins no token is passed over.
        let Ok((after, token)) = read_token(rest) else {
            rest = &rest[1..];
            continue;
        };
        rest = if after.len() < rest.len() { after } else { &rest[1..] };
        reader.take(token);
        if reader.saved.len() > MAX_DEPTH {
            return Err(ReadError::TooDeep(MAX_DEPTH));
        } else if reader.saved.is_empty() {
            break;
        }
    }
    reader.decode_pending();
    let mut builder = reader.output.finish();
    if !reader.saved.is_empty() {
        builder.unread.add("the file is cut off", "whatever followed its last words".to_owned());
    }
    let mut document = builder.finish();
    document.title = metadata::field(&reader.title).or_else(|| opening_heading(&document));
    document.author = metadata::field(&reader.author);
    metadata::fill_from_front(&mut document);
    Ok(document)
}

#[derive(Default)]
struct Reader {
    state: State,
    saved: Vec<State>,
    output: Output,
    fonts: Fonts,
    /// The style that the style sheet is defining, and the level of each that is a heading's.
    style: i32,
    heading_styles: HashMap<i32, u32>,
    /// Text in the font's own encoding, in which a character may take several tokens.
    pending: Vec<u8>,
    /// The first half of a character that takes two `\u`.
    high_surrogate: Option<u16>,
    to_skip: usize,
    /// After `\*`, a group whose first word is unknown is to be ignored.
    is_optional: bool,
    title: String,
    author: String,
    field_code: String,
    keep_links: bool,
}

impl Reader {
    fn take(&mut self, token: Token) {
        match token {
            Token::Text(bytes) => self.bytes(&bytes),
            Token::ControlWord { name, arg: Some(byte) } if name == "'" => self.bytes(&[byte as u8]),
            Token::ControlSymbol(c @ ('\\' | '{' | '}')) => self.bytes(&[c as u8]),
            Token::Newline(_) | Token::ControlBin(_) => {}
            other => {
                self.decode_pending();
                self.control(other);
            }
        }
    }

    fn control(&mut self, token: Token) {
        self.to_skip = 0;
        match token {
            Token::StartGroup => self.saved.push(self.state),
            Token::EndGroup => self.end_group(),
            Token::ControlSymbol('*') => self.is_optional = true,
            Token::ControlSymbol('~') => self.text(" "),
            Token::ControlSymbol('_') => self.text("-"),
            Token::ControlSymbol('\n' | '\r') => self.word("par", None),
            Token::ControlWord { name, arg } if self.state.destination != Destination::Ignored => {
                let is_optional = std::mem::take(&mut self.is_optional);
                if !self.open_destination(&name) {
                    if is_optional {
                        self.state.destination = Destination::Ignored
                    } else {
                        self.word(&name, arg)
                    }
                }
            }
            _ => self.is_optional = false,
        }
    }

    fn end_group(&mut self) {
        let ended = std::mem::replace(&mut self.state, self.saved.pop().unwrap_or_default()).destination;
        if ended == self.state.destination {
            return;
        }
        if ended == Destination::Note {
            self.output.end_note(self.keep_links);
        } else if ended == Destination::FieldCode {
            let code = std::mem::take(&mut self.field_code);
            self.text(&super::symbols::of_field(&code).map(String::from).unwrap_or_default());
            let link = links::of_field(&code).filter(|_| self.keep_links);
            self.text(&link.map(|link| links::point(&link)).unwrap_or_default());
        }
    }

    /// Says whether the word is one that begins a destination.
    fn open_destination(&mut self, name: &str) -> bool {
        self.state.destination = match name {
            "fonttbl" => Destination::FontTable,
            "stylesheet" => Destination::StyleSheet,
            "info" => Destination::Properties,
            "title" => Destination::Title,
            "author" => Destination::Author,
            "footnote" => Destination::Note,
            "listtext" | "pntext" => Destination::Label,
            "fldinst" => Destination::FieldCode,
            // A drawing's instructions hold the text of its box, and a Word picture is wrapped in a group of its own.
            "shpinst" | "shppict" => self.state.destination,
            "pict" | "object" | "mmath" => {
                let mark = match name {
                    "pict" => marks::PICTURE,
                    "object" => marks::OBJECT,
                    _ => marks::EQUATION,
                };
                self.text(&format!(" {mark} "));
                Destination::Ignored
            }
            "colortbl" | "header" | "headerl" | "headerr" | "headerf" | "footer" | "footerl" | "footerr"
            | "footerf" | "sp" | "shprslt" | "nonshppict" | "nonesttables" | "xe" | "tc" | "listtable"
            | "listoverridetable" => Destination::Ignored,
            _ => return false,
        };
        true
    }

    fn word(&mut self, name: &str, number: Option<i32>) {
        let (is_on, value) = (number != Some(0), number.unwrap_or(0));
        let state = &mut self.state;
        match name {
            "ansicpg" => self.fonts.set_code_page(value),
            "mac" => self.fonts.set_code_page(10_000),
            "deff" => (self.fonts.default, state.font) = (value, value),
            "f" => state.font = value,
            "fcharset" => self.fonts.set_charset(state.font, value),
            "uc" => state.stand_ins = value.clamp(0, 8) as usize,
            "u" => self.unicode(value as u16),
            "plain" => {
                let State { destination, stand_ins, .. } = *state;
                *state = State { destination, stand_ins, font: self.fonts.default, ..State::default() };
            }
            "b" => state.is_bold = is_on,
            "strike" | "striked" => state.is_struck = is_on,
            "v" => state.is_hidden = is_on,
            "deleted" => state.is_deleted = is_on,
            "super" | "up" => state.shift = if is_on { Shift::Raised } else { Shift::None },
            "sub" | "dn" => state.shift = if is_on { Shift::Lowered } else { Shift::None },
            "nosupersub" => state.shift = Shift::None,
            "s" if state.destination == Destination::StyleSheet => self.style = value,
            "tab" | "line" if state.destination == Destination::Body => self.output.runs.push_gap(),
            "tab" | "line" | "emspace" | "enspace" | "nestcell" | "nestrow" => self.text(" "),
            "par" if state.destination == Destination::Note => self.text(" "),
            "emdash" => self.text("—"),
            "endash" => self.text("–"),
            "bullet" => self.text("•"),
            "lquote" => self.text("‘"),
            "rquote" => self.text("’"),
            "ldblquote" => self.text("“"),
            "rdblquote" => self.text("”"),
            _ if state.destination != Destination::Body => {}
            "s" => self.output.heading_level = self.heading_styles.get(&value).copied(),
            _ => self.output.word(name, value),
        }
    }

    fn unicode(&mut self, unit: u16) {
        self.to_skip = self.state.stand_ins;
        if (0xd800..0xdc00).contains(&unit) {
            self.high_surrogate = Some(unit);
            return;
        }
        let units: Vec<u16> = self.high_surrogate.take().into_iter().chain([unit]).collect();
        self.text(&self.fonts.spell(self.state.font, &String::from_utf16_lossy(&units)));
    }

    fn bytes(&mut self, bytes: &[u8]) {
        let skipped = self.to_skip.min(bytes.len());
        self.to_skip -= skipped;
        if self.state.destination != Destination::Ignored {
            self.pending.extend(&bytes[skipped..]);
        }
    }

    fn decode_pending(&mut self) {
        let bytes = std::mem::take(&mut self.pending);
        if self.state.destination == Destination::FontTable {
            self.fonts.add_to_name(self.state.font, &String::from_utf8_lossy(&bytes));
        } else if !bytes.is_empty() {
            self.text(&self.fonts.decode(self.state.font, &bytes));
        }
    }

    fn text(&mut self, text: &str) {
        let state = self.state;
        match state.destination {
            _ if state.is_struck || state.is_hidden || state.is_deleted => {}
            Destination::Body => self.output.text(text, state.shift, state.is_bold),
            Destination::Note => self.output.note.push(text, state.shift),
            Destination::Label => self.output.label.push_str(text),
            Destination::Title => self.title.push_str(text),
            Destination::Author => self.author.push_str(text),
            Destination::FieldCode => self.field_code.push_str(text),
            Destination::StyleSheet => {
                let name = text.trim().trim_end_matches(';').to_lowercase();
                let level = if name == "title" {
                    Some(1)
                } else {
                    name.strip_prefix("heading ").and_then(|level| level.parse().ok())
                };
                self.heading_styles.extend(level.map(|level| (self.style, level)));
            }
            Destination::FontTable | Destination::Properties | Destination::Ignored => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{RTF, parts};
    use super::*;
    use crate::domain::PartKind::{Heading, Item, Note, Paragraph, TableHead, TableRow};

    #[test]
    fn a_synthetic_document_reads_as_it_is_shown() {
        let document = read(RTF.as_bytes(), &Hint::default()).unwrap();
        let expected = [
            (Heading, "Varde Bridge"),
            (Paragraph, "Café gaps are 12±3 μm in 10⁶ spans: мост."),
            (Note, "In winter."),
            (Item, "2.1 Buses pay €4."),
            (TableHead, "Kind | Toll"),
            (TableRow, "Car | 2"),
        ];
        assert_eq!(parts(&document), expected);
        assert_eq!(document.unread, None);
        assert!(read(&RTF.as_bytes()[..300], &Hint::default()).unwrap().unread.is_some());
    }
}
