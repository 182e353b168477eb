//! The vocabulary that every other module shares.
//!
//! A **mission** answers one question. It stores what it reads as [`Source`]s, cuts [`Quote`]s from
//! them, and states [`Claim`]s that rest on those quotes. The claims make a [`Report`]. Whatever
//! could not be had is a [`Failure`], and reaches the report as a [`Gap`].

mod agent;
pub mod brief;
mod bulk;
mod charset;
mod chat;
mod claim;
mod conversation;
mod date;
mod document;
mod embedding;
mod event;
mod failure;
mod industry;
mod lang;
mod listing;
mod locator;
mod market;
mod mission;
mod money;
mod names;
mod paper;
mod phrases;
mod place;
mod report;
mod search;
mod source;
mod spend;
mod travel;
mod wording;
mod zone;

pub use agent::{AgentCard, Cost, Findings, JobResult, Order, PROTOCOL, Snapshot};
pub use brief::{Brief, BriefPart};
pub use bulk::Bulk;
pub use charset::{decode_declared, decode_text, decode_typed, unix_newlines};
pub use chat::{BYTES_A_TOKEN, Completion, Ending, Prompt, schema};
pub use claim::{Claim, Judge, Verdict};
pub use conversation::Conversation;
pub use date::{DateError, PartialDate};
pub use document::{CELL_SEPARATOR, Document, Format, Link, LinkTarget, Part, PartKind};
pub use embedding::{Embedding, ModelFamily};
pub use event::{Event, EventKind, StepStatus};
pub use failure::{CallStatus, Cause, Failure, Gap, Outcome, Trouble};
pub use industry::Industry;
pub use lang::Lang;
pub use listing::{Listing, Locality, Offer, Point, PriceSeen, Rating, Review, Sighting, Stay};
pub use locator::{Location, Locator};
pub use market::{Amount, DomainStatus, Measure, Registration, Statistic, Trend};
pub use mission::{MissionId, State};
pub use money::{Money, Rates, currency_code, decimal, is_a_price, known_currency, median};
pub use names::{cell, did_you_mean, folded, near_miss, path_text, sha256_hex, shorten, slug};
pub use paper::PaperId;
pub use phrases::{Phrases, fill};
pub use place::Place;
pub use report::{
    Bar, Block, Cell, Chart, Conflict, ConflictKind, Figure, Image, Report, ReportStatus, Section,
    SectionKind, Series, SourceEntry,
};
pub use search::{Capability, Filters, FolderSearch, Hit, Reading, SearchQuery, Similar, canonical_url};
pub use source::{Origin, Quote, QuotePartKind, Source, SourceId};
pub use spend::{Caps, Spend, Usd};
pub use travel::{Board, Departure, Entry, Leg, Timetable, Waypoint};
pub use wording::{Wording, grouped};
pub use zone::Zone;
