//! The table of what each source says, for a literature review.

use crate::answer::Picker;
use crate::config::Synthesis;
use crate::domain::{Block, Cell, Lang, Phrases, Section, SectionKind};
use crate::retrieve::{Candidate, Corpus, Ranked};

/// A row for every source, the most relevant first. Each has its own best words, even if the
/// summary has them too, and one that says nothing on the question is shown as saying nothing.
pub fn table(
    lang: Lang,
    corpus: &Corpus,
    ranked: &Ranked<'_>,
    pool: &[Candidate],
    rules: &Synthesis,
) -> Section {
    let (phrases, sources) = (Phrases::of(lang), corpus.sources());
    let mut by_source = vec![Vec::new(); sources.len()];
    pool.iter().for_each(|candidate| by_source[candidate.source].push(candidate));
    let best = |source: usize| by_source[source].first().map_or(f32::MIN, |candidate| candidate.score);
    let mut order: Vec<usize> = (0..sources.len()).collect();
    order.sort_by(|a, b| best(*b).total_cmp(&best(*a)));

    let dated = sources.iter().any(|source| source.document().published.is_some());
    let mut section = Section::new(SectionKind::PerSource, &phrases.per_source);
    let rows = order.into_iter().map(|source| {
        let mut picker = Picker::without_echoes(ranked, rules.repeat);
        let near = by_source[source]
            .iter()
            .filter(|candidate| candidate.score >= best(source) * rules.summary_score);
        let claims =
            section.add(near.filter_map(|candidate| picker.take(candidate)).take(rules.per_source_claims));
        let document = sources[source].document();
        let name = document
            .author
            .iter()
            .fold(sources[source].title().to_owned(), |title, author| format!("{title} ({author})"));
        let date = dated.then(|| Cell::Text(document.published.clone().unwrap_or_default()));
        let says =
            if claims.is_empty() { Cell::Text(phrases.says_nothing.clone()) } else { Cell::Claims(claims) };
        [Some(Cell::Text(name)), date, Some(says)].into_iter().flatten().collect()
    });
    let rows = rows.collect();
    let head = [Some(&phrases.source), dated.then_some(&phrases.date), Some(&phrases.what_it_says)];
    section.blocks.push(Block::Table { head: head.into_iter().flatten().cloned().collect(), rows });
    section
}
