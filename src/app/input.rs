//! Files that the user hands to a command, read however they were saved.

use std::io::Read;
use std::path::Path;

use super::AppError;
use crate::domain::decode_typed;

const LARGEST_FILE: u64 = 100 << 20;

/// The text of `file`, or of standard input for `-`, in whatever encoding it was saved.
pub fn read(file: &Path) -> Result<String, AppError> {
    text(&file.display().to_string(), &bytes(file)?)
}

pub(super) fn text(name: &str, bytes: &[u8]) -> Result<String, AppError> {
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"%PDF") {
        return Err(AppError::Usage(format!("{name} is not a text file. Save it as plain text")));
    }
    decode_typed(bytes).map_err(|problem| AppError::Usage(format!("{name} {problem}")))
}

pub fn bytes(file: &Path) -> Result<Vec<u8>, AppError> {
    let mut bytes = Vec::new();
    let read = match file.as_os_str() == "-" {
        true => std::io::stdin().take(LARGEST_FILE + 1).read_to_end(&mut bytes),
        false => {
            std::fs::File::open(file).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
        }
    };
    let problem = match read {
        Err(error) => format!("cannot be read: {error}. Check the path"),
        Ok(length) if length as u64 > LARGEST_FILE => {
            format!("is larger than {} MB. Split it", LARGEST_FILE >> 20)
        }
        Ok(_) => return Ok(bytes),
    };
    Err(AppError::Usage(format!("{} {problem}", file.display())))
}
