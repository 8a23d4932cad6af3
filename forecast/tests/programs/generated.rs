//! Every kind of change, alone and together, made to the source of random programs.

use fastrand::Rng;
use irweigh_forecast::{Action, Change, NewSize, predict};
use irweigh_subject::Measurement;

use crate::types::{self, Definition, Edit};
use crate::{census, source};

/// Set it to a range such as `100..200` to try more programs.
const SEEDS_VARIABLE: &str = "IRWEIGH_SEEDS";

fn actions(rng: &mut Rng) -> [Action; 11] {
    [
        Action::Box,
        Action::Box,
        Action::Unbox,
        Action::BoxedSlice,
        Action::Thin,
        Action::ShrinkToFit,
        Action::Inline { capacity: rng.u64(1..5) },
        Action::Intern,
        Action::Resize { bytes: rng.choice([1, 3]).unwrap() },
        Action::Remove,
        Action::Add { bytes: rng.choice([1, 2, 4, 8, 12]).unwrap() },
    ]
}

/// None, then each action alone, then a few at once.
fn lists_of_edits(rng: &mut Rng, definitions: &[Definition]) -> Vec<Vec<Edit>> {
    let actions = actions(rng);
    let pick = |action| rng.choice(types::edits(definitions, action));
    let mut edits: Vec<Edit> = actions.into_iter().filter_map(pick).collect();
    let mut lists = vec![Vec::new()];
    lists.extend(edits.iter().map(|&edit| vec![edit]));
    for _ in 0..2 {
        rng.shuffle(&mut edits);
        let mut together: Vec<Edit> = edits.iter().copied().take(4).collect();
        together.sort_by_key(|edit| (edit.definition, edit.body, edit.field));
        together.dedup_by_key(|edit| (edit.definition, edit.body, edit.field));
        lists.push(together);
    }
    lists
}

/// The size of each of the program's types, without its module.
fn sizes(measurement: &Measurement) -> Vec<(String, u64)> {
    let own = measurement.census.as_ref().unwrap().types.iter().filter(|row| !row.is_library);
    let mut sizes: Vec<_> =
        own.map(|row| (row.name.rsplit("::").next().unwrap().to_owned(), row.size)).collect();
    sizes.sort();
    sizes
}

fn check(before: &Measurement, after: &Measurement, changes: &[Change], context: &str) {
    let prediction = predict(before, changes).unwrap();
    let mut predicted_sizes = sizes(before);
    for (name, size) in &mut predicted_sizes {
        let new = prediction.sizes.iter().find(|it| it.name == format!("ir::m0::{name}"));
        *size = new.map_or(*size, |new| new.new_size);
    }
    assert_eq!(predicted_sizes, sizes(after), "{context}");
    let unmodelled = prediction.sizes.iter().find(|size| !size.is_modelled);
    let row = |size: &NewSize| before.census.as_ref()?.types.iter().find(|it| it.name == size.name);
    assert_eq!(unmodelled.and_then(row), None, "{context}");

    // Where a change drops only some instances of a type, their blocks are estimated.
    let is_estimate = prediction.caveats.iter().any(|it| it.starts_with("Only some instances"));
    let bytes = after.requested_bytes as i64 - before.requested_bytes as i64;
    let error = prediction.change.requested_bytes.abs_diff(bytes);
    let allowed = match changes {
        _ if !is_estimate => 0,
        [_] => bytes.unsigned_abs() / 100,
        _ => before.requested_bytes / 100,
    };
    assert!(error <= allowed, "{context}: {bytes} bytes, not {:?}", prediction.change);
    if !is_estimate {
        let blocks = after.live_blocks.unwrap() as i64 - before.live_blocks.unwrap() as i64;
        assert_eq!(prediction.change.allocations, blocks, "{context}");
    }
}

/// Returns the actions that the program had a place for.
fn check_program(seed: u64) -> Vec<Action> {
    let rng = &mut Rng::with_seed(seed);
    let definitions = types::definitions(rng);
    let lists = lists_of_edits(rng, &definitions);
    let snapshots = census::snapshots(&source::program(&definitions, &lists));
    assert_eq!(snapshots.len(), lists.len());
    for (edits, after) in lists.iter().zip(&snapshots) {
        let changes: Vec<_> = edits.iter().map(|edit| edit.change(&definitions)).collect();
        let options: Vec<_> = changes.iter().map(Change::option).collect();
        check(&snapshots[0], after, &changes, &format!("seed {seed}, {}", options.join(" ")));
    }
    lists.concat().iter().map(|edit| edit.action).collect()
}

#[test]
fn sizes_bytes_and_blocks_are_as_predicted() {
    let seeds = std::env::var(SEEDS_VARIABLE).unwrap_or("0..6".to_owned());
    let (first, end) = seeds.split_once("..").unwrap();
    let tried: Vec<_> =
        (first.parse().unwrap()..end.parse().unwrap()).flat_map(check_program).collect();
    for action in actions(&mut Rng::with_seed(0)) {
        let is_alike = |it: &Action| std::mem::discriminant(it) == std::mem::discriminant(&action);
        assert!(tried.iter().any(is_alike), "no program had a place for {action:?}");
    }
}
