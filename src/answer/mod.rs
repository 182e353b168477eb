//! From ranked passages and sentences to claims that stand on their own. Each kind of answer has a file. Pure.

mod cause;
mod cues;
pub mod definition;
pub mod digest;
mod fact;
pub mod list;
mod near_miss;
mod opinions;
pub mod passage;
mod pick;
pub mod section;
mod stance;
pub mod table;
pub mod themes;
pub mod verdict;

pub use cues::Cues;
pub use fact::Answer;
pub use opinions::{Aspect, Polarity, sentiment};
pub use pick::Picker;
