//! Columns whose large values are compressed. A small one stays text, so that it can be read with any SQL tool.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use rusqlite::Row;
use rusqlite::types::{Type, Value, ValueRef};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Sql;

const MAX_PLAIN_BYTES: usize = 128 << 10;
/// Higher levels take twice the time to save another tenth.
const LEVEL: u32 = 3;

pub(super) fn pack(text: &str) -> Sql<Value> {
    if text.len() <= MAX_PLAIN_BYTES {
        return Ok(Value::Text(text.to_owned()));
    }
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(LEVEL));
    let packed = encoder.write_all(text.as_bytes()).and_then(|()| encoder.finish());
    packed.map(Value::Blob).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

pub(super) fn pack_json(value: &impl Serialize) -> Sql<Value> {
    pack(
        &serde_json::to_string(value)
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?,
    )
}

pub(super) fn unpack(row: &Row<'_>, column: usize) -> Sql<String> {
    let ValueRef::Blob(bytes) = row.get_ref(column)? else { return row.get(column) };
    let mut text = String::new();
    DeflateDecoder::new(bytes)
        .read_to_string(&mut text)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, Type::Blob, error.into()))?;
    Ok(text)
}

pub(super) fn unpack_json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> Sql<T> {
    serde_json::from_str(&unpack(row, column)?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}
