//! What each step does to a run's values and memory.

use super::body::{Operand, Slot, Step};
use super::join::{State, join};
use super::limits;
use super::memory::{Extent, Memory, Validity};
use super::names::{AtSelect, Place};
use super::report::Reason;
use super::run::Run;
use super::scalar::{Class, Scalar};
use super::value::{Origin, Pointer, Value, sign_extend, truncate};

impl Run<'_, '_> {
    /// False if control never gets past the step.
    pub(super) fn step(&mut self, step: &Step, memory: &mut Memory) -> bool {
        match *step {
            Step::Copy { to, from } => self.set(to, self.get(from, memory)),
            Step::Name { to, reason } => {
                self.define(to, Class::Pointer, Value::Unknown, reason);
            }
            Step::Escape(operand) => memory.escape(self.get(operand, memory)),
            Step::Compute { to, opcode, bits, result_bits, left, right } => {
                let (left, right) = (self.number(left, memory), self.number(right, memory));
                self.set_number(
                    to,
                    Value::compute(opcode, bits, left, right).map(|it| truncate(it, result_bits)),
                );
            }
            Step::Compare { to, predicate, bits, left, right } => {
                let (left, right) = (self.get(left, memory), self.get(right, memory));
                self.set_number(to, Value::compare(predicate, bits, left, right).map(u64::from));
            }
            Step::Select { to, class, condition, ref choices } => {
                let choices = choices.map(|choice| self.get(choice, memory));
                let value = match self.get(condition, memory).integer() {
                    Some(truth) => choices[usize::from(truth == 0)],
                    None => self.either(to, choices, memory),
                };
                self.define(to, class, value, Reason::Several);
            }
            Step::Offset { to, base, offset, ref indices } => {
                let mut offset = Some(offset);
                for index in indices {
                    let number = self.number(index.operand, memory).integer();
                    offset = offset.zip(number).and_then(|(offset, number)| {
                        let stride = index.stride.try_into().ok()?;
                        offset.checked_add(sign_extend(number, index.bits).checked_mul(stride)?)
                    });
                }
                self.define(
                    to,
                    Class::Pointer,
                    self.get(base, memory).moved(offset),
                    Reason::Computed,
                );
            }
            Step::Allocate { to } => {
                let object = self.allocate(to, Origin::Stack, true, memory);
                self.set(to, object);
            }
            Step::Load { to, from, scalar, grouped } => {
                self.load(
                    to,
                    self.get(from, memory).moved(Some(scalar.offset.into())),
                    scalar,
                    grouped,
                    memory,
                );
            }
            Step::Store { value, address, scalar, grouped } => {
                let address = self.get(address, memory).moved(Some(scalar.offset.into()));
                store(self.get(value, memory), address, scalar, grouped, memory);
            }
            Step::Reveal { from, size } => {
                if let Some(from) = self.get(from, memory).pointer() {
                    memory.reveal(from.object, Extent::of(from.offset, size));
                }
            }
            Step::Overwrite { address, size } => {
                memory.overwrite(self.get(address, memory), self.get(size, memory).integer());
            }
            Step::Transfer(ref operands) => {
                let [to, from, size] = operands.map(|operand| self.get(operand, memory));
                self.transfer(to, from, size.integer(), memory);
            }
            Step::Clobber => memory.clobber(),
            Step::Reset(pointer) => match self.get(pointer, memory) {
                Value::Pointer(Pointer { object, offset: Some(0), .. })
                    if object.origin() == Origin::Stack =>
                {
                    memory.discard(|other| other == object);
                }
                other => memory.overwrite(other, None),
            },
            Step::Launder { to, from, strips } => {
                let laundered = match self.get(from, memory) {
                    Value::Pointer(pointer) if pointer.object.origin() != Origin::Constant => {
                        let group =
                            (!strips).then(|| self.names.symbol(Place::Slot(to), Reason::Computed));
                        Value::Pointer(Pointer { group, ..pointer })
                    }
                    other => other,
                };
                self.set(to, laundered);
            }
            Step::Freeze { span, ends, from, size } => {
                self.freeze(span, ends, self.get(from, memory), size, memory);
            }
            Step::Thaw { span } => {
                memory.thaw(self.names.symbol(Place::Slot(span), Reason::Computed))
            }
            Step::Equate(left, right) => {
                memory.equate(self.get(left, memory), self.get(right, memory))
            }
            Step::Call(call) => {
                let (returns, unwound) = self.call(call, memory, self.has_caller);
                unwound.into_iter().for_each(|unwound| self.unwind(unwound));
                return returns;
            }
        }
        true
    }

    /// An operand that is taken as a number. If it is a pointer, that is not followed further.
    fn number(&self, operand: Operand, memory: &mut Memory) -> Value {
        let value = self.get(operand, memory);
        memory.escape(value);
        value
    }

    fn set_number(&mut self, to: Slot, number: Option<u64>) {
        self.set(to, number.map_or(Value::Unknown, Value::Integer));
    }

    /// A `select` is a `phi` of two paths with the same memory.
    fn either(&mut self, to: Slot, choices: [Value; 2], memory: &mut Memory) -> Value {
        if choices.iter().all(|choice| choice.pointer().is_none()) {
            return if choices[0] == choices[1] { choices[0] } else { Value::Unknown };
        }
        let [left, right] =
            choices.map(|choice| State { values: vec![choice], memory: memory.clone() });
        let state = join(&[&left, &right], Some(&mut AtSelect(&mut self.names, to)));
        *memory = state.memory;
        state.values[0]
    }

    fn load(
        &mut self,
        to: Slot,
        address: Value,
        scalar: Scalar,
        grouped: bool,
        memory: &mut Memory,
    ) {
        let from = address.pointer();
        let size = scalar.cell_size();
        let known = from.zip(size).and_then(|(from, size)| match from.object.origin() {
            Origin::Constant => Some(self.solver.program.load(from, scalar)),
            _ => scalar.class.read(memory.load(from, size, grouped)?),
        });
        let value = self.define(
            to,
            scalar.class,
            known.unwrap_or(Value::Unknown),
            self.names.reason(address),
        );
        let Some(from) = from else { return };
        if known.is_none() {
            memory.reveal(from.object, Extent::of(from.offset, scalar.size.map(u64::from)));
        }
        if let Some(size) = size {
            // The next load then gives the same symbol, which an `llvm.assume` may have settled.
            if known.is_none() {
                memory.learn(from, size, Validity::Plain, value);
            }
            if let Some(group) = from.group.filter(|_| grouped) {
                memory.learn(from, size, Validity::Group(group), value);
            }
        }
    }

    fn freeze(&mut self, span: Slot, ends: bool, from: Value, size: u64, memory: &mut Memory) {
        let Some(from) = from.pointer() else { return };
        // A vtable pointer that is not known yet gets a symbol, for a later `llvm.assume` to
        // settle.
        let word = self.solver.program.pointer_size();
        if let Ok(word) = word.try_into()
            && !memory.private.contains(from.object)
            && memory.load(from, word, false).is_none()
        {
            let symbol =
                self.names.symbol(Place::Frozen(span), self.names.reason(Value::Pointer(from)));
            memory.learn(from, word, Validity::Plain, Value::Pointer(Pointer::to(symbol)));
        }
        let span = self.names.symbol(Place::Slot(span), Reason::Computed);
        memory.freeze(from, size, if ends { Validity::Span(span) } else { Validity::Forever });
    }

    fn transfer(&mut self, to: Value, from: Value, size: Option<u64>, memory: &mut Memory) {
        let Some(from) = from.pointer() else { return memory.overwrite(to, size) };
        if from.object.origin() != Origin::Constant {
            return memory.copy(to, from, size);
        }
        memory.overwrite(to, size);
        let program = self.solver.program;
        let word = self.solver.program.pointer_size();
        let words = size.unwrap_or(0).min(limits::CONSTANT_COPY) as u32 / word;
        for offset in (0..words).map(|index| Some(i64::from(index * word))) {
            let scalar = Scalar { class: Class::Pointer, offset: 0, size: Some(word) };
            if let Some((at, size)) = to.moved(offset).pointer().zip(scalar.cell_size()) {
                memory.learn(at, size, Validity::Plain, program.load(from.moved(offset), scalar));
            }
        }
    }
}

fn store(value: Value, address: Value, scalar: Scalar, grouped: bool, memory: &mut Memory) {
    memory.overwrite(address, scalar.size.map(u64::from));
    let Some((at, size)) = address.pointer().zip(scalar.cell_size()) else {
        return memory.escape(value);
    };
    memory.learn(at, size, Validity::Plain, value);
    if let Some(group) = at.group.filter(|_| grouped) {
        memory.learn(at, size, Validity::Group(group), value);
    }
}
