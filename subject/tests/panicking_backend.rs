//! A back end that panics must not unwind out of the allocator.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::process::Command;

use irweigh_subject::{Backend, Counting};

struct Panicking;

// SAFETY: both calls go to `System` unchanged.
unsafe impl GlobalAlloc for Panicking {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

impl Backend for Panicking {
    fn name(&self) -> &'static str {
        "panicking"
    }

    unsafe fn usable_size(&self, _: *mut u8, _: Layout) -> usize {
        panic!("no size")
    }

    fn round(&self, size: u64) -> u64 {
        size
    }
}

const IS_CHILD: &str = "IRWEIGH_TEST_CHILD";

#[test]
fn a_panic_in_the_back_end_aborts() {
    if std::env::var_os(IS_CHILD).is_some() {
        let heap = Counting::of_backend(Panicking);
        heap.start();
        // SAFETY: the layout is not empty.
        let caught = std::panic::catch_unwind(|| unsafe { heap.alloc(Layout::new::<u64>()) });
        println!("went on with {caught:?}");
        return;
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output = child.arg("--nocapture").env(IS_CHILD, "1").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("no size"));
    assert!(!String::from_utf8_lossy(&output.stdout).contains("went on"));
    assert!(!output.status.success());
}
