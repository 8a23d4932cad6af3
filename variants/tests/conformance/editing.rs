//! The edits and the misuses that the random test does not reach.

use irweigh_core::{Kind, Linkage, ModuleId, Position, TypeId, Use};

use crate::{assert_is, assert_refused, global, local, on_each, print};

const BRANCHES: &str = r#"
    @slot = global ptr blockaddress(@f, %third)
    declare void @g()
    define i32 @f(i32 %x, ptr %p) personality ptr @g {
    first:
      %sum = add i32 %x, 1
      %field = getelementptr { i8, i32 }, ptr %p, i32 0, i32 1
      switch i32 %sum, label %second [ i32 1, label %third  i32 2, label %fourth ]
    second:
      invoke void @g() [ "deopt"(i32 %x) ] to label %third unwind label %pad
    third:
      indirectbr ptr blockaddress(@f, %third), [label %third, label %fourth]
    fourth:
      callbr void asm "", "!i"() to label %last [label %third]
    pad:
      %caught = landingpad i32 cleanup
      resume i32 %caught
    last:
      ret i32 %sum
    }"#;

#[test]
fn each_terminator_names_its_successors_in_order() {
    on_each(BRANCHES, |ir| {
        let successors = |block| {
            let terminator = ir.terminator(block).unwrap();
            assert_eq!(ir.successor(terminator, ir.successor_count(terminator)), None);
            ir.successors(terminator)
                .map(|to| String::from_utf8_lossy(ir.name(to)))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let all: Vec<_> = ir.blocks(global(ir, "f")).map(successors).collect();
        assert_eq!(all, ["second third fourth", "third pad", "third fourth", "last third", "", ""]);
        let switch = ir.terminator(local(ir, "first")).unwrap();
        ir.set_successor(switch, 2, local(ir, "last")).unwrap();
        assert_is(ir, &BRANCHES.replace("i32 2, label %fourth", "i32 2, label %last"));
    });
}

#[test]
fn misuse_is_an_error_that_changes_nothing() {
    on_each(BRANCHES, |ir| {
        let [x, p, sum, field, first, third] =
            ["x", "p", "sum", "field", "first", "third"].map(|name| local(ir, name));
        let [f, g, slot] = ["f", "g", "slot"].map(|name| global(ir, name));
        let switch = ir.terminator(first).unwrap();
        let one = ir.integer(TypeId::I32, 1).unwrap();
        let address = ir.initializer(slot).unwrap();
        assert_refused(ir, "still in use", |ir| ir.erase(sum));
        assert_refused(ir, "still in use", |ir| ir.erase(third));
        assert_refused(ir, "still in use", |ir| ir.erase(first));
        assert_refused(ir, "still in use", |ir| ir.erase_global(g));
        assert_refused(ir, "still in use", |ir| ir.erase_global(f));
        assert_refused(ir, "only an instruction or a block", |ir| ir.erase(x));
        assert_refused(ir, "another type", |ir| ir.replace_all_uses_with(sum, p));
        assert_refused(ir, "by a constant", |ir| ir.replace_all_uses_with(g, p));
        assert_refused(ir, "of its kind", |ir| ir.replace_all_uses_with(f, slot));
        assert_refused(ir, "no list", |ir| ir.replace_all_uses_with(one, x));
        assert_refused(ir, "no list", |ir| ir.destroy_constant(one));
        assert_refused(ir, "another type", |ir| ir.set_operand(Use { user: sum, index: 0 }, p));
        assert_refused(ir, "no such operand", |ir| ir.set_operand(Use { user: sum, index: 2 }, x));
        assert_refused(ir, "i32 constant", |ir| ir.set_operand(Use { user: field, index: 2 }, x));
        assert_refused(ir, "twice", |ir| ir.set_operand(Use { user: switch, index: 4 }, one));
        assert_refused(ir, "cannot be changed", |ir| {
            ir.set_operand(Use { user: address, index: 0 }, g)
        });
        assert_refused(ir, "no such successor", |ir| ir.set_successor(switch, 3, third));
        assert_refused(ir, "already has a position", |ir| ir.insert(sum, Position::End(third)));
        assert_refused(ir, "into a block", |ir| ir.move_to(sum, Position::End(f)));
        assert_refused(ir, "already named", |ir| ir.set_name(f, b"g"));
        assert_refused(ir, "already named", |ir| ir.clone_function(f, b"g"));
        ir.erase(field).unwrap();
        assert_refused(ir, "erased", |ir| ir.erase(field));
        assert_refused(ir, "erased", |ir| ir.replace_all_uses_with(p, field));
    });
}

#[test]
fn a_phi_can_gain_and_lose_entries() {
    let text = "define void @f(i8 %x) {
        a: br label %b
        b: %phi = phi i8 [ %x, %a ]
           %use = add i8 %phi, 1
           br label %b
        }";
    on_each(text, |ir| {
        let [x, a, b, phi, used] = ["x", "a", "b", "phi", "use"].map(|name| local(ir, name));
        ir.set_operands(phi, &[x, a, used, b]).unwrap();
        assert_is(ir, &text.replace("%a ]", "%a ], [ %use, %b ]"));
        assert_refused(ir, "number of operands", |ir| ir.set_operands(phi, &[x]));
        ir.set_operands(phi, &[x, a]).unwrap();
        assert_is(ir, text);
    });
}

#[test]
fn a_removed_global_frees_its_name_and_can_come_back() {
    on_each("@a = global i8 1\n@b = global i8 2\n@c = global i8 3", |ir| {
        let module = ModuleId::default();
        let a = global(ir, "a");
        let c = global(ir, "c");
        ir.remove_global(c).unwrap();
        assert_eq!((ir.find_global(module, b"c"), ir.module_of(c)), (None, None));
        ir.set_name(a, b"c").unwrap();
        assert_refused(ir, "already named", |ir| ir.insert_global(module, c, None));
        ir.set_name(c, b"d").unwrap();
        ir.insert_global(module, c, Some(a)).unwrap();
        assert_is(ir, "@d = global i8 3\n@c = global i8 1\n@b = global i8 2");
    });
}

#[test]
fn copied_attributes_leave_name_linkage_and_content_alone() {
    let extras = r#"unnamed_addr nounwind section "hot" align 16 gc "shadow" personality ptr null"#;
    let module = |to: &str, variable: &str| {
        format!(
            "@v = internal {variable}
             define hidden fastcc void @from(ptr nonnull %0) {extras} {{ unreachable }}
             define weak {to} {{ ret void }}"
        )
    };
    on_each(&module("void @to(ptr %0)", "constant i8 1"), |ir| {
        let from = global(ir, "from");
        ir.copy_attributes(from, global(ir, "to")).unwrap();
        ir.copy_attributes(from, global(ir, "v")).unwrap();
        let to = format!("hidden fastcc void @to(ptr nonnull %0) {extras}");
        assert_is(ir, &module(&to, r#"unnamed_addr constant i8 1, section "hot", align 16"#));
    });
}

#[test]
fn the_address_of_a_block_outlives_a_deleted_body_as_a_number() {
    on_each(BRANCHES, |ir| {
        let f = global(ir, "f");
        ir.delete_body(f).unwrap();
        ir.set_linkage(f, Linkage::ExternWeak).unwrap();
        assert_is(
            ir,
            "@slot = global ptr inttoptr (i32 1 to ptr)\ndeclare void @g()
             declare extern_weak i32 @f(i32 %x, ptr %p)",
        );
        assert_eq!(ir.counts().instructions, 0);
    });
}

#[test]
fn a_cloned_function_takes_the_addresses_of_its_own_blocks() {
    on_each(BRANCHES, |ir| {
        ir.clone_function(global(ir, "f"), b"copy").unwrap();
        let copy = BRANCHES[BRANCHES.find("define").unwrap()..].replace("@f", "@copy");
        assert_is(ir, &format!("{BRANCHES}\n{copy}"));
    });
}

const DEBUG: &str = r#"
    declare void @note(metadata)
    define i32 @f(i32 %x, i32 %y) !dbg !1 {
    entry:
      call void @note(metadata i32 %x)
      call void @note(metadata i32 %y)
        #dbg_value(i32 %x, !2, !DIExpression(), !3)
      ret i32 %x, !dbg !3
    }
    !0 = !DIBasicType(name: "int")
    !1 = distinct !DISubprogram(name: "f", retainedNodes: !{!2})
    !2 = !DILocalVariable(name: "x", scope: !1, type: !0)
    !3 = !DILocation(line: 4, scope: !1)"#;

#[test]
fn a_cloned_function_has_its_own_scopes_and_shares_its_types() {
    on_each(DEBUG, |ir| {
        ir.clone_function(global(ir, "f"), b"copy").unwrap();
        let own =
            DEBUG[DEBUG.find("define").unwrap()..].replace("!0 = !DIBasicType(name: \"int\")", "");
        let copy = own
            .replace("@f", "@copy")
            .replace("!1", "!11")
            .replace("!2", "!12")
            .replace("!3", "!13");
        assert_is(ir, &format!("{DEBUG}\n{copy}"));
    });
}

#[test]
fn metadata_used_as_a_value_merges_when_its_values_do() {
    on_each(DEBUG, |ir| {
        ir.replace_all_uses_with(local(ir, "x"), local(ir, "y")).unwrap();
        assert_is(
            ir,
            &DEBUG.replace("i32 %x", "i32 %y").replace("(i32 %y, i32 %y)", "(i32 %x, i32 %y)"),
        );
        assert_eq!(ir.values().filter(|&value| ir.kind(value) == Kind::MetadataValue).count(), 1);
    });
}

#[test]
fn a_long_list_of_arguments_follows_each_replacement_and_erasure() {
    let module = |values: std::ops::Range<usize>, arguments: &[String]| {
        let body: String = values.map(|at| format!("%v{at} = add i32 %x, {at}\n")).collect();
        format!(
            "declare void @take(metadata)
            define void @f(i32 %x) {{
              {body}
              call void @take(metadata !DIArgList(i32 {}))
              ret void
            }}",
            arguments.join(", i32 ")
        )
    };
    let before: Vec<_> = (0..100).map(|at| format!("%v{at}")).collect();
    let mut after = before.clone();
    after[..40].fill("%v99".to_owned());
    after[40..80].fill("poison".to_owned());
    on_each(&module(0..100, &before), |ir| {
        for at in 0..80 {
            let value = local(ir, &format!("v{at}"));
            if at < 40 {
                ir.replace_all_uses_with(value, local(ir, "v99")).unwrap();
            }
            ir.erase(value).unwrap();
        }
        assert_is(ir, &module(80..100, &after));
    });
}

#[test]
fn debug_records_wait_at_the_end_of_a_block_for_its_next_terminator() {
    on_each(DEBUG, |ir| {
        let entry = local(ir, "entry");
        let before = print(ir);
        let old = ir.terminator(entry).unwrap();
        let new = ir.clone_instruction(old).unwrap();
        ir.erase(old).unwrap();
        ir.insert(new, Position::End(entry)).unwrap();
        assert_eq!(print(ir), before);
        ir.erase_global(global(ir, "f")).unwrap();
        assert_eq!(ir.counts().debug_records, 0);
    });
}
