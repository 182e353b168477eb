//! What a venue's reviews come to: a score, and what they praise and blame.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::answer::{self, Aspect, Polarity};
use crate::domain::{Bar, Block, Claim, Section, Sighting, folded};
use crate::playbooks::travel::Words;
use crate::playbooks::travel::venues::weighed;

const QUOTE_BYTES: std::ops::Range<usize> = 20..280;

const QUOTES_EACH_WAY: usize = 2;

/// A shorter review is never taken for a duplicate, since two guests may well both write "Great hotel".
const SHORTEST_COPY: usize = 30;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Digest {
    pub count: usize,
    pub duplicates: usize,
    /// How many are positive, mixed and negative.
    pub tones: [u32; 3],
    /// For each topic, how many reviews are for and against.
    pub topics: BTreeMap<Aspect, (u32, u32)>,
    /// From 0 to 1: by each review's rating, or by its words if it has none.
    pub mean: f64,
    pub quotes: Vec<Claim>,
}

pub fn name(aspect: Aspect) -> String {
    format!("{aspect:?}").to_lowercase()
}

impl Digest {
    pub fn of<'a>(sightings: impl Iterator<Item = &'a Sighting>, wording: Words) -> Self {
        let all: Vec<_> = sightings
            .flat_map(|sighting| {
                sighting.listing.reviews.iter().enumerate().map(move |(n, review)| (sighting, n, review))
            })
            .collect();
        let (mut digest, mut seen) = (Self::default(), HashSet::new());
        let own: Vec<_> = all
            .iter()
            .filter(|(.., review)| review.text.len() < SHORTEST_COPY || seen.insert(folded(&review.text)))
            .collect();
        (digest.count, digest.duplicates) = (own.len(), all.len() - own.len());
        let mut best = BTreeMap::new();
        for ((sighting, n, review), sentiment) in own
            .iter()
            .zip(own.par_iter().map(|(.., review)| answer::sentiment(&review.text)).collect::<Vec<_>>())
        {
            // Sentiment runs from -1 to 1. It is mapped onto the range of ratings, 0.2 (one star) to 1.
            let share = review.rating.map_or(0.6 + 0.4 * f64::from(sentiment.score), |rating| rating.share());
            digest.mean += share / own.len() as f64;
            digest.tones[usize::from(share < 0.7) + usize::from(share < 0.5)] += 1;
            for opinion in sentiment.opinions.iter().filter(|opinion| opinion.polarity != Polarity::Neutral) {
                let counts = digest.topics.entry(opinion.aspect).or_default();
                if opinion.polarity == Polarity::Positive {
                    counts.0 += 1;
                } else {
                    counts.1 += 1;
                }
                let key = (opinion.polarity, opinion.aspect);
                let words = &review.text[opinion.sentence.clone()];
                if QUOTE_BYTES.contains(&words.len())
                    && opinion.plainness >= 1.
                    && best.get(&key).is_none_or(|(plainness, _)| *plainness < opinion.plainness)
                {
                    best.extend(
                        sighting
                            .words(&format!("review {n}"), words)
                            .map(|quote| (key, (opinion.plainness, quote))),
                    );
                }
            }
        }
        for (polarity, label) in [(Polarity::Positive, "praise"), (Polarity::Negative, "blame")] {
            let voices = |aspect: &Aspect| {
                digest
                    .topics
                    .get(aspect)
                    .map_or(0, |(pro, contra)| if polarity == Polarity::Positive { *pro } else { *contra })
            };
            // The topics that most reviews speak of are quoted first.
            let mut typical: Vec<_> = best
                .iter()
                .filter(|((own, _), _)| *own == polarity)
                .map(|((_, aspect), (_, quote))| (voices(aspect), *aspect, quote))
                .collect();
            typical.sort_by_key(|(voices, ..)| std::cmp::Reverse(*voices));
            let mut quoted = HashSet::new();
            let claims =
                typical.into_iter().filter(|(.., quote)| quoted.insert(quote.text())).take(QUOTES_EACH_WAY);
            digest.quotes.extend(
                claims
                    .map(|(_, aspect, quote)| Claim {
                        context: Some(wording.say(label, &[("topic", &wording.term(&name(aspect)))])),
                        ..Claim::quoted(quote.clone())
                    })
                    .collect::<Vec<_>>(),
            );
        }
        digest
    }

    pub fn score(&self) -> Option<f64> {
        (self.count > 0).then(|| weighed(self.mean, self.count as f64))
    }

    pub fn data(&self) -> serde_json::Value {
        let topics: serde_json::Value = self
            .topics
            .iter()
            .map(|(aspect, (pro, contra))| (name(*aspect), json!({"positive": pro, "negative": contra})))
            .collect();
        let [positive, mixed, negative] = self.tones;
        json!({"count": self.count, "duplicates": self.duplicates, "score": self.score(), "mean": self.mean, "positive": positive, "mixed": mixed, "negative": negative, "topics": topics})
    }

    pub fn add_to(&self, section: Section, words: Words) -> Section {
        if self.count == 0 {
            return section;
        }
        let [positive, mixed, negative] = self.tones;
        let dropped = match self.duplicates {
            0 => String::new(),
            count => words.say("without", &[("duplicates", &words.count(count, "duplicate"))]),
        };
        let text = words.say(
            "tones",
            &[
                ("reviews", &words.count(self.count, "review")),
                ("dropped", &dropped),
                ("positive", &positive),
                ("mixed", &mixed),
                ("negative", &negative),
            ],
        );
        let mut section = section.with_prose([Claim::computed(
            text,
            "count by rating, or by wording where there is none",
            self.data(),
        )]);
        let mut bars: Vec<_> = self
            .topics
            .iter()
            .map(|(aspect, (pro, contra))| Bar {
                label: words.term(&name(*aspect)),
                positive: *pro,
                negative: *contra,
            })
            .collect();
        bars.sort_by_key(|bar| std::cmp::Reverse(bar.positive + bar.negative));
        if !bars.is_empty() {
            section.blocks.push(Block::Bars { title: words.text("by_topic"), bars });
        }
        if self.quotes.is_empty() { section } else { section.with_list(self.quotes.clone()) }
    }
}
