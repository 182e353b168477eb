//! Whether a source says that a hotel has what the traveller wants.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use crate::domain::{Claim, folded};
use crate::playbooks::travel::Words;
use crate::playbooks::travel::venues::Venue;
use crate::text::Inference;

/// Each line lists words for one amenity. A want is looked up in the first line that has it, and any word of that line
/// meets it.
const SYNONYMS: [&str; 14] = [
    "spa,wellness,balneario",
    "pool,swimming pool,piscina",
    "wifi,wi fi,internet,wlan",
    "gym,fitness,gimnasio",
    "parking,garage,car park,aparcamiento",
    "breakfast,desayuno",
    "pet,dog,mascota,perro",
    "cat,pet,gato,mascota",
    "kid,child,children,family,nino",
    "air conditioning,air conditioned,a c,ac,aire acondicionado",
    "accessible,wheelchair,disabled,accesible,silla ruedas",
    "restaurant,restaurante",
    "shuttle,airport transfer,traslado",
    "lift,elevator,ascensor",
];
/// Words of a want that do not say what is wanted.
const FILLERS: [&str; 13] = [
    "friendly",
    "access",
    "allowed",
    "welcome",
    "available",
    "on",
    "site",
    "with",
    "for",
    "acceso",
    "admite",
    "de",
    "en",
];
const DENIALS: [&str; 3] = [" no ", " not ", " sin "];
/// How sure the inference model must be that an amenity means a want.
const SURE: f32 = 0.9;
/// The model judges at most this many amenities for one want, which bounds its work.
const MOST_JUDGED: usize = 80;
const MOST_LISTED: usize = 10;

/// What the traveller wants, each with the amenities that the local model found to mean it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Wants(BTreeMap<String, BTreeSet<String>>);

impl Wants {
    /// Adds `wants`. Those that are here already keep what was found for them.
    pub fn with(mut self, wants: &[String]) -> Self {
        for want in wants {
            self.0.entry(want.clone()).or_default();
        }
        self
    }

    /// Whether there is a want that the rules find in no hotel's list.
    pub fn need_a_model(&self, hotels: &[Venue]) -> bool {
        let all = distinct(hotels);
        !all.is_empty() && self.0.keys().any(|want| !all.iter().any(|amenity| says(amenity, want)))
    }

    /// Asks the model about each want that the rules find nowhere.
    pub fn match_by_meaning(&mut self, hotels: &[Venue], model: &dyn Inference) {
        let all = distinct(hotels);
        for (want, meaning_it) in &mut self.0 {
            if all.iter().any(|amenity| says(amenity, want)) {
                continue;
            }
            let sentence = |amenity: &str| format!("The hotel offers: {}.", amenity.to_lowercase());
            for amenity in all.iter().take(MOST_JUDGED) {
                if model.judge(&sentence(amenity), &sentence(want)).is_some_and(|found| found.entail >= SURE)
                {
                    meaning_it.insert((*amenity).to_owned());
                }
            }
        }
    }

    /// The hotel's amenity that meets the want.
    fn meeting<'a>(&self, hotel: &'a Venue, want: &str) -> Option<&'a str> {
        listed(hotel).find(|amenity| says(amenity, want) || self.0[want].contains(*amenity))
    }

    /// The share of the wants that the hotel meets. `None` if nothing is wanted, or no source has a real list: a stray
    /// tag on a map says nothing of the rest.
    pub fn share(&self, hotel: &Venue) -> Option<f64> {
        let met = self.0.keys().filter(|want| self.meeting(hotel, want).is_some()).count();
        let is_listed = hotel.sightings.iter().any(|sighting| {
            !sighting.listing.amenities.is_empty() && sighting.by != crate::providers::overpass::SERVICE.label
        });
        (!self.0.is_empty() && (is_listed || met > 0)).then(|| met as f64 / self.0.len() as f64)
    }

    pub fn claim(&self, hotel: &Venue, words: Words) -> Option<Claim> {
        let mut seen = HashSet::new();
        let mut all: Vec<&str> =
            listed(hotel).filter(|amenity| seen.insert(folded(amenity).replace(' ', ""))).collect();
        if all.is_empty() {
            return None;
        }
        all.sort_by_key(|amenity| !self.0.keys().any(|want| self.meeting(hotel, want) == Some(amenity)));
        let mut shown = all[..all.len().min(MOST_LISTED)].join(", ");
        if all.len() > MOST_LISTED {
            shown = words.say("amenities_and_more", &[("listed", &shown), ("n", &(all.len() - MOST_LISTED))]);
        }
        let (mut sentences, mut lacking) = (vec![words.say("amenities", &[("listed", &shown)])], Vec::new());
        for want in self.0.keys() {
            match self.meeting(hotel, want) {
                Some(amenity) if folded(amenity).contains(&folded(want)) => {}
                Some(amenity) => {
                    sentences.push(words.say("want_met", &[("want", want), ("amenity", &amenity)]))
                }
                None => lacking.push(want.as_str()),
            }
        }
        if !lacking.is_empty() {
            sentences.push(words.say("wants_lacking", &[("wants", &lacking.join(", "))]));
        }
        let quotes = hotel.sightings.iter().flat_map(|sighting| sighting.quotes("amenities")).collect();
        Some(Claim::stated(sentences.join(" "), quotes))
    }
}

fn listed(hotel: &Venue) -> impl Iterator<Item = &str> {
    hotel.sightings.iter().flat_map(|sighting| &sighting.listing.amenities).map(String::as_str)
}

fn distinct(hotels: &[Venue]) -> BTreeSet<&str> {
    hotels.iter().flat_map(listed).collect()
}

/// Whether the amenity has the want as a whole, or else each of its words, in any known spelling.
fn says(amenity: &str, want: &str) -> bool {
    let (amenity, want) = (format!(" {} ", folded(amenity)), folded(want));
    if DENIALS.iter().any(|denial| amenity.contains(denial) && !format!(" {want} ").contains(denial)) {
        return false;
    }
    let has = |wanted: &str| {
        let is_it = |spelling: &str| spelling == wanted || Some(spelling) == wanted.strip_suffix('s');
        let line = SYNONYMS.iter().find(|line| line.split(',').any(is_it));
        let mut spellings = line.map_or(wanted, |line| line).split(',');
        spellings
            .any(|word| amenity.contains(&format!(" {word} ")) || amenity.contains(&format!(" {word}s ")))
    };
    let own: Vec<&str> = want.split(' ').filter(|word| !FILLERS.contains(word)).collect();
    !own.is_empty() && (has(&own.join(" ")) || own.into_iter().all(has))
}

#[test]
fn wants_match_synonyms_and_whole_words_and_not_denials() {
    let met = [
        ("Free Wi-Fi", "wifi"),
        ("Outdoor pools", "piscina"),
        ("Sea view", "sea view"),
        ("Accessible", "wheelchair access"),
        ("Pet-friendly", "dog friendly"),
        ("Pet-friendly", "dogs allowed"),
        ("Free parking", "free parking"),
    ];
    let unmet = [
        ("Spacious rooms", "spa"),
        ("No pets", "pets"),
        ("Kid-friendly", "dog friendly"),
        ("Parking ($)", "free parking"),
        ("Internet access", "wheelchair access"),
    ];
    for (amenity, want) in met {
        assert!(says(amenity, want), "{amenity} for {want}");
    }
    for (amenity, want) in unmet {
        assert!(!says(amenity, want), "{amenity} for {want}");
    }
}
