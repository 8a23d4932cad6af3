//! The cheapest wins: the kinds where a few bytes less save the most.

use irweigh_subject::{Measurement, Row};
use serde::Serialize;

use super::change::Growth;
use super::predict::{Cost, predict};

/// The step between an allocator's small classes. A cut of this size saves whatever the rounding.
const LARGEST_CUT: u64 = 16;

/// A cut to one kind, and the change that it brings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(super) struct Win {
    pub(super) kind: String,
    pub(super) count: u64,
    pub(super) cut: u64,
    #[serde(flatten)]
    pub(super) cost: Cost,
}

/// For each kind, the cut that saves the most for each byte cut, under the allocator whose figure
/// `under` picks. The best come first.
pub(super) fn cheapest(subject: &Measurement, under: fn(&Cost) -> i64) -> Vec<Win> {
    let saving = |win: &Win| -(under(&win.cost) as f64) / win.cut as f64;
    let best_first = |a: &Win, b: &Win| saving(b).total_cmp(&saving(a));
    let best_cut = |row: &Row| {
        let layout = subject.kinds.iter().find(|kind| kind.name == row.name);
        if layout.is_none() && row.families.is_empty() {
            return None;
        }
        // A struct's size moves in steps of its alignment.
        let step = layout.map_or(1, |kind| kind.align.clamp(1, LARGEST_CUT));
        let cuts = (step..=LARGEST_CUT).step_by(step as usize);
        // Taking most of a node away is no cheap win.
        let possible = cuts.filter(|&cut| layout.is_none_or(|kind| cut <= kind.size / 2));
        let wins = possible.filter_map(|cut| {
            let rows = predict(subject, &Growth::from([(&*row.name, -(cut as i64))])).ok()?;
            let cost = rows.iter().map(|row| row.cost).sum();
            Some(Win { kind: row.name.clone(), count: row.count, cut, cost })
        });
        wins.filter(|win| saving(win) > 0.0).min_by(best_first)
    };
    let mut wins: Vec<_> = subject.ledger.iter().filter_map(best_cut).collect();
    wins.sort_by(best_first);
    wins
}
