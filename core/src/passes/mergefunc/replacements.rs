//! Erases merged functions. That changes the keys of the functions that name them, so it waits
//! until no class is left to merge.

use crate::ir::Ir;
use crate::support::Invalid;
use crate::support::hash::{Map, Set};
use crate::vocabulary::ValueId;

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
        let mut last_replacements = Map::<ValueId, ValueId>::default();
        for &(function, replacement) in self.0.iter().rev() {
            let last = last_replacements.get(&replacement).copied().unwrap_or(replacement);
            last_replacements.insert(function, last);
        }
        let changed = using_functions(ir, self.0.iter().map(|&(function, _)| function).collect());
        for (function, _) in self.0.drain(..) {
            ir.replace_all_uses_with(function, last_replacements[&function])?;
            ir.erase_global(function)?;
        }
        Ok(changed)
    }
}

/// The functions whose instructions use any of the values, also within constants.
fn using_functions(ir: &Ir, mut values: Vec<ValueId>) -> Vec<ValueId> {
    let mut functions = Vec::new();
    let mut seen = Set::default();
    while let Some(value) = values.pop() {
        for user in ir.uses(value).map(|at| at.user) {
            if !ir.kind(user).is_uniqued() {
                functions.extend(ir.function_of(user));
            } else if seen.insert(user) {
                values.push(user);
            }
        }
    }
    functions
}
