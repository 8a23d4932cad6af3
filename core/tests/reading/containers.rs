use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use irweigh_core::{Folder, Format, Input, rust_std_path};

use crate::{assert_refused, bytes, load, path, printed, read};

fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn bitcode_is_found_in_every_kind_of_object() {
    for (fixture, triple) in [
        ("elf.o", "linux"),
        ("thin-lto.o", "linux"),
        ("fat-lto.o", "linux"),
        ("mach-o.o", "apple"),
        ("wrapped.bc", "apple"),
        ("coff.obj", "windows"),
        ("wasm.o", "wasm32"),
    ] {
        let text = printed(bytes(fixture));
        assert!(text.contains(triple) && text.contains("double @total("), "{fixture}");
    }
}

#[test]
fn compression_changes_nothing() {
    let (plain, zstd) = (bytes("clang-22.bc"), bytes("clang-22.bc.zst"));
    let (front, back) = plain.split_at(1000);
    let skipped_frame = b"\x50\x2a\x4d\x18\x02\0\0\0ab";
    for packed in [
        bytes("clang-22.bc.gz"),
        gzip(&zstd),
        gzip(&bytes("clang-22.ll")),
        [gzip(front), gzip(back)].concat(),
        [skipped_frame, &*zstd].concat(),
        zstd,
    ] {
        assert_eq!(printed(packed), printed(&*plain));
    }
}

#[test]
fn an_archives_members_are_weighed_together_and_the_others_named() {
    let instructions = |fixture| read(bytes(fixture)).unwrap().counts().instructions;
    for (archive, passed_over) in [("mixed.a", 1), ("thin.a", 0)] {
        let input = Input::open(path(archive)).unwrap();
        assert_eq!((input.format(), input.passed_over().len()), (Format::Bitcode, passed_over));
        assert!(input.passed_over().iter().all(|name| name.ends_with("(machine-code.o)")));
        assert!(input.buffers()[1].name().ends_with(".a(thin-lto.o)"));
        let together = load(&input).unwrap().counts().instructions;
        assert_eq!(together, instructions("elf.o") + instructions("thin-lto.o"));
    }
}

#[test]
fn a_file_may_hold_several_modules() {
    let linked = [bytes("wrapped.bc"), vec![0; 3], bytes("clang-19.bc")].concat();
    for content in [bytes("two-modules.bc"), linked] {
        assert_eq!(read(content).unwrap().modules().len(), 2);
    }
}

#[test]
fn a_damaged_member_is_named_with_the_offset() {
    let mut archive = bytes("mixed.a");
    let member = archive.windows(4).rposition(|window| window == b"BC\xc0\xde").unwrap();
    archive[member + 200..member + 300].fill(0xff);
    let message = read(archive).err().unwrap().to_string();
    assert!(message.starts_with("input(thin-lto.o): byte "), "{message}");
}

#[test]
fn what_holds_no_module_is_refused_with_the_way_out() {
    assert_refused(bytes("machine-code.o"), "no LLVM bitcode", "-fembed-bitcode");
    assert_refused(*b"!<arch>\n", "no member", "embed-bitcode=yes");
    assert_refused(bytes("thin.a"), "thin archive", "path");
    assert_refused(*b"\xca\xfe\xba\xbe\0\0\0\x02", "universal", "lipo");
    assert_refused(*b"\xfd7zXZ\0", "xz", "unpack");
    assert_refused(*b"\x89PNG\r\n\x1a\n\0\0\0\x0d", "neither", ".rlib");
    assert_refused(bytes("tally.c"), "", "clang -c -emit-llvm");
    assert_refused(bytes("tally.rs"), "", "rustc --emit=llvm-bc");
    assert_refused([], "empty", "succeeded");
}

#[test]
fn a_truncated_container_is_called_so() {
    for fixture in ["clang-22.bc.gz", "clang-22.bc.zst", "elf.o", "wasm.o", "wrapped.bc", "mixed.a"]
    {
        let whole = bytes(fixture);
        assert_refused(&whole[..whole.len() / 2], "", "truncated");
    }
}

#[test]
fn containers_past_the_limits_are_refused() {
    let nested = (0..9).fold(bytes("clang-22.bc"), |content, _| gzip(&content));
    assert_refused(nested, "limit of 8", "unpack");
    let eight_gibibytes = gzip(&[b' '; 1 << 20]).repeat(8 << 10);
    assert_refused(eight_gibibytes, "200 times", "decompress");
}

/// A zstd frame with a window of `1 << window_log` bytes: the text, then runs of 128 KiB of spaces.
fn zstd_frame(window_log: u8, text: &[u8], runs: usize) -> Vec<u8> {
    let header = |size: usize, kind: usize, is_last: bool| {
        (size << 3 | kind << 1 | usize::from(is_last)).to_le_bytes()[..3].to_vec()
    };
    let start = [0x28, 0xb5, 0x2f, 0xfd, 0, (window_log - 10) << 3];
    let run = [header(128 << 10, 1, false), vec![b' ']].concat();
    [&start, &*header(text.len(), 0, false), text, &run.repeat(runs), &header(0, 0, true)].concat()
}

#[test]
fn text_that_compresses_a_thousandfold_is_unpacked() {
    let text = b"@g = global i8 0";
    let gzipped = [gzip(text), gzip(&[b' '; 1 << 20]).repeat(70)].concat();
    for packed in [gzipped, zstd_frame(20, text, 70 * 8)] {
        let input = Input::from_bytes("sparse.ll", packed).unwrap();
        assert_eq!(input.size(), (text.len() + (70 << 20)) as u64);
    }
}

#[test]
fn the_longest_window_of_zstd_is_taken_and_a_longer_one_named() {
    let frame = |window_log| zstd_frame(window_log, b"@g = global i8 0\n", 20);
    let plain = Input::from_bytes("a", frame(20).repeat(2)).unwrap();
    let long = Input::from_bytes("a", frame(31).repeat(2)).unwrap();
    assert!(long.buffers()[0].bytes() == plain.buffers()[0].bytes());
    assert_refused(frame(32), "limit of 2 GiB", "decompress");
    assert_refused(zstd_frame(31, b"", 20_000), "200 times", "decompress");
}

#[test]
fn a_folder_gives_its_modules_by_content() {
    let root = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("módulos 模块");
    for (name, fixture) in [
        ("b/no extension", "clang-22.ll"),
        ("a.o", "elf.o"),
        ("c.gz", "clang-22.bc.gz"),
        (".hidden/d.bc", "clang-22.bc"),
        ("e.o", "machine-code.o"),
        ("source/f.c", "tally.c"),
    ] {
        std::fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        std::fs::write(root.join(name), bytes(fixture)).unwrap();
    }
    let folder = Folder::scan(&root).unwrap();
    assert_eq!(folder.modules, ["a.o", "b/no extension", "c.gz"].map(|name| root.join(name)));
    assert_eq!(folder.passed_over, ["e.o", "source/f.c"].map(|name| root.join(name)));
    assert!(Folder::scan(root.join("source")).unwrap_err().cause().contains("no file"));
}

#[test]
fn the_toolchains_own_library_is_bitcode_unless_it_is_too_new() {
    match Input::open(rust_std_path().unwrap()) {
        Ok(input) => assert!(input.format() == Format::Bitcode && input.size() > 1 << 20),
        Err(error) => assert!(error.cause().contains("newer"), "{error}"),
    }
}
