//! Records the compiler, target and profile, which every result names.

use std::env;
use std::path::PathBuf;
use std::process::Command;

fn main() {
    let var = |name| env::var(name).unwrap_or_default();
    let version = Command::new(var("RUSTC")).arg("--version").output().map(|out| out.stdout);
    let version = String::from_utf8(version.unwrap_or_default()).unwrap_or_default();

    // Cargo tells a custom profile's name only through the folder: <profile>/build/<crate>/out.
    let out = PathBuf::from(var("OUT_DIR"));
    let name = out.ancestors().nth(3).and_then(|folder| folder.file_name()).unwrap_or_default();
    let mut profile = format!("{}, opt-level {}", name.display(), var("OPT_LEVEL"));
    if env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some() {
        profile += ", debug assertions";
    }
    let flags = var("CARGO_ENCODED_RUSTFLAGS").replace('\x1f', " ");
    if !flags.is_empty() {
        profile += &format!(", {flags}");
    }

    println!("cargo::rustc-env=IRWEIGH_COMPILER={}", version.trim());
    println!("cargo::rustc-env=IRWEIGH_TARGET={}", var("TARGET"));
    println!("cargo::rustc-env=IRWEIGH_PROFILE={profile}");
    println!("cargo::rerun-if-changed=build.rs");
}
