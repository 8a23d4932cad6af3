//! Reading the guard's two versioned files.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// The file is from a later irweigh.
#[derive(Debug, thiserror::Error)]
#[error("it has version {found}, and this irweigh reads up to {known}: update irweigh")]
pub(super) struct Newer {
    found: u32,
    known: u32,
}

pub fn read(file: &Path) -> Result<String> {
    let bytes = std::fs::read(file).context("cannot be read")?;
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!malformed, "it is not valid {}", encoding.name());
    Ok(text.into_owned())
}

/// The version is read first, so that a newer file is called newer whatever else has changed.
pub fn parse<T: DeserializeOwned>(text: &str, known: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Header {
        version: Option<u32>,
    }
    match toml::from_str::<Header>(text)?.version {
        Some(found) if found > known => Err(Newer { found, known }.into()),
        _ => Ok(toml::from_str(text)?),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_saved(bytes: impl IntoIterator<Item = u8>) -> Result<String> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, Vec::from_iter(bytes))?;
        read(file.path())
    }

    #[test]
    fn a_file_is_read_in_the_encoding_that_its_mark_names() {
        let marked = "\u{feff}name = 'größe'";
        let utf16 = || marked.encode_utf16();
        for text in [
            read_saved(marked.bytes()),
            read_saved(utf16().flat_map(u16::to_le_bytes)),
            read_saved(utf16().flat_map(u16::to_be_bytes)),
        ] {
            assert_eq!(text.unwrap(), "name = 'größe'");
        }
        assert_eq!(read_saved(*b"# \xf6").unwrap_err().to_string(), "it is not valid UTF-8");
    }
}
