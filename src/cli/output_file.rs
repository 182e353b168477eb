//! The file after `-o`. An older file of that name is replaced only by a whole new one.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

pub struct OutputFile {
    file: File,
    /// Where there is an older file, this one has another name until it is published.
    draft: Option<Draft>,
    has_failed: bool,
}

struct Draft {
    /// The draft is removed when this is dropped.
    path: TempPath,
    target: PathBuf,
}

impl OutputFile {
    pub fn create(path: &Path) -> io::Result<Self> {
        let in_place = || Ok(Self { file: File::create(path)?, draft: None, has_failed: false });
        // A link stays a link, and a pipe or a device is written to as it is.
        let Some(target) =
            path.canonicalize().ok().filter(|target| target.is_file() && !path.starts_with("/dev"))
        else {
            return in_place();
        };
        // Renaming would get round a file that is protected against writing.
        let permissions = File::options().append(true).open(&target)?.metadata()?.permissions();
        let draft = match tempfile::NamedTempFile::new_in(target.with_file_name("")) {
            Ok(draft) => draft,
            // The file may be written, though its folder may not.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => return in_place(),
            Err(error) => return Err(error),
        };
        let (file, path) = draft.into_parts();
        file.set_permissions(permissions)?;
        Ok(Self { file, draft: Some(Draft { path, target }), has_failed: false })
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let written = self.file.write_all(bytes);
        self.has_failed |= written.is_err();
        written
    }

    /// Puts the new file in the older one's place, unless a write has failed. It can still be added to.
    pub fn publish(&mut self) -> io::Result<()> {
        let Some(Draft { path, target }) = self.draft.take() else { return Ok(()) };
        if self.has_failed {
            return Ok(());
        }
        // Some file systems find out only now that they are full.
        self.file.sync_all()?;
        path.persist(target).map_err(|failed| failed.error)
    }
}
