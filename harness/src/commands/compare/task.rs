//! What one process does before the timing, and what it finds.

use std::fmt;

use anyhow::Result;
use irweigh_results::{Dhat, Pipeline};
use irweigh_subject::{Measurement, Timing};
use irweigh_variants::Workload;

use crate::contenders::contender::Contender;
use crate::contenders::own_process;
use crate::inputs::source::Source;
use crate::process::allocator::Allocator;
use crate::timing::{self, samples};

pub(super) enum Task {
    Count(Allocator),
    Passes,
    Dhat {
        is_deep: bool,
    },
    CountWorkloads(Allocator, Vec<&'static str>),
    /// The heap before and after `compact`, if that is not among the workloads.
    CountEdited(Allocator),
    /// One run of `compact`, which is too dear to set up for turns. It must run alone.
    TimeCompacting(Allocator),
    CountEvents(Vec<Workload>),
}

pub(super) enum Finding {
    Heap(Box<Measurement>),
    Pipeline(Box<Pipeline>),
    /// With its profile.
    Dhat(Dhat, String),
    Workloads(Vec<Timing>),
    /// Only the heaps are kept.
    EditedHeaps(Vec<Timing>),
}

impl Task {
    /// Those that count may run at once.
    pub(super) fn run(&self, contender: Contender, source: &Source) -> Result<Finding> {
        let count = |allocator: &Allocator, workloads: &[&str]| {
            own_process::work(contender.name(), *allocator, source, workloads, true)
        };
        Ok(match self {
            Self::Count(allocator) => Finding::Heap(Box::new(contender.count(source, *allocator)?)),
            Self::Passes => Finding::Pipeline(Box::new(contender.run_passes(source)?)),
            Self::Dhat { is_deep } => {
                let (dhat, profile) = own_process::profile(contender.name(), source, *is_deep)?;
                Finding::Dhat(dhat, profile)
            }
            Self::CountWorkloads(allocator, batch) => Finding::Workloads(count(allocator, batch)?),
            Self::CountEdited(allocator) => {
                Finding::EditedHeaps(count(allocator, &[samples::COMPACT])?)
            }
            Self::TimeCompacting(allocator) => {
                let name = contender.name();
                let timed = own_process::work(name, *allocator, source, &[samples::COMPACT], false);
                Finding::Workloads(timed?)
            }
            Self::CountEvents(workloads) => {
                Finding::Workloads(timing::count_events(contender, source, workloads)?)
            }
        })
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(_) => write!(f, "counting the heap"),
            Self::Passes => write!(f, "running the passes"),
            Self::Dhat { .. } => write!(f, "running dhat"),
            Self::CountEdited(_) => write!(f, "counting the heap after edits"),
            Self::TimeCompacting(_) => write!(f, "timing compact"),
            Self::CountEvents(_) => write!(f, "counting instructions"),
            Self::CountWorkloads(_, batch) => match batch.as_slice() {
                [only] => write!(f, "counting {only}"),
                _ => write!(f, "counting workloads"),
            },
        }
    }
}
