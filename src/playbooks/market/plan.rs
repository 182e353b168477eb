//! Turns the idea into industries, search terms and queries: by rules, and then with the model's advice.

use chrono::Datelike;
use serde::{Deserialize, Serialize};

use super::Market;
use crate::config::Model;
use crate::domain::schema::{list, object, text};
use crate::domain::{Failure, Industry, Lang, Outcome, fill, shorten};
use crate::engine::Job;
use crate::gateway::{Context, LlmRequest};
use crate::playbooks::writing::instruction;
use crate::retrieve::Question;
use crate::verify;

const MAX_TOKENS: u64 = 400;

#[derive(Debug, Serialize, Deserialize)]
pub struct Plan {
    pub market: Market,
    pub idea: Question,
    pub lang: Lang,
    pub industry: Option<Industry>,
    /// The industry of its customers, if they are businesses.
    pub buyers: Option<Industry>,
    /// Whether it is for some people or businesses only, whom a population does not count.
    pub has_audience: bool,
    pub terms: Vec<String>,
    /// The searches for complaints, competitors and risks, in that order.
    pub queries: [String; 3],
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

impl Plan {
    pub fn new(market: Market, job: &Job) -> Self {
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
            // The buyers must be named as businesses: "coffee lovers" must not match the coffee shops' industry.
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

    pub async fn improve(&mut self, job: &Job, context: &Context, model: &Model) -> Outcome<()> {
        let asked = match &self.market.place {
            Some(place) => format!("{}\nPlace: {}", self.idea.text, place.name),
            None => self.idea.text.clone(),
        };
        let members = [
            ("industry", text()),
            ("customer_industry", text()),
            ("terms", list(text())),
            ("complaints", text()),
            ("competitors", text()),
            ("risks", text()),
        ];
        let system = instruction(&job.settings.strategy.writing.market_plan, self.lang, job.today());
        let request = LlmRequest {
            purpose: "Planning",
            system,
            schema: object(&members),
            max_tokens: MAX_TOKENS,
            pack: &|_| asked.clone(),
        };
        let advice: Advice = context.ask_model(model, request).await?;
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
        for (query, advised) in advised {
            if is_sound(&advised, 160) {
                *query = advised;
            }
        }
        Ok(())
    }
}
