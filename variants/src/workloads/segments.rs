//! Timing a workload that only reads, with the cache in a known state.
//!
//! A run is cut into segments of a few microseconds, and each is timed by itself. Whatever disturbs
//! a run then spoils few of them, and the least time of each over several runs leaves that out.

use std::hint::black_box;
use std::time::{Duration, Instant};

use irweigh_subject::Cache;

use super::{AnyIr, Loaded};
use crate::flush::flush_heap;

/// About this many operations make a segment. Their data fits the second-level cache, and they
/// take a hundred times as long as reading the clock.
pub(crate) const SEGMENT_OPERATIONS: usize = 500;
/// A turn times no more than this many, spread evenly over the run. Many short turns find a quiet
/// moment more surely than a few long ones.
const MOST_SEGMENTS_IN_A_TURN: usize = 64;
const READINGS_OF_NOTHING: usize = 32;

/// The work of a workload that only reads.
pub(crate) trait Segments {
    fn count(&self) -> usize;
    fn operations(&self, segment: usize) -> u64;
    /// Whether a turn may time only some of the segments.
    fn can_be_sampled(&self) -> bool {
        true
    }
    /// Reads a segment's data by other code or in another order than [`Self::run`] does. The same
    /// run twice would teach the branch predictor each outcome, and so hide the cost of dispatch.
    fn warm(&mut self, any_ir: &mut dyn AnyIr, segment: usize);
    /// Returns a sum of what it read, so that nothing is optimised away.
    fn run(&self, any_ir: &mut dyn AnyIr, segment: usize) -> u64;
}

/// A workload that only reads, ready for the module that it was prepared on.
pub struct Reading(pub(crate) Box<dyn Segments>);

impl Reading {
    /// The operations in one run.
    pub fn operations(&self) -> u64 {
        (0..self.0.count()).map(|segment| self.0.operations(segment)).sum()
    }

    /// Does one turn, and returns the time of each segment in it, less that of reading the clock.
    /// `phase` chooses the segments. Their times are scaled to add up to a whole run's.
    pub fn time(&mut self, loaded: &mut Loaded, cache: Cache, phase: usize) -> Vec<Duration> {
        let segments = self.segments_of_turn(phase);
        let timed_operations: u64 = segments.iter().map(|&at| self.0.operations(at)).sum();
        let scale = self.operations() as f64 / timed_operations.max(1) as f64;
        let nothing = (0..READINGS_OF_NOTHING).map(|_| Instant::now().elapsed()).min();

        let any_ir = &mut *loaded.any_ir;
        let mut times = vec![Duration::MAX; segments.len()];
        if cache == Cache::Cold {
            flush_heap();
        }
        for (&segment, time) in segments.iter().zip(&mut times) {
            if cache == Cache::Hot {
                self.0.warm(any_ir, segment);
            }
            let start = Instant::now();
            black_box(self.0.run(any_ir, segment));
            *time = start.elapsed().saturating_sub(nothing.unwrap_or_default());
        }
        times.iter().map(|time| time.mul_f64(scale)).collect()
    }

    fn segments_of_turn(&self, phase: usize) -> Vec<usize> {
        let count = self.0.count();
        let is_whole = !self.0.can_be_sampled();
        let stride = if is_whole { 1 } else { count.div_ceil(MOST_SEGMENTS_IN_A_TURN).max(1) };
        (phase % stride..count).step_by(stride).collect()
    }

    /// One whole run, with the cache as it is. Returns the operations.
    pub(super) fn run(&self, any_ir: &mut dyn AnyIr) -> u64 {
        for segment in 0..self.0.count() {
            black_box(self.0.run(any_ir, segment));
        }
        self.operations()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Plain {
        count: usize,
        can_be_sampled: bool,
    }

    impl Segments for Plain {
        fn count(&self) -> usize {
            self.count
        }

        fn operations(&self, _: usize) -> u64 {
            1
        }

        fn can_be_sampled(&self) -> bool {
            self.can_be_sampled
        }

        fn warm(&mut self, _: &mut dyn AnyIr, _: usize) {}

        fn run(&self, _: &mut dyn AnyIr, _: usize) -> u64 {
            0
        }
    }

    #[test]
    fn consecutive_phases_time_every_segment_once() {
        let reading = Reading(Box::new(Plain { count: 150, can_be_sampled: true }));
        let turns: Vec<_> = (7..10).map(|at| reading.segments_of_turn(at)).collect();
        assert!(turns.iter().all(|turn| turn.len() == 50));
        let mut timed = turns.concat();
        timed.sort_unstable();
        assert_eq!(timed, Vec::from_iter(0..150));
    }

    #[test]
    fn a_walk_skips_nothing() {
        let reading = Reading(Box::new(Plain { count: 150, can_be_sampled: false }));
        assert_eq!(reading.segments_of_turn(7).len(), 150);
    }
}
