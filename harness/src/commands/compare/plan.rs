//! What is done with each module: a list of steps, each a fresh process.

use clap::ValueEnum;
use irweigh_results::Module;
use irweigh_variants::Workload;

use super::args::Args;
use super::effort::Effort;
use super::task::Task;
use crate::contenders::contender::{Contender, Sharing};
use crate::contenders::variants;
use crate::process::allocator::Allocator;
use crate::process::console;
use crate::timing::samples;

/// dhat takes a backtrace of each allocation. By default it watches no more than about this many
/// on a module, in the variants that allocate least.
const MOST_ALLOCATIONS_FOR_DHAT: u64 = 500_000;

pub(super) struct Plan<'a> {
    pub(super) contenders: Vec<Contender<'a>>,
    /// Never empty. Times are taken under the first.
    pub(super) allocators: Vec<Allocator>,
    /// Empty if none was named.
    pub(super) workloads: Vec<Workload>,
    pub(super) effort: &'a Effort,
    /// Whether Cachegrind counts each workload.
    pub(super) counts: bool,
    pub(super) baseline: Option<&'a str>,
    dhat: bool,
    pub(super) keeps_dhat_profiles: bool,
    /// An LLVM that was merely found on the PATH may fail without failing the run.
    pub(super) llvm_was_asked_for: bool,
    /// Variants that were not named may refuse a module that LLVM reads without failing the run.
    pub(super) variants_were_asked_for: bool,
}

/// How much is found out about one module.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    /// All that the plan has.
    Full,
    /// The same, with other IRs in the main workloads only.
    Sampled,
    /// The heaps, without times or dhat.
    Memory,
}

/// A contender's place in the plan, and its task.
pub(super) type Step = (usize, Task);

impl<'a> Plan<'a> {
    pub(super) fn new(args: &'a Args, contenders: Vec<Contender<'a>>) -> Self {
        let mut allocators = Allocator::value_variants().to_vec();
        if !args.allocators.is_empty() {
            allocators.retain(|allocator| args.allocators.contains(allocator));
            allocators.sort_by_key(|&allocator| allocator != args.allocators[0]);
        }
        Self {
            contenders,
            allocators,
            workloads: variants::select_workloads(&args.workloads),
            effort: &args.effort,
            counts: args.counts,
            baseline: args.output.baseline.as_deref(),
            dhat: !args.no_dhat,
            keeps_dhat_profiles: args.dhat_profiles,
            llvm_was_asked_for: !args.subjects.llvm.is_empty()
                || args.subjects.pipeline().is_some()
                || variants::is_none(&args.variants),
            variants_were_asked_for: !args.variants.is_empty(),
        }
    }

    /// Whether an option says what to find out about each module, beyond its heap.
    pub(super) fn is_depth_asked_for(&self) -> bool {
        !self.effort.is_default()
            || self.names_workloads()
            || self.counts
            || self.keeps_dhat_profiles
    }

    pub(super) fn names_workloads(&self) -> bool {
        !self.workloads.is_empty()
    }

    /// Whether the user asked for this contender, and did not merely get it by default.
    pub(super) fn names(&self, contender: Contender) -> bool {
        let is_listed = match contender {
            Contender::Variant(_) => self.variants_were_asked_for,
            Contender::Subject(_) => self.llvm_was_asked_for || !contender.reads_llvm(),
        };
        is_listed || self.baseline == Some(contender.name())
    }

    /// The steps that count the heaps.
    pub(super) fn first_steps(&self) -> Vec<Step> {
        let contenders = || self.contenders.iter().copied().enumerate();
        let variants = || contenders().filter(|(_, contender)| contender.is_variant());
        let mut steps: Vec<Step> =
            contenders().map(|(at, _)| (at, Task::Count(self.allocators[0]))).collect();
        for &allocator in &self.allocators[1..] {
            steps.extend(variants().map(|(at, _)| (at, Task::Count(allocator))));
        }
        let with_passes = contenders().filter(|(_, contender)| contender.has_passes());
        steps.extend(with_passes.map(|(at, _)| (at, Task::Passes)));
        steps
    }

    /// All else but the timing, for those that held the module. Each contender has its `workloads`.
    pub(super) fn further_steps(
        &self,
        module: &Module,
        workloads: &[Vec<Workload>],
        depth: Depth,
    ) -> Vec<Step> {
        let mut steps = Vec::new();
        let timed_under = self.allocators[0];
        let mut allocations_of_variants = Vec::new();
        for (at, contender) in self.contenders.iter().enumerate() {
            let subject = module.subject(contender.name());
            let Some(counted) = subject.and_then(|it| it.measurements.first()) else { continue };
            if contender.is_variant() {
                allocations_of_variants.push((counted.allocations, at));
                let batches = Sharing::batches(&workloads[at]).into_iter();
                let batches = batches.filter(|batch| samples::needs_counting(batch));
                steps.extend(batches.map(|batch| (at, Task::CountWorkloads(timed_under, batch))));
                if !workloads[at].iter().any(|workload| workload.name() == samples::COMPACT) {
                    steps.push((at, Task::CountEdited(timed_under)));
                }
            }
            if self.counts && !workloads[at].is_empty() {
                if contender.takes_turns(counted) {
                    steps.push((at, Task::CountEvents(workloads[at].clone())));
                } else {
                    let name = contender.name();
                    console::note(format!("{name} takes no turns, and so has no counts"));
                }
            }
        }
        // Like tasks become neighbours, which are of different variants and so can run together.
        steps.sort_by_key(|(_, task)| task.to_string());
        if self.dhat && depth != Depth::Memory {
            steps.extend(self.dhat_steps(allocations_of_variants));
        }
        steps
    }

    /// A run that takes times and names no workloads times the smallest variant's compacting once.
    pub(super) fn step_to_time_compacting(&self, module: &Module, depth: Depth) -> Option<Step> {
        if depth == Depth::Memory || self.effort.most_generations() == 0 || self.names_workloads() {
            return None;
        }
        let variants = self.contenders.iter().enumerate().filter(|(_, it)| it.is_variant());
        let with_heap = variants.filter_map(|(at, variant)| {
            Some((module.subject(variant.name())?.measurements.first()?.compacted_bytes?, at))
        });
        Some((with_heap.min()?.1, Task::TimeCompacting(self.allocators[0])))
    }

    /// From each variant's allocations and its place in the plan.
    fn dhat_steps(&self, mut variants: Vec<(u64, usize)>) -> Vec<Step> {
        let is_for_all = self.variants_were_asked_for || self.keeps_dhat_profiles;
        variants.sort_unstable();
        let mut steps = Vec::new();
        let mut watched = 0;
        for (allocations, at) in variants {
            watched += allocations;
            if is_for_all || steps.is_empty() || watched <= MOST_ALLOCATIONS_FOR_DHAT {
                steps.push((at, Task::Dhat { is_deep: self.keeps_dhat_profiles }));
            }
        }
        steps
    }
}
