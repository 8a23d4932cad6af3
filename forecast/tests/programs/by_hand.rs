//! Names, errors and advice, on one program with a known waste in each of its types.

use std::sync::LazyLock;

use irweigh_forecast::{Action, Change, Prediction, advise, predict};
use irweigh_subject::Measurement;

use crate::census;

const SOURCE: &str = r#"#[derive(Clone)]
enum Op { Nop, Add(u32, u32), Call([u64; 12]), Switch([u64; 11], u8) }
struct Func { body: Vec<Op>, name: String, note: Option<[u64; 16]>, few: Vec<u16> }
struct Slot<T> { value: T, is_set: bool }
struct Chain { next: Option<Box<Chain>> }
struct Huge { rare: [u8; 4000] }
mod a { pub struct Id(pub u64); }
mod b { pub struct Id(pub u32); }
#[repr(C)]
struct Ordered { first: u32, second: u32 }

fn func(index: usize) -> Func {
    let mut body = vec![Op::Add(0, 0); 50];
    body[0] = Op::Call([0; 12]);
    body[1] = Op::Switch([0; 11], 0);
    let name = format!("{:0>400}", index % 3);
    Func { body, name, note: (index == 0).then_some([0; 16]), few: Vec::new() }
}

fn main() {
    let any: Vec<std::rc::Rc<dyn std::any::Any>> =
        (0..10).map(|_| std::rc::Rc::new(Ordered { first: 0, second: 0 }) as _).collect();
    let root = (
        (0..200).map(func).collect::<Vec<_>>(),
        vec![Slot { value: 0_u32, is_set: true }],
        vec![Slot { value: 0_u64, is_set: true }],
        (Chain { next: None }, None::<Box<Huge>>, a::Id(0), b::Id(0)),
        any,
    );
    irweigh_subject::snapshot("parsed", &root);
}
"#;

static PARSED: LazyLock<Measurement> = LazyLock::new(|| census::snapshots(SOURCE).remove(0));

fn priced(change: Change) -> Prediction {
    predict(&PARSED, &[change]).unwrap()
}

#[test]
fn the_top_advice_boxes_all_the_variants_that_set_the_size() {
    let top = advise(&PARSED).unwrap().remove(0);
    assert_eq!(top.proposal.change.option(), "--box Op::Call,Switch");
    assert_eq!(top.proposal.share, Some(0.04));
    assert_eq!(top.proposal.cost.requested_bytes, 10_000 * (16 - 104) + 400 * 96);
    assert_eq!(top.proposal.cost.allocations, 400);
    assert!(top.location.unwrap().ends_with("ir.rs:3"));
    assert_eq!(priced(Action::Box.to("Op::Call")).sizes[0].new_size, 96);
}

#[test]
fn advice_is_ranked_leaves_out_trifles_and_is_priced_together() {
    let advice = advise(&PARSED).unwrap();
    let changes: Vec<_> = advice.iter().map(|item| item.proposal.change.clone()).collect();
    let options: Vec<_> = changes.iter().map(Change::option).collect();
    assert_eq!(options, ["--box Op::Call,Switch", "--intern Func.name", "--box Func.note"]);
    assert_eq!(advice[2].with_earlier, predict(&PARSED, &changes).unwrap().change);
}

#[test]
fn a_generic_type_changes_in_every_instance_unless_one_is_named() {
    let saved = |target| priced(Action::Remove.to(target)).change.requested_bytes;
    assert_eq!([saved("Slot.is_set"), saved("Slot<u32>.is_set"), saved("is_set")], [-12, -4, -12]);
}

#[test]
fn a_change_reaches_a_type_behind_a_dyn_and_keeps_to_its_repr() {
    let changes = [Change::add("Ordered=8").unwrap(), Change::resize("Ordered.first=1").unwrap()];
    let prediction = predict(&PARSED, &changes).unwrap();
    assert_eq!(prediction.change.requested_bytes, 10 * 8);
    let changes = [Change::add("Ordered=1").unwrap(), Change::resize("Ordered.first=1").unwrap()];
    assert_eq!(predict(&PARSED, &changes).unwrap().sizes[0].new_size, 12);
}

#[test]
fn a_field_that_is_resized_and_boxed_gets_blocks_of_its_new_size() {
    let changes = [Action::Box.to("Func.few"), Change::resize("Func.few=100").unwrap()];
    let cost = predict(&PARSED, &changes).unwrap().change;
    assert_eq!((cost.requested_bytes, cost.allocations), (200 * (100 - 16), 200));
}

#[test]
fn a_type_of_a_library_changes_wherever_it_is_held() {
    for change in [Change::shrink("alloc::Vec=8"), Change::resize("vec::Vec=16")] {
        assert_eq!(priced(change.unwrap()).change.requested_bytes, -200 * 2 * 8);
    }
    assert_eq!(priced(Change::shrink("Vec<u16>=8").unwrap()).change.requested_bytes, -200 * 8);
}

#[test]
fn a_change_that_cannot_be_made_says_why() {
    for (changes, cause) in [
        (vec![Action::Box.to("Op::Cal")], "did you mean `Op::Call`?"),
        (vec![Action::Remove.to("Id.0")], "may be ir::a::Id.0 or ir::b::Id.0"),
        (vec![Action::Box.to("Op")], "takes a field or a variant"),
        (vec![Action::Box.to("Op::Nop")], "has no fields"),
        (vec![Action::Thin.to("Func.note")], "is no vector or string"),
        (vec![Action::Unbox.to("Chain.next")], "would hold itself"),
        (vec![Change::shrink("Op=200").unwrap()], "cannot lose 200 bytes"),
        (vec![Action::Thin.to("Func.few"), Action::BoxedSlice.to("few")], "contradict"),
        (vec![Action::Box.to("Func.few"), Action::Remove.to("Func.few")], "contradict"),
        (vec![Action::Box.to("Func.note"), Change::resize("note=4").unwrap()], "contradict"),
        (vec![Action::HashCons.to("a::Id")], "has not compared the values"),
        (vec![Action::SideTable.to("Func.body[]")], "no field of a struct"),
    ] {
        let error = format!("{:#}", predict(&PARSED, &changes).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_layout_that_the_model_does_not_give_is_said_to_be_an_estimate() {
    let mut odd = PARSED.clone();
    let types = &mut odd.census.as_mut().unwrap().types;
    let func = types.iter_mut().find(|row| row.name == "ir::Func").unwrap();
    func.fields[0].offset += 1;
    let change = Action::Remove.to("Func.few");
    assert!(priced(change.clone()).caveats.is_empty());
    assert!(predict(&odd, &[change]).unwrap().caveats[0].contains("today's layout of `ir::Func`"));
}

#[test]
fn tags_of_sixteen_bytes_are_ranked_by_their_spare_values() {
    let source = r#"enum Three { A(u128), B(u128), C(u128) }
        enum Two { A(u128), B(u128) }
        struct Both { three: Three, two: Two, note: [u64; 4] }
        fn main() {
            let both = Box::new(Both { three: Three::A(0), two: Two::A(0), note: [0; 4] });
            irweigh_subject::snapshot("both", &both);
        }"#;
    let before = &census::snapshots(source)[0];
    let prediction = predict(before, &[Action::Remove.to("Both.note")]).unwrap();
    assert_eq!(prediction.caveats, [""; 0]);
    assert_eq!(prediction.change.requested_bytes, -32);
}

#[test]
fn a_damaged_census_gives_an_answer_or_an_error() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let mut errors = 0;
    for _ in 0..300 {
        let mut damaged = PARSED.clone();
        let census = damaged.census.as_mut().unwrap();
        let odd = rng.choice([0, 3, 1 << 39, u64::MAX]).unwrap();
        let field = rng.choice(&mut census.fields).unwrap();
        let row = rng.choice(&mut census.types).unwrap();
        match rng.u8(..13) {
            0 => row.size = odd,
            1 => row.align = odd,
            2 => row.count = odd,
            3 => row
                .fields
                .iter_mut()
                .for_each(|it| (it.type_name, it.size) = (row.name.clone(), row.size)),
            4 => row.elements.iter_mut().for_each(|it| it.size = odd),
            5 => row.variants.iter_mut().for_each(|it| it.count = odd),
            6 => row.tag.iter_mut().for_each(|it| it.size = odd),
            7 => field.lengths.iter_mut().for_each(|it| (it.length, it.count) = (odd, odd)),
            8 => row.fields.iter_mut().for_each(|it| (it.empty, it.commonest) = (odd, odd)),
            9 => row.duplicates = Some(odd),
            10 => field.lengths.iter_mut().for_each(|it| (it.capacity, it.duplicates) = (odd, odd)),
            11 => (field.bytes, field.spare_bytes, field.untouched_bytes) = (odd, odd, Some(odd)),
            _ => row.fields.iter_mut().for_each(|it| it.size = odd),
        }
        for change in [
            Action::Intern.to("Func.name"),
            Action::Remove.to("Func.body"),
            Action::HashCons.to("Op"),
        ] {
            errors += usize::from(predict(&damaged, &[change]).is_err());
        }
        errors += usize::from(advise(&damaged).is_err());
    }
    assert!(errors > 0);
}
