//! Finding photos that may be copied, and downloading them.

use std::sync::Arc;

use chrono::Utc;

use super::Travel;
use crate::domain::{Capability, Cause, Failure, Outcome, Source, Spend, Usd};
use crate::gateway::call::{Answer, Call};
use crate::gateway::exchange::{Deadline, Route};
use crate::net::{Request, Response};
use crate::providers::commons::{self, Photo, SERVICE};

/// Several times what a photo 960 pixels wide takes.
const MOST_BYTES: usize = 1 << 20;

impl Travel<'_> {
    /// The named file, or else those that a search for `words` finds.
    pub async fn find_photos(self, file: Option<&str>, words: &str) -> Outcome<Vec<Photo>> {
        let request = commons::request(&self.endpoint(&SERVICE)?, file, words);
        self.ask(Capability::Photos, &SERVICE, file.unwrap_or(words).to_owned(), request, commons::parse)
            .await
    }

    pub async fn download_photo(self, photo: &Photo) -> Outcome<Option<Arc<Source>>> {
        let url = &photo.thumbnail;
        let reach = self.reach(self.scope.settings.allow_private);
        let call = Call {
            price: Spend::call(Usd(0)),
            allowed: reach.check_url(url),
            ..Call::new(Capability::Photos, "web", url.to_string(), &(url, reach.private))
        };
        let check = |response: Response| match commons::picture_type(&response.body) {
            _ if response.status == 429 && self.gateway.config.network.contact.is_none() => {
                Err(response.failure().remedy(crate::gateway::waiting::GIVE_A_CONTACT))
            }
            _ if !response.is_success() => Err(response.failure()),
            _ if response.body.len() > MOST_BYTES => {
                Err(Failure::new(Cause::TooLarge, format!("it is larger than {} MB", MOST_BYTES >> 20)))
            }
            Some(mime) => Ok(Answer::with_sources(
                (),
                vec![Arc::new(Source::of_picture(
                    photo.page.to_string(),
                    photo.title.clone(),
                    mime,
                    &response.body,
                    Utc::now(),
                ))],
            )),
            None => Err(Failure::new(Cause::Unreadable, "it is not a whole JPEG, PNG or WebP picture")),
        };
        let request = Request::get(url.clone());
        let route = Route { capability: Capability::Photos, reach, service: None };
        let mut deadline = Deadline::new(self.gateway.config.network.timeout);
        Ok(self.call(call, self.exchange(&request, &route, &mut deadline, check)).await?.sources.pop())
    }
}
