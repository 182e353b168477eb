//! The local models: found in their folder, or else fetched into it when they are first needed.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use url::Url;

use super::{Download, Gateway};
use crate::config::Settings;
use crate::domain::{Cause, Failure, Lang, Outcome};
use crate::net::{Reach, Request};
use crate::neural::catalog::{self, Pin, Spec};
use crate::neural::{Models, folder};
use crate::providers::HUGGING_FACE;
use crate::text::{Need, Scorer};

/// How soon the hub must answer before a mission goes on without models.
const FIRST_ANSWER: Duration = Duration::from_secs(3);
/// The longest silence in a download that the user asked for, or that is under way.
const STALL: Duration = Duration::from_secs(300);
/// For this long after a failure, missions do not try again.
const REMEMBERED: Duration = Duration::from_secs(3600);
const MAX_REDIRECTS: usize = 5;
const REMEDY: &str = "Run `corrobora models fetch`, or point CORROBORA_MODELS at a folder that has them.";

/// The process's one set of models.
pub(super) struct LocalModels {
    models: Arc<Models>,
    /// Held while files are checked and fetched.
    turn: tokio::sync::Mutex<()>,
}

impl LocalModels {
    pub fn new(folder: &Path) -> Self {
        Self { models: Arc::new(Models::new(folder)), turn: Default::default() }
    }
}

impl Gateway {
    /// Makes ready the models that meet `needs`, downloading what is lacking. `insist` is for a user who asked for that.
    pub async fn fetch_models(
        &self,
        settings: &Settings,
        needs: &[Need],
        insist: bool,
    ) -> Outcome<Arc<dyn Scorer>> {
        let LocalModels { models, turn } = &self.models;
        if !needs.iter().all(|need| models.meets(*need)) {
            let _turn = turn.lock().await;
            let mut specs = Vec::new();
            for need in needs.iter().filter(|need| !models.meets(**need)) {
                let spec = catalog::meeting(*need);
                if *need != Need::InferenceIfFetched
                    || lacking(&self.config.models, &[spec]).await?.is_empty()
                {
                    specs.push(spec);
                }
            }
            self.fetch(settings, &specs, insist).await?;
            for spec in specs {
                models.set_ready(spec);
            }
        }
        Ok(Arc::clone(models) as Arc<dyn Scorer>)
    }

    async fn fetch(&self, settings: &Settings, specs: &[&'static Spec], insist: bool) -> Outcome<()> {
        let models = self.config.models.clone();
        let mut lacking = lacking(&models, specs).await?;
        // Held until the files are ready, so that two processes do not download them twice.
        let mut _lock = None;
        if !lacking.is_empty() {
            let marker = models.join("unavailable");
            let hub = HUGGING_FACE.endpoint(settings, Lang::EN)?;
            let reach = Reach { private: true, offline: settings.offline };
            reach
                .check_url(&hub.at("/"))
                .map_err(|_| unavailable("they are not downloaded, and --offline is set"))?;
            if let Some(why) = remembered(&marker).filter(|_| !insist) {
                return Err(unavailable(why));
            }
            _lock = Some(lock(&models).await?);
            lacking = self::lacking(&models, specs).await?;
            self.download.send_replace(Download::default());
            let total = lacking.iter().map(|(_, pin)| pin.size).sum();
            let mut patience = if insist { STALL } else { FIRST_ANSWER };
            for (spec, pin) in &lacking {
                let url = hub.at(&spec.url_path(pin));
                if let Err(failure) = self.download(url, reach, (spec, pin), total, patience).await {
                    self.download.send_replace(Download::default());
                    let why = format!("{} could not be downloaded: {failure}", spec.repo);
                    let _ = std::fs::write(&marker, &why);
                    return Err(unavailable(why));
                }
                patience = STALL;
            }
            let _ = std::fs::remove_file(marker);
        }
        let (ready, specs) = (models.clone(), specs.to_vec());
        blocking(move || {
            specs.iter().try_for_each(|spec| folder::prepare(spec, &ready))?;
            // Only what was downloaded just now is ours to remove.
            let converted = lacking.iter().filter(|(spec, pin)| pin.name == spec.safetensors.name);
            converted.for_each(|(spec, pin)| drop(std::fs::remove_file(spec.folder(&ready).join(pin.name))));
            Ok::<_, crate::neural::Error>(())
        })
        .await
    }

    /// Where the models are, if the English ones are there and sound. It downloads nothing.
    pub async fn find_models(&self) -> Outcome<&Path> {
        let megabytes: u64 = lacking(&self.config.models, &Need::ENGLISH.map(catalog::meeting))
            .await?
            .iter()
            .map(|(_, pin)| pin.size.div_ceil(1_000_000))
            .sum();
        match megabytes {
            0 => Ok(&self.config.models),
            _ => Err(unavailable(format!("{megabytes} MB are still to be downloaded"))),
        }
    }

    async fn download(
        &self,
        mut url: Url,
        reach: Reach,
        (spec, pin): (&Spec, &Pin),
        total: u64,
        patience: Duration,
    ) -> Outcome<()> {
        let silent = |_| Failure::new(Cause::Timeout, "the server did not answer in time");
        let open = async {
            for _ in 0..=MAX_REDIRECTS {
                let (head, body) = self.http.open(&Request::get(url.clone()), reach).await?;
                match head.redirect().and_then(|location| url.join(location).ok()) {
                    Some(next) => url = next,
                    None if head.is_success() => return Ok(body),
                    None => return Err(head.failure()),
                }
            }
            Err(Failure::new(Cause::Redirects, "it redirected too often"))
        };
        let mut body = tokio::time::timeout(patience, open).await.map_err(silent)??;
        let target = spec.folder(&self.config.models).join(pin.name);
        let (draft, unwritable) = (target.with_extension("part"), |error: std::io::Error| {
            Failure::new(Cause::Storage, error.to_string())
        });
        std::fs::create_dir_all(spec.folder(&self.config.models)).map_err(unwritable)?;
        let (mut file, mut size) = (File::create(&draft).map_err(unwritable)?, 0);
        while size <= pin.size
            && let Some(chunk) = tokio::time::timeout(STALL, body.next()).await.map_err(silent)??
        {
            file.write_all(chunk.as_ref()).map_err(unwritable)?;
            size += chunk.as_ref().len() as u64;
            self.download.send_modify(|download| {
                *download = Download { done: download.done + chunk.as_ref().len() as u64, total }
            });
        }
        drop(file);
        let (checked, pin) = (draft.clone(), *pin);
        if let Err(failure) = blocking(move || crate::neural::verify(&checked, &pin)).await {
            let _ = std::fs::remove_file(&draft);
            return Err(failure);
        }
        std::fs::rename(draft, target).map_err(unwritable)
    }
}

/// Each model's name, licence and size in bytes.
pub fn listed(needs: &[Need]) -> Vec<(&'static str, &'static str, u64)> {
    needs
        .iter()
        .copied()
        .map(catalog::meeting)
        .map(|spec| (spec.repo, spec.licence, spec.tokenizer.size + spec.safetensors.size))
        .collect()
}

async fn lacking(models: &Path, specs: &[&'static Spec]) -> Outcome<Vec<(&'static Spec, &'static Pin)>> {
    let (models, specs) = (models.to_owned(), specs.to_vec());
    let of =
        move |spec: &'static Spec| folder::lacking(spec, &models).into_iter().map(move |pin| (spec, pin));
    blocking(move || Ok::<_, std::convert::Infallible>(specs.into_iter().flat_map(of).collect())).await
}

async fn lock(models: &Path) -> Outcome<File> {
    let models: PathBuf = models.to_owned();
    let take = move || {
        let file = std::fs::create_dir_all(&models).and_then(|()| File::create(models.join("lock")));
        file.and_then(|file| file.lock().map(|()| file))
            .map_err(|error| format!("{}: {error}", models.display()))
    };
    blocking(take).await
}

fn remembered(marker: &Path) -> Option<String> {
    let age = marker.metadata().ok()?.modified().ok()?.elapsed().ok()?;
    std::fs::read_to_string(marker).ok().filter(|_| age < REMEMBERED)
}

async fn blocking<T: Send + 'static, E: ToString + Send + 'static>(
    work: impl FnOnce() -> Result<T, E> + Send + 'static,
) -> Outcome<T> {
    tokio::task::spawn_blocking(work).await.map_err(unavailable)?.map_err(unavailable)
}

fn unavailable(why: impl ToString) -> Failure {
    Failure::new(Cause::Unconfigured, why.to_string()).remedy(REMEDY)
}
