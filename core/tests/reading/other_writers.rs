//! Bitcode that LLVM's reader takes and its writer never makes. The expected text is what LLVM
//! reads each file as, before it verifies the module.

use crate::writer::Item::{self, Abbreviated, Abbreviation, Block, Record};
use crate::writer::Operand::{Array, Blob, Byte, Literal};
use crate::writer::{bitcode, file, producer, with_text};
use crate::{assert_refused, printed};

const I32: u64 = 0;
const I1: u64 = 1;
const PTR: u64 = 2;
const SIGNATURE: u64 = 3;

const PRODUCER: &str = "another compiler";

fn type_block(types: Vec<Item>) -> Item {
    let count = types.iter().filter(|item| !matches!(item, Record(19, _))).count();
    Block(17, [vec![Record(1, vec![count as u64])], types].concat())
}

/// A file with the types above, where the signature is `i32 (i32, i1, ptr)`.
fn module(items: Vec<Item>) -> Vec<u8> {
    let signature = Record(21, vec![0, I32, I32, I1, PTR]);
    let types = vec![Record(7, vec![32]), Record(7, vec![1]), Record(25, vec![0]), signature];
    bitcode(PRODUCER, [vec![type_block(types)], items].concat())
}

/// `@a`, with its initializer's number from 1, and any fields after its section.
fn variable(ty: u64, initializer: u64, linkage: u64, more: &[u64]) -> Item {
    Record(7, [&[0, 1, ty, 2, initializer, linkage, 0, 0], more].concat())
}

/// `@b` with a body, in the shortest record that a function can have.
fn function(attributes: u64) -> Item {
    Record(8, vec![1, 1, SIGNATURE, 0, 0, 0, attributes, 0, 0, 0])
}

/// One block, which ends by returning the value that lies so far back.
fn body(items: Vec<Item>, returned: u64) -> Item {
    Block(12, [vec![Record(1, vec![1])], items, vec![Record(10, vec![returned])]].concat())
}

#[track_caller]
fn assert_reads_as(content: Vec<u8>, expected: &str) {
    let text = printed(content);
    assert!(text.contains(expected), "expected\n{expected}\nin\n{text}");
}

#[test]
fn an_odd_abbreviation_is_a_fault_only_when_it_is_used() {
    for odd in
        [vec![Literal(26), Array, Byte, Array, Byte], vec![Array, Byte], vec![Literal(1), Array]]
    {
        let defined = vec![Abbreviation(odd), variable(I32, 0, 0, &[])];
        assert_reads_as(module(defined.clone()), "@a = external global i32");
        let used = [defined, vec![Abbreviated(4, vec![])]].concat();
        assert_refused(module(used), "abbreviation is malformed", "damaged");
    }
    let long = vec![Abbreviation(vec![Byte; 200]), variable(I32, 0, 0, &[])];
    assert_reads_as(module(long), "@a = external global i32");
}

#[test]
fn text_may_be_a_blob() {
    let items = vec![Abbreviation(vec![Literal(16), Blob]), Abbreviated(4, b"a.c".to_vec())];
    assert_reads_as(module(items), "source_filename = \"a.c\"");
}

#[test]
fn shared_abbreviations_hold_from_where_they_stand_until_others_replace_them() {
    let shared = |letter: u8| {
        let name = Abbreviation(vec![Literal(4), Literal(letter.into())]);
        Block(0, vec![Record(1, vec![15]), name])
    };
    let named = || Block(15, vec![Abbreviated(4, vec![]), Record(10, vec![])]);
    let items = vec![shared(b'x'), named(), shared(b'y'), named()];
    assert_reads_as(module(items), "!x = !{}\n!y = !{}");
}

#[test]
fn unknown_blocks_records_and_fields_are_passed_over() {
    let unknown = || Block(40, vec![Record(1, vec![7])]);
    let long = variable(I32, 2, 0, &[0; 14]);
    let constants = Block(11, vec![unknown(), Record(4, vec![14])]);
    let items = vec![unknown(), Record(99, vec![1]), long, constants];
    assert_reads_as(module(items), "@a = global i32 7");
    assert_reads_as(module(vec![function(0), body(vec![unknown()], 3)]), "ret i32 %0");
}

#[test]
fn a_few_stray_bytes_may_follow_and_a_table_without_names_may_be_missing() {
    let stray = [module(vec![variable(I32, 0, 0, &[])]), vec![1; 8]].concat();
    assert_reads_as(stray, "@a = external global i32");
    let nameless = Block(8, vec![Record(1, vec![2]), with_text(16, &[], "a.c")]);
    assert_reads_as(file(vec![producer(PRODUCER), nameless]), "a.c");
}

#[test]
fn old_numbers_of_linkages_are_known() {
    for (code, linkage) in [
        (1, "weak"),
        (4, "linkonce"),
        (6, "dllexport"),
        (10, "weak_odr"),
        (11, "linkonce_odr"),
        (13, "private"),
    ] {
        let items = vec![variable(I32, 2, code, &[]), Block(11, vec![Record(2, vec![])])];
        assert_reads_as(module(items), &format!("@a = {linkage} global i32 0"));
    }
}

#[test]
fn a_local_global_loses_its_visibility_and_dll_storage() {
    let hidden_export = variable(I32, 2, 3, &[1, 0, 0, 0, 2]);
    let items = vec![hidden_export, Block(11, vec![Record(2, vec![])])];
    assert_reads_as(module(items), "@a = internal global i32 0");
}

#[test]
fn things_of_one_name_are_kept_apart_but_for_comdats() {
    let named = || [with_text(19, &[], "s"), Record(20, vec![0])];
    let types = type_block([named(), named()].concat());
    let comdat = || Record(12, vec![2, 1, 1]);
    let in_comdat = |ty, number| variable(ty, 0, 0, &[0, 0, 0, 0, 0, number]);
    let items = vec![types, comdat(), comdat(), in_comdat(0, 1), in_comdat(1, 2)];
    let expected = "%s.0 = type {}\n\n$c = comdat any\n\n\
        @a = external global %s, comdat($c)\n@a.1 = external global %s.0, comdat($c)";
    assert_reads_as(bitcode(PRODUCER, items), expected);
}

#[test]
fn a_named_struct_may_be_used_before_it_is_defined() {
    let array_of_next = || Record(11, vec![2, 1]);
    let types = type_block(vec![array_of_next(), with_text(19, &[], "s"), Record(20, vec![1])]);
    let items = vec![types, variable(0, 0, 0, &[])];
    assert_reads_as(bitcode(PRODUCER, items), "%s = type <{}>\n\n@a = external global [2 x %s]");
    for (next, cause) in
        [(Record(7, vec![8]), "before it is defined"), (Record(20, vec![0, 0]), "hold itself")]
    {
        let types = type_block(vec![array_of_next(), next]);
        assert_refused(bitcode(PRODUCER, vec![types]), cause, "damaged");
    }
}

#[test]
fn groups_for_one_place_are_joined_and_a_zero_alignment_is_none() {
    let on_function = u32::MAX.into();
    let groups = vec![
        Record(3, vec![1, on_function, 0, 18]),
        Record(3, vec![2, on_function, 0, 33]),
        Record(3, vec![3, 3, 1, 1, 0, 0, 39]),
    ];
    let list = Block(9, vec![Record(2, vec![1, 2, 3])]);
    let content = module(vec![Block(10, groups), list, function(1), body(vec![], 3)]);
    assert_reads_as(content.clone(), "ptr nonnull %2) #0");
    assert_reads_as(content, "{ nounwind uwtable }");
}

#[test]
fn attachment_kinds_have_any_numbers_and_a_global_any_number_of_records() {
    let kinds = Block(22, vec![with_text(6, &[15], "note")]);
    let attachment = |kind| Record(36, vec![0, kind, 0]);
    let nodes = vec![with_text(6, &[3], "other"), Record(3, vec![]), attachment(15), attachment(3)];
    let items = vec![variable(I32, 0, 0, &[]), kinds, Block(15, nodes)];
    assert_reads_as(module(items), "@a = external global i32, !note !0, !other !0");
}

#[test]
fn metadata_may_be_named_before_it_is_defined_and_a_string_may_have_its_own_record() {
    let named = vec![with_text(4, &[], "n"), Record(10, vec![1])];
    let nodes = vec![with_text(1, &[], "text"), Record(3, vec![1])];
    let items = vec![Block(15, [named, nodes].concat())];
    assert_reads_as(module(items), "!n = !{!0}\n\n!0 = !{!\"text\"}");
}

#[test]
fn a_body_may_come_before_the_constants_that_it_uses() {
    let items = vec![function(0), body(vec![], 4), Block(11, vec![Record(4, vec![14])])];
    assert_reads_as(module(items), "ret i32 7");
}

#[test]
fn a_body_may_have_several_blocks_of_constants() {
    let constant = |value: u64| Block(11, vec![Record(4, vec![2 * value])]);
    let add = || Record(2, vec![2, 1, 0]);
    let items = vec![constant(5), constant(6), add(), constant(7), add()];
    let expected = "%4 = add i32 5, 6\n  %5 = add i32 %4, 7";
    assert_reads_as(module(vec![function(0), body(items, 1)]), expected);
}

#[test]
fn instructions_have_older_records_and_flags_without_a_meaning() {
    for (record, expected) in [
        (Record(5, vec![3, 3, 2]), "select i1 %1, i32 %0, i32 %0"),
        (Record(29, vec![3, 3, 2, 0xfe]), "select i1 %1, i32 %0, i32 %0"),
        (Record(9, vec![3, 3, 32]), "icmp eq i32 %0, %0"),
        (Record(2, vec![3, 3, 12, 3]), "xor i32 %0, %0"),
        (Record(2, vec![3, 3, 0, 0xf1, 9]), "add nuw i32 %0, %0"),
        (Record(59, vec![1, 3, 1, 0, 6, 1]), "atomicrmw add ptr %2, i32 %0 seq_cst"),
    ] {
        assert_reads_as(module(vec![function(0), body(vec![record], 4)]), expected);
    }
}

#[test]
fn a_column_past_16_bits_is_unknown() {
    let scope = Record(3, vec![]);
    let block = Record(22, vec![0, 1, 0, 4, 70_000]);
    let location = Record(7, vec![0, 5, 70_000, 1, 0, 0]);
    let nodes = vec![scope, block, location, with_text(4, &[], "n"), Record(10, vec![2])];
    let expected = "!DILocation(line: 5, scope: !1)\n!1 = !DILexicalBlock(scope: !2, line: 4)";
    assert_reads_as(module(vec![Block(15, nodes)]), expected);
}
