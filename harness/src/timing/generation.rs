//! One generation: a fresh process for each contender, all on one core, taking turns in random
//! order. Each process gives one sample of each workload, so samples span the luck of addresses.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use irweigh_results::statistics::median;
use irweigh_subject::turns::{NOTHING, Runs};
use irweigh_subject::{Measurement, Timing};
use irweigh_variants::Workload;

use super::pace::{FirstRound, MOST_WARM_UPS, Pace, time_for_turns};
use super::process::Process;
use super::requests::{requests, takes_second_copy};
use super::samples;
use crate::contenders::contender::Contender;
use crate::inputs::source::Source;
use crate::process::allocator::Allocator;
use crate::process::{console, interrupt, machine};

const READINGS_OF_NOTHING: usize = 15;
/// A subject greets before it loads, so a longer silence means a wrapper that holds output back.
const TIME_TO_GREET: Duration = Duration::from_secs(20);

/// A contender, or the control's second copy of one.
pub(crate) struct Entrant<'a> {
    pub(crate) contender: Contender<'a>,
    pub(crate) is_control: bool,
    /// Otherwise it gets one cold process in each generation.
    pub(crate) is_paired: bool,
    module_bytes: u64,
    /// Its module, a second copy or the keys of a replay, and its input.
    memory_bytes: u64,
    has_greeted: bool,
}

impl<'a> Entrant<'a> {
    pub(crate) fn new(contender: Contender<'a>, counted: &Measurement, source: &Source) -> Self {
        let module = counted.resident_bytes.unwrap_or(0).max(counted.peak_bytes);
        Self {
            contender,
            is_control: false,
            is_paired: contender.takes_turns(counted),
            module_bytes: module,
            memory_bytes: module.saturating_mul(2).saturating_add(source.size()),
            has_greeted: false,
        }
    }

    pub(crate) fn control(&self) -> Self {
        Self { is_control: true, ..*self }
    }
}

/// The generations of one module.
pub(crate) struct Generations<'a> {
    source: &'a Source,
    allocator: Allocator,
    /// What the live processes may take together.
    memory_bytes: u64,
    series: u32,
    first_rounds: BTreeMap<&'static str, FirstRound>,
}

/// An entrant in this generation.
struct Live {
    entrant: usize,
    /// Or why it has dropped out.
    process: Result<Process>,
    /// How much fresh memory a second copy of its module needs.
    module_bytes: u64,
    /// What two readings of the clock take.
    overhead_ns: f64,
    /// With a sample for each turn.
    timings: Vec<Timing>,
}

impl<'a> Generations<'a> {
    pub(crate) fn new(source: &'a Source, allocator: Allocator, memory_bytes: u64) -> Self {
        Self {
            source,
            allocator,
            memory_bytes,
            series: fastrand::u32(..),
            first_rounds: BTreeMap::new(),
        }
    }

    /// For each entrant, one sample of each workload that it knows. Fails only on Ctrl-C.
    pub(crate) fn next(
        &mut self,
        entrants: &mut [Entrant],
        workloads: &[Workload],
    ) -> Result<Vec<Result<Vec<Timing>>>> {
        let mut outcomes: Vec<_> = entrants.iter().map(|_| Ok(Vec::new())).collect();
        let mut order: Vec<usize> = (0..entrants.len()).collect();
        fastrand::shuffle(&mut order);
        let core = machine::current_core();

        let paired: Vec<_> = order.iter().copied().filter(|&at| entrants[at].is_paired).collect();
        let needs: Vec<_> = paired.iter().map(|&at| (at, entrants[at].memory_bytes)).collect();
        for group in groups(&needs, self.memory_bytes) {
            let mut live = Vec::new();
            let mut slowest_start = Duration::ZERO;
            for at in group {
                let began = Instant::now();
                live.extend(self.start(at, entrants, core));
                slowest_start = slowest_start.max(began.elapsed());
            }
            let requests = requests(workloads);
            let time = time_for_turns(slowest_start, requests.len());
            for workload in requests {
                self.take_turns(&mut live, entrants, workload, time);
            }
            for each in live {
                let at = each.entrant;
                outcomes[at] = each.into_samples();
            }
        }
        let names: Vec<_> = workloads.iter().map(|workload| workload.name()).collect();
        for &at in order.iter().filter(|&&at| !entrants[at].is_paired) {
            outcomes[at] = entrants[at].contender.time(self.source, self.allocator, &names);
        }
        interrupt::check()?;

        for timings in outcomes.iter_mut().flatten() {
            timings.retain(|timing| names.contains(&&*timing.workload));
            for timing in timings {
                timing.samples_ns = vec![median(&timing.samples_ns)];
                timing.series = Some(self.series);
            }
        }
        Ok(outcomes)
    }

    /// Returns when the module is loaded. A subject whose first process does not greet is timed
    /// unpaired from then on.
    fn start(&self, at: usize, entrants: &mut [Entrant], core: Option<usize>) -> Option<Live> {
        let Entrant { contender, is_paired, has_greeted, module_bytes, .. } = entrants[at];
        if !is_paired {
            return None;
        }
        let is_in_doubt = !has_greeted && !contender.reads_llvm();
        let timeout = contender.timeout();
        let patience = match is_in_doubt {
            true => Some(timeout.map_or(TIME_TO_GREET, |timeout| timeout.min(TIME_TO_GREET))),
            false => timeout,
        };
        let started = contender.turns(self.source, self.allocator).and_then(|mut command| {
            machine::pin(&mut command, core);
            Process::start(&mut command, patience, timeout)
        });
        let copies = entrants.iter_mut().filter(|each| each.contender.name() == contender.name());
        if let Err(cause) = &started
            && is_in_doubt
            && !interrupt::requested()
        {
            console::note(format!("{} is timed unpaired: {cause:#}", contender.name()));
            copies.for_each(|copy| copy.is_paired = false);
            return None;
        }
        copies.for_each(|copy| copy.has_greeted = true);
        let mut live = Live {
            entrant: at,
            process: started,
            module_bytes,
            overhead_ns: 0.0,
            timings: Vec::new(),
        };
        if let [(_, empty)] = live.ask(NOTHING, 0, READINGS_OF_NOTHING)[..] {
            live.overhead_ns = empty;
        }
        Some(live)
    }

    fn take_turns(
        &mut self,
        live: &mut [Live],
        entrants: &[Entrant],
        workload: Workload,
        time: Duration,
    ) {
        let name = workload.name();
        let mut players: Vec<&mut Live> =
            live.iter_mut().filter(|each| entrants[each.entrant].contender.may_run(name)).collect();
        // A workload's very first round also finds out what it costs.
        let done = usize::from(!self.first_rounds.contains_key(name));
        let first_round = self.first_rounds.entry(name).or_insert_with(|| {
            let warm_ups = if takes_second_copy(workload) { 0 } else { MOST_WARM_UPS };
            round(&mut players, workload, warm_ups, 1)
        });
        let Pace { warm_ups, repeats, turns } = first_round.pace(time);
        for _ in done..turns {
            round(&mut players, workload, warm_ups, repeats);
        }
    }
}

/// One turn for each player, in random order.
fn round(
    players: &mut [&mut Live],
    workload: Workload,
    warm_ups: usize,
    repeats: usize,
) -> FirstRound {
    let mut first_round =
        FirstRound { warm_ups, fastest_run_ns: f64::INFINITY, slowest_turn: Duration::ZERO };
    fastrand::shuffle(players);
    for player in players {
        if takes_second_copy(workload) {
            machine::ready_pages(player.module_bytes);
        }
        let start = Instant::now();
        let timed = player.ask(workload.name(), warm_ups, repeats);
        first_round.slowest_turn = first_round.slowest_turn.max(start.elapsed());
        for (runs, ns) in timed {
            first_round.fastest_run_ns = first_round.fastest_run_ns.min(ns);
            player.add(&runs, ns);
        }
    }
    first_round
}

impl Live {
    /// One turn: for each workload in the answer, the median of the runs after the warm-ups.
    fn ask(&mut self, workload: &str, warm_ups: usize, repeats: usize) -> Vec<(Runs, f64)> {
        let Ok(process) = &mut self.process else { return Vec::new() };
        let time_of = |runs: Runs| {
            let timed = &runs.readings[warm_ups..];
            ensure!(timed.iter().all(|[start, end]| start <= end), "its clock runs backwards");
            let times: Vec<f64> = timed.iter().map(|[start, end]| (end - start) as f64).collect();
            let ns = median(&times);
            Ok((runs, (ns - self.overhead_ns).max(1.0)))
        };
        let answer = process.ask(workload, warm_ups + repeats);
        answer.and_then(|all| all.into_iter().map(time_of).collect()).unwrap_or_else(|error| {
            self.process = Err(error);
            Vec::new()
        })
    }

    /// A module may have no request of some class, and then there is no time to give.
    fn add(&mut self, runs: &Runs, ns: f64) {
        if runs.operations > 0 || runs.workload == "load" {
            let mut timing = Timing::new(&runs.workload, runs.operations, vec![ns]);
            timing.paired = true;
            samples::merge_timings(&mut self.timings, vec![timing]);
        }
    }

    fn into_samples(self) -> Result<Vec<Timing>> {
        self.process.map(|_| self.timings)
    }
}

/// Splits entrants, each with its memory, into groups that fit. One that is too large is alone.
fn groups(needs: &[(usize, u64)], limit: u64) -> Vec<Vec<usize>> {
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
