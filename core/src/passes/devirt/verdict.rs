//! From runs to verdicts: a call has one target if it has that one in every run that can happen.
//!
//! An *open* function can be called from where the analysis does not look: it is exported, or its
//! address is taken. It is run once with nothing known. A *closed* one has only the runs that its
//! callers start.

use std::rc::Rc;

use super::callers::is_indirect;
use super::program::Program;
use super::report::Reason;
use super::solver::{Finding, Solver, Visit};
use super::trust::Trust;
use super::{rewrite, run};
use crate::support::hash::{Map, Set};
use crate::vocabulary::ValueId;

/// An indirect call, with the function that it always calls or the reason why there is none.
pub(super) type ResolvedCall = (ValueId, Result<ValueId, Reason>);

/// The verdicts on the indirect calls of some functions, with the runs that led to them.
pub(super) struct Analysis<'a> {
    /// In the order of the calls.
    pub(super) verdicts: Vec<ResolvedCall>,
    pub(super) solver: Solver<'a>,
    /// The function and the findings of each run that had a say.
    pub(super) visited: Vec<(usize, Rc<[Finding]>)>,
}

pub(super) fn analyse<'a>(
    program: &'a Program<'a>,
    functions: &[ValueId],
    trust: Trust,
) -> Analysis<'a> {
    let ir = program.ir;
    let mut calls = Vec::new();
    let mut holders = Vec::new();
    let mut instructions = 0;
    for &function in functions {
        let before = calls.len();
        let body = ir.body(function).inspect(|_| instructions += 1);
        calls.extend(body.filter(|&instruction| is_indirect(ir, instruction)));
        holders.extend(program.number(function).filter(|_| calls.len() > before));
    }
    let (open, closed) = relevant(program, holders);

    let mut solver = Solver::new(program, instructions, trust, run::execute);
    let mut visited = Vec::new();
    let mut targets: Map<ValueId, Result<usize, Reason>> = Map::default();
    let mut note = |call, found| {
        targets.entry(call).and_modify(|known| *known = combine(*known, found)).or_insert(found);
    };
    let mut waiting: Vec<Visit> = open.into_iter().rev().map(Visit::Anyhow).collect();
    let mut seen = Set::default();
    while let Some(visit) = waiting.pop() {
        if !seen.insert(visit) {
            continue;
        }
        let (function, findings) = solver.findings(visit);
        if let (Some(body), Ok(findings)) = (solver.body(function), &findings) {
            for (call, finding) in body.calls.iter().zip(findings.iter()) {
                if call.is_indirect {
                    note(call.id, finding.target);
                }
                waiting.extend(
                    finding.visit.filter(|_| finding.target.is_ok_and(|it| closed.contains(&it))),
                );
            }
            visited.push((function, findings.clone()));
            continue;
        }
        let reason = findings.err().unwrap_or(Reason::Skipped);
        for call in ir.body(program.globals[function]).filter_map(|it| ir.call_site(it)) {
            if is_indirect(ir, call.id) {
                note(call.id, Err(reason));
            }
            waiting.extend(
                program.number(call.callee).filter(|it| closed.contains(it)).map(Visit::Anyhow),
            );
        }
    }
    let verdict = |call| {
        let number = targets.get(&call).copied().unwrap_or(Err(Reason::Unreached))?;
        let target = program.globals[number];
        let site = ir.call_site(call).filter(|site| rewrite::is_allowed(program, site, target));
        site.map(|_| target).ok_or(Reason::Unfit)
    };
    let verdicts = calls.into_iter().map(|call| (call, verdict(call))).collect();
    Analysis { verdicts, solver, visited }
}

/// The functions whose runs bear on the indirect calls in `holders`: the open and the closed ones.
pub(super) fn relevant(program: &Program<'_>, mut holders: Vec<usize>) -> (Vec<usize>, Set<usize>) {
    let mut open = Vec::new();
    let mut closed = Set::default();
    let mut seen = Set::default();
    while let Some(number) = holders.pop() {
        let function = program.globals[number];
        if !seen.insert(number) {
            continue;
        }
        let numbers = |callers: Vec<_>| callers.into_iter().map(|it| program.number(it)).collect();
        match program.callers.of(function).and_then::<Vec<_>, _>(numbers) {
            Some(callers) => {
                closed.insert(number);
                holders.extend(callers);
            }
            None => open.push(number),
        }
    }
    open.sort_unstable();
    (open, closed)
}

fn combine(known: Result<usize, Reason>, found: Result<usize, Reason>) -> Result<usize, Reason> {
    match (known, found) {
        (Err(Reason::Unreached), other) | (other, Err(Reason::Unreached)) => other,
        (Ok(known), Ok(found)) if known == found => Ok(known),
        (Ok(_), Ok(_)) => Err(Reason::Several),
        (Err(reason), _) | (_, Err(reason)) => Err(reason),
    }
}
