//! The snapshots of another program: those that it takes itself, and those that a recorder takes.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::process::Command;

use anyhow::{Result, ensure};
use irweigh_census::{Hints, ROOT_ITSELF, Snapshots};
use irweigh_recorder::{Moment, Recorder, Recording, Wishes};
use irweigh_subject::{CENSUS_VARIABLE, Measurement, SUBJECT_SNAPSHOT};

use crate::inputs::command_inputs::NamedPaths;
use crate::process::scratch::Scratch;
use crate::process::{console, interrupt};

const IS_SUPPORTED: bool = cfg!(all(target_os = "linux", target_pointer_width = "64"));

/// The folder that a program writes its snapshots into.
pub(crate) struct SnapshotFolder(Scratch);

impl SnapshotFolder {
    /// Makes the command, and whatever it starts, take its snapshots.
    pub(crate) fn of(command: &mut Command) -> Result<Self> {
        let folder = Scratch::new()?;
        // The program may change its working folder.
        let path = std::path::absolute(folder.path())?;
        command.env(OsStr::new(CENSUS_VARIABLE.to_str()?), path);
        Ok(Self(folder))
    }

    pub(crate) fn ensure_supported() -> Result<()> {
        ensure!(IS_SUPPORTED, "a census needs 64-bit Linux: run it there, or in a container");
        Ok(())
    }

    /// `recording` is told whether the program took any snapshot itself.
    fn read(
        &self,
        hints: &Hints,
        recording: impl FnOnce(bool) -> Recording + Send + 'static,
    ) -> Result<Snapshots> {
        let folder = self.0.path().to_owned();
        let hints = hints.clone();
        interrupt::wait_for(move || {
            Snapshots::read(&folder, recording(Snapshots::are_in(&folder)), &hints)
        })
    }

    /// Gives a subject that wrote no ledger the rows and the kinds of its census, if it has one.
    pub(crate) fn complete(&self, subject: &mut Measurement) -> Result<()> {
        let snapshots = self.read(&Hints::default(), |_| Recording::default())?;
        let Some(mut taken) = snapshots.whole.into_iter().find(|it| name(it) == SUBJECT_SNAPSHOT)
        else {
            if let Some(cause) = snapshots.errors.first() {
                console::note_once(format!("{} has no ledger: {cause:#}", subject.variant));
            }
            return Ok(());
        };
        // The list of the modules is no part of them.
        taken.ledger.retain(|row| row.name != ROOT_ITSELF);
        subject.set_ledger(taken.ledger);
        subject.census = taken.census;
        if subject.kinds.is_empty() {
            subject.kinds = taken.kinds;
        }
        Ok(())
    }
}

/// Has `run` run the command, and reads its snapshots, each with the command's inputs. Without
/// any `moments`, a program that takes none has its peak taken.
pub(crate) fn take<T>(
    command: &mut Command,
    moments: &[Moment],
    hints: &Hints,
    run: impl FnOnce(&mut Command) -> Result<T>,
) -> Result<(T, Snapshots)> {
    let named_paths = NamedPaths::of(command);
    let folder = SnapshotFolder::of(command)?;
    let mut wishes = Wishes { moments: moments.to_vec(), is_plumbing: irweigh_census::is_plumbing };
    let mut seen = BTreeSet::new();
    wishes.moments.retain(|moment| seen.insert(moment.clone()));
    let for_socket = Scratch::new()?;
    let recorder = match Recorder::attach(command, for_socket.path(), wishes) {
        Err(cause) if !moments.is_empty() => return Err(cause),
        recorder => recorder,
    };
    let outcome = run(command)?;
    // A program's own snapshots can do without a recorder.
    let mut snapshots = folder.read(hints, |has_snapshots| match recorder {
        Ok(recorder) => recorder.finish(has_snapshots),
        Err(_) if has_snapshots => Recording::default(),
        Err(cause) => Recording { errors: vec![cause], ..Recording::default() },
    })?;
    let programs = snapshots.programs.clone();
    let inputs = interrupt::wait_for(move || named_paths.inputs(&programs))??;
    for census in snapshots.whole.iter_mut().filter_map(|it| it.census.as_mut()) {
        census.inputs.clone_from(&inputs.names);
        census.input_digest = Some(inputs.digest.clone());
    }
    Ok((outcome, snapshots))
}

/// The name that the program gave a snapshot.
pub(crate) fn name(measurement: &Measurement) -> &str {
    measurement.census.as_ref().map_or("", |census| &census.name)
}
