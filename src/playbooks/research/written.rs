//! Has the model write the report: each section from its own evidence, and the summary last.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::Research;
use super::digest::{self, Digest};
use super::notes::{self, Note, Notes, Wanted};
use super::outline::{self, Outline, Planned};
use crate::config::{Depth, Model, QuestionKind};
use crate::domain::{
    Claim, Outcome, Phrases, Quote, Section, SectionKind, Source, SourceId, Verdict, fill, shorten,
};
use crate::engine::Job;
use crate::gateway::Context;
use crate::playbooks::WORDING;
use crate::playbooks::ask::summary;
use crate::playbooks::web::interleave;
use crate::playbooks::writing::{
    Assignment, Excerpt, Excerpter, Text, Writer, is_all_opinion, with_stand_ins,
};

/// A report of no more words than this is one text, with no outline.
const SHORT_REPORT_WORDS: usize = 200;
const SUMMARY_WORDS: usize = 110;
const MAX_SECTION_WORDS: usize = 1_000;
/// More evidence than this for one section only buries what matters.
const MAX_SECTION_BYTES: usize = 32_000;
const LEAST_SECTION_BYTES: usize = 3_000;
/// If no summary could be written, this many of the sections' opening sentences stand in for it.
const STAND_IN_SENTENCES: usize = 4;

/// This many of a part's best notes are taken to be about that part and no other.
const BEST_NOTES: usize = 3;

/// What the model wrote, and what it could not.
#[derive(Default)]
pub struct Written {
    pub title: Option<String>,
    /// It is empty if nothing that was written rests on a source.
    pub summary: Vec<Claim>,
    pub sections: Vec<Section>,
    /// The numbers of the parts that it answers, or that passages stand in for.
    pub answered: BTreeSet<usize>,
    /// The model read evidence and said that it does not answer.
    pub has_declined: bool,
    pub copies: HashMap<SourceId, SourceId>,
}

pub(super) struct Author<'a> {
    pub job: &'a Job,
    pub context: &'a Context,
    pub model: &'a Model,
    pub research: &'a Research,
    pub notes: &'a [Notes],
    pub sources: &'a [Arc<Source>],
}

impl Author<'_> {
    pub async fn write(&self, writer: &mut Writer<'_>) -> Outcome<Written> {
        let (brief, effort) = (&self.research.brief, self.job.settings.research_effort());
        let words = if brief.words > 0 { brief.words } else { effort.words };
        if words <= SHORT_REPORT_WORDS || self.is_simple() {
            return self.write_short(writer, words.min(SHORT_REPORT_WORDS)).await;
        }
        let digest = Digest::of_parts(brief, self.notes, self.sources, false);
        let outline = outline::ask(self.job, self.context, self.model, self.research, &digest, words).await;
        let outline = outline.unwrap_or_else(|failure| {
            writer.note(failure);
            Outline::default()
        });
        let Outline { title, sections } = outline.covering(brief);
        let mut written = Written::default();
        let evidence = self.evidence(&sections, &mut written).await?;
        written.title = writer.heading(&title, &[]);

        let bytes =
            (effort.evidence_bytes / sections.len().max(2)).clamp(LEAST_SECTION_BYTES, MAX_SECTION_BYTES);
        let words = (words / sections.len()).min(MAX_SECTION_WORDS);
        let mut openings = Vec::new();
        for (planned, mut notes) in sections.iter().zip(evidence) {
            let title = writer
                .heading(&planned.heading, &self.excerpts(&notes))
                .unwrap_or_else(|| self.plain_title(planned));
            if planned.parts.iter().any(|number| !written.answered.contains(number)) {
                // What earlier sections have cited comes last.
                notes.sort_by_key(|note| is_cited(note, &written.sections));
            }
            let excerpts = self.excerpts(&notes);
            let others: Vec<&str> = sections
                .iter()
                .map(|other| other.heading.as_str())
                .filter(|other| *other != planned.heading)
                .collect();
            let mut task = fill(&self.job.settings.strategy.writing.section, &[("topic", &planned.heading)]);
            if !others.is_empty() {
                task += &format!(" Other sections cover: {}.", shorten(&others.join("; "), 600));
            }
            let assignment =
                Assignment { name: title.clone(), task: self.framed(&planned.parts, &task), words, bytes };
            let text = writer.write(&assignment, &excerpts).await;
            let section = match text {
                Some(text)
                    if writer.is_backed(&text) || (is_all_opinion(&text) && !written.sections.is_empty()) =>
                {
                    if writer.is_backed(&text) {
                        written.answered.extend(self.answered_by(&text, &planned.parts));
                    }
                    openings.extend(text.claims().find(|claim| !claim.quotes.is_empty()).cloned());
                    text.into_section(&title)
                }
                Some(text) if !text.was_attempted || !text.unanswered.is_empty() => {
                    written.has_declined = true;
                    continue;
                }
                _ if excerpts.is_empty() => continue,
                text => {
                    // The gap that names the model's failure says why, and "nothing answers this" would be untrue.
                    if text.is_none() {
                        written.answered.extend(&planned.parts);
                    }
                    with_stand_ins(text.unwrap_or_default().into_section(&title), &excerpts)
                }
            };
            // Until the model has written anything, the rules' own report may yet take the place of all this.
            if !openings.is_empty() {
                self.context.publish(&section).await;
            }
            written.sections.push(section);
        }
        if !openings.is_empty() {
            openings.truncate(STAND_IN_SENTENCES);
            written.summary = self.summary(writer, &written.sections).await.unwrap_or(openings);
        }
        Ok(written)
    }

    /// Those of `parts` that the text answers. The model is believed, unless a sentence was removed: that may have been
    /// all that it said on a part, so the part's best notes must then be cited.
    fn answered_by(&self, text: &Text, parts: &[usize]) -> Vec<usize> {
        let cited: Vec<_> = text.claims().flat_map(|claim| &claim.quotes).collect();
        let best_is_cited = |number: usize| {
            let notes = Notes::of_part(self.notes, number - 1);
            notes
                .iter()
                .take(BEST_NOTES)
                .filter_map(Note::quote)
                .any(|own| cited.iter().any(|quote| starts_within(quote, own)))
        };
        let mut answered = parts.to_vec();
        answered.retain(|number| {
            !text.unanswered.contains(number)
                && (!text.has_lost || parts.len() == 1 || best_is_cited(*number))
        });
        answered
    }

    /// Whether one paragraph answers it, as for a date or a yes.
    fn is_simple(&self) -> bool {
        let Research { brief, plan, .. } = self.research;
        let is_closed = matches!(plan.question.kind, QuestionKind::Fact | QuestionKind::YesNo);
        let is_plain = brief.parts.len() == 1 && brief.words == 0 && brief.form.is_empty();
        is_plain && is_closed && !plan.question.asks_for_sides() && self.job.settings.depth != Depth::Deep
    }

    async fn write_short(&self, writer: &mut Writer<'_>, words: usize) -> Outcome<Written> {
        let (strategy, lang) = (&self.job.settings.strategy, self.research.plan.lang);
        let whole = Planned {
            heading: String::new(),
            parts: (1..=self.research.brief.parts.len()).collect(),
            search: String::new(),
        };
        let mut written = Written::default();
        let notes = self.evidence(std::slice::from_ref(&whole), &mut written).await?.concat();
        let task = format!(
            "{} It is the whole report, so add whatever else the reader needs after it.",
            strategy.writing.summary
        );
        let bytes = (self.job.settings.research_effort().evidence_bytes / 2).min(MAX_SECTION_BYTES);
        let assignment = Assignment {
            name: "the answer".to_owned(),
            task: self.framed(&whole.parts, &task),
            words,
            bytes,
        };
        let Some(mut text) = writer.write(&assignment, &self.excerpts(&notes)).await else {
            return Ok(written);
        };
        written.answered.extend(self.answered_by(&text, &whole.parts));
        written.has_declined = !text.was_attempted || written.answered.is_empty();
        if writer.is_backed(&text) {
            written.summary = text.take_opening();
            let rest = text.into_section(&WORDING.say(lang, "details", &[]));
            if !rest.claims.is_empty() {
                written.sections.push(rest);
            }
        }
        Ok(written)
    }

    /// Writes the summary from the very words that the sections cite, so that it can say nothing that they could not.
    async fn summary(&self, writer: &mut Writer<'_>, sections: &[Section]) -> Option<Vec<Claim>> {
        let strategy = &self.job.settings.strategy;
        let cited = |section: &Section| -> Vec<Note> {
            let claims = section.claims.iter().filter(|claim| claim.verdict != Verdict::Contradicted);
            claims.flat_map(|claim| &claim.quotes).cloned().map(Note::Passage).collect()
        };
        let excerpts = self.excerpts(&notes::distinct(interleave(sections.iter().map(cited).collect())));
        let mut task = strategy.writing.summary.clone();
        let claims = sections.iter().flat_map(|section| &section.claims);
        let advice = claims.filter(|claim| claim.verdict == Verdict::Opinion && !claim.is_example);
        let advice: Vec<&str> = advice.map(|claim| claim.text.as_str()).collect();
        if !advice.is_empty() {
            task += &format!("\nThe report's own opinions: {}", shorten(&advice.join(" "), 700));
        }
        let bytes = digest::bytes(&self.job.settings.research_effort());
        let assignment = Assignment {
            name: "the summary".to_owned(),
            task: self.framed(&[], &task),
            words: SUMMARY_WORDS,
            bytes,
        };
        writer.allow_repeats();
        let mut text: Text =
            writer.write(&assignment, &excerpts).await.filter(|text| writer.is_backed(text))?;
        let summary = text.take_opening();
        let title = &Phrases::of(self.research.plan.lang).summary;
        self.context.publish(&Section::new(SectionKind::Summary, title).with_prose(summary.clone())).await;
        Some(summary)
    }

    /// For each section: what its own search finds in all that was read, in turn with the notes of its parts.
    async fn evidence(&self, sections: &[Planned], written: &mut Written) -> Outcome<Vec<Vec<Note>>> {
        let (settings, parts) = (&self.job.settings, &self.research.brief.parts);
        let mut noted: Vec<Vec<Vec<Note>>> = Vec::new();
        let (mut searches, mut searching) = (Vec::new(), Vec::new());
        for (place, section) in sections.iter().enumerate() {
            // A section for no one part, such as the advice, draws on them all.
            let numbers =
                if section.parts.is_empty() { (1..=parts.len()).collect() } else { section.parts.clone() };
            let own: Vec<Vec<Note>> =
                numbers.iter().map(|number| Notes::of_part(self.notes, number - 1)).collect();
            let unnoted = numbers.iter().zip(&own).filter(|(_, notes)| notes.is_empty());
            let questions = unnoted.map(|(number, _)| &parts[number - 1].question);
            for search in
                std::iter::once(&section.search).filter(|search| !search.is_empty()).chain(questions)
            {
                searches.push(search.clone());
                searching.push(place);
            }
            noted.push(vec![interleave(own)]);
        }
        let most = settings.research_effort().passages;
        let wanted = Wanted { searches, sources: self.sources.to_vec(), folder: Default::default(), most };
        let chosen = notes::choose(self.job, self.context, self.research, wanted).await?;
        written.copies = chosen.copies;
        for (place, notes) in searching.into_iter().zip(chosen.notes) {
            noted[place].push(notes);
        }
        // No search finds what a document as a whole is about.
        let summarised = summary::documents(&self.research.plan.question, self.sources);
        let spread =
            interleave(summarised.into_iter().map(|place| notes::across(&self.sources[place])).collect());
        let all = noted.into_iter().map(|lists| {
            let lists = std::iter::once(spread.iter().take(4 * most).cloned().collect()).chain(lists);
            notes::distinct(interleave(lists.collect()))
        });
        Ok(all.collect())
    }

    fn excerpts(&self, notes: &[Note]) -> Vec<Excerpt> {
        let mut excerpter = Excerpter::new(self.sources);
        notes.iter().filter_map(|note| note.excerpt(&mut excerpter)).collect()
    }

    /// The request, the parts of these numbers, and then `task`.
    fn framed(&self, parts: &[usize], task: &str) -> String {
        let mut framed = digest::request(self.research) + "\n";
        for number in parts {
            framed += &format!("Part {number}: {}\n", self.research.brief.parts[number - 1].question);
        }
        framed += task;
        if !parts.is_empty() {
            framed += " In \"unanswered\" put the number of any of these parts that the evidence does not answer, and write nothing on it.";
        }
        framed
    }

    /// A neutral title, for a section whose own heading failed its check.
    fn plain_title(&self, planned: &Planned) -> String {
        let lang = self.research.plan.lang;
        match planned.parts.first() {
            Some(number) => WORDING.say(lang, "part", &[("n", number)]),
            None => WORDING.say(lang, "details", &[]),
        }
    }
}

fn is_cited(note: &Note, sections: &[Section]) -> bool {
    let mut cited = sections.iter().flat_map(|section| &section.claims).flat_map(|claim| &claim.quotes);
    note.quote().is_some_and(|own| cited.any(|quote| starts_within(quote, own)))
}

fn starts_within(quote: &Quote, passage: &Quote) -> bool {
    quote.source() == passage.source() && passage.range().contains(&quote.range().start)
}
