//! MathML, on one line.

use dom_query::NodeRef;

use crate::read::equations::{append, fraction, indexed, power, root};
use crate::read::marks;
use crate::read::typography::squeeze;

const MAX_DEPTH: usize = 50;

/// The equation on one line. If it cannot be written so, as a matrix cannot, this gives the source that its author
/// typed, or else a mark.
pub(super) fn text(math: NodeRef) -> String {
    let typed = || {
        let annotation =
            || math.descendants_it().find(|node| node.has_name("annotation")).map(|node| node.text());
        let typed = squeeze(&math.attr("alttext").or_else(annotation)?);
        let bare = typed.strip_prefix("{\\displaystyle ").and_then(|inner| inner.strip_suffix('}'));
        Some(bare.unwrap_or(&typed).to_owned())
    };
    plain(math, 0)
        .filter(|text| !text.is_empty())
        .or_else(typed)
        .unwrap_or_else(|| marks::EQUATION.to_owned())
}

fn plain(node: NodeRef, depth: usize) -> Option<String> {
    if depth >= MAX_DEPTH {
        return None;
    }
    let name = node.node_name()?;
    match &*name {
        "annotation" | "annotation-xml" | "mphantom" | "mprescripts" | "none" => return Some(String::new()),
        "mspace" => return Some(" ".to_owned()),
        "mtext" => return Some(node.text().to_string()),
        // Invisible operators say that two things are multiplied, or that a function is applied.
        "mi" | "mn" | "mo" | "ms" => {
            return Some(squeeze(&node.text().replace(|c| ('\u{2061}'..='\u{2064}').contains(&c), "")));
        }
        _ => {}
    }
    let children = node.element_children().into_iter().map(|child| plain(child, depth + 1));
    let parts: Vec<String> = children.collect::<Option<_>>()?;
    let in_turn = || {
        let mut text = String::new();
        for part in &parts {
            append(&mut text, part);
        }
        text
    };
    let fence = |name, usual: &str| node.attr(name).map_or(usual.to_owned(), |fence| fence.to_string());
    Some(match (&*name, &parts[..]) {
        ("mtable" | "mmultiscripts" | "menclose", _) => return None,
        // Without its line it is a binomial coefficient.
        ("mfrac", _)
            if node
                .attr("linethickness")
                .is_some_and(|line| line.trim_end_matches(char::is_alphabetic) == "0") =>
        {
            return None;
        }
        ("mfrac", [above, below]) => fraction(above, below),
        ("msup" | "mover", [base, above]) => power(base, above),
        ("msub" | "munder", [base, below]) => indexed(base, below),
        ("msubsup" | "munderover", [base, below, above]) => power(&indexed(base, below), above),
        ("mroot", [radicand, degree]) => root(degree, radicand),
        ("msqrt", _) => root("", &in_turn()),
        ("mfenced", _) => format!("{}{}{}", fence("open", "("), parts.join(","), fence("close", ")")),
        _ => in_turn(),
    })
}
