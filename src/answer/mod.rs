//! From ranked passages and sentences to claims that stand on their own, and to what each source answers. Pure.

mod cause;
mod cues;
mod fact;
mod opinions;
mod passage;
mod pick;
mod prices;
mod stance;

pub use cues::Cues;
pub use fact::Answer;
pub use opinions::{Aspect, Polarity, sentiment};
pub use pick::Picker;
pub use prices::prices;
