//! `report`: stored results, shown again.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use irweigh_reports::Report;
use irweigh_results::Results;

use crate::inputs::stored;
use crate::output::folder::PageFolder;
use crate::output::options::ReportOptions;
use crate::process::console;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  irweigh report linux.json mac.json --out merged    merge the results of two CI jobs
  irweigh report history/*.json                      draw a history across commits
  irweigh report irweigh-report --markdown           a summary for a pull request")]
pub(crate) struct Args {
    /// Result files of `compare`, or the folders that hold them
    #[arg(required = true)]
    results: Vec<PathBuf>,
    #[command(flatten)]
    output: ReportOptions,
}

pub(crate) fn run(Args { results, output }: Args) -> Result<()> {
    let folder = PageFolder::open(output.folder())?;
    let runs: Vec<_> = results.iter().map(|path| stored::read(path)).collect::<Result<_>>()?;
    let report = Report::new(runs, output.baseline.as_deref())?;
    if let Some(held) = folder.held_run().filter(|held| !is_among(held, &results, report.runs())) {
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
    let is_at = |place| {
        paths.iter().flat_map(|it| stored::file_at(it).canonicalize()).any(|it| it == place)
    };
    file.canonicalize().is_ok_and(is_at) || Results::read(file).is_ok_and(|run| runs.contains(&run))
}
