//! What every fuzz target asks: an input is refused or read, and what is read prints alike in the
//! packed layout and in one made of pointers.

use std::io::Cursor;

use irweigh_core::layout::{Packed, Tagged};
use irweigh_core::table::{Dense, Folding};
use irweigh_core::{Input, Ir, Variant};

/// Types and constants share their parts, so a small module can have an enormous text.
const PRINTED_BYTES: usize = 1 << 18;

/// Panics if reading, printing or dropping does, or if the two variants disagree.
pub fn read_and_print(input: &Input) {
    if let Some(packed) = printed(input, &mut Ir::<Variant<Packed, Dense>>::default()) {
        let tagged = printed(input, &mut Ir::<Variant<Tagged, Folding>>::default());
        assert!(Some(packed) == tagged, "the variants print different text");
    }
}

fn printed(input: &Input, ir: &mut Ir) -> Option<Box<[u8]>> {
    input.read_into(ir).ok()?;
    let mut text = Cursor::new(vec![0; PRINTED_BYTES].into_boxed_slice());
    ir.print(&mut text).ok()?;
    Some(text.into_inner())
}
