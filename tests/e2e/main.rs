//! Tests that run the binary as a user would, against servers on loopback that they start.
//!
//! Every document and page in them is synthetic, and its facts are invented.

#![cfg(unix)]

mod across_missions;
mod answers;
mod auditing;
mod collections;
mod command_line;
mod counterparts;
mod crashes;
mod default_mode;
mod doctor;
mod documents;
#[cfg(feature = "neural")]
mod downloading;
mod evidence;
mod fetching;
mod hotel_choices;
mod hotels;
mod interface;
mod keyless;
mod layers;
mod lead;
mod lifecycle;
mod mail;
mod manual;
mod market;
mod model_servers;
mod nothing_lost;
mod own_tables;
mod privacy;
mod releases;
mod removing;
mod research;
mod retrieval;
mod searching;
mod serving;
mod settings_files;
mod support;
mod trips;
mod tuning;
mod user_files;
mod walls;
mod workers;
mod writing;
