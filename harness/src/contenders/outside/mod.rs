//! IRs that live in other programs: builds of LLVM, and other projects' commands.

mod answer;
mod args;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use irweigh_results::{Origin, Pipeline};
use irweigh_subject::{MODE_VARIABLE, Measurement, RUNS_VARIABLE, Timing, WORKLOADS_VARIABLE};

use crate::contenders::llvm::{self, CODEGEN_VARIABLE, Fields, PASSES_VARIABLE};
use crate::contenders::snapshots::SnapshotFolder;
use crate::process::child;
pub(crate) use args::SubjectArgs;

/// A command that takes modules and prints a measurement.
#[derive(Debug)]
pub(crate) struct SubjectCommand {
    name: String,
    origin: Origin,
    /// The program and its first arguments, for counting and for timing. An LLVM whose timer does
    /// not compile has no words for that.
    counter: Vec<OsString>,
    timer: Vec<OsString>,
    timeout: Option<Duration>,
    /// For LLVM, what its probe cannot see.
    fields: Fields,
    passes: Option<Passes>,
}

/// A pipeline, and the program that runs it in one LLVM.
#[derive(Debug)]
struct Passes {
    /// It has no figures yet.
    wanted: Pipeline,
    runner: PathBuf,
}

impl SubjectCommand {
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn origin(&self) -> Origin {
        self.origin.clone()
    }

    pub(crate) fn is_llvm(&self) -> bool {
        matches!(self.origin, Origin::Llvm { .. })
    }

    /// The heap of these modules in one context, from one fresh process. It has no times.
    pub(crate) fn count(&self, modules: &[&Path]) -> Result<Measurement> {
        let mut command = command(&self.counter, modules, &[(MODE_VARIABLE, "count")]);
        let snapshots = SnapshotFolder::of(&mut command)?;
        let printed = child::run_without_fork(&command, self.timeout)?;
        let mut measurement = answer::measurement(&printed, &self.name)?;
        if measurement.ledger.is_empty() {
            snapshots.complete(&mut measurement)?;
        }
        self.fields.add_to(&mut measurement);
        Ok(measurement)
    }

    /// The pipeline that it was given.
    pub(crate) fn pipeline(&self) -> Option<&Pipeline> {
        self.passes.as_ref().map(|passes| &passes.wanted)
    }

    pub(crate) fn has_timer(&self) -> bool {
        !self.timer.is_empty()
    }

    /// The heap during and after the pipeline, and at its peak.
    pub(crate) fn run_passes(&self, modules: &[&Path]) -> Result<Pipeline> {
        let Passes { wanted, runner } = self.passes.as_ref().context("it has no pipeline")?;
        let codegen = if wanted.has_codegen { "1" } else { "" };
        let settings = [(PASSES_VARIABLE, &*wanted.text), (CODEGEN_VARIABLE, codegen)];
        let printed = self.ask(&[runner.into()], modules, &settings)?;
        let mut lines = printed.split(|&byte| byte == b'\n');
        let (after, at_peak) = lines.next().zip(lines.next()).context("its answer is cut short")?;

        let mut peak = answer::measurement(at_peak, &self.name)?;
        llvm::add_sites(&mut peak, at_peak, runner)?;
        let mut pipeline = Pipeline {
            text: wanted.text.clone(),
            has_codegen: wanted.has_codegen,
            at_peak: Some(peak),
            ..answer::pipeline(after, &self.name)?
        };
        pipeline.measurements_mut().for_each(|measurement| self.fields.add_to(measurement));
        Ok(pipeline)
    }

    /// Times, in one fresh process, those of the workloads that the subject knows.
    pub(crate) fn time(
        &self,
        modules: &[&Path],
        workloads: &[&str],
        runs: u32,
    ) -> Result<Vec<Timing>> {
        let settings = [
            (MODE_VARIABLE, "time"),
            (WORKLOADS_VARIABLE, &workloads.join(",")),
            (RUNS_VARIABLE, &runs.to_string()),
        ];
        answer::timings(&self.ask(&self.timer, modules, &settings)?, workloads)
    }

    /// The command of a process that takes turns, for a subject that can.
    pub(crate) fn turns(&self, modules: &[&Path]) -> Command {
        command(&self.timer, modules, &[(MODE_VARIABLE, "turns")])
    }

    pub(crate) fn timeout(&self) -> Option<Duration> {
        self.timeout
    }

    fn ask(
        &self,
        words: &[OsString],
        modules: &[&Path],
        settings: &[(&str, &str)],
    ) -> Result<Vec<u8>> {
        child::run_without_fork(&command(words, modules, settings), self.timeout)
    }
}

fn command(words: &[OsString], modules: &[&Path], settings: &[(&str, &str)]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).envs(settings.iter().copied());
    for module in modules {
        // A file's name must not pass for an option.
        let is_like_option = module.as_os_str().as_encoded_bytes().starts_with(b"-");
        command.arg(if is_like_option { Path::new(".").join(module) } else { module.into() });
    }
    command
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn script(text: &str) -> SubjectCommand {
        let command = shlex::try_join(["sh", "-c", text, "sh"]).unwrap();
        let subject = vec![format!("mine={command}")];
        let args = SubjectArgs { no_llvm: true, subject, subject_timeout: 1, ..Default::default() };
        args.resolve().unwrap().remove(0)
    }

    fn failure(text: &str) -> String {
        format!("{:#}", script(text).count(&[Path::new("module")]).unwrap_err())
    }

    #[test]
    fn a_subject_is_told_the_modules_the_mode_the_workloads_and_the_runs() {
        let subject = script(
            r#"test "$IRWEIGH_MODE $IRWEIGH_WORKLOADS $1 $2" = "time load,walk a b ./-c" &&
            echo "{\"timings\": [{\"workload\": \"walk\", \"operations\": $IRWEIGH_RUNS, \"samples_ns\": [5]}]}""#,
        );
        let timings = subject.time(&["a b", "-c"].map(Path::new), &["load", "walk"], 7).unwrap();
        assert_eq!(timings, [Timing::new("walk", 7, vec![5.0])]);
    }

    #[test]
    fn a_subject_that_fails_is_quoted() {
        let error = failure("echo 'line 3: no such opcode' >&2; exit 1");
        assert!(error.contains("status 1") && error.contains("no such opcode"), "{error}");
    }

    #[test]
    fn a_subject_that_crashes_has_its_signal_named() {
        assert!(failure("kill -KILL $$").contains("SIGKILL"));
    }

    #[test]
    fn a_subject_that_hangs_is_ended() {
        assert!(failure("sleep 600").contains("no result within 1s"));
    }
}
