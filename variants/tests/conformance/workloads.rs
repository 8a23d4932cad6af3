//! The workloads do the same work in every variant, and what they say they do.

use irweigh_subject::Cache;
use irweigh_variants::{Workload, all, sweep, tables};

use crate::{fixtures, input, invariants, print};

/// Asks for one aggregate and one tuple twice, and has a call to make direct and two functions to
/// merge.
const TWINS: &str = "
    @a = internal constant [1 x ptr] [ptr @one]
    @b = internal constant [1 x ptr] [ptr @one]
    define internal i8 @one() unnamed_addr { ret i8 1 }
    define internal i8 @other() unnamed_addr { ret i8 1 }
    define i8 @main() {
      %method = load ptr, ptr @a
      %first = call i8 %method()
      %second = call i8 @other()
      ret i8 %second
    }
    !twice = !{!0}
    !0 = !{!{i8 1}, !{i8 1}}";

#[test]
fn each_workload_does_the_same_in_every_variant_and_on_every_run() {
    let mut totals = vec![0; Workload::ALL.len()];
    for input in fixtures().into_iter().chain([input(TWINS)]) {
        let mut expected = None;
        for variant in all() {
            let mut loaded = variant.load(&input).unwrap();
            let original = (print(loaded.ir()), loaded.ir().counts());
            let mut outcomes = Vec::new();
            for (workload, total) in Workload::ALL.iter().zip(&mut totals) {
                let case = format!("{} of {} in {}", workload.name(), input.name(), variant.name());
                let mut run = workload.prepare(&mut loaded, &input).unwrap();
                let [first, second] = [(); 2].map(|()| {
                    run.reset();
                    run.run()
                });
                drop(run);
                assert_eq!(first, second, "{case}");
                *total += first;
                if workload.edits() {
                    invariants::check(loaded.ir_mut());
                    outcomes.push((first, print(loaded.ir())));
                    loaded = variant.load(&input).unwrap();
                } else {
                    assert_eq!(loaded.ir().counts(), original.1, "{case}");
                    outcomes.push((first, String::new()));
                }
                if ["clone", "replace-uses", "destroy", "erase"].contains(&workload.name()) {
                    assert_eq!(outcomes.last().unwrap().1, original.0, "{case}");
                }
            }
            assert_eq!(&outcomes, expected.get_or_insert_with(|| outcomes.clone()));
        }
    }
    for (workload, total) in Workload::ALL.iter().zip(totals) {
        assert!(total > 0, "no fixture gives {} anything to do", workload.name());
    }
}

#[test]
fn the_sweep_only_hits() {
    for table in tables() {
        let (mut loaded, mut lookups) = sweep(table, 300).unwrap();
        let before = loaded.ir().counts();
        for cache in Cache::ALL {
            assert!(!lookups.time(&mut loaded, cache, 0).is_empty());
        }
        assert_eq!(loaded.ir().counts(), before);
    }
    assert!(sweep("no such table", 1).is_none());
}
