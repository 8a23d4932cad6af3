use irweigh_subject::Measurement;

use super::*;

fn measure(folder: &Folder, arguments: &str) -> Measurement {
    serde_json::from_str(&folder.run(&format!("measure {arguments}"), 0).out).unwrap()
}

#[test]
fn the_documented_keys_are_there() {
    let printed = Folder::new().run("measure shapes.ll --runs 1", 0);
    let object: serde_json::Value = serde_json::from_str(&printed.out).unwrap();
    let positive = [
        "instructions",
        "values",
        "requested_bytes",
        "live_bytes",
        "peak_bytes",
        "allocations",
        "load_ms",
    ];
    for key in positive {
        assert!(object[key].as_f64().unwrap() > 0.0, "{key}");
    }
    assert!(object["variant"].is_string() && object["unattributed_bytes"].is_i64());
    let row = &object["ledger"][0];
    assert!(row["name"].is_string() && row["count"].is_u64() && row["bytes"].is_u64());
}

#[test]
fn counts_repeat_exactly_wherever_the_file_lies() {
    let folder = Folder::new();
    folder.write("a/much/longer/path/to/the/shapes.ll", SHAPES);
    for variant in variants() {
        let [first, second] = ["shapes.ll", "a/much/longer/path/to/the/shapes.ll"].map(|file| {
            let all = measure(&folder, &format!("{file} --variant {variant} --runs 0"));
            (all.requested_bytes, all.peak_requested_bytes, all.allocations, all.digest)
        });
        assert_eq!(first, second, "{variant}");
    }
}

#[test]
#[cfg(feature = "jemalloc")]
fn under_jemalloc_the_ledger_explains_the_heap_to_the_byte() {
    let folder = Folder::new();
    for variant in variants() {
        let all = measure(
            &folder,
            &format!("shapes.ll --variant {variant} --allocator jemalloc --runs 0"),
        );
        assert_eq!((all.allocator.as_str(), all.unattributed_bytes), ("jemalloc", 0), "{variant}");
        assert!(all.live_bytes > all.requested_bytes);
    }
}

#[test]
fn every_workload_runs_and_an_edit_has_its_heap_measured_again() {
    let all = measure(&Folder::new(), "shapes.ll --workloads all --runs 1");
    let timing = |name| all.timings.iter().find(|timing| timing.workload == name).unwrap();
    assert!(timing("churn").live_bytes_after.unwrap() > all.live_bytes / 2);
    assert_eq!((timing("walk").live_bytes_after, timing("walk").allocations), (None, Some(0)));
    let walks = all.timings.iter().filter(|timing| timing.workload == "walk");
    assert_eq!(Vec::from_iter(walks.map(|it| it.cache)), irweigh_subject::Cache::ALL.map(Some));
    assert_eq!(timing("load").allocations, Some(all.allocations));
}

#[test]
fn a_module_from_standard_input_weighs_the_same() {
    let folder = Folder::new();
    let mut command = folder.command("measure - --runs 1");
    let output = command.stdin(fs::File::open(folder.path("shapes.ll")).unwrap()).output().unwrap();
    let piped: Measurement = serde_json::from_str(&Printed::with_status(output, 0).out).unwrap();
    let named = measure(&folder, "shapes.ll --runs 0");
    assert_eq!((piped.digest, piped.requested_bytes), (named.digest, named.requested_bytes));
}
