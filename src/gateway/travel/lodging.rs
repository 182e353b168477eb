//! Hotels with their prices and reviews, exchange rates, and the history of prices.

use chrono::Utc;

use super::Travel;
use crate::domain::{Bulk, Capability, Document, Listing, Origin, Outcome, PriceSeen, Rates, Stay};
use crate::gateway::call::{Answer, Call};
use crate::gateway::{Sighted, Tabled};
use crate::net::{Request, Response};
use crate::providers::{google_hotels, rates, serpapi, trivago};

const GOOGLE: &str = "Google Hotels";

impl Travel<'_> {
    pub async fn trivago(self, query: &str, stay: &Stay, least_stars: Option<u8>) -> Outcome<Sighted> {
        let service = &trivago::SERVICE;
        let offers = Capability::Offers;
        let endpoint = self.endpoint(service)?;
        let request = trivago::search(&endpoint, query, stay, least_stars);
        let call = self.service_call(offers, service, query.to_owned(), &request);
        let uri = request.url.to_string();
        let work = async {
            let session =
                self.send(offers, service, trivago::initialize(&endpoint), trivago::parse_session).await?;
            let within = |request: Request| {
                session.iter().fold(request, |request, id| request.header(trivago::SESSION, id))
            };
            self.send(offers, service, within(trivago::initialized(&endpoint)), |_| Ok(())).await?;
            let listings = self
                .send(offers, service, within(request), |response| trivago::parse(response, stay))
                .await?;
            let title = format!("trivago: {query}, {} to {}", stay.check_in, stay.check_out);
            let sources = Sighted::of(
                service.label,
                &uri,
                Origin::Service(service.label.to_owned()),
                title,
                listings.clone(),
                Utc::now(),
            )
            .sources;
            Ok(Answer::with_sources(listings, sources))
        };
        let mut answer = self.call(call, work).await?;
        Ok(Sighted::tabled(service.label, Tabled { source: answer.sources.pop(), value: answer.value }))
    }

    pub fn has_google_hotels(self) -> bool {
        serpapi::SERVICE.check_key(&self.gateway.config.secrets).is_ok()
    }

    /// With a `token`, one hotel and each seller's price.
    pub async fn google_hotels(
        self,
        query: &str,
        stay: &Stay,
        least_stars: Option<u8>,
        token: Option<&str>,
    ) -> Outcome<Sighted> {
        let service = &serpapi::SERVICE;
        let request = google_hotels::request(&self.endpoint(service)?, query, stay, least_stars, token);
        let table = |listings: &Vec<Listing>| {
            Listing::table(format!("{GOOGLE}: {query}, {} to {}", stay.check_in, stay.check_out), listings)
        };
        let parse = |response: &Response| google_hotels::parse(response, stay);
        Ok(Sighted::tabled(
            GOOGLE,
            self.ask_for_table((Capability::Offers, service), query.to_owned(), request, parse, table)
                .await?,
        ))
    }

    /// Up to `most` of a hotel's newest reviews, and the failure, if any, that kept it from getting more.
    pub async fn google_reviews(self, name: &str, token: &str, most: usize) -> (Sighted, Outcome<()>) {
        let service = &serpapi::SERVICE;
        let mut listing = Listing { name: name.to_owned(), ..Listing::default() };
        let mut uri = None;
        let pages = async {
            let endpoint = self.endpoint(service)?;
            let mut page = None;
            while listing.reviews.len() < most {
                let request = google_hotels::reviews_request(&endpoint, token, page.as_deref());
                uri.get_or_insert(request.url.to_string());
                let (reviews, next) = self
                    .ask(
                        Capability::Places,
                        service,
                        format!("reviews of {name}"),
                        request,
                        google_hotels::parse_reviews,
                    )
                    .await?;
                page = if reviews.is_empty() { None } else { next };
                listing.reviews.extend(reviews);
                if page.is_none() {
                    break;
                }
            }
            Ok(())
        };
        let ended = pages.await;
        listing.reviews.truncate(most);
        let listings = if listing.reviews.is_empty() { Vec::new() } else { vec![listing] };
        (
            Sighted::of(
                GOOGLE,
                &uri.unwrap_or_default(),
                Origin::Service(service.label.to_owned()),
                format!("{GOOGLE}: reviews of {name}"),
                listings,
                Utc::now(),
            ),
            ended,
        )
    }

    /// The ECB's if it has all the currencies, and else Frankfurter's. The table has a row for each of `per_euro`.
    pub async fn rates(self, currencies: &[&str]) -> Outcome<Tabled<Rates>> {
        let target = currencies.join(", ");
        let table = |by: &'static str| {
            move |rates: &Rates| {
                let rows = rates
                    .per_euro
                    .iter()
                    .map(|(currency, rate)| vec![rates.day.to_string(), currency.clone(), rate.to_string()]);
                Some(Document::table(
                    format!("{by}: exchange rates of {}", rates.day),
                    &["day", "currency", "for one euro"],
                    rows,
                ))
            }
        };
        let request = rates::ecb_request(&self.endpoint(&rates::ECB)?);
        let first = self
            .ask_for_table(
                (Capability::Offers, &rates::ECB),
                target.clone(),
                request,
                rates::parse_ecb,
                table(rates::ECB.label),
            )
            .await;
        if first
            .as_ref()
            .is_ok_and(|table| currencies.iter().all(|currency| table.value.of(currency).is_some()))
        {
            return first;
        }
        let request = rates::frankfurter_request(&self.endpoint(&rates::FRANKFURTER)?, currencies);
        self.ask_for_table(
            (Capability::Offers, &rates::FRANKFURTER),
            target,
            request,
            rates::parse_frankfurter,
            table(rates::FRANKFURTER.label),
        )
        .await
        .or(first)
    }

    /// Keeps `new`, and gives every price that is known of the places.
    pub async fn price_history(self, new: Bulk<PriceSeen>, places: Vec<String>) -> Outcome<Bulk<PriceSeen>> {
        let call = Call::new(Capability::Local, "price history", places.join(", "), &(&new, &places));
        let work = async { Ok(Answer::new(self.scope.ledger.prices(new.into_vec(), places).await.into())) };
        Ok(self.call(call, work).await?.value)
    }
}
