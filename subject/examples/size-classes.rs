//! Holds an allocator's model to the `malloc` of this process, which `LD_PRELOAD` can replace.
//! `scripts/check/allocators` runs it with the model's name.
#![allow(unsafe_code)]

use std::alloc::{Layout, System};

use irweigh_subject::{AllocatorModel, Backend};

fn main() {
    let model = AllocatorModel::named(&std::env::args().nth(1).expect("the name of a model"));
    let around_powers =
        (13..26).flat_map(|bits| [1 << bits, (1 << bits) + 1, 3 << bits, 5 << bits]);
    // Nothing is freed, since a reused block may be larger than a fresh one.
    for size in (1..=5000).chain(around_powers) {
        let usable = || {
            let block = Vec::<u8>::with_capacity(size).leak().as_mut_ptr();
            // SAFETY: the block is live, and came from `System`.
            unsafe { System.usable_size(block, Layout::array::<u8>(size).expect("it is small")) }
        };
        let smallest = usable().min(usable()).min(usable()) as u64;
        let footprint = smallest + model.header_bytes();
        assert_eq!(model.footprint(size as u64), footprint, "for a request of {size} bytes");
    }
}
