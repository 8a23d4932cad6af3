//! The block that a list or a hash table would have, if the same code filled it after the change.
//!
//! The allocation site tells how the block came about. Where that leaves several histories open,
//! each gives an outcome, the likeliest first.

use irweigh_subject::census::{Filling, Lengths};

use crate::census::containers::{Container, List, buckets_for};
use crate::census::layout::Layout;
use crate::cost::Block;

/// A list before or after the change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Form {
    pub(super) list: List,
    pub(super) element: Layout,
    /// The element of the vector that it is collected from.
    pub(super) source: Option<Layout>,
    /// Whether its spare capacity is dropped at the end.
    pub(super) is_shrunk: bool,
}

/// A block today, and after the change.
pub(super) type Outcome = [Block; 2];

/// How a list came by its capacity.
#[derive(Clone, Copy)]
enum Growth {
    /// From nothing, one element at a time.
    Pushed,
    /// By steps that are not known.
    Stepwise,
    /// `collect` knew its length.
    Collected,
    Cloned,
    Asked,
    /// It has the block of a vector with this capacity.
    Reused {
        slots: u64,
    },
}

#[derive(Clone, Copy)]
struct History {
    growth: Growth,
    /// Whether it was then cut down to today's capacity.
    was_cut: bool,
}

/// `is_length_promised` is whether `collect` has filled each list of the field exactly.
pub(super) fn of_list(
    bar: &Lengths,
    old: Form,
    new: Form,
    is_length_promised: bool,
) -> Vec<Outcome> {
    // `shrink_to_fit` makes a new block, and does not cut the old one down.
    if matches!(old.list, List::CppVector | List::CppString) {
        let capacity = if new.is_shrunk { bar.length } else { bar.capacity };
        return vec![[old.block(bar.length, bar.capacity, 0), new.block(bar.length, capacity, 0)]];
    }
    let mut outcomes = Vec::new();
    for history in histories(bar, old, is_length_promised) {
        let cut_from = match history.growth {
            Growth::Reused { slots } => slots.saturating_mul(old.source.map_or(0, |it| it.size)),
            _ if history.was_cut => {
                old.size(old.list.capacity_after_pushes(bar.length, old.element.size))
            }
            _ => 0,
        };
        let today = old.block(bar.length, bar.capacity, cut_from);
        // A boxed slice does not grow, so what replaces it is given just the room that it needs.
        if old.list == List::BoxedSlice && new.list != List::BoxedSlice {
            outcomes.push([today, new.block(bar.length, bar.length, 0)]);
            continue;
        }
        for bytes in reused_bytes(bar, history.growth, old, new) {
            outcomes.push([today, new.finish(bar, history, bytes / new.element.size, bytes)]);
        }
        if !new.reuses_source() {
            for capacity in capacities(bar, history.growth, old, new) {
                outcomes.push([today, new.finish(bar, history, capacity, new.size(capacity))]);
            }
        }
    }
    outcomes.dedup();
    outcomes
}

fn histories(bar: &Lengths, old: Form, is_length_promised: bool) -> Vec<History> {
    let whole = |growth| History { growth, was_cut: false };
    let looks_pushed = bar.capacity == old.list.capacity_after_pushes(bar.length, old.element.size);
    let growths = match (bar.filled_by, old.source) {
        (Some(Filling::Shrink), _) => {
            let otherwise = History { growth: Growth::Asked, was_cut: false };
            return vec![History { growth: Growth::Pushed, was_cut: true }, otherwise];
        }
        (Some(Filling::Reuse), Some(source)) if old.reuses_source() => {
            vec![Growth::Reused { slots: old.size(bar.capacity).div_ceil(source.size) }]
        }
        (Some(Filling::Collect), _) if is_length_promised => vec![Growth::Collected],
        (Some(Filling::Push | Filling::Collect), _) if looks_pushed => vec![Growth::Pushed],
        (Some(Filling::Push | Filling::Collect | Filling::Extend), _) => vec![Growth::Stepwise],
        (Some(Filling::Clone), _) => vec![Growth::Cloned],
        (Some(Filling::Exact), _) => vec![Growth::Asked],
        _ if old.size(bar.capacity) == 0 => vec![Growth::Pushed, Growth::Cloned],
        _ if looks_pushed && old.list != List::BoxedSlice => vec![Growth::Pushed, Growth::Asked],
        _ => vec![Growth::Asked],
    };
    growths.into_iter().map(whole).collect()
}

/// The sizes that the source's block may have, if `collect` takes that over after the change.
fn reused_bytes(bar: &Lengths, growth: Growth, old: Form, new: Form) -> Vec<u64> {
    let Some(source) = new.source.filter(|_| new.reuses_source()) else { return Vec::new() };
    let slots = match growth {
        Growth::Reused { slots } => vec![slots],
        _ if old.reuses_source() => vec![bar.capacity],
        _ => vec![bar.length, List::Vec.capacity_after_pushes(bar.length, source.size)],
    };
    slots.into_iter().map(|slots| slots.saturating_mul(source.size)).collect()
}

fn capacities(bar: &Lengths, growth: Growth, old: Form, new: Form) -> Vec<u64> {
    let &Lengths { length, capacity, .. } = bar;
    let first = new.list.first_capacity(new.element.size);
    let old_first = old.list.first_capacity(old.element.size);
    let pushed = new.list.capacity_after_pushes(length, new.element.size);
    let in_one_step = if length == 0 { 0 } else { length.max(first) };
    let is_small = matches!(new.list, List::Small { .. });
    let was_small = matches!(old.list, List::Small { .. });
    match growth {
        Growth::Pushed => vec![pushed],
        Growth::Stepwise if is_small => {
            let as_reserved = new.list.capacity_after_pushes(capacity, new.element.size);
            let has_reserve = capacity > (2 * length).max(old_first);
            if has_reserve { vec![pushed, as_reserved] } else { vec![pushed] }
        }
        Growth::Stepwise if first == old_first && !was_small => vec![capacity],
        Growth::Stepwise if capacity <= old_first || was_small => {
            vec![in_one_step, pushed.max(first)]
        }
        Growth::Stepwise => vec![capacity.max(first), pushed.max(first), in_one_step],
        Growth::Collected | Growth::Cloned if is_small => vec![pushed],
        Growth::Collected | Growth::Cloned => vec![length],
        Growth::Asked if length <= new.list.inline_slots() && is_small => vec![length, capacity],
        Growth::Asked => vec![capacity],
        Growth::Reused { .. } => {
            let collected = capacities(bar, Growth::Collected, old, new);
            [collected, vec![pushed]].concat()
        }
    }
}

impl Form {
    /// The standard library's rule for collecting in place.
    fn reuses_source(self) -> bool {
        let fits =
            |source: Layout| source.align == self.element.align && source.size >= self.element.size;
        matches!(self.list, List::Vec | List::BoxedSlice)
            && self.element.size > 0
            && self.source.is_some_and(fits)
    }

    fn size(self, capacity: u64) -> u64 {
        let slots = if capacity > self.list.inline_slots() { capacity } else { 0 };
        Container::List(self.list).block_size(slots, &[self.element])
    }

    fn block(self, length: u64, capacity: u64, cut_from: u64) -> Block {
        let spare = capacity.saturating_sub(length).saturating_mul(self.element.size);
        Block { size: self.size(capacity), spare, cut_from }
    }

    /// The block that is left of one that has grown to this capacity and size.
    fn finish(self, bar: &Lengths, history: History, capacity: u64, size: u64) -> Block {
        let capacity = match self.list {
            _ if self.is_shrunk => bar.length,
            List::BoxedSlice => bar.length,
            _ if history.was_cut => capacity.min(bar.capacity),
            _ => capacity,
        };
        self.block(bar.length, capacity, size)
    }
}

/// A table's length is its entries, and its capacity its buckets.
pub(super) fn of_table(bar: &Lengths, [old, new]: [Layout; 2], is_shrunk: bool) -> Vec<Outcome> {
    let block = |buckets: u64, entry: Layout| Block {
        size: Container::HashTable.block_size(buckets, &[entry]),
        spare: buckets.saturating_sub(bar.length).saturating_mul(entry.size),
        cut_from: 0,
    };
    let least = |entry: Layout| buckets_for(bar.capacity.min(1), entry.size);
    let needed = buckets_for(bar.length, new.size);
    let kept = bar.capacity.max(least(new));
    let buckets = match bar.filled_by {
        _ if is_shrunk => vec![needed],
        _ if bar.capacity > least(old) => vec![kept],
        Some(Filling::Push | Filling::Extend | Filling::Shrink) => vec![needed.max(least(new))],
        _ => vec![needed.max(least(new)), kept],
    };
    buckets.into_iter().map(|it| [block(bar.capacity, old), block(it, new)]).collect()
}
