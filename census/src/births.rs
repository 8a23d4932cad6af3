//! Where each block was allocated, and the container that it was allocated for.
//!
//! A generic function's debug info names its types, inlined or not: `Vec<Stmt>::push` and
//! `Box<Expr>::new` are in the stack of each of their blocks.

use std::collections::BTreeMap;
use std::rc::Rc;

use irweigh_recorder::{Blocks, Frame, Stack};

use crate::containers::{Element, Lone, Sites};
use crate::filling::Origin;
use crate::hash::Map;
use crate::memory::{Block, BlockId, Memory};
use crate::plumbing::{home, is_allocator, is_plumbing};
use crate::program::{Call, Program};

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
    pub(crate) fn new(stacks: &[Stack], mut of_blocks: Vec<u32>, program: &mut Program) -> Self {
        let mut reader = StackReader { program, calls: Map::default(), containers: Map::default() };
        let mut all = Vec::new();
        let mut indices = vec![None; stacks.len()];
        for index in &mut of_blocks {
            let stack = *index as usize;
            *index = *indices[stack].get_or_insert_with(|| {
                all.push(reader.birth(&stacks[stack]));
                all.len() as u32 - 1
            });
        }
        Self { all, of_blocks, lack_of_types: lack_of_types(stacks, program) }
    }

    /// A snapshot has only the blocks of Rust's allocator, which may lie within the recorded ones.
    pub(crate) fn of_snapshot(recorded: &Blocks, memory: &Memory, program: &mut Program) -> Self {
        let mut candidates = recorded.live.iter().peekable();
        let stack = |block: &Block| {
            while candidates.next_if(|it| it.address + it.size.max(1) <= block.start).is_some() {}
            candidates.peek().filter(|it| it.address <= block.start).map_or(0, |it| it.stack)
        };
        Self::new(&recorded.stacks, memory.blocks().iter().map(stack).collect(), program)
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

/// The standard library comes with some debug info, whatever the program was built with.
fn lack_of_types(stacks: &[Stack], program: &Program) -> Option<String> {
    let is_of_runtime = |symbol: &str| ["main", "_start"].contains(&symbol) || is_plumbing(symbol);
    let is_own = |frame: &&std::sync::Arc<Frame>| {
        frame.is_in_program && !frame.symbol.as_deref().is_some_and(is_of_runtime)
    };
    let frames = stacks.iter().flat_map(|stack| &stack.frames).filter(is_own);
    let mut counts = BTreeMap::<String, usize>::new();
    for frame in frames {
        *counts.entry(program.lack_of_types(frame.address)?).or_default() += 1;
    }
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(lack, _)| lack)
}

struct StackReader<'a, 'data> {
    program: &'a mut Program<'data>,
    /// By the address in the program's file.
    calls: Map<u64, Vec<Call>>,
    /// By name.
    containers: Map<String, Rc<Lone>>,
}

impl StackReader<'_, '_> {
    fn birth(&mut self, stack: &Stack) -> Birth {
        let mut calls = Vec::new();
        for frame in &stack.frames {
            calls.extend(self.calls(frame));
        }
        let after_allocator = calls.iter().rposition(|call| is_allocator(&call.function));
        let calls = &calls[after_allocator.map_or(0, |last| last + 1)..];

        let in_library = stack.frames.iter().take_while(|frame| !frame.is_in_program).count();
        let has_program = in_library < stack.frames.len() && after_allocator.is_none();
        let mut callers = calls.iter().skip(if has_program { in_library } else { 0 });
        let site = callers.clone().find(|call| is_own(call)).or_else(|| callers.next_back());
        let container = self.container(calls);
        let element = container.as_ref().and_then(|(it, _)| it.vector_element(&self.program.types));
        let plumbing = calls.iter().take_while(|call| !is_own(call)).count();
        Birth {
            origin: Origin::new(&calls[..plumbing], element, self.program),
            function: site.map(|call| call.function.clone()).unwrap_or_default(),
            location: site.and_then(|call| call.location.clone()),
            is_certain: container.as_ref().is_some_and(|(_, is_inlined)| *is_inlined),
            container: container.map(|(container, _)| container),
        }
    }

    fn calls(&mut self, frame: &Frame) -> Vec<Call> {
        let by_symbol = || {
            let place = || format!("{}+{:#x}", frame.file, frame.address);
            vec![Call::named(frame.symbol.clone().unwrap_or_else(place))]
        };
        if !frame.is_in_program {
            return by_symbol();
        }
        let calls = self.calls.entry(frame.address).or_insert_with(|| {
            let mut calls = self.program.calls_at(frame.address);
            match (calls.last_mut(), &frame.symbol) {
                (None, _) => return by_symbol(),
                // Line tables have names without paths.
                (Some(last), Some(symbol)) if !last.function.contains("::") => {
                    last.function.clone_from(symbol);
                }
                _ => {}
            }
            calls
        });
        calls.clone()
    }

    /// The container whose functions these calls begin with, and whether that was inlined.
    ///
    /// The compiler merges equal functions, such as `grow_one<A>` and `grow_one<B>` for two types
    /// of one size, and keeps the debug info of only one. So an outer call overrules an inner one
    /// that was not inlined. But it may also be of a container around the one that allocates.
    fn container(&mut self, calls: &[Call]) -> Option<(Rc<Lone>, bool)> {
        let crate_of = |call: &Call| home(&call.function).split("::").next().map(str::to_owned);
        let calls = calls.iter().filter(|call| crate_of(call).as_deref() != Some("core"));
        let family = crate_of(calls.clone().next()?);
        let mut found: Option<(Rc<Lone>, bool)> = None;
        for call in calls.take_while(|call| crate_of(call) == family && !is_own(call)) {
            let outer = match (self.container_of(call), &mut found) {
                (Some(outer), _) => outer,
                (None, None) if self.hides_its_types(call) => return None,
                (None, Some((_, is_inlined))) => {
                    *is_inlined &= call.is_inlined;
                    continue;
                }
                (None, None) => continue,
            };
            match &found {
                Some((inner, is_inlined)) if !outer.overrules(inner, !is_inlined) => break,
                _ => found = Some((outer, call.is_inlined)),
            }
        }
        found
    }

    fn container_of(&mut self, call: &Call) -> Option<Rc<Lone>> {
        let id = self.program.subject_of(call, Lone::is_container);
        let is_of_bytes = id.is_none()
            && self.hides_its_types(call)
            && home(&call.function).starts_with("alloc::raw_vec::")
            && self.program.generic_arguments(call)?.starts_with("u8,");
        let name = match id {
            Some(id) => self.program.types[id].name.clone(),
            None if is_of_bytes => Lone::BYTES.to_owned(),
            None => return None,
        };
        if let Some(known) =
            self.containers.get(&name).filter(|it| id.is_none_or(|id| it.type_id == id))
        {
            return Some(known.clone());
        }
        let types = &mut self.program.types;
        let container = Rc::new(match id {
            Some(id) => Lone::new(types, id)?,
            None => Lone::of_bytes(types),
        });
        self.containers.insert(name, container.clone());
        Some(container)
    }

    /// For a call without a container: whether it is a container's all the same. The standard
    /// library's own code has no types, and a container with another allocator does not own blocks.
    fn hides_its_types(&self, call: &Call) -> bool {
        let of_containers = ["alloc::raw_vec::RawVec<", "alloc::boxed::Box<", "alloc::vec::Vec<"];
        let function = home(&call.function);
        let is_of_container = of_containers.iter().any(|start| function.starts_with(start));
        let has_global_allocator =
            || self.program.generic_arguments(call).is_some_and(|all| all.ends_with("::Global"));
        function.starts_with("alloc::string::")
            || is_of_container && !(self.program.has_types(call) && has_global_allocator())
    }
}

/// With line tables alone, only its file tells that a function is the standard library's.
fn is_own(call: &Call) -> bool {
    let is_of_std = |at: &String| {
        let folders =
            ["/library/alloc/src/", "/library/core/src/", "/library/std/src/", "/rust/deps/"];
        folders.iter().any(|folder| at.contains(folder))
    };
    !is_plumbing(&call.function) && !call.location.as_ref().is_some_and(is_of_std)
}
