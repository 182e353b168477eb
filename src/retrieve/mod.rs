//! From a question and its sources to the passages and sentences that bear on it. Pure.

pub mod copies;
pub mod corpus;
pub mod cutting;
pub mod hop;
pub mod lookup;
pub mod question;
pub mod rank;
pub mod rerank;
pub mod standalone;

pub use copies::{Terms, originals};
pub use corpus::Corpus;
pub use lookup::{Lookup, index_terms, spellings};
pub use question::Question;
pub use rank::{Candidate, Ranked};
