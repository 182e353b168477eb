//! Reads a request for what it asks, without its courtesies and its instructions on how to answer.

use crate::domain::Lang;
use crate::text::lexicon::{Lexicon, Plain, Requests};
use crate::text::{sentences, words};

/// Strips courtesies and instructions: "Please tell me how long it is." becomes "how long it is." If nothing would
/// be left, the text is returned whole.
pub fn what_is_asked(text: &str, lang: Lang) -> String {
    let requests = &Lexicon::of(lang).requests;
    let mut kept: Vec<String> = Vec::new();
    let mut is_changed = false;
    for sentence in sentences(text, lang).into_iter().map(|range| &text[range]) {
        let bare = without_courtesies(sentence, requests);
        let instructs = !bare.ends_with('?') && requests.instructions.open(&Plain::new(&bare));
        // "Answer this: how long is it?" asks after its colon.
        let asked = bare.split_once(": ").filter(|(lead, _)| requests.instructions.open(&Plain::new(lead)));
        // So does "Using only the table, how long is it?" after its comma.
        let after_comma = bare.split_once(", ").filter(|(lead, question)| {
            let opening =
                words::split(question).next().map(|word| words::lower(&question[word])).unwrap_or_default();
            requests.manners.open(&Plain::new(lead)) && requests.interrogatives.has(&opening)
        });
        let bare = match asked.or(after_comma) {
            Some((_, question)) => question.to_owned(),
            None if instructs || !bare.contains(char::is_alphanumeric) => String::new(),
            None => bare,
        };
        is_changed |= bare != sentence;
        if !bare.is_empty() {
            kept.push(bare);
        }
    }
    if kept.is_empty() || !is_changed { text.to_owned() } else { kept.join(" ") }
}

fn without_courtesies(sentence: &str, requests: &Requests) -> String {
    let mut rest = sentence;
    loop {
        let after_modal = requests.modals.after(rest).filter(|next| {
            requests.courtesies.after(next).is_some() || requests.commands.after(next).is_some()
        });
        // "Hello Kitty" and "thank-you notes" are things.
        let after_courtesy = requests.courtesies.after(rest).filter(|next| {
            let word = next.split_whitespace().next().unwrap_or_default();
            let is_name = word.starts_with(char::is_uppercase) && word.chars().count() > 1;
            !is_name && !rest[..rest.len() - next.len()].contains('-')
        });
        let Some(next) = after_modal.or(after_courtesy) else { break };
        rest = next.trim_start_matches([' ', ',', ':', '!', '-', '—']);
    }
    let mut bare = match rest.strip_prefix("if ") {
        Some(claim) if rest.len() < sentence.len() && !rest.contains(',') => format!("whether {claim}"),
        _ => rest.to_owned(),
    };
    let closing = requests.courtesies.places(&bare).pop().filter(|place| {
        let is_set_off = bare[..place.start].ends_with(", ") || &bare[place.clone()] == "please";
        is_set_off && words::split(&bare[place.end..]).next().is_none()
    });
    if let Some(place) = closing {
        bare.replace_range(bare[..place.start].trim_end_matches([' ', ',']).len()..place.end, "");
    }
    bare
}

#[test]
fn only_the_wrapping_is_taken_off() {
    let cases = [
        ("Hi! Could you please tell me how long the bridge is? Thanks.", "how long the bridge is?"),
        (
            "What were the tolls in 2020? Answer in EUR millions. Round to one place.",
            "What were the tolls in 2020?",
        ),
        ("Can you list the ferries, please?", "list the ferries?"),
        ("Please tell me if dogs are allowed.", "whether dogs are allowed."),
        ("Going by the register alone, how long is it?", "how long is it?"),
        ("Can you patent an idea?", "Can you patent an idea?"),
        ("Hello Kitty sales in 2020", "Hello Kitty sales in 2020"),
        ("Thank you", "Thank you"),
    ];
    for (typed, asked) in cases {
        assert_eq!(what_is_asked(typed, Lang::EN), asked);
    }
}
