//! Finds the debug info: in the program, in the file that it links to, in a `.dwp` or in `.dwo`s.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use gimli::{AttributeValue, DwAt, DwarfPackage, NativeEndian, SectionId, UnitHeader};
use memmap2::Mmap;
use object::{Object, ObjectSection};
use typed_arena::Arena;

use super::image::Image;
use super::unit::{Die, Dwarf, Slice, Unit, Value};
use crate::dump::map;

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
    dwarf: Rc<Dwarf<'data>>,
    package: Option<DwarfPackage<Slice<'data>>>,
    /// By offset. Each is opened when it is first needed.
    units: Vec<(UnitHeader<Slice<'data>>, OnceCell<Unit<'data>>)>,
}

impl<'data> DebugInfo<'data> {
    pub(super) fn open(path: &Path, storage: &'data Storage) -> Result<Self> {
        let bytes = storage.map(path)?;
        let program = object::File::parse(bytes).with_context(|| path.display().to_string())?;
        let linked = linked_file(path, &program)?.map(|path| storage.open(&path)).transpose()?;
        let file = linked.as_ref().unwrap_or(&program);
        let dwarf = Rc::new(Dwarf::load(|id| storage.section(file, Some(id.name())))?);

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
        Ok(Self { storage, path: path.to_owned(), image, dwarf, package, units })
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
    pub(super) fn unit_at(&self, address: u64) -> Result<Option<usize>> {
        for (number, (header, _)) in self.units.iter().enumerate() {
            let mut ranges = self.dwarf.unit_ranges(&self.dwarf.unit(*header)?)?;
            while let Some(range) = ranges.next()? {
                // Functions that the linker dropped begin at 0.
                if range.begin != 0 && (range.begin..range.end).contains(&address) {
                    return Ok(Some(number));
                }
            }
        }
        Ok(None)
    }

    pub(super) fn unit(&self, number: usize) -> Result<&Unit<'data>> {
        let (header, opened) = &self.units[number];
        if let Some(unit) = opened.get() {
            return Ok(unit);
        }
        let unit = self.dwarf.unit(*header)?;
        let unit = match unit.dwo_id {
            Some(id) => self.split_unit(&unit, id)?,
            None => Unit::new(Rc::clone(&self.dwarf), unit)?,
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
                return Unit::new(Rc::new(dwarf), unit);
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

    pub(super) fn referred(&self, die: Die, attribute: DwAt) -> Result<Die> {
        let value = self.unit(die.unit)?.entry(die.offset)?.attr_value(attribute);
        self.resolve(die.unit, value.with_context(|| format!("an entry has no {attribute}"))?)
    }
}

/// The file that `objcopy --add-gnu-debuglink` named, if the program has no debug info itself.
fn linked_file(path: &Path, program: &object::File) -> Result<Option<PathBuf>> {
    let link = program.gnu_debuglink()?.filter(|_| !program.has_debug_symbols());
    let Some((name, checksum)) = link else { return Ok(None) };
    let name = String::from_utf8_lossy(name);
    let linked = path.with_file_name(&*name);
    ensure!(
        linked.exists(),
        "the debug info of {} is missing: put {name} beside it",
        path.display()
    );
    ensure!(
        crc32fast::hash(&map(&linked)?) == checksum,
        "{} is the debug info of another build",
        linked.display()
    );
    Ok(Some(linked))
}
