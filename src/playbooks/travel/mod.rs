//! Hotels and trips, and the specialists for dining, visas and transit.

mod currency;
pub(super) mod dining;
pub mod hotels;
pub(super) mod transit;
pub mod trip;
mod venues;
pub(super) mod visas;

pub use venues::{Names, locate};
