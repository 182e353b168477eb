//! Turns the question into sub-questions and queries.

use chrono::{Datelike, NaiveDate};
use serde::{Deserialize, Serialize};

use super::Ask;
use crate::config::{Angle, Settings};
use crate::domain::brief::{MAX_LINE, MAX_PARTS};
use crate::domain::{Failure, Lang, SearchQuery, fill, shorten};
use crate::playbooks::web;
use crate::retrieve::Question;
use crate::retrieve::long_request::LongRequest;
use crate::retrieve::parts::Part;
use crate::retrieve::request::what_is_asked;
use crate::text::language;

const MOST_SUB_QUESTIONS: usize = 5;
/// Search services refuse a query that is much longer than this.
const LONGEST_QUERY: usize = 350;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Plan {
    /// What is asked, without the courtesies and instructions around it.
    pub question: Question,
    /// The request as it was typed, where that is more than the question.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    typed: Option<String>,
    /// Further questions, each a column of the table of sources.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<Question>,
    /// The earlier question whose subject this one took on.
    pub follows: Option<String>,
    /// The language of the searches and the report.
    pub lang: Lang,
    pub this_year: i32,
    pub sub_questions: Vec<SubQuestion>,
    /// The parts of a long request, or of the user's own plan. Each is then a sub-question, and is answered by itself.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part>,
    /// The parts beyond the limit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
    /// The sentences of a long request that say how to answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub constraints: Vec<String>,
    #[serde(default)]
    pub model_failure: Option<Failure>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SubQuestion {
    pub id: String,
    pub text: String,
    pub queries: Vec<SearchQuery>,
    /// These are tried in a second round, if the first leaves the sub-question unanswered.
    pub spare_queries: Vec<SearchQuery>,
    pub cues: Vec<String>,
    pub is_facet: bool,
    pub side: bool,
    pub affirmative: bool,
}

impl Plan {
    pub fn new(ask: &Ask, settings: &Settings, today: NaiveDate) -> Self {
        let read = |typed: &String| {
            let lang = language::detect(typed, settings.lang.unwrap_or(Lang::EN));
            Question::new(&what_is_asked(typed, lang), Some(lang), today.year())
        };
        let typed = shorten(&ask.question, usize::MAX);
        let given = ask.plan.as_ref().map(|brief| brief.parts.as_slice()).unwrap_or_default();
        let mut question = read(if let [only] = given { &only.question } else { &typed });
        let follows = question.follow_all(&ask.follows, settings.lang, today.year());
        let lang = settings.lang.unwrap_or(question.lang);
        let strategy = &settings.strategy;
        let angles = strategy.angles(lang).or(strategy.angles(Lang::EN)).unwrap_or_default();
        let fits = |angle: &&Angle| {
            (angle.kinds.is_empty() || angle.kinds.contains(&question.kind))
                && (angle.when.is_empty() || question.mentions(&angle.when))
        };
        let planner = Planner { question: &question, leans: follows.is_some(), lang, settings, today };
        let mut sub_questions: Vec<SubQuestion> =
            angles.iter().filter(fits).flat_map(|angle| planner.expand(angle)).collect();
        // Whatever the effort, no facet that the user named is left out, nor the question as asked.
        let wanted = strategy.effort(settings.depth).sub_questions.max(question.facets.len() + 1);
        sub_questions.truncate(wanted.min(MOST_SUB_QUESTIONS));
        let mut request = LongRequest::read(&ask.question, question.lang, today.year());
        if ask.plan.is_some() || settings.per_source {
            request.parts = if given.len() > 1 {
                given.iter().map(|part| part.question.clone()).collect()
            } else {
                Vec::new()
            };
        }
        let left_out = request.parts.split_off(request.parts.len().min(MAX_PARTS));
        let part = |text: &String| request.part(&shorten(text, MAX_LINE), question.lang, today.year());
        let parts: Vec<Part> = request.parts.iter().map(part).collect();
        if !parts.is_empty() {
            sub_questions =
                parts.iter().enumerate().map(|(place, part)| planner.of_part(place, part)).collect();
        }
        Self {
            typed: (question.text != typed).then_some(typed),
            parts,
            left_out,
            constraints: request.constraints,
            columns: ask.columns.iter().map(read).collect(),
            question,
            follows,
            lang,
            this_year: today.year(),
            sub_questions,
            model_failure: None,
        }
    }

    pub fn as_typed(&self) -> &str {
        self.typed.as_ref().unwrap_or(&self.question.text)
    }

    /// The plan for a part of the question, or for one cell of a table. It has no findings.
    pub(super) fn for_part(&self, question: Question) -> Self {
        Self {
            question,
            typed: None,
            columns: Vec::new(),
            sub_questions: Vec::new(),
            parts: Vec::new(),
            ..self.clone()
        }
    }
}

/// The id of the sub-question for the part at `place`.
pub fn part_id(place: usize) -> String {
    format!("part-{}", place + 1)
}

struct Planner<'a> {
    question: &'a Question,
    leans: bool,
    lang: Lang,
    settings: &'a Settings,
    today: NaiveDate,
}

impl Planner<'_> {
    fn expand(&self, angle: &Angle) -> Vec<SubQuestion> {
        if !angle.question.contains("{facet}") {
            return vec![self.sub_question(angle, angle.id.clone(), None)];
        }
        let facets = self.question.facets.iter().zip(1..);
        facets.map(|(facet, n)| self.sub_question(angle, format!("{}-{n}", angle.id), Some(facet))).collect()
    }

    fn of_part(&self, place: usize, part: &Part) -> SubQuestion {
        let query =
            |text: &str| web::query(&shorten(text, LONGEST_QUERY), self.lang, self.settings, self.today);
        let keywords: Vec<&str> = part.question.words.iter().map(|word| word.text.as_str()).collect();
        SubQuestion {
            id: part_id(place),
            text: part.title.clone(),
            queries: vec![query(&part.question.asked)],
            spare_queries: vec![query(&keywords.join(" "))],
            cues: Vec::new(),
            is_facet: false,
            side: false,
            affirmative: false,
        }
    }

    fn sub_question(&self, angle: &Angle, id: String, facet: Option<&String>) -> SubQuestion {
        let mut queries: Vec<_> = angle.queries.iter().map(|template| self.query(template, facet)).collect();
        let first_round = self.settings.strategy.effort(self.settings.depth).queries.clamp(1, queries.len());
        SubQuestion {
            id,
            text: fill(&angle.question, &[("facet", &facet.cloned().unwrap_or_default())]),
            spare_queries: queries.split_off(first_round),
            queries,
            cues: facet.into_iter().chain(&angle.cues).cloned().collect(),
            is_facet: facet.is_some(),
            side: angle.side,
            affirmative: angle.affirmative,
        }
    }

    fn query(&self, template: &str, facet: Option<&String>) -> SearchQuery {
        let mut keywords = self.question.topic();
        // A search for one of the things compared leaves the others out.
        let facets = self.question.facets.join(" ").to_lowercase();
        keywords.retain(|word| facet.is_none() || !facets.split(' ').any(|part| part == word));
        let facet = facet.cloned().unwrap_or_default();
        let topic = keywords.join(" ");
        // A follow-up's own words would not tell a search engine what "it" is.
        let question = if self.leans {
            &topic
        } else if self.question.text.chars().count() > LONGEST_QUERY {
            &self.question.asked
        } else {
            &self.question.text
        };
        let text = fill(
            template,
            &[("question", question), ("topic", &topic), ("facet", &facet), ("year", &self.today.year())],
        );
        keywords.truncate(web::MOST_KEYWORDS);
        let angle = fill(template, &[("question", &""), ("topic", &""), ("facet", &facet), ("year", &"")]);
        let angle = angle.split_whitespace().next().map(str::to_owned);
        keywords.extend(angle.clone());
        SearchQuery {
            angle: angle.filter(|_| facet.is_empty()),
            text: shorten(&text, LONGEST_QUERY),
            keywords,
            lang: self.lang,
            filters: self.settings.filters.clone(),
            limit: self.settings.strategy.effort(self.settings.depth).hits,
            today: self.today,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Depth;

    fn plan(question: &str, depth: Depth) -> Plan {
        let ask = Ask { question: question.to_owned(), ..Ask::default() };
        Plan::new(&ask, &Settings { depth, ..Settings::default() }, "2026-06-30".parse().unwrap())
    }

    fn ids(question: &str) -> Vec<String> {
        plan(question, Depth::Standard).sub_questions.into_iter().map(|sub| sub.id).collect()
    }

    #[test]
    fn every_kind_gets_three_to_five_different_sub_questions() {
        let questions = [
            "How long is the bridge?",
            "Can cats swim?",
            "Is tea good for you?",
            "Tea vs coffee",
            "Why did Rome fall?",
            "Will it rain in 2040?",
            "How do I brew tea?",
            "The fall of Rome (economic, military, political, religious)",
            "¿Cuánto mide el puente?",
            "¿Es bueno el té?",
            "¿Por qué cayó Roma?",
            "¿Cómo puedo hacer té?",
            "Wie lang ist die Brücke?",
            "大桥有多长？",
        ];
        for question in questions {
            for (depth, least) in [(Depth::Quick, 3), (Depth::Standard, 4), (Depth::Deep, 5)] {
                let subs = plan(question, depth).sub_questions;
                let queries: std::collections::HashSet<_> =
                    subs.iter().map(|sub| &sub.queries[0].text).collect();
                assert!((least..=5).contains(&subs.len()), "{question} {depth:?}");
                assert!(
                    queries.len() >= 3 && queries.iter().all(|query| !query.contains('{')),
                    "{question}: {queries:?}"
                );
            }
        }
    }

    #[test]
    fn a_contested_question_is_searched_from_both_sides() {
        assert_eq!(ids("Is coffee good or bad for the heart?")[..2], ["benefits", "harms"]);
        assert_eq!(ids("¿Es bueno el café para el corazón?")[..2], ["benefits", "harms"]);
        assert_eq!(ids("Did a meteor end the ice age?")[..2], ["evidence", "doubts"]);
    }
}
