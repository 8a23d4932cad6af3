//! The functions that a vtable may hold, each with the type that it is for.

use anyhow::{Context, Result};
use gimli::constants as dw;

use super::files::DebugInfo;
use super::unit::Die;
use crate::hash::{Map, Set};

/// The name of the function in a vtable's first word.
pub(super) const DROP: &str = "drop_in_place";

pub(super) struct Method<'data> {
    /// Without generic arguments.
    pub(super) name: &'data str,
    pub(super) self_type: String,
}

/// Those that have code of their own. One that was merged into an equal one has none.
#[derive(Default)]
pub(super) struct Methods<'data> {
    by_address: Map<u64, Method<'data>>,
    names_by_type: Map<String, Set<&'data str>>,
}

impl<'data> Methods<'data> {
    pub(super) fn read(info: &DebugInfo<'data>) -> Self {
        let mut methods = Self::default();
        for unit in 0..info.unit_count() {
            let functions = info.unit(unit).and_then(|unit| unit.functions_with_code());
            for (offset, address) in functions.unwrap_or_default() {
                let Ok(method) = Method::read(info, Die { unit, offset }) else { continue };
                let names = methods.names_by_type.entry(method.self_type.clone()).or_default();
                names.insert(method.name);
                methods.by_address.insert(address, method);
            }
        }
        methods
    }

    pub(super) fn at(&self, address: u64) -> Option<&Method<'data>> {
        self.by_address.get(&address)
    }

    pub(super) fn has(&self, self_type: &str, name: &str) -> bool {
        self.names_by_type.get(self_type).is_some_and(|names| names.contains(name))
    }
}

impl<'data> Method<'data> {
    /// Fails for a function whose first parameter is no pointer.
    fn read(info: &DebugInfo<'data>, code: Die) -> Result<Self> {
        // A function that is also inlined somewhere is described apart from its code.
        let function = info.referred_if_any(code, dw::DW_AT_abstract_origin).unwrap_or(code);
        let unit = info.unit(function.unit)?;
        let name = unit.name(&unit.entry(function.offset)?)?;
        let children = unit.children(function.offset)?;
        let first = children.iter().find(|child| child.tag() == dw::DW_TAG_formal_parameter);
        let first = Die { offset: first.context("no parameter")?.offset(), ..function };
        let pointer = info.referred(first, dw::DW_AT_type)?;
        let self_type = info.full_name(info.referred(pointer, dw::DW_AT_type)?)?;
        Ok(Self { name: name.split('<').next().unwrap_or(name), self_type })
    }
}
