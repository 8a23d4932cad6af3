//! The cheapest wins: the kinds where a few bytes less save the most.

use irweigh_subject::{Measurement, Row};
use serde::Serialize;

use crate::census::Model;
use crate::change::Action;
use crate::cost::Cost;
use crate::ledger::{self, Growth};

/// The step between an allocator's small classes. A cut of this size saves whatever the rounding.
const LARGEST_CUT: u64 = 16;
/// How many of the types of a census are tried, the largest in all first.
const TYPES_OF_CENSUS: usize = 20;

/// A cut to one kind, and the change that it brings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Win {
    /// Its name.
    pub kind: String,
    /// Its nodes.
    pub count: u64,
    /// The bytes that each loses.
    pub cut: u64,
    /// For all of them.
    #[serde(flatten)]
    pub cost: Cost,
}

/// For each kind, the cut that saves the most for each byte cut. The best come first.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Wins {
    /// Under glibc.
    pub glibc_wins: Vec<Win>,
    /// Under jemalloc.
    pub jemalloc_wins: Vec<Win>,
}

impl Wins {
    /// Tries every cut of every kind.
    pub fn new(subject: &Measurement) -> Self {
        let model = subject.census.as_deref().and_then(|census| Model::new(subject, census).ok());
        let price = |kind: &str, cut: u64| {
            let bytes = -(cut as i64);
            let prediction = match &model {
                Some(model) => model.predict(&[Action::Grow { bytes }.to(kind)]),
                None => ledger::grow(subject, &Growth::from([(kind, bytes)])),
            };
            Some(prediction.ok()?.change)
        };
        let wins_of = |(kind, count): (&str, u64)| {
            let win =
                |cut| Some(Win { kind: kind.to_owned(), count, cut, cost: price(kind, cut)? });
            cuts(subject, kind).filter_map(win).collect()
        };
        let by_kind: Vec<Vec<Win>> = candidates(subject).into_iter().map(wins_of).collect();
        Self {
            glibc_wins: best(&by_kind, |cost| cost.glibc_bytes),
            jemalloc_wins: best(&by_kind, |cost| cost.jemalloc_bytes),
        }
    }
}

fn best(by_kind: &[Vec<Win>], under: fn(&Cost) -> i64) -> Vec<Win> {
    let saving = |win: &Win| -(under(&win.cost) as f64) / win.cut as f64;
    let best_first = |a: &Win, b: &Win| saving(b).total_cmp(&saving(a));
    let best_cut =
        |wins: &Vec<Win>| wins.iter().filter(|win| saving(win) > 0.0).cloned().min_by(best_first);
    let mut wins: Vec<_> = by_kind.iter().filter_map(best_cut).collect();
    wins.sort_by(best_first);
    wins
}

fn cuts(subject: &Measurement, kind: &str) -> impl Iterator<Item = u64> {
    let layout = subject.kinds.iter().find(|layout| layout.name == kind);
    // A struct's size moves in steps of its alignment.
    let step = layout.map_or(1, |layout| layout.align.clamp(1, LARGEST_CUT));
    // Taking half of a node away is no cheap win.
    let largest =
        layout.map_or(LARGEST_CUT, |layout| LARGEST_CUT.min(layout.size.saturating_sub(1) / 2));
    (step..=largest).step_by(step as usize)
}

/// The name and the count of each kind that could be cut.
fn candidates(subject: &Measurement) -> Vec<(&str, u64)> {
    if let Some(census) = &subject.census {
        let own = census.types.iter().filter(|row| !row.is_library && row.count > 0);
        return own.take(TYPES_OF_CENSUS).map(|row| (&*row.name, row.count)).collect();
    }
    // Each word of a use is a link that the use lists need, so none comes off without a redesign.
    let is_no_node = |family: &String| ["use", "arena", "site"].contains(&&**family);
    let is_kind = |row: &&Row| match &row.families[..] {
        [] => subject.kinds.iter().any(|kind| kind.name == row.name),
        families => !families.iter().any(is_no_node),
    };
    subject.ledger.iter().filter(is_kind).map(|row| (&*row.name, row.count)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ledger::tests::boxed;

    #[test]
    fn the_cheapest_win_is_the_smallest_cut_that_drops_a_size_class() {
        let wins = Wins::new(&boxed());
        let load = |wins: &[Win]| wins.iter().find(|win| win.kind == "Load").unwrap().clone();
        let under_jemalloc = load(&wins.jemalloc_wins);
        assert_eq!((under_jemalloc.cut, under_jemalloc.cost.jemalloc_bytes), (8, -1600));
        let under_glibc = load(&wins.glibc_wins);
        assert_eq!((under_glibc.cut, under_glibc.cost.glibc_bytes), (16, -1600));
    }
}
