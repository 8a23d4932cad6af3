//! The typing rule of each instruction.

use super::TypedValue;
use crate::ir::{Ir, Type};
use crate::storage::Storage;
use crate::support::{Invalid, require};
use crate::vocabulary::{Flags, Kind, Opcode, Ordering, Predicate, RmwOperation, Shape, TypeId};

pub(super) type ResultType = Result<TypeId, Invalid>;

#[cold]
fn miscounted(opcode: Opcode) -> Invalid {
    Invalid::new(format!("`{}` cannot have this number of operands", opcode.keyword()))
}

/// The flags that an opcode can have.
#[inline]
fn possible_flags(opcode: Opcode) -> Flags {
    use Opcode::*;
    let wraps = Flags::NO_UNSIGNED_WRAP | Flags::NO_SIGNED_WRAP;
    match opcode {
        Add | Sub | Mul | Shl | Trunc => wraps,
        UDiv | SDiv | LShr | AShr => Flags::EXACT,
        Or => Flags::DISJOINT,
        ZExt => Flags::NON_NEGATIVE,
        UiToFp => Flags::NON_NEGATIVE | Flags::FAST,
        ICmp => Flags::SAME_SIGN,
        GetElementPtr => {
            Flags::IN_BOUNDS | Flags::NO_UNSIGNED_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP
        }
        FNeg | FAdd | FSub | FMul | FDiv | FRem | FCmp | Phi | Select => Flags::FAST,
        FpTrunc | FpExt | SiToFp => Flags::FAST,
        Call => Flags::FAST | Flags::TAIL | Flags::MUST_TAIL | Flags::NO_TAIL,
        Load | Store => Flags::VOLATILE,
        AtomicRmw => Flags::VOLATILE | Flags::ELEMENTWISE,
        CmpXchg => Flags::VOLATILE | Flags::WEAK,
        Alloca => Flags::IN_ALLOCA | Flags::SWIFT_ERROR,
        LandingPad => Flags::CLEANUP,
        CatchSwitch => Flags::UNWINDS_TO_BLOCK,
        _ => Flags::empty(),
    }
}

impl<S: Storage + ?Sized> Ir<S> {
    /// Checks an instruction, and returns its shape as a layout takes it: typed, with no field that
    /// its kind does not keep.
    #[inline(never)]
    pub(crate) fn checked_instruction(
        &mut self,
        shape: &Shape,
        operands: &[TypedValue],
    ) -> Result<Shape, Invalid> {
        self.checked_instruction_inline(shape, operands)
    }

    #[inline(always)]
    pub(super) fn checked_instruction_inline(
        &mut self,
        shape: &Shape,
        operands: &[TypedValue],
    ) -> Result<Shape, Invalid> {
        require(shape.kind.is_instruction(), "the shape is not an instruction's")?;
        debug_assert!(
            operands.iter().all(|each| each.is_drafted() || self.type_of(each.value) == each.ty)
        );
        let mut checked = shape.trimmed();
        checked.ty = self.result_type(shape, operands)?;
        if !shape.flags.is_empty() {
            require(
                possible_flags(shape.opcode).contains(shape.flags),
                "the instruction cannot have this flag",
            )?;
            let floating = !shape.flags.intersects(Flags::FAST)
                || shape.opcode == Opcode::FCmp
                || self.takes_fast_math(checked.ty);
            require(floating, "fast-math flags need a floating-point result")?;
            if shape.flags.contains(Flags::IN_BOUNDS) {
                checked.flags |= Flags::NO_UNSIGNED_SIGNED_WRAP;
            }
        }
        Ok(checked)
    }

    /// Whether a `phi`, a `select` or a call of this type can have fast-math flags.
    pub(crate) fn takes_fast_math(&self, mut ty: TypeId) -> bool {
        if let Type::Struct(all) = self.ty(ty) {
            let alike = all.name.is_none() && all.fields.windows(2).all(|pair| pair[0] == pair[1]);
            return alike && all.fields.first().is_some_and(|&field| self.is_floating(field));
        }
        while let Type::Array { element, .. } = self.ty(ty) {
            ty = element;
        }
        self.is_floating(ty)
    }

    #[inline]
    fn is_floating(&self, ty: TypeId) -> bool {
        self.lanes(ty).0.float_format().is_some()
    }

    #[inline]
    fn is_integral(&self, ty: TypeId) -> bool {
        self.integer_bits(self.lanes(ty).0).is_some()
    }

    #[inline(always)]
    fn require_pointer(&self, value: TypedValue) -> Result<(), Invalid> {
        require(self.address_space(value.ty).is_some(), "a pointer is needed here")
    }

    #[inline(always)]
    fn require_blocks(&self, blocks: &[TypedValue]) -> Result<(), Invalid> {
        require(
            blocks.iter().all(|&block| self.operand_kind(block) == Kind::Block),
            "a block is needed here",
        )
    }

    fn require_pad(&self, pad: TypedValue) -> Result<(), Invalid> {
        require(pad.ty == TypeId::TOKEN, "a pad must be a token")
    }

    #[inline]
    fn same_type(&self, left: TypedValue, right: TypedValue) -> ResultType {
        let ty = left.ty;
        require(ty == right.ty, "the operands must have the same type")?;
        Ok(ty)
    }

    #[inline]
    pub(super) fn with_lanes(&mut self, scalar: TypeId, lanes: Option<(u32, bool)>) -> ResultType {
        lanes.map_or(Ok(scalar), |(len, scalable)| self.vector_type(scalar, len, scalable))
    }

    #[inline(always)]
    fn result_type(&mut self, shape: &Shape, operands: &[TypedValue]) -> ResultType {
        use Opcode::*;
        let void = |checked: Result<(), Invalid>| checked.map(|()| TypeId::VOID);
        match (shape.kind, operands) {
            (Kind::Load, &[pointer]) => {
                self.require_pointer(pointer)?;
                require(self.is_sized(shape.ty), "a load needs a type with a size")?;
                let valid =
                    !matches!(shape.access.ordering, Ordering::Release | Ordering::AcquireRelease);
                require(valid, "a load cannot have release ordering").map(|()| shape.ty)
            }
            (Kind::Store, &[value, pointer]) => {
                self.require_pointer(pointer)?;
                require(self.is_sized(value.ty), "a store needs a type with a size")?;
                let valid =
                    !matches!(shape.access.ordering, Ordering::Acquire | Ordering::AcquireRelease);
                void(require(valid, "a store cannot have acquire ordering"))
            }
            (Kind::GetElementPtr, &[pointer, ref indices @ ..]) => {
                self.address_type(shape.element, pointer, indices)
            }
            (Kind::Call | Kind::Invoke | Kind::CallBranch, _) => self.call_type(shape, operands),
            (Kind::Branch, [_]) => void(self.require_blocks(operands)),
            (Kind::Branch, &[condition, if_true, if_false]) => {
                require(condition.ty == TypeId::I1, "a branch's condition must be an i1")?;
                void(self.require_blocks(&[if_true, if_false]))
            }
            (Kind::Binary, &[left, right]) => {
                let ty = self.same_type(left, right)?;
                match shape.opcode {
                    FAdd | FSub | FMul | FDiv | FRem => {
                        require(self.is_floating(ty), "the operands must be floating-point")?
                    }
                    _ => require(self.is_integral(ty), "the operands must be integers")?,
                }
                Ok(ty)
            }
            (Kind::Unary, &[value]) => {
                let ty = value.ty;
                require(self.is_floating(ty), "the operand must be floating-point").map(|()| ty)
            }
            (Kind::Compare, &[left, right]) => {
                require(
                    Predicate::from_code(shape.opcode, shape.code).is_some(),
                    "the comparison has no such predicate",
                )?;
                let (scalar, lanes) = self.lanes(self.same_type(left, right)?);
                match shape.opcode {
                    FCmp => require(
                        scalar.float_format().is_some(),
                        "fcmp compares floating-point numbers",
                    )?,
                    _ => require(
                        self.integer_bits(scalar).or_else(|| self.address_space(scalar)).is_some(),
                        "icmp compares integers or pointers",
                    )?,
                }
                self.with_lanes(TypeId::I1, lanes)
            }
            (Kind::Cast, &[value]) => {
                let valid = self.is_valid_cast(shape.opcode, value.ty, shape.ty);
                require(valid, "this cast cannot convert between these types").map(|()| shape.ty)
            }
            (Kind::Phi, _) if operands.len().is_multiple_of(2) => {
                require(self.is_first_class(shape.ty), "a phi needs a first-class type")?;
                for &[value, block] in operands.as_chunks().0 {
                    require(value.ty == shape.ty, "an incoming value is not of the phi's type")?;
                    self.require_blocks(&[block])?;
                }
                Ok(shape.ty)
            }
            (Kind::Select, &[condition, if_true, if_false]) => {
                let ty = self.same_type(if_true, if_false)?;
                let (scalar, lanes) = self.lanes(condition.ty);
                require(
                    ty != TypeId::TOKEN && self.is_first_class(ty),
                    "a select cannot choose between values of this type",
                )?;
                let valid = scalar == TypeId::I1 && (lanes.is_none() || lanes == self.lanes(ty).1);
                require(valid, "a select's condition must be an i1, or one for each lane")
                    .map(|()| ty)
            }
            (Kind::Alloca, &[count]) => {
                require(self.is_sized(shape.element), "an alloca needs a type with a size")?;
                require(
                    self.integer_bits(count.ty).is_some(),
                    "an alloca's count must be an integer",
                )?;
                require(self.address_space(shape.ty).is_some(), "an alloca gives a pointer")
                    .map(|()| shape.ty)
            }
            (Kind::Return, [] | [_]) | (Kind::Resume, [_]) | (Kind::Unreachable, []) => {
                void(require(
                    operands.iter().all(|&value| value.ty != TypeId::VOID),
                    "the operand has no value",
                ))
            }
            _ => self.rarer_result_type(&{ *shape }, operands),
        }
    }

    #[inline(never)]
    fn rarer_result_type(&mut self, shape: &Shape, operands: &[TypedValue]) -> ResultType {
        let first_class =
            || require(self.is_first_class(shape.ty), "the result needs a first-class type");
        match (shape.kind, operands) {
            (Kind::Switch, &[value, default, ref cases @ ..]) if cases.len().is_multiple_of(2) => {
                require(self.integer_bits(value.ty).is_some(), "a switch needs an integer")?;
                self.require_blocks(&[default])?;
                for &[case, block] in cases.as_chunks().0 {
                    require(
                        matches!(self.operand_kind(case), Kind::Integer | Kind::WideInteger),
                        "a case must be an integer constant",
                    )?;
                    self.same_type(value, case)?;
                    self.require_blocks(&[block])?;
                }
                let distinct = self.with_scratch(|_, words| {
                    words.extend(cases.iter().step_by(2).map(|case| case.value.raw()));
                    words.sort_unstable();
                    words.windows(2).all(|pair| pair[0] != pair[1])
                });
                require(distinct, "the switch has one case twice").map(|()| TypeId::VOID)
            }
            (Kind::IndirectBranch, &[address, ref blocks @ ..]) => self
                .require_pointer(address)
                .and(self.require_blocks(blocks))
                .map(|()| TypeId::VOID),
            (Kind::CleanupReturn, [pad] | [pad, _]) | (Kind::CatchReturn, [pad, _]) => self
                .require_pad(*pad)
                .and(self.require_blocks(&operands[1..]))
                .map(|()| TypeId::VOID),
            (Kind::CatchSwitch, &[pad, ref blocks @ ..])
                if blocks.len() > usize::from(shape.flags.contains(Flags::UNWINDS_TO_BLOCK)) =>
            {
                self.require_pad(pad).and(self.require_blocks(blocks)).map(|()| TypeId::TOKEN)
            }
            (Kind::Pad, &[pad, ..]) => self.require_pad(pad).map(|()| TypeId::TOKEN),
            (Kind::LandingPad, _) => {
                let is_constant = |&clause| self.operand_kind(clause).is_constant();
                require(operands.iter().all(is_constant), "a constant is needed here")?;
                first_class().map(|()| shape.ty)
            }
            (Kind::VaArg, [_]) => first_class().map(|()| shape.ty),
            (Kind::Freeze, &[value]) => {
                let ty = value.ty;
                require(self.is_first_class(ty), "the operand has no value").map(|()| ty)
            }
            (Kind::ExtractValue, &[aggregate]) => self.member_type(aggregate.ty, shape),
            (Kind::InsertValue, &[aggregate, value]) => {
                let ty = aggregate.ty;
                require(
                    self.member_type(ty, shape)? == value.ty,
                    "the value is not of the member's type",
                )
                .map(|()| ty)
            }
            (Kind::ExtractElement, &[vector, index]) => self.lane_type(vector, index),
            (Kind::InsertElement, &[vector, value, index]) => {
                require(
                    self.lane_type(vector, index)? == value.ty,
                    "the value is not of the vector's element type",
                )?;
                Ok(vector.ty)
            }
            (Kind::ShuffleVector, &[left, right, mask]) => {
                self.shuffle_type(self.same_type(left, right)?, mask)
            }
            (Kind::Fence, []) => require(
                shape.access.ordering > Ordering::Monotonic,
                "a fence must at least acquire or release",
            )
            .map(|()| TypeId::VOID),
            (Kind::CmpXchg, &[pointer, expected, new]) => {
                self.require_pointer(pointer)?;
                let ty = self.same_type(expected, new)?;
                let access = shape.access;
                require(
                    access.ordering >= Ordering::Monotonic,
                    "a cmpxchg must be at least monotonic",
                )?;
                let valid = matches!(
                    access.failure,
                    Ordering::Monotonic | Ordering::Acquire | Ordering::SequentiallyConsistent
                );
                require(valid, "a cmpxchg cannot have this ordering on failure")?;
                self.struct_type(&[ty, TypeId::I1], false)
            }
            (Kind::AtomicRmw, &[pointer, value]) => {
                self.require_pointer(pointer)?;
                require(
                    shape.access.ordering >= Ordering::Monotonic,
                    "an atomicrmw must be at least monotonic",
                )?;
                self.rmw_type(shape, value.ty)
            }
            _ => Err(miscounted(shape.opcode)),
        }
    }

    fn rmw_type(&self, shape: &Shape, ty: TypeId) -> ResultType {
        use RmwOperation::*;
        let operation = RmwOperation::from_number(shape.code.into())
            .ok_or_else(|| Invalid::new("atomicrmw has no such operation"))?;
        let (scalar, lanes) = self.lanes(ty);
        let (len, scalable) = lanes.unwrap_or((1, false));
        let elementwise = shape.flags.contains(Flags::ELEMENTWISE);
        require(!elementwise || lanes.is_some(), "an elementwise atomicrmw needs a vector")?;
        let integer = self.integer_bits(scalar);
        let floating = scalar.float_format().is_some();
        let valid = match operation {
            Exchange if lanes.is_some() && !elementwise => false,
            Exchange => floating || integer.or(self.address_space(scalar)).is_some(),
            FAdd | FSub | FMax | FMin | FMaximum | FMinimum | FMaximumNum | FMinimumNum => floating,
            _ => integer.is_some(),
        };
        require(valid && !scalable, "this atomicrmw operation cannot take this type")?;
        let bits = integer.map(|bits| u64::from(bits) * u64::from(len));
        let whole = bits.is_none_or(|bits| bits >= 8 && bits.is_power_of_two());
        require(whole, "an atomicrmw needs a power of two of bytes").map(|()| ty)
    }

    #[inline(always)]
    fn call_type(&self, shape: &Shape, operands: &[TypedValue]) -> ResultType {
        let signature = self
            .signature(shape.element)
            .ok_or_else(|| Invalid::new("a call needs a function type"))?;
        let blocks = match shape.kind {
            Kind::Invoke => 2,
            Kind::CallBranch => shape.count.max(1) as usize,
            _ => 0,
        };
        let bundled: usize = self.bundles(shape).map(|(_, count)| count as usize).sum();
        let arguments = operands
            .len()
            .checked_sub(1 + bundled + blocks)
            .ok_or_else(|| miscounted(shape.opcode))?;
        require(
            shape.kind != Kind::CallBranch || shape.count > 0,
            "a callbr needs a default destination",
        )?;
        self.require_pointer(operands[0])?;
        self.require_blocks(&operands[operands.len() - blocks..])?;
        let fixed = signature.parameters.len();
        require(arguments >= fixed, "the call has too few arguments")?;
        require(arguments == fixed || signature.variadic, "the call has too many arguments")?;
        let typed = signature
            .parameters
            .iter()
            .zip(&operands[1..])
            .all(|(&ty, &argument)| argument.ty == ty);
        require(typed, "an argument is not of its parameter's type")?;
        Ok(signature.result)
    }
}
