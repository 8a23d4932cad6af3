//! irweigh's result format, and the reports and comparisons made from it. Knows nothing of the IR.

mod access;
#[doc(hidden)]
pub mod advice;
#[doc(hidden)]
pub mod authorship;
mod chart;
mod diff;
mod document;
mod error;
#[doc(hidden)]
pub mod escape;
mod figures;
mod file;
mod gaps;
#[doc(hidden)]
pub mod github;
mod groups;
mod merge;
mod pipeline;
#[doc(hidden)]
pub mod prose;
mod report;
mod results;
mod short_names;
mod spreadsheet;
mod sum;
mod table;
mod terminal;
mod time_ratios;
mod tree;
#[doc(hidden)]
pub mod units;

pub use diff::{Diff, DiffOptions};
pub use error::Error;
pub use pipeline::{CurvePoint, PassHeap, Pipeline};
pub use report::{Report, ReportOptions};
pub use results::{
    AllocationSite, Allocator, Dhat, Method, Module, Origin, Results, SubjectResult, SweepPoint,
};
pub use terminal::Terminal;
pub use time_ratios::{Control, TimeRatio};

/// Another name for [`AllocationSite`].
pub use results::AllocationSite as CallSite;
/// Another name for [`SubjectResult`].
pub use results::SubjectResult as Subject;

// For irweigh's own command, as are the hidden modules above.
#[doc(hidden)]
pub use access::Access;
#[doc(hidden)]
pub use figures::FEW_MODULES;
#[doc(hidden)]
pub use file::write_atomically;
#[doc(hidden)]
pub use report::census_warnings;
#[doc(hidden)]
pub use short_names::ShortNames;
#[doc(hidden)]
pub use sum::project_total;
#[doc(hidden)]
pub use table::{Cell, TextTable, TextTable as Table};
