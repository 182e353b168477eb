//! Evidence as a model is shown it.

use std::sync::Arc;

use crate::domain::{Claim, Source, shorten};

/// A claim that rests on a source. Its id is `E` and its place in a list, from 1.
#[derive(Debug, Clone)]
pub struct CitedPassage {
    pub claim: Claim,
    /// Its source's title and site. A file's path is not among them.
    pub(super) speaker: String,
    pub(super) date: Option<String>,
}

impl CitedPassage {
    pub(super) fn words(&self) -> String {
        self.claim
            .context
            .iter()
            .fold(self.claim.text.clone(), |text, context| format!("{}: {text}", shorten(context, 80)))
    }

    /// With its heading, or its table's head, on a line above it.
    pub(super) fn as_source(&self) -> String {
        match &self.claim.context {
            Some(head) if head.contains(" | ") => format!("{head}\n{}", self.claim.text),
            Some(heading) => format!("# {heading}\n\n{}", self.claim.text),
            None => self.claim.text.clone(),
        }
    }

    pub fn line(&self, place: usize) -> String {
        let date = self.date.iter().map(|date| format!("; {date}")).collect::<String>();
        format!("E{} ({}{date}): {}\n", place + 1, self.speaker, self.words())
    }
}

/// Those of the claims that quote one of the sources, each once.
pub fn exhibits<'a>(
    claims: impl IntoIterator<Item = &'a Claim>,
    sources: &[Arc<Source>],
) -> Vec<CitedPassage> {
    let mut seen = std::collections::HashSet::new();
    let exhibit = |claim: &Claim| {
        let quoted = claim.quotes.first()?.source();
        let source = sources.iter().find(|source| source.id() == quoted)?;
        let speaker = source
            .site()
            .into_iter()
            .fold(shorten(source.title(), 60), |title, site| format!("{title}; {site}"));
        let date = source.document().published.as_deref().map(|date| shorten(date, 10));
        Some(CitedPassage { claim: Claim { note: None, ..claim.clone() }, speaker, date })
    };
    claims.into_iter().filter(|claim| seen.insert(&claim.text)).filter_map(exhibit).collect()
}

/// The lines of as many exhibits as fit in `bytes`, and always the first's.
pub(super) fn within<'a>(
    exhibits: impl Iterator<Item = (usize, &'a CitedPassage)>,
    bytes: usize,
) -> Vec<String> {
    let mut used = 0;
    let fits = |line: &String| {
        used += line.len();
        used <= bytes || used == line.len()
    };
    exhibits.map(|(place, exhibit)| exhibit.line(place)).take_while(fits).collect()
}
