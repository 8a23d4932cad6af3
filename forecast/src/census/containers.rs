//! What each container takes, within its holder and in the heap.

use irweigh_subject::census::{Field, Language, Niche, Type};

use super::itanium::{Class, Placement};
use super::layout::{self, Layout, Repr, WORD};

/// The control bytes that a hash table probes at once.
const GROUP: u64 = 16;
/// A B-tree leaf's parent, its index there, and its length.
const LEAF_HEADER: u64 = WORD + 2 + 2;
/// What a vector first allocates for, when its elements are neither bytes nor huge.
const FIRST_CAPACITY: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Container {
    List(List),
    /// A `Box` of one sized value.
    Box,
    /// Blocks with some bytes before their elements: an `Rc`'s counts, or a linked list's links.
    Headed {
        header: u64,
    },
    HashTable,
    BTree,
    /// Room within itself beside a 4-byte length or state, as in an `ArrayVec` or a `OnceLock`.
    Room {
        slots: u64,
    },
    /// LLVM's, whose room follows a header of this size.
    SmallVector {
        slots: u64,
        header: u64,
    },
    Reference,
    /// Blocks of elements side by side.
    Other,
}

/// The containers that can stand in for each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum List {
    /// Also a `String`.
    Vec,
    BoxedSlice,
    Thin,
    /// A `SmallVec`. Its crate has a feature `union`, which saves a tag.
    Small {
        slots: u64,
        is_union: bool,
    },
    /// Its capacity does not depend on the size of its elements.
    CppVector,
    CppString,
}

impl Container {
    pub(super) fn new(name: &str, row: Option<&Type>) -> Self {
        match row {
            Some(row) if row.language == Language::Cpp => Self::of_cpp(row),
            None if name.starts_with("new node of ") => Self::Headed { header: WORD },
            _ => Self::of_rust(name, row),
        }
    }

    fn of_cpp(row: &Type) -> Self {
        match (row.name.split('<').next().unwrap_or_default(), row.fields.first()) {
            ("std::vector", _) => Self::List(List::CppVector),
            ("std::string", _) => Self::List(List::CppString),
            ("std::map" | "std::multimap" | "std::set" | "std::multiset", _) => {
                Self::Headed { header: 4 * WORD }
            }
            ("std::list" | "std::shared_ptr" | "std::weak_ptr", _) => {
                Self::Headed { header: 2 * WORD }
            }
            (path, _) if path == "std::forward_list" || path.starts_with("std::unordered_") => {
                Self::Headed { header: WORD }
            }
            ("llvm::SmallVector", Some(room)) => {
                Self::SmallVector { slots: slots_in(room), header: room.offset.min(3 * WORD) }
            }
            _ => Self::Other,
        }
    }

    fn of_rust(name: &str, row: Option<&Type>) -> Self {
        let (path, arguments) = name.split_once('<').unwrap_or((name, ""));
        let is_global = arguments.ends_with("::Global>");
        let is_slice = row.is_some_and(|row| row.size == 2 * WORD)
            && (arguments.starts_with('[') || arguments.starts_with("str,"));
        let is_thin = row.is_some_and(|row| row.size == WORD);
        let room = row.and_then(|row| Some((row, row.fields.first()?, row.elements.first()?)));
        match (path, room) {
            ("alloc::vec::Vec", _) if is_global => Self::List(List::Vec),
            ("alloc::string::String", _) => Self::List(List::Vec),
            ("alloc::boxed::Box", _) if is_slice => Self::List(List::BoxedSlice),
            ("alloc::boxed::Box" | "bumpalo::boxed::Box", _) if is_thin => Self::Box,
            ("oxc_allocator::boxed::Box", _) if is_thin => Self::Box,
            ("thin_vec::ThinVec", _) => Self::List(List::Thin),
            ("smallvec::SmallVec", Some((row, room, element))) => small_vector(row, room, element),
            (_, Some((_, room, _))) => Self::Room { slots: slots_in(room) },
            ("triomphe::arc::Arc", _) => Self::Headed { header: WORD },
            ("alloc::rc::Rc" | "alloc::rc::Weak" | "alloc::sync::Arc" | "alloc::sync::Weak", _)
            | ("alloc::collections::linked_list::LinkedList", _) => {
                Self::Headed { header: 2 * WORD }
            }
            ("alloc::collections::btree::map::BTreeMap", _) => Self::BTree,
            _ if path.ends_with("::RawTable") => Self::HashTable,
            _ if path.starts_with('&') => Self::Reference,
            _ => Self::Other,
        }
    }

    /// Whether its own size depends on that of its elements.
    pub(super) fn has_room(self) -> bool {
        matches!(
            self,
            Self::Room { .. } | Self::SmallVector { .. } | Self::List(List::Small { .. })
        )
    }

    /// For those that can be changed, or have room.
    pub(super) fn layout(self, element: Layout) -> Option<Layout> {
        match self {
            Self::List(List::Vec) => {
                // A capacity never has its highest bit set.
                let niche = Niche::of_number(WORD, 1 << 63).filter(|_| element.size > 0);
                Some(Layout { niche, ..Layout::plain(3 * WORD, WORD) })
            }
            Self::List(List::BoxedSlice) => Some(Layout { size: 2 * WORD, ..Layout::POINTER }),
            Self::List(List::Thin) => Some(Layout::POINTER),
            Self::List(List::Small { slots, is_union }) => {
                Some(small_layout(room(element, slots), is_union).0)
            }
            Self::SmallVector { slots, header } => {
                let parts = [Layout::plain(header, WORD), room(element, slots)];
                Some(Class::default().layout(&parts.map(|part| (part, Placement::Member))))
            }
            Self::Room { slots } => {
                let fields = [Layout::plain(4, 4), room(element, slots)];
                Some(layout::of_struct(&fields, Repr::default()).layout)
            }
            _ => None,
        }
    }

    /// The part of a block's size that depends on what it holds. For a list or a hash table that is
    /// all of it.
    pub(super) fn block_size(self, slots: u64, elements: &[Layout]) -> u64 {
        let align = elements.iter().map(|element| element.align).fold(1, u64::max);
        let data = elements.iter().map(|element| element.size).sum::<u64>().saturating_mul(slots);
        let padded = |size: u64, align| size.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        let after = |header: u64| padded(header, align).saturating_add(data);
        match self {
            Self::List(List::Thin | List::CppString) if slots == 0 => 0,
            Self::List(List::CppString) => data.saturating_add(1),
            Self::List(List::Thin) => after(2 * WORD),
            Self::Headed { header } => padded(after(header), align.max(WORD)),
            Self::HashTable if slots == 0 => 0,
            Self::HashTable => {
                padded(data, align.max(GROUP)).saturating_add(slots.saturating_add(GROUP))
            }
            Self::BTree => padded(data.saturating_add(LEAF_HEADER), align.max(WORD)),
            _ => data,
        }
    }
}

impl List {
    /// The capacity that it has after this many elements were pushed one at a time.
    pub(super) fn capacity_after_pushes(self, length: u64, element_size: u64) -> u64 {
        let doubled = length.checked_next_power_of_two().unwrap_or(length);
        if length <= self.inline_slots() {
            return self.inline_slots();
        }
        doubled.max(self.first_capacity(element_size))
    }

    /// The least that it allocates for when it grows.
    pub(super) fn first_capacity(self, element_size: u64) -> u64 {
        match (self, element_size) {
            (Self::Small { .. }, _) | (Self::Vec | Self::BoxedSlice, 1025..) => 1,
            (Self::Vec | Self::BoxedSlice, 1) => 2 * FIRST_CAPACITY,
            _ => FIRST_CAPACITY,
        }
    }

    pub(super) fn inline_slots(self) -> u64 {
        match self {
            Self::Small { slots, .. } => slots,
            Self::CppString => 2 * WORD - 1,
            _ => 0,
        }
    }
}

/// The buckets of the smallest hash table that holds so many entries. A table is at most 7/8 full,
/// and one of tiny entries has at least a group's bytes of them.
pub(super) fn buckets_for(entries: u64, entry_size: u64) -> u64 {
    let least = match entry_size {
        0..=1 => 16,
        2..=3 => 8,
        _ => 4,
    };
    let needed = if entries < 8 { entries + 1 } else { entries.saturating_mul(8) / 7 };
    if entries == 0 { 0 } else { needed.checked_next_power_of_two().unwrap_or(needed).max(least) }
}

/// The element and the length of `[T; N]`.
pub(super) fn split_array(name: &str) -> Option<(&str, u64)> {
    let (element, length) = name.strip_prefix('[')?.strip_suffix(']')?.rsplit_once("; ")?;
    Some((element, length.parse().ok()?))
}

fn slots_in(room: &Field) -> u64 {
    split_array(&room.type_name).map_or(0, |(_, length)| length)
}

/// What may be uninitialised has no niche.
fn room(element: Layout, slots: u64) -> Layout {
    Layout { niche: None, ..element.repeated(slots) }
}

fn small_vector(row: &Type, today: &Field, element: &Field) -> Container {
    let slots = slots_in(today);
    let (layout, offset) = small_layout(Layout::plain(today.size, element.align), false);
    let is_union = layout.size != row.size || offset != today.offset;
    Container::List(List::Small { slots, is_union })
}

/// A count, beside either the room or a pointer and a length. Also gives the room's offset.
fn small_layout(room: Layout, is_union: bool) -> (Layout, u64) {
    let spilled = vec![Layout::POINTER, Layout::NUMBER];
    let cases = layout::of_enum(&[vec![room], spilled], Repr { tag_values: 2, ..Repr::default() });
    let align = room.align.max(WORD);
    let (data, offset_in_data) = match is_union {
        true => (Layout::plain(room.size.max(2 * WORD).next_multiple_of(align), align), 0),
        false => (cases.layout, cases.offsets[0]),
    };
    let whole = layout::of_struct(&[Layout::NUMBER, data], Repr::default());
    (whole.layout, whole.offsets[1] + offset_in_data)
}
