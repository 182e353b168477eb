//! Shows a spreadsheet's number as its cell does: as a date, a percentage or a sum of money.

use ssfmt::{DateSystem, FormatOptions};

use crate::read::typography::squeeze;

#[derive(Default)]
pub(in crate::read) struct NumberFormat(Option<ssfmt::NumberFormat>);

impl NumberFormat {
    /// `id` is the format's number in its workbook. The low ones are built in, and need no code.
    pub fn new(id: Option<u32>, code: &str) -> Self {
        let code = match id {
            // Excel shows these in the order of the reader's own country, which the file does not name.
            Some(14 | 27..=31 | 34..=36 | 50..=58) => "yyyy-mm-dd",
            Some(22) => "yyyy-mm-dd hh:mm",
            Some(id) if code.is_empty() => ssfmt::format_code_from_id(id).unwrap_or_default(),
            _ => code,
        };
        let is_general = code.is_empty() || code == "@" || code.eq_ignore_ascii_case("general");
        Self(if is_general { None } else { ssfmt::NumberFormat::parse(code).ok() })
    }

    pub fn is_date(&self) -> bool {
        self.0.as_ref().is_some_and(|format| format.is_date_format())
    }

    /// Workbooks from old Macs count days from 1904.
    pub fn show(&self, value: f64, is_1904: bool) -> String {
        let date_system = if is_1904 { DateSystem::Date1904 } else { DateSystem::Date1900 };
        let options = FormatOptions { date_system, ..FormatOptions::default() };
        // Past 15 digits, the library's arithmetic overflows.
        let Some(format) = self.0.as_ref().filter(|_| value.abs() < 1e15) else { return general(value) };
        // The library truncates whole numbers when it scales them to thousands, and rounds 1.255 down since that is
        // stored as 1.25499. Adding an amount too small for any format to show mends both.
        let is_exact = format.is_date_format() || (format.has_condition() && value.abs() < 1e3);
        let hair = if is_exact { 0.0 } else { (value * 1e-15).clamp(-1e-3, 1e-3) };
        match format.try_format(value + hair, &options).map(|shown| squeeze(&shown)) {
            Ok(shown) if shown.is_empty() && value != 0.0 => general(value),
            Ok(shown) if value < 0.0 && format.has_condition() && !shown.contains(['-', '(']) => {
                format!("-{shown}")
            }
            Ok(shown) => shown,
            Err(_) => general(value),
        }
    }
}

/// A spreadsheet keeps 15 digits, and hides the binary noise after them: 0.1 + 0.2 is shown as 0.3.
fn general(value: f64) -> String {
    format!("{value:.14e}").parse().unwrap_or(value).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_shown_as_their_cells_show_them() {
        let cases = [
            (None, "0.0%", 0.125, "12.5%"),
            (Some(14), "", 46_100.0, "2026-03-19"),
            (None, "d mmm yyyy", 46_100.0, "19 Mar 2026"),
            (None, "[$€-2] #,##0.00", 1_150.0, "€ 1,150.00"),
            (None, "#,##0;(#,##0)", -4_200.0, "(4,200)"),
            (None, "$#,##0,,\"M\"", 1_990_000.0, "$2M"),
            (None, "0.00", 1.255, "1.26"),
            (None, "[<1]0.00;0", -3.5, "-3.50"),
            (None, "General", 0.1 + 0.2, "0.3"),
            (None, "General", 4_006_381_333_931.0, "4006381333931"),
        ];
        for (id, code, value, expected) in cases {
            assert_eq!(NumberFormat::new(id, code).show(value, false), expected);
        }
    }
}
