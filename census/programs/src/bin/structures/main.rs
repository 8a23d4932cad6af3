//! Takes snapshots of structures, and prints what a census of each must find. The first argument
//! names the group, and the second is a number of seeds or of nodes.
#![allow(unsafe_code)]

mod addresses;
mod borrowing;
mod described_in_part;
#[cfg(feature = "front-ends")]
mod front_ends;
mod headers;
mod judge;
mod large;
mod nested;
mod own_containers;
mod shapes;
mod threads;
mod trait_objects;

fn main() {
    judge::HEAP.start();
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let number = || arguments[1].parse().expect("a number");
    match &*arguments[0] {
        "nested" => (0..number()).for_each(nested::take),
        "sharing" => (0..number()).for_each(nested::take_with_outside_owners),
        "shapes" => shapes::take(),
        #[cfg(feature = "front-ends")]
        "front ends" => front_ends::take(),
        "headers" => headers::take(),
        "upcast" => trait_objects::take_upcast(),
        "twins" => trait_objects::take_twins(),
        "borrowing" => borrowing::take(),
        "unknown" => own_containers::take_without_hints(),
        "addresses" => addresses::take(),
        "described in part" => described_in_part::take(),
        "hinted" => own_containers::take_with_hints(),
        "chain" => large::chain(number()),
        "tree" => large::tree(number()),
        "arena" => large::arena(number()),
        "tails" => large::tails(number()),
        "threads" => threads::allocating(),
        "writer" => threads::writing_into_root(),
        "locked" => threads::holding_lock(),
        "fork" => threads::forking(),
        other => panic!("no group is called {other}"),
    }
}
