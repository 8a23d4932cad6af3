//! One compilation unit, with an index of the entries that a census looks for.

use std::sync::Arc;

use anyhow::{Context, Result};
use gimli::{DwAt, DwarfFileType, NativeEndian, Operation, UnitOffset, constants as dw};

use crate::types::Language;

pub(super) type Slice<'data> = gimli::EndianSlice<'data, NativeEndian>;
pub(super) type Dwarf<'data> = gimli::Dwarf<Slice<'data>>;
pub(super) type Entry<'data> = gimli::DebuggingInformationEntry<Slice<'data>>;
pub(super) type Value<'data> = gimli::AttributeValue<Slice<'data>>;

/// A debugging information entry of any unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Die {
    pub(super) unit: usize,
    pub(super) offset: UnitOffset,
}

/// A module, a type, or a function or a static in one.
#[derive(Clone, Copy)]
struct Scope {
    offset: UnitOffset,
    /// An index into the modules and types.
    parent: Option<usize>,
    is_type: bool,
}

pub(super) struct Unit<'data> {
    pub(super) dwarf: Arc<Dwarf<'data>>,
    pub(super) unit: gimli::Unit<Slice<'data>>,
    pub(super) language: Language,
    /// By offset.
    scopes: Vec<Scope>,
    functions: Vec<Scope>,
    statics: Vec<Scope>,
    /// The variables outside all modules, which is where vtables are.
    globals: Vec<UnitOffset>,
}

impl<'data> Unit<'data> {
    pub(super) fn new(dwarf: Arc<Dwarf<'data>>, unit: gimli::Unit<Slice<'data>>) -> Result<Self> {
        let language = match unit.entry(unit.header.root_offset())?.attr_value(dw::DW_AT_language) {
            Some(Value::Language(dw::DW_LANG_Rust)) => Language::Rust,
            _ => Language::Cpp,
        };
        let mut scopes = Vec::new();
        let mut functions = Vec::new();
        let mut statics = Vec::new();
        let mut globals = Vec::new();
        // The scopes around the current entry, each with its depth.
        let mut open: Vec<(isize, usize)> = Vec::new();
        let mut entries = unit.entries_raw(None)?;
        while !entries.is_empty() {
            let offset = entries.next_offset();
            let depth = entries.next_depth();
            let Some(abbreviation) = entries.read_abbreviation()? else { continue };
            entries.skip_attributes(abbreviation.attributes())?;
            while open.pop_if(|scope| scope.0 >= depth).is_some() {}
            let parent = open.last().map(|scope| scope.1);
            let item = Scope { offset, parent, is_type: false };
            let is_in_scope = open.last().is_some_and(|scope| scope.0 == depth - 1);
            match abbreviation.tag() {
                tag @ (dw::DW_TAG_namespace
                | dw::DW_TAG_structure_type
                | dw::DW_TAG_class_type
                | dw::DW_TAG_union_type
                | dw::DW_TAG_enumeration_type) => {
                    open.push((depth, scopes.len()));
                    scopes.push(Scope { is_type: tag != dw::DW_TAG_namespace, ..item });
                }
                dw::DW_TAG_subprogram => functions.push(item),
                dw::DW_TAG_variable if language == Language::Cpp && (depth == 1 || is_in_scope) => {
                    statics.push(item);
                }
                // One in a function is a static if its place needs no frame.
                dw::DW_TAG_variable if language == Language::Cpp => {
                    let has_one_place = abbreviation.attributes().iter().any(|it| {
                        (it.name(), it.form()) == (dw::DW_AT_location, dw::DW_FORM_exprloc)
                    });
                    statics.extend(has_one_place.then_some(Scope { parent: None, ..item }));
                }
                dw::DW_TAG_variable if depth == 1 => globals.push(offset),
                dw::DW_TAG_variable if is_in_scope => statics.push(item),
                _ => {}
            }
        }
        Ok(Self { dwarf, unit, language, scopes, functions, statics, globals })
    }

    pub(super) fn is_split(&self) -> bool {
        self.dwarf.file_type == DwarfFileType::Dwo
    }

    pub(super) fn entry(&self, offset: UnitOffset) -> Result<Entry<'data>> {
        Ok(self.unit.entry(offset)?)
    }

    pub(super) fn children(&self, parent: UnitOffset) -> Result<Vec<Entry<'data>>> {
        let mut tree = self.unit.entries_tree(Some(parent))?;
        let mut nodes = tree.root()?.children();
        let mut children = Vec::new();
        while let Some(node) = nodes.next()? {
            children.push(node.entry().clone());
        }
        Ok(children)
    }

    /// Empty for an entry without a name.
    pub(super) fn name(&self, entry: &Entry<'data>) -> Result<&'data str> {
        let Some(name) = entry.attr_value(dw::DW_AT_name) else { return Ok("") };
        Ok(self.dwarf.attr_string(&self.unit, name)?.to_string()?)
    }

    pub(super) fn own_name(&self) -> Result<&'data str> {
        self.name(&self.entry(self.unit.header.root_offset())?)
    }

    /// As `rustc --version` prints it.
    pub(super) fn compiler(&self) -> Result<String> {
        let unit = self.entry(self.unit.header.root_offset())?;
        let Some(producer) = unit.attr_value(dw::DW_AT_producer) else { return Ok(String::new()) };
        let producer = self.dwarf.attr_string(&self.unit, producer)?.to_string()?;
        let version = producer.split_once("rustc version ").and_then(|it| it.1.strip_suffix(')'));
        Ok(version.map_or(producer.to_owned(), |version| format!("rustc {version}")))
    }

    /// The name with the modules around it.
    pub(super) fn full_name(&self, offset: UnitOffset) -> Result<String> {
        let mut names = vec![self.name(&self.entry(offset)?)?];
        let mut parent = self.parent(offset);
        while let Some(scope) = parent {
            names.push(self.name(&self.entry(scope.offset)?)?);
            parent = scope.parent.map(|index| self.scopes[index]);
        }
        names.reverse();
        Ok(names.join("::"))
    }

    fn parent(&self, offset: UnitOffset) -> Option<Scope> {
        let find = |list: &Vec<Scope>| {
            list.binary_search_by_key(&offset, |item| item.offset).ok().map(|index| list[index])
        };
        let item = [&self.scopes, &self.functions, &self.statics].into_iter().find_map(find)?;
        Some(self.scopes[item.parent?])
    }

    /// The module or the type that an item is declared in.
    pub(super) fn scope_of(&self, item: UnitOffset) -> Option<UnitOffset> {
        self.parent(item).map(|scope| scope.offset)
    }

    /// Its structs, classes, unions and enums.
    pub(super) fn types(&self) -> impl Iterator<Item = UnitOffset> {
        self.scopes.iter().filter(|scope| scope.is_type).map(|scope| scope.offset)
    }

    /// The type in which a method is declared.
    pub(super) fn type_around(&self, function: UnitOffset) -> Option<UnitOffset> {
        self.parent(function).filter(|scope| scope.is_type).map(|scope| scope.offset)
    }

    /// False with line tables, and with limited debug info.
    pub(super) fn has_types(&self) -> bool {
        let has_size = |scope: &Scope| {
            self.entry(scope.offset).is_ok_and(|entry| entry.has_attr(dw::DW_AT_byte_size))
        };
        self.scopes.iter().filter(|scope| scope.is_type).any(has_size)
    }

    /// Thread-locals too.
    pub(super) fn statics(&self) -> impl Iterator<Item = UnitOffset> {
        self.statics.iter().map(|item| item.offset)
    }

    pub(super) fn type_named(&self, full_name: &str) -> Result<Option<UnitOffset>> {
        for &Scope { offset, .. } in self.scopes.iter().filter(|scope| scope.is_type) {
            let name = self.name(&self.entry(offset)?)?;
            if full_name.ends_with(name) && self.full_name(offset)? == full_name {
                return Ok(Some(offset));
            }
        }
        Ok(None)
    }

    /// Each with its address. Those that the linker dropped have the address 0, and are left out.
    pub(super) fn functions_with_code(&self) -> Result<Vec<(UnitOffset, u64)>> {
        let mut functions = Vec::new();
        for &Scope { offset: function, .. } in &self.functions {
            let Some(start) = self.entry(function)?.attr_value(dw::DW_AT_low_pc) else { continue };
            let address = self.dwarf.attr_address(&self.unit, start)?;
            functions.extend(address.filter(|&it| it != 0).map(|address| (function, address)));
        }
        Ok(functions)
    }

    /// The first generic argument of the function at this address.
    pub(super) fn type_argument_of_function(&self, address: u64) -> Result<Option<Value<'data>>> {
        let mut functions = self.functions_with_code()?.into_iter();
        let Some((function, _)) = functions.find(|&(_, start)| start == address) else {
            return Ok(None);
        };
        self.type_argument(function)
    }

    /// That of each instance of a function template.
    pub(super) fn type_arguments_of_instances(&self, template: &str) -> Result<Vec<Value<'data>>> {
        let mut arguments = Vec::new();
        for &Scope { offset: function, .. } in &self.functions {
            if self.name(&self.entry(function)?)?.split('<').next() == Some(template) {
                arguments.extend(self.type_argument(function)?);
            }
        }
        Ok(arguments)
    }

    fn type_argument(&self, function: UnitOffset) -> Result<Option<Value<'data>>> {
        let mut children = self.children(function)?.into_iter();
        let parameter = children.find(|it| it.tag() == dw::DW_TAG_template_type_parameter);
        Ok(parameter.and_then(|parameter| parameter.attr_value(dw::DW_AT_type)))
    }

    /// The variable of each vtable, and its address if it has one.
    pub(super) fn vtables(&self) -> Result<Vec<(UnitOffset, Option<u64>)>> {
        let mut vtables = Vec::new();
        for &offset in &self.globals {
            let variable = self.entry(offset)?;
            if self.name(&variable)?.ends_with("::{vtable}") {
                vtables.push((offset, self.address_of(&variable).ok()));
            }
        }
        Ok(vtables)
    }

    fn address_of(&self, variable: &Entry<'data>) -> Result<u64> {
        let location = variable.attr_value(dw::DW_AT_location).and_then(|it| it.exprloc_value());
        let mut operations = location.context("no location")?.operations(self.unit.encoding());
        let address = match operations.next()? {
            Some(Operation::Address { address }) => Some(address),
            Some(Operation::AddressIndex { index }) => Some(self.dwarf.address(&self.unit, index)?),
            _ => None,
        };
        let is_plain = operations.next()?.is_none();
        address.filter(|_| is_plain).context("no fixed address")
    }
}

pub(super) fn number(entry: &Entry, attribute: DwAt) -> Option<u64> {
    entry.attr_value(attribute)?.udata_value()
}

pub(super) fn length_of_range(range: &Entry) -> u64 {
    let from_bound = number(range, dw::DW_AT_upper_bound).map(|last| last.wrapping_add(1));
    number(range, dw::DW_AT_count).or(from_bound).unwrap_or(0)
}
