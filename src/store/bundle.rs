//! A report and its snapshots in one ZIP archive, which can be verified on another machine.

use std::fs::File;
use std::io::{Cursor, Read, Write};
use std::path::Path;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::StoreError;
use crate::domain::{Report, Source};

const VERSION: u32 = 1;
const MANIFEST: &str = "corrobora-bundle.json";
/// The most that a bundle may unpack to.
const MAX_BYTES: u64 = 512 << 20;

#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u32,
}

/// `renderings` are further files for people to read, by name.
pub fn pack(
    report: &Report,
    sources: &[Arc<Source>],
    renderings: &[(&str, String)],
) -> std::io::Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, content: &[u8]| {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(content)
    };
    add(MANIFEST, &serde_json::to_vec(&Manifest { version: VERSION })?)?;
    add("report.json", &serde_json::to_vec_pretty(report)?)?;
    for (name, content) in renderings {
        add(name, content.as_bytes())?;
    }
    for source in sources {
        add(&format!("sources/{}.json", source.id()), &serde_json::to_vec(&source.without_text())?)?;
        add(&format!("sources/{}.txt", source.id()), source.text().as_bytes())?;
    }
    Ok(archive.finish()?.into_inner())
}

/// Whether the file is a bundle, whole or not. Its manifest is its first entry.
pub fn is_bundle(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK") && bytes.windows(MANIFEST.len()).take(64).any(|name| name == MANIFEST.as_bytes())
}

/// Nothing is written to disk. A source that is missing or damaged is left out, for `verify` to name.
pub fn unpack(path: &Path) -> Result<(Report, Vec<Arc<Source>>), StoreError> {
    let unusable = |problem: String| StoreError::Bundle { path: path.to_owned(), problem };
    let file = File::open(path).map_err(|error| unusable(error.to_string()))?;
    let archive = ZipArchive::new(file).map_err(|_| unusable("it is not a whole ZIP archive".to_owned()))?;
    let mut bundle = Unpacker { archive, allowance: MAX_BYTES };
    let Manifest { version } = bundle.json(MANIFEST).map_err(unusable)?;
    if version > VERSION {
        return Err(StoreError::Newer { path: path.to_owned(), found: version, known: VERSION });
    }
    let report: Report = bundle.json("report.json").map_err(unusable)?;
    let sources = report.sources.iter().filter_map(|entry| {
        let bare: Source = bundle.json(&format!("sources/{}.json", entry.id)).ok()?;
        let text = bundle.text(&format!("sources/{}.txt", entry.id)).ok()?;
        Some(Arc::new(bare.with_text(text, entry.retrieved_at)))
    });
    let sources = sources.collect();
    if bundle.allowance == 0 {
        return Err(unusable(too_large()));
    }
    Ok((report, sources))
}

fn too_large() -> String {
    format!("it unpacks to more than {} MB", MAX_BYTES >> 20)
}

struct Unpacker {
    archive: ZipArchive<File>,
    allowance: u64,
}

impl Unpacker {
    fn text(&mut self, name: &str) -> Result<String, String> {
        let entry = self.archive.by_name(name).map_err(|_| format!("it has no {name}"))?;
        // The size that it declares may be a lie, so what comes out is counted too.
        if entry.size() >= self.allowance {
            self.allowance = 0;
        }
        let mut bytes = Vec::new();
        let read = entry.take(self.allowance).read_to_end(&mut bytes);
        self.allowance -= bytes.len() as u64;
        read.map_err(|error| format!("{name} is damaged ({error})"))?;
        if self.allowance == 0 {
            return Err(too_large());
        }
        String::from_utf8(bytes).map_err(|_| format!("{name} is not UTF-8"))
    }

    fn json<T: DeserializeOwned>(&mut self, name: &str) -> Result<T, String> {
        serde_json::from_str(&self.text(name)?).map_err(|error| format!("{name} is damaged ({error})"))
    }
}
