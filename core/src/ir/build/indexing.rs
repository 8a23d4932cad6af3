//! The typing rules of the instructions that index into an aggregate or a vector.

use super::TypedValue;
use super::rules::ResultType;
use crate::ir::{Ir, Type};
use crate::storage::Storage;
use crate::support::{Invalid, require};
use crate::vocabulary::{Kind, Shape, TypeId, ValueId};

impl<S: Storage + ?Sized> Ir<S> {
    #[inline(always)]
    pub(super) fn address_type(
        &mut self,
        element: TypeId,
        pointer: TypedValue,
        indices: &[TypedValue],
    ) -> ResultType {
        let (scalar, mut lanes) = self.lanes(pointer.ty);
        require(
            self.address_space(scalar).is_some(),
            "getelementptr needs a pointer or a vector of pointers",
        )?;
        require(
            indices.is_empty() || self.is_sized(element),
            "getelementptr needs a type with a size",
        )?;
        let mut ty = element;
        for (at, &index) in indices.iter().enumerate() {
            let (integer, own) = self.lanes(index.ty);
            require(self.integer_bits(integer).is_some(), "an index must be an integer")?;
            require(
                own.is_none() || lanes.is_none() || own == lanes,
                "the vectors of a getelementptr must have one length",
            )?;
            lanes = lanes.or(own);
            if at > 0 {
                ty = match self.ty(ty) {
                    Type::Array { element, .. } | Type::Vector { element, .. } => element,
                    Type::Struct(within) => {
                        let is_eligible = integer == TypeId::I32 && !index.is_drafted();
                        let field =
                            is_eligible.then(|| self.uniform_integer(index.value)).flatten();
                        let field = field.ok_or_else(|| {
                            Invalid::new("an index into a struct must be an i32 constant")
                        })?;
                        *within
                            .fields
                            .get(field as usize)
                            .ok_or_else(|| Invalid::new("the struct has no such field"))?
                    }
                    _ => return Err(Invalid::new("getelementptr cannot index into this type")),
                };
            }
        }
        self.with_lanes(scalar, lanes)
    }

    /// The zero-extended value of an integer constant, or of every lane of a fixed vector of them.
    #[inline]
    pub(crate) fn uniform_integer(&self, value: ValueId) -> Option<u64> {
        match self.kind(value) {
            Kind::Integer => self.integer_value(value),
            Kind::Null => match self.lanes(self.type_of(value)) {
                (lane, Some((_, false))) if self.integer_bits(lane).is_some() => Some(0),
                _ => None,
            },
            Kind::Data => {
                let data =
                    self.data_of(value).filter(|data| data.element.float_format().is_none())?;
                let first = data.numbers().next()?;
                data.numbers().all(|number| number == first).then_some(first)
            }
            Kind::Aggregate => {
                let first = self.operands(value).next()?;
                let uniform = self.operands(value).all(|lane| lane == first);
                if uniform { self.integer_value(first) } else { None }
            }
            _ => None,
        }
    }

    pub(super) fn member_type(&self, aggregate: TypeId, shape: &Shape) -> ResultType {
        let indices = self.list(shape.list);
        let member = |ty, &index: &u32| {
            self.element_type(ty, index.into()).filter(|_| self.lanes(ty).1.is_none())
        };
        let ty = indices.iter().try_fold(aggregate, member).filter(|_| !indices.is_empty());
        ty.ok_or_else(|| Invalid::new("the aggregate has no such member"))
    }

    pub(super) fn lane_type(&self, vector: TypedValue, index: TypedValue) -> ResultType {
        let (element, lanes) = self.lanes(vector.ty);
        require(lanes.is_some(), "a vector is needed here")?;
        require(self.integer_bits(index.ty).is_some(), "an index must be an integer")
            .map(|()| element)
    }

    pub(super) fn shuffle_type(&mut self, ty: TypeId, mask: TypedValue) -> ResultType {
        let ((element, Some((len, scalable))), (TypeId::I32, lanes @ Some((_, mask_scalable)))) =
            (self.lanes(ty), self.lanes(mask.ty))
        else {
            return Err(Invalid::new("shufflevector needs two vectors and a vector of i32"));
        };
        let in_range = |lane: u64| lane < 2 * u64::from(len);
        let valid = match self.operand_kind(mask) {
            Kind::Undef | Kind::Poison | Kind::Null => true,
            Kind::Data => self.data_of(mask.value).is_some_and(|data| data.numbers().all(in_range)),
            Kind::Aggregate => self.operands(mask.value).all(|lane| {
                matches!(self.kind(lane), Kind::Undef | Kind::Poison)
                    || self.integer_value(lane).is_some_and(in_range)
            }),
            _ => false,
        };
        require(
            valid && scalable == mask_scalable,
            "the mask must be a constant that names lanes of the two vectors",
        )?;
        self.with_lanes(element, lanes)
    }
}
