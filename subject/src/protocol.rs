//! A subject's side of the protocol: a whole `main` for any IR.

use std::alloc::GlobalAlloc;
use std::error::Error;
use std::hint::black_box;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use crate::{Counting, KindLayout, Ledger, Measurement, Timing, turns};

/// The variable that says what irweigh asks for: `count`, `time` or `turns`.
pub const MODE_VARIABLE: &str = "IRWEIGH_MODE";
/// The variable that lists the workloads to time, with commas between them.
pub const WORKLOADS_VARIABLE: &str = "IRWEIGH_WORKLOADS";
/// The variable that says how often to run each workload.
pub const RUNS_VARIABLE: &str = "IRWEIGH_RUNS";
/// The name of the snapshot that stands in for a ledger.
pub const SUBJECT_SNAPSHOT: &str = "irweigh_subject::run";

/// One module in the IR that is to be weighed. See [`run`].
pub trait Subject: Sized {
    /// The IR's name.
    const NAME: &'static str;
    /// The name of the format that [`load`](Self::load) reads.
    const INPUT_FORMAT: &'static str;

    /// Reads a file's content. Whatever is still allocated afterwards is the module's heap.
    fn load(input: &[u8]) -> Result<Self, Box<dyn Error>>;

    /// The instructions held.
    fn instructions(&self) -> u64;

    /// The values held.
    fn values(&self) -> u64;

    /// Says where the heap is. What no row explains is reported as unattributed. Without
    /// rows, irweigh takes them from a census, if the program has debug info.
    fn account(&self, _ledger: &mut Ledger) {}

    /// The layout of each kind of node, for the guard and the byte diagrams.
    fn kinds() -> Vec<KindLayout> {
        Vec::new()
    }

    /// Runs a workload once and returns the operations done, or `None` if it is not known.
    /// `load` and `drop` need no code here.
    fn workload(&self, _name: &str) -> Option<u64> {
        None
    }
}

/// Weighs or times the files named on the command line, as irweigh asks, and prints the result.
/// `heap` must be the program's global allocator.
///
/// ```no_run
/// use irweigh_subject::{Counting, Subject};
/// use std::{alloc::System, error::Error, process::ExitCode};
///
/// struct Lines(Vec<String>);
///
/// impl Subject for Lines {
///     const NAME: &str = "lines";
///     const INPUT_FORMAT: &str = "text";
///
///     fn load(input: &[u8]) -> Result<Self, Box<dyn Error>> {
///         Ok(Self(str::from_utf8(input)?.lines().map(String::from).collect()))
///     }
///     fn instructions(&self) -> u64 { self.0.len() as u64 }
///     fn values(&self) -> u64 { self.0.len() as u64 }
/// }
///
/// #[global_allocator]
/// static HEAP: Counting<System> = Counting::new(System);
///
/// fn main() -> ExitCode {
///     irweigh_subject::run::<Lines>(&HEAP)
/// }
/// ```
pub fn run<S: Subject>(heap: &Counting<impl GlobalAlloc>) -> ExitCode {
    match answer::<S>(heap) {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("{cause}");
            ExitCode::from(2)
        }
    }
}

type Outcome<T> = Result<T, Box<dyn Error>>;

/// A file and its content.
type Input = (PathBuf, Vec<u8>);

fn answer<S: Subject>(heap: &Counting<impl GlobalAlloc>) -> Outcome<()> {
    let read = |path: PathBuf| match std::fs::read(&path) {
        Ok(content) => Ok((path, content)),
        Err(cause) => Err(format!("{}: {cause}", path.display())),
    };
    let paths = std::env::args_os().skip(1).map(PathBuf::from);
    let inputs = paths.map(read).collect::<Result<Vec<Input>, _>>()?;
    if inputs.is_empty() {
        return Err(format!("usage: {} MODULE...", S::NAME).into());
    }

    let setting = |name, default: &str| std::env::var(name).unwrap_or_else(|_| default.to_owned());
    let mut result = Measurement::new(S::NAME, heap.name(), heap.model());
    result.input_format = S::INPUT_FORMAT.to_owned();
    match setting(MODE_VARIABLE, "count").as_str() {
        "count" => count::<S>(heap, &inputs, &mut result)?,
        "time" => {
            let runs = setting(RUNS_VARIABLE, "1").parse();
            let runs = runs.map_err(|cause| format!("{RUNS_VARIABLE}: {cause}"))?;
            result.timings = time::<S>(&inputs, &setting(WORKLOADS_VARIABLE, "load"), runs)?;
        }
        "turns" => return take_turns::<S>(&inputs),
        other => {
            return Err(
                format!("{MODE_VARIABLE} is `{other}`, not `count`, `time` or `turns`").into()
            );
        }
    }
    Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string(&result)?)?)
}

/// Loads into a vector that has room already, so that only the modules allocate.
fn load_into<S: Subject>(modules: &mut Vec<S>, inputs: &[Input]) -> Outcome<()> {
    for (path, content) in inputs {
        modules.push(S::load(content).map_err(|cause| format!("{}: {cause}", path.display()))?);
    }
    Ok(())
}

fn count<S: Subject>(
    heap: &Counting<impl GlobalAlloc>,
    inputs: &[Input],
    result: &mut Measurement,
) -> Outcome<()> {
    heap.start();
    let mut modules = black_box(Vec::<S>::with_capacity(inputs.len()));
    drop(black_box(Box::new(0_u8)));
    if heap.stop().allocations == 0 {
        return Err("nothing is counted: mark the allocator with #[global_allocator]".into());
    }

    heap.start();
    let loaded = load_into(&mut modules, inputs);
    let counts = heap.stop();
    loaded?;

    let mut ledger = Ledger::default();
    for module in &modules {
        module.account(&mut ledger);
        result.instructions += module.instructions();
        result.values += module.values();
    }
    result.set_heap(counts, ledger.finish(|size| heap.footprint(size)));
    result.set_kinds(S::kinds());
    result.takes_turns = true;
    if result.ledger.is_empty() {
        crate::snapshot(SUBJECT_SNAPSHOT, modules.as_slice());
    }
    Ok(())
}

/// The first copy of the modules serves the workloads. `load` and `drop` are timed on a second.
fn take_turns<S: Subject>(inputs: &[Input]) -> Outcome<()> {
    turns::greet()?;
    let mut modules = Vec::<S>::with_capacity(inputs.len());
    let mut copies = Vec::<S>::with_capacity(inputs.len());
    load_into(&mut modules, inputs)?;
    let instructions = modules.iter().map(S::instructions).sum();
    while let Some(request) = turns::next_request()? {
        if request.workload == "load" {
            let mut loads = request.runs_of("load", instructions);
            let mut drops = request.runs_of("drop", instructions);
            for _ in 0..request.runs {
                turns::release_free_memory();
                loads.measure(|| load_into(&mut copies, inputs))?;
                drops.measure(|| copies.clear());
            }
            turns::answer(&[loads, drops])?;
            continue;
        }
        let mut runs = request.runs_of(&request.workload, 0);
        let pass = || modules.iter().map(|module| module.workload(&request.workload)).sum();
        let mut operations: Option<u64> = None;
        for _ in 0..request.runs {
            operations = runs.measure(pass);
        }
        runs.operations = operations.unwrap_or(0);
        turns::answer(operations.map(|_| runs).as_slice())?;
    }
    Ok(())
}

/// Each run is one life of the modules: their load, the other workloads in turn, and their drop.
fn time<S: Subject>(inputs: &[Input], workloads: &str, runs: u32) -> Outcome<Vec<Timing>> {
    let mut timings: Vec<_> =
        workloads.split(',').map(|name| Timing::new(name, 0, Vec::new())).collect();
    let mut record = |workload: &str, operations, ns| {
        if let Some(timing) = timings.iter_mut().find(|timing| timing.workload == workload) {
            timing.operations = operations;
            timing.samples_ns.push(ns);
        }
    };
    let mut modules = Vec::<S>::with_capacity(inputs.len());
    for _ in 0..runs {
        let (loaded, load_ns) = nanoseconds(|| load_into(&mut modules, inputs));
        loaded?;
        let instructions = modules.iter().map(S::instructions).sum();
        record("load", instructions, load_ns);
        for name in workloads.split(',').filter(|name| !matches!(*name, "load" | "drop")) {
            let pass = || modules.iter().map(|module| module.workload(name)).sum();
            if let (Some(operations), ns) = nanoseconds(pass) {
                record(name, operations, ns);
            }
        }
        record("drop", instructions, nanoseconds(|| modules.clear()).1);
    }
    timings.retain(|timing| !timing.samples_ns.is_empty());
    Ok(timings)
}

fn nanoseconds<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let output = black_box(work());
    (output, start.elapsed().as_nanos() as f64)
}
