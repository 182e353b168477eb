//! GEPA: evolves a strategy from the lessons of its failures, and tests the winner on tasks that it never saw.

mod bench;
mod candidate;
mod install;
mod lessons;
mod reflect;
mod search;
mod summary;

use std::collections::BTreeMap;
use std::path::PathBuf;

use self::bench::Bench;
use self::candidate::Candidate;
pub use self::install::{apply, rollback};
use self::reflect::Reflector;
use self::search::{BATCH, Search};
pub use self::summary::Generation;
use self::summary::{Summary, Test};
use super::grade::has_any;
use super::tasks::{Set, Task, Wanted};
use super::unwritable;
use crate::app::{App, AppError, Trial};
use crate::config::Choice;
use crate::domain::{Lang, sha256_hex};
use crate::store::write_atomically;

const LEAST_TASKS: usize = 15;
/// One task in this many, at least, has no answer.
const UNANSWERABLE: usize = 7;
/// A budget must leave room for this many children that are kept.
const LEAST_CHILDREN: usize = 3;

pub struct Options {
    pub set: Set,
    pub seed: u64,
    pub generations: usize,
    /// The children of one generation, and the most candidates that are kept as parents.
    pub pool: usize,
    pub budget: usize,
    /// The reflection model's name, if it is not the configured model.
    pub reflect: Option<String>,
    /// Search blindly instead, for comparison.
    pub is_random: bool,
}

/// Places in the list of tasks.
struct Split {
    train: Vec<usize>,
    validation: Vec<usize>,
    test: Vec<usize>,
    /// As they stand in the strategy's paths.
    depth: String,
    lang: String,
}

fn answers(task: &Task) -> &[String] {
    if let Wanted::Answers(answers) = &task.wanted { answers } else { &[] }
}

pub async fn run(app: &App, options: &Options, show: &dyn Fn(&Generation)) -> Result<Summary, AppError> {
    let (settings, shared) = (&app.config().settings, app.config().home.join("gepa"));
    write_atomically(&shared.join("corpora/.keep"), b"")?;
    let shared = shared.canonicalize().map_err(unwritable(&shared))?;
    let own = app.apart(&shared)?;
    let (mut tasks, mut random) =
        (options.set.questions(&own, &shared.join("corpora"))?, fastrand::Rng::with_seed(options.seed));
    // A question that is there twice could be trained on and then tested on.
    let mut asked = std::collections::HashSet::new();
    tasks.retain(|task| asked.insert(super::grade::words(&task.trial.question)));
    if tasks.len() < LEAST_TASKS {
        return Err(AppError::Usage(format!(
            "{} different questions are too few to train, validate and test on. Give at least {LEAST_TASKS}, and better 100",
            tasks.len()
        )));
    }
    let split = split(&mut tasks, &own, &mut random)?;
    let least =
        (1 + LEAST_CHILDREN) * split.validation.len() + LEAST_CHILDREN * 2 * BATCH + 2 * split.test.len();
    if options.budget < least {
        return Err(AppError::Usage(format!(
            "--max-evaluations {} is too small to try anything on these {} tasks. Give at least {least}",
            options.budget,
            tasks.len()
        )));
    }
    let start = Candidate::of(&settings.strategy).map_err(AppError::Usage)?;
    let folder = shared.join(format!("run-{}", &fingerprint(app, &tasks, options)[..10]));
    write_atomically(&folder.join("start.toml"), start.file(start.strategy.version).as_bytes())?;
    let all_answers = tasks.iter().flat_map(answers).cloned().collect();
    let mut bench = Bench::open(own.clone(), tasks, &folder)?;
    let chosen = app.config().with(options.reflect.iter().map(|name| Choice::flag("model", name)).collect());
    let chosen = chosen.map_err(|error| AppError::Usage(format!("--reflect: {}", error.problem)))?.settings;
    let (context, reflection) = own.context_with(chosen.clone(), Box::new(bench.replay.clone()));
    let reflector = chosen.model().map(|model| Reflector { context, model, answers: all_answers });
    let mut search =
        Search { bench: &mut bench, split: &split, options, reflector, random, rejected: BTreeMap::new() };
    let ((winner, generations), rejected_proposals) = (search.run(&start, show).await?, search.rejected);
    let test = Test::of(&bench.run(&start, &split.test).await?, &bench.run(&winner, &split.test).await?);
    bench.spend += reflection.budget.spent();
    // A longer or shorter run shares the logs, and must not write over this one's winner.
    let folder = folder.join(&winner.strategy.sha256()[..8]);
    let (changes, strategy, Bench { replayed, spend, .. }) =
        (winner.differences(&start), folder.join("strategy.toml"), &bench);
    write_atomically(
        &strategy,
        winner.file(start.strategy.version.saturating_add(u32::from(!changes.is_empty()))).as_bytes(),
    )?;
    let summary = Summary {
        schema: 1,
        seed: options.seed,
        test,
        generations,
        changes,
        lessons: winner.learnt,
        rejected_proposals,
        evaluations: bench.evaluations(),
        replayed: *replayed,
        spend: *spend,
        strategy,
    };
    write_atomically(&folder.join("summary.txt"), format!("{summary}\n").as_bytes())?;
    write_atomically(&folder.join("summary.json"), format!("{:#}\n", serde_json::json!(summary)).as_bytes())?;
    Ok(summary)
}

/// Four in ten to train, three to validate and three to test. Where too few have no answer, some are also asked
/// of the sample library, so that never declining is no gain. Such a twin stays in its task's part.
fn split(tasks: &mut Vec<Task>, app: &App, random: &mut fastrand::Rng) -> Result<Split, AppError> {
    let (library, mut order): (_, Vec<usize>) = (app.sample_library()?, (0..tasks.len()).collect());
    random.shuffle(&mut order);
    order.sort_by_key(|place| answers(&tasks[*place]).is_empty());
    let notes: String = files(std::slice::from_ref(&library))
        .filter_map(|file| std::fs::read_to_string(file.path()).ok())
        .collect();
    let mut lacking = (tasks.len() / UNANSWERABLE)
        .saturating_sub(tasks.iter().filter(|task| answers(task).is_empty()).count());
    let mut parts: [Vec<usize>; 3] = Default::default();
    for (turn, place) in order.into_iter().enumerate() {
        let (part, task) = (&mut parts[[0, 1, 2, 0, 1, 2, 0, 1, 2, 0][turn % 10]], &tasks[place]);
        part.push(place);
        if lacking > 0 && !has_any(&notes, answers(task)) {
            let trial = Trial { docs: vec![library.clone()], ..task.trial.clone() };
            part.push(tasks.len());
            tasks.push(Task {
                id: format!("{}-unanswerable", task.id),
                trial,
                wanted: Wanted::Answers(Vec::new()),
            });
            lacking -= 1;
        }
    }
    let (settings, [train, validation, test]) = (&app.config().settings, parts);
    let questions: Vec<&str> = tasks.iter().take(50).map(|task| task.trial.question.as_str()).collect();
    let lang = settings
        .lang
        .unwrap_or_else(|| crate::retrieve::Question::new(&questions.join(" "), None::<Lang>, 2000).lang)
        .code()
        .to_owned();
    Ok(Split {
        train,
        validation,
        test,
        depth: serde_json::json!(settings.depth).as_str().unwrap_or_default().to_owned(),
        lang,
    })
}

fn files(folders: &[PathBuf]) -> impl Iterator<Item = walkdir::DirEntry> {
    folders
        .iter()
        .flat_map(|folder| walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name())
        .flatten()
        .filter(|entry| entry.file_type().is_file())
}

/// Of everything that a score depends on. The same command finds the same run, and a larger budget carries it further.
fn fingerprint(app: &App, tasks: &[Task], options: &Options) -> String {
    let own = app.home().own_paths();
    let stamp = |file: walkdir::DirEntry| {
        (file.metadata().ok().map(|told| (told.len(), told.modified().ok())), file.into_path())
    };
    let stamps: Vec<_> = files(&tasks[0].trial.docs)
        .filter(|file| options.set.docs.is_empty() || !own.iter().any(|path| file.path().starts_with(path)))
        .map(stamp)
        .collect();
    let asked: Vec<_> =
        tasks.iter().map(|task| (&task.trial.question, answers(task), task.trial.is_for_lead)).collect();
    let settings = &app.config().settings;
    sha256_hex(
        serde_json::json!((
            env!("CARGO_PKG_VERSION"),
            settings,
            settings.strategy.sha256(),
            options.seed,
            options.is_random,
            &options.reflect,
            asked,
            &tasks[0].trial.docs,
            format!("{stamps:?}")
        ))
        .to_string(),
    )
}
