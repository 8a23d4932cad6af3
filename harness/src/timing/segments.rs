//! Turns for the workloads that only read. A process's sample is the sum of each segment's least
//! time over many rounds: noise only adds time, and seldom spoils one segment in all of them.
//!
//! A round has every workload and state of the cache once, in random order, so that the turns of
//! each are spread over the whole generation. The processes take each one right after another, also
//! in random order, so that they meet the same quiet moments.

use std::time::{Duration, Instant};

use irweigh_results::statistics::distinct;
use irweigh_subject::Cache;
use irweigh_subject::turns::Runs;

use super::live::Live;

/// Most of a shared machine's slow spells are shorter than this.
const LEAST_TIME: Duration = Duration::from_millis(1500);
/// The rounds take about this many times as long as the processes took to start.
const TIME_PER_START: f64 = 1.8;
const FEWEST_ROUNDS: usize = 6;
const MOST_ROUNDS: usize = 16;

/// How long the rounds go on.
pub(super) struct Rounds {
    fewest: usize,
    time: Duration,
}

impl Rounds {
    pub(super) fn after_start(took: Duration) -> Self {
        Self { fewest: FEWEST_ROUNDS, time: LEAST_TIME.max(took.mul_f64(TIME_PER_START)) }
    }

    pub(super) fn exactly(rounds: usize) -> Self {
        Self { fewest: rounds, time: Duration::ZERO }
    }
}

/// One workload in one state of the cache.
struct Contest<'a> {
    workload: &'a str,
    cache: Cache,
    players: Vec<Player>,
}

struct Player {
    /// Its place among the live ones.
    process: usize,
    /// With the least time of each segment so far.
    least: Option<Runs>,
}

/// Gives each of these processes a hot and a cold sample of the workload that is named beside it.
pub(super) fn take_turns(live: &mut [Live], wanted: &[(usize, &str)], phase: u32, rounds: &Rounds) {
    let mut contests = Vec::new();
    for workload in distinct(wanted.iter().map(|&(_, workload)| workload)) {
        for cache in Cache::ALL {
            let entered = wanted.iter().filter(|(_, name)| *name == workload);
            let players = entered.map(|&(process, _)| Player { process, least: None }).collect();
            contests.push(Contest { workload, cache, players });
        }
    }
    let start = Instant::now();
    for round in 0..MOST_ROUNDS {
        if round >= rounds.fewest && start.elapsed() >= rounds.time {
            break;
        }
        fastrand::shuffle(&mut contests);
        for Contest { workload, cache, players } in &mut contests {
            fastrand::shuffle(players);
            for player in players {
                if let Some(runs) = live[player.process].ask_segments(workload, *cache, phase) {
                    player.keep_least(runs);
                }
            }
        }
    }
    for Contest { cache, players, .. } in contests {
        for Player { process, least } in players {
            let Some(least) = least else { continue };
            let sum: u64 = least.segments_ns.iter().sum();
            live[process].add(&least, Some(cache), sum.max(1) as f64);
        }
    }
}

impl Player {
    fn keep_least(&mut self, runs: Runs) {
        let Some(least) = &mut self.least else {
            self.least = Some(runs);
            return;
        };
        for (least, new) in least.segments_ns.iter_mut().zip(runs.segments_ns) {
            *least = new.min(*least);
        }
    }
}
