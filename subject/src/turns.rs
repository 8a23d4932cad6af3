//! A process that stays alive and runs a workload whenever irweigh gives it a turn.
//!
//! It greets with one line. Then it reads lines of `WORKLOAD RUNS`, and answers each with one line
//! of JSON, a list of [`Runs`], until its input ends.
//!
//! The variants and LLVM also get lines of `WORKLOAD hot PHASE` or `WORKLOAD cold PHASE`. They
//! answer with the time of each of the segments that the phase chooses.

use std::hint::black_box;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use crate::Cache;
use crate::clock::Clock;

/// The first line, which shows that standard output reaches irweigh unbuffered.
pub const GREETING: &str = "irweigh turns 1";
/// The workload that does nothing, and so gives the cost of reading the clock.
pub const NOTHING: &str = "nothing";
/// When this variable is `cachegrind`, a reading is a process whose counts are those of the moment.
pub const CLOCK_VARIABLE: &str = "IRWEIGH_CLOCK";

/// The runs of one workload in one turn.
#[derive(Debug, Serialize, Deserialize)]
pub struct Runs {
    /// Its name.
    pub workload: String,
    /// In one run.
    pub operations: u64,
    /// The clock before and after each run.
    pub readings: Vec<[u64; 2]>,
    /// In their place for a hot or a cold run, the nanoseconds that each segment took.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub segments_ns: Vec<u64>,
    #[serde(skip)]
    clock: Clock,
}

impl Runs {
    /// Does one run.
    pub fn measure<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = self.clock.read();
        let output = black_box(work());
        let end = self.clock.read();
        self.readings.push([start, end]);
        output
    }
}

/// What irweigh asks for in one turn.
#[derive(Debug)]
pub struct Request {
    /// `load` asks for a second copy of the module to be loaded and dropped, and both timed.
    pub workload: String,
    /// How often.
    pub runs: usize,
    /// If there is one, it asks for one run in segments.
    pub cache: Option<Cache>,
    /// Chooses the segments.
    pub phase: usize,
    clock: Clock,
}

impl Request {
    fn parse(line: &str, clock: Clock) -> Option<Self> {
        let (workload, how) = line.split_once(' ')?;
        let workload = workload.to_owned();
        let Some((state, phase)) = how.split_once(' ') else {
            return Some(Self { workload, runs: how.parse().ok()?, cache: None, phase: 0, clock });
        };
        let cache = Cache::ALL.into_iter().find(|cache| cache.name() == state)?;
        Some(Self { workload, runs: 1, cache: Some(cache), phase: phase.parse().ok()?, clock })
    }

    /// Room for the runs of this workload.
    pub fn runs_of(&self, workload: &str, operations: u64) -> Runs {
        Runs {
            workload: workload.to_owned(),
            operations,
            readings: Vec::with_capacity(self.runs),
            segments_ns: Vec::new(),
            clock: self.clock,
        }
    }
}

/// Must come before the module is loaded.
pub fn greet() -> io::Result<()> {
    say(GREETING)
}

/// Waits for the next turn. There is none when irweigh has ended.
pub fn next_request() -> io::Result<Option<Request>> {
    let is_counting = std::env::var_os(CLOCK_VARIABLE).is_some_and(|name| name == "cachegrind");
    let clock = if is_counting { Clock::Cachegrind } else { Clock::Processor };
    for line in io::stdin().lines() {
        let line = line?;
        let request = Request::parse(&line, clock)
            .ok_or_else(|| io::Error::other(format!("`{line}` is not WORKLOAD RUNS")))?;
        if request.workload != NOTHING {
            return Ok(Some(request));
        }
        let mut empty = request.runs_of(NOTHING, 1);
        (0..request.runs).for_each(|_| empty.measure(|| ()));
        answer(&[empty])?;
    }
    Ok(None)
}

/// Ends a turn. A workload that is not known has no runs.
pub fn answer(runs: &[Runs]) -> io::Result<()> {
    say(&serde_json::to_string(runs)?)
}

/// Gives freed memory back to the system, so that the next load pays for its pages as a first does.
pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it frees no block that is in use.
    unsafe {
        libc::malloc_trim(0);
    }
}

fn say(line: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    writeln!(out, "{line}")?;
    out.flush()
}
