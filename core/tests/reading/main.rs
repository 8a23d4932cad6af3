//! Files as people have them, good and bad. `scripts/make/input-fixtures` writes the fixtures.

mod bitcode;
mod containers;
mod damage;
mod other_writers;
mod saved_text;
mod writer;

use std::path::{Path, PathBuf};

use irweigh_core::layout::Packed;
use irweigh_core::table::Dense;
use irweigh_core::{Error, Input, Ir, Variant};

fn path(fixture: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/inputs").join(fixture)
}

fn bytes(fixture: &str) -> Vec<u8> {
    std::fs::read(path(fixture)).unwrap()
}

fn load(input: &Input) -> Result<Box<Ir>, Error> {
    let mut ir: Box<Ir> = Box::<Ir<Variant<Packed, Dense>>>::default();
    input.read_into(&mut ir).map(|()| ir)
}

fn read(content: impl Into<Vec<u8>>) -> Result<Box<Ir>, Error> {
    load(&Input::from_bytes("input", content.into())?)
}

fn printed(content: impl Into<Vec<u8>>) -> String {
    let mut text = Vec::new();
    read(content).unwrap().print(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

#[track_caller]
fn assert_refused(content: impl Into<Vec<u8>>, cause: &str, way_out: &str) {
    let error = read(content).err().expect("the input should be refused");
    assert!(error.cause().contains(cause), "{error}");
    assert!(error.help().is_some_and(|help| help.contains(way_out)), "{error}");
}
