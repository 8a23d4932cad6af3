//! The program's types, as its debug info lays them out.

use std::collections::VecDeque;
use std::ops::{Index, IndexMut};

pub(crate) use irweigh_subject::census::{Bits, Language};

use crate::cpp_names;

/// The size of a pointer. Only 64-bit programs take snapshots.
pub(crate) const WORD: u64 = 8;

/// The crates, modules and types that are plumbing: what they hold counts for the field that holds
/// them.
const LIBRARIES: &[&str] = &[
    "alloc",
    "allocator_api2",
    "arrayvec",
    "boxcar",
    "bumpalo",
    "bytes",
    "char_str",
    "compact_str",
    "core",
    "ecow",
    "hashbrown",
    "indexmap",
    "lasso",
    "lazy_static",
    "lean_string",
    "lock_api",
    "once_cell",
    "oxc_allocator",
    "rowan::arc",
    "salsa::zalsa_local::SliceWithHeader",
    "smallvec",
    "smol_str",
    "std",
    "tendril",
    "thin_vec",
    "triomphe",
    "typed_arena",
];

/// Whether this is the full path of a type or a function of one of those.
pub(crate) fn is_in_library(path: &str) -> bool {
    let is_in =
        |library: &&str| path.strip_prefix(library).is_some_and(|it| it.starts_with([':', '<']));
    LIBRARIES.iter().any(is_in)
}

/// One description of a type. Each compilation unit has its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TypeId(u32);

#[derive(Clone, Debug, Default)]
pub(crate) struct Type {
    /// The full path, with generic arguments.
    pub(crate) name: String,
    pub(crate) size: u64,
    pub(crate) align: u64,
    pub(crate) shape: Shape,
    /// The generic arguments that are types, by the names of their parameters.
    pub(crate) parameters: Vec<(String, TypeId)>,
    pub(crate) language: Language,
    /// For a class, whether one that derives from it may use the padding at its end.
    pub(crate) lends_tail_padding: bool,
    /// For a class with virtual bases: those, and what it is as the base of another.
    pub(crate) virtual_bases: Vec<TypeId>,
    pub(crate) without_virtual_bases: Option<TypeId>,
    /// For a class, `FILE:LINE`.
    pub(crate) location: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Shape {
    /// A number, a function pointer, or whatever else holds nothing.
    #[default]
    Scalar,
    /// Also a class, a tuple, a closure, and a pointer with a length or a vtable.
    Struct(Vec<Field>),
    Union(Vec<Field>),
    Enum(Enum),
    Array {
        element: TypeId,
        length: u64,
    },
    /// A reference, a raw pointer or a `Box`, as its name tells.
    Pointer(TypeId),
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    /// A number in a tuple.
    pub(crate) name: String,
    pub(crate) offset: u64,
    pub(crate) type_id: TypeId,
    pub(crate) form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Member,
    /// A base class of C++.
    Base,
    /// It has no place until the class around it has been read, and then becomes a `Base`.
    VirtualBase,
    Bits(Bits),
}

impl Field {
    /// A whole value, taken as a field of itself.
    pub(crate) fn whole(type_id: TypeId) -> Self {
        Self { name: String::new(), offset: 0, type_id, form: Form::Member }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Enum {
    pub(crate) tag: Option<Integer>,
    pub(crate) variants: Vec<Variant>,
}

#[derive(Clone, Debug)]
pub(crate) struct Variant {
    pub(crate) name: String,
    /// Without one, the variant stands for every value that no other has.
    pub(crate) tag_value: Option<u128>,
    /// Offsets are from the start of the enum.
    pub(crate) fields: Vec<Field>,
}

/// Where a number or an address lies in a value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Integer {
    pub(crate) offset: u64,
    pub(crate) size: u64,
}

impl Type {
    /// The path without generic arguments.
    pub(crate) fn path(&self) -> &str {
        self.name.split('<').next().unwrap_or_default()
    }

    /// A type of C++ with nothing in it that is known.
    pub(crate) fn of_cpp(name: &str, size: u64, align: u64) -> Self {
        Self { name: name.to_owned(), size, align, language: Language::Cpp, ..Self::default() }
    }

    pub(crate) fn is_library(&self) -> bool {
        match self.language {
            Language::Rust => {
                let is_built_in = self.name.starts_with(['(', '[', '&', '*']);
                is_built_in || !self.name.contains("::") || is_in_library(&self.name)
            }
            Language::Cpp => {
                let is_class = matches!(self.shape, Shape::Struct(_) | Shape::Union(_));
                !is_class || cpp_names::is_in_library(&self.name)
            }
        }
    }

    pub(crate) fn parameter(&self, name: &str) -> Option<TypeId> {
        self.parameters.iter().find(|parameter| parameter.0 == name).map(|parameter| parameter.1)
    }

    /// The fields of a struct or a union.
    pub(crate) fn fields(&self) -> &[Field] {
        match &self.shape {
            Shape::Struct(fields) | Shape::Union(fields) => fields,
            _ => &[],
        }
    }

    pub(crate) fn variants(&self) -> &[Variant] {
        match &self.shape {
            Shape::Enum(of) => &of.variants,
            _ => &[],
        }
    }

    /// The fields of a struct, of a union, or of all variants.
    pub(crate) fn all_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields().iter().chain(self.variants().iter().flat_map(|variant| &variant.fields))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Types(Vec<Type>);

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.0[id.0 as usize]
    }
}

impl IndexMut<TypeId> for Types {
    fn index_mut(&mut self, id: TypeId) -> &mut Type {
        &mut self.0[id.0 as usize]
    }
}

impl Types {
    /// An id for a type that is yet to be read, so that types can point to each other.
    pub(crate) fn reserve(&mut self) -> TypeId {
        self.0.push(Type::default());
        TypeId(self.0.len() as u32 - 1)
    }

    pub(crate) fn define(&mut self, id: TypeId, definition: Type) {
        self.0[id.0 as usize] = definition;
    }

    /// A type that the debug info does not describe.
    pub(crate) fn add(&mut self, definition: Type) -> TypeId {
        let id = self.reserve();
        self.define(id, definition);
        id
    }

    /// The nearest field of this name, in the type itself or in what it holds inline. So a reader
    /// does not mind a wrapper more or less. The offset is from the start of `within`.
    pub(crate) fn find(&self, within: TypeId, name: &str) -> Option<Field> {
        let mut queue = VecDeque::from([(within, 0)]);
        while let Some((id, base)) = queue.pop_front() {
            for field in self[id].all_fields() {
                let offset = base + field.offset;
                if field.name == name {
                    return Some(Field { offset, ..field.clone() });
                }
                queue.push_back((field.type_id, offset));
            }
        }
        None
    }

    /// The field at the end of a path such as `buf.cap`, with each step as in [`Self::find`].
    pub(crate) fn follow(&self, within: TypeId, path: &str) -> Option<Field> {
        path.split('.').try_fold(Field::whole(within), |outer, name| {
            let inner = self.find(outer.type_id, name)?;
            Some(Field { offset: outer.offset + inner.offset, ..inner })
        })
    }

    /// The field at this path, if it has the size of a number.
    pub(crate) fn integer(&self, within: TypeId, path: &str) -> Option<Integer> {
        let Field { offset, type_id, .. } = self.follow(within, path)?;
        let size = self[type_id].size;
        matches!(size, 1 | 2 | 4 | WORD).then_some(Integer { offset, size })
    }

    /// What a thin pointer points to, through wrappers such as `Cell`, `Option` and `NonNull`.
    pub(crate) fn pointee(&self, pointer: TypeId) -> Option<TypeId> {
        match self[pointer].shape {
            Shape::Pointer(pointee) => Some(pointee),
            _ => {
                let mut inner = self[pointer].all_fields().map(|field| field.type_id);
                self.pointee(inner.find(|&id| self[id].size == WORD)?)
            }
        }
    }

    /// Whether a variant can exist. One that holds `!` or an empty enum cannot, and its tag may be
    /// that of another.
    pub(crate) fn is_possible(&self, variant: &Variant) -> bool {
        variant.fields.iter().all(|field| self.has_values(field.type_id))
    }

    fn has_values(&self, id: TypeId) -> bool {
        match &self[id].shape {
            Shape::Scalar => self[id].name != "!",
            Shape::Struct(fields) => fields.iter().all(|field| self.has_values(field.type_id)),
            Shape::Enum(of) => of.variants.iter().any(|variant| self.is_possible(variant)),
            Shape::Array { element, length } => *length == 0 || self.has_values(*element),
            Shape::Union(_) | Shape::Pointer(_) => true,
        }
    }

    /// Whether it fits into a word, and has no pointer in it.
    pub(crate) fn is_one_plain_word(&self, id: TypeId) -> bool {
        let of = &self[id];
        of.size <= WORD
            && !matches!(of.shape, Shape::Pointer(_))
            && of.all_fields().all(|field| self.is_one_plain_word(field.type_id))
    }

    /// The bytes that a field touches.
    pub(crate) fn extent(&self, field: &Field) -> u64 {
        if let Form::Bits(bits) = field.form { bits.bytes() } else { self[field.type_id].size }
    }

    /// The bytes that any of them touches. In C++ they may overlap.
    pub(crate) fn size_of_all(&self, fields: &[Field]) -> u64 {
        let mut spans: Vec<_> =
            fields.iter().map(|it| (it.offset, it.offset + self.extent(it))).collect();
        spans.sort_unstable();
        let mut covered_to = 0;
        let new_bytes = |(start, end): (u64, u64)| {
            let from = start.max(covered_to);
            covered_to = covered_to.max(end);
            end.saturating_sub(from)
        };
        spans.into_iter().map(new_bytes).sum()
    }

    /// Whether a class is another, or derives from it.
    pub(crate) fn derives_from(&self, class: TypeId, base: &str) -> bool {
        let mut bases = self[class].fields().iter().filter(|field| field.form == Form::Base);
        self[class].name == base || bases.any(|field| self.derives_from(field.type_id, base))
    }

    /// The bytes of a variant's fields, and of the tag unless that lies in one of them.
    pub(crate) fn size_of_variant(&self, of: &Enum, variant: &Variant) -> u64 {
        let tag = of.tag.filter(|_| variant.tag_value.is_some());
        self.size_of_all(&variant.fields) + tag.map_or(0, |tag| tag.size)
    }
}
