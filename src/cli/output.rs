//! Where results and messages go. Results have standard output, or the file after `-o`, to themselves.

use std::io::{ErrorKind, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};

use super::Exit;

use super::flags::{Common, FormatName};
use super::output_file::OutputFile;
use crate::app::{AppError, Format, rendered};
use crate::domain::{Report, Source};
use crate::engine::EngineError;
use crate::render::{self, printable};

const NOT_WRITTEN: [&str; 7] = ["doc", "epub", "ods", "odt", "pptx", "rtf", "xls"];

pub struct Output {
    pub format: Format,
    pub events: bool,
    pub quiet: bool,
    /// Whether HTML, a mail's attachment included, leaves out the text around each quote.
    pub quotes_only: bool,
    /// Whether a report is for a person at a terminal, who named no format.
    styled: bool,
    path: Option<PathBuf>,
    /// Made at the first write, so that a failed run leaves an older file alone.
    file: Mutex<Option<OutputFile>>,
    has_written: AtomicBool,
    /// No format was named, and the file's name promises one that is not written.
    misleads: bool,
}

impl Output {
    pub fn new(common: &Common) -> Self {
        let path = common.output.clone().filter(|path| path.as_os_str() != "-");
        let extension = path.as_ref().and_then(|path| path.extension()?.to_str()).map(str::to_lowercase);
        let format = match (common.format, extension.as_deref()) {
            (Some(FormatName::Html), _) | (None, Some("html" | "htm")) => Format::Html,
            (Some(FormatName::Json), _) | (None, Some("json" | "jsonl")) => Format::Json,
            (Some(FormatName::Bundle), _) | (None, Some("zip")) => Format::Bundle,
            (Some(FormatName::Pdf), _) | (None, Some("pdf")) => Format::Pdf,
            (Some(FormatName::Docx), _) | (None, Some("docx")) => Format::Docx,
            (Some(FormatName::Bibtex), _) | (None, Some("bib")) => Format::Bibtex,
            (Some(FormatName::Csv), _) | (None, Some("csv")) => Format::Csv,
            (Some(FormatName::Xlsx), _) | (None, Some("xlsx")) => Format::Xlsx,
            _ => Format::Markdown,
        };
        let format =
            if format == Format::Html && common.quotes_only { Format::HtmlQuotesOnly } else { format };
        let misleads =
            common.format.is_none() && extension.as_deref().is_some_and(|end| NOT_WRITTEN.contains(&end));
        let styled = common.format.is_none() && path.is_none() && std::io::stdout().is_terminal();
        Self {
            format,
            events: common.events,
            quiet: common.quiet,
            quotes_only: common.quotes_only,
            styled,
            path,
            file: Mutex::default(),
            has_written: AtomicBool::new(false),
            misleads,
        }
    }

    /// Refuses beforehand what could only fail once the work is done.
    pub fn check(&self, one_report: bool) -> Result<(), AppError> {
        let folder =
            self.path.as_ref().and_then(|path| path.parent()).filter(|folder| !folder.as_os_str().is_empty());
        if !matches!(self.format, Format::Markdown | Format::Json) && !one_report {
            Err(AppError::Usage(
                "html, docx, pdf, csv, xlsx, bibtex and bundle are forms of one report. Use md or json here, and `export` for the others"
                    .to_owned(),
            ))
        } else if self.quotes_only && self.format == Format::Bundle {
            Err(AppError::Usage(
                "--quotes-only: a bundle holds its sources whole. Export html instead".to_owned(),
            ))
        } else if self.misleads {
            Err(AppError::Usage(
                "-o: that kind of file is not written. Name a .md, .html, .json, .docx, .pdf, .csv, .xlsx, .bib or .zip file"
                    .to_owned(),
            ))
        } else if let Some(folder) = folder.filter(|folder| !folder.is_dir()) {
            Err(AppError::Usage(format!("-o: there is no folder {}. Create it first", folder.display())))
        } else if let Some(path) = self.path.as_ref().filter(|path| path.is_dir()) {
            Err(AppError::Usage(format!("-o: {} is a folder. Name a file", path.display())))
        } else {
            Ok(())
        }
    }

    pub fn is_json(&self) -> bool {
        self.format == Format::Json
    }

    pub fn report(&self, report: &Report, sources: &[Arc<Source>]) -> Result<(), AppError> {
        if self.styled {
            return self.write(render::terminal(report, console::Term::stdout().size().1.into()).as_bytes());
        }
        let bytes = rendered(report, sources, self.format).map_err(|source| self.failed(source))?;
        if self.format == Format::Html && sources.iter().any(|source| source.is_local()) {
            self.remark("The page also holds the text around each quote from your files. --quotes-only leaves that out.");
        }
        if !matches!(self.format, Format::Bundle | Format::Docx | Format::Pdf | Format::Xlsx)
            || self.path.is_some()
            || !std::io::stdout().is_terminal()
        {
            return self.write(&bytes);
        }
        let known = Format::ALL.into_iter().find(|(format, ..)| *format == self.format);
        let target = format!("{}.{}", report.id, known.map_or("bin", |(_, _, extension, _)| extension));
        let write = || {
            let mut file = OutputFile::create(target.as_ref())?;
            file.write(&bytes)?;
            file.publish()
        };
        write().map_err(|source| AppError::Output { target: target.clone(), source })?;
        self.tell(&format!("Wrote {target}"));
        Ok(())
    }

    /// One JSON line, or else `text`, which is made only if it is needed.
    pub fn record(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<(), AppError> {
        if self.is_json() { self.json(value) } else { self.text(&text()) }
    }

    pub fn json(&self, value: &impl Serialize) -> Result<(), AppError> {
        self.write((render::json(value).map_err(|error| self.failed(error.into()))? + "\n").as_bytes())
    }

    pub fn text(&self, text: &str) -> Result<(), AppError> {
        self.write((printable(text) + "\n").as_bytes())
    }

    pub fn write(&self, bytes: &[u8]) -> Result<(), AppError> {
        self.has_written.store(true, Ordering::Relaxed);
        let written = match (&self.path, &mut *self.file.lock()) {
            (None, _) => std::io::stdout().write_all(bytes).and_then(|()| std::io::stdout().flush()),
            (Some(_), Some(file)) => file.write(bytes),
            (Some(path), unopened) => {
                OutputFile::create(path).and_then(|file| unopened.insert(file).write(bytes))
            }
        };
        // A reader such as `head` has seen all that it wants.
        written.or_else(
            |error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(self.failed(error)) },
        )
    }

    /// Lets what was written replace an older file. A command that never ends by itself calls this early.
    pub fn publish(&self) -> Result<(), AppError> {
        match &mut *self.file.lock() {
            Some(file) => file.publish().map_err(|source| self.failed(source)),
            None => Ok(()),
        }
    }

    fn failed(&self, source: std::io::Error) -> AppError {
        AppError::Output {
            target: self.path.as_ref().map_or("the output".to_owned(), |path| path.display().to_string()),
            source,
        }
    }

    /// A message that the user must see. Under `--events` it is a JSON line like the rest.
    pub fn tell(&self, text: &str) {
        tell(text, self.events);
    }

    /// A message that `--quiet` leaves out.
    pub fn remark(&self, text: &str) {
        if !self.quiet && !self.events {
            self.tell(text);
        }
    }

    /// An input that cannot be used costs only itself, and still gets its line of output.
    pub fn refuse(&self, error: &AppError, place: &str, id: &Value) -> Result<Exit, AppError> {
        let message = format!("{place}{error}");
        if self.is_json() {
            self.json(&json!({"id": id, "status": "failed", "error": message}))?;
        }
        self.tell(&format!("error: {message}"));
        Ok(exit_for(error))
    }

    pub fn error(&self, error: &AppError) -> Exit {
        // A script gets its line, unless it has had one, or an older file would be lost for it.
        if self.is_json() && self.path.is_none() && !self.has_written.load(Ordering::Relaxed) {
            let _ = self.json(&json!({"status": "failed", "error": error.to_string()}));
        }
        self.tell(&format!("error: {error}"));
        exit_for(error)
    }
}

pub fn tell(text: &str, as_event: bool) {
    let line = if as_event {
        render::printable_json(&json!({"type": "message", "text": text}).to_string())
    } else {
        printable(text)
    };
    // The terminal may have been closed.
    let _ = writeln!(std::io::stderr(), "{line}");
}

fn exit_for(error: &AppError) -> Exit {
    match error {
        AppError::Usage(_)
        | AppError::NoCollection(_)
        | AppError::Config(_)
        | AppError::Engine(
            EngineError::Unknown(_) | EngineError::Exists(_) | EngineError::NoRevision { .. },
        ) => Exit::Usage,
        _ => Exit::Failed,
    }
}
