//! Mail: one message or a mailbox, with the history that each quotes and the files that are attached.

mod body;
mod history;
mod mime;
mod outlook;

use body::Body;
use chrono::{DateTime, FixedOffset};
use history::History;
pub(super) use mime::is_mime;

use super::builder::Builder;
use super::place::Place;
use super::typography::squeeze;
use super::{Hint, ReadError, marks, metadata, parse};
use crate::domain::{Document, Format, Locator, PartKind, sha256_hex};

/// How deep messages may be attached within each other.
const MAX_DEPTH: u8 = 4;
/// A smaller picture within a message is a logo in its signature.
const LEAST_PICTURE_BYTES: usize = 20_000;

/// A message, whether it was read from MIME or from Outlook's format.
#[derive(Default)]
struct Message {
    sender: Person,
    to: Vec<Person>,
    cc: Vec<Person>,
    date: Option<DateTime<FixedOffset>>,
    subject: String,
    bodies: Vec<Body>,
    attachments: Vec<Attachment>,
    /// Messages that are attached whole.
    forwarded: Vec<Message>,
}

#[derive(Default)]
struct Person {
    name: String,
    address: String,
}

struct Attachment {
    name: String,
    content_type: Option<String>,
    bytes: Vec<u8>,
}

impl Person {
    fn short(&self) -> &str {
        if self.name.is_empty() { &self.address } else { &self.name }
    }

    fn full(&self) -> String {
        let has_both = !self.name.is_empty() && !self.address.is_empty() && self.name != self.address;
        if has_both { format!("{} <{}>", self.name, self.address) } else { self.short().to_owned() }
    }
}

pub(super) fn read_mime(bytes: &[u8], hint: &Hint) -> Result<Document, ReadError> {
    let mime::Mailbox { messages, unreadable } = mime::read(bytes)?;
    Ok(document_of(messages, &unreadable, hint))
}

pub(super) fn read_outlook(bytes: &[u8], hint: &Hint) -> Result<Document, ReadError> {
    Ok(document_of(vec![outlook::read(bytes)?], &[], hint))
}

fn document_of(mut messages: Vec<Message>, unreadable: &[usize], hint: &Hint) -> Document {
    // The oldest first, so that words are found in the message that first had them.
    messages.sort_by_key(|message| message.date);
    let mut writer = Writer {
        builder: Builder::new(Format::Mail),
        history: History::default(),
        attached: Vec::new(),
        hint,
    };
    for number in unreadable {
        writer.builder.unread.add("damaged or encrypted messages", number.to_string());
    }
    for message in &messages {
        writer.message(message);
    }
    let mut document = writer.builder.finish();
    if let [only] = &messages[..] {
        document.title = metadata::field(&only.subject);
        document.author = metadata::field(only.sender.short());
        document.published = only.date.map(|date| date.date_naive().to_string());
    }
    document
}

struct Writer<'a> {
    builder: Builder,
    history: History,
    /// The digests of the files that have been read. A thread often carries the same one in each message.
    attached: Vec<String>,
    hint: &'a Hint,
}

impl Writer<'_> {
    fn message(&mut self, message: &Message) {
        let when = message.date.map(|date| date.format("%Y-%m-%d %H:%M").to_string());
        let names: Vec<&str> = [message.sender.short()]
            .into_iter()
            .chain(when.as_deref())
            .filter(|name| !name.is_empty())
            .collect();
        let own = Locator { message: Some(squeeze(&names.join(", "))), ..Locator::default() };
        self.builder.locate(own.clone());
        let subject = squeeze(&message.subject);
        let heading = if subject.is_empty() { "[no subject]" } else { &subject };
        self.builder.push_ranked(PartKind::Heading, Some(1), heading, Place::default());
        self.builder.push(PartKind::Paragraph, &envelope(message), Place::default());
        let pieces: Vec<_> = message.bodies.iter().flat_map(Body::pieces).collect();
        for piece in self.history.without_repeats(pieces) {
            self.builder.locate(Locator { quoted: piece.is_quoted, ..own.clone() });
            self.builder.push_ranked(piece.kind, piece.rank, &piece.text, Place::default());
        }
        for attachment in &message.attachments {
            self.attachment(attachment, &own);
        }
        for forwarded in &message.forwarded {
            self.message(forwarded);
        }
    }

    fn attachment(&mut self, attachment: &Attachment, message: &Locator) {
        let digest = sha256_hex(&attachment.bytes);
        if self.attached.contains(&digest) {
            return;
        }
        self.attached.push(digest);
        let name = squeeze(&attachment.name);
        let hint = Hint {
            name: Some(name.clone()),
            content_type: attachment.content_type.clone(),
            depth: self.hint.depth + 1,
            ..Hint::default()
        };
        let read = if hint.depth > MAX_DEPTH {
            Err(ReadError::TooDeep(MAX_DEPTH.into()))
        } else {
            parse(&attachment.bytes, &hint)
        };
        let within = |inner: Locator| Locator {
            message: inner.message.clone().or(message.message.clone()),
            attachment: inner.attachment.clone().or(Some(name.clone())),
            ..inner
        };
        match read {
            Err(ReadError::Empty) => {}
            Err(ReadError::Picture) if attachment.bytes.len() < LEAST_PICTURE_BYTES => {}
            Err(ReadError::Picture) => {
                self.builder.locate(within(Locator::default()));
                self.builder.push(PartKind::Apparatus, marks::PICTURE, Place::default());
            }
            Err(error) => {
                self.builder.unread.add("attachments not read", format!("{name} ({error})"));
                self.builder.push(PartKind::Apparatus, marks::ATTACHMENT, Place::default());
            }
            Ok(document) => {
                self.builder.locate(within(Locator::default()));
                self.builder.push_ranked(PartKind::Heading, Some(1), &name, Place::default());
                self.builder.append(&document, within);
                // The marks in its text have been noted, but what was hidden has left none.
                if let Some(skipped) = document.skipped.filter(|skipped| skipped.contains("hidden")) {
                    self.builder.skipped.add("attachments with hidden parts", format!("{name} ({skipped})"));
                }
                if let Some(unread) = document.unread {
                    self.builder.unread.add("attachments read in part", format!("{name} ({unread})"));
                }
            }
        }
    }
}

/// Who wrote to whom and when, on one line.
fn envelope(message: &Message) -> String {
    let list = |people: &[Person]| people.iter().map(Person::full).collect::<Vec<_>>().join(", ");
    let date = message.date.map(|date| date.format("%-d %B %Y %H:%M").to_string()).unwrap_or_default();
    let mut fields = Vec::new();
    for (name, value) in [
        ("From", message.sender.full()),
        ("To", list(&message.to)),
        ("Cc", list(&message.cc)),
        ("Date", date),
    ] {
        if !value.is_empty() {
            fields.push(format!("{name}: {value}"));
        }
    }
    squeeze(&fields.join("; "))
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{MAILBOX, named};
    use super::*;

    #[test]
    fn a_thread_has_each_sentence_once_and_under_its_own_sender() {
        let document = parse(MAILBOX.as_bytes(), &named("thread")).unwrap();
        assert_eq!(document.text.matches("The toll for a café van is €4").count(), 1, "{}", document.text);
        let place = |words| document.locator_at(document.text.find(words).unwrap()).unwrap();
        assert_eq!(place("The toll for").message.as_deref(), Some("Ann Roe, 2026-03-02 09:00"));
        assert_eq!(place("Make that 5").message.as_deref(), Some("Bo Doe, 2026-03-03 10:00"));
        assert!(place("Buses stay free").quoted && !place("The toll for").quoted);
        assert_eq!(place("Car | 2").attachment.as_deref(), Some("tolls.csv"));
    }
}
