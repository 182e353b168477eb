//! What was asked and answered before a follow-up.

use serde::{Deserialize, Serialize};

use super::{Report, shorten};

const MAX_TURNS: usize = 6;
const QUESTION_CHARS: usize = 300;
const REPLY_CHARS: usize = 600;

/// The latest turns, the oldest first. A report keeps those before it in `data.turns`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Conversation {
    turns: Vec<Turn>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Turn {
    question: String,
    /// Empty if it is not known, or may not be shown.
    reply: String,
}

impl Conversation {
    /// `questions` has the latest first.
    pub fn of_questions(questions: &[String]) -> Self {
        let mut conversation = Self::default();
        for question in questions.iter().rev() {
            conversation.add(question, String::new());
        }
        conversation
    }

    /// Adds the replies of `report` and of the turns that led to it.
    pub fn learn_from(&mut self, report: &Report) {
        let earlier = Self::deserialize(&report.data["turns"]).unwrap_or_default();
        for Turn { question, reply } in earlier.turns {
            self.add(&question, reply);
        }
        let said: Vec<&str> =
            report.answer.iter().chain(&report.summary).map(|claim| claim.text.as_str()).collect();
        self.add(&report.question, shorten(&said.join(" "), REPLY_CHARS));
    }

    fn add(&mut self, question: &str, reply: String) {
        let question = shorten(question, QUESTION_CHARS);
        match self.turns.iter_mut().rfind(|turn| turn.question == question) {
            Some(known) if !reply.is_empty() => known.reply = reply,
            Some(_) => {}
            None => self.turns.push(Turn { question, reply }),
        }
        if self.turns.len() > MAX_TURNS {
            self.turns.remove(0);
        }
    }

    /// As a model is shown it.
    pub fn lines(&self) -> String {
        let mut lines = String::new();
        for Turn { question, reply } in &self.turns {
            lines += &format!("Earlier, the user asked: {question}\n");
            if !reply.is_empty() {
                lines += &format!("The reply began: {reply}\n");
            }
        }
        lines
    }
}
