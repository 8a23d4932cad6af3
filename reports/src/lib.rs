//! Renders irweigh's results, diffs, forecasts and the guard's findings: for a terminal, as
//! Markdown, as CSV and as HTML. It measures nothing and writes no file.

mod advice;
pub mod authorship;
mod chart;
mod diff;
mod document;
mod error;
pub mod escape;
mod figures;
mod gaps;
pub mod github;
mod groups;
pub mod guard;
mod page;
pub mod prose;
mod report;
mod short_names;
mod spreadsheet;
mod table;
mod terminal;
mod tree;
pub mod units;
pub mod what_if;

pub use diff::Diff;
pub use error::Error;
pub use figures::phrase;
pub use irweigh_results::Results;
pub use report::{Report, census_warnings};
pub use table::{Cell, TextTable};
pub use terminal::Terminal;
