//! What the debug info of C and C++ says: its classes, their vtables, and what each `new` makes.

mod classes;
mod completion;
mod reading;
mod sites;
mod virtual_bases;

pub(super) use classes::Classes;
pub(super) use completion::complete;
use irweigh_recorder::demangle;
pub(crate) use sites::Candidates;

use super::Program;
use crate::cpp_names;
use crate::types::{Type, TypeId};

/// What a vtable is for.
#[derive(Clone)]
pub(crate) struct Class {
    pub(crate) name: String,
    /// The classes of that name in the debug info. Those of anonymous namespaces may be several.
    pub(crate) described: Vec<TypeId>,
}

impl Program<'_> {
    /// `pointer` is the first word of what may be an object.
    pub(crate) fn class_with_vtable(&mut self, pointer: u64) -> Option<&Class> {
        let (file, address) = self.info.locate(pointer)?;
        if !self.classes_by_vtable.contains_key(&pointer) {
            let symbol = file.image.vtable_symbol(address);
            let class = symbol.and_then(|symbol| self.class_of_symbol(&symbol));
            self.classes_by_vtable.insert(pointer, class);
        }
        self.classes_by_vtable[&pointer].as_ref()
    }

    fn class_of_symbol(&mut self, symbol: &str) -> Option<Class> {
        let demangled = demangle(symbol);
        let name = cpp_names::tidy(demangled.strip_prefix("vtable for ")?);
        let definitions = self.info.definitions_of(&name);
        let described = definitions.into_iter().filter_map(|die| self.read_type_once(die).ok());
        Some(Class { described: described.collect(), name })
    }

    pub(crate) fn letter(&mut self) -> TypeId {
        let new = || self.types.add(Type::of_cpp("char", 1, 1));
        *self.by_name.entry(("char".to_owned(), 1)).or_insert_with(new)
    }

    /// A class that has no debug info.
    pub(crate) fn opaque_class(&mut self, name: &str, size: u64) -> TypeId {
        let key = (name.to_owned(), size);
        *self.by_name.entry(key).or_insert_with(|| completion::opaque(&mut self.types, name, size))
    }
}
