//! The second hop on the web: searches for the thing that the best passage names.

use super::gathered::Gathered;
use super::plan::Plan;
use crate::domain::{Outcome, SearchQuery};
use crate::engine::{Job, StepResult, StepSpec};
use crate::gateway::Context;
use crate::playbooks::web;
use crate::retrieve::{Corpus, Ranked};

pub const STEP: &str = "hop";

pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let plan: Plan = job.input()?;
    let gathered = Gathered::from(&job)?;
    let (strategy, question) = (job.settings.strategy.clone(), plan.question.clone());
    let look = move |cancelled: crate::gateway::Cancelled<'_>| {
        let corpus = Corpus::new(&gathered.sources, cancelled);
        let ranked = Ranked::new(&corpus, &question, &gathered.stats, &strategy.ranking);
        let least = strategy.answering.hop_gain;
        let keywords = ranked.next_search(least)?;
        let has_hopped = ranked.candidates.first().and_then(|best| ranked.hop(best, least)).is_some();
        if has_hopped { None } else { Some(keywords) }
    };
    let usual = plan.sub_questions.iter().flat_map(|sub| &sub.queries).next();
    let Some((keywords, usual)) = context.compute(look).await?.zip(usual) else {
        return Ok(StepResult::new("There is nothing to look up next", (), Vec::new()));
    };
    let query = SearchQuery { text: keywords.join(" "), keywords, angle: None, ..usual.clone() };
    let note = format!("Following up: {}", query.text);
    let mut next = vec![StepSpec { phase: "read".to_owned(), ..web::search_step(STEP, &[query]) }];
    let pages = job.settings.strategy.answering.hop_pages;
    next.push(web::read_step("read/hop", "read", &next, pages, &web::tried(&job)?));
    Ok(StepResult { next, ..StepResult::new(note, (), Vec::new()) })
}
