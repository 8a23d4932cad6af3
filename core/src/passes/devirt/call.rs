//! A call within a run: followed into its callee if that can be done, else judged by its
//! attributes.

use smallvec::SmallVec;

use super::body::{Argument, Call};
use super::join::{State, transpose};
use super::memory::{Extent, Memory};
use super::promises::{Promises, has_meaningful_bundle};
use super::report::Reason;
use super::rewrite::is_allowed;
use super::run::Run;
use super::scalar::Class;
use super::solver::{Finding, Summary, Visit};
use super::value::{Object, Origin, Pointer, Value};
use crate::vocabulary::ValueId;

impl Run<'_, '_> {
    /// Gives whether the call may return, and the memory after an exception if that is asked for.
    pub(super) fn call(
        &mut self,
        index: usize,
        memory: &mut Memory,
        catches: bool,
    ) -> (bool, Option<Memory>) {
        let call = &self.body.calls[index];
        let program = self.solver.program;
        let arguments: SmallVec<[Value; 6]> =
            call.arguments.iter().map(|argument| self.get(argument.operand, memory)).collect();
        let callee = self.get(call.callee, memory);
        let function = program.function_at(callee);
        self.solver.steps += memory.cells.len() / 8;
        self.findings[index] = Finding {
            target: function.ok_or_else(|| self.names.reason(callee)),
            visit: function.map(Visit::Anyhow),
            believed: None,
        };

        let mut is_followed = call.is_followed;
        let mut sharper = None;
        if call.is_indirect
            && let Some((function, site)) =
                function.map(|it| program.globals[it]).zip(program.ir.call_site(call.id))
            && program.fits(&site, function)
        {
            is_followed = program.is_defined(function) && !has_meaningful_bundle(program.ir, &site);
            sharper = Some(Promises::of(program, &site, Some(function)));
        }
        let promises = sharper.as_ref().unwrap_or(&call.promises);
        let catches = catches && promises.unwinds;

        let target = function.map(|it| program.globals[it]);
        let unbound = target.filter(|&target| {
            let callee = program.ir.callee(call.id);
            callee.is_some_and(|callee| program.linking.needs_binding(callee, target))
        });
        let followed = function
            .filter(|_| is_followed && unbound.is_none_or(|target| self.may_bind(call, target)))
            .and_then(|it| self.solver.follow(it, &arguments, memory));
        if let Some((run, summary, bindings)) = followed {
            self.findings[index].visit = Some(Visit::Run(run));
            let is_outdone = |end: &State| knows_better(call, promises, &arguments, end, memory);
            let summary = summary
                .filter(|it| !it.returned.as_ref().is_some_and(is_outdone))
                .filter(|it| unbound.is_none() || is_worth_binding(it, catches));
            if let Some(summary) = &summary {
                self.findings[index].believed = Some(run);
                let unwound = summary.unwound.as_ref().filter(|_| catches).map(|end| {
                    let mut memory = memory.clone();
                    bindings.resume(&mut memory, end, |it| self.names.adopt(call.slot, it, true));
                    memory
                });
                let Some(end) = &summary.returned else { return (false, unwound) };
                let results =
                    bindings.resume(memory, end, |it| self.names.adopt(call.slot, it, false));
                self.set_results(call, promises, &results, memory);
                return (true, unwound);
            }
        }
        act_unseen(call, promises, &arguments, memory);
        let unwound = catches.then(|| memory.clone());
        self.set_results(call, promises, returned(call, promises, &arguments).as_slice(), memory);
        (true, unwound)
    }

    /// Whether a call may be believed to run the module's own body of a target that it is not yet
    /// bound to.
    fn may_bind(&self, call: &Call, target: ValueId) -> bool {
        let program = self.solver.program;
        self.solver.trust.allows(call.id, call.is_indirect)
            && (!program.linking.is_replaceable(target) || program.linking.can_copy(target))
            && program.ir.call_site(call.id).is_some_and(|site| is_allowed(program, &site, target))
    }

    /// The memory that a handler finds if the call faults. That may be at any of its instructions,
    /// so neither its attributes nor the state in which it ends can be believed.
    pub(super) fn memory_after_fault(&self, index: usize, memory: &Memory) -> Memory {
        let mut memory = memory.clone();
        for argument in &self.body.calls[index].arguments {
            memory.escape(self.get(argument.operand, &memory));
        }
        memory.clobber();
        memory
    }

    fn set_results(
        &mut self,
        call: &Call,
        promises: &Promises,
        results: &[Value],
        memory: &mut Memory,
    ) {
        for (index, (slot, scalar)) in (call.slot..).zip(&call.results).enumerate() {
            let mut value = results.get(index).copied().unwrap_or(Value::Unknown);
            // An allocation that was seen to be made is better known than `noalias` can tell.
            let is_seen = value == Value::Null
                || value.object().is_some_and(|it| it.origin() == Origin::Heap);
            if promises.allocates
                && scalar.class == Class::Pointer
                && !is_seen
                && memory.private_target(value).is_none()
            {
                let fresh = self.allocate(slot, Origin::Heap, promises.non_null, memory);
                inherit_contents(fresh, value, memory);
                value = fresh;
            }
            self.define(slot, scalar.class, value, Reason::Returned);
        }
    }
}

/// The pointer that a call promises to give back. It may have been laundered on the way.
fn returned(call: &Call, promises: &Promises, arguments: &[Value]) -> Option<Value> {
    let [result] = call.results[..] else { return None };
    let is_returned =
        |it: &Argument| Some(it.position) == promises.returned && it.class == result.class;
    let pointer = arguments[call.arguments.iter().position(is_returned)?].pointer()?;
    Some(Value::Pointer(Pointer { group: None, ..pointer }))
}

/// Gives a `noalias` result what its callee was seen to store in it.
fn inherit_contents(fresh: Value, seen: Value, memory: &mut Memory) {
    let Some((fresh, seen)) = fresh.pointer().zip(seen.pointer()) else { return };
    let cells = memory.cells_of(seen.object).iter().filter_map(|cell| transpose(cell, seen, fresh));
    for cell in cells.collect::<Vec<_>>() {
        memory.learn(cell.address(), cell.size, cell.validity, cell.value);
    }
}

/// Whether the attributes rule out a write that the body, which calls unseen code, does not.
fn knows_better(
    call: &Call,
    promises: &Promises,
    arguments: &[Value],
    end: &State,
    memory: &Memory,
) -> bool {
    let is_sheltered = |(argument, &value): (&Argument, &Value)| {
        let passing = promises.arguments[argument.position];
        !passing.captures && !passing.writes && memory.private_target(value).is_some()
    };
    let is_symbol = |object: Object| object.origin() == Origin::Symbol;
    end.memory.clobbered
        && end.memory.cells.is_empty()
        && end.values.iter().all(|value| value.object().is_none_or(is_symbol))
        && (!promises.writes_elsewhere || call.arguments.iter().zip(arguments).any(is_sheltered))
}

/// Whether a run tells more than that its function may do anything.
fn is_worth_binding(summary: &Summary, catches: bool) -> bool {
    let is_unknown = |&value: &Value| {
        value == Value::Unknown
            || value
                .object()
                .is_some_and(|it| it.origin() == Origin::Symbol && !it.is_known_to_caller())
    };
    let says_nothing = |end: &State| {
        end.memory.clobbered
            && end.memory.cells.is_empty()
            && end.memory.private.is_empty()
            && end.values.iter().all(is_unknown)
    };
    !summary.returned.as_ref().is_some_and(says_nothing)
        || (catches && !summary.unwound.as_ref().is_some_and(says_nothing))
}

/// Does the worst that the attributes allow.
fn act_unseen(call: &Call, promises: &Promises, arguments: &[Value], memory: &mut Memory) {
    let passed = call.arguments.iter().zip(arguments);
    let passed = passed
        .map(|(argument, &value)| (argument.class, promises.arguments[argument.position], value));
    for (class, passing, value) in passed.clone() {
        match value.object() {
            _ if passing.captures || class != Class::Pointer => memory.escape(value),
            Some(object) if passing.reads => memory.reveal(object, Extent::ANYWHERE),
            _ => {}
        }
    }
    for (class, passing, value) in passed {
        if passing.writes && matches!(class, Class::Pointer | Class::Other) && value != Value::Null
        {
            memory.overwrite(value.moved(None), None);
        }
    }
    if promises.writes_elsewhere {
        memory.clobber();
    }
}
