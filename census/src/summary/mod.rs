//! Turns a finished walk into a measurement: the census itself, a ledger, and the kinds.

mod fields;
mod niches;
mod sites;
mod tree;
mod types;
mod values;

use std::cmp::Reverse;

use irweigh_subject::census::Census;
use irweigh_subject::{AllocatorModel, Blocks, Measurement};

use crate::hash::Map;
use crate::walk::{State, Walk};

/// How many sizes are listed of the blocks that are not understood.
const LISTED_SIZES: usize = 8;

/// All that the walk knows. Its caller adds what it knows of the moment.
pub(crate) fn measurement(
    walk: &Walk,
    name: String,
    allocator: &str,
    model: AllocatorModel,
) -> Measurement {
    let names = fields::Names::new(walk);
    let rows = types::Rows::new(walk);
    let booked = fields::Booked::new(walk, &names, &rows);
    let blocks = walk.memory.blocks();
    let totals = &walk.totals;

    let mut unreached = Map::<u64, u64>::default();
    for (block, state) in blocks.iter().zip(&walk.states) {
        if *state == State::Unseen {
            *unreached.entry(block.size).or_default() += 1;
        }
    }
    let census = Census {
        name,
        compiler: walk.planner.program.compiler.clone(),
        reached_bytes: totals.reached.bytes,
        reached_blocks: totals.reached.blocks,
        typed_bytes: totals.reached.bytes - totals.untyped_bytes,
        borrowed_bytes: totals.borrowed.bytes,
        borrowed_blocks: totals.borrowed.blocks,
        shared_bytes: totals.shared.bytes,
        shared_blocks: totals.shared.blocks,
        held_outside_bytes: totals.held_outside.bytes,
        held_outside_blocks: totals.held_outside.blocks,
        heap_bytes: blocks.iter().map(|block| block.size).sum::<u64>() - totals.unrequested_bytes,
        heap_blocks: blocks.len() as u64,
        types: rows.all(values::duplicate_blocks(walk, &names)),
        numbers: values::numbers(walk),
        fields: booked.fields,
        filled_options: booked.filled_options,
        tree: tree::branches(walk, &names),
        arenas: booked.arenas,
        gaps: booked.gaps,
        unreached: largest_sizes(&unreached),
        sites: sites::rows(walk),
        ..Census::default()
    };

    let ledger = booked.ledger;
    let mut result = Measurement::new("", allocator, model);
    result.requested_bytes = ledger.iter().map(|row| row.requested_bytes).sum();
    result.live_bytes = ledger.iter().map(|row| row.bytes).sum();
    result.ledger = ledger;
    result.live_blocks = Some(result.listed_blocks());
    result.set_kinds(types::kinds(&census.types));
    result.census = Some(Box::new(census));
    result
}

/// Of the number of blocks of each size, the sizes that take the most in all.
fn largest_sizes(counts: &Map<u64, u64>) -> Vec<Blocks> {
    let mut bars: Vec<_> =
        counts.iter().map(|(&size, &count)| Blocks { size, count, ..Blocks::default() }).collect();
    bars.sort_by_key(|bar| Reverse((bar.size * bar.count, bar.size)));
    bars.truncate(LISTED_SIZES);
    bars
}
