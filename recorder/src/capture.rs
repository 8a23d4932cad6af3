//! What a recorder finds.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use memmap2::Mmap;

use crate::Moment;

/// All that one command gave.
#[derive(Debug, Default)]
pub struct Recording {
    /// By moment, and then the largest heap first. A command may run several programs.
    pub captures: Vec<Capture>,
    /// Why a program, or a moment of one, is missing from those.
    pub errors: Vec<anyhow::Error>,
    /// For each snapshot that a program took itself, by its number.
    pub snapshots: BTreeMap<usize, Blocks>,
}

/// One process at one moment.
#[derive(Debug)]
pub struct Capture {
    /// Which moment.
    pub moment: Moment,
    /// The program's file.
    pub program: PathBuf,
    /// The first page of that file as it ran, which has its build id.
    pub program_header: Vec<u8>,
    /// When it began to run.
    pub start: std::time::SystemTime,
    /// What to take off an address in the process to get that in the file.
    pub bias: u64,
    /// Whether Rust's compiler built the program. Any other is taken to be in C or C++.
    pub is_rust: bool,
    /// The shared libraries of such a program.
    pub libraries: Vec<LoadedFile>,
    /// What was live.
    pub blocks: Blocks,
    /// Rising and apart. They hold the blocks, the statics of the program and of those libraries,
    /// and the threads' stacks.
    pub regions: Vec<Range<u64>>,
    /// The bytes of the regions, one after another.
    pub memory: Mmap,
    /// The frames in all those files, for each thread that was at rest, from the inside out.
    pub threads: Vec<Vec<LiveFrame>>,
    /// What may be live of each thread's stack. That is all of it, unless the thread was at rest.
    pub stacks: Vec<Range<u64>>,
    /// For each thread, where the program's thread-locals begin.
    pub thread_locals: Vec<u64>,
    /// Over the whole run.
    pub curve: Curve,
    /// What the kernel had given it.
    pub resident: Resident,
}

/// A shared library.
#[derive(Clone, Debug)]
pub struct LoadedFile {
    /// Where it is.
    pub path: PathBuf,
    /// What to take off an address in the process to get that in the file.
    pub bias: u64,
}

/// The live blocks, and where they were allocated.
#[derive(Debug, Default)]
pub struct Blocks {
    /// By address.
    pub live: Vec<Block>,
    /// All that the process has allocated from, whether or not a block of it is live. The first has
    /// no frames.
    pub stacks: Vec<Stack>,
}

/// A live block.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    /// Its first byte.
    pub address: u64,
    /// As requested.
    pub size: u64,
    /// An index into the stacks.
    pub stack: u32,
}

/// The calls that led to an allocator.
#[derive(Debug)]
pub struct Stack {
    /// Which one.
    pub allocator: Allocator,
    /// Whether it was asked for whole words, so that the program may have wanted up to 7 bytes
    /// less.
    pub is_in_words: bool,
    /// From the inside out. It ends a little way into the code that is not plumbing.
    pub frames: Vec<Arc<Frame>>,
}

/// The allocators that are told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Allocator {
    /// The C library's.
    Glibc,
    /// From 5.3.1 on.
    Jemalloc,
    /// Up to 5.3.0.
    Jemalloc530,
    /// Of any version.
    Mimalloc,
    /// Any other that goes by the name `malloc`.
    Other,
}

/// A call in a stack.
#[derive(Debug)]
pub struct Frame {
    /// The name of the program's or the library's file.
    pub file: String,
    /// Whether that is the program's.
    pub is_in_program: bool,
    /// An address within the call instruction, as the file has it.
    pub address: u64,
    /// The same in the process.
    pub loaded_address: u64,
    /// The demangled name of the function, if the file has a symbol for it.
    pub symbol: Option<String>,
}

/// A call that has not returned yet.
#[derive(Clone, Debug)]
pub struct LiveFrame {
    /// An address within the call instruction, in the process.
    pub address: u64,
    /// The addresses that the frame takes up. Their end is its canonical frame address.
    pub extent: Range<u64>,
    /// By DWARF's numbers, as far as they are known.
    pub registers: [Option<u64>; 16],
}

/// The requested bytes over time. The clock is the number of allocations.
#[derive(Clone, Debug, Default)]
pub struct Curve {
    /// The clock at the end of each stretch, and the highest heap in it.
    pub points: Vec<(u64, u64)>,
    /// The clock at the moment of the capture.
    pub now: u64,
    /// The clock at the end.
    pub allocations: u64,
    /// The highest heap of all.
    pub peak: u64,
}

/// Resident bytes, without the recorder's own.
#[derive(Clone, Debug, Default)]
pub struct Resident {
    /// The most at any time of the run. The other figures are of the moment.
    pub maximum: u64,
    /// In the mappings that hold blocks.
    pub heap: u64,
    /// The pages of those mappings that are not resident, rising.
    pub untouched: Vec<Range<u64>>,
    /// Code, constants and any other mapped file.
    pub files: u64,
    /// Of all threads.
    pub stacks: u64,
    /// Statics, and anonymous mappings that hold no block.
    pub other: u64,
}
