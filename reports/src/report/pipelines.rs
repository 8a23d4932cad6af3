//! LLVM's heap during and after a pipeline of passes.

use std::cmp::Reverse;

use irweigh_results::statistics::{distinct, total};
use irweigh_results::{CurvePoint, Module, Pipeline, SubjectResult};

use super::{Report, ledger, project, question};
use crate::chart::{self, Axis, Chart, Colour, Moment};
use crate::document::{Block, Panel};
use crate::{Cell, TextTable, units};

/// So many passes get a colour in a curve, and the others are grey.
const COLOURED: usize = 8;

const KEY: &str = "The peak and the allocations span the load and the passes. The heap afterwards \
    is without the passes and their analyses. Sizes are what the system allocator spends.";

type Run<'a> = (&'a SubjectResult, &'a Pipeline);

fn runs(module: &Module) -> Vec<Run<'_>> {
    let subjects = module.subjects.iter();
    subjects.filter_map(|subject| Some((subject, subject.pipeline.as_ref()?))).collect()
}

pub(super) fn summary(report: &Report) -> Vec<Block> {
    let mut table = TextTable::new(&[
        "module",
        "subject",
        "passes",
        "loaded",
        "peak",
        "peak in",
        "afterwards",
        "instructions",
        "allocations",
    ]);
    for (module, _) in project::featured(report) {
        for (subject, pipeline) in runs(module) {
            let loaded = subject.measurements.first();
            let after = &pipeline.after;
            table.push(vec![
                Cell::text(&module.name),
                Cell::text(&subject.name),
                Cell::text(pipeline.title()),
                loaded.map(|loaded| Cell::bytes(loaded.live_bytes as f64)).unwrap_or_default(),
                Cell::bytes(after.peak_bytes as f64),
                Cell::text(pipeline.peak().map_or("", |peak| &peak.pass)),
                Cell::bytes(after.live_bytes as f64),
                Cell::count(after.instructions),
                Cell::count(after.allocations),
            ]);
        }
    }
    if report.modules().len() == 1 {
        table.remove_column(0);
    }
    Block::explained(Vec::new(), Block::Table(table), KEY)
}

/// Where each LLVM peaks on its largest module, and what the peak is made of.
pub(super) fn findings(report: &Report) -> Vec<String> {
    let highest = |module: &&Module| runs(module).iter().map(|run| run.1.after.peak_bytes).max();
    let Some(module) = report.modules().iter().max_by_key(highest) else { return Vec::new() };
    let finding = |(subject, pipeline): Run| {
        format!(
            "On {}, {} peaks at {} in {}.{}",
            module.name,
            subject.name,
            units::bytes(pipeline.after.peak_bytes as f64),
            pipeline.peak().map_or_else(|| pipeline.title(), |peak| peak.pass.clone()),
            parts_of_peak(pipeline).unwrap_or_default()
        )
    };
    runs(module).into_iter().map(finding).collect()
}

fn parts_of_peak(pipeline: &Pipeline) -> Option<String> {
    let peak = pipeline.at_peak.as_ref()?;
    let share = |bytes: f64| units::percent(bytes / peak.live_bytes.max(1) as f64);
    let of = |family: &str| {
        let rows = peak.ledger.iter().filter(|row| row.families.iter().any(|it| it == family));
        total(rows.map(|row| row.bytes))
    };
    let (arenas, sites) = (of(Pipeline::ARENAS), of(Pipeline::SITES));
    Some(format!(
        " Of that, the IR is {}, other arenas are {}, and the rest is {}.",
        share(peak.live_bytes as f64 - arenas - sites),
        share(arenas),
        share(sites),
    ))
}

pub(super) fn section(report: &Report) -> Vec<Block> {
    let first = question::protagonist(report);
    let modules = report.for_each_module(&|module| {
        let runs = runs(module);
        let panel = |&(subject, pipeline): &Run| {
            let ledger = |title, of| Block::fold(title, vec![Block::Table(ledger::table(&[], of))]);
            let mut folds = vec![Block::fold("Each pass", vec![Block::Table(passes(pipeline))])];
            folds.extend(pipeline.at_peak.as_ref().map(|it| ledger("The ledger at the peak", it)));
            folds.push(ledger("The ledger afterwards", &pipeline.after));
            Panel::new(&subject.name, folds)
        };
        let mut panels: Vec<Panel> = runs.iter().map(panel).collect();
        panels.sort_by_key(|panel| panel.title != first);
        vec![Block::Charts(curves(&runs)), Block::choice("Subject", panels)]
    });
    let key = "A curve's clock is the number of allocations, so that it repeats. Its colour is the \
        pass that was running at the highest moment of each stretch. A pass's figures take in the \
        analyses that it asked for, and leave out the passes within it.";
    [summary(report), Block::explained(Vec::new(), modules, key)].into_iter().flatten().collect()
}

/// All curves of a module share their scales and their colours.
fn curves(runs: &[Run]) -> Vec<Chart> {
    let points: Vec<&CurvePoint> = runs.iter().flat_map(|run| &run.1.curve).collect();
    let clock: Vec<f64> = points.iter().map(|point| point.allocations as f64).collect();
    let heaps: Vec<f64> = points.iter().map(|point| point.bytes as f64).collect();
    let x = Axis::from_zero("allocations so far", &clock, units::short_count);
    let y = Axis::from_zero("heap", &heaps, |at| units::trimmed(units::bytes(at)));

    // The passes of the peaks, then those that fill most of the curves, in the order of running.
    let peaks: Vec<&str> = runs.iter().filter_map(|run| Some(&*run.1.peak()?.pass)).collect();
    let mut coloured = distinct(points.iter().map(|point| &*point.pass));
    let mut ranked = coloured.clone();
    ranked.sort_by_cached_key(|&pass| {
        Reverse((peaks.contains(&pass), points.iter().filter(|point| point.pass == pass).count()))
    });
    ranked.truncate(COLOURED);
    coloured.retain(|pass| ranked.contains(pass));
    let colour = |pass: &str| {
        coloured.iter().position(|&known| known == pass).map_or(Colour::GREY, Colour::nth)
    };

    let chart = |&(subject, pipeline): &Run| {
        let moment = |point: &CurvePoint| Moment {
            at: (point.allocations as f64, point.bytes as f64),
            colour: colour(&point.pass),
        };
        let moments: Vec<Moment> = pipeline.curve.iter().map(moment).collect();
        let peak = pipeline.peak()?;
        let peak = format!("{} in {}", units::bytes(peak.bytes as f64), peak.pass);
        let title = format!("{} through {}", subject.name, pipeline.title());
        let names = coloured.iter().copied().chain(["other passes"]);
        let mut legend: Vec<_> = names.map(|pass| (pass.to_owned(), colour(pass))).collect();
        legend.retain(|entry| moments.iter().any(|moment| moment.colour == entry.1));
        Some(Chart { legend, ..chart::curve(&title, &x, &y, &moments, &peak)? })
    };
    runs.iter().filter_map(chart).collect()
}

fn passes(pipeline: &Pipeline) -> TextTable {
    let mut passes: Vec<_> = pipeline.passes.iter().collect();
    passes.sort_by_key(|pass| Reverse(pass.peak_bytes));
    let mut table = TextTable::new(&["pass", "highest heap", "heap gained", "allocations", "runs"]);
    for pass in passes {
        table.push(vec![
            Cell::text(&pass.name),
            Cell::bytes(pass.peak_bytes as f64),
            Cell::bytes_change(pass.growth_bytes as f64),
            Cell::count(pass.allocations),
            Cell::count(pass.runs),
        ]);
    }
    table
}

/// A warning for each pipeline that ran without its module's target.
pub(super) fn without_target(module: &Module) -> Vec<String> {
    let generic = runs(module).into_iter().filter(|run| !run.1.has_target);
    let sentence = |(subject, _): Run| {
        format!(
            "{} names no target that {} has, so its passes ran with a generic cost model.",
            module.name, subject.name
        )
    };
    generic.map(sentence).collect()
}
