//! What `mergefunc` merges, and what it leaves. `scripts/check/passes` has LLVM verify the results
//! of the same fixtures, and run those that have a `main`.

use irweigh_core::layout::Packed;
use irweigh_core::table::Dense;
use irweigh_core::{Input, Ir, Kind, Pass, Variant};

const ADDRESSES: &str = include_str!("addresses.ll");
const BODIES: &str = include_str!("bodies.ll");
const DEBUG_INFO: &str = include_str!("debug-info.ll");
const LINKAGE: &str = include_str!("linkage.ll");

#[derive(Debug, PartialEq)]
enum Left {
    Nothing,
    Alias,
    Thunk,
    Body,
}

struct Module(Box<Ir>);

impl Module {
    fn read(source: &str) -> Self {
        let mut ir: Box<Ir> = Box::<Ir<Variant<Packed, Dense>>>::default();
        Input::from_bytes("test.ll", source.into()).unwrap().read_into(&mut ir).unwrap();
        Self(ir)
    }

    fn merged(source: &str) -> Self {
        let mut module = Self::read(source);
        Pass::MergeFunc.run(&mut module.0).unwrap();
        module
    }

    fn left_of(&self, name: &str) -> Left {
        let ir = &self.0;
        match ir.find_global(Default::default(), name.as_bytes()) {
            None => Left::Nothing,
            Some(global) if ir.kind(global) == Kind::Alias => Left::Alias,
            Some(global)
                if ir.body(global).map(|id| ir.kind(id)).eq([Kind::Call, Kind::Return]) =>
            {
                Left::Thunk
            }
            Some(_) => Left::Body,
        }
    }

    fn text(&self) -> String {
        let mut text = Vec::new();
        self.0.print(&mut text).unwrap();
        String::from_utf8(text).unwrap()
    }

    fn definition(&self, name: &str) -> String {
        let text = self.text();
        let name = format!("@{name}(");
        let lines =
            text.lines().skip_while(|line| !(line.starts_with("define") && line.contains(&name)));
        let lines: Vec<_> = lines.take_while(|&line| line != "}").collect();
        assert!(!lines.is_empty(), "{name} is not defined in\n{text}");
        lines.join("\n")
    }

    /// The names, without their `_b`, of the second functions of all pairs.
    fn pairs(&self) -> Vec<String> {
        let names =
            self.0.all_globals(Kind::Function).map(|id| str::from_utf8(self.0.name(id)).unwrap());
        names.filter_map(|name| Some(name.strip_suffix("_b")?.to_owned())).collect()
    }
}

fn assert_only_same_pairs_merge(source: &str) {
    let mut expected = Module::read(source).pairs();
    expected.retain(|name| !name.starts_with("same_"));
    assert_eq!(Module::merged(source).pairs(), expected);
}

/// Whether two functions become one that differ in these operands of a `getelementptr`.
fn are_one_address(header: &str, a: &str, b: &str) -> bool {
    let define = |name, gep| {
        format!(
            "define internal ptr @{name}(ptr %p, i64 %i) {{\n%q = getelementptr {gep}\nret ptr %q\n}}\n"
        )
    };
    Module::merged(&format!("{header}\n{}{}", define("a", a), define("b", b))).left_of("b")
        == Left::Nothing
}

#[test]
fn addresses_are_equal_when_their_offsets_are() {
    assert_only_same_pairs_merge(ADDRESSES);
}

/// Two functions with one body, and with these words before and after their signatures.
fn twins(linkage: &str, [a, b]: [&str; 2]) -> Module {
    let define = |name, more| {
        format!(
            "define {linkage} i8 @{name}(ptr %p) {more} {{
              %raw = load b8, ptr %p
              %number = bitcast b8 %raw to i8
              ret i8 %number
            }}"
        )
    };
    Module::merged(&format!("{}{}!0 = !{{i64 1}} !1 = !{{i64 2}}", define("a", a), define("b", b)))
}

#[test]
fn the_attributes_of_llvm_23_are_respected() {
    for (linkage, attributes, left) in [
        ("internal", ["flatten nooutline"; 2], Left::Nothing),
        ("internal", ["noipa"; 2], Left::Body),
        ("internal", ["denormal_fpenv(dynamic)", "denormal_fpenv(ieee)"], Left::Body),
        ("internal", ["prefalign(16)", "prefalign(64)"], Left::Body),
        ("", ["prefalign(16)"; 2], Left::Thunk),
        ("", ["flatten"; 2], Left::Body),
        ("", ["nooutline"; 2], Left::Body),
    ] {
        assert_eq!(twins(linkage, attributes).left_of("b"), left, "{linkage} {attributes:?}");
    }
}

#[test]
fn a_guid_hinders_no_merge_and_stays_with_its_symbol() {
    let module = twins("", ["!guid !0", "!guid !1"]);
    assert_eq!(module.left_of("b"), Left::Thunk);
    assert!(module.definition("b").contains("!guid !1"));
}

#[test]
fn bodies_are_equal_when_they_do_the_same() {
    assert_only_same_pairs_merge(BODIES);
}

#[test]
fn an_address_keeps_only_the_flags_that_held_in_both_functions() {
    let module = Module::merged(ADDRESSES);
    assert!(module.definition("same_flags_kept_a").contains("getelementptr inbounds %Pair"));
    for name in ["same_flags_in_one_a", "same_flags_other_order_a", "same_flags_detour_a"] {
        assert!(!module.definition(name).contains("inbounds"), "{name}");
    }
}

#[test]
fn constants_name_the_function_that_stays() {
    let text = Module::merged(BODIES).text();
    let table = text.lines().find(|line| line.starts_with("@nested")).unwrap();
    assert_eq!(table.matches("@same_leaf_a").count(), 3, "{table}");
}

#[test]
fn offsets_follow_the_data_layout() {
    let field = "{ i8, i64 }, ptr %p, i64 0, i32 1";
    let byte = "i8, ptr %p, i64 4";
    assert!(are_one_address(r#"target datalayout = "e-i64:32""#, field, byte));
    assert!(!are_one_address(r#"target datalayout = "e-i64:64""#, field, byte));
    let narrow = r#"target datalayout = "p:64:64:64:16-p1:32:32""#;
    assert!(are_one_address(narrow, "i8, ptr %p, i64 65540", byte));
    assert!(are_one_address(narrow, "ptr addrspace(1), ptr %p, i64 1", byte));
    assert!(!are_one_address(narrow, "ptr, ptr %p, i64 1", byte));
}

#[test]
fn an_offset_that_the_module_leaves_open_equals_no_other() {
    let wide = "{ i8, i64 }, ptr %p, i64 0, i32 1";
    let wider = "{ i8, i128 }, ptr %p, i64 0, i32 1";
    assert!(!are_one_address("", wide, "i8, ptr %p, i64 4"));
    assert!(!are_one_address("", wide, "i8, ptr %p, i64 8"));
    assert!(!are_one_address(r#"target datalayout = "e-i64:64""#, wider, "i8, ptr %p, i64 8"));
    let pointers = "ptr, ptr %p, i64 %i";
    let numbers = "i64, ptr %p, i64 %i";
    assert!(are_one_address("", pointers, numbers));
    assert!(!are_one_address(r#"target triple = "i686-unknown-linux-gnu""#, pointers, numbers));
    assert!(!are_one_address("", "<vscale x 4 x i8>, ptr %p, i64 %i", "i32, ptr %p, i64 %i"));
}

#[test]
fn types_may_nest_deeper_than_a_stack() {
    let depth = 30_000;
    let mut types = String::from("%t0 = type { i32 }\n");
    types.extend((1..=depth).map(|at| format!("%t{at} = type {{ %t{} }}\n", at - 1)));
    assert!(are_one_address(
        &types,
        &format!("%t{depth}, ptr %p, i64 %i"),
        "float, ptr %p, i64 %i"
    ));
}

#[test]
fn promises_that_only_one_body_made_are_dropped() {
    let module = Module::merged(BODIES);
    assert_eq!(module.definition("same_type_aliasing_a").matches("!tbaa").count(), 1);
    let scopes = module.definition("same_scopes_a");
    assert!(!scopes.contains("!noalias") && !scopes.contains("!alias.scope"));
    assert!(!module.text().contains("norecurse"));
}

#[test]
fn a_function_leaves_behind_what_its_linkage_and_its_address_need() {
    let module = Module::merged(LINKAGE);
    for (name, left) in [
        ("called_b", Left::Nothing),
        ("compared_b", Left::Thunk),
        ("exported_b", Left::Thunk),
        ("exported_unnamed", Left::Alias),
        ("weak_a", Left::Thunk),
        ("weak_b", Left::Thunk),
        ("overridable", Left::Alias),
        ("strong", Left::Body),
        ("inline_b", Left::Nothing),
        ("grouped", Left::Thunk),
        ("unlisted", Left::Nothing),
        ("listed", Left::Body),
        ("elsewhere", Left::Body),
        ("variadic_b", Left::Body),
        ("by_value_b", Left::Thunk),
    ] {
        assert_eq!(module.left_of(name), left, "{name}");
    }
    assert!(module.definition("called_a").contains("align 32"));
    assert!(module.definition("by_value_b").contains("= call i32 @by_value_a(ptr byval(i32) %p)"));
}

#[test]
fn calls_go_round_a_thunk_unless_it_can_be_overridden() {
    let main = Module::merged(LINKAGE).definition("main");
    for bypassed in ["@exported_b(", "@grouped(", "@variadic_b("] {
        assert!(!main.contains(bypassed), "{bypassed}");
    }
    for overridable in ["@weak_a(", "@weak_b(", "@overridable("] {
        assert!(main.contains(overridable), "{overridable}");
    }
}

#[test]
fn a_shared_body_is_one_that_the_linker_cannot_swap() {
    let module = Module::merged(LINKAGE);
    for name in ["inline_a", "weak_a.merged"] {
        let definition = module.definition(name);
        assert!(
            definition.starts_with("define internal") && !definition.contains("comdat"),
            "{definition}"
        );
    }
}

#[test]
fn semantic_interposition_makes_exported_functions_overridable() {
    let flag = "!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"SemanticInterposition\", i32 1}\n";
    let module = Module::merged(&format!("{LINKAGE}{flag}"));
    assert!(module.definition("main").contains("@exported_b("));
    assert_eq!(module.left_of("exported_a"), Left::Thunk);
}

#[test]
fn aliases_are_made_for_elf_and_for_nothing_else() {
    let left_for = |triple| {
        Module::merged(&format!("target triple = \"{triple}\"\n{LINKAGE}"))
            .left_of("exported_unnamed")
    };
    for elf in [
        "x86_64-unknown-linux-gnu",
        "thumbv7em-none-eabihf",
        "aarch64-unknown-fuchsia",
        "riscv32",
        "x86_64-pc-solaris2.11",
        "i686-pc-windows-elf",
    ] {
        assert_eq!(left_for(elf), Left::Alias, "{elf}");
    }
    for other in [
        "arm64-apple-macosx14.0.0",
        "thumbv7m-apple-none-macho",
        "x86_64-pc-windows-msvc",
        "x86_64-w64-mingw32",
        "x86_64-unknown-uefi",
        "powerpc64-ibm-aix7.2",
        "wasm32-unknown-linux",
        "nvptx64-nvidia-cuda",
    ] {
        assert_eq!(left_for(other), Left::Thunk, "{other}");
    }
}

/// What is left of the second of two equal functions, each of which begins with `first_line`.
fn left_of_twin(linkage: &str, first_line: &str, rest: &str) -> Left {
    let body = format!(
        "(i8 %x) unnamed_addr {{ {first_line} %y = mul i8 %x, 3 %z = add i8 %y, 1 ret i8 %z }}"
    );
    Module::merged(&format!("define i8 @one{body} define {linkage} i8 @twin{body} {rest}"))
        .left_of("twin")
}

#[test]
fn metadata_that_names_a_function_never_comes_to_name_an_alias() {
    let profile = r#"!llvm.module.flags = !{!0}
        !0 = !{i32 5, !"CG Profile", !{!{ptr @one, ptr @twin, i64 9}}}"#;
    let callees = "define void @f(ptr %p) { call i8 %p(i8 0), !callees !{ptr @twin} ret void }";
    assert_eq!(left_of_twin("weak", "", ""), Left::Alias);
    assert_eq!(left_of_twin("weak", "", profile), Left::Thunk);
    assert_eq!(left_of_twin("weak", "", callees), Left::Thunk);
    // The metadata follows the calls to the function that stays.
    assert_eq!(left_of_twin("", "", profile), Left::Alias);
}

#[test]
fn a_function_that_assembly_text_names_stays() {
    for text in ["jmp twin", "call twin@PLT", "bl _twin", ".quad .Ltwin", r"mov $twin, \25eax"] {
        let inline = format!("define void @f() {{ call void asm \"{text}\", \"\"() ret void }}");
        assert_eq!(left_of_twin("internal", "", &inline), Left::Body, "{text}");
        assert_eq!(left_of_twin("private", "", &format!("module asm \"{text}\"")), Left::Body);
    }
    assert_eq!(left_of_twin("internal", "", "module asm \"jmp twins\""), Left::Nothing);
}

#[test]
fn a_function_that_is_asked_for_its_own_frame_stays() {
    for asks in [
        "call ptr @llvm.eh.dwarf.cfa(i32 0)",
        "call ptr @llvm.localaddress()",
        "call i64 @llvm.read_register.i64(metadata !{!\"sp\"})",
    ] {
        assert_eq!(left_of_twin("internal", asks, ""), Left::Body, "{asks}");
    }
    let filter =
        "define void @f(ptr %p) { call ptr @llvm.eh.recoverfp(ptr @twin, ptr %p) ret void }";
    assert_eq!(left_of_twin("internal", "", filter), Left::Body);
    assert_eq!(left_of_twin("internal", "call void @llvm.donothing()", ""), Left::Nothing);
}

#[test]
fn a_tuple_of_merged_functions_is_stored_again_only_once() {
    let mut source = String::from("@g = global i8 0, !all !0\n");
    for at in 0..2000 {
        source += &format!("define internal i32 @f{at}() {{ ret i32 {} }}\n", at / 2);
    }
    let list = |name: fn(i32) -> i32| {
        let all: Vec<_> = (0..2000).map(|at| format!("ptr @f{}", name(at))).collect();
        format!("!0 = !{{{}}}\n", all.join(", "))
    };
    source += &list(|at| at);
    let bytes = |module: &Module| {
        module.0.ledger().finish(|size| size).iter().map(|row| row.requested_bytes).sum::<u64>()
    };
    let merged = Module::merged(&source);
    assert!(merged.text().ends_with(&list(|at| at / 2 * 2)));
    assert!(bytes(&merged) < 4 * bytes(&Module::read(&source)));
}

#[test]
fn debug_info_stays_whole() {
    let module = Module::merged(DEBUG_INFO);
    assert_eq!(module.left_of("also_described"), Left::Thunk);
    for name in ["also_described", "caller"] {
        let definition = module.definition(name);
        assert!(definition.lines().take(2).all(|line| line.contains("!dbg")), "{definition}");
    }
    assert!(module.definition("moved.merged").contains("#dbg_value(i32 %x,"));
    assert!(!module.definition("moved").contains("!dbg"));
}

#[test]
fn a_second_run_changes_nothing() {
    for source in [ADDRESSES, BODIES, DEBUG_INFO, LINKAGE] {
        let once = Module::merged(source).text();
        assert_eq!(Module::merged(&once).text(), once);
    }
}

#[test]
fn the_modules_of_one_context_are_merged_apart() {
    let source = "define internal i8 @only() {\nret i8 1\n}";
    let mut module = Module::read(source);
    Input::from_bytes("second.ll", source.into()).unwrap().read_into(&mut module.0).unwrap();
    assert_eq!(Pass::MergeFunc.run(&mut module.0).unwrap().changes(), 0);
}

#[test]
fn the_report_tells_the_share_of_the_offset_comparison_apart() {
    let mut module = Module::read(ADDRESSES);
    let mut control = Module::read(ADDRESSES);
    let report = Pass::MergeFunc.run_weighed(&mut module.0, Some(&mut control.0)).unwrap();
    // Of the ten equal pairs, one has the same types and indices.
    assert_eq!(report.changes(), 10);
    let text = report.to_string();
    let row = text.lines().find_map(|line| line.trim().strip_prefix("functions defined")).unwrap();
    assert!(row.split_whitespace().eq(["33", "23", "10", "9"]), "{text}");
}
