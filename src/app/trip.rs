//! The coordinator's first work: settle what a trip leaves open, and write each specialist's brief.

use chrono::Days;
use serde_json::{Value, json};

use super::{App, AppError, TripFile};
use crate::domain::{Cause, MissionId, Place, Stay, known_currency};
use crate::engine::Owned;
use crate::playbooks::agents::{clock_time, local_time};
use crate::playbooks::travel::hotels::Budget;
use crate::playbooks::travel::{self, Arrival, Words, trip};
use crate::read::sheet;

const PARTS: [&str; 5] = ["visas", "hotels", "dining", "transit", "sights"];

/// Something that is missing or ambiguous, and that [`TripFile::set`] can settle.
pub struct Doubt {
    pub key: &'static str,
    pub problem: String,
}

/// What the briefs are written from.
struct Settled {
    /// As in "Lisbon, Portugal".
    place: String,
    country: String,
    stay: Stay,
}

impl App {
    /// A starter file, whose dates lie ahead.
    pub fn example_trip(&self) -> String {
        let day = |days| (self.today() + Days::new(days)).to_string();
        include_str!("trip.toml").replace("{arrive}", &day(60)).replace("{depart}", &day(63))
    }

    /// All that is missing or ambiguous. Once there is nothing, [`App::trip`] can begin.
    pub async fn doubts(&self, file: &TripFile) -> Vec<Doubt> {
        self.settle(file).await.err().unwrap_or_default()
    }

    async fn settle(&self, file: &TripFile) -> Result<Settled, Vec<Doubt>> {
        let mut doubts = Vec::new();
        let mut doubt = |key, problem: String| doubts.push(Doubt { key, problem });
        let place = match file.text("destination") {
            Some(text) => self.destination(&text).await,
            None => Err("it is missing. Name a town, as in Lisbon, Portugal".to_owned()),
        };
        let place = place.map_err(|problem| doubt("destination", problem)).ok();
        let dates = ["arrive", "depart"].map(|key| file.text(key));
        let order = sheet::is_day_first(dates.iter().flatten().map(String::as_str));
        let [arrive, depart] = dates.map(|text| {
            text.map_or(Err("it is missing. Write it as in 2027-03-05".to_owned()), |text| {
                sheet::date(&text, order)
            })
        });
        let (arrive, depart) = (
            arrive.map_err(|problem| doubt("arrive", problem)).ok(),
            depart.map_err(|problem| doubt("depart", problem)).ok(),
        );
        let currency = file
            .text("currency")
            .map_or(Ok("EUR".to_owned()), |text| known_currency(&text))
            .map_err(|problem| doubt("currency", problem))
            .unwrap_or_default();
        let passports = file.get("travellers.passports").as_array().filter(|listed| !listed.is_empty());
        let unknown = passports.map(|listed| {
            listed.iter().find_map(|name| Place::of_passport(name.as_str().unwrap_or_default()).err())
        });
        let missing =
            Some("they are missing. Name their countries, as in US or Spain, or skip visas".to_owned());
        unknown
            .unwrap_or(missing)
            .filter(|_| file.wants("visas"))
            .into_iter()
            .for_each(|problem| doubt("travellers.passports", problem));
        let count = |key: &str, usual| {
            if file.get(key).is_null() {
                usual
            } else {
                serde_json::from_value(file.get(key).clone()).unwrap_or(0)
            }
        };
        let children = serde_json::from_value::<Option<_>>(file.get("travellers.children").clone())
            .map_or(vec![u32::MAX], Option::unwrap_or_default);
        let adults = count("travellers.adults", 2);
        let rooms = count("hotels.rooms", Stay::usual_rooms(adults, children.len()));
        let stay = arrive.zip(depart).map(|(check_in, check_out)| Stay {
            check_in,
            check_out,
            adults,
            children,
            rooms,
            currency,
        });
        if let Some(problem) = stay.as_ref().and_then(|stay| {
            stay.check(self.today(), if file.wants("hotels") { Stay::MOST_NIGHTS } else { 366 }).err()
        }) {
            let (name, problem) = problem.split_once(": ").unwrap_or_default();
            let keys = [
                ("check-in", "arrive"),
                ("check-out", "depart"),
                ("adults", "travellers.adults"),
                ("children", "travellers.children"),
            ];
            doubt(
                keys.iter().find(|(own, _)| *own == name).map_or("hotels.rooms", |(_, key)| key),
                problem.replace("the check-in", "the arrival"),
            );
        }
        match place.zip(stay) {
            Some(((place, country), stay)) if doubts.is_empty() => Ok(Settled { place, country, stay }),
            _ => Err(doubts),
        }
    }

    /// The place's full name, and its country's code. With the geocoder down, a known city or country will do.
    async fn destination(&self, text: &str) -> Result<(String, String), String> {
        match travel::locate(&self.context(), text).await {
            Ok(place) => Ok((place.label(), place.country_code.unwrap_or_default())),
            Err(failure) if failure.cause == Cause::Invalid && failure.remedy.is_some() => {
                Err(failure.message)
            }
            Err(_) => Place::find(text).map(|place| (place.name, place.country)),
        }
    }

    pub async fn trip(&self, file: &TripFile, id: Option<MissionId>) -> Result<Owned, AppError> {
        let listed = |doubts: Vec<Doubt>| {
            doubts
                .iter()
                .map(|doubt| format!("\n- {}: {}", doubt.key, doubt.problem.replace('\n', "\n  ")))
                .collect::<String>()
        };

        let settled = self.settle(file).await.map_err(|doubts| {
            AppError::Usage(format!("the trip needs these settled first:{}", listed(doubts)))
        })?;
        let skipped = file
            .get("skip")
            .as_array()
            .into_iter()
            .flatten()
            .map(|name| name.as_str().unwrap_or_default().to_lowercase());
        super::known("skip", skipped.collect::<Vec<_>>().iter(), PARTS.into_iter())?;
        let mut briefs = Vec::new();
        for (agent, payload) in payloads(file, &settled).map_err(AppError::Usage)? {
            briefs.push(self.brief(&agent, payload).await?);
        }
        let Settled { place, stay, .. } = settled;
        let town = place.split(',').next().unwrap_or_default().to_owned();
        let title = Words::new(self.config.settings.lang)
            .say("trip_title", &[("town", &town), ("from", &stay.check_in), ("to", &stay.check_out)]);
        let arrival = briefs.iter().find(|brief| brief.card.name == "transit").map(|transit| {
            let has_own_journeys = transit.payload["journeys"].get(0).is_some();
            let time = transit.payload["time"].as_str().and_then(|time| local_time(time).ok());
            let at = file.text("arrive_at");
            Arrival { place, time: time.filter(|_| at.is_some() || !has_own_journeys), at }
        });
        let mut settings = self.config.settings.clone();
        // Specialists mostly wait, and the slowest should not hold up the start of another.
        settings.parallel =
            settings.parallel.max(if settings.parallel == crate::config::Settings::default().parallel {
                briefs.len() + 1
            } else {
                1
            });
        let trip = trip::Trip {
            title: title.clone(),
            town: file.wants("sights").then_some(town),
            currency: stay.currency,
            briefs,
            arrival,
        };
        self.create(trip::KIND, &title, &trip, settings, id).await
    }
}

/// By agent. Nothing reaches a specialist but what is named here.
fn payloads(
    file: &TripFile,
    Settled { place, country, stay }: &Settled,
) -> Result<Vec<(String, Value)>, String> {
    let on_arrival = |time: Option<&str>, usual: &str| {
        let time = time.unwrap_or(usual);
        clock_time(time).map_or(time.to_owned(), |time| format!("{} {}", stay.check_in, time.format("%H:%M")))
    };
    let budget = |key: &str| {
        let read = file
            .text(key)
            .map(|text| Budget::read(&text, &stay.currency).map_err(|problem| format!("{key}: {problem}")))
            .transpose()?;
        Ok::<_, String>(
            read.map(|budget| {
                format!("{}{}", budget.limit, if budget.is_for_the_stay { "/stay" } else { "" })
            }),
        )
    };
    let mut journeys = file.get("transit.journeys").clone();
    for time in journeys.as_array_mut().into_iter().flatten().filter_map(|journey| journey.get_mut("time")) {
        *time = on_arrival(time.as_str(), "").into();
    }
    let own = [
        ("visas", json!({"passport": file.get("travellers.passports"), "destination": country, "days": stay.nights() + 1})),
        ("hotels", file.payload("hotels", json!({"place": place, "check_in": stay.check_in, "check_out": stay.check_out, "adults": stay.adults, "children": stay.children, "rooms": stay.rooms, "currency": stay.currency, "budget": budget("hotels.budget")?}))),
        ("dining", file.payload("dining", json!({"place": place, "party_size": stay.adults as usize + stay.children.len(), "dietary_needs": file.get("travellers.dietary_needs"),
            "time": on_arrival(file.get("dining.time").as_str(), "19:30"), "meals": stay.nights().min(365), "budget": budget("dining.budget")?}))),
        ("transit", file.payload("transit", json!({"place": place, "journeys": journeys, "time": on_arrival(file.get("transit.time").as_str(), "10:00")}))),
    ];
    // A payload under [specialists] takes the place of the one that would have been written.
    let others = file.get("specialists").as_object().cloned().unwrap_or_default();
    let own = own
        .into_iter()
        .filter(|(agent, _)| file.wants(agent) && !others.contains_key(*agent))
        .map(|(agent, payload)| (agent.to_owned(), payload));
    Ok(own.chain(others.clone()).collect())
}
