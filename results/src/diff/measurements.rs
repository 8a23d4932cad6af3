//! The rows that changed between two measurements, in each way of counting their bytes.

use std::cmp::Reverse;

use irweigh_subject::{AllocatorModel, Measurement, Row};

use super::kinds::match_kinds;
use super::ledger::{RowDiff, match_rows};
use super::moves::{Move, moves};
use super::pairs::Pair;
use crate::model::JEMALLOC;

/// For the same requests, glibc spends a little more or less by which chunks it had free.
const GLIBC_CHANCE: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    Requested,
    /// What the allocator of the measurements spent.
    Measured,
    /// What another allocator would spend on their blocks.
    Predicted(AllocatorModel),
}

/// One way to count the bytes of two measurements.
#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    pub basis: Basis,
    pub sides: [&'a Measurement; 2],
}

impl Column<'_> {
    pub fn growth(&self, diff: &RowDiff) -> f64 {
        let [old, new] = [0, 1].map(|side| match diff.rows[side] {
            Some(row) => self.bytes(self.sides[side], row),
            None => 0.0,
        });
        new - old
    }

    /// Of the whole heap, with what is in no row.
    pub fn heap_growth(&self) -> f64 {
        let [old, new] = self.sides.map(|side| match self.basis {
            Basis::Requested => side.requested_bytes,
            Basis::Measured => side.live_bytes,
            Basis::Predicted(model) => side.predicted_bytes(model),
        });
        new as f64 - old as f64
    }

    fn bytes_of_move(&self, moved: &Move) -> f64 {
        let side = self.sides[1];
        let model = match self.basis {
            Basis::Requested => return moved.bytes() as f64,
            Basis::Measured => side.allocator_model,
            Basis::Predicted(model) => model,
        };
        moved
            .blocks
            .iter()
            .map(|&(size, count)| side.footprint(model, size) as f64 * count as f64)
            .sum()
    }

    /// Whether it is glibc's own count, of blocks whose requests are known and can be compared.
    fn varies_by_chance(&self) -> bool {
        let is_glibc = |side: &&Measurement| {
            side.allocator_model == AllocatorModel::Glibc && side.listed_blocks() > 0
        };
        self.basis == Basis::Measured && self.sides.iter().all(is_glibc)
    }

    /// The row may be from the same subject's measurement under another allocator.
    fn bytes(&self, side: &Measurement, row: &Row) -> f64 {
        let requested = row.requested_bytes as f64;
        match self.basis {
            Basis::Requested => requested,
            Basis::Predicted(model) => requested + side.predicted_overhead(model, row) as f64,
            Basis::Measured => {
                let own = side.ledger.iter().find(|own| own.name == row.name);
                own.map_or(0.0, |own| own.bytes as f64)
            }
        }
    }
}

#[derive(Debug)]
pub struct MeasurementDiff<'a> {
    pub requested: Column<'a>,
    /// Under the pair's allocator.
    pub measured: Column<'a>,
    /// Under each other allocator.
    pub others: Vec<Column<'a>>,
    /// Those that changed, the dearest first.
    pub rows: Vec<RowDiff<'a>>,
    /// What has only gone from one of those to another.
    pub moves: Vec<Move<'a>>,
}

impl<'a> MeasurementDiff<'a> {
    pub fn new(pair: &Pair<'a>) -> Self {
        let sides = [pair.old, pair.new];
        let requested = Column { basis: Basis::Requested, sides };
        let measured = Column { basis: Basis::Measured, sides };
        let mut diff = Self {
            requested,
            measured,
            others: other_columns(pair),
            rows: Vec::new(),
            moves: Vec::new(),
        };

        // The kinds of a census have no rows: its types are compared by themselves.
        let kinds_of = |side: &'a Measurement| {
            side.kinds.iter().map(|kind| &**kind).filter(|_| pair.censuses().is_none())
        };
        let kinds = match_kinds(kinds_of(pair.old), kinds_of(pair.new));
        let mut rows = match_rows([&pair.old.ledger, &pair.new.ledger], &kinds);
        rows.retain(|row| has_changed(row, diff.columns()));
        // In a census, the row that a block moves to is the field that now owns it, which is news.
        if pair.censuses().is_none() {
            diff.moves = moves(&rows);
        }
        rows.sort_by_cached_key(|row| {
            Reverse([measured, requested].map(|column| diff.net_growth(&column, row).abs() as u64))
        });
        diff.rows = rows;
        diff
    }

    /// A row's growth without the blocks that have only moved in or out.
    pub fn net_growth(&self, column: &Column, row: &RowDiff) -> f64 {
        let moved_in = |it: &Move| {
            let sign = f64::from(i8::from(it.to == row.name) - i8::from(it.from == row.name));
            sign * column.bytes_of_move(it)
        };
        column.growth(row) - self.moves.iter().map(moved_in).sum::<f64>()
    }

    /// Whether a total or a row differs, by more than glibc's chance.
    pub fn has_changed(pair: &Pair<'a>) -> bool {
        have_totals_changed(pair) || Self::new(pair).has_changed_row()
    }

    fn has_changed_row(&self) -> bool {
        let exact_columns = || self.columns().filter(|column| !column.varies_by_chance());
        self.rows.iter().any(|row| has_changed(row, exact_columns()))
    }

    pub fn columns(&self) -> impl Iterator<Item = &Column<'a>> {
        [&self.requested, &self.measured].into_iter().chain(&self.others)
    }
}

fn have_totals_changed(pair: &Pair) -> bool {
    let repeating = |side: &Measurement| {
        (side.requested_bytes, side.allocations, side.predicted_bytes(AllocatorModel::Glibc))
    };
    let requested_peaks = pair.old.peak_requested_bytes.zip(pair.new.peak_requested_bytes);
    let measured = Column { basis: Basis::Measured, sides: [pair.old, pair.new] };
    let chance = if measured.varies_by_chance() { GLIBC_CHANCE } else { 0.0 };
    let differ = |[old, new]: [u64; 2]| old.abs_diff(new) as f64 > chance * old as f64;
    repeating(pair.old) != repeating(pair.new)
        || requested_peaks.is_some_and(|(old, new)| old != new)
        || differ([pair.old.live_bytes, pair.new.live_bytes])
        || pair.peaks().is_some_and(differ)
}

fn has_changed<'a>(row: &RowDiff, mut columns: impl Iterator<Item = &'a Column<'a>>) -> bool {
    row.is_resized() || !row.changed_fields().is_empty() || columns.any(|it| it.growth(row) != 0.0)
}

fn other_columns<'a>(pair: &Pair<'a>) -> Vec<Column<'a>> {
    let [old, new] = pair.subjects;
    let mut columns = Vec::new();
    for old in old.measurements.iter().filter(|old| old.allocator != pair.old.allocator) {
        let new = new.under(&old.allocator);
        columns.extend(new.map(|new| Column { basis: Basis::Measured, sides: [old, new] }));
    }
    let sides = [pair.old, pair.new];
    let has_jemalloc = pair.old.allocator == JEMALLOC
        || columns.iter().any(|column| column.sides[0].allocator == JEMALLOC);
    if !has_jemalloc && sides.iter().all(|side| side.listed_blocks() > 0) {
        columns.push(Column { basis: Basis::Predicted(AllocatorModel::Jemalloc), sides });
    }
    columns
}
