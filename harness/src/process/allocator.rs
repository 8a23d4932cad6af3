//! The global allocator: one of several back ends, picked once, behind a counter.
//!
//! A binary has one global allocator, and Rust allocates before `main`. So the first allocation
//! reads the choice from the environment, which the parent sets for each measuring process.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::CStr;
use std::process::Command;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use irweigh_subject::{Backend, Counting, Measurement};

#[global_allocator]
pub(crate) static HEAP: Counting<Picked> = Counting::of_backend(Picked(AtomicU8::new(UNPICKED)));

const VARIABLE: &CStr = c"IRWEIGH_ALLOCATOR";
const UNPICKED: u8 = 0;
const SYSTEM: u8 = 1;
const DHAT: u8 = 2;
#[cfg(feature = "jemalloc")]
const JEMALLOC: u8 = 3;

/// An allocator that figures can be taken under.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Allocator {
    System,
    #[cfg(feature = "jemalloc")]
    Jemalloc,
}

impl Allocator {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::System => "system",
            #[cfg(feature = "jemalloc")]
            Self::Jemalloc => "jemalloc",
        }
    }

    /// The bytes that a request of this size gets.
    pub(crate) fn round(self, size: u64) -> u64 {
        match self {
            Self::System => System.round(size),
            #[cfg(feature = "jemalloc")]
            // SAFETY: `nallocx` only computes, and is defined for every size but zero.
            Self::Jemalloc => unsafe { tikv_jemalloc_sys::nallocx(size.max(1) as usize, 0) as u64 },
        }
    }

    /// The library and its version, where it can be asked.
    pub(crate) fn version(self) -> String {
        match self {
            #[cfg(all(target_os = "linux", target_env = "gnu"))]
            Self::System => {
                // SAFETY: glibc returns a static C string.
                let version = unsafe { CStr::from_ptr(libc::gnu_get_libc_version()) };
                format!("glibc {}", version.to_string_lossy())
            }
            #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
            Self::System => String::new(),
            #[cfg(feature = "jemalloc")]
            Self::Jemalloc => {
                let version = tikv_jemalloc_ctl::version::read().unwrap_or_default();
                format!("jemalloc {}", version.split('-').next().unwrap_or_default())
            }
        }
    }

    /// Makes a process of this binary run on this allocator.
    pub(crate) fn pick_for(self, command: &mut Command) {
        command.env(&*VARIABLE.to_string_lossy(), self.name());
    }
}

/// Makes a process of this binary run on the system allocator, watched by dhat.
pub(crate) fn pick_dhat_for(command: &mut Command) {
    command.env(&*VARIABLE.to_string_lossy(), "dhat");
}

/// Lets predictions from this measurement use the page size that jemalloc has on this machine.
pub(crate) fn note_jemalloc_page(measurement: &mut Measurement) {
    let unusual = Some(jemalloc_page_bytes()).filter(|&bytes| bytes != 4 << 10);
    measurement.jemalloc_page_bytes = measurement.jemalloc_page_bytes.or(unusual);
}

#[cfg(feature = "jemalloc")]
fn jemalloc_page_bytes() -> u64 {
    // SAFETY: `arenas.page` is a `size_t`.
    let page = unsafe { tikv_jemalloc_ctl::raw::read::<usize>(b"arenas.page\0") };
    page.unwrap_or_default() as u64
}

/// What the jemalloc that Rust programs link is built with.
#[cfg(not(feature = "jemalloc"))]
fn jemalloc_page_bytes() -> u64 {
    match (cfg!(target_arch = "aarch64"), cfg!(target_vendor = "apple")) {
        (true, true) => 16 << 10,
        (true, false) => 64 << 10,
        (false, _) => 4 << 10,
    }
}

/// The back end that the environment names, or else the system's.
pub(crate) struct Picked(AtomicU8);

impl Picked {
    #[inline]
    fn get(&self) -> u8 {
        match self.0.load(Relaxed) {
            UNPICKED => self.pick(),
            picked => picked,
        }
    }

    /// `std::env` would allocate.
    #[cold]
    fn pick(&self) -> u8 {
        // SAFETY: the first allocation comes before any other thread, so nothing changes the
        // environment while the C string is read.
        let name = unsafe {
            let value = libc::getenv(VARIABLE.as_ptr());
            if value.is_null() { c"" } else { CStr::from_ptr(value) }
        };
        let picked = match name.to_bytes() {
            b"dhat" => DHAT,
            #[cfg(feature = "jemalloc")]
            b"jemalloc" => JEMALLOC,
            _ => SYSTEM,
        };
        self.0.store(picked, Relaxed);
        picked
    }

    /// The allocator that hands out the blocks. dhat takes its blocks from the system.
    fn allocator(&self) -> Allocator {
        match self.get() {
            #[cfg(feature = "jemalloc")]
            JEMALLOC => Allocator::Jemalloc,
            _ => Allocator::System,
        }
    }
}

macro_rules! forward {
    ($($method:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[inline]
        unsafe fn $method(&self, $($argument: $type),*) -> $result {
            // SAFETY: the caller keeps `GlobalAlloc`'s contract.
            unsafe {
                match self.get() {
                    DHAT => dhat::Alloc.$method($($argument),*),
                    #[cfg(feature = "jemalloc")]
                    JEMALLOC => jemallocator::Jemalloc.$method($($argument),*),
                    _ => System.$method($($argument),*),
                }
            }
        }
    )*};
}

// SAFETY: the choice never changes, so each block returns to the back end that it came from.
unsafe impl GlobalAlloc for Picked {
    forward! {
        alloc(layout: Layout) -> *mut u8;
        alloc_zeroed(layout: Layout) -> *mut u8;
        dealloc(block: *mut u8, layout: Layout) -> ();
        realloc(block: *mut u8, layout: Layout, new_size: usize) -> *mut u8;
    }
}

impl Backend for Picked {
    fn name(&self) -> &'static str {
        self.allocator().name()
    }

    unsafe fn usable_size(&self, block: *mut u8, layout: Layout) -> usize {
        // SAFETY: the caller promises a live block of this back end.
        unsafe {
            match self.allocator() {
                Allocator::System => System.usable_size(block, layout),
                #[cfg(feature = "jemalloc")]
                Allocator::Jemalloc => jemallocator::usable_size(block),
            }
        }
    }

    fn round(&self, size: u64) -> u64 {
        self.allocator().round(size)
    }
}

#[cfg(all(test, feature = "jemalloc", target_pointer_width = "64"))]
mod tests {
    use super::*;

    #[test]
    fn the_model_behind_predictions_has_the_size_classes_of_the_linked_jemalloc() {
        let mut measurement = Measurement::default();
        note_jemalloc_page(&mut measurement);
        let around_powers = (13..34).flat_map(|bits| [1 << bits, (1 << bits) + 1, 3 << bits]);
        for size in (1..=5000).chain(around_powers) {
            let model = measurement.footprint(irweigh_subject::AllocatorModel::Jemalloc, size);
            assert_eq!(model, Allocator::Jemalloc.round(size), "{size} bytes");
        }
    }
}
