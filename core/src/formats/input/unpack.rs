//! Opens containers, one within another, until only text or bitcode is left.

use std::path::Path;

use object::read::archive::ArchiveFile;

use super::file_type::FileType;
use super::{
    Buffer, Format, Input, check_size, compression, damaged, object_file, plain_text, read_file,
    streams,
};
use crate::formats::bitcode;
use crate::support::{Error, limits};

pub(super) struct Unpacker<'a> {
    /// Where the members of a thin archive are looked for.
    folder: Option<&'a Path>,
    format: Format,
    buffers: Vec<Buffer>,
    passed_over: Vec<String>,
    unpacked_bytes: u64,
}

/// What surrounds the bytes at hand.
#[derive(Clone, Copy, Default)]
struct Within {
    depth: u32,
    archive: bool,
}

impl<'a> Unpacker<'a> {
    pub(super) fn new(folder: Option<&'a Path>) -> Self {
        let (buffers, passed_over) = Default::default();
        Self { folder, format: Format::Bitcode, buffers, passed_over, unpacked_bytes: 0 }
    }

    pub(super) fn finish(mut self, name: String, bytes: Vec<u8>) -> Result<Input, Error> {
        self.unpack(&name, bytes, Within::default()).map_err(|error| error.in_file(&name))?;
        if self.buffers.is_empty() {
            return Err(Error::new("no member of this archive holds LLVM bitcode")
                .with_help(object_file::HOW_TO_EMBED)
                .in_file(&name));
        }
        let Self { format, buffers, passed_over, .. } = self;
        Ok(Input { name, format, buffers, passed_over })
    }

    fn unpack(&mut self, name: &str, bytes: Vec<u8>, within: Within) -> Result<(), Error> {
        if within.depth > limits::CONTAINER_DEPTH {
            let limit = limits::CONTAINER_DEPTH;
            return Err(Error::new(format!("containers nest deeper than the limit of {limit}"))
                .with_help("unpack it first"));
        }
        let inner = Within { depth: within.depth + 1, ..within };
        match FileType::of(&bytes) {
            FileType::Bitcode => self.bitcode(name, bytes),
            FileType::Archive => self.archive(name, &bytes, Within { archive: true, ..inner }),
            FileType::Compressed(codec) if !within.archive => {
                let content = compression::decompress(codec, &bytes, usize::MAX)?;
                drop(bytes);
                self.unpack(name, content, inner)
            }
            FileType::Object => match object_file::embedded_bitcode(&bytes)? {
                Some(section) => self.bitcode(name, section.to_vec()),
                None if within.archive => self.pass_over(name),
                None => Err(object_file::without_bitcode(&bytes)),
            },
            _ if within.archive => self.pass_over(name),
            FileType::Foreign { what, help } => {
                Err(Error::new(format!("this is {what}")).with_help(help))
            }
            _ => {
                self.format = Format::Text;
                self.keep(name, plain_text::clean(bytes)?)
            }
        }
    }

    fn bitcode(&mut self, name: &str, bytes: Vec<u8>) -> Result<(), Error> {
        match &*streams::split(&bytes)? {
            [only] if only.len() == bytes.len() => self.keep(name, bytes),
            all => all.iter().try_for_each(|range| self.keep(name, bytes[range.clone()].to_vec())),
        }
    }

    fn archive(&mut self, name: &str, bytes: &[u8], within: Within) -> Result<(), Error> {
        let broken = |why| damaged(format!("bad archive: {why}"));
        for member in ArchiveFile::parse(bytes).map_err(broken)?.members() {
            let member = member.map_err(broken)?;
            let file = String::from_utf8_lossy(member.name());
            // Rust's own description of a crate, never code.
            if file.starts_with("lib.rmeta") {
                continue;
            }
            let content = match (member.is_thin(), self.folder) {
                (false, _) => member.data(bytes).map(<[u8]>::to_vec).map_err(broken),
                (true, Some(folder)) if within.depth == 1 => thin_member(&folder.join(&*file)),
                (true, _) => Err(Error::new("a thin archive only names its members")
                    .with_help("give the path of the archive, in the folder where it was made")),
            };
            let name = format!("{name}({file})");
            content
                .and_then(|content| self.unpack(&name, content, within))
                .map_err(|error| error.in_file(&name))?;
        }
        Ok(())
    }

    fn keep(&mut self, name: &str, bytes: Vec<u8>) -> Result<(), Error> {
        if self.format == Format::Bitcode {
            bitcode::check_outline(&bytes)?;
        }
        self.unpacked_bytes += bytes.len() as u64;
        self.buffers.push(Buffer { name: name.to_owned(), bytes });
        check_size(self.unpacked_bytes)
    }

    fn pass_over(&mut self, name: &str) -> Result<(), Error> {
        self.passed_over.push(name.to_owned());
        Ok(())
    }
}

/// The archive chooses this path, and a device or a pipe would never end.
fn thin_member(path: &Path) -> Result<Vec<u8>, Error> {
    if path.is_file() {
        return read_file(path);
    }
    Err(Error::new(format!("the thin archive names {}, which is not a file", path.display()))
        .with_help("keep a thin archive beside its objects"))
}
