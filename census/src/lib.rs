//! irweigh's side of the census: it reads the snapshots that a program left, or what a recorder
//! captured of it, and walks each by the program's debug info. It also reads the layouts of C++
//! classes from theirs. This crate is a part of the `irweigh` command, and has no stable interface.

mod births;
mod classes;
mod containers;
mod cpp_names;
mod dump;
mod generics;
mod hash;
mod hints;
mod memory;
mod plan;
mod plumbing;
mod program;
mod summary;
mod types;
mod walk;
mod whole_program;

use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use births::Births;
pub use classes::class_layouts;
pub use cpp_names::cpp_site;
use dump::Dump;
use hash::{Map, Set};
pub use hints::Hints;
use irweigh_recorder::{Blocks, Capture, Recording};
use irweigh_subject::Measurement;
use plan::{Arenas, Planner};
pub use plumbing::is_plumbing;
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
    /// Whether a program has begun to write one into this folder.
    pub fn are_in(folder: &Path) -> bool {
        !Dump::all_in(folder).is_empty()
    }

    /// Walks those in the folder, in the order in which they were taken, and then the recording's.
    pub fn read(folder: &Path, recording: Recording, hints: &Hints) -> Self {
        let storage = Storage::default();
        let mut programs = Programs { storage: &storage, opened: Map::default() };
        let mut names = Set::default();
        let mut outcomes = Vec::new();
        for dump in Dump::all_in(folder) {
            outcomes.push(dump.and_then(|mut dump| {
                dump.name = unique_name(&dump.name, &mut names);
                let recorded = recording.snapshots.get(&dump.number);
                measure(&dump, recorded, programs.open(&dump.program)?, hints)
            }));
        }
        let mut moments = Set::default();
        for capture in recording.captures {
            let file = capture.program.file_name().unwrap_or_default().display().to_string();
            let name = match moments.insert(capture.moment.to_string()) {
                true => capture.moment.to_string(),
                false => format!("{} of {file}", capture.moment),
            };
            let name = unique_name(&name, &mut names);
            outcomes.push(measure_whole(capture, name, &mut programs, hints));
        }

        let programs = programs.opened.into_keys().collect();
        let mut snapshots = Self { whole: Vec::new(), errors: recording.errors, programs };
        for outcome in outcomes {
            match outcome {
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

struct Programs<'data> {
    storage: &'data Storage,
    opened: Map<PathBuf, Program<'data>>,
}

impl<'data> Programs<'data> {
    fn open(&mut self, path: &Path) -> Result<&mut Program<'data>> {
        Ok(match self.opened.entry(path.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Program::open(path, self.storage)?),
        })
    }
}

fn measure(
    dump: &Dump,
    recorded: Option<&Blocks>,
    program: &mut Program,
    hints: &Hints,
) -> Result<Measurement> {
    let reference = program.enter(dump)?;
    let memory = dump.memory()?;
    let births = recorded.map(|recorded| Births::of_snapshot(recorded, &memory, program));
    let births = births.unwrap_or_default();
    let arenas = Arenas::default();
    let planner = Planner::new(&arenas, program, hints);
    let mut walk = Walk::new(&memory, &births, planner, dump.has_other_threads);
    walk.root(reference, dump.reference).with_context(|| format!("snapshot `{}`", dump.name))?;

    let mut result =
        summary::measurement(&walk, dump.name.clone(), &dump.allocator, dump.allocator_model);
    let census = result.census.get_or_insert_default();
    let root = &walk.planner.program.types[reference].name;
    census.root = root.strip_prefix('&').unwrap_or(root).to_owned();
    census.peak_bytes = dump.requested_peak_bytes;
    result.peak_bytes = dump.peak_bytes.max(result.live_bytes);
    result.allocations = dump.allocations;
    Ok(result)
}

fn measure_whole(
    capture: Capture,
    name: String,
    programs: &mut Programs,
    hints: &Hints,
) -> Result<Measurement> {
    let program = programs.open(&capture.program)?;
    let context = format!("snapshot `{name}`");
    whole_program::measure(capture, name, program, hints).context(context)
}

/// `name`, or else `name #2`, and so on.
fn unique_name(name: &str, taken: &mut Set<String>) -> String {
    let numbered = (2..).map(|number| format!("{name} #{number}"));
    let mut names = std::iter::once(name.to_owned()).chain(numbered);
    names.find(|name| taken.insert(name.clone())).expect("the names never end")
}
