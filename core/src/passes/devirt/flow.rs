//! Makes the [`Body`] of a function: its blocks, edges and slots. `lower.rs` makes the steps.

use smallvec::SmallVec;

use super::body::{Block, Body, Edge, End, Operand, Slot, Step};
use super::callers::has_unseen_code;
use super::program::Program;
use super::scalar::{Class, Scalar, Scalars};
use super::value::Value;
use crate::ir::{Attribute, Ir};
use crate::support::hash::{Map, Set};
use crate::vocabulary::schema::attribute::AttributeKind;
use crate::vocabulary::{Flags, Kind, Predicate, TypeId, ValueId};

pub(super) struct Lowering<'a> {
    pub(super) program: &'a Program<'a>,
    pub(super) ir: &'a Ir,
    pub(super) body: Body,
    slots: Map<ValueId, Slot>,
    /// The block whose operands are being read.
    pub(super) position: usize,
    /// Set on meeting something that moves control along no edge, such as `setjmp`.
    pub(super) is_refused: bool,
}

impl Body {
    /// None if the function's edges do not tell all the ways in which it may run.
    pub(super) fn of(program: &Program<'_>, function: ValueId) -> Option<Self> {
        let ir = program.ir;
        let attributes = ir.function_attributes(ir.shape(function).attributes);
        let is_refused = has_unseen_code(ir, function)
            || ir.has_attribute(attributes, AttributeKind::PresplitCoroutine);
        let mut lowering = Lowering {
            program,
            ir,
            body: Self { catches_faults: program.catches_faults(function), ..Self::default() },
            slots: Map::default(),
            position: 0,
            is_refused,
        };
        lowering.parameters(function);
        let order = reverse_postorder(ir, ir.blocks(function).next()?)?;
        for &block in &order {
            lowering.block(block)?;
        }
        lowering.connect(&order)?;
        (!lowering.is_refused).then_some(lowering.body)
    }
}

fn reverse_postorder(ir: &Ir, entry: ValueId) -> Option<Vec<ValueId>> {
    let mut order = Vec::new();
    let mut seen = Set::from_iter([entry]);
    let frame = |block| ir.terminator(block).map(|end| (block, end, ir.successor_count(end)));
    let mut stack = vec![frame(entry)?];
    while let Some((block, terminator, left)) = stack.last_mut() {
        // The last successor first, which tends to put a loop's body ahead of what follows the
        // loop.
        let Some(index) = left.checked_sub(1) else {
            order.push(*block);
            stack.pop();
            continue;
        };
        *left = index;
        let successor = ir.successor(*terminator, index)?;
        if seen.insert(successor) {
            stack.push(frame(successor)?);
        }
    }
    order.reverse();
    Some(order)
}

impl Lowering<'_> {
    pub(super) fn scalars(&self, ty: TypeId) -> Scalars {
        Scalar::all(self.ir, &self.program.layout, ty)
    }

    /// The first slot of an argument or an instruction.
    pub(super) fn slot(&mut self, value: ValueId) -> Slot {
        if let Some(&slot) = self.slots.get(&value) {
            return slot;
        }
        let slot = self.body.last_uses.len();
        let count = self.scalars(self.ir.type_of(value)).len();
        self.body.last_uses.resize(slot + count.max(1), 0);
        self.slots.insert(value, slot as Slot);
        slot as Slot
    }

    fn used(&mut self, slot: Slot) -> Operand {
        let last_use = &mut self.body.last_uses[slot as usize];
        *last_use = self.position.max(*last_use);
        Operand::Slot(slot)
    }

    /// The scalars of a value.
    pub(super) fn operands(&mut self, value: ValueId) -> SmallVec<[(Operand, Scalar); 2]> {
        let kind = self.ir.kind(value);
        let scalars = self.scalars(self.ir.type_of(value));
        if kind.is_instruction() || kind == Kind::Argument {
            return (self.slot(value)..)
                .zip(scalars)
                .map(|(slot, it)| (self.used(slot), it))
                .collect();
        }
        let known = |scalar: Scalar| {
            let value = self.program.read(value, scalar.offset.into(), scalar);
            (Operand::Known(value.unwrap_or(Value::Unknown)), scalar)
        };
        scalars.into_iter().map(known).collect()
    }

    /// A value that is no aggregate.
    pub(super) fn operand(&mut self, value: ValueId) -> Operand {
        match self.ir.kind(value) {
            kind if kind.is_instruction() => {
                let slot = self.slot(value);
                self.used(slot)
            }
            _ => self.operands(value).first().map_or(Operand::UNKNOWN, |scalar| scalar.0),
        }
    }

    pub(super) fn push(&mut self, step: Step) {
        self.body.steps.push(step);
    }

    fn parameters(&mut self, function: ValueId) {
        let ir = self.ir;
        let attributes = self.ir.shape(function).attributes;
        for (index, argument) in ir.arguments(function).enumerate() {
            let set = ir.parameter_attributes(attributes, index);
            let no_alias = ir.has_attribute(set, AttributeKind::NoAlias);
            let scalars = self.operands(argument);
            self.body.parameters.extend(scalars.iter().map(|(_, it)| (it.class, no_alias)));
        }
        // A `byval` argument is a copy of the function's own.
        for (index, argument) in ir.arguments(function).enumerate() {
            let set = ir.parameter_attributes(attributes, index);
            if let Some(Attribute::Type(_, ty)) = ir.find_attribute(set, AttributeKind::ByVal)
                && ir.type_of(argument) == TypeId::PTR
            {
                let original = self.operand(argument);
                self.slots.remove(&argument);
                let to = self.slot(argument);
                let size =
                    self.program.layout.store_size(ir, ty).map_or(Value::Unknown, Value::Integer);
                self.push(Step::Allocate { to });
                self.push(Step::Transfer(
                    [Operand::Slot(to), original, Operand::Known(size)].into(),
                ));
            }
        }
    }

    fn block(&mut self, block: ValueId) -> Option<()> {
        let ir = self.ir;
        let terminator = self.ir.terminator(block)?;
        let start = self.body.blocks.last().map_or(0, |previous| previous.steps.end);
        self.position = self.body.blocks.len();
        let mut phis = SmallVec::new();
        for instruction in ir.instructions(block).take_while(|&it| it != terminator) {
            if ir.kind(instruction) == Kind::Phi {
                let classes = self.scalars(ir.type_of(instruction)).into_iter().map(|it| it.class);
                phis.extend((self.slot(instruction)..).zip(classes));
            } else {
                self.instruction(instruction);
            }
        }
        let end = self.end(terminator);
        let (incoming, outgoing) = Default::default();
        let steps = start..self.body.steps.len();
        self.body.blocks.push(Block {
            phis,
            steps,
            end,
            incoming,
            outgoing,
            last_latch: 0,
            earliest: 0,
        });
        Some(())
    }

    fn end(&mut self, terminator: ValueId) -> End {
        let ir = self.ir;
        match ir.kind(terminator) {
            Kind::Branch | Kind::Switch if ir.successor_count(terminator) == 1 => {}
            Kind::Branch => {
                let condition = ir.subject(terminator);
                let equal = self.equality(condition);
                return End::Branch { condition: self.operand(condition), equal };
            }
            Kind::Switch => {
                let cases = ir.switch_cases(terminator).map(|case| ir.integer_value(case));
                if let Some(cases) = cases.collect() {
                    return End::Switch { value: self.operand(ir.subject(terminator)), cases };
                }
            }
            Kind::Invoke => {
                return ir
                    .call_site(terminator)
                    .map_or(End::Any { unwinds: true }, |call| End::Invoke(self.call(&call)));
            }
            Kind::Return | Kind::Unreachable | Kind::IndirectBranch => {}
            Kind::Resume => {
                self.escape(ir.subject(terminator));
                return End::Any { unwinds: true };
            }
            kind => {
                self.instruction(terminator);
                let stays = ir.shape(terminator).flags.contains(Flags::UNWINDS_TO_BLOCK)
                    || (kind != Kind::CatchSwitch && ir.successor_count(terminator) > 0);
                return End::Any { unwinds: !stays };
            }
        }
        End::Any { unwinds: false }
    }

    /// The pointers that a condition compares, and the truth value on which they are equal.
    pub(super) fn equality(&mut self, condition: ValueId) -> Option<(Operand, Operand, bool)> {
        let compare = self.ir.integer_comparison(condition)?;
        let when = compare.predicate == Predicate::EQUAL;
        (self.ir.type_of(compare.left) == TypeId::PTR
            && (when || compare.predicate == Predicate::NOT_EQUAL))
            .then(|| (self.operand(compare.left), self.operand(compare.right), when))
    }

    fn connect(&mut self, order: &[ValueId]) -> Option<()> {
        let ir = self.ir;
        let positions: Map<ValueId, usize> = order.iter().copied().zip(0..).collect();
        let mut edges = Map::default();
        for (position, &block) in order.iter().enumerate() {
            let terminator = ir.terminator(block)?;
            self.position = position;
            if ir.kind(terminator) == Kind::Return {
                let values = ir.operands(terminator).flat_map(|value| self.operands(value));
                let values = values.map(|scalar| scalar.0).collect();
                self.body.blocks[position].outgoing.push(self.body.edges.len());
                self.body.edges.push(Edge { target: None, values });
            }
            for successor in ir.successors(terminator) {
                let target = positions[&successor];
                let body = &mut self.body;
                let edge = *edges.entry((block, successor)).or_insert_with(|| {
                    body.blocks[target].incoming.push(body.edges.len());
                    body.edges.push(Edge { target: Some(target), values: Vec::new() });
                    body.edges.len() - 1
                });
                body.blocks[position].outgoing.push(edge);
                if target <= position {
                    body.blocks[target].last_latch = position;
                }
            }
        }
        for &block in order {
            let mut filled = 0;
            for phi in ir.instructions(block).take_while(|&it| ir.kind(it) == Kind::Phi) {
                for (value, from) in ir.phi_entries(phi) {
                    // A block that is listed twice has one edge, and one that is unreachable has
                    // none.
                    let edge = edges.get(&(from, block));
                    if let Some(&edge) =
                        edge.filter(|&&it| self.body.edges[it].values.len() == filled)
                    {
                        self.position = positions[&from];
                        let scalars = self.operands(value);
                        self.body.edges[edge].values.extend(scalars.iter().map(|scalar| scalar.0));
                    }
                }
                filled += self.scalars(ir.type_of(phi)).len();
            }
        }
        let mut earliest = 0;
        let mut loops_until = 0;
        for (position, block) in self.body.blocks.iter_mut().enumerate() {
            if position > loops_until {
                earliest = position;
            }
            block.earliest = earliest;
            loops_until = block.last_latch.max(loops_until);
        }
        // The readers do not ask that every `phi` has an entry for each predecessor.
        let body = &self.body;
        let is_complete = |edge: &Edge| {
            edge.target.is_none_or(|it| it != 0 && edge.values.len() == body.blocks[it].phis.len())
        };
        (body.edges.iter().all(is_complete) && body.blocks[0].phis.is_empty()).then_some(())
    }

    pub(super) fn escape(&mut self, value: ValueId) {
        let kind = self.ir.kind(value);
        if kind.is_instruction() || kind == Kind::Argument {
            for (operand, scalar) in self.operands(value) {
                if matches!(scalar.class, Class::Pointer | Class::Integer(_)) {
                    self.push(Step::Escape(operand));
                }
            }
        }
    }
}
