//! What a project's configuration comes to, as Cargo itself works it out.
//!
//! Stable Cargo does not print its configuration, but it tells a build script the outcome. So an
//! empty package is checked from the project's folder, and its build script writes that down.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use cargo_metadata::Message;

use super::{cargo, set_path, use_output_folder};
use crate::process::child;
use crate::process::scratch::Scratch;

const MANIFEST: &str = r#"
[package]
name = "irweigh-settings"
version = "0.0.0"
edition = "2018"

[lib]
path = "lib.rs"

[workspace]
"#;

/// The comments in this and the next keep a project's `-D missing_docs` content.
const LIBRARY: &str = "//! Empty.\n#![no_std]\n";

const BUILD_SCRIPT: &str = r#"
//! Writes each variable into a file of its name.
fn main() -> std::io::Result<()> {
    std::env::set_current_dir(std::env::var_os("OUT_DIR").unwrap_or_default())?;
    for name in ["TARGET", "CARGO_ENCODED_RUSTFLAGS", "RUSTC", "RUSTC_WRAPPER"] {
        std::fs::write(name, std::env::var(name).unwrap_or_default())?;
    }
    Ok(())
}
"#;

/// The options of `cargo build` that take a value and bear on the settings.
const CONFIGURING: [&str; 3] = ["--config", "--target", "-Z"];

pub(super) struct Settings {
    /// Such as `x86_64-unknown-linux-gnu`.
    pub(super) target: String,
    /// Whether an option or the configuration names it.
    pub(super) is_target_named: bool,
    pub(super) rustflags: Vec<String>,
    pub(super) rustc_wrapper: Option<PathBuf>,
    rustc: PathBuf,
}

impl Settings {
    /// For `cargo build` with these options in `project`. The package lies in `scratch`.
    pub(super) fn ask_cargo(project: &Path, options: &[String], scratch: &Scratch) -> Result<Self> {
        let manifest = scratch.write("Cargo.toml", MANIFEST.as_bytes())?;
        scratch.write("lib.rs", LIBRARY.as_bytes())?;
        scratch.write("build.rs", BUILD_SCRIPT.as_bytes())?;
        let output = scratch.path().join("target");
        let mut command = cargo(project, "check");
        command.args(["--quiet", "--message-format=json-render-diagnostics"]);
        command.arg("--manifest-path").arg(manifest).args(configuring(options));
        use_output_folder(&mut command, &output);
        // A configuration that names the project's lock file must not have it overwritten.
        set_path(&mut command, "resolver.lockfile-path", &scratch.path().join("Cargo.lock"));
        let messages = child::run(&mut command, None)?;

        let runs = Message::parse_stream(&messages[..]).filter_map(|message| match message {
            Ok(Message::BuildScriptExecuted(run)) => Some(run),
            _ => None,
        });
        let mut runs = runs.filter(|run| run.package_id.repr.contains("irweigh-settings@"));
        let run = runs.next().context("Cargo ran no build script")?;
        if runs.next().is_some() {
            bail!("it is built for several targets: name one with --cargo-args '--target TRIPLE'");
        }
        let variable = |name: &str| fs::read_to_string(run.out_dir.join(name));
        let target = variable("TARGET")?;
        let rustflags = variable("CARGO_ENCODED_RUSTFLAGS")?;
        let rustc_wrapper = variable("RUSTC_WRAPPER")?;
        Ok(Self {
            is_target_named: output.join(&target).exists(),
            target,
            rustflags: rustflags.split_terminator('\x1f').map(String::from).collect(),
            rustc_wrapper: (!rustc_wrapper.is_empty()).then(|| rustc_wrapper.into()),
            rustc: variable("RUSTC")?.into(),
        })
    }

    /// What the compiler prints for these options, when it is run as in the build.
    pub(super) fn ask_rustc(&self, project: &Path, options: &[&str]) -> Result<String> {
        let mut command = Command::new(self.rustc_wrapper.as_ref().unwrap_or(&self.rustc));
        if self.rustc_wrapper.is_some() {
            command.arg(&self.rustc);
        }
        command.args(options).args(&self.rustflags).current_dir(project);
        let answer = child::run(&mut command, None).context("cannot ask rustc")?;
        Ok(String::from_utf8_lossy(&answer).trim_end().to_owned())
    }
}

/// The options without those that choose packages, features and a profile.
fn configuring(options: &[String]) -> Vec<&str> {
    let mut kept = Vec::new();
    let mut options = options.iter().map(String::as_str);
    while let Some(option) = options.next() {
        let name = option.split('=').next().unwrap_or_default();
        if CONFIGURING.contains(&option) {
            kept.push(option);
            kept.extend(options.next());
        } else if CONFIGURING.contains(&name) || option.starts_with("-Z") {
            kept.push(option);
        } else if matches!(option, "--offline" | "--frozen") && !kept.contains(&"--offline") {
            kept.push("--offline");
        }
    }
    kept
}
