//! Lenient reading of replies: any field but a result's address may be absent or null.

use std::time::Duration;

use serde_json::Value;
use url::Url;

use super::Service;
use crate::domain::{Cause, Failure, Hit, Outcome, Reading, shorten};
use crate::net::Response;
use crate::read::strip_markup;

/// The JSON object of a successful reply. Anything else is a failure, never "no results".
pub fn json(response: &Response) -> Outcome<Value> {
    if !response.is_success() {
        return Err(explained(response));
    }
    serde_json::from_slice(&response.body).ok().filter(Value::is_object).ok_or_else(|| unrecognised(response))
}

/// The failure that the status stands for, with the service's own words if it gave any.
pub fn explained(response: &Response) -> Failure {
    let mut failure = response.failure();
    if let Some(words) = complaint(response) {
        failure.message = format!("{}: {words}", failure.message);
    }
    failure
}

pub fn complaint(response: &Response) -> Option<String> {
    let body: Value = serde_json::from_slice(&response.body).ok()?;
    let places =
        ["/error/message", "/error/detail", "/error/info", "/detail/error", "/message", "/error", "/errMsg"];
    places.iter().find_map(|place| body.pointer(place)?.as_str()).map(|words| shorten(words, 200))
}

/// The wait that a failure's header asks for, or else the seconds at one of these places in its body.
pub fn wait(response: &Response, places: &[&str]) -> Option<Duration> {
    let in_body = || {
        let body: Value = serde_json::from_slice(&response.body).ok()?;
        let seconds = places.iter().find_map(|place| body.pointer(place)?.as_f64())?;
        Some(Duration::from_secs(seconds.ceil() as u64))
    };
    response.failure().retry_after.or_else(in_body)
}

pub fn unrecognised(response: &Response) -> Failure {
    let body = String::from_utf8_lossy(&response.body).to_lowercase();
    if body.trim_start().starts_with('<')
        && ["captcha", "not a bot", "challenge"].iter().any(|m| body.contains(m))
    {
        return challenge();
    }
    let words = complaint(response).map(|words| format!(": {words}")).unwrap_or_default();
    Failure::new(Cause::Shape, format!("its reply was not in the expected form ({}){words}", response.status))
}

pub fn challenge() -> Failure {
    Failure::new(Cause::Challenge, "it answered with a CAPTCHA")
        .remedy("Wait a while, set a search key such as TAVILY_API_KEY, or pass --searx-instance.")
}

/// The list at `pointer`, which a reply in the expected form always has.
pub fn list<'a>(body: &'a Value, pointer: &str, response: &Response) -> Outcome<&'a [Value]> {
    body.pointer(pointer).and_then(Value::as_array).map(Vec::as_slice).ok_or_else(|| unrecognised(response))
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Plain text on one line, or `None` if there is none.
pub fn text(value: &Value) -> Option<String> {
    Some(shorten(&strip_markup(value.as_str()?), 300)).filter(|text| !text.is_empty())
}

/// A JSON number, with the very digits that it was written in.
pub fn decimal(value: &Value) -> Option<rust_decimal::Decimal> {
    let digits = value.as_number()?.to_string();
    digits.parse().or_else(|_| rust_decimal::Decimal::from_scientific(&digits)).ok()
}

/// The day of an ISO time or of a date such as `Mar 3, 2024`.
pub fn day(text: Option<&str>) -> Option<String> {
    let text = text?.trim();
    let parse = |format| chrono::NaiveDate::parse_and_remainder(text, format).ok();
    ["%Y-%m-%d", "%b %d, %Y", "%d %b %Y", "%a, %d %b %Y"]
        .into_iter()
        .find_map(parse)
        .map(|(day, _)| day.to_string())
}

pub fn doi(text: Option<&str>) -> Option<String> {
    let text = text?.to_lowercase();
    text.find("10.").map(|start| text[start..].trim().to_owned())
}

/// "Ann Lee", or "Ann Lee et al."
pub fn authors<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<String> {
    let first = names.next()?.trim().trim_end_matches('.');
    Some(if names.next().is_some() { format!("{first} et al.") } else { first.to_owned() })
}

/// A hit to be read from its page. `None` unless the address is a web address.
pub fn hit(service: &Service, address: Option<&str>, title: Option<String>) -> Option<Hit> {
    let mut url = Url::parse(address?.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    url.set_username("").and(url.set_password(None)).ok()?;
    Some(Hit {
        url,
        provider: service.label.to_owned(),
        title,
        author: None,
        published: None,
        doi: None,
        retracted: false,
        reading: Reading::Page,
        pmcid: None,
        open_copy: None,
    })
}

/// A paper with no open copy is read from its abstract if the index has one, since publishers' pages mostly refuse.
pub fn abstract_or_page(text: Option<String>) -> Reading {
    text.filter(|text| !text.trim().is_empty()).map_or(Reading::Page, Reading::Given)
}

pub fn page_or_copy(copy: &Value) -> Reading {
    let copy = copy.as_str().filter(|text| !text.trim().is_empty());
    copy.map_or(Reading::Page, |text| Reading::PageOr(text.to_owned()))
}
