//! What the analysis knows of one scalar.

use crate::vocabulary::{Opcode, Predicate};

/// Where an [`Object`] comes from, which decides what it may alias.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// A function, or a variable that never changes.
    Constant,
    /// Any other variable that the module defines.
    Variable,
    /// A variable that is defined elsewhere, where it may be a second name for another.
    Foreign,
    /// An `alloca` of the function being run.
    Stack,
    /// Any other allocation that is known to be apart from all the rest.
    Heap,
    /// Whatever some unknown pointer points to.
    Symbol,
}

/// A name for a piece of memory: a global, or what an instruction gave when it last ran.
///
/// A loop cannot confuse two runs of one instruction. Facts hold on all paths, and the first path
/// to reach the instruction knows nothing of its name, so no fact about an earlier run gets there.
///
/// Globals are numbered in module order and the others as they are met, so the order of objects is
/// the same in every layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Object(u32);

impl Object {
    const NON_NULL: u32 = 1 << 3;
    const INHERITED: u32 = 1 << 4;
    const INDEX_SHIFT: u32 = 5;
    /// More than every index.
    pub(super) const BOUND: usize = 1 << (32 - Self::INDEX_SHIFT);

    pub(super) fn new(origin: Origin, index: usize, non_null: bool) -> Self {
        let non_null = if non_null { Self::NON_NULL } else { 0 };
        Self((index as u32) << Self::INDEX_SHIFT | non_null | origin as u32)
    }

    /// The same, as one that the caller handed over.
    pub(super) fn inherited(self) -> Self {
        Self(self.0 | Self::INHERITED)
    }

    pub(super) fn index(self) -> usize {
        (self.0 >> Self::INDEX_SHIFT) as usize
    }

    pub(super) fn origin(self) -> Origin {
        use Origin::*;
        [Constant, Variable, Foreign, Stack, Heap, Symbol, Symbol, Symbol][self.0 as usize & 7]
    }

    pub(super) fn is_global(self) -> bool {
        matches!(self.origin(), Origin::Constant | Origin::Variable | Origin::Foreign)
    }

    pub(super) fn is_non_null(self) -> bool {
        self.0 & Self::NON_NULL != 0
    }

    /// Whether the caller knows it by this name.
    pub(super) fn is_known_to_caller(self) -> bool {
        self.0 & Self::INHERITED != 0 || self.is_global()
    }

    /// Whether two different objects, both in reach of unknown pointers, may be the same memory.
    pub(super) fn may_alias(self, other: Self) -> bool {
        let either = |origin| self.origin() == origin || other.origin() == origin;
        // What the caller passed cannot be something that was allocated afterwards.
        let predates = |old: Self, new: Self| {
            old.0 & Self::INHERITED != 0
                && !new.is_known_to_caller()
                && new.origin() != Origin::Symbol
        };
        (either(Origin::Symbol) && !predates(self, other) && !predates(other, self))
            || (either(Origin::Foreign) && self.is_global() && other.is_global())
    }
}

/// An address within an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pointer {
    pub(super) object: Object,
    pub(super) offset: Option<i32>,
    /// `!invariant.group` ties together the accesses through one pointer, and laundering makes
    /// another pointer to the same place. This names the pointer that was not laundered since.
    pub(super) group: Option<Object>,
}

/// An offset that is small enough to wrap in no sum.
pub(super) fn near(offset: i64) -> Option<i32> {
    (offset.unsigned_abs() < 1 << 30).then_some(offset as i32)
}

impl Pointer {
    pub(super) fn to(object: Object) -> Self {
        Self { object, offset: Some(0), group: Some(object) }
    }

    pub(super) fn moved(self, by: Option<i64>) -> Self {
        let offset = self.offset.zip(by).and_then(|(at, by)| near(by.checked_add(at.into())?));
        Self { offset, ..self }
    }

    pub(super) fn is_non_null(self) -> bool {
        self.object.is_non_null() && matches!(self.offset, Some(0..0x1_0000))
    }
}

/// A scalar. An integer may hold a pointer, if it was loaded from where one had been stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Value {
    Unknown,
    /// The null pointer, in a module where nothing can be stored there.
    Null,
    /// Zero-extended.
    Integer(u64),
    Pointer(Pointer),
}

pub(super) fn truncate(number: u64, bits: u32) -> u64 {
    number << (64 - bits) >> (64 - bits)
}

pub(super) fn sign_extend(number: u64, bits: u32) -> i64 {
    (number << (64 - bits)) as i64 >> (64 - bits)
}

impl Value {
    pub(super) fn pointer(self) -> Option<Pointer> {
        if let Self::Pointer(pointer) = self { Some(pointer) } else { None }
    }

    pub(super) fn object(self) -> Option<Object> {
        Some(self.pointer()?.object)
    }

    pub(super) fn integer(self) -> Option<u64> {
        if let Self::Integer(number) = self { Some(number) } else { None }
    }

    pub(super) fn moved(self, by: Option<i64>) -> Self {
        match self {
            Self::Pointer(pointer) => Self::Pointer(pointer.moved(by)),
            Self::Null if by == Some(0) => self,
            _ => Self::Unknown,
        }
    }

    /// Folds a binary operation or a cast of integers of `bits` bits. The caller truncates the
    /// result.
    pub(super) fn compute(opcode: Opcode, bits: u32, left: Self, right: Self) -> Option<u64> {
        let (left, right) = (left.integer()?, right.integer()?);
        let shift = (right < bits.into()).then_some(right);
        Some(match opcode {
            Opcode::Add => left.wrapping_add(right),
            Opcode::Sub => left.wrapping_sub(right),
            Opcode::Mul => left.wrapping_mul(right),
            Opcode::UDiv => left.checked_div(right)?,
            Opcode::URem => left.checked_rem(right)?,
            Opcode::SDiv => sign_extend(left, bits).checked_div(sign_extend(right, bits))? as u64,
            Opcode::SRem => sign_extend(left, bits).checked_rem(sign_extend(right, bits))? as u64,
            Opcode::And => left & right,
            Opcode::Or => left | right,
            Opcode::Xor => left ^ right,
            Opcode::Shl => left << shift?,
            Opcode::LShr => left >> shift?,
            Opcode::AShr => (sign_extend(left, bits) >> shift?) as u64,
            Opcode::Trunc | Opcode::ZExt => left,
            Opcode::SExt => sign_extend(left, bits) as u64,
            _ => return None,
        })
    }

    /// Folds an `icmp`.
    pub(super) fn compare(
        predicate: Predicate,
        bits: u32,
        left: Self,
        right: Self,
    ) -> Option<bool> {
        let keyword = predicate.keyword();
        let equal = match (left, right) {
            (Self::Integer(left), Self::Integer(right)) => {
                let order = match keyword.starts_with('s') {
                    true => sign_extend(left, bits).cmp(&sign_extend(right, bits)),
                    false => left.cmp(&right),
                };
                match &keyword[1..] {
                    "gt" => return Some(order.is_gt()),
                    "ge" => return Some(order.is_ge()),
                    "lt" => return Some(order.is_lt()),
                    "le" => return Some(order.is_le()),
                    _ => order.is_eq(),
                }
            }
            (Self::Null, Self::Null) => true,
            (Self::Null, Self::Pointer(pointer)) | (Self::Pointer(pointer), Self::Null) => {
                pointer.is_non_null().then_some(false)?
            }
            // A constant may have been reached through an alias that the linker binds to a copy.
            (Self::Pointer(left), Self::Pointer(right))
                if left.object == right.object && left.object.origin() != Origin::Constant =>
            {
                left.offset? == right.offset?
            }
            _ => return None,
        };
        match predicate {
            Predicate::EQUAL => Some(equal),
            Predicate::NOT_EQUAL => Some(!equal),
            _ => None,
        }
    }
}
