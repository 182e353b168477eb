//! A call to a configured service: its price, its key and its time.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Context;
use super::call::{Answer, Call};
use super::exchange::{Deadline, Route};
use crate::domain::{Capability, Lang, Outcome, Spend};
use crate::net::{Request, Response};
use crate::providers::{Endpoint, Service};

/// A slow service has this many times the usual `timeout`.
const SLOWNESS: u32 = 4;

impl Context {
    /// Where a service that has one address for all languages is reached.
    pub(super) fn endpoint(&self, service: &Service) -> Outcome<Endpoint> {
        service.endpoint(&self.scope.settings, Lang::EN)
    }

    /// A call whose reply is a plain value, with no source and no cost of its own.
    pub(super) async fn ask<T: Serialize + DeserializeOwned>(
        &self,
        capability: Capability,
        service: &'static Service,
        target: String,
        request: Request,
        parse: impl Fn(&Response) -> Outcome<T> + Send + Sync,
    ) -> Outcome<T> {
        let parse = |response: &Response| parse(response).map(Answer::new);
        Ok(self.ask_service(capability, service, target, request, parse).await?.value)
    }

    /// A whole call to a configured service, at its list price.
    pub(super) async fn ask_service<T: Serialize + DeserializeOwned>(
        &self,
        capability: Capability,
        service: &'static Service,
        target: String,
        request: Request,
        parse: impl Fn(&Response) -> Outcome<Answer<T>> + Send + Sync,
    ) -> Outcome<Answer<T>> {
        let call = self.service_call(capability, service, target, &request);
        self.call(call, self.send(capability, service, request, parse)).await
    }

    pub(super) fn service_call(
        &self,
        capability: Capability,
        service: &'static Service,
        target: String,
        request: &Request,
    ) -> Call {
        let has_key = service.check_key(&self.gateway.config.secrets);
        Call {
            price: Spend::call(service.price),
            allowed: has_key.and_then(|()| self.reach(true).check_url(&request.url)),
            provider: service.label,
            // The journal's key is made from the service's name, since its label may be reworded.
            ..Call::new(capability, service.name, target, request)
        }
    }

    /// Sends a request to a service, within a call. The key is attached last, and scrubbed from the reply.
    pub(super) async fn send<T>(
        &self,
        capability: Capability,
        service: &'static Service,
        request: Request,
        parse: impl Fn(&Response) -> Outcome<T>,
    ) -> Outcome<T> {
        let config = &self.gateway.config;
        let request = service.sign(request, &config.secrets);
        let route = Route { capability, reach: self.reach(true), service: Some(service) };
        let interpret = |mut response: Response| {
            response.body =
                config.secrets.scrub(String::from_utf8_lossy(&response.body).into_owned()).into_bytes();
            parse(&response)
        };
        let mut deadline = match capability {
            Capability::Chat | Capability::Synthesis => Deadline::by("model_timeout", config.model_timeout),
            _ if service.is_slow => Deadline::new(config.network.timeout * SLOWNESS),
            _ => Deadline::new(config.network.timeout),
        };
        self.exchange(&request, &route, &mut deadline, interpret).await
    }
}
