//! What irweigh stores, and what can be worked out from it: the result format and the guard's
//! baseline, the statistics of times, and the differences between two sides.
//!
//! Nothing here measures or renders. Only [`Results`] is a stable interface.

#[allow(missing_docs)]
pub mod diff;
pub mod disk;
mod error;
mod file;
#[allow(missing_docs)]
pub mod guard;
#[allow(missing_docs)]
pub mod merge;
mod model;
#[allow(missing_docs)]
pub mod questions;
#[allow(missing_docs)]
pub mod statistics;
mod total;
pub mod version_1;

pub use error::Error;
pub use file::{ResultFile, has_result_format};
pub use model::{
    AllocationSite, AllocatorRecord, Control, CurvePoint, Dhat, JEMALLOC, Method, Module, Moment,
    Origin, PassHeap, Pipeline, Results, SYSTEM, SubjectResult, SweepPoint, TimeRatio,
};
pub use total::{project_total, sum_of_rows};
