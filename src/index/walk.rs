//! Finds the files in a folder, each once however many links lead to it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use rayon::prelude::*;

use crate::domain::{Cause, Failure, Gap, path_text};
use crate::read::READER_VERSION;
use crate::store::FileStamp;

/// What saved pages and manuals bring along. Nobody expects these to be read.
const ASSETS: [&str; 14] =
    ["css", "js", "map", "svg", "ico", "gif", "png", "webp", "woff", "woff2", "ttf", "otf", "eot", "pyc"];

pub struct FoundFile {
    pub path: PathBuf,
    pub stamp: FileStamp,
}

#[derive(Default)]
pub struct Listing {
    /// In the order of their paths.
    pub files: Vec<FoundFile>,
    pub gaps: Vec<Gap>,
}

/// The files at or under `root`. Hidden files, assets and the home's `own` paths are passed over. If `confined`,
/// so is a link that leads out of `root`.
pub fn walk(root: &Path, own: &[PathBuf], confined: bool) -> Listing {
    let mut walker = Walker { own, ..Walker::default() };
    // Links wait until all else has been seen, so that a file is known by its own name if it has one here.
    walker.links.push_back(root.to_owned());
    while let Some(link) = walker.links.pop_front() {
        match link.canonicalize() {
            Ok(target) if link == root => walker.visit(&link, &target),
            Ok(target) => {
                let leads_up = root.starts_with(&target);
                let leads_out = confined && !target.starts_with(root);
                if !leads_up && !leads_out && !own.iter().any(|path| target.starts_with(path)) {
                    walker.visit(&link, &target);
                }
            }
            Err(error) => walker.gaps.push(inaccessible(&error).about(path_text(&link))),
        }
    }
    if walker.seen.iter().any(|path| path.ends_with("_sources")) {
        let all = walker.files.iter().cloned().collect();
        walker.files.retain(|path| !is_source_twin(path, &all));
    }
    let mut listing = Listing { files: Vec::new(), gaps: walker.gaps };
    // Asking for each file's size and time is most of the cost of a question about a large folder.
    for described in walker.files.into_par_iter().map(describe).collect::<Vec<_>>() {
        match described {
            Ok(file) => listing.files.push(file),
            Err(gap) => listing.gaps.push(gap),
        }
    }
    listing.files.par_sort_unstable_by(|a, b| a.stamp.path.cmp(&b.stamp.path));
    listing
}

#[derive(Default)]
struct Walker<'a> {
    own: &'a [PathBuf],
    /// The real path of every file and folder so far.
    seen: foldhash::HashSet<PathBuf>,
    links: VecDeque<PathBuf>,
    files: Vec<PathBuf>,
    gaps: Vec<Gap>,
}

impl Walker<'_> {
    /// Walks `target` without following links. What it finds is named as if it lay at `name`.
    fn visit(&mut self, name: &Path, target: &Path) {
        let named = |real: &Path| match real.strip_prefix(target) {
            Ok(rest) if !rest.as_os_str().is_empty() => name.join(rest),
            _ => name.to_owned(),
        };
        let mut links = Vec::new();
        let mut entries = walkdir::WalkDir::new(target).into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let subject = path_text(&named(error.path().unwrap_or(target)));
                    self.gaps.extend(error.io_error().map(|cause| inaccessible(cause).about(subject)));
                    continue;
                }
            };
            let is_unwanted = entry.depth() > 0 && self.is_unwanted(&entry);
            if is_unwanted || !self.seen.insert(entry.path().to_owned()) {
                if entry.file_type().is_dir() {
                    entries.skip_current_dir();
                }
            } else if entry.file_type().is_symlink() {
                links.push(named(entry.path()));
            } else if !entry.file_type().is_dir() {
                self.files.push(named(entry.path()));
            }
        }
        links.sort();
        self.links.extend(links);
    }

    fn is_unwanted(&self, entry: &walkdir::DirEntry) -> bool {
        let name = entry.file_name().to_string_lossy();
        let extension =
            name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default();
        let is_asset = ASSETS.contains(&extension.as_str()) && !entry.file_type().is_dir();
        // `~$` marks the lock file of an open Word document.
        let is_hidden = name.starts_with('.') || name.starts_with("~$") || name == "node_modules";
        is_hidden || is_asset || self.own.iter().any(|path| path.as_os_str() == entry.path().as_os_str())
    }
}

fn describe(path: PathBuf) -> Result<FoundFile, Gap> {
    let name = path_text(&path);
    let metadata = path.metadata().map_err(|error| inaccessible(&error).about(&name))?;
    if !metadata.is_file() {
        // Opening one could wait for ever, and it could not be read again when the mission resumes.
        let failure = Failure::new(Cause::Unreadable, "it is a pipe, a socket or a device, and not a file");
        return Err(failure.remedy("Save its content to a file, and name that.").about(name));
    }
    let since_1970 = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    let modified = since_1970.map_or(0, |time| time.as_nanos() as i64);
    Ok(FoundFile {
        path,
        stamp: FileStamp { path: name, size: metadata.len(), modified, reader: READER_VERSION },
    })
}

pub fn inaccessible(error: &std::io::Error) -> Failure {
    match error.kind() {
        std::io::ErrorKind::NotFound => {
            Failure::new(Cause::NotFound, "there is no such file or folder").remedy("Check the path.")
        }
        _ => Failure::new(Cause::Unreadable, format!("it cannot be opened: {error}"))
            .remedy("Check its permissions."),
    }
}

/// Sphinx keeps the source of `guide/a.html` as `_sources/guide/a.rst.txt`. If both are there, the page counts.
fn is_source_twin(path: &Path, all: &foldhash::HashSet<PathBuf>) -> bool {
    let Some(sources) = path.ancestors().find(|folder| folder.ends_with("_sources")) else { return false };
    let (Some(site), Ok(rest)) = (sources.parent(), path.strip_prefix(sources)) else { return false };
    let page = site.join(rest.with_extension("").with_extension("html"));
    all.contains(&page) || all.contains(&page.with_extension("").join("index.html"))
}
