//! Adding what one process found about the workloads to what the others did.

use irweigh_results::statistics::{Metric, median};
use irweigh_subject::{Measurement, Timing};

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
    if let Some(load) = Metric::timing(measurement, "load") {
        measurement.load_ms = median(&load.samples_ns) / 1e6;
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
