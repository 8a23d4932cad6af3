//! irweigh's result format, and the reports and comparisons made from it. Knows nothing of the IR.

mod chart;
mod diff;
mod document;
mod error;
pub mod escape;
mod figures;
mod file;
mod merge;
mod prose;
mod report;
mod results;
mod spreadsheet;
mod table;
mod terminal;
pub mod units;

pub use diff::{Diff, DiffOptions};
pub use error::Error;
pub use file::write_atomically;
pub use report::{Report, ReportOptions};
pub use results::{
    Allocator, CallSite, Dhat, Method, Module, Origin, Results, Subject, SweepPoint,
};
pub use table::{Cell, Table};
pub use terminal::Terminal;
