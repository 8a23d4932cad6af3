//! The blocks that a change adds: boxes, tables, and the one copy of each shared value.

use irweigh_subject::census::Lengths;

use super::loss::Loss;
use super::{Bill, Heap};
use crate::census::containers::{Container, List, buckets_for};
use crate::census::edits::{Becomes, Move, SYMBOL};
use crate::census::graph::{Form, NodeId};
use crate::census::layout::{self, Layout, Repr, WORD};
use crate::cost::{Block, Cost, Estimate};

const TEXT: Layout = Layout { size: 2 * WORD, ..Layout::POINTER };
const RC: Container = Container::Headed { header: 2 * WORD };

const UNCOUNTED: &str = "Some instances may lie in a union, or in a block of unknown length, where \
    they are not counted. The range has a new block for each.";
const PARTLY_LOST: &str = "Some of the instances that would get a new block go by another change, \
    and the census does not say which.";
const UNKNOWN_OVERLAP: &str = "The census does not say whether some of the rare values lie in the \
    same instances. The range covers both.";
const UNLISTED: &str =
    "The census does not list what the duplicates own, so the saving may be larger.";

impl Heap<'_> {
    pub(super) fn add_new_blocks(&self, id: NodeId, loss: &Loss, bill: &mut Bill) {
        let node = &self.graph[id];
        let edit = self.edits.get(id);
        let mut additions = Vec::new();
        match self.edits.moves(id) {
            Some(Move::Box) => additions.push(("new Box", node.count, self.boxes(id, bill))),
            Some(Move::SideTable) => {
                additions.push(("side table", node.unusual(), self.side_table(id).into()));
            }
            Some(Move::RareBox) | None => {}
        }
        additions
            .extend(self.rare_boxes(id, bill).map(|(count, cost)| ("rare fields", count, cost)));
        if self.edits.becomes(id) == Some(Becomes::Symbol) {
            let (count, cost) = self.interner(id);
            additions.push(("interner", count, cost.into()));
        }
        if edit.is_some_and(|edit| edit.is_hash_consed) {
            let (count, cost) = self.distinct_values(id, bill);
            additions.push(("one of each", count, cost));
        }

        for (what, count, cost) in additions {
            // What is kept once for each distinct value does not depend on the duplicates.
            let is_per_instance = !["interner", "one of each"].contains(&what);
            let lost = if is_per_instance { loss.of_instances(id) } else { loss.by_removal(id) };
            if lost.least < lost.most && cost != Estimate::default() {
                bill.note(PARTLY_LOST);
            }
            bill.add(format!("{} ({what})", node.place), count, lost.of_rest(cost));
        }
    }

    fn moved(&self, id: NodeId) -> Layout {
        self.outcomes.of(self.graph, id).moved
    }

    fn boxes(&self, id: NodeId, bill: &mut Bill) -> Estimate {
        let node = &self.graph[id];
        let boxes = |count| Cost::of_blocks(self.subject, self.moved(id).size, count);
        let in_blocks = node.owner.and_then(|row| row.uncounted_bytes.checked_div(row.size));
        let unions = self.scope.ids().filter(|&id| matches!(self.graph[id].form, Form::Union(_)));
        let in_unions = unions.map(|union| {
            let room =
                self.graph[union].today.size.checked_div(node.owner.map_or(0, |row| row.size));
            self.graph[union].count.saturating_mul(room.unwrap_or(0))
        });
        let uncounted = in_unions.fold(in_blocks.unwrap_or(0), u64::saturating_add);
        if uncounted > 0 {
            bill.note(UNCOUNTED);
        }
        Estimate::from(boxes(node.count)).or(boxes(node.count.saturating_add(uncounted)))
    }

    fn table(&self, entries: u64, entry: &[Layout]) -> Cost {
        let entry = layout::of_struct(entry, Repr::default()).layout;
        let size = Container::HashTable.block_size(buckets_for(entries, entry.size), &[entry]);
        Cost::of_blocks(self.subject, size, 1)
    }

    fn side_table(&self, field: NodeId) -> Cost {
        self.table(self.graph[field].unusual(), &[Layout::NUMBER, self.moved(field)])
    }

    /// For a struct or a variant: a block for each instance in which any rare field is unusual.
    fn rare_boxes(&self, id: NodeId, bill: &mut Bill) -> Option<(u64, Estimate)> {
        let node = &self.graph[id];
        let is_rare = |&field: &NodeId| self.edits.moves(field) == Some(Move::RareBox);
        let fields: Vec<NodeId> = node.children.iter().copied().filter(is_rare).collect();
        if fields.is_empty() || !matches!(node.form, Form::Struct(_) | Form::Variant) {
            return None;
        }
        let layouts: Vec<_> = fields.iter().map(|&field| self.moved(field)).collect();
        let size = layout::of_struct(&layouts, Repr::default()).layout.size;
        let boxes = |count| Cost::of_blocks(self.subject, size, count);

        let [likely, least, most] = self.graph.unusual_in_any(id, &fields);
        if least < most {
            bill.note(UNKNOWN_OVERLAP);
        }
        Some((likely, Estimate::from(boxes(likely)).or(boxes(least)).or(boxes(most))))
    }

    /// Each distinct text in a block of its own, a vector of them, and a map from text to symbol.
    fn interner(&self, id: NodeId) -> (u64, Cost) {
        let mut count = 0_u64;
        let mut texts = Cost::default();
        for &holding in &self.graph[id].holdings {
            let remainder = self.remainder_per_block(id, holding);
            let bars = || holding.field.lengths.iter().filter(|bar| bar.length > 0);
            // An earlier release did not list the duplicates by their lengths.
            let listed: f64 = bars().map(|bar| bar.duplicates as f64).sum();
            let all: f64 = bars().map(|bar| bar.count as f64).sum();
            let unlisted_share =
                if listed > 0.0 { 0.0 } else { holding.field.duplicates as f64 / all };
            for &Lengths { length, count: of_length, duplicates, .. } in bars() {
                let distinct = of_length.saturating_sub(duplicates) as f64 * (1.0 - unlisted_share);
                count = count.saturating_add(distinct.round() as u64);
                let blocks = Cost::of_blocks(self.subject, length, distinct.round() as u64);
                texts = texts + blocks.with_remainders(remainder);
            }
        }
        let capacity = List::Vec.capacity_after_pushes(count, TEXT.size);
        let [size, spare] =
            [capacity, capacity - count].map(|slots| slots.saturating_mul(TEXT.size));
        let by_symbol = Block { size, spare, cut_from: 0 }.cost(self.subject, 1, 1.0);
        (count, texts + by_symbol + self.table(count, &[TEXT, SYMBOL]))
    }

    /// An `Rc` for each, and a set of those.
    fn distinct_values(&self, id: NodeId, bill: &mut Bill) -> (u64, Estimate) {
        let Some(row) = self.graph[id].row else { return Default::default() };
        let duplicates = row.duplicates.unwrap_or(0);
        let count = row.count.saturating_sub(duplicates);
        let cost = |count| {
            let values =
                Cost::of_blocks(self.subject, RC.block_size(1, &[self.new_layout(id)]), count);
            values + self.table(count, &[Layout::POINTER])
        };
        let mut estimate = Estimate::from(cost(count));
        if let Some(uncounted @ 1..) = row.uncounted_bytes.checked_div(row.size) {
            bill.note(UNCOUNTED);
            estimate = estimate.or(cost(count.saturating_add(uncounted)));
        }
        if duplicates > 0 && row.duplicate_blocks.is_none() {
            bill.note(UNLISTED);
            let owned = Cost::unrounded(row.owned_bytes.try_into().unwrap_or(i64::MAX));
            estimate = estimate.or(cost(count) - owned);
        }
        (count, estimate)
    }
}
