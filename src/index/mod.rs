//! The user's folders as something to search: which files they hold, and which passages match a question.
//!
//! The tables are the store's. The gateway decides when files are read and passages embedded.

mod search;
mod vectors;
mod walk;

pub use search::{IndexedFile, KeywordHits, best_files, keyword_hits};
pub use vectors::{embed_passages, unembedded};
pub use walk::{FoundFile, Listing, inaccessible, walk};
