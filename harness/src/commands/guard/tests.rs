//! The judgements, on edited copies of a small baseline.

use anyhow::Result;
use irweigh_reports::guard::Item;
use irweigh_results::guard::{self, Baseline, Figures, Judgement, Limit, Tolerance};

use super::args::Purpose;
use super::outcome::{judge, other_causes};
use super::repeats::Runs;
use crate::config::Config;
use crate::process::status::REGRESSION;

const BASELINE: &str = include_str!("../../../tests/fixtures/baseline-v1.toml");

fn edited(edits: &[(&str, &str)]) -> Baseline {
    let edit = |text: String, (old, new): &(&str, &str)| {
        assert!(text.contains(old), "the fixture lacks {old}");
        text.replace(old, new)
    };
    Baseline::parse(&edits.iter().fold(BASELINE.to_owned(), edit)).unwrap()
}

fn compare(old: &Baseline, new: &Baseline, tolerance: &Tolerance) -> Vec<Item> {
    guard::compare(old, new, tolerance).iter().map(Item::from).collect()
}

fn findings_after(edits: &[(&str, &str)]) -> Vec<Item> {
    compare(&edited(&[]), &edited(edits), &Tolerance::default())
}

fn status(findings: &[Item]) -> u8 {
    judge(findings, &Config::default(), Purpose::Check, false).1
}

#[test]
fn a_field_in_a_shared_header_is_one_finding_with_its_name_and_cost() {
    let findings = findings_after(&[
        ("size = 16", "size = 24"),
        ("4..8\"", "4..8\", \"note 16..24\""),
        ("bytes = 1600", "bytes = 2400"),
        ("bytes = 3200", "bytes = 4800"),
    ]);
    let [finding] = findings.as_slice() else { panic!("{findings:?}") };
    assert_eq!(finding.headline, "2 kinds: 8 bytes larger; new field 'note' of 8 bytes");
    assert_eq!(
        finding.details,
        ["Load (16 → 24), Add (16 → 24)", "cost on big.mine: +2.40 kB in 300 nodes"]
    );
    assert_eq!(status(&findings), REGRESSION);
}

#[test]
fn a_change_that_costs_nothing_is_a_note_even_where_an_improvement_fails() {
    let mut strict = Config::default();
    strict.fail_on_improvement = true;
    for (edit, cause) in [
        (("tag 0..1", "tag 0..2"), "field 'tag' grew from 1 to 2 bytes"),
        (("tag 0..1\"", "tag 0..1\", \"flag 1..2\""), "new field 'flag' of 1 byte"),
        (("\"tag 0..1\", \"type 4..8\"", "\"type 0..4\", \"tag 4..5\""), "fields moved"),
        (("address 8", "pointer 8"), "field 'address' is gone"),
        (("Add = {", "Sum = {"), "Sum (was Add): only the name has changed"),
        (("Opaque = {", "Unused = { size = 4, align = 4 }\nOpaque = {"), "not in the baseline"),
        (("Opaque = {", "# "), "in the baseline, but gone"),
        (("big.mine", "large.mine"), "big.mine is now called large.mine"),
    ] {
        let findings = findings_after(&[edit]);
        let [finding] = findings.as_slice() else { panic!("{findings:?}") };
        assert_eq!(finding.judgement, Judgement::Note, "{finding:?}");
        assert!(finding.headline.contains(cause), "{finding:?}");
        assert_eq!(judge(&findings, &strict, Purpose::Check, false).1, 0);
    }
}

#[test]
fn closures_that_rustc_renumbers_are_paired_by_their_layouts() {
    let with_closures = |first: u64, sizes: [u64; 2]| {
        let line = |(number, size)| {
            format!("'f::{{closure_env#{number}}}' = {{ size = {size}, align = 8 }}\n")
        };
        let closures: String = (first..).zip(sizes).map(line).collect();
        edited(&[("Opaque = {", &format!("{closures}Opaque = {{"))])
    };
    let old = with_closures(0, [8, 32]);
    let after = |new| status(&compare(&old, &new, &Tolerance::default()));
    assert_eq!(after(with_closures(1, [8, 32])), 0);
    assert_eq!(after(with_closures(0, [32, 8])), 0);
    assert_eq!(after(with_closures(1, [8, 40])), REGRESSION);
}

/// The fixture as a census's baseline.
fn of_program(heap: u64, peak: u64) -> Baseline {
    let figures = format!("program_heap_bytes = {heap}\nprogram_peak_bytes = {peak}\nallocations");
    edited(&[("allocations", &figures)])
}

#[test]
fn a_programs_heap_and_peak_may_move_by_a_percent_or_64_kb() {
    let after = |old, new, tolerance| status(&compare(&old, &new, &tolerance));
    let small = || of_program(10_000, 20_000);
    let large = || of_program(100_000_000, 200_000_000);
    for (old, new, expected) in [
        (small(), of_program(73_000, 83_000), 0),
        (small(), of_program(75_000, 20_000), REGRESSION),
        (small(), of_program(10_000, 85_000), REGRESSION),
        (large(), of_program(100_900_000, 201_900_000), 0),
        (large(), of_program(101_100_000, 200_000_000), REGRESSION),
        (large(), of_program(100_000_000, 202_100_000), REGRESSION),
    ] {
        assert_eq!(after(old, new, Tolerance::default()), expected);
    }
    let exact = Tolerance { program_peak_bytes: Some(0.0), ..Tolerance::default() };
    assert_eq!(after(small(), of_program(10_000, 20_001), exact), REGRESSION);
}

#[test]
fn a_grown_heap_names_its_rows_and_its_cost_after_rounding() {
    let findings = findings_after(&[
        ("heap_bytes = 6000", "heap_bytes = 6600"),
        ("jemalloc_bytes = 6080", "jemalloc_bytes = 6880"),
        ("bytes = 1200", "bytes = 1800"),
    ]);
    assert_eq!(findings[0].headline, "on big.mine, heap bytes 6,000 → 6,600 (+10.0%)");
    assert!(findings[0].details[0].ends_with("+800 B under jemalloc"), "{findings:?}");
    assert_eq!(findings[0].details[1], "ledger rows: names +600 B");
}

#[test]
fn a_module_or_a_subject_on_one_side_only_fails_in_both_directions() {
    let mut without_module = edited(&[]);
    let mut without_subject = edited(&[]);
    without_module.subjects.values_mut().for_each(|guarded| guarded.modules.clear());
    without_subject.subjects.clear();
    let other_file = edited(&[("file_digest = \"", "file_digest = \"f")]);
    for other in [without_module, without_subject, other_file] {
        for (old, new) in [(&edited(&[]), &other), (&other, &edited(&[]))] {
            assert_eq!(status(&compare(old, new, &Tolerance::default())), REGRESSION);
        }
    }
}

#[test]
fn an_improvement_asks_to_be_blessed_and_fails_only_on_request() {
    let findings = findings_after(&[("allocations = 310", "allocations = 309")]);
    let (_, status, advice) = judge(&findings, &Config::default(), Purpose::Check, false);
    assert!(status == 0 && advice[0].contains("--bless"));
    let mut strict = Config::default();
    strict.fail_on_improvement = true;
    assert_eq!(judge(&findings, &strict, Purpose::Check, false).1, REGRESSION);
}

#[test]
fn an_improvement_does_not_excuse_a_regression() {
    let edits = [("allocations = 310", "allocations = 3"), ("value = 16.0", "value = 16.001")];
    assert_eq!(status(&findings_after(&edits)), REGRESSION);
}

#[test]
fn a_tolerance_covers_its_own_figure_up_to_its_percentage() {
    let tolerance = Tolerance { heap_bytes: Some(1.0), ..Tolerance::default() };
    let after = |edit| status(&compare(&edited(&[]), &edited(&[edit]), &tolerance));
    assert_eq!(after(("heap_bytes = 6000", "heap_bytes = 6060")), 0);
    assert_eq!(after(("heap_bytes = 6000", "heap_bytes = 6061")), REGRESSION);
    assert_eq!(after(("allocations = 310", "allocations = 311")), REGRESSION);
}

#[test]
fn a_limit_cannot_be_blessed_away_or_misspelt() {
    let blessed = |limit: &str| {
        let limit: Limit = guard::toml_file::parse(limit, 1).unwrap();
        let findings: Vec<_> =
            guard::check_limit(&limit, &edited(&[])).iter().map(Item::from).collect();
        judge(&findings, &Config::default(), Purpose::Bless, false).1
    };
    assert_eq!(blessed("kinds.Add = 16\nallocations = 310"), 0);
    assert_eq!(blessed("module = 'big.mine'\nkinds.Add = 16"), 0);
    for limit in [
        "kinds.Add = 15",
        "kinds.Ad = 16",
        "heap_bytes = 5999",
        "peak_bytes = 9999",
        "module = 'x'\nallocations = 999",
        "module = 'x'\nkinds.Add = 16",
        "subject = 'x'\nkinds.Add = 16",
    ] {
        assert_eq!(blessed(limit), REGRESSION, "{limit}");
    }
}

#[test]
fn another_compiler_is_named_as_a_possible_cause() {
    let causes = other_causes(&edited(&[]), &edited(&[("1.95.0", "1.96.0")]));
    assert!(matches!(&causes[..], [cause] if cause.contains("1.95.0") && cause.contains("1.96.0")));
}

#[test]
fn a_kind_that_shrank_by_sizeof_and_grew_on_the_heap_is_worse() {
    let findings = findings_after(&[
        ("Add = { size = 16", "Add = { size = 8"),
        ("bytes = 1600", "bytes = 2400"),
    ]);
    assert_eq!(findings[0].judgement, Judgement::Worse);
    assert_eq!(findings[0].details, ["cost on big.mine: +800 B in 100 nodes"]);
}

#[test]
fn counting_less_is_no_improvement() {
    let heap = "heap_bytes = 6000";
    for (edits, cause) in [
        (&[("values = 300", "values = 150"), (heap, "heap_bytes = 3000")][..], "150 values"),
        (&[("values = 300", "values = 600"), ("value = 16.0", "value = 8.0")], "600 values"),
        (&[(heap, "heap_bytes = 0")], "nothing was counted"),
        (&[("allocations = 310", "allocations = 0")], "nothing was counted"),
        (&[(heap, "heap_bytes = 16")], "claims 5.98 kB more"),
        (
            &[("Load = { count", "# "), ("value = 16.0", "value = 5.333")],
            "3.20 kB more unexplained",
        ),
        (&[("Opaque = { size = 40", "Opaque = { size = 0")], "no size"),
        (&[("Add = { s", "# "), ("Load = { s", "# "), ("Opaque = { s", "# ")], "but gone"),
    ] {
        let findings = findings_after(edits);
        assert_eq!(findings[0].judgement, Judgement::Unmatched, "{findings:?}");
        assert!(findings[0].headline.contains(cause), "{findings:?}");
    }
    let real = [
        (heap, "heap_bytes = 5400"),
        ("bytes = 3200", "bytes = 2600"),
        ("value = 16.0", "value = 14.0"),
    ];
    assert_eq!(findings_after(&real)[0].judgement, Judgement::Better);
}

fn figures() -> Figures {
    edited(&[]).subjects["mine"].modules["big.mine"].clone()
}

/// A subject whose runs make these numbers of allocations, over and over.
fn allocating(numbers: &[u64]) -> impl FnMut() -> Result<Figures> {
    let mut numbers = numbers.iter().cycle();
    move || Ok(Figures { allocations: *numbers.next().unwrap(), ..figures() })
}

#[test]
fn blessing_finds_a_rare_difference_and_names_a_tolerance_that_covers_it() {
    let mut numbers = [310; 20];
    numbers[17] = 311;
    let runs = Runs::to_bless(allocating(&numbers)).unwrap();
    assert_eq!(runs.median().allocations, 310);
    let advice = runs.advice(&Tolerance::default()).unwrap();
    assert!(advice.contains("allocations 310 to 311") && advice.contains("allocations = 0.65"));
    assert_eq!(runs.advice(&Tolerance { allocations: Some(0.65), ..Tolerance::default() }), None);
}

#[test]
fn a_change_counts_only_if_every_run_shows_it() {
    let judged = |numbers| {
        let tolerance = Tolerance::default();
        let runs = Runs::to_check(&figures(), &tolerance, allocating(numbers)).unwrap();
        runs.nearest(&figures(), &tolerance).allocations
    };
    assert_eq!(judged(&[311, 311, 311, 311, 311, 310]), 310);
    assert_eq!(judged(&[311]), 311);
    assert!(judged(&[400, 401]) >= 400);
}

#[test]
fn instructions_are_gated_by_workload_with_a_small_tolerance() {
    let with =
        |counts: &str| edited(&[("allocations = 310", &format!("allocations = 310\n{counts}"))]);
    let old = with("instructions.walk = 1000");
    let after = |counts| compare(&old, &with(counts), &Tolerance::default());
    assert_eq!(status(&after("instructions.walk = 1004")), 0);
    assert!(after("instructions.walk = 1010")[0].headline.contains("in walk 1,000 → 1,010"));
    for counts in ["instructions.walk = 1010", "instructions.load = 1000", ""] {
        assert_eq!(status(&after(counts)), REGRESSION, "{counts}");
    }
}

#[test]
fn a_baseline_of_version_1_is_written_back_whole_and_marked_as_lacking_headers() {
    for name in ["v1", "v1-census", "v1-pipeline"] {
        let text = std::fs::read_to_string(format!("tests/fixtures/baseline-{name}.toml")).unwrap();
        let baseline = Baseline::parse(&text).unwrap();
        let written = baseline.to_string();
        let figures =
            text.lines().filter(|line| !line.starts_with(['#', 'v']) || line.starts_with("values"));
        let kept =
            written.lines().skip(3).filter(|line| *line != "glibc_bytes_lack_headers = true");
        assert!(figures.eq(kept), "{written}");
        assert_eq!(Baseline::parse(&written).unwrap(), baseline);
    }
}

#[test]
fn a_baseline_of_version_2_is_written_back_as_it_was() {
    let text = include_str!("../../../tests/fixtures/baseline-v2.toml");
    assert_eq!(Baseline::parse(text).unwrap().to_string(), text);
}

#[test]
fn the_headers_that_version_1_lacks_are_not_called_growth() {
    let old = figures();
    let with_headers = |blocks: u64| old.glibc_bytes + 8 * blocks;
    let mut new = Figures { blocks: 300, glibc_bytes: with_headers(300), ..figures() };
    assert_eq!(new.glibc_growth_since(&old), 0.0);
    new.blocks += 10;
    new.allocations += 10;
    new.glibc_bytes += 10 * 32;
    assert_eq!(new.glibc_growth_since(&old), 320.0);
}
