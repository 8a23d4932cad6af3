//! What a release stored is read whole. Each fixture is a real run on a tiny module, with most
//! kinds left out.

use std::path::{Path, PathBuf};

use irweigh_results::diff::{MeasurementDiff, Pairs, Selection};
use irweigh_results::{Results, SYSTEM};
use irweigh_subject::AllocatorModel;
use serde_json::{Value, json};

const OF_VERSION_1: [&str; 4] = ["v1", "v1-census", "v1-pipeline", "v1-ratios"];

/// The keys whose figures gain glibc's headers, and the version of the protocol.
const CONVERTED: [&str; 10] = [
    "bytes",
    "edited_bytes",
    "growth_bytes",
    "live_bytes",
    "live_bytes_after",
    "peak_bytes",
    "protocol",
    "rounding",
    "rounding_bytes",
    "unattributed_bytes",
];

fn path(name: &str) -> PathBuf {
    Path::new("tests/fixtures").join(format!("results-{name}.json"))
}

fn json(file: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()
}

fn written(results: &Results) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    results.write(file.path()).unwrap();
    file
}

fn is_empty(value: &Value) -> bool {
    [json!(0), json!(false), json!([]), json!("other"), Value::Null].contains(value)
}

fn assert_kept(stored: &Value, read: &Value, key: &str) {
    match stored {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, it)| assert_kept(it, &read[key], key))
        }
        Value::Array(items) if !items.is_empty() => {
            assert_eq!(items.len(), read.as_array().unwrap().len(), "{key}");
            items.iter().enumerate().for_each(|(at, item)| assert_kept(item, &read[at], key));
        }
        _ if CONVERTED.contains(&key) || (read.is_null() && is_empty(stored)) => {}
        Value::Number(number) => assert_eq!(number.as_f64(), read.as_f64(), "{key}"),
        _ => assert_eq!(stored, read, "{key}"),
    }
}

#[test]
fn version_1_keeps_every_figure_that_holds_no_header() {
    for name in OF_VERSION_1 {
        let stored = json(&path(name));
        let results = Results::read(&path(name)).unwrap();
        assert_kept(&stored["method"], &json!(results.method), "method");
        assert_kept(&stored["modules"], &json!(results.modules), "modules");
        assert_kept(&stored["sweep"], &json!(results.sweep), "sweep");
    }
}

#[test]
fn version_1_gains_eight_bytes_for_each_block_under_glibc_alone() {
    for name in OF_VERSION_1 {
        let stored = &json(&path(name))["modules"][0]["subjects"][0]["measurements"];
        let results = Results::read(&path(name)).unwrap();
        for (at, read) in results.modules[0].subjects[0].measurements.iter().enumerate() {
            let header = if read.allocator == SYSTEM { 8 } else { 0 };
            assert_eq!(read.allocator_model == AllocatorModel::Glibc, header == 8);
            assert_eq!(
                stored[at]["live_bytes"],
                read.live_bytes - header * read.live_blocks.unwrap()
            );
            for (number, row) in read.ledger.iter().enumerate() {
                let stored = &stored[at]["ledger"][number];
                assert_eq!(stored["bytes"], row.bytes - header * row.block_count());
                assert_eq!(row.bytes, row.requested_bytes + row.split.rounding);
            }
            assert!(read.converted && read.peak_bytes >= read.live_bytes);
        }
    }
}

#[test]
fn every_version_comes_back_from_todays_file_as_it_was_read() {
    for name in OF_VERSION_1.into_iter().chain(["v2"]) {
        let results = Results::read(&path(name)).unwrap();
        assert_eq!(Results::read(written(&results).path()).unwrap(), results, "{name}");
    }
}

#[test]
fn version_2_keeps_every_key_and_holds_each_subjects_kinds_once() {
    let stored = json(&path("v2"));
    let results = Results::read(&path("v2")).unwrap();
    assert_eq!(json(written(&results).path()), stored);

    let subject = &results.modules[0].subjects[0];
    assert!(stored["modules"][0]["subjects"][0]["measurements"][0]["kinds"].is_null());
    for measurement in &subject.measurements {
        assert_eq!(json!(measurement.kinds), stored["kinds"][&subject.name]);
        assert!(measurement.listed_blocks() > 0 && !measurement.distributions.is_empty());
    }
}

#[test]
fn what_differs_between_modules_or_allocators_is_not_abridged_away() {
    let mut results = Results::read(&path("v2")).unwrap();
    let spoilers: [fn(&mut irweigh_subject::Measurement); 6] = [
        |it| it.ledger[0].name.push('s'),
        |it| std::sync::Arc::make_mut(&mut it.kinds[1]).size += 8,
        |it| it.ledger[0].split.spare += 1,
        |it| drop(it.ledger.pop()),
        |it| it.distributions.clear(),
        |it| it.kinds.clear(),
    ];
    for spoil in spoilers {
        let mut module = results.modules[0].clone();
        spoil(&mut module.subjects[0].measurements[1]);
        results.modules.push(module);
        assert_eq!(Results::read(written(&results).path()).unwrap(), results);
    }
}

#[test]
fn abridged_rows_are_found_by_name_when_a_script_has_sorted_them() {
    let mut stored = json(&path("v2"));
    let rows = &mut stored["modules"][0]["subjects"][0]["measurements"][1]["ledger"];
    rows.as_array_mut().unwrap().reverse();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), stored.to_string()).unwrap();

    let mut expected = Results::read(&path("v2")).unwrap();
    expected.modules[0].subjects[0].measurements[1].ledger.reverse();
    assert_eq!(Results::read(file.path()).unwrap(), expected);
}

/// The two are of one module, by the release c74cc14 and by a later one.
#[test]
fn the_change_of_measure_is_no_change_in_a_diff() {
    let [old, new] = ["v1-before-v2", "v2"].map(|name| Results::read(&path(name)).unwrap());
    let pairs = Pairs::find(&old.modules, &new.modules, &Selection::default());
    assert_eq!(pairs.all.len(), new.subjects().count());
    for pair in &pairs.all {
        assert!(!MeasurementDiff::has_changed(pair), "{:?}", MeasurementDiff::new(pair).rows);
    }
}
