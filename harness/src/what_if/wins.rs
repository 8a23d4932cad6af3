//! The cheapest wins: the kinds where a few bytes less save the most.

use irweigh_subject::{Measurement, Row};
use serde::Serialize;

use super::census;
use super::predict::{Cost, Growth, predict};

/// The step between an allocator's small classes. A cut of this size saves whatever the rounding.
const LARGEST_CUT: u64 = 16;
/// How many of the types of a census are tried, the largest in all first.
const TYPES_OF_CENSUS: usize = 20;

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
    let best_cut = |(name, count): (&str, u64)| {
        let layout = subject.kinds.iter().find(|kind| kind.name == name);
        // A struct's size moves in steps of its alignment.
        let step = layout.map_or(1, |kind| kind.align.clamp(1, LARGEST_CUT));
        let cuts = (step..=LARGEST_CUT).step_by(step as usize);
        // Taking most of a node away is no cheap win.
        let possible = cuts.filter(|&cut| layout.is_none_or(|kind| cut <= kind.size / 2));
        let wins = possible.filter_map(|cut| {
            let mut growth = Growth::from([(name, -(cut as i64))]);
            census::carry(subject, &mut growth);
            let cost = predict(subject, &growth).ok()?.iter().map(|row| row.cost).sum();
            Some(Win { kind: name.to_owned(), count, cut, cost })
        });
        wins.filter(|win| saving(win) > 0.0).min_by(best_first)
    };
    let mut wins: Vec<_> = candidates(subject).into_iter().filter_map(best_cut).collect();
    wins.sort_by(best_first);
    wins
}

/// The name and the count of each kind that could be cut.
fn candidates(subject: &Measurement) -> Vec<(&str, u64)> {
    if let Some(census) = &subject.census {
        let own = census.types.iter().filter(|row| !row.is_library && row.count > 0);
        return own.take(TYPES_OF_CENSUS).map(|row| (&*row.name, row.count)).collect();
    }
    let is_kind = |row: &&Row| {
        !row.families.is_empty() || subject.kinds.iter().any(|kind| kind.name == row.name)
    };
    subject.ledger.iter().filter(is_kind).map(|row| (&*row.name, row.count)).collect()
}
