//! What is no longer there after a change: all that a dropped field owned, and the duplicates of a
//! type that is hash-consed.

use std::collections::{BTreeMap, BTreeSet};

use irweigh_subject::Blocks;
use irweigh_subject::census::row_name;

use super::removal::Removal;
use crate::census::edits::Edits;
use crate::census::graph::{Graph, Holding, NodeId};
use crate::cost::Estimate;

/// The part of some instances or blocks that goes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Share {
    pub(super) likely: f64,
    pub(super) least: f64,
    pub(super) most: f64,
}

impl Share {
    fn exact(share: f64) -> Self {
        Self { likely: share, least: share, most: share }
    }

    /// One that is known only on average, and so may be any part of a few blocks.
    pub(super) fn on_average(share: f64) -> Self {
        Self { likely: share, least: share.floor(), most: share.ceil() }
    }

    /// What goes by either of two causes, which may or may not meet.
    fn with(self, other: Self) -> Self {
        let least = self.least.max(other.least);
        let most = (self.most + other.most).min(1.0);
        Self { likely: 1.0 - (1.0 - self.likely) * (1.0 - other.likely), least, most }
    }

    pub(super) fn of(self, cost: Estimate) -> Estimate {
        cost.times(self.likely).or(cost.times(self.least)).or(cost.times(self.most))
    }

    pub(super) fn of_rest(self, cost: Estimate) -> Estimate {
        Self { likely: 1.0 - self.likely, least: 1.0 - self.most, most: 1.0 - self.least }.of(cost)
    }
}

pub(super) struct Loss<'a> {
    graph: &'a Graph<'a>,
    pub(super) removal: Option<Removal>,
    /// The definitions of the types that are hash-consed.
    hash_consed: Vec<NodeId>,
    /// By the name of a row of the ledger, the blocks that the duplicates of each of those own.
    of_duplicates: BTreeMap<&'a str, Vec<&'a [Blocks]>>,
}

impl<'a> Loss<'a> {
    pub(super) fn new(graph: &'a Graph<'a>, edits: &Edits) -> Self {
        let hash_consed = edits.all().filter(|(_, edit)| edit.is_hash_consed);
        let hash_consed: Vec<NodeId> = hash_consed.map(|(id, _)| id).collect();
        let mut of_duplicates = BTreeMap::<_, Vec<_>>::new();
        let lists = hash_consed.iter().filter_map(|&id| graph[id].row?.duplicate_blocks.as_ref());
        for listed in lists.flatten() {
            of_duplicates.entry(&*listed.row).or_default().push(&listed.blocks[..]);
        }
        Self { graph, removal: Removal::new(graph, edits), hash_consed, of_duplicates }
    }

    /// The containers that lose any blocks.
    pub(super) fn holders(&self) -> BTreeSet<NodeId> {
        let fields = self.graph.holders.iter().filter(|_| self.has_any());
        fields.map(|(_, &id)| id).filter(|&id| self.reaches(id)).collect()
    }

    fn has_any(&self) -> bool {
        self.removal.is_some() || self.has_duplicates()
    }

    pub(super) fn has_duplicates(&self) -> bool {
        !self.of_duplicates.is_empty()
    }

    pub(super) fn reaches(&self, container: NodeId) -> bool {
        let has_duplicates = |&holding: &Holding| self.duplicates_in(holding).next().is_some();
        self.is_dropped(container) || self.graph[container].holdings.iter().any(has_duplicates)
    }

    pub(super) fn is_dropped(&self, id: NodeId) -> bool {
        self.removal.as_ref().is_some_and(|removal| removal.of_contents(id) > 0.0)
    }

    pub(super) fn by_removal(&self, id: NodeId) -> Share {
        Share::on_average(self.removal.as_ref().map_or(0.0, |removal| removal.of_holder(id)))
    }

    /// Of a field or a variant. Any type may lie within a duplicate.
    pub(super) fn of_instances(&self, id: NodeId) -> Share {
        let of_type = |&of: &NodeId| {
            let row = self.graph[of].row;
            let share =
                row.map_or(0.0, |row| row.duplicates.unwrap_or(0) as f64 / row.count.max(1) as f64);
            let is_own = self.graph[id].owner.zip(row).is_some_and(|(a, b)| std::ptr::eq(a, b));
            Share {
                likely: if is_own { share.min(1.0) } else { 0.0 },
                least: 0.0,
                most: share.ceil().min(1.0),
            }
        };
        self.hash_consed.iter().map(of_type).fold(self.by_removal(id), Share::with)
    }

    /// Of a container's blocks with so many slots.
    pub(super) fn of_blocks(&self, id: NodeId, holding: Holding, slots: u64) -> Share {
        if !self.has_any() && self.hash_consed.is_empty() {
            return Share::default();
        }
        let all = holding.row.map_or(0.0, |row| count_with(&row.blocks, slots));
        if all == 0.0 {
            return self.of_instances(id);
        }
        let removed = match &self.removal {
            Some(removal) => removal.of_blocks(self.graph, id, holding, slots, all),
            None => Share::default(),
        };
        let duplicates = self.duplicates_in(holding).map(|bars| count_with(bars, slots) / all);
        duplicates.map(|share| Share::exact(share.min(1.0))).fold(removed, Share::with)
    }

    /// Of what a container has in an arena.
    pub(super) fn of_placed(&self, id: NodeId, holding: Holding) -> Share {
        let bytes =
            |bars: &[Blocks]| bars.iter().map(|it| it.size as f64 * it.count as f64).sum::<f64>();
        let all = holding.field.placed_bytes as f64 + holding.field.bytes as f64;
        let duplicates = self.duplicates_in(holding).map(|bars| bytes(bars) / all);
        duplicates.map(|share| Share::exact(share.min(1.0))).fold(self.of_unshared(id), Share::with)
    }

    fn of_unshared(&self, id: NodeId) -> Share {
        Share::on_average(self.removal.as_ref().map_or(0.0, |removal| removal.of_contents(id)))
    }

    fn duplicates_in(&self, holding: Holding) -> impl Iterator<Item = &'a [Blocks]> {
        let name =
            self.has_duplicates().then(|| row_name(&holding.field.name, holding.field.is_borrowed));
        name.and_then(|name| self.of_duplicates.get(&*name)).into_iter().flatten().copied()
    }
}

pub(super) fn count_with(bars: &[Blocks], slots: u64) -> f64 {
    bars.iter().filter(|bar| bar.nodes.unwrap_or(0) == slots).map(|bar| bar.count as f64).sum()
}
