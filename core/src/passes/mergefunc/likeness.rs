//! Numbers that types, and attribute lists, share when they differ only in the names of structs,
//! and that loops share when they differ only in their places in the source.

use smallvec::SmallVec;

use crate::ir::{Attribute, Ir, Metadata, Type};
use crate::support::hash::Map;
use crate::vocabulary::schema::attribute::AttributeKind;
use crate::vocabulary::schema::metadata::NodeKind;
use crate::vocabulary::{AttributeListId, AttributeSetId, MetadataId, TypeId, narrow};

#[derive(Default)]
pub(super) struct Likeness {
    /// By a type's index; 0 until it is known.
    types: Vec<u32>,
    attribute_lists: Map<AttributeListId, u32>,
    attribute_sets: Map<AttributeSetId, Option<u32>>,
    loops: Map<MetadataId, Option<u32>>,
    /// The number of each description met so far, from 1.
    numbers: Map<Vec<u64>, u32>,
}

impl Likeness {
    #[inline]
    pub(super) fn of_type(&mut self, ir: &Ir, ty: TypeId) -> u32 {
        match self.types.get(ty.index()) {
            Some(&number @ 1..) => number,
            _ => self.learn_type(ir, ty),
        }
    }

    /// Numbers a type after its parts, without recursion.
    #[inline(never)]
    fn learn_type(&mut self, ir: &Ir, ty: TypeId) -> u32 {
        self.types.resize(ir.type_bound(), 0);
        let mut stack = SmallVec::<[TypeId; 16]>::from_slice(&[ty]);
        while let Some(ty) = stack.pop() {
            if self.types[ty.index()] != 0 {
                continue;
            }
            let (head, first, rest) = match ir.ty(ty) {
                Type::Array { element, len } => ([0, len], Some(element), &[][..]),
                Type::Struct(ty) if !ty.opaque => ([1, ty.packed.into()], None, ty.fields),
                Type::Function(ty) => ([2, ty.variadic.into()], Some(ty.result), ty.parameters),
                _ => ([3, ty.0.into()], None, &[][..]),
            };
            let parts = first.iter().chain(rest);
            let mut unknown = parts.clone().filter(|part| self.types[part.index()] == 0).peekable();
            if unknown.peek().is_some() {
                stack.push(ty);
                stack.extend(unknown.copied());
            } else {
                let parts = parts.map(|part| self.types[part.index()].into());
                self.types[ty.index()] = self.number(head.into_iter().chain(parts).collect());
            }
        }
        self.types[ty.index()]
    }

    /// A function's `norecurse` is left out: it says nothing of the body, and `reconcile` sees to
    /// it.
    pub(super) fn of_attributes(&mut self, ir: &Ir, list: AttributeListId) -> u32 {
        if let Some(&number) = self.attribute_lists.get(&list) {
            return number;
        }
        let mut description = Vec::new();
        for (place, &set) in (0..).zip(ir.attribute_sets(list)) {
            description.extend(self.of_set(ir, set).into_iter().flat_map(|it| [place, it.into()]));
        }
        let number = self.number(description);
        self.attribute_lists.insert(list, number);
        number
    }

    /// None for a set that says nothing. Many lists may share one long set.
    fn of_set(&mut self, ir: &Ir, set: AttributeSetId) -> Option<u32> {
        if let Some(&number) = self.attribute_sets.get(&set) {
            return number;
        }
        let mut description = Vec::new();
        for attribute in ir.attributes(set) {
            let payload = match attribute {
                Attribute::Flag(AttributeKind::NoRecurse) => continue,
                Attribute::Flag(_) => 0,
                Attribute::Integer(_, number) => number,
                Attribute::Type(_, ty) => self.of_type(ir, ty).into(),
                Attribute::Ranges(_, list) => list.0.into(),
                Attribute::String { key, value } => u64::from(key.0) << 32 | u64::from(value.0),
            };
            description.extend([attribute.kind().map_or(u64::MAX, |kind| kind as u64), payload]);
        }
        let number = (!description.is_empty()).then(|| self.number(description));
        self.attribute_sets.insert(set, number);
        number
    }

    /// None for a loop with no properties.
    pub(super) fn of_loop(&mut self, ir: &Ir, node: MetadataId) -> Option<u32> {
        if let Some(&number) = self.loops.get(&node) {
            return number;
        }
        let is_place =
            |part| matches!(ir.metadata(part), Metadata::Node { kind: NodeKind::DILocation, .. });
        let parts = ir.tuple_elements(node).flatten();
        let properties = parts.filter(|&part| part != node && !is_place(part));
        let description: Vec<u64> = properties.map(|property| property.raw().into()).collect();
        let number = (!description.is_empty()).then(|| self.number(description));
        self.loops.insert(node, number);
        number
    }

    fn number(&mut self, description: Vec<u64>) -> u32 {
        let next = narrow(self.numbers.len() + 1);
        *self.numbers.entry(description).or_insert(next)
    }
}
