//! A report in Markdown or plain text, read with its links for an audit. It goes by way of HTML, so that the HTML
//! within it is read as a browser would.

use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::{ReadError, html};
use crate::domain::Document;
use crate::text::addresses;

/// Any other tag is shown as text, since one such as `<script>` or `<title>` would swallow the rest of the report.
const TAGS: &str = "a b i u s p em strong sup sub span div br hr img ul ol li table thead tbody tr td th h1 h2 h3 h4 h5 h6 \
    figure figcaption dl dt dd article blockquote details summary small cite code del center mark section font";

/// To Markdown, `[1]: address` defines a link once for the whole text. But a report may have several lists that each
/// begin at 1, so these lines are kept as text.
static DEFINITION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^([ \t>*-]*)(\[[^\]\n]{1,60}\]:)").expect("the pattern is valid"));
static OPENS_ENTRY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(\\?[\[【][\^0-9][^\]】]{0,20}[\]】]:?\s|\\\[[^\]]+\]:|[0-9]{1,3}\\?[.)]\s|[¹²³⁴⁵⁶⁷⁸⁹•])")
        .expect("the pattern is valid")
});

pub(super) fn read(text: &str) -> Result<Document, ReadError> {
    // Prose between two rules is valid front matter too, so it must open with a setting's name.
    let setting =
        text.lines().nth(1).and_then(|line| line.split_once([':', '='])).map(|(name, _)| name.trim());
    let has_settings =
        setting.is_some_and(|name| name.chars().all(|c| c.is_ascii_lowercase() || "_-".contains(c)));
    let text = if has_settings { super::markdown::without_front_matter(text) } else { text };
    // A comment that is never closed would hide all the rest.
    let (closed, rest) = text.split_at(text.rfind("-->").unwrap_or(0));
    let page = as_html(&format!("{closed}{}", rest.replace("<!--", "&lt;!--")), true);
    html::check_nesting(&page)?;
    Ok(html::read_with_links(&page))
}

/// With `may_nest`, text that was indented or fenced as Markdown is read as a report too, and not as code.
fn as_html(text: &str, may_nest: bool) -> String {
    let text = DEFINITION.replace_all(text, "$1\\$2");
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut parsed = Parser::new_ext(&text, options).into_offset_iter();
    let mut events = Vec::new();
    while let Some((event, range)) = parsed.next() {
        let mut text_until = |end: TagEnd| {
            let within =
                parsed.by_ref().map(|(event, _)| event).take_while(|event| *event != Event::End(end));
            within
                .filter_map(
                    |event| if let Event::Text(text) = event { Some(text.into_string()) } else { None },
                )
                .collect::<String>()
        };
        let line_before = || text[..range.start].rsplit('\n').next().unwrap_or_default();
        events.push(match event {
            Event::Start(Tag::Image { .. }) => {
                text_until(TagEnd::Image);
                continue;
            }
            Event::Start(Tag::CodeBlock(kind)) if may_nest && is_prose(&kind) => {
                Event::Html(as_html(&text_until(TagEnd::CodeBlock), false).into())
            }
            // Markdown numbers a list afresh, but a citation means the number that was written.
            Event::Start(Tag::Item) => {
                let number: String =
                    text[range].trim_start().chars().take_while(char::is_ascii_digit).collect();
                Event::Html(if number.is_empty() {
                    "<li>".into()
                } else {
                    format!("<li value=\"{number}\">").into()
                })
            }
            Event::SoftBreak | Event::HardBreak => {
                let next_line = text[range.end..].trim_start().lines().next().unwrap_or_default();
                if addresses::goes_on(line_before(), next_line) {
                    continue;
                }
                let is_label = line_before().trim_end_matches(['*', ' ', '\r']).ends_with(':')
                    && line_before().split(' ').count() < 4;
                if OPENS_ENTRY.is_match(next_line) || is_label {
                    Event::Html("</p><p>".into())
                } else {
                    Event::Text(" ".into())
                }
            }
            Event::Html(markup) | Event::InlineHtml(markup) if has_strange_tag(&markup) => {
                Event::Text(markup)
            }
            other => other,
        });
    }
    let mut page = String::new();
    pulldown_cmark::html::push_html(&mut page, events.into_iter());
    page
}

fn is_prose(kind: &CodeBlockKind) -> bool {
    match kind {
        CodeBlockKind::Indented => true,
        CodeBlockKind::Fenced(language) => ["markdown", "md"].contains(&language.as_ref()),
    }
}

fn has_strange_tag(markup: &str) -> bool {
    markup.split('<').skip(1).any(|tag| {
        let name = tag
            .trim_start_matches('/')
            .split(|c: char| !c.is_ascii_alphanumeric())
            .next()
            .unwrap_or_default();
        !name.is_empty() && !TAGS.split_whitespace().any(|known| known.eq_ignore_ascii_case(name))
    })
}
