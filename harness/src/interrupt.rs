//! Ctrl-C and `kill`, turned into a request to stop, so that finished work is saved and temporary
//! files are removed.

use std::sync::{Once, OnceLock};
use std::time::{Duration, Instant};

/// What shells report for a process ended by Ctrl-C.
pub(crate) const STATUS: u8 = 130;

/// `timeout` and some CI runners send one request as two signals.
const ECHO: Duration = Duration::from_secs(1);

static REQUESTED: OnceLock<Instant> = OnceLock::new();

/// From now on, a first signal only sets [`requested`]. A later one ends the process.
pub(crate) fn watch() {
    static WATCH: Once = Once::new();
    WATCH.call_once(|| {
        // Without a handler a signal ends the process at once, and the last save stands.
        let _ = ctrlc::set_handler(|| {
            if REQUESTED.get_or_init(Instant::now).elapsed() > ECHO {
                std::process::exit(STATUS.into());
            }
        });
    });
}

pub(crate) fn requested() -> bool {
    REQUESTED.get().is_some()
}

/// Fails once a stop has been requested.
pub(crate) fn check() -> anyhow::Result<()> {
    anyhow::ensure!(!requested(), "interrupted");
    Ok(())
}
