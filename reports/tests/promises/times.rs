//! Paired times: one verdict for a pair, wherever it is shown.

use irweigh_reports::Results;
use irweigh_results::Control;
use irweigh_results::diff::Selection;
use irweigh_subject::{Cache, Events, Timing};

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
fn the_single_run_of_compacting_does_not_make_its_subject_unpaired() {
    let mut results = paired_run(1e6);
    let compact = irweigh_subject::Timing::new("compact", 1000, vec![5e6]);
    results.modules[0].subjects[0].measurements[0].timings.insert(0, compact);
    assert_lacks(&text(&[results]), "unpaired");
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
    assert_has(&text(&[results]), "The times of dyn-folding are unpaired");
}

/// The vtable costs 10% in hot `successors`, and nothing in cold.
fn hot_and_cold_run() -> Results {
    let mut results = paired_run(1e6);
    let module = &mut results.modules[0];
    module.control = None;
    for (subject, (hot_ns, seed)) in module.subjects.iter_mut().zip([(1e4, 1), (1.1e4, 3)]) {
        let timed = [(Cache::Hot, hot_ns, seed), (Cache::Cold, 5e4, seed + 1)];
        subject.measurements[0].timings = Vec::from(timed.map(|(cache, ns, seed)| {
            let mut timing = paired("successors", ns, seed);
            timing.cache = Some(cache);
            timing
        }));
    }
    module.set_ratios(None, irweigh_reports::phrase);
    results
}

#[test]
fn the_report_opens_with_the_answers_hot_and_cold() {
    let results = [hot_and_cold_run()];
    let text = text(&results);
    assert!(text.starts_with("Trait objects against tags and enums"), "{text}");
    assert_has(&text, "10.1% more time for a hot dispatch (16.2 ns against 14.7 ns).");
    for row in
        ["bytes per value 48.0 64.0 1.33×", "allocations 4,000 4,000 1.00×", "=73.3 ns 1.00× ±0."]
    {
        assert_has(&text, row);
    }
    for file in ["index.html", "report.md"] {
        let written = file_of(&results, file);
        assert!(written.find("Trait objects").unwrap() < written.find("Other findings").unwrap());
    }
    for file in ["times.csv", "ratios.csv"] {
        let written = file_of(&results, file);
        assert!(
            [",cache\n", ",hot\n", ",cold\n"].iter().all(|end| written.contains(end)),
            "{file}"
        );
    }
}

#[test]
fn a_time_by_one_method_is_never_set_against_one_by_another() {
    let new = hot_and_cold_run();
    let mut old = new.clone();
    for subject in &mut old.modules[0].subjects {
        subject.measurements[0].timings = vec![paired("successors", 1e6, 9)];
    }
    let across_runs = diff(&old, &new, &Selection::default());
    assert_has(&across_runs, "Only one side timed successors hot and cold");
    assert_lacks(&across_runs, "Times:");

    let mut mixed = new.modules[0].clone();
    mixed.subjects[0] = old.modules[0].subjects[0].clone();
    mixed.set_ratios(None, irweigh_reports::phrase);
    assert_eq!(mixed.ratios, []);
}

#[test]
fn a_table_that_is_behind_in_every_sample_does_not_share_the_lead() {
    let mut subjects = vec![variant("tagged-folding", 40, 20.0), variant("tagged-btree", 40, 20.0)];
    let samples = [[1e4, 1.1e4, 1.9e4, 1e4], [2e4, 9e4, 2.1e4, 3e4]];
    for (subject, samples) in subjects.iter_mut().zip(samples) {
        subject.measurements[0].timings.push(Timing::new("lookup-types-hits", 9, samples.into()));
    }
    assert_has(&text(&[run("aaaa", 1, subjects)]), "folding is probably fastest for types (hits)");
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
