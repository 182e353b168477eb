//! The capabilities that only travel needs: places, hotels, restaurants, visas and transit.

mod lodging;
mod photos;
mod places;
mod reservations;
mod transit;
mod visas;

use std::ops::Deref;

pub use visas::VisaTable;

use super::Context;

/// A step's way to the travel services. Its calls take the same path as all others.
#[derive(Clone, Copy)]
pub struct Travel<'a>(&'a Context);

impl Context {
    pub fn travel(&self) -> Travel<'_> {
        Travel(self)
    }
}

impl Deref for Travel<'_> {
    type Target = Context;

    fn deref(&self) -> &Context {
        self.0
    }
}
