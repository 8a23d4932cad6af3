//! The workloads that `compare` and `cargo bench` share.

mod any_ir;
mod edits;
mod erasing;
mod lookups;
mod segments;
mod walks;

use irweigh_core::{Error, Input, Invalid, KeyClass, Pass};

pub(crate) use any_ir::AnyIr;
pub use any_ir::Loaded;
pub(crate) use lookups::Hits;
use lookups::InModuleOrder;
pub use segments::Reading;
use walks::{SegmentedWalk, Walk};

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

type Edit = fn(&mut dyn AnyIr) -> Result<u64, Invalid>;

#[derive(Clone, Copy, Debug)]
enum Job {
    Load,
    Drop,
    Read(Read),
    Misses(KeyClass),
    Erase { from_blocks: bool },
    ReplaceUses,
    Edit(Edit),
    Compact,
    Pass(Pass),
}

/// The jobs that only read.
#[derive(Clone, Copy, Debug)]
enum Read {
    Lookup,
    Hits(KeyClass),
    Walk(Walk),
}

impl Read {
    fn prepare(self, loaded: &mut Loaded, input: &Input) -> Result<Reading, Error> {
        let any_ir = &mut *loaded.any_ir;
        Ok(Reading(match self {
            Self::Lookup => Box::new(InModuleOrder::new(any_ir)),
            Self::Hits(class) => {
                Box::new(Hits::new(&loaded.recording.take(class, true, any_ir, input)?))
            }
            Self::Walk(walk) => Box::new(SegmentedWalk::new(walk, any_ir.ir())),
        }))
    }
}

macro_rules! workloads {
    ($($name:literal $job:expr;)*) => {
        impl Workload {
            /// Every workload. Those that leave the module as it was come before those that edit
            /// it.
            pub const ALL: &[Self] = &[$(Self { name: $name, job: $job }),*];
        }
    };
}

workloads! {
    "load" Job::Load;
    "lookup" Job::Read(Read::Lookup);
    "walk" Job::Read(Read::Walk(Walk::Instructions));
    "walk-uses" Job::Read(Read::Walk(Walk::Uses));
    "successors" Job::Read(Read::Walk(Walk::Successors));
    "lookup-types-hits" Job::Read(Read::Hits(KeyClass::Types));
    "lookup-types-misses" Job::Misses(KeyClass::Types);
    "lookup-integers-hits" Job::Read(Read::Hits(KeyClass::Integers));
    "lookup-integers-misses" Job::Misses(KeyClass::Integers);
    "lookup-aggregates-hits" Job::Read(Read::Hits(KeyClass::Aggregates));
    "lookup-aggregates-misses" Job::Misses(KeyClass::Aggregates);
    "lookup-metadata-hits" Job::Read(Read::Hits(KeyClass::Metadata));
    "lookup-metadata-misses" Job::Misses(KeyClass::Metadata);
    "clone" Job::Edit(|any_ir| any_ir.clone_instructions());
    "replace-uses" Job::ReplaceUses;
    "destroy" Job::Erase { from_blocks: false };
    "erase" Job::Erase { from_blocks: true };
    "churn" Job::Edit(edits::churn);
    "compact" Job::Compact;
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

    /// Whether it only reads, and so is timed hot and cold.
    pub fn only_reads(self) -> bool {
        matches!(self.job, Job::Read(_))
    }

    /// Whether it changes the loaded module, or at least where its values lie.
    pub fn edits(self) -> bool {
        self.needs_fresh_module() || matches!(self.job, Job::Erase { .. })
    }

    /// Whether each run needs a module that no edit has touched: because the run changes it, or
    /// because it is to pay for the first edit of each function.
    pub fn needs_fresh_module(self) -> bool {
        matches!(self.job, Job::Edit(_) | Job::Compact | Job::ReplaceUses | Job::Pass(_))
    }

    /// Makes a workload that only reads ready to be timed hot and cold, on a `loaded` as for
    /// [`Self::prepare`]. Any other gives `None`.
    pub fn reading(self, loaded: &mut Loaded, input: &Input) -> Result<Option<Reading>, Error> {
        let Job::Read(read) = self.job else { return Ok(None) };
        read.prepare(loaded, input).map(Some)
    }

    /// Makes the workload ready to run on `loaded`, which must hold `input` and not have been
    /// edited. One that needs a fresh module loads the input again before each further run.
    pub fn prepare<'a>(
        self,
        loaded: &'a mut Loaded,
        input: &'a Input,
    ) -> Result<Box<dyn Run + 'a>, Error> {
        Ok(match self.job {
            Job::Load => Box::new(LoadOrDrop {
                like: &*loaded.any_ir,
                input,
                copy: None,
                loads: true,
                instructions: count(&*loaded.any_ir),
            }),
            Job::Drop => Box::new(LoadOrDrop {
                like: &*loaded.any_ir,
                input,
                copy: None,
                loads: false,
                instructions: count(&*loaded.any_ir),
            }),
            Job::Read(read) => {
                let reading = read.prepare(loaded, input)?;
                Box::new(move || reading.run(&mut *loaded.any_ir))
            }
            Job::Misses(class) => lookups::misses(
                loaded.recording.take(class, false, &*loaded.any_ir, input)?,
                &*loaded.any_ir,
            ),
            Job::Erase { from_blocks } => {
                Box::new(erasing::Erasing::new(&mut *loaded.any_ir, from_blocks))
            }
            Job::ReplaceUses => {
                Box::new(edits::ReplaceUses::new(Fresh::new(&mut loaded.any_ir, input)))
            }
            Job::Edit(edit) => {
                Box::new(Editing { module: Fresh::new(&mut loaded.any_ir, input), edit })
            }
            Job::Compact => {
                let module = Fresh::new(&mut loaded.any_ir, input);
                Box::new(edits::Compacting::new(module))
            }
            Job::Pass(pass) => {
                let instructions = count(&*loaded.any_ir);
                let edit =
                    move |any_ir: &mut dyn AnyIr| pass.run(any_ir.ir_mut()).map(|_| instructions);
                Box::new(Editing { module: Fresh::new(&mut loaded.any_ir, input), edit })
            }
        })
    }
}

impl<F: FnMut() -> u64> Run for F {
    fn run(&mut self) -> u64 {
        self()
    }
}

fn count(any_ir: &dyn AnyIr) -> u64 {
    any_ir.ir().counts().instructions
}

fn load_again(like: &dyn AnyIr, input: &Input) -> Box<dyn AnyIr> {
    let mut any_ir = like.empty();
    input.read_into(any_ir.ir_mut()).expect("the input has been read before");
    any_ir
}

/// Loads or drops a second copy of the module; the other half is the set-up.
struct LoadOrDrop<'a> {
    like: &'a dyn AnyIr,
    input: &'a Input,
    copy: Option<Box<dyn AnyIr>>,
    loads: bool,
    instructions: u64,
}

impl Run for LoadOrDrop<'_> {
    fn reset(&mut self) {
        self.copy = (!self.loads).then(|| load_again(self.like, self.input));
    }

    fn run(&mut self) -> u64 {
        self.copy = self.loads.then(|| load_again(self.like, self.input));
        self.instructions
    }
}

/// A module that is loaded again once a run has edited it.
struct Fresh<'a> {
    any_ir: &'a mut Box<dyn AnyIr>,
    input: &'a Input,
    is_edited: bool,
}

impl<'a> Fresh<'a> {
    fn new(any_ir: &'a mut Box<dyn AnyIr>, input: &'a Input) -> Self {
        Self { any_ir, input, is_edited: false }
    }

    /// Says whether it had to load.
    fn reset(&mut self) -> bool {
        if self.is_edited {
            *self.any_ir = self.any_ir.empty();
            *self.any_ir = load_again(&**self.any_ir, self.input);
        }
        std::mem::take(&mut self.is_edited)
    }

    fn edit(&mut self) -> &mut dyn AnyIr {
        self.is_edited = true;
        &mut **self.any_ir
    }
}

struct Editing<'a, E> {
    module: Fresh<'a>,
    edit: E,
}

impl<E: Fn(&mut dyn AnyIr) -> Result<u64, Invalid>> Run for Editing<'_, E> {
    fn reset(&mut self) {
        self.module.reset();
    }

    fn run(&mut self) -> u64 {
        (self.edit)(self.module.edit()).expect("a workload makes only valid edits")
    }
}
