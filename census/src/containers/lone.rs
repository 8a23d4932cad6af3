//! Reads a block without the container that owns it, given that container's type.

use std::rc::Rc;

use super::{BoxedReader, Buffer, Contents, Element, Reader, Role, Source, built_in};
use crate::memory::Block;
use crate::types::{Shape, Type, TypeId, Types};

const GLOBAL: &str = "::Global>";
const VEC: &str = "alloc::vec::Vec";
const RAW_VEC: &str = "alloc::raw_vec::RawVec";
const BOX: &str = "alloc::boxed::Box";
/// It is what the function that allocates one returns.
const SALSA_SLICE: &str = "salsa::zalsa_local::SliceWithHeaderBuilder";

/// Those whose blocks say nothing of how many elements are live.
const OF_SLOTS: [&str; 6] = [
    VEC,
    RAW_VEC,
    "alloc::collections::vec_deque::VecDeque",
    "smallvec::SmallVec",
    "ecow::vec::EcoVec",
    SALSA_SLICE,
];
/// Those whose readers have `read_block`.
const SELF_DESCRIBING: [&str; 9] = [
    BOX,
    "alloc::rc::Rc",
    "alloc::sync::Arc",
    "hashbrown::raw::RawTable",
    "hashbrown::raw::inner::RawTable",
    "rowan::arc::ThinArc",
    "thin_vec::ThinVec",
    "triomphe::arc::Arc",
    "triomphe::thin_arc::ThinArc",
];

/// As a [`Reader`], it is given the address of the block.
pub(crate) struct Lone {
    pub(crate) type_id: TypeId,
    /// What to call a block's type.
    pub(crate) name: String,
    pub(crate) element: Element,
    element_name: String,
    /// Whether it is only how another container gets its memory.
    is_provisional: bool,
    /// Whether its type is that of a pointer to it, and not from its site.
    pub(crate) is_declared: bool,
    /// The value at the start of each block, before its slots.
    head: Option<TypeId>,
    contents: Form,
}

/// What a block of C++ holds of its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Objects {
    One,
    /// `new[]` may put their number before them.
    Array {
        cookie: u64,
    },
    /// One, after the links of a map or a list, or the counts of `make_shared`.
    InNode {
        header: u64,
    },
    /// Only its container knows which slots are in use.
    Room,
}

enum Form {
    /// Room for elements, after so many bytes.
    Slots {
        header: u64,
        is_vec: bool,
    },
    SelfDescribing(BoxedReader),
    /// One value, which says itself how much of it is in use.
    Node,
    /// One value after so many bytes, in a block of a container of C++.
    InNode {
        header: u64,
    },
    /// Live elements throughout, after so many bytes.
    Array {
        header: u64,
    },
}

impl Lone {
    pub(crate) const BYTES: &str = "alloc::vec::Vec<u8, alloc::alloc::Global>";

    /// By a type's full name. One with an allocator of its own has parts of blocks.
    pub(crate) fn is_container(name: &str) -> bool {
        let path = name.split('<').next().unwrap_or(name);
        let has_allocator = path.starts_with("alloc::") || path.starts_with("hashbrown::");
        OF_SLOTS.iter().chain(&SELF_DESCRIBING).any(|known| *known == path)
            && (!has_allocator || name.ends_with(GLOBAL))
    }

    pub(crate) fn new(types: &Types, id: TypeId) -> Option<Self> {
        let of = &types[id];
        let reader = built_in(types, id);
        let element = match &reader {
            Some(reader) => *reader.elements().first()?,
            None => of.parameter("T")?,
        };
        let uninitialised = uninitialised(types, element).filter(|_| of.path() == BOX);
        let element = Element::new(types, uninitialised.unwrap_or(element));
        let mut head = None;
        let contents = match reader {
            Some(reader) if SELF_DESCRIBING.contains(&of.path()) && uninitialised.is_none() => {
                Form::SelfDescribing(reader)
            }
            _ if types[element.type_id].path().starts_with("alloc::collections::btree::node::") => {
                Form::Node
            }
            _ if of.path() == "ecow::vec::EcoVec" => {
                Form::Slots { header: super::ecow::header_bytes(element), is_vec: false }
            }
            _ if of.path() == SALSA_SLICE => {
                head = of.parameter("H");
                Form::Slots {
                    header: types[head?].size.next_multiple_of(element.align),
                    is_vec: false,
                }
            }
            _ => Form::Slots { header: 0, is_vec: [VEC, RAW_VEC, BOX].contains(&of.path()) },
        };
        let held = types[element.type_id].path();
        let is_counted_block = ["alloc::rc::RcInner", "alloc::rc::RcBox", "alloc::sync::ArcInner"];
        Some(Self {
            type_id: id,
            name: of.name.replacen(RAW_VEC, VEC, 1).replacen(
                "WithHeaderBuilder<",
                "WithHeader<",
                1,
            ),
            element,
            element_name: types[element.type_id].name.clone(),
            is_provisional: uninitialised.is_some() || is_counted_block.contains(&held),
            is_declared: false,
            head,
            contents,
        })
    }

    /// For a block of C++.
    pub(crate) fn of_objects(types: &mut Types, class: TypeId, objects: Objects) -> Self {
        let element_name = types[class].name.clone();
        let (name, contents) = match objects {
            Objects::One => (element_name.clone(), Form::Node),
            Objects::Array { cookie } => {
                (format!("{element_name}[]"), Form::Array { header: cookie })
            }
            Objects::InNode { header } => {
                (format!("node of {element_name}"), Form::InNode { header })
            }
            Objects::Room => {
                (format!("room for {element_name}"), Form::Slots { header: 0, is_vec: false })
            }
        };
        Self {
            type_id: types.add(Type::of_cpp(&format!("new {name}"), 0, 1)),
            name,
            element: Element::new(types, class),
            element_name,
            is_provisional: false,
            is_declared: false,
            head: None,
            contents,
        }
    }

    /// For the standard library's own code, whose debug info has only the names of types.
    pub(crate) fn of_bytes(types: &mut Types) -> Self {
        let byte = types.add(Type { name: "u8".to_owned(), size: 1, align: 1, ..Type::default() });
        let parameters = vec![("T".to_owned(), byte)];
        let vector =
            types.add(Type { name: Self::BYTES.to_owned(), parameters, ..Type::default() });
        Self::new(types, vector).expect("it has its parameter")
    }

    /// Whether this container, whose function called one of `inner`, is the better name for a
    /// block.
    pub(crate) fn overrules(&self, inner: &Self, may_be_merged: bool) -> bool {
        let is_around = self.element_name.contains(&inner.element_name);
        let is_inside = inner.element_name.contains(&self.element_name);
        match self.element_name == inner.element_name {
            true => true,
            false if inner.is_provisional && is_inside => true,
            false => may_be_merged && !is_around && self.element.size == inner.element.size,
        }
    }

    pub(crate) fn element_name(&self) -> &str {
        &self.element_name
    }

    /// What it holds if it is a vector, or a boxed array that may become one.
    pub(crate) fn vector_element(&self, types: &Types) -> Option<TypeId> {
        match (&self.contents, &types[self.element.type_id].shape) {
            (Form::Slots { is_vec: true, .. }, _) => Some(self.element.type_id),
            _ if types[self.type_id].path() != BOX => None,
            (_, Shape::Array { element, .. }) => Some(*element),
            _ => Some(self.element.type_id),
        }
    }

    /// Whether its block is a part of a container, which should own it if that is found.
    pub(crate) fn is_node(&self) -> bool {
        matches!(self.contents, Form::InNode { .. })
    }

    pub(crate) fn tells_its_length(&self) -> bool {
        !matches!(self.contents, Form::Slots { .. })
    }

    /// The length of a block, if these words are its vector.
    ///
    /// A `Vec` has its exact capacity before its address, and a copy from before its last growth
    /// has a length of half of that. A `std::vector` has the block's start, the end of its elements
    /// and the block's end.
    pub(crate) fn length_in(&self, words: [u64; 3], block: Block) -> Option<u64> {
        if words[0] == block.start && words[2] == block.end() && !self.tells_its_length() {
            let used = words[1].checked_sub(block.start).filter(|&used| used <= block.size)?;
            return used.checked_div(self.element.size).filter(|it| it * self.element.size == used);
        }
        let [before, _, length] = words;
        let capacity = self.capacity_as_vec(block)?;
        let is_vec = before == capacity && (capacity / 2 + 1..capacity).contains(&length);
        (is_vec || length == capacity).then_some(length)
    }

    /// For a block that a `Vec` or a boxed slice may have: its capacity.
    pub(crate) fn capacity_as_vec(&self, block: Block) -> Option<u64> {
        let is_vec = matches!(self.contents, Form::Slots { is_vec: true, .. });
        block.size.checked_div(self.element.size).filter(|_| is_vec)
    }
}

/// What a `MaybeUninit`, or an array of them in cells, has room for.
fn uninitialised(types: &Types, mut id: TypeId) -> Option<TypeId> {
    let mut is_uninitialised = false;
    loop {
        let of = &types[id];
        let is_room = of.path() == "core::mem::maybe_uninit::MaybeUninit";
        id = match of.shape {
            Shape::Array { element, .. } => element,
            _ if is_room || (of.path() == "core::cell::UnsafeCell" && !is_uninitialised) => {
                is_uninitialised |= is_room;
                of.parameter("T")?
            }
            _ => return is_uninitialised.then_some(id),
        };
    }
}

impl Reader for Rc<Lone> {
    fn elements(&self) -> Vec<TypeId> {
        vec![self.element.type_id]
    }

    fn is_typed_by_site(&self) -> bool {
        !self.is_declared
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let id = source.memory.block_around(at)?;
        let block = source.memory[id];
        match &self.contents {
            Form::SelfDescribing(reader) => reader.read_block(block, source, contents)?,
            Form::Node => {
                contents.add_array(self.element, block.start, 1, 1)?;
                contents.lengths = None;
            }
            Form::InNode { header } => {
                (header + self.element.size <= block.size).then_some(())?;
                let Block { start: address, size, .. } = block;
                contents.add_buffer(Buffer { address, size, spare: 0, slots: 1 });
                contents.add_run(Role::Element, self.element.type_id, address + header, 1);
            }
            Form::Array { header } => {
                let slots = block.size.checked_sub(*header)?.checked_div(self.element.size)?;
                let size = header + slots * self.element.size;
                contents.add_buffer(Buffer { address: block.start, size, spare: 0, slots });
                contents.add_run(Role::Element, self.element.type_id, block.start + header, slots);
            }
            Form::Slots { header, .. } => {
                let slots = block.size.checked_sub(*header)?.checked_div(self.element.size)?;
                let size = header + slots * self.element.size;
                let length = source.found_lengths.get(&id).copied().flatten();
                let spare = length.map_or(0, |length| (slots - length) * self.element.size);
                contents.add_buffer(Buffer { address: block.start, size, spare, slots });
                self.head.inspect(|&head| contents.add_run(Role::Extra, head, block.start, 1));
                let elements = block.start + header;
                contents.add_run(
                    Role::Element,
                    self.element.type_id,
                    elements,
                    length.unwrap_or(0),
                );
                contents.lengths = length.map(|length| (length, slots));
                contents.is_length_unknown = length.is_none();
            }
        }
        let buffer = contents.buffers.first()?;
        (source.memory.block(buffer.address, buffer.size) == Some(id)).then_some(())
    }
}
