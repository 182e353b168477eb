//! The top of a report: the answer and what supports it, or that there is none.

use super::outline::{Inline, Line, Node, Outliner, joined, prose};
use super::quotes::{is_structured, laid_out};
use crate::domain::{Claim, Verdict, fill, shorten};

impl<'a> Outliner<'a> {
    pub(super) fn opening(&mut self) {
        let (report, phrases) = (self.report, self.phrases);
        if let Some(answer) = &report.answer {
            self.nodes.push(Node::Lead(self.short_answer(answer)));
        } else if !report.closest.is_empty() {
            self.nodes.push(Node::Lead(vec![Inline::Strong(phrases.closest.clone())]));
            self.quotes(&report.closest);
        } else if report.summary.is_empty() {
            let text = if report.sources.is_empty() { &phrases.nothing_read } else { &phrases.no_answer };
            self.nodes.push(Node::Lead(vec![Inline::Strong(text.clone())]));
        }
        let summary = report.summary.as_slice();
        if summary
            .iter()
            .any(|claim| !matches!(claim.verdict, Verdict::Quoted | Verdict::Computed) && !claim.is_answer)
        {
            // What a model wrote is a paragraph, and must be read as one.
            let prose = prose(summary.iter().map(|claim| self.claim(claim)).collect());
            self.nodes.push(if report.answer.is_some() { Node::Paragraph(prose) } else { Node::Lead(prose) });
        } else if report.is_comparison {
            let columns = summary.chunk_by(|a, b| a.group == b.group);
            let head = columns.clone().map(|claims| claims[0].group.clone().unwrap_or_default()).collect();
            let cell = |claims: &'a [Claim]| {
                joined(claims.iter().map(|claim| self.claim(claim)).collect(), || Inline::Break)
            };
            let row = columns.map(cell).collect();
            self.nodes.push(Node::Table(head, vec![row]));
        } else if summary.first().is_some_and(|first| first.group.is_some()) {
            for claims in summary.chunk_by(|a, b| a.group == b.group) {
                self.nodes.extend(claims[0].group.clone().map(|title| Node::Heading(2, title)));
                self.quotes(claims);
            }
        } else {
            self.plain_summary(summary);
        }
    }

    fn plain_summary(&mut self, mut summary: &'a [Claim]) {
        let report = self.report;
        // With no short answer, the best quote is the answer. The points of a digest are equals.
        if let Some((first, others)) = summary.split_first()
            && report.answer.is_none()
            && !is_structured(first)
            && report.data["shape"] != "summary"
        {
            self.nodes.push(Node::Lead(self.noted(first)));
            summary = others;
        }
        if report.kind != "ask" && !summary.is_empty() {
            self.nodes.push(Node::Heading(2, self.phrases.summary.clone()));
            self.nodes.push(Node::List(summary.iter().map(|claim| self.claim(claim)).collect()));
            return;
        }
        // The table of a disagreement follows at once, and has each side's quote.
        let sides = || report.conflicts.iter().flat_map(|conflict| &conflict.sides);
        let is_a_side = |claim: &Claim| sides().any(|side| side.text == claim.text);
        for claims in summary.split(is_a_side) {
            self.quotes(claims);
        }
    }

    fn quotes(&mut self, claims: &'a [Claim]) {
        for node in laid_out(claims, &|claim| self.noted(claim)) {
            match (self.nodes.last_mut(), node) {
                (Some(Node::List(items)), Node::List(more)) => items.extend(more),
                (_, node) => self.nodes.push(node),
            }
        }
    }

    /// The claim, and then any remark on it.
    pub(super) fn noted(&self, claim: &'a Claim) -> Line<'a> {
        if claim.is_answer {
            return self.short_answer(claim);
        }
        let mut line = self.claim(claim);
        if claim.verdict == Verdict::Quoted
            && let Some(note) = &claim.note
        {
            line.extend([Inline::Break, Inline::Text(note.clone())]);
        }
        line
    }

    /// The short answer in bold, with the name of its source.
    fn short_answer(&self, answer: &'a Claim) -> Line<'a> {
        let mut line = vec![Inline::Verdict(answer.verdict), Inline::Strong(answer.text.clone())];
        line.extend(answer.context.iter().map(|context| Inline::Text(format!(" ({context})"))));
        if let Some((_, entry)) = answer.quotes.first().and_then(|quote| self.citations.find(quote.source()))
        {
            let source = format!("“{}”", shorten(&entry.title, 70));
            line.push(Inline::Text(format!(
                ", {}",
                fill(&self.phrases.answers.from, &[("source", &source)])
            )));
        }
        line.push(Inline::Text(" ".to_owned()));
        // The rows below a computed answer each have their own citation.
        let mut cited = std::collections::HashSet::new();
        line.extend(self.claim(answer).into_iter().filter(|inline| match inline {
            Inline::Cite(cite) => cited.insert(cite.number),
            other => matches!(other, Inline::Flag(_)),
        }));
        line.extend(
            answer
                .note
                .iter()
                .map(|note| Inline::Text(format!(". {}", crate::text::words::capitalised(note)))),
        );
        line
    }
}
