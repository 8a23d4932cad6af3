//! The files of a snapshot. Only their owner can read them, since they hold the program's secrets.
//!
//! - `N.memory`: the mappings that matter, one after another.
//! - `N.marks`: the marks of the same addresses.
//! - `N.header`: the first page of the program's file as it was loaded, which has its build id.
//! - `N.exit`: after a process's last snapshot, the most bytes that it ever had requested.
//! - `N.index`: lines of a key and a value, in which addresses are hexadecimal. It ends with the
//!   line `end`, and then the snapshot's name.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read, Write};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::heap::Heap;
use super::marks::marks_for;
use super::pages::Pages;

const VERSION: u32 = 1;
const LONGEST_PATH: usize = 4096;
const LONGEST_MAPS: usize = 32 << 20;
const CHUNK: usize = 64 << 10;
const HEADER_BYTES: usize = 4096;
const OWNER_ONLY: u32 = 0o600;

pub(super) struct Files {
    pub(super) number: usize,
    index: File,
    memory: File,
    marks: File,
    header: File,
}

/// One call of `snapshot`.
pub(super) struct Request<'a> {
    pub(super) name: &'a str,
    /// The address of a reference to the root.
    pub(super) reference: usize,
    /// The address of a function whose debug info names the type of that reference.
    pub(super) marker: usize,
    /// Whether the process has no other thread.
    pub(super) is_alone: bool,
}

/// A line of `/proc/self/maps`.
struct Mapping<'a> {
    line: &'a [u8],
    addresses: Range<usize>,
    is_writable: bool,
    /// A path, a name such as `[stack]`, or nothing.
    name: &'a [u8],
}

impl<'a> Mapping<'a> {
    fn parse(line: &'a [u8]) -> Option<Self> {
        let mut words = line.splitn(6, |&byte| byte == b' ');
        let (start, end) = str::from_utf8(words.next()?).ok()?.split_once('-')?;
        let start = usize::from_str_radix(start, 16).ok()?;
        let end = usize::from_str_radix(end, 16).ok()?;
        let is_writable = words.next()?.starts_with(b"rw");
        let name = words.nth(3).unwrap_or_default().trim_ascii_start();
        Some(Self { line, addresses: start..end, is_writable, name })
    }
}

impl Files {
    /// Takes the first number that no thread or process has taken.
    pub(super) fn create(folder: &OsStr) -> io::Result<Self> {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        loop {
            let number = NEXT.fetch_add(1, Relaxed);
            let create = |extension| create(folder, number, extension);
            let index = match create("index") {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                index => index?,
            };
            let memory = create("memory")?;
            let marks = create("marks")?;
            return Ok(Self { number, index, memory, marks, header: create("header")? });
        }
    }

    pub(super) fn write(&mut self, heap: &Heap, request: &Request) -> io::Result<()> {
        let &Request { name, reference, marker, is_alone } = request;
        writeln!(self.index, "version {VERSION}")?;
        writeln!(self.index, "reference {reference:x}\nmarker {marker:x}")?;
        writeln!(self.index, "allocations {}\npeak {}", heap.allocations, heap.footprint.peak)?;
        writeln!(self.index, "requested-peak {}", heap.requested.peak)?;
        writeln!(self.index, "other-threads {}", !is_alone)?;
        if let Some((allocator, model)) = heap.allocator {
            writeln!(self.index, "allocator {allocator}")?;
            writeln!(self.index, "model {}", model.name())?;
        }
        if !heap.marks.is_complete {
            return Err(ErrorKind::OutOfMemory.into());
        }
        self.copy_mappings(heap, reference, marker)?;
        write!(self.index, "end\n{name}")
    }

    /// Copies what holds a block, the root, this thread's or the first thread's stack, or statics.
    fn copy_mappings(&mut self, heap: &Heap, reference: usize, marker: usize) -> io::Result<()> {
        // The kernel reads for us: it minds neither padding nor what other threads are writing.
        let memory = File::open("/proc/self/mem")?;
        let mut root = [0; size_of::<usize>()];
        memory.read_exact_at(&mut root, reference as u64)?;
        let root = usize::from_ne_bytes(root);

        let mut maps = Pages::<u8, LONGEST_MAPS>::new().ok_or(ErrorKind::OutOfMemory)?;
        let maps = read_whole("/proc/self/maps", &mut *maps)?;
        let mappings = || maps.split(|&byte| byte == b'\n').filter_map(Mapping::parse);
        let code = mappings().find(|mapping| mapping.addresses.contains(&marker));
        let code = code.ok_or(ErrorKind::NotFound)?;
        self.index.write_all(b"code ")?;
        self.index.write_all(code.line)?;
        self.index.write_all(b"\n")?;
        let first = mappings().find(|mapping| mapping.name == code.name);
        let mut header = [0; HEADER_BYTES];
        memory
            .read_exact_at(&mut header, first.ok_or(ErrorKind::NotFound)?.addresses.start as u64)?;
        self.header.write_all(&header)?;

        let mut copied = 0;
        let mut end_of_data = 0;
        for Mapping { addresses, name, .. } in mappings().filter(|mapping| mapping.is_writable) {
            // Statics that start as zero follow the others, in a mapping without a name.
            let has_statics = name == code.name || addresses.start == end_of_data;
            if name == code.name {
                end_of_data = addresses.end;
            }
            let is_wanted = has_statics
                || name == b"[stack]"
                || addresses.contains(&reference)
                || addresses.contains(&root)
                || heap.marks.of(addresses.clone()).any(|(_, piece)| !is_zero(piece));
            if !is_wanted {
                continue;
            }
            writeln!(self.index, "region {:x}-{:x}", addresses.start, addresses.end)?;
            self.copy_memory(&memory, addresses.clone(), copied)?;
            for (offset, piece) in heap.marks.of(addresses.clone()) {
                write_sparsely(&self.marks, piece, marks_for(copied) + offset)?;
            }
            copied += addresses.len();
        }
        self.memory.set_len(copied as u64)?;
        self.marks.set_len(marks_for(copied) as u64)
    }

    fn copy_memory(&self, memory: &File, addresses: Range<usize>, offset: usize) -> io::Result<()> {
        let mut buffer = Pages::<u8, CHUNK>::new().ok_or(ErrorKind::OutOfMemory)?;
        for start in addresses.clone().step_by(CHUNK) {
            let chunk = &mut buffer[..CHUNK.min(addresses.end - start)];
            chunk.fill(0);
            // Another thread may have unmapped pages by now. Those held no live block.
            let _ = memory.read_exact_at(chunk, start as u64);
            write_sparsely(&self.memory, chunk, offset + (start - addresses.start))?;
        }
        Ok(())
    }
}

pub(super) fn write_peak_at_exit(folder: &OsStr, number: usize, peak: usize) -> io::Result<()> {
    write!(create(folder, number, "exit")?, "{peak}")
}

fn create(folder: &OsStr, number: usize, extension: &str) -> io::Result<File> {
    let mut buffer = [0; LONGEST_PATH];
    let mut path = Cursor::new(&mut buffer[..]);
    path.write_all(folder.as_bytes())?;
    write!(path, "/{number}.{extension}")?;
    let length = path.position() as usize;
    let path = OsStr::from_bytes(&buffer[..length]);
    File::options().write(true).create_new(true).mode(OWNER_ONLY).open(path)
}

fn read_whole<'a>(path: &str, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
    let mut file = File::open(path)?;
    let mut length = 0;
    loop {
        match file.read(&mut buffer[length..])? {
            0 => return Ok(&buffer[..length]),
            more => length += more,
        }
    }
}

/// Leaves holes for zeros, so that capacity that was never touched takes no disk.
fn write_sparsely(file: &File, bytes: &[u8], offset: usize) -> io::Result<()> {
    for (index, chunk) in bytes.chunks(CHUNK).enumerate() {
        if !is_zero(chunk) {
            file.write_all_at(chunk, (offset + index * CHUNK) as u64)?;
        }
    }
    Ok(())
}

/// One `memcmp`, which is fast in a build without optimisation too.
fn is_zero(bytes: &[u8]) -> bool {
    bytes.split_first().is_none_or(|(&first, rest)| first == 0 && *rest == bytes[..rest.len()])
}
