//! Sums in one currency, at rates that are cited.

use std::collections::BTreeSet;

use rust_decimal::Decimal;

use super::Words;
use crate::domain::{Gap, Quote, Rates};
use crate::gateway::{Context, Tabled};

/// Converts sums at one day's rates, and cites them.
pub struct Converter {
    to: String,
    table: Option<Tabled<Rates>>,
}

impl Converter {
    /// No service is asked unless some sum is in another currency.
    pub async fn new<'a>(
        context: &Context,
        to: &'a str,
        from: impl Iterator<Item = &'a str>,
        gaps: &mut Vec<Gap>,
    ) -> Self {
        let all: Vec<&str> = from.chain([to]).collect::<BTreeSet<_>>().into_iter().collect();
        let mut table = None;
        if all.len() > 1 {
            match context.travel().rates(&all).await {
                Ok(rates) => table = Some(rates),
                Err(failure) => gaps.push(failure.about("Exchange rates, from the ECB or Frankfurter")),
            }
        }
        Self { to: to.to_owned(), table }
    }

    pub fn convert(&self, amount: Decimal, from: &str) -> Option<Decimal> {
        if from == self.to {
            Some(amount)
        } else {
            self.table.as_ref()?.value.convert(amount, from, &self.to)
        }
    }

    pub fn quotes(&self, from: &str) -> Vec<Quote> {
        if from == self.to {
            return Vec::new();
        }
        let row = |currency: &str| {
            let table = self.table.as_ref()?;
            table
                .value
                .per_euro
                .keys()
                .position(|known| known == currency)
                .and_then(|row| table.rows(row..row + 1))
        };
        [from, &self.to].into_iter().filter_map(row).collect()
    }

    pub fn note(&self, words: Words) -> Option<String> {
        let table = self.table.as_ref()?.source.as_ref()?.title();
        Some(words.say("converted", &[("currency", &self.to), ("table", &table)]))
    }

    pub fn source(self) -> Option<std::sync::Arc<crate::domain::Source>> {
        self.table?.source
    }
}
