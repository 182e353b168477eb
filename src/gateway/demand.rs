//! Search interest over time, and whether domain names are taken.

use tokio::sync::OnceCell;

use super::{Context, Tabled};
use crate::domain::{Capability, Cause, Document, DomainStatus, Failure, Gap, Outcome, Registration, Trend};
use crate::providers::rdap::{self, Registries};
use crate::providers::{fastly, serpapi};

impl Context {
    /// Search interest in each of `terms` over time. The table has a row for each point, trend after trend.
    pub async fn trends(&self, terms: &[String], geo: Option<&str>) -> Outcome<Tabled<Vec<Trend>>> {
        let service = &serpapi::SERVICE;
        let request = serpapi::trends_request(&self.endpoint(service)?, terms, geo);
        let table = |trends: &Vec<Trend>| {
            let rows = trends.iter().flat_map(|trend| {
                trend
                    .points
                    .iter()
                    .map(|(day, interest)| vec![trend.term.clone(), day.to_string(), interest.to_string()])
            });
            let title = format!("Google Trends: {} ({})", terms.join(", "), geo.unwrap_or("worldwide"));
            (!trends.is_empty())
                .then(|| Document::table(title, &["term", "period from", "interest, 0 to 100"], rows))
        };
        self.ask_for_table(
            (Capability::Trends, service),
            terms.join(", "),
            request,
            serpapi::parse_trends,
            table,
        )
        .await
    }

    /// By Fastly if it has a key, and otherwise or failing that by each name's own registry. A name
    /// that nobody answers for is unknown, and has no table.
    pub async fn check_domains(&self, names: &[String]) -> (Vec<Tabled<DomainStatus>>, Vec<Gap>) {
        let mut checked = Vec::new();
        let mut gaps = Vec::new();
        let registries = OnceCell::new();
        for name in names {
            match self.ask_fastly(name).await {
                Ok(found) if found.value.registration != Registration::Unknown => {
                    checked.push(found);
                    continue;
                }
                Err(failure) if failure.cause != Cause::Unconfigured => {
                    gaps.push(failure.about(fastly::SERVICE.label))
                }
                _ => {}
            }
            let asked = match registries.get_or_init(|| self.registries()).await {
                Ok(registries) => {
                    self.ask_registry(registries, name).await.map_err(|failure| failure.about(name))
                }
                Err(failure) => Err(failure.clone().about("IANA's list of registries")),
            };
            checked.push(asked.unwrap_or_else(|gap| {
                let value = DomainStatus {
                    name: name.clone(),
                    registration: Registration::Unknown,
                    detail: gap.message.clone(),
                };
                gaps.push(gap);
                Tabled { value, source: None }
            }));
        }
        (checked, gaps)
    }

    pub(super) async fn ask_fastly(&self, name: &str) -> Outcome<Tabled<DomainStatus>> {
        let request = fastly::request(&self.endpoint(&fastly::SERVICE)?, name);
        let parse = |response: &_| fastly::parse(response, name);
        self.ask_for_table((Capability::Domains, &fastly::SERVICE), name.to_owned(), request, parse, table)
            .await
    }

    pub(super) async fn registries(&self) -> Outcome<Registries> {
        let request = rdap::registries_request(&self.endpoint(&rdap::IANA)?);
        let asked = self.ask(
            Capability::Domains,
            &rdap::IANA,
            "the list of registries".to_owned(),
            request,
            rdap::parse_registries,
        );
        asked.await
    }

    pub(super) async fn ask_registry(
        &self,
        registries: &Registries,
        name: &str,
    ) -> Outcome<Tabled<DomainStatus>> {
        let instead = self.scope.settings.endpoints.get(rdap::REGISTRY.endpoint);
        let request = rdap::request(registries, name, instead).ok_or_else(|| {
            Failure::new(Cause::Unconfigured, "its registry has no RDAP server that IANA lists")
                .remedy("Set FASTLY_API_TOKEN, or ask a registrar.")
        })?;
        let parse = |response: &_| rdap::parse(response, name);
        self.ask_for_table((Capability::Domains, &rdap::REGISTRY), name.to_owned(), request, parse, table)
            .await
    }
}

fn table(status: &DomainStatus) -> Option<Document> {
    let row = vec![status.name.clone(), status.detail.clone()];
    Some(Document::table(format!("Registration of {}", status.name), &["domain", "record"], [row]))
}
