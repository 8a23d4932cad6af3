//! What is missing from the figures, and what could make them mislead.

use irweigh_results::merge::Remark;
use irweigh_results::statistics::{Benchmark, Estimate, MIN_RUNS, Metric, Samples, distinct};
use irweigh_results::{Module, Origin, SYSTEM, SubjectResult};
use irweigh_subject::AllocatorModel;

use super::{Report, pipelines, times};
use crate::gaps::{failures, unattributed};
use crate::{prose, units};

pub(super) fn all(report: &Report) -> Vec<String> {
    let methods = &report.latest.methods;
    let mut warnings = Vec::new();
    let commit = &report.latest.newest().commit;
    if report.runs.iter().any(|run| !run.finished && run.method.commit == *commit) {
        warnings.push("A run did not finish. These are the figures that it had taken.".to_owned());
    }
    warnings.extend(failures(report.modules()));
    for name in report.names() {
        let subjects = report.modules().iter().filter_map(|module| module.subject(name));
        warnings.extend(unattributed(name, subjects.filter_map(|it| it.measurements.first())));
    }
    warnings.extend(report.latest.remarks.iter().map(remark));
    if distinct(methods.iter().map(|method| &method.machine)).len() > 1 {
        warnings.push(
            "The runs come from different machines: compare their sizes, but not their times."
                .to_owned(),
        );
    }
    // The profile is irweigh's own, and other subjects are built by themselves.
    let has_variants = report.variants().next().is_some();
    let ours = methods.iter().filter(|_| has_variants);
    let profiles = distinct(ours.map(|method| method.profile.as_str()));
    for profile in profiles.iter().filter(|name| !name.is_empty() && !name.starts_with("release")) {
        warnings.push(format!("Times mean little, since this is not a release build: {profile}."));
    }
    warnings.extend(few_runs(report));
    warnings.extend(noise(report));
    warnings.extend(unpaired(report));
    if let Some(llvm) = report.llvm().filter(|_| report.allocator() != SYSTEM) {
        warnings.push(format!(
            "{llvm} runs under the system allocator only, and is not compared with figures taken \
             under {}.",
            report.allocator()
        ));
    }
    warnings.extend(counted_in_part(report));
    for module in report.modules() {
        warnings.extend(disagreements(module));
        warnings.extend(times::failed_control(module));
        warnings.extend(pipelines::without_target(module));
    }
    warnings
}

fn remark(remark: &Remark) -> String {
    match remark {
        Remark::KeptApart { name, namesake, fact } => {
            format!("{name} is kept apart from {namesake}: its {fact} differs.")
        }
        Remark::Repeated(subjects) => {
            let subjects = prose::listed_briefly(subjects);
            format!("More than one run measured {subjects}; the newest is shown.")
        }
        Remark::OwnAllocator { subject, allocator } => format!(
            "The figures of {subject} are under {allocator}, and stand beside others under the \
             system allocator: rounded sizes and times are not like for like."
        ),
    }
}

/// For the subjects whose sizes hold less of the allocator's overhead than the others' do.
fn counted_in_part(report: &Report) -> Vec<String> {
    let counted_as = |model| {
        let is_so = |subject: &&SubjectResult| {
            subject.under(SYSTEM).is_some_and(|it| it.live_bytes > 0 && it.allocator_model == model)
        };
        let subjects = report.all_subjects().filter(is_so);
        prose::listed_briefly(&distinct(subjects.map(|subject| subject.name.as_str())))
    };
    let mut warnings = Vec::new();
    let unrounded = counted_as(AllocatorModel::Unrounded);
    // Where no figure is rounded, the tables' key says so.
    if !unrounded.is_empty() && report.is_rounded_by(SYSTEM) {
        warnings.push(format!("The sizes of {unrounded} hold no rounding, unlike the others."));
    }
    let headless = counted_as(AllocatorModel::GlibcWithoutHeaders);
    if !headless.is_empty() && !counted_as(AllocatorModel::Glibc).is_empty() {
        warnings.push(format!(
            "The sizes of {headless} lack glibc's 8 bytes for each block, unlike the others. They \
             are added if the subject prints its live_blocks."
        ));
    }
    warnings
}

pub(super) fn few_runs(report: &Report) -> Option<String> {
    let measurements = report.all_subjects().flat_map(|subject| &subject.measurements);
    let loads = measurements
        .filter_map(|measurement| Metric::Time(Benchmark::LOAD).of(measurement)?.runs());
    let most = loads.max().filter(|&most| most < MIN_RUNS && report.subjects.len() > 1)?;
    Some(format!(
        "Each time comes from {}. It takes {MIN_RUNS} to call a difference clear.",
        prose::counted(most, "run")
    ))
}

/// A rival's repeated runs and a script's first one differ by more than their code.
fn unpaired(report: &Report) -> Option<String> {
    let names = |is_paired: bool| {
        let has_such = |subject: &&SubjectResult| {
            let mut timings = subject.measurements.iter().flat_map(times::compared);
            timings.any(|timing| !timing.samples_ns.is_empty() && timing.paired == is_paired)
        };
        distinct(report.all_subjects().filter(has_such).map(|subject| subject.name.as_str()))
    };
    let unpaired = names(false);
    (!unpaired.is_empty() && !names(true).is_empty()).then(|| {
        format!(
            "The times of {} are unpaired first runs, so only a large difference from the others \
             counts. A subject built with this version's irweigh-subject is paired.",
            prose::listed_briefly(&unpaired)
        )
    })
}

fn noise(report: &Report) -> Option<String> {
    /// Past this, most differences between layouts drown.
    const NOISY: f64 = 0.25;
    let measurements = report.all_subjects().flat_map(|subject| &subject.measurements);
    let timings = measurements.flat_map(|measurement| &measurement.timings);
    // In paired times the spread cancels, and the control shows what is left.
    let times = timings.filter(|timing| !timing.paired).filter_map(Metric::time_of);
    let spread =
        |time: Estimate| (time.high - time.median).max(time.median - time.low) / time.median;
    let spreads: Vec<f64> = times.map(spread).collect();
    let typical = Estimate::of(Samples::alone(&spreads, 1.0)).filter(|all| all.median > NOISY)?;
    Some(format!(
        "Times are noisy: half of them spread by {:.0}% or more. A quieter machine or more runs \
         would show more differences.",
        typical.median * 100.0
    ))
}

/// Counts that should agree and do not.
fn disagreements(module: &Module) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut instructions = Vec::new();
    for subject in &module.subjects {
        let Some(counted) = subject.measurements.first() else { continue };
        if subject.origin != Origin::Outside {
            instructions.push((counted.instructions, &subject.name));
        }
        if let Some(dhat) = &subject.dhat
            && (dhat.live_bytes != counted.requested_bytes
                || counted.live_blocks.is_some_and(|blocks| blocks != dhat.live_blocks))
        {
            warnings.push(format!(
                "dhat and the counting allocator disagree about the live heap of {} on {}.",
                subject.name, module.name
            ));
        }
    }
    if let Some(first) = instructions.first()
        && let Some(other) = instructions.iter().find(|other| other.0 != first.0)
    {
        warnings.push(format!(
            "{} holds {} instructions of {}, and {} holds {}. LLVM upgrades an old file as it reads \
             it, and turns its debug intrinsics into records.",
            first.1,
            units::count(first.0),
            module.name,
            other.1,
            units::count(other.0),
        ));
    }
    warnings
}
