//! Whether a source says that a hotel has what the traveller wants.

use crate::domain::{Claim, folded};
use crate::playbooks::travel::venues::Venue;

/// The words of a line mean the same.
const SYNONYMS: [&str; 11] = [
    "spa,wellness,sauna,hammam,balneario",
    "pool,swimming pool,piscina",
    "wifi,wi fi,internet,wlan",
    "gym,fitness,gimnasio",
    "parking,garage,aparcamiento",
    "breakfast,desayuno",
    "pets,pet,dogs,mascotas",
    "air conditioning,air conditioned,a c,ac,aire acondicionado",
    "accessible,wheelchair,accesible",
    "restaurant,restaurante",
    "shuttle,airport transfer,traslado",
];

fn says(amenity: &str, want: &str) -> bool {
    let (amenity, want) = (format!(" {} ", folded(amenity)), folded(want));
    let mut spellings = SYNONYMS
        .iter()
        .find(|line| line.split(',').any(|word| word == want))
        .map_or(want.as_str(), |line| line)
        .split(',');
    ![" no ", " not ", " sin "].iter().any(|denial| amenity.contains(denial))
        && spellings
            .any(|word| amenity.contains(&format!(" {word} ")) || amenity.contains(&format!(" {word}s ")))
}

/// The wants that some source lists. `None` if there are none and no source has a real list, since a map's odd tag says nothing of the rest.
pub fn matched<'a>(hotel: &Venue, wants: &'a [String]) -> Option<Vec<&'a str>> {
    let listed: Vec<&String> =
        hotel.sightings.iter().flat_map(|sighting| &sighting.listing.amenities).collect();
    let has: Vec<&str> = wants
        .iter()
        .filter(|want| listed.iter().any(|amenity| says(amenity, want)))
        .map(String::as_str)
        .collect();
    let is_listed = hotel.sightings.iter().any(|sighting| {
        !sighting.listing.amenities.is_empty() && sighting.by != crate::providers::overpass::SERVICE.label
    });
    (is_listed || !has.is_empty()).then_some(has)
}

pub fn claim(hotel: &Venue, wants: &[String]) -> Option<Claim> {
    const MOST_LISTED: usize = 10;
    let (has, mut seen) = (matched(hotel, wants).unwrap_or_default(), std::collections::HashSet::new());
    let mut listed: Vec<&str> = hotel
        .sightings
        .iter()
        .flat_map(|sighting| &sighting.listing.amenities)
        .filter(|amenity| seen.insert(folded(amenity).replace(' ', "")))
        .map(String::as_str)
        .collect();
    listed.sort_by_key(|amenity| !wants.iter().any(|want| says(amenity, want)));
    let more = listed
        .len()
        .checked_sub(MOST_LISTED + 1)
        .map(|more| format!(" and {} more", more + 1))
        .unwrap_or_default();
    let lacking: Vec<&str> = wants.iter().map(String::as_str).filter(|want| !has.contains(want)).collect();
    let lacking =
        if lacking.is_empty() { String::new() } else { format!(" No source lists: {}.", lacking.join(", ")) };
    let text = format!("Amenities: {}{more}.{lacking}", listed[..listed.len().min(MOST_LISTED)].join(", "));
    (!listed.is_empty()).then(|| {
        Claim::stated(
            text,
            hotel.sightings.iter().flat_map(|sighting| sighting.quotes("amenities")).collect(),
        )
    })
}

#[test]
fn wants_match_synonyms_and_whole_words_and_not_denials() {
    assert!(says("Free Wi-Fi", "wifi") && says("Outdoor pools", "piscina") && says("Sea view", "sea view"));
    assert!(!says("Spacious rooms", "spa") && !says("No pets", "pets"));
}
