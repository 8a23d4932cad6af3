//! Contenders that stay alive and run a workload when asked: for paired times, and for counts.

mod cachegrind;
mod generation;
mod live;
mod pace;
mod process;
mod requests;
pub(crate) mod samples;
mod segments;
mod tables;

pub(crate) use cachegrind::{count_events, ensure_valgrind};
pub(crate) use generation::{Entrant, Generations};
pub(crate) use tables::Sweep;
