//! Places in a file that has no pages or lines to go by: a cell, a slide, a time, a message.

use serde::{Deserialize, Serialize};

/// Several members may be set, as for a cell of a workbook that is attached to a message.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct Locator {
    /// The sender and the date of a message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The words are not that message's own. It quotes or forwards them from an earlier one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub quoted: bool,
    /// The name of an attached file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attachment: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// A range such as `A5:D7`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cells: Option<String>,
    /// From 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slide: Option<u32>,
    /// The words are in the speaker's notes to that slide.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub notes: bool,
    /// In a recording, as `12:05` or `1:12:05`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
    /// A notebook's cell, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<u32>,
    /// In JSON, as `$.orders[2]`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

/// A locator that holds for a document's text from `start` up to the next one.
///
/// In a sheet its `cells` are whole columns, such as `A:D`, and each part's `line` is its row.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub start: usize,
    #[serde(flatten)]
    pub locator: Locator,
}

impl Locator {
    /// Narrows whole columns to these rows.
    pub(super) fn in_rows(mut self, first: u32, last: u32) -> Self {
        if let Some((left, right)) = self.cells.as_deref().and_then(|columns| columns.split_once(':')) {
            let is_one_cell = left == right && first == last;
            self.cells = Some(if is_one_cell {
                format!("{left}{first}")
            } else {
                format!("{left}{first}:{right}{last}")
            });
        }
        self
    }
}
