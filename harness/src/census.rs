//! `census`: every byte that a Rust program's structures hold, by type and by field.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};

use anyhow::{Result, bail};
use irweigh_census::Hints;
use irweigh_reports::{Module, Origin, Results, SubjectResult, Terminal};
use irweigh_subject::Measurement;
use irweigh_subject::census::Census;
use serde::Serialize;

use crate::allocator::note_jemalloc_page;
use crate::child::{self, Failed};
use crate::output_folder::{Completeness, OutputFolder};
use crate::render::{self, PAGE_FILE, RESULTS_FILE};
use crate::snapshots::{self, Snapshots};
use crate::{BAD_INPUT, console, guard, method};

/// The version of what `--json` prints.
const FORMAT_VERSION: u32 = 1;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
The program needs `debug = true` in its cargo profile, and these lines:
  #[global_allocator]
  static HEAP: Counting<System> = Counting::new(System);
  irweigh_subject::snapshot(\"parsed\", &module);

Examples:
  irweigh census -- target/release/my-compiler big.input
  irweigh census --out after -- cargo run --release -- big.input
  irweigh census --json -- target/release/my-compiler big.input | jq .snapshots[0].types")]
pub(crate) struct Args {
    /// Print every figure as JSON. The program's own output then goes to standard error
    #[arg(long)]
    json: bool,
    /// The folder to write the results and the report into
    #[arg(long, short, value_name = "DIR", default_value = "irweigh-report")]
    out: PathBuf,
    /// The file that describes the project's own containers [default: irweigh.toml, if there is
    /// one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The commit to record [default: the one checked out in the current folder]
    #[arg(long, value_name = "ID")]
    commit: Option<String>,
    /// The program and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

#[derive(Serialize)]
struct Json<'a> {
    version: u32,
    /// Absent if a signal ended the program.
    exit_status: Option<i32>,
    snapshots: Vec<&'a Census>,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    Snapshots::ensure_supported()?;
    let hints = guard::containers(args.config.as_deref())?;
    let folder = OutputFolder::open(&args.out)?;
    let (status, measurements) = take(&args, &hints)?;
    let failure = (!status.success()).then(|| Failed { status, stderr: String::new() });
    let measurements = match (measurements, &failure) {
        (Ok(none), Some(failure)) if none.is_empty() => bail!("{failure}, before any snapshot"),
        (Err(cause), Some(failure)) => bail!("{failure}, and {cause:#}"),
        (measurements, _) => snapshots::at_least_one(measurements?)?,
    };
    let snapshots: Vec<&Census> =
        measurements.iter().filter_map(|it| it.census.as_deref()).collect();
    warn_of_unused(&hints, &snapshots);

    let results = results(&args, &measurements, failure.as_ref());
    let report = render::new_report(std::slice::from_ref(&results), None)?;
    if args.json {
        let exit_status = status.code();
        console::print_json(&Json { version: FORMAT_VERSION, exit_status, snapshots })?;
    } else {
        console::print(&report.terminal(Terminal::stdout()))?;
    }

    folder.clear_unfinished()?;
    results.write(&folder.working().join(RESULTS_FILE))?;
    report.write(folder.working())?;
    let run = if status.success() { Completeness::Complete } else { Completeness::WithFailures };
    console::note(format!("the full report is {}", folder.publish(run)?.join(PAGE_FILE).display()));
    failure.inspect(|failure| console::error(failure));
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::from(BAD_INPUT) })
}

/// How the program ended, and what its snapshots hold.
fn take(args: &Args, hints: &Hints) -> Result<(ExitStatus, Result<Vec<Measurement>>)> {
    let mut command = Command::new(&args.command[0]);
    command.args(&args.command[1..]);
    if args.json {
        command.stdout(std::io::stderr());
    }
    let snapshots = Snapshots::of(&mut command)?;
    let status = child::run_attached(&mut command)?;
    Ok((status, snapshots.read(hints)))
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
fn results(args: &Args, measurements: &[Measurement], failure: Option<&Failed>) -> Results {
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
        subject.failure = failure.map(Failed::to_string);
        module.subjects.push(subject);
        results.modules.push(module);
    }
    results
}
