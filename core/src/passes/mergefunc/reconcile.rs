//! Weakens the promises of the body that stays, until they hold for the callers of its equal too.

use super::attachments::{Role, SCOPE_DECLARATION};
use super::key::Keys;
use crate::ir::data_layout::Address;
use crate::ir::views::Gep;
use crate::ir::{Attachment, Ir};
use crate::support::Invalid;
use crate::support::hash::Map;
use crate::vocabulary::schema::attribute::AttributeKind;
use crate::vocabulary::{AttributeSetId, Flags, Shape, ValueId};

/// What each set of attributes is without `norecurse`. Many functions may share one long set.
pub(super) type WeakenedSets = Map<AttributeSetId, AttributeSetId>;

/// The two functions have equal keys, and `survivor` keeps its key.
pub(super) fn weaken_to_fit(
    ir: &mut Ir,
    keys: &mut Keys,
    weakened: &mut WeakenedSets,
    survivor: ValueId,
    other: ValueId,
) -> Result<(), Invalid> {
    let ours = keys.walk.through(ir, survivor).to_vec();
    let theirs = keys.walk.through(ir, other).to_vec();
    let mut same_scopes = true;
    let mut calls = false;
    for (our, their) in ours.into_iter().zip(theirs) {
        if let (Some(our_gep), Some(their_gep)) = (ir.gep(our), ir.gep(their)) {
            let flags = shared_flags(ir, keys, &our_gep, &their_gep);
            ir.drop_flags(our, our_gep.shape.flags - flags)?;
        }
        calls |= ir.kind(our).is_call();
        same_scopes &=
            with_role(ir, our, Role::ScopedAliasing).eq(with_role(ir, their, Role::ScopedAliasing))
                && (ir.called_intrinsic(our) != Some(SCOPE_DECLARATION)
                    || ir.operands(our).eq(ir.operands(their)));
        if !with_role(ir, our, Role::TypeAliasing).eq(with_role(ir, their, Role::TypeAliasing)) {
            detach(ir, our, Role::TypeAliasing);
        }
    }
    if !same_scopes {
        for instruction in ir.body(survivor).collect::<Vec<_>>() {
            detach(ir, instruction, Role::ScopedAliasing);
        }
    }
    let mut shape = ir.shape(survivor);
    // A pointer to a member function keeps a tag in the low bit of the address.
    shape.access.align = shape.access.align.max(ir.shape(other).access.align);
    // What the survivor calls may call the other, which is recursion from now on.
    if calls {
        forget_no_recursion(ir, weakened, &mut shape);
    }
    ir.set_global_shape(survivor, &shape)
}

/// The flags that hold for two `getelementptr`s with one result.
fn shared_flags(ir: &Ir, keys: &mut Keys, ours: &Gep, theirs: &Gep) -> Flags {
    let both = ours.shape.flags & theirs.shape.flags;
    let addresses = keys
        .offsets
        .as_ref()
        .and_then(|layout| Some((layout.address(ir, ours)?, layout.address(ir, theirs)?)));
    let Some((our_address, their_address)) = addresses else { return both };
    let mut likeness = |gep: &Gep| keys.likeness.of_type(ir, gep.shape.element);
    let constant = |index| Some(index).filter(|&index| ir.kind(index).is_constant());
    if likeness(ours) == likeness(theirs)
        && ours.indices(ir).map(constant).eq(theirs.indices(ir).map(constant))
    {
        return both;
    }
    // The flags speak of every partial sum, so they hold only if both take the same way.
    if !(our_address.steady && their_address.steady && way(&our_address).eq(way(&their_address))) {
        Flags::empty()
    } else if our_address.offset < 0 {
        // Without its sign a negative index is huge, and whether it wraps depends on its stride.
        both - Flags::NO_UNSIGNED_WRAP
    } else {
        both
    }
}

fn way(address: &Address) -> impl Iterator<Item = (i64, u64)> {
    address.terms.iter().map(|term| (term.after, term.stride))
}

fn with_role(ir: &Ir, value: ValueId, role: Role) -> impl Iterator<Item = Attachment> {
    ir.attachments(value).filter(move |attachment| Role::of(ir, attachment) == role)
}

fn detach(ir: &mut Ir, value: ValueId, role: Role) {
    if with_role(ir, value, role).next().is_some() {
        let kept: Vec<_> =
            ir.attachments(value).filter(|attachment| Role::of(ir, attachment) != role).collect();
        ir.set_attachments(value, &kept);
    }
}

fn forget_no_recursion(ir: &mut Ir, weakened: &mut WeakenedSets, function: &mut Shape) {
    let set = ir.function_attributes(function.attributes);
    if ir.has_attribute(set, AttributeKind::NoRecurse) {
        let without = || ir.without_attribute(set, AttributeKind::NoRecurse);
        let set = *weakened.entry(set).or_insert_with(without);
        function.attributes = ir.with_function_attributes(function.attributes, set);
    }
}
