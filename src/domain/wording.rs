//! A playbook's own sentences, in the languages that it has them in.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::OnceLock;

use rust_decimal::Decimal;

use super::{Lang, fill};

/// A TOML text with a table of templates for each language. English has them all.
pub struct Wording {
    text: &'static str,
    tables: OnceLock<HashMap<String, HashMap<String, String>>>,
}

impl Wording {
    pub const fn new(text: &'static str) -> Self {
        Self { text, tables: OnceLock::new() }
    }

    fn tables(&self) -> &HashMap<String, HashMap<String, String>> {
        self.tables.get_or_init(|| toml::from_str(self.text).expect("embedded wording parses"))
    }

    /// The template in `lang`, or else in English.
    pub fn find(&self, lang: Lang, key: &str) -> Option<&str> {
        [lang, Lang::EN].iter().find_map(|lang| self.tables().get(lang.code())?.get(key)).map(String::as_str)
    }

    pub fn say(&self, lang: Lang, key: &str, values: &[(&str, &dyn Display)]) -> String {
        let template = self.find(lang, key);
        debug_assert!(template.is_some(), "there is no wording for {key}");
        fill(template.unwrap_or(key), values)
    }

    #[cfg(test)]
    pub fn assert_complete(&self) {
        let shape = |table: &HashMap<String, String>| {
            let names = |text: &str| -> std::collections::BTreeSet<String> {
                text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0.to_owned())).collect()
            };
            table
                .iter()
                .map(|(key, text)| (key.clone(), names(text)))
                .collect::<std::collections::BTreeMap<_, _>>()
        };
        self.tables().values().for_each(|table| assert_eq!(shape(table), shape(&self.tables()["en"])));
    }
}

/// A number with its thousands set apart, as Spanish or else as English writes it.
pub fn grouped(number: Decimal, lang: Lang) -> String {
    let (apart, point) = if lang.code() == "es" { ('.', ',') } else { (',', '.') };
    let text = number.abs().to_string();
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let mut spelt = String::from(if number < Decimal::ZERO { "-" } else { "" });
    for (place, digit) in whole.chars().enumerate() {
        if place > 0 && (whole.len() - place).is_multiple_of(3) {
            spelt.push(apart);
        }
        spelt.push(digit);
    }
    if fraction.is_empty() { spelt } else { format!("{spelt}{point}{fraction}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_set_apart() {
        let spelt = |number: &str, lang: &str| grouped(number.parse().unwrap(), lang.parse().unwrap());
        assert_eq!(
            [spelt("999", "en"), spelt("-1234567.50", "en"), spelt("1234.5", "es")],
            ["999", "-1,234,567.50", "1.234,5"]
        );
    }
}
