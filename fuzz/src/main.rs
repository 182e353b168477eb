//! One binary for all the parsers, since linking is slow. `PARSER` names the one to fuzz.
#![no_main]

use std::sync::LazyLock;

static PARSER: LazyLock<fn(&str)> = LazyLock::new(|| {
    let name = std::env::var("PARSER").expect("PARSER names a file of seeds");
    corrobora_fuzz::PARSERS.into_iter().find(|(own, _)| *own == name).expect("there is such a parser").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| PARSER(&String::from_utf8_lossy(bytes)));
