//! Finds where a page says what something costs.

use crate::domain::{Claim, Lang, PartKind, Source};
use crate::text::quantity::quantities;
use crate::text::{language, sentences};

/// A larger sum is a company's funding or turnover.
const DEAREST: f64 = 100_000.;
/// So short a line with a sum in it is a price tag.
const TAG_BYTES: usize = 60;
const LONGEST: usize = 300;

/// The price tags, and the sentences with a sum and one of the `cues`, each under its heading.
pub fn prices(source: &Source, cues: &[String]) -> Vec<Claim> {
    let lang = language::detect(source.text(), Lang::EN);
    let parts = source
        .document()
        .parts
        .iter()
        .filter(|part| !matches!(part.kind, PartKind::Apparatus | PartKind::Code));
    let ranges = parts.flat_map(|part| {
        let text = source.text().get(part.range()).filter(|text| text.contains(char::is_numeric));
        sentences::split(text.unwrap_or_default(), lang)
            .into_iter()
            .map(|at| part.start + at.start..part.start + at.end)
    });
    let is_price = |text: &str| {
        let (lower, found) = (text.to_lowercase(), quantities(text, lang));
        let mut sums = found.iter().filter(|quantity| quantity.is_money()).peekable();
        sums.peek().is_some()
            && sums.all(|sum| sum.value() < DEAREST)
            && (text.len() <= TAG_BYTES || cues.iter().any(|cue| lower.contains(cue.as_str())))
    };
    let priced = ranges.filter(|range| range.len() <= LONGEST && is_price(&source.text()[range.clone()]));
    let claims = priced.filter_map(|range| source.quote(range)).map(|quote| {
        // A tag's period often stands in an element of its own.
        let parts = &source.document().parts;
        let after = parts.get(parts.partition_point(|part| part.start < quote.range().end));
        let period = after.filter(|part| {
            part.range().len() < TAG_BYTES
                && ["/", "per ", "al "].iter().any(|word| source.text()[part.range()].starts_with(word))
        });
        let quote = period.and_then(|part| source.quote(quote.range().start..part.end)).unwrap_or(quote);
        let heading =
            quote.section().filter(|heading| *heading != source.title() && *heading != quote.text());
        Claim { context: heading.map(str::to_owned), ..Claim::quoted(quote) }
    });
    claims.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::retrieve::corpus::tests::source;

    #[test]
    fn tags_and_cued_sentences_are_prices_and_funding_is_not() {
        let page = source(
            "# Starter\n$12\n/ month\n# About\nWe raised $4 million.\nOur founder once found $20 on the pavement outside the old harbour office.\nFor larger clinics, the plan with reminders costs €49 a month.",
        );
        let found = prices(&page, &["costs".to_owned()]);
        assert_eq!(found.len(), 2);
        assert_eq!((found[0].context.as_deref(), found[0].text.as_str()), (Some("Starter"), "$12 / month"));
    }
}
