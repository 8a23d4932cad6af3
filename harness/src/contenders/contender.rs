//! Anything that can hold a module and be weighed: one of the variants, or an outside subject.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use irweigh_results::{Moment, Origin, Pipeline};
use irweigh_subject::{Measurement, Timing};
use irweigh_variants::{NamedVariant, Workload};

use super::outside::SubjectCommand;
use super::{llvm, own_process};
use crate::inputs::module_names::Named;
use crate::inputs::source::{Oversized, Refused, Source};
use crate::process::allocator::{Allocator, note_jemalloc_page};
use crate::process::{console, interrupt};

/// Which workloads can share a process and a load.
#[derive(Clone, Copy)]
pub(crate) enum Sharing {
    /// Load, drop, and what only reads the module between them.
    ReadOnly,
    /// Replays of real requests fill and free other copies, which would change the heap for `drop`.
    Replay,
    /// An edit needs a module that nothing else has edited.
    Alone,
}

impl Sharing {
    fn of(workload: Workload) -> Self {
        match workload.name() {
            _ if workload.edits() => Self::Alone,
            name if name.starts_with("lookup-") => Self::Replay,
            _ => Self::ReadOnly,
        }
    }

    /// The workloads in groups that each share a fresh process of a variant.
    pub(crate) fn batches(workloads: &[Workload]) -> Vec<Vec<&'static str>> {
        let mut batches = vec![Vec::new(), Vec::new()];
        for &workload in workloads {
            match Self::of(workload) {
                Self::ReadOnly => batches[0].push(workload.name()),
                Self::Replay => batches[1].push(workload.name()),
                Self::Alone => batches.push(vec![workload.name()]),
            }
        }
        batches.retain(|batch| !batch.is_empty());
        batches
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Contender<'a> {
    Variant(&'static NamedVariant),
    Subject(&'a SubjectCommand),
}

impl<'a> Contender<'a> {
    /// The variants, then the subjects. Results tell them apart by name alone.
    pub(crate) fn all(
        variants: &[&'static NamedVariant],
        subjects: &'a [SubjectCommand],
    ) -> Result<Vec<Self>> {
        for subject in subjects {
            let name = subject.name();
            let taken = variants.iter().any(|variant| variant.name() == name);
            anyhow::ensure!(!taken, "`{name}` is a variant's name: give the subject another");
        }
        let variants = variants.iter().copied().map(Self::Variant);
        Ok(variants.chain(subjects.iter().map(Self::Subject)).collect())
    }

    /// The module, ready for these contenders. One that is too large for the variants is left to
    /// LLVM only if it is alone, since it would take long to find that out by itself.
    pub(crate) fn open(contenders: &[Self], module: &Named) -> Result<Source> {
        // One that ignored all but its first argument would look much smaller than it is.
        if let Some(other) = contenders.iter().find(|each| !each.reads_llvm()) {
            let name = other.name();
            anyhow::ensure!(module.files.len() == 1, "{name} takes one file, and so no --together");
        }
        let has_variant = contenders.iter().any(|each| each.is_variant());
        let all_read_llvm = contenders.iter().all(|each| each.reads_llvm());
        let oversized =
            if has_variant && all_read_llvm { Oversized::Refuse } else { Oversized::HandOn };
        Source::open(module, oversized)
    }

    pub(crate) fn name(self) -> &'a str {
        match self {
            Self::Variant(variant) => variant.name(),
            Self::Subject(subject) => subject.name(),
        }
    }

    pub(crate) fn origin(self) -> Origin {
        match self {
            Self::Variant(variant) => {
                Origin::Variant { layout: variant.layout().into(), table: variant.table().into() }
            }
            Self::Subject(subject) => subject.origin(),
        }
    }

    pub(crate) fn is_variant(self) -> bool {
        matches!(self, Self::Variant(_))
    }

    /// Whether it takes LLVM modules, and not files of a format of its own.
    pub(crate) fn reads_llvm(self) -> bool {
        match self {
            Self::Variant(_) => true,
            Self::Subject(subject) => subject.is_llvm(),
        }
    }

    /// The heap of one load. A subject brings its own allocator.
    pub(crate) fn count(self, source: &Source, allocator: Allocator) -> Result<Measurement> {
        let mut measurement = match self {
            Self::Variant(variant) => own_process::count(variant.name(), allocator, source),
            Self::Subject(subject) => {
                let counted = subject.count(&self.files(source));
                // Where LLVM finds no module either, our own message says more about the file.
                if subject.is_llvm() && !counted.as_ref().is_ok_and(|held| held.values > 0) {
                    source.unpacked()?;
                }
                match counted {
                    Err(error) if subject.is_llvm() && source.is_other_text() => {
                        interrupt::check()?;
                        Err(Refused(format!("{} is not LLVM IR: {error:#}", source.name())).into())
                    }
                    counted => counted,
                }
            }
        }?;
        note_jemalloc_page(&mut measurement);
        Ok(measurement)
    }

    /// Whether it is an LLVM that was given a pipeline.
    pub(crate) fn has_passes(self) -> bool {
        matches!(self, Self::Subject(subject) if subject.pipeline().is_some())
    }

    /// What the module is called after that pipeline.
    pub(crate) fn pipeline_label(self, module: &str) -> Option<String> {
        let Self::Subject(subject) = self else { return None };
        Some(subject.pipeline()?.label(module, Moment::After))
    }

    /// The heap during and after that pipeline.
    pub(crate) fn run_passes(self, source: &Source) -> Result<Pipeline> {
        let Self::Subject(subject) = self else { anyhow::bail!("only LLVM runs a pipeline") };
        let mut pipeline = subject.run_passes(&self.files(source))?;
        pipeline.measurements_mut().for_each(note_jemalloc_page);
        Ok(pipeline)
    }

    /// Whether it may know the workload. Another IR is asked for all.
    pub(crate) fn may_run(self, workload: &str) -> bool {
        match self {
            Self::Subject(subject) if subject.is_llvm() => {
                subject.has_timer() && llvm::WORKLOADS.contains(&workload)
            }
            _ => true,
        }
    }

    /// Whether it can be timed in turns with others, by what it said when it was counted.
    pub(crate) fn takes_turns(self, counted: &Measurement) -> bool {
        self.reads_llvm() || counted.takes_turns
    }

    /// The command of a process that takes turns.
    pub(crate) fn turns(self, source: &Source, allocator: Allocator) -> Result<Command> {
        match self {
            Self::Variant(variant) => own_process::turns(variant.name(), allocator, source),
            Self::Subject(subject) => Ok(subject.turns(&self.files(source))),
        }
    }

    /// How long one of its answers may take.
    pub(crate) fn timeout(self) -> Option<Duration> {
        match self {
            Self::Variant(_) => None,
            Self::Subject(subject) => subject.timeout(),
        }
    }

    /// One run of each workload, in a fresh process. A subject leaves out those it does not know.
    pub(crate) fn time(
        self,
        source: &Source,
        allocator: Allocator,
        batch: &[&str],
    ) -> Result<Vec<Timing>> {
        match self {
            Self::Variant(variant) => {
                own_process::work(variant.name(), allocator, source, batch, false)
            }
            Self::Subject(subject) => subject.time(&self.files(source), batch, 1),
        }
    }

    /// A file that we cannot unpack goes to LLVM as it is.
    fn files(self, source: &Source) -> Vec<&Path> {
        match source.unpacked() {
            Ok(unpacked) if self.reads_llvm() => {
                unpacked.files.iter().map(PathBuf::as_path).collect()
            }
            _ => source.paths(),
        }
    }
}

/// Says that a file which our readers refuse is left to LLVM and the other outside subjects.
pub(crate) fn note_outside_only(source: &Source, refusal: &anyhow::Error) {
    // Of a file in a subject's own format, a parse error says nothing.
    let cause = if source.is_other_text() {
        format!("{} does not read as LLVM IR", source.name())
    } else {
        refusal.to_string().lines().next().unwrap_or_default().to_owned()
    };
    console::note(format!("only outside subjects weigh this file: {cause}"));
}
