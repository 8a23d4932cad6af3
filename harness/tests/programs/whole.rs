//! A program that knows nothing of irweigh. It counts its own heap, and prints what a census of its
//! peak must find. Its arguments are what to do, a seed and a number of threads.
#![allow(dead_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::cell::RefCell;
use std::collections::HashMap;
use std::hint::black_box;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Barrier, Mutex};

#[cfg(mimalloc)]
use mimalloc::MiMalloc as Inner;
#[cfg(not(any(jemalloc, mimalloc)))]
use std::alloc::System as Inner;
#[cfg(jemalloc)]
use tikv_jemallocator::Jemalloc as Inner;

static LIVE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);
static NODES: AtomicUsize = AtomicUsize::new(0);

#[global_allocator]
static HEAP: Counter = Counter;
struct Counter;

fn grow(old: usize, new: usize) {
    let change = new.wrapping_sub(old);
    PEAK.fetch_max(LIVE.fetch_add(change, Relaxed).wrapping_add(change), Relaxed);
}

#[cfg(not(pool))]
unsafe impl GlobalAlloc for Counter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        grow(0, layout.size());
        unsafe { Inner.alloc(layout) }
    }
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        grow(layout.size(), 0);
        unsafe { Inner.dealloc(block, layout) }
    }
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        grow(layout.size(), size);
        unsafe { Inner.realloc(block, layout, size) }
    }
}

/// An allocator that needs no `malloc`.
#[cfg(pool)]
unsafe impl GlobalAlloc for Counter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        static mut POOL: [u128; 1 << 24] = [0; 1 << 24];
        let used = LIVE.fetch_add(layout.size().div_ceil(16), Relaxed);
        unsafe { (&raw mut POOL).cast::<u128>().add(used).cast() }
    }
    unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
}

struct Node {
    kind: Kind,
    #[cfg(grown)]
    line: u64,
}

enum Kind {
    Number(u64),
    Name(Rc<str>),
    Add(Box<Node>, Box<Node>),
    Call { callee: String, arguments: Vec<Node> },
}

impl Drop for Node {
    fn drop(&mut self) {
        NODES.fetch_sub(1, Relaxed);
    }
}

struct Module {
    items: Vec<Node>,
    names: HashMap<u64, Rc<str>>,
}

struct Random(u64);

impl Random {
    fn below(&mut self, end: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) % end
    }
}

fn node(depth: u64, random: &mut Random, names: &mut HashMap<u64, Rc<str>>) -> Node {
    NODES.fetch_add(1, Relaxed);
    let kind = match (depth, random.below(4)) {
        (0, 0) => Kind::Number(depth),
        (0, _) => {
            let number = random.below(500);
            Kind::Name(names.entry(number).or_insert_with(|| format!("n{number}").into()).clone())
        }
        (_, 0) => Kind::Call {
            callee: format!("f{}", random.below(100_000)),
            arguments: (0..random.below(5)).map(|_| node(depth - 1, random, names)).collect(),
        },
        _ => {
            Kind::Add(node(depth - 1, random, names).into(), node(depth - 1, random, names).into())
        }
    };
    Node {
        kind,
        #[cfg(grown)]
        line: 0,
    }
}

/// The heap rises and falls on the way.
#[inline(never)]
fn parse(seed: u64, items: u64) -> Module {
    let mut random = Random(seed);
    let mut module = Module { items: Vec::new(), names: HashMap::new() };
    for _ in 0..items {
        let scratch = black_box(vec![1_u8; random.below(30_000) as usize]);
        module.items.push(node(random.below(8), &mut random, &mut module.names));
        drop(scratch);
        if random.below(5) == 0 {
            module.items.swap_remove(random.below(module.items.len() as u64) as usize);
        }
    }
    module
}

#[inline(never)]
fn lower(module: &Module) -> Vec<u32> {
    vec![7; 100 * module.items.len()]
}

/// Every thread holds its module in a local variable, and none allocates, at the peak.
fn compile(seed: u64, threads: u64) {
    let barrier = Barrier::new(threads as usize + 1);
    let mut nodes = 0;
    std::thread::scope(|scope| {
        for thread in 1..=threads {
            let barrier = &barrier;
            scope.spawn(move || {
                let module = parse(seed + 100 * thread, 300);
                barrier.wait();
                barrier.wait();
                black_box(&module);
            });
        }
        let module = parse(seed, 1000);
        barrier.wait();
        nodes = NODES.load(Relaxed);
        drop(black_box(lower(&module)));
        barrier.wait();
    });
    println!("{} {nodes}", PEAK.load(Relaxed));
}

/// The peak is the end of the build, just before all is dropped.
fn build(seed: u64) {
    print!("");
    let mut module = parse(seed, 1000);
    let mut random = Random(seed);
    module.items.extend((0..100).map(|_| node(7, &mut random, &mut module.names)));
    println!("{} {}", PEAK.load(Relaxed), NODES.load(Relaxed));
}

static TABLE: Mutex<Vec<u64>> = Mutex::new(Vec::new());
thread_local!(static CACHE: RefCell<Vec<u16>> = RefCell::default());

struct Leaked([u64; 5]);
struct Forgotten(u64, u32);

unsafe extern "C" {
    safe fn malloc(size: usize) -> *mut u8;
    safe fn raise(signal: i32) -> i32;
    safe fn wait(status: usize) -> i32;
}

/// Its blocks have every sort of owner, and none.
#[inline(never)]
fn keep() {
    TABLE.lock().unwrap().reserve_exact(100_000);
    CACHE.with_borrow_mut(|cache| cache.reserve_exact(100_000));
    for _ in 0..1000 {
        black_box(Box::leak(Box::new(Leaked([1; 5]))));
    }
    black_box(Vec::<Forgotten>::with_capacity(10_000).leak());
    black_box(malloc(300_000));
}

#[derive(Clone)]
struct Left([u64; 3]);
#[derive(Clone)]
struct Right([u64; 3]);
struct Shared(Vec<Rc<Shared>>);

fn shared(depth: u32) -> Rc<Shared> {
    Rc::new(Shared((0..depth).map(|_| shared(depth - 1)).collect()))
}

/// Each has 13,700 values, which the optimiser makes hard to find, and a peak just before their
/// drop.
#[inline(never)]
fn hide(how: &str) -> u64 {
    let count = black_box(13_700);
    match how {
        // The code that grows the two vectors is merged.
        "twins" => {
            let mut lefts = Vec::new();
            let mut rights = Vec::new();
            for number in 0..count {
                lefts.push(Left([number; 3]));
                rights.extend((0..number % 3).map(|_| Right([number; 3])));
            }
            lefts.iter().map(|it| it.0[1]).chain(rights.iter().map(|it| it.0[2])).sum()
        }
        // The second vector has the block of the first, and its length is in no variable.
        "reused" => {
            let rights = black_box(vec![Right([1; 3]); count as usize]);
            let lefts: Vec<Left> = rights.into_iter().map(|it| Left(it.0)).collect();
            drop(black_box(vec![1_u8; 100_000]));
            lefts.iter().map(|it| it.0[1]).sum()
        }
        "tree" => {
            let mut map = std::collections::BTreeMap::new();
            (0..count).for_each(|number| drop(map.insert(number, Left([number; 3]))));
            map.len() as u64
        }
        _ => shared(7).0.len() as u64,
    }
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let number = |index: usize| arguments.get(index).map_or(0, |it| it.parse().unwrap());
    match &*arguments[1] {
        "compile" => compile(number(2), number(3)),
        "build" => build(number(2)),
        "hide" => drop(black_box(hide(&arguments[2]))),
        "keep" => keep(),
        "abort" | "kill" | "exec" => {
            let _module = black_box(parse(1, 1500));
            match &*arguments[1] {
                "abort" => std::process::abort(),
                "kill" => drop(raise(9)),
                _ => drop(std::os::unix::process::CommandExt::exec(
                    &mut std::process::Command::new("true"),
                )),
            }
        }
        // It has no child and no new descriptor, and its output ends when it does.
        "filter" => {
            drop(black_box(parse(1, 1000)));
            let line = std::io::stdin().lines().next().unwrap().unwrap();
            let descriptor = std::os::fd::AsRawFd::as_raw_fd(&std::fs::File::open("/").unwrap());
            println!("{line} {} {descriptor}", wait(0));
        }
        other => panic!("{other}"),
    }
}
