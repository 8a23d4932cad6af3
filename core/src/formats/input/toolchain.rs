//! The large module that every Rust user already has.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use crate::support::Error;

/// The `libstd` rlib of the installed Rust toolchain, as `$RUSTC` or else `rustc` reports it.
///
/// Its bitcode may be too new, which [`Input::open`](super::Input::open) then says.
pub fn rust_std_path() -> Result<PathBuf, Error> {
    let rustc = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let output = Command::new(&rustc)
        .args(["--print", "target-libdir"])
        .output()
        .map_err(|why| Error::new(format!("cannot run {}: {why}", rustc.display())))?;
    if !output.status.success() {
        return Err(Error::new(format!(
            "{} does not say where its libraries are",
            rustc.display()
        )));
    }
    let folder = PathBuf::from(String::from_utf8_lossy(&output.stdout).trim_end());
    let is_std = |name: &str| name.starts_with("libstd-") && name.ends_with(".rlib");
    fs::read_dir(&folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.file_name().to_str().is_some_and(is_std))
        .map(|entry| entry.path())
        .min()
        .ok_or_else(|| Error::new(format!("there is no libstd rlib in {}", folder.display())))
}
