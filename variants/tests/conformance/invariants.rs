//! What holds of every IR between two edits.

use std::collections::BTreeSet;

use irweigh_core::{Ir, Kind, Use, ValueId};

pub(crate) fn check(ir: &mut Ir) {
    let values: Vec<ValueId> = ir.values().collect();
    use_lists_match_operands(ir, &values);
    lists_are_linked_both_ways(ir, &values);
    no_two_constants_are_equal(ir, &values);
}

fn use_lists_match_operands(ir: &Ir, values: &[ValueId]) {
    let operands = |&user: &ValueId| {
        ir.operands(user).zip(0..).map(move |(value, index)| (value, Use { user, index }))
    };
    let mut expected: Vec<_> =
        values.iter().flat_map(operands).filter(|&(value, _)| !ir.kind(value).is_plain()).collect();
    let mut listed: Vec<_> =
        values.iter().flat_map(|&value| ir.uses(value).map(move |at| (value, at))).collect();
    expected.sort();
    listed.sort();
    assert_eq!(listed, expected);
}

fn lists_are_linked_both_ways(ir: &Ir, values: &[ValueId]) {
    for &parent in values {
        assert_ne!(ir.kind(parent), Kind::Placeholder);
        let lists: [Vec<_>; 3] = [
            ir.arguments(parent).collect(),
            ir.blocks(parent).collect(),
            ir.instructions(parent).collect(),
        ];
        assert_eq!(ir.last_instruction(parent), lists[2].last().copied());
        for list in lists {
            for (at, &child) in list.iter().enumerate() {
                assert_eq!(ir.parent(child), Some(parent));
                assert_eq!(ir.previous(child), at.checked_sub(1).map(|before| list[before]));
            }
        }
    }
}

fn no_two_constants_are_equal(ir: &mut Ir, values: &[ValueId]) {
    let mut seen = BTreeSet::new();
    for &value in values {
        let shape = ir.shape(value);
        let operands = ir.operands(value).collect::<Vec<_>>();
        if shape.kind().is_uniqued() {
            assert!(
                seen.insert(format!("{shape:?} {operands:?}")),
                "{shape:?} {operands:?} exists twice"
            );
        }
        if shape.kind() == Kind::Aggregate {
            assert_eq!(
                ir.aggregate(shape.ty, &operands),
                Ok(value),
                "the table has lost an aggregate"
            );
        }
    }
}
