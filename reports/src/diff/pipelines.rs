//! What changed while a pipeline of passes ran: the peak, and the passes that explain it.

use super::pairs::{Pair, arrow};
use crate::document::Block;
use crate::figures::distinct;
use crate::{Cell, PassHeap, Pipeline, TextTable, units};

/// Passes shown, unless all are asked for.
const LARGEST: usize = 6;

/// Why two subjects' pipelines are not compared, if either has one.
pub(super) fn mismatch(pair: &Pair) -> Option<String> {
    let module = pair.module();
    match pair.subjects.map(|subject| subject.pipeline.as_ref()) {
        [Some(old), Some(new)] if old.text != new.text => Some(format!(
            "{module} went through different passes ({}): only its loads are compared.",
            arrow(&old.text, &new.text)
        )),
        [Some(old), Some(new)] if old.has_target != new.has_target => {
            Some(format!("Only one side's passes knew the target of {module}."))
        }
        [Some(only), None] | [None, Some(only)] => {
            Some(format!("Only one side has figures for {}.", only.label(&module)))
        }
        _ => None,
    }
}

pub(super) fn explain([old, new]: [&Pipeline; 2], all_passes: bool) -> Vec<Block> {
    let peak = |side: &Pipeline| {
        let bytes = units::bytes(side.after.peak_bytes as f64);
        side.peak().map_or(bytes.clone(), |peak| format!("{bytes} in {}", peak.pass))
    };
    let [before, after] = [old, new].map(|side| units::count(side.after.instructions));
    let text = format!(
        "The peak went from {} to {} ({}). The passes leave {} instructions.",
        peak(old),
        peak(new),
        units::bytes_change(new.after.peak_bytes as f64 - old.after.peak_bytes as f64),
        arrow(&before, &after),
    );
    vec![Block::Text(text), Block::Table(passes([old, new], all_passes))]
}

/// The passes whose part in the heap changed most.
fn passes(sides: [&Pipeline; 2], all_passes: bool) -> TextTable {
    let names = distinct(sides.iter().flat_map(|side| &side.passes).map(|pass| &*pass.name));
    let named = |name| (name, sides.map(|side| side.passes.iter().find(|pass| pass.name == name)));
    let gained = |[old, new]: [Option<&PassHeap>; 2]| {
        let growth = |pass: Option<&PassHeap>| pass.map_or(0.0, |pass| pass.growth_bytes as f64);
        growth(new) - growth(old)
    };
    let mut passes: Vec<_> = names.into_iter().map(named).collect();
    passes.retain(|(_, [old, new])| old != new);
    // The passes of the peaks come first.
    let has_peak = |name| sides.iter().any(|side| side.peak().is_some_and(|at| at.pass == name));
    passes.sort_by_key(|&(name, both)| {
        std::cmp::Reverse((has_peak(name), gained(both).abs() as u64))
    });
    passes.truncate(if all_passes { usize::MAX } else { LARGEST });

    let headings =
        ["pass", "old highest heap", "new highest heap", "change in heap gained", "allocations"];
    let mut table = TextTable::new(&headings);
    for (name, both) in passes {
        let [old_peak, new_peak] = both
            .map(|pass| pass.map(|pass| Cell::bytes(pass.peak_bytes as f64)).unwrap_or_default());
        let [old, new] = both.map(|pass| pass.map_or(0, |pass| pass.allocations));
        let calls = Cell::figure(new as f64, arrow(&units::count(old), &units::count(new)));
        table.push(vec![
            Cell::text(name),
            old_peak,
            new_peak,
            Cell::bytes_change(gained(both)),
            calls,
        ]);
    }
    table
}
