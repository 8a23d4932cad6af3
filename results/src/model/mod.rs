//! Everything that one run measured. The comments on these types are the text of the JSON Schema.
//!
//! Fields may be added within a version, with a default. A field that changes its meaning needs
//! a new version.

mod pipeline;
mod run;
mod time_ratios;

pub use pipeline::{CurvePoint, Moment, PassHeap, Pipeline};
pub use run::{
    AllocationSite, AllocatorRecord, Dhat, Method, Module, Origin, Results, SubjectResult,
    SweepPoint,
};
pub use time_ratios::{Control, TimeRatio};

/// The allocator that every subject can run under.
pub const SYSTEM: &str = "system";
/// The other one that the variants can.
pub const JEMALLOC: &str = "jemalloc";
