//! How the arenas and columns grow.

/// Makes room for `more` elements. Small arenas double, so that there are few calls; large ones
/// grow by an eighth, so that little is spare.
#[inline]
pub(super) fn make_room<T>(arena: &mut Vec<T>, more: usize) {
    #[cold]
    fn grow<T>(arena: &mut Vec<T>, more: usize) {
        const FIRST: usize = 2 << 10;
        const DOUBLE_UNTIL: usize = 32 << 10;
        let bytes = size_of_val(arena.as_slice());
        let step = bytes.clamp(FIRST, DOUBLE_UNTIL).max(bytes / 8);
        arena.reserve_exact(more.max(step / size_of::<T>()));
    }
    if arena.capacity() - arena.len() < more {
        grow(arena, more);
    }
}

/// Grows an arena that is nearly full towards the size that the load expects, so that it is copied
/// a few times and not dozens. The further off that is, the less of it is trusted.
#[inline]
pub(super) fn expect_growth<T>(arena: &mut Vec<T>, factor: f32) {
    let len = arena.len();
    if arena.capacity() - len < len / 16 && factor > 1.1 {
        let factor = if factor > 2.0 { (factor / 2.0).clamp(1.5, 4.0) } else { factor };
        arena.reserve_exact((len as f32 * (factor - 1.0)) as usize);
    }
}
