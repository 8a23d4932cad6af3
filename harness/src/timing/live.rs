//! A process in one generation, and the times that it has given so far.

use anyhow::{Result, ensure};
use irweigh_results::statistics::median;
use irweigh_subject::turns::{NOTHING, Runs};
use irweigh_subject::{Cache, Timing};

use super::process::Process;
use super::samples;

const READINGS_OF_NOTHING: usize = 15;

pub(super) struct Live {
    /// Its place among the entrants.
    pub(super) entrant: usize,
    /// Or why it has dropped out.
    process: Result<Process>,
    /// What two readings of the clock take.
    overhead_ns: f64,
    /// With a sample for each turn, or one for all turns in segments.
    timings: Vec<Timing>,
}

impl Live {
    /// Returns when the process has loaded its module.
    pub(super) fn new(entrant: usize, process: Result<Process>) -> Self {
        let mut live = Self { entrant, process, overhead_ns: 0.0, timings: Vec::new() };
        if let [(_, empty)] = live.ask(NOTHING, 0, READINGS_OF_NOTHING)[..] {
            live.overhead_ns = empty;
        }
        live
    }

    /// One turn: for each workload in the answer, the median of the runs after the warm-ups.
    pub(super) fn ask(
        &mut self,
        workload: &str,
        warm_ups: usize,
        repeats: usize,
    ) -> Vec<(Runs, f64)> {
        let overhead_ns = self.overhead_ns;
        let time_of = |runs: Runs| {
            let timed = &runs.readings[warm_ups..];
            ensure!(timed.iter().all(|[start, end]| start <= end), "its clock runs backwards");
            let times: Vec<f64> = timed.iter().map(|[start, end]| (end - start) as f64).collect();
            let ns = median(&times);
            Ok((runs, (ns - overhead_ns).max(1.0)))
        };
        let turn = |process: &mut Process| {
            process.ask(workload, warm_ups + repeats)?.into_iter().map(time_of).collect()
        };
        self.unless_failed(turn).unwrap_or_default()
    }

    pub(super) fn ask_segments(
        &mut self,
        workload: &str,
        cache: Cache,
        phase: u32,
    ) -> Option<Runs> {
        self.unless_failed(|process| process.ask_segments(workload, cache, phase))
    }

    /// A process that fails a turn gets no other.
    fn unless_failed<T>(&mut self, turn: impl FnOnce(&mut Process) -> Result<T>) -> Option<T> {
        let outcome = turn(self.process.as_mut().ok()?);
        outcome.map_err(|error| self.process = Err(error)).ok()
    }

    /// A module may have no request of some class, and then there is no time to give.
    pub(super) fn add(&mut self, runs: &Runs, cache: Option<Cache>, ns: f64) {
        if runs.operations > 0 || runs.workload == "load" {
            let mut timing = Timing::new(&runs.workload, runs.operations, vec![ns]);
            timing.cache = cache;
            timing.paired = true;
            samples::merge_timings(&mut self.timings, vec![timing]);
        }
    }

    pub(super) fn into_samples(self) -> Result<Vec<Timing>> {
        self.process.map(|_| self.timings)
    }
}

/// Splits entrants, each with its memory, into groups that fit. One that is too large is alone.
pub(super) fn groups(needs: &[(usize, u64)], limit: u64) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut used = 0_u64;
    for &(entrant, bytes) in needs {
        used = used.saturating_add(bytes);
        match groups.last_mut() {
            Some(group) if used <= limit => group.push(entrant),
            _ => {
                groups.push(vec![entrant]);
                used = bytes;
            }
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_processes_that_live_together_fit_the_limit() {
        let needs = [(0, 40), (1, 60), (2, 10), (3, 500), (4, 10)];
        assert_eq!(groups(&needs, 100), [vec![0, 1], vec![2], vec![3], vec![4]]);
        assert_eq!(groups(&needs, 1000).len(), 1);
    }
}
