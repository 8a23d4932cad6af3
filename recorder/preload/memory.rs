//! The library's own memory. It is one mapping, so that irweigh can tell it from the program's.

use std::io::{self, ErrorKind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::system::{self, Call, MAP_NORESERVE};
use crate::wire::{PAGE, Totals};

/// Only the pages that are written to take memory.
const LARGEST: u64 = 256 << 30;
const SMALLEST: u64 = 512 << 20;
const MADV_NOHUGEPAGE: u64 = 15;
const MADV_DONTDUMP: u64 = 16;

static START: AtomicU64 = AtomicU64::new(0);
static NEXT: AtomicU64 = AtomicU64::new(0);
static END: AtomicU64 = AtomicU64::new(0);
static HAS_RUN_OUT: AtomicBool = AtomicBool::new(false);

/// Under `ulimit -v`, the large steps leave most of what is allowed to the program.
pub(crate) fn reserve() -> io::Result<()> {
    let mut size = LARGEST;
    let start = loop {
        match system::map(0, size, MAP_NORESERVE) {
            Err(_) if size > SMALLEST => size /= 8,
            outcome => break outcome?,
        }
    };
    for advice in [MADV_NOHUGEPAGE, MADV_DONTDUMP] {
        // SAFETY: neither changes what the memory holds.
        let _ = unsafe { system::call(Call::Madvise, &[start, size, advice]) };
    }
    START.store(start, Relaxed);
    NEXT.store(start, Relaxed);
    END.store(start + size, Relaxed);
    Ok(())
}

/// The address of whole pages of zeros, which are never given back.
pub(crate) fn take(bytes: u64) -> io::Result<u64> {
    let bytes = bytes.next_multiple_of(PAGE);
    let advance = |next: u64| Some(next + bytes).filter(|&end| end <= END.load(Relaxed));
    NEXT.fetch_update(Relaxed, Relaxed, advance).map_err(|_| {
        HAS_RUN_OUT.store(true, Relaxed);
        ErrorKind::OutOfMemory.into()
    })
}

pub(crate) fn describe(totals: &mut Totals) {
    totals.own_memory = START.load(Relaxed);
    totals.is_incomplete = HAS_RUN_OUT.load(Relaxed).into();
}
