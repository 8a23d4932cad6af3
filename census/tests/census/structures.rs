//! The structures in `programs/`, each in a debug, a release and an LTO build.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use irweigh_census::Hints;
use irweigh_subject::Measurement;
use irweigh_subject::census::Census;

use crate::builds;

static BUILDS: LazyLock<[PathBuf; 3]> = LazyLock::new(|| {
    let lto = ["--release", "--config=profile.release.lto=true", "--features=smallvec-union"];
    [
        builds::structures("debug", &["--features=front-ends"], &[]),
        builds::structures("release", &["--release"], &[]),
        builds::structures("lto", &lto, &[]),
    ]
});

const HINTS: &str = r#"
[[vector]]
type = "structures::own_containers::List"
pointer = "start"
length = "len"
capacity = "cap"

[[pointer]]
type = "structures::own_containers::Tagged"
pointer = "bits"
tag_mask = 3
targets = { 0 = "T", 1 = "structures::judge::Leaf" }
"#;

const HINTS_IN_PART: &str = r#"
[[vector]]
type = "structures::described_in_part::AfterHeader"
pointer = "elements"
length = "length"

[[pointer]]
type = "structures::described_in_part::Thin"
pointer = "0"
"#;

const HINTS_WITH_HEADERS: &str = r#"
[[vector]]
type = "structures::headers::Thin"
pointer = "0"
length = "->length"

[[vector]]
type = "structures::headers::AfterBytes"
pointer = "elements"
length = "length"
header = 16

[[vector]]
type = "structures::headers::AfterHeader"
pointer = "0"
length = "->length"
capacity = "->capacity"
header = "structures::headers::Header"
"#;

/// A total, or the count of the type or the variant with this name. Only a name that the compiler
/// has spelt, after `count of`, may be missing from the census.
fn figure(census: &Census, key: &str) -> u64 {
    let count_of = |name| census.types.iter().find(|row| row.name == name).map(|row| row.count);
    if let Some(name) = key.strip_prefix("count of ") {
        return count_of(name).unwrap_or(0);
    }
    let count_of_variant = || {
        let (name, variant) = key.rsplit_once("::")?;
        let of = census.types.iter().find(|row| row.name == name)?;
        Some(of.variants.iter().find(|row| row.name == variant)?.count)
    };
    match key {
        "reached_bytes" => census.reached_bytes,
        "reached_blocks" => census.reached_blocks,
        "typed_bytes" => census.typed_bytes,
        "borrowed_bytes" => census.borrowed_bytes,
        "borrowed_blocks" => census.borrowed_blocks,
        "freed_bytes" => census.reached_bytes - census.held_outside_bytes,
        "freed_blocks" => census.reached_blocks - census.held_outside_blocks,
        "doubtful_bytes" => census.gaps.iter().filter_map(|gap| gap.doubtful_bytes).sum(),
        "gaps" => census.gaps.len() as u64,
        "guessed_bytes" => census.gaps.iter().map(|gap| gap.guessed_bytes).sum(),
        "arena_node_bytes" => census.arenas.iter().map(|arena| arena.node_bytes).sum(),
        _ => {
            count_of(key).or_else(count_of_variant).unwrap_or_else(|| panic!("there is no `{key}`"))
        }
    }
}

fn check(program: &Path, arguments: &[&str], hints: &Hints) -> Vec<Measurement> {
    let (printed, measurements) = builds::census(program, arguments, hints);
    let measurements = measurements.unwrap();
    let censuses = || measurements.iter().map(|each| each.census.as_deref().unwrap());
    assert!(!printed.is_empty());
    for line in printed.lines() {
        let [name, key, expected] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let census = censuses().find(|census| census.name == name).unwrap();
        let place = format!("{key} of `{name}` in {}, with {:#?}", program.display(), census.gaps);
        assert_eq!(figure(census, key), expected.parse::<u64>().unwrap(), "{place}");
    }
    for (measurement, census) in measurements.iter().zip(censuses()) {
        let booked = measurement.requested_bytes;
        let most = census.reached_bytes + census.borrowed_bytes;
        assert!((census.reached_bytes..=most).contains(&booked), "the ledger of `{}`", census.name);
    }
    measurements
}

fn check_every_build(arguments: &[&str]) {
    for program in &*BUILDS {
        check(program, arguments, &Hints::default());
    }
}

fn check_every_build_described(group: &str, hints: &str) {
    for program in &*BUILDS {
        check(program, &[group], &toml::from_str(hints).unwrap());
    }
}

#[test]
fn nested_containers_reach_what_their_drop_frees() {
    check_every_build(&["nested", "20"]);
}

#[test]
fn what_an_owner_outside_the_root_keeps_is_shared_and_not_freed_by_a_drop() {
    for program in &*BUILDS {
        let measurements = check(program, &["sharing", "20"], &Hints::default());
        let censuses = || measurements.iter().map(|each| each.census.as_deref().unwrap());
        assert!(censuses().all(|census| census.shared_bytes >= census.held_outside_bytes));
        assert!(censuses().filter(|census| census.held_outside_bytes > 0).count() > 10);
    }
}

#[test]
fn the_containers_of_front_ends_reach_what_their_drop_frees() {
    check(&BUILDS[0], &["front ends"], &Hints::default());
}

#[test]
fn a_description_can_have_a_header_and_a_length_in_it() {
    check_every_build_described("headers", HINTS_WITH_HEADERS);
}

#[test]
fn what_only_an_address_owns_is_counted_or_estimated() {
    check_every_build(&["addresses"]);
}

#[test]
fn a_description_hides_nothing_that_it_leaves_out() {
    check_every_build_described("described in part", HINTS_IN_PART);
}

#[test]
fn odd_enums_unsized_values_and_cycles_are_read_exactly() {
    check_every_build(&["shapes"]);
}

#[test]
fn a_trait_object_that_was_upcast_is_typed() {
    check_every_build(&["upcast"]);
}

#[test]
fn vtables_that_the_compiler_merged_give_no_type_the_nodes_of_another() {
    check_every_build(&["twins"]);
}

/// The flags are for `lld`, which rustc links with on this processor.
#[test]
#[cfg(target_arch = "x86_64")]
fn vtables_that_the_linker_folded_give_no_type_the_nodes_of_another() {
    let flags = ["-Clink-arg=-Wl,--icf=all,--ignore-data-address-equality"];
    let measurements =
        check(&builds::structures("folded", &[], &flags), &["twins"], &Hints::default());
    let methods = measurements.last().unwrap().census.as_deref().unwrap();
    assert_eq!(methods.gaps[0].cause, "unknown vtable");
}

#[test]
fn what_is_borrowed_stands_apart_and_is_counted_once() {
    check_every_build(&["borrowing"]);
}

#[test]
fn what_is_not_understood_is_reported_and_not_counted() {
    check_every_build(&["unknown"]);
}

#[test]
fn a_config_file_describes_a_vector_and_a_tagged_pointer() {
    check_every_build_described("hinted", HINTS);
}

#[test]
fn a_description_that_does_not_fit_is_refused_with_its_cause() {
    for (right, wrong, cause) in [
        ("\"len\"", "\"size\"", "no field `size`; it has: start, len, cap"),
        ("\"start\"", "\"len\"", "too small for an address"),
        ("judge::Leaf", "Leaf", "`structures::Leaf` is neither"),
        ("tag_mask = 3", "tag_mask = 0", "the tag 1 does not fit"),
    ] {
        let hints = toml::from_str(&HINTS.replace(right, wrong)).unwrap();
        let error = format!("{:#}", builds::census(&BUILDS[1], &["hinted"], &hints).1.unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_chain_of_a_million_boxes_overflows_no_stack() {
    check(&BUILDS[1], &["chain", "1000000"], &Hints::default());
}

#[test]
fn references_to_every_tail_of_a_slice_count_it_once() {
    check(&BUILDS[1], &["tails", "20000"], &Hints::default());
}

#[test]
fn other_threads_may_allocate_and_take_snapshots_meanwhile() {
    check(&BUILDS[1], &["threads"], &Hints::default());
}

#[test]
fn a_root_that_another_thread_writes_into_is_copied_at_one_moment() {
    for measurement in check(&BUILDS[1], &["writer"], &Hints::default()) {
        let tokens = figure(&measurement.census.unwrap(), "structures::threads::Place::Token");
        assert!((99..=100).contains(&tokens), "{tokens}");
    }
}

#[test]
fn a_lock_that_another_thread_holds_is_reported() {
    check_every_build(&["locked"]);
}

#[test]
fn a_child_that_is_forked_while_another_thread_allocates_does_not_hang() {
    check(&BUILDS[1], &["fork"], &Hints::default());
}

#[test]
fn a_type_owns_all_below_it_and_a_field_has_its_lengths() {
    let measurement = check(&BUILDS[1], &["tree", "2000"], &Hints::default()).remove(0);
    let census = measurement.census.unwrap();
    let field = |name: &str| census.fields.iter().find(|field| field.name == name).unwrap();
    let tree = census.types.iter().find(|row| row.name == "structures::large::Tree").unwrap();
    assert_eq!(tree.owned_bytes, census.reached_bytes - field("root").bytes);
    assert_eq!((&*census.tree[0].name, census.tree[0].bytes), ("root", census.reached_bytes));

    let arguments = field("structures::large::Tree::Call.arguments");
    let [lengths] = &arguments.lengths[..] else { panic!("{arguments:?}") };
    assert_eq!((lengths.length, lengths.count), (3, tree.variants[2].count));
    assert_eq!(arguments.bytes, lengths.count * 3 * tree.size);

    let largest = tree.variants.iter().filter(|variant| variant.sets_size);
    assert_eq!(largest.map(|variant| &*variant.name).collect::<Vec<_>>(), ["Name", "Call"]);
    let names = field("structures::large::Tree::Name.0");
    assert_eq!(names.duplicate_bytes, names.elements - "name1name2".len() as u64);
}
