//! What happens when the program ends, reaches a function that the user named, or takes a snapshot.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use crate::lanes::{self, Held};
use crate::wire::{Registers, Words, ask, moment};
use crate::{channel, copy, peak};

/// The process that is being watched, or 0. A child of `vfork` shares this memory, and is not it.
static PROCESS: AtomicU32 = AtomicU32::new(0);
/// A bit for each moment that has had its copy.
static REACHED: AtomicU64 = AtomicU64::new(0);

pub(crate) fn start() {
    PROCESS.store(std::process::id(), Relaxed);
}

fn enter() -> Option<Held> {
    (PROCESS.load(Relaxed) == std::process::id()).then(lanes::enter)?
}

/// Called at the start of a watched function, with its first argument.
pub(crate) extern "C" fn reach(moment: u64, caller: &Registers, argument: u64) {
    match moment {
        moment::UNLOAD => _ = channel::UNLOADS.fetch_add(1, Relaxed),
        moment::EXEC => {
            end(caller);
            let _ = channel::request(ask::EXEC, argument, |stream| u64::receive(stream));
        }
        moment::EXIT | moment::ABORT => {
            copy_once(moment::EXIT, caller);
            end(caller);
        }
        _ => copy_once(moment, caller),
    }
}

fn copy_once(moment: u64, caller: &Registers) {
    let bit = 1 << moment;
    if REACHED.load(Relaxed) & bit == 0
        && let Some(lane) = enter()
        && REACHED.fetch_or(bit, Relaxed) & bit == 0
    {
        copy(lane, moment, caller);
    }
}

fn copy(mut lane: Held, moment: u64, caller: &Registers) {
    while !lane.with_others_paused(|state| _ = copy::make(moment, &mut state.share, caller, |_| {}))
    {
    }
}

/// This may come more than once: `exit` runs handlers and then calls `_exit`, and `exec` may fail.
fn end(caller: &Registers) {
    let Some(mut lane) = enter() else { return };
    peak::before_end(&mut lane, caller);
    while !lane.with_others_paused(|state| state.share.publish()) {}
    let _ = channel::request(ask::END, 0, |stream| {
        copy::totals().send(stream)?;
        u64::receive(stream)
    });
}

/// `irweigh_subject::snapshot` looks this up by name, so that irweigh learns the sites of its blocks.
#[unsafe(no_mangle)]
extern "C" fn irweigh_record_snapshot(number: usize) {
    if let Some(lane) = enter() {
        copy(lane, moment::SNAPSHOT + number as u64, &Registers::zeroed());
    }
}
