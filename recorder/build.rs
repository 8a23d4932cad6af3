//! Compiles `preload/` into the shared library that this crate carries within itself.
//!
//! Stable Cargo cannot hand one crate the built library of another, so this calls rustc. That is
//! why `preload/` has no dependencies.

use std::env;
use std::path::PathBuf;
use std::process::Command;

const SUPPORTED_TARGET: &str = "x86_64-unknown-linux-gnu";

fn main() {
    println!("cargo::rerun-if-changed=preload");
    println!("cargo::rerun-if-changed=src/watch/wire.rs");
    println!("cargo::rustc-check-cfg=cfg(can_record)");
    let variable = |name| env::var_os(name).expect("Cargo sets it");
    if variable("TARGET") != SUPPORTED_TARGET {
        return;
    }
    println!("cargo::rustc-cfg=can_record");

    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args(["preload/lib.rs", "--crate-name=irweigh_preload", "--crate-type=cdylib"]);
    rustc.args(["--edition=2024", "--cfg=can_record", "--target", SUPPORTED_TARGET]);
    rustc.args(["-Copt-level=3", "-Ccodegen-units=1", "-Cpanic=abort", "-Cstrip=debuginfo"]);
    // It starts before any other library can allocate, and binds its symbols before it is needed.
    rustc.arg("-Clink-arg=-Wl,-z,initfirst,-z,now");
    if let Some(linker) = env::var_os("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={}", linker.display()));
    }
    rustc.arg("-o").arg(PathBuf::from(variable("OUT_DIR")).join("preload.so"));
    assert!(rustc.status().expect("rustc runs").success(), "preload/ does not compile");
}
