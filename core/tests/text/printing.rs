use std::io::{self, Write};

use irweigh_core::Kind;

use crate::{fixtures, function, print, read, reprint};

#[test]
fn every_fixture_prints_exactly_as_it_is_written() {
    for fixture in fixtures() {
        let printed = reprint(&fixture);
        fixture
            .lines()
            .zip(printed.lines())
            .for_each(|(written, printed)| assert_eq!(printed, written));
        assert_eq!(printed.len(), fixture.len());
    }
}

#[test]
fn the_digest_ignores_numbers_order_and_unreferenced_nodes() {
    let one = "%4 = type { i8 }\n%9 = type { %4 }\n%b = type {}\n%a = type {}
        @3 = external global %9, !k !7 #5\nattributes #5 = { \"x\" }\n!7 = !{!2}\n!2 = !{}\n!8 = !{i32 77}";
    let other =
        "!1 = !{}\n!0 = !{!1}\n%a = type {}\n%0 = type { %1 }\n%b = type {}\n%1 = type { i8 }
        @0 = external global %0, !k !0 \"x\"";
    assert_eq!(read(one).unwrap().digest(), read(other).unwrap().digest());
}

#[test]
fn the_digest_sees_one_flag() {
    let digest = |body| read(&function(body)).unwrap().digest();
    assert_ne!(digest("%x = add i32 %n, 1"), digest("%x = add nsw i32 %n, 1"));
}

#[test]
fn locals_that_an_edit_gave_one_name_are_printed_apart() {
    let mut ir = read(&function("%a = add i32 %n, 1\n%n.1 = add i32 %a, %n")).unwrap();
    let first = ir.body(ir.all_globals(Kind::Function).next().unwrap()).next().unwrap();
    ir.set_name(first, b"n").unwrap();
    let printed = print(&ir);
    assert!(printed.contains("%n.2 = add i32 %n, 1\n  %n.1 = add i32 %n.2, %n"), "{printed}");
    assert_eq!(reprint(&printed), printed);
}

#[test]
fn a_failed_write_is_reported() {
    let mut small = [0; 8];
    let sink: &mut dyn Write = &mut &mut small[..];
    assert_eq!(
        read(&function("")).unwrap().print(sink).unwrap_err().kind(),
        io::ErrorKind::WriteZero
    );
}
