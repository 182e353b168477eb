//! The parser's own process.

use std::io::{self, Read, Write};
use std::sync::mpsc;

use super::{Parsed, frame_header, frame_length, parse_catching_panics};
use crate::read::Hint;

const PARSER_STACK_BYTES: usize = 16 << 20;

/// The child's loop: answers requests on standard input until it closes.
///
/// Parsing has a thread of its own, so that the child ends with its parent even while it hangs.
pub fn serve() -> io::Result<()> {
    #[cfg(unix)]
    limit_resources();
    let (requests, queue) = mpsc::channel::<(Hint, Vec<u8>)>();
    std::thread::Builder::new().stack_size(PARSER_STACK_BYTES).spawn(move || {
        for (hint, bytes) in queue {
            #[cfg(debug_assertions)]
            obey_failpoint(&bytes);
            if send_reply(&parse_catching_panics(&bytes, &hint)).is_err() {
                std::process::exit(1);
            }
        }
    })?;
    let mut input = io::stdin().lock();
    loop {
        let hint = match read_frame(&mut input) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(()),
            frame => serde_json::from_slice(&frame?)?,
        };
        let bytes = read_frame(&mut input)?;
        requests.send((hint, bytes)).map_err(|_| io::ErrorKind::BrokenPipe)?;
    }
}

fn read_frame(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut header = [0; 4];
    input.read_exact(&mut header)?;
    let mut frame = vec![0; frame_length(header)?];
    input.read_exact(&mut frame)?;
    Ok(frame)
}

fn send_reply(parsed: &Parsed) -> io::Result<()> {
    let reply = serde_json::to_vec(parsed)?;
    let mut output = io::stdout().lock();
    output.write_all(&frame_header(&reply)?)?;
    output.write_all(&reply)?;
    output.flush()
}

/// Best effort: setting a limit fails where a stricter one is already in force.
#[cfg(unix)]
fn limit_resources() {
    const MAX_MEMORY_BYTES: u64 = 1 << 30;
    let _ = rlimit::Resource::DATA.set(MAX_MEMORY_BYTES, MAX_MEMORY_BYTES);
    let _ = rlimit::Resource::CORE.set(0, 0);
}

/// Lets tests stage a parser that hangs or crashes.
#[cfg(debug_assertions)]
fn obey_failpoint(bytes: &[u8]) {
    if bytes.starts_with(b"CORROBORA-FAILPOINT crash") {
        std::process::abort();
    }
    if bytes.starts_with(b"CORROBORA-FAILPOINT hang") {
        loop {
            std::thread::park();
        }
    }
}
