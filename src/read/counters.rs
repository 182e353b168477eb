//! Automatic numbers, which word processors, slides and web pages count for themselves.

pub(super) const LEVELS: usize = 10;

/// The last number that was given at each level of a list.
#[derive(Default, Clone)]
pub(super) struct Counters([Option<u32>; LEVELS]);

impl Counters {
    pub fn restart(&mut self, depth: usize) {
        self.0[depth.min(LEVELS - 1)] = None;
    }

    /// Counts an item at `depth`, and gives the number of each level down to it. `start` gives a level's first.
    pub fn advance(&mut self, depth: usize, start: impl Fn(usize) -> u32) -> Vec<u32> {
        let depth = depth.min(LEVELS - 1);
        self.0[depth] = Some(self.0[depth].map_or(start(depth), |last| last.saturating_add(1)));
        self.0[depth + 1..].fill(None);
        (0..=depth).map(|level| *self.0[level].get_or_insert(start(level))).collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Numerals {
    Digits,
    TwoDigits,
    Letters,
    Capitals,
    SmallRoman,
    Roman,
    Hidden,
}

impl Numerals {
    /// HTML and OpenDocument name a style of numerals by its first number: "a" for a, b, c, and "I" for I, II, III.
    pub fn like(first: &str) -> Self {
        match first {
            "a" => Self::Letters,
            "A" => Self::Capitals,
            "i" => Self::SmallRoman,
            "I" => Self::Roman,
            "" => Self::Hidden,
            _ => Self::Digits,
        }
    }

    pub fn write(self, number: u32) -> String {
        match self {
            Self::Hidden => String::new(),
            Self::TwoDigits => format!("{number:02}"),
            _ if !(1..4000).contains(&number) => number.to_string(),
            Self::Digits => number.to_string(),
            // After z come aa, bb and cc.
            Self::Letters => {
                char::from(b'a' + ((number - 1) % 26) as u8).to_string().repeat(number.div_ceil(26) as usize)
            }
            Self::Capitals => Self::Letters.write(number).to_uppercase(),
            Self::SmallRoman => roman(number).to_lowercase(),
            Self::Roman => roman(number),
        }
    }
}

fn roman(mut number: u32) -> String {
    let signs = ["M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"];
    let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let mut written = String::new();
    for (sign, value) in signs.into_iter().zip(values) {
        written += &sign.repeat((number / value) as usize);
        number %= value;
    }
    written
}
