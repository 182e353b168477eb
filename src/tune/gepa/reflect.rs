//! Has a model rewrite one of a strategy's texts, and refuses a rewriting that cheats or only grows.

use std::collections::BTreeSet;

use serde::Deserialize;
use toml::Value;

use super::candidate::Candidate;
use super::lessons::Lesson;
use crate::config::Model;
use crate::domain::schema;
use crate::gateway::{Context, LlmRequest};
use crate::tune::grade::has_any;

const PROMPT: &str = "You improve one text in a research agent's strategy. You are shown the text, and cases in which the agent failed. \
    Rewrite the text so that it would do better on other questions too. Name nothing from the cases. Keep every {placeholder}, and make it no longer.";
/// Over the text with which the run began, not its parent's, so that growth cannot add up.
const MOST_GROWTH: f64 = 1.25;
const SPARE_BYTES: f64 = 40.;
const CASES: usize = 4;

#[derive(Deserialize)]
struct Proposal {
    text: String,
}

pub struct Reflector {
    pub context: Context,
    pub model: Model,
    /// Those of every task.
    pub answers: Vec<String>,
}

/// A list of queries is shown one on each line.
fn as_text(value: &Value) -> String {
    value.as_array().map_or(value.as_str().unwrap_or_default().to_owned(), |lines| {
        lines.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("\n")
    })
}

fn placeholders(text: &str) -> BTreeSet<&str> {
    text.split('{').skip(1).map(|rest| rest.split('}').next().unwrap_or_default()).collect()
}

impl Reflector {
    /// The child, or why there is none.
    pub async fn rewrite(
        &self,
        start: &Candidate,
        parent: &Candidate,
        path: String,
        lessons: &[&Lesson],
    ) -> Result<Candidate, String> {
        let (old, first) = parent.get(&path).zip(start.get(&path)).ok_or("there is no such text")?;
        let cases: String = lessons
            .iter()
            .take(CASES)
            .map(|lesson| {
                format!(
                    "\nQuestion: {}\nWhat went wrong: {}\nThe report began: {}\n",
                    lesson.question, lesson.check, lesson.got
                )
            })
            .collect();
        let user = format!(
            "The text is {}:\n{}\n\nCases:{cases}",
            if old.is_array() { "templates of search queries, one on each line" } else { "a prompt" },
            as_text(old)
        );
        let errand = LlmRequest {
            purpose: "reflection",
            system: PROMPT.to_owned(),
            schema: schema::object(&[("text", schema::text())]),
            max_tokens: 400,
            pack: &|room| user[..user.floor_char_boundary(room)].to_owned(),
        };
        let Proposal { text } = self
            .context
            .ask_model(&self.model, errand)
            .await
            .map_err(|failure| format!("{} failed: {failure}", self.model.label))?;
        check(text.trim(), &as_text(first), old.is_array(), &self.answers)?;
        let new = if old.is_array() {
            text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().into()
        } else {
            text.trim().into()
        };
        parent
            .with(vec![(path, new)], &format!("{}, by reflection", lessons[0].check))
            .ok_or("it changes nothing".to_owned())
    }
}

fn check(text: &str, first: &str, is_queries: bool, answers: &[String]) -> Result<(), &'static str> {
    let is_new = |answer: &&String| !has_any(first, std::slice::from_ref(answer));
    match () {
        () if text.len() as f64 > first.len() as f64 * MOST_GROWTH + SPARE_BYTES => {
            Err("it makes the text longer")
        }
        () if text.len() * 4 < first.len() => Err("it has next to no text"),
        () if placeholders(text) != placeholders(first)
            || (is_queries && text.lines().any(|line| !line.trim().is_empty() && !line.contains('{'))) =>
        {
            Err("it loses or invents a placeholder")
        }
        () if has_any(text, &answers.iter().filter(is_new).cloned().collect::<Vec<_>>()) => {
            Err("it holds a task's answer")
        }
        () => Ok(()),
    }
}

#[test]
fn a_rewriting_may_not_cheat_grow_or_break_a_template() {
    let judged =
        |text: &str| check(text, "{topic} history", true, &["Odoacer".into(), "history".into()]).is_ok();
    assert!(judged("{topic} history timeline"));
    assert!(
        !["{topic} odoacer", "rome history", "{topic} {secret}", "", &"{topic} more ".repeat(9)]
            .into_iter()
            .any(judged)
    );
}
