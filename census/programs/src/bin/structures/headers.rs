//! Lists that keep a header in the block of their elements, as a config file describes them.

use std::alloc::{Layout, alloc, dealloc};
use std::ptr::{self, NonNull};

use crate::judge::{Leaf, owning};

#[repr(C)]
struct Inner {
    name: Leaf,
    length: u16,
    children: [Thin; 0],
}

#[repr(C)]
struct Header {
    length: usize,
    capacity: usize,
}

/// Its pointer is to the header.
struct Thin(NonNull<Inner>);

/// These two point past it.
struct AfterBytes {
    elements: NonNull<Leaf>,
    length: usize,
}

struct AfterHeader(NonNull<Leaf>);

fn layout<H, T>(capacity: usize) -> Layout {
    Layout::from_size_align(size_of::<H>() + capacity * size_of::<T>(), 8).unwrap()
}

/// Returns the address of the first element.
fn block<H, T>(header: H, elements: Vec<T>, capacity: usize) -> NonNull<T> {
    // SAFETY: the block has room for the header and for all the elements.
    unsafe {
        let start = NonNull::new(alloc(layout::<H, T>(capacity))).unwrap().cast::<H>();
        start.write(header);
        let first = start.add(1).cast::<T>();
        elements.into_iter().enumerate().for_each(|(index, it)| first.add(index).write(it));
        first
    }
}

/// # Safety
///
/// `first` must be from `block`, with these figures.
unsafe fn free<H, T>(first: NonNull<T>, length: usize, capacity: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        let start = first.cast::<H>().sub(1);
        start.drop_in_place();
        ptr::slice_from_raw_parts_mut(first.as_ptr(), length).drop_in_place();
        dealloc(start.as_ptr().cast(), layout::<H, T>(capacity));
    }
}

fn tree(depth: u16) -> Thin {
    let children = (0..depth).map(|_| tree(depth - 1)).collect();
    let header = Inner { name: Leaf::new(depth.into()), length: depth, children: [] };
    // SAFETY: the header lies just before the elements.
    Thin(unsafe { block::<_, Thin>(header, children, depth.into()).cast::<Inner>().sub(1) })
}

impl Drop for Thin {
    fn drop(&mut self) {
        // SAFETY: `tree` made it.
        unsafe {
            let length = self.0.as_ref().length.into();
            free::<Inner, Thin>(self.0.add(1).cast(), length, length);
        }
    }
}

impl Drop for AfterBytes {
    fn drop(&mut self) {
        // SAFETY: `take` made it.
        unsafe { free::<[u64; 2], _>(self.elements, self.length, self.length) }
    }
}

impl Drop for AfterHeader {
    fn drop(&mut self) {
        // SAFETY: `take` made it.
        unsafe {
            let Header { length, capacity } = self.0.cast::<Header>().sub(1).read();
            free::<Header, _>(self.0, length, capacity);
        }
    }
}

pub(crate) fn take() {
    owning("thin", tree(4));
    let leaves = |length: usize| (0..length as u64).map(Leaf::new).collect();
    let after_bytes =
        |length| AfterBytes { elements: block([0_u64; 2], leaves(length), length), length };
    let after_header =
        |length| AfterHeader(block(Header { length, capacity: 9 }, leaves(length), 9));
    owning("past the header", ([0, 1, 5].map(after_bytes), [0, 1, 5].map(after_header)));
}
