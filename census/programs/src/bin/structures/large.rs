//! Structures of any size, in the shapes that a careless walk does not survive.
#![allow(dead_code, reason = "the census reads the fields")]

use std::collections::HashMap;

use irweigh_subject::snapshot;

use crate::judge::{expect, expect_count, freed_by};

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
