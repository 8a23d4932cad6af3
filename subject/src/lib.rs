//! What an IR needs in order to be weighed by irweigh: ledger rows, field layouts and the
//! measurement that it prints.

mod counting;
mod kind_layout;
mod ledger;
mod measurement;
mod rounding;

pub use counting::{Backend, Counting, Counts};
pub use kind_layout::{FieldLayout, KindLayout};
pub use ledger::{Blocks, Group, Ledger, Occupancy, Row, Split};
pub use measurement::{Measurement, PROTOCOL_VERSION, Timing};
pub use rounding::{round_glibc, round_jemalloc};
