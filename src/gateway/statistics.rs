//! Official figures for a place and an industry: the Census Bureau's in the United States, and
//! elsewhere Eurostat's and the World Bank's.

use super::{Context, Tabled};
use crate::domain::{
    Amount, Capability, Cause, Document, Failure, Gap, Industry, Measure, Outcome, Place, Statistic, folded,
};
use crate::net::{Request, Response};
use crate::providers::census::{self, Area};
use crate::providers::{Service, eurostat, worldbank};

/// The replies that had figures, and what is missing. Row `n` of a table is its statistic `n`.
#[derive(Default)]
pub struct Snapshot {
    pub tables: Vec<Tabled<Vec<Statistic>>>,
    pub gaps: Vec<Gap>,
}

impl Snapshot {
    fn add(&mut self, service: &Service, subject: &str, outcome: Outcome<Tabled<Vec<Statistic>>>) {
        match outcome {
            Ok(table) if table.value.is_empty() => {
                self.gaps.push(
                    Failure::new(Cause::NotFound, format!("it publishes no figure on {subject} there"))
                        .about(service.label),
                );
            }
            Ok(table) => self.tables.push(table),
            Err(failure) => self.gaps.push(failure.about(service.label)),
        }
    }

    fn has(&self, measure: Measure) -> bool {
        self.tables.iter().flat_map(|table| &table.value).any(|statistic| statistic.measure == measure)
    }
}

impl Context {
    pub async fn market_snapshot(&self, place: &Place, industries: &[Industry]) -> Outcome<Snapshot> {
        let mut snapshot = Snapshot::default();
        let country = place.country.as_str();
        match (country, eurostat::geo(country)) {
            ("US", _) => ask_census(self, place, industries, &mut snapshot).await?,
            (_, Some(geo)) => ask_eurostat(self, geo, industries, &mut snapshot).await?,
            _ if industries.is_empty() => {}
            _ => {
                let none =
                    Failure::new(Cause::NotFound, "they are had only for the United States and Europe");
                snapshot
                    .gaps
                    .push(none.remedy("Ask the country's statistics office.").about("Figures by industry"));
            }
        }
        // In the United States, the World Bank's national figures would mislead beside a state's, and are needed
        // only if the Census Bureau gave no population.
        if country != "US" || (place.state.is_none() && !snapshot.has(Measure::Population)) {
            let service = &worldbank::SERVICE;
            let request = worldbank::request(&self.endpoint(service)?, country);
            let parse = |response: &Response| worldbank::parse(response, country, &worldbank::INDICATORS);
            snapshot.add(
                service,
                "the population",
                ask_for_statistics(self, service, "country indicators", request, parse).await,
            );
        }
        Ok(snapshot)
    }
}

async fn ask_census(
    context: &Context,
    place: &Place,
    industries: &[Industry],
    snapshot: &mut Snapshot,
) -> Outcome<()> {
    let service = &census::SERVICE;
    let endpoint = context.endpoint(service)?;
    let wider = place.state.as_ref().map_or(Area::Nation, |state| Area::State(state.fips.clone()));
    let area = local_area(context, place).await.unwrap_or(wider);
    let people = ask_for_statistics(
        context,
        service,
        "American Community Survey",
        census::survey_request(&endpoint, &area),
        census::parse_survey,
    );
    snapshot.add(service, "the population", people.await);
    for industry in industries {
        let Some(naics) = &industry.naics else { continue };
        let request = census::business_request(&endpoint, &area, naics);
        let businesses =
            ask_for_statistics(context, service, "County Business Patterns", request, census::parse_business);
        snapshot.add(service, &format!("NAICS {naics}"), businesses.await);
    }
    Ok(())
}

/// The county that the place names, or the metropolitan area of its city.
async fn local_area(context: &Context, place: &Place) -> Option<Area> {
    let state = place.state.as_ref()?;
    let town = folded(place.town.as_ref()?);
    let is_county = ["county", "parish", "borough"].iter().any(|kind| town.ends_with(kind));
    let all = match is_county {
        true => Area::County { state: state.fips.clone(), county: "*".to_owned() },
        false => Area::Metro("*".to_owned()),
    };
    let request = census::names_request(&context.endpoint(&census::SERVICE).ok()?, &all);
    let names = context.ask(
        Capability::Statistics,
        &census::SERVICE,
        "the names of areas".to_owned(),
        request,
        census::parse_names,
    );
    // As in "Austin-Round Rock-San Marcos, TX Metro Area" and "Travis County, Texas".
    let is_it = |name: &str| {
        let (towns, states) = name.split_once(", ").unwrap_or_default();
        let is_named = folded(towns) == town || towns.split(['-', '/']).any(|own| folded(own) == town);
        is_named && (is_county || states.split([' ', '-']).any(|code| code == state.code))
    };
    names.await.ok()?.into_iter().find(|(name, _)| is_it(name)).map(|(_, area)| area)
}

/// One request at a time, as Eurostat asks.
async fn ask_eurostat(
    context: &Context,
    geo: &str,
    industries: &[Industry],
    snapshot: &mut Snapshot,
) -> Outcome<()> {
    let service = &eurostat::SERVICE;
    let endpoint = context.endpoint(service)?;
    let parse = |response: &Response| eurostat::parse_population(response, geo);
    let people = ask_for_statistics(
        context,
        service,
        "population",
        eurostat::population_request(&endpoint, geo),
        parse,
    );
    snapshot.add(service, "the population", people.await);
    for industry in industries {
        let Some(nace) = &industry.nace else { continue };
        let parse = |response: &Response| eurostat::parse_business(response, geo, nace);
        let businesses = ask_for_statistics(
            context,
            service,
            "business statistics",
            eurostat::business_request(&endpoint, geo, nace),
            parse,
        );
        snapshot.add(service, &format!("NACE {nace}"), businesses.await);
    }
    Ok(())
}

async fn ask_for_statistics(
    context: &Context,
    service: &'static Service,
    data_set: &str,
    request: Request,
    parse: impl Fn(&Response) -> Outcome<Vec<Statistic>> + Send + Sync,
) -> Outcome<Tabled<Vec<Statistic>>> {
    let table = |statistics: &Vec<Statistic>| {
        let title = format!("{}, {data_set}: {}", service.label, statistics.first()?.place);
        Some(Document::table(
            title,
            &["place", "industry", "period", "measure", "value"],
            statistics.iter().map(row),
        ))
    };
    context.ask_for_table((Capability::Statistics, service), data_set.to_owned(), request, parse, table).await
}

fn row(statistic: &Statistic) -> Vec<String> {
    let amount = match statistic.amount {
        Amount::Exact(number) => number.to_string(),
        Amount::AtLeast(number) => format!("{number} or more"),
        Amount::AtMost(number) => format!("{number} or less"),
        Amount::Withheld => "withheld".to_owned(),
    };
    vec![
        statistic.place.clone(),
        statistic.industry.clone().unwrap_or("–".to_owned()),
        statistic.period.clone(),
        statistic.measure.as_given().0.to_owned(),
        amount + if statistic.provisional { " (provisional)" } else { "" },
    ]
}
