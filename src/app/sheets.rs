//! The user's own shortlists, reviews and prices. An error names the line and the remedy.

use std::collections::HashMap;

use crate::domain::{Listing, Money, Point, PriceSeen, Rating, Review, folded, known_currency, shorten};
use crate::playbooks::travel::hotels::OwnFile;
use crate::read::sheet::{self, Row, Table};
use crate::read::venues::{address, number};

pub(super) const PRICE: &str = "price,price per night,price night,rate,amount,precio,night";
pub(super) const HOTEL: &str =
    "hotel,hotel name,venue,restaurant,restaurant name,property,alojamiento,name,nombre";
/// `name` may be the reviewer's and `place` the town, so they come last.
const VENUE: &str = "hotel,hotel name,venue,restaurant,restaurant name,property,alojamiento,business,business name,name,nombre,place";
pub(super) const TEXT: &str =
    "text,review,comment,review text,body,content,comments,reviews,texto,comentario,resena,opinion";

/// A file's text, and its full path.
#[derive(Debug, Clone)]
pub struct Sheet {
    pub path: String,
    pub text: String,
}

/// Nothing, if the cell is empty or says that there is nothing.
fn filled(cell: &str) -> Option<&str> {
    Some(cell.trim())
        .filter(|cell| !["", "n a", "na", "null", "none", "nan"].contains(&folded(cell).as_str()))
}

fn is_total(label: &str) -> bool {
    ["total", "totals", "average", "mean", "media"].contains(&folded(label).as_str())
}

impl Sheet {
    pub fn name(&self) -> &str {
        self.path.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    fn each<const N: usize, T>(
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
            (!is_row).then(|| {
                ["- ", "* ", "• "]
                    .iter()
                    .fold(line.as_str(), |line, mark| line.trim_start_matches(mark))
                    .to_owned()
            })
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

    /// A listing for each venue. A rating's scale is its own, else its column's, else the smallest of 5, 10 and 100
    /// that holds all the ratings from its source.
    pub(super) fn reviews(&self) -> Result<OwnFile, String> {
        let Table { head, mut rows } = self.table([
            TEXT,
            VENUE,
            "rating,review rating,reviewer score,review score,score,puntuacion,nota,valoracion,overall,stars",
            "scale,best,max,out of,best rating,escala",
            "source,site,provider,fuente",
        ])?;
        rows.retain(|row| !(row.cells[0].is_empty() && is_total(&row.cells[1])));
        for row in &mut rows {
            row.cells[2] = [" out of ", " of ", " de ", " sobre "]
                .iter()
                .fold(row.cells[2].to_lowercase(), |cell, words| cell.replace(words, "/"));
        }
        let given = |cell: &str| number(&filled(cell)?.into());
        let mut highest = HashMap::<&str, f64>::new();
        for [.., rating, _, source] in rows
            .iter()
            .map(|row| &row.cells)
            .filter(|cells| !cells[2].contains('/') && filled(&cells[3]).is_none())
        {
            let known = highest.entry(source).or_default();
            *known = known.max(given(rating).unwrap_or(0.));
        }
        // As in "Rating (out of 10)" or "Score (1-5)".
        let numbers =
            head[2].split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse::<u32>().ok());
        let in_head = numbers.filter(|best| (3..=100).contains(best)).max().map(f64::from);
        let bare = rows.iter().filter(|row| {
            !row.cells[2].contains('/') && filled(&row.cells[3]).is_none() && in_head.is_none()
        });
        for (source, _) in highest.iter().filter(|(_, highest)| **highest > 10.) {
            let own = bare
                .clone()
                .filter(|row| row.cells[4] == *source)
                .filter_map(|row| Some((row.line, given(&row.cells[2])?)));
            let (high, low): (Vec<_>, Vec<_>) = own.partition(|(_, rating)| *rating > 10.);
            if let Some((line, rating)) = high.first().filter(|_| high.len() < low.len()) {
                return Err(format!(
                    "{}, line {line}: {rating} is far above most other ratings. Correct it, or add a column `scale`",
                    self.name()
                ));
            }
        }
        let reviews = self.each(&rows, |[text, venue, rating, scale, source]| {
            let usual = [5., 10.]
                .into_iter()
                .find(|best| highest.get(source.as_str()).is_none_or(|highest| highest <= best))
                .unwrap_or(100.);
            let best = rating
                .split_once('/')
                .and_then(|(_, best)| given(best))
                .or(given(scale))
                .or(in_head)
                .unwrap_or(usual);
            let read = |cell| {
                Rating::new(
                    given(cell).filter(|_| !cell.starts_with('-')).map(|value| value.max(0.01)),
                    best,
                    None,
                )
                .ok_or(format!("{cell:?} is not a rating such as 4.5 or 9/10"))
            };
            Ok((
                filled(venue).unwrap_or("All reviews").to_owned(),
                Review { text: text.clone(), rating: filled(rating).map(read).transpose()? },
            ))
        })?;
        let (mut listings, mut places) = (Vec::<Listing>::new(), HashMap::new());
        for (name, review) in
            reviews.into_iter().filter(|(_, review)| review.rating.is_some() || !review.text.is_empty())
        {
            let place = *places
                .entry(crate::playbooks::travel::Names::new("").words(&name))
                .or_insert(listings.len());
            listings.extend((place == listings.len()).then(|| Listing { name, ..Listing::default() }));
            listings[place].reviews.push(review);
        }
        let roles = ["text", "venue", "rating", "scale", "source"]
            .iter()
            .zip(&head)
            .filter(|(_, name)| !name.is_empty());
        let columns: Vec<String> =
            roles.map(|(role, name)| format!("“{}” as the {role}", shorten(name, 40))).collect();
        Ok(OwnFile {
            path: self.path.clone(),
            listings: listings.into(),
            columns: Some(format!("Columns read: {}.", columns.join(", "))),
        })
    }

    /// Each review's id, or else its line, and its text.
    pub fn texts(&self) -> Result<Vec<(serde_json::Value, String)>, String> {
        let ids = serde_json::Deserializer::from_str(&self.text).into_iter::<serde_json::Value>().flatten();
        let numbered: std::collections::HashSet<String> =
            ids.filter(|record| record["id"].is_number()).map(|record| record["id"].to_string()).collect();
        let id = |id: String, line: usize| {
            if id.is_empty() {
                line.into()
            } else if numbered.contains(&id) {
                id.parse().unwrap_or_default()
            } else {
                id.into()
            }
        };
        Ok(self
            .table([TEXT, "id"])?
            .rows
            .into_iter()
            .map(|Row { line, cells: [text, own] }| (id(own, line), text))
            .collect())
    }

    /// Each is the price of one night. `usual` is the currency of a row that names none.
    pub(super) fn prices(
        &self,
        usual: Option<&str>,
        place: &str,
        today: chrono::NaiveDate,
    ) -> Result<Vec<PriceSeen>, String> {
        let Table { head, mut rows } = self.table([
            PRICE,
            HOTEL,
            "date,observed,seen,observed at,fecha",
            "currency,moneda",
            "provider,seller,source,site,proveedor",
            "check in,checkin,entrada",
            "place,city,town,ciudad",
        ])?;
        let is_day_first =
            sheet::is_day_first(rows.iter().flat_map(|row| [row.cells[2].as_str(), &row.cells[5]]));
        // As in "Price (USD)", or in a title above that.
        let above = self.text.lines().take(rows.first().map_or(0, |row| row.line.saturating_sub(2)));
        let in_header = [head[0].as_str()]
            .into_iter()
            .chain(above.filter(|_| !self.text.trim_start().starts_with(['{', '['])))
            .flat_map(|text| text.split(['(', ')']).skip(1).step_by(2))
            .find_map(crate::domain::currency_code);
        // A day without a price was sold out, or not looked at.
        rows.retain(|row| {
            filled(&row.cells[0]).is_some() && !(row.cells[2].is_empty() && is_total(&row.cells[1]))
        });
        let mark = sheet::decimal_mark(rows.iter().map(|row| row.cells[0].as_str()));
        self.each(&rows, |[price, hotel, day, currency, provider, check_in, town]| {
            let currency = filled(currency).map(known_currency).transpose()?;
            Ok(PriceSeen {
                hotel: shorten(
                    filled(hotel).ok_or("it names no hotel. The file needs a column `hotel`")?,
                    120,
                ),
                place: folded(filled(town).unwrap_or(place).split(',').next().unwrap_or_default()),
                point: None,
                provider: filled(provider).unwrap_or(OwnFile::BY).to_owned(),
                price: Money::read(&sheet::with_plain_decimals(price, mark), currency.as_deref().or(in_header.as_deref()).or(usual))?,
                on: sheet::date(
                    filled(day)
                        .ok_or("it does not say when the price was seen. The file needs a column `date`")?,
                    is_day_first, ).and_then(|on| if on <= today { Ok(on) } else { Err(format!("{on} is in the future. `date` is when the price was seen, and `check in` when the stay begins")) })?, check_in: filled(check_in).map(|cell| sheet::date(cell, is_day_first)).transpose()?,
                party: None,
            })
        })
    }
}
