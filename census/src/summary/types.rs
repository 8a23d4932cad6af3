//! The rows of the types, and the layouts that the guard and `diff` compare.

use irweigh_subject::{KindLayout, census};

use super::niches::Niches;
use crate::containers::Room;
use crate::plan::{Kind, Owned};
use crate::types::{Enum, Field, Shape, TypeId, Types};
use crate::walk::Walk;

pub(super) fn rows(walk: &Walk) -> Vec<census::Type> {
    let types = &walk.planner.program.types;
    let niches = Niches::new(types);
    let sources = walk.planner.program.sources();
    let describe = |kind: &&Kind| {
        let mut row = row(types, &niches, kind);
        if !row.is_library
            && let Some(declaration) = sources.declaration(types[kind.type_id].path())
        {
            row.location = Some(declaration.location);
            row.repr = declaration.repr;
        }
        row
    };
    let mut rows: Vec<_> = walk.planner.kinds.iter().map(describe).collect();
    rows.sort_by(|a, b| (b.size * b.count, &a.name).cmp(&(a.size * a.count, &b.name)));
    rows
}

fn row(types: &Types, niches: &Niches, kind: &Kind) -> census::Type {
    let of = &types[kind.type_id];
    let mut row = census::Type {
        name: kind.name.clone(),
        size: of.size,
        align: of.align,
        count: kind.count.get(),
        uncounted_bytes: kind.uncounted_bytes.get(),
        owned_bytes: kind.owned.bytes.get(),
        is_library: of.is_library(),
        niche: niches.of(kind.type_id),
        ..census::Type::default()
    };
    if let Some(elements) = &kind.elements {
        row.fields.extend(kind.room.map(|it| room(types, it)));
        row.elements = elements.iter().map(|&id| unnamed_field(types, niches, id)).collect();
        return row;
    }
    match &of.shape {
        Shape::Struct(all) => {
            row.fields = fields(types, niches, all, kind.owned_by_fields.first());
            row.padding = of.size.saturating_sub(types.size_of_all(all));
        }
        Shape::Enum(cases) => add_variants(&mut row, types, niches, cases, kind),
        _ => {}
    }
    row
}

fn room(types: &Types, Room { offset, element, slots }: Room) -> census::Field {
    let element = &types[element];
    census::Field {
        name: "inline".to_owned(),
        type_name: format!("[{}; {slots}]", element.name),
        offset,
        size: element.size * slots,
        align: element.align,
        ..census::Field::default()
    }
}

fn fields(
    types: &Types,
    niches: &Niches,
    all: &[Field],
    owned: Option<&Vec<Owned>>,
) -> Vec<census::Field> {
    let describe = |(index, field): (usize, &Field)| census::Field {
        name: field.name.clone(),
        offset: field.offset,
        owned_bytes: owned.map_or(0, |all| all[index].bytes.get()),
        ..unnamed_field(types, niches, field.type_id)
    };
    all.iter().enumerate().map(describe).collect()
}

fn unnamed_field(types: &Types, niches: &Niches, id: TypeId) -> census::Field {
    census::Field {
        type_name: types[id].name.clone(),
        size: types[id].size,
        align: types[id].align,
        niche: niches.of(id),
        ..census::Field::default()
    }
}

fn add_variants(row: &mut census::Type, types: &Types, niches: &Niches, cases: &Enum, kind: &Kind) {
    for (index, variant) in cases.variants.iter().enumerate() {
        if types.is_possible(variant) {
            row.variants.push(census::Variant {
                name: variant.name.clone(),
                count: kind.variant_counts[index].get(),
                size: types.size_of_variant(cases, variant).min(row.size),
                sets_size: false,
                tag_value: variant.tag_value.and_then(|value| value.try_into().ok()),
                fields: fields(types, niches, &variant.fields, kind.owned_by_fields.get(index)),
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
        for field in &row.fields {
            add(field.name.clone(), field.offset, field.size);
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
