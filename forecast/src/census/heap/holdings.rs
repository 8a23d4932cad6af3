//! What becomes of the blocks that an owning field has today.

use std::collections::BTreeMap;

use irweigh_subject::census::{Filling, Lengths, row_name};
use irweigh_subject::{AllocatorModel, Blocks};

use super::lists::{self, Form, Outcome};
use super::loss::Loss;
use super::{Bill, Heap};
use crate::census::building::LARGEST_SIZE;
use crate::census::containers::{Container, List};
use crate::census::edits::Becomes;
use crate::census::graph::{Holding, NodeId};
use crate::census::layout::{self, Layout};
use crate::cost::{Block, Cost, Estimate};

const UNKNOWN_HISTORY: &str = "The allocation sites do not tell all of how some lists were filled, \
    which decides their capacity after the change. The range covers the usual ways.";
const NO_SITES: &str = "The census has no allocation sites for some vectors. None of them is taken \
    to have reused the block of another, as `collect` may do.";
const PARTLY_LOST: &str = "Only some instances of a type go, and the census does not say which. \
    They are taken to be like the rest, and any range covers every choice of them.";
const IN_ARENA: &str =
    "In an arena the nodes' own bytes are counted. Its reserve moves by whole chunks.";
const STILL_SHARED: &str =
    "Some of what is dropped is shared, and stays while it has another owner.";

/// The change in one row of the ledger.
#[derive(Default)]
pub(super) struct RowChange {
    pub(super) name: String,
    pub(super) count: u64,
    /// In the blocks that stay.
    pub(super) of_kept: Estimate,
    /// The saving by those that go.
    pub(super) of_lost: Estimate,
    /// Whether it is not known which of its blocks go.
    pub(super) is_partly_lost: bool,
}

/// Blocks that fare alike.
struct Bar {
    slots: u64,
    count: u64,
    outcomes: Vec<Outcome>,
}

impl Heap<'_> {
    pub(super) fn changes_of_holdings(
        &self,
        id: NodeId,
        loss: &Loss,
        bill: &mut Bill,
    ) -> Vec<RowChange> {
        let node = &self.graph[id];
        let is_resized = |part: NodeId| self.new_layout(part) != self.graph[part].today;
        let is_changed = self.edits.get(id).is_some() || node.dependencies().any(is_resized);
        let Some(container) = node.container().filter(|_| is_changed || loss.reaches(id)) else {
            return Vec::new();
        };
        let change = |&holding: &Holding| self.change_of(id, container, holding, loss, bill);
        node.holdings.iter().map(change).collect()
    }

    fn change_of(
        &self,
        id: NodeId,
        container: Container,
        holding: Holding,
        loss: &Loss,
        bill: &mut Bill,
    ) -> RowChange {
        let Holding { field, row } = holding;
        let bars = self.bars(id, container, holding);
        let untouched = untouched_share(holding, &bars);
        let remainder = self.remainder_per_block(id, holding);
        // The census tells what is lost by the number of slots, so these are priced together.
        let mut by_slots = BTreeMap::<u64, [Estimate; 2]>::new();
        for Bar { slots, count, outcomes } in bars {
            let cost = |block: Block| {
                block.cost(self.subject, count, untouched).with_remainders(remainder)
            };
            let [change, saving] = by_slots.entry(slots).or_default();
            *change = *change
                + Estimate::of_any(outcomes.iter().map(|&[today, then]| cost(then) - cost(today)));
            *saving = *saving + Estimate::of_any(outcomes.iter().map(|&[today, _]| -cost(today)));
        }
        let with_loss = |(slots, [change, saving]): (u64, [Estimate; 2])| {
            (change, saving, loss.of_blocks(id, holding, slots))
        };
        let mut parts: Vec<_> = by_slots.into_iter().map(with_loss).collect();
        if field.placed_bytes > 0 {
            let today = Cost::unrounded(field.placed_bytes.try_into().unwrap_or(i64::MAX));
            let change = today.times(self.growth_of_slot(id) - 1.0);
            parts.push((change.into(), (-today).into(), loss.of_placed(id, holding)));
        }

        let name = row_name(&field.name, field.is_borrowed);
        let count = row.map_or(0, |row| row.count);
        let mut total = RowChange { name, count, ..RowChange::default() };
        for (change, saving, lost) in parts {
            let of_kept = lost.of_rest(change);
            let of_lost = lost.of(saving);
            if !change.times(1.0 - lost.least).is_certain() || !saving.times(lost.most).is_certain()
            {
                bill.note(UNKNOWN_HISTORY);
            }
            if lost.least < lost.most && [change, saving] != [Estimate::default(); 2] {
                total.is_partly_lost = true;
                bill.note(PARTLY_LOST);
            }
            total.of_kept = total.of_kept + of_kept;
            total.of_lost = total.of_lost + of_lost;
        }
        let has_no_site = field.blocks > 0 && field.lengths.iter().all(|it| it.filled_by.is_none());
        let is_vec = container == Container::List(List::Vec);
        if is_vec && has_no_site && self.growth_of_slot(id) != 1.0 {
            bill.note(NO_SITES);
        }
        if field.placed_bytes > 0 && total.of_kept + total.of_lost != Estimate::default() {
            bill.note(IN_ARENA);
        }
        if loss.is_dropped(id) && (field.shared > 0 || !field.shared_blocks.is_empty()) {
            bill.note(STILL_SHARED);
        }
        total
    }

    /// glibc leaves 16 bytes attached to a block when it splits a free one that is just too large.
    /// How often depends on the program's other blocks, so the field's own are the guide.
    pub(super) fn remainder_per_block(&self, id: NodeId, holding: Holding) -> f64 {
        let field = holding.field;
        let is_glibc = self.subject.allocator_model == AllocatorModel::Glibc;
        let Some(container) = self.graph[id].container().filter(|_| is_glibc && field.blocks > 0)
        else {
            return 0.0;
        };
        let today = |bar: &Bar| {
            bar.outcomes.first().map(|[today, _]| today.cost(self.subject, bar.count, 0.0))
        };
        let modelled: Cost = self.bars(id, container, holding).iter().filter_map(today).sum();
        let measured = field.bytes as f64 + field.rounding_bytes as f64;
        ((measured - modelled.glibc_bytes as f64) / field.blocks as f64).clamp(0.0, 16.0)
    }

    /// By their lengths where the capacity may change, and else by their sizes.
    fn bars(&self, id: NodeId, container: Container, holding: Holding) -> Vec<Bar> {
        let Holding { field, row } = holding;
        let is_listed = field.placed_bytes == 0 && !field.is_typed_by_site;
        let bar = |bar: &Lengths| {
            Some(Bar {
                slots: bar.capacity,
                count: bar.count,
                outcomes: self.outcomes(id, holding, bar)?,
            })
        };
        let by_lengths =
            is_listed.then(|| field.lengths.iter().map(bar).collect::<Option<Vec<_>>>());
        if let Some(bars) = by_lengths.flatten().filter(|bars| !bars.is_empty()) {
            return bars;
        }

        // Only the sum of the spare bytes is known, so they are spread evenly.
        let spare_share =
            field.spare_bytes as f64 / (field.bytes as f64 + field.placed_bytes as f64);
        let block =
            |size: u64| Block { size, spare: (size as f64 * spare_share) as u64, cut_from: 0 };
        let bar = |bar: &Blocks| {
            let slots = bar.nodes.unwrap_or(0);
            let old =
                self.size_of_contents(id, container, slots, &|ids| self.graph.layouts_of(ids));
            let new = self.size_of_contents(id, container, slots, &|ids| self.new_layouts(ids));
            let is_gone = self.edits.becomes(id) == Some(Becomes::Unboxed);
            let size = if is_gone { 0 } else { bar.size.saturating_sub(old).saturating_add(new) };
            Bar { slots, count: bar.count, outcomes: vec![[block(bar.size), block(size)]] }
        };
        row.iter().flat_map(|row| &row.blocks).map(bar).collect()
    }

    /// `None` unless the container is a list or a hash table.
    fn outcomes(&self, id: NodeId, holding: Holding, bar: &Lengths) -> Option<Vec<Outcome>> {
        let node = &self.graph[id];
        let &element = node.children.first()?;
        let is_shrunk = self.edits.get(id).is_some_and(|edit| edit.is_shrunk);
        if node.container() == Some(Container::HashTable) {
            let entries = [self.graph[element].today, self.new_layout(element)];
            return Some(lists::of_table(bar, entries, is_shrunk));
        }

        let is_source = |&&id: &&NodeId| {
            bar.source.as_ref().is_some_and(|source| source.type_name == self.graph[id].type_name)
        };
        let source = node.sources.iter().find(is_source).copied();
        let old = Form {
            list: node.list()?,
            element: self.graph[element].today,
            source: source.map(|id| self.graph[id].today),
            is_shrunk: false,
        };
        let becomes = self.edits.becomes(id);
        let new = Form {
            list: if let Some(Becomes::List(list)) = becomes { list } else { old.list },
            element: self.new_layout(element),
            source: source.map(|id| self.new_layout(id)),
            is_shrunk,
        };
        let mut outcomes = lists::of_list(bar, old, new, is_length_promised(holding, bar));
        for [today, then] in &mut outcomes {
            if becomes == Some(Becomes::Symbol) {
                *then = Block::default();
            } else if old == new {
                *then = *today;
            }
        }
        Some(outcomes)
    }

    /// The part of a block's size that depends on what it holds.
    fn size_of_contents(
        &self,
        id: NodeId,
        container: Container,
        slots: u64,
        layouts: &dyn Fn(&[NodeId]) -> Vec<Layout>,
    ) -> u64 {
        let node = &self.graph[id];
        let elements = layouts(&node.children);
        let (&[element], [_, ..]) = (&elements[..], &node.heads[..]) else {
            return container.block_size(slots, &elements);
        };
        let mut value = element.repeated(slots);
        value.size = value.size.min(LARGEST_SIZE);
        for head in node.heads.iter().rev() {
            value =
                layout::of_struct(&[layouts(&head.fields), vec![value]].concat(), head.repr).layout;
        }
        container.block_size(1, &[value])
    }

    /// The factor by which what it has in an arena changes.
    fn growth_of_slot(&self, id: NodeId) -> f64 {
        let children = &self.graph[id].children;
        let slot = |elements: Vec<Layout>| Container::Other.block_size(1, &elements) as f64;
        match slot(self.graph.layouts_of(children)) {
            _ if self.edits.becomes(id) == Some(Becomes::Unboxed) => 0.0,
            0.0 => 1.0,
            old => slot(self.new_layouts(children)) / old,
        }
    }
}

/// The share of a field's spare pages that were never written to. The blocks that take their place
/// are taken to be like them. If the census did not look, none of them counts as a saving.
fn untouched_share(holding: Holding, bars: &[Bar]) -> f64 {
    let pages = |bar: &Bar| {
        bar.outcomes.first().map_or(0.0, |[today, _]| today.spare_pages() as f64 * bar.count as f64)
    };
    match (bars.iter().map(pages).sum::<f64>(), holding.field.untouched_bytes) {
        (0.0, _) => 0.0,
        (_, None) => 1.0,
        (spare, Some(untouched)) => (untouched as f64 / spare).min(1.0),
    }
}

/// `collect` leaves no spare capacity if its iterator knows its length. It may also leave none
/// by chance, when the length is what pushing gives.
fn is_length_promised(holding: Holding, bar: &Lengths) -> bool {
    let has_spare =
        |it: &Lengths| it.filled_by == Some(Filling::Collect) && it.capacity > it.length;
    bar.length == bar.capacity
        && !(bar.length.is_power_of_two() && holding.field.lengths.iter().any(has_spare))
}
