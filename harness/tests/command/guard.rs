use super::*;

const BASELINE: &str = "irweigh-baseline.toml";

fn blessed() -> Folder {
    let folder = Folder::new();
    folder.write("irweigh.toml", "modules = ['shapes.ll']");
    folder.run("guard --bless", 0);
    folder
}

#[test]
fn a_missing_baseline_is_no_pass() {
    assert_has(&Folder::new().run("guard", 2).err, "--bless");
}

#[test]
fn a_blessed_build_passes_from_any_folder_and_blesses_to_the_same_file() {
    let folder = blessed();
    let first = folder.read(BASELINE);
    let mut elsewhere = folder.command("guard --config ../irweigh.toml");
    folder.write("sub/file", "");
    let output = elsewhere.current_dir(folder.path("sub")).output().unwrap();
    assert!(Printed::with_status(output, 0).out.starts_with("The guard passed.\n"));
    folder.run("guard --bless", 0);
    assert_eq!(folder.read(BASELINE), first);
}

#[test]
fn a_failure_goes_to_the_step_summary_and_blessing_ends_it() {
    let folder = blessed();
    let fewer = |line: &str| {
        if line.starts_with("allocations") { "allocations = 1" } else { line }.to_owned() + "\n"
    };
    folder.write(BASELINE, &folder.read(BASELINE).lines().map(fewer).collect::<String>());
    folder.write("summary.md", "earlier step\n");
    let output = folder.command("guard").env("GITHUB_STEP_SUMMARY", "summary.md").output().unwrap();
    assert_has(&Printed::with_status(output, 1).out, "on shapes.ll, allocations 1 → ");
    assert_has(&folder.read("summary.md"), "earlier step\n### irweigh guard failed");
    folder.run("guard --bless", 0);
    folder.run("guard", 0);
}

#[test]
fn blessing_one_variant_keeps_the_others() {
    let folder = blessed();
    let all = folder.read(BASELINE);
    folder.run(&format!("guard --bless --variants {}", variants()[0]), 0);
    assert_eq!(folder.read(BASELINE), all);
}

#[test]
fn blessing_replaces_a_damaged_baseline_but_no_other_file() {
    let folder = blessed();
    let good = folder.read(BASELINE);
    folder.write(BASELINE, &format!("{good}<<<<<<< HEAD\n"));
    folder.run("guard", 2);
    folder.run("guard --bless", 0);
    assert_eq!(folder.read(BASELINE), good);

    folder.run("guard --bless --baseline shapes.ll", 2);
    assert_eq!(folder.read("shapes.ll"), SHAPES);
    folder.write(BASELINE, &good.replace("version = 2", "version = 3"));
    assert_has(&folder.run("guard --bless", 2).err, "update irweigh");
}

#[test]
fn a_misspelt_setting_is_refused_with_its_line() {
    let folder = blessed();
    folder.write("irweigh.toml", "[tolerance]\nalocations = 2");
    let printed = folder.run("guard", 2);
    for part in ["irweigh.toml", "line 2", "alocations"] {
        assert_has(&printed.err, part);
    }
}

#[test]
#[cfg(unix)]
fn an_outside_subject_is_guarded_on_its_own_files() {
    let folder = Folder::new();
    folder.write("big.mine", "(function main)");
    let configure = |command: &str| {
        let subject = format!("command = {command:?}\nmodules = ['big.mine']");
        folder.write("irweigh.toml", &format!("variants = []\n[subjects.mine]\n{subject}"));
    };
    configure(&subject_with_nodes_of(16));
    folder.run("guard --bless", 0);
    configure(&subject_with_nodes_of(24));
    let printed = folder.run("guard", 1);
    assert_has(&printed.out, "mine: the kind Node (16 → 24): 8 bytes larger");
    assert_has(&printed.out, "cost on big.mine: +800 B in 100 nodes");

    let before = folder.read(BASELINE);
    configure("false");
    folder.run("guard --bless", 2);
    assert_eq!(folder.read(BASELINE), before);
}

/// A project with two modules of one name, blessed from its own folder.
fn with_twins() -> Folder {
    let folder = Folder::new();
    folder.write("debug/app.ll", SHAPES);
    folder.write("release/app.ll", "@a = global i64 2\n");
    let modules = "modules = ['debug/app.ll', 'release/app.ll']";
    folder.write("irweigh.toml", &format!("variants = ['{}']\n{modules}", variants()[0]));
    folder.run("guard --bless", 0);
    folder
}

#[test]
fn modules_of_one_name_match_however_the_config_is_spelled() {
    let folder = with_twins();
    let first = folder.read(BASELINE);
    for config in
        ["./irweigh.toml".into(), "debug/../irweigh.toml".into(), folder.path("irweigh.toml")]
    {
        let run = |line| folder.command(line).arg(&config).output().unwrap();
        assert!(
            Printed::with_status(run("guard --config"), 0).out.starts_with("The guard passed.")
        );
        Printed::with_status(run("guard --bless --config"), 0);
        assert_eq!(folder.read(BASELINE), first);
    }
}

#[test]
fn a_baseline_that_names_modules_from_another_folder_still_matches() {
    let folder = with_twins();
    let first = folder.read(BASELINE);
    let respelled =
        first.replace("\"debug/", "\"/ci/debug/").replace("\"release/", "\"/ci/release/");
    assert_ne!(respelled, first);
    folder.write(BASELINE, &respelled);
    assert!(folder.run("guard", 0).out.starts_with("The guard passed."));
    folder.write("release/app.ll", "@a = global i64 3\n");
    assert_has(&folder.run("guard", 1).out, "unmatched");
}

#[test]
fn a_checkout_with_other_line_ends_is_the_same_module() {
    let folder = blessed();
    let first = folder.read(BASELINE);
    let with_crlf = SHAPES.replace('\n', "\r\n");
    for text in [&with_crlf, &format!("\u{feff}{with_crlf}")] {
        folder.write("shapes.ll", text);
        assert!(folder.run("guard", 0).out.starts_with("The guard passed."));
    }

    // A baseline may hold the digest of the bytes as they were.
    let digest = |text: &str| format!("{:032x}", xxhash_rust::xxh3::xxh3_128(text.as_bytes()));
    assert_has(&first, &digest(SHAPES));
    folder.write(BASELINE, &first.replace(&digest(SHAPES), &digest(&with_crlf)));
    folder.write("shapes.ll", SHAPES);
    assert!(folder.run("guard", 0).out.starts_with("The guard passed."));
    folder.write("shapes.ll", &format!("{SHAPES}; more\n"));
    assert_has(&folder.run("guard", 1).out, "is not the file");
}

#[test]
#[cfg(unix)]
fn blessing_says_when_a_subject_does_not_repeat() {
    let folder = Folder::new();
    let [small, large] = [100, 101].map(subject_with_nodes_of);
    folder.write("weigh", &format!("if rm turn; then {small}; else touch turn; {large}; fi"));
    let printed =
        folder.run("guard shapes.ll --bless --variants none --subject 'mine=sh weigh'", 0);
    assert_has(&printed.out, "do not repeat");
    assert_has(&printed.out, "heap_bytes = 2");
}

#[test]
fn a_comment_keeps_our_command_as_code_and_has_no_blessing_against_a_base() {
    let folder = blessed();
    let fewer = |line: &str| {
        if line.starts_with("allocations") { "allocations = 1" } else { line }.to_owned() + "\n"
    };
    folder.write(BASELINE, &folder.read(BASELINE).lines().map(fewer).collect::<String>());
    let comment = folder.run("guard --markdown", 1).out;
    assert!(comment.starts_with("### irweigh guard failed\n\n- **worse**"), "{comment}");
    assert_has(&comment, "run `irweigh guard --bless` and");

    fs::rename(folder.path(BASELINE), folder.path("base.toml")).unwrap();
    let comment = folder.run("guard --against base.toml --markdown", 1).out;
    assert_has(&comment, "allocations 1 → ");
    assert!(!comment.contains("bless"), "{comment}");
    folder.run("guard --against base.toml --bless", 2);
}
