//! Why a row has changed: which kinds it serves more or less, and what has only moved.

use irweigh_results::diff::{Matched, Matching, Move, RowDiff, arrow};
use irweigh_subject::RowPart;

use crate::{prose, units};

/// How many parts of a row are named, and how many moves.
const NAMED: usize = 3;

/// Such as `Use changed most for SwitchInst (900 → 500, -12.8 kB).`
pub(super) fn parts(row: &RowDiff) -> Option<String> {
    let [old, new] = [row.rows[0]?, row.rows[1]?].map(|side| &side.parts);
    let growth = |part: Matched<&RowPart>| part.growth(|side| side.requested_bytes as f64);
    let mut parts = Matching::new(old, new).by_key(|part| &part.name).finish();
    parts.retain(|&part| growth(part) != 0.0);
    parts.sort_by(|&a, &b| growth(b).abs().total_cmp(&growth(a).abs()));
    let describe = |&part: &Matched<&RowPart>| {
        let [old, new] = part.sides().map(|side| units::count(side.map_or(0, |it| it.count)));
        let name = &part.latest().name;
        format!("{name} ({}, {})", arrow(&old, &new), units::bytes_change(growth(part)))
    };
    let named: Vec<String> = parts.iter().take(NAMED).map(describe).collect();
    let are_listed = !(old.is_empty() || new.is_empty() || named.is_empty());
    are_listed.then(|| format!("The row {} changed most for {}.", row.name, prose::listed(&named)))
}

pub(super) fn moved(moves: &[Move], short: &dyn Fn(&str) -> String) -> Option<String> {
    let describe = |it: &Move| {
        format!("{} from {} to {}", units::bytes(it.bytes() as f64), short(it.from), short(it.to))
    };
    let mut named: Vec<String> = moves.iter().take(NAMED).map(describe).collect();
    named
        .extend((moves.len() > NAMED).then(|| prose::counted(moves.len() - NAMED, "smaller move")));
    (!named.is_empty()).then(|| {
        format!(
            "Blocks that only moved between rows are left out of the figures: {}.",
            prose::listed(&named)
        )
    })
}
