use irweigh_results::statistics::Benchmark;

use super::*;

/// The least work that still gives figures.
fn quick(arguments: &str) -> String {
    format!("compare --no-llvm --no-dhat --runs 0 --variants {} {arguments}", variants()[0])
}

#[test]
fn every_variant_is_counted_timed_and_reported() {
    let folder = Folder::new();
    let options = "--no-llvm --no-dhat --runs 2 --sweep 1000 --workloads load,lookup,walk,drop";
    let printed = folder.run(&format!("compare shapes.ll {options}"), 0);
    let results = folder.results();
    assert!(results.finished);
    assert_has(&results.method.profile, "opt-level");
    assert_eq!(results.sweep.len(), 2 * irweigh_variants::tables().len());
    assert!(results.sweep.iter().all(|point| point.series.is_some() && point.cache.is_some()));
    let [module] = results.modules.as_slice() else { panic!("not one module") };
    assert_has(&folder.read("irweigh-report/index.html"), "Cheapest wins");
    for variant in variants() {
        assert_has(&printed.out, variant);
        assert_has(&folder.read("irweigh-report/index.html"), variant);
        let subject = module.subject(variant).unwrap();
        assert_eq!(subject.under("jemalloc").is_some(), cfg!(feature = "jemalloc"));
        for measurement in &subject.measurements {
            assert_eq!(measurement.instructions, SHAPES_INSTRUCTIONS);
            assert_eq!(measurement.digest, module.content_digest);
        }
        let timings = &subject.under("system").unwrap().timings;
        let names: Vec<_> = timings.iter().map(|it| Benchmark::of(it).to_string()).collect();
        assert_eq!(names, ["load", "hot lookup", "cold lookup", "hot walk", "cold walk", "drop"]);
        assert!(timings.iter().all(|it| it.samples_ns.len() == 2 && it.allocations.is_some()));
    }
}

#[test]
fn dhat_agrees_with_the_counting_allocator_and_writes_its_profile_on_request() {
    let folder = Folder::new();
    folder.run(&quick("shapes.ll").replace("--no-dhat", "--dhat-profiles"), 0);
    let subject = &folder.results().modules[0].subjects[0];
    let dhat = subject.dhat.as_ref().unwrap();
    let counted = &subject.measurements[0];
    assert_eq!(
        (dhat.live_bytes, dhat.total_blocks),
        (counted.requested_bytes, counted.allocations)
    );
    assert!(dhat.call_sites.iter().any(|site| site.function.contains("irweigh_core")));
    let profile = folder.read(&format!("irweigh-report/dhat/1-shapes.ll.{}.json", subject.name));
    assert_has(&profile, "dhatFileVersion");
}

#[test]
fn a_bad_file_loses_no_other_result() {
    let folder = Folder::new();
    folder.write("bad.ll", &SHAPES.replace("mul nsw", "mull nsw"));
    let printed = folder.run(&quick("bad.ll absent.ll shapes.ll"), 2);
    for part in ["bad.ll:14:11", "mull nsw", "absent.ll"] {
        assert_has(&printed.err, part);
    }
    let modules = folder.results().modules;
    let failed: Vec<_> = modules.iter().map(|module| module.failure.is_some()).collect();
    assert_eq!(failed, [true, true, false]);
    assert_eq!(modules[2].subjects[0].measurements[0].instructions, SHAPES_INSTRUCTIONS);
}

#[test]
fn a_run_without_figures_leaves_the_last_results_alone() {
    let folder = Folder::new();
    folder.run(&quick("shapes.ll"), 0);
    let before = folder.results();
    folder.run(&quick("shpaes.ll"), 2);
    assert_eq!(folder.results(), before);
}

#[test]
fn each_file_of_a_folder_is_weighed_by_itself_under_a_name_of_its_own() {
    let folder = Folder::new();
    for name in ["build/a/größe.ll", "build/b/größe.ll", "build/c.ll"] {
        folder.write(name, SHAPES);
    }
    folder.write("build/notes.txt", "not a module");
    assert_has(&folder.run(&quick("build"), 0).err, "notes.txt");
    let names: Vec<_> = folder.results().modules.into_iter().map(|module| module.name).collect();
    assert_eq!(names, ["build/a/größe.ll", "build/b/größe.ll", "c.ll"]);
}

#[test]
fn without_a_module_or_a_toolchain_the_sample_is_weighed() {
    let folder = Folder::new();
    let mut command = folder.command(&quick("--allocators system"));
    let printed = Printed::with_status(command.env("RUSTC", "./absent").output().unwrap(), 0);
    assert_has(&printed.err, "built-in sample");
    assert!(folder.results().modules[0].subjects[0].measurements[0].instructions > 10_000);
}

#[test]
fn stored_results_can_be_rendered_again_and_compared() {
    let folder = Folder::new();
    folder.run(&quick("shapes.ll --out old"), 0);
    folder.write("shapes.ll", &format!("{SHAPES}\n@more = global [2 x i64] [i64 7, i64 8]\n"));
    folder.run(&quick("shapes.ll --out new"), 0);
    assert_has(&folder.run("diff old/results.json new --markdown", 0).out, variants()[0]);
    folder.run("report new/results.json --out again", 0);
    assert_eq!(folder.read("again/index.html"), folder.read("new/index.html"));
    assert_has(&folder.run("report shapes.ll", 2).err, "not an irweigh result file");
}

#[test]
#[cfg(unix)]
fn a_crashed_subject_loses_no_other_result() {
    let folder = Folder::new();
    let crashing = subject_option("sh -c 'kill -KILL $$'");
    assert_has(&folder.run(&quick(&format!("shapes.ll {crashing}")), 2).err, "mine on shapes.ll");
    let module = &folder.results().modules[0];
    assert_has(module.subject("mine").unwrap().failure.as_ref().unwrap(), "SIGKILL");
    assert!(!module.subject(variants()[0]).unwrap().measurements.is_empty());
}

#[test]
#[cfg(unix)]
fn a_file_in_a_subjects_own_format_is_weighed_by_it_alone() {
    let folder = Folder::new();
    folder.write("big.mine", "(function main)");
    folder.run(&quick(&format!("big.mine {}", subject_option(&subject_with_nodes_of(16)))), 0);
    let module = &folder.results().modules[0];
    assert_eq!((module.subjects.len(), &module.failure), (1, &None));
    assert_eq!(module.subjects[0].measurements[0].live_bytes, 1600);
}

#[test]
#[cfg(unix)]
fn an_interrupted_run_keeps_what_it_had_finished() {
    let folder = Folder::new();
    let interrupting = subject_option("sh -c 'kill -TERM $PPID; sleep 600'");
    folder.run(&quick(&format!("shapes.ll {interrupting}")), 130);
    let results = folder.results();
    assert!(!results.finished);
    assert!(!results.modules[0].subject(variants()[0]).unwrap().measurements.is_empty());
    assert!(folder.path("irweigh-report/index.html").exists());
}

#[test]
#[cfg(unix)]
fn no_variant_is_weighed_when_none_is_asked_for() {
    let folder = Folder::new();
    let subject = subject_option(&subject_with_nodes_of(16));
    folder.run(&format!("compare shapes.ll --no-llvm --runs 0 --variants none {subject}"), 0);
    let [only] = &folder.results().modules[0].subjects[..] else { panic!("not one subject") };
    assert_eq!(only.name, "mine");
    assert_has(&folder.run("compare shapes.ll --no-llvm --variants none", 2).err, "no variant");
    let both = format!("compare shapes.ll --variants none,{}", variants()[0]);
    assert_has(&folder.run(&both, 2).err, "beside other variants");
}

#[test]
#[cfg(unix)]
fn a_finished_run_stays_until_another_has_finished() {
    let folder = Folder::new();
    let files =
        || ["results.json", "index.html"].map(|f| folder.read(&format!("irweigh-report/{f}")));
    folder.run(&quick("shapes.ll"), 0);
    let finished = files();
    folder.write("other.ll", SHAPES);
    for (ending, status) in [
        ("kill -TERM $PPID; sleep 600", Some(130)),
        ("exit 1", Some(2)),
        ("kill -KILL $PPID", None),
    ] {
        let subject = subject_option(&format!("sh -c '{ending}'"));
        let mut command = folder.command(&quick(&format!("other.ll {subject}")));
        let output = command.env("TMPDIR", folder.path("")).output().unwrap();
        assert_eq!(output.status.code(), status);
        assert_eq!(files(), finished, "{ending}");
        assert_has(&folder.read("irweigh-report/irweigh-unfinished/results.json"), "other.ll");
    }
    folder.run(&quick("other.ll"), 0);
    assert!(files().iter().all(|file| file.contains("other.ll")));
    assert!(!folder.path("irweigh-report/irweigh-unfinished").exists());
}

#[test]
fn a_project_is_weighed_whole_and_timed_on_its_largest_file() {
    let folder = Folder::new();
    for number in 0..13 {
        folder.write(&format!("many/{number}.ll"), &format!("{SHAPES}{}", "\n".repeat(number)));
    }
    let line = format!("compare many --no-llvm --no-dhat --sweep 0 --variants {}", variants()[0]);
    assert_has(&folder.run(&line, 0).out, "In total: 13 modules with 195 instructions");
    let timed = || {
        let mut modules = folder.results().modules;
        modules.retain(|module| !module.subjects[0].measurements[0].timings.is_empty());
        modules.into_iter().map(|module| module.name).collect::<Vec<_>>()
    };
    assert_eq!(timed(), ["12.ll"]);
    folder.run(&format!("{line} --runs 1 --workloads load"), 0);
    assert_eq!(timed().len(), 13);
}

#[test]
fn a_diff_is_written_as_a_page_but_never_over_a_report() {
    let folder = Folder::new();
    folder.run(&quick("shapes.ll --out old"), 0);
    folder.write("shapes.ll", &format!("{SHAPES}@more = global i32 7\n"));
    folder.run(&quick("shapes.ll --out new"), 0);
    folder.run("diff old new --out change", 0);
    assert_has(&folder.read("change/index.html"), "The rows that changed most");
    let report = folder.read("new/index.html");
    assert_has(&folder.run("diff old new --out new", 2).err, "holds a run");
    assert_eq!(folder.read("new/index.html"), report);
}
