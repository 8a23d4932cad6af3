//! What is known of memory at one point of a function, on every path that leads there.
//!
//! An allocation starts out *private*: every pointer to it is one that the analysis follows, so no
//! unknown pointer and no unseen code can reach it. Whatever loses track of such a pointer must
//! make the object *escape*, and with it all that it points to. Soundness rests on this rule.

use std::ops::Range;

use smallvec::SmallVec;

use super::limits;
use super::value::{Object, Origin, Pointer, Value};

/// Why a cell is known, and so for how long.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Validity {
    /// Nothing can have overwritten it.
    Plain,
    /// An `llvm.invariant.start` that is never ended covers it.
    Forever,
    /// The `llvm.invariant.start` of this name covers it.
    Span(Object),
    /// It is what every `!invariant.group` load through this group reads.
    Group(Object),
}

/// A known scalar in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cell {
    pub(super) object: Object,
    pub(super) offset: i32,
    pub(super) validity: Validity,
    pub(super) size: u8,
    pub(super) value: Value,
}

impl Cell {
    pub(super) fn key(&self) -> (Object, i32, Validity) {
        (self.object, self.offset, self.validity)
    }

    pub(super) fn address(&self) -> Pointer {
        Pointer { offset: Some(self.offset), ..Pointer::to(self.object) }
    }

    fn extent(&self) -> Extent {
        Extent::of(Some(self.offset), Some(self.size.into()))
    }
}

/// A range of an object's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Extent {
    start: i64,
    end: i64,
}

impl Extent {
    pub(super) const ANYWHERE: Self = Self { start: i64::MIN, end: i64::MAX };

    pub(super) fn of(offset: Option<i32>, size: Option<u64>) -> Self {
        match (offset, size.and_then(|size| i32::try_from(size).ok())) {
            (Some(at), Some(size)) => {
                Self { start: at.into(), end: i64::from(at) + i64::from(size) }
            }
            (Some(at), None) => Self { start: at.into(), end: i64::MAX },
            (None, _) => Self::ANYWHERE,
        }
    }

    pub(super) fn moved(self, by: i32) -> Self {
        let shift = |bound: i64| match bound {
            i64::MIN | i64::MAX => bound,
            _ => bound.saturating_add(by.into()),
        };
        Self { start: shift(self.start), end: shift(self.end) }
    }

    /// Whether an access to it touches exactly these bytes, and not just some among them.
    fn is_exact(self) -> bool {
        self.end != i64::MAX
    }

    fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    fn covers(self, other: Self) -> bool {
        self.is_exact() && self.start <= other.start && other.end <= self.end
    }
}

/// A set of the objects of one function, none of them a global.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct ObjectSet(SmallVec<[u64; 2]>);

impl ObjectSet {
    pub(super) fn contains(&self, object: Object) -> bool {
        let (word, bit) = (object.index() / 64, object.index() % 64);
        !object.is_global() && self.0.get(word).is_some_and(|word| word >> bit & 1 == 1)
    }

    pub(super) fn insert(&mut self, object: Object) {
        let word = object.index() / 64;
        self.0.resize(self.0.len().max(word + 1), 0);
        self.0[word] |= 1 << (object.index() % 64);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it was there.
    pub(super) fn remove(&mut self, object: Object) -> bool {
        let present = self.contains(object);
        if present {
            self.0[object.index() / 64] &= !(1 << (object.index() % 64));
            self.trim();
        }
        present
    }

    pub(super) fn intersect(&mut self, other: &Self) {
        self.0.truncate(other.0.len());
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word &= other);
        self.trim();
    }

    /// Keeps equal sets equal.
    fn trim(&mut self) {
        while self.0.last() == Some(&0) {
            self.0.pop();
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Memory {
    /// Sorted by their keys. Only a plain cell of a private object may point to a private object.
    pub(super) cells: Vec<Cell>,
    pub(super) private: ObjectSet,
    /// Sorted pairs of private objects. The first may point to the second, at a place that has no
    /// cell. That puts the escape off until the place is read, which it mostly never is.
    pub(super) hidden: Vec<(Object, Object)>,
    /// Symbols that were found equal to the address of a constant.
    pub(super) equal: Vec<(Object, Pointer)>,
    /// For the caller: what may have been written of the objects that it knows, sorted.
    pub(super) written: Vec<(Object, Extent)>,
    /// For the caller: whether anything that is not private may have been written.
    pub(super) clobbered: bool,
}

impl Memory {
    /// What it has on the heap.
    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.cells)
            + size_of_val(&*self.private.0)
            + size_of_val(&*self.hidden)
            + size_of_val(&*self.equal)
            + size_of_val(&*self.written)
    }

    fn range_of(&self, object: Object) -> Range<usize> {
        let start = self.cells.partition_point(|cell| cell.object < object);
        start..start + self.cells[start..].iter().take_while(|cell| cell.object == object).count()
    }

    pub(super) fn cells_of(&self, object: Object) -> &[Cell] {
        &self.cells[self.range_of(object)]
    }

    pub(super) fn cell(&self, key: (Object, i32, Validity), size: u8) -> Option<Value> {
        let cell = &self.cells[self.cells.binary_search_by_key(&key, Cell::key).ok()?];
        (cell.size == size).then_some(cell.value)
    }

    /// The private object that a value points to.
    pub(super) fn private_target(&self, value: Value) -> Option<Object> {
        value.object().filter(|&object| self.private.contains(object))
    }

    /// The private objects that these bytes may point to.
    fn targets(&self, object: Object, extent: Extent) -> SmallVec<[Object; 8]> {
        if !self.private.contains(object) {
            return SmallVec::new();
        }
        let cells = self.cells_of(object).iter().filter(|cell| cell.extent().overlaps(extent));
        cells
            .filter_map(|cell| self.private_target(cell.value))
            .chain(self.hidden_in(object))
            .collect()
    }

    pub(super) fn hidden_in(&self, holder: Object) -> impl Iterator<Item = Object> + '_ {
        self.hidden.iter().filter(move |pair| pair.0 == holder).map(|pair| pair.1)
    }

    pub(super) fn escape(&mut self, value: Value) {
        if let Some(object) = self.private_target(value) {
            self.escape_all([object]);
        }
    }

    pub(super) fn escape_all(&mut self, objects: impl IntoIterator<Item = Object>) {
        let mut waiting: SmallVec<[Object; 8]> = objects.into_iter().collect();
        if waiting.is_empty() {
            return;
        }
        while let Some(object) = waiting.pop() {
            waiting.extend(self.targets(object, Extent::ANYWHERE));
            self.private.remove(object);
        }
        let private = &self.private;
        self.hidden.retain(|&(_, target)| private.contains(target));
    }

    /// Lets bytes be read by something that is not followed.
    pub(super) fn reveal(&mut self, object: Object, extent: Extent) {
        self.escape_all(self.targets(object, extent));
    }

    /// Notes that `holder` may point to `target` where it has no cell.
    pub(super) fn hide(&mut self, holder: Object, target: Object) {
        if !self.private.contains(target) {
            return;
        }
        if !self.private.contains(holder) || self.hidden.len() >= limits::CELLS {
            self.escape_all([target]);
        } else if let Err(at) = self.hidden.binary_search(&(holder, target)) {
            self.hidden.insert(at, (holder, target));
        }
    }

    /// What a load reads, if that is known. `grouped` is its `!invariant.group`.
    pub(super) fn load(&self, from: Pointer, size: u8, grouped: bool) -> Option<Value> {
        let applies = |cell: &&Cell| {
            let is_in_group = match cell.validity {
                Validity::Group(group) => grouped && from.group == Some(group),
                _ => true,
            };
            Some(cell.offset) == from.offset && cell.size == size && is_in_group
        };
        // All of them are true, but a symbol says the least.
        let values = self.cells_of(from.object).iter().filter(applies).map(|cell| cell.value);
        values.min_by_key(|value| value.object().is_some_and(|it| it.origin() == Origin::Symbol))
    }

    /// Records what a place holds, without writing to it.
    pub(super) fn learn(&mut self, at: Pointer, size: u8, validity: Validity, value: Value) {
        if !self.private.contains(at.object) {
            self.escape(value);
        }
        let target = self.private_target(value);
        if value == Value::Unknown
            || at.object.origin() == Origin::Constant
            || (validity != Validity::Plain && target.is_some())
        {
            return;
        }
        let Some(offset) = at.offset.filter(|_| self.make_room()) else {
            return target.into_iter().for_each(|target| self.hide(at.object, target));
        };
        let cell = Cell { object: at.object, offset, validity, size, value };
        match self.cells.binary_search_by_key(&cell.key(), Cell::key) {
            Err(index) => self.cells.insert(index, cell),
            Ok(index) => {
                let old = std::mem::replace(&mut self.cells[index], cell).value;
                if let Some(target) = old.object().filter(|_| old != value) {
                    self.hide(at.object, target);
                }
            }
        }
    }

    /// Gives up a number or a symbol if there are too many cells. False if there is none.
    fn make_room(&mut self) -> bool {
        let spare =
            |cell: &Cell| cell.value.object().is_none_or(|it| it.origin() == Origin::Symbol);
        self.cells.len() < limits::CELLS
            || self.cells.iter().position(spare).map(|index| self.cells.remove(index)).is_some()
    }

    /// Writes something unknown, of a size that may be unknown too.
    pub(super) fn overwrite(&mut self, address: Value, size: Option<u64>) {
        let Some(pointer) = address.pointer() else { return self.clobber() };
        let extent = Extent::of(pointer.offset, size);
        let cells = self.cells_of(pointer.object).iter();
        let survivors: SmallVec<[Object; 4]> = cells
            .filter(|cell| extent.overlaps(cell.extent()) && !extent.covers(cell.extent()))
            .filter_map(|cell| self.private_target(cell.value))
            .collect();
        self.forget(pointer.object, extent);
        survivors.into_iter().for_each(|target| self.hide(pointer.object, target));
    }

    /// Drops the cells that a write may hit. The caller answers for the pointers that they held.
    pub(super) fn forget(&mut self, object: Object, extent: Extent) {
        if object.origin() == Origin::Constant {
            return self.clobber();
        }
        // A write that is seen to hit a promised cell is believed over the promise.
        let hit = |cell: &Cell| {
            extent.overlaps(cell.extent())
                && (cell.validity == Validity::Plain || extent.is_exact())
        };
        if self.private.contains(object) {
            let range = self.range_of(object);
            self.cells.extract_if(range, |cell| hit(cell)).for_each(drop);
        } else {
            let private = &self.private;
            self.cells.retain(|cell| match cell.object == object {
                true => !hit(cell),
                false => !is_exposed(cell, private) || !object.may_alias(cell.object),
            });
        }
        if object.is_known_to_caller() {
            self.note_written(object, extent);
        } else if object.origin() == Origin::Symbol {
            self.clobbered = true;
        }
    }

    pub(super) fn note_written(&mut self, object: Object, extent: Extent) {
        match self.written.binary_search_by_key(&object, |entry| entry.0) {
            Ok(index) => {
                let known = &mut self.written[index].1;
                *known =
                    Extent { start: known.start.min(extent.start), end: known.end.max(extent.end) };
            }
            Err(_) if object.is_global() && self.written.len() >= limits::OBJECTS => {
                self.clobbered = true;
            }
            Err(index) => self.written.insert(index, (object, extent)),
        }
    }

    /// Lets unknown code write to all that it can reach.
    pub(super) fn clobber(&mut self) {
        let private = &self.private;
        self.cells.retain(|cell| !is_exposed(cell, private));
        self.clobbered = true;
    }

    /// `memcpy` or `memmove`.
    pub(super) fn copy(&mut self, to: Value, from: Pointer, size: Option<u64>) {
        let extent = Extent::of(from.offset, size);
        let Some(destination) = to.pointer() else {
            self.reveal(from.object, extent);
            return self.clobber();
        };
        let (whole, partial): (Vec<Cell>, Vec<Cell>) = (self.cells_of(from.object).iter())
            .filter(|cell| cell.validity == Validity::Plain && extent.overlaps(cell.extent()))
            .partition(|cell| extent.covers(cell.extent()));
        let partial = partial.iter().filter_map(|cell| cell.value.object());
        let unplaced: Vec<Object> = partial.chain(self.hidden_in(from.object)).collect();
        self.overwrite(to, size);
        for cell in whole {
            let at = destination.moved(Some(i64::from(cell.offset) - extent.start));
            self.learn(at, cell.size, Validity::Plain, cell.value);
        }
        unplaced.into_iter().for_each(|target| self.hide(destination.object, target));
    }

    /// Forgets all that the objects held, as their lifetime ends.
    pub(super) fn discard(&mut self, is_dead: impl Fn(Object) -> bool) {
        self.cells.retain(|cell| !is_dead(cell.object));
        self.hidden.retain(|&(holder, _)| !is_dead(holder));
    }

    /// `llvm.invariant.start`.
    pub(super) fn freeze(&mut self, from: Pointer, size: u64, validity: Validity) {
        let extent = Extent::of(from.offset, Some(size));
        let covered =
            |cell: &&Cell| cell.validity == Validity::Plain && extent.covers(cell.extent());
        let cells: Vec<Cell> = self.cells_of(from.object).iter().filter(covered).copied().collect();
        for cell in cells {
            self.learn(cell.address(), cell.size, validity, cell.value);
        }
    }

    /// `llvm.invariant.end`.
    pub(super) fn thaw(&mut self, span: Object) {
        self.cells.retain(|cell| cell.validity != Validity::Span(span));
    }

    /// Learns that two pointers are equal, which helps if one is the address of a constant.
    pub(super) fn equate(&mut self, left: Value, right: Value) {
        let (Some(left), Some(right)) = (left.pointer(), right.pointer()) else { return };
        let (symbol, constant) = match (left.object.origin(), right.object.origin()) {
            (Origin::Symbol, Origin::Constant) => (left, right),
            (Origin::Constant, Origin::Symbol) => (right, left),
            _ => return,
        };
        if self.equal.len() < limits::OBJECTS {
            self.equal
                .push((symbol.object, constant.moved(symbol.offset.map(|at| -i64::from(at)))));
            for index in 0..self.cells.len() {
                self.cells[index].value = self.sharpen(self.cells[index].value);
            }
        }
    }

    /// The value, with what [`Self::equate`] has learnt of it.
    pub(super) fn sharpen(&self, value: Value) -> Value {
        let known = self.equal.iter().find(|(symbol, _)| value.object() == Some(*symbol));
        match known.zip(value.pointer()) {
            Some(((_, constant), old)) => Value::Pointer(constant.moved(old.offset.map(i64::from))),
            None => value,
        }
    }
}

fn is_exposed(cell: &Cell, private: &ObjectSet) -> bool {
    cell.validity == Validity::Plain && !private.contains(cell.object)
}
