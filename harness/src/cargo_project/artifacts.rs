//! From Cargo's messages to each crate's bitcode, under a name that outlasts Cargo's hashes.

use std::env::consts::DLL_PREFIX;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;
use walkdir::WalkDir;

use crate::module_names::Named;

/// A `compiler-artifact` message, which Cargo prints for a fresh crate too.
#[derive(Deserialize)]
struct Artifact {
    /// Such as `path+file:///toy#0.1.0` or `SOURCE#syn@2.0.1`.
    package_id: String,
    target: Target,
    profile: Profile,
    filenames: Vec<PathBuf>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
}

#[derive(Deserialize)]
struct Profile {
    test: bool,
}

/// The crates of one build that have bitcode in `output`, in the order of their names.
pub(super) fn crates(messages: &str, output: &Path) -> Result<Vec<Named>> {
    let bitcode_files = bitcode_files(output)?;
    let artifacts = messages.lines().filter_map(|line| serde_json::from_str(line).ok());
    let mut built: Vec<(Artifact, &PathBuf)> = Vec::new();
    for artifact in artifacts {
        if let Some(bitcode) = bitcode_files.iter().find(|file| is_bitcode_of(&artifact, file)) {
            built.push((artifact, bitcode));
        }
    }
    // Cargo reports them as they finish.
    built.sort_by(|a, b| a.0.package_id.cmp(&b.0.package_id));
    let all: Vec<&Artifact> = built.iter().map(|(artifact, _)| artifact).collect();
    let named = |(artifact, bitcode): &(Artifact, &PathBuf)| Named {
        name: artifact.name_among(&all),
        files: vec![bitcode.into()],
        is_from_cargo: true,
    };
    let mut crates: Vec<Named> = built.iter().map(named).collect();
    crates.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(crates)
}

/// Those of earlier builds too, the newest first.
fn bitcode_files(output: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(output) {
        let entry = entry?;
        if entry.path().extension().is_some_and(|extension| extension == "bc") {
            files.push((entry.metadata()?.modified()?, entry.into_path()));
        }
    }
    files.sort();
    Ok(files.into_iter().rev().map(|(_, file)| file).collect())
}

/// rustc writes `CRATE-HASH.bc` beside `libCRATE-HASH.rlib` or `CRATE-HASH`. Cargo reports a
/// program, and a library that was asked for, by a copy without the hash.
fn is_bitcode_of(artifact: &Artifact, bitcode: &Path) -> bool {
    let stem = bitcode.file_stem().unwrap_or_default().to_string_lossy();
    if stem.split('-').next() != Some(&artifact.target.name.replace('-', "_")) {
        return false;
    }
    let is_made_with_it = |reported: &PathBuf| {
        let extension = reported.extension().unwrap_or_default();
        let beside = |prefix| bitcode.with_file_name(format!("{prefix}{stem}"));
        let outputs = ["lib", DLL_PREFIX, ""].map(|start| beside(start).with_extension(extension));
        outputs.iter().any(|output| output == reported || is_copy(reported, output))
    };
    artifact.filenames.iter().any(is_made_with_it)
}

fn is_copy(copy: &Path, original: &Path) -> bool {
    let Ok(original) = fs::read(original) else { return false };
    !original.is_empty() && fs::read(copy).is_ok_and(|copy| copy == original)
}

impl Artifact {
    /// The crate's name. Namesakes get their package or their version too.
    fn name_among(&self, all: &[&Self]) -> String {
        let name = self.plain_name();
        let (package, version) = self.package();
        let namesakes = all.iter().filter(|other| other.plain_name() == name);
        let namesakes: Vec<_> = namesakes.map(|other| other.package()).collect();
        let mut full = name;
        if namesakes.iter().any(|&(other, _)| other != package) {
            full = format!("{package}/{full}");
        }
        if namesakes.iter().any(|&other| other.0 == package && other.1 != version) {
            full = format!("{full}@{}", compatible_part(version));
        }
        full
    }

    /// Such as `toy` for a library and `toy (bin)` for a program.
    fn plain_name(&self) -> String {
        let Target { name, kind } = &self.target;
        let kind = kind.first().filter(|kind| !kind.ends_with("lib"));
        match (kind.map(String::as_str), self.profile.test) {
            (None, false) => name.clone(),
            (None, true) => format!("{name} (lib test)"),
            (Some("bin"), true) => format!("{name} (bin test)"),
            (Some(kind), _) => format!("{name} ({kind})"),
        }
    }

    /// Its name and its version.
    fn package(&self) -> (&str, &str) {
        let (source, fragment) = self.package_id.rsplit_once('#').unwrap_or_default();
        let last_of_source = source.rsplit('/').next().unwrap_or_default();
        fragment.split_once('@').unwrap_or((last_of_source, fragment))
    }
}

/// What stays the same in a `cargo update`: `2` of 2.0.1, and `0.8` of 0.8.5.
fn compatible_part(version: &str) -> String {
    let numbers: Vec<&str> = version.splitn(3, '.').collect();
    let leading_zeros = numbers.iter().take_while(|number| **number == "0").count();
    numbers[..numbers.len().min(leading_zeros + 1)].join(".")
}
