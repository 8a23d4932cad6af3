//! Where each block was allocated, and the container that it was allocated for.

mod cpp;
mod filling;
mod rust;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use filling::Origin;
use irweigh_recorder::{Blocks, Frame, Stack};

use crate::containers::{Element, Lone, Sites};
use crate::cpp_names::is_runtime_library;
use crate::memory::{Block, BlockId, Memory};
use crate::plumbing::is_plumbing;
use crate::program::Program;
use crate::types::Language;

/// What is known of the blocks that one stack allocated.
#[derive(Default)]
pub(crate) struct Birth {
    /// The innermost that is not plumbing. Empty if the stack is not known.
    pub(crate) function: String,
    pub(crate) location: Option<String>,
    pub(crate) container: Option<Rc<Lone>>,
    /// False if the compiler may have merged the container's function with that of another type.
    pub(crate) is_certain: bool,
    pub(crate) origin: Origin,
    /// Whether it is by `operator new[]`.
    pub(crate) is_array: bool,
}

#[derive(Default)]
pub(crate) struct Births {
    all: Vec<Birth>,
    /// For each block, an index into those. Empty if the program ran without a recorder.
    of_blocks: Vec<u32>,
    /// Why no block has a type, if that is for lack of debug info.
    pub(crate) lack_of_types: Option<String>,
}

impl Births {
    /// `of_blocks` has an index into the stacks for each block, or 0 where none is known.
    pub(crate) fn new(
        stacks: &[Stack],
        mut of_blocks: Vec<u32>,
        memory: &Memory,
        program: &mut Program,
    ) -> Self {
        let all = match program.language {
            Language::Rust => births_of_rust(stacks, &mut of_blocks, program),
            Language::Cpp => cpp::births(stacks, &mut of_blocks, memory, program),
        };
        Self { all, of_blocks, lack_of_types: lack_of_types(stacks, program) }
    }

    /// A snapshot has only the blocks of Rust's allocator, which may lie within the recorded ones.
    pub(crate) fn of_snapshot(recorded: &Blocks, memory: &Memory, program: &mut Program) -> Self {
        let mut candidates = recorded.live.iter().peekable();
        let stack = |block: &Block| {
            while candidates.next_if(|it| it.address + it.size.max(1) <= block.start).is_some() {}
            candidates.peek().filter(|it| it.address <= block.start).map_or(0, |it| it.stack)
        };
        Self::new(&recorded.stacks, memory.blocks().iter().map(stack).collect(), memory, program)
    }

    pub(crate) fn are_known(&self) -> bool {
        !self.of_blocks.is_empty()
    }

    /// Blocks with one index have one birth.
    pub(crate) fn index(&self, block: BlockId) -> usize {
        self.of_blocks[block.index()] as usize
    }

    pub(crate) fn of(&self, block: BlockId) -> &Birth {
        &self.all[self.index(block)]
    }

    pub(crate) fn container(&self, block: BlockId) -> Option<&Rc<Lone>> {
        self.are_known().then(|| self.of(block).container.as_ref())?
    }
}

impl Sites for Births {
    fn element(&self, block: BlockId) -> Option<Element> {
        Some(self.container(block)?.element)
    }
}

/// Turns each index of a stack into one of the births that it returns.
fn births_of_rust(stacks: &[Stack], of_blocks: &mut [u32], program: &mut Program) -> Vec<Birth> {
    let mut reader = rust::StackReader::new(program);
    let mut all = Vec::new();
    let mut indices = vec![None; stacks.len()];
    for index in of_blocks {
        let stack = *index as usize;
        *index = *indices[stack].get_or_insert_with(|| {
            all.push(reader.birth(&stacks[stack]));
            all.len() as u32 - 1
        });
    }
    all
}

/// The standard library comes with some debug info, whatever the program was built with.
fn lack_of_types(stacks: &[Stack], program: &Program) -> Option<String> {
    let is_rust = program.language == Language::Rust;
    let is_of_runtime =
        |symbol: &str| is_rust && symbol == "main" || symbol == "_start" || is_plumbing(symbol);
    let is_own = |frame: &&std::sync::Arc<Frame>| {
        let has_types = || program.lack_of_types(frame.loaded_address).is_none();
        (frame.is_in_program || !is_runtime_library(&frame.file) && has_types())
            && !frame.symbol.as_deref().is_some_and(is_of_runtime)
    };
    let mut seen = BTreeSet::new();
    let frames = stacks.iter().flat_map(|stack| &stack.frames);
    let frames = frames.filter(|frame| seen.insert(frame.loaded_address)).filter(is_own);
    let mut counts = BTreeMap::<String, usize>::new();
    for frame in frames {
        *counts.entry(program.lack_of_types(frame.loaded_address)?).or_default() += 1;
    }
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(lack, _)| lack)
}
