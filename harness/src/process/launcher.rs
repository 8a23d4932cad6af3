//! Makes a child end when irweigh does, even by `kill -9`. Only Linux can be asked to do that.
//!
//! The child has to ask for it. Code of ours can run there between `fork` and `exec`, but a `fork`
//! costs as much as our heap is large, and the heap grows with each module's results. So the many
//! processes that weigh modules are spawned without one: as irweigh, which asks and then goes on.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

/// Holds the id of the process that this one must not outlive.
const PARENT_VARIABLE: &str = "IRWEIGH_PARENT";
/// The first argument, where the others are another program's command.
const LAUNCH: &str = "launch";

pub(crate) fn own_binary() -> Result<PathBuf> {
    env::current_exe().context("cannot find irweigh's binary")
}

/// For a command that is run now and then.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub(crate) fn tie_after_fork(command: &mut Command) {
    #[cfg(target_os = "linux")]
    // SAFETY: it is a bare system call, and so may run between `fork` and `exec`.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(command, || {
            end_with_parent();
            Ok(())
        });
    }
}

/// A command that does what this one's program, arguments and variables do.
pub(crate) fn tied_without_fork(command: &Command) -> Result<Command> {
    let irweigh = own_binary()?;
    // The binary of the unit tests launches nothing.
    let can_launch = cfg!(target_os = "linux") && !cfg!(test);
    let mut tied = Command::new(command.get_program());
    if can_launch && command.get_program() != irweigh {
        tied = Command::new(irweigh);
        tied.arg(LAUNCH).arg(command.get_program());
    }
    tied.args(command.get_args());
    tied.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    if can_launch {
        tied.env(PARENT_VARIABLE, std::process::id().to_string());
    }
    Ok(tied)
}

/// The child's side of [`tied_without_fork`]. It returns only if this process is to be irweigh.
#[cfg(target_os = "linux")]
pub(crate) fn tie_if_asked() -> Result<()> {
    use std::os::unix::process::{CommandExt, parent_id};

    let Ok(parent) = env::var(PARENT_VARIABLE) else { return Ok(()) };
    end_with_parent();
    anyhow::ensure!(parent == parent_id().to_string(), "the irweigh that started this has ended");

    let mut words = env::args_os().skip(1);
    if words.next().is_none_or(|first| first != LAUNCH) {
        return Ok(());
    }
    let program = words.next().context("there is no program to launch")?;
    let cause = Command::new(&program).args(words).env_remove(PARENT_VARIABLE).exec();
    Err(cause).with_context(|| format!("cannot start {}", program.display()))
}

#[cfg(target_os = "linux")]
fn end_with_parent() {
    // SAFETY: no memory is involved.
    unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) };
}
