"""Rust programs with any number of types, each of which a census has advice for."""

from lib.shapes import Lines

TYPES_IN_A_GROUP = 100

PRELUDE = """
#![allow(dead_code)]
use {irweigh_subject::Counting, std::alloc::System};
#[global_allocator]
static HEAP: Counting<System> = Counting::new(System);

fn list(capacity: usize) -> Vec<u32> {
    let mut list = Vec::with_capacity(capacity);
    list.push(1);
    list
}
"""


def groups_of_structs(size: int) -> Lines:
    """Every tenth struct has much spare capacity, and the others a little."""
    yield PRELUDE
    groups = range(max(1, size // TYPES_IN_A_GROUP))
    for group in groups:
        members = range(group * TYPES_IN_A_GROUP, (group + 1) * TYPES_IN_A_GROUP)
        yield from (f"struct Type{at}(u8, Vec<u32>);" for at in members)
        yield f"struct Group{group}({', '.join(f'Type{at}' for at in members)});"
        yield f"fn group{group}() -> Box<Group{group}> {{ Box::new(Group{group}("
        yield from (f"Type{at}(1, list({100 if at % 10 else 100_000}))," for at in members)
        yield ")) }"
    root = "".join(f"group{group}(), " for group in groups)
    yield f'fn main() {{ irweigh_subject::snapshot("built", &({root})); }}'


def variants_of_one_enum(size: int) -> Lines:
    yield PRELUDE
    yield from (f"struct Type{at}(u8, Vec<u32>);" for at in range(size))
    yield f"enum Node {{ {', '.join(f'Variant{at}(Type{at})' for at in range(size))} }}"
    yield "const MAKERS: &[fn(Vec<u32>) -> Node] = &["
    yield from (f"|list| Node::Variant{at}(Type{at}(1, list))," for at in range(size))
    yield "];\nfn main() {"
    yield "let root: Vec<Node> = MAKERS.iter().map(|make| make(list(1000))).collect();"
    yield 'irweigh_subject::snapshot("built", &root);\n}'
