//! Takes the server's own paths out of a report that a client is given, and may pass on.

use std::path::{MAIN_SEPARATOR, Path};
use std::sync::Arc;

use super::{App, AppError};
use crate::domain::{Origin, Report, Source, path_text};

/// The folders and files whose paths may stand in a report, each with what a reader is shown instead.
pub struct ServerPaths(Vec<Shortening>);

struct Shortening {
    full: String,
    shown: String,
}

impl App {
    pub async fn server_paths(&self, report: &Report) -> Result<ServerPaths, AppError> {
        let id = report.id.clone();
        let mut roots = self.engine()?.store().read(move |tx| tx.traces(&id)).await?.paths;
        roots.extend(self.granted.iter().flat_map(|granted| granted.iter().cloned()));
        for own in [&self.config.home, &self.config.models] {
            roots.push(own.clone());
            roots.extend(own.canonicalize());
        }
        let mut all = Vec::new();
        for root in roots.iter().filter(|root| root.is_absolute() && root.parent().is_some()) {
            all.push(Shortening { full: path_text(root), shown: last_part(&path_text(root)) });
        }
        // An upload lies within the home, and is to be shown by its own name alone.
        all.sort_by_key(|shortening| std::cmp::Reverse(shortening.full.len()));
        Ok(ServerPaths(all))
    }
}

fn last_part(path: &str) -> String {
    path.rsplit(MAIN_SEPARATOR).next().unwrap_or_default().to_owned()
}

impl ServerPaths {
    pub fn hide_in_gaps(&self, report: &mut Report) {
        for gap in &mut report.gaps {
            gap.subject = self.shortened(&gap.subject);
            if Path::new(&gap.subject).is_absolute() {
                gap.subject = last_part(&gap.subject);
            }
            gap.message = self.shortened(&gap.message);
            gap.remedy = gap.remedy.as_deref().map(|remedy| self.shortened(remedy));
        }
        for assumption in report.assumptions.iter_mut().chain(&mut report.method) {
            *assumption = self.shortened(assumption);
        }
    }

    /// Each file is then known by its name alone.
    pub fn hide_in_sources(&self, report: &mut Report, sources: &mut [Arc<Source>]) {
        for entry in report.sources.iter_mut().filter(|entry| entry.origin == Origin::File) {
            entry.uri = last_part(&entry.uri);
        }
        for source in sources.iter_mut().filter(|source| *source.origin() == Origin::File) {
            *source = Arc::new(source.shown_as(last_part(source.uri())));
        }
    }

    pub fn shortened(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for Shortening { full, shown } in &self.0 {
            // Within a word, as in the path of a web address, it is no path of ours.
            if let Some(rest) = text.strip_prefix(full) {
                text = format!("{shown}{rest}");
            }
            text = text.replace(&format!(" {full}"), &format!(" {shown}"));
        }
        text
    }
}
