//! The words by which reviews are read. The English file explains the lists.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::Deserialize;

use super::Aspect;
use crate::domain::{Lang, folded};
use crate::text::words;

/// The weight of a mere hint.
pub const FAINT: f32 = 0.4;
const LONGEST_PHRASE: usize = 5;
const SHORTEST_STEM: usize = 3;

static ENGLISH: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary::new(include_str!("en.toml"), false));
static SPANISH: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary::new(include_str!("es.toml"), true));

#[derive(Debug, Clone, Copy, Default)]
pub struct Sense {
    /// The aspect that the word names, as "waiter" names service.
    pub aspect: Option<Aspect>,
    /// It is often named in passing, so it counts only with a feeling beside it.
    pub is_weak: bool,
    pub feeling: f32,
    /// What the feeling is about when nothing is named.
    pub implies: Option<Aspect>,
    /// The feeling is about the stay or the meal as a whole.
    pub is_overall: bool,
    pub negates: bool,
    pub boosts: bool,
    pub exceeds: bool,
    pub wishes: bool,
    pub joins: bool,
    pub turns: bool,
    pub concedes: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Lists {
    grammar: BTreeMap<String, String>,
    feelings: BTreeMap<String, String>,
    aspects: BTreeMap<Aspect, BTreeMap<String, String>>,
}

pub struct Vocabulary {
    /// Each phrase's sense, under the keys of its words joined by spaces. A stem ends in `*`.
    senses: HashMap<String, Sense>,
    has_genders: bool,
}

impl Vocabulary {
    /// A review is often too short for its language to be told, so the one that knows more of its words is taken.
    pub fn for_text(text: &str, detected: Lang) -> (Lang, &'static Self) {
        let known = |vocabulary: &Self| {
            let keys = words::split(text).take(60).map(|range| vocabulary.key(&folded(&text[range])));
            keys.filter(|key| vocabulary.word(key).is_some()).count()
        };
        let is_spanish = known(&SPANISH) + usize::from(detected.code() == "es") > known(&ENGLISH);
        if is_spanish { (Lang::ES, &SPANISH) } else { (Lang::EN, &ENGLISH) }
    }

    fn new(text: &str, has_genders: bool) -> Self {
        let lists: Lists = toml::from_str(text).expect("the embedded vocabulary parses");
        let mut vocabulary = Self { senses: HashMap::new(), has_genders };
        let general = lists.grammar.iter().chain(&lists.feelings).map(|list| (None, list));
        for (aspect, (role, entries)) in general.chain(
            lists.aspects.iter().flat_map(|(aspect, lists)| lists.iter().map(|list| (Some(*aspect), list))),
        ) {
            for entry in entries.split_whitespace() {
                let key = match entry.strip_suffix('*') {
                    Some(stem) => folded(stem).trim_end_matches('s').to_owned() + "*",
                    None => folded(entry)
                        .split(' ')
                        .map(|word| vocabulary.key(word))
                        .collect::<Vec<_>>()
                        .join(" "),
                };
                let sense = vocabulary.senses.entry(key).or_default();
                let weight = match role.as_str() {
                    "superb" => 1.6,
                    "good" | "would_return" => 1.,
                    "fair" => FAINT,
                    "weak" => -FAINT,
                    "bad" => -1.,
                    "awful" | "never_again" => -1.7,
                    _ => 0.,
                };
                match role.as_str() {
                    _ if weight != 0. => {
                        sense.feeling = weight;
                        sense.implies = aspect;
                        sense.is_overall = ["would_return", "never_again"].contains(&role.as_str());
                    }
                    "names" | "passing" => (sense.aspect, sense.is_weak) = (aspect, role == "passing"),
                    "negations" => sense.negates = true,
                    "boosters" => sense.boosts = true,
                    "excess" => sense.exceeds = true,
                    "wishes" => sense.wishes = true,
                    "joins" => sense.joins = true,
                    "turns" | "concessions" => (sense.turns, sense.concedes) = (true, role == "concessions"),
                    other => debug_assert_eq!(other, "idle"),
                }
            }
        }
        vocabulary
    }

    /// A folded word without its plural or gender.
    pub fn key(&self, word: &str) -> String {
        let single =
            word.strip_suffix('s').filter(|stem| stem.len() > 2 && !stem.ends_with('s')).unwrap_or(word);
        let endings: &[char] = if self.has_genders { &['a', 'e', 'o'] } else { &[] };
        let plural = single.strip_suffix('e').filter(|stem| {
            !self.has_genders
                && single != word
                && ["sh", "ch", "ss", "x"].iter().any(|end| stem.ends_with(end))
        });
        plural.or(single.strip_suffix(endings).filter(|stem| stem.len() > 2)).unwrap_or(single).to_owned()
    }

    fn word(&self, key: &str) -> Option<Sense> {
        let stems = (SHORTEST_STEM..=key.len()).rev().filter_map(|end| key.get(..end));
        self.senses
            .get(key)
            .or_else(|| stems.into_iter().find_map(|stem| self.senses.get(&format!("{stem}*"))))
            .copied()
    }

    /// The sense of the longest phrase that `keys` begin with, and its number of words.
    pub fn sense(&self, keys: &[String]) -> (Sense, usize) {
        let mut phrases = (2..=LONGEST_PHRASE.min(keys.len())).rev();
        let phrase = phrases.find_map(|length| Some((*self.senses.get(&keys[..length].join(" "))?, length)));
        phrase.unwrap_or_else(|| (keys.first().and_then(|key| self.word(key)).unwrap_or_default(), 1))
    }
}
