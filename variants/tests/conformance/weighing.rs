//! Every variant holds the same module, and its ledger adds up to what the allocator gave it.

use irweigh_core::{Ir, Kind, TypeId};
use irweigh_subject::Row;
use irweigh_variants::{Workload, all};

use crate::heap::{self, Heap};
use crate::{fixtures, input, invariants, print};

fn rows(ir: &Ir) -> Vec<Row> {
    ir.ledger().finish(|size| size)
}

#[track_caller]
fn assert_explains(ir: &Ir, heap: Heap) {
    let rows = rows(ir);
    let blocks = || rows.iter().flat_map(|row| &row.blocks);
    let listed = Heap {
        bytes: blocks().map(|bar| bar.size * bar.count).sum::<u64>() as i64,
        blocks: blocks().map(|bar| bar.count).sum::<u64>() as i64,
    };
    assert_eq!(listed, heap);
    assert_eq!(rows.iter().map(|row| row.requested_bytes).sum::<u64>() as i64, heap.bytes);
}

#[test]
fn every_variant_holds_every_fixture_alike_and_frees_it() {
    for input in fixtures() {
        let reference = all()[0].load(&input).unwrap();
        let expected = (print(reference.ir()), reference.ir().counts());
        for variant in all() {
            println!("{} in {}", input.name(), variant.name());
            let ((), left) = heap::growth(|| {
                let (mut loaded, heap) = heap::growth(|| variant.load(&input).unwrap());
                assert_explains(loaded.ir(), heap);
                assert_eq!((print(loaded.ir()), loaded.ir().counts()), expected);
                invariants::check(loaded.ir_mut());
            });
            assert_eq!(left, Heap::default());
        }
    }
}

#[test]
fn the_ledger_explains_large_tables_and_an_edited_module_to_the_byte() {
    let churn = Workload::from_name("churn").unwrap();
    let replace_uses = Workload::from_name("replace-uses").unwrap();
    let long_table = format!("@t = global [300 x ptr] [{}ptr null]", "ptr @t, ".repeat(299));
    for variant in all() {
        for input in fixtures().into_iter().chain([crate::input(&long_table)]) {
            let (mut loaded, heap) = heap::growth(|| {
                let mut loaded = variant.load(&input).unwrap();
                replace_uses.prepare(&mut loaded, &input).unwrap().run();
                churn.prepare(&mut loaded, &input).unwrap().run();
                loaded
            });
            assert_explains(loaded.ir(), heap);
            let ((), change) = heap::growth(|| _ = loaded.ir_mut().compact());
            let heap =
                Heap { bytes: heap.bytes + change.bytes, blocks: heap.blocks + change.blocks };
            assert_explains(loaded.ir(), heap);
        }
        let (loaded, heap) = heap::growth(|| {
            let mut loaded = variant.empty();
            for number in (0..4000_u64).map(|index| index.wrapping_mul(0x9e37_79b9_7f4a_7c15)) {
                loaded.ir_mut().integer(TypeId::I64, number).unwrap();
                loaded.ir_mut().intern(number.to_string().as_bytes());
            }
            loaded
        });
        assert_explains(loaded.ir(), heap);
    }
}

#[test]
#[cfg(all(feature = "dyn-folding", feature = "tagged-folding"))]
fn a_vtable_costs_exactly_one_pointer_a_value() {
    for input in fixtures() {
        let weigh = |name| {
            let variant = all().iter().find(|variant| variant.name() == name).unwrap();
            heap::growth(|| variant.load(&input).unwrap())
        };
        let ((loaded, with), (_, without)) = (weigh("dyn-folding"), weigh("tagged-folding"));
        let pointers = loaded.ir().counts().values as usize * size_of::<usize>();
        assert_eq!((with.bytes - without.bytes, with.blocks), (pointers as i64, without.blocks));
    }
}

#[test]
fn no_two_fields_of_a_kind_overlap() {
    for kind in all().iter().flat_map(|variant| variant.kinds()) {
        let ends = kind.fields.iter().map(|field| field.offset + field.size);
        let next_starts = kind.fields.iter().skip(1).map(|field| field.offset).chain([kind.size]);
        assert!(ends.zip(next_starts).all(|(end, next)| end <= next), "{kind:?}");
    }
}

#[test]
fn freed_space_is_used_again() {
    let input = input(
        "@g = global i8 0\ndefine i8 @f(i8 %x) {\n %y = add i8 %x, 1\n store i8 %y, ptr @g\n ret i8 %y\n}",
    );
    for variant in all() {
        let mut loaded = variant.load(&input).unwrap();
        let ir = loaded.ir_mut();
        let function = ir.all_globals(Kind::Function).next().unwrap();
        let mut cycle = || {
            let copy = ir.clone_function(function, b"copy").unwrap();
            let ty = ir.array_type(TypeId::PTR, 1).unwrap();
            ir.aggregate(ty, &[copy]).unwrap();
            ir.erase_global(copy).unwrap();
        };
        (0..20).for_each(|_| cycle());
        assert_eq!(
            heap::growth(|| (0..1500).for_each(|_| cycle())).1,
            Heap::default(),
            "{}",
            variant.name()
        );
    }
}

#[test]
fn a_hit_allocates_nothing() {
    for variant in all() {
        let mut loaded = variant.load(&input("@g = global i8 0")).unwrap();
        let ir = loaded.ir_mut();
        let elements = [ir.all_globals(Kind::Variable).next().unwrap(); 40];
        let mut ask = || {
            let ty = ir.struct_type(&[TypeId::PTR; 40], false).unwrap();
            let text = ir.metadata_string(b"a string too long to lie inline in any key");
            (
                ir.aggregate(ty, &elements),
                ir.integer(TypeId::I32, 7),
                ir.tuple(&[Some(text); 40]),
                ir.function_type(ty, &[ty], true),
            )
        };
        assert!(heap::allocations(&mut ask) > 0);
        assert_eq!(heap::allocations(&mut ask), 0, "{}", variant.name());
    }
}
