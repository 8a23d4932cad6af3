//! The runs of all functions: each is made once, remembered, and shared by the calls that look
//! alike.

use std::rc::Rc;

use super::body::Body;
use super::boundary::{self, Bindings, Detail};
use super::edges::EdgeBytes;
use super::join::State;
use super::limits;
use super::memory::Memory;
use super::program::Program;
use super::report::Reason;
use super::trust::Trust;
use super::value::{Object, Value};
use crate::support::hash::Map;

/// How a run ends. None is a way in which it cannot.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Summary {
    pub(super) returned: Option<State>,
    pub(super) unwound: Option<State>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct RunId(usize);

/// How a call enters a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Visit {
    Run(RunId),
    /// With anything at all, for all that is known.
    Anyhow(usize),
}

/// What one run found out about one call.
#[derive(Clone, Copy, Debug)]
pub(super) struct Finding {
    /// The number of the function that it calls.
    pub(super) target: Result<usize, Reason>,
    pub(super) visit: Option<Visit>,
    /// The run of the callee from which it learnt what the call does.
    pub(super) believed: Option<RunId>,
}

impl Default for Finding {
    fn default() -> Self {
        Self { target: Err(Reason::Unreached), visit: None, believed: None }
    }
}

/// A run's function, and its findings in the order of [`Body::calls`], or why it had to be given
/// up.
pub(super) type Findings = (usize, Result<Rc<[Finding]>, Reason>);

/// A function and its state on entry. The objects tell whether any was left without a mention.
type Key = Rc<(usize, State, Vec<Object>)>;

struct Record {
    findings: Findings,
    /// None if it is not known. While the run lasts, this is the guess for recursive calls.
    summary: Option<Rc<Summary>>,
    /// The outermost unfinished run, by its depth, on whose guess this one rests.
    rests_on: Option<usize>,
    /// Whether a call has been given `summary` since it was set.
    is_used: bool,
}

impl Record {
    fn bytes(&self) -> usize {
        let ends = self.summary.iter().flat_map(|summary| [&summary.returned, &summary.unwound]);
        let findings = self.findings.1.as_deref().map_or(0, size_of_val);
        size_of::<Self>() + findings + ends.flatten().map(State::bytes).sum::<usize>()
    }
}

#[derive(Clone, Default)]
struct Function {
    body: Option<Option<Rc<Body>>>,
    /// Its runs that have not finished.
    active: usize,
    /// Its runs so far: those with any contents of memory, and those without.
    runs: [usize; 2],
}

/// Makes one run of a body from an entry state. It comes back to the solver for each callee's run.
pub(super) type Execute = fn(
    &mut Solver<'_>,
    &Body,
    Option<(&State, &[Object])>,
) -> Result<(Summary, Vec<Finding>), Reason>;

pub(super) struct Solver<'a> {
    execute: Execute,
    pub(super) program: &'a Program<'a>,
    pub(super) trust: Trust,
    /// The work so far.
    pub(super) steps: usize,
    step_limit: usize,
    /// The sizes of the bodies of all runs so far.
    pub(super) set_up: usize,
    pub(super) edge_bytes: EdgeBytes,
    /// What the records may still take.
    record_room: usize,
    functions: Vec<Function>,
    records: Vec<Record>,
    known: Map<Key, RunId>,
    /// The finished runs that rest on a guess.
    provisional: Vec<(Key, RunId)>,
    /// For each unfinished run, what it has come to rest on.
    stack: Vec<Option<usize>>,
}

impl<'a> Solver<'a> {
    pub(super) fn new(
        program: &'a Program<'a>,
        instructions: usize,
        trust: Trust,
        execute: Execute,
    ) -> Self {
        Self {
            execute,
            program,
            trust,
            steps: 0,
            step_limit: 4 * limits::FREE_STEPS + instructions * limits::STEPS_PER_INSTRUCTION,
            set_up: 0,
            edge_bytes: EdgeBytes::default(),
            record_room: limits::FREE_RECORD_BYTES
                + instructions * limits::RECORD_BYTES_PER_INSTRUCTION,
            functions: vec![Function::default(); program.globals.len()],
            records: Vec::new(),
            known: Map::default(),
            provisional: Vec::new(),
            stack: Vec::new(),
        }
    }

    pub(super) fn body(&mut self, function: usize) -> Option<Rc<Body>> {
        let make = || Body::of(self.program, self.program.globals[function]).map(Rc::new);
        self.functions[function].body.get_or_insert_with(make).clone()
    }

    pub(super) fn findings(&mut self, visit: Visit) -> Findings {
        match visit {
            Visit::Run(run) => self.records[run.0].findings.clone(),
            Visit::Anyhow(function) => {
                let body = self.body(function).ok_or(Reason::Skipped);
                let outcome = body.and_then(|body| (self.execute)(self, &body, None));
                (function, outcome.map(|(_, findings)| findings.into()))
            }
        }
    }

    /// Runs a callee, in as much detail as can be afforded. What it is not shown escapes.
    pub(super) fn follow(
        &mut self,
        function: usize,
        arguments: &[Value],
        memory: &mut Memory,
    ) -> Option<(RunId, Option<Rc<Summary>>, Bindings)> {
        let body = self.body(function)?;
        let (arguments, variadic) = arguments.split_at_checked(body.parameters.len())?;
        variadic.iter().for_each(|&argument| memory.escape(argument));
        let active = self.functions[function].active;
        let most = if active == 0 { Detail::Everything } else { Detail::Pointers };
        for (level, detail) in [most, Detail::Aliasing].into_iter().enumerate() {
            let (state, bindings) = boundary::enter(memory, arguments, &body.variables, detail);
            self.steps += 1 + state.memory.cells.len();
            let key = (function, state, bindings.objects());
            let run = match self.known.get(&key) {
                Some(&run) => run,
                None if active < limits::ACTIVE_RUNS + level
                    && self.can_afford(self.functions[function].runs[level], &body) =>
                {
                    self.functions[function].runs[level] += 1;
                    self.solve(Rc::new(key), &body)
                }
                None => continue,
            };
            let record = &mut self.records[run.0];
            record.is_used = true;
            if let Some(caller) = self.stack.last_mut() {
                *caller = caller.iter().chain(&record.rests_on).copied().min();
            }
            return Some((run, record.summary.clone(), bindings));
        }
        None
    }

    fn can_afford(&self, runs: usize, body: &Body) -> bool {
        let is_modest = runs < limits::RUNS.max(limits::SHORT_RUNS_STEPS / (body.steps.len() + 1));
        self.stack.len() < limits::CALL_DEPTH
            && self.steps < self.step_limit
            && self.set_up < self.step_limit * limits::SET_UP_PER_STEP
            && self.record_room > 0
            && (self.steps < limits::FREE_STEPS || is_modest)
    }

    /// A recursive call is first guessed never to end. A guess is right once the run comes to it.
    fn solve(&mut self, key: Key, body: &Body) -> RunId {
        let function = key.0;
        let run = RunId(self.records.len());
        let depth = self.stack.len();
        let findings = (function, Err(Reason::Skipped));
        let summary = Some(Rc::default());
        self.records.push(Record { findings, summary, rests_on: Some(depth), is_used: false });
        self.known.insert(key.clone(), run);
        self.functions[function].active += 1;
        let earlier = self.provisional.len();
        let mut guesses = 0;
        let rests_on = loop {
            self.stack.push(None);
            let outcome = (self.execute)(self, body, Some((&key.1, &key.2)));
            let rests_on = self.stack.pop().flatten();
            let (summary, findings) = match outcome {
                Ok((summary, findings)) => (Some(Rc::new(summary)), Ok(findings.into())),
                Err(reason) => (None, Err(reason)),
            };
            let record = &mut self.records[run.0];
            let guess = std::mem::replace(&mut record.summary, summary);
            record.findings.1 = findings;
            if !std::mem::take(&mut record.is_used) || guess.is_none() || guess == record.summary {
                break rests_on.filter(|&outer| outer < depth);
            }
            guesses += 1;
            if guesses == limits::GUESSES || self.steps >= self.step_limit {
                record.summary = None;
            }
            for (key, _) in self.provisional.drain(earlier..) {
                self.known.remove(&key);
            }
        };
        self.functions[function].active -= 1;
        let bytes = key.1.bytes() + self.records[run.0].bytes();
        self.record_room = self.record_room.saturating_sub(bytes);
        self.provisional.push((key, run));
        for (_, run) in &self.provisional[earlier..] {
            self.records[run.0].rests_on = rests_on;
        }
        if rests_on.is_none() {
            self.provisional.truncate(earlier);
        }
        run
    }
}
