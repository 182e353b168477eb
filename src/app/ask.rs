//! Checks a question and what it is to be asked of, and makes a mission of it.

use std::path::{Path, PathBuf};

use url::Url;

use super::{App, AppError, samples, suggestions};
use crate::domain::brief::BriefError;
use crate::domain::{Brief, MissionId, shorten};
use crate::engine::Owned;
use crate::playbooks;
use crate::playbooks::ask::{self, Ask};

/// Of a request to `ask` or `lead`.
const LONGEST_REQUEST: usize = 20_000;
/// Of any other question, and of a mission's title.
pub const LONGEST_QUESTION: usize = 2_000;
const MAX_COLUMNS: usize = 20;

/// A question as the user put it.
#[derive(Debug, Clone, Default)]
pub struct Question {
    pub text: String,
    pub docs: Vec<PathBuf>,
    pub urls: Vec<String>,
    pub from: Vec<MissionId>,
    /// The name of a collection to read.
    pub collection: Option<String>,
    /// The ids or names of those of its items that are to be read. With none, all are.
    pub items: Vec<String>,
    /// The questions before it in a conversation, the earliest first.
    pub history: Vec<String>,
    /// Further questions. With any, the report is a table with a row for each source and a column for each question.
    pub columns: Vec<String>,
    /// Also the sample library.
    pub sample: bool,
    /// Whether to search the web. If this is not said, it is searched only when nothing else is named.
    pub web: Option<bool>,
    /// A plan to follow, which the user may have edited. Its request is the question, unless there is a `text`.
    pub plan: Option<serde_json::Value>,
    /// Make the plan, and stop there.
    pub plan_only: bool,
}

pub(super) fn title(ask: &Ask) -> String {
    shorten(&ask.question, LONGEST_QUESTION)
}

impl App {
    /// Stores the question as a queued mission, ready to be run.
    pub async fn ask(&self, question: Question, id: Option<MissionId>) -> Result<Owned, AppError> {
        let ask = self.checked_request(question).await?;
        let mut settings = self.config.settings.clone();
        settings.per_source |= !ask.columns.is_empty();
        if settings.per_source && (ask.plan.is_some() || ask.plan_only) {
            return Err(AppError::Usage(
                "a table of sources has no plan. Give further questions as columns".to_owned(),
            ));
        }
        self.create(ask::KIND, &title(&ask), &ask, settings, id).await
    }

    /// For a playbook that takes a short text.
    pub(super) async fn checked(&self, question: Question) -> Result<Ask, AppError> {
        let text = self.checked_text(&question.text)?;
        self.with_sources(Ask { question: text, ..Ask::default() }, question).await
    }

    pub(super) async fn checked_request(&self, mut question: Question) -> Result<Ask, AppError> {
        let mut plan = None;
        if let Some(mut given) = question.plan.take() {
            self.config.secrets.blot_json(&mut given);
            let brief = Brief::read(given.clone()).map_err(|error| {
                // serde does not say which member is wrong, and the schema does.
                let schema = serde_json::json!(schemars::schema_for!(Brief));
                let error = match (error, crate::verify::conforms(&given, &schema)) {
                    (BriefError::Malformed(words), Err(named)) if !words.starts_with("unknown") => {
                        BriefError::Malformed(named)
                    }
                    (error, _) => error,
                };
                AppError::Usage(format!("the plan cannot be run: {error}"))
            })?;
            if question.text.is_empty() {
                let parts: Vec<&str> = brief.parts.iter().map(|part| part.question.as_str()).collect();
                question.text =
                    if brief.request.trim().is_empty() { parts.join(" ") } else { brief.request.clone() };
            }
            // A plan that was made for the user's files must not go to the web because a flag was forgotten.
            question.web = question.web.or(brief.web.filter(|web| !web));
            plan = Some(brief);
        }
        let text = self.checked_lines(&question.text, LONGEST_REQUEST)?;
        if question.columns.len() > MAX_COLUMNS {
            let given = question.columns.len();
            return Err(AppError::Usage(format!(
                "there are {given} columns, and the limit is {MAX_COLUMNS}. Ask in two runs"
            )));
        }
        let columns =
            question.columns.iter().map(|column| self.checked_text(column)).collect::<Result<_, _>>()?;
        let ask = Ask { question: text, columns, plan, plan_only: question.plan_only, ..Ask::default() };
        self.with_sources(ask, question).await
    }

    /// Whether a follow-up may read what mission `id` did.
    pub(super) fn may_read(&self, path: &Path, id: &MissionId) -> bool {
        let own =
            [self.home().uploads(id).with_file_name(""), self.home().samples(), self.home().collections()]
                .map(|folder| folder.canonicalize());
        self.granted.as_ref().is_none_or(|granted| {
            granted.iter().chain(own.iter().flatten()).any(|folder| path.starts_with(folder))
        })
    }

    /// A short text, checked and put on one line.
    pub(super) fn checked_text(&self, text: &str) -> Result<String, AppError> {
        Ok(shorten(&self.checked_lines(text, LONGEST_QUESTION)?, usize::MAX))
    }

    /// `ask` with another question. Its plan is dropped, since that was made for the old one.
    pub(super) fn reworded(&self, ask: Ask, kind: &str, text: &str) -> Result<Ask, AppError> {
        let takes_a_request = [ask::KIND, playbooks::research::LEAD].contains(&kind);
        let question = if takes_a_request {
            self.checked_lines(text, LONGEST_REQUEST)?
        } else {
            self.checked_text(text)?
        };
        Ok(Ask { question, plan: None, ..ask })
    }

    fn checked_lines(&self, text: &str, longest: usize) -> Result<String, AppError> {
        let length = text.chars().count();
        if !text.contains(char::is_alphanumeric) {
            return Err(AppError::Usage(
                "the question is empty. Try: corrobora \"Why did Rome fall?\"".to_owned(),
            ));
        } else if length > longest {
            let problem = format!("the question has {length} characters, and the limit is {longest}");
            return Err(AppError::Usage(format!(
                "{problem}. Put long material in a file, and pass it with --docs"
            )));
        }
        Ok(self.config.secrets.scrub(text.trim().replace("\r\n", "\n")))
    }

    /// `ask` with whichever sources `question` names in place of its own.
    pub(super) async fn with_sources(&self, mut ask: Ask, mut question: Question) -> Result<Ask, AppError> {
        let mut docs = question.docs.iter().map(|path| existing(path)).collect::<Result<Vec<_>, _>>()?;
        let collected = self.chosen_of_collection(&question).await?;
        docs.extend(collected.docs);
        question.urls.extend(collected.urls);
        // A collection's reports lend their sources, and the question does not follow on from them.
        for id in collected.reports {
            ask.from.extend((!ask.from.contains(&id)).then_some(id));
        }
        if question.sample {
            docs.push(existing(&samples::unpack(&self.home())?)?);
        }
        if !docs.is_empty() {
            ask.docs = docs;
        }
        if !question.urls.is_empty() {
            let scrubbed = question.urls.into_iter().map(|url| self.config.secrets.scrub(url));
            ask.urls =
                scrubbed.map(|url| page_address(&url).map_err(AppError::Usage)).collect::<Result<_, _>>()?;
        }
        for id in &question.from {
            let engine = self.engine()?;
            let (report, sources) = engine.report(id).await?;
            let task = engine.task(id).await?;
            let earlier: Ask = serde_json::from_value(task.input).unwrap_or_default();
            ask.suggested_from_files.extend(earlier.suggested_from_files);
            let has_read_files = report.is_private || sources.iter().any(|source| source.is_local());
            if has_read_files && suggestions(&report, &sources).contains(&ask.question) {
                ask.suggested_from_files.push(title(&ask));
            }
            let id = report.id;
            // That mission kept only the files that bore on its own question.
            ask.docs
                .extend(earlier.docs.into_iter().filter(|path| path.exists() && self.may_read(path, &id)));
            // Earlier questions may become part of a web query, which a file's name must not.
            if !playbooks::is_named_after_a_file(&task.kind) {
                ask.follows = std::iter::once(task.title).chain(earlier.follows).collect();
            }
            ask.previous = Some(id.clone());
            ask.from.extend((!ask.from.contains(&id)).then_some(id));
        }
        for earlier in question.history.iter().filter(|earlier| !earlier.trim().is_empty()) {
            ask.follows.insert(0, self.config.secrets.scrub(shorten(earlier, LONGEST_QUESTION)));
        }
        ask.docs.sort();
        ask.docs.dedup();
        let names_nothing = ask.docs.is_empty() && ask.urls.is_empty() && ask.from.is_empty();
        ask.web = question.web.unwrap_or(ask.web || names_nothing);
        if ask.web {
            ask.follows.retain(|earlier| !ask.suggested_from_files.contains(earlier));
        }
        if names_nothing && !ask.web {
            return Err(AppError::Usage(
                "without the web there is nothing to read. Name docs, files or urls".to_owned(),
            ));
        }
        Ok(ask)
    }
}

/// The full path, so that the mission can be resumed from any folder.
pub(super) fn existing(path: &Path) -> Result<PathBuf, AppError> {
    let shown = path.display();
    match path.canonicalize() {
        Ok(full) if full.to_str().is_some() => Ok(full),
        Ok(_) => Err(AppError::Usage(format!("--docs {shown}: the path is not valid Unicode. Rename it"))),
        Err(_) if shown.to_string().contains("://") => {
            Err(AppError::Usage(format!("--docs {shown}: give a web page with --url")))
        }
        Err(error) => Err(AppError::Usage(format!("--docs {shown}: {error}. Check the path"))),
    }
}

pub(super) fn page_address(text: &str) -> Result<Url, String> {
    match Url::parse(text.trim()) {
        Ok(url) if !url.username().is_empty() || url.password().is_some() => {
            Err("an address with a user name or password would put them in the report. Save the page, and pass it with --docs".to_owned())
        }
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => Err(format!("{:?} is not an http or https address. Give local files with --docs", shorten(text, 200))),
    }
}
