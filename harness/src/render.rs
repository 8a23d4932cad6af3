//! `report` and `diff`: stored results, shown again.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use irweigh_reports::{
    Diff, DiffOptions, Report, ReportOptions, Results, Terminal, write_atomically,
};

use crate::console;

pub(crate) const RESULTS_FILE: &str = "results.json";
pub(crate) const PAGE_FILE: &str = "index.html";

/// Where a report goes, and how it reads.
#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Report")]
pub(crate) struct Output {
    /// The folder to write into
    #[arg(long, short, value_name = "DIR", default_value = "irweigh-report")]
    pub(crate) out: PathBuf,
    /// Show figures relative to this variant or subject [default: LLVM, or else the first]
    #[arg(long, value_name = "NAME")]
    pub(crate) baseline: Option<String>,
    /// Print Markdown for a pull request, in place of terminal tables
    #[arg(long)]
    markdown: bool,
}

impl Output {
    /// Writes the report into the folder, and prints its summary.
    pub(crate) fn render(&self, runs: &[Results], baseline: Option<&str>) -> Result<()> {
        let report = new_report(runs, baseline)?;
        let written = report.write(&self.out).map_err(Into::into);
        self.show(&report, written.map(|()| &*self.out))
    }

    /// Prints the summary, even if the report could not be written to a `place`.
    pub(crate) fn show(&self, report: &Report, place: Result<&Path>) -> Result<()> {
        let terminal = || report.terminal(Terminal::stdout());
        console::print(&if self.markdown { report.markdown() } else { terminal() })?;
        console::note(format!("the full report is {}", place?.join(PAGE_FILE).display()));
        Ok(())
    }
}

pub(crate) fn new_report(runs: &[Results], baseline: Option<&str>) -> Result<Report> {
    let mut options = ReportOptions::default();
    options.baseline = baseline.map(str::to_owned);
    Ok(Report::new(runs, &options)?)
}

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  irweigh report linux.json mac.json --out merged    merge the results of two CI jobs
  irweigh report history/*.json                      draw a history across commits
  irweigh report irweigh-report --markdown           a summary for a pull request")]
pub(crate) struct ReportArgs {
    /// Result files of `compare`, or the folders that hold them
    #[arg(required = true)]
    results: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
}

pub(crate) fn report(args: ReportArgs) -> Result<()> {
    let runs: Vec<_> = args.results.iter().map(|path| read(path)).collect::<Result<_>>()?;
    args.output.render(&runs, args.output.baseline.as_deref())
}

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  irweigh diff before/results.json after/results.json
  irweigh diff before after --markdown > comment.md
  irweigh diff before after --out change                    a page, change/index.html
  irweigh diff irweigh-report --subjects llvm-19,llvm-22    two columns of one result")]
pub(crate) struct DiffArgs {
    /// The earlier result file, or its folder
    old: PathBuf,
    /// The later one
    #[arg(required_unless_present = "subjects")]
    new: Option<PathBuf>,
    /// Set these two variants or subjects side by side [default: pair them by name]
    #[arg(long, value_name = "OLD,NEW", value_parser = pair)]
    subjects: Option<(String, String)>,
    /// Compare the figures taken under this allocator [default: system]
    #[arg(long, value_name = "NAME")]
    allocator: Option<String>,
    /// List every ledger row that changed, and not only the largest
    #[arg(long)]
    all: bool,
    /// Print Markdown for a pull request
    #[arg(long)]
    markdown: bool,
    /// Also write the comparison as a page into this folder
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(crate) fn diff(args: DiffArgs) -> Result<()> {
    let old = read(&args.old)?;
    let new = args.new.as_deref().map(read).transpose()?;
    let mut options = DiffOptions::default();
    options.subjects = args.subjects;
    options.allocator = args.allocator;
    options.all_rows = args.all;
    let diff = Diff::new(&old, new.as_ref().unwrap_or(&old), &options)?;
    console::print(&if args.markdown {
        diff.markdown()
    } else {
        diff.terminal(Terminal::stdout())
    })?;
    let Some(folder) = args.out else { return Ok(()) };
    ensure!(
        !folder.join(RESULTS_FILE).exists(),
        "{} holds a run, whose report the page would replace: name another folder",
        folder.display()
    );
    let page = folder.join(PAGE_FILE);
    write_atomically(&page, &diff.html())?;
    console::note(format!("the page is {}", page.display()));
    Ok(())
}

fn pair(names: &str) -> Result<(String, String), &'static str> {
    let (old, new) = names.split_once(',').ok_or("give two names, with a comma between them")?;
    Ok((old.to_owned(), new.to_owned()))
}

pub(crate) fn is_results(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
        || path.join(RESULTS_FILE).is_file()
}

pub(crate) fn read(path: &Path) -> Result<Results> {
    let file = if path.is_dir() { &path.join(RESULTS_FILE) } else { path };
    Ok(Results::read(file)?)
}
