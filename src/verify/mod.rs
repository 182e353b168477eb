//! From a claim and its source to a verdict. Pure.

mod accept;
mod citations;
mod claim;
mod compare;
mod markdown;
mod prose;
mod quotes;
mod statement;

pub use accept::{accept, conforms};
pub use citations::{Citing, Passage, Reference, citing};
pub use claim::{Cited, Support, verify};
pub use compare::{Comparison, Label, compare};
pub use markdown::as_markdown;
pub use prose::{
    Marked, has_own_link, plain_sentence, sentences_with_marks, with_double_quotes, without_labels,
};
pub use quotes::recheck;
