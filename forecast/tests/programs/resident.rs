//! Advice is for the program's own allocator, and for the memory that is really resident.

use std::sync::LazyLock;

use irweigh_forecast::{Action, Change, advise, predict};
use irweigh_subject::{AllocatorModel, Measurement};

use crate::census::Program;

const SOURCE: &str = r#"
struct Module { nodes: Vec<[u64; 4]> }
struct Inst { operands: Vec<f64> }
enum Op { Add(f32), Call([f64; 8]) }
struct Func { body: Vec<Op> }
#[cfg_attr(feature = "ffi", repr(C))]
struct Ordered { id: u64, ty: f64, flags: f32 }

fn main() {
    let mut module = Module { nodes: Vec::new() };
    (0..140_000).for_each(|n| module.nodes.push([n; 4]));
    irweigh_subject::snapshot("untouched", &module);
    module.nodes.resize(260_000, [1; 4]);
    module.nodes.truncate(140_000);
    irweigh_subject::snapshot("touched", &module);

    let inst = |n| {
        let mut operands = Vec::new();
        (0..2).for_each(|_| operands.push(f64::from(n)));
        Inst { operands }
    };
    irweigh_subject::snapshot("operands", &(0..10_000).map(inst).collect::<Vec<_>>());

    let func = |n| {
        let tree = vec![[f64::from(n); 8]; 100];
        let lower = |node: [f64; 8]| if node[0] == 0.0 { Op::Call(node) } else { Op::Add(node[0] as f32) };
        Func { body: tree.into_iter().map(lower).collect() }
    };
    irweigh_subject::snapshot("lowered", &(0..100).map(func).collect::<Vec<_>>());

    let ordered = |n| Ordered { id: n, ty: n as f64, flags: n as f32 };
    irweigh_subject::snapshot("ordered", &(0..1000).map(ordered).collect::<Vec<_>>());
}
"#;

static PROGRAM: LazyLock<Program> = LazyLock::new(|| Program::build(SOURCE, &["-O"]));
static UNDER_GLIBC: LazyLock<Vec<Measurement>> = LazyLock::new(|| PROGRAM.snapshots("system"));

fn named<'a>(snapshots: &'a [Measurement], name: &str) -> &'a Measurement {
    snapshots.iter().find(|it| it.census.as_ref().unwrap().name == name).unwrap()
}

/// The items, and their alternatives.
fn options(snapshot: &Measurement) -> Vec<String> {
    let advice = advise(snapshot).unwrap();
    let all = advice.iter().flat_map(|item| [&item.proposal].into_iter().chain(&item.alternatives));
    all.map(|proposal| proposal.change.option()).collect()
}

#[test]
fn spare_capacity_is_a_saving_only_where_it_was_written_to() {
    let shrink = [Action::ShrinkToFit.to("Module.nodes")];
    let resident =
        |name| predict(named(&UNDER_GLIBC, name), &shrink).unwrap().change.resident_bytes;
    assert!(resident("untouched").abs() <= 8192, "{}", resident("untouched"));
    assert!(resident("touched").abs_diff(-120_000 * 32) <= 8192, "{}", resident("touched"));
    assert_eq!(options(named(&UNDER_GLIBC, "untouched")), [""; 0]);
    assert_eq!(options(named(&UNDER_GLIBC, "touched")), [shrink[0].option()]);
}

#[test]
fn savings_are_those_of_the_programs_own_allocator() {
    let under_jemalloc = PROGRAM.snapshots("jemalloc");
    let operands = [&UNDER_GLIBC, &under_jemalloc].map(|all| named(all, "operands"));
    let shrink = [Action::ShrinkToFit.to("Inst.operands")];
    let resident = operands.map(|it| predict(it, &shrink).unwrap().change.resident_bytes);
    assert_eq!(resident, [0, -10_000 * 16]);
    for (snapshot, model) in operands.iter().zip([AllocatorModel::Glibc, AllocatorModel::Jemalloc])
    {
        let top = advise(snapshot).unwrap().remove(0).proposal.cost;
        assert!(top.resident_bytes.abs_diff(top.under(model)) <= 4096, "{top:?}");
    }
}

#[test]
fn smaller_elements_that_would_take_over_their_sources_block_save_only_the_difference() {
    let prediction =
        predict(named(&UNDER_GLIBC, "lowered"), &[Action::Box.to("Op::Call")]).unwrap();
    assert_eq!(prediction.change.requested_bytes, 10_000 * (64 - 72) + 100 * 64);
    assert!(prediction.at_worst().requested_bytes > 0, "the source may have had spare capacity");
    assert!(!options(named(&UNDER_GLIBC, "lowered")).contains(&"--box Op::Call".to_owned()));
}

#[test]
fn a_repr_that_the_source_leaves_open_gives_a_range_and_no_advice() {
    let ordered = named(&UNDER_GLIBC, "ordered");
    let prediction = predict(ordered, &[Change::resize("Ordered.id=4").unwrap()]).unwrap();
    let range = prediction.range.unwrap();
    assert_eq!([range.least.requested_bytes, range.most.requested_bytes], [-8000, 0]);
    assert!(prediction.caveats[0].contains("`ir::Ordered` depends on a `repr`"));
    assert_eq!(options(ordered), [""; 0]);
}
