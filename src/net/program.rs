//! Runs one of the user's own programs, in a folder of its own and with a deadline.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;

use crate::domain::{Cause, Failure, Outcome};

/// The environment variables that a program is given: for its libraries, a place to unpack itself, and the network.
/// No key is among them.
const PASSED_ON: [&str; 15] = [
    "PATH",
    "HOME",
    "USERPROFILE",
    "TEMP",
    "TMP",
    "TMPDIR",
    "ALL_PROXY",
    "all_proxy",
    "SSL_CERT_FILE",
    "HTTPS_PROXY",
    "https_proxy",
    "HTTP_PROXY",
    "http_proxy",
    "NO_PROXY",
    "no_proxy",
];

pub struct Ran {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
    /// The text of a file that it left in its folder.
    pub file: Option<String>,
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    let file = format!("{program}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(&file))
        .find(|path| path.is_absolute() && path.is_file())
}

pub async fn run(
    program: &Path,
    arguments: &[String],
    proxy: Option<&url::Url>,
    deadline: Duration,
) -> Outcome<Ran> {
    let failed = |error: std::io::Error| {
        Failure::new(Cause::Unreadable, format!("{} could not be run: {error}", program.display()))
    };
    let folder = tempfile::tempdir().map_err(failed)?;
    let mut command = confined(program);
    command.args(arguments).current_dir(folder.path()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.envs(PASSED_ON.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    command.envs(
        proxy.iter().flat_map(|proxy| ["https_proxy", "http_proxy"].map(|name| (name, proxy.as_str()))),
    );
    let too_slow =
        |_| Failure::new(Cause::Timeout, format!("it did not finish within {} s", deadline.as_secs()));
    let output = tokio::time::timeout(deadline, command.output()).await.map_err(too_slow)?.map_err(failed)?;
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
    let file = std::fs::read_dir(folder.path())
        .map_err(failed)?
        .flatten()
        .find_map(|entry| std::fs::read(entry.path()).ok());
    Ok(Ran {
        succeeded: output.status.success(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
        file: file.map(text),
    })
}

/// A command that sees no keys, prints nothing, ignores Ctrl-C and dies with its handle.
pub(super) fn confined(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().stdin(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true);
    // Without these a program may not find its libraries.
    for name in ["LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT"] {
        command.envs(std::env::var_os(name).map(|value| (name, value)));
    }
    #[cfg(unix)]
    command.process_group(0);
    #[cfg(windows)]
    command.creation_flags(0x200); // CREATE_NEW_PROCESS_GROUP
    command
}
