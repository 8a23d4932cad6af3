//! What the new layouts do to the heap: each block is resized, made or freed, and rounded again.

use std::collections::BTreeSet;

use irweigh_subject::census::{Lengths, OwningField, row_name};
use irweigh_subject::{Blocks, Measurement};

use super::containers::{Container, List};
use super::edits::{Becomes, Edits};
use super::graph::{Graph, Holding, NodeId};
use super::layout::Layout;
use super::loss;
use super::scope::Scope;
use super::sizes::Outcomes;
use crate::cost::{Cost, RowCost};

/// What an interner keeps for each string beside its text: a pointer, a length and a table's entry.
const INTERNER_ENTRY: u64 = 24;

pub(super) struct Heap<'a> {
    pub(super) subject: &'a Measurement,
    pub(super) graph: &'a Graph<'a>,
    pub(super) edits: &'a Edits,
    pub(super) outcomes: &'a Outcomes,
}

impl Heap<'_> {
    /// A row for each owning field that changes, and for each new `Box`.
    pub(super) fn rows(&self, scope: &Scope, caveats: &mut BTreeSet<String>) -> Vec<RowCost> {
        let lost = loss::shares(self.graph, self.edits);
        // What is dropped takes with it blocks that lie anywhere below.
        let ids: Vec<_> =
            if lost.is_some() { self.graph.ids().collect() } else { scope.ids().collect() };
        let mut rows = Vec::new();
        for id in ids {
            let node = &self.graph[id];
            let kept = 1.0 - lost.as_ref().map_or(0.0, |lost| lost[id.0]);
            let boxes = Cost::of_blocks(
                self.subject,
                self.outcomes.of(self.graph, id).boxed_size,
                node.count,
            );
            if boxes != Cost::default() {
                let name = format!("{} (new Box)", node.place);
                rows.push(RowCost { name, count: node.count, cost: boxes.times(kept) });
            }

            let Some(container) = node.container() else { continue };
            let is_resized = |&id: &NodeId| self.new_layout(id) != self.graph[id].today;
            if kept == 1.0 && self.edits.get(id).is_none() && !node.children.iter().any(is_resized)
            {
                continue;
            }
            for &holding in &node.holdings {
                let today = self.today(holding);
                let cost = self.then(id, container, holding).times(kept) - today;
                if cost != Cost::default() {
                    caveats.extend(doubt(holding.field, kept).map(str::to_owned));
                    let name = row_name(&holding.field.name, holding.field.is_borrowed);
                    rows.push(RowCost {
                        name,
                        count: holding.row.map_or(0, |row| row.count),
                        cost,
                    });
                }
            }
        }
        rows
    }

    fn new_layout(&self, id: NodeId) -> Layout {
        self.outcomes.of(self.graph, id).layout
    }

    fn today(&self, holding: Holding) -> Cost {
        self.resized(holding, &|bar| bar.size, 1.0)
    }

    /// With each block at a new size, and what lies in arenas grown by a factor.
    fn resized(&self, holding: Holding, size: &dyn Fn(&Blocks) -> u64, factor: f64) -> Cost {
        let bars = holding.row.iter().flat_map(|row| &row.blocks);
        let blocks: Cost =
            bars.map(|bar| Cost::of_blocks(self.subject, size(bar), bar.count)).sum();
        blocks + Cost::unrounded((holding.field.placed_bytes as f64 * factor).round() as i64)
    }

    fn then(&self, id: NodeId, container: Container, holding: Holding) -> Cost {
        let node = &self.graph[id];
        let old = self.graph.layouts_in(id);
        let new: Vec<_> = node.children.iter().map(|&id| self.new_layout(id)).collect();
        let is_shrunk = self.edits.get(id).is_some_and(|edit| edit.is_shrunk);
        match (self.edits.becomes(id), node.list()) {
            (Some(Becomes::Unboxed), _) => Cost::default(),
            (Some(Becomes::Symbol), _) => interned(holding.field),
            (becomes, Some(from)) if is_shrunk || matches!(becomes, Some(Becomes::List(_))) => {
                let to = if let Some(Becomes::List(to)) = becomes { to } else { from };
                let blocks = |bar: &Lengths| {
                    let capacity = new_capacity(bar, from, to, old[0], is_shrunk);
                    let slots = if capacity > to.inline_slots() { capacity } else { 0 };
                    let size = Container::List(to).block_size(slots, &new);
                    Cost::of_blocks(self.subject, size, bar.count)
                };
                holding.field.lengths.iter().map(blocks).sum()
            }
            _ => {
                let size = |bar: &Blocks| {
                    let slots = bar.nodes.unwrap_or(0);
                    let rest = bar.size.saturating_sub(container.block_size(slots, &old));
                    rest.saturating_add(container.block_size(slots, &new))
                };
                let slot = |elements| Container::Other.block_size(1, elements) as f64;
                let factor = if slot(&old) > 0.0 { slot(&new) / slot(&old) } else { 1.0 };
                self.resized(holding, &size, factor)
            }
        }
    }
}

/// A list that has the capacity which pushing gives it is taken to be pushed again. Any other
/// capacity was asked for, and stays.
fn new_capacity(bar: &Lengths, from: List, to: List, element: Layout, is_shrunk: bool) -> u64 {
    let was_pushed = from != List::BoxedSlice
        && bar.capacity == from.capacity_after_pushes(bar.length, element.size);
    let fits_inline = matches!(to, List::Small { slots, .. } if bar.length <= slots);
    match to {
        _ if is_shrunk || fits_inline => bar.length,
        List::BoxedSlice => bar.length,
        _ if was_pushed && from != to => to.capacity_after_pushes(bar.length, element.size),
        _ => bar.capacity,
    }
}

/// The sizes of the distinct strings are not known, so they are not rounded.
fn interned(field: &OwningField) -> Cost {
    let filled = field.lengths.iter().filter(|bar| bar.length > 0).map(|bar| bar.count);
    let distinct = filled.fold(0, u64::saturating_add).saturating_sub(field.duplicates);
    let text = field.elements.saturating_sub(field.duplicate_bytes);
    let bytes = distinct.saturating_mul(INTERNER_ENTRY).saturating_add(text);
    let table = u64::from(distinct > 0);
    let allocations = distinct.saturating_add(table).try_into().unwrap_or(i64::MAX);
    Cost { allocations, ..Cost::unrounded(bytes.try_into().unwrap_or(i64::MAX)) }
}

fn doubt(field: &OwningField, kept: f64) -> Option<&'static str> {
    if kept > 0.0 && kept < 1.0 {
        Some("Only some instances of a type are dropped, so their blocks are an estimate.")
    } else if kept < 1.0 && field.shared > 0 {
        Some("Some of what is dropped is shared, and stays if another field still has it.")
    } else if field.placed_bytes > 0 {
        Some("In an arena the nodes' own bytes are counted. Its reserve moves by whole chunks.")
    } else {
        None
    }
}
