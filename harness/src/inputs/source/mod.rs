//! A module as the user names it, made into files that any number of processes can read.

mod file;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use irweigh_core::{Format, Input, limits};
use xxhash_rust::xxh3::Xxh3;

use crate::inputs::module_names::Named;
use crate::process::scratch::Scratch;
use file::SourceFile;
pub(crate) use file::read;

/// The files of one module. They stay readable for as long as this lives, even from a pipe.
pub(crate) struct Source {
    name: String,
    files: Vec<SourceFile>,
    unpacked: Result<Unpacked, String>,
    _scratch: Scratch,
}

/// What to do with a file that is past our readers' limit on size.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Oversized {
    /// Refuse it before a byte of it is read.
    Refuse,
    /// Leave it to outside subjects, which have limits of their own.
    HandOn,
}

/// LLVM modules, each as a plain `.ll` or `.bc` file.
pub(crate) struct Unpacked {
    pub(crate) format: Format,
    pub(crate) bytes: u64,
    pub(crate) files: Vec<PathBuf>,
}

impl Source {
    /// A file that holds no LLVM IR is no failure: it may be in an outside subject's format.
    pub(crate) fn open(named: &Named, oversized: Oversized) -> Result<Self> {
        let scratch = Scratch::new()?;
        let open =
            |(number, path): (usize, &PathBuf)| SourceFile::open(path, oversized, &scratch, number);
        let files: Vec<_> = named.files.iter().enumerate().map(open).collect::<Result<_>>()?;
        ensure_one_format(&files)?;
        let unpacked = unpack_all(&files);
        Ok(Self { name: named.name.clone(), files, unpacked, _scratch: scratch })
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// The files as the user gave them.
    pub(crate) fn paths(&self) -> Vec<&Path> {
        self.files.iter().map(|file| &*file.path).collect()
    }

    /// The bytes that a process holds while it reads the files.
    pub(crate) fn size(&self) -> u64 {
        self.unpacked.as_ref().map_or_else(|_| size_on_disk(&self.paths()), |held| held.bytes)
    }

    /// A digest of the files' bytes.
    pub(crate) fn digest(&self) -> String {
        digest_of_all(self.digests())
    }

    /// The same for each file.
    pub(crate) fn digests(&self) -> Vec<String> {
        self.files.iter().map(|file| file.digest.clone()).collect()
    }

    /// The modules in the files, or why they hold no LLVM IR.
    pub(crate) fn unpacked(&self) -> Result<&Unpacked> {
        self.unpacked.as_ref().map_err(|cause| Refused(cause.clone()).into())
    }

    /// Whether a file is text without a sign of LLVM IR, as one in a subject's own format is.
    pub(crate) fn is_other_text(&self) -> bool {
        self.files.iter().any(|file| file.is_other_text)
    }

    /// The arguments that let a measuring process find the module with [`Handed`].
    pub(crate) fn hand_over(&self) -> Result<Vec<OsString>> {
        self.unpacked()?;
        Ok(self.files.iter().flat_map(SourceFile::hand_over).collect())
    }
}

/// The format changes heaps and load times, so a result names one.
fn ensure_one_format(files: &[SourceFile]) -> Result<()> {
    let first_in = |format| {
        files.iter().find(|file| file.unpacked.as_ref().is_ok_and(|held| held.format == format))
    };
    if let (Some(text), Some(bitcode)) = (first_in(Format::Text), first_in(Format::Bitcode)) {
        let (text, bitcode) = (&text.label, &bitcode.label);
        bail!("{text} is text and {bitcode} is bitcode: --together needs files of one format");
    }
    Ok(())
}

fn unpack_all(files: &[SourceFile]) -> Result<Unpacked, String> {
    let format = files[0].unpacked.as_ref()?.format;
    let mut all = Unpacked { format, bytes: 0, files: Vec::new() };
    for file in files {
        let unpacked = file.unpacked.as_ref()?;
        all.bytes += unpacked.bytes;
        all.files.extend_from_slice(&unpacked.files);
    }
    if all.bytes > limits::INPUT_BYTES {
        let limit = limits::INPUT_BYTES.div_ceil(1 << 30);
        return Err(format!("together, the files are larger than the limit of {limit} GiB"));
    }
    Ok(all)
}

/// A file that is missing counts as empty.
pub(crate) fn size_on_disk(files: &[impl AsRef<Path>]) -> u64 {
    files.iter().filter_map(|file| fs::metadata(file).ok()).map(|file| file.len()).sum()
}

/// The file is not a module that irweigh can hold, for the reason given.
#[derive(Debug)]
pub(crate) struct Refused(pub(crate) String);

impl std::fmt::Display for Refused {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refused {}

/// A [`Source`] as a measuring process receives it.
#[derive(clap::Args, Debug)]
pub(crate) struct Handed {
    /// For each file, what messages call it and then its path.
    labels_and_paths: Vec<PathBuf>,
}

impl Handed {
    pub(crate) fn read(&self) -> Result<Input> {
        let (files, _) = self.labels_and_paths.as_chunks();
        let mut inputs = files.iter().map(|[label, path]| read_handed(label, path));
        let mut all = inputs.next().context("no module")??;
        for input in inputs {
            all.append(input?)?;
        }
        Ok(all)
    }
}

fn read_handed(label: &Path, path: &Path) -> Result<Input> {
    // Only a path leads to the members of a thin archive.
    if label == path {
        return Ok(Input::open(path)?);
    }
    let label = label.display().to_string();
    let bytes = fs::read(path).with_context(|| format!("{label}: cannot be read"))?;
    Ok(Input::from_bytes(label, bytes)?)
}

/// One digest from those of several files. A single file keeps its own.
pub(crate) fn digest_of_all(mut digests: Vec<String>) -> String {
    if digests.len() == 1 {
        return digests.remove(0);
    }
    let mut hasher = Xxh3::new();
    hasher.update(digests.concat().as_bytes());
    digest_text(&hasher)
}

/// A digest as results and baselines spell it.
pub(crate) fn digest_text(hasher: &Xxh3) -> String {
    format!("{:032x}", hasher.digest128())
}
