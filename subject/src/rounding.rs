//! What an allocator hands out for a request, worked out without asking it.

/// What `malloc_usable_size` reports for a fresh block of `size` bytes under 64-bit glibc.
///
/// A chunk is a multiple of 16 bytes, at least 32, and 8 of them are its header, which is not
/// counted. Large blocks are mapped in whole pages. A real block can differ a little: glibc leaves
/// a remainder of 16 bytes attached, and raises its mapping threshold as mapped blocks are freed.
pub fn round_glibc(size: u64) -> u64 {
    const HEADER: u64 = 8;
    const MAPPING_THRESHOLD: u64 = 128 << 10;
    const PAGE: u64 = 4096;
    let chunk = round_up(size.saturating_add(HEADER), 16).max(32);
    if chunk < MAPPING_THRESHOLD {
        chunk - HEADER
    } else {
        round_up(chunk.saturating_add(HEADER), PAGE) - 2 * HEADER
    }
}

/// The size class of `size` bytes in a 64-bit jemalloc 5.4 with its default quantum of 16 bytes: 8,
/// then multiples of 16 up to 128, then four classes to each doubling up to 32 KiB, then pages.
///
/// Builds of jemalloc differ, so a program that links one should ask its `nallocx`.
pub fn round_jemalloc(size: u64) -> u64 {
    match size {
        0..=8 => 8,
        9..=128 => round_up(size, 16),
        129..=32768 => round_up(size, 1 << ((size - 1).ilog2() - 2)),
        _ => round_up(size, 4096),
    }
}

fn round_up(size: u64, step: u64) -> u64 {
    size.checked_next_multiple_of(step).unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(all(target_os = "linux", target_env = "gnu", target_pointer_width = "64"))]
    fn the_glibc_model_agrees_with_glibc() {
        use crate::Backend;
        use std::alloc::{Layout, System};

        for size in (1..600).chain([4096, 70_000]) {
            // A reused chunk may be larger than needed, so take the smallest of several.
            let mut blocks: Vec<Vec<u8>> = (0..16).map(|_| Vec::with_capacity(size)).collect();
            let layout = Layout::array::<u8>(size).unwrap();
            // SAFETY: the test's global allocator is `System`, and the vectors are live.
            let usable =
                |block: &mut Vec<u8>| unsafe { System.usable_size(block.as_mut_ptr(), layout) };
            let smallest = blocks.iter_mut().map(usable).min().unwrap();
            assert_eq!(round_glibc(size as u64), smallest as u64, "{size} bytes");
        }
    }

    #[test]
    fn jemalloc_has_four_classes_to_each_doubling() {
        let sizes = [1, 9, 17, 128, 129, 161, 256, 257, 4097];
        assert_eq!(sizes.map(round_jemalloc), [8, 16, 32, 128, 160, 192, 256, 320, 5120]);
    }
}
