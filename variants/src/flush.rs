//! Emptying the processor's caches of this process's heap. LLVM's probe does the same.

use std::cell::RefCell;
use std::hint::black_box;

const LINE_BYTES: usize = 64;
/// Several times the last-level cache that one core can use, on the processors that need it.
const EVICTION_BYTES: usize = 128 << 20;

/// Afterwards the first read of any part of the heap goes to memory.
pub(crate) fn flush_heap() {
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    if by_instruction::flush().is_some() {
        return;
    }
    evict();
}

/// Pushes everything out by reading something else. It works anywhere, but some lines may stay.
fn evict() {
    thread_local! {
        static FILLER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    }
    FILLER.with_borrow_mut(|filler| {
        // Pages of zeros could all be one page.
        filler.resize(EVICTION_BYTES, 1);
        black_box(black_box(filler).iter().step_by(LINE_BYTES).fold(0, |sum, byte| sum ^ byte));
    });
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod by_instruction {
    use std::arch::asm;
    use std::arch::x86_64::{__cpuid, __cpuid_count};
    use std::ops::Range;
    use std::sync::LazyLock;

    use super::LINE_BYTES;

    const PAGE_BYTES: usize = 4096;
    const PAGES_AT_ONCE: usize = 4096;

    /// A virtual machine is slow to answer this.
    static HAS_CLFLUSHOPT: LazyLock<bool> =
        LazyLock::new(|| __cpuid(0).eax >= 7 && __cpuid_count(7, 0).ebx & 1 << 23 != 0);

    /// Does nothing without the instruction, or without `/proc`.
    pub(super) fn flush() -> Option<()> {
        let maps = std::fs::read("/proc/self/maps").ok().filter(|_| *HAS_CLFLUSHOPT)?;
        for mapping in String::from_utf8_lossy(&maps).lines().filter_map(heap_mapping) {
            for start in mapping.clone().step_by(PAGES_AT_ONCE * PAGE_BYTES) {
                flush_resident(start, PAGES_AT_ONCE.min((mapping.end - start) / PAGE_BYTES));
            }
        }
        // SAFETY: it only waits for the flushes.
        unsafe { asm!("mfence", options(nostack, preserves_flags)) };
        Some(())
    }

    /// The addresses in a line of `/proc/self/maps`, if they are writable and belong to no file.
    fn heap_mapping(line: &str) -> Option<Range<usize>> {
        let fields: Vec<&str> = line.split_whitespace().collect();
        let [addresses, "rw-p", _offset, _device, "0", ..] = fields[..] else { return None };
        let (start, end) = addresses.split_once('-')?;
        Some(usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?)
    }

    /// To flush a page that was never touched would fault it in.
    fn flush_resident(start: usize, pages: usize) {
        let mut is_resident = [0_u8; PAGES_AT_ONCE];
        // SAFETY: there is a byte for each page. The call fails if the range is no longer mapped.
        if unsafe { libc::mincore(start as _, pages * PAGE_BYTES, is_resident.as_mut_ptr()) } != 0 {
            return;
        }
        for page in (0..pages).filter(|&page| is_resident[page] & 1 != 0) {
            let first = start + page * PAGE_BYTES;
            for line in (first..first + PAGE_BYTES).step_by(LINE_BYTES) {
                // SAFETY: it changes no memory. The page is mapped, and the processes that take
                // times have no other thread that could unmap it.
                unsafe { asm!("clflushopt [{}]", in(reg) line, options(nostack, preserves_flags)) };
            }
        }
    }

    #[cfg(test)]
    mod tests {
        use super::*;

        #[test]
        fn the_heap_is_what_is_writable_and_in_no_file() {
            assert_eq!(heap_mapping("1000-3000 rw-p 00000000 00:00 0  [heap]"), Some(4096..12288));
            assert_eq!(heap_mapping("1000-2000 rw-p 00000000 00:00 0"), Some(4096..8192));
            assert_eq!(heap_mapping("1000-2000 ---p 00000000 00:00 0"), None);
            assert_eq!(heap_mapping("1000-2000 rw-p 00001000 fe:01 77  /lib/a b.so"), None);
        }
    }
}
