//! Turns a finished walk into a measurement: the census itself, a ledger, and the kinds.

mod fields;
mod niches;
mod tree;
mod types;

use std::cmp::Reverse;

use irweigh_subject::census::Census;
use irweigh_subject::{Blocks, Measurement};

use crate::dump::Dump;
use crate::hash::Map;
use crate::types::TypeId;
use crate::walk::{State, Walk};

/// How many sizes are listed of the blocks that are not understood.
const LISTED_SIZES: usize = 8;

pub(crate) fn measurement(walk: &Walk, dump: &Dump, reference: TypeId) -> Measurement {
    let names = fields::Names::new(walk);
    let booked = fields::Booked::new(walk, &names);
    let blocks = walk.memory.blocks();
    let totals = &walk.totals;

    let mut unreached = Map::<u64, u64>::default();
    for (block, state) in blocks.iter().zip(&walk.states) {
        if *state == State::Unseen {
            *unreached.entry(block.size).or_default() += 1;
        }
    }
    let root = &walk.planner.program.types[reference].name;
    let census = Census {
        name: dump.name.clone(),
        root: root.strip_prefix('&').unwrap_or(root).to_owned(),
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
        peak_bytes: dump.requested_peak_bytes,
        heap_bytes: blocks.iter().map(|block| block.size).sum(),
        heap_blocks: blocks.len() as u64,
        types: types::rows(walk),
        fields: booked.fields,
        filled_options: booked.filled_options,
        tree: tree::branches(walk, &names),
        arenas: booked.arenas,
        gaps: booked.gaps,
        unreached: largest_sizes(&unreached),
        ..Census::default()
    };

    let ledger = booked.ledger;
    let mut result = Measurement::new("", &dump.allocator, dump.allocator_model);
    result.requested_bytes = ledger.iter().map(|row| row.requested_bytes).sum();
    result.live_bytes = ledger.iter().map(|row| row.bytes).sum();
    result.peak_bytes = dump.peak_bytes.max(result.live_bytes);
    result.allocations = dump.allocations;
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
