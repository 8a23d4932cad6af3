//! What is done with each module: a list of steps, each a fresh process.

use std::fmt;

use clap::ValueEnum;
use irweigh_core::Format;
use irweigh_variants::Workload;

use super::args::Args;
use super::effort::Effort;
use crate::contenders::contender::{Contender, Sharing};
use crate::contenders::variants;
use crate::inputs::source::Source;
use crate::process::allocator::Allocator;
use crate::process::console;
use crate::timing::samples;

/// Each further workload costs time in every variant and generation. So unless workloads are named,
/// edits and replays are timed only up to these sizes of bitcode.
const MOST_BYTES_TO_EDIT: u64 = 2_000_000;
const MOST_BYTES_TO_REPLAY: u64 = 16_000_000;
const TEXT_BYTES_PER_BITCODE_BYTE: u64 = 5;
const MAIN_WORKLOADS: [&str; 4] = ["load", "lookup", "walk", "drop"];

pub(super) struct Plan<'a> {
    pub(super) contenders: Vec<Contender<'a>>,
    /// Never empty. Times are taken under the first.
    pub(super) allocators: Vec<Allocator>,
    /// Empty if none was named.
    workloads: Vec<Workload>,
    pub(super) effort: &'a Effort,
    /// Whether Cachegrind counts each workload.
    counts: bool,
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
    /// The same with the main workloads only.
    Sampled,
    /// The heaps, without times or dhat.
    Memory,
}

/// What one process does.
#[derive(Clone, PartialEq)]
pub(super) enum Task {
    Count(Allocator),
    Passes,
    Dhat,
    CountWorkloads(Vec<&'static str>),
    /// The heap after `churn`, if that is not among the workloads and so is to have no timing.
    CountEdited,
    CountEvents,
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(_) => write!(f, "counting the heap"),
            Self::Passes => write!(f, "running the passes"),
            Self::Dhat => write!(f, "running dhat"),
            Self::CountEdited => write!(f, "counting the heap after edits"),
            Self::CountEvents => write!(f, "counting instructions"),
            Self::CountWorkloads(batch) => match batch.as_slice() {
                [only] => write!(f, "counting {only}"),
                _ => write!(f, "counting workloads"),
            },
        }
    }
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
                || args.subjects.llvm_passes.is_some()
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

    /// All but the timing.
    pub(super) fn steps(&self, workloads: &[Workload], depth: Depth) -> Vec<Step> {
        let contenders = || self.contenders.iter().copied().enumerate();
        let variants = || contenders().filter(|(_, contender)| contender.is_variant());
        let mut steps: Vec<Step> =
            contenders().map(|(at, _)| (at, Task::Count(self.allocators[0]))).collect();
        for &allocator in &self.allocators[1..] {
            steps.extend(variants().map(|(at, _)| (at, Task::Count(allocator))));
        }
        let with_passes = contenders().filter(|(_, contender)| contender.has_passes());
        steps.extend(with_passes.map(|(at, _)| (at, Task::Passes)));
        for (at, _) in variants() {
            let batches = Sharing::batches(workloads).into_iter();
            let batches = batches.filter(|batch| samples::needs_counting(batch));
            steps.extend(batches.map(|batch| (at, Task::CountWorkloads(batch))));
            if !workloads.iter().any(|workload| workload.name() == samples::CHURN) {
                steps.push((at, Task::CountEdited));
            }
        }
        if self.counts {
            steps.extend(contenders().map(|(at, _)| (at, Task::CountEvents)));
        }
        if self.dhat && depth != Depth::Memory {
            steps.extend(variants().map(|(at, _)| (at, Task::Dhat)));
        }
        steps
    }

    pub(super) fn workloads(&self, source: &Source, depth: Depth) -> Vec<Workload> {
        if depth == Depth::Memory || (self.effort.most_generations() == 0 && !self.counts) {
            return Vec::new();
        }
        if self.names_workloads() {
            return self.workloads.clone();
        }
        if depth == Depth::Sampled {
            let is_main = |workload: &Workload| MAIN_WORKLOADS.contains(&workload.name());
            return Workload::ALL.iter().copied().filter(is_main).collect();
        }
        let bytes = source.unpacked().map_or(0, |unpacked| match unpacked.format {
            Format::Text => unpacked.bytes / TEXT_BYTES_PER_BITCODE_BYTE,
            _ => unpacked.bytes,
        });
        if bytes <= MOST_BYTES_TO_EDIT {
            return Workload::ALL.to_vec();
        }
        let (most, left_out) = if bytes <= MOST_BYTES_TO_REPLAY {
            (Sharing::Replay, "edits and passes")
        } else {
            (Sharing::ReadOnly, "edits, passes and lookups by class")
        };
        let name = source.name();
        console::note(format!(
            "{name} is large, so its {left_out} are timed only with `--workloads all`"
        ));
        Workload::ALL.iter().copied().filter(|&workload| Sharing::of(workload) <= most).collect()
    }
}
