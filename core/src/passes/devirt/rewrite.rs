//! Makes a call direct, and erases what only served to find its target.

use super::lower::returns_twice;
use super::program::Program;
use super::promises::has_meaningful_bundle;
use crate::ir::{CallSite, Ir};
use crate::support::Invalid;
use crate::vocabulary::schema::attribute::AttributeKind;
use crate::vocabulary::{Flags, Kind, Ordering, ValueId};

/// Whether the direct call would be as valid as the indirect one, to the verifier and the linker.
pub(super) fn is_allowed(program: &Program<'_>, call: &CallSite, target: ValueId) -> bool {
    let ir = program.ir;
    let shape = program.ir.shape(target);
    let Some(caller) = ir.function_of(call.id) else { return false };
    let is_convergent =
        |list| ir.has_attribute(ir.function_attributes(list), AttributeKind::Convergent);
    // The linker may drop a comdat, and a local name in it then leads nowhere.
    let may_vanish = shape.binding.linkage.is_local()
        && ir.comdat(target).is_some_and(|comdat| ir.comdat(caller) != Some(comdat));
    program.fits(call, target)
        && ir.type_of(call.callee) == shape.ty
        && !ir.name(target).starts_with(b"llvm.")
        && !has_meaningful_bundle(ir, call)
        && !returns_twice(ir, target)
        && (is_convergent(call.shape.attributes) || !is_convergent(shape.attributes))
        && !may_vanish
        && !program.linking.is_tied_counterpart(ir, target)
}

pub(super) fn make_direct(ir: &mut Ir, call: ValueId, target: ValueId) -> Result<(), Invalid> {
    let call = ir.call_site(call).ok_or_else(|| Invalid::new("only a call can be made direct"))?;
    ir.set_operand(call.callee_use(), target)?;
    ir.locate_call(call.id)?;
    let mut unneeded = vec![call.callee];
    while let Some(value) = unneeded.pop() {
        // No value is made meanwhile, so the id of what has been erased names nothing.
        if ir.contains(value) && !ir.is_used(value) && is_erasable(ir, value) {
            unneeded.extend(ir.operands(value));
            ir.erase(value)?;
        }
    }
    Ok(())
}

fn is_erasable(ir: &Ir, value: ValueId) -> bool {
    match ir.kind(value) {
        Kind::GetElementPtr | Kind::Cast | Kind::ExtractValue => true,
        Kind::Load => {
            let shape = ir.shape(value);
            !shape.flags.contains(Flags::VOLATILE) && shape.access.ordering == Ordering::NotAtomic
        }
        _ => false,
    }
}
