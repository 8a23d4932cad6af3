//! From Cargo's messages to each crate's bitcode, under a name that outlasts Cargo's hashes.

use std::collections::{BTreeMap, BTreeSet};
use std::env::consts::DLL_PREFIX;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cargo_metadata::{Artifact, Message, TargetKind};
use same_file::is_same_file;
use walkdir::WalkDir;

use super::wrapper;
use crate::inputs::module_names::Named;

/// The crates that one build made for its target.
pub(super) struct Crates(Vec<Crate>);

struct Crate {
    artifact: Artifact,
    /// The libraries or the program, where rustc wrote them. Never empty.
    outputs: Vec<Output>,
}

/// A file that rustc may have written for some crate, in this build or an earlier one.
#[derive(Clone)]
struct Output {
    path: PathBuf,
    /// It may be missing.
    bitcode: PathBuf,
}

impl Crates {
    /// `folder` holds all that was built for the target, and no build script or procedural macro.
    pub(super) fn find(messages: &[u8], folder: &Path) -> Result<Self> {
        let by_crate_name = outputs_by_crate_name(folder)?;
        let mut crates = Vec::new();
        for message in Message::parse_stream(messages) {
            // Cargo prints this for a fresh crate too.
            let Message::CompilerArtifact(artifact) = message? else { continue };
            let namesakes = by_crate_name.get(&artifact.target.name.replace('-', "_"));
            let outputs = outputs_among(&artifact, namesakes.map_or(&[], Vec::as_slice));
            if !outputs.is_empty() {
                crates.push(Crate { artifact, outputs });
            }
        }
        // Tests need to unwind, so with `panic = "abort"` Cargo builds their libraries a second
        // time. The one that the program has comes first.
        crates.sort_by_cached_key(|each| {
            let bitcode = each.bitcode().map(Path::to_owned);
            (!bitcode.as_deref().is_some_and(wrapper::aborts), bitcode)
        });
        // Cargo reports them as they finish.
        crates.sort_by(|a, b| identity(&a.artifact).cmp(&identity(&b.artifact)));
        Ok(Self(crates))
    }

    /// Removes what rustc wrote for them, which makes Cargo build them again. Returns whether
    /// there were any.
    pub(super) fn discard_those_without_bitcode(&self) -> Result<bool> {
        let without = self.0.iter().filter(|each| each.bitcode().is_none());
        let files: BTreeSet<_> =
            without.flat_map(|each| &each.outputs).map(|it| &it.path).collect();
        for file in &files {
            fs::remove_file(file).with_context(|| format!("cannot remove {}", file.display()))?;
        }
        Ok(!files.is_empty())
    }

    /// Each once, in the order of their names.
    pub(super) fn named(mut self) -> Result<Vec<Named>> {
        self.0.dedup_by(|later, first| identity(&later.artifact) == identity(&first.artifact));
        let all: Vec<&Artifact> = self.0.iter().map(|each| &each.artifact).collect();
        let mut modules = Vec::new();
        for each in &self.0 {
            let name = name_among(&each.artifact, &all);
            let bitcode = each.bitcode().with_context(|| {
                format!("rustc wrote no bitcode for {name}: does a wrapper drop `--emit=llvm-bc`?")
            })?;
            modules.push(Named { name, files: vec![bitcode.into()], is_from_cargo: true });
        }
        modules.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(modules)
    }
}

impl Crate {
    fn bitcode(&self) -> Option<&Path> {
        self.outputs.iter().map(|output| &*output.bitcode).find(|bitcode| bitcode.is_file())
    }
}

/// rustc writes `CRATE-HASH.bc` beside `libCRATE-HASH.rlib` or `CRATE-HASH`, for some kinds of
/// crate without the hash. The newest come first.
fn outputs_by_crate_name(folder: &Path) -> Result<BTreeMap<String, Vec<Output>>> {
    let mut by_name = BTreeMap::<String, Vec<Output>>::new();
    if !folder.exists() {
        return Ok(by_name);
    }
    let mut files = Vec::new();
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push((entry.metadata()?.modified()?, entry.into_path()));
        }
    }
    files.sort();
    for (_, path) in files.into_iter().rev() {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let prefixes = BTreeSet::from(["", "lib", DLL_PREFIX]);
        for stem in prefixes.into_iter().filter_map(|prefix| stem.strip_prefix(prefix)) {
            let name = stem.split('-').next().unwrap_or_default();
            let bitcode = path.with_file_name(format!("{stem}.bc"));
            by_name.entry(name.into()).or_default().push(Output { path: path.clone(), bitcode });
        }
    }
    Ok(by_name)
}

fn is_copy(copy: &Path, original: &Path) -> bool {
    let length = |file: &Path| file.metadata().map_or(0, |metadata| metadata.len());
    length(copy) > 0
        && length(copy) == length(original)
        && fs::read(copy).is_ok_and(|copy| fs::read(original).is_ok_and(|it| it == copy))
}

/// Cargo reports a program, and a library that was asked for, by a second name without the
/// hash. That is a hard link where the system has them, and otherwise a copy.
fn outputs_among(artifact: &Artifact, namesakes: &[Output]) -> Vec<Output> {
    let mut outputs = Vec::new();
    for reported in artifact.filenames.iter().map(|path| path.as_std_path()) {
        let alike = namesakes.iter().filter(|it| it.path.extension() == reported.extension());
        let is_link = |it: &&Output| is_same_file(reported, &it.path).unwrap_or(false);
        let mut found: Vec<_> = alike.clone().filter(is_link).collect();
        if found.iter().all(|it| it.path == *reported && !it.bitcode.is_file()) {
            found.extend(alike.filter(|it| is_copy(reported, &it.path)));
        }
        outputs.extend(found.into_iter().cloned());
    }
    outputs
}

/// What two builds of one crate have in common.
fn identity(artifact: &Artifact) -> (&str, &str, &[TargetKind], bool) {
    (&artifact.package_id.repr, &artifact.target.name, &artifact.target.kind, artifact.profile.test)
}

/// The crate's name. Namesakes get their package or their version too.
fn name_among(artifact: &Artifact, all: &[&Artifact]) -> String {
    let name = plain_name(artifact);
    let (package, version) = package_of(artifact);
    let namesakes = all.iter().filter(|other| plain_name(other) == name);
    let namesakes: Vec<_> = namesakes.map(|other| package_of(other)).collect();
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
fn plain_name(artifact: &Artifact) -> String {
    let name = &artifact.target.name;
    let kind = artifact
        .target
        .kind
        .first()
        .map(TargetKind::to_string)
        .filter(|kind| !kind.ends_with("lib"));
    match (kind.as_deref(), artifact.profile.test) {
        (None, false) => name.clone(),
        (None, true) => format!("{name} (lib test)"),
        (Some("bin"), true) => format!("{name} (bin test)"),
        (Some(kind), _) => format!("{name} ({kind})"),
    }
}

/// Its name and its version, from an id such as `path+file:///toy#0.1.0` or `SOURCE#syn@2.0.1`.
fn package_of(artifact: &Artifact) -> (&str, &str) {
    let (source, fragment) = artifact.package_id.repr.rsplit_once('#').unwrap_or_default();
    let last_of_source = source.rsplit('/').next().unwrap_or_default();
    fragment.split_once('@').unwrap_or((last_of_source, fragment))
}

/// What stays the same in a `cargo update`: `2` of 2.0.1, and `0.8` of 0.8.5.
fn compatible_part(version: &str) -> String {
    let numbers: Vec<&str> = version.splitn(3, '.').collect();
    let leading_zeros = numbers.iter().take_while(|number| **number == "0").count();
    numbers[..numbers.len().min(leading_zeros + 1)].join(".")
}
