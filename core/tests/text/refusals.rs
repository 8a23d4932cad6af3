use crate::{fixtures, function, read};

/// `»` marks where the error must point.
#[track_caller]
fn assert_refused(marked: &str, cause: &str) {
    let (before, after) = marked.split_once('»').unwrap();
    let Err(error) = read(&format!("{before}{after}")) else { panic!("`{marked}` was accepted") };
    let place =
        (before.split('\n').count(), before.rsplit('\n').next().unwrap().chars().count() + 1);
    assert!(error.cause().contains(cause), "{error}");
    assert_eq!(error.line_and_column(), Some(place), "{error}");
}

#[test]
fn bad_tokens_and_unfinished_files_are_refused_where_they_begin() {
    for (text, cause) in [
        ("@g = global i8 0\n»int main", "expected a top-level entity"),
        ("@g = global [1 x i8] c»\"a", "ends before this string is closed"),
        ("@g = global i8 0 »/* remark", "ends before this comment is closed"),
        ("define void @f() »{\n  ret void\n", "ends before this `{` is closed"),
        ("@»\"a\\00\" = global i8 0", "NUL"),
        ("target datalayout = »\"e-Z9\"", "`Z9` is malformed"),
    ] {
        assert_refused(text, cause);
    }
}

#[test]
fn what_is_undefined_or_defined_twice_is_refused() {
    for (text, cause) in [
        ("@g = global ptr »@h", "`@h` is not defined"),
        ("@g = external global »%t", "`%t` is not defined"),
        ("@g = global i8 0, »comdat($c)", "`$c` is not defined"),
        ("!0 = !{»!1}", "`!1` is not defined"),
        ("!0 = !DILocation(line: 1, scope: »!1)", "`!1` is not defined"),
        ("!0 = !{}\n»!0 = !{}", "defined twice"),
        ("%t = type {}\n»%t = type i8", "defined twice"),
        ("@g = global i8 0\ndeclare void »@g()", "already named"),
        ("@1 = global i8 0\n»@0 = global i8 0", "numbered 2 or higher"),
        ("declare void @f()\n@g = global ptr blockaddress(@f, »%b)", "`%b` is not defined"),
        (&function("store i32 »%m, ptr %p"), "`%m` is not defined"),
        (&function("br label »%away"), "`%away` is not defined"),
        (&function("»%n = add i32 1, 1"), "defined twice"),
    ] {
        assert_refused(text, cause);
    }
}

#[test]
fn ill_typed_constants_and_globals_are_refused() {
    for (text, cause) in [
        ("@g = global float »0x3FB999999999999A", "cannot hold this number exactly"),
        ("@g = global half »65520.0", "outside the range of a `half`"),
        ("@g = global float »1.0e-50", "outside the range of a `float`"),
        ("@g = global ppc_fp128 »0x1.fffffffffffff7ffffffffffffcp1023", "outside the range"),
        ("@g = global float »f0x3F80", "has 8 hexadecimal digits"),
        ("@g = global float »+nan(12)", "a NaN like"),
        ("@g = global float »0x1.8", "needs an exponent"),
        (&format!("@g = global fp128 »0.{}", "1".repeat(40_000)), "over 32768 digits"),
        ("@g = global »b0 0", "from 1 to"),
        ("@g = global b1 »true", "has the type `i1`"),
        ("module asm(»target_os: \"x\") \"nop\"", "no property `target_os`"),
        ("declare void @f(ptr dead_on_return(»0))", "cannot be zero"),
        ("declare void @f() denormal_fpenv(ieee, »half: ieee)", "`float:`"),
        ("@g = global float »1", "floating-point number"),
        ("@g = global ptr »0", "a number cannot be of the type `ptr`"),
        ("@g = global i8 »null", "`null` cannot be of the type `i8`"),
        ("@g = global [3 x i8] »c\"ab\"", "a string of 2 bytes"),
        ("@g = global [2 x i8] »[i8 1]", "length"),
        ("@g = global { i8 } »<{ i8 1 }>", "in these brackets"),
        (
            "@g = global ptr addrspace(1) »@g",
            "has the type `ptr`, but `ptr addrspace(1)` is needed",
        ),
        ("%t = type opaque\n@g = global %t »undef", "cannot be of the type `%t`"),
        ("»%t = type { %t }", "cannot hold itself"),
        ("declare »internal void @f()", "cannot have this linkage"),
        ("declare void @f(i8 »noinline)", "`noinline` does not apply to a parameter"),
        ("declare void @f(i8 range(i8 0, »256))", "does not fit"),
        ("declare void @f() memory(argmem: read, »write)", "must come before"),
    ] {
        assert_refused(text, cause);
    }
}

#[test]
fn ill_formed_instructions_are_refused() {
    for (body, cause) in [
        ("»frobnicate", "expected an instruction, found `frobnicate`"),
        ("add i64 »%n, 1", "`%n` has the type `i32`, but `i64` is needed"),
        ("add i64 »%x, 1\n%x = add i32 1, 1", "has the type `i32`, but `i64` is needed"),
        ("%x = »trunc i32 %n to i64", "cannot convert"),
        ("»and b8 1, 2", "must be integers"),
        ("»bitcast b64 1 to i32", "cannot convert"),
        ("»atomicrmw elementwise add ptr %p, i32 1 acquire", "needs a vector"),
        ("»%x = store i32 %n, ptr %p", "cannot have a name"),
        ("load i8, ptr %p, align »3", "power of two"),
        ("load »atomic i8, ptr %p acquire", "needs an alignment"),
        ("add i32 1, 1\n»next:", "an instruction that ends the block"),
        ("call i32 »asm \"\", \"r\"(i32 %n)", "constraints"),
        ("call void %p(ptr %p, »...)", "`musttail`"),
    ] {
        assert_refused(&function(body), cause);
    }
}

#[test]
fn ill_formed_nodes_are_refused() {
    for (node, cause) in [
        ("»!DIThing()", "a known kind of metadata node"),
        ("»!DILocation(line: 1)", "needs the field `scope`"),
        ("!DILocation(scope: »null)", "cannot be `null`"),
        ("!DILocation(line: 1, column: »65536, scope: !0)", "between 0 and 65535"),
        ("!DILocation(line: 1, »line: 1)", "given twice"),
        ("!DILocation(»lines: 1)", "has no field `lines`"),
        ("!DIBasicType(tag: »DW_TAG_nothing)", "a known DWARF tag"),
        ("»!DIAssignID()", "must be `distinct`"),
        ("»!DIEnumerator(name: \"a\", value: -1, isUnsigned: true)", "cannot be negative"),
        ("!{i32 »%local}", "not a local value"),
    ] {
        assert_refused(&format!("!0 = {node}"), cause);
    }
}

#[test]
fn a_damaged_fixture_is_read_or_refused_with_a_place_and_never_panics() {
    let mut random = fastrand::Rng::with_seed(1);
    for fixture in fixtures() {
        for _ in 0..60 {
            let from = random.usize(200..fixture.len());
            let to = if random.bool() {
                fixture.len().min(from + random.usize(1..6))
            } else {
                fixture.len()
            };
            match read(&format!("{}{}", &fixture[..from], &fixture[to..])) {
                Ok(ir) => assert_eq!(ir.digest().len(), 32),
                Err(error) => assert!(error.line_and_column().is_some(), "{error}"),
            }
        }
    }
}
