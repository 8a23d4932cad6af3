//! What an IR needs in order to be weighed by irweigh: a counting allocator, ledger rows, field
//! layouts and the measurement that it prints.
//!
//! Call [`snapshot`] and run the program under `irweigh census`. Or implement `Subject`, call `run`
//! from `main`, and pass the program to `irweigh compare --subject NAME=PROGRAM`. The crate declares
//! no global allocator.

mod backend;
#[doc(hidden)]
#[allow(missing_docs)]
pub mod census;
#[cfg(feature = "protocol")]
mod clock;
mod counting;
mod distribution;
mod kind_layout;
mod ledger;
mod measurement;
#[cfg(feature = "protocol")]
mod protocol;
mod rounding;
mod snapshot;
#[cfg(feature = "protocol")]
#[doc(hidden)]
pub mod turns;

pub use backend::Backend;
pub use counting::{Counting, Counts};
pub use distribution::{Distribution, Lists};
pub use kind_layout::{FieldLayout, KindLayout};
pub use ledger::{Blocks, Group, Ledger, Occupancy, Row, Split};
pub use measurement::{Events, Measurement, PROTOCOL_VERSION, Timing};
#[cfg(feature = "protocol")]
pub use protocol::{
    MODE_VARIABLE, RUNS_VARIABLE, SUBJECT_SNAPSHOT, Subject, WORKLOADS_VARIABLE, run,
};
pub use rounding::{round_glibc, round_jemalloc};
pub use snapshot::{CENSUS_VARIABLE, snapshot};
