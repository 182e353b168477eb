//! Keeps the text of the user's files, and their keys, from services that they did not choose for them.
//!
//! A context remembers whether its step has seen local text, and the engine hands that on to every step
//! that follows from it. Such a context cannot search the web. So no playbook can turn a file's words
//! into a query, however it is written, unless the user has set `queries_from_files`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use url::Url;

use super::Context;
use crate::domain::{Capability, Cause, Failure, Outcome};

/// The calls that carry words which a step has composed.
const WORDED: [Capability; 5] =
    [Capability::Search, Capability::Trends, Capability::Domains, Capability::Statistics, Capability::Agent];

impl Context {
    pub fn note_local_text(&self) {
        self.seen_local_text.store(true, Ordering::SeqCst);
    }

    pub fn has_seen_local_text(&self) -> bool {
        self.seen_local_text.load(Ordering::SeqCst)
    }

    /// A context that knows what this one knows now, and is not told what this one reads later. A step that
    /// both searches the web and reads files takes one first, and must hand it no local text.
    pub fn branch(&self) -> Self {
        Self { seen_local_text: Arc::new(AtomicBool::new(self.has_seen_local_text())), ..self.clone() }
    }

    pub(super) fn check_privacy(&self, capability: Capability) -> Outcome<()> {
        if self.has_seen_local_text()
            && !self.scope.settings.queries_from_files
            && WORDED.contains(&capability)
        {
            let why = "it was not asked, since the request might hold words from your files";
            return Err(Failure::new(Cause::Policy, why));
        }
        Ok(())
    }

    /// Refuses to send a key or local text to or through an address that only an untrusted settings file names.
    pub fn check_trust(&self, url: &Url, is_sensitive: bool) -> Outcome<()> {
        let is_untrusted = self.gateway.config.distrusts(&self.scope.settings, url);
        if is_untrusted && (is_sensitive || may_send_local_text(self)) {
            return Err(Failure::new(
                Cause::Policy,
                "it was not asked, since a key or text from your files would go to an address that a \
                 corrobora.toml names, and you have not trusted that file",
            )
            .remedy("Read the file, and then run `corrobora trust` in its folder, or remove it."));
        }
        Ok(())
    }
}

/// Whether a request made now may hold text from the user's files.
fn may_send_local_text(context: &Context) -> bool {
    let settings = &context.scope.settings;
    context.has_seen_local_text() || settings.sends_file_text || settings.queries_from_files
}
