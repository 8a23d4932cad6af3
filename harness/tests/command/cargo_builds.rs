//! `--cargo` weighs the code that Cargo would build, and all of it.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use super::projects::{QUICKLY, cargo_command, module_names};
use super::*;

const FUNCTION: &str = "#[inline(never)] pub fn half(n: u32) -> u32 { n / 2 }";

/// A library named `toy`, in the folder itself.
fn project(manifest: &str, code: &str) -> Folder {
    let folder = Folder::new();
    folder.write("Cargo.toml", &format!("{}\n[workspace]\n{manifest}", package("toy")));
    folder.write("src/lib.rs", &format!("#![allow(unexpected_cfgs)]\n{code}"));
    folder
}

fn package(name: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2024'")
}

/// A program and its library, which has a dependency.
fn with_dependency(manifest: &str) -> Folder {
    let code = "pub fn call(f: fn(), _dropped: String) -> u32 { f(); part::half(4) }";
    let folder = project(&format!("[dependencies]\npart.path = 'part'\n{manifest}"), code);
    folder.write("src/main.rs", "fn main() { toy::call(|| (), String::new()); }");
    folder.write("part/Cargo.toml", &package("part"));
    folder.write("part/src/lib.rs", FUNCTION);
    folder
}

fn compare(folder: &Folder, options: &str) -> Command {
    let options = shlex::try_quote(options).unwrap();
    cargo_command(folder, &format!("compare --cargo --cargo-args {options} {QUICKLY}"))
}

/// The digest of each crate's bitcode.
#[track_caller]
fn digests(folder: &Folder, command: &mut Command) -> Vec<String> {
    Printed::with_status(command.output().unwrap(), 0);
    folder.results().modules.into_iter().map(|module| module.file_digest).collect()
}

#[track_caller]
fn has_code(folder: &Folder, command: &mut Command) -> bool {
    Printed::with_status(command.output().unwrap(), 0);
    folder.results().modules[0].subjects[0].measurements[0].instructions > 0
}

fn write_script(folder: &Folder, name: &str, script: &str) {
    folder.write(name, &format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(folder.path(name), PermissionsExt::from_mode(0o755)).unwrap();
}

fn rustc_prints(what: &str) -> String {
    let output = Command::new("rustc").args(["--print", what]).output().unwrap();
    Printed::with_status(output, 0).out.trim_end().to_owned()
}

#[test]
fn the_projects_flags_hold_wherever_cargo_finds_them() {
    let folder = project("", &format!("#[cfg(own_flag)] {FUNCTION}"));
    let flags = "rustflags = ['--cfg', 'own_flag']";
    assert!(has_code(&folder, &mut compare(&folder, &format!("--config \"build.{flags}\""))));
    assert!(!has_code(&folder, &mut compare(&folder, "")));
    assert!(has_code(&folder, compare(&folder, "").env("RUSTFLAGS", "--cfg own_flag")));

    let target = rustc_prints("host-tuple");
    folder.write(".cargo/config.toml", "include = ['more.toml']");
    let included = format!("build.target = '{target}'\ntarget.'cfg(unix)'.{flags}");
    folder.write(".cargo/more.toml", &included);
    assert!(has_code(&folder, &mut compare(&folder, "")));
}

#[test]
fn a_build_script_gets_the_flags_when_it_would_in_the_projects_own_build() {
    let folder = project("", &format!("#[cfg(from_script)] {FUNCTION}"));
    let script = "fn main() { if cfg!(own_flag) { println!(\"cargo::rustc-cfg=from_script\") } }";
    folder.write("build.rs", script);
    assert!(!has_code(&folder, &mut compare(&folder, "")));
    folder.write(".cargo/config.toml", "build.rustflags = ['--cfg', 'own_flag']");
    assert!(has_code(&folder, &mut compare(&folder, "")));
    assert!(!has_code(&folder, &mut compare(&folder, "--target host-tuple")));
}

#[test]
fn the_projects_own_wrappers_are_called() {
    let folder = project("", &format!("#[cfg(all(outer, inner))] {FUNCTION}"));
    write_script(&folder, "outer", "exec \"$@\" --cfg outer");
    write_script(&folder, "inner", "exec \"$@\" --cfg inner");
    folder.write(".cargo/config.toml", "include = ['more.toml']");
    let wrappers = "[build]\nrustc-wrapper = './outer'\nrustc-workspace-wrapper = './inner'";
    folder.write(".cargo/more.toml", wrappers);
    assert!(has_code(&folder, &mut compare(&folder, "")));

    let without_emit =
        "for word; do shift; [ \"$word\" = --emit=llvm-bc ] || set -- \"$@\" \"$word\"; done";
    write_script(&folder, "dropping", &format!("{without_emit}\nexec \"$@\""));
    fs::remove_dir_all(folder.path("target")).unwrap();
    let output = compare(&folder, "").env("RUSTC_WRAPPER", folder.path("dropping")).output();
    assert_has(&Printed::with_status(output.unwrap(), 2).err, "no bitcode for toy");
}

#[test]
fn the_bitcode_is_the_same_whether_or_not_the_standard_librarys_source_is_installed() {
    let folder = project("", "pub fn push(list: &mut Vec<u8>) { list.push(1) }");
    let libraries = format!("lib/rustlib/{}", rustc_prints("host-tuple"));
    fs::create_dir_all(folder.path("toolchain/lib/rustlib")).unwrap();
    let installed = Path::new(&rustc_prints("sysroot")).join(&libraries);
    symlink(installed, folder.path("toolchain").join(libraries)).unwrap();
    let weigh = || {
        let _ = fs::remove_dir_all(folder.path("target"));
        let flags = format!("--sysroot={}", folder.path("toolchain").display());
        digests(&folder, compare(&folder, "").env("CARGO_ENCODED_RUSTFLAGS", flags))
    };
    let without = weigh();
    // rustc looks for this file alone.
    folder.write("toolchain/lib/rustlib/src/rust/library/std/src/lib.rs", "");
    assert_eq!(weigh(), without);
}

#[test]
fn a_crate_whose_bitcode_was_deleted_is_built_again_and_no_other_time() {
    let folder = with_dependency("");
    let whole = digests(&folder, &mut compare(&folder, ""));
    assert_eq!(module_names(&folder), ["part", "toy", "toy (bin)"]);
    let printed = Printed::with_status(compare(&folder, "").output().unwrap(), 0);
    assert!(!printed.err.contains("Compiling"), "{}", printed.err);

    let files = walkdir::WalkDir::new(folder.path("target")).into_iter().map(Result::unwrap);
    let bitcode = files.filter(|file| file.path().extension().is_some_and(|end| end == "bc"));
    assert_eq!(bitcode.map(|file| fs::remove_file(file.path()).unwrap()).count(), whole.len());
    assert_eq!(digests(&folder, &mut compare(&folder, "")), whole);
}

#[test]
fn a_library_that_is_built_again_for_its_tests_is_weighed_once_as_the_program_has_it() {
    let folder = with_dependency("[profile.dev]\npanic = 'abort'");
    let program = digests(&folder, &mut compare(&folder, ""));
    let all = digests(&folder, &mut compare(&folder, "--all-targets"));
    let names = ["part", "toy", "toy (bin test)", "toy (bin)", "toy (lib test)"];
    assert_eq!(module_names(&folder), names);
    assert_eq!(all[..2], program[..2]);
}
