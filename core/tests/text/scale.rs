//! Deep and long input. Tests run on small stacks, so recursion without a bound would show.

use std::fmt::Write;

use irweigh_core::limits;
use irweigh_subject::Group;

use crate::{read, reprint};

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
