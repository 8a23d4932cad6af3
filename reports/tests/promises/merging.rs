use crate::synthetic::*;

#[test]
fn jobs_of_one_commit_share_one_table() {
    let jobs = [variant("dyn-folding", 48, 20.0), variant("tagged-folding", 40, 20.0)];
    let text = text(&jobs.map(|subject| run("aaaa", 1, vec![subject])));
    assert_has(&text, "Dropping the vtable saves 8 bytes");
    assert_lacks(&text, "warning");
}

#[test]
fn the_same_file_given_twice_counts_once() {
    assert_eq!(text(&[typical(), typical()]), text(&[typical()]));
}

#[test]
fn the_newest_figures_win_but_a_failure_erases_none() {
    let older = run("aaaa", 1, vec![variant("tagged-folding", 40, 11.0)]);
    let newer = run("aaaa", 2, vec![variant("tagged-folding", 40, 22.0)]);
    let mut failed = run("aaaa", 3, vec![variant("tagged-folding", 40, 33.0)]);
    failed.modules[0].subjects[0].measurements.clear();
    let text = text(&[newer, failed, older]);
    assert_has(&text, "22.0 ms");
    assert_has(&text, "More than one run measured tagged-folding");
}

#[test]
fn figures_of_another_file_or_target_are_kept_apart() {
    let spoilers: [(Spoiler, &str); 3] = [
        (
            |other| other.modules[0].file_digest = "beef".into(),
            "demo (2) is kept apart from demo: its input file",
        ),
        (
            |other| other.method.target = "aarch64".into(),
            "demo (2) is kept apart from demo: its target",
        ),
        (|other| other.method.machine = "another".into(), "different machines"),
    ];
    for (spoil, warning) in spoilers {
        let mut other = typical();
        spoil(&mut other);
        assert_has(&text(&[typical(), other]), warning);
    }
}

#[test]
fn commits_make_a_history_in_the_order_of_their_dates() {
    let older = run("bbbb", 1, vec![variant("tagged-folding", 40, 20.0)]);
    let newer = run("aaaa", 2, vec![variant("tagged-folding", 48, 20.0)]);
    assert_lacks(&report(std::slice::from_ref(&newer)).html(), "History");

    let report = report(&[newer, older]);
    assert_has(&report.html(), "change since the first commit");
    let markdown = report.markdown();
    assert_has(&markdown, "| bbbb | 2026-01-01 | 176 kB |\n| aaaa | 2026-01-02 | 224 kB |");
    assert_has(
        &markdown,
        "Since commit bbbb, the heap that moved most is tagged-folding on demo: +27.3%.",
    );
}
