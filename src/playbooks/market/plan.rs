//! From the idea to industries, search terms and queries, and from those to the mission's steps.

use chrono::Datelike;
use serde::{Deserialize, Serialize};

use super::data::{self, Wanted};
use super::{Market, WORDING, brief, rivals};
use crate::config::Model;
use crate::domain::schema::{list, object, text};
use crate::domain::{Failure, Industry, Lang, Outcome, fill, shorten};
use crate::engine::{Job, StepResult, StepSpec};
use crate::gateway::{Context, LlmRequest};
use crate::playbooks::ask::given;
use crate::playbooks::web;
use crate::playbooks::writing::instruction;
use crate::retrieve::Question;
use crate::verify;

pub const STEP: &str = "market-plan";
/// In the order of their queries.
const ANGLES: [&str; 3] = ["complaints", "competitors", "risks"];
const MAX_TOKENS: u64 = 400;

#[derive(Debug, Serialize, Deserialize)]
pub struct Plan {
    pub market: Market,
    pub idea: Question,
    pub lang: Lang,
    pub industry: Option<Industry>,
    /// That of its customers, if they are businesses.
    pub buyers: Option<Industry>,
    /// Whether it is for some people or businesses only, whom a population does not count.
    pub has_audience: bool,
    terms: Vec<String>,
    queries: [String; 3],
    pub model_failure: Option<Failure>,
}

#[derive(Deserialize)]
struct Advice {
    industry: String,
    customer_industry: String,
    terms: Vec<String>,
    complaints: String,
    competitors: String,
    risks: String,
}

pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let mut plan = Plan::new(job.input()?, &job);
    if let Some(model) = job.settings.model() {
        context.narrate(format!("Model: {}", model.label)).await;
        plan.model_failure = plan.improve(&job, &context, &model).await.err();
    }
    let note = format!("Planned a brief\n{}", plan.queries.join("\n"));
    Ok(StepResult { next: plan.steps(&job), ..StepResult::new(note, (), Vec::new()) })
}

impl Plan {
    fn new(market: Market, job: &Job) -> Self {
        let idea = Question::new(&market.ask.question, job.settings.lang, job.today().year());
        let lang = job.settings.lang.unwrap_or(idea.lang);
        let (words, lower) = (job.settings.strategy.market(lang), idea.text.to_lowercase());
        // "Booking software for dentists" sells software, and counts dentists.
        let (product, buyers) = lower.split_once(&format!(" {} ", words.sold_to)).unwrap_or((&lower, ""));
        let place = market.place.as_ref().map(|place| place.name.clone()).unwrap_or_default();
        let query =
            |template: &String| shorten(&fill(template, &[("idea", &idea.text), ("place", &place)]), 200);
        let term = Question::new(product, Some(lang), job.today().year()).topic();
        Self {
            industry: market.industry.clone().or_else(|| Industry::find(product)),
            // "Coffee lovers" are no coffee shops.
            buyers: Industry::find(buyers).filter(|industry| {
                buyers.split(' ').take(4).any(|word| {
                    industry.name.split(' ').next_back().is_some_and(|head| {
                        word.starts_with(head.trim_end_matches('y')) && word.ends_with('s')
                    })
                })
            }),
            has_audience: !buyers.is_empty(),
            terms: vec![term[term.len().saturating_sub(3)..].join(" ")],
            queries: words.queries.each_ref().map(query),
            model_failure: None,
            market,
            lang,
            idea,
        }
    }

    async fn improve(&mut self, job: &Job, context: &Context, model: &Model) -> Outcome<()> {
        let asked = self
            .market
            .place
            .iter()
            .fold(self.idea.text.clone(), |idea, place| format!("{idea}\nPlace: {}", place.name));
        let members = [
            ("industry", text()),
            ("customer_industry", text()),
            ("terms", list(text())),
            ("complaints", text()),
            ("competitors", text()),
            ("risks", text()),
        ];
        let system = instruction(&job.settings.strategy.writing.market_plan, self.lang, job.today());
        let errand = LlmRequest {
            purpose: "Planning",
            system,
            schema: object(&members),
            max_tokens: MAX_TOKENS,
            pack: &|_| asked.clone(),
        };
        let advice: Advice = context.ask_model(model, errand).await?;
        // The model gives words. Codes are looked up here, so none is made up.
        let industry = |words: &str| Industry::find(words).filter(|_| !words.contains(char::is_numeric));
        self.industry = self.market.industry.clone().or(industry(&advice.industry)).or(self.industry.take());
        self.has_audience |= !advice.customer_industry.trim().is_empty();
        self.buyers = industry(&advice.customer_industry).or(self.buyers.take());
        let is_sound = |text: &String, most| {
            text.contains(char::is_alphabetic)
                && text.chars().count() <= most
                && !verify::has_own_link(text, &asked)
        };
        let terms: Vec<String> = advice.terms.into_iter().filter(|term| is_sound(term, 60)).take(3).collect();
        if !terms.is_empty() {
            self.terms = terms;
        }
        let advised = self.queries.iter_mut().zip([advice.complaints, advice.competitors, advice.risks]);
        advised.filter(|(_, advised)| is_sound(advised, 160)).for_each(|(query, advised)| *query = advised);
        Ok(())
    }

    fn steps(&self, job: &Job) -> Vec<StepSpec> {
        let (Market { ask, place, domains, .. }, settings, mut steps) =
            (&self.market, &job.settings, Vec::new());
        let query = |text: &str| web::query(text, self.lang, settings, job.today());
        if ask.web {
            let pages = settings.strategy.effort(settings.depth).pages.div_ceil(ANGLES.len());
            let name = place.as_ref().map(|place| place.name.as_str()).unwrap_or_default();
            let size = shorten(
                &WORDING.say(self.lang, "size_query", &[("idea", &self.idea.text), ("place", &name)]),
                200,
            );
            for (angle, text) in ANGLES.iter().zip(&self.queries).chain([(&"size", &size)]) {
                let search = web::search_step(angle, &[query(text)]);
                let read = match *angle {
                    "competitors" => {
                        StepSpec::new("read/competitors", rivals::STEP, "read", (&ask.urls, pages))
                    }
                    _ => web::read_step(&format!("read/{angle}"), "read", &[], pages, &[]),
                };
                let read = read.after([&search]).optional();
                steps.extend([search, read]);
            }
            let industries = self.industry.iter().chain(&self.buyers).cloned().collect();
            let wanted = [
                place.clone().map(|place| Wanted::Statistics(place, industries)),
                Some(Wanted::Trends(self.terms.clone(), place.clone())),
                (!domains.is_empty()).then(|| Wanted::Domains(domains.clone())),
                // `--search` names the only providers to use.
                (settings.search.is_empty() || settings.search.iter().any(|name| name == "hackernews"))
                    .then(|| Wanted::Comments(query(&self.terms[0]))),
            ];
            steps.extend(wanted.iter().flatten().map(|wanted| {
                StepSpec::new(format!("data/{}", wanted.name()), data::STEP, "data", (wanted, self.lang))
                    .optional()
            }));
        }
        if !ask.docs.is_empty() {
            steps.push(StepSpec::new(given::DOCUMENTS, given::DOCUMENTS, "read", (&ask.docs, &self.idea)));
        }
        if !ask.urls.is_empty() && !ask.web {
            steps.push(StepSpec::new("read/competitors", rivals::STEP, "read", (&ask.urls, 0)).optional());
        }
        steps.extend(
            ask.from
                .iter()
                .map(|id| StepSpec::new(format!("from/{id}"), given::EARLIER, "read", id).optional()),
        );
        steps.push(StepSpec::new("brief", brief::STEP, "report", self).after(&steps));
        steps
    }
}
