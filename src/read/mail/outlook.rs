//! Messages as Outlook saves them (MSG).

use chrono::DateTime;
use msg_parser::Outlook;

use super::body::Body;
use super::{Attachment, MAX_DEPTH, Message, Person};
use crate::read::ReadError;

pub(super) fn read(bytes: &[u8]) -> Result<Message, ReadError> {
    Ok(message(Outlook::from_slice(bytes).map_err(ReadError::damaged)?, 0))
}

fn message(saved: Outlook, depth: u8) -> Message {
    // The header has the sender's own time zone, and the stored times are in UTC.
    let stored = || {
        [&saved.client_submit_time, &saved.message_delivery_time]
            .into_iter()
            .find_map(|time| DateTime::parse_from_rfc3339(time).ok())
    };
    let date = DateTime::parse_from_rfc2822(saved.headers.date.trim()).ok().or_else(stored);
    let page = Some(saved.html.clone()).filter(|page| page.contains('<')).or_else(|| saved.html_from_rtf());
    let body = match page {
        Some(page) if !page.contains(char::REPLACEMENT_CHARACTER) || saved.body.is_empty() => {
            Body::Html(page)
        }
        _ if saved.body.trim().is_empty() => Body::Rtf(saved.rtf_decompressed().unwrap_or_default()),
        _ => Body::Text(saved.body),
    };
    let mut message = Message {
        sender: person(saved.sender),
        to: saved.to.into_iter().map(person).collect(),
        cc: saved.cc.into_iter().map(person).collect(),
        date,
        subject: saved.subject,
        bodies: vec![body],
        ..Message::default()
    };
    for attached in saved.attachments {
        if depth < MAX_DEPTH
            && let Some(Ok(inner)) = attached.as_message()
        {
            message.forwarded.push(self::message(inner, depth + 1));
            continue;
        }
        let names = [attached.long_file_name, attached.file_name, attached.display_name];
        let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or_else(|| "attachment".to_owned());
        message.attachments.push(Attachment { name, content_type: None, bytes: attached.payload_bytes });
    }
    message
}

fn person(saved: msg_parser::Person) -> Person {
    // Within one company, Exchange gives a directory path in place of an address.
    Person {
        name: saved.name,
        address: Some(saved.email).filter(|address| address.contains('@')).unwrap_or_default(),
    }
}
