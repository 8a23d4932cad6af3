//! Who is timed in what. Unless workloads are named, the time goes to the project's questions.

use irweigh_results::Module;
use irweigh_variants::Workload;

use super::plan::{Depth, Plan};
use crate::contenders::contender::Contender;

/// For a contender that the user named. Dropping is timed along with each load, at no cost.
const OF_NAMED: [&str; 5] = ["load", "lookup", "walk", "successors", "drop"];

/// The workloads of each of the plan's contenders, on a module whose heaps have been counted.
pub(super) fn assign(plan: &Plan, module: &Module, depth: Depth) -> Vec<Vec<Workload>> {
    plan.contenders.iter().map(|&contender| of(plan, module, depth, contender)).collect()
}

fn of(plan: &Plan, module: &Module, depth: Depth, contender: Contender) -> Vec<Workload> {
    if depth == Depth::Memory || (plan.effort.most_generations() == 0 && !plan.counts) {
        return Vec::new();
    }
    if plan.names_workloads() {
        return plan.workloads.clone();
    }
    // Another IR runs only the workloads that it has.
    if !contender.reads_llvm() && depth == Depth::Full {
        return Workload::ALL.to_vec();
    }
    let names = default_names(plan, module, contender);
    Workload::ALL.iter().copied().filter(|workload| names.contains(&workload.name())).collect()
}

fn default_names(plan: &Plan, module: &Module, contender: Contender) -> Vec<&'static str> {
    let questions = module.questions();
    let is_anyone_named = plan.contenders.iter().any(|&each| plan.names(each));
    // LLVM is what a named contender is set against.
    let is_reference = is_anyone_named && !contender.is_variant();
    if questions.is_empty() || plan.names(contender) || is_reference {
        return OF_NAMED.to_vec();
    }
    let own = questions.iter().filter(|question| question.involves(contender.name()));
    own.flat_map(|question| question.topic.workloads()).copied().collect()
}
