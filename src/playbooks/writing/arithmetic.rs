//! Sums that a model asks for as `{{1149 - 410}}`, and that code works out.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use rust_decimal::Decimal;
use serde_json::json;

use crate::domain::{Claim, Lang, Quote, grouped};

/// Shares, means and changes of unit need these, and no source has to state them.
const CONSTANTS: [f64; 9] = [1., 2., 7., 12., 24., 60., 100., 365., 1000.];

static SUM: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{([0-9 .,+*/()×÷−-]{1,120})\}\}").expect("the pattern is valid"));
static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[0-9]+(?:[.,][0-9]+)*").expect("the pattern is valid"));

/// With no asterisk in a sum, where Markdown would take it for emphasis.
pub fn protected(markdown: &str) -> String {
    SUM.replace_all(markdown, |sum: &Captures<'_>| sum[0].replace('*', "×")).into_owned()
}

pub fn has_sum(text: &str) -> bool {
    text.contains("{{")
}

pub struct Worked {
    /// The sentence with each result in its place.
    pub text: String,
    /// The sentence with no sum or result.
    pub rest: String,
    /// One for each sum.
    pub workings: Vec<Claim>,
}

/// `known` is the text that the figures must come from. The error is for the model.
pub fn work_out(sentence: &str, known: &str, quotes: &[Quote], lang: Lang) -> Result<Worked, String> {
    let known: Vec<f64> = NUMBER.find_iter(known).flat_map(|number| readings(number.as_str())).collect();
    let (mut text, mut workings) = (sentence.to_owned(), Vec::new());
    for sum in SUM.captures_iter(sentence) {
        let formula = sum[1].replace(',', "").replace('×', "*").replace('÷', "/").replace('−', "-");
        let inputs: Vec<f64> =
            NUMBER.find_iter(&formula).filter_map(|input| input.as_str().parse().ok()).collect();
        if let Some(input) = inputs.iter().find(|input| !known.contains(input) && !CONSTANTS.contains(input))
        {
            return Err(format!("the figure {input} of its sum is not in the lines that it cites"));
        }
        if inputs.len() < 2 || !inputs.iter().any(|input| known.contains(input)) {
            return Err("its sum does nothing with a cited figure".to_owned());
        }
        let exact = exmex::eval_str::<f64>(&formula).ok().and_then(Decimal::from_f64_retain);
        let exact = exact.ok_or("its sum cannot be worked out")?;
        let rounded =
            if exact.abs() < Decimal::ONE { exact.round_sf(3).unwrap_or(exact) } else { exact.round_dp(2) };
        let sign = if rounded == exact.round_dp(9) { "=" } else { "≈" };
        let result = grouped(rounded.normalize(), lang);
        text = text.replacen(&sum[0], &result, 1);
        let shown = format!("({} {sign} {result})", sum[1].trim().replace('-', "−").replace('*', "×"));
        let working = Claim::computed(shown, &formula, json!({"figures": inputs}));
        workings.push(Claim { quotes: quotes.to_vec(), ..working });
    }
    if has_sum(&text) {
        return Err("a sum may hold only figures, brackets and + - * /".to_owned());
    }
    Ok(Worked { text, rest: SUM.replace_all(sentence, "").into_owned(), workings })
}

/// A number as English reads it, and as languages with a decimal comma do.
fn readings(number: &str) -> impl Iterator<Item = f64> {
    [number.replace(',', ""), number.replace('.', "").replace(',', ".")]
        .into_iter()
        .filter_map(|own| own.parse().ok())
}

#[test]
fn only_cited_figures_are_worked_with() {
    let worked = |text: &str| {
        work_out(text, "It is 1,149 m long, and spans 410 m.", &[], Lang::EN)
            .map(|own| own.text + &own.workings[0].text)
    };
    assert_eq!(worked("The rest is {{1,149 - 410}} m.").unwrap(), "The rest is 739 m.(1,149 − 410 = 739)");
    assert_eq!(worked("{{410 / 1149 × 100}}%").unwrap(), "35.68%(410 / 1149 × 100 ≈ 35.68)");
    for wrong in [
        "{{1149 - 400}}",
        "{{100 * 12}}",
        "{{410}}",
        "{{410 / (410 - 410)}}",
        "{{410 + + ) 410}}",
        "{{410 + x}}",
    ] {
        assert!(worked(wrong).is_err(), "{wrong}");
    }
}
