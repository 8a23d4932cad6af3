//! Running one process to its end, whatever it does on the way.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use wait_timeout::ChildExt;

use super::leftovers::{Leftover, Owner};
use super::{interrupt, launcher, scratch};

#[cfg(unix)]
use std::os::unix::process::CommandExt;

const OUTPUT_BYTES: u64 = 256 << 20;
const STDERR_TAIL_BYTES: u64 = 4096;

/// A process that ended without success.
#[derive(Debug)]
pub(crate) struct Failed {
    pub(crate) status: ExitStatus,
    /// The end of what it wrote to standard error.
    pub(crate) stderr: String,
}

impl Failed {
    pub(crate) fn new(status: ExitStatus, stderr: &File) -> Result<Self> {
        scratch::ensure_room(stderr)?;
        let stderr = String::from_utf8_lossy(&tail(stderr, STDERR_TAIL_BYTES)?).into_owned();
        Ok(Self { status, stderr: stderr.trim_end().to_owned() })
    }
}

impl fmt::Display for Failed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.status.code() {
            Some(code) => write!(f, "the process failed with exit status {code}")?,
            None => write!(f, "the process was ended by {}", self.status)?,
        }
        self.stderr.lines().try_for_each(|line| write!(f, "\n  {line}"))
    }
}

impl std::error::Error for Failed {}

/// Runs a command, and returns its standard output. Past the timeout, or on Ctrl-C, it is killed.
/// However it ends, so does all that it started.
pub(crate) fn run(command: &mut Command, timeout: Option<Duration>) -> Result<Vec<u8>> {
    launcher::tie_after_fork(command);
    run_tied(command, timeout)
}

/// The same for a command that is run for each module. Only its program, arguments and variables
/// count.
pub(crate) fn run_without_fork(command: &Command, timeout: Option<Duration>) -> Result<Vec<u8>> {
    run_tied(&mut launcher::tied_without_fork(command)?, timeout)
}

fn run_tied(command: &mut Command, timeout: Option<Duration>) -> Result<Vec<u8>> {
    interrupt::watch();
    interrupt::check()?;
    // Files, since pipes would need reader threads that run beside the timed process.
    let stdout = scratch::file()?;
    let stderr = scratch::file()?;
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let (mut child, group) = spawn_tied_in_group(command)?;
    let status = wait(&mut child, timeout, &[&stdout, &stderr]);
    drop(group);
    // These fail only when the process is gone already.
    let _ = child.kill();
    let _ = child.wait();
    let status = status?;

    let printed = tail(&stdout, u64::MAX)?;
    scratch::ensure_room(&stdout)?;
    if status.success() {
        return Ok(printed);
    }
    Err(Failed::new(status, &stderr)?.into())
}

/// Runs a command as the user's shell would, on our own terminal and streams.
pub(crate) fn run_attached(command: &mut Command) -> Result<ExitStatus> {
    interrupt::watch();
    launcher::tie_after_fork(command);
    let mut child = spawn(command)?;
    let status = wait(&mut child, None, &[]);
    // These fail only when the process is gone already.
    let _ = child.kill();
    let _ = child.wait();
    interrupt::check()?;
    status
}

/// Starts a process in a group of its own, which ends when the owner is dropped.
pub(crate) fn spawn_in_group(command: &mut Command) -> Result<(Child, Owner)> {
    launcher::tie_after_fork(command);
    spawn_tied_in_group(command)
}

fn spawn_tied_in_group(command: &mut Command) -> Result<(Child, Owner)> {
    #[cfg(unix)]
    command.process_group(0);
    let child = spawn(command)?;
    let group = Leftover::ProcessGroup(child.id()).owned();
    Ok((child, group))
}

fn spawn(command: &mut Command) -> Result<Child> {
    command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))
}

fn wait(child: &mut Child, timeout: Option<Duration>, outputs: &[&File]) -> Result<ExitStatus> {
    let start = Instant::now();
    loop {
        if let Some(status) = child.wait_timeout(interrupt::POLL)? {
            return Ok(status);
        }
        ensure_within_bounds(start, timeout, outputs)?;
    }
}

/// Fails on Ctrl-C, past the timeout, and when a process has written too much.
pub(crate) fn ensure_within_bounds(
    start: Instant,
    timeout: Option<Duration>,
    outputs: &[&File],
) -> Result<()> {
    interrupt::check()?;
    if let Some(timeout) = timeout {
        let limit = humantime::format_duration(timeout);
        ensure!(start.elapsed() < timeout, "the process gave no result within {limit}");
    }
    for output in outputs {
        let written = output.metadata()?.len();
        let limit = OUTPUT_BYTES >> 20;
        ensure!(written < OUTPUT_BYTES, "the process wrote more than {limit} MiB");
    }
    Ok(())
}

fn tail(mut file: &File, bytes: u64) -> io::Result<Vec<u8>> {
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(bytes)))?;
    let mut tail = Vec::new();
    file.read_to_end(&mut tail)?;
    Ok(tail)
}
