//! The table that the benchmarks end with: the variants side by side, in time and in memory.

use std::alloc::System;
use std::time::Duration;

use irweigh_core::{Error, Input};
use irweigh_reports::{Cell, Terminal, TextTable, units};
use irweigh_results::statistics::Benchmark;
use irweigh_subject::{Cache, Counting};
use irweigh_variants::{NamedVariant, Workload};

/// It counts only between the benchmarks.
#[global_allocator]
static HEAP: Counting<System> = Counting::new(System);

#[derive(Default)]
pub(crate) struct Summary(Vec<Entry>);

struct Entry {
    benchmark: Benchmark<'static>,
    variant: &'static str,
    /// Time, allocations and bytes.
    cells: [Cell; 3],
}

impl Summary {
    /// Counts one more run, to stand beside its time.
    pub(crate) fn add(
        &mut self,
        workload: Workload,
        cache: Option<Cache>,
        variant: &NamedVariant,
        input: &Input,
        median: Duration,
    ) -> Result<(), Error> {
        HEAP.start();
        let mut loaded = variant.load(input)?;
        let mut run = workload.prepare(&mut loaded, input)?;
        run.reset();
        let before = HEAP.counts().allocations;
        let operations = run.run();
        let allocations = HEAP.counts().allocations - before;
        drop(run);
        loaded.discard_recording();
        let bytes = HEAP.stop().live_bytes as f64;

        let cells = [
            Cell::figure(median.as_secs_f64(), format!("{median:.1?}")),
            Cell::figure(allocations as f64, units::count(allocations)),
            Cell::figure(bytes, units::bytes(bytes)),
        ];
        if operations > 0 {
            let benchmark = Benchmark { workload: workload.name(), cache };
            self.0.push(Entry { benchmark, variant: variant.name(), cells });
        }
        Ok(())
    }

    pub(crate) fn print(&self) {
        if self.0.is_empty() {
            return;
        }
        let all = irweigh_variants::all().iter().map(NamedVariant::name);
        let variants: Vec<_> =
            all.filter(|name| self.0.iter().any(|e| e.variant == *name)).collect();
        let mut table = TextTable::new(&[&["workload", "figure"], &variants[..]].concat());
        for entries in self.0.chunk_by(|a, b| a.benchmark == b.benchmark) {
            let name = entries[0].benchmark.to_string();
            for (at, figure) in ["time", "allocations", "bytes"].into_iter().enumerate() {
                let cell = |variant: &&str| {
                    let entry = entries.iter().find(|entry| entry.variant == *variant);
                    entry.map(|entry| entry.cells[at].clone()).unwrap_or_default()
                };
                let names = [if at == 0 { &name } else { "" }, figure].map(Cell::text);
                table.push(names.into_iter().chain(variants.iter().map(cell)).collect());
            }
        }
        println!("\n{}", table.terminal(Terminal::stdout()));
        println!(
            "Time and allocations are of one run. Bytes are the module's heap afterwards, or for"
        );
        println!("drop before it. These times are not paired: `irweigh compare` gives verdicts.");
    }
}
