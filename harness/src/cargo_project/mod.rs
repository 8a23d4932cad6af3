//! The bitcode of each crate of a Cargo project.
//!
//! The project is built in a target folder of its own, so the user's builds stay fresh. Cargo says
//! which artifacts belong to this build, which leaves out what earlier ones left there.

mod artifacts;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use crate::module_names::Named;
use crate::scratch::Scratch;
use crate::{child, console};

const DEFAULT_OPTIONS: &str = "--release";
/// One module for each crate, which holds no other crate's code.
const RUSTC_FLAGS: [&str; 4] =
    ["--emit=llvm-bc", "-Ccodegen-units=1", "-Clto=off", "-Clinker-plugin-lto=no"];

/// What `cargo metadata` says of it.
#[derive(Deserialize)]
struct Workspace {
    workspace_root: PathBuf,
    target_directory: PathBuf,
}

/// `project` is a folder or its `Cargo.toml`, and `options` are for `cargo build`.
pub(crate) fn build(project: &Path, options: Option<&str>) -> Result<Vec<Named>> {
    let options = options.unwrap_or(DEFAULT_OPTIONS);
    let options = shlex::split(options).context("--cargo-args: a quote is not closed")?;
    build_in(project, &options).with_context(|| format!("--cargo {}", project.display()))
}

fn build_in(project: &Path, options: &[String]) -> Result<Vec<Named>> {
    let mut folder = project.canonicalize().context("cannot be read")?;
    if folder.is_file() {
        ensure!(folder.ends_with("Cargo.toml"), "name the project's folder, or its Cargo.toml");
        folder.pop();
    }
    let mut metadata = cargo(&folder, "metadata");
    metadata.args(["--no-deps", "--format-version=1"]);
    let workspace: Workspace = serde_json::from_slice(&child::run(&mut metadata, None)?)?;
    let output = workspace.target_directory.join("irweigh");

    let mut command = cargo(&folder, "build");
    command.arg("--message-format=json-render-diagnostics").args(options);
    command.env("CARGO_TARGET_DIR", &output).env("CARGO_BUILD_BUILD_DIR", &output);
    command.envs(bitcode_settings(&folder, &workspace, options)?);
    let scratch = Scratch::new()?;
    let messages = scratch.write("messages.json", b"")?;
    command.stdout(fs::File::create(&messages)?);
    console::note(format!("building each crate's bitcode in {}", output.display()));
    ensure!(child::run_attached(&mut command)?.success(), "`cargo build` failed");

    let crates = artifacts::crates(&fs::read_to_string(messages)?, &output)?;
    ensure!(!crates.is_empty(), "the build made no library or program that has bitcode");
    Ok(crates)
}

/// In the project's folder, where Cargo and rustup find its configuration and its toolchain.
fn cargo(folder: &Path, subcommand: &str) -> Command {
    let mut command = Command::new("cargo");
    command.arg(subcommand).current_dir(folder);
    command
}

/// The variables that add our flags to the project's own. With a target named, Cargo keeps them
/// from build scripts and procedural macros, which are no part of the program.
fn bitcode_settings(
    folder: &Path,
    workspace: &Workspace,
    options: &[String],
) -> Result<[(&'static str, OsString); 2]> {
    let config = cargo_config2::Config::load_with_cwd(folder)?;
    let [target] = &config.build_target_for_config(named_targets(options))?[..] else {
        bail!("it is built for several targets: name one with --cargo-args '--target TRIPLE'");
    };
    let mut flags = config.rustflags(target)?.unwrap_or_default();
    RUSTC_FLAGS.into_iter().for_each(|flag| flags.push(flag));
    // Paths end up in the bitcode, which should be the same in every checkout.
    if let Some(home) = config.cargo_home() {
        flags.push(format!("--remap-path-prefix={}=cargo", home.display()));
    }
    flags.push(format!("--remap-path-prefix={}=.", workspace.workspace_root.display()));

    let target = target.spec_path().map_or(target.triple().into(), OsString::from);
    Ok([("CARGO_BUILD_TARGET", target), ("CARGO_ENCODED_RUSTFLAGS", flags.encode()?.into())])
}

fn named_targets(options: &[String]) -> Vec<&str> {
    let apart = options.windows(2).filter(|pair| pair[0] == "--target").map(|pair| &*pair[1]);
    let joined = options.iter().filter_map(|option| option.strip_prefix("--target="));
    apart.chain(joined).collect()
}
