//! What a program's debug info says: the root's type, and the type behind each vtable.

mod files;
mod reading;
mod unit;

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use files::DebugInfo;
pub(crate) use files::Storage;
use gimli::constants as dw;
use unit::Die;

use crate::dump::Dump;
use crate::hash::Map;
use crate::types::{TypeId, Types};

const FULL_DEBUG_INFO: &str = "Build it with these lines in Cargo.toml, under the profile that \
    you use:\n\n    [profile.release]\n    debug = true\n    strip = false";

pub(crate) struct Program<'data> {
    info: DebugInfo<'data>,
    pub(crate) types: Types,
    ids: Map<Die, TypeId>,
    /// What to take off an address in the snapshot to get that in the file.
    bias: u64,
    /// By address in the file. The linker and LLVM merge vtables that are alike. Read when the
    /// first is needed.
    vtables: Option<Map<u64, Vec<Die>>>,
    concrete_types: Map<u64, Option<TypeId>>,
}

impl<'data> Program<'data> {
    pub(crate) fn open(path: &Path, storage: &'data Storage) -> Result<Self> {
        Ok(Self {
            info: DebugInfo::open(path, storage)?,
            types: Types::default(),
            ids: Map::default(),
            bias: 0,
            vtables: None,
            concrete_types: Map::default(),
        })
    }

    /// The type of the snapshot's reference to its root. From here on, addresses are taken to be
    /// those of this snapshot.
    pub(crate) fn enter(&mut self, dump: &Dump) -> Result<TypeId> {
        let path = dump.program.display();
        let marker = self.info.address_of(dump.marker_in_file);
        let marker = marker.with_context(|| format!("{path} has changed since it ran"))?;
        self.bias = dump.marker.wrapping_sub(marker);

        let lacks = |what: &str| anyhow!("{path} {what}. {FULL_DEBUG_INFO}");
        let Some(unit) = self.info.unit_at(marker)? else {
            return Err(lacks(match self.info.has_symbols() {
                true => "has no debug info for the code that calls `snapshot`",
                false => "is stripped of its symbols and debug info",
            }));
        };
        let root = self.info.unit(unit)?.type_argument_of_function(marker)?;
        let root = root.ok_or_else(|| lacks("has only line tables or limited debug info"))?;
        self.read_type(self.info.resolve(unit, root)?)
    }

    /// Whether the address is in the program's own code, constants or statics.
    pub(crate) fn is_static(&self, address: u64) -> bool {
        let Range { start, end } = self.info.addresses();
        (start..end).contains(&address.wrapping_sub(self.bias))
    }

    /// The type that a vtable is for, unless that is unknown or could be one of several.
    pub(crate) fn concrete_type(&mut self, vtable: u64) -> Option<TypeId> {
        let address = vtable.wrapping_sub(self.bias);
        if let Some(&known) = self.concrete_types.get(&address) {
            return known;
        }
        let vtables = self.vtables.get_or_insert_with(|| self.info.vtables());
        let candidates = vtables.remove(&address).unwrap_or_default();
        let types: Result<Vec<TypeId>> =
            candidates.into_iter().map(|die| self.read_type(die)).collect();
        let types = types.unwrap_or_default();
        let is_only = |first: &TypeId| {
            let first = &self.types[*first];
            types.iter().all(|&other| self.types[other].name == first.name)
        };
        let found = types.first().copied().filter(is_only);
        self.concrete_types.insert(address, found);
        found
    }

    /// The struct or enum with this full path.
    pub(crate) fn type_named(&mut self, name: &str) -> Result<Option<TypeId>> {
        for number in 0..self.info.unit_count() {
            let Ok(unit) = self.info.unit(number) else { continue };
            if let Some(offset) = unit.type_named(name)? {
                return self.read_type(Die { unit: number, offset }).map(Some);
            }
        }
        Ok(None)
    }
}

impl DebugInfo<'_> {
    /// A unit that cannot be read leaves its vtables unknown, which the census then reports.
    fn vtables(&self) -> Map<u64, Vec<Die>> {
        let mut vtables = Map::<u64, Vec<Die>>::default();
        for number in 0..self.unit_count() {
            let found = self.unit(number).and_then(|unit| unit.vtables());
            for (address, vtable) in found.unwrap_or_default() {
                let concrete = self
                    .referred(Die { unit: number, offset: vtable }, dw::DW_AT_type)
                    .and_then(|layout| self.referred(layout, dw::DW_AT_containing_type));
                vtables.entry(address).or_default().extend(concrete);
            }
        }
        vtables
    }
}
