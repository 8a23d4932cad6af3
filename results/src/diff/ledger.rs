//! The rows of two ledgers, each with the kind whose nodes it counts.

use std::collections::BTreeMap;

use irweigh_subject::{KindLayout, Row};

use super::kinds::{LayoutDiff, MemberDiff};
use super::matching::{Matched, Matching};

/// One row or one kind, before and after.
#[derive(Clone, Copy, Debug)]
pub struct RowDiff<'a> {
    /// The new one, if it was renamed.
    pub name: &'a str,
    /// Both are missing for a kind that the module does not use.
    pub rows: [Option<&'a Row>; 2],
    /// Both are missing for the row of a store.
    pub kinds: [Option<&'a KindLayout>; 2],
}

impl<'a> RowDiff<'a> {
    pub fn counts(&self) -> [u64; 2] {
        self.rows.map(|row| row.map_or(0, |row| row.count))
    }

    pub fn requested_growth(&self) -> f64 {
        let [old, new] = self.rows.map(|row| row.map_or(0.0, |row| row.requested_bytes as f64));
        new - old
    }

    /// How many more bytes each node takes on the heap, with what its block holds beside its fields.
    pub fn growth_of_each(&self) -> Option<f64> {
        let each =
            |row: &Row| (row.count > 0).then(|| row.requested_bytes as f64 / row.count as f64);
        Some(each(self.rows[1]?)? - each(self.rows[0]?)?)
    }

    pub fn layout(&self) -> Option<LayoutDiff<'a>> {
        Some(LayoutDiff::new([self.kinds[0]?, self.kinds[1]?]))
    }

    pub fn is_resized(&self) -> bool {
        matches!(self.kinds, [Some(old), Some(new)] if old.size != new.size)
    }

    /// Empty unless both sides list the kind's fields.
    pub fn changed_fields(&self) -> Vec<MemberDiff<'a>> {
        let are_listed = self.kinds.iter().flatten().all(|kind| !kind.fields.is_empty());
        self.layout().filter(|_| are_listed).map(|layout| layout.fields).unwrap_or_default()
    }
}

/// Rows are paired by name, or else by a kind that was renamed and has as many nodes as before.
/// The kinds that have no row come last.
pub fn match_rows<'a>(
    [old, new]: [&'a [Row]; 2],
    kinds: &[Matched<&'a KindLayout>],
) -> Vec<RowDiff<'a>> {
    let mut rowless: BTreeMap<&str, _> =
        kinds.iter().map(|kind| (&*kind.latest().name, kind.sides())).collect();
    let is_renamed = |old: &Row, new: &Row| {
        let old_kind = rowless.get(&*new.name).and_then(|&[old_kind, _]| old_kind);
        old.count == new.count && old_kind.is_some_and(|kind| kind.name == old.name)
    };
    let rows = Matching::new(old, new).by_key(|row| &row.name).by_rule(is_renamed).finish();

    let mut diffs = Vec::new();
    for row in rows {
        let name = &*row.latest().name;
        let kinds = rowless.remove(name).unwrap_or_default();
        diffs.push(RowDiff { name, rows: row.sides(), kinds });
    }
    diffs.extend(rowless.into_iter().map(|(name, kinds)| RowDiff { name, rows: [None; 2], kinds }));
    diffs
}
