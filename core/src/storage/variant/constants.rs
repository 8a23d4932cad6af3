//! The key of a uniqued value, and the store of values as a table sees it.

use std::hash::Hasher;

use crate::storage::interface::ValueStore;
use crate::storage::table::{Key, Nodes};
use crate::support::hash::hasher;
use crate::vocabulary::{Kind, Link, Shape, TypeId, ValueId};

#[derive(Clone, Copy)]
pub(super) enum ValueKey<'a> {
    /// A kind with a payload, which has nothing else.
    Scalar(Kind, TypeId, u64),
    Composite(&'a Shape, &'a [ValueId]),
}

impl<'a> ValueKey<'a> {
    #[inline]
    pub(super) fn new(shape: &'a Shape, operands: &'a [ValueId]) -> Self {
        match shape.kind.has_payload() {
            true => Self::Scalar(shape.kind, shape.ty, shape.payload),
            false => Self::Composite(shape, operands),
        }
    }
}

#[inline]
fn head(kind: Kind, ty: TypeId) -> u64 {
    u64::from(ty.0) << 32 | kind as u64
}

#[inline]
fn hash_scalar(kind: Kind, ty: TypeId, payload: u64) -> u64 {
    let mut hasher = hasher();
    hasher.write_u64(head(kind, ty));
    hasher.write_u64(payload);
    hasher.finish()
}

/// Takes the operands one by one, since no layout need have them side by side.
#[inline]
fn hash_composite(shape: &Shape, operands: impl Iterator<Item = ValueId>) -> u64 {
    let mut hasher = hasher();
    hasher.write_u64(head(shape.kind, shape.ty) | (shape.opcode as u64) << 8);
    hasher.write_u64(u64::from(shape.element.0) << 32 | u64::from(shape.list.0));
    operands.for_each(|operand| hasher.write_u32(operand.raw()));
    hasher.finish()
}

impl Key for ValueKey<'_> {
    #[inline]
    fn hash(&self) -> u64 {
        match *self {
            Self::Scalar(kind, ty, payload) => hash_scalar(kind, ty, payload),
            Self::Composite(shape, operands) => hash_composite(shape, operands.iter().copied()),
        }
    }

    #[inline]
    fn flatten(&self, out: &mut Vec<u8>) {
        match *self {
            Self::Scalar(kind, ty, payload) => {
                out.extend_from_slice(bytemuck::bytes_of(&[head(kind, ty), payload]));
            }
            Self::Composite(shape, operands) => {
                let head = head(shape.kind, shape.ty) | (shape.opcode as u64) << 8;
                out.extend_from_slice(&head.to_ne_bytes());
                if matches!(shape.kind, Kind::Expression | Kind::InlineAsm) {
                    let fields = [shape.flags.bits(), shape.element.0, shape.list.0];
                    out.extend_from_slice(bytemuck::bytes_of(&fields));
                }
                out.extend_from_slice(bytemuck::cast_slice(operands));
            }
        }
    }
}

#[derive(Default)]
pub(super) struct IndexedValues<V>(pub(super) V);

impl<V: ValueStore> IndexedValues<V> {
    /// A new value, in the use lists of its operands and in no table.
    #[inline]
    pub(super) fn create(&mut self, shape: &Shape, operands: &[ValueId]) -> ValueId {
        let id = self.0.allocate(shape, operands);
        self.0.attach_all(id, operands);
        id
    }

    #[inline]
    fn is_composite(&self, id: ValueId, shape: &Shape, operands: &[ValueId]) -> bool {
        let values = &self.0;
        values.ty(id) == shape.ty
            && values.operand_count(id) as usize == operands.len()
            && values.operands(id).zip(operands).all(|(held, &asked)| held == asked)
            && values.shape(id) == *shape
    }
}

#[inline]
pub(super) fn value(id: u32) -> ValueId {
    ValueId::from_raw(id).expect("a table holds no id 0")
}

impl<V: ValueStore> Nodes for IndexedValues<V> {
    type Key<'a> = ValueKey<'a>;

    fn bound(&self) -> usize {
        self.0.bound()
    }

    #[inline(always)]
    fn matches(&self, id: u32, key: &ValueKey<'_>) -> bool {
        match *key {
            ValueKey::Scalar(kind, ty, payload) => {
                let id = value(id);
                self.0.kind(id) == kind && self.0.ty(id) == ty && self.0.payload(id) == payload
            }
            ValueKey::Composite(shape, operands) => self.is_composite(value(id), shape, operands),
        }
    }

    fn hash(&self, id: u32) -> u64 {
        let shape = self.0.shape(value(id));
        match shape.kind.has_payload() {
            true => hash_scalar(shape.kind, shape.ty, shape.payload),
            false => hash_composite(&shape, self.0.operands(value(id))),
        }
    }

    #[inline]
    fn chain(&self, id: u32) -> u32 {
        self.0.link(value(id), Link::Chain)
    }

    #[inline]
    fn set_chain(&mut self, id: u32, next: u32) {
        self.0.set_link(value(id), Link::Chain, next);
    }
}
