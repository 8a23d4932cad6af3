use irweigh_subject::{AllocatorModel, Group, KindLayout, Ledger, Measurement};

use super::predict;
use crate::change::Change;

/// 100 loads of 40 bytes with one 32-byte use in front, 10 phis of 48 bytes whose two uses hang
/// off in a block with room for three, and 5 types in an arena.
pub(crate) fn boxed() -> Measurement {
    let mut ledger = Ledger::default();
    for (name, count, size, uses) in [("Load", 100, 40, 1), ("Phi", 10, 48, 0)] {
        let row = ledger.row(Group::Values, name);
        row.set_families(&["value", "instruction"]);
        row.add_blocks(size + 32 * uses, count, uses);
        row.count = count as u64;
        row.split.fields = (size * count) as u64;
    }
    let uses = ledger.row(Group::Uses, "uses");
    uses.set_families(&["use"]);
    uses.add_blocks(96, 10, 3);
    uses.count = 120;
    uses.split.fields = 130 * 32;
    let types = ledger.row(Group::Types, "Integer");
    types.count = 5;
    types.split.fields = 5 * 24;
    types.in_arena = true;

    let mut subject = Measurement::new("boxed", "system", AllocatorModel::Glibc);
    subject.ledger = ledger.finish(|size| AllocatorModel::Glibc.footprint(size));
    let kinds = [("Load", 40), ("Phi", 48), ("Fence", 40), ("uses", 32)];
    subject.set_kinds(kinds.map(|(name, size)| KindLayout::new(name, size, 8)));
    subject
}

/// Slots of 32 bytes with room for 16 nodes: 10 of a small kind, and none of the largest.
fn enum_arena() -> Measurement {
    let mut ledger = Ledger::default();
    ledger.row(Group::Values, "arena").add_blocks(32 * 16, 1, 0);
    let small = ledger.row(Group::Values, "Small");
    small.set_families(&["value"]);
    small.count = 10;
    small.split.fields = 320;
    small.in_arena = true;

    let mut subject = Measurement::new("enum", "system", AllocatorModel::Glibc);
    subject.ledger = ledger.finish(|size| AllocatorModel::Glibc.footprint(size));
    for (name, content) in [("Small", 12), ("Large", 32)] {
        let mut kind = KindLayout::new(name, 32, 8);
        kind.add_field("content", 0, content);
        kind.shared_arena = Some("arena".into());
        subject.kinds.push(kind.into());
    }
    subject
}

/// The change as requested, under glibc and under jemalloc.
fn cost(subject: &Measurement, changes: &[&str]) -> anyhow::Result<[i64; 3]> {
    let changes: Vec<_> = changes.iter().map(|text| Change::grow(text).unwrap()).collect();
    let total = predict(subject, &changes)?.change;
    Ok([total.requested_bytes, total.glibc_bytes, total.jemalloc_bytes])
}

#[test]
fn eight_bytes_cost_nothing_or_sixteen_by_the_size_of_the_whole_block() {
    // A load's block goes from 72 to 80, and a phi's from 48 to 56.
    assert_eq!(cost(&boxed(), &["Load=8"]).unwrap(), [800, 1600, 0]);
    assert_eq!(cost(&boxed(), &["phi=8"]).unwrap(), [80, 0, 160]);
    assert_eq!(cost(&boxed(), &["instruction=8"]).unwrap(), [880, 1600, 160]);
}

#[test]
fn a_larger_use_grows_every_block_with_uses_in_it_reserved_ones_too() {
    // The phis' operand blocks go from 96 to 120.
    assert_eq!(cost(&boxed(), &["use=8"]).unwrap(), [130 * 8, 1600 + 160, 320]);
}

#[test]
fn uses_in_front_of_a_node_are_padded_to_its_alignment() {
    assert_eq!(cost(&boxed(), &["use=-4"]).unwrap()[0], -30 * 4);
    assert_eq!(cost(&boxed(), &["use=4"]).unwrap()[0], 100 * 8 + 30 * 4);
}

#[test]
fn changes_to_one_block_are_added_before_it_is_rounded() {
    assert_eq!(cost(&boxed(), &["value=8", "instruction=-8"]).unwrap(), [0; 3]);
    assert_eq!(cost(&boxed(), &["Load=8", "use=8"]).unwrap()[1], 1600 + 160);
}

#[test]
fn nodes_in_an_arena_are_not_rounded() {
    assert_eq!(cost(&boxed(), &["Integer=4"]).unwrap(), [20; 3]);
}

#[test]
fn a_block_of_many_nodes_grows_for_each_that_it_has_room_for() {
    let mut ledger = Ledger::default();
    let mut nodes = Vec::with_capacity(4);
    nodes.push([0_u8; 10]);
    ledger.row(Group::Values, "Argument").add_nodes(&nodes);
    let mut subject = Measurement::new("vectors", "system", AllocatorModel::Glibc);
    subject.ledger = ledger.finish(|size| AllocatorModel::Glibc.footprint(size));
    assert_eq!(cost(&subject, &["Argument=2"]).unwrap(), [8, 16, 0]);
}

#[test]
fn the_largest_kind_sets_the_size_of_a_shared_slot() {
    let requested = |change| cost(&enum_arena(), &[change]).unwrap()[0];
    assert_eq!(requested("Small=20"), 0);
    assert_eq!(requested("Small=21"), 16 * 8);
    assert_eq!(requested("Small=-8"), 0);
    assert_eq!(requested("Large=1"), 16 * 8);
    assert_eq!(requested("value=-8"), -16 * 8);
}

#[test]
fn a_kind_that_the_module_lacks_costs_nothing_and_an_unknown_one_is_an_error() {
    assert_eq!(cost(&boxed(), &["Fence=8"]).unwrap(), [0; 3]);
    let error = cost(&boxed(), &["instructions=8"]).unwrap_err().to_string();
    assert!(error.contains("did you mean `instruction`"), "{error}");
}

#[test]
fn nothing_shrinks_below_nothing() {
    for change in ["Load=-48", "Integer=-25", "use=-40"] {
        assert!(cost(&boxed(), &[change]).is_err(), "{change}");
    }
}

#[test]
fn a_base_class_grows_all_that_derive_from_it() {
    let mut subject = boxed();
    std::sync::Arc::make_mut(&mut subject.kinds[0]).bases = vec!["Unary".into(), "User".into()];
    std::sync::Arc::make_mut(&mut subject.kinds[1]).bases = vec!["User".into()];
    let grown = |change| cost(&subject, &[change]).unwrap()[0];
    assert_eq!([grown("User=8"), grown("Unary=8")], [110 * 8, 100 * 8]);
}
