//! Reads the values of settings. Each error says what would have been right.

use std::time::Duration;

use chrono::{Days, NaiveDate, Utc};
use url::Url;

use crate::domain::{Usd, did_you_mean};

/// Longer than anyone means, and short enough to add to any clock.
const LONGEST: Duration = Duration::from_secs(100 * 365 * 86_400);

pub fn switch(value: &str) -> Result<bool, String> {
    match value.to_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Ok(true),
        "0" | "false" | "no" | "off" => Ok(false),
        _ => Err(format!("{value:?} is neither true nor false")),
    }
}

pub fn count(value: &str, most: usize) -> Result<usize, String> {
    let parsed = value.parse().ok().filter(|n| (1..=most).contains(n));
    parsed.ok_or_else(|| format!("{value:?} is not a whole number from 1 to {most}"))
}

/// `none` lifts a cap, as a retry may need to.
pub fn cap<T>(value: &str, parse: impl Fn(&str) -> Result<T, String>) -> Result<Option<T>, String> {
    if value.eq_ignore_ascii_case("none") { Ok(None) } else { parse(value).map(Some) }
}

pub fn whole(value: &str) -> Result<u64, String> {
    value.parse().map_err(|_| format!("{value:?} is not a whole number"))
}

pub fn dollars(value: &str) -> Result<Usd, String> {
    let amount = value.trim_start_matches('$').parse::<f64>().ok().filter(|n| (0.0..1e9).contains(n));
    amount.map(Usd::from).ok_or_else(|| format!("{value:?} is not an amount of US dollars, such as 0.25"))
}

/// US dollars for a million tokens of prompt and of reply.
pub fn token_prices(value: &str) -> Result<(Usd, Usd), String> {
    let both =
        value.split_once([',', '/']).and_then(|(a, b)| dollars(a.trim()).ok().zip(dollars(b.trim()).ok()));
    both.ok_or_else(|| format!("{value:?} is not two prices for a million tokens, such as 0.40,1.60"))
}

pub fn context(value: &str) -> Result<u64, String> {
    let tokens = value.parse().ok().filter(|tokens| (2_048..=10_000_000).contains(tokens));
    tokens.ok_or_else(|| format!("{value:?} is not a number of tokens from 2048 up"))
}

pub fn temperature(value: &str) -> Result<f64, String> {
    let parsed = value.parse().ok().filter(|number| (0.0..=2.0).contains(number));
    parsed.ok_or_else(|| format!("{value:?} is not a number from 0 to 2"))
}

pub fn duration(value: &str) -> Result<Duration, String> {
    let (number, unit) = value.split_at(value.find(char::is_alphabetic).unwrap_or(value.len()));
    let seconds = number.trim().parse::<f64>().ok().zip(unit_seconds(unit)).map(|(n, unit)| n * unit);
    let parsed = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let parsed = parsed.filter(|duration| *duration <= LONGEST);
    parsed.ok_or_else(|| format!("{value:?} is not a length of time, such as 30s, 5m, 12h or 7d"))
}

pub fn positive_duration(value: &str) -> Result<Duration, String> {
    Some(duration(value)?).filter(|d| !d.is_zero()).ok_or_else(|| "it must be longer than 0s".to_owned())
}

fn unit_seconds(unit: &str) -> Option<f64> {
    match unit.trim().to_lowercase().as_str() {
        "ms" => Some(0.001),
        "" | "s" | "sec" | "second" | "seconds" => Some(1.0),
        "m" | "min" | "minute" | "minutes" => Some(60.0),
        "h" | "hour" | "hours" => Some(3600.0),
        "d" | "day" | "days" => Some(86_400.0),
        "w" | "week" | "weeks" => Some(7.0 * 86_400.0),
        "y" | "year" | "years" => Some(365.0 * 86_400.0),
        _ => None,
    }
}

/// The time between calls that a rate such as `30/min` allows.
pub fn interval(rate: &str) -> Result<Duration, String> {
    let (calls, unit) = rate.split_once('/').unwrap_or((rate, "s"));
    let seconds = calls.trim().parse::<f64>().ok().zip(unit_seconds(unit)).map(|(n, unit)| unit / n);
    let parsed = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let parsed = parsed.filter(|interval| *interval <= LONGEST);
    parsed.ok_or_else(|| format!("{rate:?} is not a rate, such as 2/s or 30/min"))
}

/// A day; or the first day of a year or month, unless `last`; or a time ago, such as `30d`.
pub fn date(value: &str, last: bool) -> Result<NaiveDate, String> {
    let wrong = || format!("{value:?} is not a date: write 2026-03-31, 2026-03, 2026, or an age such as 30d");
    if value.ends_with(['d', 'w', 'y']) && !value.contains(' ') {
        let days = duration(value).map_err(|_| wrong())?.as_secs() / 86_400;
        return Utc::now().date_naive().checked_sub_days(Days::new(days)).ok_or_else(wrong);
    }
    let date = crate::domain::PartialDate::parse(value, None).map_err(|_| wrong())?;
    Ok(if last { date.last_day() } else { date.first_day() })
}

pub fn list(value: &str) -> impl Iterator<Item = String> {
    value.split([',', ';', ' ']).filter(|item| !item.is_empty()).map(str::to_lowercase)
}

/// Takes `example.org`, `*.example.org` or a whole address.
pub fn domains(value: &str) -> Result<Vec<String>, String> {
    let host = |item: String| {
        let bare = item.rsplit("://").next().unwrap_or_default().trim_start_matches(['*', '.']);
        let url = Url::parse(&format!("http://{bare}")).ok();
        let host =
            url.as_ref().and_then(Url::host_str).map(|host| host.trim_start_matches("www.").to_owned());
        host.ok_or_else(|| format!("{item:?} is not a domain, such as example.org"))
    };
    list(value).map(host).collect()
}

pub fn region(value: &str) -> Result<String, String> {
    match value.to_ascii_uppercase() {
        code if code == "UK" => Ok("GB".to_owned()),
        code if code.len() == 2 && code.bytes().all(|b| b.is_ascii_uppercase()) => Ok(code),
        _ => Err(format!("{value:?} is not a country code: give two letters, such as US or ES")),
    }
}

/// The value is never echoed, since an address may hold a password.
pub fn endpoint(value: &str) -> Result<Url, String> {
    let url = Url::parse(value).ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.has_host());
    url.ok_or_else(|| "this is not a web address, such as http://localhost:8888".to_owned())
}

pub fn proxy(value: &str) -> Result<Url, String> {
    let known = |url: &Url| matches!(url.scheme(), "http" | "https" | "socks5" | "socks5h") && url.has_host();
    let url = Url::parse(value).ok().filter(known);
    url.ok_or_else(|| "this is not a proxy's address, such as http://proxy.example:3128".to_owned())
}

pub fn header_text(value: &str) -> Result<String, String> {
    let plain = value.bytes().all(|b| b == b' ' || b.is_ascii_graphic());
    plain.then(|| value.to_owned()).ok_or_else(|| "it must be one line of plain ASCII".to_owned())
}

pub fn one_of<T: Copy>(value: &str, known: &[(&str, T)]) -> Result<T, String> {
    let names = || known.iter().map(|(name, _)| *name);
    let found = known.iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
    found.map(|(_, item)| *item).ok_or_else(|| match did_you_mean(value, names()) {
        Some(near) => format!("{value:?} is unknown; did you mean `{near}`?"),
        None => format!("{value:?} is not one of: {}", names().collect::<Vec<_>>().join(", ")),
    })
}

/// The full path, so that a mission can be resumed from any folder.
pub fn file(value: &str) -> Result<std::path::PathBuf, String> {
    match std::fs::canonicalize(value) {
        Ok(path) if path.is_file() => Ok(path),
        Ok(_) => Err(format!("{value} is not a file. Name a file")),
        Err(error) => Err(format!("{value} cannot be read: {error}. Check the path")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vague_date_means_its_first_or_last_day() {
        assert_eq!(date("2024-02", false).unwrap().to_string(), "2024-02-01");
        assert_eq!(date("2024/2", true).unwrap().to_string(), "2024-02-29");
        assert_eq!(date("2024", true).unwrap().to_string(), "2024-12-31");
    }

    #[test]
    fn an_ambiguous_or_impossible_date_is_refused() {
        for value in ["01/02/2024", "2023-02-30", "soon", "99999999999d"] {
            assert!(date(value, false).is_err(), "{value}");
        }
    }

    #[test]
    fn durations_and_rates_take_units() {
        assert_eq!(duration("1.5m"), Ok(Duration::from_secs(90)));
        assert_eq!(interval("30/min"), Ok(Duration::from_secs(2)));
        assert!(interval("0/s").is_err() && duration("-1s").is_err() && duration("1e30").is_err());
    }

    #[test]
    fn domains_are_taken_as_people_write_them() {
        assert_eq!(domains("*.A.example, https://www.b.example/x").unwrap(), ["a.example", "b.example"]);
    }
}
