//! Result files on disk.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::Cause;
use crate::{Access, Error, Results};

const FORMAT: &str = "irweigh-results";
const VERSION: u64 = 1;
/// The name of a file that is still being written.
const DRAFT_PREFIX: &str = ".irweigh";
const DRAFT_SUFFIX_BYTES: usize = 6;

/// Read first and alone, so that a newer file is called newer whatever else has changed in it.
#[derive(Deserialize)]
struct Header {
    #[serde(default)]
    format: Value,
    #[serde(default)]
    version: Value,
}

#[derive(Serialize)]
struct Stamped<'a> {
    format: &'static str,
    version: u64,
    #[serde(flatten)]
    results: &'a Results,
}

impl Results {
    /// Reads a result file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes = fs::read(path).map_err(|cause| Cause::Read(path.into(), cause))?;
        let (json, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let damaged = |cause: &dyn ToString| Cause::Damaged(path.into(), cause.to_string());
        match json.trim_ascii_start().chars().next() {
            Some('{') if malformed => {
                return Err(damaged(&format!("it is not valid {}", encoding.name())).into());
            }
            Some('{') => {}
            Some(_) => return Err(Cause::NotResults(path.into()).into()),
            None => return Err(damaged(&"it is empty").into()),
        }
        let header: Header = serde_json::from_str(&json).map_err(|cause| damaged(&cause))?;
        match (header.format.as_str(), header.version.as_u64()) {
            (Some(FORMAT), Some(1..=VERSION)) => {
                Ok(serde_json::from_str(&json).map_err(|cause| damaged(&cause))?)
            }
            (Some(FORMAT), Some(found @ 1..)) => {
                Err(Cause::Newer { path: path.into(), found, known: VERSION }.into())
            }
            (Some(FORMAT), _) => Err(damaged(&"it has no version").into()),
            _ => Err(Cause::NotResults(path.into()).into()),
        }
    }

    /// Writes a result file, atomically.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        let stamped = Stamped { format: FORMAT, version: VERSION, results: self };
        let json =
            serde_json::to_string(&stamped).map_err(|e| Cause::Write(path.into(), e.into()))?;
        write_atomically(path, &(json + "\n"))
    }
}

/// Whether a file that starts so names the result format, of any version, whole or damaged.
pub(crate) fn has_result_format(start: &str, path: &Path) -> io::Result<bool> {
    if start.starts_with(&format!(r#"{{"format":"{FORMAT}","#)) {
        return Ok(true);
    }
    // Another program may have indented it, sorted its keys or changed its encoding.
    let bytes = fs::read(path)?;
    let (json, ..) = encoding_rs::UTF_8.decode(&bytes);
    Ok(serde_json::from_str(&json).is_ok_and(|header: Header| header.format == FORMAT))
}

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
    replace(path, text).map_err(|cause| Cause::Write(path.into(), cause).into())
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
