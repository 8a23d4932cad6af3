//! The conformance suite. Every test runs on every variant in the build; `--all-features` makes
//! that every layout with every table.

mod compacting;
mod constants;
mod editing;
mod first_edits;
#[allow(unsafe_code)]
mod heap;
mod invariants;
mod model;
mod random_edits;
mod stale_ids;
mod weighing;
mod workloads;

use irweigh_core::{Input, Ir, Kind, ModuleId, ValueId};
use irweigh_variants::{Loaded, NamedVariant};

fn input(text: &str) -> Input {
    Input::from_bytes("test.ll", text.into()).unwrap()
}

fn load(variant: &NamedVariant, text: &str) -> Loaded {
    variant.load(&input(text)).unwrap_or_else(|error| panic!("{error}"))
}

fn print(ir: &Ir) -> String {
    let mut text = Vec::new();
    ir.print(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// Runs a test on this module in every variant, and checks the invariants afterwards.
fn on_each(text: &str, test: impl Fn(&mut Ir)) {
    assert!(!irweigh_variants::all().is_empty());
    for variant in irweigh_variants::all() {
        println!("in {}", variant.name());
        let mut loaded = load(variant, text);
        test(loaded.ir_mut());
        invariants::check(loaded.ir_mut());
    }
}

/// Asserts that the IR prints as `expected` does once that is read.
#[track_caller]
fn assert_is(ir: &Ir, expected: &str) {
    let actual = print(ir);
    let expected = print(load(&irweigh_variants::all()[0], expected).ir());
    assert!(actual == expected, "expected:\n{expected}\nfound:\n{actual}");
}

/// Asserts that an edit is refused for this cause and changes nothing.
#[track_caller]
fn assert_refused<T: std::fmt::Debug>(
    ir: &mut Ir,
    cause: &str,
    edit: impl FnOnce(&mut Ir) -> Result<T, irweigh_core::Invalid>,
) {
    let before = (print(ir), ir.counts());
    let error = edit(ir).unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
    assert_eq!((print(ir), ir.counts()), before);
}

fn global(ir: &Ir, name: &str) -> ValueId {
    ir.find_global(ModuleId::default(), name.as_bytes()).unwrap()
}

/// An argument, a block or an instruction of this function.
fn local_in(ir: &Ir, function: ValueId, name: &str) -> Option<ValueId> {
    let mut locals = ir.arguments(function).chain(ir.blocks(function)).chain(ir.body(function));
    locals.find(|&value| ir.name(value) == name.as_bytes())
}

fn local(ir: &Ir, name: &str) -> ValueId {
    ir.all_globals(Kind::Function).find_map(|function| local_in(ir, function, name)).unwrap()
}

/// The fixtures of the text syntax.
fn fixtures() -> Vec<Input> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../core/tests/fixtures");
    let mut paths: Vec<_> =
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "ll"));
    paths.sort();
    assert!(!paths.is_empty());
    paths.iter().map(|path| Input::open(path).unwrap()).collect()
}
