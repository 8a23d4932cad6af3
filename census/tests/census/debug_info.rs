//! One small program, with its debug info in every place and state.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use irweigh_census::Hints;

use crate::builds::{census, succeed};

const SOURCE: &str = r#"
#[cfg(not(another_allocator))]
#[global_allocator]
static HEAP: irweigh_subject::Counting<std::alloc::System> =
    irweigh_subject::Counting::new(std::alloc::System);

fn main() {
    let root: Box<dyn std::any::Any> = Box::new(vec![0_u8; 1000]);
    irweigh_subject::snapshot("root", &root);
}
"#;

/// The subject crate, which needs no debug info of its own.
static LIBRARIES: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("subject");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--package=irweigh-subject", "--no-default-features", "--target-dir"]);
    succeed(cargo.arg(&folder));
    folder.join("debug")
});

/// Builds the program, lets `change` at its folder, and returns the typed bytes or the error.
fn typed_bytes(flags: &[&str], change: fn(&Path)) -> Result<u64, String> {
    let folder = tempfile::Builder::new().prefix("with space").tempdir().unwrap();
    std::fs::write(folder.path().join("small.rs"), SOURCE).unwrap();
    let mut rustc = Command::new("rustc");
    rustc.arg("-L").arg(&*LIBRARIES).arg("-L").arg(LIBRARIES.join("deps"));
    rustc.args(["--edition=2024", "small.rs", "--extern=irweigh_subject"]);
    succeed(rustc.args(flags).current_dir(&folder));
    change(folder.path());
    let measurements = census(&folder.path().join("small"), &[], &Hints::default()).1;
    let measurements = measurements.map_err(|error| format!("{error:#}"))?;
    Ok(measurements[0].census.as_ref().unwrap().typed_bytes)
}

fn remove(folder: &Path, extension: &str) {
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    for file in files.filter(|file| file.extension().is_some_and(|it| it == extension)) {
        std::fs::remove_file(file).unwrap();
    }
}

fn move_debug_info_out(folder: &Path) {
    let objcopy = |flags: &[&str]| succeed(Command::new("objcopy").args(flags).current_dir(folder));
    objcopy(&["--only-keep-debug", "--compress-debug-sections", "small", "small.debug"]);
    objcopy(&["--strip-all", "--add-gnu-debuglink=small.debug", "small"]);
}

#[test]
fn debug_info_is_found_wherever_it_is() {
    for flags in [
        &["-g", "-Crelocation-model=static"][..],
        &["-g", "-Cdwarf-version=5", "-O", "-Cpanic=abort"],
        &["-g", "-Csplit-debuginfo=packed"],
        &["-g", "-Csplit-debuginfo=unpacked", "-Cdwarf-version=5"],
    ] {
        assert_eq!(typed_bytes(flags, |_| {}), Ok(1024), "{flags:?}");
    }
    assert_eq!(typed_bytes(&["-g"], move_debug_info_out), Ok(1024));
}

#[test]
fn what_is_missing_is_named_with_the_lines_to_add() {
    let keep: fn(&Path) = |_| {};
    let lose_link: fn(&Path) = |folder| {
        move_debug_info_out(folder);
        remove(folder, "debug");
    };
    for (flags, change, cause, remedy) in [
        (&[][..], keep, "has no debug info", "debug = true"),
        (&["-Cdebuginfo=line-tables-only"], keep, "only line tables", "debug = true"),
        (&["-Cdebuginfo=limited"], keep, "limited debug info", "debug = true"),
        (&["-g", "-Cstrip=symbols"], keep, "is stripped", "strip = false"),
        (&["-g", "-Csplit-debuginfo=packed"], |it| remove(it, "dwp"), "small.dwp", "= \"off\""),
        (&["-g"], lose_link, "is missing", "small.debug"),
        (&["-g", "--cfg=another_allocator"], keep, "allocator", "#[global_allocator]"),
    ] {
        let error = typed_bytes(flags, change).unwrap_err();
        assert!(error.contains(cause) && error.contains(remedy), "{flags:?}: {error}");
    }
}

#[test]
fn a_standard_library_that_is_linked_dynamically_is_named_as_the_cause() {
    let libraries = succeed(Command::new("rustc").arg("--print=target-libdir"));
    let search_path = format!("-Clink-arg=-Wl,-rpath,{}", libraries.trim_end());
    let error = typed_bytes(&["-g", "-Cprefer-dynamic", &search_path], |_| {}).unwrap_err();
    assert!(error.contains("prefer-dynamic") && !error.contains("global_allocator"), "{error}");
}

#[test]
fn a_program_without_a_build_id_is_read_unless_it_changes_after_the_snapshot() {
    let flags = ["-g", "-Clink-arg=-Wl,--build-id=none"];
    assert_eq!(typed_bytes(&flags, |_| {}), Ok(1024));
    let replace_after_running: fn(&Path) = |folder| {
        let script =
            "#!/bin/sh\ncd \"${0%/*}\" && ./real && sleep 0.1 && cp real new && mv new real";
        std::fs::copy(folder.join("small"), folder.join("real")).unwrap();
        std::fs::write(folder.join("small"), script).unwrap();
    };
    let error = typed_bytes(&flags, replace_after_running).unwrap_err();
    assert!(error.contains("rebuilt or replaced"), "{error}");
}
