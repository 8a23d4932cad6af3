//! The workloads that `compare` and `cargo bench` share.

pub(crate) mod edits;
mod lookups;
pub(crate) mod walks;

use irweigh_core::{Error, Input, Invalid, KeyClass, Pass};

use crate::held::{Held, Loaded};

pub(crate) use lookups::Recording;
pub use lookups::{sweep, tables};

/// A workload that is ready to be timed.
pub trait Run {
    /// The set-up that must come before every run, and is not to be timed.
    fn reset(&mut self) {}
    /// Does the work, and returns the number of operations.
    fn run(&mut self) -> u64;
}

/// Something to time on a module.
#[derive(Clone, Copy, Debug)]
pub struct Workload {
    name: &'static str,
    job: Job,
}

type Edit = fn(&mut dyn Held) -> Result<u64, Invalid>;

#[derive(Clone, Copy, Debug)]
enum Job {
    Load,
    Drop,
    Lookup,
    Requests(KeyClass, bool),
    Read(fn(&dyn Held) -> u64),
    ReplaceUses,
    Edit(Edit),
    Pass(Pass),
}

macro_rules! workloads {
    ($($name:literal $job:expr;)*) => {
        impl Workload {
            /// Every workload. Those that leave the module as it was come before those that edit it.
            pub const ALL: &[Self] = &[$(Self { name: $name, job: $job }),*];
        }
    };
}

workloads! {
    "load" Job::Load;
    "lookup" Job::Lookup;
    "walk" Job::Read(|held| held.walk());
    "walk-uses" Job::Read(|held| held.walk_uses());
    "successors" Job::Read(|held| held.successors());
    "lookup-types-hits" Job::Requests(KeyClass::Types, true);
    "lookup-types-misses" Job::Requests(KeyClass::Types, false);
    "lookup-integers-hits" Job::Requests(KeyClass::Integers, true);
    "lookup-integers-misses" Job::Requests(KeyClass::Integers, false);
    "lookup-aggregates-hits" Job::Requests(KeyClass::Aggregates, true);
    "lookup-aggregates-misses" Job::Requests(KeyClass::Aggregates, false);
    "lookup-metadata-hits" Job::Requests(KeyClass::Metadata, true);
    "lookup-metadata-misses" Job::Requests(KeyClass::Metadata, false);
    "clone" Job::Edit(|held| held.clone_instructions());
    "replace-uses" Job::ReplaceUses;
    "churn" Job::Edit(edits::churn);
    "mergefunc" Job::Pass(Pass::MergeFunc);
    "devirt" Job::Pass(Pass::Devirt);
    "drop" Job::Drop;
}

impl Workload {
    /// Its name on the command line and in results.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The workload of this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|workload| workload.name == name)
    }

    /// Whether it changes the loaded module, or at least where its values lie.
    pub fn edits(self) -> bool {
        matches!(self.job, Job::Edit(_) | Job::Pass(_) | Job::ReplaceUses)
    }

    /// Makes the workload ready to run on `loaded`, which must hold `input` and not have been edited.
    /// One that edits loads the input again before each further run.
    pub fn prepare<'a>(
        self,
        loaded: &'a mut Loaded,
        input: &'a Input,
    ) -> Result<Box<dyn Run + 'a>, Error> {
        let held = &mut loaded.held;
        Ok(match self.job {
            Job::Load => Box::new(Life {
                like: &**held,
                input,
                copy: None,
                loads: true,
                instructions: count(&**held),
            }),
            Job::Drop => Box::new(Life {
                like: &**held,
                input,
                copy: None,
                loads: false,
                instructions: count(&**held),
            }),
            Job::Lookup => lookups::hits(held.ir().requests_in_module_order(), &mut **held),
            Job::Requests(class, hits) => {
                let requests = loaded.recording.take(class, hits, &**held, input)?;
                if hits {
                    lookups::hits(requests, &mut **held)
                } else {
                    lookups::misses(requests, &**held)
                }
            }
            Job::Read(read) => Box::new(move || read(&**held)),
            Job::ReplaceUses => Box::new(edits::ReplaceUses::new(&mut **held)),
            Job::Edit(edit) => Box::new(Editing { held, input, edit, fresh: true }),
            Job::Pass(pass) => {
                let instructions = count(&**held);
                let edit = move |held: &mut dyn Held| pass.run(held.ir_mut()).map(|_| instructions);
                Box::new(Editing { held, input, edit, fresh: true })
            }
        })
    }
}

impl<F: FnMut() -> u64> Run for F {
    fn run(&mut self) -> u64 {
        self()
    }
}

fn count(held: &dyn Held) -> u64 {
    held.ir().counts().instructions
}

fn load_again(like: &dyn Held, input: &Input) -> Box<dyn Held> {
    let mut held = like.empty();
    input.read_into(held.ir_mut()).expect("the input has been read before");
    held
}

/// Loads or drops a second copy of the module; the other half is the set-up.
struct Life<'a> {
    like: &'a dyn Held,
    input: &'a Input,
    copy: Option<Box<dyn Held>>,
    loads: bool,
    instructions: u64,
}

impl Run for Life<'_> {
    fn reset(&mut self) {
        self.copy = (!self.loads).then(|| load_again(self.like, self.input));
    }

    fn run(&mut self) -> u64 {
        self.copy = self.loads.then(|| load_again(self.like, self.input));
        self.instructions
    }
}

struct Editing<'a, E> {
    held: &'a mut Box<dyn Held>,
    input: &'a Input,
    edit: E,
    fresh: bool,
}

impl<E: Fn(&mut dyn Held) -> Result<u64, Invalid>> Run for Editing<'_, E> {
    fn reset(&mut self) {
        if !self.fresh {
            *self.held = self.held.empty();
            *self.held = load_again(&**self.held, self.input);
            self.fresh = true;
        }
    }

    fn run(&mut self) -> u64 {
        self.fresh = false;
        (self.edit)(&mut **self.held).expect("a workload makes only valid edits")
    }
}
