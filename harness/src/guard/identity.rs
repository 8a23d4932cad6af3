//! Finding a module in the baseline, however its path is spelled and its text was checked out.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result};
use xxhash_rust::xxh3::Xxh3;

use super::baseline::Figures;
use crate::module_names::Named;
use crate::source::{Source, digest_of_all, digest_text};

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
        let mut digests = Vec::new();
        let mut other_digests = Vec::new();
        for (path, of_bytes) in source.paths().into_iter().zip(source.digests()) {
            let unreadable = || format!("{}: cannot be read", path.display());
            let mut of_file = text_digests(path).with_context(unreadable)?;
            of_file.push(of_bytes);
            digests.push(of_file.remove(0));
            if named.files.len() == 1 {
                other_digests = of_file;
            }
        }
        Ok(Self { named, digest: digest_of_all(digests), other_digests })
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
        let name = &self.named.name;
        if modules.contains_key(name) {
            return Some(name.clone());
        }
        let spelling = self.named.path().to_string_lossy();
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
