//! Records the heap of a program that knows nothing of irweigh: each live block with the call stack
//! that allocated it, and the program's memory at its peak or at another moment.
//!
//! A small library, in `preload/`, is loaded into the program. This crate serves it while the
//! program runs, and then reads the frozen copies that it made. It knows nothing of types. It is a
//! part of the `irweigh` command, and has no stable interface.

mod capture;
#[allow(unsafe_code)]
mod files;
mod symbols;
#[cfg(can_record)]
mod watch;
mod wishes;

pub use capture::{
    Allocator, Block, Blocks, Capture, Curve, Frame, LiveFrame, LoadedFile, Recording, Resident,
    Stack,
};
pub use files::{linked_debug_file, map};
pub use symbols::{Function, Symbols, demangle};
#[cfg(can_record)]
pub use watch::Recorder;
pub use wishes::{FULL_CPP_DEBUG_INFO, FULL_DEBUG_INFO, Moment, Wishes};

/// Cannot be made on this machine.
#[cfg(not(can_record))]
#[allow(missing_docs)]
pub enum Recorder {}

#[cfg(not(can_record))]
#[allow(missing_docs)]
impl Recorder {
    pub fn attach(
        _: &mut std::process::Command,
        _: &std::path::Path,
        _: Wishes,
    ) -> anyhow::Result<Self> {
        anyhow::bail!("a census of a whole program needs Linux on x86-64, with glibc")
    }

    pub fn finish(self, _: bool) -> Recording {
        match self {}
    }
}
