//! Language models and Perplexity.

use serde_json::Value;

use super::*;
use crate::domain::{Completion, Ending, Prompt};
use crate::read::model_reply;

fn completion(vendor: &str, response: &Response) -> Result<Completion, Cause> {
    let mut settings = Settings::default();
    settings.model.name = Some(format!("{vendor}:any"));
    settings.endpoints.insert("model".into(), "http://127.0.0.1".parse().unwrap());
    let prompt = Prompt { system: String::new(), user: "Hello.".into(), schema: json!({}), max_tokens: 9 };
    Chat { model: &settings.model().unwrap(), dialect: Dialect::default() }
        .parse(response, &prompt)
        .map_err(|failure| failure.cause)
}

#[test]
#[ignore = "needs CORROBORA_RECORDINGS"]
fn every_recorded_reply_ends_as_it_should() {
    use Ending::*;
    // How it ends, and a member of the object in it.
    let cases = [
        ("anthropic/error_401.json", 401, Err(Cause::BadKey), None),
        ("anthropic/prompt_too_long_400.json", 400, Ok(Overflowed), None),
        ("anthropic/structured.json", 200, Ok(Whole), Some("age")),
        ("anthropic/thinking.json", 200, Ok(Whole), None),
        ("llamacpp/context_overflow_400.json", 400, Ok(Overflowed), None),
        ("llamacpp/json_object_not_enforced.json", 200, Ok(Whole), Some("city")),
        ("llamacpp/json_schema.json", 200, Ok(Whole), Some("country")),
        ("llamacpp/reasoning_content.json", 200, Ok(Whole), None),
        ("ollama/native_format_with_thinking.json", 200, Ok(Whole), Some("title")),
        ("ollama/native_length.json", 200, Ok(CutOff), None),
        ("ollama/v1_json_schema_with_reasoning.json", 200, Ok(Whole), Some("city")),
        ("openai/error_400.json", 400, Err(Cause::Invalid), None),
        ("openai/length_empty_content.json", 200, Ok(CutOff), None),
        ("openai/refusal.json", 200, Ok(Refused), None),
        ("openai/structured.json", 200, Ok(Whole), Some("city")),
        ("openrouter/error_429.json", 429, Err(Cause::RateLimited), None),
        ("openrouter/error_inside_200_stream.sse", 200, Err(Cause::Invalid), None),
        ("openrouter/sonar_annotations.json", 200, Ok(Whole), None),
        ("openrouter/structured_with_cost.json", 200, Ok(Whole), Some("age")),
    ];
    for (file, status, ending, member) in cases {
        let vendor = if file.contains("/v1_") { "llamacpp" } else { file.split('/').next().unwrap() };
        let parsed = completion(vendor, &recorded(file, status));
        assert_eq!(parsed.clone().map(|completion| completion.ending), ending, "{file}");
        let object = parsed.ok().and_then(|completion| model_reply::<Value>(&completion.text).ok());
        assert_eq!(
            object.map(|object| object.get(member.unwrap()).is_some()),
            member.map(|_| true),
            "{file}"
        );
    }
    let streamed = completion("ollama", &recorded("ollama/native_stream.ndjson", 200)).unwrap();
    assert!(model_reply::<Value>(&streamed.text).unwrap().is_object() && streamed.tokens == Some((25, 9)));
    let costed = completion("openrouter", &recorded("openrouter/structured_with_cost.json", 200)).unwrap();
    assert_eq!((costed.tokens, costed.cost), (Some((181, 12)), Some(Usd(241))));
    assert!(
        completion("anthropic", &recorded("anthropic/thinking.json", 200)).unwrap().text.starts_with("Here")
    );
}

#[test]
#[ignore = "needs CORROBORA_RECORDINGS"]
fn perplexity_gives_leads_and_its_retired_api_is_no_answer() {
    let found = perplexity::parse(&recorded("perplexity/agent_response_abridged.json", 200)).unwrap();
    assert_eq!(found.leads.iter().map(|(number, _)| *number).collect::<Vec<_>>(), [1, 2, 3, 9]);
    assert!(found.text.ends_with("[1][2]") && found.cost == Some(Usd(4_140)));
    let cause = |file, status| perplexity::parse(&recorded(file, status)).unwrap_err().cause;
    assert_eq!(cause("perplexity/error_401.json", 401), Cause::BadKey);
    assert_eq!(cause("perplexity/legacy_sonar_chat.json", 200), Cause::Shape);
}
