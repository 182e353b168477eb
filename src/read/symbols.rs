//! Fonts that draw symbols in the places of letters: in Symbol, "m" is μ.

/// Programs store such a font's characters at this offset, in Unicode's area for private use.
const PRIVATE_OFFSET: u32 = 0xf000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Font {
    #[default]
    Ordinary,
    Symbol,
    Wingdings,
    /// A font of pictures, such as Webdings, for which we have no table.
    Unknown,
}

impl Font {
    pub fn named(name: &str) -> Self {
        // A PDF puts a tag and a plus sign before the name of a font that it holds only a part of.
        let name = name.rsplit('+').next().unwrap_or(name).to_lowercase().replace([' ', '-', '\'', '"'], "");
        match name.trim_end_matches("regular") {
            "symbol" | "symbolmt" => Self::Symbol,
            "wingdings" => Self::Wingdings,
            "wingdings2" | "wingdings3" | "webdings" | "mtextra" | "zapfdingbats" => Self::Unknown,
            _ => Self::Ordinary,
        }
    }

    /// What a reader sees when `text` is set in this font.
    pub fn spell(self, text: &str) -> String {
        text.chars().map(|c| self.character(c)).collect()
    }

    pub fn character(self, c: char) -> char {
        let code = if is_private(c) { u32::from(c) - PRIVATE_OFFSET } else { u32::from(c) };
        let Ok(code) = u8::try_from(code) else { return c };
        match self {
            Self::Ordinary if !is_private(c) => c,
            _ if code <= b' ' => ' ',
            Self::Symbol => symbol(code),
            Self::Wingdings => wingding(code),
            // Whatever the font, these two are Word's bullets.
            _ if matches!(code, 0xb7 | 0xa7) => '•',
            _ => char::REPLACEMENT_CHARACTER,
        }
    }
}

/// The character that a Word field such as `SYMBOL 109 \f "Symbol"` shows.
pub(super) fn of_field(code: &str) -> Option<char> {
    let rest = code.trim_start().strip_prefix("SYMBOL ")?;
    let number = rest.split_whitespace().next()?;
    let number = number.strip_prefix("0x").map_or(number.parse(), |hex| u32::from_str_radix(hex, 16)).ok()?;
    Some(Font::named(rest.split('"').nth(1).unwrap_or_default()).character(char::from_u32(number)?))
}

pub(super) fn is_private(c: char) -> bool {
    ('\u{f000}'..='\u{f0ff}').contains(&c)
}

fn symbol(code: u8) -> char {
    // Adobe's table gives the look-alikes of these three Greek letters.
    match code {
        b'm' => 'μ',
        b'D' => 'Δ',
        b'W' => 'Ω',
        _ => pdf_encoding::SYMBOL.get(code).unwrap_or(char::REPLACEMENT_CHARACTER),
    }
}

/// Only the Wingdings that carry meaning in forms and lists are known: ticks, boxes, arrows and bullets.
fn wingding(code: u8) -> char {
    match code {
        0xfc => '✓',
        0xfb => '✗',
        0xfe => '☑',
        0xfd | 0x78 => '☒',
        0xa8 | 0x6f..=0x72 => '☐',
        0xe0 | 0xe8 => '→',
        0xdf | 0xe7 => '←',
        0xe1 | 0xe9 => '↑',
        0xe2 | 0xea => '↓',
        0x6c | 0x6e | 0x75..=0x77 | 0x9f | 0xa7 | 0xd8 => '•',
        _ => char::REPLACEMENT_CHARACTER,
    }
}
