//! Turns corrobora on its own manual: what a new user cannot find there, and where it contradicts itself.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use serde::Serialize;

use super::grade::{self, has_any};
use super::tasks::Wanted;
use super::{Set, scratch};
use crate::app::{App, AppError};
use crate::config::Judging;
use crate::domain::{Lang, PartKind, shorten};
use crate::gateway::Unrecorded;
use crate::read::{self, Hint};
use crate::store::write_atomically;
use crate::text;
use crate::verify::{self, Label};

static MANUAL: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/docs");
/// Two sentences are compared only if this share of their words is the same.
const ALIKE: f64 = 0.6;

#[derive(Default, Serialize)]
pub struct Review {
    asked: usize,
    /// Each question, and what its report began with instead.
    unanswered: Vec<(String, String)>,
    /// Each is two statements, after the names of their pages.
    contradictions: Vec<[String; 2]>,
}

/// Without `docs`, the manual that this binary was built with.
pub async fn run(app: &App, mut docs: Vec<PathBuf>) -> Result<Review, AppError> {
    let (_folder, home) = scratch()?;
    if docs.is_empty() {
        let pages = MANUAL
            .files()
            .chain(MANUAL.dirs().flat_map(Dir::files))
            .map(|page| (page.path(), page.contents()));
        for (path, content) in pages.chain([(Path::new("README.md"), &include_bytes!("../../README.md")[..])])
        {
            write_atomically(&home.join("manual").join(path), content)?;
        }
        docs.push(home.join("manual"));
    }
    write_atomically(&home.join("questions.jsonl"), include_bytes!("dogfood.jsonl"))?;
    let (own, set) = (app.apart(&home.join("home"))?, Set { path: Some(home.clone()), docs, web: false });
    let (tasks, settings) = (set.questions(&own, &home)?, &app.config().settings);
    let mut review = Review {
        asked: tasks.len(),
        contradictions: contradictions(&set.docs, &settings.strategy.judging),
        ..Review::default()
    };
    for task in tasks {
        let (report, _) = own.try_out(&task.trial, settings.clone(), Box::new(Unrecorded)).await.outcome?;
        if matches!(&task.wanted, Wanted::Answers(answers) if !has_any(&grade::opening(&report, usize::MAX), answers))
        {
            review.unanswered.push((task.trial.question, shorten(&grade::opening(&report, 400), 160)));
        }
        for conflict in &report.conflicts {
            let told = |side: &crate::domain::Claim| {
                Some(format!("{}: {}", page(&report.source(side.quotes.first()?.source())?.uri), side.text))
            };
            review.contradictions.extend(
                conflict
                    .sides
                    .iter()
                    .filter_map(told)
                    .take(2)
                    .collect::<Vec<_>>()
                    .try_into()
                    .ok()
                    .filter(|pair| !review.contradictions.contains(pair)),
            );
        }
    }
    Ok(review)
}

fn page(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Sentences of prose on different pages that say nearly the same, but for a figure or a negation.
fn contradictions(folders: &[PathBuf], rules: &Judging) -> Vec<[String; 2]> {
    let files = folders
        .iter()
        .flat_map(|folder| walkdir::WalkDir::new(folder).sort_by_file_name())
        .flatten()
        .map(walkdir::DirEntry::into_path);
    let mut sentences: Vec<(String, String, HashSet<String>)> = Vec::new();
    for path in files.filter(|path| path.extension().is_some_and(|end| end == "md")) {
        let name = path.display().to_string();
        let Some(document) = std::fs::read(&path).ok().and_then(|bytes| {
            read::parse(&bytes, &Hint { name: Some(name.clone()), ..Hint::default() }).ok()
        }) else {
            continue;
        };
        for text in document
            .parts
            .iter()
            .filter(|part| matches!(part.kind, PartKind::Paragraph | PartKind::Item))
            .map(|part| &document.text[part.range()])
        {
            let each = text::sentences(text, Lang::EN).into_iter().map(|range| shorten(&text[range], 400));
            sentences.extend(each.map(|sentence| {
                (
                    name.clone(),
                    sentence.clone(),
                    grade::words(&sentence).split_whitespace().map(str::to_owned).collect(),
                )
            }));
        }
    }
    let pairs =
        sentences.iter().enumerate().flat_map(|(place, a)| sentences[..place].iter().map(move |b| [b, a]));
    let alike = pairs.filter(|[a, b]| {
        a.0 != b.0 && a.2.intersection(&b.2).count() as f64 >= ALIKE * a.2.len().max(b.2.len()).max(6) as f64
    });
    // Two bounds could both be true, but a manual means each as the limit.
    let exact = |text: &str| text.replace("at most ", "").replace("up to ", "");
    let opposed = alike.filter(|[a, b]| {
        verify::compare(&exact(&a.1), &exact(&b.1), None, None, rules).label == Label::Conflict
    });
    opposed.map(|pair| pair.map(|(path, sentence, _)| format!("{}: {sentence}", page(path)))).collect()
}

impl std::fmt::Display for Review {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "The manual answers {} of {} questions of a new user. Contradictions found: {}, among sentences that are worded alike.",
            self.asked - self.unanswered.len(),
            self.asked,
            self.contradictions.len()
        )?;
        for (question, got) in &self.unanswered {
            write!(
                f,
                "\n\nNot answered: {question}\n  Found instead: {}",
                if got.is_empty() { "no direct answer" } else { got }
            )?;
        }
        self.contradictions.iter().try_for_each(|[a, b]| write!(f, "\n\nThese disagree:\n  {a}\n  {b}"))
    }
}
