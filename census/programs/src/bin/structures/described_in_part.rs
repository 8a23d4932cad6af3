//! Containers of which the config file can say only a part. It must not hide the rest.
#![allow(dead_code, reason = "the census reads the fields")]

use std::ptr::NonNull;

use irweigh_subject::snapshot;

use crate::judge::{Leaf, expect, expect_count};

/// The pointer is to the elements, after two words of header in their block.
struct AfterHeader {
    elements: NonNull<u64>,
    length: usize,
    name: Leaf,
}

/// The block has more children than its type says.
struct Thin(NonNull<Head>);

#[repr(C)]
struct Head {
    length: usize,
    children: [Thin; 0],
}

fn after_header() -> AfterHeader {
    let elements = NonNull::from(&vec![0_u64; 2 + 8].leak()[2..]).cast();
    AfterHeader { elements, length: 8, name: Leaf::new(5) }
}

/// The words of a head and of its children.
fn thin_tree(depth: u32) -> NonNull<usize> {
    let length = if depth == 0 { 0 } else { 3 };
    let children = (0..length).map(|_| thin_tree(depth - 1).expose_provenance().get());
    let words: Box<[usize]> = std::iter::once(length).chain(children).collect();
    NonNull::from(Box::leak(words)).cast()
}

pub(crate) fn take() {
    snapshot("header", &[after_header(), after_header()]);
    expect("header", "reached_bytes", 2 * (80 + 5));
    expect("header", "borrowed_bytes", 0);
    expect_count::<Leaf>("header", 2);

    snapshot("thin", &Thin(thin_tree(2).cast()));
    expect("thin", "reached_bytes", 32);
    expect("thin", "guessed_bytes", 3 * 32 + 9 * 8);
}
