//! The sections of a census on the page. Who owns what comes first, and then what to change.

use super::{View, advice, findings, tables, whole_program};
use crate::TextTable;
use crate::document::Block;

type Section = fn(&View) -> Vec<Block>;

pub(super) const SECTIONS: [(&str, Section); 6] = [
    ("Who owns what", owners),
    ("Advice", advice::on_page),
    ("Types", types),
    ("Fields", fields),
    ("Over time, and in resident memory", whole_heap),
    ("What is not known", unknown),
];

fn part(heading: &str, figures: Block, key: &str) -> Vec<Block> {
    Block::explained(vec![Block::Heading(heading.to_owned())], figures, key)
}

/// A phone shows only the first columns.
fn table_from(first_heading: &str, mut table: TextTable) -> Block {
    table.move_to_front(first_heading);
    Block::Table(table)
}

fn owners(view: &View) -> Vec<Block> {
    let key = "Click a field to open it. “x of f” is a local variable of the function f. A field's \
        bar includes all that it owns, at any depth. A field that recurs is counted at its \
        outermost place, a shared block goes to its first owner, and fields under 0.2% are left out.";
    let mut blocks = vec![Block::List(findings::all(view))];
    blocks.extend(part("", Block::Tree(tables::owners(view, usize::MAX)), key));
    blocks
}

fn types(view: &View) -> Vec<Block> {
    let parts = [
        part(
            "",
            table_from("in all", tables::types(view)),
            "A type that lies inline in another is in both rows. “Unused” is padding, and in an \
             enum the room that the smaller variants leave. “Owns” is the heap below the \
             instances, at any depth.",
        ),
        part(
            "Enums",
            Block::Table(tables::enums(view)),
            "An enum shrinks only when all the variants that set its size do.",
        ),
        vec![Block::fold("Each enum's variants", vec![tables::variants(view)])],
    ];
    parts.concat()
}

fn fields(view: &View) -> Vec<Block> {
    let parts = [
        part(
            "",
            table_from("bytes", tables::fields(view)),
            "These fields own heap blocks. Bytes are as requested, and include the spare capacity. \
             [] stands for the elements of a container.",
        ),
        vec![Block::fold("The lengths of the largest lists", vec![tables::lengths(view)])],
        part(
            "Arenas",
            Block::Table(tables::arenas(view)),
            "The rest was handed out, but no reference with a type leads to it.",
        ),
    ];
    parts.concat()
}

fn whole_heap(view: &View) -> Vec<Block> {
    let curve = part(
        "",
        whole_program::curve(view),
        "Time is counted in allocations. The curve is grey after this snapshot.",
    );
    let resident = part(
        "",
        Block::Table(whole_program::resident(view)),
        "The rounding is worked out from the blocks' sizes. The rest is counted in pages.",
    );
    [curve, resident].concat()
}

fn unknown(view: &View) -> Vec<Block> {
    let gaps = Block::Table(tables::gaps(view));
    let sites = table_from("bytes", tables::sites(view));
    if view.census.is_of_whole_program() {
        let mut blocks = part(
            "Allocation sites",
            sites,
            "No known owner leads to these blocks. A type here is the one that the call stack names.",
        );
        blocks.push(Block::fold("The fields that could not be followed", vec![gaps]));
        return blocks;
    }
    let mut blocks = part(
        "",
        gaps,
        "These fields could not be followed. What lies behind one is guessed by taking every word \
         for a pointer, and is no part of what the root owns.",
    );
    let has_sites = !view.census.sites.is_empty();
    let rest = if has_sites { sites } else { Block::Table(tables::unreached(view)) };
    blocks.push(Block::fold("The rest of the program's heap", vec![rest]));
    blocks
}
