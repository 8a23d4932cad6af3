//! Finds the debug info: in the program, in the file that it links to, in a `.dwp` or in `.dwo`s.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use gimli::{AttributeValue, DwAt, DwarfPackage, NativeEndian, SectionId, UnitHeader, UnitType};
use irweigh_recorder::{linked_debug_file, map};
use memmap2::Mmap;
use object::{Object, ObjectSection};
use typed_arena::Arena;

use super::cpp::Classes;
use super::image::Image;
use super::unit::{Die, Dwarf, Slice, Unit, Value, length_of_range, number};
use crate::hash::Map;
use crate::types::{Language, WORD};

/// Keeps the files and their unpacked sections for as long as they are read.
#[derive(Default)]
pub(crate) struct Storage {
    files: Arena<Mmap>,
    sections: Arena<Vec<u8>>,
}

impl Storage {
    fn map(&self, path: &Path) -> Result<&[u8]> {
        Ok(self.files.alloc(map(path)?))
    }

    fn open(&self, path: &Path) -> Result<object::File<'_>> {
        object::File::parse(self.map(path)?).with_context(|| path.display().to_string())
    }

    /// Empty if the file has no such section.
    fn section<'a>(&'a self, file: &object::File<'a>, name: Option<&str>) -> Result<Slice<'a>> {
        let section = name.and_then(|name| file.section_by_name(name));
        let bytes = match section.map(|section| section.uncompressed_data()).transpose()? {
            Some(Cow::Borrowed(bytes)) => bytes,
            Some(Cow::Owned(bytes)) => self.sections.alloc(bytes),
            None => &[][..],
        };
        Ok(Slice::new(bytes, NativeEndian))
    }
}

/// The program, or one of its shared libraries.
pub(super) struct ObjectFile<'data> {
    pub(super) path: PathBuf,
    pub(super) image: Image<'data>,
    /// What to take off an address in the process to get that in the file, if it is loaded.
    pub(super) bias: Option<u64>,
    dwarf: Arc<Dwarf<'data>>,
    package: Option<DwarfPackage<Slice<'data>>>,
    /// The numbers of the units in its `.debug_info`, which rise with their offsets.
    units: Range<usize>,
    /// The code of each unit, by address.
    code: OnceCell<Vec<(Range<u64>, usize)>>,
    /// Finds the inlined functions and the line at an address.
    lines: OnceCell<Option<addr2line::Context<Slice<'data>>>>,
}

impl<'data> ObjectFile<'data> {
    pub(super) fn lines(&self) -> Option<&addr2line::Context<Slice<'data>>> {
        self.lines
            .get_or_init(|| addr2line::Context::from_arc_dwarf(self.dwarf.clone()).ok())
            .as_ref()
    }

    /// The unit for which the program has only a skeleton.
    fn split_unit(
        &self,
        skeleton: &gimli::Unit<Slice<'data>>,
        id: gimli::DwoId,
        storage: &'data Storage,
    ) -> Result<Unit<'data>> {
        let packed = self.package.as_ref().map(|package| package.find_cu(id, &self.dwarf));
        let dwarf = match packed.transpose()?.flatten() {
            Some(dwarf) => dwarf,
            None => self.dwo_file(skeleton, storage)?,
        };
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()? {
            let mut unit = dwarf.unit(header)?;
            if unit.dwo_id == Some(id) {
                unit.copy_relocated_attributes(skeleton);
                return Unit::new(Arc::new(dwarf), unit);
            }
        }
        bail!(
            "the split debug info of {} is from another build, or has type units",
            self.path.display()
        )
    }

    fn dwo_file(
        &self,
        skeleton: &gimli::Unit<Slice<'data>>,
        storage: &'data Storage,
    ) -> Result<Dwarf<'data>> {
        let name = skeleton.dwo_name()?.context("a skeleton unit names no file")?;
        let name = self.dwarf.attr_string(skeleton, name)?.to_string_lossy();
        let folder = skeleton.comp_dir.unwrap_or_default().to_string_lossy();
        let path = Path::new(&*folder).join(&*name);
        ensure!(
            path.exists(),
            "the split debug info of {program} is missing: it is neither in {program}.dwp nor in \
             {}. Put it back, or build with these lines in Cargo.toml, under the profile that you \
             use:\n\n    [profile.release]\n    split-debuginfo = \"off\"",
            path.display(),
            program = self.path.display(),
        );
        let file = storage.open(&path)?;
        let mut dwarf = Dwarf::load(|id| storage.section(&file, id.dwo_name()))?;
        dwarf.make_dwo(&self.dwarf);
        Ok(dwarf)
    }
}

/// A unit, which is opened when it is first needed.
struct LazyUnit<'data> {
    file: usize,
    header: UnitHeader<Slice<'data>>,
    opened: OnceCell<Unit<'data>>,
}

pub(super) struct DebugInfo<'data> {
    storage: &'data Storage,
    /// The program's comes first.
    pub(super) files: Vec<ObjectFile<'data>>,
    /// Those of all the files.
    units: Vec<LazyUnit<'data>>,
    /// The types that have units of their own, by their signatures.
    type_units: Map<u64, Die>,
    pub(super) classes: Classes<'data>,
}

impl<'data> DebugInfo<'data> {
    pub(super) fn open(path: &Path, storage: &'data Storage) -> Result<Self> {
        let mut info = Self {
            storage,
            files: Vec::new(),
            units: Vec::new(),
            type_units: Map::default(),
            classes: Classes::default(),
        };
        info.add_file(path)?;
        Ok(info)
    }

    /// The file's index, which it keeps if it was added before. A library can do without the debug
    /// info that it links to.
    pub(super) fn add_file(&mut self, path: &Path) -> Result<usize> {
        if let Some(known) = self.files.iter().position(|file| file.path == path) {
            return Ok(known);
        }
        let storage = self.storage;
        let bytes = storage.map(path)?;
        let program = object::File::parse(bytes).with_context(|| path.display().to_string())?;
        let linked = match linked_debug_file(path, &program) {
            Err(_) if !self.files.is_empty() => None,
            linked => linked?.map(|path| storage.open(&path)).transpose()?,
        };
        let file = linked.as_ref().unwrap_or(&program);
        let dwarf = Arc::new(Dwarf::load(|id| storage.section(file, Some(id.name())))?);

        let package_path = path.with_added_extension("dwp");
        let mut package = None;
        if package_path.exists() {
            let file = storage.open(&package_path)?;
            let section = |id: SectionId| storage.section(&file, id.dwo_name());
            package = Some(DwarfPackage::load(section, Slice::default())?);
        }

        let mut headers = Vec::new();
        let mut of_info = dwarf.units();
        while let Some(header) = of_info.next().context("its debug info is damaged")? {
            headers.push(header);
        }
        let units = self.units.len()..self.units.len() + headers.len();
        // Before version 5, type units have a section of their own.
        let mut of_types = dwarf.type_units();
        while let Some(header) = of_types.next().context("its debug info is damaged")? {
            headers.push(header);
        }
        for header in headers {
            if let UnitType::Type { type_signature, type_offset } = header.type_() {
                self.type_units
                    .insert(type_signature.0, Die { unit: self.units.len(), offset: type_offset });
            }
            self.units.push(LazyUnit { file: self.files.len(), header, opened: OnceCell::new() });
        }
        self.classes = Classes::default();
        self.files.push(ObjectFile {
            path: path.to_owned(),
            image: Image::new(bytes, program, linked),
            bias: None,
            dwarf,
            package,
            units,
            code: OnceCell::new(),
            lines: OnceCell::new(),
        });
        Ok(self.files.len() - 1)
    }

    /// The program's own.
    pub(super) fn image(&self) -> &Image<'data> {
        &self.files[0].image
    }

    /// The file that an address of the process is in, and the address as that file has it.
    pub(super) fn locate(&self, address: u64) -> Option<(&ObjectFile<'data>, u64)> {
        self.files.iter().find_map(|file| {
            let in_file = address.wrapping_sub(file.bias?);
            file.image.addresses.contains(&in_file).then_some((file, in_file))
        })
    }

    pub(super) fn file_of(&self, unit: usize) -> &ObjectFile<'data> {
        &self.files[self.units[unit].file]
    }

    pub(super) fn unit_count(&self) -> usize {
        self.units.len()
    }

    /// For a split unit, this is its skeleton.
    fn header_unit(&self, number: usize) -> Result<gimli::Unit<Slice<'data>>> {
        Ok(self.file_of(number).dwarf.unit(self.units[number].header)?)
    }

    /// The source files that have code in a unit.
    pub(super) fn source_files(&self, number: usize) -> Result<Vec<PathBuf>> {
        let unit = self.header_unit(number)?;
        let Some(lines) = &unit.line_program else { return Ok(Vec::new()) };
        let path = |file| path_of(&self.file_of(number).dwarf, &unit, file);
        lines.header().file_names().iter().map(path).collect()
    }

    /// `FILE:LINE` of a declaration.
    pub(super) fn location_of(&self, die: Die) -> Option<String> {
        let unit = self.unit(die.unit).ok()?;
        let entry = unit.entry(die.offset).ok()?;
        let AttributeValue::FileIndex(index) = entry.attr_value(gimli::DW_AT_decl_file)? else {
            return None;
        };
        let file = unit.unit.line_program.as_ref()?.header().file(index)?;
        let path = path_of(&unit.dwarf, &unit.unit, file).ok()?;
        Some(format!("{}:{}", path.display(), number(&entry, gimli::DW_AT_decl_line)?))
    }

    /// What rustc calls a unit: the file of its crate's root, `/@/`, and a name of its own.
    pub(super) fn unit_name(&self, number: usize) -> Result<PathBuf> {
        let unit = self.header_unit(number)?;
        let name = match unit.name {
            Some(name) => name.to_string()?,
            None => self.unit(number)?.own_name()?,
        };
        Ok(Path::new(unit.comp_dir.unwrap_or_default().to_string()?).join(name))
    }

    /// The unit whose code holds this address of the process.
    pub(super) fn unit_at(&self, address: u64) -> Option<usize> {
        let (file, address) = self.locate(address)?;
        let code = file.code.get_or_init(|| {
            let of_unit = |unit| self.code_of(unit).into_iter().flatten().map(move |it| (it, unit));
            let mut code: Vec<_> = file.units.clone().flat_map(of_unit).collect();
            code.sort_by_key(|(range, _)| range.start);
            code
        });
        let (range, unit) = code[..code.partition_point(|(it, _)| it.start <= address)].last()?;
        range.contains(&address).then_some(*unit)
    }

    fn code_of(&self, number: usize) -> Result<Vec<Range<u64>>> {
        let mut code = Vec::new();
        let mut ranges = self.file_of(number).dwarf.unit_ranges(&self.header_unit(number)?)?;
        while let Some(range) = ranges.next()? {
            // Functions that the linker dropped begin at 0.
            code.extend((range.begin != 0).then_some(range.begin..range.end));
        }
        Ok(code)
    }

    pub(super) fn unit(&self, number: usize) -> Result<&Unit<'data>> {
        let opened = &self.units[number].opened;
        if let Some(unit) = opened.get() {
            return Ok(unit);
        }
        let file = self.file_of(number);
        let unit = self.header_unit(number)?;
        let unit = match unit.dwo_id {
            Some(id) => file.split_unit(&unit, id, self.storage)?,
            None => Unit::new(Arc::clone(&file.dwarf), unit)?,
        };
        Ok(opened.get_or_init(|| unit))
    }

    /// The entry that a reference in this unit leads to. After LTO it may be in another.
    pub(super) fn resolve(&self, unit: usize, reference: Value<'data>) -> Result<Die> {
        match reference {
            AttributeValue::UnitRef(offset) => Ok(Die { unit, offset }),
            AttributeValue::DebugInfoRef(offset) => {
                ensure!(!self.unit(unit)?.is_split(), "a split unit refers to another");
                let units = self.file_of(unit).units.clone();
                let after = self.units[units.clone()]
                    .partition_point(|it| it.header.offset().0 <= offset.0);
                let unit = units.start + after.saturating_sub(1);
                let offset = offset.to_unit_offset(&self.units[unit].header);
                Ok(Die { unit, offset: offset.context("a reference leads nowhere")? })
            }
            AttributeValue::DebugTypesRef(signature) => {
                self.type_units.get(&signature.0).copied().context("a type's unit is missing")
            }
            _ => bail!("a reference leads to another file"),
        }
    }

    pub(super) fn full_name(&self, die: Die) -> Result<String> {
        let unit = self.unit(die.unit)?;
        match unit.language {
            Language::Rust => unit.full_name(die.offset),
            Language::Cpp => self.cpp_name(die),
        }
    }

    /// Of a type.
    pub(super) fn size_of(&self, die: Die) -> Result<u64> {
        let Some(die) = self.meant_type(die)? else { return Ok(0) };
        let unit = self.unit(die.unit)?;
        let entry = unit.entry(die.offset)?;
        Ok(match entry.tag() {
            gimli::DW_TAG_pointer_type
            | gimli::DW_TAG_reference_type
            | gimli::DW_TAG_rvalue_reference_type => WORD,
            gimli::DW_TAG_array_type => {
                let element = self.size_of(self.referred(die, gimli::DW_AT_type)?)?;
                let lengths = unit.children(die.offset)?;
                lengths.iter().map(length_of_range).fold(element, u64::saturating_mul)
            }
            _ => number(&entry, gimli::DW_AT_byte_size).unwrap_or(0),
        })
    }

    /// The entry that has the name and the type of a function or a variable. Each inlined copy
    /// refers to it, and so does the code of a method.
    pub(super) fn declaration(&self, die: Die) -> Die {
        let step = |die, attribute| self.referred_if_any(die, attribute).unwrap_or(die);
        // A constructor has one more origin, which its variants share.
        let origin = step(step(die, gimli::DW_AT_abstract_origin), gimli::DW_AT_abstract_origin);
        step(origin, gimli::DW_AT_specification)
    }

    /// For an attribute that is often absent. An error would cost a backtrace each time.
    pub(super) fn referred_if_any(&self, die: Die, attribute: DwAt) -> Option<Die> {
        let value = self.unit(die.unit).ok()?.entry(die.offset).ok()?.attr_value(attribute)?;
        self.resolve(die.unit, value).ok()
    }

    pub(super) fn referred(&self, die: Die, attribute: DwAt) -> Result<Die> {
        let value = self.unit(die.unit)?.entry(die.offset)?.attr_value(attribute);
        self.resolve(die.unit, value.with_context(|| format!("an entry has no {attribute}"))?)
    }
}

fn path_of<'data>(
    dwarf: &Dwarf<'data>,
    unit: &gimli::Unit<Slice<'data>>,
    file: &gimli::FileEntry<Slice<'data>>,
) -> Result<PathBuf> {
    let lines = unit.line_program.as_ref().context("a unit has no lines")?;
    let text = |value| dwarf.attr_string(unit, value)?.to_string();
    let mut path = PathBuf::from(unit.comp_dir.unwrap_or_default().to_string()?);
    path.extend(file.directory(lines.header()).map(text).transpose()?);
    Ok(path.join(text(file.path_name())?))
}
