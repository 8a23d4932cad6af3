//! Replacing a file without a moment at which it is half written.

mod access;

use std::fs;
use std::io::{self, Write};
use std::path::Path;

pub use access::Access;

use crate::Error;

/// The name of a file that is still being written.
const DRAFT_PREFIX: &str = ".irweigh";
const DRAFT_SUFFIX_BYTES: usize = 6;

/// Whether this is the name that [`write_atomically`] gives a file until it is whole.
pub fn is_draft(path: &Path) -> bool {
    let suffix = path.file_name().and_then(|name| name.to_str()?.strip_prefix(DRAFT_PREFIX));
    suffix.is_some_and(|suffix| {
        suffix.len() == DRAFT_SUFFIX_BYTES && suffix.bytes().all(|it| it.is_ascii_alphanumeric())
    })
}

/// Replaces a file so that a reader sees all of the old text or all of the new. The file keeps its
/// [`Access`]. Makes missing folders.
pub fn write_atomically(path: &Path, text: &str) -> Result<(), Error> {
    replace(path, text).map_err(|cause| Error::Write(path.into(), cause))
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    // Renaming over a link or a device such as /dev/stdout would destroy it.
    if path.symlink_metadata().is_ok() && !path.is_file() {
        return fs::write(path, text);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let access = Access::of(&path)?;
    let mut builder = tempfile::Builder::new();
    builder.prefix(DRAFT_PREFIX).rand_bytes(DRAFT_SUFFIX_BYTES);
    let mut file = match access {
        // It is private until it has the old file's access.
        Some(_) => builder.tempfile_in(folder)?,
        // Opened as any new file is, or a new report would stay private.
        None => builder.make_in(folder, |new| fs::File::create_new(new))?,
    };
    file.write_all(text.as_bytes())?;
    if let Some(access) = access {
        access.give_to(file.as_file())?;
    }
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}
