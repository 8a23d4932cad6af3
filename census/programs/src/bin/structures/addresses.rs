//! Memory that only a number or a raw pointer owns, and values that may be stale.
#![allow(dead_code, reason = "the census reads the fields")]

use std::collections::HashMap;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use irweigh_subject::snapshot;

use crate::judge::{Leaf, expect};

struct Handle(u64);

struct Interner {
    strings: Vec<&'static str>,
    chunk: NonNull<u8>,
}

pub(crate) fn take() {
    in_numbers();
    owned_and_borrowed();
    taken();
}

/// Of a block of 100 bytes.
fn address() -> usize {
    Box::into_raw(Box::new([1_u8; 100])).expose_provenance()
}

fn expect_guess<T>(name: &str, root: T, blocks: u64) {
    snapshot(name, &root);
    expect(name, "guessed_bytes", 100 * blocks);
}

fn in_numbers() {
    expect_guess("vector", vec![address(), address(), 7], 2);
    expect_guess("array", Box::new([address(), address(), address()]), 3);
    expect_guess("table", HashMap::from([(1_u8, address()), (2, address())]), 2);
    expect_guess("wrapped", vec![Some(Handle(address() as u64)), None], 1);
    expect_guess("low tag", vec![address() | 3], 1);
    expect_guess("in a NaN", vec![f64::from_bits(address() as u64 | 0xfff8 << 48)], 1);
    expect_guess("as bytes", address().to_ne_bytes().to_vec(), 1);
    expect_guess("mere numbers", Vec::from_iter(0..1000_usize), 0);
    expect("mere numbers", "gaps", 0);
}

fn owned_and_borrowed() {
    let chunk = "a".repeat(10_000).leak();
    let interner = Interner { strings: vec![&chunk[..5]], chunk: NonNull::from(&*chunk).cast() };
    snapshot("interner", &interner);
    expect("interner", "reached_bytes", 10_000 + size_of::<&str>() as u64);
    expect("interner", "borrowed_bytes", 0);
    expect("interner", "gaps", 1);
}

fn taken() {
    let mut slot = ManuallyDrop::new(Leaf::new(30));
    // SAFETY: the slot is not used again.
    let leaf = unsafe { ManuallyDrop::take(&mut slot) };
    snapshot("taken", &slot);
    expect("taken", "doubtful_bytes", 30);
    drop(leaf);
}
