//! `guard` on the census of a program.

use crate::census_program::folder;
use crate::{Folder, assert_has, assert_has_all};

const BASELINE: &str = "irweigh-baseline.toml";

fn configure(folder: &Folder, command: &str) {
    let census = format!("[census.mine]\ncommand = {command:?}");
    folder.write("irweigh.toml", &format!("version = 1\nfail_on_improvement = true\n{census}"));
}

fn blessed(command: &str) -> Folder {
    let folder = folder();
    folder.write("input.txt", "ten bytes.");
    configure(&folder, command);
    folder.run("guard --bless", 0);
    folder
}

#[track_caller]
fn guard(folder: &Folder, command: &str, status: i32) -> String {
    configure(folder, command);
    folder.run("guard", status).out
}

#[test]
fn the_guard_names_the_field_and_the_variant_that_grew() {
    let folder = blessed("./before");
    guard(&folder, "./before", 0);
    let causes = ["new field 'file'", "'Call.0' grew from 16 to 24", "ir::Func.body +800 B"];
    assert_has_all(&guard(&folder, "./after", 1), &causes);

    // The same from stored results.
    std::fs::remove_file(folder.path("irweigh.toml")).unwrap();
    for (program, line, status) in [("before", "--bless", 0), ("after", "", 1)] {
        folder.run(&format!("census -- env ./{program}"), 0);
        let printed =
            folder.run(&format!("guard irweigh-report --baseline stored.toml {line}"), status);
        assert_has_all(&printed.out, if status == 0 { &[] } else { &causes });
    }
}

#[test]
fn a_leak_and_a_peak_fail_although_the_root_is_the_same() {
    let folder = blessed("./before");
    assert_has(
        &guard(&folder, "./before leak", 1),
        "worse: mine: on parsed, the whole program's heap",
    );
    assert_has(
        &guard(&folder, "./before early-peak", 1),
        "worse: mine: on parsed, the whole program's peak",
    );
    assert_has(
        &guard(&folder, "./before late-peak", 1),
        "on <b>phase</b>, the whole program's peak",
    );
}

#[test]
fn longer_arguments_pass_without_a_finding() {
    let folder = blessed("./before");
    let printed = guard(&folder, &format!("./before {}", "long/".repeat(700)), 0);
    assert!(printed.starts_with("The guard passed.\n"), "{printed}");
}

#[test]
fn new_names_another_order_and_a_free_variant_are_notes() {
    let printed = guard(&blessed("./before"), "./renamed", 0);
    assert_has_all(&printed, &["note: mine: the kind ir::Op: the same size", "The guard passed."]);
    assert!(!printed.contains("better"), "{printed}");
}

#[test]
fn a_changed_input_is_neither_worse_nor_better() {
    let folder = blessed("./before input.txt");
    for text in ["less", "more than ten bytes"] {
        folder.write("input.txt", text);
        let printed = guard(&folder, "./before input.txt", 1);
        assert_has_all(&printed, &["unmatched: mine: the input has changed", "(input.txt)"]);
        assert!(!printed.contains("worse") && !printed.contains("better"), "{printed}");
    }
    folder.write("input.txt", "TEN BYTES.");
    assert_has(&guard(&folder, "./before input.txt", 0), "note: mine: the input has changed");
    // A type's size does not depend on the input.
    assert_has(&guard(&folder, "./after input.txt", 1), "worse: mine: the kind ir::Op");
}

#[test]
fn neither_the_program_nor_what_it_writes_is_an_input() {
    let command = "sh -c './program input.txt >output.txt'";
    let folder = folder();
    folder.write("input.txt", "");
    std::fs::copy(folder.path("before"), folder.path("program")).unwrap();
    configure(&folder, command);
    folder.run("guard --bless", 0);
    std::fs::copy(folder.path("after"), folder.path("program")).unwrap();
    let printed = guard(&folder, command, 1);
    assert!(!printed.contains("input has changed"), "{printed}");
}

#[test]
fn blessing_and_checking_repeat_the_warning_of_the_census() {
    let folder = folder();
    configure(&folder, "./before raw");
    for line in ["guard --bless", "guard"] {
        assert_has(&folder.run(line, 0).out, "73.8% of parsed");
    }
}

#[test]
fn a_baseline_without_the_programs_figures_still_guards_and_asks_to_be_blessed() {
    let folder = folder();
    folder.write(BASELINE, include_str!("../fixtures/baseline-v1-census.toml"));
    let printed = guard(&folder, "./before", 0);
    assert_has_all(
        &printed,
        &["the baseline lacks the whole program's peak", "irweigh guard --bless"],
    );
    assert_has(&guard(&folder, "./after", 1), "heap bytes 3,200 → 4,000");
}
