//! Chooses the blocks that are a page's main text.
//!
//! Regions that are labelled as furniture (menus, adverts, sidebars and the like) are dropped first. Then the
//! search narrows from the whole page to the smallest region that still holds most of the prose. Last, lists of
//! links and stray lines are dropped.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::flatten::{Block, Page};
use super::labels::Label;
use crate::domain::PartKind;
use crate::read::typography::ends_in_punctuation;

/// Whatever holds more of the prose than this is not furniture, whatever it is called.
const MAX_FURNITURE_SHARE: f64 = 0.6;
/// A region that is marked as the article, or has the headline, is believed only if it holds this share of the prose.
const MIN_ARTICLE_SHARE: f64 = 0.3;
/// With less prose than this beside them, comments are a discussion, and the point of the page.
const MIN_ARTICLE_WEIGHT: f64 = 300.0;
/// This much prose right beside a region belongs with it, as an introduction does with its list.
const MIN_INTRODUCTION_WEIGHT: f64 = 150.0;
/// A manual's page has a header, a footer and contents; a site's has many more kinds of furniture.
const MAX_BARE_FURNITURE_KINDS: usize = 3;

pub(super) fn main_text(page: &Page) -> Vec<&Block> {
    let dropped = furniture(page);
    let kept_in = |region: usize| -> Vec<&Block> {
        let blocks = &page.blocks[page.regions[region].blocks.clone()];
        blocks.iter().filter(|block| !dropped[block.region]).collect()
    };
    let everything = kept_in(0);
    if is_bare_document(page, &everything) {
        return everything;
    }
    let prose = Sums::of(page.blocks.iter().enumerate().map(|(index, block)| {
        if dropped[block.region] {
            0.0
        } else if is_teaser(&page.blocks, index) {
            prose_weight(block) * 0.2
        } else {
            prose_weight(block)
        }
    }));
    let kept = kept_in(with_sibling_sections(page, &prose, narrow(page, &prose)));
    let tidied = tidy(&kept);
    // Where tidying takes much of the text, the page is a list, and its lines are its content.
    if total_width(&tidied) * 10 < total_width(&kept) * 6 { kept } else { tidied }
}

fn total_width(blocks: &[&Block]) -> usize {
    blocks.iter().map(|block| block.width).sum()
}

/// Whether the page is a document with hardly any site around it, and so is read whole.
fn is_bare_document(page: &Page, kept: &[&Block]) -> bool {
    let mut kinds = HashSet::new();
    for region in &page.regions {
        match region.label {
            Label::Furniture(word) => drop(kinds.insert(word)),
            Label::Main | Label::Body | Label::Comments | Label::Notice => return false,
            Label::None | Label::References | Label::Footnotes => {}
        }
    }
    // Menus that carry no label still show as links at the very top or as a mass of them.
    let opens_with_menu = kept.iter().take(5).filter(|block| is_link(block)).count() > 1;
    let links: usize = kept.iter().filter(|block| is_link(block)).map(|block| block.width).sum();
    kinds.len() <= MAX_BARE_FURNITURE_KINDS && !opens_with_menu && links * 10 <= total_width(kept)
}

/// How much a block speaks for its region being the main text.
fn prose_weight(block: &Block) -> f64 {
    let factor = match block.kind {
        _ if is_link(block) => 0.0,
        PartKind::Code | PartKind::TableRow => 0.7,
        PartKind::Heading | PartKind::Apparatus | PartKind::Note => 0.3,
        _ if is_prose(block) => 1.0,
        _ => 0.5,
    };
    (block.width - block.linked) as f64 * factor
}

fn is_link(block: &Block) -> bool {
    let is_sentence = block.width - block.linked > 20 && ends_in_punctuation(&block.text);
    block.linked * 10 > block.width * 7 && !is_sentence
}

fn is_prose(block: &Block) -> bool {
    let is_long = block.width >= 100 || (block.width >= 30 && ends_in_punctuation(&block.text));
    is_long && block.kind != PartKind::Heading && !is_link(block)
}

/// A lone paragraph under a linked headline, or a cut-off one, advertises another page.
fn is_teaser(blocks: &[Block], index: usize) -> bool {
    let text = blocks[index].text.trim_end_matches(']');
    let mut above = blocks[..index].iter().rev().take(3).take_while(|block| !is_prose(block));
    let is_lone = !blocks.get(index + 1).is_some_and(is_prose);
    let is_cut_off = text.ends_with('…') || text.ends_with("...");
    is_cut_off || (is_lone && above.any(|block| is_link(block) && block.width >= 25))
}

/// A value for each block, which can be summed over any range at once.
struct Sums(Vec<f64>);

impl Sums {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        let running = values.scan(0.0, |total, value| {
            *total += value;
            Some(*total)
        });
        Self(std::iter::once(0.0).chain(running).collect())
    }

    fn of_prose_outside(page: &Page, excluded: &[bool]) -> Self {
        let weight = |block: &Block| if excluded[block.region] { 0.0 } else { prose_weight(block) };
        Self::of(page.blocks.iter().map(weight))
    }

    fn over(&self, blocks: &Range<usize>) -> f64 {
        self.0[blocks.end] - self.0[blocks.start]
    }

    fn total(&self) -> f64 {
        self.0.last().copied().unwrap_or(0.0)
    }
}

/// For each region, whether it lies in furniture or among readers' comments.
fn furniture(page: &Page) -> Vec<bool> {
    let wraps_article = wrappers(page);
    let in_comments =
        inside(page, |index| page.regions[index].label == Label::Comments && !wraps_article[index]);
    let is_notice = |index: usize| page.regions[index].label == Label::Notice && !wraps_article[index];
    let article = Sums::of_prose_outside(page, &inside(page, |index| in_comments[index] || is_notice(index)));
    let limit = (article.total() * MAX_FURNITURE_SHARE).max(1.0);
    let word_of = |index: usize| match page.regions[index].label {
        Label::Furniture(word)
            if !wraps_article[index] && article.over(&page.regions[index].blocks) < limit =>
        {
            Some(word)
        }
        _ => None,
    };
    // A class word such as "widget" that would remove most of the prose means something else on this site.
    let mut removals: HashMap<&str, (usize, f64)> = HashMap::new();
    for (index, region) in page.regions.iter().enumerate() {
        if let Some(word) = word_of(index) {
            let (counted_to, weight) = removals.entry(word).or_default();
            if region.blocks.start >= *counted_to {
                *counted_to = region.blocks.end;
                *weight += article.over(&region.blocks);
            }
        }
    }
    let is_trusted = |word| removals.get(word).is_some_and(|&(_, weight)| weight < limit);
    let in_furniture = inside(page, |index| is_notice(index) || word_of(index).is_some_and(is_trusted));
    let in_either = inside(page, |index| in_comments[index] || in_furniture[index]);
    let is_discussion = Sums::of_prose_outside(page, &in_either).total() < MIN_ARTICLE_WEIGHT;
    if is_discussion { in_furniture } else { in_either }
}

/// For each region, whether it holds the article: a "layout-sidebar" is then not a sidebar.
fn wrappers(page: &Page) -> Vec<bool> {
    let prose = Sums::of(page.blocks.iter().map(prose_weight));
    let headlines = Sums::of(page.blocks.iter().map(|block| f64::from(block.is_h1)));
    let mut wraps = vec![false; page.regions.len()];
    for (index, region) in page.regions.iter().enumerate().rev() {
        let is_large = prose.over(&region.blocks) >= prose.total() * MIN_ARTICLE_SHARE;
        let claims_article =
            matches!(region.label, Label::Body | Label::Main) || headlines.over(&region.blocks) > 0.0;
        wraps[index] |= is_large && claims_article;
        wraps[region.parent] |= wraps[index];
    }
    wraps
}

/// For each region, whether it or one around it passes the test.
fn inside(page: &Page, test: impl Fn(usize) -> bool) -> Vec<bool> {
    let mut inside = vec![false; page.regions.len()];
    for (index, region) in page.regions.iter().enumerate().skip(1) {
        inside[index] = inside[region.parent] || test(index);
    }
    inside
}

/// Steps into any region that holds most of the prose of the last one stepped into.
fn narrow(page: &Page, prose: &Sums) -> usize {
    let mut root = 0;
    for (index, region) in page.regions.iter().enumerate().skip(1) {
        let around = &page.regions[root].blocks;
        let is_within = around.start <= region.blocks.start && region.blocks.end <= around.end;
        let share_needed = match region.label {
            Label::Body => 0.5,
            Label::Main => 0.55,
            _ => 0.72,
        };
        if is_within
            && (region.blocks.len() > 1 || region.label == Label::Body)
            && prose.over(&region.blocks) > prose.over(around) * share_needed
            && (region.label != Label::None || !has_introduction(page, prose, index))
        {
            root = index;
        }
    }
    root
}

/// A manual's page may have one subsection that dwarfs the others. So while the region is a subsection, and the
/// one around it is a section with a higher heading and more prose, that one is taken.
fn with_sibling_sections(page: &Page, prose: &Sums, mut root: usize) -> usize {
    let opening_level = |region: usize| {
        let first = page.blocks.get(page.regions[region].blocks.start)?;
        first.rank.filter(|_| first.kind == PartKind::Heading && !is_link(first))
    };
    let mut around = root;
    // The outermost region is the whole page, with whatever a site puts round its text.
    while page.regions[around].parent != 0 && page.regions[around].label == Label::None {
        around = page.regions[around].parent;
        let Some(outer) = opening_level(around) else { continue };
        let more_prose = prose.over(&page.regions[around].blocks) - prose.over(&page.regions[root].blocks);
        if opening_level(root).is_some_and(|inner| inner > outer) && more_prose >= MIN_INTRODUCTION_WEIGHT {
            root = around;
        }
    }
    root
}

/// Whether paragraphs of prose are the region's own siblings.
fn has_introduction(page: &Page, prose: &Sums, index: usize) -> bool {
    let region = &page.regions[index];
    let around = &page.regions[region.parent].blocks;
    let beside = (around.start..region.blocks.start).chain(region.blocks.end..around.end);
    let siblings = beside.filter(|&position| {
        let block = &page.blocks[position];
        let own = &page.regions[block.region];
        let is_sibling =
            block.region == region.parent || (own.parent == region.parent && own.blocks.len() == 1);
        is_sibling && is_prose(block)
    });
    siblings.map(|position| prose.over(&(position..position + 1))).sum::<f64>() >= MIN_INTRODUCTION_WEIGHT
}

/// Drops lists of links, and the short lines before the first content and after the last.
fn tidy<'a>(blocks: &[&'a Block]) -> Vec<&'a Block> {
    use PartKind::{Apparatus, Code, Heading, Item, Note, Paragraph, TableHead, TableRow, Term};
    let is_content = |block: &&Block| {
        is_prose(block) || (matches!(block.kind, Code | TableRow | TableHead | Term) && !is_link(block))
    };
    let first = blocks.iter().position(is_content).unwrap_or(0);
    let last = blocks.iter().rposition(is_content).unwrap_or(blocks.len());
    let is_kept = |&(index, block): &(usize, &&Block)| match block.kind {
        Code | TableHead | TableRow | Note | Apparatus => true,
        Heading | Term if is_link(block) => blocks.get(index + 1).is_some_and(is_content),
        _ if is_link(block) => false,
        Paragraph | Item if index < first => block.width >= 30 || ends_in_punctuation(&block.text),
        Paragraph | Heading => index <= last,
        Item | Term => true,
    };
    blocks.iter().enumerate().filter(is_kept).map(|(_, &block)| block).collect()
}

#[cfg(test)]
mod tests {
    use super::super::read;

    /// Synthetic paragraphs, each long enough to be prose.
    fn prose(subject: &str, count: usize) -> String {
        format!("<p>The {subject} was the talk of the town for most of that year, and of the next.</p>")
            .repeat(count)
    }

    #[test]
    fn an_article_is_read_without_its_site_or_its_longer_comments() {
        let (story, advert, replies) = (prose("bridge", 6), prose("advert", 1), prose("reply", 20));
        let text = read(&format!(
            "<ul><li><a href=/>Home</a><li><a href=/n>News</a></ul><div>{advert}</div>
            <div class=layout-sidebar><article>{story}<div class=shareBar>Share it</div></article></div>
            <div id=comments>{replies}</div>"
        ))
        .text;
        assert_eq!(text.matches("bridge").count(), 6);
        assert_eq!(text.lines().filter(|line| !line.is_empty()).count(), 6);
    }

    #[test]
    fn a_long_cookie_notice_is_not_the_article() {
        let page = format!("<p>It is long.</p><div id=consent-box>{}</div>", prose("cookie", 9));
        assert_eq!(read(&page).text, "It is long.");
    }

    #[test]
    fn a_discussion_is_read() {
        let page = format!("<h1>Tolls?</h1><div class=comment>{}</div>", prose("reply", 3));
        assert_eq!(read(&page).text.matches("reply").count(), 3);
    }

    #[test]
    fn a_name_that_covers_most_of_the_prose_is_not_believed() {
        let page = format!("<div class=text-widget>{}</div>", prose("bridge", 1)).repeat(4);
        assert_eq!(read(&page).text.matches("bridge").count(), 4);
    }
}
