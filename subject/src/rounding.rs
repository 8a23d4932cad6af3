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
    fn jemalloc_has_four_classes_to_each_doubling() {
        let sizes = [1, 9, 17, 128, 129, 161, 256, 257, 4097];
        assert_eq!(sizes.map(round_jemalloc), [8, 16, 32, 128, 160, 192, 256, 320, 5120]);
    }
}
