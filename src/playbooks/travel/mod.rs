//! Hotels and trips, and the specialists for dining, visas and transit.

mod currency;
pub(super) mod dining;
pub mod hotels;
mod total;
pub(super) mod transit;
pub mod trip;
mod venues;
pub(super) mod visas;
mod ways;
pub(super) mod words;

pub use venues::{Names, locate, plain_name};
pub use ways::Arrival;
pub use words::Words;
