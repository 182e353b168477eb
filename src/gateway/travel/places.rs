//! Where a place is, what is around it, and what its guide says.

use super::Travel;
use crate::domain::{Capability, Lang, Listing, Locality, Outcome, Point};
use crate::gateway::Sighted;
use crate::net::Response;
use crate::providers::wikivoyage::{self, Guide};
use crate::providers::{overpass, photon};

impl Travel<'_> {
    pub async fn geocode(self, name: &str, near: Option<Point>) -> Outcome<Vec<Locality>> {
        let request = photon::request(&self.endpoint(&photon::SERVICE)?, name, near);
        self.ask(Capability::Places, &photon::SERVICE, name.to_owned(), request, photon::parse).await
    }

    /// The venues within `metres` of `point`. `filter` is [`overpass::LODGINGS`] or [`overpass::RESTAURANTS`].
    pub async fn venues_around(
        self,
        filter: &str,
        name: &str,
        point: Point,
        metres: u32,
    ) -> Outcome<Sighted> {
        let service = &overpass::SERVICE;
        let request = overpass::request(&self.endpoint(service)?, filter, point, metres);
        let table = |listings: &Vec<Listing>| {
            Listing::table(format!("Around {name}, © OpenStreetMap contributors (ODbL)"), listings)
        };
        let parse = |response: &Response| overpass::parse(response, filter);
        Ok(Sighted::tabled(
            service.label,
            self.ask_for_table((Capability::Places, service), name.to_owned(), request, parse, table).await?,
        ))
    }

    pub async fn guide(self, page: &str, lang: Lang) -> Outcome<Option<Guide>> {
        let endpoint = wikivoyage::SERVICE.endpoint(&self.scope.settings, lang)?;
        self.ask(
            Capability::Places,
            &wikivoyage::SERVICE,
            page.to_owned(),
            wikivoyage::request(&endpoint, page),
            |response| wikivoyage::parse(response, &endpoint),
        )
        .await
    }
}
