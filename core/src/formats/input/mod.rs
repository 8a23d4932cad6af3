//! Files as people have them, recognised by content and unpacked to plain text or bitcode.
//!
//! All unpacking happens when an [`Input`] is made, so none of it counts towards a measured load.

mod compression;
mod file_type;
mod folder;
mod object_file;
mod plain_text;
mod streams;
mod toolchain;
mod unpack;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use folder::Folder;
pub use toolchain::rust_std_path;

use crate::formats::bitcode;
use crate::ir::Ir;
use crate::support::{DAMAGED, Error, limits};
use unpack::Unpacker;

const INPUT_GIB: u64 = limits::INPUT_BYTES.div_ceil(1 << 30);

/// How a module is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// LLVM assembly, as in a `.ll` file.
    Text,
    /// LLVM bitcode, as in a `.bc` file.
    Bitcode,
}

impl Format {
    /// `text` or `bitcode`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Bitcode => "bitcode",
        }
    }
}

/// What a plain `.ll` or `.bc` file would hold.
#[derive(Clone)]
pub struct Buffer {
    name: String,
    bytes: Vec<u8>,
}

impl Buffer {
    /// The input's name, or `archive(member)`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text or bitcode, free of any container.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    fn read_into(&self, format: Format, ir: &mut Ir) -> Result<(), Error> {
        let Self { name, bytes } = self;
        let first_type = ir.type_bound();
        match format {
            Format::Bitcode => bitcode::read(bytes, ir).map_err(|error| error.in_file(name)),
            Format::Text => crate::formats::text::read(bytes, ir)
                .map_err(|error| plain_text::explain(error, name, bytes)),
        }?;
        ir.expand_types_from(first_type).map_err(|cause| Error::from(cause).in_file(name))
    }
}

/// One file's content, ready to be read any number of times.
#[derive(Clone)]
pub struct Input {
    name: String,
    format: Format,
    buffers: Vec<Buffer>,
    passed_over: Vec<String>,
}

impl Input {
    /// Reads and unpacks a file. The path `-` stands for standard input.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if path == Path::new("-") {
            let name = "<stdin>";
            return Self::from_bytes(name, Self::read_stream(name, io::stdin().lock())?);
        }
        let name = path.display().to_string();
        let bytes = read_file(path).map_err(|error| error.in_file(&name))?;
        Unpacker::new(path.parent()).finish(name, bytes)
    }

    /// All of a stream, unless it is past the limit on size. Messages call it `name`.
    pub fn read_stream(name: &str, stream: impl Read) -> Result<Vec<u8>, Error> {
        read_all(stream, 0).map_err(|error| error.in_file(name))
    }

    /// Unpacks a file's content. Messages call it `name`.
    pub fn from_bytes(name: impl Into<String>, bytes: Vec<u8>) -> Result<Self, Error> {
        Unpacker::new(None).finish(name.into(), bytes)
    }

    /// Puts another file's modules after this one's, so that all are read into one context.
    pub fn append(&mut self, other: Self) -> Result<(), Error> {
        if other.format != self.format {
            return Err(
                Error::new(format!("this is not {}", self.format.name())).in_file(&other.name)
            );
        }
        self.buffers.extend(other.buffers);
        self.passed_over.extend(other.passed_over);
        check_size(self.size())
    }

    /// Adds the input's modules to `ir`. After an error, `ir` is only fit to be dropped.
    pub fn read_into(&self, ir: &mut Ir) -> Result<(), Error> {
        ir.limiting_expansion(self.size(), |ir| {
            self.buffers.iter().try_for_each(|buffer| buffer.read_into(self.format, ir))
        })?;
        ir.shrink_to_fit();
        Ok(())
    }

    /// Whether it is bitcode, or text that starts as LLVM's does. It may still be refused.
    pub fn resembles_ir(&self) -> bool {
        let resembles = |buffer: &Buffer| plain_text::resembles_ir(plain_text::head(&buffer.bytes));
        self.format == Format::Bitcode || self.buffers.iter().all(resembles)
    }

    /// The path as it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The format of every buffer.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The modules: one, or more for an archive or a linked program.
    pub fn buffers(&self) -> &[Buffer] {
        &self.buffers
    }

    /// The size of all buffers together.
    pub fn size(&self) -> u64 {
        self.buffers.iter().map(|buffer| buffer.bytes.len() as u64).sum()
    }

    /// The members of an archive that hold no bitcode, and so are not weighed.
    pub fn passed_over(&self) -> &[String] {
        &self.passed_over
    }
}

impl std::fmt::Debug for Input {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({} bytes of {})", self.name, self.size(), self.format.name())
    }
}

fn read_file(path: &Path) -> Result<Vec<u8>, Error> {
    if path.is_dir() {
        return Err(Error::new("this is a folder").with_help("name one of the files in it"));
    }
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    check_size(size)?;
    read_all(file, size as usize)
}

fn read_all(source: impl Read, expected: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let reserved = bytes.try_reserve_exact(expected).map_err(io::Error::from);
    let read = reserved.and_then(|()| source.take(limits::INPUT_BYTES + 1).read_to_end(&mut bytes));
    read.map_err(|error| match error.kind() {
        io::ErrorKind::OutOfMemory => Error::new(format!(
            "memory ran out after {} MiB of the input, before its limit of {INPUT_GIB} GiB",
            bytes.len() >> 20
        )),
        _ => unreadable(error),
    })?;
    check_size(bytes.len() as u64)?;
    Ok(bytes)
}

fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot be read: {error}"))
}

fn check_size(bytes: u64) -> Result<(), Error> {
    if bytes <= limits::INPUT_BYTES {
        return Ok(());
    }
    Err(Error::new(format!("the input is larger than the limit of {INPUT_GIB} GiB"))
        .with_help("use bitcode, which is a fifth the size of text, or split it with llvm-split"))
}

/// A file that ends early or contradicts itself.
fn damaged(cause: impl Into<String>) -> Error {
    Error::new(cause).with_help(DAMAGED)
}

#[cfg(all(test, feature = "layout-packed", feature = "table-dense"))]
mod tests {
    use super::*;
    use crate::storage::Variant;
    use crate::storage::layout::Packed;
    use crate::storage::table::Dense;

    #[test]
    fn a_module_past_the_range_of_the_ids_is_refused_with_that_cause() {
        let text = format!("define void @f() {{\n{}ret void\n}}", "fence seq_cst\n".repeat(9000));
        let input = Input::from_bytes("large.ll", text.into()).unwrap();
        let read = |id_limit| {
            let mut ir = Ir::<Variant<Packed, Dense>>::default();
            ir.id_limit = id_limit;
            input.read_into(&mut ir)
        };
        assert!(read(10_000).is_ok());
        assert!(read(8000).unwrap_err().to_string().contains("range of 32-bit ids"));
    }
}
