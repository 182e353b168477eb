//! A list that may have very many rows, such as the prices in a user's file.

use std::io::{BufReader, BufWriter};
use std::ops::Deref;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A list of up to this many bytes is written as plain JSON, which a person can read.
const MAX_PLAIN_BYTES: u64 = 256 << 10;

/// Clones share the rows. In JSON a long list is one compressed string: tasks, steps and the journal each hold
/// their input as a tree of JSON values, in which a row would take fifty times its size in the user's file.
#[derive(Debug, PartialEq)]
pub struct Bulk<T>(Arc<Vec<T>>);

impl<T: Clone> Bulk<T> {
    /// Copies the rows only if they are shared.
    pub fn into_vec(self) -> Vec<T> {
        Arc::unwrap_or_clone(self.0)
    }
}

impl<T> Clone for Bulk<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Default for Bulk<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Bulk<T> {
    fn from(rows: Vec<T>) -> Self {
        Self(Arc::new(rows))
    }
}

impl<T> Deref for Bulk<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T: Serialize> Bulk<T> {
    /// `None` if the list is short enough to be written plainly.
    fn compressed(&self) -> std::io::Result<Option<Vec<u8>>> {
        let mut writer = BufWriter::new(DeflateEncoder::new(Vec::new(), Compression::fast()));
        serde_json::to_writer(&mut writer, &*self.0)?;
        let mut encoder = writer.into_inner()?;
        encoder.try_finish()?;
        if encoder.total_in() <= MAX_PLAIN_BYTES {
            return Ok(None);
        }
        encoder.finish().map(Some)
    }
}

impl<T: Serialize> Serialize for Bulk<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.compressed().map_err(serde::ser::Error::custom)? {
            Some(bytes) => serializer.serialize_str(&BASE64_STANDARD.encode(bytes)),
            None => self.0.serialize(serializer),
        }
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Bulk<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Stored<T> {
            Compressed(String),
            Plain(Vec<T>),
        }
        match Stored::<T>::deserialize(deserializer)? {
            Stored::Plain(rows) => Ok(rows.into()),
            Stored::Compressed(text) => {
                let bytes = BASE64_STANDARD.decode(text).map_err(serde::de::Error::custom)?;
                let rows: Vec<T> =
                    serde_json::from_reader(BufReader::new(DeflateDecoder::new(bytes.as_slice())))
                        .map_err(serde::de::Error::custom)?;
                Ok(rows.into())
            }
        }
    }
}

#[test]
fn a_short_list_stays_plain_and_a_long_one_comes_back_whole() {
    assert_eq!(serde_json::json!(Bulk::from(vec![1, 2])), serde_json::json!([1, 2]));
    for count in [0, 2, 100_000] {
        let rows = Bulk::from((0..count).collect::<Vec<u32>>());
        let stored = serde_json::json!(rows);
        assert_eq!(stored.is_string(), count > 2);
        assert_eq!(serde_json::from_value::<Bulk<u32>>(stored).unwrap(), rows);
    }
}
