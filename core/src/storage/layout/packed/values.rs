//! The store of values: the columns that all forms share, and making and freeing linked values.

use std::ops::Range;

use irweigh_subject::{KindLayout, Ledger};

use super::column::Column;
use super::flat_column::FlatColumn;
use super::fold::Scratch;
use super::folded::{Folded, LAST_USE};
use super::form::{Form, Start};
use super::links::{Field, Links};
use super::make_room;
use super::shape_column::ShapeColumn;
use super::shapes::{Head, Shapes};
use crate::storage::interface::{Body, UseCursor, ValueStore};
use crate::vocabulary::{
    Behaviour, Container, Fields, Kind, Link, Opcode, OperandChange, Shape, Successors, TypeId,
    Use, ValueId, for_kind, narrow,
};

/// The columns for the links that give no place, named after what an instruction keeps in them.
pub(super) const SIDE_COLUMNS: [&str; 5] = ["name", "attachments", "location", "records", "other"];

/// No value has two links that share a column.
#[inline]
fn side_position(link: Link) -> usize {
    match link {
        Link::Chain => Link::FirstArgument.position() - Link::Name.position(),
        link => link.position() - Link::Name.position(),
    }
}

#[derive(Default)]
pub struct PackedValues {
    // By id.
    pub(super) shape: ShapeColumn,
    pub(super) starts: FlatColumn,
    pub(super) side: [Column; SIDE_COLUMNS.len()],
    /// With the slot of the first use. Freed ids are chained through `Next`.
    pub(super) places: Links<u32>,

    // By slot. The operands of one value are adjacent.
    pub(super) operands: FlatColumn,
    /// Freed runs of one length are chained through `Next`.
    pub(super) uses: Links<()>,

    pub(super) folded: Folded,
    pub(super) shapes: Shapes,
    pub(super) payloads: Vec<u64>,
    /// For each length in order, the first freed run of operands that is so long.
    pub(super) free_runs: Vec<(u32, u32)>,
    free_id: u32,
    /// The first freed payload plus one, or 0. Freed payloads are chained through themselves.
    free_payload: u32,
    /// Whether a load has ended. Its linked values lie scattered among folded ones, and those of
    /// edits side by side.
    pub(super) is_settled: bool,
    pub(super) scratch: Scratch,
}

#[cold]
fn stale(id: ValueId) -> ! {
    panic!("id {} names nothing: it was erased, or comes from another Ir", id.raw())
}

#[inline]
fn slot(raw: u32) -> Option<u32> {
    (raw != 0).then_some(raw)
}

impl PackedValues {
    #[inline]
    fn shape_number(&self, id: ValueId) -> u32 {
        self.shape.get(id.raw()).unwrap_or_else(|| stale(id))
    }

    #[inline(always)]
    fn head(&self, id: ValueId) -> &Head {
        let narrow = self.shape.narrow(id.raw()).and_then(|number| self.shapes.narrow_head(number));
        narrow.unwrap_or_else(|| self.wide_head(id))
    }

    #[cold]
    fn wide_head(&self, id: ValueId) -> &Head {
        self.shapes.head(self.shape_number(id))
    }

    #[inline(always)]
    pub(super) fn start(&self, id: u32) -> Start {
        Start(self.starts.get(id))
    }

    #[inline]
    pub(super) fn set_start(&mut self, id: u32, form: Form, start: u32) {
        self.starts.set(id, Start::new(form, start).0);
    }

    #[inline]
    pub(super) fn side_link(&self, id: u32, link: Link) -> u32 {
        self.side[side_position(link)].get(id)
    }

    #[inline]
    pub(super) fn side_column_mut(&mut self, link: Link) -> &mut Column {
        &mut self.side[side_position(link)]
    }

    /// An id with this shape, and with a row of links unless it is plain.
    #[inline]
    fn take_id(&mut self, shape: u32, form: Form) -> ValueId {
        let id = match ValueId::from_raw(self.free_id) {
            Some(id) => {
                self.free_id = self.places.get(id.raw(), Field::Next);
                self.places.set_all(id.raw(), [0; 3]);
                id
            }
            None => self.new_id(form),
        };
        self.shape.set(id.raw(), shape);
        id
    }

    fn new_id(&mut self, form: Form) -> ValueId {
        let id = ValueId::from_index(self.shape.len());
        self.shape.push_free();
        self.starts.push(0);
        match form {
            Form::Plain => {}
            _ if !self.is_settled => self.places.push(id.raw(), [0; 3]),
            _ => self.places.fill(id.raw()..id.raw() + 1),
        }
        id
    }

    /// Finds room for a value's operands and writes them. Returns the first one's slot.
    #[inline]
    fn place_operands(&mut self, user: ValueId, operands: &[ValueId]) -> u32 {
        let count = narrow(operands.len());
        let run = self.free_runs.binary_search_by_key(&count, |run| run.0).ok();
        let Some(at) = run.filter(|&at| self.free_runs[at].1 != 0) else {
            return self.append_operands(user, operands);
        };
        let first = self.free_runs[at].1;
        self.free_runs[at].1 = self.uses.get(first, Field::Next);
        for (value, slot) in operands.iter().zip(first..) {
            self.operands.set(slot, value.raw().into());
            self.uses.set_all(slot, [user.raw(), 0, 0]);
        }
        first
    }

    fn append_operands(&mut self, user: ValueId, operands: &[ValueId]) -> u32 {
        if operands.is_empty() {
            return 0;
        }
        let slots = narrow(self.operands.len())..narrow(self.operands.len() + operands.len());
        let values = operands.iter().map(|value| value.raw().into());
        self.operands.extend(self.shape.len() as u64, values);
        if !self.is_settled {
            slots.clone().for_each(|slot| self.uses.push(slot, [user.raw(), 0, 0]));
        } else {
            self.uses.fill(slots.clone());
            slots.clone().for_each(|slot| self.uses.set_all(slot, [user.raw(), 0, 0]));
        }
        slots.start
    }

    #[inline]
    fn free_operands(&mut self, id: ValueId) {
        let slots = self.operand_slots(id);
        if slots.is_empty() {
            return;
        }
        let count = slots.end - slots.start;
        let at = self.free_runs.binary_search_by_key(&count, |run| run.0).unwrap_or_else(|at| {
            self.free_runs.insert(at, (count, 0));
            at
        });
        let next = std::mem::replace(&mut self.free_runs[at].1, slots.start);
        self.uses.set_all(slots.start, [0, 0, next]);
    }

    fn place_payload(&mut self, payload: u64) -> u32 {
        let Some(at) = self.free_payload.checked_sub(1) else {
            make_room(&mut self.payloads, 1);
            self.payloads.push(payload);
            return narrow(self.payloads.len() - 1);
        };
        self.free_payload = std::mem::replace(&mut self.payloads[at as usize], payload) as u32;
        at
    }

    #[inline]
    fn linked_use(&self, slot: u32) -> UseCursor {
        let [user, _, next] = self.uses.all(slot);
        let index = slot - self.start(user).get();
        let at = Use { user: ValueId::from_index(user as usize), index };
        UseCursor { at, next: if next == 0 { LAST_USE } else { next | LINKED } }
    }
}

/// In a cursor, marks a slot as against a position among the folded uses.
const LINKED: u32 = 1 << 31;

impl ValueStore for PackedValues {
    type Slot = u32;

    #[inline]
    fn allocate(&mut self, shape: &Shape, operands: &[ValueId]) -> ValueId {
        let form = if shape.kind.is_plain() { Form::Plain } else { Form::Linked };
        let number = self.shapes.intern(shape, narrow(operands.len()));
        let id = self.take_id(number, form);
        let start = match shape.kind.has_payload() {
            true => self.place_payload(shape.payload),
            false => self.place_operands(id, operands),
        };
        self.set_start(id.raw(), form, start);
        id
    }

    #[inline]
    fn allocate_like(&mut self, original: ValueId, operands: &[ValueId]) -> ValueId {
        let id = self.take_id(self.shape_number(original), Form::Linked);
        let start = self.place_operands(id, operands);
        self.set_start(id.raw(), Form::Linked, start);
        id
    }

    fn add_body(&mut self, function: ValueId, body: &Body, ids: &mut Vec<ValueId>) {
        self.fold(function, body, ids);
    }

    #[inline(always)]
    fn unfold(&mut self, id: ValueId) {
        if self.start(id.raw()).is_folded() {
            self.unfold_around(id.raw());
        }
    }

    #[inline(always)]
    fn open_use_list(&mut self, id: ValueId) -> bool {
        let start = self.start(id.raw());
        if start.is(Form::Plain) {
            return false;
        }
        if !start.is(Form::Linked) {
            self.unfold_around(id.raw());
        }
        true
    }

    #[inline]
    fn free(&mut self, id: ValueId) {
        self.free_operands(id);
        if self.kind(id).has_payload() {
            let at = self.start(id.raw()).get();
            self.payloads[at as usize] = std::mem::replace(&mut self.free_payload, at + 1).into();
        }
        self.shape.free(id.raw());
        self.side.iter_mut().for_each(|column| column.set(id.raw(), 0));
        let next = std::mem::replace(&mut self.free_id, id.raw());
        self.places.set_all(id.raw(), [0, 0, next]);
    }

    fn reallocate(&mut self, id: ValueId, operands: &[ValueId]) {
        self.free_operands(id);
        let number = self.shapes.intern(&self.shape(id), narrow(operands.len()));
        self.shape.set(id.raw(), number);
        let start = self.place_operands(id, operands);
        self.set_start(id.raw(), Form::Linked, start);
    }

    #[inline]
    fn contains(&self, id: ValueId) -> bool {
        self.shape.contains(id.raw())
    }

    fn bound(&self) -> usize {
        self.shape.len()
    }

    fn extent(&self) -> usize {
        self.shape.len().max(self.operands.len())
    }

    #[inline(always)]
    fn kind(&self, id: ValueId) -> Kind {
        self.head(id).kind
    }

    #[inline(always)]
    fn opcode(&self, id: ValueId) -> Opcode {
        self.head(id).opcode
    }

    #[inline(always)]
    fn ty(&self, id: ValueId) -> TypeId {
        self.head(id).ty
    }

    #[inline]
    fn shape(&self, id: ValueId) -> Shape {
        let payload = if self.kind(id).has_payload() { self.payload(id) } else { 0 };
        self.shapes.shape(self.shape_number(id), payload)
    }

    #[inline]
    fn payload(&self, id: ValueId) -> u64 {
        self.payloads[self.start(id.raw()).get() as usize]
    }

    fn set_shape(&mut self, id: ValueId, shape: &Shape) {
        let number = self.shapes.intern(shape, self.head(id).operands);
        self.shape.set(id.raw(), number);
    }

    #[inline(always)]
    fn successors(&self, id: ValueId) -> Successors {
        let head = self.head(id);
        // Only a `callbr` looks at the rest of its shape.
        let shape = match head.kind {
            Kind::CallBranch => self.shape(id),
            kind => Shape::of(kind, head.ty),
        };
        for_kind!(head.kind, K => K::from_shape(&shape).successors(head.operands))
    }

    #[inline]
    fn operand_change(&self, id: ValueId) -> OperandChange {
        let &Head { kind, ty, .. } = self.head(id);
        for_kind!(kind, K => K::from_shape(&Shape::of(kind, ty)).operand_change())
    }

    #[inline]
    fn container(&self, id: ValueId) -> Container {
        Container::of(self.kind(id))
    }

    #[inline(always)]
    fn link(&self, id: ValueId, link: Link) -> u32 {
        match link {
            Link::Parent => self.parent(id.raw()),
            Link::Previous => self.previous(id.raw()),
            Link::Next => self.next(id.raw()),
            Link::FirstInstruction => self.first_instruction(id.raw()),
            _ => self.side_link(id.raw(), link),
        }
    }

    #[inline(always)]
    fn set_link(&mut self, id: ValueId, link: Link, word: u32) {
        let field = match link {
            Link::Parent => Field::Owner,
            Link::Previous => Field::Previous,
            Link::Next => Field::Next,
            Link::FirstInstruction => {
                self.unfold(id);
                return self.set_start(id.raw(), Form::Linked, word);
            }
            Link::FirstBlock => {
                // A body is unfolded from its first block on.
                if let Some(first) = ValueId::from_raw(self.side_link(id.raw(), link)) {
                    self.unfold(first);
                }
                return self.side_column_mut(link).set(id.raw(), word);
            }
            _ => return self.side_column_mut(link).set(id.raw(), word),
        };
        self.unfold(id);
        self.places.set(id.raw(), field, word);
    }

    #[inline(always)]
    fn operand_count(&self, id: ValueId) -> u32 {
        self.head(id).operands
    }

    #[inline(always)]
    fn operand_slots(&self, id: ValueId) -> Range<u32> {
        let first = self.start(id.raw()).get();
        first..first + self.operand_count(id)
    }

    #[inline(always)]
    fn operand_in(&self, _: ValueId, slot: u32) -> ValueId {
        self.slot_value(slot)
    }

    #[inline]
    fn operands(&self, id: ValueId) -> impl ExactSizeIterator<Item = ValueId> {
        self.operand_slots(id).map(|slot| self.slot_value(slot))
    }

    #[inline]
    fn first_use(&self, id: ValueId) -> Option<UseCursor> {
        let start = self.start(id.raw());
        if start.is_folded() {
            return self.folded.first_use(id.raw(), start);
        }
        self.first_slot(id).map(|slot| self.linked_use(slot))
    }

    #[inline]
    fn next_use(&self, cursor: UseCursor) -> Option<UseCursor> {
        match cursor.next {
            LAST_USE => None,
            next if next & LINKED != 0 => Some(self.linked_use(next & !LINKED)),
            next => Some(self.folded.use_at(next)),
        }
    }

    #[inline(always)]
    fn slot(&self, operand: Use) -> u32 {
        self.start(operand.user.raw()).get() + operand.index
    }

    #[inline]
    fn slot_use(&self, slot: u32) -> Use {
        self.linked_use(slot).at
    }

    #[inline(always)]
    fn slot_value(&self, slot: u32) -> ValueId {
        ValueId::from_raw(self.operands.get(slot) as u32).expect("an operand names a value")
    }

    #[inline(always)]
    fn set_slot_value(&mut self, slot: u32, value: ValueId) {
        self.operands.set(slot, value.raw().into());
    }

    #[inline(always)]
    fn first_slot(&self, id: ValueId) -> Option<u32> {
        slot(self.places.extra(id.raw()))
    }

    #[inline(always)]
    fn set_first_slot(&mut self, id: ValueId, slot: Option<u32>) {
        self.places.replace_extra(id.raw(), slot.unwrap_or(0));
    }

    #[inline(always)]
    fn next_slot(&self, at: u32) -> Option<u32> {
        slot(self.uses.get(at, Field::Next))
    }

    #[inline(always)]
    fn set_next_slot(&mut self, at: u32, next: Option<u32>) {
        self.uses.set(at, Field::Next, next.unwrap_or(0));
    }

    #[inline(always)]
    fn previous_slot(&self, at: u32) -> Option<u32> {
        slot(self.uses.get(at, Field::Previous))
    }

    #[inline(always)]
    fn set_previous_slot(&mut self, at: u32, previous: Option<u32>) {
        self.uses.set(at, Field::Previous, previous.unwrap_or(0));
    }

    fn expect_growth(&mut self, factor: f32) {
        self.shape.expect_growth(factor);
        self.starts.expect_growth(factor);
        self.operands.expect_growth(factor);
        self.uses.expect_growth(factor);
    }

    fn shrink(&mut self) {
        self.shape.shrink();
        self.starts.shrink();
        self.side.iter_mut().for_each(Column::shrink);
        self.places.shrink();
        self.operands.shrink();
        self.uses.shrink();
        self.folded.shrink();
        self.shapes.shrink();
        self.payloads.shrink_to_fit();
        self.is_settled = true;
        self.scratch = Scratch::default();
    }

    fn account(&self, ledger: &mut Ledger) {
        super::weigh::account(self, ledger);
    }

    fn kinds(&self) -> Vec<KindLayout> {
        super::weigh::kinds(self)
    }
}
