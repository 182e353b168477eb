//! A table of the user's, and a shortlist of hotels. An error names the line and the remedy.

use super::sheet_layout::{Column, Layout};
use crate::domain::{Listing, Point, folded, shorten};
use crate::playbooks::travel::hotels::OwnFile;
use crate::read::sheet::{self, Row, Table};
use crate::read::venues::{address, number};

pub(super) const HOTEL: &str =
    "hotel,hotel name,venue,restaurant,restaurant name,property,property name,alojamiento,name,nombre";

/// A file's text, and its full path.
#[derive(Debug, Clone)]
pub struct Sheet {
    pub path: String,
    pub text: String,
    pub layout: Layout,
}

/// Nothing, if the cell is empty or says that there is nothing.
pub(super) fn filled(cell: &str) -> Option<&str> {
    Some(cell.trim())
        .filter(|cell| !["", "n a", "na", "null", "none", "nan"].contains(&folded(cell).as_str()))
}

pub(super) fn is_total(label: &str) -> bool {
    ["total", "totals", "average", "mean", "media"].contains(&folded(label).as_str())
}

/// Without the bullet or the number of a list. "25hours Hotel" and "1 Hotel" keep theirs.
fn unlisted(line: &str) -> &str {
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks = if numbered.len() < line.len() { [". ", ") ", " - "] } else { ["- ", "* ", "• "] };
    marks.iter().find_map(|mark| numbered.strip_prefix(mark)).unwrap_or(line)
}

impl Sheet {
    /// A header that the user named takes the place of the usual ones, and must be there.
    pub(super) fn with_columns<const N: usize>(&self, columns: [Column<'_>; N]) -> Result<Table<N>, String> {
        let headers =
            columns.map(|column| self.layout.header(column.role).map_or(column.headers.to_owned(), folded));
        let table = sheet::table(&self.text, headers.each_ref().map(String::as_str)).map_err(|problem| {
            let is_missing = problem.starts_with("it has no column");
            let advice = if is_missing {
                format!(". Name yours with --column {}=HEADER", columns[0].role)
            } else {
                String::new()
            };
            format!("{}: {problem}{advice}", self.name())
        })?;
        for (column, found) in columns.iter().zip(&table.head) {
            if let Some(header) = self.layout.header(column.role).filter(|_| found.is_empty()) {
                return Err(format!(
                    "{} has no column {:?}. Check its spelling",
                    self.name(),
                    shorten(header, 60)
                ));
            }
        }
        Ok(table)
    }

    pub fn name(&self) -> &str {
        self.path.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    pub(super) fn each<const N: usize, T>(
        &self,
        rows: &[Row<N>],
        read: impl Fn(&[String; N]) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        if rows.is_empty() {
            return Err(format!("{} has no rows below its header", self.name()));
        }
        rows.iter()
            .map(|row| {
                read(&row.cells).map_err(|problem| format!("{}, line {}: {problem}", self.name(), row.line))
            })
            .collect()
    }

    fn table<const N: usize>(&self, columns: [&str; N]) -> Result<Table<N>, String> {
        sheet::table(&self.text, columns).map_err(|problem| format!("{}: {problem}", self.name()))
    }

    /// The names in a JSON list of texts, or on lines of their own. `None` if it looks like a table.
    fn names(&self, columns: &[&str]) -> Option<Vec<String>> {
        let is_column =
            |cell: &str| columns.iter().any(|names| names.split(',').any(|name| name == folded(cell)));
        let name = |(_, record): (usize, Result<serde_json::Value, String>)| {
            let line = record.ok()?.as_str()?.to_owned();
            let is_row =
                line.contains([';', '\t']) || line.matches(',').count() > 1 || line.split(',').any(is_column);
            (!is_row).then(|| unlisted(&line).to_owned())
        };
        crate::read::records(&self.text).into_iter().map(name).collect()
    }

    /// A table, or just a name on each line.
    pub(super) fn shortlist(&self) -> Result<OwnFile, String> {
        let columns = [
            HOTEL,
            "address,direccion",
            "stars,estrellas",
            "url,website,link,web",
            "lat,latitude,latitud",
            "lon,lng,long,longitude,longitud",
        ];
        let rows = self.table(columns).map(|table| table.rows).or_else(|problem| {
            let row = |(line, name)| {
                let mut cells = columns.map(|_| String::new());
                cells[0] = name;
                Row { line, cells }
            };
            self.names(&columns).map(|names| (1..).zip(names).map(row).collect()).ok_or(problem)
        })?;
        let listings = self.each(&rows, |[name, street, stars, url, lat, lon]| {
            let degrees = |cell: &String| {
                filled(cell)
                    .map(|cell| {
                        cell.replace(',', ".")
                            .replace('−', "-")
                            .parse::<f64>()
                            .map_err(|_| format!("{cell:?} is not a number of degrees"))
                    })
                    .transpose()
            };
            let stars = filled(stars).map(|cell| {
                number(&cell.into())
                    .filter(|stars| (1. ..=5.).contains(stars))
                    .ok_or(format!("{cell:?} is not from 1 to 5 stars"))
            });
            let name = shorten(filled(name).ok_or("the hotel has no name")?, 120);
            let (lat, lon) = (degrees(lat)?, degrees(lon)?);
            if lat.is_some_and(|lat| lat.abs() > 90.) || lon.is_some_and(|lon| lon.abs() > 180.) {
                return Err(
                    "that is no place on earth. Check that latitude and longitude are not swapped".to_owned()
                );
            }
            Ok(Listing {
                name,
                address: filled(street).map(str::to_owned),
                stars: stars.transpose()?,
                website: address(filled(url)),
                point: Point::new(lat, lon),
                ..Listing::default()
            })
        })?;
        Ok(OwnFile { path: self.path.clone(), listings: listings.into(), columns: None })
    }
}
