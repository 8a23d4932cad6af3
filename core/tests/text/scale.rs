//! Deep and long input. Tests run on small stacks, so recursion without a bound would show.

use std::fmt::Write;

use irweigh_core::{Ir, Opcode, Shape, TypeId, limits};
use irweigh_subject::Group;

use crate::{print, read, reprint};

#[test]
fn a_chain_of_a_million_nodes_is_read_printed_and_dropped() {
    const LAST: u32 = 999_999;
    let mut text = "!chain = !{!0}\n\n".to_owned();
    (0..LAST).for_each(|node| writeln!(text, "!{node} = !{{!{}}}", node + 1).unwrap());
    writeln!(text, "!{LAST} = !{{}}").unwrap();
    assert!(reprint(&text) == text);
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_past_it() {
    for (start, open, core, close) in [
        ("@g = external global ", "[1 x ", "i8", "]"),
        ("@g = external global ", "target(\"t\", ", "i8", ")"),
        ("@g = global ", "ptr getelementptr (i8, ", "ptr @g", ", i8 1)"),
        ("!n = !{!0}\n!0 = ", "!{", "", "}"),
        ("!n = !{!0}\n!0 = ", "!DINamespace(scope: ", "null", ")"),
    ] {
        let nested = |depth: u32| {
            [start, &open.repeat(depth as usize), core, &close.repeat(depth as usize)].concat()
        };
        assert!(reprint(&nested(limits::NESTING)).len() > limits::NESTING as usize);
        let error = read(&nested(100_000)).err().unwrap();
        assert!(error.cause().contains("nested more than"), "{error}");
    }
}

#[test]
fn aliases_of_types_cannot_nest_past_the_limit() {
    let mut text = "%0 = type i8\n".to_owned();
    (0..=limits::NESTING)
        .for_each(|alias| writeln!(text, "%{} = type [1 x %{alias}]", alias + 1).unwrap());
    assert!(read(&text).err().unwrap().cause().contains("nested more than"));
}

#[test]
fn the_widest_integer_type_is_read_and_the_next_refused() {
    let declared = |bits| read(&format!("@g = external global i{bits}")).is_ok();
    assert_eq!([limits::INTEGER_BITS, limits::INTEGER_BITS + 1].map(declared), [true, false]);
}

#[test]
fn a_repeated_name_holds_no_more_than_its_one_list() {
    let nodes: String = (0..500).map(|at| format!("!{at} = !{{i32 {at}}}\n")).collect();
    let lines: String = (0..500).map(|at| format!("!n = !{{!{at}}}\n!empty = !{{}}\n")).collect();
    let list: Vec<_> = (0..500).map(|at| format!("!{at}")).collect();
    let repeated = format!("{lines}{nodes}");
    let once = format!("!n = !{{{}}}\n!empty = !{{}}\n{nodes}", list.join(", "));
    assert!(reprint(&repeated).starts_with(&once[..once.find("!0 = ").unwrap()]));
    let lists = |text| read(text).unwrap().ledger().row(Group::Metadata, "list").count;
    assert_eq!(lists(&repeated), lists(&once));
}

#[test]
fn the_total_of_what_is_written_out_is_limited() {
    let is_refused = |text: String| {
        read(&text).err().is_some_and(|error| error.cause().contains("limit of 128 MiB"))
    };
    let splats = |count| -> String {
        let splat = |at| format!("@g{at} = global <1048576 x i8> splat (i8 {at})\n");
        (1..=count).map(splat).collect()
    };
    assert!(read(&splats(1)).is_ok());
    assert!(is_refused(splats(100)));

    let doubling_types = |depth| {
        let double = |at| format!("%{} = type [1 x {{ %{at}, %{at} }}]\n", at + 1);
        let types: String = (0..depth).map(double).collect();
        format!("%0 = type i8\n{types}@g = external global %{depth}")
    };
    assert!(read(&doubling_types(10)).is_ok());
    assert!(is_refused(doubling_types(60)));
}

#[test]
fn copies_of_a_long_group_of_attributes_count_as_written_out() {
    let group: String = (0..5000).map(|at| format!("\"key{at}\" ")).collect();
    let module = |name, attributes| {
        let declare = |at| format!("declare void @{name}{at}() {attributes}\n");
        let declarations: String = (0..2000).map(declare).collect();
        read(&format!("attributes #0 = {{ mustprogress {group} }}\n{declarations}"))
    };
    assert!(module("f", "#0").is_ok());
    for copying in [module("f", "nounwind #0"), module("llvm.f", "#0")] {
        assert!(copying.err().unwrap().cause().contains("limit of 128 MiB"));
    }
}

/// A variable whose initializer holds the one below it twice on each level, down to this number.
fn doubling_constant(depth: u32, number: u64) -> Box<Ir> {
    let mut ir = read("@g = global i64 0").unwrap();
    let mut sum = ir.integer(TypeId::I64, number).unwrap();
    for _ in 0..depth {
        sum = ir.expression(&Shape::new(Opcode::Add), &[sum, sum]).unwrap();
    }
    let variable = ir.find_global(Default::default(), b"g").unwrap();
    ir.set_initializer(variable, Some(sum)).unwrap();
    ir
}

#[test]
fn text_that_repeats_too_much_is_refused_before_any_is_written() {
    assert_eq!(print(&doubling_constant(12, 7)).matches('7').count(), 1 << 12);
    let names = format!("!all = !{{!1}}\n!1 = !{{{}}}", ["!0"; 20_000].join(", "));
    let expression = format!("!0 = !DIExpression({})", ["DW_OP_deref"; 2000].join(", "));
    let shared_expression = read(&format!("{names}\n{expression}")).unwrap();
    for ir in [doubling_constant(30, 7), doubling_constant(200, 7), shared_expression] {
        let mut text = Vec::new();
        let error = ir.print(&mut text).unwrap_err();
        assert!(error.to_string().contains("limit of 128 MiB"), "{error}");
        assert!(text.is_empty());
    }
}

#[test]
fn a_module_that_cannot_be_printed_has_a_digest_of_its_content() {
    let digest = |depth, number| doubling_constant(depth, number).digest();
    assert_eq!(digest(200, 7), digest(200, 7));
    assert_ne!(digest(200, 7), digest(200, 8));
    assert_ne!(digest(200, 7), digest(201, 7));
}

#[test]
fn the_digest_is_the_hash_of_the_text_where_a_long_part_is_repeated_in_moderation() {
    let ir = doubling_constant(12, 7);
    let hash = xxhash_rust::xxh3::xxh3_128(print(&ir).as_bytes());
    assert_eq!(ir.digest(), format!("{hash:032x}"));
}
