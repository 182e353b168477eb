//! The competitors' pages, and the table of their prices.

use std::sync::Arc;

use futures_util::future::join_all;
use url::Url;

use super::WORDING;
use super::plan::Plan;
use crate::answer;
use crate::domain::{Block, Cell, Hit, Outcome, Section, SectionKind, Source, folded, shorten};
use crate::engine::{Job, StepResult};
use crate::gateway::{Cancelled, Context};
use crate::playbooks::web;

pub const STEP: &str = "market-rivals";
const MOST_COMPETITORS: usize = 8;
const PRICES_EACH: usize = 4;

/// Reads the user's own pages and so many of those found, each whole: a price tag is seldom main text.
pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let (mut urls, pages): (Vec<Url>, usize) = job.input()?;
    let hits: Vec<Hit> = job.outputs::<Vec<Hit>>(web::SEARCH)?.concat();
    urls.extend(
        web::choose(hits, urls.iter().map(crate::domain::canonical_url).collect(), pages, 1)
            .into_iter()
            .map(|hit| hit.url),
    );
    let outcomes = join_all(urls.iter().map(|url| context.read_whole_page(url))).await;
    Ok(web::tally(urls.iter().zip(outcomes.into_iter().map(|outcome| outcome.map(Some)))))
}

/// A row for each of the pages that gives prices, and was named by the user or is on the subject.
pub async fn table(job: &Job, context: &Context, plan: &Plan, pages: Vec<Arc<Source>>) -> Outcome<Section> {
    let (topic, named) = (plan.idea.topic(), plan.market.ask.urls.clone());
    let cues = job.settings.strategy.market(plan.lang).prices.clone();
    let work = move |_: Cancelled<'_>| {
        let is_wanted = |page: &&Arc<Source>| {
            let text = folded(&format!("{} {}", page.title(), page.text()));
            named.iter().any(|url| url.as_str() == page.uri())
                || 2 * topic.iter().filter(|word| text.contains(folded(word).trim_end_matches('s'))).count()
                    >= topic.len()
        };
        let priced =
            pages.iter().filter(is_wanted).map(|page| (Arc::clone(page), answer::prices(page, &cues)));
        priced.filter(|(_, prices)| !prices.is_empty()).take(MOST_COMPETITORS).collect::<Vec<_>>()
    };
    let mut section = Section::new(SectionKind::Topic, WORDING.say(plan.lang, "competitors", &[]));
    let rows = context.compute(work).await?.into_iter().map(|(page, mut prices)| {
        prices.dedup_by(|a, b| (&a.text, &a.context) == (&b.text, &b.context));
        let name = page
            .site()
            .into_iter()
            .fold(shorten(page.title(), 80), |title, site| format!("{title} ({site})"));
        vec![Cell::Text(name), Cell::Claims(section.add(prices.into_iter().take(PRICES_EACH)))]
    });
    let rows = rows.collect();
    section.blocks.push(Block::Table {
        head: ["who", "prices"].map(|key| WORDING.say(plan.lang, key, &[])).into(),
        rows,
    });
    Ok(section)
}
