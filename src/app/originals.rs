//! The file that a stored source was read from, for a reader who wants to see it as it is.

use std::ops::Range;
use std::path::PathBuf;

use chrono::{DateTime, Utc};

use super::{App, AppError};
use crate::domain::{Format, MissionId, Origin, Source};
use crate::read::{Hint, PagePicture, WantedPage};

/// More of a quote than this is on no one page.
const LONGEST_QUOTE: usize = 6_000;

impl App {
    /// `None` unless it is a file that a client may have read, and has not changed since it was read.
    pub fn original(&self, id: &MissionId, source: &Source) -> Option<PathBuf> {
        let path =
            PathBuf::from(source.uri()).canonicalize().ok().filter(|_| *source.origin() == Origin::File)?;
        let changed: DateTime<Utc> =
            path.metadata().ok().filter(|file| file.is_file())?.modified().ok()?.into();
        (changed <= source.retrieved_at() && self.may_read(&path, id)).then_some(path)
    }

    pub async fn read_original(&self, id: &MissionId, source: &Source) -> Result<Vec<u8>, AppError> {
        let gone = || AppError::NoOriginal;
        tokio::fs::read(self.original(id, source).ok_or_else(gone)?).await.map_err(|_| gone())
    }

    /// A page of a PDF with `quoted` marked on it: the one that is asked for, or else the one that has those bytes.
    pub async fn page_picture(
        &self,
        id: &MissionId,
        source: &Source,
        quoted: Range<usize>,
        page: Option<usize>,
    ) -> Result<PagePicture, AppError> {
        if source.document().format != Format::Pdf {
            return Err(AppError::Usage("only a PDF has pages to draw".to_owned()));
        }
        let quote = source.quote(quoted);
        let text = quote.as_ref().map_or("", |quote| quote.text());
        let wanted = WantedPage {
            page: page
                .or(quote.as_ref().and_then(|quote| quote.page()).map(|page| page as usize))
                .unwrap_or(1),
            quote: text[..text.floor_char_boundary(LONGEST_QUOTE)].to_owned(),
            seeks_quote: page.is_none(),
        };
        let undrawn = |why: String| AppError::Usage(format!("the page cannot be drawn: {why}"));
        let hint = Hint { picture: Some(wanted), ..Hint::default() };
        let drawn = self.gateway.parse(self.read_original(id, source).await?, hint).await;
        serde_json::from_str(&drawn.map_err(|error| undrawn(error.to_string()))?.text)
            .map_err(|error| undrawn(error.to_string()))
    }
}
