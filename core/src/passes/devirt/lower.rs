//! What each instruction means to the analysis. One that is not named here loses its operands.

use super::body::{Argument, Call, Index, Operand, Step};
use super::callers::is_indirect;
use super::flow::Lowering;
use super::limits;
use super::promises::{Promises, has_meaningful_bundle};
use super::report::Reason;
use super::scalar::{Class, Scalar};
use super::synchronisation::orders_memory;
use super::value::{Origin, Value};
use crate::ir::{CallSite, Ir};
use crate::vocabulary::schema::attribute::AttributeKind;
use crate::vocabulary::{Flags, Kind, Opcode, Ordering, TypeId, Use, ValueId};

impl Lowering<'_> {
    pub(super) fn instruction(&mut self, id: ValueId) {
        let ir = self.ir;
        if let Some(call) = ir.call_site(id) {
            if self.intrinsic(&call).is_none() {
                let index = self.call(&call);
                self.push(Step::Call(index));
            }
        } else if self.followed(id).is_none() {
            ir.operands(id).for_each(|operand| self.escape(operand));
            if !is_pure(ir.kind(id)) {
                self.push(Step::Clobber);
            }
            self.name(id);
        }
    }

    /// Leaves an instruction's value unknown.
    fn name(&mut self, id: ValueId) {
        for (to, scalar) in (self.slot(id)..).zip(self.scalars(self.ir.type_of(id))) {
            if scalar.class == Class::Pointer {
                self.push(Step::Name { to, reason: Reason::Computed });
            }
        }
    }

    fn narrow_bits(&self, value: ValueId) -> Option<u32> {
        self.ir.integer_bits(self.ir.type_of(value)).filter(|&bits| bits <= 64)
    }

    /// None, with no step added, if the instruction is not followed.
    fn followed(&mut self, id: ValueId) -> Option<()> {
        let ir = self.ir;
        let to = self.slot(id);
        let is_pointer = ir.type_of(id) == TypeId::PTR;
        let step = match ir.kind(id) {
            Kind::Alloca if is_pointer => Step::Allocate { to },
            Kind::Load | Kind::Store | Kind::AtomicRmw | Kind::CmpXchg => return self.access(id),
            Kind::ExtractValue | Kind::InsertValue => return self.field(id),
            Kind::Select => return self.select(id),
            Kind::GetElementPtr if is_pointer => {
                let gep = ir.gep(id)?;
                let address = self.program.layout.address(ir, &gep)?;
                let mut index = |index, stride| {
                    Some(Index {
                        bits: self.narrow_bits(index)?,
                        operand: self.operand(index),
                        stride,
                    })
                };
                let indices = address.terms.iter().map(|term| index(term.index, term.stride));
                let indices = indices.collect::<Option<_>>()?;
                Step::Offset { to, base: self.operand(gep.base), offset: address.offset, indices }
            }
            Kind::Cast | Kind::Freeze
                if is_pointer && ir.type_of(ir.subject(id)) == TypeId::PTR =>
            {
                Step::Copy { to, from: self.operand(ir.subject(id)) }
            }
            Kind::Cast | Kind::Binary if ir.opcode(id) != Opcode::BitCast => {
                let left = ir.subject(id);
                let right = ir.operands(id).next_back()?;
                let (bits, result_bits) = (self.narrow_bits(left)?, self.narrow_bits(id)?);
                let (left, right) = (self.operand(left), self.operand(right));
                Step::Compute { to, opcode: ir.opcode(id), bits, result_bits, left, right }
            }
            Kind::Compare => {
                let compare = ir.integer_comparison(id)?;
                let of_pointers = ir.type_of(compare.left) == TypeId::PTR;
                let bits = self.narrow_bits(compare.left).or(of_pointers.then_some(64))?;
                let (left, right) = (self.operand(compare.left), self.operand(compare.right));
                Step::Compare { to, predicate: compare.predicate, bits, left, right }
            }
            _ => return None,
        };
        self.push(step);
        Some(())
    }

    fn select(&mut self, id: ValueId) -> Option<()> {
        let [condition, if_true, if_false] = self.ir.select(id)?;
        let condition = self.operand(condition);
        let choices = self.operands(if_true).into_iter().zip(self.operands(if_false));
        for (to, ((if_true, scalar), (if_false, _))) in (self.slot(id)..).zip(choices) {
            let choices = [if_true, if_false].into();
            self.push(Step::Select { to, class: scalar.class, condition, choices });
        }
        Some(())
    }

    fn field(&mut self, id: ValueId) -> Option<()> {
        let ir = self.ir;
        let aggregate = self.ir.subject(id);
        Scalar::fields(ir, &self.program.layout, ir.type_of(aggregate))?;
        let &[index] = ir.list(ir.shape(id).list) else { return None };
        let mut fields: Vec<Operand> = self.operands(aggregate).iter().map(|it| it.0).collect();
        match ir.operands(id).nth(1) {
            Some(inserted) => fields[index as usize] = self.operand(inserted),
            None => fields = vec![fields[index as usize]],
        }
        for (to, from) in (self.slot(id)..).zip(fields) {
            self.push(Step::Copy { to, from });
        }
        Some(())
    }

    fn access(&mut self, id: ValueId) -> Option<()> {
        let ir = self.ir;
        let access = self.ir.memory_access(id)?;
        let shape = ir.shape(id);
        let address = self.operand(access.address);
        let kind = shape.kind();
        let ordering = shape.access.ordering.max(shape.access.failure);
        if shape.flags.contains(Flags::VOLATILE) || ordering != Ordering::NotAtomic {
            let size = self.program.layout.store_size(ir, access.ty);
            if kind != Kind::Store {
                self.push(Step::Reveal { from: address, size });
            }
            if let Some(stored) = access.stored {
                self.escape(stored);
                // A `cmpxchg` may leave what was there, but that has just been revealed.
                let size = Operand::Known(size.map_or(Value::Unknown, Value::Integer));
                self.push(Step::Overwrite { address, size });
            }
            if orders_memory(ir, id) {
                self.push(Step::Clobber);
            }
            self.name(id);
            return Some(());
        }
        let grouped = ir.attachment(id, b"invariant.group").is_some();
        match (kind, access.stored) {
            (Kind::Store, Some(stored)) => {
                for (value, scalar) in self.operands(stored) {
                    self.push(Step::Store { value, address, scalar, grouped });
                }
            }
            (Kind::Load, _) => {
                self.note_variable(address);
                for (to, scalar) in (self.slot(id)..).zip(self.scalars(access.ty)) {
                    self.push(Step::Load { to, from: address, scalar, grouped });
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn note_variable(&mut self, address: Operand) {
        let variables = &mut self.body.variables;
        if let Operand::Known(Value::Pointer(pointer)) = address
            && pointer.object.origin() != Origin::Constant
            && variables.len() < limits::OBJECTS
            && !variables.contains(&pointer.object)
        {
            variables.push(pointer.object);
        }
    }

    /// None, with no step added, for anything but an intrinsic whose meaning is known.
    fn intrinsic(&mut self, call: &CallSite) -> Option<()> {
        let ir = self.ir;
        let name = self.ir.called_intrinsic(call.id)?;
        let is = |stem: &str| {
            name.strip_prefix(stem.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'.', ..]))
        };
        // An overloaded name goes on with its types, and other names may go on with words.
        let is_overloaded =
            |stem: &str| is(stem) && matches!(name[stem.len()..], [] | [_, b'p', b'0'..=b'9', ..]);
        let arguments: Vec<ValueId> = ir.call_arguments(call).collect();
        let to = self.slot(call.id);
        let is_pointer = call.shape.ty == TypeId::PTR;
        let is_plain = |volatile| ir.integer_value(volatile) == Some(0);
        let step = match arguments[..] {
            _ if is("dbg") || is("experimental.noalias.scope.decl") => return Some(()),
            [condition] if is("assume") => match self.equality(condition) {
                Some((left, right, true)) => Step::Equate(left, right),
                _ => return Some(()),
            },
            [value, ..] if is("expect") && ir.type_of(value) == call.shape.ty => {
                Step::Copy { to, from: self.operand(value) }
            }
            [.., pointer] if is("lifetime.start") || is("lifetime.end") => {
                Step::Reset(self.operand(pointer))
            }
            [pointer]
                if is_pointer && (is("launder.invariant.group") || is("strip.invariant.group")) =>
            {
                Step::Launder {
                    to,
                    from: self.operand(pointer),
                    strips: name.starts_with(b"strip"),
                }
            }
            [size, pointer] if is("invariant.start") => {
                // A token that goes anywhere else may be ended out of sight.
                let is_end = |Use { user, .. }| {
                    ir.kind(user) == Kind::Call
                        && ir
                            .called_intrinsic(user)
                            .is_some_and(|it| it.starts_with(b"invariant.end"))
                };
                let Some(size) = ir.integer_value(size).filter(|_| ir.uses(call.id).all(is_end))
                else {
                    return Some(());
                };
                // The size of a variable-sized object is -1. Such a one has room for a vtable
                // pointer.
                let size = if size == u64::MAX { self.program.pointer_size().into() } else { size };
                Step::Freeze {
                    span: to,
                    ends: ir.is_used(call.id),
                    from: self.operand(pointer),
                    size,
                }
            }
            [token, ..] if is("invariant.end") => Step::Thaw { span: self.slot(token) },
            [to, from, size, volatile]
                if ["memcpy", "memcpy.inline", "memmove"].into_iter().any(is_overloaded)
                    && is_plain(volatile) =>
            {
                Step::Transfer([to, from, size].map(|value| self.operand(value)).into())
            }
            [address, _, size, _] if is_overloaded("memset") || is_overloaded("memset.inline") => {
                Step::Overwrite { address: self.operand(address), size: self.operand(size) }
            }
            _ => return None,
        };
        self.push(step);
        Some(())
    }

    /// Adds a call to the body's list, and gives its index.
    pub(super) fn call(&mut self, call: &CallSite) -> usize {
        let (ir, program) = (self.ir, self.program);
        let callee = self.operand(call.callee);
        let function = match callee {
            Operand::Known(value) => program.function_at(value).map(|it| program.globals[it]),
            Operand::Slot(_) => None,
        };
        let intrinsic = ir.called_intrinsic(call.id).unwrap_or_default();
        self.is_refused |= returns_twice(ir, call.id)
            || function.is_some_and(|function| returns_twice(ir, function))
            || [&b"eh.sjlj."[..], b"seh.", b"coro.suspend"]
                .iter()
                .any(|it| intrinsic.starts_with(it));
        for operand in ir.operands(call.id).skip(1 + call.argument_count as usize) {
            self.escape(operand);
        }
        let mut arguments = Vec::new();
        for (position, argument) in ir.call_arguments(call).enumerate() {
            let scalars = self.operands(argument).into_iter();
            arguments.extend(scalars.map(|(operand, it)| Argument {
                operand,
                class: it.class,
                position,
            }));
        }
        let lowered = Call {
            id: call.id,
            block: self.position,
            callee,
            is_indirect: is_indirect(ir, call.id),
            arguments: arguments.into(),
            slot: self.slot(call.id),
            results: self.scalars(call.shape.ty),
            promises: Promises::of(program, call, function),
            is_followed: function
                .is_some_and(|it| program.fits(call, it) && program.is_defined(it))
                && !has_meaningful_bundle(ir, call),
        };
        self.body.calls.push(lowered);
        self.body.calls.len() - 1
    }
}

/// Whether a call or a function is marked like `setjmp`.
pub(super) fn returns_twice(ir: &Ir, value: ValueId) -> bool {
    ir.has_attribute(
        ir.function_attributes(ir.shape(value).attributes),
        AttributeKind::ReturnsTwice,
    )
}

/// Whether instructions of this kind leave memory alone.
fn is_pure(kind: Kind) -> bool {
    use Kind::*;
    matches!(
        kind,
        Unary
            | Binary
            | Cast
            | Compare
            | Freeze
            | Alloca
            | GetElementPtr
            | LandingPad
            | ExtractElement
            | InsertElement
            | ShuffleVector
            | ExtractValue
            | InsertValue
    )
}
