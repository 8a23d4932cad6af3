//! irweigh's side of the census: it reads the snapshots that a program left, and walks each from its
//! root by the program's debug info. This crate is a part of the `irweigh` command, and has no
//! stable interface.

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
use std::path::Path;

use anyhow::{Context, Result};
use dump::Dump;
use hash::{Map, Set};
pub use hints::Hints;
use irweigh_subject::Measurement;
use plan::{Arenas, Planner};
use program::{Program, Storage};
pub use walk::ROOT_ITSELF;
use walk::Walk;

/// A measurement, with its census, of each snapshot in a folder. Their names are made unique.
pub fn read_snapshots(folder: &Path, hints: &Hints) -> Result<Vec<Measurement>> {
    let storage = Storage::default();
    // A build tool or a script may have run several.
    let mut programs = Map::default();
    let mut names = Set::default();
    let mut measurements = Vec::new();
    for mut dump in Dump::all_in(folder)? {
        dump.name = unique_name(&dump.name, &mut names);
        let program = match programs.entry(dump.program.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Program::open(&dump.program, &storage)?),
        };
        let reference = program.enter(&dump)?;
        let memory = dump.memory()?;
        let arenas = Arenas::default();
        let planner = Planner::new(&arenas, program, hints);
        let walk = Walk::run(&memory, planner, reference, dump.reference)
            .with_context(|| format!("snapshot `{}`", dump.name))?;
        measurements.push(summary::measurement(&walk, &dump, reference));
    }
    Ok(measurements)
}

/// `name`, or else `name #2`, and so on.
fn unique_name(name: &str, taken: &mut Set<String>) -> String {
    let numbered = (2..).map(|number| format!("{name} #{number}"));
    let mut names = std::iter::once(name.to_owned()).chain(numbered);
    names.find(|name| taken.insert(name.clone())).expect("the names never end")
}
