//! Blocks that have only gone from one row to another, as when a class is renamed or split.

use std::collections::BTreeMap;

use super::ledger::RowDiff;

/// Fewer blocks of one size may leave one row and appear in another by chance.
const FEWEST_BLOCKS: i128 = 8;
/// A block that is this large is told by its size alone.
const DISTINCTIVE_SIZE: u64 = 4096;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move<'a> {
    pub from: &'a str,
    pub to: &'a str,
    /// Each size, and how many blocks have it.
    pub blocks: Vec<(u64, u64)>,
}

impl Move<'_> {
    /// As requested.
    pub fn bytes(&self) -> u64 {
        self.blocks
            .iter()
            .map(|(size, count)| size.saturating_mul(*count))
            .fold(0, u64::saturating_add)
    }
}

/// The blocks of one size have moved if one row has lost just as many as others have gained, or the
/// reverse. The largest move comes first.
pub fn moves<'a>(rows: &[RowDiff<'a>]) -> Vec<Move<'a>> {
    let mut by_size = BTreeMap::<u64, BTreeMap<&str, i128>>::new();
    for row in rows {
        for (side, sign) in row.rows.into_iter().zip([-1, 1]) {
            for bar in side.iter().flat_map(|side| &side.blocks) {
                *by_size.entry(bar.size).or_default().entry(row.name).or_default() +=
                    sign * i128::from(bar.count);
            }
        }
    }

    let mut moved = BTreeMap::<(&str, &str), Vec<(u64, u64)>>::new();
    for (size, changes) in by_size {
        let is_notable = |&(_, count): &(&str, i128)| {
            count != 0 && (count.abs() >= FEWEST_BLOCKS || size >= DISTINCTIVE_SIZE)
        };
        let (gains, mut losses): (Vec<_>, Vec<_>) =
            changes.into_iter().filter(is_notable).partition(|&(_, count)| count > 0);
        let mut add = |from, to, count: i128| {
            moved.entry((from, to)).or_default().push((size, count.unsigned_abs() as u64));
        };
        let is_balanced = gains.iter().chain(&losses).map(|(_, count)| count).sum::<i128>() == 0;
        match (&losses[..], &gains[..]) {
            (&[(from, _)], _) if is_balanced => gains.iter().for_each(|&(to, n)| add(from, to, n)),
            (_, &[(to, _)]) if is_balanced => losses.iter().for_each(|&(from, n)| add(from, to, n)),
            _ => {
                for (to, count) in gains {
                    let equal = losses.iter().position(|&(_, lost)| lost == -count);
                    equal.into_iter().for_each(|at| add(losses.swap_remove(at).0, to, count));
                }
            }
        }
    }
    let mut all: Vec<_> =
        moved.into_iter().map(|((from, to), blocks)| Move { from, to, blocks }).collect();
    all.sort_by_key(|it| std::cmp::Reverse(it.bytes()));
    all
}

#[cfg(test)]
mod tests {
    use irweigh_subject::Row;

    use super::*;

    fn row(blocks: &[(usize, usize)]) -> Row {
        let mut row = Row::default();
        blocks.iter().for_each(|&(size, count)| row.add_blocks(size, count, 0));
        row
    }

    #[test]
    fn a_row_that_is_split_has_moved_and_one_that_has_grown_has_not() {
        let rows = [row(&[(72, 100)]), row(&[(72, 60)]), row(&[(72, 40)]), row(&[(64, 100)])];
        let diff = |name, rows| RowDiff { name, rows, kinds: [None; 2] };
        let diffs = [
            diff("Branch", [Some(&rows[0]), None]),
            diff("CondBr", [None, Some(&rows[1])]),
            diff("UncondBr", [None, Some(&rows[2])]),
            diff("Load", [None, Some(&rows[3])]),
        ];
        let moved = |to, count| Move { from: "Branch", to, blocks: vec![(72, count)] };
        assert_eq!(moves(&diffs), [moved("CondBr", 60), moved("UncondBr", 40)]);
    }
}
