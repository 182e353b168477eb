//! Prices for several rooms from Google Hotels, which prices one room at a time.

use std::collections::BTreeSet;

use rust_decimal::Decimal;

use crate::domain::{Offer, Outcome, Sighting, Stay};
use crate::gateway::{Context, Sighted};

/// Rooms with the same guests, and so with the same price.
struct RoomKind {
    /// The stay as it would be booked for one such room.
    stay: Stay,
    count: u32,
}

/// The party, shared out evenly. Children go first to the rooms with the fewest adults.
fn kinds(stay: &Stay) -> Vec<RoomKind> {
    let mut kinds: Vec<RoomKind> = Vec::new();
    for room in 0..stay.rooms {
        let from_the_end = (stay.rooms - 1 - room) as usize;
        let own = Stay {
            adults: stay.adults / stay.rooms + u32::from(room < stay.adults % stay.rooms),
            children: stay.children.iter().copied().skip(from_the_end).step_by(stay.rooms as usize).collect(),
            rooms: 1,
            ..stay.clone()
        };
        match kinds.iter_mut().find(|kind| kind.stay == own) {
            Some(kind) => kind.count += 1,
            None => kinds.push(RoomKind { stay: own, count: 1 }),
        }
    }
    kinds
}

/// An answer for each kind of room. With a `token`, it is for one hotel.
pub async fn ask_google(
    context: &Context,
    query: &str,
    stay: &Stay,
    least_stars: Option<u8>,
    token: Option<&str>,
) -> Vec<Outcome<Sighted>> {
    let mut answers = Vec::new();
    for (place, kind) in kinds(stay).iter().enumerate() {
        let mut answer = context.travel().google_hotels(query, &kind.stay, least_stars, token).await;
        for sighting in answer.iter_mut().flat_map(|sighted| &mut sighted.sightings) {
            sighting.room = (stay.rooms > 1).then_some(place);
        }
        answers.push(answer);
    }
    answers
}

/// One offer, and how many times it is paid.
#[derive(Clone)]
pub struct Booking<'a> {
    pub sighting: &'a Sighting,
    /// The offer's place in its listing.
    pub place: usize,
    pub count: u32,
    /// The price of one such booking for the whole stay. The offer's own total is what is paid, so it is preferred to
    /// its nightly price times the nights.
    pub each: Decimal,
}

impl Booking<'_> {
    pub fn offer(&self) -> &Offer {
        &self.sighting.listing.offers[self.place]
    }
}

/// All that the party would book: one offer for everyone, or one for each kind of room. It is never empty.
pub struct Deal<'a>(pub Vec<Booking<'a>>);

impl Deal<'_> {
    pub fn total(&self) -> Decimal {
        self.0.iter().map(|booking| booking.each * Decimal::from(booking.count)).sum()
    }

    pub fn currency(&self) -> &str {
        &self.0[0].offer().currency
    }

    pub fn seller(&self) -> String {
        let sellers: BTreeSet<&str> =
            self.0.iter().map(|booking| booking.offer().provider.as_str()).collect();
        Vec::from_iter(sellers).join(" + ")
    }

    pub fn tax_included(&self) -> Option<bool> {
        let first = self.0[0].offer().tax_included;
        first.filter(|_| self.0.iter().all(|booking| booking.offer().tax_included == first))
    }

    pub fn is_by_room(&self) -> bool {
        self.0[0].sighting.room.is_some()
    }
}

/// The ways to book one hotel for the whole party.
pub fn deals<'a>(sightings: impl IntoIterator<Item = &'a Sighting>, stay: &Stay) -> Vec<Deal<'a>> {
    let (kinds, nights) = (kinds(stay), Decimal::from(stay.nights()));
    let mut deals = Vec::new();
    let mut by_kind: Vec<Vec<Booking<'a>>> = vec![Vec::new(); kinds.len()];
    for sighting in sightings {
        for (place, offer) in sighting.listing.offers.iter().enumerate() {
            let Some(each) = offer.stay.or(offer.night.map(|night| night * nights)) else { continue };
            match sighting.room {
                Some(kind) => by_kind[kind].push(Booking { sighting, place, count: kinds[kind].count, each }),
                None => deals.push(Deal(vec![Booking { sighting, place, count: 1, each }])),
            }
        }
    }
    for first in &by_kind[0] {
        // The same seller's offer for each other room, or else the cheapest.
        let best = |bookings: &Vec<Booking<'a>>| {
            let comparable = bookings.iter().filter(|other| other.offer().currency == first.offer().currency);
            comparable
                .min_by_key(|other| (other.offer().provider != first.offer().provider, other.each))
                .cloned()
        };
        if let Some(others) = by_kind[1..].iter().map(best).collect::<Option<Vec<_>>>() {
            deals.push(Deal([vec![first.clone()], others].concat()));
        }
    }
    deals
}

#[test]
fn everyone_has_a_bed_and_every_room_an_adult() {
    let (mut random, day) = (fastrand::Rng::with_seed(4), chrono::NaiveDate::default());
    for _ in 0..300 {
        let adults = random.u32(1..=30);
        let children: Vec<u32> = (0..random.usize(0..=10)).map(|_| random.u32(0..18)).collect();
        let rooms = random.u32(1..=adults);
        let stay = Stay { check_in: day, check_out: day, adults, children, rooms, currency: "EUR".into() };
        let all = kinds(&stay);
        let sum = |of: fn(&Stay) -> u32| all.iter().map(|kind| kind.count * of(&kind.stay)).sum::<u32>();
        assert_eq!([sum(|room| room.adults), sum(|room| room.rooms)], [adults, rooms]);
        assert_eq!(sum(|room| room.children.len() as u32) as usize, stay.children.len());
        assert!(all.iter().all(|kind| kind.stay.adults > 0));
    }
}
