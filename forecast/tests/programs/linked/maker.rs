// What the random types of a generated program are made with.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::{num::NonZeroU32, rc::Rc, sync::Mutex, time::Duration};
use {smallvec::SmallVec, thin_vec::ThinVec};

/// Equal maps then have their entries in one order.
type FixedMap<K, V> = HashMap<K, V, BuildHasherDefault<DefaultHasher>>;

struct Headed<H, T: ?Sized> { flag: u8, head: H, tail: T }

union Either<T> { value: ManuallyDrop<T>, words: [u32; 3] }

macro_rules! in_order {
    (pub struct $name:ident $fields:tt) => { #[repr(C)] pub struct $name $fields };
}

/// Used twice in one function, it declares two pairs of types with the same names.
macro_rules! table {
    ($cell:ty, $make:expr) => {{
        struct Cell($cell);
        struct Row { cells: Vec<Cell> }
        (0..20).map(|_| Row { cells: vec![Cell($make), Cell($make)] }).collect::<Vec<_>>()
    }};
}

#[derive(Default)]
struct Maker {
    state: u64,
    /// Each choice so far. Two values are equal if they were made by the same ones.
    choices: Vec<u64>,
    /// Above 0 while a value is made only to be dropped.
    dropping: u32,
    /// The root has these too.
    names: Vec<Rc<str>>,
}

impl Maker {
    fn new() -> Self {
        Self { names: (1..9).map(|n| "n".repeat(7 * n).into()).collect(), ..Self::default() }
    }

    fn choose(&mut self, among: &[u64]) -> u64 {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1);
        self.choices.push(among[(self.state >> 33) as usize % among.len()]);
        self.choices[self.choices.len() - 1]
    }

    fn below(&mut self, end: u64) -> u64 { self.choose(&Vec::from_iter(0..end)) }

    fn one_in(&mut self, n: u64) -> bool {
        self.choose(&Vec::from_iter((0..n).map(|it| (it == 0) as u64))) == 1
    }

    fn length(&mut self) -> u64 { self.choose(&[0, 0, 1, 1, 1, 2, 3, 5]) }

    fn text(&mut self) -> String { "x".repeat(self.below(30) as usize) }

    fn name(&mut self) -> Rc<str> {
        let index = self.below(16) as usize;
        self.names.get(index).cloned().unwrap_or_else(|| "own".repeat(index).into())
    }
}

/// Its entries have the sizes of `&str` and of `(&str, u32)`.
#[derive(Default)]
struct Interner { texts: Vec<Box<str>>, symbols: HashMap<(usize, usize), NonZeroU32> }

impl Interner {
    fn intern(&mut self, text: &str) {
        if !text.is_empty() && !self.texts.iter().any(|known| **known == *text) {
            self.texts.push(text.into());
            self.symbols.insert((self.texts.len(), 0), NonZeroU32::MIN);
        }
    }
}

struct ByAddress<T>(Rc<T>);

impl<T> Hash for ByAddress<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) { Rc::as_ptr(&self.0).hash(hasher) }
}

impl<T> PartialEq for ByAddress<T> {
    fn eq(&self, other: &Self) -> bool { Rc::ptr_eq(&self.0, &other.0) }
}

impl<T> Eq for ByAddress<T> {}

/// The set that a hash-consing program has, from the values by their choices.
fn set_of<T>(values: HashMap<Vec<u64>, Rc<T>>) -> HashSet<ByAddress<T>> {
    let mut set = HashSet::new();
    values.into_values().for_each(|value| { set.insert(ByAddress(value)); });
    set
}

/// Prints the root's requested bytes, its blocks, what the allocator spends on them, and the sizes.
fn weigh<T>(build: fn() -> T, sizes: &[usize]) {
    allocator::HEAP.start();
    let root = build();
    let heap = allocator::HEAP.stop();
    println!("{} {} {}", heap.requested_bytes, heap.live_blocks, heap.live_bytes);
    sizes.iter().for_each(|size| println!("{size}"));
}
