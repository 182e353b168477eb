//! Keeps text from being read as markup in HTML, SVG and Word's XML.

use super::printable;

pub(super) fn escape(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
