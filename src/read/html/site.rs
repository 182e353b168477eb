//! Which site or manual a saved page belongs to.

use dom_query::NodeRef;
use url::Url;

use super::attribute;

/// A page counts as part of a manual only if it has at least this many links to the files around it.
const LEAST_LINKS: usize = 2;

/// The host that the page names as its own. Or, if it links to the files around it, the way up to their top folder,
/// such as `./` or `../`.
pub(super) fn site_of(root: NodeRef<'_>) -> Option<String> {
    let mut levels_up = Vec::new();
    for node in root.descendants_it().filter(|node| node.has_name("a") || node.has_name("link")) {
        let target = attribute(node, "href");
        if attribute(node, "rel") == "canonical"
            && let Some(host) = Url::parse(&target).ok().as_ref().and_then(Url::domain)
        {
            return Some(host.trim_start_matches("www.").to_owned());
        }
        let path = target.split(['#', '?']).next().unwrap_or_default();
        if (path.ends_with(".html") || path.ends_with(".htm"))
            && !path.starts_with('/')
            && !path.contains(':')
        {
            levels_up.push(path.split('/').take_while(|step| *step == "..").count());
        }
    }
    if levels_up.len() < LEAST_LINKS {
        return None;
    }
    match levels_up.iter().max()? {
        0 => Some("./".to_owned()),
        levels => Some("../".repeat(*levels)),
    }
}
