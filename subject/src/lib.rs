//! What an IR needs in order to be weighed by irweigh: a counting allocator, ledger rows, field
//! layouts and the measurement that it prints.
//!
//! Call [`snapshot`] and run the program under `irweigh census`. Or implement `Subject`, call `run`
//! from `main`, and pass the program to `irweigh compare --subject NAME=PROGRAM`. The crate
//! declares no global allocator.

mod allocator_model;
#[allow(unsafe_code)]
mod backend;
mod block;
mod cache;
#[allow(missing_docs)]
pub mod census;
#[cfg(feature = "protocol")]
#[allow(unsafe_code)]
mod clock;
#[allow(unsafe_code)]
mod counting;
mod distribution;
#[cfg(feature = "protocol")]
mod json;
mod kind_layout;
mod ledger;
mod measurement;
#[cfg(feature = "protocol")]
mod protocol;
#[allow(unsafe_code)]
mod snapshot;
#[cfg(feature = "protocol")]
#[allow(unsafe_code)]
pub mod turns;

pub use allocator_model::AllocatorModel;
pub use backend::Backend;
pub use cache::Cache;
pub use counting::{Counting, Counts};
pub use distribution::{Distribution, Lists};
pub use kind_layout::{FieldLayout, KindLayout};
pub use ledger::{Blocks, Group, Ledger, Occupancy, Row, RowPart, Split};
pub use measurement::{Events, Measurement, PROTOCOL_VERSION, Timing};
#[cfg(feature = "protocol")]
pub use protocol::{
    MODE_VARIABLE, RUNS_VARIABLE, SUBJECT_SNAPSHOT, Subject, WORKLOADS_VARIABLE, run,
};
pub use snapshot::{CENSUS_VARIABLE, snapshot};
