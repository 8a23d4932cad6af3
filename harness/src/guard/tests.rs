//! The verdicts, on edited copies of a small baseline.

use super::*;
use config::{Limit, Tolerance};

const BASELINE: &str = include_str!("../../tests/fixtures/baseline-v1.toml");

fn edited(edits: &[(&str, &str)]) -> Baseline {
    let edit = |text: String, (old, new): &(&str, &str)| {
        assert!(text.contains(old), "the fixture lacks {old}");
        text.replace(old, new)
    };
    toml::from_str(&edits.iter().fold(BASELINE.to_owned(), edit)).unwrap()
}

fn findings_after(edits: &[(&str, &str)]) -> Vec<Finding> {
    findings::compare(&edited(&[]), &edited(edits), &Tolerance::default())
}

fn status(findings: &[Finding]) -> u8 {
    judge(findings, &Config::default(), false, false).1
}

#[test]
fn a_field_in_a_shared_header_is_one_finding_with_its_name_and_cost() {
    let findings =
        findings_after(&[("size = 16", "size = 24"), ("4..8\"", "4..8\", \"note 16..24\"")]);
    let [finding] = findings.as_slice() else { panic!("{findings:?}") };
    assert_eq!(finding.headline, "2 kinds: 8 bytes larger; new field 'note' of 8 bytes");
    assert_eq!(
        finding.details,
        ["Load (16 → 24), Add (16 → 24)", "cost on big.mine: +2.40 kB in 300 nodes"]
    );
    assert_eq!(status(&findings), REGRESSION);
}

#[test]
fn a_field_that_fits_into_padding_still_fails() {
    let findings = findings_after(&[("tag 0..1", "tag 0..2")]);
    assert!(findings[0].headline.contains("field 'tag' grew from 1 to 2 bytes"), "{findings:?}");
    assert_eq!(status(&findings), REGRESSION);
}

#[test]
fn a_grown_heap_names_its_rows_and_its_cost_after_rounding() {
    let findings = findings_after(&[
        ("heap_bytes = 6000", "heap_bytes = 6600"),
        ("jemalloc_bytes = 6080", "jemalloc_bytes = 6880"),
        ("bytes = 1200", "bytes = 1800"),
    ]);
    assert_eq!(findings[0].headline, "on big.mine, heap bytes 6,000 → 6,600 (+10.0%)");
    assert!(findings[0].details[0].ends_with("+800 B after jemalloc's"), "{findings:?}");
    assert_eq!(findings[0].details[1], "ledger rows: names +600 B");
}

#[test]
fn whatever_is_on_one_side_only_fails_in_both_directions() {
    let without_kind = edited(&[("Add = { size", "# Add = { size")]);
    let mut without_module = edited(&[]);
    let mut without_subject = edited(&[]);
    without_module.subjects.values_mut().for_each(|guarded| guarded.modules.clear());
    without_subject.subjects.clear();
    let other_file = edited(&[("file_digest = \"", "file_digest = \"f")]);
    for other in [without_kind, without_module, without_subject, other_file] {
        for (old, new) in [(&edited(&[]), &other), (&other, &edited(&[]))] {
            assert_eq!(status(&findings::compare(old, new, &Tolerance::default())), REGRESSION);
        }
    }
}

#[test]
fn an_improvement_asks_to_be_blessed_and_fails_only_on_request() {
    let findings = findings_after(&[("allocations = 310", "allocations = 309")]);
    let (_, status, advice) = judge(&findings, &Config::default(), false, false);
    assert!(status == 0 && advice[0].contains("--bless"));
    let mut strict = Config::default();
    strict.fail_on_improvement = true;
    assert_eq!(judge(&findings, &strict, false, false).1, REGRESSION);
}

#[test]
fn an_improvement_does_not_excuse_a_regression() {
    let edits = [("allocations = 310", "allocations = 3"), ("value = 16.0", "value = 16.001")];
    assert_eq!(status(&findings_after(&edits)), REGRESSION);
}

#[test]
fn a_tolerance_covers_its_own_figure_up_to_its_percentage() {
    let tolerance = Tolerance { heap_bytes: 1.0, ..Tolerance::default() };
    let after = |edit| status(&findings::compare(&edited(&[]), &edited(&[edit]), &tolerance));
    assert_eq!(after(("heap_bytes = 6000", "heap_bytes = 6060")), 0);
    assert_eq!(after(("heap_bytes = 6000", "heap_bytes = 6061")), REGRESSION);
    assert_eq!(after(("allocations = 310", "allocations = 311")), REGRESSION);
}

#[test]
fn a_limit_cannot_be_blessed_away_or_misspelt() {
    let blessed = |limit: &str| {
        let findings = findings::over_limit(&toml::from_str::<Limit>(limit).unwrap(), &edited(&[]));
        judge(&findings, &Config::default(), true, false).1
    };
    assert_eq!(blessed("kinds.Add = 16\nallocations = 310"), 0);
    for limit in
        ["kinds.Add = 15", "kinds.Ad = 16", "heap_bytes = 5999", "module = 'x'\nallocations = 999"]
    {
        assert_eq!(blessed(limit), REGRESSION, "{limit}");
    }
}

#[test]
fn another_compiler_is_named_as_a_possible_cause() {
    let causes = other_causes(&edited(&[]), &edited(&[("1.95.0", "1.96.0")]));
    assert!(matches!(&causes[..], [cause] if cause.contains("1.95.0") && cause.contains("1.96.0")));
}
