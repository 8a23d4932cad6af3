//! What irweigh and the preloaded library say to each other, and the tables that irweigh reads out
//! of the library's memory. Both compile this file, and so always have the same version of it.
//!
//! The library connects once for each [`Request`], so the program never sees a descriptor of ours.
#![allow(dead_code, reason = "each side uses its own half")]

use std::io::{self, Read, Write};

/// Names the socket.
pub(crate) const SOCKET_VARIABLE: &str = "IRWEIGH_RECORDER";
pub(crate) const PAGE: u64 = 4096;
/// The threads that can allocate without waiting for each other.
pub(crate) const LANES: usize = 256;
pub(crate) const CURVE_POINTS: usize = 256;
pub(crate) const MOST_FRAMES: usize = 30;

/// A struct that is sent as its bytes.
///
/// # Safety
///
/// It must consist of `u64`s alone.
pub(crate) unsafe trait Words: Sized {
    fn zeroed() -> Self {
        // SAFETY: zero is a `u64`.
        unsafe { std::mem::zeroed() }
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: it has no padding, and any bytes are a value of it.
        unsafe { std::slice::from_raw_parts_mut((&raw mut *self).cast(), size_of::<Self>()) }
    }

    fn send(mut self, mut to: impl Write) -> io::Result<()> {
        to.write_all(self.bytes_mut())
    }

    fn receive(mut from: impl Read) -> io::Result<Self> {
        let mut value = Self::zeroed();
        from.read_exact(value.bytes_mut())?;
        Ok(value)
    }
}

// SAFETY: it is one.
unsafe impl Words for u64 {}

macro_rules! words {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$about:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub(crate) struct $name { $($(#[$about])* pub(crate) $field: $type,)* }
        // SAFETY: each field below is a `u64`, an array of them, or another of these structs.
        unsafe impl Words for $name {}
    )*};
}

/// The sorts of [`Request`].
pub(crate) mod ask {
    /// Followed by [`Entries`](super::Entries). The answer is a [`Setup`](super::Setup), to which
    /// the library replies with an error number or 0.
    pub(crate) const START: u64 = 0;
    /// For the return address in the argument. The answer is a [`Rule`](super::Rule).
    pub(crate) const RULE: u64 = 1;
    /// For the [`moment`](super::moment) in the argument. Given irweigh's process id, a copy
    /// sends its [`Frozen`](super::Frozen) and irweigh answers again. 0 declines for good.
    pub(crate) const COPY: u64 = 2;
    /// Followed by [`Totals`](super::Totals). The answer only lets the process go on.
    pub(crate) const END: u64 = 3;
    /// The argument is the address of the path. The answer only lets the process go on.
    pub(crate) const EXEC: u64 = 4;
}

/// Why a copy is made, or a function of the program's is watched.
pub(crate) mod moment {
    pub(crate) const PEAK: u64 = 0;
    pub(crate) const EXIT: u64 = 1;
    pub(crate) const ABORT: u64 = 2;
    pub(crate) const EXEC: u64 = 3;
    pub(crate) const UNLOAD: u64 = 4;
    /// Plus the index of one that the user named.
    pub(crate) const FUNCTION: u64 = 8;
    /// Plus the number of a snapshot that the program takes itself.
    pub(crate) const SNAPSHOT: u64 = 64;
}

/// What an allocator's function does.
pub(crate) mod effect {
    pub(crate) const ALLOCATE: u64 = 0;
    /// It frees its first argument.
    pub(crate) const FREE: u64 = 1;
    /// It resizes its first argument.
    pub(crate) const RESIZE: u64 = 2;
    /// As `posix_memalign`, it stores the block through its first argument.
    pub(crate) const ALLOCATE_INTO: u64 = 3;
    /// It is Rust's global allocator, which must pass each request on to one of the others.
    pub(crate) const DELEGATE: u64 = 4;
}

words! {
    struct Request {
        sort: u64,
        /// From the [`Setup`]. A forked process keeps it.
        program: u64,
        /// How many libraries have been unloaded, whose addresses others may have now.
        unloads: u64,
        argument: u64,
    }

    /// The addresses in the library that the watched functions are led to.
    struct Entries {
        allocator: u64,
        moment: u64,
    }

    /// Followed by so many patches, each by its bytes. Without any, the process is left alone.
    struct Setup {
        program: u64,
        patches: u64,
        /// How many of them are for new pages. They come first.
        trampolines: u64,
        /// 1 if the library is to take itself, the last, out of `LD_PRELOAD`.
        spares_children: u64,
    }

    struct Patch {
        address: u64,
        length: u64,
        /// 1 if the pages are to be mapped first.
        is_new: u64,
    }

    /// A watched function of an allocator. It lies beside the function's trampoline.
    struct Hook {
        /// The code that does what the function did.
        original: u64,
        effect: u64,
        /// The size of the block is `unit` times the arguments that have a bit in `factors`.
        unit: u64,
        factors: u64,
        /// Which allocator it belongs to.
        allocator: u64,
    }

    /// The registers that a call preserves, and where it returns to.
    struct Registers {
        r15: u64,
        r14: u64,
        r13: u64,
        r12: u64,
        rbx: u64,
        rbp: u64,
        rip: u64,
        rsp: u64,
    }

    struct Totals {
        allocations: u64,
        /// The most requested bytes so far.
        peak: u64,
        /// The calls of Rust's global allocator that reached no watched function.
        unwatched_calls: u64,
        /// 1 if a call of it did reach one. Where all its calls are inlined, none is seen.
        has_watched_call: u64,
        /// 1 if the library ran out of memory.
        is_incomplete: u64,
        /// The address of the library's own mapping.
        own_memory: u64,
        /// An array of [`CURVE_POINTS`] words: the highest heap in each stretch of allocations.
        curve: u64,
        curve_stretch: u64,
    }

    /// What a copy of the process tells of itself.
    struct Frozen {
        /// Why there is no copy, or 0.
        error: u64,
        process: u64,
        /// The requested bytes at the moment that it stands for.
        level: u64,
        totals: Totals,
        /// Of the thread that made it, as the program called us.
        registers: Registers,
        thread: u64,
        /// An array of [`LANES`] words: that of each thread that has allocated, or 0.
        thread_pointers: u64,
        /// An array of [`Stack`]s, whose first is not used.
        stacks: u64,
        stack_count: u64,
        /// The newest [`LeafHeader`].
        leaves: u64,
        /// The blocks that were freed since the moment: each a [`Freed`], and then its bytes in
        /// whole words.
        freed: u64,
        freed_length: u64,
    }

    /// The return addresses of an allocation, from the inside out.
    struct Stack {
        allocator: u64,
        length: u64,
        frames: [u64; MOST_FRAMES],
    }

    /// Lies in the page before a leaf of the [`shadow`].
    struct LeafHeader {
        /// The first address that the leaf is for.
        base: u64,
        older: u64,
    }

    struct Freed {
        address: u64,
        size: u64,
        stack: u64,
    }
}

/// The live blocks, as one `u32` for each 16 bytes of addresses. That of a block's start holds its
/// stack and its size, and all others are 0.
///
/// ```text
/// | stack: 20 bits | size: 12 bits |
/// ```
///
/// A size that does not fit is in the next two entries, which no other block can need. A block that
/// starts 8 bytes into its granule is in a second plane of the leaf, which glibc never touches.
pub(crate) mod shadow {
    pub(crate) const GRANULE: u64 = 16;
    pub(crate) const LEAST_ALIGNMENT: u64 = 8;
    pub(crate) const SIZE_BITS: u32 = 12;
    pub(crate) const LARGE: u32 = (1 << SIZE_BITS) - 1;
    pub(crate) const MOST_STACKS: u64 = 1 << (u32::BITS - SIZE_BITS);
    pub(crate) const LEAF_ADDRESSES: u64 = 16 << 20;
    /// With a page for the size of a block that starts at the very end.
    pub(crate) const PLANE_BYTES: u64 = LEAF_ADDRESSES / GRANULE * 4 + 4096;
    pub(crate) const PLANES: u64 = GRANULE / LEAST_ALIGNMENT;
}

/// How to get from a return address to the next, which compilers write down for exceptions.
///
/// A frame's CFA is the stack pointer from before the call that made it. Its return address lies
/// just below that.
#[derive(Clone, Copy)]
pub(crate) struct Rule {
    /// From `rsp`, or from `rbp`. It is 0 where the stack cannot be followed.
    pub(crate) cfa_offset: u32,
    pub(crate) is_from_rbp: bool,
    /// How far below the CFA the frame has saved `rbp`, or 0.
    pub(crate) saved_rbp: u16,
    /// Whether the function is an allocator's or a container's, and so no place of birth.
    pub(crate) is_plumbing: bool,
}

impl Rule {
    pub(crate) const END: Self =
        Self { cfa_offset: 0, is_from_rbp: false, saved_rbp: 0, is_plumbing: false };

    /// It is never 0.
    pub(crate) fn pack(self) -> u64 {
        u64::from(self.cfa_offset)
            | u64::from(self.saved_rbp) << 32
            | u64::from(self.is_from_rbp) << 48
            | u64::from(self.is_plumbing) << 49
            | 1 << 50
    }

    pub(crate) fn unpack(word: u64) -> Self {
        Self {
            cfa_offset: word as u32,
            saved_rbp: (word >> 32) as u16,
            is_from_rbp: word >> 48 & 1 == 1,
            is_plumbing: word >> 49 & 1 == 1,
        }
    }
}
