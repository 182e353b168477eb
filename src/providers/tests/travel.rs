//! The services behind hotels and trips.

use super::*;
use crate::domain::{Listing, Stay};
use crate::read::{self, captions, venues, wikitext};

fn stay() -> Stay {
    Stay {
        check_in: "2027-03-05".parse().unwrap(),
        check_out: "2027-03-08".parse().unwrap(),
        adults: 2,
        children: Vec::new(),
        rooms: 1,
        currency: "EUR".into(),
    }
}

fn text(file: &str) -> String {
    String::from_utf8(recorded(file, 200).body).unwrap()
}

#[test]
#[ignore = "needs CORROBORA_RECORDINGS"]
fn maps_and_guides_are_read() {
    let places = photon::parse(&recorded("photon/search-paris.json", 200)).unwrap();
    assert_eq!(
        (places[1].label(), places[1].point.lat.round()),
        ("Paris, Île-de-France, France".into(), 49.)
    );
    assert_eq!(photon::parse(&recorded("photon/search-empty.json", 200)), Ok(Vec::new()));
    let hotels =
        overpass::parse(&recorded("overpass/rouen-hotels-and-food.json", 200), overpass::LODGINGS).unwrap();
    assert_eq!((hotels.len(), hotels.iter().filter(|hotel| hotel.stars.is_some()).count()), (44, 16));
    let food = overpass::parse(&recorded("overpass/halle-diet-out-center.json", 200), overpass::RESTAURANTS)
        .unwrap();
    assert!(
        food.len() > 59
            && food.iter().all(|place| place.point.is_some())
            && food[0].diets["vegan"] == "limited"
    );
    let cause =
        |file, status| overpass::parse(&recorded(file, status), overpass::LODGINGS).unwrap_err().cause;
    assert_eq!(
        [cause("overpass/timeout-remark.json", 200), cause("overpass/bad-request.html", 400)],
        [Cause::Timeout, Cause::Invalid]
    );
    let guide = text("wikivoyage/en-tokyo-roppongi.wikitext");
    let listed = wikitext::listings(&guide, wikitext::SLEEP);
    assert_eq!((listed.len(), listed[1].commons.as_deref()), (8, Some("Arca Torre.jpg")));
    assert!(
        wikitext::section(&guide, &["get in"])
            .iter()
            .any(|(heading, text)| heading == "By train" && !text.contains("[["))
    );
}

#[test]
#[ignore = "needs CORROBORA_RECORDINGS"]
fn venues_own_pages_are_read() {
    let first = |file: &str, types| -> Listing {
        let page = read::parse(
            &recorded(&format!("jsonld/{file}.html"), 200).body,
            &read::Hint { whole: true, name: Some("a.html".into()), ..Default::default() },
        );
        venues::listings(&page.unwrap(), types).remove(0)
    };
    let hotel = first("hotel-en-devang", venues::LODGINGS);
    assert!(hotel.point.is_some() && hotel.amenities.len() == 5 && hotel.offers.is_empty());
    assert_eq!(first("lodging-es-el-encinal", venues::LODGINGS).amenities.len(), 4);
    let nested = first("restaurant-en-quandoo", venues::RESTAURANTS);
    assert!(nested.booking.is_some() && nested.address.unwrap() == "6 Tempelhofer Ufer, 10963, Berlin");
    assert_eq!(
        first("restaurant-es-bobadilla", venues::RESTAURANTS).cuisines,
        ["asador", "carnes a la brasa"]
    );
}

#[test]
#[ignore = "needs CORROBORA_RECORDINGS"]
fn prices_keep_the_currency_that_came_back() {
    let hotel =
        trivago::parse(&recorded("trivago/accommodation-search.json", 200), &stay()).unwrap().remove(0);
    assert_eq!(
        (hotel.offers[0].stay, hotel.offers[0].currency.as_str(), hotel.rating.unwrap().count),
        (Some(891.into()), "USD", Some(25_711))
    );
    let listed =
        google_hotels::parse(&recorded("serpapi-hotels/search-reykjavik.json", 200), &stay()).unwrap();
    assert_eq!(
        (
            listed.len(),
            listed.iter().filter(|hotel| hotel.offers.is_empty()).count(),
            listed[0].offers[0].tax_included
        ),
        (20, 4, Some(true))
    );
    let one = google_hotels::parse(&recorded("serpapi-hotels/property-dubai.json", 200), &stay())
        .unwrap()
        .remove(0);
    assert_eq!(
        (one.offers[0].provider.as_str(), one.offers[0].stay, one.offers[0].tax_included),
        ("BookLogic", Some(1_480.into()), None)
    );
    for file in ["ecb/eurofxref-daily.xml", "ecb/eurofxref-hist-90d.xml"] {
        let rates = rates::parse_ecb(&recorded(file, 200)).unwrap();
        assert_eq!(
            (rates.day.to_string(), rates.convert(1_179.into(), "USD", "EUR")),
            ("2018-06-11".into(), Some(1_000.into()))
        );
    }
    let photo = commons::parse(&recorded("commons/imageinfo.json", 200)).unwrap().remove(0);
    assert!(photo.may_be_copied() && !photo.author.unwrap().contains('<'));
}

#[test]
#[ignore = "needs CORROBORA_RECORDINGS"]
fn captions_are_found_and_unrolled() {
    let endpoint = youtube::SERVICE.endpoint(&Settings::default(), Lang::EN).unwrap();
    let track = |name: &str| {
        youtube::parse_player(&recorded(&format!("youtube-innertube/player-{name}.json"), 200), &endpoint)
            .map(|(request, _)| request.url.to_string())
            .map_err(|failure| failure.cause)
    };
    assert!(track("ok").is_ok_and(|url| url.contains("lang=en") && !url.contains("kind=asr")));
    assert_eq!(
        ["bot-check", "no-captions", "unavailable"].map(track),
        [Cause::Challenge, Cause::NotFound, Cause::NotFound].map(Err)
    );
    let details = serde_json::from_str(&text("yt-dlp/video-from-search.json")).unwrap();
    // Its English track is a machine's translation.
    assert!(yt_dlp::video(&details).unwrap().published.is_some() && yt_dlp::best_track(&details).is_none());
    for file in ["auto-rolling.en.vtt", "auto-rolling-2018-style.en.vtt", "auto.en.json3"] {
        let said = captions::transcript(&text(&format!("youtube-captions/{file}"))).unwrap().text;
        let words: Vec<&str> = said.split_whitespace().collect();
        let runs: std::collections::HashSet<_> = words.windows(6).collect();
        assert!(!said.contains('<') && runs.len() + 10 > words.len(), "{file}: {said}");
    }
}

#[test]
fn a_synthetic_trivago_deal_keeps_its_own_currency() {
    let deal = json!({"advertiser": "Inn", "currency": "CHF", "price_per_stay": "CHF 310"});
    let hotel = json!({"accommodation_name": "Alma", "currency": "EUR", "deals": [deal]});
    let body = json!({"result": {"structuredContent": {"accommodations": [hotel]}}});
    assert_eq!(trivago::parse(&reply(200, body.to_string()), &stay()).unwrap()[0].offers[0].currency, "CHF");
}

#[test]
fn synthetic_trivago_deals_may_come_as_a_stream() {
    let hotel = json!({"accommodation_name": "Alma", "currency": "EUR", "deals": [{"advertiser": "Inn", "price_per_stay": "1.204 €"}]});
    let event =
        json!({"id": 2, "result": {"content": [{"text": json!({"accommodations": [hotel]}).to_string()}]}});
    assert_eq!(
        trivago::parse(&reply(200, format!("event: message\ndata: {event}\n\n")), &stay()).unwrap()[0].offers
            [0]
        .stay,
        Some(1_204.into())
    );
    assert!(
        trivago::parse(
            &reply(200, json!({"result": {"isError": true, "content": [{"text": "No."}]}}).to_string()),
            &stay()
        )
        .is_err()
    );
}

#[test]
#[ignore = "needs CORROBORA_RECORDINGS"]
fn journeys_and_timetables_are_read() {
    let plan = |name: &str| motis::parse_plan(&recorded(&format!("motis/{name}.json"), 200)).unwrap();
    let tram = &plan("plan-2026-brno-excerpt")[0][1];
    assert_eq!(
        (tram.mode.as_str(), tram.from.as_deref(), tram.from_zone.as_deref()),
        ("tram", Some("Klusáčkova"), Some("Europe/Prague"))
    );
    assert!(plan("plan-v1-paris")[0].len() > 1 && plan("plan-v1-walk-only")[0][0].mode == "walk");
    assert_eq!(motis::parse_places(&recorded("motis/geocode.json", 200)).unwrap()[0].name, "Karlsruhe Hbf");
    let (feed, noon) = (
        std::io::Cursor::new(recorded("gtfs/cairns-2014.zip", 200).body),
        "2014-06-02T12:00:00".parse().ok(),
    );
    let table = read::gtfs::timetable(feed, &["The Pier".to_owned()], noon, chrono::Utc::now()).unwrap();
    assert_eq!(
        (table.zone.as_str(), table.covers.unwrap().1.to_string()),
        ("Australia/Brisbane", "2014-12-28".to_owned())
    );
    let board = &table.boards[0];
    assert!(
        board.lines.len() > 5
            && board.departures.len() == 8
            && board.departures.iter().all(|next| Some(next.time) >= noon),
        "{board:?}"
    );
}

#[test]
#[ignore = "needs CORROBORA_RECORDINGS"]
fn rules_of_entry_are_read() {
    use crate::domain::{Entry, Place};
    let [passports @ .., portugal] = ["US", "IN", "NA", "XK", "PT"].map(|code| Place::country(code).unwrap());
    let rules = |file: &str| {
        read::visa_table::rules(&text(&format!("passport-index/{file}")), &passports, &portugal).unwrap()
    };
    let (free, visa) = (Some((Entry::VisaFree, Some(90))), Some((Entry::Visa, None)));
    assert_eq!(rules("passport-index.json"), [free, visa, visa, free]);
    assert_eq!(rules("passport-index-tidy-iso2.csv"), [free, visa, visa, free]);
    assert!(
        govuk::parse_index(&recorded("govuk/schema-example-index.json", 200))
            .unwrap()
            .contains(&("afghanistan".into(), "Afghanistan".into()))
    );
    assert!(
        govuk::parse_advice(&recorded("govuk/schema-example-turkey.json", 200))
            .unwrap()
            .unwrap()
            .0
            .contains("Visas")
    );
}

#[test]
fn a_booking_link_keeps_its_dates() {
    let link = "https://deals.example/a?search=100-8;dr-20270305-20270308;rc-1-2";
    assert_eq!(venues::address(Some(link)).unwrap().as_str(), link);
}
