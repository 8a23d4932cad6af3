//! The folder that `--out` names. Only files that irweigh wrote are replaced or removed there, and
//! a page never lies beside results that it does not show.

mod contents;
mod lock;
mod pages;
mod run;

pub(crate) use contents::profile_file;
pub(crate) use pages::PageFolder;
pub(crate) use run::{Completeness, OutputFolder};

/// Where the files go if `--out` names no folder.
pub(crate) const DEFAULT: &str = "irweigh-report";
