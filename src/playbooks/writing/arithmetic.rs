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

/// Replaces `*` with `×` in each sum, since Markdown would take an asterisk for emphasis.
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

/// `known` is the text that the figures must come from. It is in `source_lang`, and the sentence in `lang`. The error is for the model.
pub fn work_out(
    sentence: &str,
    known: &str,
    quotes: &[Quote],
    source_lang: Lang,
    lang: Lang,
) -> Result<Worked, String> {
    let known: Vec<f64> =
        NUMBER.find_iter(known).filter_map(|number| value(number.as_str(), source_lang)).collect();
    // The model may copy a figure as its source spells it, or spell it as the report does.
    let plain = |number: &Captures<'_>| {
        let readings = [source_lang, lang, Lang::EN].map(|lang| value(&number[0], lang));
        let cited = readings.into_iter().flatten().find(|reading| known.contains(reading));
        cited.or(readings[1]).map_or(String::new(), |reading| reading.to_string())
    };
    let (mut text, mut workings) = (sentence.to_owned(), Vec::new());
    for sum in SUM.captures_iter(sentence) {
        let formula =
            NUMBER.replace_all(&sum[1], plain).replace('×', "*").replace('÷', "/").replace('−', "-");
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

/// Reads a number with points or commas. Only a form such as "1,149" is ambiguous, and `lang` then decides.
fn value(number: &str, lang: Lang) -> Option<f64> {
    let Some(last) = number.rfind(['.', ',']) else { return number.parse().ok() };
    let whole = &number[..last];
    let mark = &number[last..=last];
    let rest = &number[last + 1..];
    let is_decimal = if whole.contains(['.', ',']) {
        !whole.contains(mark)
    } else {
        rest.len() != 3
            || whole == "0"
            || whole.len() > 3
            || grouped(Decimal::new(15, 1), lang).contains(mark)
    };
    format!("{}{}{rest}", whole.replace(['.', ','], ""), if is_decimal { "." } else { "" }).parse().ok()
}

#[test]
fn a_figure_is_read_as_its_source_means_it() {
    let result = |sum: &str, source: &str, source_lang: Lang| {
        work_out(sum, source, &[], source_lang, Lang::ES).unwrap().text
    };
    assert_eq!(result("{{12 - 2,5}}", "Son 12 km, y 2,5 km de túnel.", Lang::ES), "9,5");
    assert_eq!(result("{{1.149 - 410}}", "Mide 1.149 m, y el vano 410 m.", Lang::ES), "739");
    for spelling in ["1,149", "1.149", "1149"] {
        assert_eq!(
            result(&format!("{{{{{spelling} - 410}}}}"), "It is 1,149 m, and spans 410 m.", Lang::EN),
            "739"
        );
    }
}

#[test]
fn only_cited_figures_are_worked_with() {
    let worked = |text: &str| {
        work_out(text, "It is 1,149 m long, and spans 410 m.", &[], Lang::EN, Lang::EN)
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
