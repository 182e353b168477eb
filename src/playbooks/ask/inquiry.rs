//! The sources of one report, ready to have questions put to them.

use std::sync::Arc;

use crate::config::{Settings, Strategy};
use crate::domain::{FolderSearch, ModelFamily, Source};
use crate::gateway::Cancelled;
use crate::retrieve::{
    Corpus, Models, Question, abbreviations, collocations, given_names, named, originals, spelling, voices,
};
use crate::text::Scorer;

pub struct Inquiry<'a> {
    pub corpus: Corpus,
    /// What the index knows, if the sources are the best files of a folder.
    pub folder: FolderSearch,
    /// For each source, the one that it is a copy of, or itself.
    pub originals: Vec<usize>,
    /// For each source, the first one from the same site or manual. Such a group is a voice, and counts once.
    pub voices: Vec<usize>,
    pub settings: &'a Settings,
    pub strategy: &'a Strategy,
    pub models: Option<&'a Models<'a>>,
    pub cancelled: Cancelled<'a>,
}

impl<'a> Inquiry<'a> {
    pub fn new(
        sources: &[Arc<Source>],
        folder: FolderSearch,
        settings: &'a Settings,
        models: Option<&'a Models<'a>>,
        cancelled: Cancelled<'a>,
    ) -> Self {
        let (corpus, strategy) = (Corpus::new(sources, cancelled), &*settings.strategy);
        let originals = originals(&corpus, strategy.synthesis.copy);
        Self {
            voices: voices(&corpus, &originals),
            originals,
            corpus,
            folder,
            settings,
            strategy,
            models,
            cancelled,
        }
    }

    /// An inquiry into one of the sources alone.
    pub fn within(&self, source: usize) -> Self {
        Self::new(
            &self.corpus.sources[source..=source],
            FolderSearch::default(),
            self.settings,
            self.models,
            self.cancelled,
        )
    }

    /// The question in the sources' own spellings and abbreviations, and without the names that they take for granted.
    pub fn adapted(&self, question: &Question) -> Question {
        let mut question = question.clone();
        // Where several files are named, their names still tell which is which.
        if self.folder.named.len() == 1 {
            named::drop_names(&mut question, &self.folder.named);
        }
        question.respell(spelling::respellings(&self.corpus, &question, &self.folder));
        collocations::weigh_terms(&mut question, &self.corpus);
        given_names::take_as_given(&mut question, &self.corpus.sources);
        question.other_forms = abbreviations::other_forms(&question, &self.corpus.sources);
        question
    }

    /// The models that read a passage for its answer. They know English only.
    pub fn reader(&self) -> Option<&'a dyn Scorer> {
        let english =
            self.models.filter(|models| models.family == ModelFamily::English && !(self.cancelled)());
        english.map(|models| models.scorer)
    }
}
