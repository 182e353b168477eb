//! Downloads one file of a local model from the hub, going on from where an earlier attempt stopped.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use tokio::time::timeout;
use url::Url;

use super::model_failure::blocking;
use super::{Download, Gateway};
use crate::config::Settings;
use crate::domain::{Cause, Failure, Lang, ModelFamily, Outcome};
use crate::net::{Incoming, Reach, Request, Response};
use crate::neural::catalog::{self, Pin, Spec};
use crate::providers::{Endpoint, HUGGING_FACE};
use crate::text::Need;

/// How soon the hub must answer before a mission goes on without models.
pub(super) const FIRST_ANSWER: Duration = Duration::from_secs(10);
/// The longest silence in a download that the user asked for, or that is under way.
pub(super) const STALL: Duration = Duration::from_secs(60);
/// A download is given up after this many failed attempts in a row that bring no new byte.
const MAX_FAILURES: u32 = 4;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
const MAX_REDIRECTS: usize = 5;
const TOKEN: &str = "HF_TOKEN";

/// One file on its way to the disk.
struct Transfer<'a> {
    url: Url,
    reach: Reach,
    /// It is kept after a failure, for the next attempt to add to.
    draft: &'a Path,
    size: u64,
    /// How far the whole download had got before this file.
    before: Download,
}

impl Gateway {
    pub(super) fn hub(&self, settings: &Settings) -> Outcome<Endpoint> {
        let hub = HUGGING_FACE.endpoint(settings, Lang::EN)?;
        reach(settings).check_url(&hub.at("/"))?;
        Ok(hub)
    }

    /// Checks that the hub answers, by asking for a model's file without reading its body.
    pub(super) async fn reach_hub(&self, settings: &Settings) -> Outcome<()> {
        let spec = catalog::meeting(Need::Reranking(ModelFamily::English));
        let url = self.hub(settings)?.at(&spec.url_path(&spec.tokenizer));
        timeout(FIRST_ANSWER, self.open_at_hub(&url, reach(settings), 0)).await.map_err(silent)?.map(drop)
    }

    pub(super) async fn download_file(
        &self,
        settings: &Settings,
        spec: &Spec,
        pin: &Pin,
        before: Download,
        patience: Duration,
    ) -> Outcome<()> {
        let folder = spec.folder(&self.config.models);
        std::fs::create_dir_all(&folder).map_err(unwritable)?;
        let target = folder.join(pin.name);
        let draft = target.with_extension("part");
        let url = self.hub(settings)?.at(&spec.url_path(pin));
        let transfer = Transfer { url, reach: reach(settings), draft: &draft, size: pin.size, before };
        loop {
            let is_resumed = length(&draft) > 0;
            self.fill_with_retries(&transfer, patience).await?;
            let (checked, pin) = (draft.clone(), *pin);
            let Err(failure) = blocking(move || crate::neural::verify(&checked, &pin)).await else {
                return std::fs::rename(&draft, target).map_err(unwritable);
            };
            // What an earlier run left may be at fault, so the file is worth fetching once from its start.
            if std::fs::remove_file(&draft).is_err() || !is_resumed {
                return Err(failure);
            }
        }
    }

    async fn fill_with_retries(&self, transfer: &Transfer<'_>, mut patience: Duration) -> Outcome<()> {
        let mut failures = 0;
        let mut furthest = length(transfer.draft);
        loop {
            let Err(failure) = self.fill(transfer, patience).await else { return Ok(()) };
            if length(transfer.draft) > furthest {
                (failures, furthest, patience) = (0, length(transfer.draft), STALL);
            }
            failures += 1;
            // A mission does not wait twice for a hub that has never answered it.
            let may_pass =
                failure.cause.deserves_retry() || (failure.cause == Cause::Timeout && patience == STALL);
            let wait = failure.retry_after.unwrap_or(FIRST_BACKOFF * 2_u32.pow(failures - 1));
            if !may_pass || failures == MAX_FAILURES || wait > LONGEST_BACKOFF {
                return Err(failure);
            }
            tokio::time::sleep(wait).await;
        }
    }

    async fn fill(&self, transfer: &Transfer<'_>, patience: Duration) -> Outcome<()> {
        let mut size = length(transfer.draft);
        let report = |size: u64| {
            self.download.send_replace(Download { done: transfer.before.done + size, ..transfer.before })
        };
        if size >= transfer.size {
            report(size);
            return Ok(());
        }
        let opening = self.open_at_hub(&transfer.url, transfer.reach, size);
        let (head, mut body) = timeout(patience, opening).await.map_err(silent)??;
        // A server may ignore the range, and send it all.
        if head.status != 206 {
            size = 0;
        }
        let mut options = OpenOptions::new();
        options.create(true).write(true).append(size > 0).truncate(size == 0);
        let mut file = options.open(transfer.draft).map_err(unwritable)?;
        while size <= transfer.size
            && let Some(chunk) = timeout(STALL, body.next()).await.map_err(silent)??
        {
            file.write_all(chunk.as_ref()).map_err(unwritable)?;
            size += chunk.as_ref().len() as u64;
            report(size);
        }
        Ok(())
    }

    /// The file at `start`, from byte `from` on.
    async fn open_at_hub(&self, start: &Url, reach: Reach, from: u64) -> Outcome<(Response, Incoming)> {
        let mut token = self.config.secrets.key(TOKEN).filter(|_| !self.config.has_untrusted_proxy());
        let mut url = start.clone();
        for _ in 0..=MAX_REDIRECTS {
            let mut request = Request::get(url.clone());
            if from > 0 {
                request = request.header("range", format!("bytes={from}-"));
            }
            // The hub hands the file itself to other hosts, which have no business with the token.
            let shown = token.filter(|_| url.origin() == start.origin());
            if let Some(token) = shown {
                request = request.header("authorization", format!("Bearer {token}"));
            }
            let (head, body) = self.http.open(&request, reach).await?;
            match head.redirect().and_then(|location| url.join(location).ok()) {
                Some(next) => url = next,
                None if head.is_success() => return Ok((head, body)),
                // The models are public, so a token that has expired need not stand in the way.
                None if head.status == 401 && shown.is_some() => token = None,
                None => return Err(head.failure()),
            }
        }
        Err(Failure::new(Cause::Redirects, "it redirected too often"))
    }
}

fn reach(settings: &Settings) -> Reach {
    Reach { private: true, offline: settings.offline }
}

fn length(file: &Path) -> u64 {
    file.metadata().map_or(0, |metadata| metadata.len())
}

fn silent(_: tokio::time::error::Elapsed) -> Failure {
    Failure::new(Cause::Timeout, "the server did not answer in time")
}

fn unwritable(error: std::io::Error) -> Failure {
    Failure::new(Cause::Storage, error.to_string())
}
