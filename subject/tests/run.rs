//! A program built on `run` keeps the protocol. This test is that program too: with a module on
//! its command line and a mode in its environment, it acts as the subject.

use std::alloc::System;
use std::error::Error;
use std::io::Write;
use std::process::{Command, ExitCode, Output, Stdio};

use irweigh_subject::turns::{GREETING, Runs};
use irweigh_subject::{
    Counting, Group, Ledger, MODE_VARIABLE, Measurement, RUNS_VARIABLE, Subject, WORKLOADS_VARIABLE,
};

#[global_allocator]
static HEAP: Counting<System> = Counting::new(System);

/// The length of each line of a file.
struct Lengths(Vec<u64>);

impl Subject for Lengths {
    const NAME: &str = "lengths";
    const INPUT_FORMAT: &str = "text";

    fn load(input: &[u8]) -> Result<Self, Box<dyn Error>> {
        let scratch = String::from_utf8(input.to_vec())?;
        let mut lengths = Vec::with_capacity(scratch.lines().count());
        lengths.extend(scratch.lines().map(|line| line.len() as u64));
        Ok(Self(lengths))
    }

    fn instructions(&self) -> u64 {
        self.0.len() as u64
    }

    fn values(&self) -> u64 {
        0
    }

    fn account(&self, ledger: &mut Ledger) {
        ledger.row(Group::Values, "length").add_nodes(&self.0);
    }

    fn workload(&self, name: &str) -> Option<u64> {
        (name == "walk").then_some(7)
    }
}

fn ask(mode: &str, module: &str) -> Output {
    let settings =
        [(MODE_VARIABLE, mode), (WORKLOADS_VARIABLE, "load,lookup,walk"), (RUNS_VARIABLE, "3")];
    Command::new(std::env::current_exe().unwrap()).arg(module).envs(settings).output().unwrap()
}

fn answer(mode: &str) -> Measurement {
    serde_json::from_slice(&ask(mode, "tests/run.rs").stdout).unwrap()
}

fn counting_leaves_out_the_input_and_whatever_the_load_freed() {
    let source = include_str!("run.rs");
    let counted = answer("count");
    let held = 8 * source.lines().count() as u64;
    assert_eq!((counted.requested_bytes, counted.ledger[0].requested_bytes), (held, held));
    assert_eq!(counted.peak_requested_bytes, Some(held + source.len() as u64));
    assert_eq!(counted.allocations, 2);
}

fn timing_gives_each_known_workload_as_often_as_asked() {
    let timings = answer("time").timings;
    let runs: Vec<_> =
        timings.iter().map(|each| (&*each.workload, each.samples_ns.len())).collect();
    assert_eq!(runs, [("load", 3), ("walk", 3)]);
    assert_eq!(timings[1].operations, 7);
}

fn each_turn_is_answered_with_one_line() {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.arg("tests/run.rs").env(MODE_VARIABLE, "turns");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"load 1\nwalk 3\nlookup 2\n").unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && answer("count").takes_turns);

    let text = String::from_utf8(output.stdout).unwrap();
    let mut lines = text.lines();
    assert_eq!(lines.next(), Some(GREETING));
    let runs = |line| {
        let all: Vec<Runs> = serde_json::from_str(line).unwrap();
        assert!(all.iter().all(|each| each.readings.as_flattened().is_sorted()));
        all.iter().map(|each| format!("{} {};", each.workload, each.readings.len())).collect()
    };
    assert_eq!(lines.map(runs).collect::<Vec<String>>(), ["load 1;drop 1;", "walk 3;", ""]);
}

fn a_missing_file_is_named() {
    let output = ask("count", "missing.txt");
    assert_eq!(output.status.code(), Some(2));
    assert!(output.stderr.starts_with(b"missing.txt: "));
}

fn main() -> ExitCode {
    if std::env::var_os(MODE_VARIABLE).is_some() {
        return irweigh_subject::run::<Lengths>(&HEAP);
    }
    counting_leaves_out_the_input_and_whatever_the_load_freed();
    timing_gives_each_known_workload_as_often_as_asked();
    each_turn_is_answered_with_one_line();
    a_missing_file_is_named();
    ExitCode::SUCCESS
}
