//! Running one process to its end, whatever it does on the way.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, io};

use anyhow::{Context, Result, ensure};
use wait_timeout::ChildExt;

use crate::interrupt;

const POLL: Duration = Duration::from_millis(100);
const OUTPUT_BYTES: u64 = 256 << 20;
const STDERR_TAIL_BYTES: u64 = 4096;

/// A process that ended without success.
#[derive(Debug)]
pub(crate) struct Failed {
    pub(crate) status: ExitStatus,
    /// The end of what it wrote to standard error.
    pub(crate) stderr: String,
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

/// Runs a command, and returns its standard output. Past the timeout, or on Ctrl-C, it is killed
/// with all that it started.
pub(crate) fn run(command: &mut Command, timeout: Option<Duration>) -> Result<Vec<u8>> {
    interrupt::watch();
    interrupt::check()?;
    // Files, since pipes would need reader threads that run beside the timed process.
    let scratch = || tempfile::tempfile().context("cannot make a temporary file");
    let mut stdout = scratch()?;
    let mut stderr = scratch()?;
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let mut child = command
        .spawn()
        .with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let status = wait(&mut child, timeout, [&stdout, &stderr]).inspect_err(|_| kill(&mut child))?;
    if !status.success() {
        let stderr = String::from_utf8_lossy(&tail(&mut stderr, STDERR_TAIL_BYTES)?).into_owned();
        return Err(Failed { status, stderr: stderr.trim_end().to_owned() }.into());
    }
    Ok(tail(&mut stdout, u64::MAX)?)
}

fn wait(child: &mut Child, timeout: Option<Duration>, outputs: [&File; 2]) -> Result<ExitStatus> {
    let start = Instant::now();
    loop {
        if let Some(status) = child.wait_timeout(POLL)? {
            return Ok(status);
        }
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
    }
}

fn kill(child: &mut Child) {
    #[cfg(unix)]
    // SAFETY: no memory is involved. The child is not reaped yet, so the group is still its own.
    unsafe {
        libc::killpg(child.id() as libc::pid_t, libc::SIGKILL);
    }
    // These fail only when the process is gone already.
    let _ = child.kill();
    let _ = child.wait();
}

fn tail(file: &mut File, bytes: u64) -> io::Result<Vec<u8>> {
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(bytes)))?;
    let mut tail = Vec::new();
    file.read_to_end(&mut tail)?;
    Ok(tail)
}
