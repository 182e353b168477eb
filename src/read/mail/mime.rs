//! Messages as they travel (EML), and mailboxes of them (mbox).

use std::borrow::Cow;

use chrono::DateTime;
use mail_parser::mailbox::mbox::MessageIterator;
use mail_parser::{Address, MessageParser, MessagePart, MimeHeaders, PartType};

use super::body::Body;
use super::{Attachment, MAX_DEPTH, Message, Person};
use crate::read::{Hint, ReadError, sniff};

/// Headers that a program writes, and that nobody types at the top of a memo.
const TRANSPORT_HEADERS: [&str; 4] = ["received:", "message-id:", "mime-version:", "return-path:"];
const MAX_HEADER_BYTES: usize = 64 * 1024;

pub(in crate::read) fn is_mime(bytes: &[u8], hint: &Hint) -> bool {
    let bytes = sniff::without_padding(bytes);
    let first_word = bytes.split(u8::is_ascii_whitespace).next().unwrap_or_default();
    let opens_with_header =
        first_word.contains(&b':') && first_word.first().is_some_and(u8::is_ascii_alphabetic);
    if !opens_with_header && first_word != b"From" {
        return false;
    }
    let media_type = hint.content_type.as_deref().unwrap_or_default();
    let is_named = ["eml", "mbox", "mbx"].contains(&sniff::extension(hint).as_str())
        || ["rfc822", "mbox"].iter().any(|name| media_type.contains(name));
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_HEADER_BYTES)]).to_lowercase();
    let headers = || head.lines().take_while(|line| !line.is_empty());
    let is_sent = headers().any(|line| TRANSPORT_HEADERS.iter().any(|name| line.starts_with(name)));
    is_named || (headers().any(|line| line.starts_with("from:")) && (is_sent || first_word == b"From"))
}

pub(super) struct Mailbox {
    pub messages: Vec<Message>,
    /// The numbers of those that could not be read, from 1.
    pub unreadable: Vec<usize>,
}

pub(super) fn read(bytes: &[u8]) -> Result<Mailbox, ReadError> {
    let mut bytes = Cow::Borrowed(sniff::without_padding(bytes));
    // Old Mac programs end their lines with a carriage return alone.
    if !bytes.contains(&b'\n') {
        for byte in bytes.to_mut().iter_mut().filter(|byte| **byte == b'\r') {
            *byte = b'\n';
        }
    }
    let bytes = &*bytes;
    let mut mailbox = Mailbox { messages: Vec::new(), unreadable: Vec::new() };
    if !bytes.starts_with(b"From ") {
        mailbox.messages.push(one(bytes)?);
        return Ok(mailbox);
    }
    for (number, entry) in (1..).zip(MessageIterator::new(bytes)) {
        match entry.map_err(ReadError::damaged).and_then(|entry| one(entry.contents())) {
            Ok(message) => mailbox.messages.push(message),
            Err(_) => mailbox.unreadable.push(number),
        }
    }
    Ok(mailbox)
}

fn one(bytes: &[u8]) -> Result<Message, ReadError> {
    let parsed =
        MessageParser::default().parse(bytes).ok_or_else(|| ReadError::damaged("it has no mail headers"))?;
    let subtype = parsed.content_type().and_then(|kind| kind.subtype()).unwrap_or_default();
    if subtype == "encrypted" || subtype.ends_with("pkcs7-mime") {
        return Err(ReadError::PasswordProtected);
    }
    Ok(message(&parsed, 0))
}

fn message(parsed: &mail_parser::Message, depth: u8) -> Message {
    let mut message = Message {
        sender: people(parsed.from()).into_iter().next().unwrap_or_default(),
        to: people(parsed.to()),
        cc: people(parsed.cc()),
        date: parsed.date().and_then(|date| DateTime::parse_from_rfc3339(&date.to_rfc3339()).ok()),
        subject: parsed.subject().unwrap_or_default().to_owned(),
        ..Message::default()
    };
    // Where there are both, HTML is read: the plain copy has lost the tables, and shows struck-out words as if they held.
    for part in parsed.html_bodies() {
        match &part.body {
            PartType::Html(page) => message.bodies.push(Body::Html(page.to_string())),
            PartType::Text(text) => message.bodies.push(Body::Text(unflowed(text, part))),
            _ => {}
        }
    }
    for part in parsed.attachments() {
        let content_type = part
            .content_type()
            .map(|kind| format!("{}/{}", kind.ctype(), kind.subtype().unwrap_or_default()));
        if depth < MAX_DEPTH
            && let Some(inner) = part.message()
        {
            message.forwarded.push(self::message(inner, depth + 1));
        } else if !content_type.as_ref().is_some_and(|kind| kind.ends_with("-signature")) {
            // The parser has turned text into UTF-8 by the charset that was declared for it.
            let charset = if part.is_text() { "; charset=utf-8" } else { "" };
            let is_declared = part.content_type().is_some_and(|kind| kind.has_attribute("charset"));
            message.attachments.push(Attachment {
                name: part.attachment_name().unwrap_or("attachment").to_owned(),
                content_type: content_type.map(|kind| if is_declared { kind + charset } else { kind }),
                bytes: part.contents().to_vec(),
            });
        }
    }
    message
}

/// In `format=flowed`, a space at the end of a line says that the paragraph goes on.
fn unflowed(text: &str, part: &MessagePart) -> String {
    let text = crate::domain::unix_newlines(text);
    let parameter =
        |name| part.content_type().and_then(|kind| kind.attribute(name)).unwrap_or_default().to_lowercase();
    if parameter("format") != "flowed" {
        return text;
    }
    let drops_space = parameter("delsp") == "yes";
    let mut joined = String::new();
    let mut open_depth = None;
    for line in text.lines() {
        let words = line.trim_start_matches('>');
        let depth = line.len() - words.len();
        if open_depth == Some(depth) {
            joined.truncate(joined.len() - usize::from(drops_space));
            joined += words.strip_prefix(' ').unwrap_or(words);
        } else {
            joined += &format!("\n{line}");
        }
        open_depth = (words.ends_with(' ') && words != "-- " && words != " ").then_some(depth);
    }
    joined
}

fn people(listed: Option<&Address>) -> Vec<Person> {
    let person = |one: &mail_parser::Addr| Person {
        name: one.name().unwrap_or_default().to_owned(),
        address: one.address().unwrap_or_default().to_owned(),
    };
    listed.into_iter().flat_map(Address::iter).map(person).collect()
}
