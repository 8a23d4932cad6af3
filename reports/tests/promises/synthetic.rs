//! Made-up results, small enough to check by hand.

use irweigh_reports::{
    Allocator, CallSite, Dhat, Diff, DiffOptions, Method, Module, Origin, Report, ReportOptions,
    Results, Subject, SweepPoint, Terminal,
};
use irweigh_subject::{
    Counts, Group, KindLayout, Ledger, Measurement, Timing, round_glibc, round_jemalloc,
};

/// Changes one thing about a run.
pub(crate) type Spoiler = fn(&mut Results);

pub(crate) const CALLS: usize = 3000;
pub(crate) const LOCATIONS: usize = 1000;

/// Five runs within 4% of `ns`.
pub(crate) fn timing(workload: &str, ns: f64) -> Timing {
    Timing::new(workload, 1000, [0.96, 0.98, 1.0, 1.02, 1.04].map(|scale| scale * ns).into())
}

/// A module of calls, which are its values, and of locations.
fn measurement(allocator: &str, call: usize, location: usize) -> Measurement {
    let mut measurement = Measurement::new("any", allocator);
    let mut ledger = Ledger::default();
    let kinds =
        [(Group::Values, "Call", call, CALLS), (Group::Metadata, "Location", location, LOCATIONS)];
    for (group, name, size, count) in kinds {
        let row = ledger.row(group, name);
        row.count = count as u64;
        row.split.fields = (size * count) as u64;
        row.add_blocks(size, count, 0);
        let mut kind = KindLayout::new(name, size, 8);
        kind.add_field("tag", 0, 1);
        kind.add_field("payload", 8, size - 8);
        measurement.kinds.push(kind);
    }
    let rows = ledger.finish(if allocator == "system" { round_glibc } else { round_jemalloc });
    let mut counts = Counts::default();
    counts.requested_bytes = rows.iter().map(|row| row.requested_bytes).sum();
    counts.live_bytes = rows.iter().map(|row| row.bytes).sum();
    counts.peak_bytes = counts.live_bytes;
    counts.live_blocks = (CALLS + LOCATIONS) as u64;
    counts.allocations = counts.live_blocks;
    measurement.set_heap(counts, rows);
    measurement.instructions = CALLS as u64;
    measurement.values = CALLS as u64;
    measurement
}

pub(crate) fn variant(name: &str, call: usize, load_ms: f64) -> Subject {
    let (layout, table) = name.split_once('-').unwrap();
    let origin = Origin::Variant { layout: layout.into(), table: table.into() };
    let mut subject = Subject::new(name, origin);
    subject.measurements = ["system", "jemalloc"].map(|name| measurement(name, call, 16)).into();
    subject.measurements[0].timings.push(timing("load", load_ms * 1e6));
    let mut dhat = Dhat::default();
    dhat.live_bytes = subject.measurements[0].requested_bytes;
    dhat.live_blocks = (CALLS + LOCATIONS) as u64;
    dhat.call_sites.push(CallSite::new("allocate", dhat.live_blocks, dhat.live_bytes));
    subject.dhat = Some(dhat);
    subject
}

pub(crate) fn llvm(major: u32, location: usize) -> Subject {
    let origin = Origin::Llvm { version: format!("{major}.1.0") };
    let mut subject = Subject::new(format!("llvm-{major}"), origin);
    subject.measurements.push(measurement("system", 88, location));
    subject.measurements[0].timings.push(timing("load", 40e6));
    subject.predicted_jemalloc_bytes = Some(measurement("jemalloc", 88, location).live_bytes);
    subject
}

/// A finished run of one module, on a day of January.
pub(crate) fn run(commit: &str, day: u32, subjects: Vec<Subject>) -> Results {
    let mut method = Method::default();
    method.commit = commit.into();
    method.date = format!("2026-01-{day:02}T00:00:00Z");
    method.machine = "a machine".into();
    method.profile = "release".into();
    method.compiler = "rustc 1".into();
    method.target = "x86_64".into();
    method.allocators.push(Allocator::new("system", "glibc", &round_glibc));
    method.allocators.push(Allocator::new("jemalloc", "5", &round_jemalloc));
    let mut module = Module::new("demo");
    module.input_format = "bitcode".into();
    module.file_digest = "f00d".into();
    module.subjects = subjects;
    let mut results = Results::new(method);
    results.modules.push(module);
    results.finished = true;
    for entries in [1000, 1_000_000] {
        let mut point = SweepPoint::new("folding", entries);
        point.operations = 10;
        point.samples_ns = vec![100.0, 120.0];
        results.sweep.push(point);
    }
    results
}

/// glibc holds these calls in 56, 40 and 88 bytes; jemalloc in 48, 48 and 96.
pub(crate) fn typical() -> Results {
    let variants = [variant("dyn-folding", 48, 20.2), variant("tagged-folding", 40, 20.0)];
    run("aaaa", 1, variants.into_iter().chain([llvm(22, 24)]).collect())
}

pub(crate) fn report(runs: &[Results]) -> Report {
    Report::new(runs, &ReportOptions::default()).unwrap()
}

/// The terminal's text, with single spaces between its columns.
pub(crate) fn text(runs: &[Results]) -> String {
    squeezed(&report(runs).terminal(Terminal::default()))
}

pub(crate) fn diff(old: &Results, new: &Results, options: &DiffOptions) -> String {
    squeezed(&Diff::new(old, new, options).unwrap().terminal(Terminal::default()))
}

fn squeezed(text: &str) -> String {
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}

#[track_caller]
pub(crate) fn assert_has(text: &str, expected: &str) {
    assert!(text.contains(expected), "`{expected}` is not in:\n{text}");
}

#[track_caller]
pub(crate) fn assert_lacks(text: &str, unwanted: &str) {
    assert!(!text.contains(unwanted), "`{unwanted}` is in:\n{text}");
}
