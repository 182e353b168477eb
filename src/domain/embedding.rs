//! A text's meaning as a vector, and which models can read a text.

use serde::{Deserialize, Serialize};

use super::Lang;

/// A pair of an embedder and a reranker. Vectors of different families cannot be compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ModelFamily {
    English,
    Multilingual,
}

impl ModelFamily {
    /// The English models are better and five times smaller, so they serve wherever the question and most of
    /// the passages are English. `passages` counts those of each text.
    pub fn suiting(question: Lang, passages: impl IntoIterator<Item = (Lang, u64)>) -> Self {
        let (mut english, mut other) = (0, 0);
        for (lang, count) in passages {
            if lang == Lang::EN {
                english += count;
            } else {
                other += count;
            }
        }
        if question == Lang::EN && english >= other { Self::English } else { Self::Multilingual }
    }

    /// How many texts its models read in the time that the English ones take for `count`. They are twice as deep.
    pub fn affordable(self, count: usize) -> usize {
        match self {
            Self::English => count,
            Self::Multilingual => count.div_ceil(2),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::English => "english",
            Self::Multilingual => "multilingual",
        }
    }
}

/// Only its direction counts. One byte for each dimension moves a cosine by less than 0.01.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Embedding(Vec<i8>);

impl Embedding {
    pub fn new(values: &[f32]) -> Self {
        let largest = values.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
        Self(values.iter().map(|value| (value / largest * 127.0).round() as i8).collect())
    }

    /// The sum of the directions, each with its weight.
    pub fn blend(parts: &[(Self, f32)]) -> Self {
        let mut sum = vec![0.0; parts.first().map_or(0, |(first, _)| first.0.len())];
        for (part, weight) in parts {
            let length = part.dot(part).sqrt().max(1.0);
            for (total, value) in sum.iter_mut().zip(&part.0) {
                *total += weight * f32::from(*value) / length;
            }
        }
        Self::new(&sum)
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self(bytes.iter().map(|byte| byte.cast_signed()).collect())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().map(|value| value.cast_unsigned()).collect()
    }

    /// The cosine, from -1 to 1.
    pub fn similarity(&self, other: &Self) -> f32 {
        self.dot(other) / (self.dot(self) * other.dot(other)).sqrt().max(1.0)
    }

    fn dot(&self, other: &Self) -> f32 {
        self.0.iter().zip(&other.0).map(|(a, b)| i32::from(*a) * i32::from(*b)).sum::<i32>() as f32
    }
}

#[test]
fn a_stored_vector_keeps_its_direction() {
    let (a, b) = (Embedding::new(&[0.6, -0.8, 0.0]), Embedding::new(&[0.0, -4.0, 3.0]));
    assert!((Embedding::from_bytes(&a.to_bytes()).similarity(&b) - 0.64).abs() < 0.01);
    let blend = Embedding::blend(&[(a.clone(), 1.0), (b.clone(), 0.3)]);
    assert!(blend.similarity(&a) > blend.similarity(&b) && blend.similarity(&b) > 0.7);
    assert_eq!(Embedding::new(&[0.0; 3]).similarity(&a), 0.0);
}
