//! Paired times: one verdict for a pair, wherever it is shown.

use irweigh_reports::Results;
use irweigh_results::Control;
use irweigh_results::diff::Selection;
use irweigh_subject::{Events, Timing};

use crate::synthetic::*;

/// Twelve generations on a machine whose speed doubles, each with a little noise of its own.
fn paired(workload: &str, ns: f64, seed: u64) -> Timing {
    let mut random = fastrand::Rng::with_seed(seed);
    let sample =
        |generation| ns * (1.0 + f64::from(generation) / 12.0) * (1.0 + random.f64() / 100.0);
    let mut timing = Timing::new(workload, 1000, (0..12).map(sample).collect());
    timing.series = Some(7);
    timing.paired = true;
    timing
}

/// The vtable costs 5% in `walk`, and nothing in `load`.
fn paired_run(control_walk_ns: f64) -> Results {
    let mut subjects = vec![variant("tagged-folding", 40, 0.0), variant("dyn-folding", 48, 0.0)];
    subjects[0].measurements[0].timings = vec![paired("load", 2e7, 1), paired("walk", 1e6, 2)];
    subjects[1].measurements[0].timings = vec![paired("load", 2e7, 3), paired("walk", 1.05e6, 4)];
    let mut control = Control::new("tagged-folding");
    control.timings = vec![paired("load", 2e7, 5), paired("walk", control_walk_ns, 6)];
    let mut results = run("aaaa", 1, subjects);
    results.modules[0].control = Some(control);
    results.modules[0].set_ratios(None, irweigh_reports::phrase);
    results
}

#[test]
fn the_file_the_terminal_the_page_and_the_diff_give_one_verdict() {
    let results = paired_run(1e6);
    let [load, walk] = &results.modules[0].ratios[..] else { panic!("not two ratios") };
    assert_eq!((&*walk.subject, &*walk.against), ("dyn-folding", "tagged-folding"));
    assert!(walk.clear && walk.paired && walk.low < Some(1.05) && Some(1.05) < walk.high);
    assert!(!load.clear && load.verdict == "the same within ±1%", "{load:?}");
    assert_has(&walk.verdict, "% slower (");

    let options = Selection {
        subjects: Some(["tagged-folding".into(), "dyn-folding".into()]),
        allocator: None,
    };
    let diff = irweigh_reports::Diff::new(&results, &results, &options, false).unwrap();
    let report = report(std::slice::from_ref(&results));
    for shown in
        [text(std::slice::from_ref(&results)), report.html(), diff.terminal(Default::default())]
    {
        assert_has(&shown, &walk.verdict);
    }
}

#[test]
fn the_control_gives_the_resolution_and_a_warning_if_it_differs() {
    let sound = text(&[paired_run(1e6)]);
    assert_has(&sound, "This run resolves ±0.");
    assert_lacks(&sound, "warning");
    assert_has(&text(&[paired_run(1.1e6)]), "the control differs from its own subject in walk");
}

#[test]
fn an_unpaired_subject_is_marked_and_needs_a_large_difference() {
    let mut results = paired_run(1e6);
    let module = &mut results.modules[0];
    module.subjects[1].measurements[0].timings.iter_mut().for_each(|timing| timing.paired = false);
    module.set_ratios(None, irweigh_reports::phrase);
    assert!(module.ratios.iter().all(|ratio| !ratio.paired && !ratio.clear));
    assert_has(&text(&[results]), "cold and unpaired for dyn-folding");
}

#[test]
fn a_module_is_placed_inside_or_outside_the_cache() {
    let mut results = paired_run(1e6);
    results.method.cache_bytes = Some(200_000);
    assert_has(&text(&[results]), "fits the last-level cache of 200 kB in tagged-folding only.");
}

#[test]
fn counts_stand_beside_the_times_for_one_operation() {
    let mut results = paired_run(1e6);
    let events = Events { instructions: 43_000, branches: 7500, ..Events::default() };
    results.modules[0].subjects[1].measurements[0].timings[1].events = Some(events);
    assert_has(&text(&[results]), "µs 43.0 7.50 0.00");
}

#[test]
fn the_heap_is_also_given_without_llvms_use_maps() {
    let mut results = typical();
    let llvm = &mut results.modules[0].subjects[2].measurements[0];
    llvm.ledger.iter_mut().find(|row| row.name == "Location").unwrap().name =
        "metadata use maps".into();
    assert_has(&text(&[results]), "do not keep, tagged-folding has 0.61× its heap.");
}
