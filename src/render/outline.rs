//! What a report says and in which order, before any markup.

use std::collections::HashSet;

use super::citations::{Citations, link, locator};
use crate::domain::{
    Bar, Block, Cell, Claim, Gap, Origin, Phrases, Quote, Report, Section, SectionKind, SourceEntry, Verdict,
    fill,
};

/// Gaps with the same cause are told together once there are more than this.
const GAPS_APART: usize = 5;
const GAP_SUBJECTS: usize = 20;

pub type Line<'a> = Vec<Inline<'a>>;

pub enum Node<'a> {
    Heading(usize, String),
    /// The answer, or that there is none.
    Lead(Line<'a>),
    Paragraph(Line<'a>),
    List(Vec<Line<'a>>),
    Numbered(Vec<Line<'a>>),
    /// Items of a source's numbered list, which keep their own numbers.
    Steps {
        first: usize,
        items: Vec<Line<'a>>,
    },
    Table(Vec<String>, Vec<Vec<Line<'a>>>),
    Chart(&'a crate::domain::Chart),
    /// A title, the bars, and the template for a bar's two counts.
    Bars(&'a str, &'a [Bar], &'a str),
    Figures(&'a str, &'a [crate::domain::Figure]),
    Images(&'a [crate::domain::Image]),
    Footer(String),
}

pub enum Inline<'a> {
    Text(String),
    Strong(String),
    /// What a quote is about, in its source's words.
    Label(String),
    /// A claim begins. Only the web app marks the verdicts that hold.
    Verdict(Verdict),
    /// A warning that the reader must not miss.
    Flag(String),
    Cite(Cite<'a>),
    Link {
        text: String,
        url: String,
    },
    /// A block of code. It ends its line.
    Code(String),
    Break,
}

pub struct Cite<'a> {
    pub number: usize,
    pub locator: Option<String>,
    pub quote: &'a Quote,
    pub entry: &'a SourceEntry,
}

impl Cite<'_> {
    /// As in `2, p. 14`.
    pub fn text(&self) -> String {
        match &self.locator {
            Some(locator) => format!("{}, {locator}", self.number),
            None => self.number.to_string(),
        }
    }
}

pub(super) struct Outliner<'a> {
    pub report: &'a Report,
    pub phrases: &'static Phrases,
    pub citations: Citations<'a>,
    pub nodes: Vec<Node<'a>>,
}

pub fn outline(report: &Report) -> Vec<Node<'_>> {
    let phrases = Phrases::of(report.lang);
    let nodes = vec![Node::Heading(1, report.heading().to_owned())];
    let mut outliner = Outliner { report, phrases, citations: Citations::new(report), nodes };
    outliner.opening();
    outliner.conflicts();
    outliner.sections(false);
    outliner.sections(true);
    outliner.titled(&phrases.gaps, gaps(&report.gaps));
    outliner.titled(&phrases.assumptions, report.assumptions.clone());
    outliner.sources();
    outliner.nodes.extend(report.method.clone().map(Node::Footer));
    let mut made = format!(
        "corrobora · {} · {} · strategy {}",
        report.id,
        report.created_at.date_naive(),
        report.strategy_version
    );
    if report.spend.usd.0 > 0 && report.spend.tokens > 0 {
        made += &format!(" · {}", report.spend.usd);
    }
    outliner.nodes.push(Node::Footer(made));
    outliner.nodes
}

/// The outline of a report that is still being written: only its summary and sections so far.
pub fn draft(report: &Report) -> Vec<Node<'_>> {
    let mut outliner = Outliner {
        report,
        phrases: Phrases::of(report.lang),
        citations: Citations::new(report),
        nodes: Vec::new(),
    };
    if !report.summary.is_empty() {
        outliner.opening();
    }
    outliner.sections(false);
    outliner.nodes
}

impl<'a> Outliner<'a> {
    fn sections(&mut self, closing: bool) {
        let mut in_findings = false;
        for section in self.report.sections.iter().filter(|section| section.kind.closes() == closing) {
            let is_finding = section.kind == SectionKind::Finding;
            if is_finding && !in_findings {
                self.nodes.push(Node::Heading(2, self.phrases.findings.clone()));
            }
            in_findings = is_finding;
            self.nodes.push(Node::Heading(if is_finding { 3 } else { 2 }, section.title.clone()));
            for block in &section.blocks {
                self.nodes.push(self.block(section, block));
            }
        }
    }

    fn block(&self, section: &'a Section, block: &'a Block) -> Node<'a> {
        let is_audit = matches!(section.kind, SectionKind::Verdicts | SectionKind::Annotated);
        let lines = |places: &[usize]| -> Vec<Line<'a>> {
            places
                .iter()
                .filter_map(|place| section.claims.get(*place))
                .map(|claim| {
                    if is_audit {
                        self.audited(claim)
                    } else if claim.is_answer {
                        vec![Inline::Strong(claim.text.clone())]
                    } else {
                        self.claim(claim)
                    }
                })
                .collect()
        };
        match block {
            Block::Prose { claims } => Node::Paragraph(prose(lines(claims))),
            Block::Heading { text } => Node::Heading(3, text.clone()),
            Block::Figures { title, figures } => Node::Figures(title, figures),
            Block::Items { first, items } => {
                let items = items.iter().map(|claims| prose(lines(claims))).collect();
                match *first {
                    Some(first) => Node::Steps { first, items },
                    None => Node::List(items),
                }
            }
            Block::Chart(chart) => Node::Chart(chart),
            Block::Bars { title, bars } => Node::Bars(title, bars, &self.phrases.for_and_against),
            Block::Images { images } => Node::Images(images),
            Block::List { claims } => Node::List(lines(claims)),
            Block::Table { head, rows } => {
                let cell = |cell: &Cell| match cell {
                    Cell::Text(text) => vec![Inline::Text(text.clone())],
                    Cell::Claims(claims) => joined(lines(claims), || Inline::Break),
                };
                Node::Table(head.clone(), rows.iter().map(|row| row.iter().map(cell).collect()).collect())
            }
        }
    }

    fn conflicts(&mut self) {
        if !self.report.conflicts.is_empty() {
            self.nodes.push(Node::Heading(2, self.phrases.disagreements.clone()));
        }
        for conflict in &self.report.conflicts {
            let head = conflict.sides.iter().map(|side| side.note.clone().unwrap_or_default()).collect();
            self.nodes
                .push(Node::Table(head, vec![conflict.sides.iter().map(|side| self.claim(side)).collect()]));
        }
    }

    pub(super) fn claim(&self, claim: &'a Claim) -> Line<'a> {
        let label = claim
            .context
            .iter()
            .map(|label| Inline::Label(label.trim_end_matches([':', '?', '.']).to_owned()));
        let mut line: Line<'a> = std::iter::once(Inline::Verdict(claim.verdict)).chain(label).collect();
        if claim.is_example {
            line.push(Inline::Code(claim.text.clone()));
            return line;
        }
        let split =
            claim.quotes.first().and_then(Quote::prose_and_code).filter(|_| claim.verdict == Verdict::Quoted);
        line.push(Inline::Text(match (split, claim.verdict) {
            (Some(("", _)), _) => String::new(),
            (Some((prose, _)), _) => format!("“{}”", prose.trim()),
            (None, Verdict::Quoted) => format!("“{}”", claim.text),
            (None, _) => claim.text.clone(),
        }));
        if !claim.quotes.is_empty() {
            line.push(Inline::Text(" ".to_owned()));
        }
        // Two passages of one web page would show as the same number twice.
        let mut shown = HashSet::new();
        for quote in &claim.quotes {
            let Some((number, entry)) = self.citations.find(quote.source()) else { continue };
            let locator = locator(quote, entry, self.phrases);
            if shown.insert((quote.source(), locator.clone())) {
                line.push(Inline::Cite(Cite { number, locator, quote, entry }));
            }
        }
        if let Some(url) = claim.link.as_ref().and_then(super::web_address) {
            let site = claim
                .link
                .as_ref()
                .and_then(|url| url.host_str())
                .unwrap_or_default()
                .trim_start_matches("www.");
            line.extend([Inline::Text(" ".to_owned()), Inline::Link { text: format!("{site} ↗"), url }]);
        }
        if !claim.verdict.holds() {
            line.push(Inline::Flag(claim.verdict.name().to_owned()));
        }
        line.extend(split.map(|(_, code)| Inline::Code(code.to_owned())));
        line
    }

    /// Somebody else's sentence, then its verdict, the reason for it and the source's own words.
    fn audited(&self, claim: &'a Claim) -> Line<'a> {
        let mut line = self.claim(claim);
        if claim.verdict.holds() {
            line.push(Inline::Text(format!(" ({})", claim.verdict.name())));
        }
        line.extend(
            claim.note.iter().map(|note| Inline::Text(format!(": {}.", note.trim_end_matches(['.', '。'])))),
        );
        if claim.verdict == Verdict::Quoted {
            return line;
        }
        if let Some(judge) = claim.judge {
            line.push(Inline::Text(format!(" Decided by {}.", judge.name())));
        }
        if let Some(quote) = claim.quotes.first() {
            line.extend([
                Inline::Break,
                Inline::Label(self.phrases.source.clone()),
                Inline::Text(format!("“{}”", quote.text())),
            ]);
        }
        line
    }

    fn titled(&mut self, title: &str, items: Vec<String>) {
        if !items.is_empty() {
            let items = items.into_iter().map(|text| vec![Inline::Text(text)]).collect();
            self.nodes.extend([Node::Heading(2, title.to_owned()), Node::List(items)]);
        }
    }

    fn sources(&mut self) {
        let listed: Vec<_> =
            self.citations.listed.iter().map(|(entry, quotes)| self.source(entry, quotes)).collect();
        let unlisted = self
            .report
            .sources
            .iter()
            .filter(|entry| entry.origin != Origin::Image)
            .count()
            .saturating_sub(listed.len());
        if !listed.is_empty() {
            self.nodes.extend([Node::Heading(2, self.phrases.sources.clone()), Node::Numbered(listed)]);
        }
        if unlisted > 0 && self.report.kind != "ask" {
            self.nodes.push(Node::Paragraph(vec![Inline::Text(fill(
                &self.phrases.also_read,
                &[("n", &unlisted)],
            ))]));
        }
    }

    fn source(&self, entry: &SourceEntry, quotes: &[&Quote]) -> Line<'a> {
        let phrases = self.phrases;
        let title = entry.title.clone();
        let mut line = vec![
            link(entry, quotes).map_or(Inline::Text(title.clone()), |url| Inline::Link { text: title, url }),
        ];
        let place = match entry.origin {
            Origin::File => Some(entry.uri.clone()).filter(|uri| *uri != entry.title),
            _ => url::Url::parse(&entry.uri)
                .ok()
                .and_then(|url| Some(url.host_str()?.trim_start_matches("www.").to_owned())),
        };
        let original = entry.copy_of.as_ref().and_then(|id| self.citations.find(id));
        let details = [
            entry.author.clone(),
            entry.published.clone(),
            place,
            entry.doi.as_ref().map(|doi| format!("doi:{doi}")),
            (entry.origin != Origin::File || entry.superseded)
                .then(|| fill(&phrases.read_on, &[("date", &entry.retrieved_at.date_naive())])),
            original.map(|(number, _)| fill(&phrases.copy, &[("source", &format!("[{number}]"))])),
        ];
        line.extend(details.into_iter().flatten().map(|detail| Inline::Text(format!(" · {detail}"))));
        line.extend(entry.retracted.then(|| Inline::Flag(phrases.retracted.clone())));
        line
    }
}

pub(super) fn joined<'a>(lines: Vec<Line<'a>>, between: impl Fn() -> Inline<'a>) -> Line<'a> {
    let mut all = Vec::new();
    for (place, line) in lines.into_iter().enumerate() {
        if place > 0 {
            all.push(between());
        }
        all.extend(line);
    }
    all
}

/// Claims that follow each other as sentences. Code does not repeat the citation of the sentence before it.
pub(super) fn prose<'a>(mut lines: Vec<Line<'a>>) -> Line<'a> {
    let mut cited_before: Vec<String> = Vec::new();
    for line in &mut lines {
        let has_words =
            line.iter().any(|inline| matches!(inline, Inline::Text(text) if !text.trim().is_empty()));
        if !has_words {
            let is_repeat = |cite: &Cite<'_>| cited_before.contains(&cite.text());
            line.retain(|inline| !matches!(inline, Inline::Cite(cite) if is_repeat(cite)));
        }
        cited_before.clear();
        for inline in line.iter() {
            if let Inline::Cite(cite) = inline {
                cited_before.push(cite.text());
            }
        }
    }
    joined(lines, || Inline::Text(" ".to_owned()))
}

fn gaps(gaps: &[Gap]) -> Vec<String> {
    let mut groups: Vec<Vec<&Gap>> = Vec::new();
    for gap in gaps {
        match groups.iter_mut().find(|group| group[0].message == gap.message) {
            Some(group) => group.push(gap),
            None => groups.push(vec![gap]),
        }
    }
    // A remedy that serves several gaps is given with the first.
    let mut remedies = HashSet::new();
    let mut line = |mut gap: Gap| {
        gap.remedy.take_if(|remedy| !remedies.insert(remedy.clone()));
        gap.to_string()
    };
    let told = groups.into_iter().flat_map(|group| {
        if group.len() <= GAPS_APART {
            return group.into_iter().map(|gap| line(gap.clone())).collect();
        }
        let mut subjects: Vec<String> =
            group.iter().take(GAP_SUBJECTS).map(|gap| gap.subject.clone()).collect();
        if group.len() > GAP_SUBJECTS {
            subjects.push(format!("{} more (see the JSON)", group.len() - GAP_SUBJECTS));
        }
        vec![line(Gap { subject: format!("Each of {}", subjects.join(", ")), ..group[0].clone() })]
    });
    told.collect()
}
