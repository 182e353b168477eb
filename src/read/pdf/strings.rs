//! Decodes the strings in a PDF's dictionaries, such as its title or the value of a form's field.

use hayro_interpret::hayro_syntax::object::{self, Array, Dict};

pub(super) fn strings(list: &Array) -> Vec<String> {
    list.iter::<object::String>().map(|text| decode(text.as_bytes())).collect()
}

pub(super) fn text_entry(dictionary: &Dict, key: &str) -> Option<String> {
    dictionary.get::<object::String>(key).map(|text| decode(text.as_bytes()))
}

/// A PDF's strings are Unicode with a byte order mark, or else in its own encoding, which differs from Latin-1 in these.
pub(super) fn decode(bytes: &[u8]) -> String {
    const FROM_128: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{fffd}€";
    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(bytes) {
        return encoding.decode(bytes).0.into_owned();
    }
    let own = |byte: u8| FROM_128.chars().nth(byte.checked_sub(128)?.into());
    bytes.iter().map(|&byte| own(byte).unwrap_or(char::from(byte))).collect()
}
