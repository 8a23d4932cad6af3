//! What people who change LLVM look at: pipelines, distributions, and operands beside a class.

use irweigh_reports::Results;
use irweigh_results::diff::Selection;
use irweigh_results::{CurvePoint, PassHeap, Pipeline, SubjectResult};
use irweigh_subject::Distribution;

use crate::synthetic::*;

/// An LLVM whose heap is highest in `pass`, with locations of this size afterwards.
pub(crate) fn after_passes(major: u32, location: usize, pass: &str, peak: u64) -> SubjectResult {
    let mut after = llvm(major, location).measurements.remove(0);
    after.timings.clear();
    after.peak_bytes = peak;
    let mut pipeline =
        Pipeline { text: "default<O2>".into(), has_target: true, after, ..Pipeline::default() };
    let moments = [("(load)", 300_000), (pass, peak), ("DSEPass", 400_000)];
    for ((name, bytes), number) in moments.into_iter().zip(1..) {
        pipeline.curve.push(CurvePoint { allocations: 1000 * number, bytes, pass: name.into() });
        pipeline.passes.push(PassHeap {
            name: name.into(),
            peak_bytes: bytes,
            ..PassHeap::default()
        });
    }
    let mut subject = llvm(major, 16);
    subject.pipeline = Some(pipeline);
    let lengths = [vec![0; 10], vec![1; 79], vec![5; 10], vec![900]].concat();
    subject.measurements[0].distributions.push(Distribution::new("uses per value", lengths));
    subject
}

fn alone(subject: SubjectResult) -> Results {
    run("aaaa", 1, vec![subject])
}

fn changes(old: SubjectResult, new: SubjectResult) -> String {
    diff(&alone(old), &alone(new), &Selection::default())
}

fn csv(results: Results, name: &str) -> String {
    file_of(&[results], name)
}

#[test]
fn the_peak_is_shown_with_the_pass_that_was_running() {
    let results = [alone(after_passes(22, 32, "GVNPass", 900_000))];
    assert_has(&text(&results), "llvm-22 default<O2> 320 kB 900 kB GVNPass 336 kB");
    assert_has(&report(&results).html(), ">900 kB in GVNPass<");
    let [results] = results;
    assert_has(&csv(results, "heap-curve.csv"), ",default<O2>,GVNPass,2000,900000\n");
}

#[test]
fn a_pipeline_adds_no_row_to_the_files_about_the_load() {
    for name in ["results.csv", "ledger.csv"] {
        let with_passes = csv(alone(after_passes(22, 32, "GVNPass", 900_000)), name);
        assert_eq!(with_passes, csv(alone(llvm(22, 16)), name));
    }
}

#[test]
fn a_diff_has_the_peaks_and_the_ledgers_after_the_passes() {
    let text = changes(
        after_passes(19, 16, "SROAPass", 800_000),
        after_passes(22, 32, "GVNPass", 900_000),
    );
    assert_has(&text, "llvm-19 → llvm-22 on demo after default<O2>");
    assert_has(&text, "from 800 kB in SROAPass to 900 kB in GVNPass (+100 kB)");
    assert_has(&text, "Location +16.0 kB 16 → 32 1,000");
    assert_lacks(&text, "warning");
}

#[test]
fn different_pipelines_are_not_compared() {
    let old = || after_passes(22, 16, "GVNPass", 800_000);
    let mut new = after_passes(22, 32, "GVNPass", 900_000);
    new.pipeline.as_mut().unwrap().text = "gvn".into();
    let text = changes(old(), new);
    assert_has(&text, "different passes (default<O2> → gvn)");
    assert_lacks(&text, "900 kB");
    assert_has(
        &changes(old(), llvm(22, 16)),
        "Only one side has figures for demo after default<O2>",
    );
}

#[test]
fn a_distribution_says_what_each_inline_capacity_would_hold() {
    let results = alone(after_passes(22, 16, "GVNPass", 900_000));
    let html = report(std::slice::from_ref(&results)).html();
    for label in ["79.0% (89.0% fit)", "5-6", "10.0% (99.0% fit)", "65-900", "1.0% (100.0% fit)"] {
        assert_has(&html, &format!(">{label}<"));
    }
    assert_has(&csv(results, "distributions.csv"), ",llvm-22,system,,uses per value,5,10\n");
}

#[test]
fn a_class_that_shrank_by_sizeof_and_grew_on_the_heap_is_explained_by_its_operands() {
    let with_operands = |size: u64, operands: u64| {
        let mut subject = llvm(22, (size + 8 * operands) as usize);
        let measurement = &mut subject.measurements[0];
        let kind = std::sync::Arc::make_mut(&mut measurement.kinds[1]);
        kind.size = size;
        kind.fields.clear();
        measurement.ledger[1].operands = Some(operands * LOCATIONS as u64);
        subject
    };
    assert_has(
        &changes(with_operands(48, 6), with_operands(40, 8)),
        "Location is 8 B smaller by sizeof, but 8 B larger a node on the heap: its operands, which \
         lie in its block, went from 6 to 8.",
    );
    assert_lacks(&changes(with_operands(48, 6), with_operands(40, 6)), "by sizeof");
}
