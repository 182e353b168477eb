//! The text behind a search hit, with what the search engine knew of it.

use std::sync::Arc;

use chrono::Utc;
use url::Url;

use super::call::Answer;
use super::{Context, walls};
use crate::domain::{
    Capability, Cause, Document, Failure, Gap, Hit, Lang, Origin, Outcome, PaperId, Reading, Source,
};
use crate::net::Response;
use crate::providers::wikipedia;
use crate::read;

/// If the provider's copy is this many times as long as a short page, we were not shown the page that it saw.
const MUCH_LONGER: usize = 3;

pub struct HitText {
    /// `None` if there turns out to be nothing to quote, as on a disambiguation page.
    pub source: Outcome<Option<Arc<Source>>>,
    /// Why the source is a copy, where the site turned us away.
    pub wall: Option<Gap>,
}

impl HitText {
    fn of(source: Arc<Source>) -> Self {
        Self { source: Ok(Some(source)), wall: None }
    }

    fn failed(failure: Failure) -> Self {
        Self { source: Err(failure), wall: None }
    }

    fn in_place_of(hit: &Hit, failure: Failure, copy: Arc<Source>) -> Self {
        let whose = match copy.origin() {
            Origin::Service(provider) => format!("the copy from {provider} was read"),
            _ => format!("the copy at {} was read", copy.uri()),
        };
        let wall = is_a_wall(&failure)
            .then(|| Failure { remedy: None, ..failure.so(&whose) }.about(hit.url.as_str()));
        Self { wall, ..Self::of(copy) }
    }
}

impl Context {
    pub async fn read_hit(&self, hit: &Hit) -> HitText {
        if let Some(paper) = self.whole_paper(hit).await {
            return HitText::of(paper);
        }
        match &hit.reading {
            Reading::Page => read_page_or_copy(self, hit, None).await.unwrap_or_else(HitText::failed),
            Reading::PageOr(copy) => {
                read_page_or_copy(self, hit, Some(copy)).await.unwrap_or_else(HitText::failed)
            }
            Reading::Given(text) => HitText::of(given(hit, &hit.url, text)),
            Reading::Wikipedia { page_id, lang } => {
                HitText { source: read_article(self, hit, *page_id, *lang).await, wall: None }
            }
        }
    }
}

async fn read_page_or_copy(context: &Context, hit: &Hit, copy: Option<&String>) -> Outcome<HitText> {
    let paper = PaperId::in_address(&hit.url);
    // PubMed's own page has only the abstract, when it is not a wall.
    if let Some(indexed @ (PaperId::PubMed(_) | PaperId::Pmc(_))) = &paper
        && let Some(source) = context.paper_elsewhere(indexed).await?
    {
        return Ok(HitText::of(source));
    }
    let falls_short = |page: &Source| copy.is_some_and(|copy| is_another_page(page.text(), copy));
    let failure = match context.read_page(&hit.url).await {
        Ok(page) if falls_short(&page) => Failure::new(Cause::Challenge, "it showed little of the page"),
        Ok(page) => return Ok(HitText::of(with_what_the_hit_knows(page, hit))),
        Err(failure) => failure,
    };
    let copy = copy.map(|text| given(hit, &hit.url, text));
    let elsewhere = match paper {
        Some(doi @ PaperId::Doi(_)) if is_a_wall(&failure) => context.paper_elsewhere(&doi).await?,
        _ => None,
    };
    // An index may have only the abstract of a paper that the provider saw whole.
    match [copy, elsewhere].into_iter().flatten().max_by_key(|source| source.text().len()) {
        Some(copy) => Ok(HitText::in_place_of(hit, failure, copy)),
        None => Err(failure),
    }
}

async fn read_article(
    context: &Context,
    hit: &Hit,
    page_id: u64,
    lang: Lang,
) -> Outcome<Option<Arc<Source>>> {
    let request =
        wikipedia::article_request(&wikipedia::SERVICE.endpoint(&context.scope.settings, lang)?, page_id);
    let parse = |response: &Response| {
        let article = wikipedia::parse_article(response)?;
        let useful = !article.is_disambiguation && !article.text.trim().is_empty();
        let source = useful.then(|| given(hit, article.url.as_ref().unwrap_or(&hit.url), &article.text));
        Ok(Answer::with_sources((), source.into_iter().collect()))
    };
    let answer = context
        .ask_service(Capability::Page, &wikipedia::SERVICE, hit.url.to_string(), request, parse)
        .await?;
    Ok(answer.sources.into_iter().next())
}

/// Whether a short page is not the one that the provider saw: its copy is far longer, or has few of the page's words.
fn is_another_page(page: &str, copy: &str) -> bool {
    if page.len() >= walls::MOST_BYTES || copy.len() < walls::SHORT_BYTES {
        return false;
    }
    let words: Vec<&str> = page.split_whitespace().collect();
    let shared = words.iter().filter(|word| copy.contains(**word)).count();
    2 * shared < words.len() || (page.len() < walls::SHORT_BYTES && copy.len() >= MUCH_LONGER * page.len())
}

fn is_a_wall(failure: &Failure) -> bool {
    matches!(failure.cause, Cause::Challenge | Cause::Refused)
}

/// A source made of text that the search provider supplied.
pub(super) fn given(hit: &Hit, url: &Url, text: &str) -> Arc<Source> {
    let document = described(Document { title: None, ..read::plain(text) }, hit);
    Arc::new(Source::new(url.to_string(), Origin::Service(hit.provider.clone()), document, Utc::now()))
}

fn with_what_the_hit_knows(page: Arc<Source>, hit: &Hit) -> Arc<Source> {
    let known = page.document();
    let lacks = |own: &Option<String>, told: &Option<String>| own.is_none() && told.is_some();
    if !(lacks(&known.title, &hit.title)
        || lacks(&known.published, &hit.published)
        || lacks(&known.doi, &hit.doi))
    {
        return page;
    }
    let document = described(known.clone(), hit);
    Arc::new(Source::new(page.uri().to_owned(), page.origin().clone(), document, page.retrieved_at()))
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
