//! The `irweigh` command, run as users run it.

#[cfg(unix)]
mod cargo_builds;
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod census;
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod census_guard;
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod census_program;
mod compare;
mod distributions;
mod guard;
#[cfg(unix)]
mod leftovers;
mod measure;
#[cfg(unix)]
mod output_folder;
#[cfg(unix)]
mod privacy;
mod projects;
#[cfg(unix)]
mod timing;
mod usage;
mod what_if;
#[cfg(all(target_os = "linux", target_arch = "x86_64", target_env = "gnu"))]
mod whole_program;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use irweigh_results::Results;
use tempfile::TempDir;

const SHAPES: &str = include_str!("../fixtures/shapes.ll");
const SHAPES_INSTRUCTIONS: u64 = 15;

/// An empty folder to run in, but for `shapes.ll`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("shapes.ll", SHAPES);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn results(&self) -> Results {
        Results::read(&self.path("irweigh-report/results.json")).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_irweigh"));
        command.args(shlex::split(line).unwrap()).current_dir(&self.0);
        command.env_remove("GITHUB_STEP_SUMMARY").env_remove("CLICOLOR_FORCE");
        command
    }

    #[track_caller]
    fn run(&self, line: &str, status: i32) -> Printed {
        Printed::with_status(self.command(line).output().unwrap(), status)
    }
}

struct Printed {
    out: String,
    err: String,
}

impl Printed {
    #[track_caller]
    fn with_status(output: Output, status: i32) -> Self {
        let [out, err] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        assert_eq!(output.status.code(), Some(status), "{out}\n{err}");
        Self { out, err }
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

#[track_caller]
fn assert_has_all(text: &str, parts: &[&str]) {
    for part in parts {
        assert_has(text, part);
    }
}

fn variants() -> Vec<&'static str> {
    irweigh_variants::all().iter().map(|variant| variant.name()).collect()
}

/// A command that answers as an outside subject with one kind of this size, and 100 nodes of it.
fn subject_with_nodes_of(size: u64) -> String {
    let bytes = 100 * size;
    let answer = serde_json::json!({
        "protocol": 1, "variant": "mine", "allocator": "system", "instructions": 100, "values": 100,
        "requested_bytes": bytes, "live_bytes": bytes, "peak_bytes": bytes, "allocations": 100,
        "ledger": [{"name": "Node", "count": 100, "bytes": bytes, "requested_bytes": bytes}],
        "kinds": [{"name": "Node", "size": size, "align": 8}],
    });
    shlex::try_join(["sh", "-c", "echo \"$0\"", &answer.to_string()]).unwrap()
}

fn subject_option(command: &str) -> String {
    format!("--subject {}", shlex::try_quote(&format!("mine={command}")).unwrap())
}
