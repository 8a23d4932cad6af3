//! Where paths meet, only what holds on all of them stays known.

use smallvec::SmallVec;

use super::memory::{Cell, Hold, Memory};
use super::value::{Object, Origin, Pointer, Value};

/// Memory and some values: what an edge brings to a block's `phi`s, a call to a function's
/// parameters, or a function back to its caller.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct State {
    pub(super) values: Vec<Value>,
    pub(super) memory: Memory,
}

/// What holds different pointers on different paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Meeting {
    Value(usize),
    Cell(Object, i32),
}

type Values = SmallVec<[Value; 4]>;

/// Joins one or more states. `name` may give a symbol for "whichever of these pointers it is", which
/// then keeps what all their objects have in common: two allocations of one class keep their vtable.
pub(super) fn join(states: &[&State], name: impl FnMut(Meeting) -> Option<Object>) -> State {
    let (first, others) = (states[0], &states[1..]);
    if others.iter().all(|&other| other == first) {
        return first.clone();
    }
    let mut join = Join { states, name, memory: Memory::default(), merged: Vec::new() };
    join.memory.private = first.memory.private.clone();
    others.iter().for_each(|other| join.memory.private.intersect(&other.memory.private));
    let values = (0..first.values.len()).map(|index| join.value(index)).collect();
    first.memory.cells.iter().for_each(|cell| join.cell(cell));
    State { values, memory: join.finish() }
}

struct Join<'a, N> {
    states: &'a [&'a State],
    name: N,
    memory: Memory,
    /// The cells of the new symbols.
    merged: Vec<Cell>,
}

impl<N: FnMut(Meeting) -> Option<Object>> Join<'_, N> {
    fn value(&mut self, index: usize) -> Value {
        let values: Values = self.states.iter().map(|state| state.values[index]).collect();
        agreed(&values).or_else(|| self.merge(Meeting::Value(index), &values)).unwrap_or_else(
            || {
                self.lose(&values);
                Value::Unknown
            },
        )
    }

    fn cell(&mut self, cell: &Cell) {
        let values = self.states.iter().map(|state| state.memory.cell(cell.key(), cell.size));
        let Some(values) = values.collect::<Option<Values>>() else { return };
        let value = agreed(&values).or_else(|| {
            let meeting = Meeting::Cell(cell.object, cell.offset);
            (cell.hold == Hold::Plain).then(|| self.merge(meeting, &values))?
        });
        if let Some(value) = value.filter(|&value| value != Value::Unknown) {
            self.memory.cells.push(Cell { value, ..*cell });
        }
    }

    fn lose(&mut self, values: &[Value]) {
        for object in values.iter().filter_map(|value| value.object()) {
            self.memory.private.remove(object);
        }
    }

    /// A symbol for pointers whose objects have something in common. A null among them is never
    /// loaded from, so it agrees with anything.
    fn merge(&mut self, meeting: Meeting, values: &[Value]) -> Option<Value> {
        let mut sides = SmallVec::<[(&Memory, Pointer); 4]>::new();
        for (state, &value) in self.states.iter().zip(values) {
            if value != Value::Null {
                sides.push((&state.memory, value.pointer()?));
            }
        }
        let (&(memory, first), nullable) = (sides.first()?, sides.len() < values.len());
        let mut symbol = None;
        for cell in memory.cells_of(first.object) {
            let distance = i64::from(cell.offset) - i64::from(first.offset?);
            let hold_through = |pointer: Pointer| match cell.hold {
                Hold::Group(group) if first.group == Some(group) => pointer.group.map(Hold::Group),
                Hold::Group(_) | Hold::Span(_) => None,
                hold => Some(hold),
            };
            let found_through = |&(memory, pointer): &(&Memory, Pointer)| {
                let key =
                    (pointer.object, pointer.moved(Some(distance)).offset?, hold_through(pointer)?);
                memory.cell(key, cell.size)
            };
            // The path with the null may not have made the names that the others use.
            let is_timeless = cell.value.object().is_none_or(Object::is_global);
            if (nullable && !is_timeless)
                || sides.iter().any(|side| found_through(side) != Some(cell.value))
            {
                continue;
            }
            let pointer = *symbol.insert(symbol.or_else(|| (self.name)(meeting).map(Pointer::to))?);
            if let Some((offset, hold)) =
                pointer.moved(Some(distance)).offset.zip(hold_through(pointer))
            {
                self.merged.push(Cell { object: pointer.object, offset, hold, ..*cell });
            }
        }
        symbol.inspect(|_| self.lose(values)).map(Value::Pointer)
    }

    fn finish(mut self) -> Memory {
        let memories = self.states.iter().map(|state| &state.memory);
        // Every pointer to a private object that some path holds, whether its cell stays or not.
        let mut links = Vec::new();
        for memory in memories.clone() {
            links.extend(memory.hidden.iter().map(|&pair| (pair, false)));
            for cell in &memory.cells {
                if let Some(target) = memory.private_target(cell.value) {
                    let kept = self.memory.cell(cell.key(), cell.size).and_then(Value::object);
                    links.push(((cell.object, target), kept == Some(target)));
                }
            }
        }
        links.sort_unstable();
        links.dedup();
        let private = &mut self.memory.private;
        let mut escaped = true;
        while std::mem::take(&mut escaped) {
            for &((holder, target), _) in &links {
                escaped |= !private.contains(holder) && private.remove(target);
            }
        }
        let dropped = links.iter().filter(|((_, target), kept)| !kept && private.contains(*target));
        self.memory.hidden = dropped.map(|link| link.0).collect();

        let mut memory = self.memory;
        for cell in self.merged {
            debug_assert_eq!(cell.object.origin(), Origin::Symbol);
            let at = Pointer { offset: Some(cell.offset), ..Pointer::to(cell.object) };
            memory.learn(at, cell.size, cell.hold, cell.value);
        }
        memory.equal.clone_from(&self.states[0].memory.equal);
        for other in memories {
            memory.equal.retain(|fact| other.equal.contains(fact));
            memory.clobbered |= other.clobbered;
            other.written.iter().for_each(|&(object, extent)| memory.note_written(object, extent));
        }
        memory
    }
}

/// The one value, or a pointer into the one object.
fn agreed(values: &[Value]) -> Option<Value> {
    values[1..].iter().try_fold(values[0], |known, &value| match (known, value) {
        (Value::Pointer(left), Value::Pointer(right)) if left.object == right.object => {
            Some(Value::Pointer(Pointer {
                object: left.object,
                offset: left.offset.filter(|_| left.offset == right.offset),
                group: left.group.filter(|_| left.group == right.group),
            }))
        }
        _ => (known == value).then_some(value),
    })
}
