//! The variables that lead to the heap: statics, thread-locals, and those of the calls under way.

use anyhow::Result;
use gimli::{UnitOffset, constants as dw};
use irweigh_recorder::LiveFrame;

use super::Program;
use super::locations::{Surroundings, Whereabouts};
use super::unit::{Die, Entry, Unit};
use crate::generics::without_generics;
use crate::hash::{Map, Set};
use crate::memory::Memory;
use crate::plumbing;
use crate::types::{TypeId, WORD};

/// How far a value can be believed. The debug info does not say when a local variable has been
/// moved from, and an optimiser gives its place to another once it is dead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Trust {
    /// It is a static, a thread-local, or in the heap.
    Sure,
    InScope,
    /// That includes a variable which is being dropped at the end of its scope.
    OutOfScope,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    /// Such as `static ir::TYPES`, or `module of ir::main`.
    pub(crate) name: String,
    pub(crate) type_id: TypeId,
    pub(crate) address: u64,
    pub(crate) trust: Trust,
    pub(crate) is_in_plumbing: bool,
}

/// A variable of a function, or of one that is inlined into it.
#[derive(Clone, Copy)]
struct Local {
    variable: UnitOffset,
    function: UnitOffset,
    trust: Trust,
}

/// The locals of the function at one address.
struct Locals {
    function: Die,
    /// The innermost there that is not plumbing.
    own_function: Option<String>,
    /// The last to be declared first, since values move from earlier variables to later ones.
    all: Vec<Local>,
}

impl Program<'_> {
    /// The most trusted first. One that cannot be read is left out, and its blocks keep their
    /// sites.
    pub(crate) fn variables(
        &mut self,
        threads: &[Vec<LiveFrame>],
        thread_locals: &[u64],
        memory: &mut Memory,
    ) -> Vec<Variable> {
        let mut variables = self.statics(thread_locals, memory);
        let mut by_address = Map::default();
        for frames in threads {
            let mut by_frame = Vec::new();
            let mut caller = "a library".to_owned();
            for frame in frames.iter().rev() {
                let locals = by_address.entry(frame.address).or_insert_with(|| self.locals(frame));
                let Some(locals) = locals else { continue };
                locals.own_function.iter().for_each(|function| caller.clone_from(function));
                by_frame.push(self.in_frame(locals, frame, &caller, memory).unwrap_or_default());
            }
            variables.extend(by_frame.into_iter().rev().flatten());
        }
        variables.sort_by_key(|variable| (variable.trust, variable.is_in_plumbing));
        variables
    }

    fn surroundings<'a>(&self, unit: usize, memory: &'a Memory) -> Surroundings<'a> {
        let bias = self.info.file_of(unit).bias.unwrap_or(0);
        Surroundings { memory, bias, frame: None, frame_base: None, thread_locals: None }
    }

    fn statics(&mut self, thread_locals: &[u64], memory: &Memory) -> Vec<Variable> {
        let mut found = Vec::new();
        let mut addresses = Set::default();
        for number in 0..self.info.unit_count() {
            let Ok(unit) = self.info.unit(number) else { continue };
            // Where a library's thread-locals lie is not known.
            let is_of_program = std::ptr::eq(self.info.file_of(number), &self.info.files[0]);
            let thread_locals = if is_of_program { thread_locals } else { &[] };
            for offset in unit.statics() {
                let Ok(entry) = unit.entry(offset) else { continue };
                let address = |thread_locals| {
                    let surroundings =
                        Surroundings { thread_locals, ..self.surroundings(number, memory) };
                    match surroundings.locate(unit, &entry, dw::DW_AT_location, 0)? {
                        Whereabouts::At(address) => Some(address),
                        Whereabouts::Assembled(_) => None,
                    }
                };
                let die = Die { unit: number, offset };
                match address(None) {
                    Some(address) => found.push(("static", die, address)),
                    None => {
                        let each = thread_locals.iter().filter_map(|&start| address(Some(start)));
                        found.extend(each.map(|address| ("thread-local", die, address)));
                    }
                }
            }
        }
        let variable = |(sort, die, address): (&str, Die, u64)| {
            let die = self.info.declaration(die);
            let of = self.info.referred(die, dw::DW_AT_type).ok()?;
            let end = address.saturating_add(self.info.size_of(of).ok()?);
            if !memory.leads_to_heap(address..end) || !addresses.insert(address) {
                return None;
            }
            let path = declared_path(&self.info.full_name(die).ok()?);
            Some(Variable {
                name: format!("{sort} {path}"),
                type_id: self.read_type_once(of).ok()?,
                address,
                trust: Trust::Sure,
                is_in_plumbing: plumbing::is_plumbing(&path),
            })
        };
        found.into_iter().filter_map(variable).collect()
    }

    fn locals(&self, frame: &LiveFrame) -> Option<Locals> {
        let calls = self.calls_at(frame.address);
        let function = calls.last()?.die?;
        let mut paths = calls.iter().filter_map(|call| self.path_of_function(call.die?).ok());
        let own_function = paths.find(|path| !plumbing::is_plumbing(path));
        let unit = self.info.unit(function.unit).ok()?;
        let (_, address) = self.info.locate(frame.address)?;
        let mut all = Vec::new();
        let mut unread = vec![(function.offset, function.offset, Trust::InScope)];
        while let Some((scope, function, trust)) = unread.pop() {
            let mut inner = Vec::new();
            for child in unit.children(scope).ok()? {
                let offset = child.offset();
                let is_here = || trust == Trust::InScope && covers(unit, &child, address);
                let trust_inside = || if is_here() { trust } else { Trust::OutOfScope };
                match child.tag() {
                    dw::DW_TAG_variable | dw::DW_TAG_formal_parameter
                        if child.has_attr(dw::DW_AT_location) =>
                    {
                        all.push(Local { variable: offset, function, trust });
                    }
                    dw::DW_TAG_lexical_block => inner.push((offset, function, trust_inside())),
                    dw::DW_TAG_inlined_subroutine => inner.push((offset, offset, trust_inside())),
                    _ => {}
                }
            }
            unread.extend(inner.into_iter().rev());
        }
        all.reverse();
        Some(Locals { function, own_function, all })
    }

    fn path_of_function(&self, function: Die) -> Result<String> {
        Ok(declared_path(&self.info.full_name(self.info.declaration(function))?))
    }

    /// Those of a library are named for the `caller`, the nearest function of the program's own.
    fn in_frame(
        &mut self,
        locals: &Locals,
        frame: &LiveFrame,
        caller: &str,
        memory: &mut Memory,
    ) -> Result<Vec<Variable>> {
        let die = |offset| Die { offset, ..locals.function };
        let frame_base = self.frame_base(locals.function, frame, memory);
        let mut variables = Vec::new();
        for &Local { variable, function, trust } in &locals.all {
            let declaration = self.info.declaration(die(variable));
            let Ok(of) = self.info.referred(declaration, dw::DW_AT_type) else { continue };
            let size = self.info.size_of(of)?;
            let unit = self.info.unit(locals.function.unit)?;
            let around = Surroundings {
                frame: Some(frame),
                frame_base,
                ..self.surroundings(locals.function.unit, memory)
            };
            let entry = unit.entry(variable)?;
            let found =
                (size >= WORD).then(|| around.locate(unit, &entry, dw::DW_AT_location, size));
            let address = match found.flatten() {
                Some(Whereabouts::At(address)) => address,
                Some(Whereabouts::Assembled(bytes)) => memory.add_assembled(&bytes),
                None => continue,
            };
            // A value in the heap has its owner there. A reference may lead to another local.
            let words = address..address.saturating_add(size);
            let leads_on = memory.leads_to_heap(words.clone())
                || memory
                    .words(words)
                    .any(|word| word > frame.extent.start && memory.word(word).is_some());
            if !leads_on || memory.block_around(address).is_some() {
                continue;
            }
            let function = self.path_of_function(die(function))?;
            let is_in_plumbing = plumbing::is_plumbing(&function);
            let name = match self.info.full_name(declaration)? {
                _ if is_in_plumbing => format!("a temporary of {caller}"),
                name if name.is_empty() => format!("an argument of {function}"),
                name => format!("{name} of {function}"),
            };
            let type_id = self.read_type_once(of)?;
            variables.push(Variable { name, type_id, address, trust, is_in_plumbing });
        }
        Ok(variables)
    }

    fn frame_base(&self, function: Die, frame: &LiveFrame, memory: &Memory) -> Option<u64> {
        let unit = self.info.unit(function.unit).ok()?;
        let entry = unit.entry(function.offset).ok()?;
        let around =
            Surroundings { frame: Some(frame), ..self.surroundings(function.unit, memory) };
        match around.locate(unit, &entry, dw::DW_AT_frame_base, WORD)? {
            Whereabouts::At(address) => Some(address),
            Whereabouts::Assembled(bytes) => {
                Some(u64::from_ne_bytes(bytes.try_into().ok()?)).filter(|&base| base != u64::MAX)
            }
        }
    }
}

fn covers<'data>(unit: &Unit<'data>, scope: &Entry<'data>, address: u64) -> bool {
    let Ok(mut ranges) = unit.dwarf.die_ranges(&unit.unit, scope) else { return false };
    std::iter::from_fn(|| ranges.next().ok()?).any(|it| (it.begin..it.end).contains(&address))
}

/// A path without what would change from build to build, or what a macro has added: generic
/// arguments, numbered closures and `impl`s, and the innards of a `thread_local!`.
fn declared_path(full_name: &str) -> String {
    let plain = without_generics(full_name);
    let is_written = |name: &&str| !name.starts_with(['{', '_']) && *name != "VAL";
    plain.split("::").filter(is_written).collect::<Vec<_>>().join("::")
}
