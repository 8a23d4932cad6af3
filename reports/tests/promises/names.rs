//! Names from a user's module or path stay text.

use irweigh_reports::{Diff, Results, Terminal, escape};
use irweigh_results::diff::Selection;

use crate::synthetic::*;

/// Two commits, in which every name is `name`.
fn named(name: &str) -> [Results; 2] {
    [("aaaa", 1, 40), ("bbbb", 2, 48)].map(|(commit, day, size)| {
        let mut subject = variant("tagged-folding", size, 20.0);
        subject.name = name.into();
        subject.failure = Some(name.into());
        subject.dhat.as_mut().unwrap().call_sites[0].function = name.into();
        for measurement in &mut subject.measurements {
            measurement.ledger[0].name = name.into();
            let kind = std::sync::Arc::make_mut(&mut measurement.kinds[0]);
            kind.name = name.into();
            kind.fields[1].name = name.into();
            measurement.timings.push(timing(name, 1e6));
        }
        let mut results = run(&format!("{commit}{name}"), day, vec![subject, llvm(22, 24)]);
        results.method.machine = name.into();
        results.sweep[0].table = name.into();
        results.modules[0].name = name.into();
        results.modules[0].input_format = name.into();
        results
    })
}

fn diff_of([old, new]: &[Results; 2]) -> Diff {
    Diff::new(old, new, &Selection::default(), false).unwrap()
}

#[test]
fn markup_stays_text_in_html_and_svg() {
    let html = report(&named("<u>\"'&")).html();
    assert_lacks(&html, "<u>");
    assert_has(&html, "&lt;u&gt;&quot;&apos;&amp;</text>");
}

#[test]
fn control_characters_reach_no_output() {
    let runs = named("a\x1b[2J\x07\r\u{9b}\u{202e}b");
    let report = report(&runs);
    let diff = diff_of(&runs);
    let plain = Terminal::default();
    for output in [
        report.html(),
        report.markdown(),
        report.terminal(plain),
        report.terminal_in_detail(plain),
        diff.markdown(),
        diff.terminal(plain),
    ] {
        assert!(!output.contains(['\x1b', '\x07', '\r', '\u{9b}', '\u{202e}']), "{output}");
        assert_has(&output, "u{1b}");
    }
}

#[test]
fn markup_stays_text_in_markdown() {
    let runs = named("<u>a|b</u> [x](y) @someone");
    for output in [report(&runs).markdown(), diff_of(&runs).markdown()] {
        assert_has(&output, r"\<u\>a\|b\</u\> \[x\](y)");
        for live in ["<u>", "@someone"] {
            assert_lacks(&output, live);
        }
    }
}

#[test]
fn a_name_cannot_start_a_list_or_become_a_link_in_markdown() {
    let escaped = ["- a", "1. a", "# a", "http://a", "www.a", "lua-5.4"].map(escape::markdown);
    let expected =
        [r"\- a", r"1\. a", r"\#&#8288; a", "http:&#8288;//a", "www.&#8288;a", "lua-5.4"];
    assert_eq!(escaped, expected);
}

#[test]
fn no_spreadsheet_finds_a_formula_and_negative_figures_stay_numbers() {
    for name in ["=1+1,\"x\"", "+1", "-1+1", "@SUM(1)", " =1"] {
        let mut runs = named(name);
        runs[0].modules[0].subjects[0].measurements[0].unattributed_bytes = -5;
        for file in ["results.csv", "ledger.csv", "times.csv", "sweep.csv"] {
            let text = file_of(&runs, file);
            let mut reader = csv::Reader::from_reader(text.as_bytes());
            let records: Vec<_> = reader.records().map(Result::unwrap).collect();
            let mut fields = records.iter().flatten();
            assert!(fields.clone().all(|field| field != name), "{file}");
            assert!(fields.any(|field| field == format!("'{name}")), "{file}");
        }
        assert_has(&file_of(&runs, "results.csv"), ",-5,");
    }
}
