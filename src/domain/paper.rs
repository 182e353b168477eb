//! Which paper an address leads to.

use percent_encoding::percent_decode_str;
use url::Url;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PaperId {
    PubMed(u64),
    Pmc(u64),
    /// Bare and in lower case.
    Doi(String),
}

impl std::fmt::Display for PaperId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::PubMed(number) => write!(f, "PMID {number}"),
            Self::Pmc(number) => write!(f, "PMC{number}"),
            Self::Doi(doi) => write!(f, "doi:{doi}"),
        }
    }
}

impl PaperId {
    /// Many publishers have the DOI in the path, as `doi.org` does.
    pub fn in_address(url: &Url) -> Option<Self> {
        let path = percent_decode_str(url.path()).decode_utf8_lossy().to_lowercase();
        let segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        let host = url.host_str()?;
        if host == "pubmed.ncbi.nlm.nih.gov" {
            return segments.first()?.parse().ok().map(Self::PubMed);
        }
        if host.ends_with(".ncbi.nlm.nih.gov") {
            return segments
                .iter()
                .find_map(|segment| segment.strip_prefix("pmc")?.parse().ok())
                .map(Self::Pmc);
        }
        let is_prefix = |segment: &&str| {
            segment.strip_prefix("10.").is_some_and(|code| code.len() >= 4 && code.parse::<u32>().is_ok())
        };
        let mut doi = &segments[segments.iter().position(is_prefix)?..];
        if let [before @ .., "full" | "abstract" | "pdf" | "meta"] = doi {
            doi = before;
        }
        (doi.len() > 1).then(|| Self::Doi(doi.join("/").trim_end_matches(".pdf").to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_paper_is_told_from_its_address() {
        let doi = |doi: &str| Some(PaperId::Doi(doi.to_owned()));
        let cases = [
            ("https://pubmed.ncbi.nlm.nih.gov/123/", Some(PaperId::PubMed(123))),
            ("https://pmc.ncbi.nlm.nih.gov/articles/PMC45/", Some(PaperId::Pmc(45))),
            ("https://doi.org/10.5555/AB%2Fc", doi("10.5555/ab/c")),
            ("https://press.example/content/pdf/10.5555/s1-2.pdf", doi("10.5555/s1-2")),
            ("https://press.example/articles/10.5555/x.1/full", doi("10.5555/x.1")),
            ("https://pubmed.ncbi.nlm.nih.gov/?term=x", None),
            ("https://docs.example/10.2/install", None),
            ("https://press.example/10.5555/", None),
        ];
        for (address, paper) in cases {
            assert_eq!(PaperId::in_address(&address.parse().unwrap()), paper, "{address}");
        }
    }
}
