//! Finds the files in a folder, each once however many links lead to it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use ignore::{DirEntry, WalkBuilder};
use parking_lot::Mutex;

use rayon::prelude::*;

use crate::domain::{Cause, Failure, Gap, path_text};
use crate::read::READER_VERSION;
use crate::store::FileStamp;

/// What saved pages and manuals bring along. Nobody expects these to be read.
const ASSETS: [&str; 11] = ["css", "js", "map", "svg", "ico", "woff", "woff2", "ttf", "otf", "eot", "pyc"];
const PICTURES: [&str; 6] = ["png", "jpg", "jpeg", "gif", "webp", "bmp"];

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

/// The files at or under `root`. Hidden files, assets, the home's `own` paths and what a `.gitignore` or `.ignore`
/// within `root` names are passed over. If `confined`, so is a link that leads out of `root`.
pub fn walk(root: &Path, own: &[PathBuf], confined: bool) -> Listing {
    let listing = list(root, Walker { own, obeys_ignore_files: true, ..Walker::default() }, confined);
    if !listing.files.is_empty() {
        return listing;
    }
    // A folder of private papers often ignores all of itself. Whoever names it wants it read.
    list(root, Walker { own, ..Walker::default() }, confined)
}

fn list(root: &Path, mut walker: Walker<'_>, confined: bool) -> Listing {
    let own = walker.own;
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
    if walker.seen.lock().iter().any(|path| path.ends_with("_sources")) {
        let all = walker.files.iter().cloned().collect();
        walker.files.retain(|path| !is_source_twin(path, &all));
    }
    drop_pictures_of_pages(root, &mut walker.files);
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

/// Recognising words takes seconds for each picture, and those in a subfolder beside web pages only illustrate them.
fn drop_pictures_of_pages(root: &Path, files: &mut Vec<PathBuf>) {
    let is_one_of = |path: &Path, extensions: &[&str]| {
        path.extension()
            .is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
    };
    if !files.iter().any(|path| is_one_of(path, &PICTURES)) {
        return;
    }
    let pages = files.iter().filter(|path| is_one_of(path, &["html", "htm"]));
    let sites: foldhash::HashSet<PathBuf> =
        pages.filter_map(|page| page.parent().map(Path::to_owned)).collect();
    files.retain(|path| {
        let is_in_site = || {
            path.parent() != Some(root)
                && path.ancestors().skip(1).take(3).any(|folder| sites.contains(folder))
        };
        !is_one_of(path, &PICTURES) || !is_in_site()
    });
}

#[derive(Default)]
struct Walker<'a> {
    own: &'a [PathBuf],
    obeys_ignore_files: bool,
    /// The real path of every file and folder so far. It is shared with the walk's filter.
    seen: Arc<Mutex<foldhash::HashSet<PathBuf>>>,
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
        if !self.seen.lock().insert(target.to_owned()) {
            return;
        }
        let (own, seen) = (self.own.to_vec(), Arc::clone(&self.seen));
        // Ignore files above the folder, and Git's own settings, have no say over a folder that the user named.
        let entries = WalkBuilder::new(target)
            .standard_filters(false)
            .ignore(self.obeys_ignore_files)
            .git_ignore(self.obeys_ignore_files)
            .require_git(false)
            .filter_entry(move |entry| {
                !is_unwanted(entry, &own) && seen.lock().insert(entry.path().to_owned())
            })
            .build();
        let mut links = Vec::new();
        for entry in entries {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    // An error without a path in the folder is about an ignore file above it.
                    if let (Some(path), Some(cause)) = (path_of(&error), error.io_error())
                        && path.starts_with(target)
                    {
                        self.gaps.push(inaccessible(cause).about(path_text(&named(path))));
                    }
                    continue;
                }
            };
            if entry.path_is_symlink() {
                links.push(named(entry.path()));
            } else if !is_folder(&entry) {
                self.files.push(named(entry.path()));
            }
        }
        links.sort();
        self.links.extend(links);
    }
}

fn is_unwanted(entry: &DirEntry, own: &[PathBuf]) -> bool {
    let name = entry.file_name().to_string_lossy();
    let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default();
    let is_asset = ASSETS.contains(&extension.as_str()) && !is_folder(entry);
    // `~$` marks the lock file of an open Word document.
    let is_hidden = name.starts_with('.') || name.starts_with("~$") || name == "node_modules";
    is_hidden || is_asset || own.iter().any(|path| path.as_os_str() == entry.path().as_os_str())
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

fn path_of(error: &ignore::Error) -> Option<&Path> {
    match error {
        ignore::Error::WithPath { path, .. } => Some(path),
        ignore::Error::WithDepth { err, .. } => path_of(err),
        _ => None,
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
