//! Joins a paragraph's runs of formatted text into one line, in which no figure changes its meaning.

use super::typography::{squeeze, subscript, superscript};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Shift {
    #[default]
    None,
    Raised,
    Lowered,
}

#[derive(Default)]
pub(super) struct Runs {
    text: String,
    /// Raised or lowered text waits here until it ends, since "2", "." and "5" may be three runs.
    shifted: String,
    shift: Shift,
    ends_with_equation: bool,
    /// The text ends with a figure and then a tab or a line break.
    ends_with_gap: bool,
}

impl Runs {
    pub fn push(&mut self, text: &str, shift: Shift) {
        if !text.is_empty()
            && std::mem::take(&mut self.ends_with_equation)
            && text.starts_with(|c: char| c.is_ascii_digit())
        {
            self.text.push(' ');
        }
        if !text.is_empty()
            && std::mem::take(&mut self.ends_with_gap)
            && text.starts_with(|c: char| c.is_ascii_digit())
        {
            self.text = format!("{}; ", self.text.trim_end());
        }
        if shift != self.shift {
            self.settle();
            self.shift = shift;
        }
        if shift == Shift::None { self.text.push_str(text) } else { self.shifted.push_str(text) }
    }

    pub fn push_plain(&mut self, text: &str) {
        self.push(text, Shift::None);
    }

    /// Adds a tab or a line break. Between two figures it must show: 2 and 150 are not 2 150.
    pub fn push_gap(&mut self) {
        self.push_plain(" ");
        self.ends_with_gap = self.text.trim_end().ends_with(|c: char| c.is_ascii_digit());
    }

    /// Adds a mark for something that was not read.
    pub fn push_mark(&mut self, mark: &str) {
        self.push_plain(&format!(" {mark} "));
    }

    /// Adds an equation, which must not run into a number before it: 2 and 3/4 are not 23/4.
    pub fn push_equation(&mut self, equation: &str) {
        self.settle();
        if std::mem::replace(&mut self.ends_with_equation, true) {
            self.text.push_str("; ");
        }
        super::equations::append(&mut self.text, equation);
    }

    /// The line so far, after which it starts anew.
    pub fn take(&mut self) -> String {
        self.settle();
        (self.ends_with_equation, self.ends_with_gap) = (false, false);
        squeeze(&std::mem::take(&mut self.text))
    }

    fn settle(&mut self) {
        let shifted = std::mem::take(&mut self.shifted);
        let written = shifted_after(&self.text, &shifted, self.shift);
        self.text.push_str(&written);
    }
}

/// How `text` is written when it is raised or lowered, and follows `before`.
pub(super) fn shifted_after(before: &str, text: &str, shift: Shift) -> String {
    const ORDINAL_ENDINGS: [&str; 12] =
        ["st", "nd", "rd", "th", "e", "er", "re", "ème", "eme", "o", "a", "de"];
    let words = text.trim();
    let follows_digit = before.ends_with(|c: char| c.is_ascii_digit());
    match shift {
        _ if words.is_empty() => text.to_owned(),
        Shift::Raised => superscript(text).unwrap_or_else(|| {
            let is_exponent = words.contains(|c: char| c.is_ascii_digit())
                || (follows_digit
                    && words.contains(char::is_alphabetic)
                    && !ORDINAL_ENDINGS.contains(&words));
            let follows_base = before.ends_with(|c: char| c.is_alphanumeric() || c == ')');
            if !is_exponent || !follows_base {
                return text.to_owned();
            }
            let is_one_term = words.chars().skip(1).all(|c| c.is_alphanumeric() || c == '.');
            let space = &text[text.trim_end().len()..];
            if is_one_term || words.starts_with('(') {
                format!("^{words}{space}")
            } else {
                format!("^({words}){space}")
            }
        }),
        // CO2 is searched for with a plain digit, so only a digit after a digit has to stay lowered.
        Shift::Lowered if follows_digit => subscript(text).unwrap_or_else(|| format!("_{text}")),
        Shift::Lowered if before.ends_with(['/', '⁄']) => {
            subscript(text).unwrap_or_else(|| text.to_owned())
        }
        Shift::Lowered | Shift::None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shifted_text_never_joins_the_figure_before_it() {
        let cases = [
            ("10", &["6"][..], Shift::Raised, "10⁶"),
            ("10", &["2", ".", "5"], Shift::Raised, "10^2.5"),
            ("2", &["n+1"], Shift::Raised, "2^(n+1)"),
            ("3", &["rd"], Shift::Raised, "3rd"),
            ("1,204", &["(2)"], Shift::Raised, "1,204⁽²⁾"),
            ("101", &["2"], Shift::Lowered, "101₂"),
            ("CO", &["2"], Shift::Lowered, "CO2"),
        ];
        for (base, pieces, shift, expected) in cases {
            let mut runs = Runs::default();
            runs.push_plain(base);
            for piece in pieces {
                runs.push(piece, shift);
            }
            assert_eq!(runs.take(), expected);
        }
    }
}
