//! The user's own file of prices. An error names the line and the remedy.

use chrono::NaiveDate;

use super::sheet_layout::{self, Column};
use super::sheets::{HOTEL, Sheet, filled, is_total};
use crate::domain::{
    DateError, Money, PartialDate, PriceSeen, currency_code, folded, known_currency, shorten,
};
use crate::playbooks::travel::Words;
use crate::playbooks::travel::hotels::OwnFile;
use crate::read::sheet::{self, Table};

pub(super) const PRICE: &str = "price,price per night,price night,rate,amount,precio,night";
const COLUMNS: [Column<'_>; 7] = [
    Column { role: "price", headers: PRICE },
    Column { role: "venue", headers: HOTEL },
    Column { role: "date", headers: "date,observed,seen,observed at,fecha" },
    Column { role: "currency", headers: "currency,moneda" },
    Column { role: "provider", headers: "provider,seller,source,site,proveedor" },
    Column { role: "check in", headers: "check in,checkin,entrada" },
    Column { role: "place", headers: "place,city,town,ciudad" },
];
const MOST_LINES_NAMED: usize = 10;

pub(super) struct PriceFile {
    /// Each is the price of one night. There is at least one.
    pub prices: Vec<PriceSeen>,
    /// How the file was read, in words.
    pub note: String,
}

impl Sheet {
    /// `usual` is the currency of a row that names none.
    pub(super) fn prices(
        &self,
        usual: Option<&str>,
        place: &str,
        today: NaiveDate,
        words: Words,
    ) -> Result<PriceFile, String> {
        let Table { head, mut rows } = self.with_columns(COLUMNS)?;
        let dates = rows.iter().flat_map(|row| [row.cells[2].as_str(), &row.cells[5]]);
        let is_day_first = self.layout.is_day_first.or(sheet::is_day_first(dates));
        // As in "Price (USD)", or in a title above that.
        let above = self.text.lines().take(rows.first().map_or(0, |row| row.line.saturating_sub(2)));
        let in_header = [head[0].as_str()]
            .into_iter()
            .chain(above.filter(|_| !self.text.trim_start().starts_with(['{', '['])))
            .flat_map(|text| text.split(['(', ')']).skip(1).step_by(2))
            .find_map(currency_code);
        rows.retain(|row| !(row.cells[2].is_empty() && is_total(&row.cells[1])));
        // A day without a figure was sold out, or not looked at.
        let unpriced: Vec<_> = rows.extract_if(.., |row| !row.cells[0].contains(char::is_numeric)).collect();
        if rows.is_empty() && !unpriced.is_empty() {
            return Err(format!(
                "{} has no price under {:?}. Name yours with --column price=HEADER",
                self.name(),
                head[0]
            ));
        }
        let mark = sheet::decimal_mark(rows.iter().map(|row| row.cells[0].as_str()));
        let prices = self.each(&rows, |[price, hotel, day, currency, provider, check_in, town]| {
            let hotel = filled(hotel).ok_or("it names no hotel. Name yours with --column hotel=HEADER")?;
            let day = filled(day).ok_or("it does not say when the price was seen. Name yours with --column date=HEADER")?;
            let named = filled(currency).map(known_currency).transpose()?;
            let sum = sheet::with_plain_decimals(price, mark);
            let sum = Money::read(&sum, named.as_deref().or(in_header.as_deref()).or(usual))?;
            if let Some(named) = named.filter(|named| *named != sum.currency) {
                return Err(format!("{price:?} is not in {named}, which is the row's currency. Correct one of them"));
            }
            let on = date(day, is_day_first)?;
            if on > today {
                return Err(format!("{on} is in the future. The date is when the price was seen, and “check in” when the stay begins"));
            }
            Ok(PriceSeen {
                hotel: shorten(hotel, 120),
                place: folded(filled(town).unwrap_or(place).split(',').next().unwrap_or_default()),
                point: None,
                provider: filled(provider).unwrap_or(OwnFile::BY).to_owned(),
                price: sum,
                on,
                check_in: filled(check_in).map(|cell| date(cell, is_day_first)).transpose()?,
                party: None,
            })
        })?;
        let mut note = sheet_layout::told(&COLUMNS, &head, words);
        if !unpriced.is_empty() {
            let mut lines: Vec<String> =
                unpriced.iter().take(MOST_LINES_NAMED).map(|row| row.line.to_string()).collect();
            lines.extend((unpriced.len() > MOST_LINES_NAMED).then(|| "…".to_owned()));
            note += &format!(" {}", words.say("passed_over", &[("lines", &lines.join(", "))]));
        }
        Ok(PriceFile { prices, note })
    }
}

fn date(cell: &str, is_day_first: Option<bool>) -> Result<NaiveDate, String> {
    if matches!(PartialDate::parse(cell, is_day_first), Err(DateError::DayOrMonthFirst)) {
        return Err(format!(
            "{:?} could have its day or its month first. Say which with --date-order day-first or month-first",
            shorten(cell, 40)
        ));
    }
    sheet::date(cell, is_day_first)
}
