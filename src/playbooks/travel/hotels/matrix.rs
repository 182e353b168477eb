//! The table of hotels against sellers.

use std::collections::BTreeSet;

use super::pricing::Price;
use crate::domain::{Block, Cell, Claim, Section, SectionKind};
use crate::playbooks::travel::Words;

/// More columns than this cannot be read. The JSON has every seller.
const MOST_SELLERS: usize = 3;

/// Hotels by sellers. Each one's lowest price comes first, so that a phone shows it.
pub fn matrix(rows: &[(&str, &[Price])], words: Words) -> Option<Section> {
    let worth = |seller: &str| {
        let places =
            rows.iter().filter_map(|(_, prices)| prices.iter().position(|price| price.provider == seller));
        std::cmp::Reverse(places.map(|place| if place == 0 { 3 } else { 1 }).sum::<usize>())
    };
    let mut sellers: Vec<&str> = rows
        .iter()
        .flat_map(|(_, prices)| *prices)
        .map(|price| price.provider.as_str())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    sellers.sort_by_cached_key(|seller| worth(seller));
    sellers.truncate(if sellers.len() > 1 { MOST_SELLERS } else { 0 });
    let mut section = Section::new(SectionKind::Topic, words.text("by_seller"));
    let mut cell = |claim: Option<Claim>| {
        claim.map_or(Cell::Text("–".to_owned()), |claim| Cell::Claims(section.add([claim])))
    };
    let short = |price: &Price| {
        let sum = words.money(price.stay, &price.currency);
        let text = match price.tax_included {
            Some(true) => words.say("with_tax", &[("price", &sum)]),
            Some(false) => words.say("before_tax", &[("price", &sum)]),
            None => sum,
        };
        Claim { text, ..price.claim.clone() }
    };
    let rows: Vec<Vec<Cell>> = rows
        .iter()
        .filter(|(_, prices)| !prices.is_empty())
        .map(|(name, prices)| {
            let lowest = Claim { context: Some(prices[0].provider.clone()), ..prices[0].claim.clone() };
            let own =
                sellers.iter().map(|seller| prices.iter().find(|price| price.provider == *seller).map(short));
            std::iter::once(Cell::Text((*name).to_owned()))
                .chain([Some(lowest)].into_iter().chain(own).map(&mut cell))
                .collect()
        })
        .collect();
    let head = ["hotel", "lowest"]
        .map(|key| words.text(key))
        .into_iter()
        .chain(sellers.iter().map(|seller| words.say("seller_stay", &[("seller", seller)])))
        .collect();
    (!rows.is_empty()).then(|| Section { blocks: vec![Block::Table { head, rows }], ..section })
}
