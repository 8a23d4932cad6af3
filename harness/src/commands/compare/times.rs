//! Timing one module: generations of processes, until the ratios are precise or the time is up.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use irweigh_reports::prose::counted;
use irweigh_reports::units;
use irweigh_results::statistics::{distinct, is_precise};
use irweigh_results::{Control, Module, Origin};
use irweigh_subject::Timing;
use irweigh_variants::Workload;

use super::plan::Plan;
use super::record::Record;
use crate::inputs::source::Source;
use crate::process::{console, progress};
use crate::timing::{Entrant, Generations, samples};

/// Adds times to the record's last module, with each of the plan's contenders in its `workloads`.
/// An error ends the whole run.
pub(super) fn run(
    plan: &Plan,
    source: &Source,
    title: &str,
    workloads: Vec<Vec<Workload>>,
    deadline: Instant,
    record: &mut Record,
) -> Result<()> {
    let effort = plan.effort;
    let mut entrants = entrants(plan, source, record.module(), workloads);
    let mut generations = Generations::new(source, plan.allocators[0], effort.memory_bytes());
    let start = Instant::now();
    let budget = deadline.saturating_duration_since(start);
    let bar = progress::bar(title, budget.as_secs() as usize);
    // For each workload, its widest interval after each generation.
    let mut half_widths: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
    let mut done = 0;
    let mut last_took = Duration::ZERO;
    while done < effort.most_generations()
        && entrants.iter().any(|entrant| !entrant.is_control && !entrant.workloads.is_empty())
        && (done < effort.fewest_generations() || start.elapsed() + last_took <= budget)
    {
        bar.set_position(start.elapsed().as_secs());
        bar.set_message(format!("timing, generation {}", done + 1));
        let began = Instant::now();
        let outcomes = generations.next(&mut entrants)?;
        last_took = began.elapsed();
        done += 1;
        keep(plan, &mut entrants, outcomes, record);

        let module = record.module();
        module.set_ratios(plan.baseline, irweigh_reports::phrase);
        if let Some(percent) = effort.asked_precision() {
            for workload in unfinished(&entrants) {
                let so_far = half_widths.entry(workload).or_default();
                so_far.push(module.widest_interval(workload, plan.baseline));
                if done >= effort.fewest_generations() && is_precise(so_far, percent / 100.0) {
                    for entrant in &mut entrants {
                        entrant.workloads.retain(|each| each.name() != workload);
                    }
                }
            }
        }
        record.save_if_due()?;
    }
    if plan.names_workloads() && done > 0 {
        note_untimed(record.module(), &plan.workloads);
    }
    if let Some(percent) = effort.asked_precision().filter(|_| done > 0) {
        tell_precision(plan, record.module(), percent, done, &unfinished(&entrants));
    }
    Ok(())
}

/// The workloads that are still being timed.
fn unfinished(entrants: &[Entrant]) -> Vec<&'static str> {
    distinct(entrants.iter().flat_map(|entrant| &entrant.workloads).map(|each| each.name()))
}

/// Other IRs need not have every workload.
fn note_untimed(module: &Module, asked: &[Workload]) {
    let others = module.subjects.iter().filter(|subject| subject.origin == Origin::Outside);
    for subject in others.filter(|subject| subject.failure.is_none()) {
        let timings = || subject.measurements.iter().flat_map(|each| &each.timings);
        let names = asked.iter().map(|workload| workload.name());
        let missing: Vec<&str> =
            names.filter(|name| timings().all(|timing| timing.workload != *name)).collect();
        if !missing.is_empty() {
            console::note_once(format!("{} gave no time for {}", subject.name, missing.join(", ")));
        }
    }
}

/// All that held the module and have something to run, and the control.
fn entrants<'a>(
    plan: &Plan<'a>,
    source: &Source,
    module: &Module,
    workloads: Vec<Vec<Workload>>,
) -> Vec<Entrant<'a>> {
    let held = plan.contenders.iter().zip(workloads).filter_map(|(&contender, workloads)| {
        let counted = module.subject(contender.name())?.measurements.first()?;
        Some(Entrant::new(contender, workloads, counted, source))
    });
    let mut entrants: Vec<_> = held.filter(|entrant| !entrant.workloads.is_empty()).collect();
    let reference = module.questions().first().map(|question| question.against);
    let of_reference = entrants.iter().find(|entrant| Some(entrant.contender.name()) == reference);
    let first_paired = entrants.iter().find(|entrant| entrant.is_paired);
    let control = of_reference.or(first_paired).or(entrants.first()).map(Entrant::control);
    entrants.extend(control);
    entrants
}

/// Records a generation's samples, and takes out those who failed.
fn keep(
    plan: &Plan,
    entrants: &mut Vec<Entrant>,
    outcomes: Vec<Result<Vec<Timing>>>,
    record: &mut Record,
) {
    let mut failed = Vec::new();
    for (entrant, outcome) in entrants.iter().zip(outcomes) {
        let name = entrant.contender.name();
        match outcome {
            Ok(timings) if entrant.is_control => {
                let control = record.module().control.get_or_insert_with(|| Control::new(name));
                samples::merge_timings(&mut control.timings, timings);
            }
            Ok(timings) => {
                let counted = &mut record.subject(entrant.contender).measurements[0];
                samples::merge(counted, timings);
            }
            Err(_) if failed.contains(&name) => {}
            Err(error) => {
                record.fail_contender(plan, entrant.contender, "timing workloads", error);
                failed.push(name);
            }
        }
    }
    entrants.retain(|entrant| !failed.contains(&entrant.contender.name()));
}

fn tell_precision(plan: &Plan, module: &Module, percent: f64, done: u32, unmet: &[&str]) {
    let name = &module.name;
    let done = counted(done as usize, "generation");
    let widths = unmet.iter().filter_map(|workload| {
        let half_width = module.widest_interval(workload, plan.baseline);
        let text = format!("{workload} ±{}", units::percent(half_width));
        (half_width * 100.0 > percent).then_some(text)
    });
    match widths.collect::<Vec<_>>().join(", ").as_str() {
        "" => console::note(format!("{name}: reached ±{percent}% in {done}")),
        wider => console::warning(format!(
            "{name}: the time budget ended after {done}, short of ±{percent}%: {wider}"
        )),
    }
}
