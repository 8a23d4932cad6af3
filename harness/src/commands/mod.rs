//! The command line, and a module for each command. Nothing else imports one.

mod census;
mod compare;
mod diff;
mod guard;
#[cfg(test)]
mod manual;
mod measure;
mod opt;
mod print;
mod report;
mod variants;
mod what_if;
mod worker;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::process::console;

/// Weighs memory layouts of a compiler IR on real LLVM modules.
#[derive(Parser, Debug)]
#[command(name = "irweigh", version, max_term_width = 100)]
#[command(after_help = "\
Examples:
  irweigh compare                  weigh Rust's own standard library in every variant
  irweigh compare app.bc build/    weigh your modules, and write irweigh-report/index.html
  irweigh census -- ./my-compiler  what your own compiler's heap holds at its peak
  irweigh guard --bless            record today's sizes; `irweigh guard` fails when they grow
  irweigh help compare             the options of one command, with examples

Exit status: 0 success, 1 a regression, 2 bad input or usage.")]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand, Debug)]
enum Command {
    /// Weigh every variant on each module, and write a report
    Compare(compare::Args),
    /// Say what a Rust or C++ program's heap holds, by type and by field, and what to change
    Census(census::Args),
    /// Print the memory and load time of one variant as JSON
    Measure(measure::Args),
    /// Print a module as text, from the IR in memory
    Print(print::Args),
    /// Run passes on a module, and print it
    Opt(opt::Args),
    /// Check sizes and counts against the committed baseline
    Guard(guard::Args),
    /// Say what changed between two results, and why
    Diff(diff::Args),
    /// Render stored results again, merging several runs
    Report(report::Args),
    /// Predict what a change would cost, and rank those that would save the most
    WhatIf(what_if::Args),
    /// List the variants in this build
    Variants,
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(irweigh completions bash)")]
    Completions {
        /// bash, zsh, fish, elvish or powershell
        shell: clap_complete::Shell,
    },
    #[command(hide = true)]
    Worker(worker::Args),
}

impl Cli {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self.command {
            Command::Compare(args) => return compare::run(args),
            Command::Census(args) => return census::run(args),
            Command::Guard(args) => return guard::run(args),
            Command::WhatIf(args) => return what_if::run(args),
            Command::Worker(args) => return worker::run(args),
            Command::Measure(args) => measure::run(args)?,
            Command::Print(args) => print::run(args)?,
            Command::Opt(args) => opt::run(args)?,
            Command::Variants => variants::run()?,
            Command::Diff(args) => diff::run(args)?,
            Command::Report(args) => report::run(args)?,
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "irweigh", &mut script);
                console::write(|out| out.write_all(&script))?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
