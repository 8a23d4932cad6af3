//! What a program's debug info says: the root's type, and the type behind each vtable.

mod files;
mod image;
mod methods;
mod reading;
mod sources;
mod unit;
mod vtables;

use std::cell::OnceCell;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use files::DebugInfo;
pub(crate) use files::Storage;
use sources::Sources;
use unit::Die;
use vtables::{Vtables, is_of_string_error};

use crate::dump::Dump;
use crate::hash::Map;
use crate::types::{TypeId, Types};

const FULL_DEBUG_INFO: &str = "Build it with these lines in Cargo.toml, under the profile that \
    you use:\n\n    [profile.release]\n    debug = true\n    strip = false";

const NO_ALLOCATOR: &str = "the program's global allocator does not record its blocks. Add:\n\n    \
    #[global_allocator]\n    \
    static HEAP: irweigh_subject::Counting<std::alloc::System> =\n        \
    irweigh_subject::Counting::new(std::alloc::System);\n\n\
    To keep another allocator, implement `irweigh_subject::Backend` for it and wrap that.";
const SHARED_STD: &str = "the program links the standard library dynamically, whose code then \
    bypasses the allocator that the program declares. Build it without `-C prefer-dynamic`, and \
    without a dependency that is a `dylib`";

pub(crate) struct Program<'data> {
    info: DebugInfo<'data>,
    pub(crate) types: Types,
    /// The compiler of the code that took the snapshot.
    pub(crate) compiler: String,
    ids: Map<Die, TypeId>,
    /// What to take off an address in the snapshot to get that in the file.
    bias: u64,
    /// Read when the first is needed.
    vtables: Option<Vtables<'data>>,
    /// By the vtable's address in the file.
    concrete_types: Map<u64, Option<TypeId>>,
    sources: OnceCell<Sources>,
}

impl<'data> Program<'data> {
    pub(crate) fn open(path: &Path, storage: &'data Storage) -> Result<Self> {
        Ok(Self {
            info: DebugInfo::open(path, storage)?,
            types: Types::default(),
            compiler: String::new(),
            ids: Map::default(),
            bias: 0,
            vtables: None,
            concrete_types: Map::default(),
            sources: OnceCell::new(),
        })
    }

    /// The type of the snapshot's reference to its root. From here on, addresses are taken to be
    /// those of this snapshot.
    pub(crate) fn enter(&mut self, dump: &Dump) -> Result<TypeId> {
        let path = dump.program.display();
        let image = &self.info.image;
        ensure!(
            image.is_build_of(dump)?,
            "{path} was rebuilt or replaced after it started, so its types are not those of the \
             snapshot `{}`. Run it again",
            dump.name
        );
        ensure!(!image.has_shared_std(), SHARED_STD);
        ensure!(!dump.allocator.is_empty(), NO_ALLOCATOR);
        let marker = image.address_of(dump.marker_in_file);
        let marker = marker.with_context(|| format!("{path} has changed since it ran"))?;
        self.bias = dump.marker.wrapping_sub(marker);

        let lacks = |what: &str| anyhow!("{path} {what}. {FULL_DEBUG_INFO}");
        let Some(unit) = self.info.unit_at(marker)? else {
            return Err(lacks(match image.has_symbols() {
                true => "has no debug info for the code that calls `snapshot`",
                false => "is stripped of its symbols and debug info",
            }));
        };
        self.compiler = self.info.unit(unit)?.compiler()?;
        let root = self.info.unit(unit)?.type_argument_of_function(marker)?;
        let root = root.ok_or_else(|| lacks("has only line tables or limited debug info"))?;
        self.read_type(self.info.resolve(unit, root)?)
    }

    /// Whether the address is in the program's own code, constants or statics.
    pub(crate) fn is_static(&self, address: u64) -> bool {
        self.info.image.addresses.contains(&address.wrapping_sub(self.bias))
    }

    /// The type that a vtable is for, unless that is unknown or could be one of several.
    pub(crate) fn concrete_type(&mut self, vtable: u64) -> Option<TypeId> {
        let address = vtable.wrapping_sub(self.bias);
        if let Some(&known) = self.concrete_types.get(&address) {
            return known;
        }
        let vtables = self.vtables.get_or_insert_with(|| Vtables::read(&self.info));
        let candidates = vtables.candidates(address, &self.info);
        let types: Result<Vec<TypeId>> =
            candidates.into_iter().map(|die| self.read_type(die)).collect();
        let types = types.unwrap_or_default();
        let is_only = |first: &TypeId| {
            let first = &self.types[*first];
            types.iter().all(|&other| self.types[other].name == first.name)
        };
        let mut found = types.first().copied().filter(is_only);
        if types.is_empty() && is_of_string_error(address, &self.info.image) {
            found = self.type_named("alloc::string::String").unwrap_or_default();
        }
        self.concrete_types.insert(address, found);
        found
    }

    pub(crate) fn sources(&self) -> &Sources {
        self.sources.get_or_init(|| Sources::new(&self.info))
    }

    /// The type that each instance of a function template is for.
    pub(crate) fn type_arguments_of_instances(&mut self, template: &str) -> Result<Vec<TypeId>> {
        let mut types = Vec::new();
        for unit in 0..self.info.unit_count() {
            for argument in self.info.unit(unit)?.type_arguments_of_instances(template)? {
                types.push(self.read_type(self.info.resolve(unit, argument)?)?);
            }
        }
        Ok(types)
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
