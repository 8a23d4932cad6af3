//! `measure`: one variant on one module, as JSON.

use std::path::PathBuf;

use anyhow::Result;
use irweigh_subject::{Measurement, Timing};

use crate::allocator::Allocator;
use crate::contender::{Contender, Sharing};
use crate::module_names::Named;
use crate::{console, method, variants, weigh};

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  irweigh measure app.bc --variant tagged-folding
  irweigh measure :sample --variant dyn-btree --allocator jemalloc --runs 0 | jq .live_bytes
  irweigh measure app.bc --variant packed-dense --workloads load,walk,churn")]
pub(crate) struct Args {
    /// A file with LLVM IR in any form, `-` for standard input, `:sample` or `:std`
    module: PathBuf,
    /// The variant that holds it [default: packed-dense, or else the first]
    #[arg(long, value_parser = variants::Names, hide_possible_values = true)]
    variant: Option<String>,
    /// The allocator to count and time under
    #[arg(long, value_enum, default_value = "system")]
    allocator: Allocator,
    /// Timed runs, each cold and in a fresh process; 0 takes no times
    #[arg(long, value_name = "N", default_value_t = 3)]
    runs: u32,
    /// What to time
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_value = "load")]
    #[arg(value_parser = variants::workload_names())]
    workloads: Vec<String>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let variant = Contender::Variant(variants::find_or_default(args.variant.as_deref())?);
    let source = Contender::open(&[variant], &Named::new(args.module))?;
    let mut measurement = variant.count(&source, args.allocator)?;
    if args.runs > 0 {
        method::warn_if_unoptimised();
        for batch in Sharing::batches(&variants::select_workloads(&args.workloads)) {
            if needs_counting(&batch) {
                let counted = weigh::work(variant.name(), args.allocator, &source, &batch, true)?;
                merge(&mut measurement, counted);
            }
            for _ in 0..args.runs {
                merge(&mut measurement, variant.time(&source, args.allocator, &batch)?);
            }
        }
    }
    console::print_json(&measurement)
}

/// A load's allocations are in the measurement already.
pub(crate) fn needs_counting(batch: &[&str]) -> bool {
    batch != ["load"]
}

/// The workload that edits every function.
pub(crate) const CHURN: &str = "churn";

pub(crate) fn edited_bytes(counted: &[Timing]) -> Option<u64> {
    counted.iter().find(|timing| timing.workload == CHURN)?.live_bytes_after
}

/// Adds what another process found about the workloads.
pub(crate) fn merge(measurement: &mut Measurement, timings: Vec<Timing>) {
    measurement.edited_bytes = measurement.edited_bytes.or(edited_bytes(&timings));
    merge_timings(&mut measurement.timings, timings);
    if let Some(load) = measurement.timings.iter().find(|timing| timing.workload == "load") {
        measurement.load_ms = median(load.samples_ns.clone()) / 1e6;
    }
}

pub(crate) fn merge_timings(all: &mut Vec<Timing>, more: Vec<Timing>) {
    for new in more {
        match all.iter_mut().find(|known| known.workload == new.workload) {
            Some(known) => {
                known.samples_ns.extend(new.samples_ns);
                known.allocations = known.allocations.or(new.allocations);
                known.live_bytes_after = known.live_bytes_after.or(new.live_bytes_after);
                known.series = known.series.or(new.series);
                known.paired |= new.paired;
                known.events = known.events.or(new.events);
            }
            None => all.push(new),
        }
    }
}

/// Zero when there are no samples.
pub(crate) fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    match samples.len() {
        0 => 0.0,
        count => samples[(count - 1) / 2].midpoint(samples[count / 2]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounds_add_up_to_one_timing_whose_median_is_the_load_time() {
        let mut measurement = Measurement::default();
        let mut counted = Timing::new("load", 7, vec![]);
        counted.allocations = Some(3);
        merge(&mut measurement, vec![counted]);
        for ms in [9.0, 1.0, 4.0, 2.0] {
            merge(&mut measurement, vec![Timing::new("load", 7, vec![ms * 1e6])]);
        }
        let [load] = measurement.timings.as_slice() else { panic!("more than one timing") };
        assert_eq!((load.samples_ns.len(), load.allocations), (4, Some(3)));
        assert_eq!(measurement.load_ms, 3.0);
    }
}
