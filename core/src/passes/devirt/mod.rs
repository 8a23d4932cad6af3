//! Makes indirect calls direct, by propagating constants through memory and across functions.
//!
//! `flow` and `lower` reduce a function to a `body` of steps. A `run` goes through a body from one
//! entry state, knowing a `value` for each scalar and some of `memory`. At a `call`, `boundary`
//! cuts out what the callee can reach, and the `solver` finds or makes the callee's run. An
//! indirect call whose target is known is followed like any other, so the call graph sharpens on
//! the way. Only when all runs are done does `verdict` combine them, and `rewrite` change the
//! module. Where a verdict rests on a body that `linking` may replace, `belief` finds the calls of
//! that body, and `bind` gives them a private copy.

mod belief;
mod bind;
mod body;
mod boundary;
mod call;
mod callers;
mod edges;
mod flow;
mod join;
mod limits;
mod linking;
mod lower;
mod memory;
mod names;
mod program;
mod promises;
mod report;
mod rewrite;
mod run;
mod scalar;
mod solver;
mod step;
mod synchronisation;
mod trust;
mod value;
mod verdict;

pub(super) use report::Report;

use super::assembly;
use crate::ir::Ir;
use crate::support::Invalid;
use crate::support::hash::{Map, Set};
use crate::vocabulary::{Kind, ModuleId, ValueId};
use belief::Decision;
use callers::{Callers, is_indirect};
use program::Program;
use report::Reason;

pub(super) fn run(ir: &mut Ir) -> Result<Report, Invalid> {
    let mut report = Report::default();
    for module in ir.modules() {
        let named_in_assembly = assembly::named_globals(ir, module);
        let mut outcomes = Map::default();
        let mut copies = Set::default();
        let mut functions: Vec<ValueId> = ir.globals(module, Kind::Function).collect();
        for _ in 0..limits::ROUNDS {
            let decision = decide(ir, module, &named_in_assembly, &functions);
            let mut targets = Vec::new();
            for (call, verdict) in decision.verdicts {
                if let Ok(target) = verdict {
                    rewrite::make_direct(ir, call, target)?;
                    targets.push(target);
                }
                outcomes.insert(call, verdict.map(drop));
            }
            copies.extend(bind::bind(ir, module, &decision.beliefs)?);
            // With the last use of its address gone, a target's arguments are worth another look.
            functions = Callers { ir, named_in_assembly: &named_in_assembly }.closed_from(targets);
            // The report is on the calls of the input, each counted once.
            functions.retain(|function| !copies.contains(function));
            if !functions.iter().flat_map(|&it| ir.body(it)).any(|it| is_indirect(ir, it)) {
                break;
            }
        }
        report.count_copies(copies.len());
        outcomes.into_values().for_each(|outcome| report.count(outcome));
    }
    Ok(report)
}

fn decide(
    ir: &Ir,
    module: ModuleId,
    named_in_assembly: &Set<ValueId>,
    functions: &[ValueId],
) -> Decision {
    let Some(program) = Program::new(ir, module, named_in_assembly) else {
        let calls = functions.iter().flat_map(|&function| ir.body(function));
        let calls = calls.filter(|&instruction| is_indirect(ir, instruction));
        let verdicts = calls.map(|call| (call, Err(Reason::Skipped))).collect();
        return Decision { verdicts, beliefs: Vec::new() };
    };
    belief::decide(&program, functions)
}
