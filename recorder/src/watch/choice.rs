//! Which of a command's programs are reported, and the cause where one cannot be.

use std::ffi::OsStr;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::runs::{Program, Rank, Run, Runs};
use super::{obstacles, reading};
use crate::{Allocator, Capture, Moment, Recording};

/// How far below the peak its copy may be.
const PEAK_TOLERANCE: f64 = 0.02;
const SMALL_HEAP: u64 = 16 << 10;
/// Beyond so many times the heap, resident memory must have come from somewhere else.
const MOST_OVERHEAD: u64 = 8;
const RUNTIME_RESIDENT: u64 = 2 << 20;
/// What a Rust program with an empty `main` has, with a little room.
const RUNTIME_ALLOCATIONS: u64 = 10;
const RUNTIME_HEAP: u64 = 2048;

const OTHER_ALLOCATOR: &str = "The system's allocator, jemalloc and mimalloc can be watched, and \
    any wrapper around them. Build it with one of those, or wrap its own in \
    `irweigh_subject::Counting` and call `snapshot`";

pub(super) fn recording(mut runs: Runs, command: &OsStr, has_snapshots: bool) -> Recording {
    let snapshots = std::mem::take(&mut runs.snapshots);
    let mut recording = Recording { snapshots, ..Recording::default() };
    let moments = match &runs.moments[..] {
        [] if has_snapshots => return recording,
        [] => vec![Moment::Peak],
        named => named.to_vec(),
    };
    let is_script = obstacles::is_script(&obstacles::file_of(command));
    let is_wrapper = |it: &Program| match it.rank {
        Rank::TheCommandItself => is_script || it.has_run_another,
        Rank::WithDebugInfo => is_script && it.is_command,
        Rank::Rust | Rank::RustWithDebugInfo => false,
    };
    let meant = runs.programs.iter().filter(|program| !is_wrapper(program));
    let Some(best) = meant.map(|program| program.rank).max() else {
        recording.errors.push(why_nothing_was_watched(&runs, command));
        return recording;
    };

    let mut has_failed = false;
    for program in runs.programs.iter_mut().filter(|program| program.rank == best) {
        if let Some(cause) = program.error.take() {
            recording.errors.push(cause.context(cannot_weigh(program)));
            has_failed = true;
        }
    }
    for (index, moment) in moments.iter().enumerate() {
        let copies = runs.copies.iter().filter(|copy| copy.moment == *moment);
        let copies: Vec<_> =
            copies.filter(|it| runs.programs[it.run.program].rank == best).collect();
        if copies.is_empty() && !has_failed {
            recording.errors.extend(why_missed(&runs, best, index, moment));
        }
        for copy in copies {
            let program = &runs.programs[copy.run.program];
            let run = &runs.runs[&copy.run];
            let capture = reading::capture(copy, program, run, &mut runs.modules);
            match capture.and_then(|capture| checked(capture, program, run)) {
                Ok(capture) => {
                    recording.captures.push(capture);
                    let is_cut_short = *moment == Moment::Peak && !run.has_ended();
                    recording.errors.extend(is_cut_short.then(|| cut_short(program)));
                }
                Err(cause) => recording.errors.push(cause.context(cannot_weigh(program))),
            }
        }
    }
    recording
}

fn cannot_weigh(program: &Program) -> String {
    format!("{} cannot be weighed", program.module.path.display())
}

fn cut_short(program: &Program) -> anyhow::Error {
    anyhow!(
        "{} was not seen to end, so its peak is that of its last copy. Its heap may have gone on to \
         twice that",
        program.module.path.display()
    )
}

fn why_nothing_was_watched(runs: &Runs, command: &OsStr) -> anyhow::Error {
    let file = obstacles::file_of(command);
    let name = command.display();
    match (obstacles::of(&file), runs.obstacles.first()) {
        (Some(obstacle), _) => anyhow!("{name} {obstacle}"),
        (None, Some(obstacle)) => anyhow!("{obstacle}"),
        (None, None) => anyhow!(
            "{name} {}started no program that is written in Rust or has debug info. One that is \
             linked statically, runs in a sandbox or loses the variable LD_PRELOAD cannot be seen",
            if obstacles::is_script(&file) { "is a script, and " } else { "" }
        ),
    }
}

fn why_missed(runs: &Runs, rank: Rank, index: usize, moment: &Moment) -> Option<anyhow::Error> {
    let mut programs = runs.programs.iter().filter(|program| program.rank == rank);
    let watching = programs.clone().find(|program| !program.missing.contains_key(&index));
    let program = watching.or_else(|| programs.next())?;
    let has_ended = runs.runs.iter().any(|(id, run)| {
        run.has_ended() && runs.programs[id.program].module.path == program.module.path
    });
    let cause = match (program.missing.get(&index), moment) {
        (Some(cause), _) => anyhow!("{cause}"),
        (_, Moment::Function(name)) => anyhow!(
            "it never called `{name}`. If the compiler has inlined that call, mark the function \
             `#[inline(never)]`"
        ),
        (_, Moment::Peak) if has_ended => anyhow!("it never allocated"),
        (_, Moment::Exit) if has_ended => anyhow!("it became another program, and never exited"),
        _ => {
            anyhow!("it was killed before its {moment} could be copied, or a sandbox forbids that")
        }
    };
    Some(cause.context(cannot_weigh(program)))
}

/// Refuses a capture whose heap would be too small a number.
fn checked(capture: Capture, program: &Program, run: &Run) -> Result<Capture> {
    ensure!(
        run.totals.unwatched_calls == 0,
        "its global allocator hands out memory of its own. {OTHER_ALLOCATOR}"
    );
    let peak = capture.curve.peak;
    let mut allocators = capture.blocks.stacks.iter().filter(|it| !it.frames.is_empty());
    let has_known_allocator = program.has_default_allocator
        || run.totals.has_watched_call == 1
        || allocators.any(|it| !matches!(it.allocator, Allocator::Glibc | Allocator::Other));
    if program.module.is_rust && !has_known_allocator {
        let resident = &capture.resident;
        let anonymous = resident.maximum.saturating_sub(resident.files + resident.stacks);
        if peak < SMALL_HEAP || anonymous > MOST_OVERHEAD * peak + RUNTIME_RESIDENT {
            bail!(
                "it had at most {peak} bytes from `malloc`, and {anonymous} resident. It hardly \
                 allocates, or it has a global allocator of its own. {OTHER_ALLOCATOR}"
            );
        }
    }
    let is_only_runtime = program.module.is_rust
        && capture.curve.allocations <= RUNTIME_ALLOCATIONS
        && peak <= RUNTIME_HEAP;
    ensure!(!is_only_runtime, "it never allocated, beyond {peak} bytes for Rust's runtime");
    let heap: u64 = capture.blocks.live.iter().map(|block| block.size).sum();
    let is_at_peak = (heap + SMALL_HEAP) as f64 >= peak as f64 * (1.0 - PEAK_TOLERANCE);
    (capture.moment != Moment::Peak || is_at_peak).then_some(capture).with_context(|| {
        format!(
            "its heap peaked at {peak} bytes, and could last be copied at {heap}. It may have run \
             out of file descriptors, or entered a sandbox"
        )
    })
}
