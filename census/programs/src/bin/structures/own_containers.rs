//! Containers that no reader knows.
#![allow(dead_code, reason = "the census reads the fields")]

use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr::NonNull;

use irweigh_subject::snapshot;

use crate::judge::{Leaf, expect, expect_count, owning};

struct List<T> {
    start: NonNull<T>,
    len: u32,
    cap: u32,
}

impl<T> List<T> {
    fn new(items: Vec<T>) -> Self {
        let (start, len, cap) = items.into_raw_parts();
        Self { start: NonNull::new(start).unwrap(), len: len as u32, cap: cap as u32 }
    }
}

impl<T> Drop for List<T> {
    fn drop(&mut self) {
        // SAFETY: these are the parts of a vector.
        drop(unsafe { Vec::from_raw_parts(self.start.as_ptr(), self.len as _, self.cap as _) });
    }
}

/// A box with the tag 0 or 1, or a small number with the tag 2.
struct Tagged<T> {
    bits: usize,
    marker: PhantomData<T>,
}

impl<T> Tagged<T> {
    fn new<U>(value: U, tag: usize) -> Self {
        Self { bits: Box::into_raw(Box::new(value)).expose_provenance() | tag, marker: PhantomData }
    }
}

impl<T> Drop for Tagged<T> {
    fn drop(&mut self) {
        let address = std::ptr::with_exposed_provenance_mut::<()>(self.bits & !3);
        // SAFETY: the tag says what was boxed.
        unsafe {
            match self.bits & 3 {
                0 => drop(Box::from_raw(address.cast::<T>())),
                1 => drop(Box::from_raw(address.cast::<Leaf>())),
                _ => {}
            }
        }
    }
}

union Either {
    leaf: ManuallyDrop<Leaf>,
    number: u64,
}

/// Two leaves of 10 bytes, in room for four. A third has been moved out, and is alive.
fn list() -> (List<Leaf>, Leaf) {
    let mut leaves = Vec::with_capacity(4);
    leaves.extend([10, 10, 10].map(Leaf::new));
    let moved = leaves.pop().unwrap();
    (List::new(leaves), moved)
}

pub(crate) fn take_with_hints() {
    let number = Tagged { bits: 0x7770 | 2, marker: PhantomData };
    let tagged = [Tagged::<List<Leaf>>::new(list().0, 0), Tagged::new(Leaf::new(4), 1), number];
    let list = list().0;
    owning("hinted", (list, List::<Leaf>::new(Vec::new()), tagged));
}

pub(crate) fn take_without_hints() {
    let (list, _moved) = list();
    snapshot("list", &list);
    expect("list", "reached_bytes", 4 * size_of::<Leaf>() as u64);
    expect("list", "typed_bytes", 0);
    expect("list", "gaps", 1);
    expect_count::<Leaf>("list", 0);

    snapshot("tagged", &Tagged::<Leaf>::new(Leaf::new(4), 1));
    expect("tagged", "reached_bytes", 0);
    expect("tagged", "guessed_bytes", size_of::<Leaf>() as u64 + 4);

    let unions = (Either { leaf: ManuallyDrop::new(Leaf::new(7)) }, MaybeUninit::new(Leaf::new(8)));
    snapshot("unions", &unions);
    expect("unions", "reached_bytes", 0);
    expect("unions", "guessed_bytes", 7 + 8);
    expect("unions", "gaps", 2);
    expect_count::<Leaf>("unions", 0);

    let other = Box::new(Leaf::new(1));
    let mut block = Box::new([0_u8; 4000]);
    let freed = &raw mut *block;
    drop(block);
    let wild = std::ptr::without_provenance_mut::<Leaf>(0xdead_beef_0000);
    snapshot("wild", &(freed, wild, std::ptr::null::<Leaf>(), &raw const *other));
    expect("wild", "reached_bytes", 0);
    expect_count::<Leaf>("wild", 0);

    let mut dropped = ManuallyDrop::new(Vec::from([1, 2, 3].map(Leaf::new)));
    // SAFETY: it is not used again.
    unsafe { ManuallyDrop::drop(&mut dropped) };
    snapshot("dropped", &dropped);
    expect("dropped", "gaps", 1);
    expect_count::<Leaf>("dropped", 0);
}
