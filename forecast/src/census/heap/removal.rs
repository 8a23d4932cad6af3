//! What goes with the fields that are removed, or become numbers.
//!
//! A census knows how much heap lies below each field, but not which blocks those are. So where
//! only some of a type's instances go, they are taken to be like the rest, and the sum is then set
//! to what is known.

use std::collections::BTreeMap;

use irweigh_subject::census::{Field, SharedBlocks};
use irweigh_subject::{AllocatorModel, Measurement};

use super::holdings::RowChange;
use super::loss::{Loss, Share, count_with};
use crate::census::containers::Container;
use crate::census::edits::Edits;
use crate::census::graph::{Form, Graph, Holding, NodeId};
use crate::cost::{Cost, Estimate, judge};

/// Each round goes one type further from the root.
const MOST_ROUNDS: usize = 300;
/// With more fields than this, it is not worked out which of them lie within others.
const MOST_FIELDS: usize = 16;

pub(super) struct Removal {
    shares: Shares,
    /// What the fields own together, if the census tells.
    owned: Option<Owned>,
}

#[derive(Clone, Copy, Default)]
struct Owned {
    bytes: f64,
    blocks: f64,
    rounding: f64,
    /// False if one of the fields may lie within another, so that theirs cannot be added up.
    is_exact: bool,
}

/// By node.
struct Shares {
    /// Its instances that go with whatever holds them.
    of_holders: Vec<f64>,
    /// The same, or all for a field that is dropped.
    of_contents: Vec<f64>,
}

/// The instances of a type that are reached in one round.
#[derive(Clone, Copy, Default)]
struct Reached {
    all: f64,
    lost: f64,
}

impl Removal {
    /// `None` if no field is dropped that has anything in it.
    pub(super) fn new(graph: &Graph, edits: &Edits) -> Option<Self> {
        let has_parts =
            |id: NodeId| graph[id].container().is_some() || !graph[id].children.is_empty();
        let dropped =
            edits.all().map(|(id, _)| id).filter(|&id| edits.is_replaced(id) && has_parts(id));
        let dropped: Vec<NodeId> = dropped.collect();
        if dropped.is_empty() {
            return None;
        }
        let mut shares = Shares::new(graph, &dropped);
        let owned = owned_together(graph, &dropped, &shares);
        owned.inspect(|owned| shares.scale_to(graph, owned.bytes));
        Some(Self { shares, owned })
    }

    pub(super) fn of_holder(&self, id: NodeId) -> f64 {
        self.shares.of_holders[id.0]
    }

    pub(super) fn of_contents(&self, id: NodeId) -> f64 {
        self.shares.of_contents[id.0]
    }

    /// Of the `all` blocks with so many slots. One that is shared goes only with its last owner.
    pub(super) fn of_blocks(
        &self,
        graph: &Graph,
        id: NodeId,
        holding: Holding,
        slots: u64,
        all: f64,
    ) -> Share {
        let own = self.of_contents(id);
        let mut total = Share::default();
        let mut add = |share: f64, count: f64| {
            let share = Share::on_average(share);
            total.likely += share.likely * count / all;
            total.least += share.least * count / all;
            total.most += share.most * count / all;
        };
        let mut unshared = all;
        for shared in &holding.field.shared_blocks {
            let count = count_with(&shared.blocks, slots).min(unshared);
            unshared -= count;
            add(self.shares.of_last_owner(graph, shared), count);
        }
        add(own, unshared);
        total
    }
}

impl Shares {
    fn new(graph: &Graph, dropped: &[NodeId]) -> Self {
        // The owners of a shared block may own each other, so they start as lost.
        let everything = vec![1.0; graph.nodes.len()];
        let mut shares = Self { of_holders: everything.clone(), of_contents: everything };
        let mut of_types = BTreeMap::<NodeId, f64>::new();
        for _ in 0..MOST_ROUNDS {
            let before = shares.of_contents.clone();
            let next = shares.round(graph, dropped, &of_types);
            if std::mem::replace(&mut of_types, next) == of_types && before == shares.of_contents {
                break;
            }
        }
        shares.forget_unreached(graph, &of_types);
        shares
    }

    /// Goes down from the roots and from each type so far. Returns the new shares of the types.
    fn round(
        &mut self,
        graph: &Graph,
        dropped: &[NodeId],
        of_types: &BTreeMap<NodeId, f64>,
    ) -> BTreeMap<NodeId, f64> {
        let mut reached = BTreeMap::<NodeId, Reached>::new();
        let mut unvisited: Vec<_> = graph.roots.iter().map(|&root| (root, 0.0)).collect();
        unvisited.extend(of_types.iter().map(|(&id, &share)| (id, share)));
        while let Some((id, of_holder)) = unvisited.pop() {
            let node = &graph[id];
            let share = match node.form {
                // What a reference leads to stays with its owner.
                Form::Container(Container::Reference) => 0.0,
                _ if dropped.binary_search(&id).is_ok() => 1.0,
                _ => of_holder,
            };
            self.of_holders[id.0] = of_holder;
            self.of_contents[id.0] = share;
            match node.form {
                Form::Use if node.count == 0 => {}
                Form::Use => {
                    let instances = reached.entry(node.children[0]).or_default();
                    instances.all += node.count as f64;
                    instances.lost += node.count as f64 * share;
                }
                _ => {
                    let inside = self.inside_blocks(graph, id);
                    unvisited.extend(node.parts().map(|part| (part, inside)));
                }
            }
        }
        reached.into_iter().map(|(id, it)| (id, it.lost / it.all)).collect()
    }

    /// What no root leads to loses nothing.
    fn forget_unreached(&mut self, graph: &Graph, of_types: &BTreeMap<NodeId, f64>) {
        let mut is_reached = vec![false; graph.nodes.len()];
        let mut unvisited: Vec<NodeId> =
            graph.roots.iter().chain(of_types.keys()).copied().collect();
        while let Some(id) = unvisited.pop() {
            is_reached[id.0] = true;
            unvisited.extend(graph[id].parts().filter(|_| !matches!(graph[id].form, Form::Use)));
        }
        for id in graph.ids().filter(|id| !is_reached[id.0]) {
            self.of_holders[id.0] = 0.0;
            self.of_contents[id.0] = 0.0;
        }
    }

    /// The share of a node's parts that go, which is less than its own where its blocks are shared.
    fn inside_blocks(&self, graph: &Graph, id: NodeId) -> f64 {
        let own = self.of_contents[id.0];
        let blocks = graph[id].total(|field| field.blocks) as f64;
        let shared = graph[id].holdings.iter().flat_map(|holding| &holding.field.shared_blocks);
        let saved = shared.map(|shared| {
            let count: f64 = shared.blocks.iter().map(|bar| bar.count as f64).sum();
            count * (own - self.of_last_owner(graph, shared))
        });
        if blocks > 0.0 { (own - saved.sum::<f64>() / blocks).clamp(0.0, 1.0) } else { own }
    }

    fn of_last_owner(&self, graph: &Graph, shared: &SharedBlocks) -> f64 {
        let of_owner =
            |name: &String| graph.holders.get(&**name).map_or(0.0, |id| self.of_contents[id.0]);
        shared.owners.iter().map(of_owner).fold(f64::from(!shared.has_other_owner), f64::min)
    }

    /// The bytes that go with the containers that go wholly, and with those that go in part.
    fn lost_bytes(&self, graph: &Graph) -> [f64; 2] {
        let mut lost = [0.0; 2];
        for (node, &share) in graph.nodes.iter().zip(&self.of_contents) {
            let bytes = node.total(|field| field.bytes.saturating_add(field.placed_bytes)) as f64;
            lost[usize::from(share < 1.0)] += bytes * share;
        }
        lost
    }

    fn scale_to(&mut self, graph: &Graph, bytes: f64) {
        let [wholly, partly] = self.lost_bytes(graph);
        if partly > 0.0 {
            // A share that is scaled stays an estimate, and so stays between none and all.
            let factor = (bytes - wholly) / partly;
            let containers = graph.ids().filter(|&id| !graph[id].holdings.is_empty());
            for id in
                containers.filter(|id| self.of_contents[id.0].fract() > 0.0).collect::<Vec<_>>()
            {
                self.of_contents[id.0] = (self.of_contents[id.0] * factor).clamp(1e-9, 1.0 - 1e-9);
            }
        }
    }
}

/// The census books a shared block to the first of its owners, so that does not tell what goes.
fn owned_together(graph: &Graph, dropped: &[NodeId], shares: &Shares) -> Option<Owned> {
    let is_shared =
        |id: NodeId| graph[id].total(|it| it.shared + it.shared_blocks.len() as u64) > 0;
    if graph.ids().any(|id| shares.of_contents[id.0] > 0.0 && is_shared(id)) {
        return None;
    }
    let fields: Vec<&Field> = dropped.iter().map(|&id| graph[id].field).collect::<Option<_>>()?;
    let owners: Vec<_> = dropped.iter().zip(fields).filter(|(_, it)| it.owned_bytes > 0).collect();
    let mut owned = Owned { is_exact: true, ..Owned::default() };
    for &(id, field) in owners.iter().take(MOST_FIELDS) {
        let others: Vec<NodeId> = dropped.iter().copied().filter(|other| other != id).collect();
        let within_others =
            if owners.len() > 1 { Shares::new(graph, &others).of_holders[id.0] } else { 0.0 };
        owned.is_exact &= within_others.fract() == 0.0;
        owned.bytes += field.owned_bytes as f64 * (1.0 - within_others);
        owned.blocks += field.owned_blocks as f64 * (1.0 - within_others);
        owned.rounding += field.owned_rounding_bytes as f64 * (1.0 - within_others);
    }
    // Fields that lie within each other, as in a tree, would both be left out.
    let has_cycle = !owned.is_exact && owners.iter().all(|(id, _)| shares.of_holders[id.0] > 0.0);
    (owners.len() <= MOST_FIELDS && !has_cycle).then_some(owned)
}

/// Sets the sum of what the rows lose to what the census says that the fields own.
pub(super) fn settle(subject: &Measurement, loss: &Loss, rows: &mut [RowChange]) {
    let owned = loss.removal.as_ref().and_then(|removal| removal.owned);
    let Some(owned) = owned.filter(|_| !loss.has_duplicates()) else { return };
    let estimated: Cost = rows.iter().map(|row| row.of_lost.likely).sum();
    let mut partial: Vec<_> = rows.iter_mut().filter(|row| row.is_partly_lost).collect();

    let bytes = -owned.bytes.round() as i64 - estimated.requested_bytes;
    let mut missing = Cost::unrounded(bytes);
    // An earlier release gave only the bytes.
    if owned.blocks > 0.0 {
        let estimated_rounding = estimated.under(judge(subject)) - estimated.requested_bytes;
        let is_rounded = subject.allocator_model == judge(subject);
        let rounding =
            if is_rounded { -owned.rounding.round() as i64 - estimated_rounding } else { 0 };
        missing = Cost::of_each(|model| {
            bytes + if model == AllocatorModel::Unrounded { 0 } else { rounding }
        });
        missing.resident_bytes = bytes + rounding;
        missing.allocations = -owned.blocks.round() as i64 - estimated.allocations;
    }

    let weight = |row: &RowChange| row.of_lost.likely.requested_bytes as f64;
    let mut weights: f64 = partial.iter().map(|row| weight(row)).sum();
    for row in &mut partial {
        let part = missing.times(if weights < 0.0 { weight(row) / weights } else { 1.0 });
        weights -= weight(row);
        missing = missing - part;
        let settled = Estimate::from(row.of_lost.likely + part);
        row.of_lost = if owned.is_exact { settled } else { settled.or(row.of_lost) };
    }
}
