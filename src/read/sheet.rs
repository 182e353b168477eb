//! The user's own tables: CSV as any spreadsheet saves it, a JSON array, or JSON lines.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use chrono::{Datelike, Days, NaiveDate};
use serde_json::Value;

use super::delimited;
use crate::domain::{DateError, PartialDate, folded, near_miss, shorten};

/// A header may lie below this many rows of titles and notes.
pub const MOST_TITLE_ROWS: usize = 20;
/// Misspellings are looked for only in names of at least this length. Shorter ones are one letter away from too many
/// other words.
const SHORTEST_SLIP: usize = 5;
const LONGEST_NAME: usize = 200;
const MOST_VALUES: usize = 2_000_000;

/// A record, with a cell for each column that was asked for. The cell is empty if the file lacks the column.
#[derive(Debug, PartialEq)]
pub struct Row<const N: usize> {
    pub line: usize,
    pub cells: [String; N],
}

pub struct Table<const N: usize> {
    /// Each column's name as the file spells it, or an empty string if the file lacks the column.
    pub head: [String; N],
    pub rows: Vec<Row<N>>,
}

/// Each of `columns` lists its names, folded and separated by commas. The first column must be there.
pub fn table<const N: usize>(text: &str, columns: [&str; N]) -> Result<Table<N>, String> {
    super::check_size(text, MOST_VALUES)?;
    let (head, mut rows) = match objects(text)? {
        Some(objects) => of_objects(&objects, columns)?,
        None => of_lines(text, columns)?,
    };
    check_spelling(&head, columns)?;
    rows.retain(|row| row.cells.iter().any(|cell| !cell.is_empty()));
    Ok(Table { head: picked(columns.map(|names| place(&head, names)), &head), rows })
}

pub fn rows<const N: usize>(text: &str, columns: [&str; N]) -> Result<Vec<Row<N>>, String> {
    table(text, columns).map(|table| table.rows)
}

/// Whether one of the first rows is a header that has this column.
pub fn has_column(text: &str, names: &str) -> bool {
    let top: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).take(MOST_TITLE_ROWS).collect();
    let is_header = |cells: &[String]| place(cells, names).is_some();
    delimited::readings(&top.join("\n")).any(|rows| rows.iter().any(|row| is_header(&row.cells)))
}

/// "Price (EUR)" and "Prices" are both the column "price".
fn place(head: &[String], names: &str) -> Option<usize> {
    let bare = |cell: &str| [folded(cell), folded(cell.split('(').next().unwrap_or_default())];
    let head: Vec<_> =
        head.iter().map(|cell| bare(if cell.len() <= LONGEST_NAME { cell } else { "" })).collect();
    let named = |name: &str| head.iter().position(|forms| forms.iter().any(|form| form == name));
    names.split(',').find_map(named).or_else(|| named(&format!("{}s", names.split(',').next()?)))
}

fn picked<const N: usize>(places: [Option<usize>; N], cells: &[String]) -> [String; N] {
    places.map(|at| at.and_then(|at| cells.get(at).cloned()).unwrap_or_default())
}

fn missing(names: &str) -> String {
    let names: Vec<String> = names.split(',').take(3).map(|name| format!("`{name}`")).collect();
    format!("it has no column named {}", names.join(" or "))
}

/// Refuses a header that is one letter away from a missing column's name. Ignoring that column would silently change
/// the result.
fn check_spelling<const N: usize>(head: &[String], columns: [&str; N]) -> Result<(), String> {
    let used = columns.map(|names| place(head, names));
    let unused: Vec<String> =
        (0..head.len()).filter(|at| !used.contains(&Some(*at))).map(|at| folded(&head[at])).collect();
    let lacking = columns
        .iter()
        .zip(used)
        .filter(|(_, at)| at.is_none())
        .filter_map(|(names, _)| names.split(',').next());
    let lacking = lacking.filter(|name| name.len() >= SHORTEST_SLIP);
    let slip = |name| {
        near_miss([name], lacking.clone()).filter(|(name, near)| strsim::osa_distance(name, near) == 1)
    };
    unused.iter().map(String::as_str).find_map(slip).map_or(Ok(()), |(name, near)| {
        Err(format!("the column `{name}` is unknown; did you mean `{near}`? If not, give it another name"))
    })
}

/// The names in the header, and the rows below it.
type Found<const N: usize> = (Vec<String>, Vec<Row<N>>);

fn of_objects<const N: usize>(objects: &[Object], columns: [&str; N]) -> Result<Found<N>, String> {
    let mut places = BTreeMap::new();
    let mut rows = Vec::new();
    for Object { line, names: head, values } in objects {
        let places = places.entry(head.clone()).or_insert_with(|| columns.map(|names| place(head, names)));
        rows.push(Row { line: *line, cells: picked(*places, values) });
    }
    let head: Vec<String> = places.into_keys().flatten().collect::<BTreeSet<_>>().into_iter().collect();
    if place(&head, columns[0]).is_none() {
        return Err(missing(columns[0]));
    }
    Ok((head, rows))
}

/// A text as split by one separator, with the row that would be its header.
struct Reading {
    rows: Vec<delimited::Row>,
    header: usize,
    /// How many of the wanted columns that header names.
    columns_named: usize,
}

/// Tries each separator and each of the first rows as the header, and takes the first that names the most columns.
fn best_reading<const N: usize>(text: &str, columns: [&str; N]) -> Option<Reading> {
    let named = |head: &[String]| {
        place(head, columns[0]).map(|_| columns.iter().filter_map(|names| place(head, names)).count())
    };
    let mut best: Option<Reading> = None;
    for rows in delimited::readings(text) {
        let heads = rows.iter().take(MOST_TITLE_ROWS).enumerate();
        let fullest = heads.filter_map(|(at, row)| Some((named(&row.cells)?, Reverse(at)))).max();
        if let Some((columns_named, Reverse(header))) = fullest
            && best.as_ref().is_none_or(|best| columns_named > best.columns_named)
        {
            best = Some(Reading { rows, header, columns_named });
        }
    }
    best
}

fn of_lines<const N: usize>(text: &str, columns: [&str; N]) -> Result<Found<N>, String> {
    let Reading { rows, header, .. } = best_reading(text, columns).ok_or_else(|| missing(columns[0]))?;
    let lines: Vec<&str> = text.lines().collect();
    let written = |n: usize| {
        let end = rows.get(n + 1).map_or(lines.len(), |next| next.line as usize - 1);
        lines.get(rows[n].line as usize - 1..end).unwrap_or_default().join("\n")
    };
    // A cell whose quotation mark is not closed takes in the rows below it.
    let runs_on = |text: String| text.trim().contains('\n') && text.matches('"').count() % 2 == 1;
    if let Some(n) = (header..rows.len()).find(|n| runs_on(written(*n))) {
        return Err(format!(
            "line {} opens a quotation mark that is never closed. Close it, or remove it",
            rows[n].line
        ));
    }
    let head = &rows[header].cells;
    let places = columns.map(|names| place(head, names));
    let mut body = Vec::new();
    for (n, row) in rows.iter().enumerate().skip(header + 1).filter(|(_, row)| row.cells != *head) {
        let line = row.line as usize;
        let has_extra_cells = row.cells.iter().skip(head.len()).any(|cell| !cell.is_empty());
        let cells = if !has_extra_cells {
            picked(places, &row.cells)
        } else if head.len() == 1 {
            // In a file of one column, a comma is just a comma.
            picked(places, &[shorten(&written(n), usize::MAX)])
        } else {
            return Err(format!(
                "line {line} has more cells than the header. Put quotation marks round a cell that holds the separator"
            ));
        };
        body.push(Row { line, cells });
    }
    Ok((head.clone(), body))
}

/// Whether a column writes its decimals after `.` or `,`, if any of its numbers shows that, as "12,50" does.
pub fn decimal_mark<'a>(cells: impl IntoIterator<Item = &'a str>) -> Option<char> {
    cells.into_iter().find_map(|cell| {
        let digits = cell.trim_end_matches(|c: char| !c.is_ascii_digit());
        let fraction = &digits[digits.rfind(['.', ','])?..];
        if (2..=3).contains(&fraction.len()) { fraction.chars().next() } else { None }
    })
}

/// Pads three decimals to four, so that they are not read as thousands: with the mark `.`, "1.250" becomes "1.2500".
pub fn with_plain_decimals(cell: &str, mark: Option<char>) -> String {
    let (number, unit) = cell.split_at(cell.trim_end_matches(|c: char| !c.is_ascii_digit()).len());
    match mark.and_then(|mark| number.split_once(mark)) {
        Some((_, fraction)) if fraction.len() == 3 => format!("{number}0{unit}"),
        _ => cell.to_owned(),
    }
}

/// One record of a JSON file.
struct Object {
    /// The record's number, from 1, which messages give as its line.
    line: usize,
    names: Vec<String>,
    values: Vec<String>,
}

/// `None` if the text is not JSON.
fn objects(text: &str) -> Result<Option<Vec<Object>>, String> {
    let text = &super::records::without_remarks(text);
    if !text.trim_start().starts_with(['{', '[']) {
        return Ok(None);
    }
    let values = serde_json::Deserializer::from_str(text).into_iter::<Value>().collect::<Result<Vec<_>, _>>();
    let values =
        values.map_err(|error| format!("line {}: {}", error.line(), super::records::invalid(&error)))?;
    // As in {"reviews": [...]}.
    let wrapped = |value: &Value| {
        value
            .as_object()?
            .values()
            .filter_map(Value::as_array)
            .find(|list| list.first().is_some_and(Value::is_object))
            .cloned()
    };
    let items = match values.as_slice() {
        [Value::Array(items)] => items.clone(),
        [only]
            if only.get("text").is_none()
                && let Some(items) = wrapped(only) =>
        {
            items
        }
        _ => values,
    };
    let cell = |value: &Value| match value {
        Value::Number(number) => with_plain_decimals(&number.to_string(), Some('.')),
        other => shorten(&crate::domain::cell(other), usize::MAX),
    };
    let mut objects = Vec::new();
    for (item, line) in items.iter().zip(1..) {
        let members = item.as_object().ok_or_else(|| format!("record {line} is not a JSON object"))?;
        let names = members.keys().cloned().collect();
        objects.push(Object { line, names, values: members.values().map(cell).collect() });
    }
    Ok(Some(objects))
}

/// Whether a column's dates put the day first, if any of them tells.
pub fn is_day_first<'a>(cells: impl IntoIterator<Item = &'a str>) -> Option<bool> {
    cells.into_iter().find_map(PartialDate::is_day_first)
}

/// A date in any usual spelling. `03/04/2027` is refused unless it is known which comes first.
pub fn date(cell: &str, is_day_first: Option<bool>) -> Result<NaiveDate, String> {
    let shown = shorten(cell, 40);
    let date = match (cell.trim().parse::<f64>(), PartialDate::parse(cell, is_day_first)) {
        // A spreadsheet's own count of days.
        (Ok(serial @ 30_000.0..80_000.0), _) => NaiveDate::from_ymd_opt(1899, 12, 30)
            .and_then(|origin| origin.checked_add_days(Days::new(serial as u64))),
        (_, Err(DateError::DayOrMonthFirst)) => {
            return Err(format!(
                "{shown:?} could have its day or its month first. Write dates as in 2027-03-05"
            ));
        }
        (_, parsed) => parsed.ok().and_then(PartialDate::day),
    };
    date.filter(|date| (1990..2200).contains(&date.year()))
        .ok_or(format!("{shown:?} is not a date. Write it as in 2027-03-05"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_save_a_table_reads_the_same() {
        let saved = [
            "hotel,price\nAlma,\"1,5\"\n",
            "Prices for March;;\r\n;;\r\nPrice (EUR);Notes;HOTEL\r\n1,5;x;Alma\r\n;;\r\n",
            "sep=\t\nname\tprice\nAlma\t1,5",
            r#"{"prices": [{"Hotel": "Alma", "price": "1,5"}]}"#,
            "{\"name\": \"Alma\", \"price\": \"1,5\"}\n\n",
        ];
        for text in saved {
            let cells: Vec<_> =
                rows(text, ["hotel,name", "price"]).unwrap().into_iter().map(|row| row.cells).collect();
            assert_eq!(cells, [["Alma", "1,5"]], "{text}");
        }
        assert!(rows("a,b\n1,2", ["hotel"]).unwrap_err().contains("`hotel`"));
        assert!(rows("hotel,price\nAlma,1,5", ["hotel", "price"]).unwrap_err().contains("line 2"));
    }

    #[test]
    fn every_spelling_of_a_date_reads_back_and_a_doubtful_one_is_refused() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..300 {
            let day = NaiveDate::from_yo_opt(random.i32(2000..2060), random.u32(1..366)).unwrap();
            for format in [
                "%F",
                "%Y/%m/%d 10:30",
                "%d.%m.%Y",
                "%-d/%-m/%y",
                "%B %-d, %Y",
                "%d-%b-%y",
                "%Y%m%d",
                "%FT08:00:00Z",
            ] {
                assert_eq!(date(&day.format(format).to_string(), Some(true)), Ok(day), "{format}");
            }
        }
        assert!(
            date("03/04/2027", None).unwrap_err().contains("month first")
                && date("2027-02-30", None).is_err()
        );
    }
}
