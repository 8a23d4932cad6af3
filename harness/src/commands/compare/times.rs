//! Timing one module: generations of processes, until the ratios are precise or the time is up.

use std::time::{Duration, Instant};

use anyhow::Result;
use irweigh_reports::prose::counted;
use irweigh_reports::units;
use irweigh_results::{Control, Module, Origin};
use irweigh_subject::Timing;
use irweigh_variants::Workload;

use super::plan::Plan;
use super::record::Record;
use crate::inputs::source::Source;
use crate::process::{console, progress};
use crate::timing::{Entrant, Generations, samples};

/// Adds times to the record's last module. An error ends the whole run.
pub(super) fn run(
    plan: &Plan,
    source: &Source,
    title: &str,
    mut workloads: Vec<Workload>,
    deadline: Instant,
    record: &mut Record,
) -> Result<()> {
    let effort = plan.effort;
    let mut entrants = entrants(plan, source, record.module());
    let mut generations = Generations::new(source, plan.allocators[0], effort.memory_bytes());
    let start = Instant::now();
    let budget = deadline.saturating_duration_since(start);
    let bar = progress::bar(title, budget.as_secs() as usize);
    let asked = workloads.clone();
    let mut done = 0;
    let mut last_took = Duration::ZERO;
    while done < effort.most_generations()
        && !workloads.is_empty()
        && entrants.iter().any(|entrant| !entrant.is_control)
        && (done < effort.fewest_generations() || start.elapsed() + last_took <= budget)
    {
        bar.set_position(start.elapsed().as_secs());
        bar.set_message(format!("timing, generation {}", done + 1));
        let began = Instant::now();
        let outcomes = generations.next(&mut entrants, &workloads)?;
        last_took = began.elapsed();
        done += 1;
        keep(plan, &mut entrants, outcomes, record);

        let module = record.module();
        module.set_ratios(plan.baseline, irweigh_reports::phrase);
        let time_left = budget.saturating_sub(start.elapsed());
        if effort.is_enough_without_ratio(done, last_took, time_left) && !module.ratios.is_empty() {
            workloads.retain(|each| module.ratios.iter().any(|it| it.workload == each.name()));
        }
        workloads.retain(|workload| {
            let half_width = module.widest_interval(workload.name(), plan.baseline);
            !effort.is_precise(done, half_width)
        });
        record.save_if_due()?;
    }
    if plan.names_workloads() && done > 0 {
        note_untimed(record.module(), &asked);
    }
    if let Some(percent) = effort.asked_precision().filter(|_| done > 0) {
        tell_precision(plan, record.module(), percent, done, &workloads);
    }
    Ok(())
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

/// All that held the module, and the control.
fn entrants<'a>(plan: &Plan<'a>, source: &Source, module: &Module) -> Vec<Entrant<'a>> {
    let held = plan.contenders.iter().filter_map(|&contender| {
        let counted = module.subject(contender.name())?.measurements.first()?;
        Some(Entrant::new(contender, counted, source))
    });
    let mut entrants: Vec<_> = held.collect();
    // The one in the middle of the list is as a rule neither the fastest nor the slowest.
    let paired: Vec<_> = entrants.iter().filter(|entrant| entrant.is_paired).collect();
    let middle = paired.get(paired.len().saturating_sub(1) / 2).copied();
    let control = middle.or(entrants.first()).map(Entrant::control);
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

fn tell_precision(plan: &Plan, module: &Module, percent: f64, done: u32, unmet: &[Workload]) {
    let name = &module.name;
    let done = counted(done as usize, "generation");
    let widths = unmet.iter().filter_map(|workload| {
        let half_width = module.widest_interval(workload.name(), plan.baseline);
        let text = format!("{} ±{}", workload.name(), units::percent(half_width));
        (half_width * 100.0 > percent).then_some(text)
    });
    match widths.collect::<Vec<_>>().join(", ").as_str() {
        "" => console::note(format!("{name}: reached ±{percent}% in {done}")),
        wider => console::warning(format!(
            "{name}: the time budget ended after {done}, short of ±{percent}%: {wider}"
        )),
    }
}
