//! Countries, US states and well-known cities, found by the names that people give them.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{did_you_mean, folded, shorten};

/// A line for each: its codes, its names with the English one first and then the Spanish, and some of its cities.
const COUNTRIES: &str = include_str!("places/countries.tsv");
const STATES: &str = include_str!("places/us-states.tsv");
/// A country's code, and the words for its people.
const NATIONALITIES: &str = include_str!("places/nationalities.tsv");

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// Its ISO 3166 code of two letters.
    #[serde(rename = "country_code")]
    pub country: String,
    pub state: Option<UsState>,
    /// A city, county or region, as the user wrote it.
    pub town: Option<String>,
    pub name: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct UsState {
    pub code: String,
    pub fips: String,
}

struct Entry {
    place: Place,
    /// Its names and codes, in lower case and without accents.
    names: Vec<String>,
    cities: Vec<String>,
}

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let entry = |line: &str, is_state: bool| {
        let mut cells = line.split('\t');
        let code = cells.next()?;
        let other_code = cells.next()?;
        let names = cells.next()?;
        let state = is_state.then(|| UsState { code: code.to_owned(), fips: other_code.to_owned() });
        let country = if is_state { "US" } else { code }.to_owned();
        let name = names.split(';').next()?.to_owned();
        Some(Entry {
            place: Place { country, state, town: None, name },
            names: names
                .split(';')
                .chain([code])
                .chain((!is_state).then_some(other_code))
                .map(folded)
                .collect(),
            cities: cells.next().into_iter().flat_map(|cities| cities.split(';')).map(folded).collect(),
        })
    };
    let countries = COUNTRIES.lines().filter_map(|line| entry(line, false));
    countries.chain(STATES.lines().filter_map(|line| entry(line, true))).collect()
});

impl Place {
    /// Reads "Portugal", "PT", "Texas", "Lisbon", "Travis County, TX" or "Braga, Portugal". The error
    /// lists the choices, or says what to write.
    pub fn find(text: &str) -> Result<Self, String> {
        let parts: Vec<&str> = text.split(',').map(str::trim).filter(|part| !part.is_empty()).collect();
        let mut found = Self::readings(&parts);
        if let [only] = found.as_slice() {
            return Ok(only.clone());
        }
        // "Berlin, DE" is not in Delaware.
        let knows_town = |place: &Self| {
            let entry = ENTRIES
                .iter()
                .find(|entry| (&entry.place.country, &entry.place.state) == (&place.country, &place.state));
            let town = place.town.as_deref().map(folded).unwrap_or_default();
            entry.is_some_and(|entry| entry.cities.contains(&town))
                || (place.state.is_some() && town.ends_with(" county"))
        };
        if found.iter().filter(|place| knows_town(place)).count() == 1 {
            found.retain(knows_town);
            return Ok(found.remove(0));
        }
        let text = shorten(text, 80);
        let last = folded(parts.last().unwrap_or(&""));
        let choices: Vec<String> = found.iter().map(|place| format!("“{}”", place.unmistakably())).collect();
        let near = || {
            did_you_mean(&last, ENTRIES.iter().map(|entry| entry.place.name.as_str()))
                .filter(|_| last.len() > 4)
        };
        Err(match near() {
            _ if !choices.is_empty() => {
                format!("{text:?} could be {}. Write one of those", choices.join(" or "))
            }
            Some(near) => format!("{text:?} is no place that is known here; did you mean {near}?"),
            None => format!(
                "{text:?} is no place that is known here. Add its country or US state, as in \"Braga, Portugal\""
            ),
        })
    }

    /// A country by its name or its ISO code of two or three letters. The error says what to write.
    pub fn country(text: &str) -> Result<Self, String> {
        let name = folded(text);
        let countries = || ENTRIES.iter().filter(|entry| entry.place.state.is_none());
        let named = countries()
            .find(|entry| entry.names.iter().any(|own| own == name.strip_prefix("the ").unwrap_or(&name)));
        named.map(|entry| entry.place.clone()).ok_or_else(|| {
            let near = did_you_mean(&name, countries().map(|entry| entry.place.name.as_str()))
                .filter(|_| name.len() > 3);
            let hint = near.map_or(". Give its name or its code, such as Spain or ES".to_owned(), |near| {
                format!("; did you mean {near}?")
            });
            format!("{:?} is not a country{hint}", shorten(text, 80))
        })
    }

    /// The country that issues a passport, as in "US", "Spain", "British" or "pasaporte español".
    pub fn of_passport(text: &str) -> Result<Self, String> {
        let name = folded(text);
        let own = name.split(' ').filter(|word| !["passport", "pasaporte", "citizen"].contains(word));
        let name = own.collect::<Vec<_>>().join(" ");
        // In Spanish, "española" and "mexicana" are the feminine of the words that are listed.
        let is_it = |word: &str| {
            let word = folded(word);
            word == name || format!("{}a", word.trim_end_matches('o')) == name
        };
        let lines = || NATIONALITIES.lines().filter_map(|line| line.split_once('\t'));
        Self::country(&name).or_else(|_| match lines().find(|(_, words)| words.split(';').any(is_it)) {
            Some((code, _)) => Self::country(code),
            None => Self::country(text),
        })
    }

    /// A country's name in Spanish, and in any other language its English one.
    pub fn name_in(&self, lang: super::Lang) -> &str {
        if lang != super::Lang::ES {
            return &self.name;
        }
        let line = COUNTRIES.lines().find(|line| line.starts_with(&self.country));
        let spanish = line.and_then(|line| line.split('\t').nth(2)?.split(';').nth(1));
        spanish.unwrap_or(&self.name)
    }

    /// Whether `text` has a name of this country. Codes do not count, since many are also words.
    pub fn is_named_in(&self, text: &str) -> bool {
        let text = format!(" {} ", folded(text));
        let own =
            ENTRIES.iter().filter(|entry| entry.place.country == self.country && entry.place.state.is_none());
        own.flat_map(|entry| &entry.names).any(|name| name.len() > 3 && text.contains(&format!(" {name} ")))
    }

    fn readings(parts: &[&str]) -> Vec<Self> {
        let Some((last, before)) = parts.split_last() else { return Vec::new() };
        let name = folded(last);
        let name = name.strip_prefix("the ").unwrap_or(&name).to_owned();
        let within = |entry: &Entry, town: Option<&&str>| Self {
            town: town.map(|town| (*town).to_owned()),
            name: town.map_or(entry.place.name.clone(), |town| format!("{town}, {}", entry.place.name)),
            ..entry.place.clone()
        };
        let named: Vec<&Entry> = ENTRIES.iter().filter(|entry| entry.names.contains(&name)).collect();
        match named.as_slice() {
            [] if before.is_empty() => ENTRIES
                .iter()
                .filter(|entry| entry.cities.contains(&name))
                .map(|entry| within(entry, Some(last)))
                .collect(),
            [nation]
                if nation.place.country == "US" && nation.place.state.is_none() && !before.is_empty() =>
            {
                Self::readings(before).into_iter().filter(|place| place.country == "US").collect()
            }
            // A code by itself is a country's.
            [country, _] if before.is_empty() && name.len() == 2 => vec![within(country, None)],
            _ => named.iter().map(|entry| within(entry, before.first())).collect(),
        }
    }

    fn unmistakably(&self) -> String {
        let is_also_a_state =
            ENTRIES.iter().any(|entry| entry.place.state.is_some() && self.name.ends_with(&entry.place.name));
        match &self.state {
            Some(_) => format!("{}, US", self.name),
            None if is_also_a_state => {
                self.town.iter().chain([&self.country]).cloned().collect::<Vec<_>>().join(", ")
            }
            None => self.name.clone(),
        }
    }

    /// As Google names a region: `PT`, or `US-TX`.
    pub fn region(&self) -> String {
        match &self.state {
            Some(state) => format!("{}-{}", self.country, state.code),
            None => self.country.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_are_found_however_they_are_written() {
        let cases = [
            ("portugal", "PT"),
            ("España", "ES"),
            ("DEU", "DE"),
            ("the U.K.", "GB"),
            ("CA", "CA"),
            ("TX", "US-TX"),
            ("Lisboa", "PT"),
            ("Austin", "US-TX"),
            ("Berlin, DE", "DE"),
            ("San Francisco, CA", "US-CA"),
            ("Georgia, USA", "US-GA"),
            ("Paris, Texas", "US-TX"),
            ("Kern County, CA", "US-CA"),
            ("Waco, TX, US", "US-TX"),
            ("United States", "US"),
            ("GE", "GE"),
        ];
        for (text, region) in cases {
            assert_eq!(Place::find(text).map(|place| place.region()).as_deref(), Ok(region), "{text}");
        }
    }

    #[test]
    fn a_passport_is_named_by_its_country_or_its_people() {
        let cases = [
            ("American", "US"),
            ("British passport", "GB"),
            ("española", "ES"),
            ("Peru", "PE"),
            ("IN", "IN"),
        ];
        for (text, code) in cases {
            assert_eq!(Place::of_passport(text).unwrap().country, code);
        }
        assert!(NATIONALITIES.lines().all(|line| Place::country(&line[..2]).is_ok()));
    }

    #[test]
    fn a_doubtful_place_gets_its_choices() {
        let cases = [
            ("Georgia", "“GE” or “Georgia, US”"),
            ("Dover, DE", "Dover, Delaware, US"),
            ("Portugl", "Portugal?"),
            ("Varde", "Add its country"),
            (",", "Add"),
        ];
        for (text, advice) in cases {
            assert!(Place::find(text).unwrap_err().contains(advice), "{text}: {:?}", Place::find(text));
        }
    }
}
