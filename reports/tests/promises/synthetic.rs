//! Made-up results, small enough to check by hand.

use irweigh_reports::{Diff, Report, Results, Terminal};
use irweigh_results::diff::Selection;
use irweigh_results::{
    AllocationSite, AllocatorRecord, Dhat, Method, Module, Origin, SubjectResult, SweepPoint,
};
use irweigh_subject::{AllocatorModel, Counts, Group, KindLayout, Ledger, Measurement, Timing};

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
    let model =
        if allocator == "system" { AllocatorModel::Glibc } else { AllocatorModel::Jemalloc };
    let mut measurement = Measurement::new("any", allocator, model);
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
        measurement.kinds.push(kind.into());
    }
    let rows = ledger.finish(|size| model.footprint(size));
    let live_bytes = rows.iter().map(|row| row.bytes).sum();
    let requested_bytes = rows.iter().map(|row| row.requested_bytes).sum();
    let counts = Counts {
        requested_bytes,
        live_bytes,
        peak_requested_bytes: requested_bytes,
        peak_bytes: live_bytes,
        live_blocks: (CALLS + LOCATIONS) as u64,
        allocations: (CALLS + LOCATIONS) as u64,
    };
    measurement.set_heap(counts, rows);
    measurement.instructions = CALLS as u64;
    measurement.values = CALLS as u64;
    measurement
}

pub(crate) fn variant(name: &str, call: usize, load_ms: f64) -> SubjectResult {
    let (layout, table) = name.split_once('-').unwrap();
    let origin = Origin::Variant { layout: layout.into(), table: table.into() };
    let mut subject = SubjectResult::new(name, origin);
    subject.measurements = ["system", "jemalloc"].map(|name| measurement(name, call, 16)).into();
    subject.measurements[0].timings.push(timing("load", load_ms * 1e6));
    let live_bytes = subject.measurements[0].requested_bytes;
    let live_blocks = (CALLS + LOCATIONS) as u64;
    let call_sites = vec![AllocationSite::new("allocate", live_blocks, live_bytes)];
    subject.dhat = Some(Dhat { live_bytes, live_blocks, call_sites, ..Dhat::default() });
    subject
}

pub(crate) fn llvm(major: u32, location: usize) -> SubjectResult {
    let origin = Origin::Llvm { version: format!("{major}.1.0") };
    let mut subject = SubjectResult::new(format!("llvm-{major}"), origin);
    subject.measurements.push(measurement("system", 88, location));
    subject.measurements[0].timings.push(timing("load", 40e6));
    subject.predicted_jemalloc_bytes = Some(measurement("jemalloc", 88, location).live_bytes);
    subject
}

/// A finished run of one module, on a day of January.
pub(crate) fn run(commit: &str, day: u32, subjects: Vec<SubjectResult>) -> Results {
    let allocator = |name, version, model: AllocatorModel| {
        AllocatorRecord::new(name, version, &|size| model.footprint(size) - model.header_bytes())
    };
    let method = Method {
        commit: commit.into(),
        date: format!("2026-01-{day:02}T00:00:00Z"),
        machine: "a machine".into(),
        profile: "release".into(),
        compiler: "rustc 1".into(),
        target: "x86_64".into(),
        allocators: vec![
            allocator("system", "glibc", AllocatorModel::Glibc),
            allocator("jemalloc", "5", AllocatorModel::Jemalloc),
        ],
        ..Method::default()
    };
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

/// glibc holds these calls in 64, 48 and 96 bytes; jemalloc in 48, 48 and 96.
pub(crate) fn typical() -> Results {
    let variants = [variant("dyn-folding", 48, 20.2), variant("tagged-folding", 40, 20.0)];
    run("aaaa", 1, variants.into_iter().chain([llvm(22, 24)]).collect())
}

pub(crate) fn report(runs: &[Results]) -> Report {
    Report::new(runs.to_vec(), None).unwrap()
}

/// One of the files that a report is written as.
pub(crate) fn file_of(runs: &[Results], name: &str) -> String {
    report(runs).files().into_iter().find(|file| file.0 == name).unwrap().1
}

/// The terminal's text with every table, and with single spaces between their columns.
pub(crate) fn text(runs: &[Results]) -> String {
    squeezed(&report(runs).terminal_in_detail(Terminal::default()))
}

pub(crate) fn diff(old: &Results, new: &Results, options: &Selection) -> String {
    squeezed(&Diff::new(old, new, options, false).unwrap().terminal(Terminal::default()))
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
