//! Parses untrusted documents in child processes, so that a bad one costs only itself.
//!
//! A thread cannot be killed, and a stack overflow aborts its whole process. So the pool sends each
//! document to `<helper> __parse`, which runs [`serve`]. A frame is a little-endian `u32` length
//! and that many bytes. A request is two frames, the hint in JSON and the document; a reply is one,
//! the result in JSON.

mod child;

use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Child;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

pub use self::child::serve;
use super::ocr::Ocr;
use super::program::confined;
use crate::domain::Document;
use crate::read::{self, Hint, ReadError};

/// A child costs memory, so another is allowed only once a document has queued for this long...
const PATIENCE: Duration = Duration::from_millis(250);
/// ...or once parsing has taken this long in all, which marks a large job.
const LARGE_JOB_MICROS: u64 = 500_000;
/// A child keeps the memory it has grown to, so it is not reused after a document this large.
const RETIRE_AFTER_BYTES: usize = 4 << 20;
/// The same for a document with this much text, since a PDF's pages take many times their text's memory.
const RETIRE_AFTER_TEXT_BYTES: usize = 512 << 10;
const MAX_FRAME_BYTES: usize = 512 << 20;

type Parsed = Result<Document, ReadError>;

/// Parses documents, at most one for each core at a time.
#[derive(Debug)]
pub struct ParserPool {
    helper: Option<PathBuf>,
    deadline: Duration,
    idle: Mutex<Vec<Worker>>,
    slots: Semaphore,
    /// Cores for which no slot has been opened yet.
    spare_cores: AtomicUsize,
    busy_micros: AtomicU64,
    ocr: Ocr,
}

impl ParserPool {
    /// Without a `helper`, parsing happens in this process: a panic is still caught, but a parser
    /// that hangs keeps its thread. The `deadline` is for each document, and excludes queueing.
    pub fn new(helper: Option<PathBuf>, deadline: Duration) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            helper,
            deadline,
            idle: Mutex::default(),
            slots: Semaphore::new(1),
            spare_cores: AtomicUsize::new(cores - 1),
            busy_micros: AtomicU64::new(0),
            ocr: Ocr::new(cores),
        }
    }

    /// Reads a document, by OCR if it is a picture or a scanned PDF. Dropping the future stops the work.
    pub async fn parse(&self, bytes: Vec<u8>, hint: Hint) -> Result<Document, ReadError> {
        if bytes.len() > read::MAX_BYTES {
            return Err(ReadError::over_limit(read::MAX_BYTES));
        }
        let bytes = Arc::new(bytes);
        let slot = self.slot().await?;
        let started = Instant::now();
        let parsed = match &self.helper {
            Some(helper) => timeout(self.deadline, self.in_child(helper, &bytes, &hint)).await,
            None => timeout(self.deadline, in_process(Arc::clone(&bytes), hint)).await,
        };
        self.busy_micros.fetch_add(started.elapsed().as_micros() as u64, Relaxed);
        drop(slot);
        match parsed.unwrap_or(Err(ReadError::TimedOut)) {
            Err(ReadError::Scanned) => self.ocr.read_scan(&bytes).await,
            Err(ReadError::Picture) => self.ocr.read_picture(&bytes).await,
            parsed => parsed,
        }
    }

    /// Ends the children that have nothing to do, so that their memory is free for what comes next.
    pub fn release_idle(&self) {
        self.idle().clear();
    }

    async fn slot(&self) -> Result<SemaphorePermit<'_>, ReadError> {
        let is_large_job = self.busy_micros.load(Relaxed) > LARGE_JOB_MICROS;
        let patience = if is_large_job { Duration::ZERO } else { PATIENCE };
        let mut acquire = std::pin::pin!(self.slots.acquire());
        let permit = match timeout(patience, &mut acquire).await {
            Ok(permit) => permit,
            Err(_) => {
                let take_one = |spare: usize| spare.checked_sub(1);
                if self.spare_cores.fetch_update(Relaxed, Relaxed, take_one).is_ok() {
                    self.slots.add_permits(1);
                }
                acquire.await
            }
        };
        permit.map_err(|closed| ReadError::ParserUnavailable(closed.to_string()))
    }

    /// The future owns its worker, so a deadline or a cancellation kills the child.
    async fn in_child(&self, helper: &Path, bytes: &[u8], hint: &Hint) -> Parsed {
        let mut worker = match self.living_worker() {
            Some(worker) => worker,
            None => Worker::start(helper)
                .map_err(|error| ReadError::ParserUnavailable(format!("{}: {error}", helper.display())))?,
        };
        let parsed = worker.ask(bytes, hint).await.map_err(|_| ReadError::Crashed)?;
        if parsed.as_ref().is_ok_and(|document| !document.is_well_formed()) {
            return Err(ReadError::Crashed);
        }
        let text_bytes = parsed.as_ref().map_or(0, |document| document.text.len());
        if bytes.len() <= RETIRE_AFTER_BYTES && text_bytes <= RETIRE_AFTER_TEXT_BYTES {
            self.idle().push(worker);
        }
        parsed
    }

    /// A child that died while idle must not be blamed on the next document.
    fn living_worker(&self) -> Option<Worker> {
        let mut idle = self.idle();
        idle.retain_mut(|worker| matches!(worker.child.try_wait(), Ok(None)));
        idle.pop()
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock()
    }
}

async fn in_process(bytes: Arc<Vec<u8>>, hint: Hint) -> Parsed {
    let task = tokio::task::spawn_blocking(move || parse_catching_panics(&bytes, &hint));
    task.await.unwrap_or(Err(ReadError::Crashed))
}

fn parse_catching_panics(bytes: &[u8], hint: &Hint) -> Parsed {
    std::panic::catch_unwind(|| read::parse(bytes, hint)).unwrap_or(Err(ReadError::Crashed))
}

#[derive(Debug)]
struct Worker {
    child: Child,
}

impl Worker {
    fn start(helper: &Path) -> io::Result<Self> {
        let mut command = confined(helper);
        command.arg("__parse").stdin(Stdio::piped()).stdout(Stdio::piped());
        Ok(Self { child: command.spawn()? })
    }

    async fn ask(&mut self, bytes: &[u8], hint: &Hint) -> io::Result<Parsed> {
        let pipes = self.child.stdin.as_mut().zip(self.child.stdout.as_mut());
        let (input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        for frame in [serde_json::to_vec(hint)?.as_slice(), bytes] {
            input.write_all(&frame_header(frame)?).await?;
            input.write_all(frame).await?;
        }
        input.flush().await?;
        let mut header = [0; 4];
        output.read_exact(&mut header).await?;
        let mut reply = vec![0; frame_length(header)?];
        output.read_exact(&mut reply).await?;
        Ok(serde_json::from_slice(&reply)?)
    }
}

impl Drop for Worker {
    /// Waits a moment for the killed child, so that it leaves no zombie and its CPU time counts
    /// as this process's. If that takes longer, tokio collects it in the background.
    fn drop(&mut self) {
        let _ = self.child.start_kill();
        let give_up = Instant::now() + Duration::from_millis(20);
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < give_up {
            std::thread::sleep(Duration::from_micros(200));
        }
    }
}

fn frame_header(frame: &[u8]) -> io::Result<[u8; 4]> {
    u32::try_from(frame.len()).map(u32::to_le_bytes).map_err(io::Error::other)
}

fn frame_length(header: [u8; 4]) -> io::Result<usize> {
    let length = u32::from_le_bytes(header) as usize;
    (length <= MAX_FRAME_BYTES).then_some(length).ok_or_else(|| io::ErrorKind::InvalidData.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn parse_with(helper: Option<PathBuf>, deadline: Duration) -> Parsed {
        let pool = ParserPool::new(helper, deadline);
        pool.parse(b"It is long.".to_vec(), Hint::default()).await
    }

    #[tokio::test]
    async fn parses_in_process_without_a_helper() {
        let document = parse_with(None, Duration::from_secs(30)).await.unwrap();
        assert_eq!(document.text, "It is long.");
    }

    #[tokio::test]
    async fn a_missing_helper_is_named() {
        let parsed = parse_with(Some("no/such/helper".into()), Duration::from_secs(30)).await;
        assert!(parsed.unwrap_err().to_string().contains("no/such/helper"));
    }

    /// Parses with a synthetic helper that is this shell script.
    #[cfg(unix)]
    async fn parse_with_script(script: &str, deadline: Duration) -> Parsed {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("helper");
        // Written by a child: a file this process has open for writing may be "busy" to execute.
        let written = std::process::Command::new("/bin/sh")
            .args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#])
            .arg(&path)
            .arg(script)
            .status();
        assert!(written.unwrap().success());
        parse_with(Some(path), deadline).await
    }

    #[cfg(unix)]
    #[tokio::test]
    async fn a_child_that_hangs_or_dies_is_an_error() {
        let hung = parse_with_script("exec sleep 60", Duration::from_millis(100)).await;
        assert_eq!(hung, Err(ReadError::TimedOut));
        let died = parse_with_script("exit 1", Duration::from_secs(30)).await;
        assert_eq!(died, Err(ReadError::Crashed));
    }

    #[cfg(unix)]
    #[tokio::test]
    async fn a_reply_is_accepted_only_if_its_offsets_hold() {
        for (end, is_sound) in [(2, true), (1, false), (9, false)] {
            let mut document = read::plain("é");
            document.parts[0].end = end;
            let reply = serde_json::to_string(&Parsed::Ok(document)).unwrap();
            let header = frame_header(reply.as_bytes()).unwrap();
            let header = header.map(|byte| format!("\\{byte:03o}")).concat();
            let script = format!("printf '{header}%s' '{reply}'; exec sleep 60");
            let parsed = parse_with_script(&script, Duration::from_secs(30)).await;
            assert_eq!(parsed.is_ok(), is_sound, "{parsed:?}");
        }
    }
}
