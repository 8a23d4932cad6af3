//! How many turns a workload gets in a generation, and how many runs in a turn. Generations
//! average out the luck of addresses, and turns the machine's changing speed at a lower price.

use std::time::Duration;

/// One run does not bring a module back into the last-level cache once others have pushed it out.
/// With a single warm-up, a time would depend on how many contenders there are.
pub(super) const MOST_WARM_UPS: usize = 3;
/// A longer run as a rule outgrows that cache, and gains nothing from a second warm-up.
const LONGEST_RUN_IN_CACHE_NS: f64 = 5_000_000.0;
/// A short workload is repeated within a turn until about this much has been timed.
const TIMED_IN_A_TURN_NS: f64 = 200_000.0;
const MOST_REPEATS: usize = 100;
const MOST_TURNS: usize = 11;
/// A process spends about this many times as long on all its turns as it took to start.
const TURNS_PER_START: f64 = 4.0;
const LEAST_TIME_FOR_TURNS: Duration = Duration::from_millis(40);
const MOST_TIME_FOR_TURNS: Duration = Duration::from_secs(1);

/// What a workload's first round took, with one timed run in each turn.
pub(super) struct FirstRound {
    pub(super) warm_ups: usize,
    pub(super) fastest_run_ns: f64,
    pub(super) slowest_turn: Duration,
}

/// The same for every process.
pub(super) struct Pace {
    pub(super) warm_ups: usize,
    pub(super) repeats: usize,
    pub(super) turns: usize,
}

impl FirstRound {
    pub(super) fn pace(&self, time_for_turns: Duration) -> Pace {
        let is_short = self.fastest_run_ns <= LONGEST_RUN_IN_CACHE_NS;
        let warm_ups = if is_short { self.warm_ups } else { self.warm_ups.min(1) };
        let slowest_run = self.slowest_turn / (self.warm_ups as u32 + 1);
        let turn = slowest_run * (warm_ups as u32 + 1);
        let affordable = time_for_turns.div_duration_f64(turn).round();
        let wanted = TIMED_IN_A_TURN_NS / self.fastest_run_ns;
        let repeats = (wanted.min(affordable) as usize).clamp(1, MOST_REPEATS);
        let turns = (affordable as usize / repeats).clamp(1, MOST_TURNS);
        Pace { warm_ups, repeats, turns }
    }
}

/// What the slowest process may spend on each of the workloads.
pub(super) fn time_for_turns(one_start: Duration, workloads: usize) -> Duration {
    let share = TURNS_PER_START / workloads.max(1) as f64;
    one_start.mul_f64(share).clamp(LEAST_TIME_FOR_TURNS, MOST_TIME_FOR_TURNS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pace(run_ns: f64, turn_micros: u64, time: Duration) -> (usize, usize) {
        let slowest_turn = Duration::from_micros(turn_micros);
        let pace = FirstRound { warm_ups: 0, fastest_run_ns: run_ns, slowest_turn }.pace(time);
        (pace.repeats, pace.turns)
    }

    #[test]
    fn a_short_workload_is_repeated_and_a_long_one_has_one_turn() {
        assert_eq!(pace(10_000.0, 100, LEAST_TIME_FOR_TURNS), (20, MOST_TURNS));
        assert_eq!(pace(1e8, 300_000, LEAST_TIME_FOR_TURNS), (1, 1));
    }

    #[test]
    fn only_a_workload_that_may_fit_the_cache_keeps_all_its_warm_ups() {
        let pace = |warm_ups, fastest_run_ns| {
            let first_round =
                FirstRound { warm_ups, fastest_run_ns, slowest_turn: Duration::from_millis(80) };
            let pace = first_round.pace(Duration::from_millis(160));
            (pace.warm_ups, pace.turns)
        };
        assert_eq!(pace(MOST_WARM_UPS, 1e6), (3, 2));
        assert_eq!(pace(MOST_WARM_UPS, 2e7), (1, 4));
        assert_eq!(pace(0, 2e7), (0, 2));
    }

    #[test]
    fn processes_that_are_slow_to_start_get_more_turns() {
        let turns = |start_millis| {
            pace(1e7, 50_000, time_for_turns(Duration::from_millis(start_millis), 3)).1
        };
        assert_eq!([turns(1), turns(100)], [1, 3]);
    }
}
