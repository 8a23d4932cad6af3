//! What irweigh counts and predicts is what the real allocators spend.
#![allow(unsafe_code)]

use std::alloc::System;

use irweigh_subject::{AllocatorModel, Counting};

#[global_allocator]
static HEAP: Counting<System> = Counting::new(System);

/// `IRWEIGH_MODULE` names another module than the sample.
#[test]
#[cfg(all(target_os = "linux", target_env = "gnu", target_pointer_width = "64"))]
fn each_variants_live_bytes_agree_with_mallinfo2() {
    const LEAST_BYTES: u64 = 10_000_000;
    let in_use = || {
        // SAFETY: it only reads.
        let info = unsafe { libc::mallinfo2() };
        (info.uordblks + info.hblkhd) as f64
    };
    let module = std::env::var_os("IRWEIGH_MODULE").unwrap_or("sample/sample.bc.zst".into());
    let input = irweigh_core::Input::open(module).unwrap();
    for variant in irweigh_variants::all() {
        // `mallinfo2` takes the chunks in glibc's thread cache to be in use. A first load fills
        // that cache, and enough copies outweigh what it may still gain or lose.
        let mut copies = vec![variant.load(&input).unwrap()];
        let before = in_use();
        HEAP.start();
        while HEAP.counts().live_bytes < LEAST_BYTES {
            copies.push(variant.load(&input).unwrap());
        }
        let error = HEAP.stop().live_bytes as f64 / (in_use() - before) - 1.0;
        println!("{}: off by {:.3}%", variant.name(), error * 100.0);
        assert!(error.abs() < 0.005);
    }
}

#[test]
#[cfg(target_pointer_width = "64")]
fn the_model_of_mimalloc_has_the_classes_of_the_library() {
    let around_powers =
        (13..27).flat_map(|bits| [1 << bits, (1 << bits) + 1, 3 << bits, 5 << bits]);
    for size in (1..=5000).chain((5000..700_000).step_by(997)).chain(around_powers) {
        // SAFETY: the block is fresh, and is freed once.
        let usable = unsafe {
            let block = mimalloc::sys::mi_malloc(size);
            let usable = mimalloc::sys::mi_usable_size(block);
            mimalloc::sys::mi_free(block);
            usable
        };
        assert_eq!(AllocatorModel::Mimalloc.footprint(size as u64), usable as u64, "{size} bytes");
    }
}

#[test]
#[cfg(target_pointer_width = "64")]
fn the_model_of_mimalloc_cuts_blocks_down_as_the_library_does() {
    for old in [24, 64, 160, 1000, 4096, 70_000, 300_000, 3 << 20, 20 << 20] {
        for new in (1..32).map(|part| (old * part / 32).max(1)) {
            // SAFETY: the block is fresh, and is freed once.
            let usable = unsafe {
                let block = mimalloc::sys::mi_realloc(mimalloc::sys::mi_malloc(old), new);
                let usable = mimalloc::sys::mi_usable_size(block);
                mimalloc::sys::mi_free(block);
                usable
            };
            let model = AllocatorModel::Mimalloc;
            let kept = model.footprint_if_kept(old as u64, new as u64);
            assert_eq!(
                kept.unwrap_or(model.footprint(new as u64)),
                usable as u64,
                "{old} to {new}"
            );
        }
    }
}
