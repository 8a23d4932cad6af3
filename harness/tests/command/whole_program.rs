//! `census` of a program that knows nothing of irweigh, and the other commands on what it writes.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use irweigh_subject::census::Census;
use serde_json::Value;

use crate::{Folder, Printed, assert_has, assert_has_all};

const SOURCE: &str = include_str!("../programs/whole.rs");

fn flags(build: &str) -> &'static [&'static str] {
    match build {
        "debug" => &["-g"],
        "release" => &["-g", "-O"],
        "grown" => &["-g", "-O", "--cfg=grown"],
        "jemalloc" => &["-g", "-O", "--cfg=jemalloc", "-Csymbol-mangling-version=v0"],
        "mimalloc" => &["-g", "-O", "--cfg=mimalloc"],
        "stripped-mimalloc" => &["--cfg=mimalloc", "-Cstrip=symbols"],
        "pool" => &["-g", "--cfg=pool"],
        "stripped-pool" => &["--cfg=pool", "-Cstrip=symbols"],
        "plain" => &["-Cstrip=debuginfo"],
        "lines" => &["-Cdebuginfo=line-tables-only"],
        "stripped" => &["-Cstrip=symbols"],
        "split" => &["-g", "-Csplit-debuginfo=packed", "-Crelocation-model=static"],
        "static" => &["-Ctarget-feature=+crt-static"],
        other => panic!("{other}"),
    }
}

/// A crate that these tests depend on, as Cargo last built it.
fn library(name: &str, folder: &Path) -> Option<String> {
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let is_it = |file: &PathBuf| {
        let file = file.file_name().unwrap().to_string_lossy();
        file.starts_with(&format!("lib{name}-")) && file.ends_with(".rlib")
    };
    let newest = files.filter(is_it).max_by_key(|it| it.metadata().unwrap().modified().unwrap())?;
    Some(format!("--extern={name}={}", newest.display()))
}

fn program(build: &'static str) -> PathBuf {
    static BUILT: Mutex<BTreeMap<&str, PathBuf>> = Mutex::new(BTreeMap::new());
    let compile = || {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("whole").join(build);
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("app.rs"), SOURCE).unwrap();
        let libraries = std::env::current_exe().unwrap().with_file_name("");
        let mut rustc = Command::new("rustc");
        rustc.args(["--edition=2024", "app.rs"]).args(flags(build)).current_dir(&folder);
        rustc.arg(format!("-Ldependency={}", libraries.display()));
        rustc.args(
            ["mimalloc", "tikv_jemallocator"].iter().filter_map(|it| library(it, &libraries)),
        );
        Printed::with_status(rustc.output().unwrap(), 0);
        folder.join("app")
    };
    BUILT.lock().unwrap().entry(build).or_insert_with(compile).clone()
}

fn folder_with(builds: &[&'static str]) -> Folder {
    let folder = Folder::new();
    for build in builds {
        std::os::unix::fs::symlink(program(build), folder.path(build)).unwrap();
    }
    folder
}

/// The snapshots, and what went to standard error.
fn census(folder: &Folder, line: &str, status: i32) -> (Vec<Census>, String) {
    let printed = folder.run(&format!("census --json {line}"), status);
    let mut json: Value = serde_json::from_str(&printed.out).unwrap();
    (serde_json::from_value(json["snapshots"].take()).unwrap(), printed.err)
}

fn count(census: &Census, name: &str) -> u64 {
    census.types.iter().find(|row| row.name == name).map_or(0, |row| row.count)
}

fn assert_is_the_programs_own(build: &'static str, arguments: &str) {
    let folder = folder_with(&[build]);
    let (snapshots, printed) = census(&folder, &format!("-- ./{build} {arguments}"), 0);
    let figures: Vec<u64> = printed.split_whitespace().map_while(|it| it.parse().ok()).collect();
    let ([peak], &[own_peak, nodes]) = (&snapshots[..], &figures[..]) else { panic!("{printed}") };
    let case = format!("{build} {arguments}: {:#?}", peak.sites);
    assert_eq!(peak.name, "peak");
    assert!(peak.heap_bytes.abs_diff(own_peak) < own_peak / 100, "{} {own_peak}", peak.heap_bytes);
    assert_eq!(count(peak, "app::Node"), nodes, "{case}");
    assert!(peak.typed_bytes > peak.heap_bytes / 100 * 99, "{case}");
    let untyped = peak.sites.iter().filter(|site| site.type_name.is_none());
    assert_eq!(peak.typed_bytes + untyped.map(|it| it.bytes).sum::<u64>(), peak.heap_bytes);
    let measurement = folder.results().modules.remove(0).subjects.remove(0).measurements.remove(0);
    assert_eq!(measurement.requested_bytes, peak.heap_bytes);
    let allocator = if build.ends_with("malloc") { build } else { "system" };
    assert_eq!(measurement.allocator, allocator);
}

fn assert_holds_with_threads_and_without(build: &'static str) {
    for arguments in ["build 1", "compile 2 0", "compile 3 1", "compile 4 5"] {
        assert_is_the_programs_own(build, arguments);
    }
}

#[test]
fn the_peak_and_its_counts_are_the_programs_own_under_the_system_allocator() {
    assert_holds_with_threads_and_without("release");
    assert_is_the_programs_own("debug", "compile 5 2");
    assert_is_the_programs_own("split", "build 6");
}

#[test]
#[cfg(feature = "jemalloc")]
fn the_peak_and_its_counts_are_the_programs_own_under_jemalloc() {
    assert_holds_with_threads_and_without("jemalloc");
}

#[test]
fn the_peak_and_its_counts_are_the_programs_own_under_mimalloc() {
    assert_holds_with_threads_and_without("mimalloc");
}

#[test]
fn a_count_is_exact_or_says_that_it_is_not() {
    for build in ["release", "debug"] {
        let folder = folder_with(&[build]);
        let peak = |how: &str| census(&folder, &format!("-- ./{build} hide {how}"), 0).0.remove(0);
        for (how, name) in [("twins", "app::Left"), ("tree", "app::Left"), ("rc", "app::Shared")] {
            assert_eq!(count(&peak(how), name), 13_700, "{build} {how}");
        }
        let reused = peak("reused");
        let is_uncounted = reused.sites[0].bytes == 24 * 13_700 && !reused.sites[0].is_counted;
        assert!(count(&reused, "app::Left") == 13_700 || is_uncounted, "{:?}", reused.fields);
        assert_eq!(count(&reused, "app::Right"), 0);
    }
}

#[test]
fn every_block_has_an_owner_or_a_site_and_says_how_it_is_known() {
    let (snapshots, _) = census(&folder_with(&["release"]), "--at exit -- ./release keep", 0);
    let exit = &snapshots[0];
    assert_eq!(exit.name, "exit");
    for (name, bytes) in [("static app::TABLE", 800_000), ("thread-local app::CACHE[]", 200_000)] {
        let field = exit.fields.iter().find(|field| field.name == name);
        assert_eq!(field.map(|it| (it.bytes, it.is_typed_by_site)), Some((bytes, false)), "{name}");
    }
    let site = |bytes| exit.sites.iter().find(|site| site.bytes == bytes).unwrap();
    for (bytes, container, is_counted) in [
        (40_000, Some("alloc::boxed::Box<app::Leaked"), true),
        (160_000, Some("alloc::vec::Vec<app::Forgotten"), false),
        (300_000, None, false),
    ] {
        let site = site(bytes);
        assert_eq!(site.type_name.as_deref().and_then(|it| it.split(',').next()), container);
        assert_eq!(site.is_counted, is_counted);
        assert_has(&site.function, "app::keep");
        assert_has(site.location.as_ref().unwrap(), "app.rs:");
    }
    assert_eq!([count(exit, "app::Leaked"), count(exit, "app::Forgotten")], [1000, 0]);
    let forgotten = exit.types.iter().find(|row| row.name == "app::Forgotten").unwrap();
    assert_eq!(forgotten.uncounted_bytes, 160_000);
    let resident = exit.resident.unwrap();
    assert!(resident.untouched_bytes > 1_300_000 && resident.file_bytes > 0, "{resident:?}");
}

#[test]
fn the_report_says_what_is_not_known_and_then_goes_from_the_heap_to_resident_memory() {
    let folder = folder_with(&["release"]);
    let printed = folder.run("census --details -- ./release keep", 0).out.replace("\n", " ");
    let parts = [
        "app at its peak",
        "has no type",
        "The counts of Forgotten in peak are too low",
        "Resident memory reached",
        "never touched",
        "static TABLE",
        "The heap over time",
        "≥ 0",
        "only the site",
    ];
    let places =
        parts.map(|part| printed.find(part).unwrap_or_else(|| panic!("{part}: {printed}")));
    assert!(places.is_sorted(), "{printed}");
    assert_has_all(&folder.read("irweigh-report/index.html"), &["Allocation sites", "peak: 1.5"]);
}

#[test]
fn a_function_is_a_moment() {
    let folder = folder_with(&["release"]);
    let (snapshots, printed) = census(&folder, "--at lower --at peak -- ./release compile 1", 0);
    let [before, peak] = &snapshots[..] else { panic!("{printed}") };
    assert_eq!([&before.name, &peak.name], ["lower", "peak"]);
    assert_eq!(count(before, "app::Node"), count(peak, "app::Node"));
    assert!(before.heap_bytes + 100_000 < peak.heap_bytes);
    for (moment, cause) in [("lowr", "has no function `lowr`"), ("app::keep", "never called")] {
        let line = format!("census --at {moment} -- ./release build");
        assert_has(&folder.run(&line, 2).err, cause);
    }
}

#[test]
fn diff_what_if_and_the_guard_work_on_a_peak() {
    let folder = folder_with(&["release", "grown"]);
    let (old, _) = census(&folder, "--out old -- ./release build 1", 0);
    let (new, _) = census(&folder, "--out new -- ./grown build 1", 0);
    let forecast = folder.run("what-if old --grow Node=8 --json", 0).out;
    let forecast: Value = serde_json::from_str(&forecast).unwrap();
    let predicted = forecast["forecasts"][0]["change"]["requested_bytes"].as_u64().unwrap();
    assert!(predicted.abs_diff(new[0].heap_bytes - old[0].heap_bytes) < 100, "{predicted}");
    assert_has_all(&folder.run("diff old new", 0).out, &["Kind::Add.0", "line is new (8 B)"]);
    assert_has(&folder.run("what-if old", 0).out, "--box Kind::Call");

    let config = |command: &str| format!("version = 1\n[census.app]\ncommand = \"{command}\"\n");
    folder.write("irweigh.toml", &config("./release build 1"));
    folder.run("guard --bless", 0);
    folder.write("irweigh.toml", &config("././././././././release build 1"));
    folder.run("guard", 0);
    folder.write("irweigh.toml", &config("./grown build 1"));
    assert_has_all(&folder.run("guard", 1).out, &["app::Node", "on peak, heap bytes"]);
}

#[test]
fn the_program_notices_nothing_and_a_shell_around_it_is_passed_over() {
    let folder = folder_with(&["release"]);
    let line = "census --json -- sh -c 'echo text | ./release filter | cat >printed'";
    let json: Value = serde_json::from_str(&folder.run(line, 0).out).unwrap();
    assert_eq!(json["snapshots"].as_array().unwrap().len(), 1);
    assert_eq!(json["snapshots"][0]["program"], "app");
    let mut alone = Command::new("sh");
    alone.args(["-c", "echo text | ./release filter"]).current_dir(folder.path(""));
    assert_eq!(folder.read("printed"), Printed::with_status(alone.output().unwrap(), 0).out);
}

#[test]
fn each_program_of_a_command_has_its_highest_peak() {
    let folder = folder_with(&["release", "debug"]);
    let line = "-- sh -c './release keep; ./release compile 1 4; ./release keep; ./debug keep'";
    let (snapshots, _) = census(&folder, line, 0);
    let [first, second] = &snapshots[..] else { panic!("{}", snapshots.len()) };
    assert_eq!([&first.name, &second.name], ["peak", "peak of app"]);
    assert!(count(first, "app::Node") > 0 && count(second, "app::Leaked") == 1000);
}

#[test]
fn a_program_that_ends_abruptly_has_its_peak_and_its_cause() {
    let folder = folder_with(&["release"]);
    let (replaced, _) = census(&folder, "-- ./release exec", 0);
    let (aborted, cause) = census(&folder, "-- ./release abort", 2);
    assert_has(&cause, "SIGABRT");
    assert_eq!(count(&aborted[0], "app::Node"), count(&replaced[0], "app::Node"));
    let (killed, cause) = census(&folder, "-- ./release kill", 2);
    assert_has_all(&cause, &["SIGKILL", "that of its last copy"]);
    assert!(killed[0].heap_bytes > aborted[0].heap_bytes / 2);
}

#[test]
fn without_debug_info_the_heap_is_given_by_site_with_the_lines_to_add() {
    let folder = folder_with(&["release", "plain", "lines", "stripped"]);
    let whole = census(&folder, "-- ./release build 1", 0).0[0].heap_bytes;
    for (build, lack, function) in [
        ("plain", "has no debug info", "app::node"),
        ("lines", "only line tables", "app::node"),
        ("stripped", "is stripped", "app+0x"),
    ] {
        let (snapshots, printed) = census(&folder, &format!("-- ./{build} build 1"), 0);
        assert_has_all(&printed, &[lack, "debug = true"]);
        assert!(snapshots[0].heap_bytes.abs_diff(whole) < 100, "{build}");
        assert_has(&snapshots[0].sites[0].function, function);
    }
}

#[test]
fn what_cannot_be_watched_is_refused_with_its_cause() {
    let folder = folder_with(&["pool", "stripped-pool", "stripped-mimalloc", "static"]);
    folder.write("empty.rs", "fn main() {}");
    let mut rustc = Command::new("rustc");
    Printed::with_status(rustc.arg("empty.rs").current_dir(folder.path("")).output().unwrap(), 0);
    folder.write("script", "#!/bin/sh\necho\n");
    std::fs::set_permissions(folder.path("script"), PermissionsExt::from_mode(0o755)).unwrap();
    for (command, cause) in [
        ("./pool build", "hands out memory of its own"),
        ("./stripped-pool build", "a global allocator of its own"),
        ("./stripped-mimalloc build", "has mimalloc linked in, and is stripped"),
        ("./static build", "./static is linked statically"),
        ("sh -c './static build; true'", "./static is linked statically"),
        ("./empty", "it never allocated"),
        ("./script", "is a script"),
    ] {
        let printed = folder.run(&format!("census --json -- {command}"), 2);
        assert_has(&printed.err, cause);
        assert_eq!(printed.out, "", "{command}");
    }
}

#[test]
fn a_cargo_project_is_built_apart_and_its_tests_can_be_weighed() {
    let folder = Folder::new();
    let manifest =
        "[package]\nname = \"app\"\nedition = \"2024\"\n[profile.release]\nstrip = true\n";
    folder.write("Cargo.toml", manifest);
    folder.write("src/main.rs", &format!("{SOURCE}\n#[test]\nfn builds() {{ build(1) }}"));
    let script = r#"fn main() { assert_eq!(std::env::var("LD_PRELOAD").unwrap_or_default(), "") }"#;
    folder.write("build.rs", script);
    let (built, printed) = census(&folder, "--cargo -- build 1", 0);
    assert!(count(&built[0], "app::Node") > 0, "{printed}");
    assert!(!folder.path("target/release").exists());
    let (tested, _) = census(&folder, &format!("-- {} test", env!("CARGO")), 0);
    assert_eq!(tested.len(), 1);
    assert_eq!(count(&tested[0], "app::Node"), count(&built[0], "app::Node"));
}
