//! Compacting changes the ids and the memory, and nothing else.

use irweigh_core::{Ir, Kind, Opcode, Position, Shape, TypeId, Use, ValueId};
use irweigh_variants::{Workload, all};

use crate::first_edits::{describe, functions};
use crate::{fixtures, global, heap, input, invariants, load, local_in, print};

/// Compacts, and asserts that every value has kept its kind, its name, its place and its operands.
fn compact(ir: &mut Ir) -> irweigh_core::Renumbering {
    let facts = |ir: &Ir, value| {
        let around = [ir.parent(value), ir.next(value)].into_iter().flatten();
        let others: Vec<ValueId> = around.chain(ir.operands(value)).collect();
        (ir.shape(value), ir.name(value).to_vec(), others)
    };
    let before: Vec<_> = ir.values().map(|value| (value, facts(ir, value))).collect();
    let counts = ir.counts();
    let renumbering = ir.compact();
    let new = |old| renumbering.get(old).unwrap();
    for (old, (shape, name, others)) in before {
        assert_eq!(facts(ir, new(old)), (shape, name, others.into_iter().map(new).collect()));
    }
    assert_eq!(ir.counts(), counts);
    assert_eq!(ir.value_bound() as u64, counts.values + 1);
    invariants::check(ir);
    renumbering
}

#[test]
fn an_edited_module_keeps_its_text_and_all_layouts_agree_on_its_use_lists() {
    let churn = Workload::from_name("churn").unwrap();
    for input in fixtures() {
        let mut expected = None;
        for variant in all() {
            println!("{} in {}", input.name(), variant.name());
            let mut loaded = variant.load(&input).unwrap();
            for _ in 0..2 {
                churn.prepare(&mut loaded, &input).unwrap().run();
                let before = (print(loaded.ir()), loaded.ir().digest());
                compact(loaded.ir_mut());
                assert_eq!((print(loaded.ir()), loaded.ir().digest()), before);
            }
            let seen = describe(loaded.ir());
            assert_eq!(&seen, expected.get_or_insert_with(|| seen.clone()));
        }
    }
}

#[test]
fn a_compacted_module_is_about_as_small_as_a_loaded_one() {
    let input = input(&functions("", 3000));
    for variant in all() {
        let (mut loaded, fresh) = heap::growth(|| variant.load(&input).unwrap());
        let ((), change) = heap::growth(|| {
            Workload::from_name("churn").unwrap().prepare(&mut loaded, &input).unwrap().run();
            loaded.ir_mut().compact();
        });
        assert!(change.bytes < fresh.bytes / 20, "{change:?} of {fresh:?} in {}", variant.name());
    }
}

#[test]
fn edits_that_are_halfway_done_can_be_finished_afterwards() {
    for variant in all() {
        let mut loaded = load(variant, &functions("", 5));
        let ir = loaded.ir_mut();
        let before = print(ir);
        let [f1, f2, f3, f4] = ["f1", "f2", "f3", "f4"].map(|name| global(ir, name));
        let local = |ir: &Ir, function, name| local_in(ir, function, name).unwrap();

        let exit = local(ir, f1, "exit");
        let ret = ir.terminator(exit).unwrap();
        ir.remove(ret).unwrap();
        let [dead, own] = ["dead", "x"].map(|name| local(ir, f2, name));
        ir.set_operand(Use { user: dead, index: 0 }, local(ir, f3, "x")).unwrap();
        ir.remove_global(f4).unwrap();
        let unused = ir.create_instruction(&Shape::new(Opcode::Add), &[own, own]).unwrap();

        let renumbering = compact(ir);
        let [exit, ret, dead, own, f4, unused] =
            [exit, ret, dead, own, f4, unused].map(|old| renumbering.get(old).unwrap());
        ir.insert(ret, Position::End(exit)).unwrap();
        ir.set_operand(Use { user: dead, index: 0 }, own).unwrap();
        ir.insert_global(Default::default(), f4, None).unwrap();
        ir.erase(unused).unwrap();
        assert_eq!(print(ir), before, "{}", variant.name());
    }
}

#[test]
fn constants_that_nothing_uses_keep_their_order_in_a_use_list() {
    for variant in all() {
        let mut loaded = load(variant, &functions("", 3));
        let ir = loaded.ir_mut();
        // The later constants take the ids that this frees.
        let variable = global(ir, "h");
        for length in 1..6 {
            if length == 3 {
                ir.erase_global(global(ir, "f1")).unwrap();
            }
            let ty = ir.array_type(TypeId::PTR, length).unwrap();
            ir.aggregate(ty, &vec![variable; length as usize]).unwrap();
        }
        let uses = |ir: &Ir| {
            let all = ir.uses(global(ir, "h")).filter(|at| ir.kind(at.user) == Kind::Aggregate);
            all.map(|at| (ir.operand_count(at.user), at.index)).collect::<Vec<_>>()
        };
        let before = uses(ir);
        compact(ir);
        assert_eq!((uses(ir), before.len()), (before, 15));
    }
}
