use irweigh_reports::{Report, Terminal};
use irweigh_results::{Module, Origin};

use crate::synthetic::*;

#[test]
fn the_vtable_is_priced_as_requested_and_under_each_allocator() {
    // 3,000 calls fall by 16 bytes each, out of 3,000 * 64 + 1,000 * 32.
    assert_has(
        &text(&[typical()]),
        "saves 8 bytes per value. After rounding that is 16 under the system allocator (21.4% of the \
         heap) and 0 under jemalloc (0% of the heap).",
    );
}

#[test]
fn shares_of_llvm_use_the_system_allocator_and_its_jemalloc_heap_is_called_predicted() {
    let text = text(&[typical()]);
    assert_has(&text, "tagged-folding is the smallest, with 0.55× the heap of llvm-22.");
    assert_has(&text, "320 kB predicted 320 kB");
}

#[test]
fn modules_are_summed_up_by_their_geometric_mean() {
    let mut results = typical();
    let mut second = results.modules[0].clone();
    second.name = "second".into();
    second.subjects[2].measurements[0].live_bytes *= 5;
    results.modules.push(second);
    assert_has(
        &text(&[results]),
        "0.25× the heap of llvm-22 (geometric mean of 2 modules, 0.11× to 0.55×)",
    );
}

#[test]
fn overlapping_times_have_no_winner() {
    let text = text(&[typical()]);
    assert_has(
        &text,
        "tagged-folding has the lowest load time, but no clear lead over dyn-folding.",
    );
    assert_has(
        &text,
        "In load, a difference in time between dyn-folding (trait objects) and tagged-folding is not \
         resolved (±11%).",
    );
    assert_has(&text, "≈20.2 ms");
    assert_lacks(&text, "loads fastest");
}

#[test]
fn each_class_of_key_has_its_own_winner() {
    let mut subjects = vec![variant("tagged-folding", 40, 20.0), variant("tagged-dense", 40, 20.0)];
    for (class, times) in [
        ("types-hits", [1e4, 2e4]),
        ("integers-hits", [2e4, 1e4]),
        ("metadata-misses", [1e4, 1.01e4]),
    ] {
        for (subject, ns) in subjects.iter_mut().zip(times) {
            subject.measurements[0].timings.push(timing(&format!("lookup-{class}"), ns));
        }
    }
    assert_has(
        &text(&[run("aaaa", 1, subjects)]),
        "folding is fastest for types (hits); dense is fastest for integers (hits); there is no \
         clear winner for metadata (misses).",
    );
}

#[test]
fn the_heap_after_churn_is_reported() {
    let mut results = typical();
    let mut churn = timing("churn", 1e6);
    churn.live_bytes_after = Some(193_600);
    results.modules[0].subjects[1].measurements[0].timings.push(churn);
    assert_has(&text(&[results]), "change the heap by +10.0% (tagged-folding)");
}

#[test]
fn a_baseline_can_be_chosen_and_an_unknown_one_lists_the_known() {
    let report = Report::new(vec![typical()], Some("dyn-folding")).unwrap();
    assert_has(&report.terminal(Terminal::default()), "0.79× the heap of dyn-folding");
    assert_has(&report.html(), "Against LLVM");

    let error = Report::new(vec![typical()], Some("dyn")).unwrap_err().to_string();
    assert_has(&error, "no subject named `dyn`; they have: dyn-folding, tagged-folding, llvm-22");
}

#[test]
fn whatever_could_mislead_is_warned_of() {
    assert_lacks(&text(&[typical()]), "warning");
    let spoilers: [(Spoiler, &str); 5] = [
        (|results| results.finished = false, "did not finish"),
        (|results| results.method.profile = "dev".into(), "not a release build"),
        (
            |results| results.modules[0].subjects[2].failure = Some("it hung".into()),
            "llvm-22 failed on demo: it hung",
        ),
        (
            |results| results.modules[0].subjects[0].dhat.as_mut().unwrap().live_bytes += 1,
            "dhat and the counting allocator disagree",
        ),
        (
            |results| results.modules[0].subjects[2].measurements[0].instructions = 7,
            "llvm-22 holds 7",
        ),
    ];
    for (spoil, warning) in spoilers {
        let mut results = typical();
        spoil(&mut results);
        assert_has(&text(&[results.clone()]), warning);
        assert_has(&report(&[results]).html(), warning);
    }
}

#[test]
fn an_outside_subject_with_its_own_allocator_joins_the_tables_with_a_warning() {
    let mut results = typical();
    let outside = &mut results.modules[0].subjects[2];
    outside.name = "mine".into();
    outside.origin = Origin::Outside;
    outside.measurements[0].allocator = "mimalloc".into();
    let text = text(&[results]);
    assert_has(&text, "mine 96.0 106.7 288 kB 320 kB");
    assert_has(&text, "warning: The figures of mine are under mimalloc");
}

#[test]
fn times_under_jemalloc_are_shown_but_never_set_against_llvm() {
    let mut results = typical();
    for variant in &mut results.modules[0].subjects[..2] {
        variant.measurements[1].timings = std::mem::take(&mut variant.measurements[0].timings);
    }
    let text = text(&[results.clone()]);
    assert_has(&text, "*20.0 ms");
    assert_has(&text, "llvm-22 runs under the system allocator only");
    assert_lacks(&text, "the time of llvm-22");
    assert_has(
        &report(&[results]).html(),
        "Relative to llvm-22, with both sides on the system allocator",
    );
}

#[test]
fn a_single_run_makes_no_finding_about_time() {
    let mut results = typical();
    for subject in &mut results.modules[0].subjects {
        subject.measurements[0].timings[0].samples_ns.truncate(1);
    }
    let text = text(&[results]);
    assert_has(&text, "Each time comes from 1 run.");
    assert_lacks(&text, "load time");
}

#[test]
fn a_busy_machine_is_warned_of() {
    let mut results = typical();
    for subject in &mut results.modules[0].subjects {
        subject.measurements[0].timings[0].samples_ns[4] *= 2.0;
    }
    assert_has(&text(&[results]), "Times are noisy: half of them spread by 108% or more.");
}

#[test]
fn a_run_in_which_everything_failed_still_has_a_report() {
    let mut results = run("aaaa", 1, Vec::new());
    results.modules[0] = Module::new("broken");
    results.modules[0].failure = Some("broken.ll:1:1: expected a type\n1 | ?".into());
    let report = report(&[results]);
    for output in [report.html(), report.markdown(), report.terminal(Terminal::default())] {
        assert_has(&output, "broken failed: broken.ll:1:1: expected a type");
    }
}

#[test]
fn the_diagram_shows_fields_padding_and_size_classes() {
    let html = report(&[typical()]).html();
    assert_has(
        &html,
        "48 bytes, 7 of them padding. That is rounded to 56 (system) and 48 (jemalloc).",
    );
    assert_has(&html, ">payload</text>");
    assert_has(&html, ">rounding: system</text>");
}

#[test]
fn a_diagram_rounds_a_node_with_the_operands_in_its_block() {
    let mut results = typical();
    for (subject, size) in results.modules[0].subjects.iter_mut().zip([48, 40]) {
        for measurement in &mut subject.measurements {
            let calls = measurement.ledger.iter_mut().find(|row| row.name == "Call").unwrap();
            calls.blocks.clear();
            calls.add_blocks(size + 24, 2000, 1);
            calls.add_blocks(size + 48, 1000, 2);
        }
    }
    let html = report(&[results]).html();
    assert_has(&html, ">1 operand</text>");
    // glibc spends 80 and 112 bytes on the one's blocks, and 80 and 96 on the other's.
    assert_has(&html, "Most often it is 72 with 1 operand. That is rounded to 72 (system) and 80");
    assert_has(&html, "a node costs 90.7 bytes under the system allocator and 85.3 bytes under");
    assert_has(&html, "a node costs 85.3 bytes under the system allocator and 74.7 bytes under");
}

#[test]
fn a_class_of_llvm_is_drawn_beside_the_kind_that_answers_to_it() {
    let mut results = typical();
    for subject in &mut results.modules[0].subjects {
        let name = if subject.is_llvm() { "CallInst" } else { "call" };
        for measurement in &mut subject.measurements {
            measurement.ledger.iter_mut().find(|row| row.name == "Call").unwrap().name =
                name.into();
            std::sync::Arc::make_mut(&mut measurement.kinds[0]).name = name.into();
        }
    }
    let html = report(&[results]).html();
    let call = html.split("<h3").find(|part| part.starts_with(r#" id="call">"#)).unwrap();
    assert_has(call, "call is 48 bytes");
    assert_has(call, "CallInst is 88 bytes");
}

#[test]
fn sizes_that_no_allocator_rounded_are_not_called_rounded() {
    let mut results = typical();
    results.modules[0].subjects =
        vec![variant("dyn-folding", 48, 20.0), variant("tagged-folding", 40, 20.0)];
    for subject in &mut results.modules[0].subjects {
        subject.measurements.truncate(1);
        let system = &mut subject.measurements[0];
        system.live_bytes = system.requested_bytes;
        system.allocator_model = irweigh_subject::AllocatorModel::Unrounded;
    }
    let [rounded, unrounded] = [typical(), results].map(|run| report(&[run]).html());
    for claim in
        ["with its rounding and headers", "After rounding", "live, rounded", "rounded, system"]
    {
        assert!(rounded.contains(claim) && !unrounded.contains(claim), "{claim}");
    }
    assert!(unrounded.contains("did not say how it rounds"));
}
