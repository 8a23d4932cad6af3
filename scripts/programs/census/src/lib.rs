//! What the programs share. Each takes the file that its argument names, and prints what the census
//! must find: lines of a snapshot's name, a key and a number, with tabs between them.

use std::alloc::System;
use std::any::type_name;

use irweigh_subject::{Counting, snapshot};

#[global_allocator]
static HEAP: Counting<System> = Counting::new(System);

pub fn input() -> String {
    HEAP.start();
    std::fs::read_to_string(std::env::args_os().nth(1).expect("a file")).expect("a text file")
}

pub fn expect_count<T>(name: &str, count: usize) {
    // The debug info has no lifetimes.
    println!("{name}\t{}\t{count}", type_name::<T>().replace("<'_>", ""));
}

/// Takes a snapshot, and expects what dropping the root frees.
pub fn weigh<T>(name: &str, root: T) {
    snapshot(name, &root);
    let before = HEAP.counts();
    drop(root);
    let after = HEAP.counts();
    println!("{name}\treached_bytes\t{}", before.requested_bytes - after.requested_bytes);
    println!("{name}\treached_blocks\t{}", before.live_blocks - after.live_blocks);
}
