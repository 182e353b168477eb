//! A home of its own for each test, and ways to run the binary in it.

mod api;
mod model;
mod programs;
mod server;
pub mod town;

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub use api::Api;
pub use model::{Asked, model, says, sentence, writer};
pub use programs::{Daemon, Mailpit, Redis, certificate, free_port};
use serde_json::Value;
pub use server::{Reply, Request, Server, Web, page, pdf};

pub const BINARY: &str = env!("CARGO_BIN_EXE_corrobora");
pub const QUESTION: &str = "How long is the Varde Bridge?";

pub struct Sandbox {
    folder: tempfile::TempDir,
    variables: Vec<(String, String)>,
}

pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), variables: Vec::new() }
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    /// For requests to made-up hosts that a proxy on loopback answers. No name can be resolved, so a request that
    /// missed the proxy would go nowhere.
    pub fn behind_a_proxy(self) -> Self {
        self.with("CORROBORA_OFFLINE", "0")
            .with("CORROBORA_ALLOW_PRIVATE", "1")
            .with("CORROBORA_FAILPOINT", "resolver-fails")
    }

    /// Runs `script` with a tmpfs of `size` at `small`. In it, `$C` is the binary.
    pub fn on_a_small_disk(&self, size: &str, script: &str) -> Ran {
        let script = format!("mkdir small && mount -t tmpfs -o size={size} tmpfs small || exit 99\n{script}");
        let mut command = self.program("unshare");
        command.env("C", BINARY).args(["--map-root-user", "--mount", "sh", "-c", &script]);
        command.output().unwrap().into()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// `program` with nothing of the caller's environment but the path.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.env("CORROBORA_HOME", self.path("home")).env("CORROBORA_MODELS", self.path("models"));
        command.env("CORROBORA_OFFLINE", "1").env("CORROBORA_NO_MODELS", "1").envs(self.variables.clone());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(args);
        if args.first() == Some(&"doctor") {
            // It looks for model servers at their usual ports, where the developer's own may be.
            static NOBODY: LazyLock<Server> = LazyLock::new(|| Server::start(|_| Reply::status(404)));
            command.env("CORROBORA_OLLAMA_URL", &NOBODY.url).env("CORROBORA_LMSTUDIO_URL", &NOBODY.url);
            command.envs(self.variables.clone());
        }
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.command(args).output().unwrap().into()
    }

    pub fn spawn(&self, args: &[&str]) -> Child {
        self.command(args).spawn().unwrap()
    }

    /// The one JSON line of a command that must succeed.
    pub fn json(&self, args: &[&str]) -> Value {
        self.run(&[args, &["--format", "json"]].concat()).expect(0).json()
    }

    pub fn events(&self, id: &str) -> Vec<Value> {
        self.run(&["events", id]).expect(0).lines()
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path("home/missions.db")).unwrap()
    }

    pub fn count(&self, rows: &str) -> i64 {
        self.database().query_row(&format!("SELECT count(*) FROM {rows}"), [], |row| row.get(0)).unwrap()
    }

    pub fn assert_sound(&self) {
        let verdict: String =
            self.database().query_row("PRAGMA integrity_check", [], |row| row.get(0)).unwrap();
        assert_eq!(verdict, "ok");
    }

    /// Whether any file under the home has these bytes.
    pub fn home_holds(&self, text: &str) -> bool {
        let files = walkdir::WalkDir::new(self.path("home"))
            .into_iter()
            .flatten()
            .filter(|entry| entry.path().is_file());
        files
            .map(|file| std::fs::read(file.path()).unwrap())
            .any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), out: text(&output.stdout), err: text(&output.stderr) }
    }
}

impl Ran {
    pub fn of(child: Child) -> Self {
        child.wait_with_output().unwrap().into()
    }

    #[track_caller]
    pub fn expect(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(
            self.err.contains(words) || self.out.contains(words),
            "no {words:?} in:\n{}\n{}",
            self.out,
            self.err
        );
        self
    }

    pub fn lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        let [only] = <[Value; 1]>::try_from(self.lines()).expect(&self.err);
        only
    }
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

/// The value of `field` in each item, joined by line breaks.
pub fn all(list: &Value, field: &str) -> String {
    items(list).iter().map(|item| item[field].as_str().unwrap_or_default()).collect::<Vec<_>>().join("\n")
}

#[track_caller]
pub fn gap<'a>(report: &'a Value, subject: &str) -> &'a Value {
    let found = items(&report["gaps"]).iter().find(|gap| gap["subject"].as_str().unwrap().ends_with(subject));
    found.unwrap_or_else(|| panic!("no gap about {subject} in {}", report["gaps"]))
}

/// A report without its id, times and costs.
pub fn timeless(mut report: Value) -> Value {
    for field in ["id", "created_at", "spend"] {
        report[field].take();
    }
    report["sources"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|source| drop(source["retrieved_at"].take()));
    report
}

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn signal(child: &Child, name: &str) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -s {name} {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}
