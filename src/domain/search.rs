//! What is asked of a search, and what comes back.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Lang, ModelFamily, SourceId};

/// A kind of outside call. Cache lifetimes and rate limits are set for each.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Capability {
    Search,
    Page,
    Robots,
    Retraction,
    /// A language model.
    Chat,
    /// Another service's own research.
    Synthesis,
    Trends,
    Domains,
    Statistics,
    /// Maps, guides, timetables and rules of entry, which change slowly.
    Places,
    /// What a room costs, and exchange rates.
    Offers,
    /// Whether a restaurant has room. It changes too fast to be cached.
    Tables,
    Photos,
    Videos,
    /// What a model chose to do, which may take several of the other calls.
    Action,
    /// A job for a specialist on a worker.
    Agent,
    /// The user's own files.
    Local,
    /// An earlier mission's report and sources.
    Mission,
}

impl Capability {
    /// Those that leave the machine.
    pub const REMOTE: [Self; 14] = [
        Self::Search,
        Self::Page,
        Self::Robots,
        Self::Retraction,
        Self::Chat,
        Self::Synthesis,
        Self::Trends,
        Self::Domains,
        Self::Statistics,
        Self::Places,
        Self::Offers,
        Self::Tables,
        Self::Photos,
        Self::Videos,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Search => "search",
            Self::Page => "page",
            Self::Robots => "robots",
            Self::Retraction => "retraction",
            Self::Chat => "chat",
            Self::Synthesis => "synthesis",
            Self::Trends => "trends",
            Self::Domains => "domains",
            Self::Statistics => "statistics",
            Self::Places => "places",
            Self::Offers => "offers",
            Self::Tables => "tables",
            Self::Photos => "photos",
            Self::Videos => "videos",
            Self::Action => "action",
            Self::Agent => "agent",
            Self::Local => "local",
            Self::Mission => "mission",
        }
    }
}

/// The user's limits on where and when evidence may come from.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct Filters {
    /// An ISO 3166 country code in upper case.
    pub region: Option<String>,
    pub since: Option<NaiveDate>,
    pub until: Option<NaiveDate>,
    pub include_domains: Vec<String>,
    pub exclude_domains: Vec<String>,
}

impl Filters {
    /// A domain covers its subdomains.
    pub fn admit_url(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default().trim_end_matches('.');
        let covers = |domain: &String| {
            host.strip_suffix(domain.as_str()).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        (self.include_domains.is_empty() || self.include_domains.iter().any(covers))
            && !self.exclude_domains.iter().any(covers)
    }

    /// `published` may be a year or a month. What has no date is admitted.
    pub fn admit_date(&self, published: Option<&str>) -> bool {
        let Some(date) = published else { return true };
        let as_precise = |bound: NaiveDate| bound.to_string().chars().take(date.len()).collect::<String>();
        self.since.is_none_or(|since| *date >= *as_precise(since))
            && self.until.is_none_or(|until| *date <= *as_precise(until))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct SearchQuery {
    /// As a person would type it, for engines that take natural language.
    pub text: String,
    /// The words that matter, for indexes that want every word to match.
    pub keywords: Vec<String>,
    /// The keyword, if any, that only sets this search apart from others on the same topic.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub angle: Option<String>,
    pub lang: Lang,
    pub filters: Filters,
    pub limit: usize,
    /// For providers that only know "the past week" and the like.
    pub today: NaiveDate,
}

/// One search result. Snippets are left out: they are cut off, and so never quoted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Hit {
    pub url: Url,
    pub provider: String,
    pub title: Option<String>,
    pub author: Option<String>,
    pub published: Option<String>,
    pub doi: Option<String>,
    pub retracted: bool,
    pub reading: Reading,
    /// The id under which Europe PMC has a paper's whole text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pmcid: Option<String>,
    /// Where anybody may read the whole of a paper.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub open_copy: Option<Url>,
}

/// Where the text of a [`Hit`] is to be had.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reading {
    Page,
    /// From the page, or failing that from the provider's copy of it.
    PageOr(String),
    /// The provider sent it: a paper's abstract.
    Given(String),
    Wikipedia {
        page_id: u64,
        lang: Lang,
    },
}

/// What the index knows of a question across a whole folder, of which only a few files are read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FolderSearch {
    pub passages: u64,
    /// For each word of the question, the number of passages that hold it.
    pub holding: BTreeMap<String, u64>,
    /// The models whose vectors were searched, if any were.
    pub family: Option<ModelFamily>,
    /// The passages that are nearest to the question in meaning, the nearest first.
    pub similar: Vec<Similar>,
    /// The files that the question names, if the search was kept to those.
    pub named: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Similar {
    pub source: SourceId,
    /// Its number within the source.
    pub passage: usize,
    pub similarity: f32,
}

/// One spelling for the addresses that lead to the same page.
pub fn canonical_url(url: &Url) -> String {
    const TRACKERS: [&str; 7] = ["gclid", "fbclid", "msclkid", "mc_cid", "mc_eid", "igshid", "srsltid"];
    let mut pairs: Vec<_> = url
        .query_pairs()
        .filter(|(name, _)| !name.starts_with("utm_") && !TRACKERS.contains(&name.as_ref()))
        .collect();
    pairs.sort();
    let host = url.host_str().unwrap_or_default().trim_start_matches("www.");
    format!("{host}:{:?}{}?{pairs:?}", url.port(), url.path().trim_end_matches('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> Url {
        text.parse().unwrap()
    }

    #[test]
    fn spellings_of_one_page_share_a_canonical_form() {
        let plain = canonical_url(&url("https://a.example/x?b=1&c=2"));
        assert_eq!(plain, canonical_url(&url("http://www.A.example/x/?c=2&utm_source=n&b=1#top")));
        assert_ne!(plain, canonical_url(&url("https://a.example/x?b=2&c=2")));
    }

    #[test]
    fn a_domain_covers_its_subdomains_only() {
        let filters = Filters { include_domains: vec!["a.example".into()], ..Filters::default() };
        assert!(filters.admit_url(&url("https://news.a.example/")));
        assert!(!filters.admit_url(&url("https://data.example/")));
    }

    #[test]
    fn a_vague_date_is_admitted_if_it_may_be_in_range() {
        let filters = Filters { since: "2024-06-15".parse().ok(), ..Filters::default() };
        let admitted = ["2024", "2024-06", "2024-06-14", "2023"].map(|d| filters.admit_date(Some(d)));
        assert_eq!(admitted, [true, true, false, false]);
    }
}
