//! What an allocator hands out for a request, worked out without asking it.

pub(crate) const SMALLEST_PAGE: u64 = 4096;

/// What `malloc_usable_size` reports for a fresh block of `size` bytes under 64-bit glibc.
///
/// A chunk is a multiple of 16 bytes, at least 32, and 8 of them are its header, which is not
/// counted. Large blocks are mapped in whole pages, taken to be 4 KiB. A real block can differ a
/// little: glibc leaves a remainder of 16 bytes attached, and raises its mapping threshold as mapped
/// blocks are freed.
pub fn round_glibc(size: u64) -> u64 {
    const HEADER: u64 = 8;
    const MAPPING_THRESHOLD: u64 = 128 << 10;
    let chunk = round_up(size.saturating_add(HEADER), 16).max(32);
    if chunk < MAPPING_THRESHOLD {
        chunk - HEADER
    } else {
        round_up(chunk.saturating_add(HEADER), SMALLEST_PAGE) - 2 * HEADER
    }
}

/// The size class of `size` bytes in a 64-bit jemalloc 5.4 with pages of 4 KiB and its default
/// quantum of 16 bytes: 8, then multiples of 16 up to 128, then four classes to each doubling up to
/// 8 pages, then pages.
///
/// Builds of jemalloc differ, so a program that links one should ask its `nallocx`.
pub fn round_jemalloc(size: u64) -> u64 {
    round_jemalloc_with_page(size, SMALLEST_PAGE)
}

/// `page` is a power of two, and no less than [`SMALLEST_PAGE`].
pub(crate) fn round_jemalloc_with_page(size: u64, page: u64) -> u64 {
    match size {
        0..=8 => 8,
        9..=128 => round_up(size, 16),
        _ if size <= page.saturating_mul(8) => round_up(size, 1 << ((size - 1).ilog2() - 2)),
        _ => round_up(size, page),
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

    #[test]
    fn larger_pages_make_jemallocs_large_blocks_coarser() {
        let rounded =
            |page| [4097, 33_000, 600_000].map(|size| round_jemalloc_with_page(size, page));
        assert_eq!(rounded(4 << 10), [5120, 36_864, 602_112]);
        assert_eq!(rounded(64 << 10), [5120, 40_960, 655_360]);
    }
}
