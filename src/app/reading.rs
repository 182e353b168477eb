//! Reading files and pages outside any mission, to see what corrobora sees in them.

use std::path::Path;

use futures_util::{Stream, StreamExt, stream};
use serde::Serialize;

use super::App;
use super::ask::page_address;
use crate::domain::{Cause, Document, Failure, Location, Outcome, Part};
use crate::gateway::Context;

const AT_ONCE: usize = 8;

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Read {
    Text {
        uri: String,
        title: Option<String>,
        text: String,
        author: Option<String>,
        published: Option<String>,
        doi: Option<String>,
        unread: Option<String>,
        /// Where in `text` each paragraph, heading and row lies, with its page or line.
        parts: Vec<Part>,
        /// Where in `text` each sheet, slide, time or message begins.
        locations: Vec<Location>,
    },
    Failed {
        uri: String,
        error: String,
        remedy: Option<String>,
    },
}

impl App {
    /// One result for each target, in order.
    pub fn read(&self, targets: Vec<String>) -> impl Stream<Item = Read> {
        let context = std::sync::Arc::new(self.context());
        let each = move |uri: String| {
            let context = std::sync::Arc::clone(&context);
            async move {
                match document(&context, &uri).await {
                    Ok(Document {
                        title,
                        text,
                        author,
                        published,
                        doi,
                        unread,
                        skipped,
                        parts,
                        locations,
                        ..
                    }) => {
                        let unread = unread
                            .into_iter()
                            .chain(skipped)
                            .reduce(|first, second| format!("{first}; {second}"));
                        Read::Text { uri, title, text, author, published, doi, unread, parts, locations }
                    }
                    Err(Failure { message, remedy, .. }) => {
                        Read::Failed { uri: without_login(uri), error: message, remedy }
                    }
                }
            }
        };
        stream::iter(targets).map(each).buffered(AT_ONCE)
    }
}

async fn document(context: &Context, target: &str) -> Outcome<Document> {
    if !target.contains("://") {
        return context.read_file(Path::new(target)).await;
    }
    let url = page_address(target).map_err(|problem| Failure::new(Cause::Policy, problem))?;
    Ok(context.read_page(&url).await?.document().clone())
}

fn without_login(uri: String) -> String {
    match url::Url::parse(&uri) {
        Ok(mut url) if url.password().is_some() => {
            url.set_password(None).map_or(String::new(), |()| url.into())
        }
        _ => uri,
    }
}
