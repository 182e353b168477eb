//! Checks what a specialist returned: its output against its schema, and each quote against its snapshot.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde_json::Value;

use crate::config::Judging;
use crate::domain::{
    AgentCard, Block, Cause, Cell, Claim, Cost, Failure, Findings, JobResult, Origin, Part, PartKind, Quote,
    Section, SectionKind, Snapshot, Source, StepStatus, Verdict, decimal, is_a_price, known_currency,
    shorten,
};

const MOST_FAULTS: usize = 5;

/// The error says where `value` departs from the JSON Schema.
pub fn conforms(value: &Value, schema: &Value) -> Result<(), String> {
    const NAME: &str = "urn:corrobora:schema";
    let mut schemas = boon::Schemas::new();
    let mut compiler = boon::Compiler::new();
    // With no loader, a schema cannot make us read a file.
    compiler.use_loader(Box::new(boon::SchemeUrlLoader::new()));
    let unsound = |error: boon::CompileError| {
        format!("the schema itself is not valid: {}", shorten(&error.to_string(), 200))
    };
    compiler.add_resource(NAME, schema.clone()).map_err(unsound)?;
    let index = compiler.compile(NAME, &mut schemas).map_err(unsound)?;
    schemas.validate(value, index).map_err(|error| {
        let mut open = vec![&error];
        let mut faults = Vec::new();
        while faults.len() < MOST_FAULTS
            && let Some(error) = open.pop()
        {
            open.extend(error.causes.iter().rev());
            if error.causes.is_empty() {
                let place = error.instance_location.to_string();
                let fault = format!("{}: {}", place.trim_start_matches('/'), error.kind);
                faults.push(shorten(fault.trim_start_matches(": "), 200));
            }
        }
        faults.join("; ")
    })
}

/// A claim whose quote does not hold stays, marked. An output that breaks its schema fails the job.
pub fn accept(result: JobResult, card: &AgentCard, rules: &Judging, now: DateTime<Utc>) -> Findings {
    let fault =
        |cause, message: String| Failure::new(cause, message).about(format!("The {} specialist", card.name));
    let mut gaps = result.gaps;
    if gaps.is_empty() {
        gaps.extend(result.reasons.iter().map(|reason| fault(Cause::Refused, shorten(reason, 500))));
    }
    if gaps.is_empty() && result.status != StepStatus::Success {
        gaps.push(fault(Cause::Refused, "it did not finish, and gave no reason".to_owned()));
    }
    if result.status == StepStatus::Failed {
        return Findings { job_id: result.job_id, ..Findings::failed(gaps) };
    }
    if let Err(problem) = conforms(&result.output, &card.output) {
        gaps.push(fault(Cause::Shape, format!("its output does not fit its schema ({problem})")));
        return Findings { job_id: result.job_id, ..Findings::failed(gaps) };
    }
    let named: Vec<(String, Arc<Source>)> =
        result.sources.into_iter().map(|snapshot| rebuilt(snapshot, now)).collect();
    let mut checker = Checker { sources: named.iter().cloned().collect(), rules, misquoted: 0 };
    let summary = result.summary.iter().filter_map(|claim| checker.claim(claim)).collect();
    let sections = result.sections.iter().filter_map(|section| checker.section(section)).collect();
    let costs = result.costs.iter().filter_map(|cost| checker.cost(cost)).collect();
    if checker.misquoted > 0 {
        gaps.push(fault(
            Cause::Shape,
            format!(
                "{} of its statements quote words that are not in the snapshots it returned",
                checker.misquoted
            ),
        ));
    }
    let sources = named.into_iter().map(|(_, source)| source).collect();
    Findings {
        job_id: result.job_id,
        summary,
        sections,
        costs,
        assumptions: result.assumptions,
        sources,
        ..Findings::new(result.output, gaps)
    }
}

/// The source, whose id is worked out here, and the name by which the worker cites it.
fn rebuilt(
    Snapshot { id, uri, origin, retrieved_at, mut document }: Snapshot,
    now: DateTime<Utc>,
) -> (String, Arc<Source>) {
    if !document.is_well_formed() {
        let mut end = 0;
        let part = |line: &str| {
            end += line.len();
            let range = end - line.trim_start().len()..end - line.len() + line.trim_end().len();
            (!range.is_empty()).then_some(Part {
                kind: PartKind::Paragraph,
                start: range.start,
                end: range.end,
                page: None,
                line: None,
                rank: None,
            })
        };
        document.parts = document.text.split_inclusive('\n').filter_map(part).collect();
    }
    // Another machine's path must not become a link to a file on this one.
    let origin =
        origin.filter(|origin| !matches!(origin, Origin::File | Origin::Image)).unwrap_or(Origin::Page);
    (id.unwrap_or(uri.clone()), Arc::new(Source::new(uri, origin, document, retrieved_at.unwrap_or(now))))
}

struct Checker<'a> {
    sources: HashMap<String, Arc<Source>>,
    rules: &'a Judging,
    misquoted: usize,
}

impl Checker<'_> {
    fn quote(&self, given: &Value) -> Option<Quote> {
        let source = self.sources.get(given["source"].as_str()?)?;
        let text = given["text"].as_str()?;
        let stated = given["start"]
            .as_u64()
            .map(|start| start as usize)
            .filter(|start| source.text().get(*start..).is_some_and(|rest| rest.starts_with(text)));
        let start = stated.or_else(|| source.text().find(text))?;
        source.quote(start..start + text.len())
    }

    fn claim(&mut self, given: &Value) -> Option<Claim> {
        let cited = given["quotes"].as_array().map_or(&[][..], Vec::as_slice);
        let quotes = cited.iter().filter_map(|quote| self.quote(quote)).collect();
        let told = |name: &str| given[name].as_str().map(str::to_owned);
        let mut claim = Claim {
            context: told("context"),
            note: told("note"),
            working: serde_json::from_value(given["working"].clone()).ok(),
            link: given["link"].as_str().and_then(|link| link.parse().ok()),
            ..Claim::new(shorten(given["text"].as_str()?, usize::MAX), Verdict::Unchecked, quotes)
        };
        claim.verdict = match serde_json::from_value(given["verdict"].clone()).ok() {
            _ if claim.quotes.len() < cited.len() => {
                self.misquoted += 1;
                claim.note = Some("the words that it quotes are not in its source".to_owned());
                Verdict::Unconfirmed
            }
            Some(Verdict::Computed) if claim.working.is_some() => Verdict::Computed,
            Some(admitted) if !Verdict::holds(admitted) => admitted,
            _ if claim.quotes.is_empty() => Verdict::Unchecked,
            _ if claim.repeats_its_quote() => Verdict::Quoted,
            _ => {
                let passages: Vec<&str> = claim.quotes.iter().map(Quote::text).collect();
                let support = super::verify(&claim.text, &passages.join("\n\n"), None, self.rules);
                claim.note = support.objection().or(claim.note);
                if support.verdict.holds() { Verdict::Supported } else { support.verdict }
            }
        };
        Some(claim)
    }

    /// Checks a section's claims. Its own layout is kept only if that shows every claim. Otherwise they become a
    /// list.
    fn section(&mut self, given: &Value) -> Option<Section> {
        let claims: Vec<Claim> =
            given["claims"].as_array()?.iter().filter_map(|claim| self.claim(claim)).collect();
        let mut blocks: Vec<Block> = serde_json::from_value(given["blocks"].clone()).unwrap_or_default();
        blocks.retain(|block| !matches!(block, Block::Images { .. }));
        let shown = blocks.iter().flat_map(|block| match block {
            Block::Prose { claims } | Block::List { claims } => claims.clone(),
            Block::Table { rows, .. } => rows
                .iter()
                .flatten()
                .flat_map(|cell| if let Cell::Claims(claims) = cell { claims.clone() } else { Vec::new() })
                .collect(),
            _ => Vec::new(),
        });
        let section = Section::new(SectionKind::Topic, shorten(given["title"].as_str()?, 200));
        let shows_each_claim = shown.collect::<BTreeSet<_>>().into_iter().eq(0..claims.len());
        if claims.is_empty() {
            None
        } else if shows_each_claim {
            Some(Section { claims, blocks, ..section })
        } else {
            Some(section.with_list(claims))
        }
    }

    fn cost(&mut self, given: &Value) -> Option<Cost> {
        let sum = |name: &str| {
            let written = given[name].as_str().map_or(given[name].to_string(), str::to_owned);
            written.parse().ok().or_else(|| decimal(&written)).filter(|sum| is_a_price(*sum))
        };
        let low = sum("low")?;
        let currency = known_currency(given["currency"].as_str()?).ok()?;
        Some(Cost { claim: self.claim(given)?, low, high: sum("high").unwrap_or(low).max(low), currency })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::config::Strategy;

    fn accepted(result: Value) -> Findings {
        let card = AgentCard {
            name: "tides".into(),
            description: String::new(),
            input: json!({}),
            output: json!({"type": "object", "required": ["height"]}),
        };
        accept(serde_json::from_value(result).unwrap(), &card, &Strategy::built_in().judging, Utc::now())
    }

    #[test]
    fn a_worker_is_not_taken_at_its_word() {
        let says = |text: &str, quote: &str| json!({"text": text, "verdict": "quoted", "quotes": [{"source": "a", "text": quote, "start": 3}]});
        let true_words = "The tide rises 4 metres at Varde.";
        let claims = [
            says(true_words, true_words),
            says("It is calm.", "It is calm."),
            says("The tide rises 9 metres at Varde.", true_words),
            json!({"text": "Trust me.", "verdict": "computed"}),
        ];
        let findings = accepted(json!({"job_id": "j", "status": "success", "output": {"height": 4},
            "sources": [{"id": "a", "uri": "/etc/tides", "origin": "file", "text": format!("Tídes\n\n {true_words}\n")}],
            "sections": [{"title": "Tides", "claims": claims, "blocks": [{"type": "list", "claims": [0, 7]}]}]}));
        let section = &findings.sections[0];
        let verdicts: Vec<_> = section.claims.iter().map(|claim| claim.verdict).collect();
        assert_eq!(
            verdicts,
            [Verdict::Quoted, Verdict::Unconfirmed, Verdict::Contradicted, Verdict::Unchecked]
        );
        assert_eq!(json!(section.blocks), json!([{"type": "list", "claims": [0, 1, 2, 3]}]));
        let source = &findings.sources[0];
        assert!(source.holds(&section.claims[0].quotes[0]) && source.document().is_well_formed());
        assert_eq!((findings.status, source.origin()), (StepStatus::Partial, &Origin::Page));
    }

    #[test]
    fn an_output_must_fit_its_schema_and_a_schema_reads_no_file() {
        let findings = accepted(json!({"job_id": "j", "status": "success", "output": {}}));
        assert!(findings.failure().unwrap().message.contains("height"));
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "{}").unwrap();
        assert!(conforms(&json!(1), &json!({"$ref": format!("file://{}", file.path().display())})).is_err());
    }
}
