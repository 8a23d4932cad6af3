//! Which verdicts rest on a body that the linker may replace, and which calls must be bound for it.
//!
//! A direct call can always be bound. An indirect one can only if it is made direct, which is not
//! known until the analysis ends. So the analysis first trusts them all, and is repeated with less
//! trust until every call that it believed can be bound.

use super::callers::is_indirect;
use super::limits;
use super::program::Program;
use super::solver::{Finding, Visit};
use super::trust::Trust;
use super::verdict::{Analysis, ResolvedCall, analyse, relevant};
use crate::support::hash::{Map, Set};
use crate::vocabulary::ValueId;

/// A call that must be bound to the module's own body of its target.
#[derive(Clone, Copy, Debug)]
pub(super) struct Belief {
    pub(super) call: ValueId,
    pub(super) target: ValueId,
    /// Whether the linker may replace the target itself, and not just the way to it.
    pub(super) needs_copy: bool,
}

pub(super) struct Decision {
    /// In the order of the calls.
    pub(super) verdicts: Vec<ResolvedCall>,
    /// The verdicts hold only once these calls are bound.
    pub(super) beliefs: Vec<Belief>,
}

/// Decides on the indirect calls of some functions.
pub(super) fn decide(program: &Program<'_>, functions: &[ValueId]) -> Decision {
    let mut analysis = analyse(program, functions, Trust::All);
    let mut verdicts = analysis.verdicts.clone();
    let hoped_for = targets(&verdicts);
    if beliefs(&mut analysis, &hoped_for.keys().copied().collect()).is_empty() {
        return Decision { verdicts, beliefs: Vec::new() };
    }
    let has_hope = |&function: &ValueId| {
        program.ir.body(function).any(|instruction| hoped_for.contains_key(&instruction))
    };
    let holders: Vec<ValueId> = functions.iter().copied().filter(has_hope).collect();
    // What is found without any trust needs no copy.
    let certain = targets(&analyse(program, &holders, Trust::None).verdicts);
    let mut attempts = 1;
    loop {
        let mut direct = targets(&analysis.verdicts);
        let uncertain = direct.keys().copied().filter(|call| !certain.contains_key(call)).collect();
        direct.extend(&certain);
        let beliefs = beliefs(&mut analysis, &uncertain);
        let can_be_bound = |belief: &Belief| {
            !is_indirect(program.ir, belief.call)
                || direct.get(&belief.call) == Some(&belief.target)
        };
        if beliefs.iter().all(can_be_bound) {
            let latest: Map<_, _> = analysis.verdicts.into_iter().collect();
            for (call, verdict) in &mut verdicts {
                let found = direct.get(call).copied().map(Ok);
                *verdict = found.or(latest.get(call).copied()).unwrap_or(*verdict);
            }
            return Decision { verdicts, beliefs };
        }
        // An analysis that trusts no indirect call ends the loop.
        attempts += 1;
        let trusted = direct.into_keys().filter(|_| attempts < limits::ATTEMPTS).collect();
        analysis = analyse(program, &holders, Trust::DirectAnd(trusted));
    }
}

/// The calls that can be made direct, each with its target.
fn targets(verdicts: &[ResolvedCall]) -> Map<ValueId, ValueId> {
    verdicts.iter().filter_map(|&(call, verdict)| Some((call, verdict.ok()?))).collect()
}

/// The beliefs on which the verdicts on some calls may rest: those of every call that can run
/// before one of them, or before a call that leads there, and of all calls within those.
fn beliefs(analysis: &mut Analysis<'_>, goals: &Set<ValueId>) -> Vec<Belief> {
    let solver = &mut analysis.solver;
    let program = solver.program;
    let ir = program.ir;
    let holders = goals.iter().filter_map(|&call| program.number(ir.function_of(call)?));
    let (_, closed) = relevant(program, holders.collect());
    let leads_to_goal = |call| {
        let callee = ir.callee(call).and_then(|callee| program.number(callee));
        goals.contains(&call) || callee.is_some_and(|callee| closed.contains(&callee))
    };

    let mut waiting: Vec<(ValueId, Finding)> = Vec::new();
    for (function, findings) in &analysis.visited {
        let Some(body) = solver.body(*function) else { continue };
        // A run that never comes to the call counts too: the verdict rests on its not coming.
        if let Some(last) = body.calls.iter().rposition(|call| leads_to_goal(call.id)) {
            let earlier = body.calls[..body.calls_before(last)].iter().map(|call| call.id);
            waiting.extend(earlier.zip(findings.iter().copied()));
        }
    }

    let mut beliefs = Vec::new();
    let mut seen_calls = Set::default();
    let mut seen_runs = Set::default();
    while let Some((call, finding)) = waiting.pop() {
        let Some(run) = finding.believed else { continue };
        let (function, findings) = solver.findings(Visit::Run(run));
        let target = program.globals[function];
        let linking = &program.linking;
        if ir.callee(call).is_some_and(|callee| linking.needs_binding(callee, target))
            && seen_calls.insert((call, target))
        {
            beliefs.push(Belief { call, target, needs_copy: linking.is_replaceable(target) });
        }
        if seen_runs.insert(run)
            && let Some(body) = solver.body(function)
            && let Ok(findings) = findings
        {
            waiting.extend(body.calls.iter().map(|call| call.id).zip(findings.iter().copied()));
        }
    }
    beliefs
}
