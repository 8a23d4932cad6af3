//! The containers whose memory their fields' types do not explain.
//!
//! A reader is found by the type's name, checks the shape that it expects, and declines otherwise.
//! The type is then walked field by field, and its raw pointers become gaps.
//!
//! Cells, locks, `Cow`, `BinaryHeap`, `IndexMap` and `SmolStr` need none: they are plain structs
//! and enums around those that are here.

mod arena;
mod boxcar;
mod btree;
mod compact_str;
pub(crate) mod cpp;
mod deque;
mod ecow;
mod hash_table;
mod hinted;
mod lasso;
mod lean_string;
mod linked_list;
mod locks;
mod lone;
mod optional;
mod pointer;
mod rest;
mod salsa;
mod shared_bytes;
mod small_vector;
mod thin_arc;
mod thin_vector;
mod unsized_value;
mod vector;

use std::ops::Range;

use anyhow::Result;
pub(crate) use locks::Lock;
pub(crate) use lone::{Lone, Objects};

use crate::Hints;
use crate::hash::Map;
use crate::memory::{Block, BlockId, Memory};
use crate::program::Program;
use crate::types::{Field, TypeId, Types};

pub(crate) trait Reader {
    /// The types in one slot, as far as they are fixed.
    fn elements(&self) -> Vec<TypeId>;

    fn ownership(&self) -> Ownership {
        Ownership::Owned
    }

    /// Whether it learns its elements from the allocation sites of its blocks.
    fn is_typed_by_site(&self) -> bool {
        false
    }

    /// Where the container has room for elements within itself.
    fn inline_room(&self) -> Option<Room> {
        None
    }

    /// What each block has before the elements: the fields of each struct, from the outside in.
    fn heads(&self) -> Vec<Vec<Field>> {
        Vec::new()
    }

    /// The fields that it does not read, which are walked like those of any struct.
    fn other_fields(&self) -> &[Field] {
        &[]
    }

    /// Says what the container at this address holds, or declines with `None`. The walk checks the
    /// buffers against the allocator's blocks before it looks at any value.
    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()>;

    /// The same from one of its blocks alone, for a container whose blocks say what they hold.
    fn read_block(&self, _: Block, _: &mut Source, _: &mut Contents) -> Option<()> {
        None
    }
}

/// Room for elements within a container.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Room {
    pub(crate) offset: u64,
    pub(crate) element: TypeId,
    pub(crate) slots: u64,
}

/// How a container holds its buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ownership {
    /// Each is a whole heap block.
    Owned,
    /// They come from an allocator of its own, and may be parts of a block.
    Placed,
    /// Each is a whole heap block, parts of which are handed out.
    Arena,
    /// They belong to someone else.
    Borrowed,
}

/// What the allocation sites of the blocks tell.
pub(crate) trait Sites {
    /// What a block was allocated to hold.
    fn element(&self, block: BlockId) -> Option<Element>;
}

pub(crate) struct Source<'a, 'data> {
    pub(crate) memory: &'a Memory,
    pub(crate) program: &'a mut Program<'data>,
    pub(crate) sites: &'a dyn Sites,
    /// The lengths of vectors whose owners are not known. `None` where the evidence conflicts.
    pub(crate) found_lengths: &'a Map<BlockId, Option<u64>>,
}

/// What one container holds.
#[derive(Debug, Default)]
pub(crate) struct Contents {
    pub(crate) buffers: Vec<Buffer>,
    pub(crate) runs: Vec<Run>,
    /// For a list, its length and its capacity.
    pub(crate) lengths: Option<(u64, u64)>,
    /// Whether a buffer may have live elements that are in no run.
    pub(crate) is_length_unknown: bool,
    /// The type behind a `dyn` or a tagged pointer.
    pub(crate) concrete: Option<TypeId>,
    /// For a pointer that shares its buffer.
    pub(crate) counts: Option<ReferenceCounts>,
    /// Where a container points that the config file describes. It may own more than that says.
    pub(crate) described_address: Option<u64>,
    /// Addresses within the container of what was not understood.
    pub(crate) unread: Vec<Range<u64>>,
}

/// How many pointers in the whole program lead to a block.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ReferenceCounts {
    pub(crate) strong: u64,
    pub(crate) weak: u64,
    /// Whether the one that was read is weak.
    pub(crate) is_weak_pointer: bool,
}

impl ReferenceCounts {
    /// For a container that has no weak pointers.
    fn strong(strong: u64) -> Self {
        Self { strong, weak: 0, is_weak_pointer: false }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Buffer {
    pub(crate) address: u64,
    pub(crate) size: u64,
    /// The bytes that hold nothing yet.
    pub(crate) spare: u64,
    /// How many elements it has room for.
    pub(crate) slots: u64,
}

/// Live values side by side.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub(crate) role: Role,
    pub(crate) type_id: TypeId,
    pub(crate) address: u64,
    pub(crate) count: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Element,
    Key,
    Value,
    /// No element, but held with them: a field before a slice, or a closure that is yet to run.
    Extra,
    /// The container's handle on its arena.
    Allocator,
}

impl Contents {
    pub(crate) fn clear(&mut self) {
        self.buffers.clear();
        self.runs.clear();
        self.lengths = None;
        self.is_length_unknown = false;
        self.concrete = None;
        self.counts = None;
        self.described_address = None;
        self.unread.clear();
    }

    /// How many it holds.
    pub(crate) fn elements(&self) -> u64 {
        let is_one = || self.runs.iter().any(|run| run.role == Role::Element);
        self.lengths.map_or_else(|| u64::from(is_one()), |(length, _)| length)
    }

    /// Whether this is a weak pointer to a value that others own.
    pub(crate) fn is_owned_by_others(&self) -> bool {
        self.counts.is_some_and(|counts| counts.is_weak_pointer && counts.strong > 0)
    }

    fn add_buffer(&mut self, buffer: Buffer) {
        if buffer.size > 0 {
            self.buffers.push(buffer);
        }
    }

    fn add_run(&mut self, role: Role, type_id: TypeId, address: u64, count: u64) {
        if count > 0 {
            self.runs.push(Run { role, type_id, address, count });
        }
    }

    /// A buffer of `capacity` elements, of which the first `length` are live.
    fn add_array(&mut self, of: Element, address: u64, length: u64, capacity: u64) -> Option<()> {
        let capacity = if of.size == 0 { length } else { capacity };
        let size = capacity.checked_mul(of.size)?;
        let spare = capacity.checked_sub(length)? * of.size;
        self.add_buffer(Buffer { address, size, spare, slots: capacity });
        self.add_run(Role::Element, of.type_id, address, length);
        self.lengths = Some((length, capacity));
        Some(())
    }
}

/// What a reader must know of the type that it holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Element {
    pub(crate) type_id: TypeId,
    pub(crate) size: u64,
    align: u64,
}

impl Element {
    fn new(types: &Types, type_id: TypeId) -> Self {
        Self { type_id, size: types[type_id].size, align: types[type_id].align }
    }

    fn of_parameter(types: &Types, container: TypeId, name: &str) -> Option<Self> {
        Some(Self::new(types, types[container].parameter(name)?))
    }
}

/// A container's own allocator, such as a `&Bump`.
#[derive(Clone, Debug, Default)]
struct Allocator(Option<Field>);

impl Allocator {
    fn of(types: &Types, container: TypeId) -> Self {
        let field = types.find(container, "alloc").or_else(|| types.find(container, "a"));
        Self(field.filter(|field| !types[field.type_id].name.ends_with("::Global")))
    }

    fn ownership(&self) -> Ownership {
        if self.0.is_some() { Ownership::Placed } else { Ownership::Owned }
    }

    fn add_to(&self, container: u64, contents: &mut Contents) {
        if let Some(field) = &self.0 {
            contents.add_run(Role::Allocator, field.type_id, container + field.offset, 1);
        }
    }
}

pub(crate) type BoxedReader = Box<dyn Reader>;

/// The reader of a type that the config file describes. It is an error if that does not fit.
pub(crate) fn described(
    id: TypeId,
    program: &mut Program,
    hints: &Hints,
) -> Result<Option<BoxedReader>> {
    hinted::reader_for(id, program, hints)
}

/// The reader for a type of Rust, if there is one that knows its shape.
pub(crate) fn built_in(types: &Types, id: TypeId) -> Option<BoxedReader> {
    let path = types[id].path();
    if path.starts_with('&') {
        return pointer::reference(types, id);
    }
    let reader = match path {
        "alloc::boxed::Box" => pointer::boxed,
        "alloc::rc::Rc" | "alloc::sync::Arc" | "triomphe::arc::Arc" => pointer::counted,
        "alloc::rc::Weak" | "alloc::sync::Weak" => pointer::weak,
        "bumpalo::boxed::Box" | "oxc_allocator::boxed::Box" => pointer::in_arena,
        "alloc::vec::Vec"
        | "allocator_api2::vec::Vec"
        | "allocator_api2::stable::vec::Vec"
        | "bumpalo::collections::vec::Vec"
        | "oxc_allocator::vec2::Vec" => vector::vector,
        "alloc::string::String" => vector::string,
        "alloc::vec::into_iter::IntoIter" => vector::into_iter,
        "alloc::collections::vec_deque::VecDeque" => deque::reader,
        "alloc::collections::linked_list::LinkedList" => linked_list::reader,
        "alloc::collections::btree::map::BTreeMap" => btree::reader,
        "alloc::collections::btree::node::LeafNode"
        | "alloc::collections::btree::node::InternalNode" => btree::node,
        "hashbrown::raw::RawTable" | "hashbrown::raw::inner::RawTable" => hash_table::reader,
        "std::sync::once_lock::OnceLock" => optional::once,
        "std::sync::lazy_lock::LazyLock" => optional::lazy,
        "lazy_static::lazy::Lazy" => optional::lazy_static,
        "std::sys::thread_local::native::lazy::Storage" => optional::lazy_thread_local,
        "std::sys::thread_local::native::eager::Storage" => optional::constant_thread_local,
        "slotmap::basic::Slot" | "slotmap::hop::Slot" => optional::slot,
        "smallvec::SmallVec" => small_vector::small_vec,
        "arrayvec::arrayvec::ArrayVec" | "arrayvec::array_string::ArrayString" => {
            small_vector::array_vec
        }
        "thin_vec::ThinVec" => thin_vector::reader,
        "rowan::arc::ThinArc" | "triomphe::thin_arc::ThinArc" => thin_arc::reader,
        "boxcar::raw::Vec" | "boxcar::vec::raw::Vec" => boxcar::reader,
        "salsa::table::Page" => salsa::page,
        "salsa::table::memo::storage::MemoEntries" => salsa::memos,
        "ecow::vec::EcoVec" => ecow::vector,
        "ecow::bytes::Repr" | "ecow::dynamic::Repr" => ecow::string,
        "bytes::bytes::Bytes" | "bytes::bytes_mut::BytesMut" => shared_bytes::bytes,
        "tendril::tendril::Tendril" => shared_bytes::tendril,
        "lasso::arenas::bucket::Bucket" => lasso::bucket,
        "lasso::arenas::atomic_bucket::AtomicBucketList" => lasso::bucket_list,
        "compact_str::CompactString" => compact_str::reader,
        "char_str::repr::Repr" | "lean_string::repr::Repr" => lean_string::reader,
        "bumpalo::Bump" | "oxc_allocator::bump::Bump" => arena::bumpalo,
        "oxc_allocator::arena::Arena" => arena::oxc,
        "oxc_str::ident::Ident" => vector::oxc_identifier,
        "typed_arena::Arena" => arena::typed,
        _ => return None,
    };
    reader(types, id)
}
