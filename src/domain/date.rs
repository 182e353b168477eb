//! A date as precise as it was written, and the parser for fields, cells and flags that hold one.

use std::fmt;
use std::sync::LazyLock;

use chrono::{Months, NaiveDate, Weekday};
use regex::Regex;

/// Month names in English, Spanish, German, French, Italian and Portuguese.
const MONTHS: [&str; 12] = [
    "january jan enero januar janvier gennaio janeiro",
    "february feb febrero februar février febbraio fevereiro",
    "march mar marzo märz mars março",
    "april apr abril avril aprile",
    "may mayo mai maggio maio",
    "june jun junio juni juin giugno junho",
    "july jul julio juli juillet luglio julho",
    "august aug agosto août",
    "september sep sept septiembre septembre settembre setembro",
    "october oct octubre oktober octobre ottobre outubro",
    "november nov noviembre novembre novembro",
    "december dec diciembre dezember décembre dicembre dezembro",
];
const JOINING_WORDS: [&str; 12] = ["st", "nd", "rd", "th", "er", "of", "de", "del", "at", "年", "月", "日"];

static TIME_OF_DAY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"t?[0-9]{1,2}(:[0-9]{2}){1,2}(\.[0-9]+)? ?([ap]m|z|utc|gmt)? ?([+-][0-9]{2}:?[0-9]{0,2})?")
        .expect("the pattern is valid")
});

/// A year, a month or a day. It is written `YYYY`, `YYYY-MM` or `YYYY-MM-DD`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PartialDate {
    first_day: NaiveDate,
    precision: Precision,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Precision {
    Year,
    Month,
    Day,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DateError {
    NotADate,
    /// `03/04/2027` is March to some and April to others.
    DayOrMonthFirst,
}

impl PartialDate {
    /// Reads text that is a date and nothing else, apart from a weekday and a time.
    pub fn parse(text: &str, is_day_first: Option<bool>) -> Result<Self, DateError> {
        let fields = Fields::of(text);
        if fields.has_other_words || fields.numbers.len() > 3 {
            return Err(DateError::NotADate);
        }
        fields.date(is_day_first)
    }

    /// The date within a short line, such as a byline. If its day and month are in doubt, only its year.
    pub fn find(line: &str) -> Option<Self> {
        let mut fields = Fields::of(line);
        let is_packed = |number: &Number| matches!(number.digits, 8 | 14);
        if fields.numbers.first().is_some_and(is_packed) {
            fields.numbers.truncate(1);
            return fields.date(None).ok();
        }
        let is_year = |number: &Number| number.digits == 4 && (1500..2100).contains(&number.value);
        let position = fields.numbers.iter().position(is_year)?;
        let year = fields.numbers[position].value;
        let before = if fields.month.is_some() { 1 } else { 2 };
        fields.numbers.truncate(if position == 0 { before + 1 } else { position + 1 });
        fields.numbers.drain(..position.saturating_sub(before));
        fields.date(None).or_else(|_| Self::new(year, None, None)).ok()
    }

    /// Whether the day comes before the month, if the text is one of the dates that tell.
    pub fn is_day_first(text: &str) -> Option<bool> {
        match (Self::parse(text, Some(true)), Self::parse(text, Some(false))) {
            (Ok(_), Err(_)) => Some(true),
            (Err(_), Ok(_)) => Some(false),
            _ => None,
        }
    }

    fn new(year: u64, month: Option<u64>, day: Option<u64>) -> Result<Self, DateError> {
        let precision = match (month, day) {
            (None, _) => Precision::Year,
            (Some(_), None) => Precision::Month,
            (Some(_), Some(_)) => Precision::Day,
        };
        let (month, day) = (month.unwrap_or(1), day.unwrap_or(1));
        if !(1000..=9999).contains(&year) || month > 12 || day > 31 {
            return Err(DateError::NotADate);
        }
        let first_day = NaiveDate::from_ymd_opt(year as i32, month as u32, day as u32);
        Ok(Self { first_day: first_day.ok_or(DateError::NotADate)?, precision })
    }

    pub fn year(self) -> i32 {
        chrono::Datelike::year(&self.first_day)
    }

    /// `None` if it is a whole month or year.
    pub fn day(self) -> Option<NaiveDate> {
        (self.precision == Precision::Day).then_some(self.first_day)
    }

    pub fn first_day(self) -> NaiveDate {
        self.first_day
    }

    pub fn last_day(self) -> NaiveDate {
        let months = match self.precision {
            Precision::Year => 12,
            Precision::Month => 1,
            Precision::Day => return self.first_day,
        };
        let next = self.first_day.checked_add_months(Months::new(months));
        next.and_then(|next| next.pred_opt()).unwrap_or(self.first_day)
    }
}

impl fmt::Display for PartialDate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let form = match self.precision {
            Precision::Year => "%Y",
            Precision::Month => "%Y-%m",
            Precision::Day => "%Y-%m-%d",
        };
        self.first_day.format(form).fmt(f)
    }
}

#[derive(Clone, Copy)]
struct Number {
    value: u64,
    digits: usize,
}

impl Number {
    fn as_year(self) -> u64 {
        if self.digits == 2 { self.value + 2000 } else { self.value }
    }
}

/// The numbers and words of a date, without its time of day.
struct Fields {
    numbers: Vec<Number>,
    month: Option<u64>,
    has_other_words: bool,
    /// Those who write full stops between the numbers put the day first.
    has_stops: bool,
}

impl Fields {
    fn of(text: &str) -> Self {
        let mut text = text[..text.floor_char_boundary(80)].to_lowercase();
        if text.contains(':') {
            text = TIME_OF_DAY.replace(&text, " ").into_owned();
        }
        let mut fields =
            Self { numbers: Vec::new(), month: None, has_other_words: false, has_stops: text.contains('.') };
        for digits in text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()) {
            fields.numbers.push(Number { value: digits.parse().unwrap_or(u64::MAX), digits: digits.len() });
        }
        for word in text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
            match MONTHS.iter().position(|names| names.split(' ').any(|name| name == word)) {
                Some(month) => fields.month = fields.month.or(Some(month as u64 + 1)),
                None if JOINING_WORDS.contains(&word) || word.parse::<Weekday>().is_ok() => {}
                None => fields.has_other_words = true,
            }
        }
        fields
    }

    fn date(&self, is_day_first: Option<bool>) -> Result<PartialDate, DateError> {
        let new = PartialDate::new;
        match (self.month, &self.numbers[..]) {
            (month, [year]) if year.digits == 4 => new(year.value, month, None),
            (None, [packed]) if matches!(packed.digits, 8 | 14) => {
                let date = if packed.digits == 14 { packed.value / 1_000_000 } else { packed.value };
                new(date / 10_000, Some(date / 100 % 100), Some(date % 100))
            }
            (Some(month), [year, day]) if year.digits == 4 => new(year.value, Some(month), Some(day.value)),
            (Some(month), [day, year]) => new(year.as_year(), Some(month), Some(day.value)),
            (None, [year, month]) | (None, [month, year]) if year.digits == 4 => {
                new(year.value, Some(month.value), None)
            }
            (None, [year, month, day]) if year.digits == 4 => {
                new(year.value, Some(month.value), Some(day.value))
            }
            (None, [first, second, year]) => {
                let day_first = new(year.as_year(), Some(second.value), Some(first.value));
                let month_first = new(year.as_year(), Some(first.value), Some(second.value));
                match is_day_first {
                    Some(true) => day_first,
                    Some(false) => month_first,
                    None if day_first.is_err() => month_first,
                    None if month_first.is_err() || day_first == month_first || self.has_stops => day_first,
                    None => Err(DateError::DayOrMonthFirst),
                }
            }
            _ => Err(DateError::NotADate),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_only_as_precise_as_stated() {
        let cases = [
            ("2021-05-03T10:00:00+02:00", Some("2021-05-03")),
            ("2021/5", Some("2021-05")),
            ("20210503", Some("2021-05-03")),
            ("Mon, May 3rd, 2021 10:15", Some("2021-05-03")),
            ("Vol. 7, 3 de mayo de 2021", Some("2021-05-03")),
            ("03.05.2021", Some("2021-05-03")),
            ("03/05/2021", Some("2021")),
            ("2021年5月3日", Some("2021-05-03")),
            ("2021-02-30", Some("2021")),
            ("0001-01-01", None),
        ];
        for (value, expected) in cases {
            assert_eq!(PartialDate::find(value).map(|date| date.to_string()).as_deref(), expected, "{value}");
        }
    }

    #[test]
    fn a_field_must_be_a_date_and_nothing_else() {
        for text in ["soon 2027", "2027-13", "2027-02-30", "5", "", "1-2-3-2027"] {
            assert_eq!(PartialDate::parse(text, None), Err(DateError::NotADate), "{text}");
        }
        assert_eq!(PartialDate::parse("03/04/2027", None), Err(DateError::DayOrMonthFirst));
        assert_eq!(PartialDate::parse("Feb 2028", None).unwrap().last_day().to_string(), "2028-02-29");
    }
}
