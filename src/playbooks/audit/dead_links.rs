//! Pages that arrive with no error, and are not the page that was cited.

use url::Url;

use crate::domain::{Cause, Failure, Source};

/// A page that says it is missing has little else to say.
const ERROR_PAGE_BYTES: usize = 1_500;
const NOT_FOUND: &str = "not found|404|does not exist|doesn't exist|no longer exists|no longer available|cannot be found|\
    can't be found|could not be found|couldn't be found|can't find|couldn't find|could not find|no such page|has been removed|\
    no encontrada|no existe|nicht gefunden|introuvable|non trouvée|non trovata|não encontrada|niet gevonden|не найдена|\
    页面不存在|找不到|未找到|見つかりません";

pub fn check(cited: &Url, page: &Source) -> Result<(), Failure> {
    // A page about the error itself has its number in its address.
    if says_not_found(page)
        && !cited.path().split(|c: char| !c.is_ascii_digit()).any(|number| number == "404")
    {
        Err(Failure::new(Cause::NotFound, "it shows a \"not found\" page"))
    } else if Url::parse(page.uri()).is_ok_and(|reached| is_sent_home(cited, &reached)) {
        Err(Failure::new(Cause::NotFound, "it redirects to a home page"))
    } else {
        Ok(())
    }
}

/// An article about such errors has the same words, but it is long, and its title says more.
fn says_not_found(page: &Source) -> bool {
    let says_it = |text: &str, most_words: usize| {
        let text = text.to_lowercase().replace('’', "'");
        let has = |sign: &str| {
            text.match_indices(sign).any(|(at, _)| {
                !text[..at].ends_with(char::is_numeric)
                    && !text[at + sign.len()..].starts_with(char::is_numeric)
            })
        };
        text.split_whitespace().count() <= most_words && NOT_FOUND.split('|').any(has)
    };
    let title = page.document().title.as_deref().unwrap_or_default();
    let own_title =
        title.split(['|', '–', '—', '·']).flat_map(|part| part.split(" - ")).any(|part| says_it(part, 4));
    let mut opening = page.text().split(['\n', '.', '!']).filter(|line| !line.trim().is_empty()).take(4);
    let speaks_of_itself = |line: &str| {
        line.split_whitespace().count() <= 3
            || ["page", "página", "seite"].iter().any(|word| line.to_lowercase().contains(word))
    };
    let is_short = page.text().len() < ERROR_PAGE_BYTES;
    (own_title && (is_short || speaks_of_itself(title)))
        || (is_short && opening.any(|line| says_it(line, 14) && speaks_of_itself(line)))
}

fn is_sent_home(cited: &Url, reached: &Url) -> bool {
    let is_home = |url: &Url| {
        let is_plain = |part: &str| {
            let is_language = part.len() == 2 || (part.len() == 5 && part.as_bytes()[2] == b'-');
            part.is_empty()
                || is_language
                || ["index", "home", "default"].contains(&part.split('.').next().unwrap_or_default())
        };
        url.path().split('/').all(is_plain)
    };
    let site = |url: &Url| url.host_str().unwrap_or_default().trim_start_matches("www.").to_owned();
    // A shortened link, such as a code at another site, may well stand for a home page.
    let is_short_link =
        site(cited) != site(reached) && !cited.path().trim_matches('/').contains(['/', '-', '.']);
    let names_a_page =
        reached.query_pairs().any(|(name, _)| ["p", "id", "page", "page_id"].contains(&name.as_ref()));
    is_home(reached) && !is_home(cited) && !is_short_link && !names_a_page
}

#[test]
fn only_a_deep_link_that_ends_at_a_home_page_is_dead() {
    let is_dead =
        |cited: &str, reached: &str| is_sent_home(&cited.parse().unwrap(), &reached.parse().unwrap());
    assert!(is_dead("https://a.example/news/bridge", "https://www.a.example/"));
    assert!(is_dead("https://a.example/bridge.html", "https://b.example/en/index.html"));
    assert!(!is_dead("https://a.example/", "https://a.example/en/"));
    assert!(!is_dead("https://s.example/x7Qp", "https://a.example/"));
    assert!(!is_dead("https://a.example/bridge", "https://a.example/news/bridge"));
}
