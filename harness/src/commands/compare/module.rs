//! Weighing one module: the plan's steps, and the checks on what they find.

use std::panic::resume_unwind;
use std::thread::{self, ScopedJoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use irweigh_results::{Dhat, JEMALLOC, Module, SubjectResult};
use irweigh_subject::{AllocatorModel, Measurement};

use super::plan::{Depth, Plan, Step};
use super::record::Record;
use super::task::Finding;
use super::{times, workloads};
use crate::contenders::contender::{Contender, note_outside_only};
use crate::inputs::module_names::Named;
use crate::inputs::source::{Refused, Source};
use crate::output::folder::profile_file;
use crate::process::{console, interrupt, progress};
use crate::timing::samples;

/// Each step keeps a core busy, and more than a few gain little.
const MOST_STEPS_AT_ONCE: usize = 4;
/// A step may take this many times the highest peak so far: for a larger layout, for copies of the
/// module, or for dhat's records.
const PEAKS_IN_A_STEP: u64 = 8;

/// Adds a module to the record. An error ends the whole run; a failure of this module or of one
/// contender is only recorded. Memory comes first, so that an interrupted run has the most to show.
pub(super) fn weigh(
    plan: &Plan,
    named: &Named,
    title: &str,
    depth: Depth,
    start: Instant,
    budget: Duration,
    record: &mut Record,
) -> Result<()> {
    let mut module = Module::new(&named.name);
    let source = match Contender::open(&plan.contenders, named) {
        Ok(source) => source,
        Err(error) => {
            interrupt::check()?;
            module.failure = Some(format!("{error:#}"));
            record.results.modules.push(module);
            record.fail(&error);
            return Ok(());
        }
    };
    module.file_digest = source.digest();
    module.input_format = source.unpacked().map_or("", |held| held.format.name()).to_owned();
    record.results.modules.push(module);
    let mut weighing = Weighing { plan, source: &source, record, steps: Vec::new(), refusal: None };
    weighing.run(title, plan.first_steps())?;
    weighing.report_refusal();
    let workloads = workloads::assign(plan, weighing.record.module(), depth);
    let steps = plan.further_steps(weighing.record.module(), &workloads, depth);
    weighing.run(title, steps)?;
    let last_step = plan.step_to_time_compacting(weighing.record.module(), depth);
    weighing.run(title, Vec::from_iter(last_step))?;
    let deadline =
        start + plan.effort.stretched(budget, highest_peak(record.module()).unwrap_or(0));
    times::run(plan, &source, title, workloads, deadline, record)
}

struct Weighing<'a> {
    plan: &'a Plan<'a>,
    source: &'a Source,
    record: &'a mut Record,
    /// What is left to do.
    steps: Vec<Step>,
    /// Why our readers do not take the file.
    refusal: Option<anyhow::Error>,
}

impl Weighing<'_> {
    fn run(&mut self, title: &str, steps: Vec<Step>) -> Result<()> {
        self.steps = steps;
        let all = self.steps.len();
        let bar = progress::bar(title, all);
        while !self.steps.is_empty() {
            bar.set_position((all - self.steps.len()) as u64);
            let count = self.steps_at_once();
            let steps: Vec<Step> = self.steps.drain(..count).collect();
            let (first, task) = &steps[0];
            bar.set_message(format!("{}: {task}", self.plan.contenders[*first].name()));
            let findings = side_by_side(self.plan, self.source, &steps);
            for (step, finding) in steps.into_iter().zip(findings) {
                let contender = self.plan.contenders[step.0];
                if let Err(error) = finding.and_then(|finding| self.keep(contender, finding)) {
                    interrupt::check()?;
                    self.give_up(step, error);
                }
                self.check_digests()?;
            }
            self.record.save_if_due()?;
        }
        Ok(())
    }

    /// Steps of different variants run together, once it is known that they fit the memory.
    fn steps_at_once(&mut self) -> usize {
        let Some(peak) = highest_peak(self.record.module()) else { return 1 };
        let need = peak.saturating_mul(PEAKS_IN_A_STEP).saturating_add(self.source.size());
        let fitting = (self.plan.effort.memory_bytes() / need.max(1)) as usize;
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let can_join = |&(at, (contender, _)): &(usize, &Step)| {
            let is_new = self.steps[..at].iter().all(|earlier| earlier.0 != *contender);
            is_new && self.plan.contenders[*contender].is_variant()
        };
        let joining = self.steps.iter().enumerate().take_while(can_join).count();
        joining.min(fitting).min(cores).clamp(1, MOST_STEPS_AT_ONCE)
    }

    /// The measurement that times belong to.
    fn first_measurement(&mut self, contender: Contender) -> Result<&mut Measurement> {
        self.record.subject(contender).measurements.first_mut().context("the heap was not counted")
    }

    fn keep(&mut self, contender: Contender, finding: Finding) -> Result<()> {
        match finding {
            Finding::Heap(measurement) => {
                let subject = self.record.subject(contender);
                let has_blocks = measurement.listed_blocks() > 0;
                if !contender.is_variant() && has_blocks && measurement.allocator != JEMALLOC {
                    let predicted = measurement.predicted_bytes(AllocatorModel::Jemalloc);
                    subject.predicted_jemalloc_bytes = Some(predicted);
                }
                subject.measurements.push(*measurement);
            }
            Finding::Pipeline(pipeline) => {
                self.record.subject(contender).pipeline = Some(*pipeline)
            }
            Finding::Workloads(counts) => {
                samples::merge(self.first_measurement(contender)?, counts)
            }
            Finding::EditedHeaps(counts) => {
                samples::note_heaps(self.first_measurement(contender)?, &counts);
            }
            Finding::Dhat(dhat, profile) => {
                if self.plan.keeps_dhat_profiles {
                    let number = self.record.results.modules.len();
                    let file = profile_file(number, self.source.name(), contender.name());
                    self.record.folder.write_profile(&file, &profile)?;
                }
                let agreed = check_agreement(&dhat, self.first_measurement(contender)?);
                self.record.subject(contender).dhat = Some(dhat);
                agreed?;
            }
        }
        Ok(())
    }

    /// Records a failure, and drops the steps that it dooms.
    fn give_up(&mut self, step: Step, error: anyhow::Error) {
        let contenders = &self.plan.contenders;
        let contender = contenders[step.0];
        let task = &step.1;
        // All variants share their readers, so what the first refuses is no module to any.
        // LLVM has readers of its own, and still gets its turn.
        if error.is::<Refused>() && self.record.module().content_digest.is_none() {
            self.steps.retain(|&(at, _)| at != step.0 && !contenders[at].is_variant());
            self.refusal.get_or_insert(error);
            return;
        }
        let has_nothing = self.record.subject(contender).measurements.is_empty();
        self.steps.retain(|other| !(has_nothing && other.0 == step.0));
        self.record.fail_contender(self.plan, contender, &task.to_string(), error);
    }

    fn report_refusal(&mut self) {
        let Some(refusal) = self.refusal.take() else { return };
        let subjects = self.record.module().subjects.iter();
        let holders: Vec<_> = subjects.filter(|held| !held.measurements.is_empty()).collect();
        if holders.is_empty() {
            self.record.module().failure = Some(refusal.to_string());
            return self.record.fail(&refusal);
        }
        let is_llvm_module = holders.iter().any(|held| held.is_llvm());
        let first = self.plan.contenders[0];
        if !is_llvm_module || !first.is_variant() {
            return note_outside_only(self.source, &refusal);
        }
        self.record.subject(first).failure = Some(refusal.to_string());
        let refusal = refusal.context("LLVM reads this module, but the variants do not");
        if self.plan.variants_were_asked_for {
            self.record.fail(&refusal);
        } else {
            console::warning(refusal);
        }
    }

    /// Figures of variants that hold different content would mislead, so they end the run.
    fn check_digests(&mut self) -> Result<()> {
        let contenders = &self.plan.contenders;
        let is_variant = |name: &str| contenders.iter().any(|c| c.is_variant() && c.name() == name);
        let module = self.record.module();
        let agreed = agreed_digest(module.subjects.iter().filter(|s| is_variant(&s.name)));
        module.content_digest = agreed.as_ref().ok().cloned().flatten();
        agreed.map(drop).map_err(|error| {
            module.subjects.clear();
            module.failure = Some(error.to_string());
            anyhow!("{}: {error}", module.name)
        })
    }
}

fn highest_peak(module: &Module) -> Option<u64> {
    let measurements = module.subjects.iter().flat_map(|subject| &subject.measurements);
    measurements.map(|measurement| measurement.peak_bytes).max()
}

fn side_by_side(plan: &Plan, source: &Source, steps: &[Step]) -> Vec<Result<Finding>> {
    thread::scope(|scope| {
        let mut threads = Vec::new();
        for (at, task) in steps {
            let run = || task.run(plan.contenders[*at], source);
            threads.push(thread::Builder::new().spawn_scoped(scope, run));
        }
        let join =
            |thread: ScopedJoinHandle<_>| thread.join().unwrap_or_else(|it| resume_unwind(it));
        threads.into_iter().map(|thread| join(thread?)).collect()
    })
}

fn agreed_digest<'a>(variants: impl Iterator<Item = &'a SubjectResult>) -> Result<Option<String>> {
    let mut measurements = variants.flat_map(|variant| &variant.measurements);
    let Some(first) = measurements.next() else { return Ok(None) };
    if let Some(other) = measurements.find(|other| other.digest != first.digest) {
        let (a, b) = (&first.variant, &other.variant);
        bail!(
            "{a} and {b} hold different content, so their figures cannot be compared; \
             `irweigh print --variant` shows what each holds"
        );
    }
    Ok(first.digest.clone())
}

fn check_agreement(dhat: &Dhat, counted: &Measurement) -> Result<()> {
    let figures = [
        ("live bytes", dhat.live_bytes, Some(counted.requested_bytes)),
        ("live blocks", dhat.live_blocks, counted.live_blocks),
        ("peak bytes", dhat.peak_bytes, counted.peak_requested_bytes),
        ("allocations", dhat.total_blocks, Some(counted.allocations)),
    ];
    for (what, by_dhat, by_counter) in figures {
        let by_counter = by_counter.unwrap_or(by_dhat);
        ensure!(
            by_dhat == by_counter,
            "dhat counts {by_dhat} {what} and the counting allocator {by_counter}, so the load \
             does not repeat exactly"
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holding(name: &str, digest: &str) -> SubjectResult {
        let mut measurement = Measurement::new(name, "system", AllocatorModel::Glibc);
        measurement.digest = Some(digest.to_owned());
        let mut subject = SubjectResult::default();
        subject.measurements.push(measurement);
        subject
    }

    #[test]
    fn variants_that_hold_different_content_are_named() {
        let variants = [holding("a", "1"), holding("b", "1"), holding("c", "2")];
        assert_eq!(agreed_digest(variants[..2].iter()).unwrap().as_deref(), Some("1"));
        let error = agreed_digest(variants.iter()).unwrap_err().to_string();
        assert!(error.starts_with("a and c hold different content"), "{error}");
    }

    #[test]
    fn one_allocation_between_dhat_and_the_counter_is_a_failure() {
        let (mut dhat, mut counted) = (Dhat::default(), Measurement::default());
        dhat.total_blocks = 5;
        counted.allocations = 5;
        assert!(check_agreement(&dhat, &counted).is_ok());
        counted.allocations = 6;
        assert!(check_agreement(&dhat, &counted).is_err());
    }
}
