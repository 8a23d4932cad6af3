//! Adding what one process found about the workloads to what the others did.

use irweigh_results::statistics::{Benchmark, median};
use irweigh_subject::{Measurement, Timing};
use irweigh_variants::Workload;

/// A load's allocations are in the measurement already.
pub(crate) fn needs_counting(batch: &[&str]) -> bool {
    batch != ["load"]
}

/// The workload that edits every function.
const CHURN: &str = "churn";
/// The one that compacts a module after that.
pub(crate) const COMPACT: &str = "compact";

/// Takes the heap after edits and after compacting from the workloads that were counted.
pub(crate) fn note_heaps(measurement: &mut Measurement, counted: &[Timing]) {
    let of = |workload: &str| counted.iter().find(|timing| timing.workload == workload);
    let edited = || of(CHURN)?.live_bytes_after;
    let before_compacting = || of(COMPACT)?.live_bytes_before;
    let compacted = || of(COMPACT)?.live_bytes_after;
    measurement.edited_bytes = measurement.edited_bytes.or_else(edited).or_else(before_compacting);
    measurement.compacted_bytes = measurement.compacted_bytes.or_else(compacted);
}

/// Adds what another process found about the workloads.
pub(crate) fn merge(measurement: &mut Measurement, timings: Vec<Timing>) {
    note_heaps(measurement, &timings);
    merge_timings(&mut measurement.timings, timings);
    if let Some(load) = Benchmark::LOAD.timing(measurement) {
        measurement.load_ms = median(&load.samples_ns) / 1e6;
    }
}

/// Samples are kept apart by the state of the cache. Counts belong to the workload as a whole.
pub(crate) fn merge_timings(all: &mut Vec<Timing>, more: Vec<Timing>) {
    for mut new in more {
        for known in all.iter_mut() {
            if known.workload == new.workload {
                take_counts(&mut new, known);
                take_counts(known, &new);
            }
        }
        // What held only counts has now handed them on.
        all.retain(|known| known.workload != new.workload || !known.samples_ns.is_empty());
        let is_timed = all.iter().any(|known| known.workload == new.workload);
        match all.iter_mut().find(|known| Benchmark::of(known) == Benchmark::of(&new)) {
            Some(known) => known.samples_ns.extend(new.samples_ns),
            None if is_timed && new.samples_ns.is_empty() => {}
            None => all.push(new),
        }
    }
    all.sort_by_key(|timing| {
        let place = Workload::ALL.iter().position(|workload| workload.name() == timing.workload);
        (place, timing.cache)
    });
}

fn take_counts(timing: &mut Timing, other: &Timing) {
    timing.allocations = timing.allocations.or(other.allocations);
    timing.live_bytes_after = timing.live_bytes_after.or(other.live_bytes_after);
    timing.live_bytes_before = timing.live_bytes_before.or(other.live_bytes_before);
    timing.events = timing.events.or(other.events);
}

#[cfg(test)]
mod tests {
    use irweigh_subject::Cache;

    use super::*;

    #[test]
    fn hot_and_cold_keep_their_own_samples_and_share_the_counts() {
        let mut counted = Timing::new("walk", 7, vec![]);
        counted.allocations = Some(3);
        let mut all = vec![counted];
        for (cache, ns) in [(Cache::Cold, 9.0), (Cache::Hot, 1.0), (Cache::Cold, 8.0)] {
            let mut timing = Timing::new("walk", 7, vec![ns]);
            timing.cache = Some(cache);
            merge_timings(&mut all, vec![timing]);
        }
        let kept: Vec<_> = all.iter().map(|it| (&it.samples_ns[..], it.allocations)).collect();
        assert_eq!(kept, [(&[1.0][..], Some(3)), (&[9.0, 8.0][..], Some(3))]);
    }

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
