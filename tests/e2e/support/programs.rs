//! Real servers, which `scripts/test` installs, on loopback.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use super::{Sandbox, repository, wait_until};

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// A process that ends with its test.
pub struct Daemon(pub Child);

impl Daemon {
    pub fn listening(command: &mut Command, port: u16) -> Self {
        let mut daemon =
            Self(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("run scripts/test"));
        wait_until(|| {
            assert!(daemon.0.try_wait().unwrap().is_none(), "{command:?} ended");
            TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        daemon
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Writes `cert.pem` and `key.pem` for 127.0.0.1, and returns the former's path.
pub fn certificate(sandbox: &Sandbox) -> String {
    let arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem -subj /CN=test \
                     -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    assert!(sandbox.program("openssl").args(arguments.split(' ')).output().unwrap().status.success());
    sandbox.path("cert.pem").display().to_string()
}

/// It demands STARTTLS and a password.
pub struct Mailpit {
    _daemon: Daemon,
    api: u16,
}

impl Mailpit {
    pub const PASSWORD: &str = "mail-secret-word";

    /// Also gives the sandbox back, set up to send through it.
    pub fn start(sandbox: Sandbox) -> (Self, Sandbox) {
        let (smtp, api, certificate) = (free_port(), free_port(), certificate(&sandbox));
        sandbox.write("passwords", format!("ann:{}", Self::PASSWORD));
        let mut command =
            sandbox.program(repository().join("target/tools/conda/bin/mailpit").to_str().unwrap());
        let flags = format!(
            "--disable-version-check --smtp-disable-rdns --smtp 127.0.0.1:{smtp} --listen 127.0.0.1:{api} --database mail.db \
             --smtp-tls-cert cert.pem --smtp-tls-key key.pem --smtp-require-starttls --smtp-auth-file passwords"
        );
        let daemon = Daemon::listening(command.args(flags.split(' ')), smtp);
        wait_until(|| TcpStream::connect(("127.0.0.1", api)).is_ok());
        let sandbox =
            sandbox.with("CORROBORA_SMTP_URL", &format!("smtp://ann:{}@127.0.0.1:{smtp}", Self::PASSWORD));
        (
            Self { _daemon: daemon, api },
            sandbox.with("CORROBORA_EMAIL_FROM", "Ann <ann@example.org>").with("SSL_CERT_FILE", &certificate),
        )
    }

    pub fn get(&self, path: &str) -> Value {
        let (mut stream, mut reply) = (TcpStream::connect(("127.0.0.1", self.api)).unwrap(), String::new());
        write!(stream, "GET /api/v1/{path} HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
            .and_then(|()| stream.read_to_string(&mut reply))
            .unwrap();
        serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap()
    }

    pub fn count(&self) -> u64 {
        self.get("messages")["total"].as_u64().unwrap()
    }
}

/// A real redis-server, with a password and an append-only file.
pub struct Redis {
    daemon: Option<Daemon>,
    folder: tempfile::TempDir,
    port: u16,
}

impl Redis {
    pub const PASSWORD: &str = "redis-secret-word";

    pub fn start() -> Self {
        let mut redis = Self { daemon: None, folder: tempfile::tempdir().unwrap(), port: free_port() };
        redis.restart();
        redis
    }

    /// Kills it first, if it is running.
    pub fn restart(&mut self) {
        self.daemon = None;
        let flags = format!(
            "--bind 127.0.0.1 --port {} --appendonly yes --appendfsync always --requirepass {}",
            self.port,
            Self::PASSWORD
        );
        self.daemon = Some(Daemon::listening(
            Command::new("redis-server").current_dir(&self.folder).args(flags.split(' ')),
            self.port,
        ));
        wait_until(|| self.try_say::<String>(&["PING"]).is_ok());
    }

    pub fn stop(&mut self) {
        self.daemon = None;
    }

    pub fn url(&self) -> String {
        format!("redis://:{}@127.0.0.1:{}", Self::PASSWORD, self.port)
    }

    fn try_say<T: redis::FromRedisValue>(&self, words: &[&str]) -> redis::RedisResult<T> {
        redis::Cmd::new().arg(words).query(&mut redis::Client::open(self.url())?.get_connection()?)
    }

    pub fn say<T: redis::FromRedisValue>(&self, words: &[&str]) -> T {
        self.try_say(words).unwrap()
    }

    pub fn count(&self, pattern: &str) -> usize {
        self.say::<Vec<String>>(&["KEYS", pattern]).len()
    }

    pub fn send(&self, agent: &str, id: &str, payload: Value) {
        let job = serde_json::json!({"v": 1, "job_id": id, "agent": agent, "payload": payload});
        self.say::<String>(&["XADD", &format!("jobs:{agent}"), "*", "job", &job.to_string()]);
    }

    pub fn result(&self, id: &str) -> Value {
        wait_until(|| self.count(&format!("result:{id}")) == 1);
        serde_json::from_str(&self.say::<String>(&["GET", &format!("result:{id}")])).unwrap()
    }

    pub fn running(&self, agent: &str) -> usize {
        self.try_say::<Vec<redis::Value>>(&[
            "XPENDING",
            &format!("jobs:{agent}"),
            "workers",
            "-",
            "+",
            "9999",
        ])
        .map_or(0, |listed| listed.len())
    }

    /// Every command that changed anything.
    pub fn log(&self) -> String {
        let files = walkdir::WalkDir::new(&self.folder)
            .into_iter()
            .flatten()
            .filter(|entry| entry.path().extension().is_some_and(|end| end == "aof"));
        files.map(|file| String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).into_owned()).collect()
    }

    pub fn worker(&self, sandbox: &Sandbox, flags: &[&str]) -> Daemon {
        let workers = |agent: &str| self.say::<usize>(&["ZCARD", &format!("workers:{agent}")]);
        let last = flags[0].rsplit(',').next().unwrap();
        let (before, child) =
            (workers(last), sandbox.spawn(&[&["worker", "--redis", &self.url(), "--agent"], flags].concat()));
        wait_until(|| workers(last) > before);
        Daemon(child)
    }
}
