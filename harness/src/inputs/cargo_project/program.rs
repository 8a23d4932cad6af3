//! A Cargo project's program, built as the project says but with full debug info.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{Artifact, Message, Metadata};

use super::{cargo, split, use_output_folder, workspace};
use crate::process::scratch::Scratch;
use crate::process::{child, console};

/// For the project in the current folder. `options` are for `cargo build`.
pub(crate) fn build_program(options: Option<&str>) -> Result<PathBuf> {
    build(&split(options)?).context("--cargo")
}

fn build(options: &[String]) -> Result<PathBuf> {
    let folder = Path::new(".");
    let workspace = workspace(folder)?;
    let output = workspace.target_directory.as_std_path().join("irweigh-census");
    let mut command = cargo(folder, "build");
    command.arg("--message-format=json-render-diagnostics").args(options);
    use_output_folder(&mut command, &output);
    let profile = profile(options);
    // Many projects turn debug info off for their dependencies, whose types are wanted too.
    for table in [format!("profile.{profile}"), format!("profile.{profile}.package.\"*\"")] {
        for setting in ["debug=true", "strip=false"] {
            command.args(["--config", &format!("{table}.{setting}")]);
        }
    }

    console::note(format!("building with debug info in {}", output.display()));
    let scratch = Scratch::new()?;
    let messages = scratch.write("messages.json", b"")?;
    command.stdout(File::create(&messages)?);
    ensure!(child::run_attached(&mut command)?.success(), "`cargo build` failed");
    let messages = Message::parse_stream(BufReader::new(File::open(messages)?));
    let programs = messages.filter_map(|message| match message {
        Ok(Message::CompilerArtifact(artifact)) if artifact.executable.is_some() => Some(artifact),
        _ => None,
    });
    the_one_to_run(programs.collect(), &workspace)
}

fn profile(options: &[String]) -> &str {
    let mut words = options.iter().flat_map(|option| option.splitn(2, '='));
    let is_release = options.iter().any(|option| option == "--release" || option == "-r");
    let named = words.find(|&word| word == "--profile").and_then(|_| words.next());
    named.unwrap_or(if is_release { "release" } else { "dev" })
}

/// As `cargo run` chooses.
fn the_one_to_run(mut programs: Vec<Artifact>, workspace: &Metadata) -> Result<PathBuf> {
    let is_default = |program: &Artifact| {
        let mut defaults = workspace.packages.iter().filter_map(|it| it.default_run.as_ref());
        defaults.any(|name| *name == program.target.name)
    };
    if programs.iter().any(is_default) {
        programs.retain(is_default);
    }
    let mut names: Vec<&str> = programs.iter().map(|program| &*program.target.name).collect();
    names.sort_unstable();
    match &programs[..] {
        [only] => Ok(only.executable.clone().unwrap_or_default().into()),
        [] => bail!(
            "the build made no program. Name one with --cargo-args '--release --example NAME', or \
             take a census of `cargo test`"
        ),
        _ => bail!(
            "the build made several programs: {}. Name one with --cargo-args '--release --bin NAME'",
            names.join(", ")
        ),
    }
}
