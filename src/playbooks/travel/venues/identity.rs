//! Tells one venue under two spellings from two branches of a chain. In doubt, they are two.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::domain::{Listing, Point, Sighting, folded, slug};

/// Words that sources add to a name, or leave off it.
const GENERIC: &str = "hotel hotels hoteles the a an by and y et de del do da des du la le el l d of at spa resort restaurant restaurante";
/// Words by which a chain tells its brands apart, often within one building.
const BRANDS: &str = "budget styles express garden suites residence residences apartments apartment aparthotel hostel annex ii iii 2 3";
/// Two listings of one name may lie this far apart, since sources put a large hotel at its door or at its middle.
const SAME_NAME_METRES: f64 = 250.;
const LIKE_NAME_METRES: f64 = 100.;
const ONE_SOURCE_METRES: f64 = 60.;
/// Two words are spellings of one if their Jaro-Winkler similarity is at least this.
const ALIKE: f64 = 0.92;

/// One hotel or restaurant, and all that its sources say of it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Venue {
    /// Unique among those that were merged together, and valid as a file name.
    pub id: String,
    pub name: String,
    pub sightings: Vec<Sighting>,
}

impl Venue {
    /// Each source that gives a fact, with what it gives.
    pub fn all<'a, T>(
        &'a self,
        fact: impl Fn(&'a Listing) -> Option<T>,
    ) -> impl Iterator<Item = (&'a Sighting, T)> {
        self.sightings.iter().filter_map(move |sighting| Some((sighting, fact(&sighting.listing)?)))
    }

    pub fn first<'a, T>(&'a self, fact: impl Fn(&'a Listing) -> Option<T>) -> Option<T> {
        self.all(fact).next().map(|(_, value)| value)
    }

    pub fn point(&self) -> Option<Point> {
        self.first(|listing| listing.point)
    }
}

/// What two rows of the user's own file must share to be of one venue. With no position to go by, "Hotel Central"
/// and "Central Spa Resort" are two.
pub fn plain_name(name: &str) -> String {
    let name = folded(name);
    let own: Vec<&str> = name.split(' ').filter(|word| !["the", "hotel"].contains(word)).collect();
    if own.is_empty() { name } else { own.join(" ") }
}

/// Compares the names of venues in one town. The town's own name is ignored, since it tells none of them apart.
pub struct Names {
    town: Vec<String>,
}

impl Names {
    pub fn new(town: &str) -> Self {
        Self { town: folded(town).split(' ').map(str::to_owned).collect() }
    }

    /// The words that make a name its own.
    pub fn words(&self, name: &str) -> BTreeSet<String> {
        let name = folded(&name.replace(['\'', '’'], " ").replace(" s ", "s "));
        let is_own = |word: &&str| {
            !GENERIC.split(' ').any(|generic| generic == *word)
                && !self.town.iter().any(|town| strsim::jaro_winkler(town, word) >= ALIKE)
        };
        let own: BTreeSet<String> = name.split(' ').filter(is_own).map(str::to_owned).collect();
        if own.is_empty() { name.split(' ').map(str::to_owned).collect() } else { own }
    }

    /// Whether `text`, such as a video's title, has all of the name's own words.
    pub fn is_named_in(&self, name: &str, text: &str) -> bool {
        let text = format!(" {} ", folded(&text.replace(['\'', '’'], " ").replace(" s ", "s ")));
        let (own, has) = (self.words(name), |word: &str| text.contains(&format!(" {word} ")));
        own.iter().all(|word| has(word))
            && BRANDS
                .split(' ')
                .take(3)
                .all(|brand| own.contains(brand) || !own.iter().any(|word| has(&format!("{word} {brand}"))))
    }

    pub fn is_town_in(&self, text: &str) -> bool {
        let text = folded(text);
        self.town.iter().all(|town| text.split(' ').any(|word| strsim::jaro_winkler(town, word) >= ALIKE))
    }

    /// Whether two names are of one venue, where there are no positions to go by.
    pub fn is_same_name(&self, a: &str, b: &str) -> bool {
        self.is_same((a, None), (b, None))
    }

    /// Whether two listings are of one venue: by name, and by position if both have one.
    pub fn is_same(&self, a: (&str, Option<Point>), b: (&str, Option<Point>)) -> bool {
        is_same(&self.words(a.0), &self.words(b.0), a.1.zip(b.1).map(|(a, b)| a.metres_to(b)))
    }
}

fn is_same(a: &BTreeSet<String>, b: &BTreeSet<String>, metres: Option<f64>) -> bool {
    if metres.is_some_and(|metres| metres > SAME_NAME_METRES) {
        return false;
    }
    let is_like = |ours: &String, theirs: &String| {
        // "Marino" and "Marina" are one only if they stand at one spot.
        ours == theirs
            || (metres.is_some_and(|metres| metres <= LIKE_NAME_METRES)
                && ours.len().min(theirs.len()) > 4
                && strsim::osa_distance(ours, theirs) == 1)
    };
    let [ours, theirs] = [(a, b), (b, a)].map(|(these, those)| {
        these.iter().filter(|word| !those.iter().any(|other| is_like(word, other))).collect::<Vec<_>>()
    });
    let is_brand = |word: &&String| BRANDS.split(' ').any(|brand| brand == *word);
    match (ours.is_empty(), theirs.is_empty()) {
        (true, true) => true,
        // "Alma" and "Alma Riverside", at one spot.
        (true, false) | (false, true) => {
            metres.is_some_and(|metres| metres <= LIKE_NAME_METRES)
                && !ours.iter().chain(&theirs).any(is_brand)
        }
        // "Bellevue" and "Belle Vue".
        _ => {
            ours.iter().map(|word| word.len()).sum::<usize>()
                == theirs.iter().map(|word| word.len()).sum::<usize>()
                && [(&ours, &theirs), (&theirs, &ours)].iter().any(|(whole, parts)| {
                    whole.len() == 1 && parts.iter().all(|part| whole[0].contains(part.as_str()))
                })
        }
    }
}

/// Whether two addresses have house numbers, and none in common.
fn are_apart(a: &Listing, b: &Listing) -> bool {
    let numbers = |listing: &Listing| -> BTreeSet<String> {
        listing
            .address
            .iter()
            .flat_map(|address| address.split(|c: char| !c.is_ascii_digit()))
            .filter(|number| (1..=3).contains(&number.len()))
            .map(str::to_owned)
            .collect()
    };
    let (ours, theirs) = (numbers(a), numbers(b));
    !ours.is_empty() && !theirs.is_empty() && ours.is_disjoint(&theirs)
}

/// A sighting on its way into a venue.
struct Member {
    /// Its place among all the sightings.
    place: usize,
    /// The words that make its name its own.
    words: BTreeSet<String>,
    sighting: Sighting,
}

/// Groups the sightings into venues, in which they keep their order. One without a position joins a venue only if no
/// other venue fits too.
pub fn merge(sightings: Vec<Sighting>, names: &Names) -> Vec<Venue> {
    let mut members: Vec<Member> = sightings
        .into_iter()
        .enumerate()
        .map(|(place, sighting)| Member { place, words: names.words(&sighting.listing.name), sighting })
        .collect();
    members.sort_by_key(|member| member.sighting.listing.point.is_none());
    let mut groups: Vec<Vec<Member>> = Vec::new();
    for member in members {
        let Member { words, sighting: ours, .. } = &member;
        let metres =
            |theirs: &Sighting| ours.listing.point.zip(theirs.listing.point).map(|(a, b)| a.metres_to(b));
        let fits = |Member { words: other, sighting: theirs, .. }: &Member| {
            // A source seldom lists one venue twice, and often lists two branches.
            let is_second_entry = theirs.uri == ours.uri
                && metres(theirs).is_some_and(|metres| metres > ONE_SOURCE_METRES || other != words);
            !is_second_entry
                && (is_same(words, other, metres(theirs))
                    && (metres(theirs).is_some() || !are_apart(&ours.listing, &theirs.listing)))
        };
        let is_rival =
            |Member { words: other, sighting: theirs, .. }: &Member| theirs.uri == ours.uri && other != words;
        let fitting: Vec<usize> = (0..groups.len())
            .filter(|group| groups[*group].iter().any(fits) && !groups[*group].iter().any(is_rival))
            .collect();
        let nearness = |group: &usize| {
            (
                groups[*group].iter().all(|other| other.words != *words),
                metres(&groups[*group][0].sighting).unwrap_or(f64::MAX) as u64,
            )
        };
        let may_join = fitting.len() == 1 || ours.listing.point.is_some();
        match fitting.iter().copied().min_by_key(nearness) {
            Some(group) if may_join => groups[group].push(member),
            _ => groups.push(vec![member]),
        }
    }
    for group in &mut groups {
        group.sort_by_key(|member| member.place);
    }
    groups.sort_by_key(|group| group[0].place);
    let mut ids = BTreeSet::new();
    let venue = |group: Vec<Member>| {
        let (name, stem) = (group[0].sighting.listing.name.clone(), slug(&group[0].sighting.listing.name));
        let id = std::iter::once(stem.clone())
            .chain((2..).map(|n| format!("{stem}-{n}")))
            .find(|id| ids.insert(id.clone()))
            .unwrap_or(stem);
        Venue { id, name, sightings: group.into_iter().map(|member| member.sighting).collect() }
    };
    groups.into_iter().map(venue).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Origin;
    use crate::gateway::Sighted;

    /// Each from a source of its own, so many metres north.
    fn merged(listed: &[(&str, Option<f64>)]) -> Vec<usize> {
        let sightings = listed.iter().enumerate().flat_map(|(n, (name, north))| {
            let listing = Listing {
                name: (*name).into(),
                point: north.map(|north| Point { lat: 38. + north / 111_195., lon: -9. }),
                ..Listing::default()
            };
            Sighted::of(
                "test",
                &n.to_string(),
                Origin::File,
                String::new(),
                vec![listing],
                Default::default(),
            )
            .sightings
        });
        merge(sightings.collect(), &Names::new("Lisbon")).iter().map(|venue| venue.sightings.len()).collect()
    }

    #[test]
    fn spellings_are_merged() {
        assert_eq!(
            merged(&[
                ("Hôtel Belle Vue", Some(0.)),
                ("The Bellevue Lisboa", Some(150.)),
                ("BELLEVUE hotel & spa", None)
            ]),
            [3]
        );
        assert_eq!(merged(&[("Alma", Some(0.)), ("Alma Riverside Hotel", Some(40.))]), [2]);
    }

    #[test]
    fn branches_are_not() {
        assert_eq!(
            merged(&[("Ibis", Some(0.)), ("Ibis Budget", Some(20.)), ("Ibis Styles", Some(30.))]),
            [1, 1, 1]
        );
        assert_eq!(merged(&[("Ibis", Some(0.)), ("Ibis", Some(900.)), ("Ibis Lisbon", None)]), [1, 1, 1]);
        assert_eq!(
            merged(&[("Alma Centro", Some(0.)), ("Alma Norte", Some(50.)), ("Alma", None)]),
            [1, 1, 1]
        );
    }

    #[test]
    fn a_title_must_name_that_very_hotel() {
        let names = Names::new("Lisbon");
        assert!(
            names.is_named_in("Hotel Queen's Garden", "QUEENS GARDEN Lisbon, a tour")
                && !names.is_named_in("Ibis", "Ibis Budget Lisbon")
        );
    }
}
