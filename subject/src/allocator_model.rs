//! What an allocator spends on a request, worked out without asking it. The models are of 64-bit
//! builds with default settings, and `scripts/check/allocators` holds each to the real library.

/// The size of a page, unless a measurement gives another for jemalloc.
const PAGE: u64 = 4096;
/// What glibc keeps in front of each block. A mapped block has 8 more, which are not counted, since
/// a total of earlier releases can then be converted by its number of blocks alone.
const GLIBC_HEADER: u64 = 8;
const GLIBC_SMALLEST_CHUNK: u64 = 32;
const GLIBC_MAPPING_THRESHOLD: u64 = 128 << 10;
/// Beyond this, a block of mimalloc's has pages to itself.
const MIMALLOC_LARGEST_CLASS: u64 = 80 << 10;

/// How an allocator rounds, and so what a measurement's `live_bytes` holds beside the requests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "protocol", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "protocol", serde(rename_all = "kebab-case"))]
pub enum AllocatorModel {
    /// glibc's whole chunks, each with its header of 8 bytes.
    Glibc,
    /// The same without the headers, for a version 1 subject that gave no number of blocks.
    GlibcWithoutHeaders,
    /// jemalloc from 5.3.1 on, where a block of more than 8 pages takes whole pages.
    Jemalloc,
    /// jemalloc up to 5.3.0, which has four classes to each doubling at every size.
    #[cfg_attr(feature = "protocol", serde(rename = "jemalloc-5.3.0"))]
    Jemalloc530,
    /// mimalloc 3.7. Version 2 has the same classes up to 80 KiB, and coarser ones above.
    Mimalloc,
    /// The allocator did not say how it rounds, so all figures are as requested.
    Unrounded,
    /// The figures are rounded, by an allocator that irweigh has no model of.
    #[default]
    #[cfg_attr(feature = "protocol", serde(other))]
    Other,
}

impl AllocatorModel {
    /// Those under which a heap can be predicted.
    pub(crate) const NAMES: [(Self, &str); 4] = [
        (Self::Glibc, "glibc"),
        (Self::Jemalloc, "jemalloc"),
        (Self::Jemalloc530, "jemalloc-5.3.0"),
        (Self::Mimalloc, "mimalloc"),
    ];

    /// What options and tables call it.
    pub fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(model, _)| *model == self).map_or("other", |(_, name)| name)
    }

    /// The bytes that the allocator spends on a fresh block of this size: rounding and header too.
    pub fn footprint(self, size: u64) -> u64 {
        self.footprint_with_page(size, None)
    }

    /// What it still spends on a block that `realloc` has cut down, if that is more than it would
    /// on a fresh one. glibc and mimalloc leave a block whole when little would come off.
    pub fn footprint_if_kept(self, old_size: u64, new_size: u64) -> Option<u64> {
        let old = self.footprint(old_size);
        let fresh = self.footprint(new_size);
        let kept = match self {
            _ if new_size == 0 || fresh >= old => return None,
            Self::Glibc if old >= GLIBC_MAPPING_THRESHOLD => {
                round_up(new_size.saturating_add(2 * GLIBC_HEADER), PAGE) - GLIBC_HEADER
            }
            Self::Glibc if old - fresh < GLIBC_SMALLEST_CHUNK => old,
            Self::Mimalloc if new_size >= old - old / 8 => old,
            Self::Mimalloc if new_size > MIMALLOC_LARGEST_CLASS && new_size >= old / 2 => old,
            _ => fresh,
        };
        (kept > fresh).then_some(kept)
    }

    /// The same as `footprint` where jemalloc was built for pages of another size.
    pub(crate) fn footprint_with_page(self, size: u64, jemalloc_page: Option<u64>) -> u64 {
        let page = jemalloc_page.filter(|&page| page.is_power_of_two() && page >= PAGE);
        let page = page.unwrap_or(PAGE);
        let usable = match self {
            Self::Glibc | Self::GlibcWithoutHeaders => usable_in_glibc(size),
            Self::Jemalloc if size > page.saturating_mul(8) => round_up(size, page),
            Self::Jemalloc | Self::Jemalloc530 => four_classes_to_a_doubling(size),
            Self::Mimalloc => usable_in_mimalloc(size),
            Self::Unrounded | Self::Other => size,
        };
        usable.saturating_add(self.header_bytes())
    }

    /// What it spends on each block beyond the bytes that the program may use.
    pub fn header_bytes(self) -> u64 {
        if self == Self::Glibc { GLIBC_HEADER } else { 0 }
    }
}

/// A chunk is a multiple of 16 bytes, and at least 32. Large blocks are mapped in whole pages. A
/// real block can differ a little: glibc leaves a remainder of 16 bytes attached, and raises its
/// mapping threshold as mapped blocks are freed.
fn usable_in_glibc(size: u64) -> u64 {
    let chunk = round_up(size.saturating_add(GLIBC_HEADER), 16).max(GLIBC_SMALLEST_CHUNK);
    if chunk < GLIBC_MAPPING_THRESHOLD {
        chunk - GLIBC_HEADER
    } else {
        round_up(chunk.saturating_add(GLIBC_HEADER), PAGE) - 2 * GLIBC_HEADER
    }
}

/// Beyond its classes, a block takes whole pages, and then ever larger steps.
fn usable_in_mimalloc(size: u64) -> u64 {
    match size {
        _ if size <= MIMALLOC_LARGEST_CLASS => four_classes_to_a_doubling(size),
        _ if size < 512 << 10 => round_up(size, PAGE),
        _ if size < 2 << 20 => round_up(size, 64 << 10),
        _ if size < 8 << 20 => round_up(size, 256 << 10),
        _ if size < 32 << 20 => round_up(size, 1 << 20),
        _ => round_up(size, 4 << 20),
    }
}

/// 8, then multiples of 16 up to 128, then 160, 192, 224, 256, 320 and so on.
fn four_classes_to_a_doubling(size: u64) -> u64 {
    match size {
        0..=8 => 8,
        9..=128 => round_up(size, 16),
        _ => round_up(size, 1 << ((size - 1).ilog2() - 2)),
    }
}

fn round_up(size: u64, step: u64) -> u64 {
    size.checked_next_multiple_of(step).unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn larger_pages_make_jemallocs_large_blocks_coarser() {
        let footprints = |page| {
            let footprint = |size| AllocatorModel::Jemalloc.footprint_with_page(size, Some(page));
            [4097, 33_000, 600_000].map(footprint)
        };
        assert_eq!(footprints(4 << 10), [5120, 36_864, 602_112]);
        assert_eq!(footprints(64 << 10), [5120, 40_960, 655_360]);
    }
}
