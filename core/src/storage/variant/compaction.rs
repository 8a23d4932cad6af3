//! Copies every value into a new store, in the form and the order that a load gives.
//!
//! First come the **loose** values, which are in no function of a module: globals, constants, and
//! whatever has been taken out of its place. Then each body is drafted and stored as a reader does
//! it. A body that is halfway through an edit cannot be stored so, and is copied value by value.
//!
//! Ids differ between layouts, so their order must not decide that of a use list. Bodies join the
//! lists in the order of the modules, and loose users in the order that they had.

use crate::storage::interface::{
    Body, BodyOperand, BodyValue, RecordStore, RecordWords, ValueStore,
};
use crate::support::BitSet;
use crate::vocabulary::{Kind, Link, RecordId, Use, ValueId, narrow};

/// Replaces both stores by their copies. Returns each value's new id by its old one, or 0.
pub(super) fn copy_anew<V: ValueStore, R: RecordStore>(
    values: &mut V,
    records: &mut R,
    functions: &[ValueId],
) -> Vec<u32> {
    let mut compaction = Compaction {
        new_ids: vec![0; values.bound()],
        nexts: vec![0; values.bound()],
        old: std::mem::take(values),
        old_records: std::mem::take(records),
        new: values,
        new_records: records,
        loose_bound: 0,
        unattached: Vec::new(),
        body: Body::default(),
        shapes_by_number: Vec::new(),
        operands: Vec::new(),
    };
    compaction.copy_loose_values(functions);
    compaction.old.abandon_use_lists();
    compaction.copy_bodies(functions);
    for (operand, old) in std::mem::take(&mut compaction.unattached) {
        let value = compaction.new_id(old);
        compaction.new.attach(operand, value);
    }
    compaction.new_ids
}

struct Compaction<'a, V, R> {
    old: V,
    old_records: R,
    new: &'a mut V,
    new_records: &'a mut R,
    /// By the old id. While a body is drafted, its values have their draft ids here.
    new_ids: Vec<u32>,
    /// By the old id of a local value, the one after it. Edits scatter a list, and following it
    /// through this array misses the cache far less often than through the store.
    nexts: Vec<u32>,
    /// More than the new id of every loose value.
    loose_bound: u32,
    /// The operands of new values that wait for all bodies to be copied, each with its old value.
    unattached: Vec<(Use, ValueId)>,
    body: Body,
    /// By the old store's number of a shape, its place among those of the body.
    shapes_by_number: Vec<Option<u32>>,
    operands: Vec<ValueId>,
}

impl<V: ValueStore, R: RecordStore> Compaction<'_, V, R> {
    fn new_id(&self, old: ValueId) -> ValueId {
        ValueId::from_raw(self.new_ids[old.index()]).expect("the value has been copied")
    }

    /// The values of the list of `parent` that `head` begins.
    #[inline]
    fn list(&self, parent: ValueId, head: Link) -> impl Iterator<Item = ValueId> {
        let first = ValueId::from_raw(self.old.link(parent, head));
        std::iter::successors(first, |id| ValueId::from_raw(self.nexts[id.index()]))
    }

    /// Notes the next of each other value on the way.
    fn loose_values(&mut self, functions: &[ValueId]) -> Vec<ValueId> {
        let mut parents = BitSet::default();
        functions.iter().for_each(|function| parents.insert(function.index()));
        let mut loose = Vec::new();
        for id in self.old.ids() {
            let kind = self.old.kind(id);
            if !kind.is_placed() || kind.is_global() {
                loose.push(id);
                continue;
            }
            self.nexts[id.index()] = self.old.link(id, Link::Next);
            let parent = self.old.link(id, Link::Parent);
            if !parents.contains(parent as usize) {
                let block = ValueId::from_raw(parent).filter(|_| kind.is_instruction());
                match block.map(|block| self.old.link(block, Link::Parent) as usize) {
                    Some(function) if parents.contains(function) => parents.insert(parent as usize),
                    _ => loose.push(id),
                }
            }
        }
        loose
    }

    fn copy_loose_values(&mut self, functions: &[ValueId]) {
        let loose = self.loose_values(functions);
        loose.iter().for_each(|&old| self.allocate(old));
        loose.iter().for_each(|&old| self.copy_links(old));
        self.loose_bound = narrow(self.new.bound());

        let mut seen = BitSet::default();
        for &old in &loose {
            for (value, index) in self.old.operands(old).zip(0..) {
                if self.old.kind(value).is_plain() {
                    let operand = Use { user: self.new_id(old), index };
                    self.new.attach(operand, self.new_id(value));
                } else if !seen.contains(value.index()) {
                    seen.insert(value.index());
                    self.unattached.extend(self.loose_uses(value).into_iter().rev());
                }
            }
        }
        let (now, later) = std::mem::take(&mut self.unattached)
            .into_iter()
            .partition::<Vec<_>, _>(|(_, value)| self.new_ids[value.index()] != 0);
        now.into_iter().for_each(|(operand, value)| self.new.attach(operand, self.new_id(value)));
        self.unattached = later;
    }

    /// The uses of an old value by the copies of loose values, the newest first.
    fn loose_uses(&self, value: ValueId) -> Vec<(Use, ValueId)> {
        let uses = std::iter::successors(self.old.first_use(value), |&at| self.old.next_use(at));
        let of_copy = |Use { user, index }| {
            Some((Use { user: ValueId::from_raw(self.new_ids[user.index()])?, index }, value))
        };
        uses.filter_map(|cursor| of_copy(cursor.at)).collect()
    }

    /// Makes a value's copy, whose operands are yet to be attached.
    fn allocate(&mut self, old: ValueId) {
        self.operands.clear();
        self.operands.extend(self.old.operands(old));
        self.new_ids[old.index()] = self.new.allocate(&self.old.shape(old), &self.operands).raw();
    }

    /// A link to a value that has no copy yet is left empty.
    fn copy_links(&mut self, old: ValueId) {
        let kind = self.old.kind(old);
        for &link in kind.family().links().iter().filter(|&&link| link != Link::Chain) {
            let word = match (link, self.old.link(old, link)) {
                (_, 0) => continue,
                (Link::Parent, module) if kind.is_global() => module,
                (Link::Name | Link::Attachments | Link::Location | Link::Comdat, word) => word,
                (Link::Records | Link::TrailingRecords, last) => self.copy_records(last),
                (_, other) => self.new_ids[other as usize],
            };
            let new = self.new_id(old);
            self.new.set_link(new, link, word);
        }
    }

    /// Returns the last of the new ring.
    fn copy_records(&mut self, last: u32) -> u32 {
        let mut ring = Vec::new();
        take_ring(&mut self.old_records, last, 0, &mut ring);
        let mut new_last = 0;
        self.new_records.allocate_rings(&ring, |_, last| new_last = last.raw());
        new_last
    }

    fn copy_bodies(&mut self, functions: &[ValueId]) {
        let mut locals = Vec::new();
        let mut ids = Vec::new();
        for &function in functions {
            locals.clear();
            locals.extend(self.list(function, Link::FirstArgument));
            let argument_count = locals.len();
            locals.iter().for_each(|&argument| self.allocate(argument));
            locals.iter().for_each(|&argument| self.copy_links(argument));
            self.link_to_copy(function, Link::FirstArgument);

            if self.old.link(function, Link::FirstBlock) != 0 {
                if self.draft(function, &mut locals) {
                    self.store(function, &locals, &mut ids);
                } else {
                    self.copy_value_by_value(function, &locals, argument_count);
                }
            }
            locals.iter().for_each(|&old| self.old.abandon(old));
            let factor = self.new_ids.len() as f32 / self.new.bound() as f32;
            self.new.expect_growth(factor);
        }
    }

    fn link_to_copy(&mut self, old: ValueId, link: Link) {
        let new = self.new_id(old);
        self.new.set_link(new, link, self.new_ids[self.old.link(old, link) as usize]);
    }

    /// Appends the blocks and instructions to `locals`, which holds the arguments. Says whether the
    /// body is one that a reader could have drafted.
    fn draft(&mut self, function: ValueId, locals: &mut Vec<ValueId>) -> bool {
        if self.shapes_by_number.is_empty() {
            self.body.forget_shapes();
        }
        self.body.clear();
        for &argument in &*locals {
            self.body.arguments.push(self.new_id(argument));
        }
        let mut is_whole = true;
        for block in self.list(function, Link::FirstBlock) {
            locals.push(block);
            locals.extend(self.list(block, Link::FirstInstruction));
            is_whole &= self.old.link(block, Link::TrailingRecords) == 0;
        }
        self.body.positions.extend(0..narrow(locals.len()));
        for (position, local) in locals.iter().enumerate() {
            self.new_ids[local.index()] = Body::draft_id(position, false).raw();
        }
        let values = &locals[self.body.arguments.len()..];
        is_whole && self.draft_values(values) && self.draft_operands(values)
    }

    /// Says whether each block ends with its one terminator.
    fn draft_values(&mut self, values: &[ValueId]) -> bool {
        let mut first_operand = 0;
        let mut is_whole = true;
        let mut has_ended = true;
        let mut fetched = 0;
        for &old in values {
            let shape = self.place_of_shape(old);
            self.body.values.push(BodyValue { shape, first_operand });
            is_whole &= has_ended == (shape == Body::BLOCK_SHAPE);
            has_ended = self.old.kind(old).is_terminator();
            // This loop has no branch to guess, so its cache misses overlap.
            let mut operands = self.old.operands(old);
            first_operand += operands.len() as u32;
            fetched ^= ValueId::raw_or_zero(operands.next());
        }
        std::hint::black_box(fetched);
        is_whole && has_ended
    }

    /// Says whether each operand is loose, or of this body.
    fn draft_operands(&mut self, values: &[ValueId]) -> bool {
        let mut is_closed = true;
        for (&old, user) in values.iter().zip(0..) {
            for operand in self.old.operands(old) {
                let new = self.new_ids[operand.index()];
                let value = ValueId::from_raw(new).unwrap_or(old);
                is_closed &= (1..self.loose_bound).contains(&new) | Body::is_draft(value);
                self.body.operands.push(BodyOperand { value, user });
            }
        }
        is_closed
    }

    #[inline]
    fn place_of_shape(&mut self, old: ValueId) -> u32 {
        let number = self.old.shape_number(old).map(|number| number as usize);
        let known = number.and_then(|number| *self.shapes_by_number.get(number)?);
        known.unwrap_or_else(|| self.add_shape(old, number))
    }

    fn add_shape(&mut self, old: ValueId, number: Option<usize>) -> u32 {
        let mut place = Body::BLOCK_SHAPE;
        if self.old.kind(old) != Kind::Block {
            place = narrow(self.body.shapes.len());
            self.body.shapes.push((self.old.shape(old), self.old.operand_count(old)));
        }
        if let Some(number) = number {
            self.shapes_by_number.resize(self.shapes_by_number.len().max(number + 1), None);
            self.shapes_by_number[number] = Some(place);
        }
        place
    }

    /// Completes the draft with what hangs on its values, and stores it.
    fn store(&mut self, function: ValueId, locals: &[ValueId], ids: &mut Vec<ValueId>) {
        let Self { old, body, .. } = self;
        let values = &locals[body.arguments.len()..];
        let of_instructions = |link| {
            let old = &*old;
            values.iter().zip(&body.values).map(move |(&id, value)| match value.shape {
                Body::BLOCK_SHAPE => 0,
                _ => old.link(id, link),
            })
        };
        body.names.extend(values.iter().map(|&id| old.link(id, Link::Name)));
        body.attachments.extend(of_instructions(Link::Attachments));
        body.locations.extend(of_instructions(Link::Location));
        if self.old_records.count() > 0 {
            for (last, position) in of_instructions(Link::Records).zip(body.arguments.len()..) {
                take_ring(&mut self.old_records, last, position as u32, &mut body.records);
            }
        }
        ids.clone_from(&self.body.arguments);
        let new = self.new_id(function);
        self.new.add_body(new, &self.body, ids);
        self.new_records.allocate_rings(&self.body.records, |position, last| {
            self.new.set_link(ids[position as usize], Link::Records, last.raw());
        });
        locals.iter().zip(&*ids).for_each(|(old, new)| self.new_ids[old.index()] = new.raw());
    }

    fn copy_value_by_value(&mut self, function: ValueId, locals: &[ValueId], arguments: usize) {
        // The new store has not seen the shapes that the draft has added.
        self.shapes_by_number.clear();
        for (old, new) in locals.iter().zip(&self.body.arguments) {
            self.new_ids[old.index()] = new.raw();
        }
        let values = &locals[arguments..];
        values.iter().for_each(|&old| self.allocate(old));
        values.iter().for_each(|&old| self.copy_links(old));
        self.link_to_copy(function, Link::FirstBlock);
        for &old in values {
            let user = self.new_id(old);
            let operands = self.old.operands(old).zip(0..);
            self.unattached.extend(operands.map(|(value, index)| (Use { user, index }, value)));
        }
    }
}

/// Appends the records of the ring that ends with `last`, each after `owner`.
#[inline]
fn take_ring(
    store: &mut impl RecordStore,
    last: u32,
    owner: u32,
    out: &mut Vec<(u32, RecordWords)>,
) {
    let Some(last) = RecordId::from_raw(last) else { return };
    let mut next = store.next(last);
    while let Some(id) = RecordId::from_raw(next) {
        let words @ [.., after] = store.get(id);
        out.push((owner, words));
        store.abandon(id);
        next = if id == last { 0 } else { after };
    }
}
