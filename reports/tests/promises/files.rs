use std::fs;
use std::path::Path;

use irweigh_reports::{Diff, Results, Terminal};
use irweigh_results::diff::Selection;
use serde_json::{Value, json};

use crate::synthetic::*;

fn read(content: &[u8]) -> Result<Results, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    Results::read(file.path()).map_err(|error| error.to_string())
}

fn written(results: &Results) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/results.json");
    results.write(&path).unwrap();
    fs::read(path).unwrap()
}

#[test]
fn results_come_back_as_they_were_written() {
    assert_eq!(read(&written(&typical())), Ok(typical()));
}

/// The fixture is a real run on a tiny module, with the layouts of most kinds left out.
#[test]
fn a_file_of_version_1_still_opens() {
    let results = read(include_bytes!("../../../results/tests/fixtures/results-v1.json")).unwrap();
    let module = &results.modules[0];
    let tagged = module.subject("tagged-folding").unwrap();
    let measurement = tagged.under("jemalloc").unwrap();
    let rows: u64 = measurement.ledger.iter().map(|row| row.bytes).sum();
    assert_eq!(rows as i64 + measurement.unattributed_bytes, measurement.live_bytes as i64);
    assert_eq!(tagged.dhat.as_ref().unwrap().live_bytes, measurement.requested_bytes);
    assert!(module.subject("llvm-22").unwrap().predicted_jemalloc_bytes.is_some());

    let html = report(&[results]).html();
    assert_has(&html, "Dropping the vtable saves 8 bytes per value.");
    for section in ["where-the-bytes-are", "byte-by-byte", "allocations", "lookups", "workloads"] {
        assert_has(&html, &format!("<section id=\"{section}\">"));
    }
}

#[track_caller]
fn assert_shows(fixture: &[u8], shown: &[&str]) {
    let results = read(fixture).unwrap();
    let html = report(&[results]).html();
    for text in shown {
        assert_has(&html, text);
    }
}

/// A real run of LLVM alone through a pipeline, with most kinds and points left out.
#[test]
fn a_file_with_a_pipeline_and_distributions_of_version_1_is_shown() {
    assert_shows(
        include_bytes!("../../../results/tests/fixtures/results-v1-pipeline.json"),
        &["<section id=\"while-passes-run\">", "<section id=\"distributions\">"],
    );
}

/// A real run with `--counts`, with most kinds and rows left out.
#[test]
fn a_file_with_ratios_a_control_and_counts_of_version_1_is_shown() {
    let fixture = include_bytes!("../../../results/tests/fixtures/results-v1-ratios.json");
    assert_shows(fixture, &["control", "mispredicted"]);
}

#[test]
fn a_census_of_version_1_is_shown() {
    let fixture = include_bytes!("../../../results/tests/fixtures/results-v1-census.json");
    assert_shows(fixture, &["Who owns what", "Func.raw"]);
}

#[test]
fn a_byte_order_mark_and_unknown_fields_are_let_through() {
    let mut json: Value = serde_json::from_slice(&written(&typical())).unwrap();
    json["added_later"] = json!([1]);
    let saved = format!("\u{feff}{json:#}").replace('\n', "\r\n");
    assert_eq!(read(saved.as_bytes()), Ok(typical()));
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(read(&Vec::from_iter(saved.encode_utf16().flat_map(order))), Ok(typical()));
    }
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    let whole = written(&typical());
    let cases: [(&[u8], &str); 7] = [
        (
            br#"{"format": "irweigh-results", "version": 3, "modules": 7}"#,
            "version 3 of the result format",
        ),
        (br#"{"format": "irweigh-results", "version": 1}"#, "damaged: missing field `finished`"),
        (br#"{"format": "irweigh-results"}"#, "damaged: it has no version"),
        (&whole[..whole.len() / 2], "damaged: EOF"),
        (b"", "damaged: it is empty"),
        (br#"{"version": "1.0.0"}"#, "not an irweigh result file"),
        (b"BC\xc0\xde", "not an irweigh result file"),
    ];
    for (content, cause) in cases {
        assert_has(&read(content).unwrap_err(), cause);
    }
    assert_has(
        &Results::read(Path::new("absent.json")).unwrap_err().to_string(),
        "cannot read absent.json",
    );
}

#[test]
fn absurd_figures_cause_no_panic() {
    fn replace_numbers(json: &mut Value, with: &mut dyn FnMut() -> Option<u64>) {
        match json {
            Value::Number(number) => *number = with().map_or(number.clone(), Into::into),
            Value::Array(items) => items.iter_mut().for_each(|item| replace_numbers(item, with)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|item| replace_numbers(item, with))
            }
            _ => {}
        }
    }
    let typical = || {
        let mut results = typical();
        results.modules[0].subjects[2] = crate::llvm::after_passes(22, 24, "GVNPass", 900_000);
        results
    };
    for (every, figure) in [1, 2, 3, 7].into_iter().flat_map(|n| [(n, 0), (n, u64::MAX)]) {
        let mut json: Value = serde_json::from_slice(&written(&typical())).unwrap();
        let mut seen = 0_u32;
        replace_numbers(&mut json, &mut || {
            seen += 1;
            seen.is_multiple_of(every).then_some(figure)
        });
        for subject in json["modules"][0]["subjects"].as_array_mut().unwrap() {
            for measurement in subject["measurements"].as_array_mut().unwrap() {
                (measurement["protocol"], measurement["unattributed_bytes"]) =
                    (json!(1), json!(i64::MIN));
            }
        }
        let pipeline = &mut json["modules"][0]["subjects"][2]["pipeline"];
        pipeline["after"]["protocol"] = json!(1);
        pipeline["after"]["unattributed_bytes"] = json!(i64::MIN);
        for pass in pipeline["passes"].as_array_mut().unwrap() {
            pass["growth_bytes"] = json!(i64::MIN);
        }
        // Half of them are converted too.
        json["version"] = json!(1 + every % 2);
        let mut absurd = read(json.to_string().as_bytes()).unwrap();
        absurd.method.commit = "later".into();
        let diff = Diff::new(&typical(), &absurd, &Selection::default(), false).unwrap();
        for output in [report(&[typical(), absurd]).html(), diff.terminal(Terminal::default())] {
            assert_has(&output, "demo");
            assert_lacks(&output, "NaN");
        }
    }
}
