//! Office's equations (OMML), on one line.

use roxmltree::Node;

use crate::read::archive::{attribute, child, children};
use crate::read::equations::{append, fraction, indexed, power, root};
use crate::read::marks;

/// The equation's plain form, or a mark if it has none, as a matrix does not.
pub(in crate::read) fn text(equation: Node) -> String {
    in_turn(equation).unwrap_or_else(|| marks::EQUATION.to_owned())
}

fn in_turn(parent: Node) -> Option<String> {
    let mut text = String::new();
    for node in parent.children().filter(Node::is_element) {
        append(&mut text, &plain(node)?);
    }
    Some(text)
}

fn plain(node: Node) -> Option<String> {
    let name = node.tag_name().name();
    let part = |name| child(node, name).map_or(Some(String::new()), in_turn);
    let property = |name| {
        let properties = node.children().find(|own| own.tag_name().name().ends_with("Pr"))?;
        attribute(child(properties, name)?, "val")
    };
    let each_element =
        |separator: &str| Some(children(node, "e").map(in_turn).collect::<Option<Vec<_>>>()?.join(separator));
    Some(match name {
        "t" => node.text().unwrap_or_default().to_owned(),
        "f" if property("type") == Some("noBar") => return None,
        "f" => fraction(&part("num")?, &part("den")?),
        "sSup" => power(&part("e")?, &part("sup")?),
        "sSub" => indexed(&part("e")?, &part("sub")?),
        "sSubSup" => power(&indexed(&part("e")?, &part("sub")?), &part("sup")?),
        "sPre" => power(&indexed("", &part("sub")?), &part("sup")?) + &part("e")?,
        "rad" => root(&part("deg")?, &part("e")?),
        "limLow" => indexed(&part("e")?, &part("lim")?),
        "limUpp" => power(&part("e")?, &part("lim")?),
        "func" => format!("{} {}", part("fName")?, part("e")?),
        "nary" => {
            let sign = indexed(property("chr").unwrap_or("∫"), &part("sub")?);
            format!("{} {}", power(&sign, &part("sup")?), part("e")?)
        }
        "d" => {
            let inside = each_element(property("sepChr").unwrap_or("|"))?;
            format!("{}{inside}{}", property("begChr").unwrap_or("("), property("endChr").unwrap_or(")"))
        }
        "acc" => part("e")? + property("chr").unwrap_or("\u{302}"),
        "bar" => part("e")? + "\u{305}",
        "eqArr" => each_element("; ")?,
        "m" => return None,
        "del" | "phant" => String::new(),
        _ if name.ends_with("Pr") => String::new(),
        _ => in_turn(node)?,
    })
}
