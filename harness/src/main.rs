//! The `irweigh` command.

mod allocator;
mod child;
mod cli;
mod compare;
mod console;
mod contender;
mod guard;
mod interrupt;
mod llvm;
mod measure;
mod method;
mod opt;
mod print;
mod render;
mod source;
mod subject;
mod variants;
mod weigh;
mod what_if;
mod worker;

use std::process::ExitCode;

use clap::Parser;

/// The exit status when the guard finds a regression.
const REGRESSION: u8 = 1;
/// The exit status for bad input or usage, and for anything else that could not be weighed.
const BAD_INPUT: u8 = 2;

fn main() -> ExitCode {
    cli::Cli::parse().run().unwrap_or_else(|error| {
        console::error(error);
        ExitCode::from(if interrupt::requested() { interrupt::STATUS } else { BAD_INPUT })
    })
}
