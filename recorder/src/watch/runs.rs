//! What has been learnt of each process, and the copies that are kept.

use std::collections::BTreeMap;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::SystemTime;

use super::module::Module;
use super::process::{Modules, Process, ResidentBytes};
use super::unwinding::Context;
use super::wire::{Frozen, Totals};
use crate::{Blocks, Moment};

/// Each copy may hold as much memory as its program did, and `cargo test` runs many programs.
pub(super) const MOST_PROGRAMS: usize = 8;

/// How much a census of a program can say. Only the best sort that a command runs is reported, so
/// that a shell or a wrapper is passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    TheCommandItself,
    WithDebugInfo,
    Rust,
    RustWithDebugInfo,
}

/// One `exec`, with the processes that are forked from it.
pub(super) struct Program {
    pub(super) module: Arc<Module>,
    pub(super) rank: Rank,
    /// Whether it is in the process that irweigh started.
    pub(super) is_command: bool,
    pub(super) start: SystemTime,
    /// Why it cannot be watched.
    pub(super) error: Option<anyhow::Error>,
    /// Why a function that the user named is not watched, by the index of its moment.
    pub(super) missing: BTreeMap<usize, String>,
    pub(super) has_default_allocator: bool,
    pub(super) has_run_another: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RunId {
    /// An index into the programs.
    pub(super) program: usize,
    pub(super) process: Process,
}

/// One process, as it was last heard from.
pub(super) struct Run {
    pub(super) totals: Totals,
    pub(super) curve: Vec<u64>,
    /// Without the library's memory. It is known once the process has ended.
    pub(super) most_resident: Option<u64>,
}

impl Run {
    pub(super) fn has_ended(&self) -> bool {
        self.most_resident.is_some()
    }
}

/// A frozen copy of a process. It ends when this is dropped.
pub(super) struct Copy {
    pub(super) run: RunId,
    pub(super) moment: Moment,
    pub(super) frozen: Frozen,
    /// The threads whose place is known.
    pub(super) threads: Vec<Context>,
    /// Of the process itself at that moment. A copy does not have the pages of files.
    pub(super) resident: ResidentBytes,
    pub(super) _connection: UnixStream,
}

#[derive(Default)]
pub(super) struct Runs {
    /// Those that the user named.
    pub(super) moments: Vec<Moment>,
    pub(super) modules: Modules,
    pub(super) programs: Vec<Program>,
    pub(super) runs: BTreeMap<RunId, Run>,
    pub(super) copies: Vec<Copy>,
    pub(super) snapshots: BTreeMap<usize, Blocks>,
    /// Why programs that were started are out of reach.
    pub(super) obstacles: Vec<String>,
}

impl Runs {
    /// For each moment and each file, only the copy with the largest heap is kept.
    pub(super) fn keep(&mut self, new: Copy) {
        self.copies.retain(|old| (old.run, &old.moment) != (new.run, &new.moment));
        self.copies.push(new);
        let programs = &self.programs;
        let program = |copy: &Copy| &programs[copy.run.program];
        self.copies.sort_by_key(|copy| {
            (copy.moment.clone(), std::cmp::Reverse((program(copy).rank, copy.frozen.level)))
        });
        let mut kept = BTreeMap::<Moment, Vec<&std::path::Path>>::new();
        self.copies.retain(|copy| {
            let files = kept.entry(copy.moment.clone()).or_default();
            let file = &*program(copy).module.path;
            let is_kept = files.len() < MOST_PROGRAMS && !files.contains(&file);
            files.extend(is_kept.then_some(file));
            is_kept
        });
    }
}
