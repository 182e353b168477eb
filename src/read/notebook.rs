//! Jupyter notebooks: each cell's text or code, and what the code printed.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use super::builder::{Builder, opening_heading};
use super::place::Place;
use super::{html, markdown, marks};
use crate::domain::{Document, Format, Locator, PartKind};

#[derive(Deserialize)]
struct Notebook {
    #[serde(rename = "nbformat")]
    _version: u32,
    cells: Vec<Cell>,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    source: Value,
    #[serde(default)]
    outputs: Vec<Output>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Output {
    text: Value,
    /// The same result in several forms, by their media types.
    data: HashMap<String, Value>,
    ename: String,
    evalue: String,
}

/// `None` if it is no notebook of format 4.
pub(super) fn read(text: &str) -> Option<Document> {
    let notebook: Notebook = serde_json::from_str(text).ok()?;
    let mut builder = Builder::new(Format::Notebook);
    for (number, cell) in (1..).zip(&notebook.cells) {
        let locator = Locator { cell: Some(number), ..Locator::default() };
        builder.locate(locator.clone());
        if cell.cell_type == "markdown" {
            builder.append(&markdown::read(&joined(&cell.source)), |_| locator.clone());
        } else {
            builder.push(PartKind::Code, &joined(&cell.source), Place::default());
        }
        for output in &cell.outputs {
            append_output(output, &locator, &mut builder);
        }
    }
    let mut document = builder.finish();
    document.title = opening_heading(&document);
    Some(document)
}

fn append_output(output: &Output, locator: &Locator, builder: &mut Builder) {
    let form = |media_type: &str| output.data.get(media_type).map(joined);
    // The plain form of a rich result is often only the name of its class, as in `<IPython.core.display.HTML object>`.
    let has_plain_form = form("text/plain").is_some_and(|text| !text.starts_with('<'));
    let is_picture = output.data.keys().any(|media_type| {
        media_type.starts_with("image/") || media_type.starts_with("application/vnd.plotly")
    });
    let page = form("text/html").filter(|page| {
        (page.contains("<table") || !(has_plain_form || is_picture)) && html::check_nesting(page).is_ok()
    });
    if let Some(page) = page {
        html::append_whole(&page, Place::default(), builder);
    } else if let Some(text) = form("text/markdown") {
        builder.append(&markdown::read(&text), |_| locator.clone());
    } else if is_picture {
        builder.push(PartKind::Apparatus, marks::PICTURE, Place::default());
    } else if !output.ename.is_empty() {
        builder.push(PartKind::Code, &format!("{}: {}", output.ename, output.evalue), Place::default());
    } else {
        let printed = form("text/plain").unwrap_or_else(|| joined(&output.text));
        builder.push(PartKind::Code, &printed, Place::default());
    }
}

/// Text is stored as one string, or as a list of lines.
fn joined(text: &Value) -> String {
    let text = match text {
        Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    };
    crate::domain::unix_newlines(&text)
}
