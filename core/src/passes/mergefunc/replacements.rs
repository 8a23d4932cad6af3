//! Erases merged functions, many at a time.
//!
//! A constant is uniqued again whenever an operand changes, so replacing the functions of a table
//! one by one would take time in the square of its length. Here each aggregate is rebuilt once.

use crate::ir::Ir;
use crate::support::Invalid;
use crate::support::hash::{Map, Set};
use crate::vocabulary::{Kind, ValueId};

/// Functions that have lost their bodies and their calls, each with what takes its other uses.
#[derive(Default)]
pub(super) struct Replacements(Vec<(ValueId, ValueId)>);

impl Replacements {
    /// The replacement may itself be replaced later.
    pub(super) fn push(&mut self, function: ValueId, replacement: ValueId) {
        self.0.push((function, replacement));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Replaces and erases the functions. Returns the functions that named any of them.
    pub(super) fn apply(&mut self, ir: &mut Ir) -> Result<Vec<ValueId>, Invalid> {
        let mut new_values = Map::<ValueId, ValueId>::default();
        for &(function, replacement) in self.0.iter().rev() {
            new_values
                .insert(function, new_values.get(&replacement).copied().unwrap_or(replacement));
        }
        let outdated = users_first(ir, self.0.drain(..).map(|(function, _)| function).collect());
        for &old in outdated.iter().rev() {
            if ir.kind(old) == Kind::Aggregate {
                let current = |element| new_values.get(&element).copied().unwrap_or(element);
                let elements: Vec<_> = ir.operands(old).map(current).collect();
                new_values.insert(old, ir.aggregate(ir.type_of(old), &elements)?);
            }
        }
        let mut changed = Vec::new();
        for old in outdated {
            changed.extend(ir.uses(old).filter_map(|at| ir.function_of(at.user)));
            ir.replace_all_uses_with(old, new_values[&old])?;
            if ir.kind(old) == Kind::Aggregate {
                ir.destroy_constant(old)
            } else {
                ir.erase_global(old)
            }?;
        }
        Ok(changed)
    }
}

/// The functions and the aggregates that hold them, each before all that it holds. No other kind
/// of constant holds a function that may be erased.
fn users_first(ir: &Ir, functions: Vec<ValueId>) -> Vec<ValueId> {
    let mut order = Vec::new();
    let mut seen = Set::default();
    let mut stack: Vec<_> = functions.into_iter().map(|function| (function, false)).collect();
    while let Some((value, users_done)) = stack.pop() {
        if users_done {
            order.push(value);
        } else if seen.insert(value) {
            stack.push((value, true));
            let users = ir.uses(value).map(|at| at.user);
            stack.extend(
                users.filter(|&user| ir.kind(user) == Kind::Aggregate).map(|user| (user, false)),
            );
        }
    }
    order
}
