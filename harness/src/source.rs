//! A module as the user names it, made into files that any number of processes can read.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use irweigh_core::{Format, Input, limits};
use xxhash_rust::xxh3::Xxh3;

use crate::interrupt;
use crate::module_names::{Named, SAMPLE, STD, STDIN, note_passed_over};
use crate::scratch::Scratch;

const SAMPLE_BYTES: &[u8] = include_bytes!("../sample/sample.bc.zst");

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

/// A file that stays readable for as long as this lives, even if it came down a pipe.
pub(crate) struct Source {
    name: String,
    /// What messages call the file.
    label: String,
    path: PathBuf,
    digest: String,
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

/// The modules in a file, each as a plain `.ll` or `.bc` file.
pub(crate) struct Unpacked {
    pub(crate) format: Format,
    pub(crate) bytes: u64,
    pub(crate) files: Vec<PathBuf>,
    first_name: String,
}

impl Source {
    /// Fails only if the file cannot be read. It may still be in an outside subject's format.
    pub(crate) fn open(Named { name, path }: &Named, oversized: Oversized) -> Result<Self> {
        let scratch = Scratch::new()?;
        let label =
            if path == Path::new(STDIN) { "<stdin>".into() } else { path.display().to_string() };
        let unreadable = || format!("{label}: cannot be read");
        let (kept, input) = match path.to_str() {
            Some(SAMPLE) => {
                let input = read(path)?;
                (scratch.write("sample.bc", input.buffers()[0].bytes())?, Ok(input))
            }
            Some(STD) => (irweigh_core::rust_std_path()?, read(path)),
            Some(STDIN) => spool(&scratch, &label, || Ok(io::stdin()))?,
            _ if fs::metadata(path).with_context(unreadable)?.is_dir() => {
                return Err(anyhow!("{label} is a folder: name one of the files in it"));
            }
            // `/dev/stdin` and its like mean something else in each process.
            _ if !path.is_file() || path.starts_with("/dev") => {
                let path = path.clone();
                spool(&scratch, &label, || File::open(path))?
            }
            _ => (path.clone(), read(path)),
        };
        let size = fs::metadata(&kept).with_context(unreadable)?.len();
        let input = match input {
            Err(refusal) if size > limits::INPUT_BYTES && oversized == Oversized::Refuse => {
                return Err(refusal);
            }
            input => input,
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

    /// The bytes that a process holds while it reads the file.
    pub(crate) fn size(&self) -> u64 {
        let packed = || fs::metadata(&self.path).map_or(0, |file| file.len());
        self.unpacked.as_ref().map_or_else(|_| packed(), |unpacked| unpacked.bytes)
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

/// Opening a pipe can block for as long as reading it can.
fn spool<R: Read>(
    scratch: &Scratch,
    label: &str,
    open: impl FnOnce() -> io::Result<R> + Send + 'static,
) -> Result<(PathBuf, Result<Input>)> {
    let name = label.to_owned();
    let bytes = interrupt::wait_for(move || -> Result<Vec<u8>> {
        let pipe = open().with_context(|| format!("{name}: cannot be read"))?;
        Ok(Input::read_stream(&name, pipe)?)
    })??;
    let kept = scratch.write("piped", &bytes)?;
    let input = Input::from_bytes(label, bytes).map_err(Into::into);
    Ok((kept, input.inspect(|input| note_passed_over(label, input.passed_over()))))
}

fn unpack(input: &Input, file: &Path, scratch: &Scratch) -> Result<Unpacked> {
    let buffers = input.buffers();
    let is_plain = buffers.len() == 1 && input.size() == fs::metadata(file)?.len();
    let files = if is_plain {
        vec![file.to_owned()]
    } else {
        let extension = if input.format() == Format::Text { "ll" } else { "bc" };
        let members = buffers.iter().enumerate();
        members
            .map(|(at, buffer)| scratch.write(&format!("{at}.{extension}"), buffer.bytes()))
            .collect::<Result<_>>()?
    };
    Ok(Unpacked {
        format: input.format(),
        bytes: input.size(),
        files,
        first_name: buffers[0].name().to_owned(),
    })
}

fn digest(file: &Path) -> io::Result<String> {
    let mut hasher = Xxh3::new();
    io::copy(&mut File::open(file)?.take(limits::INPUT_BYTES), &mut hasher)?;
    Ok(digest_text(&hasher))
}

/// A digest as results and baselines spell it.
pub(crate) fn digest_text(hasher: &Xxh3) -> String {
    format!("{:032x}", hasher.digest128())
}
