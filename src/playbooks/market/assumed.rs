//! What the user assumes about a market, as they write it.

use std::collections::BTreeMap;

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::price_plans::Period;
use crate::domain::{currency_code, decimal, did_you_mean, shorten};

pub const INPUTS: [&str; 4] = ["customers", "share", "price", "purchases"];
/// The largest value of each input. These keep the product of the four within what a decimal holds.
pub const LARGEST: [i64; 4] = [10_000_000_000, 1, 1_000_000_000, 1_000_000];

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Assumed {
    /// The values, in the order of `INPUTS`. For a range it is the middle.
    pub(super) values: [Option<Decimal>; 4],
    /// The low and the high end, of those that were given as ranges.
    #[serde(default)]
    pub(super) ranges: [Option<[Decimal; 2]>; 4],
    pub(super) currency: Option<String>,
}

impl Assumed {
    /// Takes in one `name=value`, such as `share=1%..3%`, `price=29,90 €` or `customers=400,000`. With no value, what
    /// was assumed before is dropped.
    pub fn set(&mut self, given: &str) -> Result<(), String> {
        let shown = shorten(given, 60);
        let (name, value) = given
            .split_once('=')
            .ok_or(format!("{shown:?} is not like price=30. The names are {}", INPUTS.join(", ")))?;
        let (name, value) = (name.trim().to_lowercase(), value.trim());
        let Some(input) = INPUTS.iter().position(|known| *known == name) else {
            return Err(match did_you_mean(&name, INPUTS) {
                Some(near) => format!("{shown:?}: did you mean {near}?"),
                None => format!("{shown:?}: the names are {}", INPUTS.join(", ")),
            });
        };
        (self.values[input], self.ranges[input]) = (None, None);
        let mut value = value;
        if name == "price" {
            self.currency = None;
            // As in "300 USD/year", which also says how often it is paid.
            if let Some((sum, period)) = value.rsplit_once('/')
                && let Some(payments) =
                    Period::named(&crate::domain::folded(period)).and_then(Period::in_a_year)
            {
                (value, self.values[3], self.ranges[3]) = (sum, Some(payments), None);
            }
        }
        let mut read =
            |text: &str| self.number(input, text.trim()).map_err(|problem| format!("{shown:?} {problem}"));
        if let Some((low, high)) = ["..", " to ", "–"].iter().find_map(|mark| value.split_once(mark)) {
            let (low, high) = (read(low)?, read(high)?);
            self.ranges[input] = Some([low.min(high), low.max(high)]);
            self.values[input] = Some(((low + high) / Decimal::TWO).normalize());
        } else if !value.is_empty() {
            self.values[input] = Some(read(value)?);
        }
        Ok(())
    }

    fn number(&mut self, input: usize, text: &str) -> Result<Decimal, String> {
        let digits = text.trim_matches(|c: char| !c.is_ascii_digit() && c != '.');
        let unit = text.replacen(digits, "", 1).trim().to_uppercase();
        let number = decimal(digits).ok_or("is no number. Write it as in 40000, or a range as in 1%..3%")?;
        let scale = match (INPUTS[input], unit.as_str()) {
            ("share", "%") => Decimal::new(1, 2),
            ("share", "") if number >= Decimal::ONE => {
                return Err(format!("needs its sign, as in share={digits}%"));
            }
            (_, "") => Decimal::ONE,
            ("customers", "K" | "THOUSAND" | "MIL") => 1_000.into(),
            ("customers", "M" | "MILLION" | "MILLONES") => 1_000_000.into(),
            ("price", unit) if let Some(code) = currency_code(unit) => {
                if self.currency.replace(code.clone()).is_some_and(|other| other != code) {
                    return Err("has two currencies. Use one".to_owned());
                }
                Decimal::ONE
            }
            _ => {
                return Err(
                    "is not a plain number, as in customers=40000, share=2%, price=30EUR or purchases=12"
                        .to_owned(),
                );
            }
        };
        let number = number
            .checked_mul(scale)
            .filter(|number| *number > Decimal::ZERO && *number <= LARGEST[input].into());
        Ok(number.ok_or("is out of range")?.normalize())
    }

    /// Each value that was given, by name, as `set` would read it.
    pub fn written(&self) -> BTreeMap<&'static str, String> {
        let mut written = BTreeMap::new();
        for (input, name) in INPUTS.into_iter().enumerate() {
            let spelt = |value: Decimal| {
                let mut value =
                    if name == "share" { value * Decimal::ONE_HUNDRED } else { value }.normalize();
                // Three decimals would be read back as thousands.
                if value.scale() == 3 {
                    value.rescale(4);
                }
                match (name, &self.currency) {
                    ("share", _) => format!("{value}%"),
                    ("price", Some(currency)) => format!("{value} {currency}"),
                    _ => value.to_string(),
                }
            };
            let range = self.ranges[input].map(|ends| ends.map(spelt).join(".."));
            written.extend(range.or(self.values[input].map(spelt)).map(|text| (name, text)));
        }
        written
    }
}

#[test]
fn assumptions_are_read_as_people_write_them() {
    let mut assumed = Assumed::default();
    for given in ["Customers = 400,000", "share=1,5 % to 3,5 %", "price=€1.299,90", "purchases=12"] {
        assumed.set(given).unwrap();
    }
    assert_eq!(assumed.values.map(|value| value.unwrap().to_string()), ["400000", "0.025", "1299.9", "12"]);
    assert_eq!(Vec::from_iter(assumed.written().into_values()), ["400000", "1299.9 EUR", "12", "1.5%..3.5%"]);
    assumed.set("price=$300/year").unwrap();
    assert_eq!(assumed.values[2..], [Some(300.into()), Some(1.into())]);
    for wrong in
        ["price", "prize=3", "share=2", "share=120%", "price=-3", "price=free", "customers=0", "price=$1..€2"]
    {
        assert!(assumed.set(wrong).is_err(), "{wrong}");
    }
}
