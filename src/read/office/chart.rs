//! A chart keeps a copy of the values that it draws, so it can be read as a table.

use std::collections::BTreeMap;

use roxmltree::Node;

use super::number_format::NumberFormat;
use super::words_in;
use crate::domain::PartKind;
use crate::read::archive::{child, element_text, elements, number};
use crate::read::builder::Builder;
use crate::read::marks;
use crate::read::place::Place;
use crate::read::tables::Row;

/// A column for each series, and a row for each category.
pub(in crate::read) fn append(chart: Node, builder: &mut Builder) {
    let mut head = Row { is_head: true, ..Row::of([String::new()]) };
    let mut rows: Vec<Row> = Vec::new();
    let mut shared_categories = None;
    for series in elements(chart, "ser") {
        let part = |name, other| child(series, name).or_else(|| child(series, other));
        let categories = part("cat", "xVal").map(points).unwrap_or_default();
        let values = part("val", "yVal").map(points).unwrap_or_default();
        // Series with points of their own, as in a scatter plot, cannot share rows.
        if categories.is_empty() || shared_categories.get_or_insert_with(|| categories.clone()) != &categories
        {
            return builder.push(PartKind::Apparatus, marks::PICTURE, Place::default());
        }
        head.add(child(series, "tx").and_then(|name| element_text(name, "v")).unwrap_or_default(), 1);
        if rows.is_empty() {
            rows = categories.values().map(|name| Row::of([name.clone()])).collect();
        }
        for (row, index) in rows.iter_mut().zip(categories.keys()) {
            row.add(values.get(index).cloned().unwrap_or_default(), 1);
        }
    }
    if rows.is_empty() {
        return builder.push(PartKind::Apparatus, marks::PICTURE, Place::default());
    }
    // The titles of the chart and of its axes say what the figures are.
    let mut titles: Vec<String> = elements(chart, "title").map(words_in).collect();
    titles.retain(|title| !title.is_empty());
    head.cells[0].text = titles.join(", ");
    rows.insert(0, head);
    builder.push_table(rows);
}

/// A series' values or categories by their index, each formatted as the chart shows it.
fn points(data: Node) -> BTreeMap<usize, String> {
    // Categories may have several levels, the narrowest first. A wider one is given only where it begins.
    let mut levels = elements(data, "lvl").map(points_at_one_level);
    let Some(mut points) = levels.next() else { return points_at_one_level(data) };
    for wider in levels {
        for (index, name) in &mut points {
            if let Some((_, group)) = wider.range(..=index).next_back() {
                *name = format!("{group} {name}");
            }
        }
    }
    points
}

fn points_at_one_level(data: Node) -> BTreeMap<usize, String> {
    let format = element_text(data, "formatCode").map(|code| NumberFormat::new(None, &code));
    let mut points = BTreeMap::new();
    for point in elements(data, "pt") {
        let (Some(index), Some(value)) = (number(point, "idx"), element_text(point, "v")) else { continue };
        let shown = match (&format, value.parse()) {
            (Some(format), Ok(value)) => format.show(value, false),
            _ => value,
        };
        points.insert(index, shown);
    }
    points
}
