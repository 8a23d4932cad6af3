//! The types that each vtable may be for.
//!
//! Vtables that are alike are merged. When LLVM does that, each variable keeps the address. When
//! rustc does, which it can only for those without methods, all but one lose it.

use anyhow::Result;
use gimli::constants as dw;

use super::files::DebugInfo;
use super::unit::Die;
use crate::hash::Map;
use crate::types::WORD;

/// The drop function, the size and the alignment.
const SIZE_WITHOUT_METHODS: u64 = 3 * WORD;

#[derive(Clone, Copy)]
struct Vtable {
    concrete: Die,
    /// The debug info gives none for a pointer or an array.
    concrete_size: Option<u64>,
    has_methods: bool,
}

#[derive(Default)]
pub(super) struct Vtables {
    by_address: Map<u64, Vec<Vtable>>,
    without_address: Vec<Vtable>,
}

impl Vtables {
    /// What cannot be read is left unknown, which the census then reports.
    pub(super) fn read(info: &DebugInfo) -> Self {
        let mut vtables = Self::default();
        for unit in 0..info.unit_count() {
            let found = info.unit(unit).and_then(|unit| unit.vtables());
            for (offset, address) in found.unwrap_or_default() {
                let vtable = Vtable::read(info, Die { unit, offset }).ok();
                match address {
                    Some(address) => vtables.by_address.entry(address).or_default().extend(vtable),
                    None => vtables.without_address.extend(vtable.filter(|it| !it.has_methods)),
                }
            }
        }
        vtables
    }

    pub(super) fn candidates(&self, address: u64) -> Vec<Die> {
        let Some(here) = self.by_address.get(&address) else { return Vec::new() };
        let may_be_here = |lost: &&Vtable| {
            let may_match = |it: &Vtable| {
                it.concrete_size.zip(lost.concrete_size).is_none_or(|(ours, theirs)| ours == theirs)
            };
            here.iter().any(|it| !it.has_methods && may_match(it))
        };
        let merged = self.without_address.iter().filter(may_be_here);
        here.iter().chain(merged).map(|vtable| vtable.concrete).collect()
    }
}

impl Vtable {
    fn read(info: &DebugInfo, variable: Die) -> Result<Self> {
        let size = |die: Die| {
            let entry = info.unit(die.unit).ok()?.entry(die.offset).ok()?;
            entry.attr_value(dw::DW_AT_byte_size)?.udata_value()
        };
        let layout = info.referred(variable, dw::DW_AT_type)?;
        let concrete = info.referred(layout, dw::DW_AT_containing_type)?;
        let has_methods = size(layout) != Some(SIZE_WITHOUT_METHODS);
        Ok(Self { concrete, concrete_size: size(concrete), has_methods })
    }
}
