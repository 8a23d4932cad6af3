//! Which calls `devirt` makes direct, and which it keeps. `scripts/check/devirt` has LLVM verify
//! the results of the same fixtures, and runs whole programs.

use std::fmt::Write;

use irweigh_core::layout::Packed;
use irweigh_core::table::Dense;
use irweigh_core::{Input, Ir, Kind, Pass, PassReport, ValueId, Variant};

const PRELUDE: &str = include_str!("prelude.ll");
const CALL: &str = "%table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %legs = call i32 %method()
  ret i32 %legs";

fn read(modules: &[&str]) -> Box<Ir> {
    let mut ir: Box<Ir> = Box::<Ir<Variant<Packed, Dense>>>::default();
    for module in modules {
        let source = format!("{PRELUDE}{module}").into_bytes();
        Input::from_bytes("test.ll", source).unwrap().read_into(&mut ir).unwrap();
    }
    ir
}

fn devirtualized(module: &str) -> (Box<Ir>, PassReport) {
    let mut ir = read(&[module]);
    let report = Pass::Devirt.run(&mut ir).unwrap();
    (ir, report)
}

/// The name of each callee in a function; empty for an indirect call.
fn callees(ir: &Ir, function: ValueId) -> Vec<&str> {
    let callees = ir.body(function).filter_map(|id| ir.call_site(id)).map(|call| call.callee);
    let name = |id| match ir.kind(id) {
        Kind::Function => ir.name(id),
        Kind::Alias | Kind::InlineAsm => b"other".as_slice(),
        _ => b"",
    };
    callees.map(|id| str::from_utf8(name(id)).unwrap()).collect()
}

fn function(ir: &Ir, name: &str) -> ValueId {
    ir.find_global(Default::default(), name.as_bytes()).unwrap_or_else(|| panic!("no {name}"))
}

fn last_callee<'a>(ir: &'a Ir, name: &str) -> &'a str {
    callees(ir, function(ir, name)).last().unwrap()
}

/// Checks every function against its name. Where it is one of the prelude's, the target is `two`.
fn assert_as_named(module: &str) {
    let (ir, report) = devirtualized(module);
    assert!(report.changes() > 0);
    for function in ir.all_globals(Kind::Function) {
        let name = str::from_utf8(ir.name(function)).unwrap();
        let callees = callees(&ir, function);
        if name.starts_with("direct_") {
            assert!(!callees.contains(&"") && !callees.contains(&"four"), "{name}: {callees:?}");
        } else if name.starts_with("keep_") {
            assert!(callees.contains(&""), "{name}: {callees:?}");
        }
    }
}

#[test]
fn a_vtable_pointer_is_followed_until_something_may_overwrite_it() {
    assert_as_named(include_str!("memory.ll"));
}

#[test]
fn a_call_is_believed_as_far_as_its_linkage_and_attributes_allow() {
    assert_as_named(include_str!("calls.ll"));
}

#[test]
fn a_promise_counts_only_where_it_holds() {
    assert_as_named(include_str!("promises.ll"));
}

#[test]
fn only_a_fixed_table_and_a_fitting_target_make_a_call_direct() {
    assert_as_named(include_str!("tables.ll"));
}

#[test]
fn a_handler_of_faults_is_reached_from_any_point_of_any_call() {
    assert_as_named(include_str!("faults.ll"));
}

#[test]
fn every_handler_catches_faults_if_the_module_says_so() {
    let flag = "!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"eh-asynch\", i32 1}";
    let (ir, _) = devirtualized(&format!("{}{flag}", include_str!("faults.ll")));
    assert_eq!(last_callee(&ir, "direct_cxx_handler"), "");
}

#[test]
fn a_body_that_synchronises_is_believed_over_its_attributes() {
    assert_as_named(include_str!("threads.ll"));
}

#[test]
fn what_assembly_text_names_may_be_called_and_changed_there() {
    assert_as_named(include_str!("assembly.ll"));
}

#[test]
fn a_body_that_the_linker_may_replace_is_believed_only_where_its_call_can_be_bound() {
    assert_as_named(include_str!("linking.ll"));
}

#[test]
fn every_believed_call_is_bound_to_a_body_that_the_linker_cannot_replace() {
    let (ir, _) = devirtualized(include_str!("linking.ll"));
    for (caller, expected) in [
        ("direct_linkonce", "pick.copy"),
        ("direct_weak", "pick_weak.copy"),
        ("direct_available", "pick_available.copy"),
        ("direct_member_of_comdat", "pick_in_comdat.copy"),
        ("direct_alias", "pick_weak.copy"),
        ("direct_replaceable_alias", "pick_for_alias"),
        ("forward_exactly", "forward.copy"),
        ("forward.copy", "pick.copy"),
        ("pick_recursively.copy", "pick_recursively.copy"),
        ("direct_through_a_pointer", "pick.copy"),
        ("direct_not_written", "write_nothing.copy"),
        ("direct_not_captured", "capture_nothing.copy"),
        ("direct_not_thrown", "throw_nothing.copy"),
        ("direct_not_returned", "never_return.copy"),
        ("direct_in_a_loop", "pick.copy"),
        ("direct_telling", "pick.copy"),
        ("direct_never_telling", "is_first.copy"),
    ] {
        let callees = callees(&ir, function(&ir, caller));
        assert!(callees.contains(&expected), "{caller}: {callees:?}");
        let callee = function(&ir, expected);
        assert!(ir.shape(callee).binding.linkage.is_local() && !ir.has_comdat(callee));
    }
}

#[test]
fn a_function_is_copied_only_if_a_direct_call_may_rest_on_it() {
    let copies = |start: &str, end: &str| {
        let (ir, _) = devirtualized(&format!(
            "define linkonce_odr void @construct(ptr %object) {{
              store ptr @birds, ptr %object
              ret void
            }}
            define i32 @f(ptr %object, ptr %other) {{
              {start}
              {}
            }}",
            CALL.replace("ret ", &format!("{end}\nret "))
        ));
        ir.all_globals(Kind::Function).filter(|&id| ir.name(id).ends_with(b".copy")).count()
    };
    let construct = "call void @construct(ptr %object)";
    let store = "store ptr @cats, ptr %object";
    assert_eq!(copies(construct, ""), 1);
    assert_eq!(copies("call void @construct(ptr %other)", ""), 0);
    assert_eq!(copies(&format!("{construct} {store}"), ""), 0);
    assert_eq!(copies(store, construct), 0);
}

#[test]
fn a_copy_retains_its_own_variables_and_not_the_local_types_of_its_original() {
    let module =
        include_str!("linking.ll").replace("retainedNodes: !{!4}", "retainedNodes: !{!4, !7}");
    let local_type = "!7 = !DICompositeType(tag: DW_TAG_class_type, scope: !3)";
    let mut text = Vec::new();
    devirtualized(&format!("{module}{local_type}")).0.print(&mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    let length_of_list = |rest: &str| {
        let definition = format!("\n{} = ", &rest[..rest.find(')').unwrap()]);
        text.split_once(&definition).unwrap().1.lines().next().unwrap().split(',').count()
    };
    let lengths: Vec<_> = text.split("retainedNodes: ").skip(1).map(length_of_list).collect();
    assert_eq!(lengths, [2, 1]);
}

#[test]
fn a_copy_takes_a_name_that_is_free() {
    let (ir, report) = devirtualized(&format!(
        "declare void @construct.copy()
        define linkonce_odr void @construct(ptr %object) {{ store ptr @cats, ptr %object ret void }}
        define i32 @f(ptr %object) {{ call void @construct(ptr %object) {CALL} }}"
    ));
    assert_eq!(callees(&ir, function(&ir, "f")), ["construct.copy.1", "four"]);
    assert!(report.to_string().ends_with("that the linker may replace: 1"), "{report}");
}

#[test]
fn nothing_is_learned_across_the_border_of_a_noipa_function() {
    let module = |attribute| {
        format!(
            "define internal ptr @choose() {attribute} {{ ret ptr @two }}
            define internal i32 @apply(ptr %method) {attribute} {{
              %legs = call i32 %method()
              ret i32 %legs
            }}
            define internal i32 @within() {attribute} {{
              %object = alloca ptr
              store ptr @birds, ptr %object
              {CALL}
            }}
            define i32 @caller() {{
              call i32 @within()
              call i32 @apply(ptr @two)
              %method = call ptr @choose()
              %legs = call i32 %method()
              ret i32 %legs
            }}"
        )
    };
    for (attribute, across) in [("noinline", "two"), ("noipa", "")] {
        let (ir, _) = devirtualized(&module(attribute));
        let callees = ["caller", "apply", "within"].map(|name| last_callee(&ir, name));
        assert_eq!(callees, [across, across, "two"]);
    }
}

#[test]
fn bytes_carry_a_pointer_and_overwrite_one() {
    let copy = |ty| {
        format!(
            "%source = alloca [2 x ptr]
            %object = alloca [2 x ptr]
            store ptr @birds, ptr %source
            store ptr @cats, ptr %object
            %raw = load {ty}, ptr %source
            store {ty} %raw, ptr %object"
        )
    };
    let escape = "%object = alloca ptr
        store ptr @birds, ptr %object
        %raw = bitcast ptr %object to b64
        store b64 %raw, ptr @shared
        call void @unseen()";
    for (start, callee) in
        [(&*copy("b64"), "two"), (&copy("b32"), ""), (&copy("b128"), ""), (escape, "")]
    {
        let (ir, _) = devirtualized(&format!("define i32 @f() {{ {start}\n{CALL} }}"));
        assert_eq!(last_callee(&ir, "f"), callee, "{start}");
    }
}

#[test]
fn a_function_past_the_limit_on_memory_is_given_up_and_the_next_is_not() {
    // Every edge knows of 256 cells, and within a loop every edge must be kept.
    let long_function = |end: &str| {
        let mut module = "define i32 @long(i1 %again) {\n%object = alloca ptr\n".to_owned();
        module += "store ptr @birds, ptr %object\n";
        (0..255).for_each(|at| {
            writeln!(module, "%cell{at} = alloca i8 store i8 1, ptr %cell{at}").unwrap();
        });
        (0..20_000).for_each(|at| writeln!(module, "br label %b{at} b{at}:").unwrap());
        let short =
            format!("define i32 @short(ptr %object) {{ store ptr @cats, ptr %object {CALL} }}");
        devirtualized(&format!("{module} {end} end: {CALL} }} {short}"))
    };
    assert_eq!(last_callee(&long_function("br label %end").0, "long"), "two");
    let (ir, report) = long_function("br i1 %again, label %b0, label %end");
    assert_eq!([last_callee(&ir, "long"), last_callee(&ir, "short")], ["", "four"]);
    assert!(report.to_string().contains("1 kept: the function was given up"), "{report}");
}

#[test]
fn the_loads_that_found_the_target_are_erased() {
    let (ir, _) = devirtualized(&format!(
        "define i32 @f(ptr %object) {{ store ptr @cats, ptr %object {CALL} }}"
    ));
    let kinds: Vec<_> = ir.body(function(&ir, "f")).map(|id| ir.kind(id)).collect();
    assert_eq!(kinds, [Kind::Store, Kind::Call, Kind::Return]);
    assert_eq!(last_callee(&ir, "f"), "four");
}

#[test]
fn the_report_counts_the_reasons() {
    let (_, report) = devirtualized(&format!(
        "define i32 @a(ptr %object) {{ {CALL} }}
         define i32 @b(ptr %object) {{ {CALL} }}
         define i32 @c(ptr %object) {{ store ptr @cats, ptr %object {CALL} }}
         define internal i32 @d(ptr %object) {{ {CALL} }}"
    ));
    let expected = "devirt: made 1 of 4 indirect calls direct
  2 kept: the pointer comes from an argument that could be anything
  1 kept: the call is never reached";
    assert_eq!(report.to_string(), expected);
}

#[test]
fn one_module_tells_nothing_of_another() {
    let caller = format!(
        "declare void @construct(ptr)
         define i32 @f(ptr %object) {{ call void @construct(ptr %object) {CALL} }}"
    );
    let constructor =
        "define void @construct(ptr %object) { store ptr @cats, ptr %object ret void }";
    let both = caller.replace("declare void @construct(ptr)", constructor);
    let mut ir = read(&[&caller, &both]);
    assert_eq!(Pass::Devirt.run(&mut ir).unwrap().changes(), 1);
    assert_eq!(last_callee(&ir, "f"), "");
}

#[test]
fn an_exported_constructor_is_not_believed_under_semantic_interposition() {
    let module = format!(
        "define void @construct(ptr %object) {{ store ptr @birds, ptr %object ret void }}
         define i32 @f(ptr %object) {{ call void @construct(ptr %object) {CALL} }}"
    );
    let flag = "!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"SemanticInterposition\", i32 1}";
    assert_eq!(last_callee(&devirtualized(&module).0, "f"), "two");
    assert_eq!(last_callee(&devirtualized(&format!("{module}\n{flag}")).0, "f"), "");
}

/// `depth` functions that each call the next `width` times; the last one overwrites the object.
fn call_tree(depth: usize, width: usize) -> String {
    let mut module = String::new();
    for level in 0..depth {
        writeln!(module, "define internal void @f{level}(ptr %object, i64 %path) {{").unwrap();
        writeln!(module, "%shifted = mul i64 %path, {width}").unwrap();
        for branch in 0..width {
            let next = level + 1;
            writeln!(module, "%path{branch} = add i64 %shifted, {branch}").unwrap();
            writeln!(module, "call void @f{next}(ptr %object, i64 %path{branch})").unwrap();
        }
        module += "ret void }\n";
    }
    module
        + &format!(
            "define internal void @f{depth}(ptr %object, i64 %path) {{ store ptr @cats, ptr %object ret void }}
             define i32 @top() {{
               %object = alloca ptr
               store ptr @birds, ptr %object
               call void @f0(ptr %object, i64 0)
               {CALL}
             }}"
        )
}

#[test]
fn a_chain_of_calls_that_is_too_long_to_follow_is_left_alone() {
    assert_eq!(last_callee(&devirtualized(&call_tree(10, 1)).0, "top"), "four");
    assert_eq!(last_callee(&devirtualized(&call_tree(5000, 1)).0, "top"), "");
}

#[test]
fn more_paths_through_calls_than_can_be_counted_are_followed_in_less_detail() {
    assert_eq!(last_callee(&devirtualized(&call_tree(30, 4)).0, "top"), "four");
}

#[test]
fn a_pointer_that_no_longer_fits_among_the_known_cells_is_not_forgotten() {
    let mut module =
        "define i32 @f() { %all = alloca [999 x ptr] %object = alloca ptr\n".to_owned();
    module += "store ptr @birds, ptr %object\n";
    for index in 0..999 {
        let stored = if index == 900 { "%object" } else { "@two" };
        writeln!(module, "%at{index} = getelementptr ptr, ptr %all, i64 {index}").unwrap();
        writeln!(module, "store ptr {stored}, ptr %at{index}").unwrap();
    }
    write!(module, "%same = load ptr, ptr %at900 store ptr @cats, ptr %same {CALL} }}").unwrap();
    assert_ne!(last_callee(&devirtualized(&module).0, "f"), "two");
}
