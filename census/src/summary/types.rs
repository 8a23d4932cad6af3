//! The rows of the types, and the layouts that the guard and `diff` compare.

use irweigh_subject::{KindLayout, census};

use super::niches::Niches;
use super::values;
use crate::containers::Room;
use crate::hash::Map;
use crate::plan::{Body, Kind, Planner};
use crate::program::from_here;
use crate::types::{Enum, Field, Form, Language, Shape, TypeId, Types};
use crate::walk::Walk;

/// Describes types and their fields.
pub(super) struct Rows<'a, 'p, 'data> {
    planner: &'a Planner<'p, 'data>,
    types: &'a Types,
    niches: Niches<'a>,
}

impl<'a, 'p, 'data> Rows<'a, 'p, 'data> {
    pub(super) fn new(walk: &'a Walk<'p, 'data>) -> Self {
        let types = &walk.planner.program.types;
        Self { planner: &walk.planner, types, niches: Niches::new(types) }
    }

    /// `duplicate_blocks` is by the id of the kind.
    pub(super) fn all(
        &self,
        mut duplicate_blocks: Map<u32, Vec<census::FieldBlocks>>,
    ) -> Vec<census::Type> {
        let describe = |kind: &&Kind| {
            let mut row = self.row(kind);
            row.duplicate_blocks = row.duplicate_blocks.or(duplicate_blocks.remove(&kind.id));
            let of = &self.types[kind.type_id];
            row.location =
                of.location.as_ref().map(|it| from_here(it.as_ref()).display().to_string());
            if !row.is_library
                && of.language == Language::Rust
                && let Some(declaration) = self.planner.program.sources().declaration(of.path())
            {
                row.location = Some(declaration.location);
                row.repr = declaration.repr.hints;
                row.is_repr_in_doubt = declaration.repr.is_in_doubt;
            }
            row
        };
        let mut rows: Vec<_> = self.planner.kinds.iter().map(describe).collect();
        rows.sort_by(|a, b| (b.size * b.count, &a.name).cmp(&(a.size * a.count, &b.name)));
        rows
    }

    fn row(&self, kind: &Kind) -> census::Type {
        let of = &self.types[kind.type_id];
        let mut row = census::Type {
            name: kind.name.clone(),
            size: of.size,
            align: of.align,
            count: kind.count.get(),
            uncounted_bytes: kind.uncounted_bytes.get(),
            owned_bytes: kind.owned.heap.get().bytes,
            is_library: of.is_library(),
            language: of.language,
            lends_tail_padding: of.lends_tail_padding,
            niche: self.niches.of(kind.type_id),
            ..census::Type::default()
        };
        if let Some(duplicates) = kind.duplicates.as_ref().filter(|_| row.count > 0) {
            let duplicates = duplicates.borrow();
            row.duplicates = Some(duplicates.count);
            let own_nothing = duplicates.count > 0 && duplicates.blocks.is_empty();
            row.duplicate_blocks = own_nothing.then(Vec::new);
        }
        if let Some(elements) = &kind.elements {
            row.fields.extend(kind.room.map(|room| self.room(room)));
            row.elements = elements.iter().map(|&id| self.unnamed_field(id)).collect();
            let head = |fields: &Vec<Field>| census::Head { fields: self.fields(fields, None) };
            row.heads = kind.heads.iter().map(head).collect();
            return row;
        }
        match &of.shape {
            Shape::Struct(fields) => {
                let body = kind.bodies.first();
                row.fields = self.fields(fields, body);
                row.filled_together = filled_together(body, fields);
                row.padding = of.size.saturating_sub(self.types.size_of_all(fields));
            }
            Shape::Enum(cases) => self.add_variants(&mut row, cases, kind),
            Shape::Union(members) => row.members = self.fields(members, None),
            _ => {}
        }
        row
    }

    fn room(&self, Room { offset, element, slots }: Room) -> census::Field {
        census::Field {
            name: "inline".to_owned(),
            type_name: format!("[{}; {slots}]", self.name(element)),
            offset,
            size: self.types[element].size * slots,
            align: self.types[element].align,
            ..census::Field::default()
        }
    }

    fn fields(&self, all: &[Field], body: Option<&Body>) -> Vec<census::Field> {
        let describe = |(index, field): (usize, &Field)| {
            let mut row = self.unnamed_field(field.type_id);
            row.name.clone_from(&field.name);
            row.offset = field.offset;
            row.is_base = field.form == Form::Base;
            row.bits = if let Form::Bits(bits) = field.form { Some(bits) } else { None };
            if let Some(tally) = body.map(|body| &body.fields[index]) {
                let owned = tally.owned.heap.get();
                row.owned_bytes = owned.bytes;
                row.owned_blocks = owned.blocks;
                row.owned_rounding_bytes = owned.rounding;
                row.empty = tally.empty.get();
                row.commonest = tally.commonest.borrow().count().max(row.empty);
            }
            row
        };
        all.iter().enumerate().map(describe).collect()
    }

    pub(super) fn name(&self, id: TypeId) -> String {
        self.planner.name_of(id)
    }

    pub(super) fn unnamed_field(&self, id: TypeId) -> census::Field {
        census::Field {
            type_name: self.name(id),
            size: self.types[id].size,
            align: self.types[id].align,
            niche: self.niches.of(id),
            ..census::Field::default()
        }
    }

    fn add_variants(&self, row: &mut census::Type, cases: &Enum, kind: &Kind) {
        for (index, variant) in cases.variants.iter().enumerate() {
            if self.types.is_possible(variant) {
                let body = kind.bodies.get(index);
                row.variants.push(census::Variant {
                    name: variant.name.clone(),
                    count: kind.variant_counts[index].get(),
                    size: self.types.size_of_variant(cases, variant).min(row.size),
                    sets_size: false,
                    tag_value: variant.tag_value.and_then(|value| value.try_into().ok()),
                    fields: self.fields(&variant.fields, body),
                    filled_together: filled_together(body, &variant.fields),
                });
            }
        }
        let needed = |variant: &census::Variant| variant.size.next_multiple_of(row.align);
        let most = row.variants.iter().map(needed).max();
        for variant in &mut row.variants {
            variant.sets_size = Some(needed(variant)) == most;
            row.unused_bytes += variant.count * (row.size - variant.size);
        }
        let is_niche = cases.variants.iter().any(|variant| variant.tag_value.is_none());
        row.tag = cases.tag.map(|tag| census::Tag { offset: tag.offset, size: tag.size, is_niche });
    }
}

fn filled_together(body: Option<&Body>, fields: &[Field]) -> Vec<census::FilledTogether> {
    body.map(|body| values::filled_together(body, fields)).unwrap_or_default()
}

/// The program's own types, by name. An enum has the fields of all its variants, which overlap.
pub(super) fn kinds(rows: &[census::Type]) -> Vec<KindLayout> {
    let layout = |row: &census::Type| {
        let mut kind = KindLayout::new(&row.name, row.size as usize, row.align as usize);
        let mut add = |name: String, offset: u64, size: u64| {
            kind.add_field(name, offset as usize, size as usize);
        };
        if let Some(tag) = row.tag.as_ref().filter(|tag| !tag.is_niche) {
            add("tag".to_owned(), tag.offset, tag.size);
        }
        for (index, field) in row.fields.iter().enumerate() {
            // In C++, the next field may begin in a base's padding, or in a bit-field's last byte.
            let next = row.fields.get(index + 1).filter(|_| row.language == Language::Cpp);
            let room = next.map_or(u64::MAX, |next| next.offset.saturating_sub(field.offset));
            add(
                field.name.clone(),
                field.offset,
                field.bits.map_or(field.size, |it| it.bytes()).min(room),
            );
        }
        for variant in &row.variants {
            for field in &variant.fields {
                add(format!("{}.{}", variant.name, field.name), field.offset, field.size);
            }
        }
        kind
    };
    let mut kinds: Vec<_> = rows.iter().filter(|row| !row.is_library).map(layout).collect();
    kinds.sort_by(|a, b| a.name.cmp(&b.name));
    kinds
}
