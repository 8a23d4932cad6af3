//! Lookup time against table size, for the tables of the variants that were weighed.

use std::collections::BTreeSet;

use anyhow::Result;

use super::plan::Plan;
use super::record::Record;
use crate::contenders::own_process;
use crate::process::{interrupt, progress};

const FEWEST_ENTRIES: u64 = 1000;

pub(super) fn run(plan: &Plan, most_entries: u64, record: &mut Record) -> Result<()> {
    let runs = plan.effort.fewest_generations();
    if runs == 0 {
        return Ok(());
    }
    let weighed = irweigh_variants::all().iter().filter(|v| record.has_figures_of(v.name()));
    let tables: BTreeSet<_> = weighed.map(|variant| variant.table()).collect();
    let sizes = sizes(most_entries);
    let bar = progress::bar("table sweep", sizes.len() * tables.len());
    for entries in sizes {
        for table in &tables {
            let step = format!("{table} with {entries} entries");
            bar.set_message(step.clone());
            match own_process::sweep(table, entries, runs, plan.allocators[0]) {
                Ok(point) => record.results.sweep.push(point),
                Err(error) => {
                    interrupt::check()?;
                    record.fail(&error.context(step));
                }
            }
            record.save_if_due()?;
            bar.inc(1);
        }
    }
    Ok(())
}

/// 1000, 3000, 10000 and so on: evenly spaced on a logarithmic axis.
fn sizes(most: u64) -> Vec<u64> {
    let decades = std::iter::successors(Some(FEWEST_ENTRIES), |size| Some(size * 10));
    decades.flat_map(|size| [size, 3 * size]).take_while(|&size| size <= most).collect()
}
