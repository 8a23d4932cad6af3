//! Finding a module in the baseline, however its path is spelled and its text was checked out.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result};
use xxhash_rust::xxh3::Xxh3;

use super::baseline::Figures;
use crate::module_names::Named;
use crate::source::{Source, digest_text};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A module's name and digest, and the others that a baseline may know it by.
pub(super) struct Identity<'a> {
    named: &'a Named,
    /// Of text, with plain line feeds and no byte order mark. Of any other file, as it is.
    pub(super) digest: String,
    /// A baseline may hold the digest of the bytes as they were on the machine that blessed it.
    other_digests: Vec<String>,
}

impl<'a> Identity<'a> {
    pub(super) fn new(named: &'a Named, source: &Source) -> Result<Self> {
        let unreadable = || format!("{}: cannot be read", named.path.display());
        let mut digests = text_digests(source.path()).with_context(unreadable)?;
        digests.push(source.digest().to_owned());
        Ok(Self { named, digest: digests.remove(0), other_digests: digests })
    }

    /// Gives the baseline's figures for this module today's name and digest. `all` are the modules
    /// that are weighed with it, whose entries are left to them.
    pub(super) fn adopt(&self, modules: &mut BTreeMap<String, Figures>, all: &[Named]) {
        let Some(key) = self.key_in(modules, all) else { return };
        let Some(mut figures) = modules.remove(&key) else { return };
        if self.has_digest(&figures) {
            figures.file_digest.clone_from(&self.digest);
        }
        modules.insert(self.named.name.clone(), figures);
    }

    fn has_digest(&self, figures: &Figures) -> bool {
        figures.file_digest == self.digest || self.other_digests.contains(&figures.file_digest)
    }

    /// A baseline may tell files of one name apart by their paths from any folder.
    fn key_in(&self, modules: &BTreeMap<String, Figures>, all: &[Named]) -> Option<String> {
        let Named { name, path } = self.named;
        if modules.contains_key(name) {
            return Some(name.clone());
        }
        let spelling = path.to_string_lossy();
        let file_name = Path::new(&*spelling).file_name();
        let unclaimed =
            modules.iter().filter(|(key, _)| all.iter().all(|other| other.name != **key));
        let candidates = unclaimed.filter(|(key, figures)| {
            **key == spelling
                || (Path::new(key).file_name() == file_name && self.has_digest(figures))
        });
        candidates.map(|(key, _)| key).max_by_key(|key| key.ends_with(name)).cloned()
    }
}

/// The digest of the plain text, then those of the file with LF and with CRLF line ends. There are
/// none for a file that Git would take for binary, by a zero byte near its start.
fn text_digests(file: &Path) -> io::Result<Vec<String>> {
    let mut reader = BufReader::new(File::open(file)?);
    let start = reader.fill_buf()?;
    if start.contains(&0) {
        return Ok(Vec::new());
    }
    let (mut plain, mut lf, mut crlf) = (Xxh3::new(), Xxh3::new(), Xxh3::new());
    if start.starts_with(BYTE_ORDER_MARK) {
        lf.update(BYTE_ORDER_MARK);
        crlf.update(BYTE_ORDER_MARK);
        reader.consume(BYTE_ORDER_MARK.len());
    }
    let mut line = Vec::new();
    while reader.read_until(b'\n', &mut line)? > 0 {
        let ended = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n"));
        for (hasher, end) in [(&mut plain, "\n"), (&mut lf, "\n"), (&mut crlf, "\r\n")] {
            hasher.update(ended.unwrap_or(&line));
            if ended.is_some() {
                hasher.update(end.as_bytes());
            }
        }
        line.clear();
    }
    Ok([plain, lf, crlf].iter().map(digest_text).collect())
}
