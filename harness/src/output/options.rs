//! The options of the commands that end with a report.

use std::path::{Path, PathBuf};

use anyhow::Result;
use irweigh_reports::authorship::PAGE_FILE;
use irweigh_reports::{Report, Terminal};

use super::folder;
use crate::process::console;

/// Where a report goes, and how it reads.
#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Report")]
pub(crate) struct ReportOptions {
    /// The folder to write into [default: irweigh-report]
    #[arg(long, short, value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,
    /// Show figures relative to this variant or subject [default: the first of two builds, or else
    /// LLVM, or else the first subject]
    #[arg(long, value_name = "NAME")]
    pub(crate) baseline: Option<String>,
    /// Print Markdown for a pull request, in place of terminal tables
    #[arg(long)]
    pub(crate) markdown: bool,
    /// Print every table, and not only the answers
    #[arg(long, conflicts_with = "markdown")]
    details: bool,
    /// Whether the user has asked for times that the answers may leave out.
    #[arg(skip)]
    pub(crate) wants_all_times: bool,
}

impl ReportOptions {
    pub(crate) fn folder(&self) -> &Path {
        self.out.as_deref().unwrap_or(Path::new(folder::DEFAULT))
    }

    /// Prints the summary, even if the report could not be written to a `place`.
    pub(crate) fn show(&self, report: &Report, place: Result<&Path>) -> Result<()> {
        self.print(report)?;
        console::note(format!("the full report is {}", place?.join(PAGE_FILE).display()));
        Ok(())
    }

    pub(crate) fn print(&self, report: &Report) -> Result<()> {
        console::print(&if self.markdown {
            report.markdown()
        } else if self.details {
            report.terminal_in_detail(Terminal::stdout())
        } else if self.wants_all_times {
            report.terminal_with_times(Terminal::stdout())
        } else {
            report.terminal(Terminal::stdout())
        })
    }
}
