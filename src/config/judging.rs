//! The thresholds for comparing and verifying statements.

use serde::Deserialize;

/// Shares and probabilities lie between 0 and 1. The strategy file explains each value.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Judging {
    pub same_figure: f32,
    pub same_statement: f32,
    pub on_question: f32,
    pub relevant: f32,
    pub one_way: f32,
    pub relevant_with_amount: f32,
    pub contradiction: f32,
    pub contradiction_back: f32,
    pub same_event: f32,
    pub same_amount: f32,
    pub agreement: f32,
    pub passages: usize,
    pub premise_bytes: usize,
    pub repeated_word: f32,
    pub missing_names: f32,
    pub entailment: f32,
    pub long_claim_words: usize,
    pub long_entailment: f32,
    pub long_contradiction: f32,
    pub whole_source_bytes: usize,
    pub judge_own_writing: bool,
    /// The prompt of the second judge.
    pub second_opinion: String,
    pub least_wording: f32,
    pub refutation: f32,
}
