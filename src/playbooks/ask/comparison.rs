//! A comparison that no one passage makes: a column for each of the things compared.

use super::draft::Draft;
use super::inquiry::Inquiry;
use super::multipart::within;
use super::plan::Plan;
use super::single;
use crate::config::QuestionKind;
use crate::domain::{Claim, Origin, folded};
use crate::playbooks::file_name;
use crate::retrieve::{Question, named};
use crate::text::lexicon::Lexicon;

const MAX_COLUMNS: usize = 4;

/// Makes a column for each thing compared. `whole`, the answer to the question as it was put, is kept instead if it
/// opens with a passage that compares them.
pub fn side_by_side(inquiry: &Inquiry<'_>, plan: &Plan, whole: Draft) -> Draft {
    let question = &plan.question;
    if question.kind != QuestionKind::Comparison || whole.answer.is_some() {
        return whole;
    }
    let sources = inquiry.corpus.sources.iter().enumerate();
    let files: Vec<usize> = sources
        .filter(|(_, source)| {
            *source.origin() == Origin::File && named::mentions_file(&question.text, source.uri())
        })
        .map(|(place, _)| place)
        .collect();
    // The pages of a manual are named after what they are about, and are no documents to compare.
    let is_a_page = |file: &usize| {
        (0..inquiry.voices.len()).any(|other| {
            inquiry.originals[other] != inquiry.originals[*file]
                && inquiry.voices[other] == inquiry.voices[*file]
        })
    };
    let are_documents = !files.iter().any(is_a_page);
    let columns = if (2..=MAX_COLUMNS).contains(&files.len()) && are_documents {
        of_files(inquiry, plan, &files)
    } else if question.facets.len() > 1 && !compares(&whole.summary, question) {
        of_facets(inquiry, plan)
    } else {
        None
    };
    match columns {
        Some(summary) => Draft {
            summary,
            is_comparison: true,
            respellings: whole.respellings,
            ranking: whole.ranking,
            ..Draft::default()
        },
        None => whole,
    }
}

/// Whether one of the summary's first two quotes speaks of all the things compared.
fn compares(summary: &[Claim], question: &Question) -> bool {
    summary.iter().take(2).any(|claim| {
        let text = folded(&claim.text);
        let has = |word: &str| text.contains(&crate::text::words::term(word, question.lang));
        question.facets.iter().all(|facet| folded(facet).split(' ').next_back().is_some_and(has))
    })
}

fn of_files(inquiry: &Inquiry<'_>, plan: &Plan, files: &[usize]) -> Option<Vec<Claim>> {
    let name = |file: &usize| file_name(inquiry.corpus.sources[*file].uri()).to_owned();
    let names: Vec<String> = files.iter().map(name).collect();
    let matter = matter(&plan.question, &names.join(" "));
    let room = inquiry.strategy.synthesis.screen_bytes / files.len();
    let mut claims = Vec::new();
    for (file, name) in files.iter().zip(&names) {
        let own = if matter.is_empty() {
            crate::answer::digest::digest(&inquiry.corpus, *file, room)
        } else {
            column(&inquiry.within(*file), plan, &matter, room)?
        };
        claims.extend(own.into_iter().map(|claim| Claim { group: Some(name.clone()), ..claim }));
    }
    Some(claims)
}

fn of_facets(inquiry: &Inquiry<'_>, plan: &Plan) -> Option<Vec<Claim>> {
    let facets = &plan.question.facets;
    let matter = matter(&plan.question, &facets.join(" "));
    let room = inquiry.strategy.synthesis.screen_bytes / facets.len();
    let mut claims: Vec<Claim> = Vec::new();
    for facet in facets {
        let asked = if matter.is_empty() { format!("What is {facet}?") } else { format!("{facet} {matter}") };
        let own = column(inquiry, plan, &asked, room)?;
        // A passage that is the best for two columns already compares the things, so no columns are needed.
        if claims.iter().any(|claim| claim.text == own[0].text) {
            return None;
        }
        claims.extend(own.into_iter().map(|claim| Claim { group: Some(facet.clone()), ..claim }));
    }
    Some(claims)
}

/// What the things are compared on: the question's topic without their `names`.
fn matter(question: &Question, names: &str) -> String {
    let (names, lexicon) = (folded(&names.replace('.', " ")), Lexicon::of(question.lang));
    let is_name = |word: &str| word.split('.').all(|piece| names.split(' ').any(|name| name == piece));
    let mut topic = question.topic();
    topic.retain(|word| {
        !is_name(word)
            && !lexicon.kinds.comparison.have_word(word)
            && !lexicon.documents.has(word)
            && !lexicon.light.has(word)
    });
    topic.join(" ")
}

/// The quotes for one column. `None` if no passage is even related to what is `asked`.
fn column(inquiry: &Inquiry<'_>, plan: &Plan, asked: &str, room: usize) -> Option<Vec<Claim>> {
    let question = Question::new(asked, Some(plan.question.lang), plan.this_year);
    let draft = single::draft(inquiry, &plan.for_part(question), room);
    let claims = if draft.summary.is_empty() {
        draft.closest.into_iter().take(1).collect()
    } else {
        within(draft.summary, room)
    };
    (!claims.is_empty()).then_some(claims)
}
