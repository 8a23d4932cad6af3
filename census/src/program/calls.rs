//! The functions at an address, of which all but the last were inlined there.

use addr2line::{LookupContinuation, LookupResult};
use gimli::constants as dw;
use irweigh_recorder::demangle;

use super::Program;
use super::unit::Die;
use crate::types::{Language, TypeId};

/// One function, and the line that it is at.
#[derive(Clone, Debug, Default)]
pub(crate) struct Call {
    /// Its path, as its symbol has it.
    pub(crate) function: String,
    /// `FILE:LINE`.
    pub(crate) location: Option<String>,
    /// The line and the column, each 0 if it is not known.
    pub(super) position: (u64, u64),
    pub(crate) is_inlined: bool,
    pub(super) die: Option<Die>,
}

impl Call {
    /// For code without debug info.
    pub(crate) fn named(function: String) -> Self {
        Self { function, ..Self::default() }
    }
}

impl Program<'_> {
    /// From the inside out, for an address of the process. Nothing without debug info.
    pub(crate) fn calls_at(&self, address: u64) -> Vec<Call> {
        let mut calls = self.read_calls(address).unwrap_or_default();
        calls.last_mut().into_iter().for_each(|outermost| outermost.is_inlined = false);
        calls
    }

    fn read_calls(&self, address: u64) -> Option<Vec<Call>> {
        let unit = self.info.unit_at(address)?;
        let (file, address) = self.info.locate(address)?;
        let mut lookup = file.lines()?.find_frames(address);
        let mut frames = loop {
            match lookup {
                LookupResult::Output(frames) => break frames.ok()?,
                LookupResult::Load { continuation, .. } => {
                    let split = self.info.unit(unit).ok().map(|unit| unit.dwarf.clone());
                    lookup = continuation.resume(split);
                }
            }
        };
        let mut calls = Vec::new();
        while let Some(frame) = frames.next().ok()? {
            let symbol = frame.function.as_ref().and_then(|function| function.raw_name().ok());
            let number = |number: Option<u32>| number.unwrap_or(0).into();
            let position = frame.location.as_ref().map(|at| (number(at.line), number(at.column)));
            let position = position.unwrap_or_default();
            let location = frame.location.and_then(|at| Some((at.file?, at.line?)));
            let die = frame.dw_die_offset.map(|offset| Die { unit, offset });
            let function = match self.info.unit(unit).ok()?.language {
                Language::Rust => demangle(&symbol?),
                Language::Cpp => self.info.cpp_name(self.info.declaration(die?)).ok()?,
            };
            let location = location.map(|(file, line)| format!("{file}:{line}"));
            calls.push(Call { function, location, position, is_inlined: true, die });
        }
        Some(calls)
    }

    pub(crate) fn has_types(&self, call: &Call) -> bool {
        let function = call.die.map(|die| self.info.declaration(die));
        function.is_some_and(|it| self.info.unit(it.unit).is_ok_and(|unit| unit.has_types()))
    }

    /// The generic arguments of a function, such as `u8, alloc::alloc::Global`.
    pub(crate) fn generic_arguments(&self, call: &Call) -> Option<&str> {
        let function = self.info.declaration(call.die?);
        let unit = self.info.unit(function.unit).ok()?;
        let name = unit.name(&unit.entry(function.offset).ok()?).ok()?;
        name.split_once('<')?.1.strip_suffix('>')
    }

    /// The type that a generic function has for its parameter of this name.
    pub(crate) fn type_argument(&mut self, call: &Call, parameter: &str) -> Option<TypeId> {
        let function = self.info.declaration(call.die?);
        let unit = self.info.unit(function.unit).ok()?;
        let argument = unit.children(function.offset).ok()?.into_iter().find(|child| {
            child.tag() == dw::DW_TAG_template_type_parameter
                && unit.name(child).is_ok_and(|name| name == parameter)
        })?;
        let argument = self.info.resolve(function.unit, argument.attr_value(dw::DW_AT_type)?);
        self.read_type(argument.ok()?).ok()
    }

    /// The type that a function is a method of, or else the one that it returns, if its full name
    /// is wanted and the debug info describes it.
    pub(crate) fn subject_of(
        &mut self,
        call: &Call,
        is_wanted: fn(&str) -> bool,
    ) -> Option<TypeId> {
        let function = self.info.declaration(call.die?);
        let around = self.info.unit(function.unit).ok()?.type_around(function.offset);
        let around = around.map(|offset| Die { offset, ..function });
        let returned = self.info.referred_if_any(function, dw::DW_AT_type);
        let is_fit = |&die: &Die| {
            self.info.full_name(die).is_ok_and(|name| is_wanted(&name))
                && self.info.size_of(die).is_ok_and(|size| size > 0)
        };
        let subject = around.into_iter().chain(returned).find(is_fit)?;
        self.read_type_once(subject).ok()
    }
}
