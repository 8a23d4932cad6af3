//! One run of a function from one entry state: constant propagation over its blocks, which are
//! visited only once an edge to them is found to be possible.

use smallvec::SmallVec;

use super::body::{Body, End, Operand, Slot};
use super::edges::Edges;
use super::join::{State, join};
use super::memory::Memory;
use super::names::{AtBlock, Names, Place};
use super::report::Reason;
use super::scalar::Class;
use super::solver::{Finding, Solver, Summary};
use super::value::{Object, Origin, Pointer, Value};
use super::{boundary, limits};

pub(super) struct Run<'a, 'p> {
    pub(super) solver: &'a mut Solver<'p>,
    pub(super) body: &'a Body,
    values: Vec<Value>,
    pub(super) names: Names,
    /// What each call came to when it was last reached.
    pub(super) findings: Vec<Finding>,
    /// Whether anyone will ask how the function ends.
    pub(super) has_caller: bool,
    edges: Edges,
    /// The join of all points at which an exception may leave the function.
    unwound: Option<State>,
}

/// `entry` is the state on entry and its objects; None is a caller that could be anyone.
/// The run is given up if its loops do not settle, or it needs too much memory.
pub(super) fn execute(
    solver: &mut Solver<'_>,
    body: &Body,
    entry: Option<(&State, &[Object])>,
) -> Result<(Summary, Vec<Finding>), Reason> {
    let inherited = entry.map_or(&[][..], |entry| entry.1);
    solver.set_up += body.size();
    let mut run = Run {
        edges: Edges::new(body, solver.edge_bytes.clone()),
        solver,
        body,
        values: vec![Value::Unknown; body.last_uses.len()],
        names: Names::new(inherited.len()),
        findings: vec![Finding::default(); body.calls.len()],
        has_caller: entry.is_some(),
        unwound: None,
    };
    let memory = run.enter(entry.map(|entry| entry.0));
    run.settle(memory)?;
    let returned = run.returned().map(|state| boundary::leave(state, inherited));
    let unwound = run.unwound.map(|state| boundary::leave(state, inherited));
    Ok((Summary { returned, unwound }, run.findings))
}

impl Run<'_, '_> {
    fn enter(&mut self, entry: Option<&State>) -> Memory {
        let mut memory = entry.map(|state| state.memory.clone()).unwrap_or_default();
        for (slot, &(class, no_alias)) in (0..).zip(&self.body.parameters) {
            let value = match entry {
                Some(state) => state.values[slot as usize],
                None if class == Class::Pointer => {
                    let origin = if no_alias { Origin::Heap } else { Origin::Symbol };
                    let object = self
                        .names
                        .get(Place::Slot(slot), origin, false, Reason::Argument)
                        .inherited();
                    if no_alias {
                        memory.private.insert(object);
                    }
                    Value::Pointer(Pointer::to(object))
                }
                None => Value::Unknown,
            };
            self.define(slot, class, value, Reason::Argument);
        }
        memory
    }

    /// Visits the blocks in order, and goes back to a loop's head while its back edges change.
    fn settle(&mut self, entry: Memory) -> Result<(), Reason> {
        let body = self.body;
        let mut allowance = limits::SWEEPS * (body.steps.len() + body.blocks.len());
        let mut unsettled = SmallVec::<[usize; 4]>::new();
        let mut index = 0;
        let mut entry = Some(entry);
        while let Some(block) = body.blocks.get(index) {
            allowance = allowance.checked_sub(1 + block.steps.len()).ok_or(Reason::Skipped)?;
            self.edges.release_behind(body, index);
            if let Some(mut memory) = entry.take().or_else(|| self.arrive(index)) {
                self.solver.steps +=
                    1 + block.steps.len() + memory.cells.len() * block.incoming.len() / 8;
                if body.steps[block.steps.clone()].iter().all(|step| self.step(step, &mut memory)) {
                    self.depart(index, memory, &mut unsettled);
                }
            }
            if self.edges.is_past_limits() {
                return Err(Reason::TooLarge);
            }
            let due =
                unsettled.iter().copied().filter(|&head| body.blocks[head].last_latch <= index);
            index = match due.min() {
                Some(head) => {
                    unsettled.retain(|other| *other != head);
                    head
                }
                None => index + 1,
            };
        }
        Ok(())
    }

    fn arrive(&mut self, index: usize) -> Option<Memory> {
        let block = &self.body.blocks[index];
        let state = self.meet(block.incoming.iter().copied(), index, block.earliest)?;
        for (&(slot, class), value) in block.phis.iter().zip(state.values) {
            self.define(slot, class, value, Reason::Several);
        }
        Some(state.memory)
    }

    fn depart(&mut self, index: usize, mut memory: Memory, unsettled: &mut SmallVec<[usize; 4]>) {
        let outgoing = &self.body.blocks[index].outgoing;
        let mut take = |run: &mut Self, edge, memory| {
            let head = run.take(edge, memory, index);
            unsettled.extend(head.filter(|head| !unsettled.contains(head)));
        };
        let only = match self.body.blocks[index].end {
            End::Any { unwinds } => {
                if unwinds && self.has_caller {
                    self.unwind(memory.clone());
                }
                None
            }
            End::Branch { condition, equal } => {
                match (self.get(condition, &memory).integer(), equal) {
                    (None, Some((left, right, when))) if outgoing[0] != outgoing[1] => {
                        take(self, outgoing[usize::from(when)], memory.clone());
                        memory.equate(self.get(left, &memory), self.get(right, &memory));
                        Some(usize::from(!when))
                    }
                    (truth, _) => truth.map(|truth| usize::from(truth == 0)),
                }
            }
            End::Switch { value, ref cases } => (self.get(value, &memory).integer())
                .map(|number| cases.iter().position(|&case| case == number).map_or(0, |at| at + 1)),
            End::Invoke(call) => {
                let faulted =
                    self.body.catches_faults.then(|| self.memory_after_fault(call, &memory));
                let (returns, thrown) = self.call(call, &mut memory, faulted.is_none());
                if faulted.is_some() {
                    // A filter may write to shared memory, and then let the callee go on.
                    memory.clobber();
                }
                if let Some(unwound) = faulted.or(thrown) {
                    take(self, outgoing[1], unwound);
                }
                if !returns {
                    return;
                }
                Some(0)
            }
        };
        let taken = only.map_or(&outgoing[..], |only| &outgoing[only..=only]);
        if let Some((&last, others)) = taken.split_last() {
            others.iter().for_each(|&edge| take(self, edge, memory.clone()));
            take(self, last, memory);
        }
    }

    /// Gives the head of the loop, if this is a back edge that brings something new.
    fn take(&mut self, index: usize, mut memory: Memory, source: usize) -> Option<usize> {
        let edge = &self.body.edges[index];
        if edge.target.is_none() {
            self.has_caller.then_some(())?;
            memory.discard(is_local);
        }
        let values = edge.values.iter().map(|&operand| self.get(operand, &memory)).collect();
        let state = State { values, memory };
        let head =
            edge.target.filter(|&target| target <= source && self.edges.get(index) != Some(&state));
        self.edges.set(index, state);
        head
    }

    /// Notes that an exception may leave the function here.
    pub(super) fn unwind(&mut self, mut memory: Memory) {
        memory.discard(is_local);
        let state = State { values: Vec::new(), memory };
        self.unwound = Some(match &self.unwound {
            Some(known) => join(&[known, &state], None),
            None => state,
        });
    }

    fn returned(&mut self) -> Option<State> {
        let body = self.body;
        let exit = self.body.blocks.len();
        self.meet(
            (0..body.edges.len()).filter(|&edge| body.edges[edge].target.is_none()),
            exit,
            exit,
        )
    }

    /// Joins those of the edges that have been taken.
    fn meet(
        &mut self,
        edges: impl Iterator<Item = usize>,
        block: usize,
        earliest: usize,
    ) -> Option<State> {
        let states: SmallVec<[_; 4]> = edges.filter_map(|edge| self.edges.get(edge)).collect();
        let mut naming = AtBlock { names: &mut self.names, block, earliest };
        (!states.is_empty()).then(|| join(&states, Some(&mut naming)))
    }

    pub(super) fn get(&self, operand: Operand, memory: &Memory) -> Value {
        match operand {
            Operand::Slot(slot) => memory.sharpen(self.values[slot as usize]),
            Operand::Known(value) => value,
        }
    }

    /// Sets a slot. An unknown pointer gets a symbol, so that what is stored through it is
    /// followed.
    pub(super) fn define(
        &mut self,
        slot: Slot,
        class: Class,
        mut value: Value,
        reason: Reason,
    ) -> Value {
        if (class, value) == (Class::Pointer, Value::Unknown) {
            value = Value::Pointer(Pointer::to(self.names.symbol(Place::Slot(slot), reason)));
        }
        self.set(slot, value);
        value
    }

    pub(super) fn set(&mut self, slot: Slot, value: Value) {
        self.values[slot as usize] = value;
        self.names.note_use(value, self.body.last_uses[slot as usize]);
    }

    pub(super) fn allocate(
        &mut self,
        slot: Slot,
        origin: Origin,
        non_null: bool,
        memory: &mut Memory,
    ) -> Value {
        let object = self.names.get(Place::Slot(slot), origin, non_null, Reason::Overwritten);
        memory.private.insert(object);
        Value::Pointer(Pointer::to(object))
    }
}

fn is_local(object: Object) -> bool {
    object.origin() == Origin::Stack
}
