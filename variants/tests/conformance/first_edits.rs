//! A layout may hold a body in another form until its first edit. No read may tell.

use std::collections::HashMap;
use std::fmt::Write;

use irweigh_core::{Ir, Kind, Position, ValueId};
use irweigh_variants::{Workload, all};

use crate::{fixtures, global, heap, input, invariants, load, local_in, on_each, print};

/// Functions `f0`, `f1` and so on, with forward references, that all call the first and use `@g`.
pub(crate) fn functions(prefix: &str, count: usize) -> String {
    let mut text = format!("@{prefix}g = global i32 0\n@{prefix}h = global i32 1\n");
    for number in 0..count {
        let function = format!(
            "define i32 @{prefix}f{number}(i32 %x, i32 %unused) {{
            entry:
              br label %loop
            loop:
              %i = phi i32 [ %x, %entry ], [ %next, %loop ]
              %loaded = load i32, ptr @{prefix}g
              %called = call i32 @{prefix}f0(i32 %i, i32 %loaded)
              %next = add i32 %i, %called
              %dead = mul i32 %x, %x
              %again = icmp ult i32 %next, {number}
              br i1 %again, label %loop, label %exit
            exit:
              ret i32 %next
            }}\n"
        );
        text += &function;
    }
    text
}

/// The globals, each before its arguments, blocks and instructions.
fn placed_values(ir: &Ir) -> Vec<ValueId> {
    let mut values: Vec<_> = ir.all_globals(Kind::Variable).collect();
    for function in ir.all_globals(Kind::Function) {
        values.push(function);
        values.extend(ir.arguments(function).chain(ir.blocks(function)).chain(ir.body(function)));
    }
    values
}

/// What the reads say of each value, in words that do not depend on its id.
pub(crate) fn describe(ir: &Ir) -> Vec<String> {
    let values = placed_values(ir);
    let places: HashMap<_, _> = values.iter().copied().zip(0..).collect();
    let place = |value: Option<ValueId>| places.get(&value?);
    let describe = |&value: &ValueId| {
        let around = [ir.parent(value), ir.previous(value), ir.next(value), ir.terminator(value)];
        let operands: Vec<_> = ir.operands(value).map(|operand| place(Some(operand))).collect();
        let uses: Vec<_> = ir.uses(value).map(|at| (place(Some(at.user)), at.index)).collect();
        format!("{:?} {:?} {operands:?} {uses:?}", ir.kind(value), around.map(place))
    };
    values.iter().map(describe).collect()
}

#[test]
fn all_layouts_read_alike_after_a_load_and_reading_allocates_nothing() {
    for input in fixtures().into_iter().chain([input(&functions("", 5))]) {
        let expected = describe(all()[0].load(&input).unwrap().ir());
        for variant in all() {
            let loaded = variant.load(&input).unwrap();
            let ir = loaded.ir();
            assert_eq!(describe(ir), expected, "{} in {}", input.name(), variant.name());
            let read = |value| {
                let around = [ir.parent(value), ir.previous(value), ir.last_instruction(value)];
                around.iter().flatten().count() + ir.uses(value).count() + ir.operands(value).len()
            };
            assert_eq!(heap::allocations(|| ir.values().map(read).sum::<usize>()), 0);
        }
    }
}

#[test]
fn each_kind_of_first_edit_keeps_the_ids_and_the_order_of_the_uses() {
    type Edit = fn(&mut Ir, ValueId);
    fn named(ir: &Ir, function: ValueId, name: &str) -> ValueId {
        local_in(ir, function, name).unwrap()
    }
    let edits: [Edit; 8] = [
        |ir, function| ir.erase(named(ir, function, "dead")).unwrap(),
        |ir, function| ir.set_name(named(ir, function, "dead"), b"other").unwrap(),
        |ir, function| {
            let [x, unused] = ["x", "unused"].map(|name| named(ir, function, name));
            ir.replace_all_uses_with(x, unused).unwrap();
        },
        |ir, function| {
            let [exit, middle] = ["exit", "loop"].map(|name| named(ir, function, name));
            ir.move_to(exit, Position::Before(middle)).unwrap();
        },
        |ir, function| {
            let block = ir.create_block().unwrap();
            ir.insert(block, Position::End(function)).unwrap();
        },
        |ir, function| _ = ir.clone_function(function, b"").unwrap(),
        |ir, function| ir.erase_global(function).unwrap(),
        |ir, _| ir.replace_all_uses_with(global(ir, "g"), global(ir, "h")).unwrap(),
    ];
    let mut expected = None;
    for variant in all() {
        let mut loaded = load(variant, &functions("", 41));
        let ir = loaded.ir_mut();
        let mut seen = Vec::new();
        // The last of these leave so few bodies unedited that a layout may give up their form.
        for (number, edit) in (1..41).zip(edits.iter().cycle()) {
            let function = global(ir, &format!("f{number}"));
            let sum = named(ir, function, "next");
            edit(ir, function);
            assert!(!ir.contains(function) || named(ir, function, "next") == sum);
            if number % 13 == 0 {
                input(&functions(&format!("m{number}."), 2)).read_into(ir).unwrap();
            }
            invariants::check(ir);
            seen.push(describe(ir));
        }
        for function in ir.all_globals(Kind::Function).collect::<Vec<_>>() {
            edits[2](ir, function);
            invariants::check(ir);
        }
        seen.push(describe(ir));
        assert!(seen == *expected.get_or_insert_with(|| seen.clone()), "{}", variant.name());
    }
}

#[test]
fn one_edit_does_not_cost_the_memory_of_the_module() {
    let input = input(&functions("", 3000));
    for variant in all() {
        let (mut loaded, whole) = heap::growth(|| variant.load(&input).unwrap());
        let ir = loaded.ir_mut();
        let dead = local_in(ir, global(ir, "f1500"), "dead").unwrap();
        let ((), growth) = heap::growth(|| ir.erase(dead).unwrap());
        assert!(growth.bytes < whole.bytes / 25, "{growth:?} of {whole:?} in {}", variant.name());
    }
}

#[test]
#[cfg(all(feature = "packed-dense", feature = "tagged-dense"))]
fn more_shapes_and_more_operands_than_sixteen_bits_count_are_held() {
    const COUNT: usize = 66_000;
    let mut text = String::from("define void @f(i32 %x) {\n");
    (0..COUNT).for_each(|length| writeln!(text, "alloca [{length} x i8]").unwrap());
    text += "switch i32 %x, label %end [";
    (0..COUNT / 2).for_each(|case| write!(text, " i32 {case}, label %end").unwrap());
    text += "]\nend: ret void\n}";
    let input = input(&text);
    let [packed, tagged] = ["packed-dense", "tagged-dense"].map(|name| {
        let mut loaded =
            all().iter().find(|each| each.name() == name).unwrap().load(&input).unwrap();
        let before = loaded.ir().digest();
        Workload::from_name("churn").unwrap().prepare(&mut loaded, &input).unwrap().run();
        (before, print(loaded.ir()))
    });
    assert!(packed == tagged);
}

#[test]
fn equal_nodes_are_one_however_far_apart_a_large_load_meets_them() {
    const COUNT: usize = 18_000;
    // Each chain is read twice: a node again at once, and all of them again at the end.
    let mut text = String::from("!0 = !{}\n");
    for number in 1..=3 * COUNT {
        let named = match number.checked_sub(2 * COUNT + 1) {
            None => (number - 1) / 2 * 2,
            Some(again) => 2 * again,
        };
        writeln!(text, "!{number} = !{{!{named}}}").unwrap();
    }
    writeln!(text, "!ends = !{{!{}, !{}, !{}}}", 2 * COUNT - 1, 2 * COUNT, 3 * COUNT).unwrap();
    on_each(&text, |ir| {
        let tuples = ir.ledger().finish(|size| size).into_iter().find(|row| row.name == "tuple");
        assert_eq!(tuples.unwrap().count, COUNT as u64 + 1);
    });
}
