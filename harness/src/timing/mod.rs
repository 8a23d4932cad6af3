//! Contenders that stay alive and run a workload when asked: for paired times, and for counts.

mod cachegrind;
mod generation;
mod pace;
mod process;
mod requests;
pub(crate) mod samples;

pub(crate) use cachegrind::{count_events, ensure_valgrind};
pub(crate) use generation::{Entrant, Generations};
