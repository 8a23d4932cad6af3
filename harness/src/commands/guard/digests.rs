//! The digests of a module, however its text was checked out.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result};
use xxhash_rust::xxh3::Xxh3;

use crate::inputs::source::{Source, digest_of_all, digest_text};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(super) struct Digests {
    /// Of text, with plain line feeds and no byte order mark. Of any other file, as it is.
    pub(super) plain: String,
    /// A baseline may hold the digest of the bytes as they were on the machine that blessed it.
    pub(super) others: Vec<String>,
}

impl Digests {
    pub(super) fn of(source: &Source) -> Result<Self> {
        let mut plain = Vec::new();
        let mut others = Vec::new();
        for (path, of_bytes) in source.paths().into_iter().zip(source.digests()) {
            let unreadable = || format!("{}: cannot be read", path.display());
            others = text_digests(path).with_context(unreadable)?;
            others.push(of_bytes);
            plain.push(others.remove(0));
        }
        if plain.len() > 1 {
            others.clear();
        }
        Ok(Self { plain: digest_of_all(plain), others })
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
