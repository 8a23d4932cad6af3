//! The judgement on each kind. A field in a shared header changes many kinds alike, and those are
//! one group.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use irweigh_subject::KindLayout;

use super::baseline::{Figures, Guarded};
use super::judgement::Judgement;
use crate::diff::{LayoutDiff, Matched, RowDiff, match_kinds, match_rows};

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum KindOutcome<'a> {
    Changed {
        layout: LayoutDiff<'a>,
        has_fields: bool,
    },
    Renamed,
    /// Its size has become 0.
    Emptied,
    Gone,
    Added,
}

#[derive(Debug)]
pub struct KindGroup<'a> {
    pub judgement: Judgement,
    pub outcome: KindOutcome<'a>,
    /// The most numerous first.
    pub kinds: Vec<Matched<&'a KindLayout>>,
    /// Only if their size has changed.
    pub costs: Vec<KindCost<'a>>,
}

/// What a group's rows gained on one module.
#[derive(Debug)]
pub struct KindCost<'a> {
    pub module: &'a str,
    pub nodes: u64,
    pub bytes: f64,
}

/// The rows of a module that both sides took from the same input, by their names.
struct Ledgers<'a> {
    module: &'a str,
    rows: BTreeMap<&'a str, RowDiff<'a>>,
}

pub(super) fn compare<'a>(
    [old, new]: [&'a Guarded; 2],
    modules: &[Matched<&'a Figures>],
) -> Vec<KindGroup<'a>> {
    let kinds = match_kinds(old.kinds.values(), new.kinds.values());
    let comparable = modules.iter().filter_map(|module| module.both());
    let comparable = comparable.filter(|[old, new]| !new.has_other_input_than(old));
    let ledgers_of = |[old, new]: [&'a Figures; 2]| {
        let rows = match_rows([&old.rows, &new.rows], &kinds).into_iter();
        Ledgers { module: &new.name, rows: rows.map(|row| (row.name, row)).collect() }
    };
    let ledgers: Vec<Ledgers> = comparable.map(ledgers_of).collect();
    let rows_of = |kind: Matched<&'a KindLayout>| {
        ledgers.iter().filter_map(move |each| each.rows.get(&*kind.latest().name))
    };

    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for &kind in &kinds {
        let Some(outcome) = outcome(kind) else { continue };
        let on_heap = |row: &RowDiff| Some(row.growth_of_each()? * row.counts()[1] as f64);
        let grew_on_heap = rows_of(kind).filter_map(on_heap).sum::<f64>() > 0.0;
        let judgement = match &outcome {
            KindOutcome::Changed { layout, .. } if layout.growth > 0 => Judgement::Worse,
            KindOutcome::Changed { layout, .. } if layout.growth < 0 && grew_on_heap => {
                Judgement::Worse
            }
            KindOutcome::Changed { layout, .. } if layout.growth < 0 => Judgement::Better,
            KindOutcome::Emptied => Judgement::Unmatched,
            // What a kind costs shows in the heap. But a subject that lists none is not guarded.
            KindOutcome::Gone if new.kinds.is_empty() => Judgement::Unmatched,
            _ => Judgement::Note,
        };
        groups.entry((judgement, outcome)).or_default().push(kind);
    }

    let group = |((judgement, outcome), mut kinds): (_, Vec<_>)| {
        kinds.sort_by_cached_key(|&kind| Reverse(rows_of(kind).map(|row| row.counts()[1]).max()));
        let is_resized =
            matches!(&outcome, KindOutcome::Changed { layout, .. } if layout.growth != 0);
        let costs = ledgers.iter().filter(|_| is_resized).filter_map(|each| each.cost(&kinds));
        KindGroup { judgement, outcome, costs: costs.collect(), kinds }
    };
    groups.into_iter().map(group).collect()
}

fn outcome(kind: Matched<&KindLayout>) -> Option<KindOutcome<'_>> {
    let [old, new] = match kind {
        Matched::Both(both) => both,
        Matched::Gone(_) => return Some(KindOutcome::Gone),
        Matched::Added(_) => return Some(KindOutcome::Added),
    };
    let layout = LayoutDiff::new([old, new]);
    if layout == LayoutDiff::default() {
        return (old.name != new.name).then_some(KindOutcome::Renamed);
    }
    if new.size == 0 && old.size > 0 {
        return Some(KindOutcome::Emptied);
    }
    Some(KindOutcome::Changed { layout, has_fields: !new.fields.is_empty() })
}

impl<'a> Ledgers<'a> {
    /// None if no kind has a row. Those of a census are fields, and its module's finding has them.
    fn cost(&self, kinds: &[Matched<&KindLayout>]) -> Option<KindCost<'a>> {
        let rows = kinds.iter().filter_map(|kind| self.rows.get(&*kind.latest().name));
        let rows: Vec<_> = rows.filter(|row| row.rows.iter().any(Option::is_some)).collect();
        let nodes = rows.iter().map(|row| row.counts()[1]).reduce(u64::saturating_add)?;
        let bytes = rows.iter().map(|row| row.requested_growth()).sum();
        Some(KindCost { module: self.module, nodes, bytes })
    }
}
