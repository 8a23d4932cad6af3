//! The containers that parsers and language servers keep their trees and their text in.

use bytes::{Bytes, BytesMut};
use ecow::{EcoString, EcoVec};
use rowan::{GreenNode, GreenNodeBuilder, SyntaxKind};
use tendril::StrTendril;
use triomphe::ThinArc;

use crate::judge::{Leaf, expect, owning};

const LONG: &str = "a text that is too long to be kept inline";

pub(crate) fn take() {
    owning("rowan", green_tree());
    expect("rowan", "rowan::green::node::GreenNodeHead", 1 + 7);

    let leaves = |count: u32| (0..count).map(|number| Leaf::new(number.into()));
    let thin = ThinArc::from_header_and_iter(Leaf::new(5), leaves(9));
    owning("thin arc", (thin.clone(), thin, ThinArc::from_header_and_slice(1_u8, b"odd")));
    owning("boxcar", (leaves(100).collect::<boxcar::Vec<_>>(), boxcar::Vec::<Leaf>::new()));

    let small = |count| leaves(count).collect::<smallvec2::SmallVec<_, 2>>();
    owning("smallvec 2", [0, 2, 3, 20].map(small));
    let mut rest = leaves(10).collect::<Vec<_>>().into_iter();
    rest.nth(2);
    rest.next_back();
    owning("into_iter", rest);

    let mut strings = EcoVec::with_capacity(9);
    strings.extend([LONG, "short", ""].map(EcoString::from));
    owning("ecow", (strings.clone(), strings, EcoVec::<u64>::new()));

    let shared = StrTendril::from(LONG);
    let part = shared.subtendril(3, 20);
    owning("tendril", (part, shared, [LONG, "short", ""].map(StrTendril::from)));

    owning("bytes", windows());

    let mut rodeo = lasso::Rodeo::default();
    let threaded = lasso::ThreadedRodeo::default();
    for word in (0..3000).map(|number| format!("word {number}")) {
        rodeo.get_or_intern(&word);
        threaded.get_or_intern(&word);
    }
    owning("lasso", (rodeo, threaded));
}

/// Its 50 children are 7 different ones, which the builder shares.
fn green_tree() -> GreenNode {
    let mut builder = GreenNodeBuilder::new();
    builder.start_node(SyntaxKind(0));
    for number in 0..50 {
        builder.start_node(SyntaxKind(1));
        builder.token(SyntaxKind(2), &LONG[..1 + number % 7]);
        builder.finish_node();
    }
    builder.finish_node();
    builder.finish()
}

fn windows() -> (Vec<Bytes>, Vec<BytesMut>) {
    let shared = Bytes::from(LONG.to_owned());
    let mut with_room = Vec::with_capacity(100);
    with_room.extend(b"text");
    let mut split = BytesMut::from(LONG);
    let head = split.split_to(10);
    let frozen = split.split_to(5).freeze();
    let plain = [Bytes::from(LONG.to_owned()), with_room.into(), LONG.into(), Bytes::new()];
    let all = plain.into_iter().chain([shared.slice(4..9), shared, frozen]).collect();
    (all, vec![head, split, BytesMut::with_capacity(64), BytesMut::new()])
}
