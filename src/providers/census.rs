//! The US Census Bureau: County Business Patterns, and the American Community Survey.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Auth, Endpoint, Service, reply};
use crate::domain::{Amount, Cause, Failure, Measure, Outcome, Statistic, shorten};
use crate::net::{Request, Response};

pub static SERVICE: Service = Service::new("census", "US Census Bureau", "https://api.census.gov")
    .keyed("CENSUS_API_KEY", Auth::Query("key"), 0)
    .slow();

/// The newest years that are known to be published. The business data still uses the industry codes of 2017.
const BUSINESS_YEAR: u32 = 2023;
const SURVEY_YEAR: u32 = 2024;
const METRO: &str = "metropolitan statistical area/micropolitan statistical area";
/// A number below this is a code for why there is none.
const SENTINELS: i64 = -100_000_000;

const BUSINESS: [(&str, Measure); 3] =
    [("ESTAB", Measure::Establishments), ("EMP", Measure::Employed), ("PAYANN", Measure::Payroll)];
const SURVEY: [(&str, Measure); 3] = [
    ("B01001_001E", Measure::Population),
    ("B11001_001E", Measure::Households),
    ("B19013_001E", Measure::MedianIncome),
];

/// An area, by its FIPS codes. The code `*` asks for all the areas of that kind.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Area {
    Nation,
    State(String),
    County { state: String, county: String },
    Metro(String),
}

fn request(endpoint: &Endpoint, path: &str, variables: &[String], area: &Area) -> Request {
    let request = Request::get(endpoint.at(path)).query("get", variables.join(","));
    match area {
        Area::Nation => request.query("for", "us:*"),
        Area::State(state) => request.query("for", format!("state:{state}")),
        Area::County { state, county } => {
            request.query("for", format!("county:{county}")).query("in", format!("state:{state}"))
        }
        Area::Metro(metro) => request.query("for", format!("{METRO}:{metro}")),
    }
}

/// The industry is always given, since without one the Bureau answers for all of them.
pub fn business_request(endpoint: &Endpoint, area: &Area, naics: &str) -> Request {
    let measures = BUSINESS.iter().flat_map(|(name, _)| [(*name).to_owned(), format!("{name}_F")]);
    let variables: Vec<_> =
        ["NAME", "NAICS2017_LABEL"].map(str::to_owned).into_iter().chain(measures).collect();
    request(endpoint, &format!("/data/{BUSINESS_YEAR}/cbp"), &variables, area).query("NAICS2017", naics)
}

pub fn survey_request(endpoint: &Endpoint, area: &Area) -> Request {
    let measures = SURVEY.iter().flat_map(|(name, _)| [(*name).to_owned(), format!("{name}A")]);
    let variables: Vec<_> = std::iter::once("NAME".to_owned()).chain(measures).collect();
    request(endpoint, &format!("/data/{SURVEY_YEAR}/acs/acs5"), &variables, area)
}

/// The API looks up no names, so all those of a kind are asked for.
pub fn names_request(endpoint: &Endpoint, areas: &Area) -> Request {
    request(endpoint, &format!("/data/{SURVEY_YEAR}/acs/acs5"), &["NAME".to_owned()], areas)
}

pub fn parse_names(response: &Response) -> Outcome<Vec<(String, Area)>> {
    let named = |row: Row| {
        let area = match row.cell(METRO) {
            Some(metro) => Area::Metro(metro),
            None => Area::County { state: row.cell("state")?, county: row.cell("county")? },
        };
        Some((row.cell("NAME")?, area))
    };
    Ok(rows(response)?.into_iter().filter_map(named).collect())
}

/// Empty if nothing is published for the industry there.
pub fn parse_business(response: &Response) -> Outcome<Vec<Statistic>> {
    let rows = rows(response)?;
    let Some(row) = rows.first() else { return Ok(Vec::new()) };
    let statistic = |(name, measure): &(&str, Measure)| {
        let is_flagged = row.cell(&format!("{name}_F")).is_some();
        let amount = row.number(name).filter(|number| !(is_flagged && number.is_zero()));
        Statistic {
            measure: *measure,
            place: row.cell("NAME").unwrap_or_default(),
            industry: row.cell("NAICS2017_LABEL").or_else(|| row.cell("NAICS2017")),
            code: row.cell("NAICS2017"),
            period: BUSINESS_YEAR.to_string(),
            amount: amount.map_or(Amount::Withheld, Amount::Exact),
            provisional: is_flagged && amount.is_some(),
        }
    };
    Ok(BUSINESS.iter().map(statistic).collect())
}

pub fn parse_survey(response: &Response) -> Outcome<Vec<Statistic>> {
    let rows = rows(response)?;
    let Some(row) = rows.first() else { return Ok(Vec::new()) };
    let statistic = |(name, measure): &(&str, Measure)| {
        // A median past the last bracket is given as "250,000+" or "2,500-".
        let note = row.cell(&format!("{name}A")).map(|note| note.replace(',', ""));
        let bound = |sign: char| note.as_ref()?.strip_suffix(sign)?.parse().ok();
        let exact = || row.number(name).filter(|_| note.is_none()).map(Amount::Exact);
        let amount = bound('+').map(Amount::AtLeast).or(bound('-').map(Amount::AtMost)).or_else(exact);
        Statistic {
            measure: *measure,
            place: row.cell("NAME").unwrap_or_default(),
            industry: None,
            code: None,
            period: format!("{}–{SURVEY_YEAR}", SURVEY_YEAR - 4),
            amount: amount.unwrap_or(Amount::Withheld),
            provisional: false,
        }
    };
    Ok(SURVEY.iter().map(statistic).collect())
}

struct Row(Vec<(Value, Value)>);

impl Row {
    /// A column's name may repeat.
    fn cell(&self, column: &str) -> Option<String> {
        let mut cells = self.0.iter().filter(|(name, _)| name == column).map(|(_, cell)| cell);
        cells.find_map(|cell| reply::text(cell).or_else(|| cell.as_number().map(ToString::to_string)))
    }

    fn number(&self, column: &str) -> Option<Decimal> {
        self.cell(column)?.parse().ok().filter(|number| *number > Decimal::from(SENTINELS))
    }
}

fn rows(response: &Response) -> Outcome<Vec<Row>> {
    let text = String::from_utf8_lossy(&response.body);
    let is_key_page = text.trim_start().starts_with('<')
        && ["Invalid Key", "Missing Key"].iter().any(|words| text.contains(words));
    if is_key_page || response.redirect().is_some_and(|to| to.contains("_key")) {
        return Err(Failure::new(Cause::Unconfigured, "it did not accept the key")
            .remedy("Check CENSUS_API_KEY. A new key must be activated from its e-mail."));
    } else if response.status == 204 {
        return Ok(Vec::new());
    } else if !response.is_success() {
        let mut failure = response.failure();
        failure.message.extend(text.strip_prefix("error").map(|words| shorten(words, 200)));
        return Err(failure);
    }
    let table: Vec<Vec<Value>> = serde_json::from_str(&text).map_err(|_| reply::unrecognised(response))?;
    let (head, rows) = table.split_first().ok_or_else(|| reply::unrecognised(response))?;
    Ok(rows.iter().map(|row| Row(head.iter().cloned().zip(row.iter().cloned()).collect())).collect())
}
