//! Where and how figures are taken, for the record in each result.

use std::env::consts::{ARCH, OS};
use std::process::Command;
use std::time::SystemTime;
use std::{fs, thread};

use clap::ValueEnum;
use irweigh_results::{AllocatorRecord, Method};

use crate::process::allocator::Allocator;
use crate::process::{console, machine};

pub(crate) const COMPILER: &str = env!("IRWEIGH_COMPILER");
pub(crate) const TARGET: &str = env!("IRWEIGH_TARGET");
const PROFILE: &str = env!("IRWEIGH_PROFILE");

/// Without a commit, the one that is checked out in the current folder is recorded.
pub(crate) fn describe(commit: Option<&str>) -> Method {
    let record = |allocator: &Allocator| {
        AllocatorRecord::new(allocator.name(), &allocator.version(), &|size| allocator.round(size))
    };
    Method {
        irweigh: env!("CARGO_PKG_VERSION").into(),
        machine: describe_machine(),
        cache_bytes: machine::cache_bytes(),
        compiler: COMPILER.into(),
        target: TARGET.into(),
        profile: PROFILE.into(),
        commit: commit.map(str::to_owned).or_else(checked_out).unwrap_or_default(),
        date: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
        allocators: Allocator::value_variants().iter().map(record).collect(),
    }
}

pub(crate) fn warn_if_unoptimised() {
    if cfg!(debug_assertions) {
        console::warning(format!("times from this build ({PROFILE}) mean little: use --release"));
    }
}

fn describe_machine() -> String {
    let cpuinfo = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = cpuinfo.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let plural = if cores == 1 { "" } else { "s" };
    format!("{}, {cores} core{plural}, {OS}", model.map_or(ARCH, |(_, name)| name.trim()))
}

fn checked_out() -> Option<String> {
    let describe = ["describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"];
    let output = Command::new("git").args(describe).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
