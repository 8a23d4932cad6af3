//! Memory straight from the kernel.

use std::ffi::c_int;
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};

const READ_AND_WRITE: c_int = libc::PROT_READ | libc::PROT_WRITE;
/// Private, anonymous and without reserved swap. The last keeps the kernel from joining these pages
/// to a mapping of the heap, with which they would be copied.
const FLAGS: c_int = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;

/// A type of which all zeros are a value, and that needs no more alignment than a page has.
///
/// # Safety
///
/// Both must be so.
pub(super) unsafe trait Zeroable {}

// SAFETY: zero is a byte.
unsafe impl Zeroable for u8 {}
// SAFETY: `Pages` is a transparent `NonNull`, so zero is `None`.
unsafe impl<T: Zeroable, const N: usize> Zeroable for Option<Pages<T, N>> {}

/// An array that starts as zeros. Only the pages that are written to take memory.
#[repr(transparent)]
pub(super) struct Pages<T: Zeroable, const N: usize>(NonNull<[T; N]>);

// SAFETY: it owns its elements, as a `Box` does.
unsafe impl<T: Zeroable + Send, const N: usize> Send for Pages<T, N> {}

impl<T: Zeroable, const N: usize> Pages<T, N> {
    pub(super) fn new() -> Option<Self> {
        // SAFETY: a new anonymous mapping touches no memory that exists.
        let at = unsafe {
            libc::mmap(ptr::null_mut(), size_of::<[T; N]>(), READ_AND_WRITE, FLAGS, -1, 0)
        };
        if at == libc::MAP_FAILED {
            return None;
        }
        NonNull::new(at.cast()).map(Self)
    }
}

impl<T: Zeroable, const N: usize> Deref for Pages<T, N> {
    type Target = [T; N];

    fn deref(&self) -> &[T; N] {
        // SAFETY: the mapping is ours until the drop, and began as valid values.
        unsafe { self.0.as_ref() }
    }
}

impl<T: Zeroable, const N: usize> DerefMut for Pages<T, N> {
    fn deref_mut(&mut self) -> &mut [T; N] {
        // SAFETY: as in `deref`.
        unsafe { self.0.as_mut() }
    }
}

/// The elements are not dropped.
impl<T: Zeroable, const N: usize> Drop for Pages<T, N> {
    fn drop(&mut self) {
        // SAFETY: this is the whole mapping, and nothing borrows it any more.
        unsafe { libc::munmap(self.0.as_ptr().cast(), size_of::<[T; N]>()) };
    }
}
