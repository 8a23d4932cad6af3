//! The results so far, kept on disk as they come in.

use std::time::{Duration, Instant};

use anyhow::Result;
use irweigh_results::{Method, Module, Results, SubjectResult};

use super::plan::Plan;
use crate::contenders::contender::Contender;
use crate::output::folder::{Completeness, OutputFolder};
use crate::process::console;

/// The most work that a crash of the machine, or `kill -9`, can lose, beyond the current step.
const SAVE_EVERY: Duration = Duration::from_secs(2);
/// The results of hundreds of modules take long to write, and are then saved less often.
const WORK_FOR_EACH_SAVE: u32 = 20;

pub(super) struct Record {
    pub(super) results: Results,
    pub(super) failures: usize,
    pub(super) folder: OutputFolder,
    saved: Option<Instant>,
    saving_took: Duration,
}

impl Record {
    pub(super) fn new(folder: OutputFolder, method: Method) -> Self {
        Self {
            results: Results::new(method),
            failures: 0,
            folder,
            saved: None,
            saving_took: Duration::ZERO,
        }
    }

    /// Tells the user of a failure that the run goes on after.
    pub(super) fn fail(&mut self, error: &anyhow::Error) {
        console::error(error);
        self.failures += 1;
    }

    /// The same for one contender on the last module.
    pub(super) fn fail_contender(
        &mut self,
        plan: &Plan,
        contender: Contender,
        task: &str,
        error: anyhow::Error,
    ) {
        self.subject(contender).failure.get_or_insert_with(|| format!("{task}: {error:#}"));
        let error =
            error.context(format!("{} on {}, {task}", contender.name(), self.module().name));
        if contender.is_variant() || !contender.reads_llvm() || plan.llvm_was_asked_for {
            self.fail(&error);
        } else {
            console::warning(error);
        }
    }

    /// The module that is being weighed.
    pub(super) fn module(&mut self) -> &mut Module {
        self.results.modules.last_mut().expect("the module was added first")
    }

    /// A contender's figures for that module.
    pub(super) fn subject(&mut self, contender: Contender) -> &mut SubjectResult {
        let subjects = &mut self.module().subjects;
        let at = subjects.iter().position(|subject| subject.name == contender.name());
        let at = at.unwrap_or_else(|| {
            subjects.push(SubjectResult::new(contender.name(), contender.origin()));
            subjects.len() - 1
        });
        &mut subjects[at]
    }

    pub(super) fn failures_above(&self) -> String {
        match self.failures {
            1 => "the error above".to_owned(),
            many => format!("the {many} errors above"),
        }
    }

    fn measured(&self) -> impl Iterator<Item = &SubjectResult> {
        self.results.subjects().filter(|subject| !subject.measurements.is_empty())
    }

    pub(super) fn has_figures(&self) -> bool {
        self.measured().next().is_some()
    }

    pub(super) fn has_figures_of(&self, name: &str) -> bool {
        self.measured().any(|subject| subject.name == name)
    }

    pub(super) fn completeness(&self) -> Completeness {
        match self.failures {
            _ if !self.results.finished => Completeness::Unfinished,
            0 => Completeness::Complete,
            _ => Completeness::WithFailures,
        }
    }

    /// Returns whether there was anything to save. A run without figures leaves an earlier run's
    /// results alone.
    pub(super) fn save(&mut self) -> Result<bool> {
        if self.has_figures() {
            let start = Instant::now();
            self.results.share_kinds();
            self.folder.write_results(&self.results)?;
            self.saving_took = start.elapsed();
            self.saved = Some(Instant::now());
        }
        Ok(self.saved.is_some())
    }

    pub(super) fn save_if_due(&mut self) -> Result<()> {
        let interval = SAVE_EVERY.max(self.saving_took * WORK_FOR_EACH_SAVE);
        if self.saved.is_none_or(|saved| saved.elapsed() >= interval) {
            self.save()?;
        }
        Ok(())
    }
}
