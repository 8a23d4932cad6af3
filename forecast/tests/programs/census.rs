//! Builds a program, and takes its census.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use irweigh_census::{Hints, Snapshots, is_plumbing};
use irweigh_recorder::{Recorder, Wishes};
use irweigh_subject::{CENSUS_VARIABLE, Measurement};
use tempfile::TempDir;

pub(crate) const ALLOCATORS: [&str; 3] = ["system", "jemalloc", "mimalloc"];
const PRELUDE: &str = "include!(\"allocator.rs\");\n";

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
    let mut flags: Vec<_> = messages.filter_map(flag).collect();
    let own = std::env::current_exe().unwrap().with_file_name("");
    flags.extend(["mimalloc", "tikv_jemallocator"].map(|name| dependency(name, &own)));
    flags.extend(
        [folder.join("debug/deps"), own].map(|it| format!("-Ldependency={}", it.display())),
    );
    flags
});

/// A crate that these tests depend on, as Cargo last built it.
fn dependency(name: &str, folder: &Path) -> String {
    let mut files: Vec<_> = folder.read_dir().unwrap().map(Result::unwrap).collect();
    files.retain(|file| {
        let file = file.file_name().display().to_string();
        file.starts_with(&format!("lib{name}-")) && file.ends_with(".rlib")
    });
    let newest = files.iter().max_by_key(|file| file.metadata().unwrap().modified().unwrap());
    format!("--extern={name}={}", newest.unwrap().path().display())
}

/// The crate `ir`. Its source starts at line 2 of `ir.rs`.
pub(crate) struct Program(TempDir);

impl Program {
    pub(crate) fn build(source: &str, flags: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("ir.rs"), format!("{PRELUDE}{source}")).unwrap();
        let allocator = include_str!("linked/allocator.rs");
        std::fs::write(folder.path().join("allocator.rs"), allocator).unwrap();
        let mut rustc = Command::new("rustc");
        rustc.args(["--edition=2024", "-g", "-Awarnings", "ir.rs"]).args(flags).args(&*LIBRARIES);
        succeed(rustc.current_dir(&folder));
        Self(folder)
    }

    fn command(&self, allocator: &str) -> Command {
        let mut command = Command::new(self.0.path().join("ir"));
        command.env("ALLOCATOR", allocator);
        command
    }

    /// The numbers that it prints when it is given this argument.
    pub(crate) fn figures(&self, allocator: &str, argument: &str) -> Vec<i64> {
        let printed = succeed(self.command(allocator).arg(argument));
        printed.split_whitespace().map(|figure| figure.parse().unwrap()).collect()
    }

    pub(crate) fn snapshots(&self, allocator: &str) -> Vec<Measurement> {
        let snapshots = tempfile::tempdir().unwrap();
        let mut command = self.command(allocator);
        command.env(CENSUS_VARIABLE.to_str().unwrap(), snapshots.path());
        let socket = tempfile::tempdir().unwrap();
        let wishes = Wishes { moments: Vec::new(), is_plumbing };
        let recorder = Recorder::attach(&mut command, socket.path(), wishes).unwrap();
        succeed(&mut command);
        Snapshots::read(snapshots.path(), recorder.finish(true), &Hints::default()).all().unwrap()
    }
}

pub(crate) fn snapshots(source: &str) -> Vec<Measurement> {
    Program::build(source, &[]).snapshots("system")
}
