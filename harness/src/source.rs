//! A module as the user names it, made into files that any number of processes can read.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use irweigh_core::{Folder, Format, Input, limits};
use tempfile::TempDir;
use xxhash_rust::xxh3::Xxh3;

use crate::console;

/// Stands for the module that is built into the binary.
pub(crate) const SAMPLE: &str = ":sample";
/// Stands for the installed Rust toolchain's standard library.
pub(crate) const STD: &str = ":std";
const STDIN: &str = "-";

const SAMPLE_BYTES: &[u8] = include_bytes!("../sample/sample.bc.zst");

/// A module that has been asked for, and the name that results give it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Named {
    pub(crate) name: String,
    pub(crate) path: PathBuf,
}

impl Named {
    pub(crate) fn new(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let name = match path.to_str() {
            Some(SAMPLE) => "sample".into(),
            Some(STD) => "rust-std".into(),
            Some(STDIN) => "stdin".into(),
            _ => path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned(),
        };
        Self { name, path }
    }

    /// Each file once, with folders replaced by the modules in them, and the folders that could
    /// not be listed. Files of one name are told apart by their paths.
    pub(crate) fn all(paths: &[PathBuf]) -> (Vec<Self>, Vec<anyhow::Error>) {
        let mut files = Vec::new();
        let mut errors = Vec::new();
        for path in paths {
            match path.is_dir().then(|| Folder::scan(path)) {
                None => files.push(path.clone()),
                Some(Ok(folder)) => {
                    let others = folder.passed_over.iter().map(|file| file.display().to_string());
                    note_passed_over(&path.display().to_string(), &others.collect::<Vec<_>>());
                    files.extend(folder.modules);
                }
                Some(Err(error)) => errors.push(error.into()),
            }
        }
        let mut seen = std::collections::BTreeSet::new();
        files.retain(|file| seen.insert(file.clone()));
        let mut all: Vec<_> = files.into_iter().map(Self::new).collect();
        let names: Vec<_> = all.iter().map(|named| named.name.clone()).collect();
        for named in &mut all {
            if names.iter().filter(|&name| *name == named.name).count() > 1 {
                named.name = named.path.display().to_string();
            }
        }
        (all, errors)
    }
}

/// Reads a module in this process.
pub(crate) fn read(path: &Path) -> Result<Input> {
    let input = match path.to_str() {
        Some(SAMPLE) => Input::from_bytes("sample", SAMPLE_BYTES.to_vec())?,
        // Its other member is the crate's metadata, which nobody expects to be weighed.
        Some(STD) => return Ok(Input::open(irweigh_core::rust_std_path()?)?),
        _ => Input::open(path)?,
    };
    note_passed_over(input.name(), input.passed_over());
    Ok(input)
}

fn note_passed_over(place: &str, names: &[String]) {
    let more = match names.len() {
        0 => return,
        1..=3 => String::new(),
        all => format!(" and {} more", all - 3),
    };
    let first = names[..names.len().min(3)].join(", ");
    console::note(format!("{place}: passed over, for holding no LLVM IR: {first}{more}"));
}

/// A file that stays readable for as long as this lives, even if it came down a pipe.
pub(crate) struct Source {
    name: String,
    /// What messages call the file.
    label: String,
    path: PathBuf,
    digest: String,
    unpacked: Result<Unpacked, String>,
    _scratch: TempDir,
}

/// The modules in a file, each as a plain `.ll` or `.bc` file.
pub(crate) struct Unpacked {
    pub(crate) format: Format,
    pub(crate) bytes: u64,
    pub(crate) files: Vec<PathBuf>,
    first_name: String,
}

impl Source {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        Self::named(&Named::new(path))
    }

    /// Fails only if the file cannot be read. It may still be in an outside subject's format.
    pub(crate) fn named(Named { name, path }: &Named) -> Result<Self> {
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        let label =
            if path == Path::new(STDIN) { "<stdin>".into() } else { path.display().to_string() };
        let unreadable = || format!("{label}: cannot be read");
        let (kept, input) = match path.to_str() {
            Some(SAMPLE) => {
                let input = read(path)?;
                (keep(&scratch, "sample.bc", input.buffers()[0].bytes())?, Ok(input))
            }
            Some(STD) => (irweigh_core::rust_std_path()?, read(path)),
            Some(STDIN) => spool(&scratch, &label, io::stdin()).with_context(unreadable)?,
            _ if fs::metadata(path).with_context(unreadable)?.is_dir() => {
                return Err(anyhow!("{label} is a folder: name one of the files in it"));
            }
            // `/dev/stdin` and its like mean something else in each process.
            _ if !path.is_file() || path.starts_with("/dev") => {
                let pipe = File::open(path).with_context(unreadable)?;
                spool(&scratch, &label, pipe).with_context(unreadable)?
            }
            _ => (path.clone(), read(path)),
        };
        let digest = digest(&kept).with_context(unreadable)?;
        let unpacked = match input {
            Ok(input) => Ok(unpack(&input, &kept, &scratch)?),
            Err(error) => Err(error.to_string()),
        };
        Ok(Self { name: name.clone(), label, path: kept, digest, unpacked, _scratch: scratch })
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// The file as the user gave it.
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// A digest of the file's bytes.
    pub(crate) fn digest(&self) -> &str {
        &self.digest
    }

    /// The modules in the file, or why it holds no LLVM IR.
    pub(crate) fn unpacked(&self) -> Result<&Unpacked> {
        self.unpacked.as_ref().map_err(|cause| Refused(cause.clone()).into())
    }

    /// The arguments that let a measuring process find the module with [`Handed`].
    pub(crate) fn hand_over(&self) -> Result<Vec<OsString>> {
        let unpacked = self.unpacked()?;
        // An unpacked file spares each process the work, and its heap the traces of that work.
        let (label, file) = match unpacked.files.as_slice() {
            [only] => (&unpacked.first_name, only),
            _ => (&self.label, &self.path),
        };
        Ok(vec![label.into(), file.into()])
    }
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
    label: Option<String>,
    file: Option<PathBuf>,
}

impl Handed {
    pub(crate) fn read(&self) -> Result<Input> {
        let (label, file) = self.label.as_ref().zip(self.file.as_ref()).context("no module")?;
        // Only a path leads to the members of a thin archive.
        if Path::new(label) == file {
            return Ok(Input::open(file)?);
        }
        let bytes = fs::read(file).with_context(|| format!("{label}: cannot be read"))?;
        Ok(Input::from_bytes(label, bytes)?)
    }
}

fn spool(scratch: &TempDir, label: &str, pipe: impl Read) -> Result<(PathBuf, Result<Input>)> {
    let mut bytes = Vec::new();
    pipe.take(limits::INPUT_BYTES + 1).read_to_end(&mut bytes)?;
    anyhow::ensure!(bytes.len() as u64 <= limits::INPUT_BYTES, "it is past the input size limit");
    let kept = keep(scratch, "piped", &bytes)?;
    let input = Input::from_bytes(label, bytes).map_err(Into::into);
    Ok((kept, input.inspect(|input| note_passed_over(label, input.passed_over()))))
}

fn unpack(input: &Input, file: &Path, scratch: &TempDir) -> Result<Unpacked> {
    let buffers = input.buffers();
    let is_plain = buffers.len() == 1 && input.size() == fs::metadata(file)?.len();
    let files = if is_plain {
        vec![file.to_owned()]
    } else {
        let extension = if input.format() == Format::Text { "ll" } else { "bc" };
        let members = buffers.iter().enumerate();
        members
            .map(|(at, buffer)| keep(scratch, &format!("{at}.{extension}"), buffer.bytes()))
            .collect::<Result<_>>()?
    };
    Ok(Unpacked {
        format: input.format(),
        bytes: input.size(),
        files,
        first_name: buffers[0].name().to_owned(),
    })
}

fn keep(scratch: &TempDir, name: &str, bytes: &[u8]) -> Result<PathBuf> {
    let path = scratch.path().join(name);
    fs::write(&path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}

fn digest(file: &Path) -> io::Result<String> {
    let mut hasher = Xxh3::new();
    io::copy(&mut File::open(file)?.take(limits::INPUT_BYTES), &mut hasher)?;
    Ok(format!("{:032x}", hasher.digest128()))
}
