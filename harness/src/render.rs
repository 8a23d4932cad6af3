//! `report` and `diff`: stored results, shown again.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use irweigh_reports::authorship::{PAGE_FILE, RESULTS_FILE};
use irweigh_reports::{Diff, DiffOptions, Report, ReportOptions, Results, Terminal};

use crate::console;
use crate::output_folder::{self, PageFolder};

/// Where a report goes, and how it reads.
#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Report")]
pub(crate) struct Output {
    /// The folder to write into [default: irweigh-report]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Show figures relative to this variant or subject [default: LLVM, or else the first]
    #[arg(long, value_name = "NAME")]
    pub(crate) baseline: Option<String>,
    /// Print Markdown for a pull request, in place of terminal tables
    #[arg(long)]
    markdown: bool,
}

impl Output {
    pub(crate) fn folder(&self) -> &Path {
        self.out.as_deref().unwrap_or(Path::new(output_folder::DEFAULT))
    }

    /// Prints the summary, even if the report could not be written to a `place`.
    pub(crate) fn show(&self, report: &Report, place: Result<&Path>) -> Result<()> {
        self.print(report)?;
        console::note(format!("the full report is {}", place?.join(PAGE_FILE).display()));
        Ok(())
    }

    fn print(&self, report: &Report) -> Result<()> {
        let terminal = || report.terminal(Terminal::stdout());
        console::print(&if self.markdown { report.markdown() } else { terminal() })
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

pub(crate) fn report(ReportArgs { results, output }: ReportArgs) -> Result<()> {
    let folder = PageFolder::open(output.folder())?;
    let runs: Vec<_> = results.iter().map(|path| read(path)).collect::<Result<_>>()?;
    let report = new_report(&runs, output.baseline.as_deref())?;
    if let Some(held) = folder.held_run().filter(|held| !is_among(held, &results, &runs)) {
        let held = held.display();
        // Markdown is all that was asked for.
        if output.markdown && output.out.is_none() {
            console::note(format!("no page is written, since {held} holds another run"));
            return output.print(&report);
        }
        bail!(
            "{held} holds another run, whose report would be replaced: name another folder with \
             --out, or add that file to merge the runs"
        );
    }
    folder.ensure_room_for_report()?;
    output.show(&report, folder.write_report(&report))
}

/// Whether a result file is one of those that were read, or a copy of one.
fn is_among(file: &Path, paths: &[PathBuf], runs: &[Results]) -> bool {
    let is_at =
        |place| paths.iter().flat_map(|it| file_at(it).canonicalize()).any(|it| it == place);
    file.canonicalize().is_ok_and(is_at) || Results::read(file).is_ok_and(|run| runs.contains(&run))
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
    let folder = args.out.as_deref().map(folder_for_diff).transpose()?;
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
    if let Some(folder) = folder {
        console::note(format!("the page is {}", folder.write_diff(&diff)?.display()));
    }
    Ok(())
}

fn folder_for_diff(path: &Path) -> Result<PageFolder> {
    let folder = PageFolder::open(path)?;
    folder.ensure_room_for_diff()?;
    ensure!(
        folder.held_run().is_none(),
        "{} holds a run, whose report the page would replace: name another folder",
        path.display()
    );
    Ok(folder)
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
    Ok(Results::read(&file_at(path))?)
}

/// A folder stands for the result file in it.
fn file_at(path: &Path) -> PathBuf {
    if path.is_dir() { path.join(RESULTS_FILE) } else { path.to_owned() }
}
