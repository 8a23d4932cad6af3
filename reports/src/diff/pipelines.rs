//! What changed while a pipeline of passes ran: the peak, and the passes that explain it.

use std::cmp::Reverse;

use irweigh_results::diff::{Matched, Matching, Pair, arrow};
use irweigh_results::{Moment, PassHeap, Pipeline};

use crate::document::Block;
use crate::{Cell, TextTable, units};

/// Passes shown, unless all are asked for.
const LARGEST: usize = 6;

/// Why two subjects' pipelines are not compared, if either has one.
pub(super) fn mismatch(pair: &Pair) -> Option<String> {
    let module = pair.module();
    match pair.subjects.map(|subject| subject.pipeline.as_ref()) {
        [Some(old), Some(new)] if old.title() != new.title() => Some(format!(
            "{module} went through different passes ({}): only its loads are compared.",
            arrow(&old.title(), &new.title())
        )),
        [Some(old), Some(new)] if old.has_target != new.has_target => {
            Some(format!("Only one side's passes knew the target of {module}."))
        }
        [Some(only), None] | [None, Some(only)] => {
            Some(format!("Only one side has figures for {}.", only.label(&module, Moment::After)))
        }
        _ => None,
    }
}

pub(super) fn explain(pair: &Pair, [old, new]: [&Pipeline; 2], all_passes: bool) -> Vec<Block> {
    let Some([old_peak, new_peak]) = pair.peaks() else { return Vec::new() };
    let peak = |side: &Pipeline, bytes: u64| {
        let bytes = units::bytes(bytes as f64);
        side.peak().map_or(bytes.clone(), |peak| format!("{bytes} in {}", peak.pass))
    };
    let [before, after] = [old, new].map(|side| units::count(side.after.instructions));
    let text = format!(
        "The peak went from {} to {} ({}). The passes leave {} instructions.",
        peak(old, old_peak),
        peak(new, new_peak),
        units::bytes_change(new_peak as f64 - old_peak as f64),
        arrow(&before, &after),
    );
    let passes = pair.have_like_peaks().then(|| Block::Table(passes([old, new], all_passes)));
    [Block::Text(text)].into_iter().chain(passes).collect()
}

/// The passes whose part in the heap changed most.
fn passes(sides: [&Pipeline; 2], all_passes: bool) -> TextTable {
    let mut passes =
        Matching::new(&sides[0].passes, &sides[1].passes).by_key(|it| &it.name).finish();
    passes.retain(|pass| pass.both().is_none_or(|[old, new]| old != new));
    let gained = |pass: Matched<&PassHeap>| pass.growth(|side| side.growth_bytes as f64);
    // The passes of the peaks come first.
    let has_peak =
        |name: &str| sides.iter().any(|side| side.peak().is_some_and(|at| at.pass == name));
    passes.sort_by_key(|&pass| Reverse((has_peak(&pass.latest().name), gained(pass).abs() as u64)));
    passes.truncate(if all_passes { usize::MAX } else { LARGEST });

    let headings =
        ["pass", "old highest heap", "new highest heap", "change in heap gained", "allocations"];
    let mut table = TextTable::new(&headings);
    for pass in passes {
        let both = pass.sides();
        let [old_peak, new_peak] = both
            .map(|pass| pass.map(|pass| Cell::bytes(pass.peak_bytes as f64)).unwrap_or_default());
        let [old, new] = both.map(|pass| pass.map_or(0, |pass| pass.allocations));
        let calls = Cell::figure(new as f64, arrow(&units::count(old), &units::count(new)));
        table.push(vec![
            Cell::text(&pass.latest().name),
            old_peak,
            new_peak,
            Cell::bytes_change(gained(pass)),
            calls,
        ]);
    }
    table
}
