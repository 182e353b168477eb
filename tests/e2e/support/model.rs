//! A scripted language model, which speaks OpenAI's protocol.

use serde_json::{Value, json};

use super::{Reply, Server};

pub struct Asked {
    /// The members that the reply is to have.
    pub wants: Value,
    pub prompt: String,
}

impl Asked {
    pub fn wants(&self, member: &str) -> bool {
        self.wants.get(member).is_some()
    }

    /// The id and the words of each line of evidence that a writer is shown.
    pub fn evidence(&self) -> Vec<(&str, &str)> {
        let is_id = |word: &str| word.strip_prefix('E').is_some_and(|number| number.parse::<u32>().is_ok());
        self.prompt.lines().filter_map(|line| line.split_once(' ')).filter(|(id, _)| is_id(id)).collect()
    }

    /// Each line of the evidence as a sentence that cites it.
    pub fn copied(&self) -> String {
        self.evidence().iter().map(|(id, text)| sentence(text, id)).collect()
    }

    /// The least that a model can say to any prompt but a writer's: no parts, no more rounds, no outline and no repairs.
    pub fn idle(&self) -> Value {
        json!({"parts": [], "more": [], "sections": [], "repairs": [], "action": "reply"})
    }

    pub fn id_of(&self, words: &str) -> &str {
        self.evidence().into_iter().find(|(_, text)| text.contains(words)).map_or("E0", |(id, _)| id)
    }

    /// How many actions the researcher has taken in this round.
    pub fn actions(&self) -> usize {
        let log = self.prompt.split_once("Your actions:\n").unwrap_or_default().1;
        log.lines().take_while(|line| line.starts_with(char::is_numeric)).count()
    }
}

pub fn model(script: impl Fn(&Asked) -> Reply + Send + Sync + 'static) -> Server {
    Server::start(move |request| {
        let body: Value = serde_json::from_str(&request.body).unwrap();
        let wants = body["response_format"]["json_schema"]["schema"]["properties"].clone();
        script(&Asked { wants, prompt: body["messages"][1]["content"].as_str().unwrap().to_owned() })
    })
}

pub fn says(content: impl ToString) -> Reply {
    let choice = json!({"message": {"content": content.to_string()}, "finish_reason": "stop"});
    Reply::json(json!({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 20}}))
}

pub fn sentence(text: &str, evidence: &str) -> String {
    format!("{text} [{evidence}] ")
}

/// A model that writes `markdown`, and otherwise is idle.
pub fn writer(markdown: impl Fn(&Asked) -> String + Send + Sync + 'static) -> Server {
    model(move |asked| {
        says(if asked.wants("markdown") { json!({"markdown": markdown(asked)}) } else { asked.idle() })
    })
}
