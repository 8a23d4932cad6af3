//! Lookup time against table size, for the tables of the variants that were weighed.

use anyhow::Result;
use irweigh_results::statistics::distinct;

use super::plan::Plan;
use super::record::Record;
use crate::process::progress;
use crate::timing::Sweep;

const FEWEST_ENTRIES: u64 = 1000;

pub(super) fn run(plan: &Plan, most_entries: u64, record: &mut Record) -> Result<()> {
    let weighed = irweigh_variants::all().iter().filter(|v| record.has_figures_of(v.name()));
    let tables = distinct(weighed.map(|variant| variant.table()));
    let effort = plan.effort;
    let mut sweep =
        Sweep::new(&tables, &sizes(most_entries), plan.allocators[0], effort.memory_bytes());
    let generations = effort.generations_of_sweep();
    let bar = progress::bar("table sweep", generations as usize);
    for _ in 0..generations {
        for error in sweep.next_generation()? {
            record.fail(&error);
        }
        record.results.sweep = sweep.points();
        record.save_if_due()?;
        bar.inc(1);
    }
    Ok(())
}

/// 1000, 3000, 10000 and so on: evenly spaced on a logarithmic axis.
fn sizes(most: u64) -> Vec<u64> {
    let decades = std::iter::successors(Some(FEWEST_ENTRIES), |size| Some(size * 10));
    decades.flat_map(|size| [size, 3 * size]).take_while(|&size| size <= most).collect()
}
