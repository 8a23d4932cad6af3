//! What the processor does in one run of a workload, as Valgrind's Cachegrind counts it.
//!
//! Cachegrind reports only when a process ends. So around each run the contender forks a process
//! that ends at once, and the difference between those two reports is the run alone.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use irweigh_subject::turns::{CLOCK_VARIABLE, NOTHING, Runs};
use irweigh_subject::{Events, Timing};
use irweigh_variants::Workload;

use super::process::Process;
use super::requests::{requests, takes_second_copy};
use crate::contenders::contender::Contender;
use crate::inputs::source::Source;
use crate::process::allocator::Allocator;
use crate::process::child;
use crate::process::scratch::Scratch;

/// The caches are fixed, so that every machine simulates the same: size, ways and line.
const OPTIONS: [&str; 8] = [
    "--tool=cachegrind",
    "--quiet",
    "--trace-children=yes",
    "--branch-sim=yes",
    "--cache-sim=yes",
    "--I1=32768,8,64",
    "--D1=32768,8,64",
    "--LL=8388608,16,64",
];
/// About how many times slower a program runs under it.
const SLOWDOWN: u32 = 50;

pub(crate) fn ensure_valgrind() -> Result<()> {
    let asked = child::run(Command::new("valgrind").arg("--version"), None);
    asked.map(drop).context("counting instructions needs Valgrind on the PATH")
}

/// Timings with events and no samples, for those of the workloads that the contender knows.
pub(crate) fn count_events(
    contender: Contender,
    source: &Source,
    workloads: &[Workload],
) -> Result<Vec<Timing>> {
    let scratch = Scratch::new()?;
    let mut command =
        under_cachegrind(&contender.turns(source, Allocator::System)?, scratch.path());
    let timeout = contender.timeout().map(|timeout| timeout.saturating_mul(SLOWDOWN));
    let mut process = Process::spawn(&mut command, timeout)?.greeted(contender.timeout())?;
    let mut last_run = |workload: &str, runs: usize| -> Result<Vec<(Runs, Totals)>> {
        let answer = process.ask(workload, runs)?.into_iter();
        answer.map(|runs| Totals::of_last(&runs, scratch.path()).map(|all| (runs, all))).collect()
    };
    // The first fork also binds its symbols.
    let overhead = last_run(NOTHING, 2)?.pop().context("it cannot count")?.1;

    let mut timings = Vec::new();
    for request in requests(workloads).into_iter().filter(|each| contender.may_run(each.name())) {
        let runs = if takes_second_copy(request) { 1 } else { 2 };
        for (runs, totals) in last_run(request.name(), runs)? {
            if runs.operations > 0 && workloads.iter().any(|each| each.name() == runs.workload) {
                let mut timing = Timing::new(runs.workload, runs.operations, Vec::new());
                timing.events = Some(totals.less(&overhead).events());
                timings.push(timing);
            }
        }
    }
    Ok(timings)
}

fn under_cachegrind(plain: &Command, folder: &Path) -> Command {
    // Valgrind expands `%` in a file's name.
    let folder = folder.to_string_lossy().replace('%', "%%");
    let mut command = Command::new("valgrind");
    // The pipes for a debugger would lie in TMPDIR itself, and stay there when Valgrind is killed.
    command.arg("--vgdb=no");
    command.args(OPTIONS).arg(format!("--cachegrind-out-file={folder}/%p"));
    command.arg(plain.get_program()).args(plain.get_args());
    command.envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.env(CLOCK_VARIABLE, "cachegrind");
    command
}

/// Each of Cachegrind's events, by its name for it.
struct Totals(Vec<(String, u64)>);

impl Totals {
    fn of_last(runs: &Runs, folder: &Path) -> Result<Self> {
        let mut reports = Vec::new();
        for process in runs.readings.iter().flatten() {
            let file = folder.join(process.to_string());
            let report = fs::read(&file).context("Cachegrind left no counts")?;
            fs::remove_file(file)?;
            reports.push(Self::parse(&String::from_utf8_lossy(&report)));
        }
        match &reports[..] {
            [.., Some(start), Some(end)] => Ok(end.less(start)),
            _ => anyhow::bail!("Cachegrind's counts are cut short: is TMPDIR full?"),
        }
    }

    fn parse(report: &str) -> Option<Self> {
        let names = report.lines().find_map(|line| line.strip_prefix("events:"))?;
        let counts = report.lines().rev().find_map(|line| line.strip_prefix("summary:"))?;
        let pairs = names.split_whitespace().zip(counts.split_whitespace());
        let totals = pairs.map(|(name, count)| Some((name.to_owned(), count.parse().ok()?)));
        totals.collect::<Option<_>>().map(Self)
    }

    fn sum(&self, names: &[&str]) -> u64 {
        self.0.iter().filter(|(name, _)| names.contains(&&**name)).map(|(_, count)| count).sum()
    }

    fn less(&self, other: &Self) -> Self {
        let less = |(name, count): &(String, u64)| {
            (name.clone(), count.saturating_sub(other.sum(&[name])))
        };
        Self(self.0.iter().map(less).collect())
    }

    fn events(&self) -> Events {
        Events {
            instructions: self.sum(&["Ir"]),
            branches: self.sum(&["Bc", "Bi"]),
            indirect_branches: self.sum(&["Bi"]),
            mispredictions: self.sum(&["Bcm", "Bim"]),
            first_level_misses: self.sum(&["I1mr", "D1mr", "D1mw"]),
            last_level_misses: self.sum(&["ILmr", "DLmr", "DLmw"]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_is_the_difference_of_two_reports() {
        let report = |summary| {
            Totals::parse(&format!("cmd: x\nevents: Ir Bc Bi \nfn=f\n1 2\nsummary: {summary}\n"))
        };
        let events = report("900 50 7").unwrap().less(&report("100 10 2").unwrap()).events();
        assert_eq!((events.instructions, events.branches, events.indirect_branches), (800, 45, 5));
        assert!(Totals::parse("events: Ir\nfn=f\n1 2\n").is_none());
    }
}
