//! The birth of a Rust program's block.
//!
//! A generic function's debug info names its types, inlined or not: `Vec<Stmt>::push` and
//! `Box<Expr>::new` are in the stack of each of their blocks.

use std::rc::Rc;

use irweigh_recorder::{Frame, Stack};

use super::Birth;
use super::filling::Origin;
use crate::containers::Lone;
use crate::hash::Map;
use crate::plumbing::{home, is_allocator, is_plumbing};
use crate::program::{Call, Program};

pub(super) struct StackReader<'a, 'data> {
    program: &'a mut Program<'data>,
    /// By the address in the program's file.
    calls: Map<u64, Vec<Call>>,
    /// By name.
    containers: Map<String, Rc<Lone>>,
}

impl<'a, 'data> StackReader<'a, 'data> {
    pub(super) fn new(program: &'a mut Program<'data>) -> Self {
        Self { program, calls: Map::default(), containers: Map::default() }
    }

    pub(super) fn birth(&mut self, stack: &Stack) -> Birth {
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
            is_array: false,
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
            let mut calls = self.program.calls_at(frame.loaded_address);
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
