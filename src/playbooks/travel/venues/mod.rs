//! What missions about hotels, restaurants and sights share: finding the place, its guide and its venues' pages,
//! and telling when two sources speak of one venue.

mod facts;
mod identity;
mod rating;

use futures_util::future::join_all;
use url::Url;

pub use self::identity::{Names, Venue, merge, plain_name};
pub use self::rating::weighed;
use crate::domain::{Cause, Failure, Gap, Lang, Locality, Origin, Outcome, Place, Point, folded, shorten};
use crate::engine::Job;
use crate::gateway::{Context, Sighted};
use crate::providers::wikivoyage::{self, Guide};
use crate::read::{venues, wikitext};

const MOST_DISTRICTS: usize = 6;
/// Kinds of place, from the largest down. The larger is preferred, so that Paris is not taken for its namesake in
/// Texas.
const SIZES: [&[&str]; 3] = [
    &["city"],
    &["town", "island", "municipality"],
    &["village", "suburb", "quarter", "neighbourhood", "borough", "administrative"],
];
/// A city's centre and the middle of its boundary can lie this far apart.
pub const SAME_PLACE_METRES: f64 = 30_000.;

/// The one place that `text` names, as in "Córdoba, Spain". If it names none or several, the cause is `Invalid`.
pub async fn locate(context: &Context, text: &str) -> Outcome<Locality> {
    choose(text, context.travel().geocode(text, None).await?)
}

fn choose(text: &str, mut found: Vec<Locality>) -> Outcome<Locality> {
    let mut parts = text.split(',').map(folded);
    let name = parts.next().unwrap_or_default();
    for wider in parts {
        let is_within = |place: &Locality| {
            let is_known = |known: Place| {
                place.country_code.as_ref() == Some(&known.country)
                    && known.state.is_none_or(|_| place.region.as_ref() == Some(&known.name))
            };
            place
                .region
                .iter()
                .chain(&place.country)
                .chain(&place.country_code)
                .any(|own| folded(own) == wider)
                || Place::find(&wider).is_ok_and(is_known)
        };
        if found.iter().any(is_within) {
            found.retain(is_within);
        } else if let Some(other) = found.first()
            && Place::find(&wider).is_ok_and(|known| known.town.is_none())
        {
            let message =
                format!("no place called “{}” was found, only {}", shorten(text, 80), other.label());
            return Err(Failure::new(Cause::Invalid, message).remedy("Check its country or state."));
        }
    }
    // The geocoder answers "Lisboa" with "Lisbon", so its first result's name counts as the one asked for.
    let first = found.first().map(|place| folded(&place.name));
    found.retain(|place| folded(&place.name) == name || Some(folded(&place.name)) == first);
    let size = |place: &Locality| {
        SIZES.iter().position(|kinds| kinds.contains(&place.kind.as_str())).unwrap_or(SIZES.len())
    };
    let (largest, mut choices) = (found.iter().map(size).min(), Vec::<Locality>::new());
    for place in found.into_iter().filter(|place| Some(size(place)) == largest) {
        if choices.iter().all(|other| {
            other.point.metres_to(place.point) > SAME_PLACE_METRES && other.label() != place.label()
        }) {
            choices.push(place);
        }
    }
    let text = shorten(text, 80);
    let labels = choices.iter().map(|place| format!("\n- {}", place.label())).collect::<String>();
    match choices.pop() {
        None => Err(Failure::new(Cause::Invalid, format!("no place called “{text}” was found"))
            .remedy("Check its spelling, or add its country.")),
        Some(only) if choices.is_empty() => Ok(only),
        Some(_) => Err(Failure::new(Cause::Invalid, format!("“{text}” could be any of these:{labels}"))
            .remedy("Ask again with one of them as the place.")),
    }
}

/// Whether the point is in or near the place, or either is unknown. A search by name can find a namesake in another
/// town.
pub fn is_near(point: Option<Point>, locality: &Option<Locality>) -> bool {
    point
        .zip(locality.as_ref())
        .is_none_or(|(point, place)| point.metres_to(place.point) <= SAME_PLACE_METRES)
}

/// The name of the place that was located, or else of the one that the user wrote.
pub fn town<'a>(written: &'a str, located: Option<&'a Locality>) -> &'a str {
    located.map_or(written.split(',').next().unwrap_or_default().trim(), |place| &place.name)
}

/// The place's own article: the English one, or else the Spanish.
pub async fn guide(context: &Context, town: &str) -> Outcome<Option<(Guide, Lang)>> {
    for lang in [Lang::EN, Lang::ES] {
        if let Some(guide) = context.travel().guide(town, lang).await? {
            return Ok(Some((guide, lang)));
        }
    }
    Ok(None)
}

/// Wikivoyage's listings of a kind, from the place's article and its districts'.
pub async fn guide_listings(
    job: &Job,
    context: &Context,
    town: &str,
    kind: wikitext::Kind,
) -> Outcome<Sighted> {
    let Some((city, lang)) = guide(context, town).await? else { return Ok(Sighted::default()) };
    let districts = wikitext::districts(&city.wikitext, &city.title);
    let districts =
        join_all(districts.iter().take(MOST_DISTRICTS).map(|page| context.travel().guide(page, lang))).await;
    let (by, mut sighted) = (wikivoyage::SERVICE.label, Sighted::default());
    for page in std::iter::once(city).chain(districts.into_iter().flatten().flatten()) {
        let title = format!("{}, on Wikivoyage (CC BY-SA)", page.title);
        let listings = wikitext::listings(&page.wikitext, kind);
        sighted.extend(Sighted::of(
            by,
            page.url.as_str(),
            Origin::Service(by.to_owned()),
            title,
            listings,
            job.now,
        ));
    }
    Ok(sighted)
}

/// The venues of those schema.org `types` that the pages describe. A page must mention `town`, or give a position.
pub async fn page_listings(
    context: &Context,
    urls: &[Url],
    types: &[&str],
    town: &str,
) -> (Sighted, Vec<Gap>) {
    let (mut sighted, mut gaps) = (Sighted::default(), Vec::new());
    for (url, outcome) in urls.iter().zip(join_all(urls.iter().map(|url| context.read_whole_page(url))).await)
    {
        match outcome {
            Ok(page) => {
                let mut listings = venues::listings(page.document(), types);
                let is_there = folded(page.text()).contains(&folded(town));
                listings.retain(|listing| is_there || listing.point.is_some());
                let by = page.site().unwrap_or_else(|| shorten(page.title(), 40));
                sighted.extend(Sighted::of(
                    &by,
                    page.uri(),
                    Origin::Service("schema.org data".to_owned()),
                    page.title().to_owned(),
                    listings,
                    page.retrieved_at(),
                ));
            }
            Err(failure) => gaps.push(failure.about(url.as_str())),
        }
    }
    (sighted, gaps)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Point;

    #[test]
    fn the_one_city_is_chosen_and_two_are_a_question() {
        let place = |kind: &str, region: &str, code: &str, lat| Locality {
            name: "Varde".into(),
            region: Some(region.into()),
            country: None,
            country_code: Some(code.into()),
            kind: kind.into(),
            point: Point { lat, lon: 1. },
        };
        let found = vec![
            place("town", "Texas", "US", 30.),
            place("city", "South", "DK", 55.),
            place("administrative", "South", "DK", 55.1),
        ];
        let region = |text, found: &[Locality]| {
            choose(text, found.to_vec()).map(|place| place.region.unwrap()).map_err(|failure| failure.message)
        };
        assert_eq!(
            [region("varde", &found), region("Varde, TX", &found)],
            [Ok("South".into()), Ok("Texas".into())]
        );
        let rivals = [found, vec![place("city", "North", "NO", 70.)]].concat();
        assert!(region("Varde", &rivals).unwrap_err().ends_with("\n- Varde, South\n- Varde, North"));
        assert_eq!(region("Varde, Norway", &rivals), Ok("North".into()));
    }
}
