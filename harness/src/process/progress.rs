//! Signs of life: a bar on a terminal, and a line now and then in a log.

use std::io::{self, IsTerminal};
use std::sync::{Mutex, Once};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle, WeakProgressBar};
use irweigh_reports::escape;

use super::console;

const BETWEEN_LINES: Duration = Duration::from_secs(15);

static LATEST: Mutex<Option<WeakProgressBar>> = Mutex::new(None);

/// A bar that vanishes when it is dropped.
pub(crate) fn bar(title: &str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix:.bold} [{bar:24}] {elapsed:>3} {wide_msg}")
        .expect("the template is valid")
        .progress_chars("=> ");
    let bar = ProgressBar::new(steps as u64).with_style(style).with_prefix(escape::terminal(title));
    let bar = console::BARS.add(bar.with_finish(ProgressFinish::AndClear));
    bar.enable_steady_tick(Duration::from_secs(1));
    if !io::stderr().is_terminal() {
        follow(&bar);
    }
    bar
}

/// One thread serves all bars, since a run may have hundreds that each end before a line is due.
fn follow(bar: &ProgressBar) {
    static THREAD: Once = Once::new();
    if let Ok(mut latest) = LATEST.lock() {
        *latest = Some(bar.downgrade());
    }
    // Without the thread, only the lines are missed.
    THREAD.call_once(|| drop(thread::Builder::new().spawn(write_lines)));
}

fn write_lines() {
    loop {
        thread::sleep(BETWEEN_LINES);
        if let Some(bar) = LATEST.lock().ok().and_then(|latest| latest.as_ref()?.upgrade()) {
            console::note(format!("working on {}: {}", bar.prefix(), bar.message()));
        }
    }
}
