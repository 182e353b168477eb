//! The tasks that corrobora is graded on: the built-in ones, or a user's own.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::app::{App, AppError, LONGEST_QUESTION, Trial, input};
use crate::domain::{cell, sha256_hex, shorten, slug};
use crate::read::{check_members, records, sheet};

const QUESTIONS: &str = include_str!("../../samples/questions.jsonl");

#[derive(Clone)]
pub struct Task {
    pub id: String,
    pub trial: Trial,
    pub wanted: Wanted,
}

#[derive(Clone)]
pub enum Wanted {
    /// Any one of these. With none, the report must decline to answer.
    Answers(Vec<String>),
    Report(Rubric),
}

#[derive(Clone, Deserialize)]
pub struct Rubric {
    id: String,
    question: String,
    pub summary: Vec<String>,
    pub findings: Vec<String>,
    pub sides: Vec<String>,
}

/// Which tasks, and what they are asked of.
#[derive(Default)]
pub struct Set {
    /// A folder with `questions.jsonl`, or a file of questions. Without it, built-in ones.
    pub path: Option<PathBuf>,
    pub docs: Vec<PathBuf>,
    pub web: bool,
}

impl Set {
    /// The three reports of the built-in suite, or the user's tasks.
    pub fn for_eval(&self, app: &App, folder: &Path) -> Result<Vec<Task>, AppError> {
        #[derive(Deserialize)]
        struct Suite {
            task: Vec<Rubric>,
        }
        if self.path.is_some() {
            return self.questions(app, folder);
        }
        let (docs, suite) = (
            self.sources(app, folder)?,
            toml::from_str::<Suite>(include_str!("suite.toml")).expect("the built-in suite parses"),
        );
        let task = |rubric: Rubric| Task {
            id: rubric.id.clone(),
            trial: Trial { question: rubric.question.clone(), docs: docs.clone(), is_for_lead: false },
            wanted: Wanted::Report(rubric),
        };
        Ok(suite.task.into_iter().map(task).collect())
    }

    /// The user's tasks, or the built-in questions on the sample library. A corpus is unpacked into `folder`.
    pub fn questions(&self, app: &App, folder: &Path) -> Result<Vec<Task>, AppError> {
        let file = self
            .path
            .as_ref()
            .map(|path| if path.is_dir() { path.join("questions.jsonl") } else { path.clone() });
        let text = file.as_deref().map_or(Ok(QUESTIONS.to_owned()), input::read)?;
        read(&text, &self.sources(app, folder)?)
            .map_err(|problem| AppError::Usage(format!("{}: {problem}", file.unwrap_or_default().display())))
    }

    fn sources(&self, app: &App, folder: &Path) -> Result<Vec<PathBuf>, AppError> {
        let full = |path: &PathBuf| {
            path.canonicalize().map_err(|error| {
                AppError::Usage(format!("--docs {}: {error}. Check the path", path.display()))
            })
        };
        match self.path.as_ref().map(|path| {
            if path.is_dir() { path.join("corpus.jsonl") } else { path.with_file_name("corpus.jsonl") }
        }) {
            _ if !self.docs.is_empty() => {
                let docs = self.docs.iter().map(full).collect::<Result<Vec<_>, _>>()?;
                let has_a_file = docs
                    .iter()
                    .flat_map(|path| walkdir::WalkDir::new(path).follow_links(true))
                    .flatten()
                    .any(|entry| entry.file_type().is_file());
                if has_a_file {
                    Ok(docs)
                } else {
                    Err(AppError::Usage("--docs: there is no file in it. Check the path".to_owned()))
                }
            }
            _ if self.web => Ok(Vec::new()),
            Some(corpus) if corpus.is_file() => unpack(&corpus, folder).map(|folder| vec![folder]),
            Some(corpus) => Err(AppError::Usage(format!(
                "there is no {}. Name what the questions are asked of, with --docs or --web",
                corpus.display()
            ))),
            None => Ok(vec![app.sample_library()?]),
        }
    }
}

/// Each record with its line, or `None` if the text is not JSON.
fn json_records(text: &str) -> Option<Result<Vec<(usize, Value)>, String>> {
    let object = |(line, record): (usize, Result<Value, String>)| match record {
        Ok(object @ Value::Object(_)) => Ok((line, object)),
        Ok(_) => Err(format!("line {line} is not a JSON object")),
        Err(problem) => Err(format!("line {line}: {problem}")),
    };
    let records = records(text);
    let is_json = records.first().is_some_and(|(_, first)| !matches!(first, Ok(Value::String(_))));
    is_json.then(|| records.into_iter().map(object).collect())
}

fn read(text: &str, docs: &[PathBuf]) -> Result<Vec<Task>, String> {
    let rows = json_records(text).unwrap_or_else(|| {
        let columns = [
            "question,questions,query,pregunta",
            "answer,answers,expected,expected answer,respuesta",
            "id",
            "kind",
        ];
        sheet::rows(text, [columns[1]])?;
        let row = |sheet::Row { line, cells: [question, answers, id, kind] }| {
            let answers: Vec<String> = serde_json::from_str(&answers)
                .unwrap_or_else(|_| answers.split('|').map(str::to_owned).collect());
            (line, serde_json::json!({"id": id, "question": question, "answers": answers, "kind": kind}))
        };
        Ok(sheet::rows(text, columns)?.into_iter().map(row).collect())
    })?;
    let mut ids = HashSet::new();
    let task = |(line, row): (usize, Value)| {
        let (question, id) = (
            shorten(&cell(&row["question"]), usize::MAX),
            Some(cell(&row["id"])).filter(|id| !id.is_empty()),
        );
        let id = id.unwrap_or_else(|| question.clone());
        check_members(&row, &["question", "answer", "answers", "kind"])
            .map_err(|problem| format!("line {line}: {problem}"))?;
        let answers: Vec<String> = match row.get("answers").or(row.get("answer")) {
            Some(Value::Array(answers)) => answers.iter().map(cell).collect(),
            Some(answer) => cell(answer).split('|').map(str::to_owned).collect(),
            None => return Err(format!("line {line} has no `answers`. Give [] if the question has none")),
        };
        match cell(&row["kind"]).to_lowercase().as_str() {
            _ if !question.contains(char::is_alphanumeric) => Err(format!("line {line} has no `question`")),
            _ if question.chars().count() > LONGEST_QUESTION => {
                Err(format!("line {line} has a question of over {LONGEST_QUESTION} characters"))
            }
            _ if !ids.insert(id.clone()) => Err(format!("line {line} repeats an earlier id or question")),
            kind @ ("" | "ask" | "lead") => {
                let answers = answers
                    .iter()
                    .map(|answer| answer.trim().to_owned())
                    .filter(|answer| answer.contains(char::is_alphanumeric));
                Ok(Task {
                    id,
                    trial: Trial { question, docs: docs.to_vec(), is_for_lead: kind == "lead" },
                    wanted: Wanted::Answers(answers.collect()),
                })
            }
            _ => Err(format!("line {line}: `kind` must be ask or lead")),
        }
    };
    let tasks: Vec<Task> = rows.into_iter().map(task).collect::<Result<_, _>>()?;
    if tasks.is_empty() { Err("it has no questions".to_owned()) } else { Ok(tasks) }
}

/// A file for each document, in a folder named by their content.
fn unpack(corpus: &Path, within: &Path) -> Result<PathBuf, AppError> {
    let (text, wrong) =
        (input::read(corpus)?, |problem: String| AppError::Usage(format!("{}: {problem}", corpus.display())));
    let folder = within.join(format!("corpus-{}", &sha256_hex(&text)[..12]));
    std::fs::create_dir_all(&folder).map_err(super::unwritable(&folder))?;
    for (line, document) in json_records(&text)
        .unwrap_or(Err("each line must be a JSON object with a `text`".to_owned()))
        .map_err(wrong)?
    {
        let body = document["text"].as_str().ok_or_else(|| wrong(format!("line {line} has no `text`")))?;
        let (path, content) = (
            folder.join(format!("{}-{line}.txt", slug(&cell(&document["id"])))),
            format!("{}\n\n{body}\n", cell(&document["title"])),
        );
        if !path.metadata().is_ok_and(|file| file.len() == content.len() as u64) {
            std::fs::write(&path, content).map_err(super::unwritable(&path))?;
        }
    }
    Ok(folder)
}
