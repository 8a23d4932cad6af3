//! What the new layouts do to the heap: each block is resized, made or freed, and rounded again.

mod additions;
mod holdings;
mod lists;
mod loss;
mod removal;

use std::collections::BTreeSet;

use irweigh_subject::Measurement;
use loss::Loss;

use super::edits::Edits;
use super::graph::{Graph, NodeId};
use super::layout::Layout;
use super::scope::Scope;
use super::sizes::Outcomes;
use crate::cost::{Cost, Estimate, RowCost};

pub(super) struct Heap<'a> {
    pub(super) subject: &'a Measurement,
    pub(super) graph: &'a Graph<'a>,
    pub(super) edits: &'a Edits,
    pub(super) scope: &'a Scope,
    pub(super) outcomes: &'a Outcomes,
}

/// A row for each owning field that changes, and for each new sort of block.
#[derive(Default)]
pub(super) struct Bill {
    pub(super) rows: Vec<RowCost>,
    pub(super) total: Estimate,
    pub(super) caveats: BTreeSet<String>,
}

impl Bill {
    fn add(&mut self, name: String, count: u64, cost: Estimate) {
        self.total = self.total + cost;
        if cost.likely != Cost::default() {
            self.rows.push(RowCost { name, count, cost: cost.likely });
        }
    }

    fn note(&mut self, caveat: &str) {
        if !self.caveats.contains(caveat) {
            self.caveats.insert(caveat.to_owned());
        }
    }
}

impl Heap<'_> {
    pub(super) fn bill(&self) -> Bill {
        let loss = Loss::new(self.graph, self.edits);
        let mut ids = BTreeSet::from_iter(self.scope.ids());
        ids.extend(loss.holders());

        let mut bill = Bill::default();
        let mut changes = Vec::new();
        for id in ids {
            self.add_new_blocks(id, &loss, &mut bill);
            changes.extend(self.changes_of_holdings(id, &loss, &mut bill));
        }
        removal::settle(self.subject, &loss, &mut changes);
        for change in changes {
            bill.add(change.name, change.count, change.of_kept + change.of_lost);
        }
        bill
    }

    fn new_layout(&self, id: NodeId) -> Layout {
        self.outcomes.of(self.graph, id).layout
    }

    fn new_layouts(&self, ids: &[NodeId]) -> Vec<Layout> {
        ids.iter().map(|&id| self.new_layout(id)).collect()
    }
}
