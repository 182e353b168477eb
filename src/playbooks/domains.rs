//! Which domain names are free.

use serde_json::json;

use super::WORDING;
use super::figures::{Figures, key};
use crate::domain::{Cause, Claim, Failure, Lang, Registration};
use crate::gateway::Context;

/// These endings are tried for a name that has none of its own.
const ENDINGS: [&str; 3] = ["com", "io", "app"];

const MOST_DOMAINS: usize = 18;

/// The domains that could be registered for a name such as "Blue Fern", or the one that "www.fern.co.uk" is in.
pub fn domain_names(name: &str) -> Result<Vec<String>, String> {
    let bare = name
        .trim()
        .rsplit("://")
        .next()
        .unwrap_or_default()
        .trim_end_matches(['/', '.'])
        .replace([' ', '\'', '’'], "");
    let invalid = || {
        format!(
            "{:?} cannot be a domain name. Use letters, digits and hyphens",
            crate::domain::shorten(name, 80)
        )
    };
    let full =
        if bare.contains('.') { vec![bare] } else { ENDINGS.map(|ending| format!("{bare}.{ending}")).into() };
    let registrable = |name: &String| {
        let url::Host::Domain(name) = url::Host::parse(name).ok()? else { return None };
        let labels: Vec<&str> = name.split('.').collect();
        let is_label = |label: &&str| {
            (1..=63).contains(&label.len())
                && label.trim_matches('-') == *label
                && label.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-')
        };
        let kept = match labels[..] {
            [_, .., "co" | "com" | "org" | "net" | "ac", country] if country.len() == 2 => 3,
            _ => 2,
        };
        labels.iter().all(is_label).then(|| labels[labels.len().saturating_sub(kept)..].join("."))
    };
    full.iter().map(registrable).collect::<Option<_>>().ok_or_else(invalid)
}

pub async fn domains(context: &Context, names: &[String], lang: Lang) -> Figures {
    let (checked, gaps) = context.check_domains(&names[..names.len().min(MOST_DOMAINS)]).await;
    let mut figures = Figures { gaps, ..Figures::default() };
    if let Some(left @ [_, ..]) = names.get(MOST_DOMAINS..) {
        figures.gaps.push(
            Failure::new(Cause::Policy, format!("at most {MOST_DOMAINS} domains are checked at once"))
                .about(left.join(", ")),
        );
    }
    for table in checked {
        let status = &table.value;
        let text = WORDING.say(
            lang,
            &key(status.registration),
            &[("name", &status.name), ("detail", &status.detail)],
        );
        let quotes = match status.registration {
            Registration::Unknown => Vec::new(),
            _ => table.rows(0..1).into_iter().collect(),
        };
        figures.claims.push(Claim {
            quotes,
            ..Claim::computed(text, "the service's status, in plain words", json!(status))
        });
        figures.sources.extend(table.source);
    }
    figures
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_become_registrable_domains() {
        assert_eq!(domain_names("Blue Fern").unwrap(), ["bluefern.com", "bluefern.io", "bluefern.app"]);
        assert_eq!(domain_names("https://www.Fern.co.uk/").unwrap(), ["fern.co.uk"]);
        assert_eq!(domain_names("shop.café.example").unwrap(), ["xn--caf-dma.example"]);
        for invalid in ["", "a/b", "-a", "10.0.0.1", "a..b"] {
            assert!(domain_names(invalid).is_err(), "{invalid}");
        }
    }
}
