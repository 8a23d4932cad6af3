//! Where and how figures are taken, for the record in each result.

use std::env::consts::{ARCH, OS};
use std::process::Command;
use std::time::SystemTime;
use std::{fs, thread};

use clap::ValueEnum;
use irweigh_reports::Method;

use crate::allocator::Allocator;
use crate::console;

pub(crate) const COMPILER: &str = env!("IRWEIGH_COMPILER");
pub(crate) const TARGET: &str = env!("IRWEIGH_TARGET");
const PROFILE: &str = env!("IRWEIGH_PROFILE");

/// Without a commit, the one that is checked out in the current folder is recorded.
pub(crate) fn describe(commit: Option<&str>) -> Method {
    let mut method = Method::default();
    method.irweigh = env!("CARGO_PKG_VERSION").into();
    method.machine = machine();
    method.cache_bytes = crate::machine::cache_bytes();
    method.compiler = COMPILER.into();
    method.target = TARGET.into();
    method.profile = PROFILE.into();
    method.commit = commit.map(str::to_owned).or_else(checked_out).unwrap_or_default();
    method.date = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    for &allocator in Allocator::value_variants() {
        let (name, version) = (allocator.name(), allocator.version());
        let round = |size| allocator.round(size);
        method.allocators.push(irweigh_reports::Allocator::new(name, &version, &round));
    }
    method
}

pub(crate) fn warn_if_unoptimised() {
    if cfg!(debug_assertions) {
        console::warning(format!("times from this build ({PROFILE}) mean little: use --release"));
    }
}

fn machine() -> String {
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
