//! Ctrl-C and `kill`, turned into a request to stop, so that finished work is saved and temporary
//! files are removed.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// What shells report for a process ended by Ctrl-C.
pub(crate) const STATUS: u8 = 130;

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// From now on, a first signal only sets [`requested`]. A second one ends the process.
pub(crate) fn watch() {
    static WATCH: Once = Once::new();
    WATCH.call_once(|| {
        // Without a handler a signal ends the process at once, and the last save stands.
        let _ = ctrlc::set_handler(|| {
            if REQUESTED.swap(true, Relaxed) {
                std::process::exit(STATUS.into());
            }
        });
    });
}

pub(crate) fn requested() -> bool {
    REQUESTED.load(Relaxed)
}

/// Fails once a stop has been requested.
pub(crate) fn check() -> anyhow::Result<()> {
    anyhow::ensure!(!requested(), "interrupted");
    Ok(())
}
