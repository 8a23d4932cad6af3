//! A small program that takes snapshots, in three builds. Its arguments change what it allocates.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::Folder;

const PROGRAM: &str = r#"
#![allow(dead_code)]
use std::hint::black_box;
#[global_allocator]
static HEAP: irweigh_subject::Counting<std::alloc::System> =
    irweigh_subject::Counting::new(std::alloc::System);

#[cfg(not(renamed))] #[derive(Clone, Default)]
struct Span { start: u64, end: u64, #[cfg(grown)] file: u64 }
#[cfg(renamed)] #[derive(Clone, Default)]
struct Range { end: u64, begin: u64 }
#[cfg(renamed)] use Range as Span;
#[derive(Clone)]
enum Op { Nop, Call(Span, u64), #[cfg(renamed)] Jump(u8) }
struct Func { body: Vec<Op>, raw: *mut [u8; 9000] }

fn main() {
    let has = |word: &str| std::env::args().any(|argument| argument == word);
    let megabyte_if = |word| black_box(vec![1_u8; if has(word) { 1_000_000 } else { 0 }]);
    let raw = if has("raw") { Box::into_raw(Box::new([0; 9000])) } else { std::ptr::null_mut() };
    let text = std::env::args().skip(1).find_map(|path| std::fs::read(path).ok());
    let mut body = vec![Op::Nop; 100 + text.map_or(0, |text| text.len())];
    body[0] = Op::Call(Span::default(), 0);
    let func = Func { body, raw };
    let _arguments: Vec<String> = std::env::args().collect();
    let _leak = megabyte_if("leak");
    megabyte_if("early-peak");
    println!("own output");
    if !has("silent") {
        irweigh_subject::snapshot("parsed", &func);
        irweigh_subject::snapshot("<b>phase</b>", &func.body);
    }
    megabyte_if("late-peak");
    std::process::exit(if has("fail") { 7 } else { 0 });
}
"#;

/// `after` has one more field. `renamed` has other names, another order and a free variant.
const BUILDS: [(&str, &str); 3] = [("before", "plain"), ("after", "grown"), ("renamed", "renamed")];

static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("census-command");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("ir.rs"), PROGRAM).unwrap();
    let rustc = |flags: &[&str]| {
        let mut rustc = Command::new("rustc");
        rustc.arg("--edition=2024").args(flags).current_dir(&folder);
        assert!(rustc.status().unwrap().success());
    };
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--package=irweigh-subject", "--no-default-features"]);
    assert!(cargo.arg("--target-dir").arg(&folder).status().unwrap().success());
    for (name, cfg) in BUILDS {
        rustc(&[
            "-g",
            "-Ldebug",
            "-Ldebug/deps",
            "--extern=irweigh_subject",
            "ir.rs",
            "-o",
            name,
            "--cfg",
            cfg,
        ]);
    }
    folder
});

/// A folder with each build under its name.
pub(crate) fn folder() -> Folder {
    let folder = Folder::new();
    for (name, _) in BUILDS {
        std::os::unix::fs::symlink(BUILT.join(name), folder.path(name)).unwrap();
    }
    folder
}
