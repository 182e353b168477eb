//! What surrounds the text of a nearly empty page. It tells a page that blocks the reader, or only forwards to
//! another, from one that is merely short.

use super::{attribute, check_nesting, parse};

/// A page that reloads later than this means to be read first.
const LONGEST_DELAY_SECONDS: f32 = 10.0;

#[derive(Debug, Default)]
pub struct PageFrame {
    pub links: usize,
    /// It marks some of itself as an article, or sets something out in a table.
    pub has_content_markup: bool,
    pub has_list: bool,
    pub has_script: bool,
    /// The length of all the text in its body, without scripts, styles and white space.
    pub text_bytes: usize,
    /// The address that a `<meta http-equiv=refresh>` sends the reader on to.
    pub forwards_to: Option<String>,
}

impl PageFrame {
    /// Pages that block or forward are small. The limit matters because this parsing has no child process to protect
    /// it.
    pub const MAX_BYTES: usize = 512 << 10;

    /// `None` if the page is too large or too deeply nested to be such a page.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        if bytes.len() > Self::MAX_BYTES {
            return None;
        }
        let source = String::from_utf8_lossy(bytes);
        check_nesting(&source).ok()?;
        let dom = parse(&source, false);
        let has_script = dom.select("script, a[href^='javascript:']").exists();
        dom.select("script, style").remove();
        let tags = dom.select("meta");
        let refresh =
            tags.nodes().iter().find(|tag| attribute(**tag, "http-equiv").eq_ignore_ascii_case("refresh"));
        Some(Self {
            links: dom.select("a[href]").length(),
            has_content_markup: dom.select("article, table, dl, pre, address").exists(),
            has_list: dom.select("li").exists(),
            has_script,
            text_bytes: dom.select("body").text().split_whitespace().map(str::len).sum(),
            forwards_to: refresh.and_then(|tag| refresh_target(&attribute(*tag, "content"))),
        })
    }
}

/// The address in a refresh tag's content, such as `2; url='/next'`, unless the delay is long.
fn refresh_target(content: &str) -> Option<String> {
    let (delay, rest) = content.split_once([';', ','])?;
    let is_soon = delay.trim().parse::<f32>().is_ok_and(|seconds| seconds <= LONGEST_DELAY_SECONDS);
    if !is_soon {
        return None;
    }
    let address = match rest.split_once('=') {
        Some((name, address)) if name.trim().eq_ignore_ascii_case("url") => address,
        _ => rest,
    };
    Some(address.trim().trim_matches(['\'', '"']).to_owned()).filter(|address| !address.is_empty())
}
