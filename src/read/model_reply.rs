//! Finds the JSON in a language model's reply, among its thoughts, fences and remarks.

use serde::de::DeserializeOwned;
use serde_json::Value;

const THOUGHT_TAGS: [&str; 3] = ["think", "thinking", "reasoning"];
/// How many opening braces are tried, which bounds the work on a reply that is all braces.
const MOST_OBJECTS: usize = 64;

/// The reply's last object that is a `T`, or what is wrong with it. A draft among its thoughts never counts.
pub fn model_reply<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    // Read whole first, since a string within it may well spell a tag.
    let objects = match serde_json::from_str(text) {
        Ok(whole) => vec![whole],
        Err(_) => objects(text),
    };
    let mut problem = None;
    for mut object in objects.into_iter().rev() {
        drop_thoughts(&mut object);
        match T::deserialize(object) {
            Ok(reply) => return Ok(reply),
            Err(error) => problem = problem.or(Some(error.to_string())),
        }
    }
    Err(problem.unwrap_or("there is no JSON object in it".to_owned()))
}

/// A server that enforces the schema leaves a model no place to think but inside a string.
fn drop_thoughts(value: &mut Value) {
    match value {
        Value::String(text) => *text = without_enclosed_thoughts(text),
        Value::Array(items) => items.iter_mut().for_each(drop_thoughts),
        Value::Object(members) => members.values_mut().for_each(drop_thoughts),
        _ => {}
    }
}

/// Within a string, words may stand before a thought as well as after it.
fn without_enclosed_thoughts(text: &str) -> String {
    // A tag that is set as code is being spoken of. It is hidden while the real ones are looked for.
    const HIDDEN: &str = "`\u{0}";
    let mut text = text.replace("`<", HIDDEN);
    for tag in THOUGHT_TAGS {
        let (open, close) = (format!("<{tag}>"), format!("</{tag}>"));
        while let Some(start) = text.find(&open)
            && let Some(length) = text[start..].find(&close)
        {
            text.replace_range(start..start + length + close.len(), "");
        }
    }
    without_thoughts(&text).replace(HIDDEN, "`<")
}

/// The object that `text` would be but for small slips: a comma too many, single quotes, or a line break in a string.
fn repaired(text: &str) -> Option<Value> {
    let object = text.get(text.find('{')?..=text.rfind('}')?)?;
    serde_json::from_str(&jsonrepair_rs::jsonrepair(object).ok()?).ok().filter(Value::is_object)
}

/// The JSON objects in the text, with the one that is likeliest to be the reply last.
fn objects(text: &str) -> Vec<Value> {
    let is_bare = text.trim_start().trim_start_matches("```json").trim_start().starts_with('{')
        && text.trim_end().trim_end_matches('`').trim_end().ends_with('}');
    let said = without_thoughts(text);
    let mut found: Vec<Value> = Vec::new();
    // In a reply that is only an object, a thought tag may lie within one of its strings.
    if is_bare && said.len() < text.len() {
        found.extend(repaired(text));
    }
    if is_closed(said) {
        found.extend(repaired(said));
    }
    found.extend(whole_objects(said));
    found
}

/// Whether every brace and bracket is closed. Repairing a reply that was cut off would pass half of it off as the
/// whole.
fn is_closed(text: &str) -> bool {
    text.matches('{').count() <= text.matches('}').count()
        && text.matches('[').count() <= text.matches(']').count()
}

/// The text after the last `</think>` or the like, since the opening tag is often in the prompt's template and so
/// missing. Whatever follows a tag that is never closed is dropped too.
fn without_thoughts(text: &str) -> &str {
    let ends =
        THOUGHT_TAGS.iter().filter_map(|tag| text.rfind(&format!("</{tag}>")).map(|at| at + tag.len() + 3));
    let rest = &text[ends.max().unwrap_or(0)..];
    let starts = THOUGHT_TAGS.iter().filter_map(|tag| rest.find(&format!("<{tag}>")));
    &rest[..starts.min().unwrap_or(rest.len())]
}

fn whole_objects(mut text: &str) -> Vec<Value> {
    let mut found = Vec::new();
    for _ in 0..MOST_OBJECTS {
        let Some(start) = text.find('{') else { break };
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter();
        let length = match values.next() {
            Some(Ok(object)) => {
                found.push(object);
                values.byte_offset()
            }
            // What lies within an object that was cut off is not the reply.
            Some(Err(error)) if error.is_eof() => break,
            _ => 1,
        };
        text = &text[start + length..];
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, serde::Deserialize)]
    struct Reply {
        city: String,
    }

    fn city(text: &str) -> Result<String, String> {
        model_reply::<Reply>(text).map(|reply| reply.city)
    }

    #[test]
    fn the_answer_is_found_past_thoughts_drafts_and_fences() {
        for text in [
            "<think>maybe {\"city\": \"Draft\"}</think>\n{\"city\": \"Varde\"}",
            "no opening tag {\"city\": \"Draft\"} </think> ```json\n{\"city\": \"Varde\"}\n```",
            "Sure {of it}: {\"city\": \"Draft\"}, no: {\"city\": \"Varde\"} Done {\"other\": 1}",
        ] {
            assert_eq!(city(text).as_deref(), Ok("Varde"), "{text}");
        }
    }

    #[test]
    fn small_slips_are_mended_and_thoughts_leave_the_strings() {
        for text in [
            "{\"city\": \"Varde\",}",
            "Here it is:\n```json\n{'city': 'Varde'}\n```",
            "{city: \"Varde\" // sure\n}",
            "{\"city\": \"<think>Norvik?</think>Varde\"}",
            "{\"city\": \"Var<think>Norvik?</think>de<think>or\"}",
            "```json\n{\"city\": \"Norvik? No.</think>Varde\",}\n```",
        ] {
            assert_eq!(city(text).as_deref(), Ok("Varde"), "{text}");
        }
        assert_eq!(city("{\"city\": \"Var\nde\"}").as_deref(), Ok("Var\nde"));
    }

    #[test]
    fn a_draft_alone_is_no_answer() {
        for text in [
            "<think>{\"city\": \"Draft\"}",
            "{\"city\": \"Draft\"}</think> I cannot say.",
            "{\"a\": [{\"city\": \"Draft\"}",
            "",
            "{\"city\": 3}",
        ] {
            assert!(city(text).is_err(), "{text}");
        }
    }

    #[test]
    fn no_reply_panics() {
        let pieces = ["{", "}", "\"city\"", ":", "\"é\"", "<think>", "</think>", "```", "[", "\\", "界", " "];
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..3_000 {
            let noise: String =
                (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert_eq!(
                city(&format!("{noise}</think>{{\"city\": \"Varde\"}}")).as_deref(),
                Ok("Varde"),
                "{noise}"
            );
            let _ = city(&noise);
        }
    }
}
