//! What sort of figure a question asks for, and whether a figure in a text is of that sort.

use super::question::{Question, Wanted};
use crate::text::lexicon::{Lexicon, Plain};
use crate::text::quantity::{Quantity, quantities};
use crate::text::words;

#[derive(Debug, Clone, PartialEq)]
pub enum Measure {
    Date,
    /// A figure of one of these dimensions, as for "how deep" or "how many litres".
    Dimensions(Vec<&'static str>),
    /// A number of the things that have one of these terms.
    Count(Vec<String>),
    /// Any figure but a date.
    Amount,
}

impl Measure {
    /// `None` unless it asks for a figure or a date.
    pub fn of(question: &Question) -> Option<Self> {
        let lexicon = Lexicon::of(question.lang);
        let plain = Plain::new(&question.text);
        match question.wants? {
            Wanted::Name => return None,
            Wanted::Date => return Some(Self::Date),
            Wanted::Quantity => {}
        }
        if let Some(place) = lexicon.requests.counting.places(&question.text).first() {
            let rest = &question.text[place.end..];
            let unit = quantities(&format!("2{rest}"), question.lang).into_iter().next();
            if let Some(dimension) =
                unit.map(|unit| unit.dimension()).filter(|dimension| *dimension != "count")
            {
                return Some(Self::Dimensions(vec![dimension]));
            }
            let nouns = words::lowered(rest).take_while(|word| !lexicon.stop.has(word));
            return Some(Self::Count(nouns.map(|noun| words::term(&noun, question.lang)).collect()));
        }
        let asked = lexicon.measures.iter().filter(|(_, patterns)| patterns.occur_in(&plain));
        let dimensions: Vec<&str> = asked.map(|(name, _)| name.as_str()).collect();
        Some(if dimensions.is_empty() { Self::Amount } else { Self::Dimensions(dimensions) })
    }

    pub fn allows(&self, figure: &Quantity) -> bool {
        match self {
            Self::Date => figure.is_date(),
            Self::Dimensions(dimensions) => dimensions.contains(&figure.dimension()),
            Self::Count(_) => figure.dimension() == "count",
            Self::Amount => !figure.is_date() && !figure.is_ordinal(),
        }
    }
}

/// Whether the text has something like a version number, such as "3.8".
pub fn has_version(text: &str) -> bool {
    text.as_bytes()
        .windows(3)
        .any(|three| three[0].is_ascii_digit() && three[1] == b'.' && three[2].is_ascii_digit())
}
