//! Opens a file that holds a table: text as it is, and a workbook as the CSV of the sheet that has that table.

use std::path::Path;

use super::sheet_prices::PRICE;
use super::sheet_reviews::TEXT;
use super::sheets::{HOTEL, Sheet};
use super::{App, AppError, Layout, input};
use crate::read::{Hint, is_workbook, sheet};

/// The names that a batch's column of questions may have.
pub const QUESTION_COLUMN: &str = "question,questions,pregunta,preguntas";

/// What a table is to hold.
#[derive(Clone, Copy)]
pub enum Holding {
    Hotels,
    Reviews,
    Prices,
    Questions,
}

impl Holding {
    /// The names of the column that it cannot do without.
    fn column(self) -> &'static str {
        match self {
            Self::Hotels => HOTEL,
            Self::Reviews => TEXT,
            Self::Prices => PRICE,
            Self::Questions => QUESTION_COLUMN,
        }
    }
}

struct Tab {
    name: String,
    csv: String,
}

impl App {
    pub async fn open_sheet(&self, file: &Path, holding: Holding) -> Result<Sheet, AppError> {
        let path = file.canonicalize().unwrap_or(file.to_owned()).display().to_string();
        self.sheet(path, input::bytes(file)?, holding).await
    }

    pub(super) async fn sheet(
        &self,
        path: String,
        bytes: Vec<u8>,
        holding: Holding,
    ) -> Result<Sheet, AppError> {
        if !is_workbook(&bytes) {
            return Ok(Sheet { text: input::text(&path, &bytes)?, path, layout: Layout::default() });
        }
        let parsed = self.gateway.parse(bytes, Hint { sheets_as_csv: true, ..Hint::default() }).await;
        let workbook =
            parsed.map_err(|error| AppError::Usage(format!("{path}: {error}. {}", error.remedy())))?;
        if let Some(unread) = workbook.unread {
            return Err(AppError::Usage(format!(
                "{path}: {unread}. Open it in a spreadsheet program, and save it again"
            )));
        }
        let mut tabs = Vec::new();
        for part in &workbook.parts {
            let name =
                workbook.locator_at(part.start).and_then(|locator| locator.sheet.clone()).unwrap_or_default();
            // With the blank rows at its top, so that a message gives the row's own number.
            let blank_rows = "\n".repeat(part.line.unwrap_or(1).saturating_sub(1) as usize);
            tabs.push(Tab { name, csv: blank_rows + &workbook.text[part.range()] });
        }
        if tabs.len() > 1 {
            let (fitting, others): (Vec<_>, _) =
                tabs.into_iter().partition(|tab| sheet::has_column(&tab.csv, holding.column()));
            tabs = if fitting.is_empty() { others } else { fitting };
        }
        match <[Tab; 1]>::try_from(tabs) {
            Ok([only]) => Ok(Sheet { path, text: only.csv, layout: Layout::default() }),
            Err(tabs) => {
                let names: Vec<String> = tabs.iter().map(|tab| format!("“{}”", tab.name)).collect();
                Err(AppError::Usage(format!(
                    "{path}: the table could be on any of the sheets {}. Hide the others, or save that sheet as a file of its own",
                    names.join(", ")
                )))
            }
        }
    }
}
