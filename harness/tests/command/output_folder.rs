//! In the folder of `--out`, irweigh replaces and removes only what it wrote.

use std::collections::BTreeMap;
use std::os::unix::fs::symlink;

use irweigh_reports::authorship::report_files;

use super::*;

/// It leaves the file `measured`.
const MEASURING: &str = "compare shapes.ll --no-llvm --runs 0 --variants none \
    --subject 'mine=touch measured'";

fn compare(options: &str) -> String {
    let variant = variants()[0];
    format!(
        "compare shapes.ll --no-llvm --runs 0 --allocators system --variants {variant} {options}"
    )
}

/// With two different runs, in `a` and `b`.
fn with_runs() -> Folder {
    let folder = Folder::new();
    for name in ["a", "b"] {
        folder.run(&compare(&format!("--no-dhat --commit commit-{name} --out {name}")), 0);
    }
    folder
}

/// Each entry under a folder, with its text if it has one.
fn contents(folder: &Folder, name: &str) -> BTreeMap<String, Option<String>> {
    let root = folder.path(name);
    let entries = walkdir::WalkDir::new(&root).min_depth(1).into_iter().map(Result::unwrap);
    let name = |path: &std::path::Path| path.strip_prefix(&root).unwrap().display().to_string();
    entries.map(|entry| (name(entry.path()), fs::read_to_string(entry.path()).ok())).collect()
}

#[track_caller]
fn assert_refused(folder: &Folder, line: &str, cause: &str) {
    let before = contents(folder, "");
    let printed = folder.run(line, 2);
    assert_has(&printed.err, cause);
    assert_eq!(printed.out, "");
    assert!(contents(folder, "") == before, "`{line}` changed a file");
}

/// The commands that measure, and that write results.
fn runs_into(out: &str) -> Vec<String> {
    let mut lines = vec![format!("{MEASURING} --out {out}")];
    if cfg!(all(target_os = "linux", target_pointer_width = "64")) {
        lines.push(format!("census --out {out} -- touch measured"));
    }
    lines
}

#[test]
fn a_users_own_file_stops_each_command_that_would_replace_it() {
    let folder = with_runs();
    for name in report_files().into_iter().chain(["results.json"]) {
        let mut lines = runs_into("own");
        if name != "results.json" {
            lines.push("report a --out own".into());
        }
        if name == "index.html" {
            lines.push("diff a b --out own".into());
        }
        let own = format!("own/{name}");
        folder.write(&own, "{\"mine\": 1}\n");
        lines.iter().for_each(|line| assert_refused(&folder, line, &own));
        fs::remove_file(folder.path(&own)).unwrap();
    }
}

#[test]
fn a_file_beside_real_results_is_not_taken_for_ours_because_it_looks_a_little_like_it() {
    let folder = with_runs();
    for (name, text) in [
        ("a/index.html", "<!doctype html>\n<title>irweigh: my notes</title>\n".to_owned()),
        ("a/index.html", String::new()),
        ("a/report.md", "### irweigh: what I think of it\n".to_owned()),
        ("a/report.md", folder.read("a/report.md") + "\nMy own notes.\n"),
        ("a/results.csv", "commit,date,author\n".to_owned()),
        ("a/ledger.csv", folder.read("a/ledger.csv").replacen('\n', ",my_column\n", 1)),
    ] {
        let ours = folder.read(name);
        folder.write(name, &text);
        assert_refused(&folder, &format!("{MEASURING} --out a"), name);
        assert_refused(&folder, "report a --out a", name);
        folder.write(name, &ours);
    }
}

#[test]
fn a_link_or_a_folder_in_the_place_of_a_file_is_the_users() {
    let folder = with_runs();
    fs::create_dir(folder.path("own")).unwrap();
    let lines = [&format!("{MEASURING} --out own"), "report a --out own", "diff a b --out own"];
    for target in ["../shapes.ll", "../b/index.html", "../absent"] {
        symlink(target, folder.path("own/index.html")).unwrap();
        for line in lines {
            assert_refused(&folder, line, "own/index.html is a symbolic link");
        }
        fs::remove_file(folder.path("own/index.html")).unwrap();
    }
    fs::create_dir(folder.path("own/index.html")).unwrap();
    lines.iter().for_each(|line| assert_refused(&folder, line, "own/index.html"));

    symlink("a", folder.path("link-to-a")).unwrap();
    folder.run(&compare("--no-dhat --commit through-link --out link-to-a"), 0);
    assert_has(&folder.read("a/results.csv"), "through-link");
}

#[test]
fn a_users_own_folder_is_not_taken_for_an_unfinished_run() {
    let folder = with_runs();
    folder.write("a/irweigh-unfinished/notes.txt", "mine");
    folder.write("own/irweigh-unfinished/results.json", "{}");
    symlink("../own", folder.path("b/irweigh-unfinished")).unwrap();
    for out in ["a", "b", "own"] {
        for line in runs_into(out) {
            assert_refused(&folder, &line, &format!("{out}/irweigh-unfinished"));
        }
    }
    // This is what `kill -9` can leave.
    fs::remove_file(folder.path("a/irweigh-unfinished/notes.txt")).unwrap();
    folder.write("a/irweigh-unfinished/.irweighAb12Cd", "{\"form");
    folder.run(&compare("--no-dhat --out a"), 0);
    assert!(!folder.path("a/irweigh-unfinished").exists());
}

#[test]
fn a_file_that_appears_during_a_run_is_kept_and_so_is_the_run() {
    for (out, name) in [("new", "results.json"), ("new", "report.md"), ("a", "report.md")] {
        let folder = with_runs();
        folder.write("subject", &format!("echo mine >{out}/{name}; {}", subject_with_nodes_of(8)));
        let subject = subject_option("sh subject");
        let printed = folder.run(&compare(&format!("--no-dhat {subject} --out {out}")), 2);
        assert_has(&printed.err, &format!("{out}/{name} was not written by irweigh"));
        assert_eq!(folder.read(&format!("{out}/{name}")), "mine\n");
        assert_has(&folder.read(&format!("{out}/irweigh-unfinished/results.csv")), ",mine,");
    }
}

#[test]
fn the_files_of_the_first_release_are_replaced() {
    let folder = Folder::new();
    let results = include_str!("../../../results/tests/fixtures/results-v1.json");
    let page = "<!doctype html>\n<html lang=\"en\">\n<link rel=\"icon\" href=\"data:,\">\n\
        <title>irweigh: 1 subject on old</title>\n<script>\n</script>\n</body>\n</html>";
    let markdown = "### irweigh: 1 subject on old\n\n\
        <details><summary>Method</summary>\n\n\n</details>\n";
    let times = "commit,date,module,subject,allocator,workload,operations,runs,median_ns,low_ns,\
        high_ns,allocations,live_bytes_after\n";
    let files = [
        ("out/results.json", results),
        ("out/index.html", page),
        ("out/report.md", markdown),
        ("out/times.csv", times),
    ];
    files.iter().for_each(|(name, text)| folder.write(name, text));
    folder.run(&compare("--no-dhat --out out"), 0);
    for (name, text) in files {
        assert_ne!(folder.read(name), text, "{name}");
    }
}

#[test]
fn an_earlier_runs_profiles_go_with_it_and_a_users_own_stay() {
    let folder = Folder::new();
    let profile = format!("out/dhat/1-shapes.ll.{}.json", variants()[0]);
    let others = "{\"dhatFileVersion\": 2, \"cmd\": \"my-compiler\"}";
    folder.write(&profile, others);
    assert_refused(&folder, &compare("--dhat-profiles --out out"), &profile);

    fs::rename(folder.path(&profile), folder.path("out/dhat/1-mine.json")).unwrap();
    folder.run(&compare("--dhat-profiles --out out"), 0);
    folder.run("report out --out out", 0);
    assert!(folder.path(&profile).exists());
    folder.run(&compare("--no-dhat --out out"), 0);
    assert_eq!(contents(&folder, "out/dhat"), [("1-mine.json".into(), Some(others.into()))].into());
}

#[test]
fn a_diffs_page_replaces_a_whole_report_and_leaves_other_files_alone() {
    let folder = with_runs();
    folder.run("report a --out page", 0);
    folder.write("page/times.csv", "mine");
    folder.write("page/results.json", "[]");
    for _ in 0..2 {
        folder.run("diff a b --out page", 0);
        let names: Vec<_> = contents(&folder, "page").into_keys().collect();
        assert_eq!(names, ["index.html", "results.json", "times.csv"]);
    }
    assert_has(&folder.read("page/index.html"), "irweigh: diff of");
}

#[test]
fn a_report_goes_beside_results_only_if_it_shows_them() {
    let folder = with_runs();
    assert_refused(&folder, "report a --out b", "b/results.json holds another run");

    let run = contents(&folder, "a");
    folder.write("history/1.json", &folder.read("a/results.json"));
    for line in ["report a/results.json b --out a", "report history/1.json b --out a"] {
        folder.run(line, 0);
        assert_has(&folder.read("a/results.csv"), "commit-a");
        assert_has(&folder.read("a/results.csv"), "commit-b");
        folder.run("report a --out a", 0);
        assert!(contents(&folder, "a") == run, "{line}");
    }
}

#[test]
fn markdown_needs_no_room_in_the_default_folder() {
    let folder = with_runs();
    folder.run("report b", 0);
    folder.run("report a", 0);
    assert_eq!(folder.read("irweigh-report/index.html"), folder.read("a/index.html"));

    folder.run(&compare("--no-dhat"), 0);
    assert_refused(&folder, "report a", "irweigh-report/results.json holds another run");
    let before = contents(&folder, "");
    assert_eq!(folder.run("report a --markdown", 0).out, folder.read("a/report.md"));
    assert!(contents(&folder, "") == before);
}
