//! What a review praises and what it complains of, by rule, in English and Spanish.
//!
//! A word of feeling belongs to the nearest aspect of its clause. A negation turns it round, and "but" ends
//! the reach of both.

mod vocabulary;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use self::vocabulary::{Sense, Vocabulary};
use crate::domain::{Lang, folded};
use crate::text::{language, sentences, words};

/// A negation applies to at most this many words after it.
const NEGATION_REACH: usize = 5;
/// People soften complaints and gush in praise, so a word against counts for more.
const COMPLAINT_WEIGHT: f32 = 1.4;
const HINT: f32 = 0.8;
const CLEAR_TONE: f32 = 0.3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aspect {
    Food,
    Service,
    Ambience,
    Location,
    Rooms,
    Cleanliness,
    Facilities,
    Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Polarity {
    Positive,
    Negative,
    Neutral,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Opinion {
    pub aspect: Aspect,
    pub polarity: Polarity,
    /// Bytes of the sentence that says it most plainly.
    pub sentence: Range<usize>,
    /// How far that sentence leans this way. It is below zero if it mostly says the opposite.
    pub plainness: f32,
    /// How strongly it is felt, summed over all the sentences that say it.
    strength: f32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Sentiment {
    /// The review's overall tone, from -1 for all complaint to 1 for all praise.
    pub score: f32,
    /// Each aspect once for each polarity that it has.
    pub opinions: Vec<Opinion>,
}

/// A word or phrase that the vocabulary knows, and where in its sentence it stands.
#[derive(Debug, Clone, Copy)]
struct Mark {
    word: usize,
    /// Phrases lie between commas and "and"s, and clauses between "but"s.
    phrase: usize,
    clause: usize,
    sense: Sense,
}

/// What one clause feels about one aspect.
struct Felt {
    aspect: Aspect,
    clause: usize,
    feeling: f32,
}

pub fn sentiment(text: &str) -> Sentiment {
    let (lang, vocabulary) = Vocabulary::for_text(text, language::detect(text, Lang::EN));
    let mut praise = 0.;
    let mut blame = 0.;
    let mut found = Vec::<Opinion>::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        for range in sentences::split(line, lang) {
            let marks = marks(&line[range.clone()], vocabulary);
            let total: f32 = marks.iter().map(|mark| mark.sense.feeling).sum();
            praise += marks.iter().map(|mark| mark.sense.feeling.max(0.)).sum::<f32>();
            blame -= marks.iter().map(|mark| mark.sense.feeling.min(0.)).sum::<f32>();
            for (aspect, feeling) in attached(&marks) {
                let polarity = match feeling {
                    0. => Polarity::Neutral,
                    ..0. => Polarity::Negative,
                    _ => Polarity::Positive,
                };
                let plainness = feeling.abs().min(total * feeling.signum());
                let opinion = Opinion {
                    aspect,
                    polarity,
                    sentence: start + range.start..start + range.end,
                    plainness,
                    strength: feeling.abs(),
                };
                match found.iter_mut().find(|known| (known.aspect, known.polarity) == (aspect, polarity)) {
                    Some(known) if known.plainness < plainness => {
                        *known = Opinion { strength: known.strength + opinion.strength, ..opinion }
                    }
                    Some(known) => known.strength += opinion.strength,
                    None => found.push(opinion),
                }
            }
        }
        start += line.len();
    }
    let score = (praise - blame) / (praise + blame + 1.);
    // A hint that goes against the whole review's tone is more often misread than meant.
    for opinion in found.iter_mut().filter(|opinion| {
        opinion.strength < HINT
            && (opinion.polarity == Polarity::Positive) != (score > 0.)
            && score.abs() > CLEAR_TONE
    }) {
        opinion.polarity = Polarity::Neutral;
    }
    let judged: Vec<Aspect> = found
        .iter()
        .filter(|opinion| opinion.polarity != Polarity::Neutral)
        .map(|opinion| opinion.aspect)
        .collect();
    found.retain(|opinion| opinion.polarity != Polarity::Neutral || !judged.contains(&opinion.aspect));
    found.sort_by_key(|opinion| (opinion.aspect, opinion.polarity));
    found.dedup_by_key(|opinion| (opinion.aspect, opinion.polarity));
    Sentiment { score, opinions: found }
}

/// The sentence's aspects and feelings, with negations and the like applied.
fn marks(sentence: &str, vocabulary: &Vocabulary) -> Vec<Mark> {
    let ranges: Vec<_> = words::split(sentence).collect();
    let keys: Vec<String> =
        ranges.iter().map(|range| vocabulary.key(&folded(&sentence[range.clone()]))).collect();
    let mut marks = Vec::<Mark>::new();
    let mut at = 0;
    let mut phrase = 0;
    let mut clause = 0;
    // The last negation, and whether it has turned a feeling round.
    let mut negation: Option<(Mark, bool)> = None;
    let mut boost = 1.;
    let mut excess = None;
    let mut is_unreal = false;
    let mut is_conceded = false;
    let settle = |negation: &mut Option<(Mark, bool)>, marks: &mut Vec<Mark>| {
        // "They never brought the bread" complains with no word of feeling.
        if let Some((mark, false)) = negation.take() {
            marks.push(Mark { sense: Sense { feeling: -vocabulary::FAINT, ..Sense::default() }, ..mark });
        }
    };
    while at < keys.len() {
        let gap = &sentence[at.checked_sub(1).map_or(0, |before| ranges[before].end)..ranges[at].start];
        let (mut sense, length) = vocabulary.sense(&keys[at..]);
        let is_stop = gap.contains(['.', '!', '?', ';']) || (is_conceded && gap.contains(','));
        if is_stop
            || sense.turns
            || sense.joins
            || gap.contains([',', ':', '(', ')', '–', '—'])
            || gap.contains("- ")
        {
            settle(&mut negation, &mut marks);
            (phrase, clause) = (phrase + 1, clause + usize::from(is_stop || sense.turns));
            (boost, excess, is_unreal) = (1., None, false);
            is_conceded = sense.concedes || (is_conceded && !is_stop);
        }
        let is_denied = negation.is_some_and(|(mark, _)| at - mark.word <= NEGATION_REACH);
        if excess == Some(at) && !is_denied && sense.aspect.is_none() && !sense.boosts {
            sense.feeling = -sense.feeling.abs().max(1.);
        }
        if sense.feeling != 0. && is_denied {
            // "Not bad" is faint praise, and "not good" a plain complaint.
            sense.feeling =
                if sense.feeling > 0. { -sense.feeling.clamp(0.8, 1.2) } else { -sense.feeling * 0.4 };
            negation = negation.map(|(mark, _)| (mark, true));
        } else if sense.feeling > 0. && is_unreal {
            sense.feeling = -vocabulary::FAINT;
        } else {
            sense.feeling *= boost;
        }
        sense.feeling *=
            if sense.feeling < 0. { COMPLAINT_WEIGHT } else { 1. } * if is_conceded { 0.7 } else { 1. };
        let mark = Mark { word: at, phrase, clause, sense };
        if sense.feeling != 0. || sense.aspect.is_some() {
            marks.push(mark);
        }
        if sense.negates {
            negation = Some((mark, negation.is_some_and(|(_, used)| used)));
        }
        boost = if sense.boosts { 1.3 } else { 1. };
        is_unreal |= sense.wishes;
        at += length;
        excess = sense.exceeds.then_some(at);
    }
    settle(&mut negation, &mut marks);
    marks
}

/// Each aspect that the sentence speaks of, with what is felt about it.
fn attached(marks: &[Mark]) -> Vec<(Aspect, f32)> {
    let nouns: Vec<&Mark> = marks.iter().filter(|mark| mark.sense.aspect.is_some()).collect();
    let feelings: Vec<&Mark> = marks.iter().filter(|mark| mark.sense.feeling != 0.).collect();
    let distance = |a: &Mark, b: &Mark| (a.clause != b.clause, a.phrase != b.phrase, a.word.abs_diff(b.word));
    let mut felt: Vec<Felt> = Vec::new();
    let mut spoken_for = Vec::new();
    for feeling in &feelings {
        // In a phrase with no aspect of its own, a feeling goes on about the one before.
        let noun = nouns.iter().min_by_key(|noun| {
            let (other_clause, other_phrase, words) = distance(noun, feeling);
            (other_clause, other_phrase, other_phrase && noun.word > feeling.word, words)
        });
        let beside = noun.filter(|noun| noun.phrase == feeling.phrase);
        let aspect = match feeling.sense.implies {
            // A clean room is praised for cleanliness, and a dear meal blamed for value.
            Some(own @ (Aspect::Cleanliness | Aspect::Value)) => Some(own),
            Some(Aspect::Ambience) if noun.is_some_and(|noun| noun.sense.aspect == Some(Aspect::Rooms)) => {
                Some(Aspect::Rooms)
            }
            Some(own) if beside.is_none() => Some(own),
            _ if feeling.sense.is_overall => None,
            _ => noun.and_then(|noun| noun.sense.aspect),
        };
        spoken_for.extend(beside.map(|noun| noun.word));
        if let Some(aspect) = aspect {
            felt.push(Felt { aspect, clause: feeling.clause, feeling: feeling.sense.feeling });
        }
    }
    // "Food, wine and service were all great."
    for noun in nouns.iter().filter(|noun| !spoken_for.contains(&noun.word) && !noun.sense.is_weak) {
        let Some(aspect) = noun.sense.aspect else { continue };
        if felt.iter().any(|known| known.aspect == aspect && known.clause == noun.clause) {
            continue;
        }
        let shared = feelings
            .iter()
            .filter(|feeling| feeling.clause == noun.clause)
            .min_by_key(|feeling| distance(noun, feeling));
        let feeling = shared.map_or(0., |feeling| feeling.sense.feeling * 0.5);
        felt.push(Felt { aspect, clause: noun.clause, feeling });
    }
    felt.sort_by_key(|one| (one.aspect, one.clause));
    let each = felt.chunk_by(|a, b| a.aspect == b.aspect && a.clause == b.clause);
    each.map(|same| (same[0].aspect, same.iter().map(|one| one.feeling).sum())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn said(text: &str) -> String {
        let each = sentiment(text)
            .opinions
            .into_iter()
            .map(|opinion| format!("{:?} {:?}", opinion.aspect, opinion.polarity));
        each.collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn negation_and_contrast_are_followed() {
        let cases = [
            ("The breakfast was great but the staff were not helpful.", "Food Positive, Service Negative"),
            ("The room wasn't dirty at all.", "Cleanliness Positive"),
            (
                "Although the pool is lovely, it is all far too expensive.",
                "Facilities Positive, Value Negative",
            ),
            ("Food, service and decor were superb.", "Food Positive, Service Positive, Ambience Positive"),
            (
                "La ubicación es perfecta, pero la habitación no era nada cómoda.",
                "Location Positive, Rooms Negative",
            ),
            ("Personal muy amable.", "Service Positive"),
        ];
        cases.iter().for_each(|(text, wanted)| assert_eq!(said(text), *wanted, "{text}"));
    }

    #[test]
    fn any_text_has_a_bounded_score_and_whole_sentences() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..500 {
            let pieces = ["not ", "good ", "room", "ñ", "\n", ". ", "but ", "too ", "sucio ", ",", "😀"];
            let text: String = (0..random.usize(..30)).map(|_| random.choice(pieces).unwrap()).collect();
            let found = sentiment(&text);
            assert!(
                (-1. ..=1.).contains(&found.score)
                    && found.opinions.iter().all(|opinion| text.get(opinion.sentence.clone()).is_some())
            );
        }
    }
}
