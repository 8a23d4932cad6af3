//! Which functions can be seen to synchronise with another thread.
//!
//! After such a call, any shared memory may hold what that thread wrote. LLVM infers
//! `memory(argmem: ...)` for these functions all the same, so the body is believed over the
//! attribute. A body that the linker may replace cannot show that its function does not.

use super::callers::is_indirect;
use super::linking::Linking;
use crate::ir::Ir;
use crate::support::hash::Set;
use crate::vocabulary::schema::attribute::AttributeKind;
use crate::vocabulary::{Kind, ModuleId, Ordering, ValueId};

/// Whether the instruction is a fence, or an atomic access that acquires or releases.
pub(super) fn orders_memory(ir: &Ir, instruction: ValueId) -> bool {
    use Kind::*;
    if !matches!(ir.kind(instruction), Fence | Load | Store | AtomicRmw | CmpXchg) {
        return false;
    }
    let access = ir.shape(instruction).access;
    access.ordering.max(access.failure) > Ordering::Monotonic
}

/// Inline assembly that makes no promise about memory may be a barrier.
fn may_be_barrier(ir: &Ir, instruction: ValueId) -> bool {
    ir.callee(instruction).is_some_and(|callee| ir.kind(callee) == Kind::InlineAsm)
        && !ir.has_attribute(
            ir.function_attributes(ir.shape(instruction).attributes),
            AttributeKind::Memory,
        )
}

/// The functions that synchronise, those that may call one, and the aliases of either.
pub(super) fn synchronising_functions(
    ir: &Ir,
    module: ModuleId,
    linking: &Linking,
) -> Set<ValueId> {
    let mut waiting = Vec::new();
    let mut call_through_pointers = Vec::new();
    for function in ir.globals(module, Kind::Function) {
        let attributes = ir.function_attributes(ir.shape(function).attributes);
        let is_unknown = linking.is_replaceable(function)
            && !ir.has_attribute(attributes, AttributeKind::NoSync);
        if is_unknown || ir.body(function).any(|it| orders_memory(ir, it) || may_be_barrier(ir, it))
        {
            waiting.push(function);
        } else if ir.body(function).any(|it| is_indirect(ir, it)) {
            call_through_pointers.push(function);
        }
    }
    let mut found = Set::default();
    while let Some(function) = waiting.pop() {
        if !found.insert(function) {
            continue;
        }
        for at in ir.uses(function) {
            if ir.is_callee(at) {
                waiting.extend(ir.function_of(at.user));
            } else if ir.kind(at.user) == Kind::Alias {
                waiting.push(at.user);
            } else {
                // Its address is taken, so any pointer may lead to it.
                waiting.append(&mut call_through_pointers);
            }
        }
    }
    found
}
