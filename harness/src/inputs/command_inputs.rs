//! The inputs of another program, as far as its command line tells: the files and folders that it
//! names and does not write to.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};
use xxhash_rust::xxh3::Xxh3;

use super::source::digest_text;

/// What a command names, as it was before the command ran.
pub(crate) struct NamedPaths(Vec<(PathBuf, Vec<Stamp>)>);

pub(crate) struct Inputs {
    pub(crate) names: Vec<String>,
    /// Of the contents alone, so that it is the same in every checkout.
    pub(crate) digest: String,
}

/// A file, and when it was last written.
#[derive(PartialEq)]
struct Stamp {
    file: PathBuf,
    modified: Option<SystemTime>,
}

impl NamedPaths {
    pub(crate) fn of(command: &Command) -> Self {
        let mut arguments: Vec<&OsStr> = command.get_args().collect();
        // What comes before `--` is about the build.
        if Path::new(command.get_program()).file_stem().is_some_and(|name| name == "cargo")
            && let Some(separator) = arguments.iter().position(|&word| word == "--")
        {
            arguments.drain(..separator);
        }
        let mut seen = BTreeSet::new();
        let paths = arguments.into_iter().flat_map(paths_in).filter(|it| seen.insert(it.clone()));
        let stamped = |path: PathBuf| {
            let stamps = stamps(&path);
            (path, stamps)
        };
        Self(paths.filter(|path| !holds_current_folder(path)).map(stamped).collect())
    }

    /// To be called once the command has run. The `programs` are what is weighed, and no input.
    pub(crate) fn inputs(self, programs: &[PathBuf]) -> Result<Inputs> {
        let is_program =
            |stamp: &Stamp| stamp.file.canonicalize().is_ok_and(|file| programs.contains(&file));
        let mut names = Vec::new();
        let mut hasher = Xxh3::new();
        for (path, before) in self.0 {
            if before.is_empty() || before.iter().any(is_program) || before != stamps(&path) {
                continue;
            }
            names.push(path.display().to_string());
            for Stamp { file, .. } in before {
                let length = File::open(&file).and_then(|mut it| io::copy(&mut it, &mut hasher));
                let length = length.with_context(|| format!("cannot read {}", file.display()))?;
                hasher.update(&length.to_le_bytes());
            }
        }
        Ok(Inputs { names, digest: digest_text(&hasher) })
    }
}

/// The word itself, or else the paths in `--option=PATH`, `@PATH` or a line for a shell.
fn paths_in(word: &OsStr) -> Vec<PathBuf> {
    if Path::new(word).exists() {
        return vec![word.into()];
    }
    let word = word.to_string_lossy();
    let parts = shlex::split(&word).filter(|parts| parts.len() > 1);
    let parts = parts.unwrap_or_else(|| vec![word.into_owned()]);
    let pieces = parts.iter().flat_map(|part| part.split(['=', '@', ',', '<', ';']));
    pieces.map(PathBuf::from).filter(|path| path.exists()).collect()
}

/// Such a folder has the baseline and the program's own source in it.
fn holds_current_folder(path: &Path) -> bool {
    let current = std::env::current_dir().unwrap_or_default();
    path.canonicalize().is_ok_and(|path| current.starts_with(path))
}

/// Of a file, or of those in a folder that can be read, without hidden ones and caches of builds.
fn stamps(path: &Path) -> Vec<Stamp> {
    let is_source = |entry: &DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        entry.depth() == 0 || !(is_hidden || entry.path().join("CACHEDIR.TAG").exists())
    };
    let entries = WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_source);
    let files = entries.flatten().map(DirEntry::into_path);
    let stamp = |file: PathBuf| {
        let metadata = file.metadata().ok().filter(|it| it.is_file())?;
        File::open(&file).ok()?;
        Some(Stamp { file, modified: metadata.modified().ok() })
    };
    files.filter_map(stamp).collect()
}
