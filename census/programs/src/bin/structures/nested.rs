//! Every container inside every other, after random pushes and removals.
#![allow(dead_code, reason = "the census reads the fields")]

use std::any::type_name;
use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::error::Error;
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::rc::{Rc, Weak};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, RwLock};

use crate::judge::{self, Leaf};

type Fixed = BuildHasherDefault<DefaultHasher>;

trait Anything {}
impl<T> Anything for T {}

trait First {
    fn first(&self) {}
}
trait Second {
    fn second(&self) {}
}
/// A `dyn Second` that is upcast from this has a vtable which the debug info does not list.
trait Both: First + Second {}
impl First for Node {}
impl Second for Node {}
impl Both for Node {}

/// A tail with a small alignment starts in the padding after `opcode`.
struct Instruction<Tail: ?Sized> {
    head: Node,
    opcode: u16,
    tail: Tail,
}

#[derive(Clone, Copy)]
struct ValueId(u32);

/// Declares the enum, and a `Drop` that counts its variants.
macro_rules! nodes {
    ($($variant:ident($payload:ty),)*) => {
        enum Node { $($variant($payload),)* }

        enum Index { $($variant,)* }
        const VARIANTS: &[&str] = &[$(stringify!($variant),)*];

        impl Drop for Node {
            fn drop(&mut self) {
                let index = match self { $(Self::$variant(_) => Index::$variant,)* };
                DROPPED.with_borrow_mut(|counts| counts[index as usize] += 1);
            }
        }
    };
}

thread_local! {
    static DROPPED: RefCell<[u64; VARIANTS.len()]> = const { RefCell::new([0; VARIANTS.len()]) };
}

nodes! {
    Leaf(Option<Leaf>),
    Text(Cow<'static, str>),
    Compact(compact_str::CompactString),
    Smol(smol_str::SmolStr),
    Lean(lean_string::LeanString),
    SharedText(Rc<str>),
    Heap(BinaryHeap<Leaf>),
    Set(BTreeSet<Leaf>),
    HashSet(HashSet<Leaf, Fixed>),
    Boxed(Box<Node>),
    Slice(Box<[Node]>),
    Dyn(Box<dyn Anything>),
    Vec(Vec<Node>),
    Deque(VecDeque<Node>),
    List(LinkedList<Node>),
    BTree(BTreeMap<u16, Node>),
    Hash(HashMap<Leaf, Node, Fixed>),
    Hashbrown(hashbrown::HashMap<u8, Node, Fixed>),
    Indexed(indexmap::IndexMap<u64, Node, Fixed>),
    Small(smallvec::SmallVec<[Box<Node>; 3]>),
    Array(arrayvec::ArrayVec<Box<Node>, 4>),
    Thin(thin_vec::ThinVec<Node>),
    Slots(slotmap::SlotMap<slotmap::DefaultKey, Node>),
    Arena(Box<typed_arena::Arena<Node>>),
    Shared(Rc<RefCell<Node>>),
    SharedDyn(Rc<RefCell<dyn Anything>>),
    SharedSlice(Arc<[Node]>),
    Weak(Weak<RefCell<Node>>),
    Locked(Box<Mutex<RwLock<Node>>>),
    Once(Box<(OnceLock<Node>, OnceCell<Node>)>),
    Lazy(Box<LazyLock<Node, Box<dyn FnOnce() -> Node>>>),
    SmallTail(Box<Instruction<[ValueId]>>),
    SharedSmallTail(Rc<Instruction<[u8]>>),
    OwningTail(Box<Instruction<[Node]>>),
    DynTail(Rc<Instruction<dyn Anything>>),
    Header(triomphe::Arc<triomphe::HeaderSlice<Node, [Node]>>),
    Upcast(Box<dyn Second>),
    Error(Box<dyn Error>),
}

struct Maker {
    state: u64,
    /// Some of the shared nodes that are finished, so that there is no cycle.
    shared: Vec<Rc<RefCell<Node>>>,
}

impl Maker {
    fn below(&mut self, limit: u64) -> u64 {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) % limit
    }

    /// Adds or removes at random. `change` gets a key, and the node if it is to add one.
    fn fill<C>(&mut self, depth: u64, mut into: C, change: fn(&mut C, u64, Option<Node>)) -> C {
        let most = if depth == 1 && self.below(6) == 0 { 400 } else { 12 };
        for _ in 0..self.below(most) {
            let node = (self.below(3) > 0).then(|| self.node(depth - 1));
            change(&mut into, self.below(most), node);
        }
        into
    }

    fn nodes(&mut self, depth: u64) -> Vec<Node> {
        self.fill(depth, Vec::new(), |all, _, node| match node {
            Some(node) => all.push(node),
            None => drop(all.pop()),
        })
    }

    fn earlier(&mut self) -> Option<Rc<RefCell<Node>>> {
        let index = self.below(self.shared.len() as u64 + 1);
        self.shared.get(index as usize).cloned()
    }

    fn instruction<Tail>(&mut self, depth: u64, tail: Tail) -> Instruction<Tail> {
        Instruction { head: self.node(depth - 1), opcode: 1, tail }
    }

    fn with_tail(&mut self, depth: u64) -> Node {
        match self.below(8) {
            0 => Node::SmallTail(Box::new(self.instruction(depth, []))),
            1 => Node::SmallTail(Box::new(self.instruction(depth, [ValueId(1)]))),
            2 => Node::SmallTail(Box::new(self.instruction(depth, [ValueId(2); 6]))),
            3 => Node::SharedSmallTail(Rc::new(self.instruction(depth, [3; 11]))),
            4 => {
                let tail = [self.node(depth - 1), self.leaf()];
                Node::OwningTail(Box::new(self.instruction(depth, tail)))
            }
            5 => {
                let tail = self.leaf();
                Node::DynTail(Rc::new(self.instruction(depth, tail)))
            }
            _ => {
                let header = self.node(depth - 1);
                Node::Header(triomphe::Arc::from_header_and_vec(header, self.nodes(depth)))
            }
        }
    }

    fn lazy(&mut self, depth: u64) -> Node {
        let captured = self.node(depth - 1);
        let lazy = LazyLock::<Node, Box<dyn FnOnce() -> Node>>::new(Box::new(move || captured));
        if self.below(2) == 0 {
            LazyLock::force(&lazy);
        }
        Node::Lazy(Box::new(lazy))
    }

    fn leaf(&mut self) -> Node {
        let number = self.below(60);
        let text = "é".repeat(number as usize / 2);
        match self.below(9) {
            0 => Node::Text(if number < 20 { "static".into() } else { text.into() }),
            1 if number < 10 => {
                Node::Compact(compact_str::CompactString::const_new(type_name::<Fixed>()))
            }
            1 => Node::Compact(text.as_str().into()),
            2 => Node::Smol(text.into()),
            3 => Node::SharedText(text.into()),
            4 => Node::Weak(self.earlier().as_ref().map(Rc::downgrade).unwrap_or_default()),
            5 => Node::Error(text.into()),
            6 => Node::Lean(text.as_str().into()),
            _ => Node::Leaf((number > 5).then(|| Leaf::new(number))),
        }
    }

    fn node(&mut self, depth: u64) -> Node {
        if depth == 0 {
            return self.leaf();
        }
        match self.below(32) {
            0 => Node::Heap(self.fill(1, BinaryHeap::new(), |all, key, node| match node {
                Some(_) => all.push(Leaf::new(key)),
                None => drop(all.pop()),
            })),
            1 => Node::Set(self.fill(1, BTreeSet::new(), |all, key, node| match node {
                Some(_) => drop(all.insert(Leaf::new(key))),
                None => drop(all.pop_first()),
            })),
            2 => Node::HashSet(self.fill(1, HashSet::default(), |all, key, node| match node {
                Some(_) => drop(all.insert(Leaf::new(key))),
                None => drop(all.remove(&Leaf::new(key))),
            })),
            3 => Node::Boxed(Box::new(self.node(depth - 1))),
            4 => Node::Slice(self.nodes(depth).into()),
            5 => Node::Dyn(Box::new(self.nodes(depth))),
            6 => Node::Dyn(Box::new((self.node(depth - 1), 7_u128))),
            7 => Node::Vec(self.nodes(depth)),
            8 => Node::Deque(self.fill(depth, VecDeque::new(), |all, key, node| match node {
                Some(node) if key % 2 == 0 => all.push_front(node),
                Some(node) => all.push_back(node),
                None => drop(all.pop_front()),
            })),
            9 => Node::List(self.fill(depth, LinkedList::new(), |all, _, node| match node {
                Some(node) => all.push_back(node),
                None => drop(all.pop_front()),
            })),
            10 => Node::BTree(self.fill(depth, BTreeMap::new(), |all, key, node| match node {
                Some(node) => drop(all.insert(key as u16, node)),
                None => drop(all.remove(&(key as u16))),
            })),
            11 => Node::Hash(self.fill(depth, HashMap::default(), |all, key, node| match node {
                Some(node) => drop(all.insert(Leaf::new(key), node)),
                None => drop(all.remove(&Leaf::new(key))),
            })),
            12 => {
                Node::Hashbrown(self.fill(depth, Default::default(), |all, key, node| match node {
                    Some(node) => drop(all.insert(key as u8, node)),
                    None => drop(all.remove(&(key as u8))),
                }))
            }
            13 => {
                Node::Indexed(self.fill(depth, Default::default(), |all, key, node| match node {
                    Some(node) => drop(all.insert(key, node)),
                    None => drop(all.swap_remove(&key)),
                }))
            }
            14 => Node::Small(self.fill(depth, Default::default(), |all, _, node| match node {
                Some(node) => all.push(Box::new(node)),
                None => drop(all.pop()),
            })),
            15 => Node::Array(self.fill(depth, Default::default(), |all, _, node| match node {
                Some(node) => drop(all.try_push(Box::new(node))),
                None => drop(all.pop()),
            })),
            16 => Node::Thin(self.fill(depth, Default::default(), |all, _, node| match node {
                Some(node) => all.push(node),
                None => drop(all.pop()),
            })),
            17 => Node::Slots(self.fill(depth, Default::default(), |all, _, node| match node {
                Some(node) => drop(all.insert(node)),
                None => drop(all.keys().next().and_then(|key| all.remove(key))),
            })),
            18 => Node::Arena(self.fill(depth, Box::default(), |all, _, node| {
                node.map(|node| all.alloc(node));
            })),
            19 => {
                let node = Rc::new(RefCell::new(self.node(depth - 1)));
                self.shared.push(Rc::clone(&node));
                Node::Shared(node)
            }
            20 => self.earlier().map_or(Node::Leaf(None), Node::Shared),
            21 => self.earlier().map_or(Node::Leaf(None), |node| Node::SharedDyn(node)),
            22 => Node::SharedSlice(self.nodes(depth).into()),
            23 => Node::Locked(Box::new(Mutex::new(RwLock::new(self.node(depth - 1))))),
            24..28 => self.with_tail(depth),
            28 => self.lazy(depth),
            29 => Node::Upcast(Box::new(self.node(depth - 1)) as Box<dyn Both>),
            _ if self.below(2) == 0 => Node::Once(Box::default()),
            _ => Node::Once(Box::new((self.node(depth - 1).into(), self.node(depth - 1).into()))),
        }
    }
}

pub(crate) fn take(seed: u64) {
    let mut maker = Maker { state: seed, shared: Vec::new() };
    let root: Vec<Node> = (0..12).map(|_| maker.node(3)).collect();
    drop(maker);

    let name = format!("seed {seed}");
    DROPPED.set([0; VARIANTS.len()]);
    judge::owning(&name, root);
    let dropped = DROPPED.with_borrow(|counts| *counts);
    judge::expect_count::<Node>(&name, dropped.iter().sum());
    for (variant, count) in VARIANTS.iter().zip(dropped) {
        judge::expect(&name, &format!("{}::{variant}", type_name::<Node>()), count);
    }
}

/// Owners outside the root keep some of its shared nodes, or only their blocks.
pub(crate) fn take_with_outside_owners(seed: u64) {
    let mut maker = Maker { state: seed, shared: Vec::new() };
    let root: Vec<Node> = (0..12).map(|_| maker.node(3)).collect();
    let strong: Vec<_> = (0..6).filter_map(|_| maker.earlier()).collect();
    let weak: Vec<_> = (0..6).filter_map(|_| maker.earlier().as_ref().map(Rc::downgrade)).collect();
    drop(maker);

    let name = format!("seed {seed}");
    irweigh_subject::snapshot(&name, &root);
    let (bytes, blocks) = judge::freed_by(root);
    judge::expect(&name, "freed_bytes", bytes);
    judge::expect(&name, "freed_blocks", blocks);
    judge::expect(&name, "gaps", 0);
    drop((strong, weak));
}
