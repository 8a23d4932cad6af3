//! Which calls the linker may lead to another body than the module's, and which bodies can be
//! copied out of its reach.
//!
//! Two correct copies of an `_odr` function need not do the same. Where the source allows several
//! outcomes, each copy may have been optimised towards another.

use super::limits;
use crate::ir::{Ir, Selection};
use crate::passes::entry_point::is_entry_point;
use crate::support::hash::{Map, Set};
use crate::vocabulary::schema::attribute::AttributeKind;
use crate::vocabulary::{ComdatId, Flags, Kind, ModuleId, ValueId};

#[derive(Default)]
pub(super) struct Linking {
    /// The definitions for which the linker may take those of another module.
    replaceable: Set<ValueId>,
    /// The globals and constants to which a replaceable alias or constant leads.
    behind_replaceable: Set<ValueId>,
    /// The replaceable functions whose private copy would link, and do what they do.
    copyable: Set<ValueId>,
    /// See [`tied_to_module`].
    tied: Set<ValueId>,
}

impl Linking {
    pub(super) fn of(ir: &Ir, module: ModuleId) -> Self {
        let semantic_interposition = ir.has_semantic_interposition(module);
        let is_replaceable = |&global: &ValueId| {
            let shape = ir.shape(global);
            !ir.is_declaration(global)
                && !shape.binding.linkage.is_local()
                && (!shape.is_exact_definition(semantic_interposition)
                    || is_in_droppable_comdat(ir, module, global))
        };
        let replaceable: Set<ValueId> = ir.globals_of(module).filter(is_replaceable).collect();
        if replaceable.is_empty() {
            return Self::default();
        }
        let tied = tied_to_module(ir, module);
        Self {
            behind_replaceable: targets_of(ir, &replaceable),
            copyable: copyable_functions(ir, module, &replaceable, &tied),
            tied,
            replaceable,
        }
    }

    pub(super) fn is_replaceable(&self, global: ValueId) -> bool {
        self.replaceable.contains(&global)
    }

    pub(super) fn can_copy(&self, function: ValueId) -> bool {
        self.copyable.contains(&function)
    }

    /// Whether a callee that seems to be the function may be another, because its address may have
    /// come from an alias or a table that the linker replaces.
    pub(super) fn may_be_another(&self, callee: ValueId, function: ValueId) -> bool {
        callee != function
            && self.behind_replaceable.contains(&function)
            && !self.is_replaceable(function)
    }

    /// Whether a local function to which a replaceable alias or table leads has state of its own,
    /// which its counterpart in another module would not see.
    pub(super) fn is_tied_counterpart(&self, ir: &Ir, function: ValueId) -> bool {
        ir.shape(function).binding.linkage.is_local()
            && self.behind_replaceable.contains(&function)
            && self.tied.contains(&function)
    }

    /// Whether a call must get a new callee before the body of `function` is sure to run.
    pub(super) fn needs_binding(&self, callee: ValueId, function: ValueId) -> bool {
        self.is_replaceable(function) || self.may_be_another(callee, function)
    }
}

/// An alias is in the comdat of what it names.
fn is_in_droppable_comdat(ir: &Ir, module: ModuleId, mut global: ValueId) -> bool {
    for _ in 0..limits::CONSTANT_DEPTH {
        match ir.kind(global) {
            Kind::Alias | Kind::Expression => match ir.operands(global).next() {
                Some(inner) => global = inner,
                None => break,
            },
            _ => {
                let comdat = ir.comdat(global).map(|id| ir.module(module).comdats[id.0 as usize]);
                return comdat.is_some_and(|comdat| comdat.selection != Selection::NoDeduplicate);
            }
        }
    }
    true
}

/// The definitions that can be reached from these through aliasees and initializers.
fn targets_of(ir: &Ir, replaceable: &Set<ValueId>) -> Set<ValueId> {
    let is_read_through = |&global: &ValueId| match ir.kind(global) {
        Kind::Variable => ir.shape(global).flags.contains(Flags::CONSTANT),
        kind => kind == Kind::Alias,
    };
    let mut waiting: Vec<ValueId> = replaceable.iter().copied().filter(is_read_through).collect();
    let mut targets = Set::default();
    while let Some(holder) = waiting.pop() {
        for part in ir.operands(holder) {
            let kind = ir.kind(part);
            let is_definition = !kind.is_plain() && !ir.is_declaration(part);
            if is_definition && targets.insert(part) && kind != Kind::Function {
                waiting.push(part);
            }
        }
    }
    targets
}

fn copyable_functions(
    ir: &Ir,
    module: ModuleId,
    replaceable: &Set<ValueId>,
    tied: &Set<ValueId>,
) -> Set<ValueId> {
    let mut members = Map::<ComdatId, usize>::default();
    for comdat in ir.globals_of(module).filter_map(|global| ir.comdat(global)) {
        *members.entry(comdat).or_default() += 1;
    }
    let is_copyable = |&function: &ValueId| {
        // The comdat that the linker takes need not have the other members that this body names.
        let is_alone = ir.comdat(function).is_none_or(|comdat| members[&comdat] == 1);
        replaceable.contains(&function)
            && is_alone
            && !tied.contains(&function)
            && !is_entry_point(ir, function)
            && ir.function_parts(function).prefix.is_none()
            && !ir.body(function).any(|instruction| must_stay_single(ir, instruction))
    };
    ir.globals(module, Kind::Function).filter(is_copyable).collect()
}

/// What may only run if the linker takes this module's definitions. It leads to the address of a
/// block, to a local name in a comdat that may be dropped, or to a local variable of which each
/// module has its own.
fn tied_to_module(ir: &Ir, module: ModuleId) -> Set<ValueId> {
    let is_local = |value| ir.kind(value).is_global() && ir.shape(value).binding.linkage.is_local();
    let is_mutable = |global| {
        ir.kind(global) == Kind::Variable && !ir.shape(global).flags.contains(Flags::CONSTANT)
    };
    let mut tied = Set::default();
    let mut owners = Vec::new();
    let mut waiting = Vec::new();
    for global in ir.globals_of(module) {
        if is_local(global) && (is_mutable(global) || is_in_droppable_comdat(ir, module, global)) {
            waiting.push(global);
        }
        let users = ir.uses(global).map(|operand| operand.user);
        for address in users.filter(|&user| ir.kind(user) == Kind::BlockAddress) {
            waiting.push(address);
            owners.push(global);
        }
    }
    while let Some(value) = waiting.pop() {
        if !tied.insert(value) {
            continue;
        }
        for operand in ir.uses(value) {
            let user = ir.function_of(operand.user).unwrap_or(operand.user);
            if ir.kind(user).is_uniqued() || is_local(user) {
                waiting.push(user);
            } else {
                tied.insert(user);
            }
        }
    }
    tied.extend(owners);
    tied
}

/// Whether an instruction may not appear in a second function. Assembly text may define a symbol,
/// and the slots of `llvm.localescape` are found by their function's name.
fn must_stay_single(ir: &Ir, instruction: ValueId) -> bool {
    let Some(callee) = ir.callee(instruction) else { return false };
    let forbids_duplicates = |value| {
        let attributes = ir.function_attributes(ir.shape(value).attributes);
        ir.has_attribute(attributes, AttributeKind::NoDuplicate)
    };
    forbids_duplicates(instruction)
        || match ir.kind(callee) {
            Kind::InlineAsm => !ir.assembly_text(callee).is_empty(),
            Kind::Function => forbids_duplicates(callee) || ir.name(callee) == b"llvm.localescape",
            _ => false,
        }
}
