//! The fields of LLVM's classes. Most are private, so they are read from the debug info that the
//! compiler writes for `probe/fields.cpp`.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use gimli::{AttributeValue, DwAt, EndianSlice, RunTimeEndian, constants as dw};
use irweigh_subject::{FieldLayout, KindLayout, Measurement};
use object::{Object, ObjectSection};
use serde::{Deserialize, Serialize};

type Slice<'a> = EndianSlice<'a, RunTimeEndian>;
type Entry<'a> = gimli::DebuggingInformationEntry<Slice<'a>>;

/// The probe's template, of which there is one instance for each class.
const MARKER: &str = "describe<";
const VTABLE: &str = "vtable";

/// The fields and the base classes of each class, by its name.
#[derive(Debug, Default, Deserialize, Serialize)]
pub(crate) struct Fields(BTreeMap<String, Class>);

#[derive(Debug, Deserialize, Serialize)]
struct Class {
    fields: Vec<FieldLayout>,
    bases: Vec<String>,
}

impl Fields {
    pub(super) fn from_debug_info(library: &[u8]) -> Result<Self> {
        let file = object::File::parse(library)?;
        let dwarf = gimli::Dwarf::load(|id| {
            let data = file.section_by_name(id.name()).map(|section| section.data()).transpose();
            data.map(|data| Slice::new(data.unwrap_or_default(), RunTimeEndian::default()))
        })?;
        let mut classes = BTreeMap::new();
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()? {
            let unit = dwarf.unit(header)?;
            let unit = Unit(unit.unit_ref(&dwarf));
            let mut entries = unit.0.entries();
            while let Some(entry) = entries.next_dfs()? {
                if entry.tag() == dw::DW_TAG_subprogram && unit.name(entry)?.starts_with(MARKER) {
                    classes.extend(unit.described_class(entry)?);
                }
            }
        }
        anyhow::ensure!(!classes.is_empty(), "the debug info describes no class");
        Ok(Self(classes))
    }

    /// Gives the kinds their fields, and moves their padding and vtable pointers in the ledger.
    pub(crate) fn add_to(&self, measurement: &mut Measurement) {
        for kind in &mut measurement.kinds {
            let Some(Class { fields, bases }) = self.0.get(&kind.name) else { continue };
            kind.bases.clone_from(bases);
            kind.fields.clone_from(fields);
            let Some(row) = measurement.ledger.iter_mut().find(|row| row.name == kind.name) else {
                continue;
            };
            let vtable = fields.iter().find(|field| field.name == VTABLE);
            let split = &mut row.split;
            split.padding = kind.padding() * row.count;
            split.vtable = vtable.map_or(0, |field| field.size) * row.count;
            split.fields = split.fields.saturating_sub(split.padding + split.vtable);
        }
    }
}

/// A member, and the bytes that it touches.
struct Member {
    class: String,
    name: String,
    start: u64,
    end: u64,
}

/// Members that share a byte, as bit-fields do, become one field under the first one's name.
fn merge(mut members: Vec<Member>) -> Vec<FieldLayout> {
    members.sort_by_key(|member| member.start);
    members.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
        overlaps
    });
    let mut kind = KindLayout::default();
    for Member { class, name, start, end } in members {
        let is_taken = kind.fields.iter().any(|field| field.name == name);
        let name = if is_taken { format!("{class}::{name}") } else { name };
        kind.add_field(name, start as usize, (end - start) as usize);
    }
    kind.fields
}

struct Unit<'a, 'data>(gimli::UnitRef<'a, Slice<'data>>);

impl<'data> Unit<'_, 'data> {
    fn described_class(&self, marker: &Entry<'data>) -> Result<Option<(String, Class)>> {
        let children = self.children(marker)?;
        let is_parameter = |child: &&Entry| child.tag() == dw::DW_TAG_template_type_parameter;
        let Some(parameter) = children.iter().find(is_parameter) else { return Ok(None) };
        let class = self.type_of(parameter)?;
        let mut members = Vec::new();
        self.collect(&class, 0, &mut members)?;
        let described = Class { fields: merge(members), bases: self.bases(&class)? };
        Ok(Some((self.name(&class)?, described)))
    }

    /// Every class that this one derives from, but for instances of templates.
    fn bases(&self, class: &Entry<'data>) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for child in self.children(class)? {
            if child.tag() == dw::DW_TAG_inheritance {
                let base = self.type_of(&child)?;
                names.push(self.name(&base)?);
                names.extend(self.bases(&base)?);
            }
        }
        names.retain(|name| !name.contains('<'));
        Ok(names)
    }

    /// The members of a class that lies at `base`, those of its base classes too.
    fn collect(&self, class: &Entry<'data>, base: u64, members: &mut Vec<Member>) -> Result<()> {
        let name = self.name(class)?;
        anyhow::ensure!(!class.has_attr(dw::DW_AT_declaration), "`{name}` is only declared");
        for child in self.children(class)? {
            let offset = number(&child, dw::DW_AT_data_member_location);
            let bits =
                number(&child, dw::DW_AT_data_bit_offset).zip(number(&child, dw::DW_AT_bit_size));
            let (start, end) = match (child.tag(), offset, bits) {
                (dw::DW_TAG_inheritance, Some(offset), _) => {
                    self.collect(&self.type_of(&child)?, base + offset, members)?;
                    continue;
                }
                (dw::DW_TAG_member, _, Some((first, width))) => {
                    (first / 8, (first + width).div_ceil(8))
                }
                (dw::DW_TAG_member, Some(offset), _) => {
                    (offset, offset + self.size(&self.type_of(&child)?)?)
                }
                _ => continue,
            };
            let member = match self.name(&child)? {
                member if member.starts_with("_vptr") => VTABLE.to_owned(),
                member if member.is_empty() => "anonymous".to_owned(),
                member => member,
            };
            let class = name.split('<').next().unwrap_or_default().to_owned();
            members.push(Member { class, name: member, start: base + start, end: base + end });
        }
        Ok(())
    }

    fn size(&self, of: &Entry<'data>) -> Result<u64> {
        if let Some(size) = number(of, dw::DW_AT_byte_size) {
            return Ok(size);
        }
        match of.tag() {
            dw::DW_TAG_pointer_type | dw::DW_TAG_reference_type => {
                Ok(self.0.encoding().address_size.into())
            }
            dw::DW_TAG_array_type => {
                let length = |range: &Entry| {
                    let from_bound = number(range, dw::DW_AT_upper_bound).map(|last| last + 1);
                    number(range, dw::DW_AT_count).or(from_bound).unwrap_or(0)
                };
                let elements: u64 = self.children(of)?.iter().map(length).product();
                Ok(elements * self.size(&self.type_of(of)?)?)
            }
            _ => anyhow::bail!("the size of `{}` is not given", self.name(of)?),
        }
    }

    /// An entry's type, past any alias or `const`.
    fn type_of(&self, entry: &Entry<'data>) -> Result<Entry<'data>> {
        let Some(AttributeValue::UnitRef(offset)) = entry.attr_value(dw::DW_AT_type) else {
            anyhow::bail!("`{}` has no type", self.name(entry)?);
        };
        let found = self.0.entry(offset)?;
        match found.tag() {
            dw::DW_TAG_typedef | dw::DW_TAG_const_type | dw::DW_TAG_volatile_type => {
                self.type_of(&found)
            }
            _ => Ok(found),
        }
    }

    fn children(&self, parent: &Entry<'data>) -> Result<Vec<Entry<'data>>> {
        let mut tree = self.0.entries_tree(Some(parent.offset()))?;
        let mut nodes = tree.root()?.children();
        let mut children = Vec::new();
        while let Some(node) = nodes.next()? {
            children.push(node.entry().clone());
        }
        Ok(children)
    }

    /// Empty for an entry without a name.
    fn name(&self, entry: &Entry<'data>) -> Result<String> {
        let Some(name) = entry.attr_value(dw::DW_AT_name) else { return Ok(String::new()) };
        Ok(self.0.attr_string(name).context("a name is damaged")?.to_string_lossy().into_owned())
    }
}

fn number(entry: &Entry, attribute: DwAt) -> Option<u64> {
    entry.attr(attribute)?.udata_value()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bit_fields_merge_and_a_repeated_name_gets_its_class() {
        let member = |class: &str, name: &str, start, end| Member {
            class: class.into(),
            name: name.into(),
            start,
            end,
        };
        let fields = merge(vec![
            member("Base", "Count", 0, 4),
            member("Base", "Flag", 3, 4),
            member("Derived", "Count", 8, 12),
        ]);
        let found: Vec<_> =
            fields.iter().map(|field| (&*field.name, field.offset, field.size)).collect();
        assert_eq!(found, [("Count", 0, 4), ("Derived::Count", 8, 4)]);
    }
}
