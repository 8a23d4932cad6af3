//! Which functions have no callers but those that can be seen.

use super::limits;
use crate::ir::Ir;
use crate::support::hash::Set;
use crate::vocabulary::schema::attribute::AttributeKind;
use crate::vocabulary::{Kind, Use, ValueId};

/// Whether an instruction is a call through a pointer that is computed when the program runs.
pub(super) fn is_indirect(ir: &Ir, instruction: ValueId) -> bool {
    let callee = ir.callee(instruction).map(|callee| ir.kind(callee));
    callee.is_some_and(|kind| kind.is_instruction() || kind == Kind::Argument)
}

#[derive(Clone, Copy)]
pub(super) struct Callers<'a> {
    pub(super) ir: &'a Ir,
    pub(super) named_in_assembly: &'a Set<ValueId>,
}

impl Callers<'_> {
    /// The function around each call to this one. None if it is exported or opaque, or its address
    /// is taken.
    pub(super) fn of(&self, function: ValueId) -> Option<Vec<ValueId>> {
        let ir = self.ir;
        if !ir.shape(function).binding.linkage.is_local()
            || self.named_in_assembly.contains(&function)
            || is_opaque(ir, function)
        {
            return None;
        }
        let uses =
            ir.uses(function).filter(|&operand| ir.is_callee(operand) || !self.is_idle(operand));
        uses.map(|operand| ir.function_of(operand.user).filter(|_| ir.is_callee(operand))).collect()
    }

    /// Whether a use of an address leads nowhere, as when all calls through a table have been made
    /// direct.
    fn is_idle(&self, operand: Use) -> bool {
        let mut waiting = vec![operand];
        for _ in 0..limits::IDLE_USES {
            let Some(operand) = waiting.pop() else { return true };
            let Some(next) = self.receiver(operand) else { return false };
            waiting.extend(self.ir.uses(next).take(limits::IDLE_USES));
        }
        false
    }

    /// The value through whose uses alone an operand can be had again.
    fn receiver(&self, Use { user, index }: Use) -> Option<ValueId> {
        let ir = self.ir;
        let is_local = |global| ir.shape(global).binding.linkage.is_local();
        match ir.kind(user) {
            Kind::Aggregate | Kind::Expression => Some(user),
            Kind::Variable => self.is_only_used_here(user).then_some(user),
            _ => {
                let call = ir.call_site(user).filter(|call| {
                    ir.kind(call.callee) == Kind::Function
                        && is_local(call.callee)
                        && ir.shape(call.callee).element == call.shape.element
                        && !has_unseen_code(ir, call.callee)
                        && !is_opaque(ir, call.callee)
                })?;
                let position = call.argument_at(index)? as usize;
                ir.arguments(call.callee).take(limits::IDLE_PARAMETERS).nth(position)
            }
        }
    }

    /// Whether a global can only be had through its uses. What lies in a named section can be found
    /// without its name.
    pub(super) fn is_only_used_here(&self, global: ValueId) -> bool {
        let shape = self.ir.shape(global);
        shape.binding.linkage.is_local()
            && self.ir.string(self.ir.extras(&shape).section).is_empty()
            && !self.named_in_assembly.contains(&global)
    }

    /// Those of `functions` whose callers can all be seen, with all such functions that they call.
    pub(super) fn closed_from(&self, mut functions: Vec<ValueId>) -> Vec<ValueId> {
        let ir = self.ir;
        let mut closed = Vec::new();
        let mut seen = Set::default();
        while let Some(function) = functions.pop() {
            if ir.kind(function) == Kind::Function
                && seen.insert(function)
                && self.of(function).is_some()
            {
                closed.push(function);
                functions
                    .extend(ir.body(function).filter_map(|instruction| ir.callee(instruction)));
            }
        }
        closed
    }
}

/// Whether a function may do more than its instructions say, even with an argument that none uses.
pub(super) fn has_unseen_code(ir: &Ir, function: ValueId) -> bool {
    let attributes = ir.function_attributes(ir.shape(function).attributes);
    ir.has_attribute(attributes, AttributeKind::Naked)
        || ir.function_parts(function).prologue.is_some()
}

/// Whether `noipa` asks that a function be treated as if its body were in another module.
pub(super) fn is_opaque(ir: &Ir, function: ValueId) -> bool {
    ir.has_attribute(ir.function_attributes(ir.shape(function).attributes), AttributeKind::NoIpa)
}
