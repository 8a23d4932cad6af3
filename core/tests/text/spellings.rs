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

/// The right-hand sides are the bits that LLVM 23 gives.
#[test]
fn a_floating_point_literal_is_rounded_to_its_format() {
    for (written, usual) in [
        ("float 0.1", "float 0x3FB99999A0000000"),
        // By way of a `double` this would be a tie, and round down.
        ("float 1.00000005960464477539062500001", "float 0x3FF0000020000000"),
        ("float 1.0e-45", "float 0x36A0000000000000"),
        ("half 0.1", "half 0xH2E66"),
        ("bfloat 0.1", "bfloat 0xR3DCD"),
        ("x86_fp80 0.1", "x86_fp80 0xK3FFBCCCCCCCCCCCCCCCD"),
        ("fp128 0.1", "fp128 0xL999999999999999A3FFB999999999999"),
        ("ppc_fp128 0.1", "ppc_fp128 0xM3FB999999999999ABC5999999999999A"),
        ("ppc_fp128 -snan(0x12)", "ppc_fp128 0xMFFF80000000000000000000000000000"),
        ("ppc_fp128 0x1.fffffffffffff7ffffffffffff8p1023", "0xM7FEFFFFFFFFFFFFF7C8FFFFFFFFFFFFE"),
        ("double -0x1.8p+3", "double -1.200000e+01"),
        ("float f0x3F800000", "float 1.000000e+00"),
        ("half -inf", "half 0xHFC00"),
        ("double +qnan", "double 0x7FF8000000000000"),
        ("half -nan(0x1)", "half 0xHFE01"),
        ("x86_fp80 +snan(0x12)", "x86_fp80 0xK7FFF8000000000000012"),
        ("[2 x half] [half +inf, half f0x0001]", "[half 0xH7C00, half 0xH0001]"),
    ] {
        assert_reads_as(&format!("@g = global {written}"), &format!("{usual}\n"));
    }
}

#[test]
fn a_decimal_past_the_range_of_a_double_means_what_it_does_in_llvm_22() {
    assert_reads_as("@g = global double 1.0e400", "double 0x7FF0000000000000");
    assert_reads_as("@g = global float 1.0e-400", "float 0.000000e+00");
}

#[test]
fn lines_of_assembly_with_equal_properties_are_one_fragment() {
    let written = r#"module asm "a" "b" module asm(target_cpu: "") "c"
        module asm(target_cpu: "x") "d" module asm(target_cpu: "x") "e""#;
    let plain = "module asm \"a\"\nmodule asm \"b\"\nmodule asm \"c\"\n";
    let with_cpu = "module asm(target_cpu: \"x\")\n    \"d\"\n    \"e\"\n";
    assert_eq!(reprint(written), [plain, with_cpu].concat());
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
