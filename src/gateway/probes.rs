//! One real request of each kind to every service, to see whether it still answers as we expect.
//!
//! Each asks for something that the service is sure to have. So a reply from which nothing can be read has changed its form.

use chrono::{Days, Utc};
use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, join_all};
use url::Url;

use super::Context;
use crate::domain::{
    Capability, Cause, Failure, Filters, Hit, Lang, Outcome, Place, Point, Reading, Registration,
    SearchQuery, Stay, Waypoint,
};
use crate::net::Response;
use crate::providers::local_servers::LocalServer;
use crate::providers::yt_dlp::Video;
use crate::providers::{
    self, SearchProvider, census, europepmc, eurostat, firecrawl, overpass, rates, tables, wayback,
    wikipedia, worldbank, youtube,
};
use crate::read::visa_table;

/// Crossref's own test record.
pub const KNOWN_DOI: &str = "10.5555/12345678";
const KNOWN_PAGE: &str = "/rfc/rfc9309.html";
const KNOWN_DOMAIN: &str = "example.com";
/// The first video on YouTube.
const KNOWN_VIDEO: &str = "jNQXAC9IVRw";
const KNOWN_CITY: &str = "Berlin";
const STATION: Point = Point { lat: 52.525, lon: 13.369 };
const SQUARE: Point = Point { lat: 52.521, lon: 13.413 };

pub struct Probed {
    pub name: &'static str,
    pub outcome: Outcome<()>,
}

type Probe<'a> = (&'static str, LocalBoxFuture<'a, Outcome<()>>);

impl Context {
    /// The same context, but it asks even a service that has told us to stay away. An answer ends that service's
    /// rest.
    pub fn ignoring_rests(&self) -> Self {
        Self { ignores_rests: true, ..self.clone() }
    }

    /// The models that a server on this machine could write with.
    pub async fn local_models(&self, server: &'static LocalServer) -> Outcome<Vec<String>> {
        let request = server.request(&self.endpoint(server.service)?);
        self.ask(Capability::Places, server.service, "its models".to_owned(), request, |reply| {
            server.parse(reply)
        })
        .await
    }

    pub async fn probe_search(
        &self,
        provider: &'static dyn SearchProvider,
        words: &str,
        limit: usize,
    ) -> Outcome<Vec<Hit>> {
        let query = SearchQuery {
            text: words.to_owned(),
            keywords: words.split(' ').map(str::to_owned).collect(),
            angle: None,
            lang: Lang::EN,
            filters: Filters::default(),
            limit,
            today: Utc::now().date_naive(),
        };
        self.search_with(provider, &query).await
    }

    pub async fn probe_everything(&self) -> Vec<Probed> {
        let mut probes: Vec<Probe<'_>> = Vec::new();
        for provider in providers::search_providers() {
            probes.push((provider.service().name, search_and_read(self, provider).boxed_local()));
        }
        probes.extend(reading_probes(self));
        probes.extend(market_probes(self));
        probes.extend(travel_probes(self));
        join_all(probes.into_iter().map(async |(name, probe)| Probed { name, outcome: probe.await })).await
    }
}

/// Searches, and for Wikipedia and Europe PMC also reads a hit, since those two serve the texts as well.
async fn search_and_read(context: &Context, provider: &'static dyn SearchProvider) -> Outcome<()> {
    let hits = context.probe_search(provider, "climate change", 10).await?;
    let first = hits.first().ok_or_else(empty)?;
    let name = provider.service().name;
    if name == wikipedia::SERVICE.name && matches!(first.reading, Reading::Wikipedia { .. }) {
        some(context.read_hit(first).await.source?)?;
    } else if name == europepmc::SERVICE.name
        && let Some((hit, pmcid)) = hits.iter().find_map(|hit| Some((hit, hit.pmcid.as_ref()?)))
    {
        some(context.read_at_europe_pmc(hit, pmcid).await?)?;
    }
    Ok(())
}

fn known_page(context: &Context) -> Outcome<Url> {
    Ok(context.endpoint(&providers::TEST_SITE)?.at(KNOWN_PAGE))
}

fn reading_probes(context: &Context) -> Vec<Probe<'_>> {
    let settings = &context.scope.settings;
    let secrets = &context.gateway.config.secrets;
    let page = async move {
        let reach = context.reach(settings.endpoints.contains_key(providers::TEST_SITE.endpoint));
        context.read_url(&known_page(context)?, reach, false, |_| true).await.map(drop)
    };
    let firecrawl = async move {
        if secrets.key(firecrawl::KEY).is_none()
            && !settings.endpoints.contains_key(firecrawl::SERVICE.endpoint)
        {
            return Err(not_set(firecrawl::KEY));
        }
        some(context.scrape(&known_page(context)?).await?)
    };
    let captures = async move {
        let service = &wayback::COPIES;
        let page = KNOWN_DOMAIN.to_owned();
        let request = wayback::captures_request(&context.endpoint(service)?, &page);
        some(context.ask(Capability::Search, service, page, request, wayback::parse_captures).await?)
    };
    let index = async move {
        let service = &wayback::INDEX;
        let page = KNOWN_DOMAIN.to_owned();
        let request = wayback::request(&context.endpoint(service)?, &page);
        // It is often empty for no reason, so only its form is checked.
        context.ask(Capability::Search, service, page, request, wayback::parse).await.map(drop)
    };
    let video = async move {
        let mut url = context.endpoint(&youtube::SERVICE)?.at("/watch");
        url.query_pairs_mut().append_pair("v", KNOWN_VIDEO);
        context
            .transcript(&Video { url, title: KNOWN_VIDEO.to_owned(), channel: None, published: None })
            .await
            .map(drop)
    };
    let perplexity = async move { context.ask_perplexity("What is the capital of Germany?").await.map(drop) };
    vec![
        ("page", page.boxed_local()),
        ("firecrawl", firecrawl.boxed_local()),
        ("crossref", context.is_retracted(KNOWN_DOI).map(|known| known.map(drop)).boxed_local()),
        ("wayback", index.boxed_local()),
        ("wayback-cdx", captures.boxed_local()),
        ("youtube", video.boxed_local()),
        ("perplexity", perplexity.boxed_local()),
        ("huggingface", context.gateway.reach_hub(settings).boxed_local()),
        (
            "redis",
            async move { context.gateway.queue(settings).await?.agents().await.map(drop) }.boxed_local(),
        ),
    ]
}

fn market_probes(context: &Context) -> Vec<Probe<'_>> {
    let figures = Capability::Statistics;
    let target = || "a check".to_owned();
    let census = async move {
        let service = &census::SERVICE;
        let area = census::Area::Nation;
        let request = census::survey_request(&context.endpoint(service)?, &area);
        some(context.ask(figures, service, target(), request, census::parse_survey).await?)?;
        // Restaurants.
        let request = census::business_request(&context.endpoint(service)?, &area, "722511");
        some(context.ask(figures, service, target(), request, census::parse_business).await?)
    };
    let eurostat = async move {
        let service = &eurostat::SERVICE;
        let request = eurostat::population_request(&context.endpoint(service)?, "DE");
        let parse = |reply: &Response| eurostat::parse_population(reply, "DE");
        some(context.ask(figures, service, target(), request, parse).await?)?;
        let request = eurostat::business_request(&context.endpoint(service)?, "DE", "I56");
        let parse = |reply: &Response| eurostat::parse_business(reply, "DE", "I56");
        some(context.ask(figures, service, target(), request, parse).await?)
    };
    let world_bank = async move {
        let service = &worldbank::SERVICE;
        let request = worldbank::request(&context.endpoint(service)?, "DE");
        let parse = |reply: &Response| worldbank::parse(reply, "DE", &worldbank::INDICATORS);
        some(context.ask(figures, service, target(), request, parse).await?)
    };
    let trends = async move { some(context.trends(&["coffee".to_owned()], None).await?.value) };
    let fastly = async move { is_taken(context.ask_fastly(KNOWN_DOMAIN).await?.value.registration) };
    let rdap = async move {
        is_taken(context.ask_registry(&context.registries().await?, KNOWN_DOMAIN).await?.value.registration)
    };
    vec![
        ("census", census.boxed_local()),
        ("eurostat", eurostat.boxed_local()),
        ("worldbank", world_bank.boxed_local()),
        ("serpapi-trends", trends.boxed_local()),
        ("fastly", fastly.boxed_local()),
        ("rdap", rdap.boxed_local()),
    ]
}

fn travel_probes(context: &Context) -> Vec<Probe<'_>> {
    let (travel, offers) = (context.travel(), Capability::Offers);
    let ecb = async move {
        let request = rates::ecb_request(&context.endpoint(&rates::ECB)?);
        some(context.ask(offers, &rates::ECB, "USD".to_owned(), request, rates::parse_ecb).await?.of("USD"))
    };
    let frankfurter = async move {
        let service = &rates::FRANKFURTER;
        let request = rates::frankfurter_request(&context.endpoint(service)?, &["USD"]);
        some(
            context
                .ask(offers, service, "USD".to_owned(), request, rates::parse_frankfurter)
                .await?
                .of("USD"),
        )
    };
    let motis = async move {
        some(travel.waypoints(KNOWN_CITY, None).await?)?;
        let [from, to] =
            [STATION, SQUARE].map(|point| Waypoint { name: KNOWN_CITY.to_owned(), point, zone: None });
        some(travel.journeys(&from, &to, Utc::now()).await?.1)
    };
    let advice = async move {
        let germany = Place::country("Germany").map_err(|_| empty())?;
        some(travel.british_advice(&germany).await?)
    };
    let visas = async move {
        let table = travel.visa_table().await?;
        let country = |name| Place::country(name).map_err(|_| empty());
        let rules = visa_table::rules(table.whole.text(), &[country("Japan")?], &country("Germany")?);
        some(rules.map_err(|_| empty())?.into_iter().flatten())
    };
    let opentable = async move {
        let login = context
            .gateway
            .config
            .secrets
            .key(tables::OPENTABLE_KEY)
            .ok_or_else(|| not_set(tables::OPENTABLE_KEY))?;
        travel.opentable_token(login).await.map(drop)
    };
    let overpass = async move {
        some(travel.venues_around(overpass::LODGINGS, KNOWN_CITY, SQUARE, 500).await?.sightings)
    };
    let hotels =
        async move { some(travel.google_hotels(KNOWN_CITY, &a_night(), None, None).await?.sightings) };
    let trivago = async move { some(travel.trivago(KNOWN_CITY, &a_night(), None).await?.sightings) };
    vec![
        ("photon", async move { some(travel.geocode(KNOWN_CITY, None).await?) }.boxed_local()),
        ("overpass", overpass.boxed_local()),
        ("wikivoyage", async move { some(travel.guide(KNOWN_CITY, Lang::EN).await?) }.boxed_local()),
        ("commons", async move { some(travel.find_photos(None, KNOWN_CITY).await?) }.boxed_local()),
        ("trivago", trivago.boxed_local()),
        ("serpapi-hotels", hotels.boxed_local()),
        ("ecb", ecb.boxed_local()),
        ("frankfurter", frankfurter.boxed_local()),
        ("motis", motis.boxed_local()),
        ("govuk", advice.boxed_local()),
        ("passport-index", visas.boxed_local()),
        ("opentable", opentable.boxed_local()),
    ]
}

fn a_night() -> Stay {
    let check_in = Utc::now().date_naive() + Days::new(30);
    let check_out = check_in + Days::new(1);
    Stay { check_in, check_out, adults: 2, children: Vec::new(), rooms: 1, currency: "EUR".to_owned() }
}

fn some(found: impl IntoIterator) -> Outcome<()> {
    found.into_iter().next().map(drop).ok_or_else(empty)
}

fn is_taken(registration: Registration) -> Outcome<()> {
    if matches!(registration, Registration::Registered | Registration::Restricted) {
        Ok(())
    } else {
        Err(empty())
    }
}

fn empty() -> Failure {
    Failure::new(Cause::Shape, "its reply lacks what it is sure to have, so its form may have changed")
}

fn not_set(variable: &str) -> Failure {
    Failure::new(Cause::Unconfigured, "it has no key").remedy(format!("Set {variable}."))
}
