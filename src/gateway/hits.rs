//! The text behind a search hit, with what the search engine knew of it.

use std::sync::Arc;

use chrono::Utc;
use url::Url;

use super::Context;
use super::call::Answer;
use crate::domain::{Capability, Document, Hit, Lang, Origin, Outcome, Reading, Source};
use crate::net::Response;
use crate::providers::wikipedia;
use crate::read;

impl Context {
    /// The text behind a search hit. `None` if it turns out to be no evidence of any kind.
    pub async fn read_hit(&self, hit: &Hit) -> Outcome<Option<Arc<Source>>> {
        let source = match &hit.reading {
            Reading::Page => self.read_page(&hit.url).await?,
            Reading::PageOr(copy) => {
                self.read_page(&hit.url).await.unwrap_or_else(|_| given(hit, &hit.url, copy))
            }
            Reading::Given(text) => given(hit, &hit.url, text),
            Reading::Wikipedia { page_id, lang } => return self.read_article(hit, *page_id, *lang).await,
        };
        let known = source.document();
        let lacks = |own: &Option<String>, told: &Option<String>| own.is_none() && told.is_some();
        if !(lacks(&known.title, &hit.title)
            || lacks(&known.published, &hit.published)
            || lacks(&known.doi, &hit.doi))
        {
            return Ok(Some(source));
        }
        let document = described(known.clone(), hit);
        Ok(Some(Arc::new(Source::new(
            source.uri().to_owned(),
            source.origin().clone(),
            document,
            source.retrieved_at(),
        ))))
    }

    async fn read_article(&self, hit: &Hit, page_id: u64, lang: Lang) -> Outcome<Option<Arc<Source>>> {
        let request =
            wikipedia::article_request(&wikipedia::SERVICE.endpoint(&self.scope.settings, lang)?, page_id);
        let parse = |response: &Response| {
            let article = wikipedia::parse_article(response)?;
            let useful = !article.is_disambiguation && !article.text.trim().is_empty();
            let source = useful.then(|| given(hit, article.url.as_ref().unwrap_or(&hit.url), &article.text));
            Ok(Answer::with_sources((), source.into_iter().collect()))
        };
        let answer = self
            .ask_service(Capability::Page, &wikipedia::SERVICE, hit.url.to_string(), request, parse)
            .await?;
        Ok(answer.sources.into_iter().next())
    }
}

/// A source made of text that the search provider supplied.
fn given(hit: &Hit, url: &Url, text: &str) -> Arc<Source> {
    let document = described(Document { title: None, ..read::plain(text) }, hit);
    Arc::new(Source::new(url.to_string(), Origin::Service(hit.provider.clone()), document, Utc::now()))
}

fn described(document: Document, hit: &Hit) -> Document {
    Document {
        title: document.title.or_else(|| hit.title.clone()),
        author: document.author.or_else(|| hit.author.clone()),
        published: document.published.or_else(|| hit.published.clone()),
        doi: document.doi.or_else(|| hit.doi.clone()),
        ..document
    }
}
