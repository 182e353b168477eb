//! In RTF, each font says how its bytes are to be decoded.

use std::collections::HashMap;

use encoding_rs::{Encoding, WINDOWS_1252};

use crate::read::symbols::{self, Font};

#[derive(Default)]
pub(super) struct Fonts {
    pub default: i32,
    /// The document's own encoding, which holds for the fonts that name none.
    encoding: Option<&'static Encoding>,
    encodings: HashMap<i32, &'static Encoding>,
    names: HashMap<i32, String>,
}

impl Fonts {
    pub fn set_code_page(&mut self, code_page: i32) {
        self.encoding = u16::try_from(code_page).ok().and_then(codepage::to_encoding);
    }

    pub fn set_charset(&mut self, font: i32, charset: i32) {
        let code_page = match charset {
            77 => 10_000,
            128 => 932,
            129 => 949,
            134 => 936,
            136 => 950,
            161 => 1253,
            162 => 1254,
            163 => 1258,
            177 => 1255,
            178 => 1256,
            186 => 1257,
            204 => 1251,
            222 => 874,
            238 => 1250,
            _ => return,
        };
        self.encodings.extend(codepage::to_encoding(code_page).map(|encoding| (font, encoding)));
    }

    pub fn add_to_name(&mut self, font: i32, text: &str) {
        self.names.entry(font).or_default().push_str(text.trim_matches([';', ' ']));
    }

    fn kind(&self, font: i32) -> Font {
        self.names.get(&font).map_or(Font::Ordinary, |name| Font::named(name))
    }

    pub fn decode(&self, font: i32, bytes: &[u8]) -> String {
        match self.kind(font) {
            Font::Ordinary => {
                let encoding = self.encodings.get(&font).copied().or(self.encoding).unwrap_or(WINDOWS_1252);
                encoding.decode_without_bom_handling(bytes).0.into_owned()
            }
            symbols => symbols.spell(&encoding_rs::mem::decode_latin1(bytes)),
        }
    }

    /// Text that was given in Unicode means what it says, unless it is in the area for private use.
    pub fn spell(&self, font: i32, text: &str) -> String {
        text.chars().map(|c| if symbols::is_private(c) { self.kind(font).character(c) } else { c }).collect()
    }
}
