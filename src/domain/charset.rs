//! Text in whatever encoding it was saved, to UTF-8 with `\n` line ends.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// Decodes a file that does not say what its encoding is. UTF-16 needs its byte order mark.
pub fn decode_text(bytes: &[u8]) -> String {
    decode_declared(bytes, None)
}

/// As [`decode_text`], for a file that must be text. The error is worded to follow the file's name: "is not text,
/// …".
pub fn decode_typed(bytes: &[u8]) -> Result<String, String> {
    let text = decode_text(bytes);
    // An export may leave a few NULs. In UTF-16, every space and Latin letter has one.
    if text.matches('\0').count() * 8 > text.len() {
        return Err(
            "is not text, or is UTF-16 without a byte order mark. Save it as plain text in UTF-8".to_owned()
        );
    }
    Ok(text)
}

/// As [`decode_text`], with the `Content-Type` header that came with the bytes.
pub fn decode_declared(bytes: &[u8], content_type: Option<&str>) -> String {
    let encoding = content_type.and_then(declared).unwrap_or_else(|| guess(bytes));
    let (text, _, _) = encoding.decode(bytes);
    unix_newlines(&text)
}

fn declared(content_type: &str) -> Option<&'static Encoding> {
    let media_type: mime::Mime = content_type.parse().ok()?;
    Encoding::for_label_no_replacement(media_type.get_param(mime::CHARSET)?.as_str().as_bytes())
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Allow);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow)
}

pub fn unix_newlines(text: &str) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RUSSIAN: &str = "Мост через реку открыли весной, и движение стало свободнее.";

    #[test]
    fn marks_and_line_ends_are_normalised() {
        assert_eq!(decode_text(b"\xef\xbb\xbfa\r\nb\rc\n"), "a\nb\nc\n");
        let utf16: Vec<u8> = format!("\u{feff}{RUSSIAN}").encode_utf16().flat_map(u16::to_be_bytes).collect();
        assert_eq!(decode_text(&utf16), RUSSIAN);
    }

    #[test]
    fn a_legacy_charset_is_declared_or_guessed() {
        assert_eq!(decode_text(&encoding_rs::WINDOWS_1251.encode(RUSSIAN).0), RUSSIAN);
        assert_eq!(decode_declared(b"5 \xa4", Some("text/plain; charset=\"ISO-8859-15\"")), "5 €");
    }
}
