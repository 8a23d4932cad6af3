//! The birth of a C++ program's block. Its class comes from its vtable, or else from its site. One
//! site may make several classes, so a birth is a site and a class.

use std::rc::Rc;

use irweigh_recorder::Stack;

use super::Birth;
use crate::containers::{Lone, Objects};
use crate::cpp_names::{self, cpp_site};
use crate::hash::Map;
use crate::memory::{Block, Memory};
use crate::program::{Call, Candidates, Class, Program};
use crate::types::{TypeId, Types, WORD};

/// The containers whose blocks have room for any number of elements.
const WITH_ROOM: [&str; 5] =
    ["std::vector", "std::_Vector_base", "std::deque", "std::_Deque_base", "std::string"];
/// A block this large that begins with a vtable may be an arena's. Only debug info can tell.
const SMALLEST_SLAB: u64 = 4096;

/// What one stack tells.
struct Site {
    function: String,
    location: Option<String>,
    /// The `T` of an `allocator<T>`.
    allocated: Option<TypeId>,
    /// Whether a container asked for it that may leave some of it unused.
    is_room: bool,
    candidates: Candidates,
}

type Contents = Option<(TypeId, Objects)>;

/// Turns each index of a stack into one of the births that it returns.
pub(super) fn births(
    stacks: &[Stack],
    of_blocks: &mut [u32],
    memory: &Memory,
    program: &mut Program,
) -> Vec<Birth> {
    let mut reader = StackReader::default();
    let mut sites = Map::<u32, Site>::default();
    let mut containers = Map::default();
    let mut by_contents = Map::<(u32, Contents), u32>::default();
    let mut by_looks = Map::<(u32, u64, u64), u32>::default();
    let mut all = Vec::new();
    for (index, block) in of_blocks.iter_mut().zip(memory.blocks()) {
        let stack = *index;
        // The first word tells only if it is a vtable's address, or the length of an array.
        let first = memory.word(block.start).filter(|_| block.size >= WORD);
        let first =
            first.filter(|&word| word < block.size || program.class_with_vtable(word).is_some());
        *index = *by_looks.entry((stack, block.size, first.unwrap_or(0))).or_insert_with(|| {
            let site =
                sites.entry(stack).or_insert_with(|| reader.site(&stacks[stack as usize], program));
            let contents = site.contents(block, first.unwrap_or(0), program);
            *by_contents.entry((stack, contents)).or_insert_with(|| {
                let container = contents.map(|key @ (class, objects)| {
                    let new = || Rc::new(Lone::of_objects(&mut program.types, class, objects));
                    containers.entry(key).or_insert_with(new).clone()
                });
                let (function, location) = (site.function.clone(), site.location.clone());
                all.push(Birth {
                    function,
                    location,
                    container,
                    // GCC merges the allocators of types of one size.
                    is_certain: site.allocated.is_none(),
                    is_array: site.candidates.is_array,
                    ..Birth::default()
                });
                all.len() as u32 - 1
            })
        });
    }
    all
}

/// Many stacks share their calls. Both maps are by the address in the process.
#[derive(Default)]
struct StackReader {
    calls: Map<u64, Vec<Call>>,
    candidates: Map<u64, Candidates>,
}

impl StackReader {
    fn site(&mut self, stack: &Stack, program: &mut Program) -> Site {
        // Each with the address of its frame. A function without a symbol has an empty name.
        let mut calls: Vec<(u64, Call)> = Vec::new();
        for frame in stack.frames.iter().filter(|frame| !frame.file.starts_with("libc.so")) {
            let address = frame.loaded_address;
            let known = self.calls.entry(address).or_insert_with(|| {
                let by_symbol = || {
                    vec![Call::named(cpp_names::tidy(frame.symbol.as_deref().unwrap_or_default()))]
                };
                Some(program.calls_at(address))
                    .filter(|it| !it.is_empty())
                    .unwrap_or_else(by_symbol)
            });
            calls.extend(known.iter().map(|call| (address, call.clone())));
        }
        let after_allocator =
            calls.iter().rposition(|(_, it)| cpp_names::is_allocator(&it.function));
        let calls = &calls[after_allocator.map_or(0, |last| last + 1)..];

        let names: Vec<_> = calls
            .iter()
            .map(|(_, it)| Some(it.function.clone()).filter(|it| !it.is_empty()))
            .collect();
        let is_own =
            |call: &&Call| !call.function.is_empty() && !cpp_names::is_plumbing(&call.function);
        let all = || calls.iter().map(|(_, call)| call);
        let plumbing = || all().take_while(|call| !is_own(call));
        let in_file = || {
            let unnamed = || stack.frames.iter().filter(|frame| frame.symbol.is_none());
            let outside = unnamed().find(|frame| !cpp_names::is_runtime_library(&frame.file));
            Some(format!("code of {} without symbols", outside.or(unnamed().next())?.file))
        };
        let allocate = all().next().filter(|call| call.function.ends_with("::allocate"));
        // Most of a string's code is in libstdc++, which has only symbols.
        let is_text = all().next().is_some_and(|call| call.function.starts_with("std::string::"));
        let candidates = calls.first().map(|&(address, _)| {
            self.candidates
                .entry(address)
                .or_insert_with(|| program.candidates_at(address).unwrap_or_default())
                .clone()
        });
        Site {
            function: cpp_site(&names).or_else(in_file).unwrap_or_default(),
            location: all().find(is_own).and_then(|call| call.location.clone()),
            allocated: allocate
                .and_then(|call| program.pointee_of_result(call))
                .or_else(|| is_text.then(|| program.letter())),
            is_room: plumbing()
                .any(|call| WITH_ROOM.iter().any(|it| call.function.starts_with(it))),
            candidates: candidates.unwrap_or_default(),
        }
    }
}

impl Site {
    fn contents(&self, block: &Block, first_word: u64, program: &mut Program) -> Contents {
        if let Some(class) = self.allocated {
            let is_one = !self.is_room && program.types[class].size == block.size;
            return Some(if is_one { one(&program.types, class) } else { (class, Objects::Room) });
        }
        let by_vtable = program.class_with_vtable(first_word).cloned().filter(|_| !self.is_room);
        let types = &program.types;
        let fills_block = |class: &TypeId| types[*class].size == block.size;
        let constructed = self.candidates.constructed.filter(fills_block);
        let class = match &by_vtable {
            // An object that is being destroyed has the vtable of a base class.
            Some(class) => {
                let described = class.described.iter().copied().find(fills_block);
                described.or(constructed.filter(|&it| types.derives_from(it, &class.name)))
            }
            None => constructed
                .filter(|&it| !has_vtable(types, it))
                .or_else(|| self.only_pointee(block, types)),
        };
        let is_undescribed =
            |class: &Class| class.described.is_empty() && block.size < SMALLEST_SLAB;
        match (class, by_vtable.filter(is_undescribed)) {
            (Some(class), _) => Some((class, Objects::One)),
            (None, Some(class)) => {
                Some((program.opaque_class(&class.name, block.size), Objects::One))
            }
            (None, None) => self.array(block, first_word, types),
        }
    }

    /// For a block without a vtable.
    fn only_pointee(&self, block: &Block, types: &Types) -> Option<TypeId> {
        let fits = |&class: &TypeId| {
            types[class].size == block.size
                && !types[class].fields().is_empty()
                && !has_vtable(types, class)
        };
        let mut fitting = self.candidates.pointed_to.iter().copied().filter(fits);
        let first = fitting.next().filter(|_| !self.candidates.is_array)?;
        fitting.all(|other| types[other].name == types[first].name).then_some(first)
    }

    /// `new[]` keeps the length before objects that have a destructor.
    fn array(&self, block: &Block, first_word: u64, types: &Types) -> Contents {
        let class = self.candidates.constructed?;
        let cookie = types[class].align.max(WORD);
        let has_cookie = first_word > 0
            && first_word.checked_mul(types[class].size) == block.size.checked_sub(cookie);
        match has_cookie {
            true => Some((class, Objects::Array { cookie })),
            false => self.candidates.is_array.then_some((class, Objects::Array { cookie: 0 })),
        }
    }
}

fn has_vtable(types: &Types, class: TypeId) -> bool {
    types.find(class, "vtable").is_some_and(|pointer| pointer.offset == 0)
}

/// The library's own nodes hold their values as raw bytes.
fn one(types: &Types, class: TypeId) -> (TypeId, Objects) {
    let is_internal = types[class].path().contains("::_") && types[class].is_library();
    let in_node = || {
        let storage = types.find(class, "_M_storage")?;
        let value = types[storage.type_id].parameter("_Tp")?;
        Some((value, Objects::InNode { header: storage.offset }))
    };
    if is_internal { in_node().unwrap_or((class, Objects::Room)) } else { (class, Objects::One) }
}
