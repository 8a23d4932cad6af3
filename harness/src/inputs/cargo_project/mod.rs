//! The bitcode of each crate of a Cargo project, or its program with debug info.
//!
//! The project is built in a target folder of its own, so the user's builds stay fresh. Cargo says
//! which artifacts belong to this build, which leaves out what earlier ones left there.

mod artifacts;
mod paths;
mod program;
mod settings;
mod wrapper;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use cargo_metadata::Metadata;
use toml_writer::ToTomlValue;

use crate::inputs::module_names::Named;
use crate::process::scratch::Scratch;
use crate::process::{child, console};
use artifacts::Crates;
pub(crate) use program::build_program;
use settings::Settings;
use wrapper::Wrapper;
pub(crate) use wrapper::run_as_wrapper;

const DEFAULT_OPTIONS: &str = "--release";
/// One module for each crate, which holds no other crate's code.
const RUSTC_FLAGS: [&str; 4] =
    ["--emit=llvm-bc", "-Ccodegen-units=1", "-Clto=off", "-Clinker-plugin-lto=no"];

/// `project` is a folder or its `Cargo.toml`, and `options` are for `cargo build`.
pub(crate) fn build(project: &Path, options: Option<&str>) -> Result<Vec<Named>> {
    build_in(project, &split(options)?).with_context(|| format!("--cargo {}", project.display()))
}

fn split(options: Option<&str>) -> Result<Vec<String>> {
    shlex::split(options.unwrap_or(DEFAULT_OPTIONS)).context("--cargo-args: a quote is not closed")
}

fn workspace(folder: &Path) -> Result<Metadata> {
    let mut metadata = cargo(folder, "metadata");
    metadata.args(["--no-deps", "--format-version=1"]);
    Ok(serde_json::from_slice(&child::run(&mut metadata, None)?)?)
}

fn build_in(project: &Path, options: &[String]) -> Result<Vec<Named>> {
    let mut folder = project.canonicalize().context("cannot be read")?;
    if folder.is_file() {
        ensure!(folder.ends_with("Cargo.toml"), "name the project's folder, or its Cargo.toml");
        folder.pop();
    }
    let workspace = workspace(&folder)?;
    let output = workspace.target_directory.as_std_path().join("irweigh");

    // It will hold a build script, and TMPDIR may be on a file system that runs no programs.
    let scratch = fs::create_dir_all(&output).and_then(|()| Scratch::within(&output));
    let scratch = scratch.with_context(|| format!("cannot write into {}", output.display()))?;
    let settings = Settings::ask_cargo(&folder, options, &scratch)
        .context("cannot learn its settings from Cargo")?;

    let mut command = cargo(&folder, "build");
    command.arg("--message-format=json-render-diagnostics").args(options);
    use_output_folder(&mut command, &output);
    // The bitcode of an incremental build depends on the builds before it.
    command.env("CARGO_INCREMENTAL", "0");
    let mut wrapper = Wrapper {
        inner: settings.rustc_wrapper.clone(),
        target_flags: RUSTC_FLAGS.map(String::from).into(),
        host_flags: Vec::new(),
    };
    wrapper.target_flags.extend(paths::remapping(&folder, workspace.workspace_root.as_std_path()));
    let sysroot = paths::sysroot_without_sources(&folder, &settings, &scratch)?;
    // With a target named, Cargo builds the program's crates apart from build scripts and
    // procedural macros. It then keeps the project's flags from those, so the wrapper adds them.
    if !settings.is_target_named {
        command.args(["--target", &settings.target]);
        wrapper.host_flags = settings.rustflags;
    }
    wrapper.install(&mut command, sysroot.as_deref())?;

    console::note(format!("building each crate's bitcode in {}", output.display()));
    build_whole(&mut command, &output.join(settings.target), &scratch)
}

/// Cargo takes a crate whose bitcode was deleted for fresh, so that needs a second build.
fn build_whole(command: &mut Command, output: &Path, scratch: &Scratch) -> Result<Vec<Named>> {
    let mut build = || {
        let messages = scratch.write("messages.json", b"")?;
        command.stdout(fs::File::create(&messages)?);
        ensure!(child::run_attached(command)?.success(), "`cargo build` failed");
        Crates::find(&fs::read(messages)?, output)
    };
    let mut crates = build()?;
    if crates.discard_those_without_bitcode()? {
        crates = build()?;
    }
    let crates = crates.named()?;
    ensure!(!crates.is_empty(), "the build made no library or program that has bitcode");
    Ok(crates)
}

/// In the project's folder, where Cargo and rustup find its configuration and its toolchain.
fn cargo(folder: &Path, subcommand: &str) -> Command {
    let mut command = Command::new("cargo");
    command.arg(subcommand).current_dir(folder);
    command
}

fn use_output_folder(cargo: &mut Command, output: &Path) {
    cargo.env("CARGO_TARGET_DIR", output);
    set_path(cargo, "build.build-dir", output);
}

/// Overrides the configuration, and the options before it.
fn set_path(cargo: &mut Command, key: &str, path: &Path) {
    cargo.args(["--config", &format!("{key}={}", path.to_string_lossy().to_toml_value())]);
}
