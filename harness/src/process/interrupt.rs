//! Ctrl-C and `kill`, turned into a request to stop, so that finished work is saved and temporary
//! files are removed.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Once, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use super::leftovers;
use super::status::INTERRUPTED;

/// How often whoever waits looks for a request.
pub(crate) const POLL: Duration = Duration::from_millis(100);

/// `timeout` and some CI runners send one request as two signals.
const ECHO: Duration = Duration::from_secs(1);

static REQUESTED: OnceLock<Instant> = OnceLock::new();

/// From now on, a first signal only sets [`requested`]. A later one ends the process.
pub(crate) fn watch() {
    static WATCH: Once = Once::new();
    WATCH.call_once(|| {
        #[cfg(unix)]
        let is_under_nohup = ignore(libc::SIGHUP);
        // Without a handler a signal ends the process at once, and the last save stands.
        let _ = ctrlc::set_handler(|| {
            if REQUESTED.get_or_init(Instant::now).elapsed() > ECHO {
                leftovers::remove_all_and_exit(INTERRUPTED);
            }
        });
        #[cfg(unix)]
        if is_under_nohup {
            ignore(libc::SIGHUP);
        }
    });
}

/// Makes a write past `ulimit -f` fail like any other, where it would end the process. Unlike
/// ignoring the signal, a handler is not passed on to the programs that irweigh runs.
pub(crate) fn survive_file_size_limit() {
    #[cfg(unix)]
    if !ignore(libc::SIGXFSZ) {
        extern "C" fn do_nothing(_signal: libc::c_int) {}
        // SAFETY: that is safe to do at any point.
        unsafe { libc::signal(libc::SIGXFSZ, do_nothing as *const () as libc::sighandler_t) };
    }
}

/// Returns whether the signal was ignored before.
#[cfg(unix)]
fn ignore(signal: libc::c_int) -> bool {
    // SAFETY: ignoring a signal runs no code of ours.
    unsafe { libc::signal(signal, libc::SIG_IGN) == libc::SIG_IGN }
}

pub(crate) fn requested() -> bool {
    REQUESTED.get().is_some()
}

/// Fails once a stop has been requested.
pub(crate) fn check() -> Result<()> {
    ensure!(!requested(), "interrupted");
    Ok(())
}

/// Does work that may block for ever, such as reading a pipe, and abandons it on a request to stop.
pub(crate) fn wait_for<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let (sender, outcome) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(work()).is_ok())?;
    loop {
        let received = outcome.recv_timeout(POLL);
        // Ctrl-C also ends the program that fills a pipe, whose output is then cut short.
        check()?;
        match received {
            Ok(outcome) => return Ok(outcome),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => bail!("a thread ended without a result"),
        }
    }
}
