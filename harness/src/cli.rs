//! The command line.

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::{console, render};

/// Weighs memory layouts of a compiler IR on real LLVM modules.
#[derive(Parser, Debug)]
#[command(name = "irweigh", version, max_term_width = 100)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand, Debug)]
enum Command {
    /// Say what changed between two results, and which ledger rows explain it
    Diff(render::DiffArgs),
    /// Render stored results again, merging several runs
    Report(render::ReportArgs),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

impl Cli {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self.command {
            Command::Diff(args) => render::diff(args)?,
            Command::Report(args) => render::report(args)?,
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "irweigh", &mut script);
                console::write(|out| out.write_all(&script))?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
