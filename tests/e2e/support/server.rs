//! An HTTP server on loopback that can also misbehave, which mock libraries cannot.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Request {
    /// The path and query.
    pub target: String,
    /// The header lines, in lower case.
    pub head: String,
    pub body: String,
    /// This server's own address.
    pub base: String,
    /// How often the same target was asked for before.
    pub repeats: usize,
    pub at: Instant,
}

impl Request {
    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap()
    }
}

pub enum Reply {
    Whole(u16, Vec<(&'static str, String)>, Vec<u8>),
    /// Promises all these bytes, and closes the connection after so many.
    Cut(Vec<u8>, usize),
    Hang,
    /// A byte now and then, for ever.
    Drip,
    /// This many megabytes, chunked.
    Flood(usize),
    /// Closes the connection without a word.
    Drop,
}

impl Reply {
    pub fn status(status: u16) -> Self {
        Self::Whole(status, Vec::new(), Vec::new())
    }

    pub fn text(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self::Whole(status, Vec::new(), body.into())
    }

    pub fn json(value: Value) -> Self {
        Self::text(200, value.to_string())
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        if let Self::Whole(_, headers, _) = &mut self {
            headers.push((name, value.to_owned()));
        }
        self
    }
}

/// An article with this text, inside the usual clutter.
pub fn page(title: &str, text: &str) -> Reply {
    let html = format!(
        "<!doctype html><title>{title}</title><nav><a href=/>Home</a> <a href=/news>News</a></nav>\
         <article><h1>{title}</h1><p>{text}</p></article><footer>Synthetic test page</footer>"
    );
    Reply::text(200, html).header("content-type", "text/html; charset=utf-8")
}

/// A PDF of one page, with these lines.
pub fn pdf(lines: &[&str]) -> Vec<u8> {
    let shown: String = lines.iter().map(|line| format!("({line}) Tj 0 -14 Td ")).collect();
    let content = format!("BT /F1 11 Tf 72 720 Td {shown}ET");
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>".to_owned(),
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>".to_owned(),
        format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".to_owned(),
    ];
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), "xref\n0 6\n0000000000 65535 f \n".to_owned());
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{file}{table}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{}\n%%EOF", file.len()).into_bytes()
}

pub struct Server {
    pub url: String,
    log: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), log: Arc::default() };
        let shared = Arc::new((answer, server.url.clone(), Arc::clone(&server.log)));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = Arc::clone(&shared);
                std::thread::spawn(move || {
                    let (answer, base, log) = &*shared;
                    let request = receive(&stream, base, log)?;
                    send(&stream, answer(&request)).ok()
                });
            }
        });
        server
    }

    pub fn at(&self, path: &str) -> String {
        format!("{}{path}", self.url)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.log.lock().unwrap().clone()
    }

    pub fn count(&self, path: &str) -> usize {
        self.requests().iter().filter(|request| request.path() == path).count()
    }

    /// Whether any request had `word`, in either case.
    pub fn was_sent(&self, word: &str) -> bool {
        let whole = |request: &Request| {
            format!("{} {} {}", request.target, request.head, request.body).to_lowercase()
        };
        self.requests().iter().any(|request| whole(request).contains(&word.to_lowercase()))
    }

    pub fn forget(&self) {
        self.log.lock().unwrap().clear();
    }
}

fn receive(stream: &TcpStream, base: &str, log: &Mutex<Vec<Request>>) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let lines: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let (target, head) = (lines.first()?.split(' ').nth(1)?.to_owned(), lines[1..].join("\n").to_lowercase());
    let length =
        head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).unwrap_or(0);
    let mut body = String::new();
    reader.take(length).read_to_string(&mut body).ok()?;
    let mut log = log.lock().unwrap();
    let repeats = log.iter().filter(|earlier| earlier.target == target && earlier.body == body).count();
    log.push(Request { target, head, body, base: base.to_owned(), repeats, at: Instant::now() });
    log.last().cloned()
}

fn send(mut stream: &TcpStream, reply: Reply) -> std::io::Result<()> {
    const CHUNKED: &str = "HTTP/1.1 200 OK\r\ncontent-type: text/html\r\ntransfer-encoding: chunked\r\n\r\n";
    match reply {
        Reply::Whole(status, headers, body) => {
            let headers: String =
                headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
            let head = format!(
                "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n{headers}\r\n",
                body.len()
            );
            stream.write_all(&[head.as_bytes(), &body].concat())
        }
        Reply::Cut(body, sent) => {
            let head = format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n", body.len());
            stream.write_all(&[head.as_bytes(), &body[..sent]].concat())
        }
        Reply::Hang => stream.read(&mut [0]).map(drop),
        Reply::Drip => {
            stream.write_all(CHUNKED.as_bytes())?;
            loop {
                stream.write_all(b"1\r\nx\r\n")?;
                std::thread::sleep(Duration::from_millis(100));
            }
        }
        Reply::Flood(megabytes) => {
            stream.write_all(CHUNKED.as_bytes())?;
            let chunk = format!("100000\r\n{}\r\n", "x".repeat(1 << 20));
            (0..megabytes).try_for_each(|_| stream.write_all(chunk.as_bytes()))?;
            stream.write_all(b"0\r\n\r\n")
        }
        Reply::Drop => Ok(()),
    }
}

/// A small web: a SearXNG that finds the same four pages for any query, of which one is dead.
pub struct Web {
    pub server: Server,
    /// While set, `/tolls` does not answer.
    pub stalled: Arc<AtomicBool>,
    /// While set, the search fails with 503.
    pub down: Arc<AtomicBool>,
    /// While set, the pages tell another story.
    pub revised: Arc<AtomicBool>,
}

impl Web {
    pub fn start() -> Self {
        Self::finding(&["/register", "/history", "/tolls", "/gone"])
    }

    /// A web whose search finds these pages.
    pub fn finding(pages: &'static [&'static str]) -> Self {
        let switches: [Arc<AtomicBool>; 3] = Default::default();
        let [stalled, down, revised] = switches.clone();
        let server = Server::start(move |request| {
            let [stalled, down, revised] = [0, 1, 2].map(|n| switches[n].load(Ordering::SeqCst));
            match request.path() {
                "/search" if down => Reply::status(503),
                "/search" => Self::results(request, pages),
                "/register" if revised => page(
                    "Bridge register",
                    "The Varde Bridge is 1,152 m long and carries four lanes of traffic.",
                ),
                "/register" => page(
                    "Bridge register",
                    "The Varde Bridge is 1,149 m long and carries four lanes of traffic.",
                ),
                "/history" if revised => page("Crossing the sound", "A ferry served the sound until 1987."),
                "/history" => page(
                    "Crossing the sound",
                    "The main span of the Varde Bridge is 410 m long. Queen Alma opened the Varde Bridge in 1987.",
                ),
                "/tolls" if stalled => Reply::Hang,
                "/tolls" if revised => {
                    page("Tolls", "A cycle path 980 m long was hung beneath the Varde Bridge last spring.")
                }
                "/tolls" => page("Tolls", "Tolls were lifted in 1999, once the loans had been repaid."),
                _ => Reply::status(404),
            }
        });
        Self { server, stalled, down, revised }
    }

    pub fn results(request: &Request, paths: &[&str]) -> Reply {
        let results: Vec<_> = paths
            .iter()
            .map(|path| json!({"url": format!("{}{path}", request.base), "content": "A snippet ..."}))
            .collect();
        Reply::json(json!({"results": results}))
    }

    /// The arguments that ask the usual question of this web.
    pub fn ask<'a>(&'a self, more: &[&'a str]) -> Vec<&'a str> {
        [
            &[
                super::QUESTION,
                "--searx-instance",
                &self.server.url,
                "--search",
                "searxng",
                "--allow-private",
            ],
            more,
        ]
        .concat()
    }

    pub fn set(switch: &AtomicBool, on: bool) {
        switch.store(on, Ordering::SeqCst);
    }
}
