//! `diff`: what changed between two stored results.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use irweigh_reports::{Diff, Terminal};
use irweigh_results::diff::Selection;

use crate::inputs::stored;
use crate::output::folder::PageFolder;
use crate::process::console;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  irweigh diff before/results.json after/results.json
  irweigh diff before after --markdown > comment.md
  irweigh diff before after --out change                    a page, change/index.html
  irweigh diff irweigh-report --subjects llvm-19,llvm-22    two columns of one result")]
pub(crate) struct Args {
    /// The earlier result file, or its folder
    old: PathBuf,
    /// The later one
    #[arg(required_unless_present = "subjects")]
    new: Option<PathBuf>,
    /// Set these two variants or subjects side by side [default: pair them by name]
    #[arg(long, value_name = "OLD,NEW", value_parser = pair)]
    subjects: Option<[String; 2]>,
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

pub(crate) fn run(args: Args) -> Result<()> {
    let folder = args.out.as_deref().map(folder_for_diff).transpose()?;
    let old = stored::read(&args.old)?;
    let new = args.new.as_deref().map(stored::read).transpose()?;
    let selection = Selection { subjects: args.subjects, allocator: args.allocator };
    let diff = Diff::new(&old, new.as_ref().unwrap_or(&old), &selection, args.all)?;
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

fn pair(names: &str) -> Result<[String; 2], &'static str> {
    let (old, new) = names.split_once(',').ok_or("give two names, with a comma between them")?;
    Ok([old.to_owned(), new.to_owned()])
}
