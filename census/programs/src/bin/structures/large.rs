//! Structures of any size, in the shapes that a careless walk does not survive.
#![allow(dead_code, reason = "the census reads the fields")]

use std::collections::HashMap;
use std::hint::black_box;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use irweigh_subject::snapshot;

use crate::judge::{Leaf, expect, expect_count, freed_by};

struct Link(Option<Box<Link>>);

pub(crate) fn chain(length: u64) {
    let chain = (0..length).fold(Link(None), |rest, _| Link(Some(Box::new(rest))));
    snapshot("chain", &chain);
    expect("chain", "reached_blocks", length);
    expect_count::<Link>("chain", length + 1);
    // Dropping it would overflow the stack.
    std::mem::forget(chain);
}

enum Tree {
    Name(String),
    Add(Box<Tree>, Box<Tree>),
    Call { arguments: Vec<Tree>, span: (u32, u32) },
}

fn grow(nodes: u64) -> Tree {
    match nodes {
        ..3 => Tree::Name(format!("name{nodes}")),
        _ if nodes.is_multiple_of(3) => {
            Tree::Call { arguments: (0..3).map(|_| grow(nodes / 3)).collect(), span: (0, 1) }
        }
        _ => Tree::Add(Box::new(grow(nodes / 2)), Box::new(grow(nodes - nodes / 2))),
    }
}

pub(crate) fn tree(nodes: u64) {
    let trees: HashMap<u64, Tree> = (0..nodes / 1000).map(|key| (key, grow(1000))).collect();
    snapshot("tree", &trees);
    expect("tree", "reached_bytes", freed_by(trees).0);
}

struct Cell<'a> {
    previous: Option<&'a Cell<'a>>,
    name: &'a str,
}

pub(crate) fn arena(nodes: u64) {
    let arena = bumpalo::Bump::new();
    let last = (0..nodes).fold(None, |previous, _| {
        Some(&*arena.alloc(Cell { previous, name: arena.alloc_str("a name") }))
    });
    snapshot("arena", &(last, &arena));
    expect("arena", "structures::large::Cell", nodes);
}

struct Token(u32);

/// A reference to each tail of one slice.
pub(crate) fn tails(length: u64) {
    let tokens: Vec<Token> = (0..length as u32).map(Token).collect();
    let tails: Vec<&[Token]> = (0..tokens.len()).rev().map(|start| &tokens[start..]).collect();
    snapshot("tails", &tails);
    expect_count::<Token>("tails", length);
}

pub(crate) fn beside_threads() {
    static IS_DONE: AtomicBool = AtomicBool::new(false);
    let churn = || {
        let mut blocks = Vec::new();
        for size in (1..300_000).step_by(997).cycle().take_while(|_| !IS_DONE.load(Relaxed)) {
            blocks.push(black_box(Vec::<u8>::with_capacity(size)));
            blocks[0].reserve(size);
            if blocks.len() > 20 {
                blocks.clear();
            }
        }
    };
    let threads = [(); 3].map(|()| std::thread::spawn(churn));
    let take = |round| {
        let leaves: Vec<Leaf> = (0..1000).map(|_| Leaf::new(10)).collect();
        let name = format!("round {round}");
        snapshot(&name, &leaves);
        expect(&name, "reached_bytes", 1000 * (size_of::<Leaf>() as u64 + 10));
        expect_count::<Leaf>(&name, 1000);
    };
    let takers =
        [0, 1].map(|taker| std::thread::spawn(move || (taker * 5..taker * 5 + 5).for_each(take)));
    takers.into_iter().for_each(|thread| thread.join().unwrap());
    IS_DONE.store(true, Relaxed);
    threads.into_iter().for_each(|thread| thread.join().unwrap());
}
