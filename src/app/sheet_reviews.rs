//! The user's own file of reviews. An error names the line and the remedy.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::sheet_layout::{self, Column};
use super::sheets::{Sheet, filled, is_total};
use crate::domain::{Listing, Rating, Review, folded};
use crate::playbooks::travel::hotels::OwnFile;
use crate::playbooks::travel::{Words, plain_name};
use crate::read::sheet::{self, Row, Table};
use crate::read::venues::number;

/// A file that keeps praise and complaint apart may have no other text.
pub(super) const TEXT: &str = "text,review,comment,review text,body,content,comments,reviews,texto,comentario,resena,\
    opinion,positive review,liked,pros,negative review";
const VENUE: &str = "hotel,hotel name,venue,venue name,restaurant,restaurant name,property,property name,alojamiento,\
    business,business name,place name";
/// `name` may be the reviewer's and `place` the town, so they count only if there is no plainer header.
const VAGUE_VENUE: &str = "name,nombre,place";
const RATING: &str = "rating,review rating,reviewer score,review score,star rating,overall rating,score,puntuacion,\
    nota,valoracion,overall,stars";
const PRAISE: Column<'_> = Column { role: "positive", headers: "positive review,liked,pros" };
const COMPLAINT: Column<'_> = Column { role: "negative", headers: "negative review,disliked,cons" };
const SCALES: [f64; 3] = [5., 10., 100.];

impl Sheet {
    /// A listing for each venue.
    pub(super) fn reviews(&self, words: Words) -> Result<OwnFile, String> {
        let venue = self.venue_headers()?;
        let columns = [
            Column { role: "text", headers: TEXT },
            PRAISE,
            COMPLAINT,
            Column { role: "venue", headers: venue },
            Column { role: "rating", headers: RATING },
            Column { role: "scale", headers: "scale,best,max,out of,best rating,escala" },
            Column { role: "source", headers: "source,site,provider,fuente" },
        ];
        let Table { head, mut rows } = self.with_columns(columns)?;
        rows.retain(|row| !(row.cells[0].is_empty() && is_total(&row.cells[3])));
        for row in &mut rows {
            for words in [" out of ", " of ", " de ", " sobre "] {
                row.cells[4] = row.cells[4].to_lowercase().replace(words, "/");
            }
        }
        // As in "Rating (out of 10)" or "Score (1-5)".
        let numbers =
            head[4].split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse::<u32>().ok());
        let stated =
            self.layout.scale.or(numbers.filter(|best| (3..=100).contains(best)).max().map(f64::from));
        let inferred = if stated.is_none() { self.scales(&rows)? } else { HashMap::new() };
        let reviews = self.each(&rows, |[text, praise, complaint, venue, rating, scale, source]| {
            let own = rating
                .split_once('/')
                .and_then(|(_, best)| given(best))
                .or(given(scale))
                .filter(|best| *best > 0.);
            let best = own.or(stated).or(inferred.get(source.as_str()).copied()).unwrap_or(SCALES[0]);
            let read = |cell: &str| {
                let value = given(cell).filter(|_| !cell.starts_with('-')).map(|value| value.max(0.01));
                Rating::new(value, best, None)
                    .ok_or(format!("{cell:?} is not a rating of up to {best}, such as 4.5 or 9/10"))
            };
            let review = Review {
                text: joined([text, praise, complaint], &head),
                rating: filled(rating).map(read).transpose()?,
            };
            Ok((filled(venue).map_or_else(|| words.text("all_reviews"), str::to_owned), review))
        })?;

        let mut notes = vec![sheet_layout::told(&columns, &head, words)];
        let scales: BTreeSet<u32> =
            reviews.iter().filter_map(|(_, review)| Some(review.rating?.best as u32)).collect();
        if !scales.is_empty() {
            let scales: Vec<String> = scales.iter().map(u32::to_string).collect();
            notes.push(words.say("scales", &[("scales", &scales.join(&words.text("and")))]));
        }
        let (mut listings, mut places, mut spellings) =
            (Vec::<Listing>::new(), HashMap::new(), BTreeMap::new());
        for (name, review) in
            reviews.into_iter().filter(|(_, review)| review.rating.is_some() || !review.text.is_empty())
        {
            let place = *places.entry(plain_name(&name)).or_insert(listings.len());
            if place == listings.len() {
                listings.push(Listing { name, ..Listing::default() });
            } else if folded(&name) != folded(&listings[place].name) {
                spellings.insert(name, place);
            }
            listings[place].reviews.push(review);
        }
        for (other, place) in spellings {
            notes.push(words.say("spellings", &[("other", &other), ("name", &listings[place].name)]));
        }
        Ok(OwnFile { path: self.path.clone(), listings: listings.into(), columns: Some(notes.join(" ")) })
    }

    /// Some exports have the reviewer under `name` and the venue under `title`, and others the venue under `name` and
    /// a headline under `title`. The venue is the one whose values repeat more.
    fn venue_headers(&self) -> Result<&'static str, String> {
        let text = self.layout.header("text").map_or(TEXT.to_owned(), folded);
        let Ok(Table { head, rows }) = sheet::table(&self.text, [text.as_str(), VENUE, VAGUE_VENUE, "title"])
        else {
            return Ok(VENUE);
        };
        if !head[1].is_empty() || head[2].is_empty() || self.layout.header("venue").is_some() {
            return Ok(VENUE);
        }
        let [names, titles] = [2, 3].map(|column| {
            rows.iter().filter_map(|row| filled(&row.cells[column])).collect::<BTreeSet<_>>().len()
        });
        let is_always_titled = rows.iter().all(|row| filled(&row.cells[3]).is_some());
        if !is_always_titled || names < titles {
            Ok(VAGUE_VENUE)
        } else if titles < names {
            Ok("title")
        } else {
            Err(format!(
                "{}: the venue could be in {:?} or in {:?}. Name yours with --column venue=HEADER",
                self.name(),
                head[2],
                head[3]
            ))
        }
    }

    /// For each source, the smallest scale that holds its bare ratings. One slip must not change every rating, so a
    /// scale that only a few of them need is an error.
    fn scales<'a>(&self, rows: &'a [Row<7>]) -> Result<HashMap<&'a str, f64>, String> {
        let mut by_source: BTreeMap<&str, Vec<(usize, f64)>> = BTreeMap::new();
        for Row { line, cells: [.., rating, scale, source] } in rows {
            if let Some(value) = given(rating).filter(|_| !rating.contains('/') && filled(scale).is_none()) {
                by_source.entry(source).or_default().push((*line, value));
            }
        }
        let mut scales = HashMap::new();
        for (source, ratings) in by_source {
            let highest = ratings.iter().map(|(_, value)| *value).fold(0., f64::max);
            let step = SCALES.iter().position(|best| highest <= *best).unwrap_or(SCALES.len() - 1);
            if let Some(lower) = step.checked_sub(1).map(|step| SCALES[step]) {
                let above: Vec<_> = ratings.iter().filter(|(_, value)| *value > lower).collect();
                let is_few = above.len() * if lower == SCALES[0] { 3 } else { 2 } < ratings.len();
                if let Some((line, value)) = above.first().filter(|_| is_few) {
                    return Err(format!(
                        "{}, line {line}: {value} is above {lower}, and most other ratings are not. Correct it, or give the best possible rating with --scale",
                        self.name()
                    ));
                }
            }
            scales.insert(source, SCALES[step]);
        }
        Ok(scales)
    }

    /// Each review's id, or else its line, and its text.
    pub fn texts(&self) -> Result<Vec<(serde_json::Value, String)>, String> {
        let ids = serde_json::Deserializer::from_str(&self.text).into_iter::<serde_json::Value>().flatten();
        let numbered: BTreeSet<String> =
            ids.filter(|record| record["id"].is_number()).map(|record| record["id"].to_string()).collect();
        let id = |id: &str, line: usize| {
            if id.is_empty() {
                line.into()
            } else if numbered.contains(id) {
                id.parse().unwrap_or_default()
            } else {
                id.into()
            }
        };
        let columns =
            [Column { role: "text", headers: TEXT }, PRAISE, COMPLAINT, Column { role: "id", headers: "id" }];
        let Table { head, rows } = self.with_columns(columns)?;
        let each = |Row { line, cells: [text, praise, complaint, own] }: &Row<4>| {
            (id(own, *line), joined([text, praise, complaint], &head))
        };
        Ok(rows.iter().map(each).collect())
    }
}

fn given(cell: &str) -> Option<f64> {
    number(&filled(cell)?.into())
}

/// A review's texts as one. `head` begins with their headers.
fn joined(cells: [&String; 3], head: &[String]) -> String {
    let mut text = String::new();
    for (place, cell) in cells.into_iter().enumerate() {
        // As "No Negative" stands under "Negative_Review".
        let is_placeholder = cell.len() < 20
            && folded(cell).strip_prefix("no ").is_some_and(|rest| folded(&head[place]).starts_with(rest));
        if cell.is_empty() || is_placeholder || head[..place].contains(&head[place]) {
            continue;
        }
        if !text.is_empty() {
            text += if text.ends_with(['.', '!', '?']) { " " } else { ". " };
        }
        text += cell;
    }
    text
}
