//! Generations of the sweep: a process for each table and size, all taking turns.

use anyhow::{Context, Result};
use irweigh_results::SweepPoint;
use irweigh_subject::Cache;

use super::live::{Live, groups};
use super::process::Process;
use super::segments::{self, Rounds};
use crate::contenders::own_process;
use crate::process::allocator::Allocator;
use crate::process::{interrupt, machine};

/// Tables differ by factors, which few rounds show well enough.
const ROUNDS: usize = 4;
/// More than any table takes, with its nodes.
const BYTES_PER_ENTRY: u64 = 200;

pub(crate) struct Sweep {
    /// For each table and size, a hot and a cold point.
    points: Vec<[SweepPoint; 2]>,
    allocator: Allocator,
    /// What the live processes may take together.
    memory_bytes: u64,
}

impl Sweep {
    pub(crate) fn new(
        tables: &[&str],
        sizes: &[u64],
        allocator: Allocator,
        memory_bytes: u64,
    ) -> Self {
        let series = fastrand::u32(..);
        let mut points = Vec::new();
        for &entries in sizes {
            for &table in tables {
                points.push(Cache::ALL.map(|cache| {
                    let mut point = SweepPoint::new(table, entries);
                    point.cache = Some(cache);
                    point.series = Some(series);
                    point
                }));
            }
        }
        Self { points, allocator, memory_bytes }
    }

    pub(crate) fn points(&self) -> Vec<SweepPoint> {
        self.points.iter().flatten().cloned().collect()
    }

    /// Adds a sample to each point. Returns why some have dropped out. Fails only on Ctrl-C.
    pub(crate) fn next_generation(&mut self) -> Result<Vec<anyhow::Error>> {
        let core = machine::current_core();
        let needs = self.points.iter().map(|[point, _]| point.entries * BYTES_PER_ENTRY);
        let needs: Vec<_> = needs.enumerate().collect();
        let mut failed = Vec::new();
        let mut errors = Vec::new();
        for group in groups(&needs, self.memory_bytes) {
            let spawned: Vec<_> = group.into_iter().map(|at| (at, self.spawn(at, core))).collect();
            let ready = |(at, process): (usize, Result<Process>)| {
                Live::new(at, process.and_then(|process| process.greeted(None)))
            };
            let mut live: Vec<Live> = spawned.into_iter().map(ready).collect();
            let wanted: Vec<_> = (0..live.len()).map(|process| (process, "lookup")).collect();
            segments::take_turns(&mut live, &wanted, 0, &Rounds::exactly(ROUNDS));
            interrupt::check()?;
            for each in live {
                let at = each.entrant;
                if let Err(error) = self.keep(each) {
                    failed.push(at);
                    errors.push(error);
                }
            }
        }
        for at in failed.into_iter().rev() {
            self.points.remove(at);
        }
        Ok(errors)
    }

    fn spawn(&self, at: usize, core: Option<usize>) -> Result<Process> {
        let [point, _] = &self.points[at];
        let mut command = own_process::sweep(&point.table, point.entries, self.allocator)?;
        machine::pin(&mut command, core);
        Process::spawn(&mut command, None)
    }

    fn keep(&mut self, live: Live) -> Result<()> {
        let points = &mut self.points[live.entrant];
        let step = || format!("{} with {} entries", points[0].table, points[0].entries);
        for timing in live.into_samples().with_context(step)? {
            for point in points.iter_mut().filter(|point| point.cache == timing.cache) {
                point.operations = timing.operations;
                point.samples_ns.extend(&timing.samples_ns);
            }
        }
        Ok(())
    }
}
