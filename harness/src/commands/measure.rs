//! `measure`: one variant on one module, as JSON.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;

use crate::contenders::contender::{Contender, Sharing};
use crate::contenders::{own_process, variants};
use crate::inputs::module_names::Named;
use crate::output::method;
use crate::process::allocator::Allocator;
use crate::process::console;
use crate::timing::{Entrant, Generations, samples};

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
    /// Timed runs, each in a fresh process; 0 takes no times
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
        let workloads = variants::select_workloads(&args.workloads);
        for batch in Sharing::batches(&workloads) {
            if samples::needs_counting(&batch) {
                let counted =
                    own_process::work(variant.name(), args.allocator, &source, &batch, true)?;
                samples::merge(&mut measurement, counted);
            }
        }
        let (readings, others): (Vec<_>, Vec<_>) =
            workloads.into_iter().partition(|workload| workload.only_reads());
        let mut alone = [Entrant::new(variant, readings, &measurement, &source)];
        let mut generations = Generations::new(&source, args.allocator, u64::MAX);
        for _ in 0..args.runs {
            for batch in Sharing::batches(&others) {
                samples::merge(&mut measurement, variant.time(&source, args.allocator, &batch)?);
            }
            for outcome in generations.next(&mut alone)? {
                samples::merge(&mut measurement, outcome?);
            }
        }
    }
    let mut json = serde_json::to_value(&measurement)?;
    spell_out_defaults(&mut json);
    console::print_json(&json)
}

/// A result file leaves these keys out where they are empty. One measurement has room for them all.
fn spell_out_defaults(measurement: &mut Value) {
    fn fill(object: &mut Value, keys: &[&str], default: impl Into<Value> + Clone) {
        for &key in keys {
            if object[key].is_null() {
                object[key] = default.clone().into();
            }
        }
    }
    fn each(list: Option<&mut Value>) -> impl Iterator<Item = &mut Value> {
        list.and_then(Value::as_array_mut).into_iter().flatten()
    }
    let no_items: Vec<Value> = Vec::new();
    fill(measurement, &["kinds"], no_items.clone());
    for kind in each(measurement.get_mut("kinds")) {
        fill(kind, &["in_arena"], false);
        fill(kind, &["fields"], no_items.clone());
    }
    for row in each(measurement.get_mut("ledger")) {
        fill(row, &["requested_bytes"], 0);
        fill(row, &["group"], "other");
        fill(row, &["in_arena", "inferred"], false);
        let parts = ["fields", "padding", "vtable", "duplicated_keys", "spare", "rounding"];
        fill(&mut row["split"], &parts, 0);
        each(row.get_mut("blocks")).for_each(|bar| fill(bar, &["uses"], 0));
    }
}
