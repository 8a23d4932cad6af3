//! Builds a program, and runs it for its snapshots.

use std::path::{Path, PathBuf};
use std::process::Command;

use irweigh_census::{Hints, Snapshots};
use irweigh_subject::{CENSUS_VARIABLE, Measurement};

pub(crate) fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Builds the program in `programs/`, with these arguments for cargo and for its own rustc.
pub(crate) fn structures(name: &str, cargo: &[&str], rustc: &[&str]) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("census").join(name);
    let messages = succeed(
        Command::new(env!("CARGO"))
            .args(["rustc", "--package", "irweigh-census-programs", "--message-format=json"])
            .args(["--config", "profile.dev.debug=true", "--config", "profile.release.debug=true"])
            .args(["--config", "profile.release.strip=false", "--target-dir"])
            .arg(folder)
            .args(cargo)
            .arg("--")
            .args(rustc),
    );
    let messages = messages.lines().filter_map(|line| line.parse::<serde_json::Value>().ok());
    messages.filter_map(|message| message["executable"].as_str().map(PathBuf::from)).next().unwrap()
}

/// What the program printed, and its census.
pub(crate) fn census(
    program: &Path,
    arguments: &[&str],
    hints: &Hints,
) -> (String, anyhow::Result<Vec<Measurement>>) {
    let folder = tempfile::tempdir().unwrap();
    let variable = CENSUS_VARIABLE.to_str().unwrap();
    let printed = succeed(Command::new(program).args(arguments).env(variable, folder.path()));
    (printed, Snapshots::read(folder.path(), Default::default(), hints).all())
}
