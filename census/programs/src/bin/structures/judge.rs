//! The allocator is the judge of the bytes, and `Drop` of the counts. Each expectation is a line of
//! a snapshot's name, a key and a number, with tabs between them.

use std::alloc::System;
use std::any::type_name;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use irweigh_subject::{Counting, snapshot};

#[global_allocator]
pub(crate) static HEAP: Counting<System> = Counting::new(System);

static LIVE_LEAVES: AtomicU64 = AtomicU64::new(0);

/// Owns a block, and knows how many of its type are alive.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Leaf {
    pub(crate) number: u32,
    text: String,
}

impl Leaf {
    pub(crate) fn new(number: u64) -> Self {
        LIVE_LEAVES.fetch_add(1, Relaxed);
        Self { number: number as u32, text: "x".repeat(number as usize % 40) }
    }
}

impl Drop for Leaf {
    fn drop(&mut self) {
        LIVE_LEAVES.fetch_sub(1, Relaxed);
    }
}

pub(crate) fn expect(name: &str, key: &str, value: u64) {
    println!("{name}\t{key}\t{value}");
}

pub(crate) fn expect_count<T>(name: &str, count: u64) {
    expect(name, &format!("count of {}", type_name::<T>()), count);
}

/// The bytes and the blocks that dropping it frees.
pub(crate) fn freed_by<T>(value: T) -> (u64, u64) {
    let before = HEAP.counts();
    drop(value);
    let after = HEAP.counts();
    (before.requested_bytes - after.requested_bytes, before.live_blocks - after.live_blocks)
}

/// Takes a snapshot of a root that owns all its memory, and all the leaves that are alive.
pub(crate) fn owning<T>(name: &str, root: T) {
    snapshot(name, &root);
    expect_count::<Leaf>(name, LIVE_LEAVES.load(Relaxed));
    let (bytes, blocks) = freed_by(root);
    expect(name, "reached_bytes", bytes);
    expect(name, "typed_bytes", bytes);
    expect(name, "reached_blocks", blocks);
    expect(name, "borrowed_bytes", 0);
    expect(name, "gaps", 0);
}
