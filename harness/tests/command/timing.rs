//! Paired timing. The subjects here report made-up clock readings, so no test depends on speed.

use irweigh_results::Module;
use irweigh_subject::Cache;

use super::*;

/// Writes a subject that takes turns, and whose `walk` takes `ns`. `on_walk` runs in each such
/// turn.
fn write_subject(folder: &Folder, name: &str, ns: u64, on_walk: &str) -> String {
    let count =
        subject_with_nodes_of(16).replace("\"protocol\"", "\"takes_turns\":true,\"protocol\"");
    let script = format!(
        r#"[ "$IRWEIGH_MODE" = turns ] || exec {count}
        echo irweigh turns 1
        while read -r workload runs; do
          case $workload in nothing) ns=0 ;; walk) ns={ns}; {on_walk} ;; *) echo '[]'; continue ;; esac
          readings=$(yes "[0,$ns]" | head -n "$runs" | paste -sd, -)
          echo "[{{\"workload\":\"$workload\",\"operations\":9,\"readings\":[$readings]}}]"
        done"#
    );
    folder.write(name, &script);
    format!("--subject '{name}=sh {name}'")
}

fn compare(folder: &Folder, options: &str, status: i32) -> (Printed, Module) {
    let line = format!("compare shapes.ll --no-llvm --variants none --workloads walk {options}");
    (folder.run(&line, status), folder.results().modules.remove(0))
}

fn samples(module: &Module, subject: &str) -> usize {
    module.subject(subject).unwrap().measurements[0].timings[0].samples_ns.len()
}

#[test]
fn each_subject_is_set_against_the_baseline_beside_a_control() {
    let folder = Folder::new();
    let twin = write_subject(&folder, "twin", 1_000_000, ":");
    let slower = write_subject(&folder, "slower", 1_050_000, ":");
    // The limit makes each process live alone.
    for options in ["", "--memory-limit 0"] {
        let options = format!("{slower} {twin} --baseline twin --runs 4 {options}");
        let (printed, module) = compare(&folder, &options, 0);
        let [ratio] = &module.ratios[..] else { panic!("{:?}", module.ratios) };
        assert_eq!((&*ratio.subject, &*ratio.against), ("slower", "twin"));
        assert!(ratio.clear && ratio.paired && (ratio.ratio - 1.05).abs() < 1e-6);
        assert_has(&printed.out, "5.0% slower (5.0 to 5.0)");
        assert_eq!(samples(&module, "twin"), 4);
        assert_eq!(module.control.unwrap().ratios[0].verdict, "the same within ±1%");
    }
}

#[test]
fn precision_says_whether_it_was_reached_or_the_budget_ended() {
    let folder = Folder::new();
    let steady = write_subject(&folder, "steady", 1_000_000, ":");
    let (printed, module) = compare(&folder, &format!("{steady} --precision 1"), 0);
    assert_has(&printed.err, "reached ±1% in 12 generations");
    assert_eq!(samples(&module, "steady"), 12);

    let wild =
        write_subject(&folder, "wild", 0, "echo >>turns; ns=$(($(wc -l <turns) % 11 + 1))00000");
    let (printed, _) = compare(&folder, &format!("{wild} --precision 0.01 --budget 0 --runs 1"), 0);
    assert_has(&printed.err, "budget ended after 1 generation,");
    assert_has(&folder.run("compare --precision 0", 2).err, "above 0");
}

#[test]
fn a_subject_that_fails_in_its_turn_costs_the_others_nothing() {
    let folder = Folder::new();
    let sound = write_subject(&folder, "sound", 1_000_000, ":");
    for (fault, cause) in [
        ("echo no walk >&2; exit 3", "no walk"),
        ("echo hello", "breaks the protocol"),
        ("runs=$((runs + 1))", "not for 4 runs"),
        ("sleep 600", "no result within 2s"),
    ] {
        let faulty = write_subject(&folder, "faulty", 1, fault);
        let (printed, module) =
            compare(&folder, &format!("{sound} {faulty} --runs 2 --subject-timeout 2"), 2);
        assert_has(&printed.err, cause);
        assert_eq!(samples(&module, "sound"), 2);
    }
}

#[test]
fn a_subject_that_takes_no_turns_is_timed_unpaired() {
    let folder = Folder::new();
    let paired = write_subject(&folder, "paired", 1_000_000, ":");
    let timings =
        r#""timings":[{"workload":"walk","operations":9,"samples_ns":[5e6],"paired":true}],"#;
    for claim in ["", r#""takes_turns":true,"#] {
        let old = subject_with_nodes_of(16)
            .replace("\"protocol\"", &format!("{claim}{timings}\"protocol\""));
        let (printed, module) =
            compare(&folder, &format!("{paired} {} --runs 2", subject_option(&old)), 0);
        assert_has(&printed.out, "The times of mine are unpaired");
        assert_eq!((samples(&module, "mine"), module.ratios[0].paired), (2, false));
    }
}

#[test]
fn a_default_run_times_what_its_questions_need_and_no_more() {
    let folder = Folder::new();
    folder.run("compare shapes.ll --no-llvm --no-dhat --allocators system --sweep 0 --runs 1", 0);
    let module = folder.results().modules.remove(0);
    let mut expected = Vec::new();
    for question in module.questions() {
        for &workload in question.topic.workloads() {
            let states = if workload == "load" { &[None][..] } else { &Cache::ALL.map(Some) };
            for &subject in &question.subjects {
                let ratios = module.ratios.iter().filter(|ratio| {
                    [&ratio.subject, &ratio.against, &ratio.workload]
                        == [subject, question.against, workload]
                });
                assert_eq!(ratios.map(|ratio| ratio.cache).collect::<Vec<_>>(), states);
                expected.extend([(subject, workload), (question.against, workload)]);
            }
        }
    }
    let compacted = |it: &&irweigh_results::SubjectResult| it.measurements[0].compacted_bytes;
    let smallest =
        module.subjects.iter().filter(|it| compacted(it).is_some()).min_by_key(compacted);
    let asks_anything = !expected.is_empty();
    expected.extend(smallest.map(|subject| (&*subject.name, "compact")));
    for subject in module.subjects.iter().filter(|_| asks_anything) {
        for timing in &subject.measurements[0].timings {
            assert!(expected.contains(&(&subject.name, &timing.workload)), "{}", subject.name);
        }
    }
}

#[test]
fn another_ir_is_set_against_whole_runs_of_a_variant() {
    let folder = Folder::new();
    let mine = write_subject(&folder, "mine", 1_000_000, ":");
    let options = format!("--variants {} --workloads walk --runs 1 --sweep 0", variants()[0]);
    folder.run(&format!("compare shapes.ll --no-llvm --no-dhat {mine} {options}"), 0);
    let module = folder.results().modules.remove(0);
    let [ratio] = &module.ratios[..] else { panic!("{:?}", module.ratios) };
    assert_eq!((&*ratio.subject, ratio.cache), ("mine", None));
    let of_variant = module.subjects[0].measurements[0].timings.iter().map(|it| it.cache);
    assert_eq!(Vec::from_iter(of_variant), [None, Some(Cache::Hot), Some(Cache::Cold)]);
}

#[test]
fn counts_without_valgrind_are_refused_before_any_work() {
    let folder = Folder::new();
    let output = folder.command("compare shapes.ll --counts").env("PATH", "").output().unwrap();
    assert_has(&Printed::with_status(output, 2).err, "needs Valgrind");
}
