//! Words, sentences, languages and quantities, and what the rules may ask of a local model. Pure.

pub mod addresses;
pub mod language;
pub mod lexicon;
pub mod quantity;
pub mod scorers;
pub mod sentences;
pub mod words;

pub use language::detect as language_of;
#[cfg(fuzzing)]
pub use quantity::quantities;
pub use scorers::{Inference, Need, Scorer};
#[cfg(feature = "neural")]
pub use scorers::{Judgement, Span};
pub use sentences::split as sentences;
