//! Reads pictures with `tesseract`, and scanned PDFs with `pdftoppm` as well, when those are installed.

use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};

use super::program::{confined, on_path};
use super::tesseract::{Language, Tesseract};
use crate::domain::Document;
use crate::read::{ReadError, recognised};

const MAX_PAGES: u32 = 50;
/// For one document. The pages read by then are kept.
const DEADLINE: Duration = Duration::from_secs(180);
/// The longer side of a page image: about 250 dpi on A4, and a bound on memory for any page size.
const IMAGE_PIXELS: &str = "3000";
/// How `pdftoppm` exits when asked for a page after the last.
const NO_SUCH_PAGE: i32 = 99;
/// If tesseract is sure of a smaller share of a picture's words, they are specks in a photograph.
const LEAST_SURENESS: f32 = 0.3;

#[derive(Debug)]
pub(super) struct Ocr {
    slots: Semaphore,
}

impl Ocr {
    pub fn new(cores: usize) -> Self {
        Self { slots: Semaphore::new(cores) }
    }

    /// Fails with [`ReadError::Scanned`] if the programs are not installed.
    pub async fn read_scan(&self, pdf: &[u8]) -> Result<Document, ReadError> {
        let tools = Tools::find().ok_or(ReadError::Scanned)?;
        let _slot = self.slots.acquire().await.map_err(failed)?;
        tools.read(pdf, MAX_PAGES).await
    }

    /// Fails with [`ReadError::Picture`] if tesseract is not installed.
    pub async fn read_picture(&self, picture: &[u8]) -> Result<Document, ReadError> {
        // tesseract takes any other file for a list of pictures to fetch.
        let tesseract =
            Tesseract::find().filter(|_| crate::read::is_picture(picture)).ok_or(ReadError::Picture)?;
        let _slot = self.slots.acquire().await.map_err(failed)?;
        let file = tempfile::NamedTempFile::new().map_err(failed)?;
        tokio::fs::write(file.path(), picture).await.map_err(failed)?;
        let mut language = Language::default();
        let outcome =
            timeout_at(Instant::now() + DEADLINE, tesseract.recognise(file.path(), &mut language)).await;
        let table = outcome.map_err(|_| failed("time ran out"))?.map_err(failed)?;
        let document =
            Document { unread: language.shortfall(), ..recognised::picture(&recognised::pages(&table)) };
        if recognised::sureness(&table) < LEAST_SURENESS || document.parts.is_empty() {
            return Err(ReadError::NoWords);
        }
        Ok(document)
    }
}

struct Tools {
    pdftoppm: PathBuf,
    tesseract: Tesseract,
}

impl Tools {
    fn find() -> Option<Self> {
        Some(Self { pdftoppm: on_path("pdftoppm")?, tesseract: Tesseract::find()? })
    }

    async fn read(&self, pdf: &[u8], max_pages: u32) -> Result<Document, ReadError> {
        let folder = tempfile::tempdir().map_err(failed)?;
        let folder = folder.path();
        tokio::fs::write(folder.join("scan.pdf"), pdf).await.map_err(failed)?;
        let mut pages = Vec::new();
        let mut language = Language::default();
        let deadline = Instant::now() + DEADLINE;
        let outcome =
            timeout_at(deadline, self.read_pages(folder, max_pages, &mut pages, &mut language)).await;
        let stopped = outcome.unwrap_or_else(|_| Err("time ran out".to_owned())).err();
        let mut document = recognised::scan(&pages);
        if document.parts.is_empty() {
            return Err(failed(stopped.as_deref().unwrap_or("no words were found")));
        }
        let next = pages.len() + 1;
        let stopped = stopped.map(|why| format!("scanned pages from {next} on ({why})"));
        document.unread = stopped
            .into_iter()
            .chain(language.shortfall())
            .reduce(|first, second| format!("{first}; {second}"));
        Ok(document)
    }

    /// Adds each page's text to `pages`, or says why it stopped before the last.
    async fn read_pages(
        &self,
        folder: &Path,
        max_pages: u32,
        pages: &mut Vec<String>,
        language: &mut Language,
    ) -> Result<(), String> {
        let mut page = 1;
        while self.render(folder, page).await? {
            if page > max_pages {
                return Err(format!("at most {max_pages} pages are recognised"));
            }
            let table = self.tesseract.recognise(&folder.join("page.pgm"), language).await?;
            pages.push(recognised::pages(&table).concat());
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
        let output = command.output().await.map_err(|error| format!("pdftoppm did not start: {error}"))?;
        match output.status.code() {
            Some(0) => Ok(true),
            Some(NO_SUCH_PAGE) => Ok(false),
            _ => Err("pdftoppm could not draw the page".to_owned()),
        }
    }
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
        let tools = Tools::find().expect("scripts/install-tools installs tesseract and pdftoppm");
        let page = show(72, 700, 14, &["The bridge opened in 1987."]);
        let whole = tools.read(&pdf(&[String::new(), page.clone()]), 2).await.unwrap();
        assert_eq!(whole.text, "The bridge opened in 1987.");
        assert_eq!((whole.parts[0].page, whole.unread), (Some(2), None));
        let capped = tools.read(&pdf(&[page.clone(), page]), 1).await.unwrap();
        assert!(capped.unread.unwrap().contains("from 2 on"));
    }
}
