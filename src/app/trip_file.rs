//! A trip as the user wrote it, with its keys checked and its values tidied.

use serde_json::{Map, Value, json};

use crate::domain::{did_you_mean, shorten};
use crate::read::sheet;

/// What each table may hold. `profile` and `specialists` may hold anything.
const KEYS: [(&str, &[&str]); 5] = [
    (
        "",
        &[
            "destination",
            "arrive",
            "arrive_at",
            "depart",
            "currency",
            "skip",
            "travellers",
            "profile",
            "hotels",
            "dining",
            "transit",
            "specialists",
        ],
    ),
    ("travellers", &["adults", "children", "passports", "dietary_needs"]),
    ("hotels", &["stars", "wants", "budget", "rooms"]),
    ("dining", &["cuisines", "neighbourhoods", "budget", "time", "shortlist", "wishes"]),
    ("transit", &["journeys", "stops", "time"]),
];

const LISTS: [&str; 9] = [
    "skip",
    "children",
    "passports",
    "dietary_needs",
    "wants",
    "cuisines",
    "neighbourhoods",
    "shortlist",
    "stops",
];

const SPELLINGS: [(&str, &str); 3] =
    [("travelers", "travellers"), ("neighborhoods", "neighbourhoods"), ("passport", "passports")];

/// A trip as the user wrote it.
#[derive(Clone)]
pub struct TripFile(Value);

impl Default for TripFile {
    fn default() -> Self {
        Self(json!({}))
    }
}

impl TripFile {
    /// TOML or JSON.
    pub fn read(text: &str) -> Result<Self, String> {
        let Value::Object(given) = crate::read::structured(text)? else {
            return Err("it must be a table of settings".to_owned());
        };
        let mut trip = tidied("", given)?;
        for (table, _) in &KEYS[1..] {
            match trip.remove(*table) {
                Some(Value::Object(given)) => {
                    drop(trip.insert((*table).to_owned(), tidied(table, given)?.into()))
                }
                Some(_) => return Err(format!("`{table}` must be a table, as in [{table}]")),
                None => {}
            }
        }
        match trip.get("specialists").is_none_or(Value::is_object) {
            true => Ok(Self(trip.into())),
            false => Err("`specialists` must be tables, as in [specialists.NAME]".to_owned()),
        }
    }

    /// `key` is such as `arrive` or `travellers.passports`.
    pub fn set(&mut self, key: &str, text: &str) {
        let place = key.split('.').fold(&mut self.0, |value, name| &mut value[name]);
        *place = tidy(key.rsplit('.').next().unwrap_or(key), text.into());
    }

    pub(super) fn get(&self, key: &str) -> &Value {
        key.split('.').fold(&self.0, |value, name| &value[name])
    }

    pub(super) fn text(&self, key: &str) -> Option<String> {
        let value = self.get(key);
        value
            .as_str()
            .map(str::to_owned)
            .or((!value.is_null()).then(|| value.to_string()))
            .filter(|text| !text.trim().is_empty())
    }

    pub(super) fn wants(&self, part: &str) -> bool {
        !self
            .get("skip")
            .as_array()
            .into_iter()
            .flatten()
            .any(|skipped| skipped.as_str().is_some_and(|name| name.eq_ignore_ascii_case(part)))
    }

    /// The table's own values, and those of `more` that are given.
    pub(super) fn payload(&self, table: &str, more: Value) -> Value {
        let all = self.get(table).as_object().into_iter().chain(more.as_object()).flatten();
        all.filter(|(_, value)| !value.is_null()).map(|(name, value)| (name.clone(), value.clone())).collect()
    }
}

fn tidied(table: &str, given: Map<String, Value>) -> Result<Map<String, Value>, String> {
    let known = KEYS.iter().find(|(name, _)| *name == table).map_or(&[][..], |(_, keys)| keys);
    let each = |(name, value): (String, Value)| {
        let name = name.trim().to_lowercase().replace(['-', ' '], "_");
        let name = SPELLINGS.iter().find(|(other, _)| *other == name).map_or(name.as_str(), |(_, own)| own);
        if known.contains(&name) {
            return Ok((name.to_owned(), tidy(name, value)));
        }
        if let Some((home, _)) = KEYS[1..].iter().find(|(_, keys)| table.is_empty() && keys.contains(&name)) {
            return Err(format!("`{name}` belongs in a table, such as [{home}]"));
        }
        let hint = did_you_mean(name, known.iter().copied()).map_or(
            format!("The keys there are: {}. Notes of your own go under [profile]", known.join(", ")),
            |near| format!("Did you mean `{near}`?"),
        );
        Err(format!(
            "there is no such key as `{}`. {hint}",
            shorten(format!("{table}.{name}").trim_start_matches('.'), 60)
        ))
    };
    given.into_iter().map(each).collect()
}

/// A list may be written as one text with commas, and a count in quotation marks.
fn tidy(name: &str, value: Value) -> Value {
    let counted = |text: &str| {
        text.trim()
            .parse::<u32>()
            .ok()
            .filter(|_| ["adults", "children", "stars", "rooms"].contains(&name))
            .map_or(json!(text.trim()), Value::from)
    };
    match value {
        Value::String(text) if LISTS.contains(&name) => {
            text.split(',').filter(|item| !item.trim().is_empty()).map(counted).collect()
        }
        Value::String(text) => counted(&text),
        Value::Number(number) if name == "budget" => {
            sheet::with_plain_decimals(&number.to_string(), Some('.')).into()
        }
        // It is then refused as text, and not passed over.
        Value::Number(number) if name == "time" => format!("the number {number}").into(),
        Value::Number(number) if let Some(whole) = number.as_f64().filter(|n| n.fract() == 0.) => {
            counted(&whole.to_string())
        }
        other => other,
    }
}
