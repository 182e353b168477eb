//! What an element's tag, role, class and id say about the text in it.

use dom_query::Element;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Label {
    None,
    /// Says that it is the main part of the page.
    Main,
    /// Says that it is the body of an article.
    Body,
    /// Navigation, advertising, sharing buttons and the like, with the word that says so.
    Furniture(&'static str),
    /// Readers' comments, which can be far longer than the article.
    Comments,
    /// A cookie notice or other pop-up: however long, never the point of a page.
    Notice,
    References,
    Footnotes,
}

/// Words of a class or id that mark furniture when they stand alone.
const FURNITURE_WORDS: &[&str] = &[
    "ad",
    "ads",
    "adv",
    "aside",
    "author",
    "bio",
    "byline",
    "caption",
    "credit",
    "credits",
    "cta",
    "date",
    "dateline",
    "login",
    "menu",
    "meta",
    "modal",
    "nav",
    "pager",
    "popular",
    "popup",
    "print",
    "promo",
    "rail",
    "search",
    "signup",
    "skip",
    "tags",
    "timestamp",
    "toc",
    "toolbar",
    "widget",
];

/// These mark furniture wherever they occur in a class or id.
const FURNITURE_STEMS: &[&str] = &[
    "advert",
    "breadcrumb",
    "catlinks",
    "cookie",
    "copyright",
    "disclaimer",
    "footer",
    "hatnote",
    "masthead",
    "navbar",
    "navbox",
    "navheader",
    "navigation",
    "newsletter",
    "outbrain",
    "pagination",
    "recommend",
    "related",
    "share",
    "sharing",
    "sidebar",
    "social",
    "sponsor",
    "subscribe",
    "subscription",
    "taboola",
    "trending",
];

const CONSENT_STEMS: &[&str] =
    &["consent", "cookiebanner", "cookiebot", "cookielaw", "cookienotice", "didomi", "gdpr", "onetrust"];

const BODY_NAMES: &[&str] = &[
    "articlebody",
    "articlecontent",
    "articletext",
    "entrycontent",
    "postbody",
    "postcontent",
    "storybody",
    "storycontent",
    "markdownbody",
    "mwparseroutput",
];

/// Classes of text that is meant only for screen readers, or that decorates a heading.
const UNSEEN_CLASSES: &[&str] = &[
    "sr-only",
    "screen-reader-text",
    "visually-hidden",
    "visuallyhidden",
    "headerlink",
    "mw-editsection",
    "mw-cite-backlink",
    "noprint",
    "katex-html",
    "material-icons",
];

pub(super) fn is_block(tag: &str) -> bool {
    matches!(
        tag,
        "address"
            | "article"
            | "aside"
            | "blockquote"
            | "body"
            | "caption"
            | "center"
            | "dd"
            | "details"
            | "div"
            | "dl"
            | "dt"
            | "fieldset"
            | "figcaption"
            | "figure"
            | "footer"
            | "form"
            | "h1"
            | "h2"
            | "h3"
            | "h4"
            | "h5"
            | "h6"
            | "header"
            | "hr"
            | "li"
            | "main"
            | "menu"
            | "nav"
            | "ol"
            | "p"
            | "pre"
            | "section"
            | "summary"
            | "table"
            | "td"
            | "th"
            | "tr"
            | "ul"
    )
}

/// Whether a reader of the page would not see the element's text, or not as text.
pub(super) fn is_never_text(element: &Element) -> bool {
    let tag = &*element.name.local;
    match tag {
        "head" | "title" | "script" | "style" | "template" | "svg" | "iframe" | "object" | "canvas"
        | "audio" | "video" | "select" | "textarea" | "dialog" | "rt" | "rp" | "noembed" | "noframes" => {
            return true;
        }
        // The title of a collapsible section is often a button.
        "button" => return !element.has_attr("aria-expanded"),
        // These are hidden only until a script has run.
        "html" | "body" | "main" => return false,
        _ => {}
    }
    element.attrs.iter().any(|attribute| match &*attribute.name.local {
        "class" => attribute.value.split_ascii_whitespace().any(|class| UNSEEN_CLASSES.contains(&class)),
        // MathML is hidden behind a picture of itself.
        _ => !is_block(tag) && hides(&attribute.name.local, &attribute.value) && !is_mathml(element),
    })
}

fn is_mathml(element: &Element) -> bool {
    element.attr("class").is_some_and(|class| class.contains("mathml"))
}

fn hides(name: &str, value: &str) -> bool {
    match name {
        "hidden" => value != "until-found",
        "style" => ["display:none", "display: none"].iter().any(|rule| value.contains(rule)),
        _ => false,
    }
}

/// `is_panel` says whether the element is hidden only until the reader opens it, as a tab is.
pub(super) fn label(element: &Element, is_panel: impl Fn() -> bool) -> Label {
    let says = |name, words: &[&str]| {
        element.attr(name).is_some_and(|value| value.split(' ').any(|word| words.contains(&word)))
    };
    if says("role", &["doc-footnote", "doc-endnotes"])
        || says("class", &["footnote", "footnotes", "footnote-list"])
    {
        return Label::Footnotes;
    }
    let mut label = match &*element.name.local {
        "body" => return Label::None,
        "main" => return Label::Main,
        "nav" | "menu" => return Label::Furniture("<nav>"),
        "footer" => return Label::Furniture("<footer>"),
        "aside" => return Label::Furniture("<aside>"),
        "figcaption" => return Label::Furniture("<figcaption>"),
        "article" => Label::Main,
        "form" => Label::Furniture("<form>"),
        _ => Label::None,
    };
    // The id of a heading or section is made from its words, and says nothing of its role.
    let tag = &*element.name.local;
    let has_topical_id = matches!(tag, "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "dt" | "p" | "li")
        || element.attr("class").is_some_and(|class| class.starts_with("sect") || class.starts_with("ref"))
        || (tag == "section" && !element.has_attr("class"));
    for attribute in &element.attrs {
        let value = &*attribute.value;
        let said = match &*attribute.name.local {
            "role" => match value {
                "main" => return Label::Main,
                "dialog" | "alertdialog" => return Label::Notice,
                "navigation" | "banner" | "contentinfo" | "complementary" | "menu" | "search" => {
                    return Label::Furniture("role");
                }
                "doc-bibliography" => Label::References,
                _ => Label::None,
            },
            "itemprop" if value == "articleBody" => return Label::Body,
            "id" if has_topical_id && value != "comments" => Label::None,
            "id" if !value.contains(char::is_lowercase) => Label::None,
            "class" | "id" => value.split_ascii_whitespace().map(label_of_name).fold(Label::None, stronger),
            name if hides(name, value) && !is_panel() => Label::Furniture("hidden"),
            _ => Label::None,
        };
        label = stronger(label, said);
    }
    label
}

fn stronger(a: Label, b: Label) -> Label {
    std::cmp::max_by_key(a, b, |label| match label {
        Label::None => 0,
        Label::Main => 1,
        Label::Furniture(_) => 2,
        Label::References | Label::Footnotes => 3,
        Label::Comments | Label::Notice => 4,
        Label::Body => 5,
    })
}

fn label_of_name(name: &str) -> Label {
    // These describe a post, a state or a style rather than the element: "tag-social-media".
    let describes = ["tag-", "category-", "has-", "with-", "no-", "is-", "topic-"];
    if describes.iter().any(|prefix| name.starts_with(prefix)) || name.contains([':', '[']) {
        return Label::None;
    }
    let words = words(name);
    let joined = words.replace(' ', "");
    let word_among = |list: &[&'static str]| {
        words.split(' ').find_map(|word| list.iter().copied().find(|&known| known == word))
    };
    let stem = || FURNITURE_STEMS.iter().copied().find(|stem| joined.contains(stem));
    if joined.starts_with("elementor") || joined.starts_with("hscos") {
        // Page builders call every piece of content a widget.
        return if joined.ends_with("postcontent") { Label::Body } else { Label::None };
    }
    if word_among(&["comment", "comments", "commentlist", "disqus", "respond"]).is_some() {
        Label::Comments
    } else if CONSENT_STEMS.iter().any(|stem| joined.contains(stem)) {
        Label::Notice
    } else if joined == "footnotes" {
        Label::Footnotes
    } else if ["references", "reflist", "bibliography"].contains(&joined.as_str()) {
        Label::References
    } else if let Some(word) = word_among(FURNITURE_WORDS).or_else(stem) {
        Label::Furniture(word)
    } else if BODY_NAMES.iter().any(|body| joined.ends_with(body)) {
        Label::Body
    } else {
        Label::None
    }
}

/// `mainNav__item` as `main nav  item`.
fn words(name: &str) -> String {
    let mut words = String::with_capacity(name.len() + 4);
    let mut after_lowercase = false;
    for c in name.chars() {
        if c.is_ascii_uppercase() && after_lowercase {
            words.push(' ');
        }
        words.push(if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
        after_lowercase = c.is_ascii_lowercase();
    }
    words
}
