//! The censuses that are guarded: each snapshot is a module of the program that took it.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use irweigh_census::Hints;
use irweigh_recorder::Moment;
use irweigh_results::guard::{Figures, Input};
use irweigh_subject::Measurement;

use crate::config::CensusProgram;
use crate::contenders::snapshots::{self, SnapshotFolder};
use crate::inputs::stored;
use crate::process::child;

/// One program's snapshots, from each of its runs so far.
pub(super) struct Censuses<'a> {
    pub(super) name: String,
    /// Stored results have none.
    command: Option<Program<'a>>,
    runs: Vec<Vec<Measurement>>,
}

struct Program<'a> {
    words: Vec<String>,
    moments: Vec<Moment>,
    hints: &'a Hints,
    timeout: Option<Duration>,
}

impl<'a> Censuses<'a> {
    pub(super) fn of_command(
        name: &str,
        program: &CensusProgram,
        hints: &'a Hints,
        timeout: Option<Duration>,
    ) -> Result<Self> {
        SnapshotFolder::ensure_supported()?;
        let words = shlex::split(&program.command).filter(|words| !words.is_empty());
        let words = words.with_context(|| {
            format!("census.{name}: the command is empty, or a quote is left open")
        })?;
        let moments = program.at.iter().map(|name| Moment::from(&**name)).collect();
        let command = Some(Program { words, moments, hints, timeout });
        Ok(Self { name: name.to_owned(), command, runs: Vec::new() })
    }

    /// What `irweigh census` wrote, if that is what the path names.
    pub(super) fn stored(path: &Path) -> Result<Option<Self>> {
        let Some(results) = stored::is_results(path).then(|| stored::read(path).ok()).flatten()
        else {
            return Ok(None);
        };
        let measurements: Vec<_> =
            results.subjects().flat_map(|it| &it.measurements).cloned().collect();
        let is_snapshot = |it: &Measurement| it.census.is_some() && it.instructions == 0;
        let Some(first) =
            results.subjects().next().filter(|_| measurements.iter().all(is_snapshot))
        else {
            return Ok(None);
        };
        let path = path.display();
        ensure!(
            results.subjects().all(|it| it.failure.is_none()),
            "{path} is of a program that failed"
        );
        Ok(Some(Self { name: first.name.clone(), command: None, runs: vec![measurements] }))
    }

    /// The snapshots of one run, which is made if it is the next.
    pub(super) fn run(&mut self, number: usize) -> Result<&[Measurement]> {
        let Some(Program { words, moments, hints, timeout }) = &self.command else {
            return Ok(&self.runs[0]);
        };
        if number == self.runs.len() {
            let mut command = Command::new(&words[0]);
            let run = |command: &mut Command| child::run(command, *timeout);
            let (_, taken) = snapshots::take(command.args(&words[1..]), moments, hints, run)?;
            self.runs.push(taken.all()?);
        }
        Ok(&self.runs[number])
    }

    pub(super) fn figures(&mut self, run: usize, snapshot: &str) -> Result<Figures> {
        let taken = self.run(run)?.iter().find(|it| snapshots::name(it) == snapshot);
        let taken =
            taken.with_context(|| format!("only some runs take the snapshot `{snapshot}`"))?;
        let census = taken.census.as_deref().context("a snapshot has no census")?;
        let free = census.free_arena_bytes();
        // A small change may move the snapshot of a peak to another moment that is nearly as high.
        let is_peak = census.is_of_whole_program() && snapshot.split(' ').next() == Some("peak");
        let peak = census.peak_bytes.filter(|_| is_peak);
        let heap_bytes = peak.unwrap_or(taken.requested_bytes);
        Ok(Figures {
            // The calls are those of the whole program, and the blocks those of the structure.
            allocations: taken.live_blocks.unwrap_or_default(),
            heap_bytes,
            program_heap_bytes: peak.or(Some(census.heap_bytes)),
            program_peak_bytes: census.peak_bytes,
            heap_in_use_bytes: (free > 0).then(|| heap_bytes.saturating_sub(free)),
            is_of_whole_program: census.is_of_whole_program(),
            input: Input::OfCommand(census.inputs.clone()),
            ..Figures::new(snapshot, census.input_digest.as_deref().unwrap_or_default(), taken)
        })
    }
}
