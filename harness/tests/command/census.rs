//! `census`, and the other commands on what it writes.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::{Folder, assert_has};

const PROGRAM: &str = r#"
#![allow(dead_code)]
#[global_allocator]
static HEAP: irweigh_subject::Counting<std::alloc::System> =
    irweigh_subject::Counting::new(std::alloc::System);

#[derive(Clone, Default)]
struct Span { start: u64, end: u64, #[cfg(grown)] file: u64 }
#[derive(Clone)]
enum Op { Nop, Call(Span, u64) }
struct Func { body: Vec<Op>, raw: *mut [u8; 9000] }

fn main() {
    let has = |word: &str| std::env::args().any(|argument| argument == word);
    let raw = if has("raw") { Box::into_raw(Box::new([0; 9000])) } else { std::ptr::null_mut() };
    let mut body = vec![Op::Nop; 100];
    body[0] = Op::Call(Span::default(), 0);
    let func = Func { body, raw };
    println!("own output");
    if !has("silent") {
        irweigh_subject::snapshot("parsed", &func);
        irweigh_subject::snapshot("<b>phase</b>", &func.body);
    }
    std::process::exit(if has("fail") { 7 } else { 0 });
}
"#;

/// Holds the program as `before`, and with one more field as `after`.
static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("census-command");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("ir.rs"), PROGRAM).unwrap();
    let rustc = |flags: &[&str]| {
        let mut rustc = Command::new("rustc");
        assert!(
            rustc
                .arg("--edition=2024")
                .args(flags)
                .current_dir(&folder)
                .status()
                .unwrap()
                .success()
        );
    };
    let subject = concat!(env!("CARGO_MANIFEST_DIR"), "/../subject/src/lib.rs");
    rustc(&["--crate-type=lib", "--crate-name=irweigh_subject", subject]);
    let program = ["-g", "-L.", "--extern=irweigh_subject", "ir.rs"];
    rustc(&[&program[..], &["-o", "before"]].concat());
    rustc(&[&program[..], &["-o", "after", "--cfg=grown"]].concat());
    folder
});

fn folder() -> Folder {
    let folder = Folder::new();
    for name in ["before", "after"] {
        std::os::unix::fs::symlink(BUILT.join(name), folder.path(name)).unwrap();
    }
    folder
}

#[track_caller]
fn assert_has_all(text: &str, parts: &[&str]) {
    for part in parts {
        assert_has(text, part);
    }
}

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
    assert!(stdout.starts_with("own output\nparsed: Func\n\nwarning: 73.8% of parsed"), "{stdout}");
    assert_has_all(&stdout, &["Func.raw: raw pointer", "1 × 9.00 kB"]);
    let page = folder.read("irweigh-report/index.html");
    assert_has_all(&page, &["Who owns what", "Func.body", "73.8% of parsed"]);
    assert!(!page.contains("<b>phase"));
    assert_eq!(folder.run("report irweigh-report", 0).out, stdout["own output\n".len()..]);
}

#[test]
fn a_program_that_fails_or_takes_no_snapshot_gets_its_cause() {
    let folder = folder();
    let failed = folder.run("census -- ./before fail", 2);
    assert_has_all(&failed.out, &["3,200 bytes"]);
    assert_has_all(&failed.err, &["exit status 7"]);
    assert_has_all(&folder.run("guard --bless irweigh-report", 2).err, &["a program that failed"]);
    for (line, cause) in [
        ("./before silent", "irweigh_subject::snapshot("),
        ("./before silent fail", "exit status 7"),
        ("./missing", "cannot start ./missing"),
    ] {
        assert_has_all(&folder.run(&format!("census -- {line}"), 2).err, &[cause]);
    }
}

#[test]
fn a_description_in_the_config_file_is_used_or_warned_of() {
    let folder = folder();
    let hint = "version = 1\n[[containers.pointer]]\ntype = \"ir::Func\"\npointer = \"raw\"\n";
    folder.write("irweigh.toml", hint);
    assert_has_all(
        &folder.run("census -- ./before raw", 0).out,
        &["9,000 bytes in 1 block, all of"],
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
    assert_has_all(&stdout, &["ir.rs:10"]);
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
fn the_guard_names_the_field_and_the_variant_that_grew() {
    let folder = folder();
    let config = |program| format!("version = 1\n[census.mine]\ncommand = \"./{program}\"\n");
    folder.write("irweigh.toml", &config("before"));
    folder.run("guard --bless", 0);
    folder.run("guard", 0);
    folder.write("irweigh.toml", &config("after"));
    let causes = ["new field 'file'", "'Call.0' grew from 16 to 24", "ir::Func.body +800 B"];
    assert_has_all(&folder.run("guard", 1).out, &causes);

    // The same from stored results.
    std::fs::remove_file(folder.path("irweigh.toml")).unwrap();
    for (program, line, status) in [("before", "--bless", 0), ("after", "", 1)] {
        folder.run(&format!("census -- env ./{program}"), 0);
        let printed =
            folder.run(&format!("guard irweigh-report --baseline stored.toml {line}"), status);
        assert_has_all(&printed.out, if status == 0 { &[] } else { &causes });
    }
}
