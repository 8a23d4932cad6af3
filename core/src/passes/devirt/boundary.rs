//! Carrying knowledge across a call: into the callee, and back out of it.
//!
//! A callee is shown only the memory that its arguments lead to, with the objects renumbered in the
//! order in which they are found. Calls that look alike then share one run of the callee.

use smallvec::SmallVec;

use super::join::State;
use super::limits;
use super::memory::{Cell, Memory, Validity};
use super::value::{Object, Origin, Pointer, Value, near};

/// How much a callee is told. Less detail fits more calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Detail {
    Everything,
    /// No integers, which would make each level of a recursion look new.
    Pointers,
    /// Only which arguments point to the same object, and which objects are private.
    Aliasing,
}

/// An object under its names on the two sides of a call.
#[derive(Clone, Copy)]
struct Renamed {
    old: Object,
    new: Object,
    /// The old offset that is the new offset 0.
    base: i32,
}

/// The objects of a caller that its callee was shown, in the order of their new numbers.
pub(super) struct Bindings(Vec<Renamed>);

/// What a callee knows on entry. `variables` are the globals that it reads.
pub(super) fn enter(
    memory: &mut Memory,
    arguments: &[Value],
    variables: &[Object],
    detail: Detail,
) -> (State, Bindings) {
    let variables = if detail == Detail::Aliasing { &[] } else { variables };
    let (state, renamed) = Walk::new(memory, detail, None).run(arguments, variables);
    (state, Bindings(renamed))
}

/// What a caller may learn from the state in which its callee ends. `entry` is what it told it.
pub(super) fn leave(mut end: State, entry: &[Object]) -> State {
    let globals = end.memory.cells.iter().map(|cell| cell.object).filter(|it| it.is_global());
    let known: Vec<Object> = entry.iter().copied().chain(globals).collect();
    let walk = Walk::new(&mut end.memory, Detail::Everything, Some(entry.len()));
    let (mut state, _) = walk.run(&end.values, &known);
    for &object in entry.iter().filter(|&&object| end.memory.private.contains(object)) {
        state.memory.private.insert(object);
    }
    state.memory.written = end.memory.written;
    state.memory.clobbered = end.memory.clobbered;
    state
}

impl Bindings {
    /// The objects as the callee names them.
    pub(super) fn objects(&self) -> Vec<Object> {
        self.0.iter().map(|renamed| renamed.new).collect()
    }

    /// Does to the caller's memory what the callee did, and gives its results. `name` gives the
    /// caller's name for an object that the callee brought about.
    pub(super) fn resume(
        &self,
        memory: &mut Memory,
        end: &State,
        mut name: impl FnMut(Object) -> Object,
    ) -> SmallVec<[Value; 2]> {
        let escaped = self.0.iter().filter(|renamed| !end.memory.private.contains(renamed.new));
        memory.escape_all(escaped.map(|renamed| renamed.old));
        if end.memory.clobbered {
            memory.clobber();
        }
        let mut locate = |object: Object| match object.is_known_to_caller() {
            true if object.is_global() => (object, 0),
            true => (self.0[object.index()].old, self.0[object.index()].base),
            false => (name(object), 0),
        };
        for &(object, extent) in &end.memory.written {
            let (object, base) = locate(object);
            memory.forget(object, extent.moved(base));
        }
        let pointed_to = end.memory.cells.iter().map(|cell| &cell.value).chain(&end.values);
        for object in pointed_to.filter_map(|&value| end.memory.private_target(value)) {
            if !object.is_known_to_caller() {
                memory.private.insert(locate(object).0);
            }
        }
        let mut translate = |pointer: Pointer| {
            let (object, base) = locate(pointer.object);
            let group = pointer.group.map(|group| locate(group).0);
            Pointer { object, group, ..pointer }.moved(Some(base.into()))
        };
        let mut translate_value =
            |value: Value| value.pointer().map_or(value, |it| Value::Pointer(translate(it)));
        let results = end.values.iter().map(|&value| translate_value(value)).collect();
        for cell in &end.memory.cells {
            let value = cell.value.pointer().map_or(cell.value, |it| Value::Pointer(translate(it)));
            let at = translate(cell.address());
            let validity = match cell.validity {
                Validity::Group(group) => Validity::Group(translate(Pointer::to(group)).object),
                Validity::Span(span) => Validity::Span(translate(Pointer::to(span)).object),
                validity => validity,
            };
            memory.learn(at, cell.size, validity, value);
        }
        results
    }
}

/// Copies the part of a memory that some values lead to. What it leaves behind escapes.
struct Walk<'a> {
    memory: &'a mut Memory,
    detail: Detail,
    /// On the way out: how many objects the caller knows already.
    known_to_caller: Option<usize>,
    renamed: Vec<Renamed>,
    /// The objects whose cells are copied, in order.
    holders: SmallVec<[Object; 8]>,
    lost: SmallVec<[Object; 4]>,
}

impl<'a> Walk<'a> {
    fn new(memory: &'a mut Memory, detail: Detail, known_to_caller: Option<usize>) -> Self {
        let (holders, lost) = Default::default();
        Self { memory, detail, known_to_caller, renamed: Vec::new(), holders, lost }
    }

    fn run(mut self, values: &[Value], roots: &[Object]) -> (State, Vec<Renamed>) {
        let values = values.iter().map(|&value| self.value(value)).collect();
        roots.iter().for_each(|&root| self.reach(root));
        let mut copy = Memory::default();
        let mut next = 0;
        while let Some(&holder) = self.holders.get(next) {
            next += 1;
            self.lost.extend(self.memory.hidden_in(holder));
            for cell in SmallVec::<[Cell; 8]>::from_slice(self.memory.cells_of(holder)) {
                let has_room = copy.cells.len() < limits::CELLS_ACROSS_CALL;
                match (has_room && self.detail != Detail::Aliasing).then(|| self.cell(cell)) {
                    Some(Some(cell)) => copy.cells.push(cell),
                    _ => self.lose(cell.value),
                }
            }
        }
        copy.cells.sort_unstable_by_key(Cell::key);
        self.memory.escape_all(self.lost);
        for renamed in self.renamed.iter().filter(|it| self.memory.private.contains(it.old)) {
            copy.private.insert(renamed.new);
        }
        (State { values, memory: copy }, self.renamed)
    }

    fn reach(&mut self, object: Object) {
        if object.origin() != Origin::Constant && !self.holders.contains(&object) {
            self.holders.push(object);
        }
    }

    fn is_dead(&self, object: Object) -> bool {
        self.known_to_caller.is_some() && object.origin() == Origin::Stack
    }

    fn lose(&mut self, value: Value) {
        self.lost.extend(value.object().filter(|&object| !self.is_dead(object)));
    }

    fn find(&self, object: Object) -> Option<Renamed> {
        let keeps_name = match self.known_to_caller {
            Some(_) => object.is_known_to_caller(),
            None => object.is_global() && self.detail != Detail::Aliasing,
        };
        let same = keeps_name.then_some(Renamed { old: object, new: object, base: 0 });
        same.or_else(|| self.renamed.iter().find(|renamed| renamed.old == object).copied())
    }

    /// The new name of a pointer's object, which then begins where the first pointer to it points.
    fn rename(&mut self, pointer: Pointer) -> Option<Renamed> {
        let old = pointer.object;
        if let Some(renamed) = self.find(old) {
            return Some(renamed);
        }
        if self.renamed.len() == limits::OBJECTS || self.is_dead(old) {
            return None;
        }
        let origin = match old.origin() {
            Origin::Constant => return None,
            Origin::Stack | Origin::Heap => Origin::Heap,
            _ => Origin::Symbol,
        };
        let base = pointer.offset.unwrap_or(0);
        let non_null = Pointer { offset: Some(base), ..pointer }.is_non_null();
        let new = match self.known_to_caller {
            Some(known) => Object::new(origin, known + self.renamed.len(), non_null),
            None => Object::new(origin, self.renamed.len(), non_null).inherited(),
        };
        self.renamed.push(Renamed { old, new, base });
        self.renamed.last().copied()
    }

    fn value(&mut self, value: Value) -> Value {
        let pointer = match (value, self.detail) {
            (Value::Pointer(pointer), _) => pointer,
            (Value::Integer(_), Detail::Pointers) | (_, Detail::Aliasing) => return Value::Unknown,
            _ => return value,
        };
        let Some(Renamed { old, new, base }) = self.rename(pointer) else {
            self.lose(value);
            return Value::Unknown;
        };
        self.reach(old);
        let group = pointer.group.and_then(|group| Some(self.rename(Pointer::to(group))?.new));
        Value::Pointer(Pointer { object: new, group, ..pointer }.moved(Some(-i64::from(base))))
    }

    fn cell(&mut self, cell: Cell) -> Option<Cell> {
        // A symbol of which nothing is known would only make equal calls look different.
        let says_nothing = |object: Object| {
            object.origin() == Origin::Symbol
                && self.find(object).is_none()
                && self.memory.cells_of(object).is_empty()
        };
        if cell.value.object().is_some_and(says_nothing) {
            return None;
        }
        let holder = self.find(cell.object)?;
        let offset = near(i64::from(cell.offset) - i64::from(holder.base))?;
        let validity = match cell.validity {
            Validity::Group(group) => Validity::Group(self.find(group)?.new),
            Validity::Span(span) => Validity::Span(self.rename(Pointer::to(span))?.new),
            validity => validity,
        };
        let value = Some(self.value(cell.value)).filter(|&value| value != Value::Unknown)?;
        Some(Cell { object: holder.new, offset, validity, value, ..cell })
    }
}
