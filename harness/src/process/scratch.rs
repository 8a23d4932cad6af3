//! Temporary files, which are private, and the cause when there is no room for them.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::leftovers::{Leftover, Owner};
use super::{interrupt, private};

/// A temporary folder. It is removed when this is dropped, and when a signal ends irweigh.
pub(crate) struct Scratch {
    path: PathBuf,
    _owner: Owner,
}

impl Scratch {
    pub(crate) fn new() -> Result<Self> {
        Self::within(&std::env::temp_dir()).with_context(unwritable)
    }

    pub(crate) fn within(folder: &Path) -> std::io::Result<Self> {
        interrupt::watch();
        let mut builder = tempfile::Builder::new();
        builder.prefix("irweigh").disable_cleanup(true);
        let path = builder.make_in(folder, private::create_folder)?.path().to_owned();
        Ok(Self { _owner: Leftover::Folder(path.clone()).owned(), path })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn write(&self, name: &str, bytes: &[u8]) -> Result<PathBuf> {
        let path = self.path.join(name);
        private::write(&path, bytes).with_context(unwritable)?;
        Ok(path)
    }
}

/// A file with no name, which therefore cannot be left behind.
pub(crate) fn file() -> Result<File> {
    tempfile::tempfile().inspect(private::restrict).with_context(unwritable)
}

/// Fails if a file that another process wrote cannot grow. Its text is then likely cut short, and
/// the process had nowhere to say so. Adds a line break to the file.
pub(crate) fn ensure_room(mut file: &File) -> Result<()> {
    file.seek(SeekFrom::End(0)).and_then(|_| file.write_all(b"\n")).with_context(unwritable)
}

fn unwritable() -> String {
    let folder = std::env::temp_dir();
    format!("cannot write a temporary file in {} (TMPDIR names that folder)", folder.display())
}
