//! Where paths meet, only what holds on all of them stays known.

use smallvec::SmallVec;

use super::limits;
use super::memory::{Cell, Memory, ObjectSet, Validity};
use super::value::{Object, Origin, Pointer, Value};

/// Memory and some values: what an edge brings to a block's `phi`s, a call to a function's
/// parameters, or a function back to its caller.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct State {
    pub(super) values: Vec<Value>,
    pub(super) memory: Memory,
}

impl State {
    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.values) + self.memory.bytes()
    }
}

/// What holds different pointers on different paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Meeting {
    Value(usize),
    Cell(Object, i32),
}

type Values = SmallVec<[Value; 4]>;

/// Names "whichever of these pointers it is". The new object keeps what all the old ones have in
/// common, so two allocations of one class keep their vtable.
pub(super) trait Naming {
    fn name(&mut self, meeting: Meeting, origin: Origin) -> Object;

    /// Whether no value that is used from here on points to this allocation.
    fn is_spent(&self, object: Object) -> bool;
}

/// Joins one or more states.
pub(super) fn join(states: &[&State], naming: Option<&mut dyn Naming>) -> State {
    let first = states[0];
    let others = &states[1..];
    if others.iter().all(|&other| other == first) {
        return first.clone();
    }
    let mut join = Join {
        states,
        naming,
        memory: Memory::default(),
        merged: Default::default(),
        absorbed: Default::default(),
        lost: Default::default(),
    };
    join.memory.private = first.memory.private.clone();
    others.iter().for_each(|other| join.memory.private.intersect(&other.memory.private));
    let values = (0..first.values.len()).map(|index| join.value(index)).collect();
    join.memory.cells.reserve(first.memory.cells.len());
    first.memory.cells.iter().for_each(|cell| join.cell(cell));
    State { values, memory: join.finish() }
}

struct Join<'a, 'n> {
    states: &'a [&'a State],
    naming: Option<&'n mut dyn Naming>,
    memory: Memory,
    /// The cells of the new objects.
    merged: Vec<Cell>,
    /// Private objects that go by a new name from here on, with that name.
    absorbed: Vec<(Object, Object)>,
    /// Allocations that an earlier meeting may point to, under a name that does not say so.
    lost: ObjectSet,
}

/// One path's memory, and its pointer.
type Side<'a> = (&'a Memory, Pointer);

impl Join<'_, '_> {
    fn value(&mut self, index: usize) -> Value {
        let values: Values = self.states.iter().map(|state| state.values[index]).collect();
        let value = agreed(&values).or_else(|| self.merge(Meeting::Value(index), &values));
        value.unwrap_or_else(|| {
            self.lose(&values);
            Value::Unknown
        })
    }

    fn cell(&mut self, cell: &Cell) {
        let values = self.states.iter().map(|state| state.memory.cell(cell.key(), cell.size));
        let Some(values) = values.collect::<Option<Values>>() else { return };
        let value = agreed(&values).or_else(|| {
            if cell.validity != Validity::Plain {
                return None;
            }
            self.merge(Meeting::Cell(cell.object, cell.offset), &values)
        });
        self.memory.cells.extend(value.map(|value| Cell { value, ..*cell }));
    }

    fn lose(&mut self, values: &[Value]) {
        for object in values.iter().filter_map(|value| value.object()) {
            self.memory.private.remove(object);
            if object.origin() == Origin::Heap {
                self.lost.insert(object);
            }
        }
    }

    fn successor(&self, object: Object) -> Option<Object> {
        self.absorbed.iter().find(|pair| pair.0 == object).map(|pair| pair.1)
    }

    /// A new object for pointers whose objects have something in common. A null among them is never
    /// loaded from, so it agrees with anything.
    fn merge(&mut self, meeting: Meeting, values: &[Value]) -> Option<Value> {
        if values.len() > limits::MERGED_PATHS {
            return None;
        }
        let mut sides = SmallVec::<[Side<'_>; 4]>::new();
        for (state, &value) in self.states.iter().zip(values) {
            if value != Value::Null {
                let pointer = value.pointer().filter(|it| self.successor(it.object).is_none())?;
                sides.push((&state.memory, pointer));
            }
        }
        let (memory, first) = *sides.first()?;
        let is_timeless = |cell: &Cell| cell.value.object().is_none_or(Object::is_global);
        let common: SmallVec<[Cell; 4]> = (memory.cells_of(first.object).iter())
            // The path with the null may not have made the names that the others use.
            .filter(|cell| sides.len() == values.len() || is_timeless(cell))
            .filter(|cell| {
                sides.iter().all(|&(memory, pointer)| {
                    transpose(cell, first, pointer).and_then(|it| memory.cell(it.key(), it.size))
                        == Some(cell.value)
                })
            })
            .copied()
            .collect();
        let absorbs =
            !common.is_empty() && sides.iter().all(|&side| self.may_absorb(meeting, side));
        let naming = self.naming.as_mut().filter(|_| !common.is_empty())?;
        let object = naming.name(meeting, if absorbs { Origin::Heap } else { Origin::Symbol });
        self.merged
            .extend(common.iter().filter_map(|cell| transpose(cell, first, Pointer::to(object))));
        self.lose(values);
        if absorbs {
            self.absorbed.extend(sides.iter().map(|side| (side.1.object, object)));
        }
        Some(Value::Pointer(Pointer::to(object)))
    }

    /// Whether a side's object can give up its name, so that the new object is as private as it
    /// was.
    fn may_absorb(&self, meeting: Meeting, (memory, Pointer { object, .. }): Side<'_>) -> bool {
        let has_it_elsewhere = |state: &&State| {
            let mut values = state.values.iter().enumerate();
            values.any(|(at, it)| it.object() == Some(object) && meeting != Meeting::Value(at))
        };
        object.origin() == Origin::Heap
            && !object.is_known_to_caller()
            && memory.private.contains(object)
            && !self.lost.contains(object)
            && !self.states.iter().any(has_it_elsewhere)
            && self.naming.as_ref().is_some_and(|naming| naming.is_spent(object))
    }

    /// Every pointer to a private object that some path holds, and whether its cell stays.
    fn links(&self) -> Vec<((Object, Object), bool)> {
        let mut links = Vec::new();
        let current = |object| self.successor(object).unwrap_or(object);
        for State { memory, .. } in self.states {
            links.extend(memory.hidden.iter().map(|&(holder, it)| ((holder, current(it)), false)));
            for cell in &memory.cells {
                if let Some(target) = memory.private_target(cell.value).map(current) {
                    let kept = self.memory.cell(cell.key(), cell.size).and_then(Value::object);
                    links.push(((cell.object, target), kept == Some(target)));
                }
            }
        }
        links.sort_unstable();
        links.dedup();
        links
    }

    fn finish(mut self) -> Memory {
        for &(old, new) in &self.absorbed {
            let is_other = |cell: &Cell| cell.object != old && cell.value.object() != Some(old);
            self.memory.cells.retain(is_other);
            self.merged.retain(is_other);
            self.memory.private.insert(new);
        }
        let links = self.links();
        let mut memory = self.memory;
        let mut escaped = true;
        while std::mem::take(&mut escaped) {
            for &((holder, target), _) in &links {
                escaped |= !memory.private.contains(holder) && memory.private.remove(target);
            }
        }
        let dropped = links.iter().filter(|((_, it), kept)| !kept && memory.private.contains(*it));
        memory.hidden = dropped.map(|link| link.0).collect();
        for cell in self.merged {
            memory.learn(cell.address(), cell.size, cell.validity, cell.value);
        }
        memory.equal.clone_from(&self.states[0].memory.equal);
        for State { memory: other, .. } in self.states {
            memory.equal.retain(|fact| other.equal.contains(fact));
            memory.clobbered |= other.clobbered;
            if memory.written.is_empty() {
                memory.written.clone_from(&other.written);
            } else if memory.written != other.written {
                other.written.iter().for_each(|&(it, extent)| memory.note_written(it, extent));
            }
        }
        memory
    }
}

/// The cell that is to the pointer `to` what `cell` is to the pointer `from`.
pub(super) fn transpose(cell: &Cell, from: Pointer, to: Pointer) -> Option<Cell> {
    let validity = match cell.validity {
        Validity::Group(group) if from.group == Some(group) => Validity::Group(to.group?),
        Validity::Group(_) | Validity::Span(_) => return None,
        validity => validity,
    };
    let offset = to.moved(Some(i64::from(cell.offset) - i64::from(from.offset?))).offset?;
    Some(Cell { object: to.object, offset, validity, ..*cell })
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
