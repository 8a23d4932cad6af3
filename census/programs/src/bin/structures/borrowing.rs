//! References, and arenas.
#![allow(dead_code, reason = "the census reads the fields")]

use std::sync::Mutex;

use bumpalo::Bump;
use irweigh_subject::snapshot;

use crate::judge::{Leaf, expect, expect_count, freed_by};

struct Pair {
    first: Leaf,
    second: Leaf,
}

enum Expr<'a> {
    Name(&'a str),
    Add(&'a Expr<'a>, &'a Expr<'a>),
    Call(bumpalo::collections::Vec<'a, Expr<'a>>),
    Not(bumpalo::boxed::Box<'a, Expr<'a>>),
}

pub(crate) fn take() {
    overlapping();
    input_and_statics();
    arenas();
}

fn pair() -> Pair {
    Pair { first: Leaf::new(5), second: Leaf::new(6) }
}

/// Parts are reached before and after their wholes.
fn overlapping() {
    let pairs: Vec<Pair> = (0..200).map(|_| pair()).collect();
    let on_stack = pair();
    let root =
        (&pairs[7].second, &pairs[3..150], &pairs[100..], &pairs, &on_stack.first, &on_stack);
    snapshot("overlapping", &root);
    expect_count::<Pair>("overlapping", 201);
    expect_count::<Leaf>("overlapping", 402);
    expect("overlapping", "reached_bytes", 0);
    let (bytes, blocks) = freed_by((pairs, on_stack));
    expect("overlapping", "borrowed_bytes", bytes);
    expect("overlapping", "borrowed_blocks", blocks);

    // What the root owns is not borrowed too, whichever comes first.
    let owner = vec![pair(), pair()];
    let first: *const Pair = &raw const owner[0];
    // SAFETY: the vector's block outlives the reference, which nothing here reads.
    let root = (unsafe { &*first }, owner);
    snapshot("own", &root);
    expect_count::<Pair>("own", 2);
    expect("own", "borrowed_bytes", 0);
    expect("own", "reached_bytes", freed_by(root.1).0);
}

fn input_and_statics() {
    static NAMES: Mutex<Vec<u8>> = Mutex::new(Vec::new());
    NAMES.lock().unwrap().reserve_exact(100);
    let input = "some words of an input".to_owned();
    let root = (input.split(' ').chain(["constant"]).collect::<Vec<_>>(), &NAMES);
    snapshot("input", &root);
    expect("input", "borrowed_bytes", input.capacity() as u64 + 100);
    expect("input", "gaps", 0);
    expect("input", "reached_bytes", freed_by(root).0);

    snapshot("constant", "a root that is in no heap");
    expect("constant", "reached_bytes", 0);
}

/// 5 new nodes at each level, and one that is shared.
fn grow(arena: &Bump, levels: u64) -> &Expr<'_> {
    let mut tree = &*arena.alloc(Expr::Name(arena.alloc_str("x")));
    for _ in 0..levels {
        let mut arguments = bumpalo::collections::Vec::with_capacity_in(4, arena);
        arguments.push(Expr::Add(tree, tree));
        arguments.push(Expr::Not(bumpalo::boxed::Box::new_in(Expr::Name("y"), arena)));
        arguments.push(Expr::Name("gone"));
        arguments.pop();
        arena.alloc(Expr::Name("never reached"));
        tree = arena.alloc(Expr::Add(tree, arena.alloc(Expr::Call(arguments))));
    }
    tree
}

fn arenas() {
    let arena = Bump::new();
    snapshot("bump", grow(&arena, 100));
    expect("bump", "structures::borrowing::Expr", 501);
    expect("bump", "structures::borrowing::Expr::Name", 101);
    // The spare slots of a vector are its own.
    expect("bump", "arena_node_bytes", 1 + (501 + 200) * size_of::<Expr>() as u64);
    expect("bump", "borrowed_bytes", freed_by(arena).0);

    let arena = Bump::new();
    (0..1000).for_each(|number| _ = arena.alloc(number));
    snapshot("owned bump", &arena);
    expect("owned bump", "arena_node_bytes", 0);
    expect("owned bump", "reached_bytes", freed_by(arena).0);

    let arena = typed_arena::Arena::new();
    let kept: Vec<&Pair> = (0..100).map(|_| &*arena.alloc(pair())).step_by(10).collect();
    snapshot("into typed", &kept);
    expect_count::<Pair>("into typed", 10);
    snapshot("typed", &(kept, &arena));
    expect_count::<Pair>("typed", 100);
    expect("typed", "arena_node_bytes", 100 * size_of::<Pair>() as u64);
    expect("typed", "borrowed_bytes", freed_by(arena).0);
}
