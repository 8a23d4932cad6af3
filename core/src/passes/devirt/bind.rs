//! Binds calls to the bodies that were believed, by way of private copies.

use super::belief::Belief;
use crate::ir::{Attachment, Ir};
use crate::support::Invalid;
use crate::support::hash::Map;
use crate::vocabulary::{Linkage, ModuleId, Use, ValueId};

/// Gives the copies that it made. A copy makes the same calls as its original, bound in the same
/// way, so whatever was found out about the original holds for it too.
pub(super) fn bind(
    ir: &mut Ir,
    module: ModuleId,
    beliefs: &[Belief],
) -> Result<Vec<ValueId>, Invalid> {
    let mut copies = Vec::new();
    let mut copy_of = Map::default();
    // Each instruction of an original, with its twin in the copy.
    let mut twins = Map::default();
    for belief in beliefs.iter().filter(|belief| belief.needs_copy) {
        if copy_of.contains_key(&belief.target) {
            continue;
        }
        let copy = private_copy(ir, module, belief.target)?;
        twins.extend(ir.body(belief.target).zip(ir.body(copy)));
        copy_of.insert(belief.target, copy);
        copies.push(copy);
    }
    for belief in beliefs {
        let callee = copy_of.get(&belief.target).copied().unwrap_or(belief.target);
        for &call in [&belief.call].into_iter().chain(twins.get(&belief.call)) {
            ir.set_operand(Use { user: call, index: 0 }, callee)?;
            ir.locate_call(call)?;
        }
    }
    Ok(copies)
}

/// The copy is only ever called. Where its body takes the function's address, it gets the
/// original's.
fn private_copy(ir: &mut Ir, module: ModuleId, function: ValueId) -> Result<ValueId, Invalid> {
    let mut name = [ir.name(function), b".copy"].concat();
    let stem = name.len();
    let mut number = 0;
    while ir.find_global(module, &name).is_some() {
        number += 1;
        name.truncate(stem);
        name.extend(format!(".{number}").bytes());
    }
    let copy = ir.clone_function(function, &name)?;
    ir.set_linkage(copy, Linkage::Internal)?;
    ir.drop_shared_retained_nodes(function, copy)?;
    // A GUID identifies the original's symbol.
    let attachments: Vec<Attachment> =
        ir.attachments(copy).filter(|attachment| ir.string(attachment.kind) != b"guid").collect();
    ir.set_attachments(copy, &attachments);
    Ok(copy)
}
