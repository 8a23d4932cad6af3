//! `census`: every byte of a Rust or C++ program's heap, by type and by field.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};

use anyhow::{Result, bail};
use clap::builder::NonEmptyStringValueParser;
use irweigh_census::{Hints, Snapshots};
use irweigh_recorder::Moment;
use irweigh_reports::authorship::PAGE_FILE;
use irweigh_reports::{Report, Terminal};
use irweigh_results::{Module, Origin, Results, SubjectResult};
use irweigh_subject::Measurement;
use irweigh_subject::census::Census;
use serde::Serialize;

use crate::config::Config;
use crate::contenders::snapshots::{self, SnapshotFolder};
use crate::inputs::cargo_project;
use crate::output::folder::{self, Completeness, OutputFolder};
use crate::output::method;
use crate::process::allocator::note_jemalloc_page;
use crate::process::child::{self, Failed};
use crate::process::status::BAD_INPUT;
use crate::process::{console, interrupt};

/// The version of what `--json` prints.
const FORMAT_VERSION: u32 = 1;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
The program needs no change, only `debug = true` in its cargo profile. Its heap is taken at its peak,
unless it calls `irweigh_subject::snapshot` for a structure and a moment of its own choice.

Examples:
  irweigh census -- target/release/my-compiler big.input
  irweigh census --cargo -- big.input
  irweigh census --at peak --at exit --out after -- cargo test --release
  irweigh census --json -- target/release/my-compiler big.input | jq .snapshots[0].types")]
pub(crate) struct Args {
    /// When to take the whole heap: `peak`, `exit`, or the first call of a function. It may be
    /// given more than once [default: peak, for a program that takes no snapshot]
    #[arg(long, value_name = "MOMENT", value_parser = NonEmptyStringValueParser::new())]
    at: Vec<String>,
    /// Build the Cargo project in the current folder with debug info, apart from your own builds,
    /// and run its program. COMMAND is then only the arguments
    #[arg(long)]
    cargo: bool,
    /// Options for that `cargo build`, such as '--release --bin NAME' [default: --release]
    #[arg(long, value_name = "OPTIONS", requires = "cargo", allow_hyphen_values = true)]
    cargo_args: Option<String>,
    /// Print every figure as JSON. The program's own output then goes to standard error
    #[arg(long)]
    json: bool,
    /// Print the tables of types and fields too, for every snapshot
    #[arg(long, conflicts_with = "json")]
    details: bool,
    /// The folder to write the results and the report into
    #[arg(long, short, value_name = "DIR", default_value = folder::DEFAULT)]
    out: PathBuf,
    /// The file that describes the project's own containers [default: irweigh.toml, if there is
    /// one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The commit to record [default: the one checked out in the current folder]
    #[arg(long, value_name = "ID")]
    commit: Option<String>,
    /// The program and its arguments
    #[arg(value_name = "COMMAND", required_unless_present = "cargo", trailing_var_arg = true)]
    command: Vec<OsString>,
}

#[derive(Serialize)]
struct Json<'a> {
    version: u32,
    /// Absent if a signal ended the program.
    exit_status: Option<i32>,
    snapshots: Vec<&'a Census>,
}

pub(crate) fn run(mut args: Args) -> Result<ExitCode> {
    SnapshotFolder::ensure_supported()?;
    let hints = Config::find(args.config.as_deref())?.containers;
    let mut folder = OutputFolder::open(&args.out, &[])?;
    if args.cargo {
        let program = cargo_project::build_program(args.cargo_args.as_deref())?;
        args.command.insert(0, program.into());
    }
    let moments: Vec<Moment> = args.at.iter().map(|name| Moment::from(&**name)).collect();
    let (status, taken) =
        snapshots::take(&mut command(&args), &moments, &hints, child::run_attached)?;
    let failure = failure(status, &taken);
    if let Some(failure) = failure.as_ref().filter(|_| taken.whole.is_empty()) {
        bail!("{failure}");
    }
    let measurements = taken.whole;
    let snapshots: Vec<&Census> =
        measurements.iter().filter_map(|it| it.census.as_deref()).collect();
    warn_of_unused(&hints, &snapshots);
    if let Some(lack) = snapshots.iter().find_map(|census| census.lack_of_types.as_ref()) {
        console::warning(lack);
    }

    let results = results(&args, &measurements, failure.as_deref());
    let report = Report::new(vec![results.clone()], None)?;
    interrupt::check()?;
    if args.json {
        let exit_status = status.code();
        console::print_json(&Json { version: FORMAT_VERSION, exit_status, snapshots })?;
    } else if args.details {
        console::print(&report.terminal_in_detail(Terminal::stdout()))?;
    } else {
        console::print(&report.terminal(Terminal::stdout()))?;
    }

    folder.write_results(&results)?;
    let run = if failure.is_none() { Completeness::Complete } else { Completeness::WithFailures };
    let page = folder.publish(&report, run)?.join(PAGE_FILE);
    console::note(format!("the full report is {}", page.display()));
    let Some(failure) = failure else { return Ok(ExitCode::SUCCESS) };
    console::error(failure);
    Ok(ExitCode::from(BAD_INPUT))
}

fn command(args: &Args) -> Command {
    let mut command = Command::new(&args.command[0]);
    command.args(&args.command[1..]);
    if args.json {
        command.stdout(std::io::stderr());
    }
    command
}

/// What went wrong with the program, or with any of its snapshots.
fn failure(status: ExitStatus, taken: &Snapshots) -> Option<String> {
    let mut causes: Vec<String> = taken.errors.iter().map(|cause| format!("{cause:#}")).collect();
    causes.dedup();
    if !status.success() {
        let failed = Failed { status, stderr: String::new() };
        causes.insert(0, failed.to_string());
    }
    (!causes.is_empty()).then(|| causes.join(", and "))
}

/// A description with a mistyped name would otherwise do nothing, and say nothing.
fn warn_of_unused(hints: &Hints, snapshots: &[&Census]) {
    let names = || snapshots.iter().flat_map(|census| &census.types).map(|row| &row.name);
    for path in hints.paths() {
        if !names().any(|name| name.split('<').next() == Some(path)) {
            console::warning(format!(
                "the config file describes `{path}`, but no snapshot has a type of that full path"
            ));
        }
    }
}

/// Each snapshot is a module, which the program holds.
fn results(args: &Args, measurements: &[Measurement], failure: Option<&str>) -> Results {
    let program = Path::new(&args.command[0]).file_name().unwrap_or_default().to_string_lossy();
    let mut results = Results::new(method::describe(args.commit.as_deref()));
    results.finished = true;
    // Ours say nothing of the program.
    results.method.profile.clear();
    results.method.allocators.retain(|it| measurements.iter().any(|m| m.allocator == it.name));
    for measurement in measurements {
        if let Some(census) = &measurement.census {
            results.method.compiler.clone_from(&census.compiler);
        }
        let mut module = Module::new(snapshots::name(measurement));
        let mut measurement = measurement.clone();
        measurement.variant = program.to_string();
        note_jemalloc_page(&mut measurement);
        let mut subject = SubjectResult::new(&*program, Origin::Outside);
        subject.measurements.push(measurement);
        subject.failure = failure.map(str::to_owned);
        module.subjects.push(subject);
        results.modules.push(module);
    }
    results
}
