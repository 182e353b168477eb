//! `--explain`: what each stage of the ranking made of the best passages.

use serde::Serialize;

use crate::domain::{Block, Cell, Section, SectionKind, SourceId, shorten};
use crate::retrieve::Ranked;

const SHOWN: usize = 10;
const OPENING_CHARS: usize = 60;

/// One passage. `retrieve::Scored` and `retrieve::Candidate` say what the figures are.
#[derive(Serialize)]
pub struct Explained {
    source: SourceId,
    title: String,
    start: usize,
    end: usize,
    opening: String,
    keyword: f32,
    dense: Option<f32>,
    fused: f32,
    rerank: Option<f32>,
    score: f32,
    /// This and the next two are the figures of the passage's best sentence.
    support: Option<f32>,
    sentence_rerank: Option<f32>,
    span: Option<f32>,
}

pub fn explained(ranked: &Ranked<'_>) -> Vec<Explained> {
    let corpus = ranked.corpus;
    let mut all = Vec::new();
    for scored in ranked.passages.iter().take(SHOWN) {
        let entry = &corpus.passages[scored.passage];
        let (source, range) = (&corpus.sources[entry.source], &entry.passage.range);
        let best = ranked.candidates.iter().find(|candidate| entry.sentences.contains(&candidate.sentence));
        all.push(Explained {
            source: source.id().clone(),
            title: source.title().to_owned(),
            start: range.start,
            end: range.end,
            opening: shorten(&source.text()[range.clone()], OPENING_CHARS),
            keyword: scored.keyword,
            dense: scored.dense,
            fused: scored.fused,
            rerank: scored.rerank,
            score: scored.score,
            support: best.map(|best| best.support),
            sentence_rerank: best.and_then(|best| best.relevance),
            span: best.and_then(|best| best.answers),
        });
    }
    all
}

pub fn table(passages: &[Explained]) -> Section {
    let head = ["Source", "Passage", "BM25", "Cosine", "Fused", "Reranker", "Score", "Support"];
    let mut rows = Vec::new();
    for passage in passages {
        let mut row = vec![Cell::Text(passage.title.clone()), Cell::Text(passage.opening.clone())];
        for figure in [
            Some(passage.keyword),
            passage.dense,
            Some(passage.fused),
            passage.rerank,
            Some(passage.score),
            passage.support,
        ] {
            row.push(Cell::Text(figure.map_or("–".to_owned(), |figure| format!("{figure:.2}"))));
        }
        rows.push(row);
    }
    // Its figures move with every run, so a refresh must not compare them.
    let mut section = Section::new(SectionKind::History, "How the passages ranked");
    section.blocks.push(Block::Table { head: head.map(str::to_owned).into(), rows });
    section
}
