//! A program's or a library's file: its segments, its functions and what built it.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use memmap2::Mmap;
use object::elf::PT_TLS;
use object::read::elf::{ElfFile64, ProgramHeader};
use object::{NativeEndian, Object, ObjectSection, ObjectSegment};

use crate::{FULL_CPP_DEBUG_INFO, FULL_DEBUG_INFO, Symbols, linked_debug_file, map};

/// That of the preloaded library's file.
pub(super) const RECORDER_NAME: &str = "irweigh-recorder";

struct Segment {
    addresses: Range<u64>,
    in_file: Range<u64>,
}

pub(super) struct Module {
    pub(super) path: PathBuf,
    pub(super) bytes: Mmap,
    segments: Vec<Segment>,
    pub(super) symbols: Symbols,
    /// Whether it has more symbols than those that it exports.
    pub(super) has_symbols: bool,
    pub(super) has_debug_info: bool,
    pub(super) is_rust: bool,
    pub(super) eh_frame: Range<u64>,
    pub(super) eh_frame_hdr: Range<u64>,
    constants: Range<u64>,
    /// For a program, how far below each thread pointer its thread-locals begin.
    pub(super) thread_local_bytes: u64,
}

impl Module {
    /// `readable` leads to the file even if `path` no longer does.
    pub(super) fn open(path: &Path, readable: &Path) -> Result<Self> {
        let bytes = map(readable)?;
        let name = || path.display().to_string();
        let file = object::File::parse(&*bytes).with_context(name)?;
        // If that is missing, the census says so.
        let linked = linked_debug_file(path, &file).ok().flatten();
        let linked = linked.map(|path| map(&path)).transpose()?;
        let linked = linked.as_deref().map(object::File::parse).transpose().with_context(name)?;
        let described = linked.as_ref().unwrap_or(&file);

        let section = |name| {
            let section = file.section_by_name(name);
            section.map_or(0..0, |section| section.address()..section.address() + section.size())
        };
        let comment = file.section_by_name(".comment").and_then(|section| section.data().ok());
        let mut module = Self {
            path: path.to_owned(),
            segments: file.segments().map(|segment| Segment::of(&segment)).collect(),
            symbols: Symbols::new(described.symbols().chain(file.dynamic_symbols())),
            has_symbols: described.symbols().next().is_some(),
            has_debug_info: described.has_debug_symbols(),
            is_rust: comment.is_some_and(|text| contains(text, "rustc version")),
            eh_frame: section(".eh_frame"),
            eh_frame_hdr: section(".eh_frame_hdr"),
            constants: section(".rodata"),
            thread_local_bytes: thread_local_bytes(&bytes).with_context(name)?,
            bytes,
        };
        module.is_rust = module.is_rust || module.has_constant("RUST_BACKTRACE");
        Ok(module)
    }

    pub(super) fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// What to tell its user if it lacks symbols.
    pub(super) fn how_to_build(&self) -> &'static str {
        if self.is_rust { FULL_DEBUG_INFO } else { FULL_CPP_DEBUG_INFO }
    }

    pub(super) fn is_recorder(&self) -> bool {
        self.file_name() == format!("memfd:{RECORDER_NAME}")
    }

    /// All that it takes up when it is loaded.
    pub(super) fn addresses(&self) -> Range<u64> {
        let start = self.segments.iter().map(|segment| segment.addresses.start).min();
        let end = self.segments.iter().map(|segment| segment.addresses.end).max();
        start.unwrap_or(0)..end.unwrap_or(0)
    }

    /// The bytes from this address to the end of its segment.
    pub(super) fn bytes_from(&self, address: u64) -> &[u8] {
        let segment = self.segments.iter().find(|segment| segment.addresses.contains(&address));
        let bytes = segment.and_then(|Segment { addresses, in_file }| {
            let start = in_file.start + (address - addresses.start);
            self.bytes.get(start as usize..in_file.end as usize)
        });
        bytes.unwrap_or_default()
    }

    pub(super) fn bytes_of(&self, addresses: &Range<u64>) -> &[u8] {
        let length = (addresses.end - addresses.start) as usize;
        self.bytes_from(addresses.start).get(..length).unwrap_or_default()
    }

    pub(super) fn has_constant(&self, text: &str) -> bool {
        contains(self.bytes_of(&self.constants), text)
    }
}

impl Segment {
    fn of(segment: &object::Segment) -> Self {
        let (start, length) = segment.file_range();
        let addresses = segment.address()..segment.address() + segment.size();
        Self { addresses, in_file: start..start + length }
    }
}

fn contains(bytes: &[u8], text: &str) -> bool {
    memchr::memmem::find(bytes, text.as_bytes()).is_some()
}

fn thread_local_bytes(bytes: &[u8]) -> object::Result<u64> {
    let file = ElfFile64::<NativeEndian>::parse(bytes)?;
    let mut headers = file.elf_program_headers().iter();
    let header = headers.find(|header| header.p_type(NativeEndian) == PT_TLS);
    Ok(header.map_or(0, |header| {
        let start = header.p_vaddr(NativeEndian);
        let end = start + header.p_memsz(NativeEndian);
        end.next_multiple_of(header.p_align(NativeEndian).max(1)) - start
    }))
}
