//! The `irweigh` command. Each module imports only from those after it.

mod commands;

mod config;

mod timing;

mod contenders;

mod inputs;

mod output;

mod process;

use std::process::ExitCode;

use clap::Parser;
use inputs::cargo_project;
use process::status::BAD_INPUT;
use process::{console, interrupt};

fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    if let Err(error) = process::launcher::tie_if_asked() {
        return fail(error);
    }
    if let Some(outcome) = cargo_project::run_as_wrapper() {
        return outcome.unwrap_or_else(fail);
    }
    interrupt::survive_file_size_limit();
    let cli = match commands::Cli::try_parse() {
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
    ExitCode::from(if interrupt::requested() { process::status::INTERRUPTED } else { BAD_INPUT })
}
