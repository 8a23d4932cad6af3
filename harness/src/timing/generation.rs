//! One generation: a fresh process for each contender, all on one core, taking turns in random
//! order. Each process gives one sample of each workload, so samples span the luck of addresses.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use irweigh_results::statistics::median;
use irweigh_subject::{Measurement, Timing};
use irweigh_variants::Workload;

use super::live::{Live, groups};
use super::pace::{FirstRound, MOST_WARM_UPS, Pace, time_for_turns};
use super::process::Process;
use super::requests::{edits_first_copy, requests, takes_second_copy};
use super::segments::{self, Rounds};
use crate::contenders::contender::Contender;
use crate::inputs::source::Source;
use crate::process::allocator::Allocator;
use crate::process::{console, interrupt, machine};

/// A subject greets before it loads, so a longer silence means a wrapper that holds output back.
const TIME_TO_GREET: Duration = Duration::from_secs(20);

/// A contender, or the control's second copy of one.
#[derive(Clone)]
pub(crate) struct Entrant<'a> {
    pub(crate) contender: Contender<'a>,
    pub(crate) workloads: Vec<Workload>,
    pub(crate) is_control: bool,
    /// Otherwise it gets a process to itself in each generation.
    pub(crate) is_paired: bool,
    /// How much fresh memory a second copy of its module needs.
    module_bytes: u64,
    /// Its module, a second copy or the keys of a replay, and its input.
    memory_bytes: u64,
    has_greeted: bool,
}

impl<'a> Entrant<'a> {
    pub(crate) fn new(
        contender: Contender<'a>,
        workloads: Vec<Workload>,
        counted: &Measurement,
        source: &Source,
    ) -> Self {
        let module = counted.resident_bytes.unwrap_or(0).max(counted.peak_bytes);
        Self {
            contender,
            workloads,
            is_control: false,
            is_paired: contender.takes_turns(counted),
            module_bytes: module,
            memory_bytes: module.saturating_mul(2).saturating_add(source.size()),
            has_greeted: false,
        }
    }

    pub(crate) fn control(&self) -> Self {
        Self { is_control: true, ..self.clone() }
    }

    fn names(&self) -> Vec<&'static str> {
        self.workloads.iter().map(|workload| workload.name()).collect()
    }

    fn takes(&self, request: Workload) -> bool {
        let is_wanted = requests(&self.workloads).iter().any(|it| it.name() == request.name());
        is_wanted && self.contender.may_run(request.name())
    }
}

/// The generations of one module.
pub(crate) struct Generations<'a> {
    source: &'a Source,
    allocator: Allocator,
    /// What the live processes may take together.
    memory_bytes: u64,
    series: u32,
    /// Changes with each generation, so that all segments get their turn.
    phase: u32,
    first_rounds: BTreeMap<&'static str, FirstRound>,
}

impl<'a> Generations<'a> {
    pub(crate) fn new(source: &'a Source, allocator: Allocator, memory_bytes: u64) -> Self {
        Self {
            source,
            allocator,
            memory_bytes,
            series: fastrand::u32(..),
            phase: fastrand::u32(..1 << 24),
            first_rounds: BTreeMap::new(),
        }
    }

    /// For each entrant, one sample of each of its workloads that it knows. Fails only on Ctrl-C.
    pub(crate) fn next(&mut self, entrants: &mut [Entrant]) -> Result<Vec<Result<Vec<Timing>>>> {
        self.phase += 1;
        let mut outcomes: Vec<_> = entrants.iter().map(|_| Ok(Vec::new())).collect();
        let mut order: Vec<usize> = (0..entrants.len()).collect();
        order.retain(|&at| !entrants[at].workloads.is_empty());
        fastrand::shuffle(&mut order);
        let core = machine::current_core();

        let paired: Vec<_> = order.iter().copied().filter(|&at| entrants[at].is_paired).collect();
        let needs: Vec<_> = paired.iter().map(|&at| (at, entrants[at].memory_bytes)).collect();
        for group in groups(&needs, self.memory_bytes) {
            let began = Instant::now();
            let mut live = self.start(&group, entrants, core);
            self.time_group(&mut live, entrants, began.elapsed());
            for each in live {
                let at = each.entrant;
                outcomes[at] = each.into_samples();
            }
        }
        for &at in order.iter().filter(|&&at| !entrants[at].is_paired) {
            let entrant = &entrants[at];
            outcomes[at] = entrant.contender.time(self.source, self.allocator, &entrant.names());
        }
        interrupt::check()?;

        for (entrant, outcome) in entrants.iter().zip(&mut outcomes) {
            let Ok(timings) = outcome else { continue };
            timings.retain(|timing| entrant.names().contains(&&*timing.workload));
            for timing in timings {
                timing.samples_ns = vec![median(&timing.samples_ns)];
                timing.series = Some(self.series);
            }
        }
        Ok(outcomes)
    }

    /// Returns when all have loaded the module. The variants and LLVM load it at the same time, so
    /// that they draw on the same pages. Loaded one by one, even twins differ by 3% when cold.
    fn start(&self, group: &[usize], entrants: &mut [Entrant], core: Option<usize>) -> Vec<Live> {
        let (ours, others): (Vec<usize>, Vec<usize>) =
            group.iter().partition(|&&at| entrants[at].contender.reads_llvm());
        let spawned: Vec<_> =
            ours.iter().map(|&at| self.spawn(entrants[at].contender, core)).collect();
        let mut live = Vec::new();
        for (at, process) in ours.into_iter().zip(spawned) {
            let patience = entrants[at].contender.timeout();
            live.push(Live::new(at, process.and_then(|process| process.greeted(patience))));
        }
        live.extend(others.into_iter().filter_map(|at| self.start_other_ir(at, entrants, core)));
        live
    }

    fn spawn(&self, contender: Contender, core: Option<usize>) -> Result<Process> {
        let mut command = contender.turns(self.source, self.allocator)?;
        machine::pin(&mut command, core);
        Process::spawn(&mut command, contender.timeout())
    }

    /// A subject whose first process does not greet is timed unpaired from then on.
    fn start_other_ir(
        &self,
        at: usize,
        entrants: &mut [Entrant],
        core: Option<usize>,
    ) -> Option<Live> {
        let Entrant { contender, is_paired, has_greeted, .. } = entrants[at];
        if !is_paired {
            return None;
        }
        let timeout = contender.timeout();
        let patience = match has_greeted {
            true => timeout,
            false => Some(timeout.map_or(TIME_TO_GREET, |timeout| timeout.min(TIME_TO_GREET))),
        };
        let started = self.spawn(contender, core).and_then(|process| process.greeted(patience));
        let copies = entrants.iter_mut().filter(|each| each.contender.name() == contender.name());
        if let Err(cause) = &started
            && !has_greeted
            && !interrupt::requested()
        {
            console::note(format!("{} is timed unpaired: {cause:#}", contender.name()));
            copies.for_each(|copy| copy.is_paired = false);
            return None;
        }
        copies.for_each(|copy| copy.has_greeted = true);
        Some(Live::new(at, started))
    }

    /// `start_took` is how long the processes took to start, all together.
    fn time_group(&mut self, live: &mut [Live], entrants: &[Entrant], start_took: Duration) {
        let workloads: Vec<_> = entrants.iter().flat_map(|each| each.workloads.clone()).collect();
        let all = requests(&workloads);
        let time = time_for_turns(start_took / live.len().max(1) as u32, all.len());
        // Other IRs take no turns in segments, and need whole runs to be set against.
        let has_other_ir = entrants.iter().any(|each| !each.contender.reads_llvm());
        let in_whole_runs = all.iter().copied().filter(|it| has_other_ir || !it.only_reads());
        let (last, first): (Vec<_>, Vec<_>) = in_whole_runs.partition(|&it| edits_first_copy(it));

        for workload in first {
            self.take_turns(live, entrants, workload, time);
        }
        let mut wanted = Vec::new();
        for (process, each) in live.iter().enumerate() {
            let entrant = &entrants[each.entrant];
            if entrant.contender.reads_llvm() {
                let readings = all.iter().filter(|&&it| it.only_reads() && entrant.takes(it));
                wanted.extend(readings.map(|workload| (process, workload.name())));
            }
        }
        segments::take_turns(live, &wanted, self.phase, &Rounds::after_start(start_took));
        for workload in last {
            self.take_turns(live, entrants, workload, time);
        }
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
            live.iter_mut().filter(|each| entrants[each.entrant].takes(workload)).collect();
        if players.is_empty() {
            return;
        }
        // A workload's very first round also finds out what it costs.
        let done = usize::from(!self.first_rounds.contains_key(name));
        let first_round = self.first_rounds.entry(name).or_insert_with(|| {
            let warm_ups = if takes_second_copy(workload) { 0 } else { MOST_WARM_UPS };
            round(&mut players, entrants, workload, warm_ups, 1)
        });
        let Pace { warm_ups, repeats, turns } = first_round.pace(time);
        for _ in done..turns {
            round(&mut players, entrants, workload, warm_ups, repeats);
        }
    }
}

/// One turn for each player, in random order.
fn round(
    players: &mut [&mut Live],
    entrants: &[Entrant],
    workload: Workload,
    warm_ups: usize,
    repeats: usize,
) -> FirstRound {
    let mut first_round =
        FirstRound { warm_ups, fastest_run_ns: f64::INFINITY, slowest_turn: Duration::ZERO };
    fastrand::shuffle(players);
    for player in players {
        if takes_second_copy(workload) {
            machine::ready_pages(entrants[player.entrant].module_bytes);
        }
        let start = Instant::now();
        let timed = player.ask(workload.name(), warm_ups, repeats);
        first_round.slowest_turn = first_round.slowest_turn.max(start.elapsed());
        for (runs, ns) in timed {
            first_round.fastest_run_ns = first_round.fastest_run_ns.min(ns);
            player.add(&runs, None, ns);
        }
    }
    first_round
}
