//! One live process, and the lines that go to and from it.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use irweigh_subject::Cache;
use irweigh_subject::turns::{GREETING, Runs};
use wait_timeout::ChildExt;

use crate::process::child::{self, Failed};
use crate::process::leftovers::Owner;
use crate::process::{interrupt, scratch};

const LONGEST_LINE: u64 = 16 << 20;
/// How long a process may take to end once it has closed its output.
const LAST_WORDS: Duration = Duration::from_secs(5);

/// It is ended when this is dropped.
pub(super) struct Process {
    child: Child,
    requests: ChildStdin,
    lines: Receiver<Vec<u8>>,
    stderr: File,
    timeout: Option<Duration>,
    _group: Owner,
}

impl Process {
    /// Waits for nothing. Later each answer may take until `timeout`.
    pub(super) fn spawn(command: &mut Command, timeout: Option<Duration>) -> Result<Self> {
        interrupt::watch();
        let stderr = scratch::file()?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr.try_clone()?);
        let (mut child, _group) = child::spawn_in_group(command)?;
        let requests = child.stdin.take().expect("it is piped");
        let output = child.stdout.take().expect("it is piped");
        let (sender, lines) = mpsc::sync_channel(1);
        let process = Self { child, requests, lines, stderr, timeout, _group };
        thread::Builder::new().spawn(move || forward_lines(output, &sender))?;
        Ok(process)
    }

    /// Waits for the greeting for at most `patience`.
    pub(super) fn greeted(mut self, patience: Option<Duration>) -> Result<Self> {
        let greeting = self.line(patience)?;
        ensure!(greeting.trim_ascii() == GREETING.as_bytes(), "it did not begin to take turns");
        Ok(self)
    }

    /// One turn. Workloads that the process does not know are missing from the answer.
    pub(super) fn ask(&mut self, workload: &str, runs: usize) -> Result<Vec<Runs>> {
        let answer = self.exchange(workload, &runs.to_string())?;
        let is_asked = |name: &str| name == workload || (workload, name) == ("load", "drop");
        let fits =
            answer.iter().all(|each| is_asked(&each.workload) && each.readings.len() == runs);
        ensure!(fits, "its answer is not for {runs} runs of `{workload}`");
        Ok(answer)
    }

    /// One turn in segments, which only the variants and LLVM take.
    pub(super) fn ask_segments(
        &mut self,
        workload: &str,
        cache: Cache,
        phase: u32,
    ) -> Result<Runs> {
        let mut answer = self.exchange(workload, &format!("{} {phase}", cache.name()))?;
        answer.pop().with_context(|| format!("it does not know `{workload}`"))
    }

    fn exchange(&mut self, workload: &str, how: &str) -> Result<Vec<Runs>> {
        // If the process has gone, the missing answer says why.
        let _ = self.requests.write_all(format!("{workload} {how}\n").as_bytes());
        serde_json::from_slice(&self.line(self.timeout)?)
            .with_context(|| format!("its answer for `{workload}` breaks the protocol"))
    }

    fn line(&mut self, timeout: Option<Duration>) -> Result<Vec<u8>> {
        let start = Instant::now();
        loop {
            interrupt::check()?;
            match self.lines.recv_timeout(interrupt::POLL) {
                Ok(line) => return Ok(line),
                Err(RecvTimeoutError::Timeout) => {
                    child::ensure_within_bounds(start, timeout, &[&self.stderr])?;
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(match self.child.wait_timeout(LAST_WORDS)? {
                        Some(status) if !status.success() => {
                            Failed::new(status, &self.stderr)?.into()
                        }
                        _ => anyhow!("the process stopped answering"),
                    });
                }
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // These fail only when the process is gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn forward_lines(output: ChildStdout, sender: &SyncSender<Vec<u8>>) {
    let mut output = BufReader::new(output);
    loop {
        let mut line = Vec::new();
        let read = output.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line);
        if read.unwrap_or(0) == 0 || sender.send(line).is_err() {
            return;
        }
    }
}
