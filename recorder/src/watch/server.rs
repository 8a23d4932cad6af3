//! Answers the preloaded library, one request at a time.

use std::collections::BTreeMap;
use std::ffi::{CStr, OsStr};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use rustix::net::sockopt::socket_peercred;

use super::patches::Plan;
use super::process::{AddressSpace, Process, Sleeper};
use super::runs::{Copy, Program, Rank, Run, RunId, Runs};
use super::wire::{
    CURVE_POINTS, Entries, Frozen, PAGE, Patch, Request, Rule, Setup, Totals, Words, ask, moment,
};
use super::{obstacles, reading, unwinding};
use crate::{Moment, Wishes};

/// A process that is stopped halfway through a request must not hold up the others for ever.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);
/// They only start the program that is meant.
const LAUNCHERS: [&str; 3] = ["cargo", "cargo-nextest", "rustup"];
/// They are watched only if they are the command itself.
const BUILD_TOOLS: [&str; 4] = ["rustc", "rustdoc", "clippy-driver", "sccache"];

struct Server {
    runs: Runs,
    is_plumbing: fn(&str) -> bool,
    /// Each with the number of libraries that had been unloaded when it was read.
    spaces: BTreeMap<RunId, (u64, AddressSpace)>,
}

/// Returns when this process itself connects.
pub(super) fn serve(listener: &UnixListener, Wishes { moments, is_plumbing }: Wishes) -> Runs {
    let runs = Runs { moments, ..Runs::default() };
    let mut server = Server { runs, is_plumbing, spaces: BTreeMap::new() };
    for stream in listener.incoming().map_while(Result::ok) {
        let Ok(peer) = socket_peercred(&stream) else { continue };
        let process = Process(peer.pid.as_raw_pid().cast_unsigned());
        if process.0 == std::process::id() {
            break;
        }
        // A process may be killed at any point. What is then missing is noticed at the end.
        let _ = server.answer(process, stream);
    }
    server.runs
}

impl Server {
    fn answer(&mut self, process: Process, stream: UnixStream) -> Result<()> {
        stream.set_read_timeout(Some(LONGEST_SILENCE))?;
        stream.set_write_timeout(Some(LONGEST_SILENCE))?;
        let request = Request::receive(&stream)?;
        if request.sort == ask::START {
            return self.start(process, &stream);
        }
        let run = RunId { program: request.program as usize, process };
        ensure!(run.program < self.runs.programs.len(), "it was not started by this server");
        let outcome = match request.sort {
            ask::RULE => return Ok(self.rule(run, request).pack().send(&stream)?),
            ask::COPY => self.copy(run, request.argument, &stream),
            ask::END => self.note(run, Totals::receive(&stream)?, true),
            _ => self.note_exec(run, request.argument),
        };
        // Other threads go on for a moment after one has called `_exit`, and may be cut off.
        let has_ended = self.runs.runs.get(&run).is_some_and(Run::has_ended);
        if let (Err(cause), false) = (outcome, has_ended) {
            self.runs.programs[run.program].error.get_or_insert(cause);
        }
        Ok(0.send(&stream)?)
    }

    fn start(&mut self, process: Process, mut stream: &UnixStream) -> Result<()> {
        let entries = Entries::receive(stream)?;
        let path = process.program_path()?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_command = process.status()?.ppid.cast_unsigned() == std::process::id();
        // What these start is a part of the build too, and may be a server that outlives irweigh.
        if !is_command && (BUILD_TOOLS.contains(&&*name) || name.starts_with("build-script-")) {
            return Ok(Setup { spares_children: 1, ..Setup::zeroed() }.send(stream)?);
        }
        let program = match LAUNCHERS.contains(&&*name) {
            true => None,
            false => self.program(process, is_command)?,
        };
        let Some(mut program) = program else {
            return Ok(Setup::zeroed().send(stream)?);
        };
        let plan = process.address_space(&mut self.runs.modules).and_then(|space| {
            Plan::new(&space, space.find(&program.module)?, &self.runs.moments, entries)
        });
        let plan = plan.unwrap_or_else(|cause| {
            program.error = Some(cause);
            Plan::default()
        });
        program.missing = plan.missing;
        program.has_default_allocator = plan.has_default_allocator;
        let index = self.runs.programs.len();
        self.runs.programs.push(program);

        let mut message = Vec::new();
        let patches = plan.patches.len() as u64;
        let trampolines = plan.patches.iter().filter(|patch| patch.is_new).count() as u64;
        Setup { program: index as u64, patches, trampolines, spares_children: 0 }
            .send(&mut message)?;
        for patch in plan.patches {
            let length = patch.bytes.len() as u64;
            let is_new = patch.is_new.into();
            Patch { address: patch.address, length, is_new }.send(&mut message)?;
            message.extend(patch.bytes);
        }
        stream.write_all(&message)?;
        let outcome = succeeded(u64::receive(stream)?);
        if let Err(cause) = outcome.context("it may not reserve memory or change its own code") {
            self.runs.programs[index].error = Some(cause);
        }
        Ok(())
    }

    /// Nothing for a process that is left alone.
    fn program(&mut self, process: Process, is_command: bool) -> Result<Option<Program>> {
        let module = process.program(&mut self.runs.modules)?;
        let rank = match (module.has_debug_info, module.is_rust) {
            (true, true) => Rank::RustWithDebugInfo,
            (true, false) => Rank::WithDebugInfo,
            (false, true) => Rank::Rust,
            (false, false) if is_command => Rank::TheCommandItself,
            (false, false) => return Ok(None),
        };
        Ok(Some(Program {
            module,
            rank,
            is_command,
            start: SystemTime::now(),
            error: None,
            missing: BTreeMap::new(),
            has_default_allocator: false,
            has_run_another: false,
        }))
    }

    fn rule(&mut self, run: RunId, request: Request) -> Rule {
        let address = request.argument;
        let is_current = |(unloads, space): &(u64, AddressSpace)| {
            *unloads == request.unloads && space.module_at(address).is_some()
        };
        if !self.spaces.get(&run).is_some_and(is_current) {
            let space = run.process.address_space(&mut self.runs.modules).unwrap_or_default();
            self.spaces.insert(run, (request.unloads, space));
        }
        let Some(loaded) = self.spaces[&run].1.module_at(address) else { return Rule::END };
        let call = address.wrapping_sub(loaded.bias).wrapping_sub(1);
        let function = loaded.module.symbols.function_at(call);
        // A library's function without a name tells nothing, so the stack goes on past it.
        let is_plumbing = loaded.module.is_recorder()
            || function.is_none() && loaded.module.file_name().contains(".so")
            || loaded.module.file_name().starts_with("libc.so")
            || function.is_some_and(|function| (self.is_plumbing)(&function.name()));
        Rule { is_plumbing, ..unwinding::rule(&loaded.module, call).unwrap_or(Rule::END) }
    }

    /// The moment of this number, if a copy of it is wanted.
    fn wished(&self, number: u64) -> Option<Moment> {
        let moments = &self.runs.moments;
        let is_default = moments.is_empty() && self.runs.snapshots.is_empty();
        match number {
            moment::PEAK if is_default || moments.contains(&Moment::Peak) => Some(Moment::Peak),
            moment::EXIT if moments.contains(&Moment::Exit) => Some(Moment::Exit),
            _ => moments.get(number.checked_sub(moment::FUNCTION)? as usize).cloned(),
        }
    }

    fn copy(&mut self, run: RunId, number: u64, stream: &UnixStream) -> Result<()> {
        if let Some(snapshot) = number.checked_sub(moment::SNAPSHOT) {
            return self.note_snapshot(run, snapshot as usize, stream);
        }
        let Some(moment) = self.wished(number) else { return Ok(()) };
        let before = run.process.settled_threads();
        let frozen = freeze(stream)?;
        let after = run.process.threads();
        let has_not_moved = |(id, sleeper): (&u64, &Option<Sleeper>)| {
            sleeper.filter(|_| *id != frozen.thread && after.get(id) == Some(sleeper))
        };
        let others = before.iter().filter_map(has_not_moved).map(Into::into);
        let threads = std::iter::once(frozen.registers.into()).chain(others).collect();
        self.note(run, frozen.totals, false)?;
        let resident = run.process.resident()?;
        let _connection = stream.try_clone()?;
        self.runs.keep(Copy { run, moment, frozen, threads, resident, _connection });
        Ok(())
    }

    /// The program copies its memory itself, so only the stacks of its blocks are read.
    fn note_snapshot(&mut self, run: RunId, number: usize, stream: &UnixStream) -> Result<()> {
        if self.runs.moments.is_empty() {
            self.runs.copies.clear();
        }
        let program = self.runs.programs[run.program].module.clone();
        let blocks = reading::blocks_of(&freeze(stream)?, &program, &mut self.runs.modules)?;
        self.runs.snapshots.insert(number, blocks);
        Ok(())
    }

    fn note(&mut self, id: RunId, totals: Totals, has_ended: bool) -> Result<()> {
        let memory = id.process.memory()?;
        let mut most_resident = self.runs.runs.get(&id).and_then(|run| run.most_resident);
        if has_ended {
            let own = id.process.resident_at(totals.own_memory)?;
            most_resident = Some(id.process.resident()?.most.saturating_sub(own));
            self.spaces.remove(&id);
        }
        let curve = memory.array(totals.curve, CURVE_POINTS as u64)?;
        self.runs.runs.insert(id, Run { totals, curve, most_resident });
        Ok(())
    }

    fn note_exec(&mut self, run: RunId, path_address: u64) -> Result<()> {
        self.runs.programs[run.program].has_run_another = true;
        // The path may end just before a page that is not there.
        let mut text = vec![0; PAGE as usize];
        let _ = run.process.memory().map(|memory| memory.read(path_address, &mut text));
        let path = CStr::from_bytes_until_nul(&text).unwrap_or_default();
        let path = Path::new(OsStr::from_bytes(path.to_bytes()));
        if let Some(obstacle) = obstacles::of(&run.process.file("cwd").join(path)) {
            self.runs.obstacles.push(format!("{} {obstacle}", path.display()));
        }
        Ok(())
    }
}

fn succeeded(error_number: u64) -> io::Result<()> {
    match error_number {
        0 => Ok(()),
        number => Err(io::Error::from_raw_os_error(number as i32)),
    }
}

fn freeze(stream: &UnixStream) -> Result<Frozen> {
    u64::from(std::process::id()).send(stream)?;
    let frozen = Frozen::receive(stream).context("its copy was killed")?;
    succeeded(frozen.error).context(
        "it cannot be copied by `fork`, which a sandbox or a limit on processes or memory may forbid",
    )?;
    Ok(frozen)
}
