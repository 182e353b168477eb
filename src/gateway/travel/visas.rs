//! Rules of entry: the table of them, and the British government's page on a country.

use std::sync::Arc;

use chrono::{DateTime, NaiveDate, Utc};

use super::Travel;
use crate::domain::decode_text;
use crate::domain::{Capability, Document, Lang, Origin, Outcome, Place, Source};
use crate::gateway::call::{Answer, Call};
use crate::gateway::files;
use crate::net::Response;
use crate::providers::{govuk, passport_index};
use crate::read::Hint;

pub struct VisaTable {
    /// The whole table. As a source it is stored once, however many missions read it.
    pub whole: Arc<Source>,
    /// When its data was last brought up to date, or else the user's file saved.
    pub dated: Option<NaiveDate>,
}

fn whole(uri: String, text: String) -> Vec<Arc<Source>> {
    vec![Arc::new(Source::new(
        uri,
        Origin::Service("passport-index".to_owned()),
        Document::whole(text),
        Utc::now(),
    ))]
}

impl Travel<'_> {
    pub async fn visa_table(self) -> Outcome<VisaTable> {
        let settings = &self.scope.settings;
        let service = &passport_index::SERVICE;
        let mut answer = if let Some(path) = &settings.travel.visa_table {
            let work = async {
                let saved = tokio::fs::metadata(path).await.and_then(|file| file.modified()).ok();
                let sources = whole(path.display().to_string(), decode_text(&files::load(path).await?));
                Ok(Answer::with_sources(saved.map(|time| DateTime::<Utc>::from(time).date_naive()), sources))
            };
            self.call(
                Call::new(Capability::Local, "files", path.display().to_string(), &("visa table", path)),
                work,
            )
            .await?
        } else {
            let endpoint = service.endpoint(settings, Lang::EN)?;
            let parse = |response: &Response| {
                Ok(Answer::with_sources(
                    (),
                    whole(passport_index::HOME.to_owned(), passport_index::parse_table(response)?),
                ))
            };
            let table = self
                .ask_service(
                    Capability::Places,
                    service,
                    "the table".to_owned(),
                    passport_index::table(&endpoint),
                    parse,
                )
                .await?;
            let dated = self
                .ask(
                    Capability::Places,
                    service,
                    "its date".to_owned(),
                    passport_index::readme(&endpoint),
                    passport_index::parse_date,
                )
                .await;
            Answer::with_sources(dated.ok().flatten(), table.sources)
        };
        let lost = || {
            crate::domain::Failure::new(crate::domain::Cause::Invalid, "its stored copy is gone")
                .remedy("Ask again with --fresh.")
        };
        Ok(VisaTable { whole: answer.sources.pop().ok_or_else(lost)?, dated: answer.value })
    }

    /// `None` if GOV.UK has no entry requirements for that country.
    pub async fn british_advice(self, country: &Place) -> Outcome<Option<Arc<Source>>> {
        let service = &govuk::SERVICE;
        let endpoint = self.endpoint(service)?;
        let index = self
            .ask(
                Capability::Places,
                service,
                "its countries".to_owned(),
                govuk::request(&endpoint, None),
                govuk::parse_index,
            )
            .await?;
        let is_it = |(_, name): &&(String, String)| {
            Place::country(name).is_ok_and(|named| named.country == country.country)
        };
        let Some((slug, name)) = index.iter().find(is_it) else { return Ok(None) };
        let request = govuk::request(&endpoint, Some(slug));
        let call = self.service_call(Capability::Places, service, name.clone(), &request);
        let work = async {
            let Some((html, published)) =
                self.send(Capability::Places, service, request, govuk::parse_advice).await?
            else {
                return Ok(Answer::new(()));
            };
            let hint = Hint {
                content_type: Some("text/html; charset=utf-8".to_owned()),
                whole: true,
                ..Hint::default()
            };
            let document = self
                .gateway
                .parse(format!("<html><body>{html}").into_bytes(), hint)
                .await
                .map_err(files::unreadable)?;
            let document = Document {
                title: Some(format!("Entry requirements for {name}, on GOV.UK")),
                published,
                ..document
            };
            let uri = endpoint.at(&format!("{}/{slug}/entry-requirements", govuk::PATH));
            Ok(Answer::with_sources(
                (),
                vec![Arc::new(Source::new(uri.into(), Origin::Page, document, Utc::now()))],
            ))
        };
        Ok(self.call(call, work).await?.sources.pop())
    }
}
