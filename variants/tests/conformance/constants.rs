//! Uniquing, and what happens to constants when the globals in them change.

use irweigh_core::{Ir, Kind, TypeId};

use crate::{assert_is, assert_refused, global, on_each};

const NESTED: &str = "
    @a = global i8 0
    @b = global i8 0
    @first = global { [1 x ptr], i8 } { [1 x ptr] [ptr @a], i8 1 }
    @second = global { [1 x ptr], i8 } { [1 x ptr] [ptr @b], i8 1 }";

#[test]
fn equal_types_and_constants_are_one() {
    on_each("@a = global i8 0", |ir| {
        let a = global(ir, "a");
        let pair = ir.array_type(TypeId::PTR, 2).unwrap();
        assert_eq!(ir.array_type(TypeId::PTR, 2), Ok(pair));
        assert_ne!(ir.array_type(TypeId::PTR, 2 + (1 << 32)), Ok(pair));
        assert_eq!(ir.integer(TypeId::I8, 0x101), ir.integer(TypeId::I8, 1));
        assert_ne!(ir.integer(TypeId::I16, 1), ir.integer(TypeId::I8, 1));
        let null = ir.null(TypeId::PTR).unwrap();
        assert_eq!(ir.aggregate(pair, &[a, null]), ir.aggregate(pair, &[a, null]));
        assert_ne!(ir.aggregate(pair, &[a, null]), ir.aggregate(pair, &[null, a]));
        assert_eq!(ir.aggregate(pair, &[null, null]), ir.null(pair));
        let shorts = ir.array_type(TypeId::I16, 2).unwrap();
        let one = ir.integer(TypeId::I16, 1).unwrap();
        assert_eq!(ir.aggregate(shorts, &[one, one]), ir.data(shorts, &[1, 0, 1, 0]));
    });
}

#[test]
fn a_table_finds_every_entry_after_growing_many_times() {
    on_each("@a = global i8 0", |ir| {
        let mut ask = |number: u64| {
            let text = ir.metadata_string(&number.to_le_bytes());
            (
                ir.integer(TypeId::I64, number).unwrap(),
                ir.array_type(TypeId::I8, number).unwrap(),
                ir.tuple(&[Some(text)]).unwrap(),
            )
        };
        let first: Vec<_> = (0..1500).map(&mut ask).collect();
        assert_eq!((0..1500).map(&mut ask).collect::<Vec<_>>(), first);
        assert!(
            first.iter().zip(0..).all(|(entry, number)| ir.integer_value(entry.0) == Some(number))
        );
    });
}

#[test]
fn a_constant_whose_global_is_replaced_keeps_its_identity() {
    on_each(NESTED, |ir| {
        let a = global(ir, "a");
        let second = global(ir, "second");
        let before = ir.initializer(global(ir, "first"));
        let values = ir.counts().values;
        ir.replace_all_uses_with(a, second).unwrap();
        assert_eq!((ir.initializer(global(ir, "first")), ir.counts().values), (before, values));
        assert_is(ir, &NESTED.replace("[ptr @a]", "[ptr @second]"));
    });
}

#[test]
fn a_constant_that_meets_its_equal_is_destroyed_and_so_on_upward() {
    on_each(NESTED, |ir| {
        let values = ir.counts().values;
        ir.replace_all_uses_with(global(ir, "a"), global(ir, "b")).unwrap();
        assert_eq!(ir.initializer(global(ir, "first")), ir.initializer(global(ir, "second")));
        assert_eq!(ir.counts().values, values - 2);
    });
}

#[test]
fn an_aggregate_that_becomes_all_null_takes_its_simpler_form() {
    on_each("@a = global i8 0\n@table = global [2 x ptr] [ptr @a, ptr null]", |ir| {
        let null = ir.null(TypeId::PTR).unwrap();
        ir.replace_all_uses_with(global(ir, "a"), null).unwrap();
        assert_eq!(ir.kind(ir.initializer(global(ir, "table")).unwrap()), Kind::Null);
    });
}

#[test]
fn destroying_a_constant_destroys_its_users_and_frees_its_key() {
    on_each(NESTED, |ir| {
        let (a, first) = (global(ir, "a"), global(ir, "first"));
        let inner = ir.operand(ir.initializer(first).unwrap(), 0);
        assert_refused(ir, "still in use", |ir| ir.destroy_constant(inner));
        ir.set_initializer(first, None).unwrap();
        let values = ir.counts().values;
        let ty = ir.type_of(inner);
        ir.destroy_constant(inner).unwrap();
        assert_eq!((ir.counts().values, ir.is_used(a)), (values - 2, false));
        let again = ir.aggregate(ty, &[a]).unwrap();
        assert_eq!((ir.counts().values, ir.operand(again, 0)), (values - 1, a));
        ir.remove_dead_constant_users(a).unwrap();
        assert!(!ir.is_used(a));
    });
}

#[test]
fn deeply_nested_constants_merge_and_die_without_recursion() {
    on_each("@a = global i8 0\n@b = global i8 0", |ir| {
        let a = global(ir, "a");
        let b = global(ir, "b");
        let values = ir.counts().values;
        let nest = |ir: &mut irweigh_core::Ir, mut value| {
            for _ in 0..3000 {
                let ty = ir.array_type(ir.type_of(value), 1).unwrap();
                value = ir.aggregate(ty, &[value]).unwrap();
            }
        };
        nest(ir, a);
        nest(ir, b);
        ir.replace_all_uses_with(a, b).unwrap();
        assert_eq!(ir.counts().values, values + 3000);
        ir.erase_global(b).unwrap();
        assert_eq!(ir.counts().values, values - 1);
    });
}

/// Three tables that are long enough to be uniqued by a sum, and that differ in their last entry.
fn long_tables(entry: &str, lasts: [&str; 3]) -> String {
    let entries = format!("ptr {entry}, ").repeat(299);
    let table = |(at, last)| format!("@t{at} = global [300 x ptr] [{entries}ptr {last}]\n");
    let tables: String = lasts.into_iter().enumerate().map(table).collect();
    format!("{tables}@a = global i8 0 @b = global i8 0 @c = global i8 0 @d = global i8 0")
}

#[test]
fn a_large_aggregate_is_updated_merged_and_folded_as_a_small_one_is() {
    on_each(&long_tables("@a", ["@a", "@b", "@c"]), |ir| {
        let table = |ir: &Ir, name| ir.initializer(global(ir, name)).unwrap();
        let third = table(ir, "t2");
        ir.replace_all_uses_with(global(ir, "c"), global(ir, "d")).unwrap();
        assert_eq!(table(ir, "t2"), third);
        for name in ["t0", "t1", "t2"] {
            let known = table(ir, name);
            let elements: Vec<_> = ir.operands(known).collect();
            assert_eq!(ir.aggregate(ir.type_of(known), &elements), Ok(known));
        }

        ir.replace_all_uses_with(global(ir, "a"), global(ir, "b")).unwrap();
        assert_eq!(table(ir, "t0"), table(ir, "t1"));
        assert_is(ir, &long_tables("@b", ["@b", "@b", "@d"]));

        let null = ir.null(TypeId::PTR).unwrap();
        ir.replace_all_uses_with(global(ir, "b"), null).unwrap();
        assert_is(ir, &long_tables("null", ["null", "null", "@d"]));

        let elements: Vec<_> = ir.operands(third).rev().collect();
        let reversed = ir.aggregate(ir.type_of(third), &elements).unwrap();
        assert_eq!(ir.aggregate(ir.type_of(third), &elements), Ok(reversed));
        ir.destroy_constant(reversed).unwrap();
        let again = ir.aggregate(ir.type_of(third), &elements).unwrap();
        assert!(ir.operands(again).eq(elements));
    });
}
