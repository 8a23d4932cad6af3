use irweigh_reports::{Terminal, units};

use crate::synthetic::*;

#[test]
fn the_lowest_figure_of_each_column_is_marked() {
    let text = text(&[typical()]);
    assert_has(&text, "dyn-folding 64.0 74.7 160 kB 224 kB");
    assert_has(&text, "tagged-folding *48.0 *58.7 *136 kB *176 kB");
}

#[test]
fn a_narrow_terminal_loses_no_figure_and_overflows_no_line() {
    let report = report(&[typical()]);
    for width in [40, 60, 80, 120] {
        let text = report.terminal_in_detail(Terminal { width: Some(width), colour: false });
        assert!(text.lines().all(|line| line.chars().count() <= width.into()), "{text}");
        for figure in ["*136 kB", "predicted 320 kB", "4,000", "40.0 ms ±"] {
            assert_has(&text, figure);
        }
    }
}

#[test]
fn the_summary_has_the_answers_and_then_one_table_within_100_columns_and_40_lines() {
    let mut subjects = vec![llvm(22, 24)];
    for layout in ["dyn", "tagged", "enum", "packed"] {
        for table in ["btree", "hashmap", "folding", "dense"] {
            let mut subject = variant(&format!("{layout}-{table}"), 40, 20.0);
            let lookup = timing("lookup", if table == "btree" { 252e3 } else { 54e3 });
            subject.measurements[0].timings.extend([timing("successors", 1e4), lookup]);
            subjects.push(subject);
        }
    }
    let text = report(&[run("aaaa", 1, subjects)]).terminal(Terminal::default());
    assert!(text.lines().count() <= 40, "{text}");
    assert!(text.lines().all(|line| line.chars().count() <= 100), "{text}");
    assert_eq!(text.lines().filter(|line| line.starts_with('─')).count(), 1);
    let answers = text.split('─').next().unwrap().replace('\n', " ");
    assert!(answers.starts_with("Trait objects against tags and enums"), "{text}");
    assert_has(&answers, "4.67× the time for a lookup (252 ns against 54.0 ns)");
}

#[test]
fn colour_is_written_only_when_asked_for() {
    let report = report(&[typical()]);
    let mut terminal = Terminal::default();
    assert_lacks(&report.terminal_in_detail(terminal), "\x1b");
    terminal.colour = true;
    assert_has(&report.terminal_in_detail(terminal), "\x1b[");
}

#[test]
fn figures_keep_three_digits_at_the_edges_of_their_units() {
    let sizes = [0.0, 999.0, 999.6, 9_996.0, 999_499.0, 999_500.0, -1_784_760.0].map(units::bytes);
    assert_eq!(sizes, ["0 B", "999 B", "1.00 kB", "10.0 kB", "999 kB", "1.00 MB", "-1.78 MB"]);
    let changes = [0.0, 1e-7, -0.0042, 0.019].map(units::percent_change);
    assert_eq!(changes, ["0%", "+<0.01%", "-0.42%", "+1.9%"]);
    assert_eq!(units::count(1_234_567), "1,234,567");
}
