//! Whether a restaurant has a free table.

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::{NaiveDateTime, NaiveTime, Utc};
use url::Url;

use super::Travel;
use crate::domain::{Capability, Document, Lang, Origin, Outcome, Source};
use crate::gateway::Tabled;
use crate::gateway::call::Answer;
use crate::net::{Request, Response};
use crate::providers::{Service, tables};

impl Travel<'_> {
    /// The free times near `at`, and who says so. `None` if there is no way to ask this restaurant.
    pub async fn free_tables(
        self,
        name: &str,
        own: Option<&Url>,
        links: &[Url],
        at: NaiveDateTime,
        party: u32,
    ) -> Option<Outcome<(&'static str, Tabled<Vec<NaiveTime>>)>> {
        let settings = &self.scope.settings;
        let login = self.gateway.config.secrets.key(tables::OPENTABLE_KEY);
        let endpoint = |service: &Service| service.endpoint(settings, Lang::EN).ok();
        let (service, request) = if let Some(url) = own {
            (&tables::OWN, tables::own(url, at, party))
        } else if login.is_some()
            && let Some(id) = links.iter().find_map(tables::opentable_id)
        {
            (&tables::OPENTABLE, tables::opentable(&endpoint(&tables::OPENTABLE)?, id, at, party))
        } else if settings.travel.sevenrooms {
            let slug = links.iter().find_map(tables::sevenrooms_id)?;
            (&tables::SEVENROOMS, tables::sevenrooms(&endpoint(&tables::SEVENROOMS)?, slug, at, party))
        } else {
            return None;
        };
        let call = self.service_call(Capability::Tables, service, name.to_owned(), &request);
        let work = async {
            let uri = request.url.to_string();
            let send = Capability::Tables;
            let mut times = match login {
                Some(login) if service.name == tables::OPENTABLE.name => {
                    self.send(
                        send,
                        service,
                        self.with_opentable_token(request, login).await?,
                        tables::parse_opentable,
                    )
                    .await?
                }
                _ if own.is_some() => self.send(send, service, request, tables::parse_own).await?,
                _ => {
                    self.send(send, service, request, |response: &Response| {
                        tables::parse_sevenrooms(response, at)
                    })
                    .await?
                }
            };
            times.retain(|time| (*time - at.time()).num_minutes().abs() <= tables::MINUTES_AROUND);
            times.sort();
            times.dedup();
            let listed = times
                .iter()
                .map(|time| time.format("%H:%M").to_string())
                .reduce(|all, time| format!("{all}, {time}"));
            let row = vec![
                at.format("%Y-%m-%d %H:%M").to_string(),
                party.to_string(),
                listed.unwrap_or("none".to_owned()),
            ];
            let table =
                Document::table(format!("Free tables at {name}"), &["asked for", "party", "free"], [row]);
            Ok(Answer::with_sources(
                times,
                vec![Source::new(uri, Origin::Service(service.label.to_owned()), table, Utc::now()).into()],
            ))
        };
        Some(
            self.call(call, work).await.map(|mut answer| {
                (service.label, Tabled { source: answer.sources.pop(), value: answer.value })
            }),
        )
    }

    /// The token is fetched within the call that uses it, so that it never reaches the journal or the cache.
    async fn with_opentable_token(self, request: Request, login: &str) -> Outcome<Request> {
        Ok(request.header("authorization", format!("Bearer {}", self.opentable_token(login).await?)))
    }

    pub(in crate::gateway) async fn opentable_token(self, login: &str) -> Outcome<String> {
        let service = &tables::OPENTABLE_LOGIN;
        let ask = tables::opentable_login(&self.endpoint(service)?)
            .header("authorization", format!("Basic {}", BASE64_STANDARD.encode(login)));
        self.send(Capability::Tables, service, ask, tables::parse_token).await
    }
}
