//! Reading the guard's two versioned files.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// The file is from a later irweigh.
#[derive(Debug)]
pub(super) struct Newer {
    found: u32,
    known: u32,
}

impl std::fmt::Display for Newer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { found, known } = self;
        write!(f, "it has version {found}, and this irweigh reads up to {known}: update irweigh")
    }
}

impl std::error::Error for Newer {}

pub(super) fn read(file: &Path) -> Result<String> {
    std::fs::read_to_string(file).context("cannot be read")
}

/// The version is read first, so that a newer file is called newer whatever else has changed.
pub(super) fn parse<T: DeserializeOwned>(text: &str, known: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Header {
        version: Option<u32>,
    }
    match toml::from_str::<Header>(text)?.version {
        Some(found) if found > known => Err(Newer { found, known }.into()),
        _ => Ok(toml::from_str(text)?),
    }
}
