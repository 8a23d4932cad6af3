//! The `irweigh` command.

mod allocator;
mod cargo_project;
mod census;
mod child;
mod cli;
mod command_inputs;
mod compare;
mod console;
mod contender;
mod gathering;
mod guard;
mod interrupt;
mod launcher;
mod leftovers;
mod llvm;
mod machine;
mod measure;
mod method;
mod module_names;
mod opt;
mod output_folder;
mod print;
mod private;
mod progress;
mod render;
mod scratch;
mod snapshots;
mod source;
mod subject;
mod turns;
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
    #[cfg(target_os = "linux")]
    if let Err(error) = launcher::tie_if_asked() {
        return fail(error);
    }
    if let Some(outcome) = cargo_project::run_as_wrapper() {
        return outcome.unwrap_or_else(fail);
    }
    interrupt::survive_file_size_limit();
    let cli = match cli::Cli::try_parse() {
        Ok(cli) => cli,
        Err(help) if !help.use_stderr() => help.exit(),
        // It quotes the arguments.
        Err(fault) => {
            console::tell(&fault.render().ansi().to_string());
            return ExitCode::from(BAD_INPUT);
        }
    };
    cli.run().unwrap_or_else(fail)
}

fn fail(error: anyhow::Error) -> ExitCode {
    console::error(error);
    ExitCode::from(if interrupt::requested() { interrupt::STATUS } else { BAD_INPUT })
}
