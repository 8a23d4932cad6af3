use crate::writer::Item::{Abbreviated, Abbreviation, Block, Record};
use crate::writer::Operand::Literal;
use crate::writer::{bitcode, file, producer};
use crate::{assert_refused, bytes, printed, read};

#[test]
fn text_and_bitcode_of_one_module_print_alike_and_have_one_digest() {
    for name in ["clang-22", "clang-23", "rare-records", "llvm-23"] {
        let [text, bitcode] = ["ll", "bc"].map(|format| bytes(&format!("{name}.{format}")));
        assert_eq!(printed(&*text), printed(&*bitcode));
        assert_eq!(read(text).unwrap().digest(), read(bitcode).unwrap().digest());
    }
}

#[test]
fn all_that_is_new_in_llvm_23_prints_as_it_is_written() {
    let written = String::from_utf8(bytes("llvm-23.ll")).unwrap().replace('\r', "");
    let (_comment, module) = written.split_once('\n').unwrap();
    assert_eq!(printed(module), module);
    assert_eq!(printed(bytes("llvm-23-respelled.ll")), module);
}

#[test]
fn bitcode_from_zigs_own_writer_is_the_module_that_llvm_sees() {
    for name in ["zig-0.15", "zig-0.17"] {
        let [ours, llvms] = ["bc", "ll"].map(|format| printed(bytes(&format!("{name}.{format}"))));
        // LLVM folds the variables' constants, and fills in the alignments that Zig leaves out.
        let definition = |text: &str| {
            let from_define = &text[text.find("define").unwrap()..];
            from_define.split_once("\n}").unwrap().0.replace(", align 4", "")
        };
        assert!(ours.contains("weak_odr"), "{ours}");
        assert_eq!(definition(&ours), definition(&llvms));
    }
}

#[test]
fn every_supported_clang_gives_the_same_declarations() {
    for version in [15, 16, 19, 22, 23] {
        let text = printed(bytes(&format!("clang-{version}.bc")));
        for expected in [
            r#"@greeting = dso_local constant [7 x i8] c"h\C3\A9llo\00", align 1"#,
            r#"!DIEnumerator(name: "WORDS", value: -1)"#,
            "size: 3, offset: 128, flags: DIFlagBitField, extraData: i64 128)",
            "switch i32 %mode, label %",
        ] {
            assert!(text.contains(expected), "clang {version} lacks {expected}:\n{text}");
        }
    }
}

#[test]
fn retired_constant_expressions_become_the_instructions_that_llvm_makes() {
    let [ours, llvms] = ["retired.bc", "retired.ll"].map(|fixture| printed(bytes(fixture)));
    // What comes before differs, because LLVM also upgrades the data layout.
    assert_eq!(ours.split_once("define").unwrap().1, llvms.split_once("define").unwrap().1);
}

#[test]
fn an_intrinsic_loses_what_llvm_dis_would_take_from_it() {
    let declared = |name, attributes| printed(format!("declare void @{name}() {attributes}"));
    assert_eq!(declared("llvm.trap", "mustprogress cold"), declared("llvm.trap", "cold"));
    assert_ne!(declared("trap", "mustprogress cold"), declared("trap", "cold"));
}

#[test]
fn memory_effects_of_older_versions_cover_the_locations_that_came_later() {
    for (producer, effects) in [("LLVM16.0.6", 0b01_01_01), ("LLVM21.1.0", 1 << 56 | 0b0101_0101)] {
        let text = printed(bitcode(
            producer,
            vec![
                Block(17, vec![Record(2, vec![]), Record(21, vec![0, 0])]),
                Block(10, vec![Record(3, vec![1, u32::MAX.into(), 1, 86, effects])]),
                Block(9, vec![Record(2, vec![1])]),
                Record(8, vec![0, 0, 1, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]),
            ],
        ));
        assert!(text.contains("memory(read)"), "{text}");
    }
}

#[test]
fn bitcode_out_of_range_names_its_producer() {
    assert_refused(bitcode("LLVM14.0.6", vec![]), "LLVM 14.0.6, which is older", "opt-22");
    assert!(read(bitcode("LLVM23.1.0-rust-1.99.0-stable", vec![])).is_ok());
    let newer = bitcode("LLVM24.1.0-rust", vec![]);
    assert_refused(newer, "24.1.0-rust, which is newer", "--variants none --llvm");
    assert_refused(bytes("typed-pointers.bc"), "typed pointers", "opt-22");
}

#[test]
fn old_bitcode_without_a_version_gets_the_way_out_for_old_bitcode() {
    // The attributes come first, and have a `byval` without its type.
    let attributes = Block(10, vec![Record(3, vec![1, 1, 0, 3])]);
    let types = Block(17, vec![Record(7, vec![8]), Record(8, vec![0, 0])]);
    let typed = bitcode("APPLE_1_1100.0.33.8_0", vec![attributes, types]);
    let without_names =
        file(vec![producer("APPLE_1_802.0.42_0"), Block(8, vec![Record(1, vec![1])])]);
    for (old, cause) in [(typed, "typed pointers"), (without_names, "LLVM 4 or earlier")] {
        let error = read(old).err().unwrap();
        assert!(error.cause().contains(cause), "{error}");
        assert_eq!(error.help(), Some("rewrite it with a recent LLVM: `opt-22 OLD.bc -o NEW.bc`"));
    }
}

#[test]
fn a_limit_is_named_as_a_limit() {
    let types =
        vec![Record(7, vec![8]), Record(12, vec![1 << 20, 0]), Record(12, vec![1 << 21, 0])];
    let splats = |ty, count| {
        let values = (1..=count).map(|value| Record(4, vec![2 * value]));
        let constants = [Record(1, vec![ty])].into_iter().chain(values).collect();
        vec![Block(17, types.clone()), Block(11, constants)]
    };
    let long_abbreviation = Abbreviation(vec![Literal(1); 129]);
    for (items, cause) in [
        (splats(1, 6), "passes the limit of 128 MiB"),
        (splats(2, 1), "more than 1048576 elements"),
        (vec![Block(10, vec![Record(3, vec![1, 1 << 31, 0, 68])])], "past the first 65536"),
        (vec![long_abbreviation, Abbreviated(4, vec![])], "more than 128 fields"),
    ] {
        let message = read(bitcode("LLVM22", items)).err().unwrap().to_string();
        assert!(message.contains(cause) && message.contains("a limit of irweigh"), "{message}");
        assert!(!message.contains("damaged"), "{message}");
    }
}

#[test]
fn a_vendors_bitcode_is_refused_only_at_what_is_unknown() {
    assert!(read(bitcode("APPLE_1_1700.0.13.5_0", vec![])).is_ok());
    let unknown = bitcode("APPLE_1_9900", vec![Record(99, vec![])]);
    assert_refused(unknown, "unknown module record 99", "APPLE_1_9900");
    let long_variable = Record(7, [vec![0, 0, 0, 2], vec![0; 17]].concat());
    let items = vec![Block(17, vec![Record(7, vec![8])]), long_variable];
    assert_refused(bitcode("APPLE_1_9900", items), "too many fields", "APPLE_1_9900");
}

#[test]
fn a_long_chain_of_nodes_needs_no_stack_in_either_direction() {
    const NODES: u64 = 20_000;
    let backward = (0..NODES).map(|number| Record(3, vec![number]));
    let forward = (0..NODES).map(|number| Record(5, vec![(number + 2) % (NODES + 1)]));
    for (mut records, head) in [(Vec::from_iter(backward), NODES - 1), (forward.collect(), 0)] {
        records.extend([Record(4, vec![b'n'.into()]), Record(10, vec![head])]);
        let file = bitcode("LLVM22", vec![Block(15, records)]);
        let small = std::thread::Builder::new().stack_size(256 << 10);
        let text = small.spawn(|| printed(file)).unwrap().join().unwrap();
        assert_eq!(text.matches("!{").count() as u64, NODES + 1);
    }
}
