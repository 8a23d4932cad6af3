//! What a program's debug info says: its types, its variables, the type behind each vtable, and the
//! functions at each address.

mod calls;
mod cpp;
mod declarations;
mod files;
mod image;
mod locations;
mod methods;
mod reading;
mod sources;
mod unit;
mod variables;
mod vtables;

use std::cell::OnceCell;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
pub(crate) use calls::Call;
pub(crate) use cpp::{Candidates, Class};
use files::DebugInfo;
pub(crate) use files::Storage;
use image::AsItRan;
use irweigh_recorder::{Capture, FULL_CPP_DEBUG_INFO, FULL_DEBUG_INFO};
use sources::Sources;
pub(crate) use sources::from_here;
use unit::Die;
pub(crate) use variables::{Trust, Variable};
use vtables::{Vtables, is_of_string_error};

use crate::cpp_names;
use crate::dump::Dump;
use crate::hash::Map;
use crate::types::{Language, TypeId, Types};

const NO_ALLOCATOR: &str = "the program's global allocator does not record its blocks. Add:\n\n    \
    #[global_allocator]\n    \
    static HEAP: irweigh_subject::Counting<std::alloc::System> =\n        \
    irweigh_subject::Counting::new(std::alloc::System);\n\n\
    It can wrap any other allocator in the same way.";
const SHARED_STD: &str = "the program links the standard library dynamically, whose code then \
    bypasses the allocator that the program declares. Build it without `-C prefer-dynamic`, and \
    without a dependency that is a `dylib`";

pub(crate) struct Program<'data> {
    info: DebugInfo<'data>,
    pub(crate) types: Types,
    /// The compiler of the code that took the snapshot.
    pub(crate) compiler: String,
    ids: Map<Die, TypeId>,
    /// That of the program as a whole.
    pub(crate) language: Language,
    /// Read when the first is needed.
    vtables: Option<Vtables<'data>>,
    /// By the vtable's address in the file.
    concrete_types: Map<u64, Option<TypeId>>,
    sources: OnceCell<Sources>,
    /// What the C++ vtable at each address of the process is for.
    classes_by_vtable: Map<u64, Option<Class>>,
    /// The types of variables and of allocations, by name and size. Each unit describes them anew.
    by_name: Map<(String, u64), TypeId>,
}

impl<'data> Program<'data> {
    pub(crate) fn open(path: &Path, storage: &'data Storage) -> Result<Self> {
        Ok(Self {
            info: DebugInfo::open(path, storage)?,
            types: Types::default(),
            compiler: String::new(),
            ids: Map::default(),
            language: Language::Rust,
            vtables: None,
            concrete_types: Map::default(),
            sources: OnceCell::new(),
            classes_by_vtable: Map::default(),
            by_name: Map::default(),
        })
    }

    /// The type of the snapshot's reference to its root. From here on, addresses are taken to be
    /// those of this snapshot.
    pub(crate) fn enter(&mut self, dump: &Dump) -> Result<TypeId> {
        let path = dump.program.display();
        let image = self.info.image();
        let seen = (!dump.was_program_deleted).then_some(dump.time()?);
        let as_it_ran = AsItRan { path: &dump.program, header: &dump.program_header(), seen };
        self.ensure_unchanged(as_it_ran, &dump.name)?;
        ensure!(!image.has_shared_std(), SHARED_STD);
        ensure!(!dump.allocator.is_empty(), NO_ALLOCATOR);
        let marker = image.address_of(dump.marker_in_file);
        let marker = marker.with_context(|| format!("{path} has changed since it ran"))?;
        self.info.files[0].bias = Some(dump.marker.wrapping_sub(marker));

        if let Some(lack) = self.lack_of_types(dump.marker) {
            bail!("{path} cannot be read where it calls irweigh-subject: {lack}");
        }
        let unit = self.info.unit_at(dump.marker).context("its debug info is damaged")?;
        self.compiler = self.info.unit(unit)?.compiler()?;
        let root = self.info.unit(unit)?.type_argument_of_function(marker)?;
        let root =
            root.with_context(|| format!("{path} has limited debug info. {FULL_DEBUG_INFO}"))?;
        self.read_type(self.info.resolve(unit, root)?)
    }

    /// From here on, addresses are taken to be those of this process.
    pub(crate) fn enter_process(&mut self, capture: &Capture) -> Result<()> {
        let Capture { program: path, program_header: header, start, .. } = capture;
        let as_it_ran = AsItRan { path, header, seen: Some(*start) };
        self.ensure_unchanged(as_it_ran, &capture.moment.to_string())?;
        self.language = if capture.is_rust { Language::Rust } else { Language::Cpp };
        self.classes_by_vtable.clear();
        self.info.files.iter_mut().for_each(|file| file.bias = None);
        self.info.files[0].bias = Some(capture.bias);
        // A library that cannot be read only leaves its blocks without types.
        for library in &capture.libraries {
            if let Ok(index) = self.info.add_file(&library.path) {
                self.info.files[index].bias = Some(library.bias);
            }
        }
        let units = (0..self.info.unit_count()).filter_map(|unit| self.info.unit(unit).ok());
        let mut compilers = units.filter_map(|unit| unit.compiler().ok());
        self.compiler =
            compilers.find(|name| name.starts_with("rustc") == capture.is_rust).unwrap_or_default();
        Ok(())
    }

    fn ensure_unchanged(&self, as_it_ran: AsItRan, snapshot: &str) -> Result<()> {
        let path = as_it_ran.path.display();
        ensure!(
            self.info.image().is_build_of(as_it_ran)?,
            "{path} was rebuilt or replaced after it started, so its types are not those of the \
             snapshot `{snapshot}`. Run it again"
        );
        Ok(())
    }

    /// Why the code at this address of the process has no types, unless it has.
    pub(crate) fn lack_of_types(&self, address: u64) -> Option<String> {
        let lack = match self.info.unit_at(address).map(|unit| self.info.unit(unit)) {
            Some(Ok(unit)) if unit.has_types() => return None,
            // After GCC's LTO, the code and the types are in different units.
            Some(Ok(unit)) if unit.own_name().is_ok_and(|it| it == "<artificial>") => return None,
            Some(Ok(_)) => "has only line tables or limited debug info",
            Some(Err(cause)) => return Some(format!("{cause:#}")),
            None if self.info.image().has_symbols() => "has no debug info",
            None => "is stripped of its symbols and debug info",
        };
        let remedy = match self.language {
            Language::Rust => FULL_DEBUG_INFO,
            Language::Cpp => FULL_CPP_DEBUG_INFO,
        };
        Some(format!("the program {lack}. {remedy}"))
    }

    /// As [`Self::read_type`], but one description stands for all of its name and size.
    fn read_type_once(&mut self, die: Die) -> Result<TypeId> {
        let die = self.info.meant_type(die)?.unwrap_or(die);
        let name = self.info.full_name(die)?;
        if name.is_empty() || !cpp_names::is_unique(&name) {
            return self.read_type(die);
        }
        let key = (name, self.info.size_of(die)?);
        if let Some(&known) = self.by_name.get(&key) {
            return Ok(known);
        }
        let id = self.read_type(die)?;
        self.by_name.insert(key, id);
        Ok(id)
    }

    /// Whether the address is in the program's own code, constants or statics.
    pub(crate) fn is_static(&self, address: u64) -> bool {
        self.info.locate(address).is_some()
    }

    /// The type that a vtable is for, unless that is unknown or could be one of several.
    pub(crate) fn concrete_type(&mut self, vtable: u64) -> Option<TypeId> {
        let (_, address) = self.info.locate(vtable)?;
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
        if types.is_empty() && is_of_string_error(address, self.info.image()) {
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
