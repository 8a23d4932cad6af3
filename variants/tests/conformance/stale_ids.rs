//! Every layout treats the id of an erased value alike.

use std::panic::{AssertUnwindSafe, catch_unwind};

use irweigh_core::{Ir, Kind, Position, Use, ValueId};

use crate::{assert_refused, global, local, on_each};

const MODULE: &str = "
    @g = global i8 0
    define i8 @f(i8 %x) {
      %a = add i8 %x, 1
      %b = add i8 %x, 2
      ret i8 %b
    }";

/// Erases an instruction and a global.
fn stale_ids(ir: &mut Ir) -> [ValueId; 2] {
    let instruction = local(ir, "a");
    let variable = global(ir, "g");
    ir.erase(instruction).unwrap();
    ir.erase_global(variable).unwrap();
    [instruction, variable]
}

#[test]
fn an_erased_value_is_not_there_and_has_no_uses() {
    on_each(MODULE, |ir| {
        for id in stale_ids(ir) {
            assert!(!ir.contains(id));
            assert!(!ir.is_used(id));
            assert_eq!(ir.uses(id).count(), 0);
        }
    });
}

#[test]
fn any_other_read_of_an_erased_value_panics() {
    macro_rules! reads {
        ($($method:ident($($argument:expr),*))*) => {
            [$((
                stringify!($method),
                (|ir, id| _ = ir.$method(id $(, $argument)*)) as fn(&Ir, ValueId),
            )),*]
        };
    }
    let reads = reads! {
        kind() opcode() type_of() shape() name() operand_count() operand(0) operands()
        parent() function_of() next() previous() arguments() blocks() instructions() body()
        last_instruction() terminator() successor_count() successor(0) successors() call_site()
        location() attachments() attachment(b"dbg") metadata_of() integer_value() data_of()
        module_of() initializer() is_declaration() has_comdat()
    };
    on_each(MODULE, |ir| {
        for id in stale_ids(ir) {
            for (name, read) in reads {
                assert!(catch_unwind(AssertUnwindSafe(|| read(ir, id))).is_err(), "{name}");
            }
        }
    });
}

#[test]
fn an_edit_of_an_erased_value_is_refused() {
    on_each(MODULE, |ir| {
        let live = local(ir, "b");
        for id in stale_ids(ir) {
            let cause = "erased";
            assert_refused(ir, cause, |ir| ir.erase(id));
            assert_refused(ir, cause, |ir| ir.erase_global(id));
            assert_refused(ir, cause, |ir| ir.remove(id));
            assert_refused(ir, cause, |ir| ir.move_to(id, Position::Before(live)));
            assert_refused(ir, cause, |ir| ir.move_to(live, Position::Before(id)));
            assert_refused(ir, cause, |ir| ir.clone_instruction(id));
            assert_refused(ir, cause, |ir| ir.set_name(id, b"name"));
            assert_refused(ir, cause, |ir| ir.replace_all_uses_with(id, live));
            assert_refused(ir, cause, |ir| ir.replace_all_uses_with(live, id));
            assert_refused(ir, cause, |ir| ir.set_operand(Use { user: id, index: 0 }, live));
            assert_refused(ir, cause, |ir| ir.set_operand(Use { user: live, index: 0 }, id));
        }
    });
}

#[test]
fn the_next_value_takes_the_id_of_the_last_one_erased() {
    on_each(MODULE, |ir| {
        let erased = local(ir, "a");
        ir.erase(erased).unwrap();
        let block = ir.create_block().unwrap();
        assert_eq!((block, ir.kind(erased)), (erased, Kind::Block));
        ir.erase(erased).unwrap();
        assert!(!ir.contains(block));
    });
}
