//! One file of a module: read once, kept if it came down a pipe, and unpacked.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use irweigh_core::{Format, Input, limits};
use xxhash_rust::xxh3::Xxh3;

use super::{Oversized, Unpacked, digest_text};
use crate::inputs::module_names::{SAMPLE, STD, STDIN, note_passed_over};
use crate::process::interrupt;
use crate::process::scratch::Scratch;

const SAMPLE_BYTES: &[u8] = include_bytes!("../../../sample/sample.bc.zst");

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

pub(super) struct SourceFile {
    /// What messages call the file.
    pub(super) label: String,
    pub(super) path: PathBuf,
    pub(super) digest: String,
    /// Or why it holds no LLVM IR.
    pub(super) unpacked: Result<Unpacked, String>,
    pub(super) is_other_text: bool,
    /// What messages call its first module.
    first_name: String,
}

impl SourceFile {
    /// The names of its copies in `scratch` start with `number`.
    pub(super) fn open(
        path: &Path,
        oversized: Oversized,
        scratch: &Scratch,
        number: usize,
    ) -> Result<Self> {
        let keep = |name: &str, bytes: &[u8]| scratch.write(&format!("{number}-{name}"), bytes);
        let label =
            if path == Path::new(STDIN) { "<stdin>".into() } else { path.display().to_string() };
        let unreadable = || format!("{label}: cannot be read");
        let (kept, input) = match path.to_str() {
            Some(SAMPLE) => {
                let input = read(path)?;
                (keep("sample.bc", input.buffers()[0].bytes())?, Ok(input))
            }
            Some(STD) => (irweigh_core::rust_std_path()?, read(path)),
            Some(STDIN) => spool(keep, &label, || Ok(io::stdin()))?,
            _ if fs::metadata(path).with_context(unreadable)?.is_dir() => {
                return Err(anyhow!("{label} is a folder: name one of the files in it"));
            }
            // `/dev/stdin` and its like mean something else in each process.
            _ if !path.is_file() || path.starts_with("/dev") => {
                let path = path.to_owned();
                spool(keep, &label, || File::open(path))?
            }
            _ => (path.to_owned(), read(path)),
        };
        let size = fs::metadata(&kept).with_context(unreadable)?.len();
        let input = match input {
            Err(refusal) if size > limits::INPUT_BYTES && oversized == Oversized::Refuse => {
                return Err(refusal);
            }
            input => input,
        };
        let digest = digest(&kept).with_context(unreadable)?;
        let first_name = input.as_ref().map_or("", |input| input.buffers()[0].name()).to_owned();
        let is_other_text = input.as_ref().is_ok_and(|input| !input.resembles_ir());
        let unpacked = match input {
            Ok(input) => Ok(unpack(&input, &kept, keep)?),
            Err(error) => Err(error.to_string()),
        };
        Ok(Self { label, path: kept, digest, unpacked, is_other_text, first_name })
    }

    /// What messages call the file, and where a measuring process reads it.
    pub(super) fn hand_over(&self) -> [OsString; 2] {
        match self.unpacked.as_ref().map(|unpacked| unpacked.files.as_slice()) {
            // An unpacked file spares each process the work, and its heap the traces of that work.
            Ok([only]) => [(&self.first_name).into(), only.into()],
            _ => [(&self.label).into(), (&self.path).into()],
        }
    }
}

/// Opening a pipe can block for as long as reading it can.
fn spool<R: Read>(
    keep: impl Fn(&str, &[u8]) -> Result<PathBuf>,
    label: &str,
    open: impl FnOnce() -> io::Result<R> + Send + 'static,
) -> Result<(PathBuf, Result<Input>)> {
    let name = label.to_owned();
    let bytes = interrupt::wait_for(move || -> Result<Vec<u8>> {
        let pipe = open().with_context(|| format!("{name}: cannot be read"))?;
        Ok(Input::read_stream(&name, pipe)?)
    })??;
    let kept = keep("piped", &bytes)?;
    let input = Input::from_bytes(label, bytes).map_err(Into::into);
    Ok((kept, input.inspect(|input| note_passed_over(label, input.passed_over()))))
}

fn unpack(
    input: &Input,
    file: &Path,
    keep: impl Fn(&str, &[u8]) -> Result<PathBuf>,
) -> Result<Unpacked> {
    let buffers = input.buffers();
    let is_plain = buffers.len() == 1 && input.size() == fs::metadata(file)?.len();
    let files = if is_plain {
        vec![file.to_owned()]
    } else {
        let extension = if input.format() == Format::Text { "ll" } else { "bc" };
        let members = buffers.iter().enumerate();
        members
            .map(|(at, buffer)| keep(&format!("{at}.{extension}"), buffer.bytes()))
            .collect::<Result<_>>()?
    };
    Ok(Unpacked { format: input.format(), bytes: input.size(), files })
}

fn digest(file: &Path) -> io::Result<String> {
    let mut hasher = Xxh3::new();
    io::copy(&mut File::open(file)?.take(limits::INPUT_BYTES), &mut hasher)?;
    Ok(digest_text(&hasher))
}
