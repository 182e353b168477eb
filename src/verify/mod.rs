//! From a claim and its source to a verdict. Pure.

mod accept;
mod citations;
mod claim;
mod compare;

mod prose;
mod quotes;
pub mod second_opinion;
mod statement;

pub use accept::{accept, conforms};
pub use citations::{Citing, NoClaim, Passage, Reference, citing};
pub use claim::{Cited, Place, Support, model_reads, verify, verify_against};
pub use compare::{Comparison, Label, compare};

pub use prose::{Marked, has_own_link, sentences_with_marks, with_double_quotes, without_labels};
pub use quotes::recheck;
