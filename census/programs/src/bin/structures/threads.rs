//! Snapshots of a program whose other threads are at work.

use std::ffi::c_int;
use std::hint::black_box;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8};
use std::sync::{Barrier, Mutex};
use std::thread;

use irweigh_subject::snapshot;

use crate::judge::{Leaf, expect, expect_count};

unsafe extern "C" {
    fn fork() -> c_int;
    fn waitpid(process: c_int, status: *mut c_int, options: c_int) -> c_int;
    safe fn alarm(seconds: u32) -> u32;
    safe fn _exit(status: c_int) -> !;
}

/// Does the work while this many threads repeat the step.
fn beside(threads: usize, step: impl Fn() + Sync, work: impl FnOnce()) {
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while !is_done.load(Relaxed) {
                    step();
                }
            });
        }
        work();
        is_done.store(true, Relaxed);
    });
}

fn allocate_and_free() {
    let mut blocks = Vec::new();
    for size in (1..300_000).step_by(14_983) {
        blocks.push(black_box(Vec::<u8>::with_capacity(size)));
        blocks[0].reserve(size);
    }
}

pub(crate) fn allocating() {
    let take = |round| {
        let leaves: Vec<Leaf> = (0..1000).map(|_| Leaf::new(10)).collect();
        let name = format!("round {round}");
        snapshot(&name, &leaves);
        expect(&name, "reached_bytes", 1000 * (size_of::<Leaf>() as u64 + 10));
        expect_count::<Leaf>(&name, 1000);
    };
    beside(3, allocate_and_free, || {
        thread::scope(|scope| {
            scope.spawn(|| (0..5).for_each(take));
            scope.spawn(|| (5..10).for_each(take));
        });
    });
}

/// The census reads its one byte as an enum, while a thread writes it as a number.
#[repr(u8)]
enum Place {
    Empty,
    Token,
}

/// A writer moves tokens between the two ends of a long vector. It takes each before it puts it
/// back, so at any one moment at most one is missing.
pub(crate) fn writing_into_root() {
    const TOKENS: usize = 100;
    const LENGTH: usize = 1 << 18;
    let mut places: Vec<Place> =
        (0..LENGTH).map(|at| if at < TOKENS { Place::Token } else { Place::Empty }).collect();
    // SAFETY: both types are one byte, and from here on only these references reach the bytes.
    let cells = unsafe { &*(&raw mut places[..] as *const [AtomicU8]) };
    let move_each = || {
        for at in 0..TOKENS {
            let [near, far] = [&cells[at], &cells[LENGTH - 1 - at]];
            let (from, to) = if near.load(Relaxed) == 1 { (near, far) } else { (far, near) };
            from.store(0, Relaxed);
            to.store(1, Relaxed);
        }
    };
    beside(1, move_each, || (0..5).for_each(|round| snapshot(&format!("round {round}"), &places)));
    expect_count::<Place>("round 0", LENGTH as u64);
}

pub(crate) fn holding_lock() {
    let root = Mutex::new(vec![Leaf::new(1)]);
    let turn = Barrier::new(2);
    thread::scope(|scope| {
        scope.spawn(|| {
            let guard = root.lock();
            turn.wait();
            turn.wait();
            drop(guard);
            turn.wait();
            turn.wait();
        });
        for (name, gaps) in [("held", 1), ("free", 0)] {
            turn.wait();
            snapshot(name, &root);
            expect(name, "gaps", gaps);
            expect_count::<Leaf>(name, 1);
            turn.wait();
        }
    });
}

fn child_can_allocate() -> bool {
    // SAFETY: the child only allocates, which the C library allows, and then exits.
    let child = unsafe { fork() };
    if child == 0 {
        alarm(20);
        black_box(Box::new(1_u64));
        _exit(0);
    }
    let mut status = 0;
    // SAFETY: it writes only to `status`.
    let ended = unsafe { waitpid(child, &raw mut status, 0) };
    ended == child && status == 0
}

pub(crate) fn forking() {
    let mut have_all_ended = false;
    let allocate = || drop(black_box(Box::new(1_u64)));
    beside(2, allocate, || have_all_ended = (0..50).all(|_| child_can_allocate()));
    assert!(have_all_ended, "a child hung");
    snapshot("after the forks", &vec![1_u8; 100]);
    expect("after the forks", "reached_bytes", 100);
}
