//! What the census reads of the values, and the advice that follows from it.

use std::sync::LazyLock;

use irweigh_forecast::{Action, Change, Proposal, advise, predict};
use irweigh_subject::Measurement;

use crate::census::Program;

const SOURCE: &str = r#"
struct Position { line: u64, column: usize, delta: i64, key: u64 }
struct Func { id: u32, align: u64, doc: Option<String>, attributes: Vec<u8>, uses: [u64; 2] }
enum Expr { Number(f64), Add(Box<Expr>, Box<Expr>) }
struct Secret { word: String, pin: u64 }
struct Counter { hits: std::cell::Cell<u128>, name: [u64; 8] }

fn tree(depth: u32, leaf: f64) -> Expr {
    let half = || Box::new(tree(depth - 1, leaf));
    if depth == 0 { Expr::Number(leaf) } else { Expr::Add(half(), half()) }
}

fn main() {
    let position = |n: u64| Position {
        line: n * 100, column: n as usize % 80, delta: -(n as i64), key: n.wrapping_mul(0x9e3779b97f4a7c15),
    };
    irweigh_subject::snapshot("positions", &(0..10_000).map(position).collect::<Vec<_>>());

    let func = |n: u32| Func {
        id: n << 16,
        align: if n % 500 == 1 { 16 } else { 8 },
        doc: (n % 10 == 0).then(|| n.to_string()),
        attributes: if n % 20 == 0 { vec![1] } else { Vec::new() },
        uses: [n.into(); 2],
    };
    irweigh_subject::snapshot("functions", &(0..10_000).map(func).collect::<Vec<_>>());

    irweigh_subject::snapshot("trees", &(0..40).map(|n| tree(7, f64::from(n % 4))).collect::<Vec<_>>());

    let secret = |_| Secret { word: "swordfish".into(), pin: 987_654_321_987_654_321 };
    let few = (Box::new(123_456_789_u64), vec![23_456_789_u64; 3]);
    irweigh_subject::snapshot("secrets", &((0..100).map(secret).collect::<Vec<_>>(), few));

    let counter = |_| Counter { hits: u128::MAX.into(), name: [1; 8] };
    irweigh_subject::snapshot("counters", &(0..1000).map(counter).collect::<Vec<_>>());
}
"#;

static SNAPSHOTS: LazyLock<Vec<Measurement>> =
    LazyLock::new(|| Program::build(SOURCE, &["-O"]).snapshots("system"));

fn snapshot(name: &str) -> &'static Measurement {
    SNAPSHOTS.iter().find(|it| it.census.as_ref().unwrap().name == name).unwrap()
}

fn top_advice(name: &str) -> Proposal {
    advise(snapshot(name)).unwrap().remove(0).proposal
}

#[test]
fn integers_are_narrowed_together_with_their_headroom_and_only_where_that_saves() {
    let top = top_advice("positions");
    assert_eq!(top.change.option(), "--resize Position.line,column=4");
    assert_eq!(top.cost.requested_bytes, -10_000 * 8);
    let seen = top.headroom.unwrap();
    assert_eq!((seen.largest, seen.headroom as u32), (999_900, u32::MAX / 999_900));

    let numbers = &snapshot("positions").census.as_ref().unwrap().numbers;
    let range = |name| numbers.iter().find(|it| it.name == name).map(|it| (it.bits, it.least));
    assert_eq!(range("ir::Position.delta"), Some((15, Some(-9999))));
    assert_eq!(range("ir::Position.key"), Some((64, None)));
}

#[test]
fn narrowing_below_the_values_that_were_seen_is_warned_of() {
    let caveats = |change| {
        predict(snapshot("positions"), &[Change::resize(change).unwrap()]).unwrap().caveats
    };
    assert_eq!(caveats("line=2"), ["`line` has values of 20 bits, which would not fit."]);
    assert!(caveats("line=4").is_empty());
}

#[test]
fn rare_fields_share_one_box_where_they_are_filled_in_the_same_instances() {
    let priced = |change: Change| predict(snapshot("functions"), &[change]).unwrap();
    let of_empty = priced(Action::BoxRare.to("Func.doc,attributes"));
    assert_eq!((of_empty.change.allocations, of_empty.range), (1000, None));
    assert_eq!(of_empty.change.requested_bytes, 1000 * 48 - 10_000 * 40);

    let range = priced(Action::BoxRare.to("Func.doc,attributes,align")).range.unwrap();
    assert_eq!([range.least.allocations, range.most.allocations], [1000, 1020]);
    let table = 32 * (16 + 1) + 16;
    assert_eq!(priced(Action::SideTable.to("align")).change.requested_bytes, table - 10_000 * 8);
    assert_eq!(top_advice("functions").change.action, Action::BoxRare);
}

#[test]
fn equal_subtrees_are_kept_once_with_their_table() {
    let top = top_advice("trees");
    assert_eq!(top.change.option(), "--hash-cons Expr");
    let distinct = 4 * 8;
    let table = 64 * (8 + 1) + 16;
    assert_eq!(top.cost.requested_bytes, 40 * 8 + distinct * 32 + table - 40 * 255 * 16);
    assert_eq!(top.range, None);
}

#[test]
fn values_that_can_change_in_place_are_not_shared() {
    let advice = advise(snapshot("counters")).unwrap();
    assert!(advice.iter().all(|item| item.proposal.change.action != Action::HashCons));
}

#[test]
fn neither_text_nor_a_key_nor_a_lone_number_gets_into_the_results() {
    let json = serde_json::to_string(snapshot("secrets")).unwrap();
    assert!(json.contains(r#""duplicates":99"#));
    for content in ["swordfish", "987654321", "23456789"] {
        assert!(!json.contains(content), "{content}");
    }
}
