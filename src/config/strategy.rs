//! The versioned file that holds the planner's templates and every weight and threshold.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use super::toml_file;
use crate::domain::{Lang, did_you_mean, sha256_hex};

/// The newest layout of the file that this program reads.
const FORMAT: i64 = 1;
/// Values that an earlier release had, and that count for nothing now. Stored missions and users' files have them.
const RETIRED: [&str; 12] = [
    "market.en.prices",
    "market.es.prices",
    "writing.section_bytes",
    "writing.reply_bytes",
    "writing.reply",
    "judging.close_entailment",
    "judging.exact_words",
    "judging.reworded",
    "judging.reworded_alone",
    "answering.fragment_relevance",
    "answering.rival_span",
    "reranking.usual_span",
];
const BUILT_IN: &str = include_str!("strategy.toml");

/// `strategy.toml` explains each value.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Strategy {
    #[serde(rename = "format")]
    _format: u32,
    pub version: u32,
    effort: ByDepth<Effort>,
    research: ByDepth<ResearchEffort>,
    pub retrieval: Retrieval,
    pub ranking: Ranking,
    pub reranking: Reranking,
    pub synthesis: Synthesis,
    pub answering: Answering,
    pub judging: super::Judging,
    pub writing: Writing,
    market: BTreeMap<String, MarketWords>,
    planner: BTreeMap<String, Vec<Angle>>,
    #[serde(skip)]
    text: String,
    #[serde(skip)]
    sha256: String,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct ByDepth<T> {
    quick: T,
    standard: T,
    deep: T,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Depth {
    Quick,
    #[default]
    Standard,
    Deep,
}

#[cfg(test)]
impl super::Judging {
    pub fn standard() -> Self {
        Strategy::built_in().judging.clone()
    }
}

impl<T: Copy> ByDepth<T> {
    fn at(&self, depth: Depth) -> T {
        match depth {
            Depth::Quick => self.quick,
            Depth::Standard => self.standard,
            Depth::Deep => self.deep,
        }
    }
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ResearchEffort {
    pub rounds: usize,
    pub pages: usize,
    pub actions: usize,
    pub passages: usize,
    pub evidence_bytes: usize,
    pub words: usize,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Effort {
    pub sub_questions: usize,
    pub queries: usize,
    pub hits: usize,
    pub pages: usize,
    pub follow_up_pages: usize,
    pub files: usize,
    pub findings: usize,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Retrieval {
    pub k1: f32,
    pub b: f32,
    pub fuzzy_word: f32,
    pub heading_word: f32,
    pub light_word: f32,
    pub other_form: f32,
    pub earlier_word: f32,
    pub leaning_earlier_word: f32,
    pub embedded: usize,
    pub small_folder: u64,
    pub small_folder_embedded: usize,
    pub near_files: usize,
    pub fusion_k: f32,
    pub dense_share: f32,
    pub reranked: usize,
    pub best_sentence_fused: f32,
    pub fused_worth: f32,
    pub follow_up_fused_worth: f32,
    pub logit_span: f32,
    pub one_step_logit: f32,
    pub keyword_weight: f32,
    pub reranked_weight: f32,
    pub spread_weight: f32,
    pub related_logit: f32,
    pub related_similarity: f32,
    pub related_support: f32,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ranking {
    pub light_word: f32,
    pub broad_light_word: f32,
    pub action_word: f32,
    pub essay_sentences: usize,
    pub rarity: f32,
    pub defined: f32,
    pub exact_word: f32,
    pub akin_word: f32,
    pub unseen_word: f32,
    pub unseen_pair: f32,
    pub prior_passages: f32,
    pub whole_file: f32,
    pub term: f32,
    pub previous: f32,
    pub next: f32,
    pub paragraph: f32,
    pub nearby_sentences: usize,
    pub heading: f32,
    pub title: f32,
    pub own_words: f32,
    pub about: f32,
    pub broad_own_words: f32,
    pub broad_about: f32,
    pub aside: f32,
    pub phrase: f32,
    pub answer_type: f32,
    pub echo: f32,
    pub other_measure: f32,
    pub table_row: f32,
    pub length: f32,
    pub support_nearby: f32,
    pub support_document: f32,
    pub support_own_words: f32,
    pub support_about: f32,
    pub support_phrase: f32,
    pub support_half: f32,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reranking {
    pub sentences: usize,
    pub sources: usize,
    pub least_support: f32,
    pub weight: f32,
    pub broad_weight: f32,
    pub read: usize,
    pub span_weight: f32,
    pub usual_margin: f32,
    pub usual_passages: f32,
    pub fewer_passages: f32,
    pub span_worth: f32,
    pub support_worth: f32,
    pub least_confidence: f32,
    pub broad_least_confidence: f32,
    pub multilingual_least_confidence: f32,
    pub follow_up_least_confidence: f32,
    pub sentence_share: f32,
    pub similarity_worth: f32,
    pub usual_similarity: f32,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answering {
    pub voices: usize,
    pub voice_score: f32,
    pub lead_score: f32,
    pub least_span: f32,
    pub least_support: f32,
    pub longest_words: usize,
    pub rival_sources: usize,
    pub rival_score: f32,
    pub rival_relevance: f32,
    pub rival_margin: f32,
    pub short_confidence: f32,
    pub cell_margin: f32,
    pub cell_coverage: f32,
    pub list_coverage: f32,
    pub yes: f32,
    pub no: f32,
    pub rival_entailment: f32,
    pub rival_contradiction: f32,

    pub hop_words: usize,
    pub hop_files: usize,
    pub hop_bytes: usize,
    pub hop_gain: f32,
    pub hop_doubt: f32,
    pub hop_pages: usize,
    pub stance_voices: usize,
    pub stance: f32,
    pub lone_stance: f32,
    pub stance_logit: f32,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Synthesis {
    least_support: BTreeMap<String, f32>,
    closing_cues: BTreeMap<String, Vec<String>>,
    pub summary_claims: usize,
    pub summary_bytes: usize,
    pub summary_score: f32,
    pub close_score: f32,
    pub spread_bytes: usize,
    pub screen_bytes: usize,
    pub passage_score: f32,
    pub reranked_passage_score: f32,
    pub logit_behind: f32,
    pub bearing: f32,
    pub bearing_heading: f32,
    pub summary_passages: usize,
    pub finding_score: f32,
    pub fact_finding_score: f32,
    pub finding_support: f32,
    pub fact_finding_support: f32,
    pub cue: f32,
    pub same_source: f32,
    pub repeat: f32,
    pub copy: f32,
    pub altered: f32,
    pub pages_per_site: usize,
    pub per_source_files: usize,
    pub per_source_claims: usize,
    pub per_source_reranked: usize,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Writing {
    pub passages: usize,
    pub support: f32,
    pub plan: String,
    pub review: String,
    pub outline: String,
    pub market_plan: String,
    pub rules: String,
    pub summary: String,
    pub section: String,
    pub market_summary: String,
    pub repair: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum QuestionKind {
    Fact,
    YesNo,
    Comparison,
    Cause,
    Forecast,
    HowTo,
    Topic,
}

/// A template for one sub-question.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Angle {
    pub id: String,
    #[serde(default)]
    pub kinds: Vec<QuestionKind>,
    #[serde(default)]
    pub when: Vec<String>,
    pub question: String,
    pub queries: Vec<String>,
    #[serde(default)]
    pub cues: Vec<String>,
    #[serde(default)]
    pub side: bool,
    #[serde(default)]
    pub affirmative: bool,
}

/// How a market is searched and read, in one language. The strategy file explains each value.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MarketWords {
    pub sold_to: String,
    pub queries: [String; 3],
    pub complaints: Vec<String>,
    pub risks: Vec<String>,
}

impl Strategy {
    /// Those of `lang`, or else the English ones, which every strategy takes from the built-in file.
    pub fn market(&self, lang: Lang) -> &MarketWords {
        self.market.get(lang.code()).unwrap_or_else(|| &self.market["en"])
    }

    pub fn built_in() -> Arc<Self> {
        static PARSED: LazyLock<Arc<Strategy>> = LazyLock::new(|| {
            let strategy: Strategy = toml::from_str(BUILT_IN).expect("the built-in strategy parses");
            Arc::new(strategy.with_text(BUILT_IN.to_owned()))
        });
        Arc::clone(&PARSED)
    }

    pub fn read(path: &Path) -> Result<Self, String> {
        // A value is checked only once it is laid over the built-in ones, so its line has to be looked for.
        let placed = |problem: String| {
            let text = toml_file::read_text(path).unwrap_or_default();
            let line =
                problem.split('`').skip(1).step_by(2).filter_map(|named| named.rsplit('.').next()).find_map(
                    |key| {
                        text.lines().position(|line| {
                            line.split(['{', ',', '[', ']'])
                                .any(|part| part.split('=').next().is_some_and(|own| own.trim() == key))
                        })
                    },
                );
            line.map_or(problem.clone(), |line| format!("line {}: {problem}", line + 1))
        };
        toml_file::read_toml(path)
            .and_then(|own| Self::complete(own).map_err(placed))
            .map_err(|problem| format!("{}: {problem}", path.display()))
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        toml::from_str(text).map_err(|error| error.message().to_owned()).and_then(Self::complete)
    }

    /// What `own` leaves out is as in the built-in strategy, so an older file keeps working.
    fn complete(own: toml::Table) -> Result<Self, String> {
        if let Some(format) =
            own.get("format").and_then(toml::Value::as_integer).filter(|format| *format > FORMAT)
        {
            return Err(format!(
                "it has format {format}, and this corrobora reads up to {FORMAT}; upgrade to use it"
            ));
        }
        let mut table: toml::Table = toml::from_str(BUILT_IN).map_err(|error| error.to_string())?;
        overlay(&mut table, own, "")?;
        let text = table.to_string();
        let strategy: Self =
            table.try_into().map_err(|error: toml::de::Error| error.to_string().trim().replace('\n', " "))?;
        match strategy.planner.values().flatten().find(|angle| angle.queries.is_empty()) {
            Some(angle) => Err(format!("the angle `{}` has no queries", angle.id)),
            None => Ok(strategy.with_text(text)),
        }
    }

    fn with_text(self, text: String) -> Self {
        Self { sha256: sha256_hex(&text), text, ..self }
    }

    /// The whole strategy as TOML.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn sha256(&self) -> &str {
        &self.sha256
    }

    pub fn effort(&self, depth: Depth) -> Effort {
        self.effort.at(depth)
    }

    pub fn research(&self, depth: Depth) -> ResearchEffort {
        self.research.at(depth)
    }

    /// The same with less work for the models, for a question that is put to each of many sources in turn.
    pub fn for_each_source(&self) -> Self {
        let (mut sparing, most) = (self.clone(), self.synthesis.per_source_reranked);
        sparing.retrieval.reranked = most;
        sparing.reranking.sentences = most.div_ceil(2);
        sparing.reranking.read = most.div_ceil(3);
        sparing
    }

    /// `None` for a language that has no templates.
    pub fn angles(&self, lang: Lang) -> Option<&[Angle]> {
        self.planner.get(lang.code()).map(Vec::as_slice)
    }
}

impl Synthesis {
    pub fn closing_cues(&self, lang: Lang) -> &[String] {
        self.closing_cues.get(lang.code()).map_or(&[], Vec::as_slice)
    }

    pub fn least_support(&self, lang: Lang) -> f32 {
        self.least_support.get(lang.code()).or(self.least_support.get("other")).copied().unwrap_or_default()
    }
}

fn overlay(base: &mut toml::Table, own: toml::Table, at: &str) -> Result<(), String> {
    let by_language = matches!(at, "planner." | "synthesis.least_support." | "synthesis.closing_cues.");
    for (key, value) in own {
        if RETIRED.contains(&format!("{at}{key}").as_str()) {
            continue;
        }
        let number = value.as_float().or(value.as_integer().map(|n| n as f64));
        let is_logit = key.ends_with("_logit") || key.ends_with("_confidence");
        let least = if is_logit { -100.0 } else { 0.0 };
        if number.is_some_and(|n| !(least..=1e6).contains(&n)) {
            return Err(format!("`{at}{key}` must be a number from {least} to 1,000,000"));
        }
        match (base.get_mut(&key), value) {
            (Some(toml::Value::Table(inner)), toml::Value::Table(own)) => {
                overlay(inner, own, &format!("{at}{key}."))?
            }
            (None, _) if !by_language => {
                let near = did_you_mean(&key, base.keys().map(String::as_str))
                    .map(|near| format!("; did you mean `{near}`?"));
                return Err(format!("there is no such value as `{at}{key}`{}", near.unwrap_or_default()));
            }
            (_, value) => drop(base.insert(key, value)),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_need_only_say_what_differs() {
        let strategy = Strategy::parse("version = 7\n[ranking]\nphrase = 2").unwrap();
        assert_eq!((strategy.version, strategy.ranking.phrase), (7, 2.0));
        assert_eq!(strategy.ranking.title, Strategy::built_in().ranking.title);
        assert_eq!(Strategy::parse(strategy.text()).unwrap().sha256(), strategy.sha256());
    }

    #[test]
    fn a_retired_value_is_passed_over() {
        let strategy = Strategy::parse("[answering]\nfragment_relevance = 2.0\nvoices = 3").unwrap();
        assert_eq!(strategy.answering.voices, 3);
    }

    #[test]
    fn mistakes_are_named() {
        let problem = |text| Strategy::parse(text).unwrap_err();
        assert!(problem("[ranking]\nphrse = 1").contains("`ranking.phrse`; did you mean `phrase`"));
        assert!(problem("[ranking]\nphrase = nan").contains("`ranking.phrase` must be a number"));
        assert!(problem("[ranking]\nphrase = 'x'").contains("ranking.phrase"));
        assert!(problem("format = 2").contains("upgrade"));
    }
}
