use irweigh_reports::Diff;
use irweigh_results::diff::Selection;

use crate::synthetic::*;

fn between(old: &str, new: &str) -> Selection {
    Selection { subjects: Some([old.into(), new.into()]), allocator: None }
}

#[test]
fn a_grown_kind_is_named_with_its_field_and_its_cost_under_each_allocator() {
    let old = run("aaaa", 1, vec![variant("tagged-folding", 40, 20.0)]);
    let new = run("bbbb", 2, vec![variant("tagged-folding", 48, 30.0)]);
    let text = diff(&old, &new, &Selection::default());
    assert_has(&text, "Call +48.0 kB 40 → 48 3,000 +24.0 kB 0 B\n");
    assert_has(&text, "Call resized payload (32 → 40 B).");
    assert_has(&text, "load 20.0 ms 30.0 ms");
    assert_lacks(&text, "Location");
    assert_lacks(&text, "warning");
}

#[test]
fn a_class_that_grew_is_named_even_when_rounding_hides_it() {
    let results = run("aaaa", 1, vec![llvm(19, 16), llvm(22, 24)]);
    let text = diff(&results, &results, &between("llvm-19", "llvm-22"));
    assert_has(&text, "Location 0 B 16 → 24 1,000 +8.00 kB +16.0 kB\n");
    assert_has(&text, "predicted");
}

#[test]
fn one_file_on_both_sides_has_its_failures_told_once() {
    let mut results = typical();
    results.modules[0].subjects[2].failure = Some("it hung".into());
    let text = diff(&results, &results, &between("dyn-folding", "tagged-folding"));
    assert_eq!(text.matches("it hung").count(), 1, "{text}");
}

#[test]
fn runs_with_one_llvm_each_are_paired_without_being_asked() {
    let old = run("aaaa", 1, vec![llvm(19, 16)]);
    let new = run("aaaa", 2, vec![llvm(22, 24)]);
    assert_has(&diff(&old, &new, &Selection::default()), "llvm-19 → llvm-22 on demo");
}

#[test]
fn what_no_row_explains_is_shown_so_that_the_rows_add_up() {
    let old = run("aaaa", 1, vec![llvm(22, 24)]);
    let mut new = run("aaaa", 2, vec![llvm(22, 32)]);
    new.modules[0].subjects[0].measurements[0].live_bytes += 500;
    let text = diff(&old, &new, &Selection::default());
    assert_has(&text, "unattributed +500 B 0 B 0 B\ntotal +16.5 kB +8.00 kB 0 B\n");
}

#[test]
fn equal_results_show_no_change() {
    let text = diff(&typical(), &typical(), &Selection::default());
    assert_has(&text, "No size or allocation count changed in 3 comparisons on demo");
    assert_has(&text, "Times: 3 not resolved (±11%). The two sides were not timed in turns");
}

#[test]
fn results_that_cannot_be_compared_say_why() {
    let spoilers: [(Spoiler, &str); 7] = [
        (|new| new.modules[0].file_digest = "beef".into(), "not the same input file"),
        (|new| new.modules[0].input_format = "text".into(), "from bitcode, then from text"),
        (|new| new.method.target = "wasm32".into(), "The target differs (x86_64 → wasm32)"),
        (|new| new.method.compiler = "rustc 2".into(), "The compiler differs"),
        (|new| new.method.allocators[0].version = "musl".into(), "The allocator differs"),
        (|new| new.finished = false, "the new run did not finish"),
        (|new| drop(new.modules[0].subjects.pop()), "Only the old side has figures for llvm-22"),
    ];
    for (spoil, warning) in spoilers {
        let mut new = typical();
        spoil(&mut new);
        assert_has(&diff(&typical(), &new, &Selection::default()), warning);
    }
}

#[test]
fn times_from_different_machines_are_left_out() {
    let old = run("aaaa", 1, vec![variant("tagged-folding", 40, 20.0)]);
    let mut new = run("aaaa", 2, vec![variant("tagged-folding", 40, 90.0)]);
    new.method.machine = "another".into();
    let text = diff(&old, &new, &Selection::default());
    assert_has(&text, "The machine differs");
    assert_lacks(&text, "90.0 ms");
}

#[test]
fn an_unknown_subject_or_nothing_in_common_is_an_error() {
    let error =
        |new, options| Diff::new(&typical(), &new, &options, false).unwrap_err().to_string();
    assert_has(&error(typical(), between("llvm-19", "llvm-22")), "no subject named `llvm-19`");
    let other = run("aaaa", 1, vec![variant("enum-btree", 40, 20.0)]);
    assert_has(&error(other, Selection::default()), "nothing in common to compare. Only the old");
}

#[test]
fn what_glibc_spends_by_chance_on_the_same_requests_is_no_change() {
    let after = |change: fn(&mut irweigh_subject::Measurement)| {
        let mut new = typical();
        change(&mut new.modules[0].subjects[0].measurements[0]);
        diff(&typical(), &new, &Selection::default())
    };
    assert_has(&after(|it| it.live_bytes += 96), "No size or allocation count changed");
    assert_has(&after(|it| it.live_bytes += 9600), "changed in 1 of 3");
    assert_has(&after(|it| it.requested_bytes += 1), "changed in 1 of 3");
    assert_has(&after(|it| it.peak_requested_bytes = Some(1)), "changed in 1 of 3");
}

#[test]
fn a_converted_peak_is_compared_as_requested() {
    let mut old = typical();
    let converted = &mut old.modules[0].subjects[0].measurements[0];
    converted.converted = true;
    converted.peak_bytes /= 2;
    assert_has(&diff(&old, &typical(), &Selection::default()), "No size or allocation count");
}

#[test]
fn a_renamed_kind_keeps_its_row() {
    let mut new = run("bbbb", 2, vec![variant("dyn-folding", 48, 20.0)]);
    for measurement in &mut new.modules[0].subjects[0].measurements {
        std::sync::Arc::make_mut(&mut measurement.kinds[0]).name = "Invoke".into();
        measurement.ledger[0].name = "Invoke".into();
        measurement.ledger[0].requested_bytes += 100;
    }
    assert_has(
        &diff(&typical(), &new, &Selection::default()),
        "Invoke (was Call) 0 B 48 3,000 +100 B",
    );
}
