//! Retrieval with a fake scorer. The texts are synthetic.

use super::corpus::tests::corpus;
use super::*;
use crate::domain::{Embedding, ModelFamily};
use crate::text::scorers::{Inference, Judgement, Scorer, Span};

/// It knows a few meanings, each with its words. Two texts are related as far as they share meanings.
struct Thesaurus {
    is_broken: bool,
}

fn meanings(text: &str) -> Vec<f32> {
    let groups = [&["quit", "resign"][..], &["dog", "pet", "animal"], &["port"], &["log"]];
    groups
        .iter()
        .map(|words| f32::from(words.iter().any(|word| text.to_lowercase().contains(word))))
        .collect()
}

impl Inference for Thesaurus {
    fn judge(&self, _: &str, _: &str) -> Option<Judgement> {
        None
    }
}

impl Scorer for Thesaurus {
    fn embed(&self, _: ModelFamily, text: &str) -> Option<Embedding> {
        (!self.is_broken).then(|| Embedding::new(&meanings(text)))
    }

    fn relevance(&self, family: ModelFamily, question: &str, passage: &str) -> Option<f32> {
        Some(16.0 * self.embed(family, question)?.similarity(&self.embed(family, passage)?) - 10.0)
    }

    fn span(&self, _: &str, _: &str) -> Option<Span> {
        None
    }

    fn fault(&self) -> Option<String> {
        None
    }
}

fn best(question: &Question, texts: &[&str], scorer: Option<Thesaurus>) -> Option<String> {
    let (corpus, strategy) = (corpus(texts), Strategy::built_in());
    let models =
        scorer.as_ref().map(|scorer| Models { scorer, family: ModelFamily::English, cancelled: &|| false });
    let ranked = retrieve(&corpus, question, &FolderSearch::default(), &strategy, models.as_ref());
    ranked.candidates.first().map(|best| corpus.sentence(best).to_owned())
}

fn asking(text: &str) -> Question {
    Question::new(text, None, 2026)
}

#[test]
fn what_the_models_find_needs_no_word_of_the_question() {
    let texts = ["Tenants keep the stairs clean.", "Animals are forbidden in the building."];
    let question = asking("Can I keep a dog?");
    assert_eq!(best(&question, &texts, Some(Thesaurus { is_broken: false })).unwrap(), texts[1]);
    // A model that fails leaves the order of the keywords.
    for scorer in [None, Some(Thesaurus { is_broken: true })] {
        assert_eq!(best(&question, &texts, scorer).unwrap(), texts[0]);
    }
}

#[test]
fn a_follow_up_is_about_the_earlier_subject() {
    let texts = ["To change the log, edit the other file.", "To change the port, edit the main file."];
    let mut question = asking("How do I change it?");
    question.follow_all(&["Which port does it listen on?".to_owned()], None, 2026);
    for scorer in [None, Some(Thesaurus { is_broken: false })] {
        assert_eq!(best(&question, &texts, scorer).unwrap(), texts[1]);
    }
}

#[test]
fn code_and_text_without_punctuation_are_found() {
    let talk = format!(
        "{}and then the lighthouse keeper rowed home {}",
        "so we went on ".repeat(150),
        "and so on ".repeat(150)
    );
    let texts = ["# Setup\nThe server is small.\n> vacuumdb --analyze", &talk];
    assert_eq!(best(&asking("vacuumdb"), &texts, None).unwrap(), "vacuumdb --analyze");
    let found = best(&asking("Where did the lighthouse keeper row?"), &texts, None).unwrap();
    assert!(found.contains("rowed home") && found.len() <= 1_000);
}

#[test]
fn instructions_after_a_question_count_for_less_and_a_fiscal_year_is_a_year() {
    let question =
        Question::new("What were the ferry's FY2021 fuel costs? Give the answer in euros.", None, 2026);
    assert_eq!(question.asked, "What were the ferry's 2021 fuel costs?");
    assert!(question.topic().contains(&"2021".to_owned()) && !question.topic().contains(&"euros".to_owned()));
}
