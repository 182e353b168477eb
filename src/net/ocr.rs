//! Reads scanned PDFs with `pdftoppm` and `tesseract`, when both are installed.

use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::process::Command;
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};

use super::program::{confined, on_path};
use crate::domain::Document;
use crate::read::{self, ReadError};

const MAX_PAGES: u32 = 50;
/// For one document. The pages read by then are kept.
const DEADLINE: Duration = Duration::from_secs(180);
/// The longer side of a page image: about 250 dpi on A4, and a bound on memory for any page size.
const IMAGE_PIXELS: &str = "3000";
/// How `pdftoppm` exits when asked for a page after the last.
const NO_SUCH_PAGE: i32 = 99;

#[derive(Debug)]
pub(super) struct Ocr {
    slots: Semaphore,
}

impl Ocr {
    pub fn new(cores: usize) -> Self {
        Self { slots: Semaphore::new(cores) }
    }

    /// Fails with [`ReadError::Scanned`] if the programs are not installed.
    pub async fn read(&self, pdf: &[u8]) -> Result<Document, ReadError> {
        let tools = Tools::find().ok_or(ReadError::Scanned)?;
        let _slot = self.slots.acquire().await.map_err(failed)?;
        tools.read(pdf, MAX_PAGES).await
    }
}

struct Tools {
    pdftoppm: PathBuf,
    tesseract: PathBuf,
}

impl Tools {
    fn find() -> Option<Self> {
        Some(Self { pdftoppm: on_path("pdftoppm")?, tesseract: on_path("tesseract")? })
    }

    async fn read(&self, pdf: &[u8], max_pages: u32) -> Result<Document, ReadError> {
        let folder = tempfile::tempdir().map_err(failed)?;
        let folder = folder.path();
        tokio::fs::write(folder.join("scan.pdf"), pdf).await.map_err(failed)?;
        let mut pages = Vec::new();
        let deadline = Instant::now() + DEADLINE;
        let outcome = timeout_at(deadline, self.read_pages(folder, max_pages, &mut pages)).await;
        let stopped = outcome.unwrap_or_else(|_| Err("time ran out".to_owned())).err();
        let mut document = read::recognised(&pages);
        if document.parts.is_empty() {
            return Err(failed(stopped.as_deref().unwrap_or("no words were found")));
        }
        let next = pages.len() + 1;
        document.unread = stopped.map(|why| format!("scanned pages from {next} on ({why})"));
        Ok(document)
    }

    /// Adds each page's text to `pages`, or says why it stopped before the last.
    async fn read_pages(&self, folder: &Path, max_pages: u32, pages: &mut Vec<String>) -> Result<(), String> {
        let mut page = 1;
        while self.render(folder, page).await? {
            if page > max_pages {
                return Err(format!("at most {max_pages} pages are recognised"));
            }
            pages.push(self.recognise(folder).await?);
            page += 1;
        }
        Ok(())
    }

    /// Draws a page to `page.pgm`, and says whether there is such a page.
    async fn render(&self, folder: &Path, page: u32) -> Result<bool, String> {
        let page = page.to_string();
        let mut command = confined(&self.pdftoppm);
        command.args(["-gray", "-singlefile", "-scale-to", IMAGE_PIXELS]);
        command.args(["-f", &page, "-l", &page]).arg(folder.join("scan.pdf")).arg(folder.join("page"));
        match run(command, "pdftoppm").await?.status.code() {
            Some(0) => Ok(true),
            Some(NO_SUCH_PAGE) => Ok(false),
            _ => Err("pdftoppm could not draw the page".to_owned()),
        }
    }

    async fn recognise(&self, folder: &Path) -> Result<String, String> {
        let mut command = confined(&self.tesseract);
        command.arg(folder.join("page.pgm")).arg("stdout");
        // Its threads spin while they wait, which is ruinous on a busy machine.
        command.env("OMP_THREAD_LIMIT", "1");
        command.envs(std::env::var_os("TESSDATA_PREFIX").map(|path| ("TESSDATA_PREFIX", path)));
        let output = run(command, "tesseract").await?;
        if !output.status.success() {
            return Err("tesseract failed; is its English data installed?".to_owned());
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

async fn run(mut command: Command, name: &str) -> Result<std::process::Output, String> {
    command.output().await.map_err(|error| format!("{name} did not start: {error}"))
}

fn failed(cause: impl ToString) -> ReadError {
    ReadError::OcrFailed(cause.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::fixtures::{pdf, show};

    #[tokio::test]
    async fn synthetic_pages_are_recognised_up_to_the_cap() {
        let Some(tools) = Tools::find() else {
            eprintln!("skipped: tesseract and pdftoppm are not both installed");
            return;
        };
        let page = show(72, 700, 14, &["The bridge opened in 1987."]);
        let whole = tools.read(&pdf(&[String::new(), page.clone()]), 2).await.unwrap();
        assert_eq!(whole.text, "The bridge opened in 1987.");
        assert_eq!((whole.parts[0].page, whole.unread), (Some(2), None));
        let capped = tools.read(&pdf(&[page.clone(), page]), 1).await.unwrap();
        assert!(capped.unread.unwrap().contains("from 2 on"));
    }
}
