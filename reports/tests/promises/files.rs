use std::fs;
use std::path::Path;

use irweigh_reports::{Diff, DiffOptions, Results, Terminal, write_atomically};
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
    let results = read(include_bytes!("../fixtures/results-v1.json")).unwrap();
    let module = &results.modules[0];
    let tagged = module.subject("tagged-folding").unwrap();
    let measurement = tagged.under("jemalloc").unwrap();
    let rows: u64 = measurement.ledger.iter().map(|row| row.bytes).sum();
    assert_eq!(rows as i64 + measurement.unattributed_bytes, measurement.live_bytes as i64);
    assert_eq!(tagged.dhat.as_ref().unwrap().live_bytes, measurement.requested_bytes);
    assert!(module.subject("llvm-22").unwrap().predicted_jemalloc_bytes.is_some());

    let html = report(&[results]).html();
    assert_has(&html, "Dropping the vtable saves 8 bytes a value.");
    for section in ["where-the-bytes-are", "byte-by-byte", "allocations", "lookups", "workloads"] {
        assert_has(&html, &format!("<section id=\"{section}\">"));
    }
}

#[track_caller]
fn assert_keeps_every_key(fixture: &[u8], shown: &[&str]) {
    let results = read(fixture).unwrap();
    let json = |bytes: &[u8]| serde_json::from_slice::<Value>(bytes).unwrap();
    assert_eq!(json(&written(&results)), json(fixture));

    let html = report(&[results]).html();
    for text in shown {
        assert_has(&html, text);
    }
}

/// A real run of LLVM alone through a pipeline, with most kinds and points left out.
#[test]
fn a_file_with_a_pipeline_and_distributions_keeps_every_key() {
    assert_keeps_every_key(
        include_bytes!("../fixtures/results-v1-pipeline.json"),
        &["<section id=\"while-passes-run\">", "<section id=\"distributions\">"],
    );
}

/// A real run with `--counts`, with most kinds and rows left out.
#[test]
fn a_file_with_ratios_a_control_and_counts_keeps_every_key() {
    let fixture = include_bytes!("../fixtures/results-v1-ratios.json");
    assert_keeps_every_key(fixture, &["control", "mispredicted"]);
}

#[test]
fn a_census_keeps_every_key() {
    let fixture = include_bytes!("../fixtures/results-v1-census.json");
    assert_keeps_every_key(fixture, &["Who owns what", "Func.raw"]);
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
            br#"{"format": "irweigh-results", "version": 2, "modules": 7}"#,
            "version 2 of the result format",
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
        let mut json = serde_json::to_value(typical()).unwrap();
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
        let mut absurd: Results = serde_json::from_value(json).unwrap();
        absurd.method.commit = "later".into();
        let diff = Diff::new(&typical(), &absurd, &DiffOptions::default()).unwrap();
        for output in [report(&[typical(), absurd]).html(), diff.terminal(Terminal::default())] {
            assert_has(&output, "demo");
            assert_lacks(&output, "NaN");
        }
    }
}

#[test]
#[cfg(unix)]
fn a_file_is_replaced_whole_through_its_link_and_nothing_is_left_behind() {
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("file"), folder.path().join("link"));
    fs::write(&file, "old").unwrap();
    std::os::unix::fs::symlink(&file, &link).unwrap();
    let reader = fs::File::open(&file).unwrap();
    let permissions = file.metadata().unwrap().permissions();

    write_atomically(&link, "new").unwrap();
    assert_eq!(std::io::read_to_string(reader).unwrap(), "old");
    assert_eq!(fs::read_to_string(&file).unwrap(), "new");
    assert_eq!(file.metadata().unwrap().permissions(), permissions);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
#[cfg(unix)]
fn a_replaced_file_keeps_its_mode() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("baseline.toml");
    write_atomically(&file, "first").unwrap();
    for mode in [0o600, 0o640, 0o666, 0o400, 0o755] {
        fs::set_permissions(&file, PermissionsExt::from_mode(mode)).unwrap();
        write_atomically(&file, &mode.to_string()).unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), mode.to_string());
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o7777, mode);
    }
}

#[test]
#[cfg(unix)]
fn a_link_to_a_file_that_is_yet_to_be_written_stays_a_link() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("link");
    std::os::unix::fs::symlink("file", &link).unwrap();
    write_atomically(&link, "new").unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(folder.path().join("file")).unwrap(), "new");
}
