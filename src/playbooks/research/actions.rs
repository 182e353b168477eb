//! Runs what the model chose, if that is granted and within budget. Nothing that a page says reaches these checks.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Deserialize;

use super::allowance::{Allowance, spent};
use super::notebook::{Lead, Notebook, Observation};
use super::notes::{self, Note, Wanted};
use super::state::{Assignment, Track};
use super::{Research, market_tools};
use crate::config::{Manifest, Tool};
use crate::domain::{
    Cause, Failure, FolderSearch, Outcome, PartKind, Source, canonical_url, folded, shorten,
};
use crate::engine::Job;
use crate::gateway::Context;
use crate::playbooks::{counted, distinct, web, web_steps};
use crate::retrieve::{Lookup, Question};

const LONGEST_INPUT: usize = 2_000;
const MOST_HEADINGS: usize = 50;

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

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Action {
    /// Looks into a source that was read. It needs no grant, since it asks nobody.
    Open,
    Tool(Tool),
}

impl Action {
    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Tool(tool) => tool.name(),
        }
    }

    /// A line of the prompt.
    pub fn described(self) -> String {
        let what = match self {
            Self::Open => {
                "a source's id, as in S2, for its headings; or its id and a heading, as in \"S2 Methods\", to read that"
            }
            Self::Tool(Tool::Search) => "a query of a few precise words. The best results are read at once",
            Self::Tool(Tool::Extract) => "an address from the request, the results or the links, to be read",
            Self::Tool(Tool::Trends) => {
                "up to three search terms, separated by commas, for their interest over five years. It takes a place"
            }
            Self::Tool(Tool::DomainCheck) => "domain names, separated by commas, to see if they are taken",
            Self::Tool(Tool::MarketSnapshot) => {
                "an industry in plain English words, for official statistics. It needs a place, such as \"Austin, Texas\" or \"Portugal\""
            }
        };
        format!("- {}: {what}.\n", self.name())
    }
}

pub struct Actor<'a> {
    pub job: &'a Job,
    pub context: &'a Context,
    pub assignment: &'a Assignment,
    /// The question of the part that is being researched.
    pub question: &'a str,
    /// A lead has its own manifest. For `ask`, it is one that grants searching and reading.
    pub manifest: Manifest,
    pub used: Allowance,
    pub searched: Vec<String>,
    /// How many actions were run.
    pub performed: usize,
    done: HashSet<String>,
}

impl<'a> Actor<'a> {
    pub fn new(job: &'a Job, context: &'a Context, assignment: &'a Assignment) -> Outcome<Self> {
        let research = &assignment.round.research;
        let invalid = |why: String| Failure::new(Cause::Invalid, why);
        let part = research
            .brief
            .parts
            .get(assignment.part)
            .ok_or_else(|| invalid("there is no such part".to_owned()))?;
        let mut manifest = match &research.manifest {
            Some(own) => own.clone(),
            None => Manifest {
                capabilities: vec![Tool::Search, Tool::Extract],
                ..Manifest::read(None).map_err(|error| invalid(error.to_string()))?
            },
        };
        if research.manifest.is_none() {
            manifest.limits.passages = job.settings.research_effort().passages;
        }
        Ok(Self {
            job,
            context,
            assignment,
            question: &part.question,
            manifest,
            used: Allowance::default(),
            searched: Vec::new(),
            performed: 0,
            done: HashSet::new(),
        })
    }

    fn research(&self) -> &'a Research {
        &self.assignment.round.research
    }

    pub fn is_lead(&self) -> bool {
        self.research().manifest.is_some()
    }

    fn searches_files(&self) -> bool {
        self.assignment.round.track != Track::Web && !self.research().ask.docs.is_empty()
    }

    /// The actions that the model may choose. On the user's own text it may only search and open, so that nothing
    /// leaves the machine.
    pub fn granted(&self) -> Vec<Action> {
        let can = |tool: &Tool| self.assignment.round.track != Track::Own || *tool == Tool::Search;
        let tools =
            Tool::ALL.into_iter().filter(|tool| self.manifest.capabilities.contains(tool)).filter(can);
        tools.map(Action::Tool).chain([Action::Open]).collect()
    }

    pub fn budget_left(&self) -> String {
        let left = self.assignment.allowance.without(self.used);
        if !self.is_lead() {
            return format!("Left: {}.", counted(left.steps, "action"));
        }
        format!("Left: {} searches, {} other actions.", left.searches, left.tools)
    }

    /// Takes notes from what has been read, and makes the searches and follows the links that the round ordered.
    pub async fn carry_out_orders(&mut self, notebook: &mut Notebook) -> Outcome<()> {
        let Assignment { round, searches, links, .. } = self.assignment;
        let own_question = (round.number == 0).then(|| self.question.to_owned());
        if self.is_lead() {
            // In its first round a lead chooses every search itself.
            self.study(own_question.into_iter().collect(), notebook).await?;
            if round.number > 0 {
                for search in searches {
                    self.perform(&choice(Tool::Search, search), notebook).await;
                }
            }
        } else {
            // The round has searched the web already.
            let searches = super::briefing::lines(searches.iter().cloned().chain(own_question), usize::MAX);
            self.done.extend(searches.iter().map(|search| format!("search {}", folded(search))));
            self.searched.clone_from(&searches);
            if self.searches_files() {
                for search in &searches {
                    let (observation, sources) = self.search(search, false, notebook).await?;
                    notebook.add(observation, sources);
                }
            } else {
                self.study(searches, notebook).await?;
            }
        }
        if round.track != Track::Own {
            for link in links {
                self.perform(&choice(Tool::Extract, link), notebook).await;
            }
        }
        Ok(())
    }

    pub async fn search_unasked(&mut self, notebook: &mut Notebook) {
        if self.granted().contains(&Action::Tool(Tool::Search)) {
            self.perform(&choice(Tool::Search, self.question), notebook).await;
        }
    }

    /// Runs one action and logs it. Returns whether it brought anything new.
    pub async fn perform(&mut self, choice: &Choice, notebook: &mut Notebook) -> bool {
        let input = shorten(&choice.input, LONGEST_INPUT);
        let place = shorten(choice.place.as_deref().unwrap_or_default(), 100);
        let mut all = Tool::ALL.into_iter().map(Action::Tool).chain([Action::Open]);
        let action = all.find(|action| action.name() == choice.action.trim());
        let name = action.map_or("unknown action", Action::name);
        let target = if place.is_empty() { input.clone() } else { format!("{input} ({place})") };
        let is_repeat = !self.done.insert(format!("{name} {}", folded(&target)));
        let admitted = if is_repeat {
            Err(Failure::new(Cause::Policy, "it was done already"))
        } else {
            self.admit(action)
        };
        if admitted.as_ref().is_ok_and(|action| *action == Action::Tool(Tool::Search)) {
            self.searched.push(input.clone());
        }
        let work = async { self.run(admitted?, &input, &place, notebook).await };
        let (is_new, result) = match self.context.act(name, &target, work).await {
            Ok((observation, sources)) => {
                let trouble =
                    observation.gaps.iter().take(2).map(|gap| format!(" {}", shorten(&gap.to_string(), 160)));
                let (trouble, has_outline) = (trouble.collect::<String>(), observation.outline.is_some());
                self.performed += 1;
                let new = notebook.add(observation, sources);
                let brought = if has_outline {
                    "its headings are above".to_owned()
                } else {
                    counted(new, "new passage")
                };
                (new > 0 || has_outline, format!("{brought}.{trouble}"))
            }
            Err(failure) => {
                let result = format!("failed: {}", shorten(&failure.message, 200));
                // The model's own mistakes go in its log, so that it can correct them. They are no gaps, since their
                // words must not reach the report.
                let is_slip = is_repeat
                    || matches!(failure.cause, Cause::Invalid | Cause::NotFound)
                    || (failure.cause == Cause::Policy && !self.is_lead());
                if !is_slip {
                    notebook.gaps.push(failure.about(format!("The action {name}")));
                }
                (false, result)
            }
        };
        notebook.log.push(format!("{name} {}: {result}", shorten(&target, 160)));
        is_new
    }

    fn admit(&mut self, action: Option<Action>) -> Outcome<Action> {
        let Some(action) = action.filter(|action| self.granted().contains(action)) else {
            let refused = Failure::new(Cause::Policy, "it is not granted");
            return Err(refused.remedy("A manifest grants capabilities, and most need --web."));
        };
        let (allowed, limits) = (self.assignment.allowance, self.manifest.limits);
        match action {
            Action::Open => {}
            Action::Tool(Tool::Search) if self.used.searches < allowed.searches => self.used.searches += 1,
            Action::Tool(Tool::Search) => return Err(spent(limits.searches, "searches")),
            Action::Tool(_) if self.used.tools < allowed.tools => self.used.tools += 1,
            Action::Tool(_) => return Err(spent(limits.tools, "actions other than search")),
        }
        Ok(action)
    }

    async fn run(&self, action: Action, input: &str, place: &str, notebook: &Notebook) -> Found {
        match action {
            Action::Open => Ok((self.open(input, notebook)?, Vec::new())),
            Action::Tool(Tool::Search) if !input.contains(char::is_alphanumeric) => {
                Err(Failure::new(Cause::Invalid, "it needs an input"))
            }
            Action::Tool(Tool::Search) => {
                self.search(input, self.assignment.round.track != Track::Own, notebook).await
            }
            Action::Tool(Tool::Extract) => self.extract(input, notebook).await,
            Action::Tool(tool) => {
                market_tools::run(self.context, tool, input, place, self.research().plan.lang).await
            }
        }
    }

    /// Takes notes for `searches` from the sources at hand.
    async fn study(&self, searches: Vec<String>, notebook: &mut Notebook) -> Outcome<()> {
        for notes in self.best(searches, notebook.sources.clone(), FolderSearch::default()).await? {
            notebook.add(Observation { notes, ..Observation::default() }, Vec::new());
        }
        Ok(())
    }

    async fn best(
        &self,
        searches: Vec<String>,
        mut sources: Vec<Arc<Source>>,
        folder: FolderSearch,
    ) -> Outcome<Vec<Vec<Note>>> {
        // A data service's table is cited through the figures that code makes of it.
        sources.retain(|source| {
            source.is_local()
                || source.document().parts.first().is_none_or(|part| part.kind != PartKind::TableHead)
        });
        let wanted = Wanted { searches, sources, folder, most: self.manifest.limits.passages };
        Ok(notes::choose(self.job, self.context, self.research(), wanted).await?.notes)
    }

    async fn search(&self, text: &str, on_the_web: bool, notebook: &Notebook) -> Found {
        let (research, settings) = (self.research(), &self.job.settings);
        let mut observation = Observation::default();
        let mut files = Vec::new();
        let mut pages = Vec::new();
        let mut folder = FolderSearch::default();
        let mut known = notebook.sources.clone();
        if self.searches_files() {
            let lang = crate::text::language_of(text, research.plan.lang);
            let topic = Question::new(text, Some(lang), research.plan.this_year);
            let lookup =
                Lookup::new(&topic, settings.strategy.effort(settings.depth).files, &settings.strategy);
            let (shelf, found) = self.context.search_files(&research.ask.docs, &lookup).await?;
            (observation.gaps, files, folder) = (shelf.gaps, found, shelf.stats);
            // The index has just picked the best of the user's files, so those from earlier searches are left out.
            known.retain(|source| {
                !research.ask.docs.iter().any(|root| std::path::Path::new(source.uri()).starts_with(root))
            });
        }
        if on_the_web {
            let query = web::query(
                text,
                crate::text::language_of(text, research.plan.lang),
                settings,
                self.job.today(),
            );
            let (hits, gaps) = web_steps::search_anywhere(self.job, self.context, vec![query]).await;
            let read = notebook
                .sources
                .iter()
                .filter_map(|source| source.uri().parse().ok())
                .map(|url| canonical_url(&url));
            let hits = hits.into_iter().flatten().filter(|hit| !hit.retracted).collect();
            let mut best =
                web::choose(hits, read.collect(), usize::MAX, settings.strategy.synthesis.pages_per_site);
            let rest = best.split_off(self.manifest.limits.pages_a_search.min(best.len()));
            let lead = |hit: crate::domain::Hit| Lead {
                url: hit.url,
                title: shorten(&hit.title.unwrap_or_default(), 80),
            };
            observation.leads = rest.into_iter().rev().map(lead).collect();
            let result = web_steps::read_anywhere(self.job, self.context, &best).await;
            observation.gaps.extend(gaps.into_iter().chain(result.gaps));
            pages = result.sources;
        }
        let all = distinct(files.iter().chain(&pages).chain(&known));
        observation.notes = self.best(vec![text.to_owned()], all, folder).await?.concat();
        let quoted = |source: &Arc<Source>| {
            observation.notes.iter().filter_map(Note::quote).any(|quote| quote.source() == source.id())
        };
        files.retain(quoted);
        Ok((observation, [files, pages].concat()))
    }

    async fn extract(&self, address: &str, notebook: &Notebook) -> Found {
        let Some(url) = notebook.supplied(address, &self.research().ask.question) else {
            return Err(Failure::new(
                Cause::Policy,
                "it was given an address that no user, search or page supplied",
            ));
        };
        if !self.job.settings.filters.admit_url(&url) {
            return Err(Failure::new(Cause::Policy, "the filters leave out that domain"));
        }
        let (source, trouble) = self.context.extract(&url).await;
        let mut observation = Observation { gaps: trouble.into_iter().collect(), ..Observation::default() };
        let source = match source {
            Ok(source) => source,
            Err(failure) => {
                observation.gaps.push(failure.about(url.as_str()));
                return Ok((observation, Vec::new()));
            }
        };
        let sources = vec![source];
        observation.notes = self
            .best(vec![self.question.to_owned()], sources.clone(), FolderSearch::default())
            .await?
            .concat();
        if observation.notes.is_empty() {
            // It may answer in other words than the question's.
            observation.notes = notes::passages_of(&sources[0], |_| true);
            observation.notes.truncate(self.manifest.limits.passages);
        }
        Ok((observation, sources))
    }

    /// `input` is a source's id, and perhaps one of its headings.
    fn open(&self, input: &str, notebook: &Notebook) -> Outcome<Observation> {
        let rest = input.trim_start_matches(['S', 's', ' ']);
        let (number, heading) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        let source =
            number.parse::<usize>().ok().and_then(|number| notebook.sources.get(number.checked_sub(1)?));
        let source = source.ok_or_else(|| Failure::new(Cause::Invalid, "there is no source with that id"))?;
        let (text, wanted) = (source.text(), folded(heading.trim_matches([' ', ':', '>', ',', '"'])));
        let headings: Vec<_> =
            source.document().parts.iter().filter(|part| part.kind == PartKind::Heading).collect();
        let mut notes = if headings.is_empty() {
            notes::across(source)
        } else if wanted.is_empty() {
            let listed = headings
                .iter()
                .take(MOST_HEADINGS)
                .map(|part| format!("- {}\n", shorten(&text[part.range()], 80)));
            let outline = format!("Headings of S{number}:\n{}", listed.collect::<String>());
            return Ok(Observation { outline: Some(outline), ..Observation::default() });
        } else {
            let named = headings
                .iter()
                .filter(|part| folded(&text[part.range()]).contains(wanted.trim_end_matches('…')));
            let heading = named.min_by_key(|part| part.range().len());
            let heading = heading.ok_or_else(|| Failure::new(Cause::Invalid, "it has no such heading"))?;
            // A short section shares its passage with its neighbour, so it is found by its place and not by its heading.
            let next =
                headings.iter().find(|other| other.start > heading.start && other.rank <= heading.rank);
            let end = next.map_or(text.len(), |next| next.start);
            notes::passages_of(source, |passage| passage.range.end > heading.end && passage.range.start < end)
        };
        notes.truncate(self.manifest.limits.passages);
        Ok(Observation { notes, ..Observation::default() })
    }
}

fn choice(tool: Tool, input: &str) -> Choice {
    Choice { action: tool.name().to_owned(), input: input.to_owned(), ..Choice::default() }
}
