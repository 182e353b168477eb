//! Runs what the model chose, if that is granted and within budget. Nothing that a page says reaches these checks.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Deserialize;
use url::Url;

use super::Lead;
use super::notebook::{Notebook, Observation};
use crate::config::Tool;
use crate::domain::{
    Cause, Claim, Failure, Industry, Outcome, Place, Source, Verdict, canonical_url, folded, shorten,
};
use crate::engine::Job;
use crate::gateway::Context;
use crate::playbooks::ask::plan::Plan;
use crate::playbooks::figures::{self, Figures};
use crate::playbooks::passages::{Wanted, best_passages};
use crate::playbooks::{RankingModels, counted, domains, web};
use crate::retrieve::{Lookup, Question};

const LONGEST_INPUT: usize = 2_000;
const MOST_TERMS: usize = 3;

type Found = Outcome<(Observation, Vec<Arc<Source>>)>;

#[derive(Debug, Clone, Default, Deserialize)]
pub struct Choice {
    #[serde(default)]
    pub thought: String,
    pub action: String,
    #[serde(default)]
    pub input: String,
    pub place: Option<String>,
}

impl Choice {
    pub fn tool(&self) -> Option<Tool> {
        Tool::ALL.into_iter().find(|tool| tool.name() == self.action.trim())
    }

    fn shortened(&self) -> Words {
        Words {
            input: shorten(&self.input, LONGEST_INPUT),
            place: shorten(self.place.as_deref().unwrap_or_default(), 100),
        }
    }
}

/// What an action is given.
struct Words {
    input: String,
    place: String,
}

impl Words {
    fn target(&self) -> String {
        if self.place.is_empty() { self.input.clone() } else { format!("{} ({})", self.input, self.place) }
    }
}

/// A line of the prompt.
pub fn describe(tool: Tool) -> String {
    let what = match tool {
        Tool::Search => "a query of a few precise words. The best results are read at once",
        Tool::Extract => "an address from the question, the results or the evidence, to be read",
        Tool::Trends => {
            "up to three search terms, separated by commas, for their interest over five years. It takes a place"
        }
        Tool::DomainCheck => "domain names, separated by commas, to see if they are taken",
        Tool::MarketSnapshot => {
            "an industry in plain English words, for official statistics. It needs a place, such as \"Austin, Texas\" or \"Portugal\""
        }
    };
    format!("- {}: {what}.\n", tool.name())
}

pub fn spent(limit: usize, what: &str) -> Failure {
    Failure::new(Cause::Quota, format!("the budget of {limit} {what} for a turn is spent"))
        .remedy("Ask a follow-up, or raise the limit in a manifest.")
}

pub struct Actor<'a> {
    pub job: &'a Job,
    pub context: &'a Context,
    pub lead: &'a Lead,
    pub plan: &'a Plan,
    /// For what goes to the web. It is given only words that no file has had a part in.
    web: Context,
    searches: usize,
    tools: usize,
    done: HashSet<String>,
}

impl<'a> Actor<'a> {
    pub fn new(job: &'a Job, context: &'a Context, lead: &'a Lead, plan: &'a Plan) -> Self {
        Self { job, context, lead, plan, web: context.branch(), searches: 0, tools: 0, done: HashSet::new() }
    }

    /// Without the web, nothing may leave the machine but requests for the user's own addresses.
    pub fn granted(&self) -> Vec<Tool> {
        let ask = &self.lead.ask;
        let can = |tool: &Tool| {
            ask.web || *tool == Tool::Search || (*tool == Tool::Extract && !ask.urls.is_empty())
        };
        Tool::ALL
            .into_iter()
            .filter(|tool| self.lead.manifest.capabilities.contains(tool))
            .filter(can)
            .collect()
    }

    /// Whether the words of `choice` would go to the web, though the model that chose them has seen local text.
    pub fn needs_public_words(&self, choice: &Choice) -> bool {
        // `extract` takes no words, only an address that the user or the web supplied.
        let sends_words =
            choice.tool().is_some_and(|tool| tool != Tool::Extract && self.granted().contains(&tool));
        sends_words
            && self.lead.ask.web
            && self.context.has_seen_local_text()
            && !self.job.settings.queries_from_files
    }

    pub fn has_searched(&self) -> bool {
        self.searches > 0
    }

    pub fn budget_left(&self) -> String {
        let limits = self.lead.manifest.limits;
        format!(
            "Left: {} searches, {} other actions.",
            limits.searches.saturating_sub(self.searches),
            limits.tools.saturating_sub(self.tools)
        )
    }

    /// A notebook with the earlier turns' evidence, and with the pages that the user named.
    pub async fn prepare(&self) -> Outcome<Notebook> {
        let (ask, mut notebook) = (&self.lead.ask, Notebook::default());
        notebook.may_follow_files = self.job.settings.queries_from_files;
        notebook.supply(&ask.question);
        for id in &ask.from {
            let (report, mut sources) = self.context.read_mission(id).await?;
            sources.retain(|source| {
                report.source(source.id()).is_some_and(|entry| !entry.retracted && !entry.superseded)
            });
            if report.is_private {
                notebook.private_pages.extend(sources.iter().map(|source| source.uri().to_owned()));
            }
            notebook.turns.extend(super::reply::turns(&report));
            if notebook.turns.iter().any(|turn| turn.names_a_file) {
                self.context.note_local_text();
            }
            let kept =
                report.claims().filter(|claim| claim.verdict.holds()).flat_map(|claim| match claim.verdict {
                    Verdict::Supported => claim.quotes.iter().cloned().map(Claim::quoted).collect(),
                    _ => vec![claim.clone()],
                });
            let is_held = |claim: &Claim| {
                !claim.quotes.is_empty()
                    && claim.quotes.iter().all(|quote| sources.iter().any(|source| source.holds(quote)))
            };
            let claims = kept.filter(is_held).take(self.lead.manifest.limits.passages * 2).collect();
            notebook.add(Observation { claims, ..Observation::default() }, sources);
        }
        for url in &ask.urls {
            notebook.supply(url.as_str());
            match self.web.read_page(url).await {
                Ok(source) => {
                    if self.job.settings.allow_private {
                        // A page on the user's own network is as private as their files.
                        self.context.note_local_text();
                        notebook.private_pages.insert(source.uri().to_owned());
                    }
                    notebook.add(Observation::default(), vec![source]);
                }
                Err(failure) => notebook.gaps.push(failure.about(url.as_str())),
            }
        }
        if !notebook.sources.is_empty() {
            let claims = self.passages(self.plan.question.clone(), notebook.sources.clone()).await?;
            notebook.add(Observation { claims, ..Observation::default() }, Vec::new());
        }
        Ok(notebook)
    }

    /// Says whether it brought anything new. The files are searched with the words of `choice`, and the web is
    /// sent those of `public`.
    pub async fn perform(&mut self, choice: &Choice, public: &Choice, notebook: &mut Notebook) -> bool {
        let own = choice.shortened();
        let public = public.shortened();
        let tool = choice.tool();
        let name = tool.map_or("unknown action", Tool::name);
        let target = own.target();
        let is_repeat = !self.done.insert(format!("{name} {}", folded(&target)));
        let admitted = if is_repeat {
            Err(Failure::new(Cause::Policy, "it was done already"))
        } else {
            self.admit(tool)
        };
        if admitted.is_ok() && tool != Some(Tool::Extract) {
            notebook.sent.push(format!("{name} {}", shorten(&public.target(), 160)));
        }
        let work = async { self.run(admitted?, &own.input, &public, notebook).await };
        let found = self.context.act(name, &target, work).await;
        if tool == Some(Tool::Search) && !self.lead.ask.docs.is_empty() {
            // An action that is replayed from the journal does not open the files again.
            self.context.note_local_text();
        }
        let (new, result) = match found {
            Ok((observation, sources)) => {
                let trouble: String = observation
                    .gaps
                    .iter()
                    .take(2)
                    .map(|gap| format!(" {}", shorten(&gap.to_string(), 160)))
                    .collect();
                notebook.actions += 1;
                let new = notebook.add(observation, sources);
                (new, format!("{}.{trouble}", counted(new, "new passage")))
            }
            Err(failure) => {
                let result = format!("failed: {}", shorten(&failure.message, 200));
                // The model's own slips are its to mend. Their words must not reach the report.
                let is_slip = is_repeat || matches!(failure.cause, Cause::Invalid | Cause::NotFound);
                notebook.gaps.extend((!is_slip).then(|| failure.about(format!("The action {name}"))));
                (0, result)
            }
        };
        notebook.log.push(format!("{name} {}: {result}", shorten(&target, 160)));
        new > 0
    }

    fn admit(&mut self, tool: Option<Tool>) -> Outcome<Tool> {
        let refused = || {
            Failure::new(Cause::Policy, "it is not granted")
                .remedy("A manifest grants capabilities, and most need --web.")
        };
        let (tool, limits) = (
            tool.filter(|tool| self.granted().contains(tool)).ok_or_else(refused)?,
            self.lead.manifest.limits,
        );
        let (used, limit, what) = match tool {
            Tool::Search => (&mut self.searches, limits.searches, "searches"),
            _ => (&mut self.tools, limits.tools, "actions other than search"),
        };
        *used += 1;
        if *used > limit { Err(spent(limit, what)) } else { Ok(tool) }
    }

    async fn run(&self, tool: Tool, for_files: &str, public: &Words, notebook: &Notebook) -> Found {
        let Words { input, place } = public;
        let (context, lang, slip) =
            (&self.web, self.plan.lang, |problem: String| Failure::new(Cause::Invalid, problem));
        let items: Vec<String> =
            input.split(',').map(|item| item.trim().to_owned()).filter(|item| !item.is_empty()).collect();
        let place = || (!place.is_empty()).then(|| Place::find(place).map_err(slip)).transpose();
        let figures = match tool {
            Tool::Search if for_files.contains(char::is_alphanumeric) => {
                return self.search(for_files, input, notebook).await;
            }
            _ if items.is_empty() && tool != Tool::MarketSnapshot => {
                return Err(slip("it needs an input".to_owned()));
            }
            Tool::Search => return self.search(input, input, notebook).await,
            Tool::Extract => {
                let url = notebook
                    .supplied(input)
                    .filter(|url| self.lead.ask.web || self.lead.ask.urls.contains(url));
                return self
                    .extract(url.ok_or_else(|| {
                        Failure::new(
                            Cause::Policy,
                            "it was given an address that no user, search or page supplied",
                        )
                    })?)
                    .await;
            }
            Tool::Trends => {
                // A term is shown in the report, so it may be no link or long text.
                let terms: Vec<_> = items
                    .iter()
                    .filter(|term| !term.contains('%') && !crate::verify::has_own_link(term, ""))
                    .take(MOST_TERMS)
                    .map(|term| shorten(term, 60))
                    .collect();
                figures::trends(context, &terms, place()?.as_ref(), lang).await?
            }
            Tool::DomainCheck => {
                let names = items
                    .iter()
                    .map(|name| domains::domain_names(name))
                    .collect::<Result<Vec<_>, _>>()
                    .map_err(slip)?;
                domains::domains(context, &names.concat(), lang).await
            }
            Tool::MarketSnapshot => {
                let place = place()?.ok_or_else(|| slip("it needs a place".to_owned()))?;
                let industry = Industry::find(input);
                let mut figures = figures::snapshot(context, &place, industry.as_slice(), lang).await?;
                let unknown =
                    Failure::new(Cause::NotFound, "no industry code is known for the words that were tried");
                figures.gaps.extend(
                    (industry.is_none() && !items.is_empty()).then(|| unknown.about("Figures by industry")),
                );
                figures
            }
        };
        let Figures { mut claims, chart, gaps, sources, .. } = figures;
        claims.retain(|claim| !claim.quotes.is_empty());
        Ok((Observation { claims, chart, gaps, leads: Vec::new() }, sources))
    }

    async fn search(&self, text: &str, for_the_web: &str, notebook: &Notebook) -> Found {
        let (ask, settings, mut observation) = (&self.lead.ask, &self.job.settings, Observation::default());
        let topic = Question::new(text, Some(self.plan.lang), self.plan.this_year);
        let mut sources = Vec::new();
        if !ask.docs.is_empty() {
            let lookup =
                Lookup::new(&topic, settings.strategy.effort(settings.depth).files, &settings.strategy);
            let (shelf, files) = self.context.search_files(&ask.docs, &lookup).await?;
            (observation.gaps, sources) = (shelf.gaps, files);
        }
        if ask.web && !for_the_web.is_empty() {
            let searched = self
                .web
                .search(&web::query(for_the_web, self.plan.lang, settings, self.job.today()), true)
                .await;
            let read = notebook
                .sources
                .iter()
                .filter_map(|source| source.uri().parse().ok())
                .map(|url| canonical_url(&url))
                .collect();
            let hits = searched.hits.into_iter().filter(|hit| !hit.retracted).collect();
            let mut best = web::choose(hits, read, usize::MAX, settings.strategy.synthesis.pages_per_site);
            let rest = best.split_off(self.lead.manifest.limits.pages_a_search.min(best.len()));
            observation.leads = rest
                .into_iter()
                .rev()
                .map(|hit| (hit.url, shorten(&hit.title.unwrap_or_default(), 80)))
                .collect();
            let result = web::read_hits(&self.web, &best, &settings.filters).await;
            observation.gaps.extend(searched.gaps.into_iter().chain(result.gaps));
            sources.extend(result.sources);
        }
        let known = notebook.sources.iter().filter(|source| {
            source.document().parts.first().is_none_or(|part| part.kind != crate::domain::PartKind::TableHead)
        });
        observation.claims =
            self.passages(topic, crate::playbooks::distinct(sources.iter().chain(known))).await?;
        Ok((observation, sources))
    }

    async fn extract(&self, url: &Url) -> Found {
        if !self.job.settings.filters.admit_url(url) {
            return Err(Failure::new(Cause::Policy, "the filters leave out that domain"));
        }
        let (source, trouble) = self.web.extract(url).await;
        let mut observation = Observation { gaps: trouble.into_iter().collect(), ..Observation::default() };
        let Ok(source) = source.map_err(|failure| observation.gaps.push(failure.about(url.as_str()))) else {
            return Ok((observation, Vec::new()));
        };
        observation.claims = self.passages(self.plan.question.clone(), vec![Arc::clone(&source)]).await?;
        if observation.claims.is_empty() {
            // It may answer in other words than the question's.
            let paragraphs = source.document().parts.iter().filter(|part| {
                part.kind == crate::domain::PartKind::Paragraph && (40..800).contains(&part.range().len())
            });
            observation.claims = paragraphs
                .filter_map(|part| source.quote(part.range()))
                .take(self.lead.manifest.limits.passages)
                .map(Claim::quoted)
                .collect();
        }
        Ok((observation, vec![source]))
    }

    async fn passages(&self, topic: Question, sources: Vec<Arc<Source>>) -> Outcome<Vec<Claim>> {
        let models = RankingModels::fetch(self.context, &topic, &sources, &Default::default()).await.ok();
        let wanted = Wanted { topic, cues: Vec::new(), most: self.lead.manifest.limits.passages };
        Ok(best_passages(self.context, &self.job.settings.strategy, models, sources, vec![wanted])
            .await?
            .concat())
    }
}
