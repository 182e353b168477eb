//! The model's part of a plan: the topics of the report, and a search for each.

use serde::{Deserialize, Serialize};

use super::plan::Plan;
use crate::config::Model;
use crate::domain::schema::{list, object, text};
use crate::domain::{Outcome, fill, folded};
use crate::engine::Job;
use crate::gateway::{Context, LlmRequest};
use crate::playbooks::writing::instruction;
use crate::verify;

const MAX_TOKENS: u64 = 500;
const LONGEST: usize = 160;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Topic {
    pub question: String,
    pub query: String,
}

#[derive(Deserialize)]
struct Outline {
    sub_questions: Vec<Topic>,
}

pub async fn outline(job: &Job, context: &Context, model: &Model, plan: &Plan) -> Outcome<Vec<Topic>> {
    let strategy = &job.settings.strategy;
    let most = strategy.effort(job.settings.depth).sub_questions;
    let asked = plan.follows.iter().fold(plan.question.text.clone(), |question, earlier| {
        format!("{question}\n(It follows on from: {earlier})")
    });
    let errand = LlmRequest {
        purpose: "Planning",
        system: instruction(&fill(&strategy.writing.plan, &[("n", &most)]), plan.lang, job.today()),
        schema: object(&[("sub_questions", list(object(&[("question", text()), ("query", text())])))]),
        max_tokens: MAX_TOKENS,
        pack: &|_| asked.clone(),
    };
    let Outline { sub_questions } = context.ask_model(model, errand).await?;
    // A topic becomes a heading, so it must assert nothing, and bring no link or figure of its own.
    let (given, mut seen) = (format!("{asked}\n{}", job.today()), std::collections::HashSet::new());
    let is_sound = |Topic { question, query }: &Topic| {
        [question, query]
            .iter()
            .all(|text| text.contains(char::is_alphabetic) && text.chars().count() <= LONGEST)
            && !verify::has_own_link(question, &given)
            && !verify::verify(
                &verify::with_double_quotes(&verify::without_labels(question)),
                &given,
                None,
                &strategy.judging,
            )
            .is_false
            && question.ends_with(['?', '？'])
            && seen.insert(folded(question))
    };
    let plain = |text: &str| verify::plain_sentence(text, &[]).text;
    Ok(sub_questions
        .iter()
        .map(|topic| Topic { question: plain(&topic.question), query: plain(&topic.query) })
        .filter(is_sound)
        .take(most)
        .collect())
}
