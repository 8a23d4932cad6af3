//! One live block, as the counter and the census's record see it.

use std::alloc::Layout;

#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub(crate) address: usize,
    /// As requested.
    pub(crate) size: usize,
    /// With the allocator's rounding.
    pub(crate) usable: usize,
    /// With its header too.
    pub(crate) footprint: usize,
}

impl Block {
    /// Whether `realloc` moves it by `mremap`, which needs no second copy. glibc does so for a
    /// block that has a mapping of its own, and only such a block of glibc's ends at a multiple of
    /// 16. Rust does not hand a block of a stricter alignment to the C library's `realloc`.
    pub(crate) fn is_remapped(self, layout: Layout) -> bool {
        let is_of_glibc = self.footprint > self.usable;
        is_of_glibc && self.usable.is_multiple_of(16) && layout.align() <= 16
    }
}
