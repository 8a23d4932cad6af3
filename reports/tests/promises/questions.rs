//! A report is about what was named, and about the whole of a project.

use irweigh_reports::{Diff, Report, Results, Terminal};
use irweigh_results::Origin;
use irweigh_results::diff::Selection;

use crate::synthetic::*;

/// 1,000 locations grow from 24 to 40 bytes, beside 3,000 calls of 88.
fn two_builds() -> Results {
    run("aaaa", 1, vec![variant("tagged-folding", 40, 20.0), llvm(19, 24), llvm(22, 40)])
}

/// Its rows explain 288 kB, and so many bytes are in none.
fn outside(unattributed: u64) -> Results {
    let mut mine = llvm(22, 24);
    mine.name = "mine".into();
    mine.origin = Origin::Outside;
    mine.measurements[0].live_bytes += unattributed;
    mine.measurements[0].requested_bytes += unattributed;
    mine.measurements[0].unattributed_bytes = unattributed as i64;
    run("aaaa", 1, vec![mine])
}

/// The module `m7` is the largest, and `m3` has few instructions for its heap.
fn project(modules: usize) -> Results {
    let mut results = typical();
    let first = results.modules.remove(0);
    for number in 0..modules {
        let mut module = first.clone();
        module.name = format!("m{number}");
        let llvm = &mut module.subjects[2].measurements[0];
        match number {
            7 => llvm.live_bytes += 1_000_000,
            3 => llvm.instructions = 10,
            _ => {}
        }
        if number != 7 {
            module.subjects.iter_mut().for_each(|each| each.measurements[0].timings.clear());
        }
        results.modules.push(module);
    }
    results
}

fn first_finding(text: &str) -> &str {
    text.lines().find(|line| line.starts_with("- ")).unwrap()
}

#[test]
fn two_builds_lead_with_their_change_and_its_rows() {
    assert_eq!(
        first_finding(&text(&[two_builds()])),
        "- From llvm-19 to llvm-22, the heap of demo goes from 320 kB to 336 kB (+16.0 kB, +5.0%). \
         It changes most in Location (+16.0 kB)."
    );
    let page = report(&[two_builds()]).html();
    assert_has(&page, "llvm-19 → llvm-22 on demo");
    assert_has(&page, "The rows that changed most");
    let opening = page.split("<section").next().unwrap();
    assert_has(opening, "llvm-19 is LLVM 19.1.0 and llvm-22 is LLVM 22.1.0.");
    assert_has(&page, "Heap, relative to llvm-19");
    assert_lacks(&report(&[typical()]).html(), "What changed");
}

#[test]
fn two_builds_put_the_findings_about_the_variants_aside() {
    assert_lacks(&text(&[two_builds()]), "is the smallest");
    let markdown = report(&[two_builds()]).markdown();
    let (lead, aside) = markdown.split_once("Findings about the variants").unwrap();
    assert_lacks(lead, "is the smallest");
    assert_has(aside, "tagged-folding is the smallest");
    assert_lacks(&text(&[run("aaaa", 1, vec![llvm(19, 24), llvm(22, 40)])]), "is the smallest");
}

#[test]
fn only_a_node_with_a_block_of_its_own_is_drawn_with_a_size_class() {
    let mut results = outside(0);
    assert_has(&report(&[results.clone()]).html(), "rounded to 88 (system)");
    let calls = &mut results.modules[0].subjects[0].measurements[0].ledger[0];
    calls.blocks.clear();
    calls.add_blocks(88 * CALLS, 1, 0);
    let page = report(&[results]).html();
    assert_lacks(&page, "rounded to 88 (system)");
    assert_has(&page, "rounded to 24 (system)");
}

#[test]
fn a_diff_warns_of_edits_that_only_one_side_timed_on_fresh_copies() {
    let mut old = typical();
    old.modules[0].subjects[0].measurements[0].timings.push(timing("clone", 1e6));
    let mut new = old.clone();
    new.modules[0].subjects[0].measurements[0].edited_bytes = Some(1);
    assert_has(&diff(&old, &new, &Selection::default()), "on fresh copies");
    assert_lacks(&diff(&new, &new, &Selection::default()), "on fresh copies");
}

#[test]
fn a_chosen_baseline_is_the_old_side() {
    let text =
        Report::new(vec![two_builds()], Some("llvm-22")).unwrap().terminal(Terminal::default());
    assert_has(first_finding(&text), "From llvm-22 to llvm-19");
}

#[test]
fn the_ledger_opens_on_the_subject_of_the_headline() {
    for (results, subject) in [(typical(), "tagged-folding"), (two_builds(), "llvm-22")] {
        let page = report(&[results]).html();
        let ledger = page.split("<h2>Where the bytes are").nth(1).unwrap();
        let menu = ledger.split(r#"data-label="Subject">"#).nth(1).unwrap();
        assert!(menu.starts_with(&format!(r#"<div class="panel"><h4>{subject}<"#)));
    }
}

#[test]
fn what_no_row_explains_is_said_before_the_largest_part() {
    let text = text(&[outside(352_000)]);
    assert_has(&text, "No row explains 52.4% of that. The largest known part is values (42.9%)");
    assert_has(&text, "warning: 52.4% of the heap of mine is in no row");
    assert_lacks(&crate::synthetic::text(&[outside(1000)]), "no row");
}

#[test]
fn a_diffs_headline_gives_the_totals_of_its_table() {
    let [old, new] =
        [40, 48].map(|call| run("aaaa", 1, vec![variant("tagged-folding", call, 20.0)]));
    let text = diff(&old, &new, &Selection::default());
    assert_has(&text, ": +48.0 kB of heap under the system allocator, and +24.0 kB as requested.");
    assert_has(&text, "total +48.0 kB +24.0 kB");
}

#[test]
fn every_total_of_a_diff_counts_what_is_in_no_row() {
    let text = diff(&outside(352_000), &outside(0), &Selection::default());
    assert_has(&text, "total -352 kB -352 kB -352 kB");
    assert_has(&text, "52.4% of the heap of the old side");
}

#[test]
fn the_method_gives_our_profile_for_the_variants_alone() {
    assert_lacks(&report(&[outside(0)]).markdown(), "profile");
    assert_has(&report(&[typical()]).markdown(), "| profile of the variants | release |");
}

#[test]
fn a_workload_that_one_subject_ran_is_printed() {
    let mut results = typical();
    results.modules[0].subjects[2].measurements[0].timings.push(timing("erase", 7e6));
    assert_has(&text(&[results]), "erase llvm-22 7.00 µs");
}

#[test]
fn a_project_has_its_total_and_the_modules_that_stand_out() {
    let text = text(&[project(30)]);
    assert_has(&text, "In total: 30 modules");
    // 30 * 320 kB + 1 MB, and 30 * 176 kB.
    assert_has(&text, "llvm-22 10.6 MB");
    assert_has(&text, "tagged-folding 5.28 MB");
    assert_has(&text, "0.50× the heap of llvm-22 (total of 30 modules, each 0.13× to 0.55×)");
    assert_has(&text, "m7 176 kB 1.32 MB 3,000 largest");
    assert_has(&text, "m3 176 kB 320 kB 10 large for its instructions");
    assert_has(&text, "Times are of m7 only.");
    assert_lacks(&text, "m20");
    let page = report(&[project(30)]).html();
    assert_has(&page, r#"data-menu="Module">m20</a>"#);
    assert_has(&page, "<h4>m20</h4>");
}

#[test]
fn a_total_leaves_out_the_modules_that_a_subject_failed_on() {
    let mut results = project(30);
    results.modules[7].subjects[0].measurements.clear();
    let text = text(&[results]);
    assert_has(&text, "the 29 of 30 modules that every subject held");
    assert_has(&text, "llvm-22 9.28 MB");
}

#[test]
fn a_diff_of_a_project_explains_the_total_before_any_module() {
    let mut old = two_builds();
    let first = old.modules.remove(0);
    for number in 0..30 {
        old.modules.push(first.clone());
        old.modules[number].name = format!("m{number}");
    }
    let options =
        Selection { subjects: Some(["llvm-19".into(), "llvm-22".into()]), allocator: None };
    let text = diff(&old, &old, &options);
    assert!(text.starts_with("llvm-19 → llvm-22 on 30 modules: +480 kB"), "{text}");
    assert_has(&text, "Location +480 kB 24 → 40 30,000 +480 kB +480 kB");
    assert_has(&text, "the 12 largest of 30 changes");
    assert_lacks(&text, "m20");
    let all_rows = Diff::new(&old, &old, &options, true).unwrap();
    assert_has(&all_rows.terminal(Terminal::default()), "llvm-19 → llvm-22 on m20");
}

#[test]
fn markdown_fits_a_comment_and_says_what_it_left_out() {
    let old = project(500);
    let mut new = old.clone();
    new.modules
        .iter_mut()
        .for_each(|module| module.subjects[0].measurements[0].requested_bytes += 8);
    let mut failed = project(500);
    failed.modules.iter_mut().for_each(|module| module.failure = Some("why ".repeat(50)));
    for text in [
        Diff::new(&old, &new, &Selection::default(), true).unwrap().markdown(),
        report(&[failed]).markdown(),
    ] {
        assert!(text.chars().count() <= 65_536);
        assert_has(&text, "Left out, to fit GitHub's limit");
    }
}
