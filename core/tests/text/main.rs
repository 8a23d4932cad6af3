//! The text reader and the printer. `scripts/check/llvm-fixtures` asks LLVM about the same
//! fixtures.

mod printing;
mod refusals;
mod scale;
mod spellings;

use std::path::Path;

use irweigh_core::layout::Packed;
use irweigh_core::table::Dense;
use irweigh_core::{Error, Input, Ir, Variant};

fn read(text: &str) -> Result<Box<Ir>, Error> {
    let mut ir: Box<Ir> = Box::<Ir<Variant<Packed, Dense>>>::default();
    Input::from_bytes("test.ll", text.into())?.read_into(&mut ir).map(|()| ir)
}

fn print(ir: &Ir) -> String {
    let mut text = Vec::new();
    ir.print(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

#[track_caller]
fn reprint(text: &str) -> String {
    print(&read(text).unwrap())
}

/// Each fixture without the comment on its first line. The rest is as the printer writes it.
fn fixtures() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(!paths.is_empty());
    let texts = paths.iter().map(|path| std::fs::read_to_string(path).unwrap().replace('\r', ""));
    texts.map(|text| text.split_once('\n').unwrap().1.to_owned()).collect()
}

/// A function around these instructions, with a few arguments for them to use.
fn function(body: &str) -> String {
    format!("define void @f(ptr %p, i32 %n) {{\n{body}\nret void\n}}\n")
}
