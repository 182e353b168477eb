//! A document's main points in its own words and order, from across it.

use std::collections::{HashMap, HashSet};

use crate::domain::{Claim, PartKind};
use crate::retrieve::{Corpus, standalone, threads};
use crate::text::lexicon::{Lexicon, Plain};
use crate::text::quantity::quantities;
use crate::text::sentences::Ending;

/// Added to a sentence's centrality, which is at most 1.
const HAS_A_FIGURE: f32 = 0.35;
const OPENS_ITS_SECTION: f32 = 0.2;
const UNDER_MAIN_POINTS: f32 = 0.7;
/// These are taken from a sentence's centrality.
const LEANS_ON_ANOTHER: f32 = 0.5;
const IS_AN_ASIDE: f32 = 0.2;
const SAME_SECTION: f32 = 0.25;
const SAME_STRETCH: f32 = 0.1;
/// A text is divided into this many equal stretches, so that the summary can draw on all of them.
const STRETCHES: usize = 5;
const MAX_SENTENCE_BYTES: usize = 420;
/// The share of its terms that a sentence may have in common with one that is chosen.
const MAX_OVERLAP: f32 = 0.6;
/// Only so many of the most central sentences are weighed further.
const WEIGHED: usize = 400;

struct Point<'a> {
    sentence: usize,
    worth: f32,
    terms: HashSet<&'a str>,
    is_main: bool,
}

/// The sentences that fit in `room` bytes, the most telling first. There is one at least, if the text has any.
pub fn main_sentences(corpus: &Corpus, source: usize, room: usize) -> Vec<usize> {
    let all = corpus.texts[source].sentences.clone();
    let section = |number: usize| {
        let sentence = &corpus.sentences[number];
        // Without headings to go by, each paragraph is a matter of its own.
        let has_sections = corpus.sentences[all.start].heading != corpus.sentences[all.end - 1].heading;
        if has_sections { sentence.heading } else { Some(sentence.part) }
    };
    let stretch = |number: usize| (number - all.start) * STRETCHES / all.len();
    let mut left = points(corpus, source);
    let mut chosen = Vec::<Point<'_>>::new();
    let mut bytes = 0;
    loop {
        let worth = |point: &Point<'_>| {
            let crowding = |other: &Point<'_>| {
                let in_section = f32::from(u8::from(section(other.sentence) == section(point.sentence)));
                let in_stretch = f32::from(u8::from(stretch(other.sentence) == stretch(point.sentence)));
                (SAME_SECTION * in_section + SAME_STRETCH * in_stretch)
                    * if point.is_main { 0.2 } else { 1.0 }
            };
            point.worth - chosen.iter().map(crowding).sum::<f32>()
        };
        let Some(best) = (0..left.len()).rev().max_by(|a, b| worth(&left[*a]).total_cmp(&worth(&left[*b])))
        else {
            break;
        };
        let point = left.remove(best);
        bytes += corpus.text_of(point.sentence).len() + 1;
        left.retain(|other| {
            let overlap = other.terms.intersection(&point.terms).count() as f32 / other.terms.len() as f32;
            overlap <= MAX_OVERLAP && bytes + corpus.text_of(other.sentence).len() <= room
        });
        chosen.push(point);
    }
    chosen.into_iter().map(|point| point.sentence).collect()
}

/// How telling each of a source's statements is, by its sentence's number. The most central is worth about 1.
pub fn worths(corpus: &Corpus, source: usize) -> HashMap<usize, f32> {
    points(corpus, source).into_iter().map(|point| (point.sentence, point.worth)).collect()
}

/// The main points in the document's order.
pub fn digest(corpus: &Corpus, source: usize, room: usize) -> Vec<Claim> {
    let mut sentences = main_sentences(corpus, source, room);
    sentences.sort_unstable();
    sentences.into_iter().filter_map(|number| claim(corpus, number)).collect()
}

/// The sentence, under its heading where it would not be understood alone.
pub fn claim(corpus: &Corpus, number: usize) -> Option<Claim> {
    let sentence = &corpus.sentences[number];
    let is_bare = sentence.ending == Ending::None || standalone::needs_context(corpus, number);
    let label = if corpus.part_kind(number) == PartKind::TableRow {
        sentence.term
    } else if is_bare {
        sentence.heading
    } else {
        None
    };
    let context =
        label.map(|label| corpus.label_text(sentence.source, label).trim_end_matches([' ', '¶']).to_owned());
    Some(Claim { context, ..Claim::quoted(corpus.sources[sentence.source].quote(sentence.range.clone())?) })
}

fn points(corpus: &Corpus, source: usize) -> Vec<Point<'_>> {
    let text = &corpus.texts[source];
    let mut counts: HashMap<&str, f32> = HashMap::new();
    for term in text.sentences.clone().flat_map(|number| corpus.terms(number)) {
        *counts.entry(term).or_default() += 1.0;
    }
    for word in corpus.words(&text.title) {
        counts.entry(&word.term).and_modify(|count| *count *= 2.0);
    }
    let is_statement = |number: &usize| {
        let sentence = &corpus.sentences[*number];
        let is_envelope = threads::is_envelope(corpus, *number);
        sentence.quotable
            && sentence.ending != Ending::LeadIn
            && sentence.range.len() <= MAX_SENTENCE_BYTES
            && !is_envelope
    };
    let is_prose = |number: &usize| matches!(corpus.part_kind(*number), PartKind::Paragraph | PartKind::Item);
    let mut statements: Vec<usize> = text.sentences.clone().filter(is_statement).collect();
    if statements.iter().any(is_prose) {
        statements.retain(is_prose);
    }
    let main_points = &Lexicon::of(text.lang).forms.main_points;
    let mut points: Vec<Point<'_>> = Vec::new();
    for sentence in statements {
        let terms: HashSet<&str> = corpus.terms(sentence).collect();
        let mut weights: Vec<f32> = terms.iter().map(|term| counts[term].ln_1p()).collect();
        weights.sort_by(f32::total_cmp);
        let heading = corpus.sentences[sentence].heading.map(|label| corpus.label_text(source, label));
        let is_main =
            heading.is_some_and(|heading| heading.len() < 40 && main_points.occur_in(&Plain::new(heading)));
        if terms.len() > 2 {
            let worth = weights.iter().sum::<f32>() / (terms.len() as f32 + 6.0);
            points.push(Point { sentence, worth, terms, is_main });
        }
    }
    let most = points.iter().map(|point| point.worth).fold(f32::MIN_POSITIVE, f32::max);
    for point in &mut points {
        point.worth = point.worth / most + if point.is_main { UNDER_MAIN_POINTS } else { 0.0 };
    }
    points.sort_by(|a, b| b.worth.total_cmp(&a.worth));
    points.truncate(WEIGHED);
    points.retain(|point| threads::correction(corpus, point.sentence, &|_| true).is_none());
    for point in &mut points {
        point.worth += form(corpus, point.sentence);
    }
    points
}

/// What a sentence's form and place add or take away.
fn form(corpus: &Corpus, number: usize) -> f32 {
    let sentence = &corpus.sentences[number];
    let document = corpus.sources[sentence.source].document();
    let figures = quantities(corpus.text_of(number), corpus.lang_of(number));
    let has_figure = figures.iter().any(|figure| !figure.is_bare() && !figure.is_ordinal());
    let is_under_heading = sentence.part == 0 || document.parts[sentence.part - 1].kind == PartKind::Heading;
    let is_aside = document.locator_at(sentence.range.start).is_some_and(|place| place.notes || place.quoted);
    let terms = [
        (has_figure, HAS_A_FIGURE),
        (figures.iter().any(|figure| matches!(figure.dimension(), "money" | "percent")), HAS_A_FIGURE / 2.0),
        (is_under_heading && corpus.neighbour(number, -1).is_none(), OPENS_ITS_SECTION),
        (standalone::needs_context(corpus, number), -LEANS_ON_ANOTHER),
        (is_aside, -IS_AN_ASIDE),
    ];
    terms.iter().filter(|(holds, _)| *holds).map(|(_, worth)| worth).sum()
}
