//! `census`, and the other commands on what it writes.

use serde_json::Value;

use crate::assert_has_all;
use crate::census_program::folder;

/// Names the folder that a program writes its snapshots into.
const SNAPSHOTS: &str = "IRWEIGH_CENSUS";

#[test]
fn json_is_all_that_is_printed_and_the_programs_output_is_kept() {
    let printed = folder().run("census --json -- ./before", 0);
    assert_has_all(&printed.err, &["own output"]);
    let json: Value = serde_json::from_str(&printed.out).unwrap();
    let parsed = &json["snapshots"][0];
    assert_eq!(parsed["name"], "parsed");
    for (key, value) in [("reached_bytes", 3200), ("typed_bytes", 3200), ("reached_blocks", 1)] {
        assert_eq!(parsed[key], value);
    }
    let largest = &parsed["types"][0];
    assert_eq!(
        [&largest["name"], &largest["size"], &largest["count"]].map(Value::to_string),
        ["\"ir::Op\"", "32", "100"]
    );
}

#[test]
fn what_is_not_explained_is_the_headline_and_names_stay_text() {
    let folder = folder();
    let stdout = folder.run("census -- ./before raw", 0).out;
    assert!(stdout.starts_with("own output\nparsed: Func\nwarning: 73.8% of parsed"), "{stdout}");
    assert_has_all(&stdout, &["Func.raw: raw pointer", "The page also has <b>phase</b>"]);
    assert!(stdout.lines().count() <= 40, "{stdout}");
    assert_has_all(&folder.run("report irweigh-report --details", 0).out, &["1 × 9.00 kB"]);
    let page = folder.read("irweigh-report/index.html");
    assert_has_all(&page, &["Who owns what", "Func.body", "73.8% of parsed"]);
    assert!(!page.contains("<b>phase"));
    assert_eq!(folder.run("report irweigh-report", 0).out, stdout["own output\n".len()..]);
}

#[test]
fn a_program_that_fails_gets_its_cause() {
    let folder = folder();
    let failed = folder.run("census -- ./before fail", 2);
    assert_has_all(&failed.out, &["3,200 bytes"]);
    assert_has_all(&failed.err, &["exit status 7"]);
    assert_has_all(&folder.run("guard --bless irweigh-report", 2).err, &["a program that failed"]);
    for (line, cause) in
        [("./before silent fail", "exit status 7"), ("./missing", "cannot start ./missing")]
    {
        assert_has_all(&folder.run(&format!("census -- {line}"), 2).err, &[cause]);
    }
}

#[test]
fn a_program_with_snapshots_gets_its_peak_only_on_request_and_the_rest_of_its_heap_by_site() {
    let folder = folder();
    let snapshots = |line: &str| {
        let printed = folder.run(&format!("census --json {line}"), 0).out;
        serde_json::from_str::<Value>(&printed).unwrap()["snapshots"].as_array().unwrap().clone()
    };
    let names = |all: &[Value]| all.iter().map(|it| it["name"].to_string()).collect::<String>();
    let own = snapshots("-- ./before leak");
    assert_eq!(names(&own), r#""parsed""<b>phase</b>""#);
    let leak = &own[0]["sites"][0];
    assert_eq!([&leak["bytes"], &leak["blocks"]], [1_000_000, 1]);
    assert_has_all(&leak.to_string(), &["Vec<u8", "ir::main", "ir.rs:19"]);

    let with_peak = snapshots("--at peak -- ./before late-peak");
    assert_eq!(names(&with_peak), r#""parsed""<b>phase</b>""peak""#);
    assert!(with_peak[2]["heap_bytes"].as_u64().unwrap() > 1_000_000);
    assert_eq!(names(&snapshots("-- ./before silent")), r#""peak""#);
}

#[test]
fn a_description_in_the_config_file_is_used_or_warned_of() {
    let folder = folder();
    let hint = "version = 1\n[[containers.pointer]]\ntype = \"ir::Func\"\npointer = \"raw\"\n";
    folder.write("irweigh.toml", hint);
    assert_has_all(
        &folder.run("census -- ./before raw", 0).out,
        &["12,200 bytes in 2 blocks, all of"],
    );
    folder.write("irweigh.toml", &hint.replace("ir::", ""));
    assert_has_all(&folder.run("census -- ./before raw", 0).err, &["describes `Func`, but"]);
}

#[test]
fn what_if_predicts_the_change_that_diff_then_explains() {
    let folder = folder();
    folder.run("census --out old -- ./before", 0);
    folder.run("census --out new -- ./after", 0);
    let forecast = folder.run("what-if old --grow Span=8 --json", 0).out;
    let forecast: Value = serde_json::from_str(&forecast).unwrap();
    assert_eq!(forecast["forecasts"][0]["change"]["requested_bytes"], 800);
    let diff = folder.run("diff old new", 0).out;
    assert_has_all(
        &diff,
        &["Func.body", "+800 B", "32 → 40", "Op: Call 24 → 32 B", "file is new (8 B)"],
    );
}

#[test]
fn advice_ends_the_summary_and_its_option_prices_it() {
    let folder = folder();
    let advice =
        ["Box the variant Call of Op (1.0% of its nodes): 32 to 8 bytes", "--box Op::Call"];
    let stdout = folder.run("census -- ./before", 0).out;
    assert_has_all(&stdout, &advice);
    assert_has_all(&stdout, &["ir.rs:14"]);
    assert_has_all(&folder.run("what-if irweigh-report", 0).out, &advice);
    assert_has_all(&folder.read("irweigh-report/index.html"), &advice);

    let priced = folder.run("what-if irweigh-report --box Op::Call --json", 0).out;
    let forecast = &serde_json::from_str::<Value>(&priced).unwrap()["forecasts"][0];
    assert_eq!(forecast["change"]["requested_bytes"], 100 * (8 - 32) + 24);
    assert_eq!(forecast["change"]["allocations"], 1);
    assert_eq!(forecast["sizes"][0]["new_size"], 8);
    let mistyped = folder.run("what-if irweigh-report --box Op::Cal", 2).err;
    assert_has_all(&mistyped, &["did you mean `Op::Call`?"]);
    let of_ledger = folder.run("what-if :sample --variant packed-dense --box Op::Call", 2).err;
    assert_has_all(&of_ledger, &["--box needs the results of `irweigh census`"]);
}

#[test]
fn a_snapshot_that_is_cut_short_costs_the_whole_ones_nothing() {
    let folder = folder();
    let cut = format!("sh -c './before && truncate --size=20 \"${SNAPSHOTS}\"/1.index'");
    let printed = folder.run(&format!("census --json -- {cut}"), 2);
    assert_has_all(&printed.err, &["cut short"]);
    let json: Value = serde_json::from_str(&printed.out).unwrap();
    let [whole] = &json["snapshots"].as_array().unwrap()[..] else { panic!("{json}") };
    assert_eq!(whole["reached_bytes"], 3200);
}

#[test]
fn only_its_owner_can_read_a_snapshot_whatever_the_umask() {
    let folder = folder();
    let list = format!("find \"${SNAPSHOTS}\" -printf \"%y %m\\n\" | sort -u >modes");
    folder.run(&format!("census -- sh -c 'umask 0; ./before && {list}'"), 0);
    assert_eq!(folder.read("modes"), "d 700\nf 600\n");
}

#[test]
fn a_program_that_is_replaced_during_the_run_is_not_read_with_the_new_types() {
    let folder = folder();
    for replace in ["cp after program", "cp after new; mv new program"] {
        let line = format!("census -- sh -c 'cp before program; ./program; {replace}'");
        assert_has_all(&folder.run(&line, 2).err, &["program was rebuilt or replaced"]);
    }
    // The same build has the same types.
    folder.run("census -- sh -c 'cp before program; ./program; cp before program'", 0);
}
