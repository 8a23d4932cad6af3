//! Builds a program, and takes its census.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use irweigh_census::{Hints, Snapshots};
use irweigh_subject::{CENSUS_VARIABLE, Measurement};

const PRELUDE: &str = "#![allow(warnings)]
#[global_allocator]
static HEAP: irweigh_subject::Counting<std::alloc::System> =
    irweigh_subject::Counting::new(std::alloc::System);
";

fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// rustc's flags for the crates that a program may use.
static LIBRARIES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("forecast");
    let messages = succeed(
        Command::new(env!("CARGO"))
            .args(["build", "--message-format=json", "--package=irweigh-census-programs"])
            .arg("--target-dir")
            .arg(&folder),
    );
    let messages = messages.lines().map(|line| line.parse::<serde_json::Value>().unwrap());
    let flag = |message: serde_json::Value| {
        let name = message["target"]["name"].as_str()?;
        let is_wanted = ["irweigh_subject", "smallvec", "thin_vec"].contains(&name);
        Some(format!("--extern={name}={}", message["filenames"][0].as_str()?)).filter(|_| is_wanted)
    };
    messages.filter_map(flag).chain([format!("-L{}/debug/deps", folder.display())]).collect()
});

/// The program is the crate `ir`, and its source starts at line 5 of `ir.rs`.
pub(crate) fn snapshots(source: &str) -> Vec<Measurement> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("ir.rs"), format!("{PRELUDE}{source}")).unwrap();
    let mut rustc = Command::new("rustc");
    succeed(rustc.args(["--edition=2024", "-g", "ir.rs"]).args(&*LIBRARIES).current_dir(&folder));

    let snapshots = tempfile::tempdir().unwrap();
    let variable = CENSUS_VARIABLE.to_str().unwrap();
    succeed(Command::new(folder.path().join("ir")).env(variable, snapshots.path()));
    Snapshots::read(snapshots.path(), Default::default(), &Hints::default()).all().unwrap()
}
