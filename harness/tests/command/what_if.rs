//! `what-if`.

use serde_json::Value;

use crate::{Folder, assert_has, variants};

fn json(folder: &Folder, line: &str) -> Value {
    serde_json::from_str(&folder.run(line, 0).out).unwrap()
}

#[test]
#[cfg_attr(not(feature = "default-variants"), ignore = "needs dyn-folding and tagged-folding")]
fn dyn_without_its_vtable_pointer_is_predicted_to_weigh_what_tagged_does() {
    let folder = Folder::new();
    let predicted = json(&folder, "what-if :sample --variant dyn-folding --shrink value=8 --json");
    let measured = json(&folder, "what-if :sample --variant tagged-folding --json");
    let (predicted, measured) = (&predicted["forecasts"][0], &measured["forecasts"][0]);
    for (allocator, tolerance) in [("jemalloc", 0.001), ("glibc", 0.01)] {
        let heap = |forecast: &Value| forecast[allocator]["bytes"].as_f64().unwrap();
        let change = predicted["change"][format!("{allocator}_bytes")].as_f64().unwrap();
        let error = (heap(predicted) + change) / heap(measured) - 1.0;
        assert!(
            change < 0.0 && error.abs() < tolerance,
            "{allocator}: {change} bytes, off by {error}"
        );
    }
}

#[test]
fn stored_results_give_the_same_forecast_as_the_module() {
    let folder = Folder::new();
    let variant = variants()[0];
    folder.run(&format!("compare shapes.ll --variants {variant} --runs 0 --no-dhat --no-llvm"), 0);
    let [fresh, stored] = ["shapes.ll", "irweigh-report/results.json"].map(|input| {
        let line = format!("what-if {input} --variant {variant} --grow instruction=64 --json");
        json(&folder, &line)["forecasts"][0]["rows"].clone()
    });
    assert_ne!(fresh[0], Value::Null);
    assert_eq!(fresh, stored);
    assert_has(&folder.run("what-if irweigh-report --variant other", 2).err, "no column `other`");
    assert_has(&folder.run("what-if irweigh-report --variants none", 2).err, "but the variants'");
}

#[test]
fn a_change_that_makes_no_sense_is_refused_with_its_cause() {
    let folder = Folder::new();
    for (change, cause) in [
        ("--grow instructoin=8", "did you mean `instruction`"),
        ("--grow value", "expected KIND=BYTES"),
        ("--grow value=many", "whole number"),
        ("--shrink value=-8", "positive"),
        ("--shrink value=4000", "cannot lose 4000 bytes"),
    ] {
        assert_has(&folder.run(&format!("what-if shapes.ll --no-llvm {change}"), 2).err, cause);
    }
}

#[test]
#[cfg(unix)]
fn an_outside_subject_needs_only_a_bare_ledger() {
    let subject = crate::subject_option(&crate::subject_with_nodes_of(16));
    let printed = Folder::new().run(&format!("what-if shapes.ll {subject} --grow node=4"), 0);
    assert_has(&printed.out, "+400 B");
}

#[test]
#[cfg(unix)]
fn bytes_that_no_allocator_rounded_are_not_called_measured() {
    let subject = crate::subject_option(&crate::subject_with_nodes_of(16));
    let all = json(&Folder::new(), &format!("what-if shapes.ll {subject} --json"));
    assert_eq!(all["forecasts"][0]["glibc"]["measured"], false);
}

#[test]
fn no_name_becomes_a_command_of_github_actions() {
    let folder = Folder::new();
    folder.write("::warning::ZZ", crate::SHAPES);
    for (line, status) in [
        ("what-if shapes.ll --no-llvm --grow 'ZZ\n::error::ZZ=8'", 2),
        ("what-if shapes.ll --no-llvm --grow 'ZZ\n::error::ZZ'", 2),
        ("what-if 'ZZ\n::error::ZZ' --no-llvm", 2),
        (&format!("compare ::warning::ZZ --no-llvm --runs 0 --variants {}", variants()[0]), 0),
    ] {
        let printed = folder.run(line, status);
        let all = printed.out + &printed.err;
        assert_has(&all, "::ZZ");
        assert!(all.lines().all(|line| !line.trim_start().starts_with("::")), "{all}");
    }
}
