//! Tells a file's type from its bytes. `syntax` goes on to tell the kinds of text apart.

use std::io::Cursor;

use infer::MatcherType;

use super::{Hint, ReadError};

/// How far into a file the signs of its type are looked for.
pub(super) const HEAD_BYTES: usize = 4096;
const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";

pub(super) fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

/// Whether the file is a picture of a kind that tesseract can open.
pub fn is_picture(bytes: &[u8]) -> bool {
    use infer::image::{is_bmp, is_gif, is_jpeg, is_png, is_tiff, is_webp};
    // A text may begin with "BM" or "GIF" too.
    is_jpeg(bytes)
        || ([is_png, is_tiff, is_webp, is_gif, is_bmp].iter().any(|is_one| is_one(bytes)) && is_binary(bytes))
}

/// Office wraps its old formats, Outlook's messages and its encrypted new formats in a compound file of named streams.
pub(super) fn has_stream(bytes: &[u8], name: &str) -> bool {
    bytes.starts_with(b"\xd0\xcf\x11\xe0")
        && cfb::CompoundFile::open(Cursor::new(bytes)).is_ok_and(|file| file.is_stream(name))
}

/// The bytes without a byte order mark or white space at their start.
pub(super) fn without_padding(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(UTF8_MARK).unwrap_or(bytes).trim_ascii_start()
}

/// Whether it opens with more control characters than a text has.
fn is_binary(bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    let controls = head.iter().filter(|byte| matches!(byte, 0..=8 | 0x0e..=0x19)).count();
    encoding_rs::Encoding::for_bom(bytes).is_none() && controls > 2 && controls * 50 > head.len()
}

/// Fails if the file is not text, with an error that says what it looks like. It is called once no binary format has
/// matched.
pub(super) fn check_text(bytes: &[u8]) -> Result<(), ReadError> {
    if bytes.starts_with(b"%!PS") {
        return Err(ReadError::unsupported("a PostScript file"));
    } else if !is_binary(bytes) {
        return Ok(());
    } else if has_stream(bytes, "EncryptedPackage") {
        return Err(ReadError::PasswordProtected);
    }
    let Some(known) = infer::get(bytes) else {
        return Err(ReadError::unsupported("binary data, or UTF-16 without a byte order mark"));
    };
    let kind = match known.matcher_type() {
        MatcherType::Image => "an image",
        MatcherType::Audio | MatcherType::Video => "audio or video",
        MatcherType::Archive => "an archive",
        MatcherType::Doc => "an old or damaged Office file",
        MatcherType::App => "a program",
        MatcherType::Book => "an e-book",
        _ => "binary data",
    };
    Err(ReadError::Unsupported(format!("{kind} (.{})", known.extension())))
}

pub(super) fn is_pdf(bytes: &[u8]) -> bool {
    // Servers sometimes put junk before a PDF's header, and notes sometimes mention one.
    let head = &bytes[..bytes.len().min(1024)];
    head.starts_with(b"%PDF-") || (contains(head, b"%PDF-") && contains(bytes, b"endobj"))
}

fn contains(bytes: &[u8], needle: &[u8]) -> bool {
    bytes.windows(needle.len()).any(|window| window == needle)
}

pub(super) fn extension(hint: &Hint) -> String {
    let mut name = hint.name.as_deref().unwrap_or_default();
    if name.contains("://") {
        name = name.split(['?', '#']).next().unwrap_or(name);
    }
    let file = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let extension = file.rsplit_once('.').map_or("", |(_, extension)| extension);
    extension.to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{named, zip};
    use super::super::parse;

    #[test]
    fn unreadable_files_say_what_they_are() {
        let noise: Vec<u8> = (0..=255).cycle().take(2000).collect();
        let cases = [
            (b"\x89PNG\r\n\x1a\n\0\0\0\r".to_vec(), "a picture"),
            (b"\x1f\x8b\x08\0\0\0\0\0".to_vec(), "an archive (.gz)"),
            (b"I\0t\0 \0i\0s\0".to_vec(), "UTF-16 without a byte order mark"),
            (zip(&[("xl/workbook.xml", "<a/>")]), "damaged"),
            (zip(&[("notes.txt", "Hello.")]), "archive"),
            (noise, "binary data"),
            (b" \n".to_vec(), "empty"),
            (b"PK\x03\x04 cut off".to_vec(), "damaged"),
        ];
        for (bytes, expected) in cases {
            let message = parse(&bytes, &named("file.txt")).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
