//! Other ways to write what the fixtures write in the usual way.

use crate::{fixtures, function, reprint};

#[track_caller]
fn assert_reads_as(written: &str, usual: &str) {
    let printed = reprint(written);
    assert!(printed.contains(usual), "`{written}` gave\n{printed}");
}

/// No shortcut of the reader matches once every space is a comment, so this also holds the two
/// paths together.
#[test]
fn spacing_and_comments_change_nothing() {
    for fixture in fixtures() {
        let loosen =
            |code: &str| code.replace(' ', "/* ) \" } */\t").replace('\n', " ; \"{ @x = (\n");
        let pieces = fixture.split('"').enumerate();
        let loose: Vec<_> =
            pieces.map(|(at, text)| if at % 2 == 0 { loosen(text) } else { text.into() }).collect();
        assert_eq!(reprint(&loose.join("\"")), fixture);
    }
}

#[test]
fn a_module_may_stand_on_one_line() {
    for fixture in fixtures() {
        assert_eq!(reprint(&fixture.replace('\n', " ")), fixture);
    }
}

#[test]
fn typed_pointers_and_aliases_of_types_are_resolved() {
    assert_reads_as(
        "@g = external global { i8**, void (i32)*, i8 addrspace(3)* }",
        "{ ptr, ptr, ptr addrspace(3) }",
    );
    assert_reads_as("%word = type i16\n@g = external global [2 x %word]", "[2 x i16]");
}

#[test]
fn the_data_layout_gives_address_spaces_their_names_and_defaults() {
    let layout = "target datalayout = \"P1-A5-p7(far):32:32\"\n";
    assert_reads_as(&format!("{layout}declare void @f()"), "@f() addrspace(1)");
    assert_reads_as(&format!("{layout}declare void @f() addrspace(0)"), "@f() addrspace(0)");
    let named = format!("{layout}@g = external addrspace(\"far\") global ptr addrspace(\"A\")");
    assert_reads_as(&named, "addrspace(7) global ptr addrspace(5)");
}

#[test]
fn numbers_have_other_spellings() {
    for (written, usual) in [
        ("i8 255", "i8 -1"),
        ("i8 257", "i8 1"),
        ("i1 1", "i1 true"),
        ("i32 u0xFF", "i32 255"),
        ("i32 s0x0F", "i32 -1"),
        ("i32 zeroinitializer", "i32 0"),
        (
            "i200 u0x100000000000000000000000000000000",
            "i200 340282366920938463463374607431768211456",
        ),
        ("half -2.", "half 0xHC000"),
        ("bfloat +0.15e1", "bfloat 0xR3FC0"),
        ("double 0x3FF0000000000000", "double 1.000000e+00"),
        ("[2 x i8] [i8 104, i8 -1]", "[2 x i8] c\"h\\FF\""),
        ("<2 x i16> <i16 3, i16 3>", "<2 x i16> splat (i16 3)"),
        ("{ i8, ptr } { i8 0, ptr null }", "zeroinitializer"),
    ] {
        assert_reads_as(&format!("@g = global {written}"), &format!("{usual}\n"));
    }
}

#[test]
fn an_integer_of_thousands_of_digits_keeps_them_all() {
    let constant = format!("i40000 -{}", "1234567890".repeat(1000));
    assert_reads_as(&format!("@g = global {constant}"), &constant);
}

#[test]
fn older_attributes_become_the_newer_ones() {
    assert_reads_as("declare void @f(ptr nocapture readonly)", "(ptr readonly captures(none))");
    assert_reads_as("declare void @f() argmemonly readonly", "{ memory(argmem: read) }");
    assert_reads_as("declare void @f() #0\nattributes #0 = { align=8 readnone }", "#0 align 8\n");
    assert_reads_as("declare void @f() cold #1 #2\nattributes #1 = { hot }", "{ cold hot }");
}

#[test]
fn the_old_mark_of_an_index_in_range_is_dropped() {
    let written = "@g = global ptr getelementptr ({ ptr }, ptr @g, i32 1, inrange i32 0)";
    assert_reads_as(written, "ptr @g, i32 1, i32 0)");
}

#[test]
fn the_older_fields_of_a_subprogram_become_its_flags() {
    let written =
        "!n = !{!0}\n!0 = distinct !DISubprogram(isLocal: true, virtuality: DW_VIRTUALITY_virtual)";
    assert_reads_as(
        written,
        "spFlags: DISPFlagVirtual | DISPFlagLocalToUnit | DISPFlagDefinition)",
    );
}

#[test]
fn equal_nodes_are_one_in_whatever_order_they_are_written() {
    let written = "!n = !{!0, !1}\n!0 = !{!4000000000}\n!1 = !{!{!\"x\"}}\n!4000000000 = !{!\"x\"}";
    assert_eq!(reprint(written), "!n = !{!0, !0}\n\n!0 = !{!1}\n!1 = !{!\"x\"}\n");
    assert_reads_as("!n = !{!0}\n!0 = !{!0}", "!0 = distinct !{!0}");
}

#[test]
fn numbers_of_values_may_skip_or_be_left_out() {
    let written = function("%7 = add i32 %n, 1\nadd i32 %7, 2\n%4000000000 = add i32 %8, 3");
    assert_reads_as(&written, "%1 = add i32 %n, 1\n  %2 = add i32 %1, 2\n  %3 = add i32 %2, 3");
}

#[test]
fn an_intrinsic_needs_no_declaration_and_one_name_serves_its_overloads() {
    let written = function(
        "call i8 @llvm.ctpop(i8 1)\ncall i32 @llvm.ctpop(i32 %n)\ncall i8 @llvm.ctpop(i8 2)",
    );
    assert_reads_as(
        &written,
        "}\n\ndeclare i8 @llvm.ctpop(i8)\n\ndeclare i32 @llvm.ctpop.1(i32)\n",
    );
    assert_reads_as(&written, "call i8 @llvm.ctpop(i8 2)");
}

#[test]
fn debug_intrinsics_stay_calls() {
    let call =
        "call void @llvm.dbg.value(metadata i32 %later, metadata !0, metadata !DIExpression())";
    assert_reads_as(&(function(&format!("{call}\n%later = add i32 %n, 1")) + "!0 = !{}"), call);
}

#[test]
fn summaries_and_use_list_orders_are_passed_over() {
    let plain = "@g = global ptr @g\ndefine void @f(i8 %a) {\nadd i8 %a, %a\nret void\n";
    let ordered = "uselistorder i8 %a, { 1, 0 }\n}\nuselistorder ptr @g, { 1, 0 }
        ^0 = module: (path: \"a.o\", hash: (0, 0, 0, 0, 0))\n^1 = gv: (name: \"f\")\n^2 = flags: 8";
    assert_eq!(reprint(&format!("{plain}{ordered}")), reprint(&format!("{plain}}}")));
}
