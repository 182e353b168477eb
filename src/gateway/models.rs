//! The local models: found in their folder, or else fetched into it when they are first needed.

use std::fs::File;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::download::{FIRST_ANSWER, STALL};
use super::model_failure::{blocking, unavailable};
use super::{Download, Gateway};
use crate::config::Settings;
use crate::domain::{Cause, Failure, ModelFamily, Outcome};
use crate::neural::catalog::{self, Pin, Spec};
use crate::neural::{Models, folder};
use crate::text::{Need, Scorer};

/// For this long after a failure, missions do not try again.
const REMEMBERED: Duration = Duration::from_secs(300);
/// The file in the models' folder that holds the last failure.
const MARKER: &str = "unavailable";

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

    /// Fails if no ranking model is here yet and none is likely to be had. It downloads nothing.
    pub(super) async fn expect_models(&self, settings: &Settings) -> Outcome<()> {
        for need in [ModelFamily::English, ModelFamily::Multilingual].map(Need::Reranking) {
            if self.models.models.meets(need)
                || lacking(&self.config.models, &[catalog::meeting(need)]).await?.is_empty()
            {
                return Ok(());
            }
        }
        self.may_download(settings, false)?;
        match self.reach_hub(settings).await {
            // The download itself tries again after such a failure.
            Err(failure) if !failure.cause.deserves_retry() => Err(self.remember("they", &failure)),
            _ => Ok(()),
        }
    }

    fn may_download(&self, settings: &Settings, insist: bool) -> Outcome<()> {
        self.hub(settings).map_err(|_| unavailable("they are not downloaded, and --offline is set"))?;
        match remembered(&self.config.models.join(MARKER)) {
            Some(why) if !insist => Err(unavailable(why)),
            _ => Ok(()),
        }
    }

    fn remember(&self, what: &str, failure: &Failure) -> Failure {
        let why = self.config.secrets.scrub(format!("{what} could not be downloaded: {failure}"));
        // A network that is down is quick to say so, and the user may be mending it just now.
        if failure.cause != Cause::NoNetwork {
            let models = &self.config.models;
            let _ = std::fs::create_dir_all(models).and_then(|()| std::fs::write(models.join(MARKER), &why));
        }
        unavailable(why)
    }

    async fn fetch(&self, settings: &Settings, specs: &[&'static Spec], insist: bool) -> Outcome<()> {
        let models = self.config.models.clone();
        let mut lacking = lacking(&models, specs).await?;
        // Held until the files are ready, so that two processes do not download them twice.
        let mut _lock = None;
        if !lacking.is_empty() {
            self.may_download(settings, insist)?;
            _lock = Some(lock(&models).await?);
            lacking = self::lacking(&models, specs).await?;
            self.download.send_replace(Download::default());
            let mut progress = Download { done: 0, total: lacking.iter().map(|(_, pin)| pin.size).sum() };
            let mut patience = if insist { STALL } else { FIRST_ANSWER };
            for (spec, pin) in &lacking {
                if let Err(failure) = self.download_file(settings, spec, pin, progress, patience).await {
                    self.download.send_replace(Download::default());
                    return Err(self.remember(spec.repo, &failure));
                }
                progress.done += pin.size;
                patience = STALL;
            }
            let _ = std::fs::remove_file(models.join(MARKER));
        }
        let (ready, specs) = (models.clone(), specs.to_vec());
        blocking(move || {
            specs.iter().try_for_each(|spec| folder::prepare(spec, &ready))?;
            // The original weights are not needed once converted. Those that the user put there are left alone.
            for (spec, pin) in &lacking {
                if pin.name == spec.safetensors.name {
                    let _ = std::fs::remove_file(spec.folder(&ready).join(pin.name));
                }
            }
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
    if age < REMEMBERED { std::fs::read_to_string(marker).ok() } else { None }
}
