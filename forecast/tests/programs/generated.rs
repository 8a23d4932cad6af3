//! Every kind of change, alone and together, made to the source of random programs.

use anyhow::{Result, ensure};
use fastrand::Rng;
use irweigh_forecast::{Action, Change, Cost, Prediction, predict};
use irweigh_subject::AllocatorModel;

use crate::census::{ALLOCATORS, Program};
use crate::source;
use crate::types::{self, Definition, Edit};

/// Set it to a range such as `100..200` to try more programs.
const SEEDS_VARIABLE: &str = "IRWEIGH_SEEDS";

fn actions(rng: &mut Rng) -> [Action; 14] {
    [
        Action::Box,
        Action::Box,
        Action::Unbox,
        Action::BoxedSlice,
        Action::Thin,
        Action::ShrinkToFit,
        Action::Inline { capacity: rng.u64(1..5) },
        Action::Intern,
        Action::HashCons,
        Action::BoxRare,
        Action::SideTable,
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

/// What a program prints of one of its modules.
struct Weight {
    requested_bytes: i64,
    blocks: i64,
    spent_bytes: i64,
    sizes: Vec<i64>,
}

impl Weight {
    fn of(program: &Program, allocator: &str, module: usize) -> Self {
        let figures = program.figures(allocator, &module.to_string());
        let sizes = figures[3..].to_vec();
        Self { requested_bytes: figures[0], blocks: figures[1], spent_bytes: figures[2], sizes }
    }
}

fn check_sizes(prediction: &Prediction, [before, after]: [&Weight; 2]) -> Result<()> {
    let mut predicted = before.sizes.clone();
    for (number, size) in predicted.iter_mut().enumerate() {
        let new = prediction.sizes.iter().find(|it| it.name == format!("ir::m0::T{number}"));
        *size = new.map_or(*size, |new| new.new_size as i64);
    }
    ensure!(predicted == after.sizes, "the sizes are {:?}, not {predicted:?}", after.sizes);
    let unmodelled =
        prediction.caveats.iter().find(|it| it.starts_with("The model of the compiler"));
    ensure!(unmodelled.is_none(), "{unmodelled:?}");
    Ok(())
}

/// Requested bytes and blocks must be just as predicted, or within the range if there is one. What
/// the allocator really spends may be off by 1% of the change, or by 0.1% of the heap. glibc
/// also hands out 16 bytes too many now and then, which is allowed for one block in 25.
fn check_heap(
    prediction: &Prediction,
    model: AllocatorModel,
    [before, after]: [&Weight; 2],
) -> Result<()> {
    let spent = after.spent_bytes - before.spent_bytes;
    let chance = if model == AllocatorModel::Glibc { 16 * before.blocks / 25 } else { 0 };
    let allowed = (spent.abs() / 100).max(before.spent_bytes / 1000).max(chance);
    let figures: [(_, _, &dyn Fn(Cost) -> i64, _); 3] = [
        (
            "requested bytes",
            after.requested_bytes - before.requested_bytes,
            &|it| it.requested_bytes,
            0,
        ),
        ("blocks", after.blocks - before.blocks, &|it| it.allocations, 0),
        ("spent bytes", spent, &|it| it.under(model), allowed),
    ];
    for (name, real, figure, allowed) in figures {
        let likely = figure(prediction.change);
        let [least, most] =
            prediction.range.map_or([likely; 2], |it| [it.least, it.most].map(figure));
        ensure!(
            (least - allowed..=most + allowed).contains(&real),
            "the {name} change by {real}, not by {likely} ({least} to {most}), of a heap of {}",
            before.spent_bytes,
        );
    }
    Ok(())
}

/// Returns the actions that the program had a place for, and adds what was wrong to `faults`.
fn check_program(seed: u64, faults: &mut Vec<String>) -> Vec<Action> {
    let rng = &mut Rng::with_seed(seed);
    let definitions = types::definitions(rng);
    let lists = lists_of_edits(rng, &definitions);
    let program = Program::build(&source::program(&definitions, &lists), &[]);
    for allocator in ALLOCATORS {
        let census = &program.snapshots(allocator)[0];
        let before = Weight::of(&program, allocator, 0);
        for (module, edits) in lists.iter().enumerate() {
            let weights = [&before, &Weight::of(&program, allocator, module)];
            let changes: Vec<_> = edits.iter().map(|edit| edit.change(&definitions)).collect();
            let options: Vec<_> = changes.iter().map(Change::option).collect();
            let case = format!("seed {seed} under {allocator}, {}", options.join(" "));
            let checked = predict(census, &changes).and_then(|prediction| {
                check_sizes(&prediction, weights)?;
                check_heap(&prediction, census.allocator_model, weights)
            });
            faults.extend(checked.err().map(|fault| format!("{case}: {fault}")));
        }
    }
    lists.concat().iter().map(|edit| edit.action).collect()
}

#[test]
fn sizes_bytes_and_blocks_are_as_predicted() {
    let seeds = std::env::var(SEEDS_VARIABLE).unwrap_or("0..6".to_owned());
    let (first, end) = seeds.split_once("..").unwrap();
    let mut faults = Vec::new();
    let seeds = first.parse().unwrap()..end.parse().unwrap();
    let tried: Vec<_> = seeds.flat_map(|seed| check_program(seed, &mut faults)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    for action in actions(&mut Rng::with_seed(0)) {
        let is_alike = |it: &Action| std::mem::discriminant(it) == std::mem::discriminant(&action);
        assert!(tried.iter().any(is_alike), "no program had a place for {action:?}");
    }
}
