//! The only code that opens a socket or starts a process.

mod address;
mod client;
mod message;
pub mod ocr;
pub mod parser;
pub mod program;
pub mod queue;
#[cfg_attr(not(feature = "redis"), path = "no_redis.rs")]
mod redis;
mod resolver;
pub mod smtp;
mod tesseract;

pub use address::{Reach, is_loopback};
pub use client::Client;
#[cfg(feature = "neural")]
pub use client::Incoming;
pub use message::{Body, Request, Response};
