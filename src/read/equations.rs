//! The plain form of an equation's parts, which Word's, MathML's and a PDF's equations share.

use super::typography::{subscript, superscript};

pub(super) fn fraction(numerator: &str, denominator: &str) -> String {
    format!("{}/{}", grouped(numerator), grouped(denominator))
}

pub(super) fn power(base: &str, exponent: &str) -> String {
    let base = if base.contains(['/', '+', '−']) { grouped(base) } else { base.to_owned() };
    match superscript(exponent.trim()) {
        Some(raised) => base + &raised,
        None if exponent.trim().chars().all(|c| "′″*°∘†".contains(c)) => base + exponent.trim(),
        None => format!("{base}^{}", grouped(exponent)),
    }
}

pub(super) fn indexed(base: &str, index: &str) -> String {
    match subscript(index.trim()) {
        Some(lowered) => format!("{base}{lowered}"),
        None => format!("{base}_{}", grouped(index)),
    }
}

/// `degree` is empty for a square root.
pub(super) fn root(degree: &str, radicand: &str) -> String {
    match superscript(degree.trim()) {
        Some(raised) => format!("{raised}√{}", grouped(radicand)),
        None => format!("{}^(1/{})", grouped(radicand), grouped(degree)),
    }
}

/// Appends the next piece of an equation, with a space where a fraction would otherwise gain a digit or a factor.
pub(super) fn append(text: &mut String, next: &str) {
    let last_term = text.rsplit([' ', '+', '−', '=', '(']).next().unwrap_or_default();
    let touches = text.ends_with(char::is_alphanumeric) && next.starts_with(char::is_alphanumeric);
    if touches && (next.contains('/') || last_term.contains(['/', '^', '_', '√'])) {
        text.push(' ');
    }
    text.push_str(next);
}

/// Puts brackets round the text, unless it is one number or one name, or has them already.
fn grouped(text: &str) -> String {
    let text = text.trim();
    let is_number = text.chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | ','));
    // Several letters may be a product, and a/bc is not a/(bc).
    let is_name = text.starts_with(char::is_alphabetic) && text.chars().skip(1).all(char::is_numeric);
    let inside = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    if is_number || is_name || inside.is_some_and(|inside| !inside.contains(['(', ')'])) {
        text.to_owned()
    } else {
        format!("({text})")
    }
}
