//! irweigh's side of the census: it reads the snapshots that a program left, and walks each from its
//! root by the program's debug info. It also reads the layouts of C++ classes from theirs. This crate
//! is a part of the `irweigh` command, and has no stable interface.

mod classes;
mod containers;
mod dump;
mod hash;
mod hints;
mod plan;
mod program;
mod summary;
mod types;
mod walk;

use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
pub use classes::class_layouts;
use dump::Dump;
use hash::{Map, Set};
pub use hints::Hints;
use irweigh_subject::Measurement;
use plan::{Arenas, Planner};
use program::{Program, Storage};
pub use walk::ROOT_ITSELF;
use walk::Walk;

/// The snapshots in a folder. One that cannot be read costs the others nothing.
#[derive(Debug, Default)]
pub struct Snapshots {
    /// A measurement, with its census, of each whole one. Their names are made unique.
    pub whole: Vec<Measurement>,
    /// Why each of the others cannot be read.
    pub errors: Vec<anyhow::Error>,
    /// The files of the programs that took them. A build tool or a script may have run several.
    pub programs: Vec<PathBuf>,
}

impl Snapshots {
    /// Walks each, in the order in which they were taken.
    pub fn read(folder: &Path, hints: &Hints) -> Self {
        let storage = Storage::default();
        let mut programs = Map::default();
        let mut names = Set::default();
        let mut snapshots = Self::default();
        for dump in Dump::all_in(folder) {
            let measurement = dump.and_then(|mut dump| {
                dump.name = unique_name(&dump.name, &mut names);
                snapshots.programs.push(dump.program.clone());
                let program = match programs.entry(dump.program.clone()) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(Program::open(&dump.program, &storage)?),
                };
                measure(&dump, program, hints)
            });
            match measurement {
                Ok(measurement) => snapshots.whole.push(measurement),
                Err(error) => snapshots.errors.push(error),
            }
        }
        snapshots
    }

    /// Fails unless all are whole.
    pub fn all(self) -> Result<Vec<Measurement>> {
        self.errors.into_iter().next().map_or(Ok(self.whole), Err)
    }
}

fn measure(dump: &Dump, program: &mut Program, hints: &Hints) -> Result<Measurement> {
    let reference = program.enter(dump)?;
    let memory = dump.memory()?;
    let arenas = Arenas::default();
    let planner = Planner::new(&arenas, program, hints);
    let walk = Walk::run(&memory, planner, reference, dump)
        .with_context(|| format!("snapshot `{}`", dump.name))?;
    Ok(summary::measurement(&walk, dump, reference))
}

/// `name`, or else `name #2`, and so on.
fn unique_name(name: &str, taken: &mut Set<String>) -> String {
    let numbered = (2..).map(|number| format!("{name} #{number}"));
    let mut names = std::iter::once(name.to_owned()).chain(numbered);
    names.find(|name| taken.insert(name.clone())).expect("the names never end")
}
