//! Finds the debug info: in the program, in the file that it links to, in a `.dwp` or in `.dwo`s.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use gimli::{AttributeValue, DwAt, DwarfPackage, NativeEndian, SectionId, UnitHeader};
use irweigh_recorder::{linked_debug_file, map};
use memmap2::Mmap;
use object::{Object, ObjectSection};
use typed_arena::Arena;

use super::image::Image;
use super::unit::{Die, Dwarf, Slice, Unit, Value, length_of_range, number};
use crate::types::WORD;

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

pub(super) struct DebugInfo<'data> {
    storage: &'data Storage,
    path: PathBuf,
    pub(super) image: Image<'data>,
    pub(super) dwarf: Arc<Dwarf<'data>>,
    package: Option<DwarfPackage<Slice<'data>>>,
    /// By offset. Each is opened when it is first needed.
    units: Vec<(UnitHeader<Slice<'data>>, OnceCell<Unit<'data>>)>,
    /// The code of each unit, by address.
    code: OnceCell<Vec<(Range<u64>, usize)>>,
}

impl<'data> DebugInfo<'data> {
    pub(super) fn open(path: &Path, storage: &'data Storage) -> Result<Self> {
        let bytes = storage.map(path)?;
        let program = object::File::parse(bytes).with_context(|| path.display().to_string())?;
        let linked =
            linked_debug_file(path, &program)?.map(|path| storage.open(&path)).transpose()?;
        let file = linked.as_ref().unwrap_or(&program);
        let dwarf = Arc::new(Dwarf::load(|id| storage.section(file, Some(id.name())))?);

        let package_path = path.with_added_extension("dwp");
        let mut package = None;
        if package_path.exists() {
            let file = storage.open(&package_path)?;
            let section = |id: SectionId| storage.section(&file, id.dwo_name());
            package = Some(DwarfPackage::load(section, Slice::default())?);
        }

        let mut units = Vec::new();
        let mut headers = dwarf.units();
        while let Some(header) = headers.next().context("its debug info is damaged")? {
            units.push((header, OnceCell::new()));
        }
        let image = Image::new(bytes, program, linked);
        Ok(Self {
            storage,
            path: path.to_owned(),
            image,
            dwarf,
            package,
            units,
            code: OnceCell::new(),
        })
    }

    pub(super) fn unit_count(&self) -> usize {
        self.units.len()
    }

    /// The source files that have code in a unit.
    pub(super) fn source_files(&self, number: usize) -> Result<Vec<PathBuf>> {
        let unit = self.dwarf.unit(self.units[number].0)?;
        let Some(lines) = &unit.line_program else { return Ok(Vec::new()) };
        let text = |value| self.dwarf.attr_string(&unit, value)?.to_string();
        let mut files = Vec::new();
        for file in lines.header().file_names() {
            let mut path = PathBuf::from(unit.comp_dir.unwrap_or_default().to_string()?);
            path.extend(file.directory(lines.header()).map(text).transpose()?);
            files.push(path.join(text(file.path_name())?));
        }
        Ok(files)
    }

    /// What rustc calls a unit: the file of its crate's root, `/@/`, and a name of its own.
    pub(super) fn unit_name(&self, number: usize) -> Result<PathBuf> {
        let unit = self.dwarf.unit(self.units[number].0)?;
        let name = match unit.name {
            Some(name) => name.to_string()?,
            None => self.unit(number)?.own_name()?,
        };
        Ok(Path::new(unit.comp_dir.unwrap_or_default().to_string()?).join(name))
    }

    /// The unit whose code holds this address.
    pub(super) fn unit_at(&self, address: u64) -> Option<usize> {
        let code = self.code.get_or_init(|| {
            let of_unit = |unit| self.code_of(unit).into_iter().flatten().map(move |it| (it, unit));
            let mut code: Vec<_> = (0..self.units.len()).flat_map(of_unit).collect();
            code.sort_by_key(|(range, _)| range.start);
            code
        });
        let (range, unit) = code[..code.partition_point(|(it, _)| it.start <= address)].last()?;
        range.contains(&address).then_some(*unit)
    }

    fn code_of(&self, number: usize) -> Result<Vec<Range<u64>>> {
        let mut code = Vec::new();
        let mut ranges = self.dwarf.unit_ranges(&self.dwarf.unit(self.units[number].0)?)?;
        while let Some(range) = ranges.next()? {
            // Functions that the linker dropped begin at 0.
            code.extend((range.begin != 0).then_some(range.begin..range.end));
        }
        Ok(code)
    }

    pub(super) fn unit(&self, number: usize) -> Result<&Unit<'data>> {
        let (header, opened) = &self.units[number];
        if let Some(unit) = opened.get() {
            return Ok(unit);
        }
        let unit = self.dwarf.unit(*header)?;
        let unit = match unit.dwo_id {
            Some(id) => self.split_unit(&unit, id)?,
            None => Unit::new(Arc::clone(&self.dwarf), unit)?,
        };
        Ok(opened.get_or_init(|| unit))
    }

    /// The unit for which the program has only a skeleton.
    fn split_unit(
        &self,
        skeleton: &gimli::Unit<Slice<'data>>,
        id: gimli::DwoId,
    ) -> Result<Unit<'data>> {
        let packed = self.package.as_ref().map(|package| package.find_cu(id, &self.dwarf));
        let dwarf = match packed.transpose()?.flatten() {
            Some(dwarf) => dwarf,
            None => self.dwo_file(skeleton)?,
        };
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()? {
            let mut unit = dwarf.unit(header)?;
            if unit.dwo_id == Some(id) {
                unit.copy_relocated_attributes(skeleton);
                return Unit::new(Arc::new(dwarf), unit);
            }
        }
        bail!("the split debug info of {} is from another build", self.path.display())
    }

    fn dwo_file(&self, skeleton: &gimli::Unit<Slice<'data>>) -> Result<Dwarf<'data>> {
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
        let file = self.storage.open(&path)?;
        let mut dwarf = Dwarf::load(|id| self.storage.section(&file, id.dwo_name()))?;
        dwarf.make_dwo(&self.dwarf);
        Ok(dwarf)
    }

    /// The entry that a reference in this unit leads to. After LTO it may be in another.
    pub(super) fn resolve(&self, unit: usize, reference: Value<'data>) -> Result<Die> {
        match reference {
            AttributeValue::UnitRef(offset) => Ok(Die { unit, offset }),
            AttributeValue::DebugInfoRef(offset) => {
                ensure!(!self.unit(unit)?.is_split(), "a split unit refers to another");
                let after = self.units.partition_point(|(header, _)| header.offset().0 <= offset.0);
                let unit = after.saturating_sub(1);
                let offset = offset.to_unit_offset(&self.units[unit].0);
                Ok(Die { unit, offset: offset.context("a reference leads nowhere")? })
            }
            _ => bail!("types are in type units, which are not read"),
        }
    }

    pub(super) fn full_name(&self, die: Die) -> Result<String> {
        self.unit(die.unit)?.full_name(die.offset)
    }

    /// Of a type.
    pub(super) fn size_of(&self, die: Die) -> Result<u64> {
        let unit = self.unit(die.unit)?;
        let entry = unit.entry(die.offset)?;
        Ok(match entry.tag() {
            gimli::DW_TAG_pointer_type => WORD,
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
        step(step(die, gimli::DW_AT_abstract_origin), gimli::DW_AT_specification)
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
