//! The rows of the types, and the layouts that the guard and `diff` compare.

use irweigh_subject::{KindLayout, census};

use crate::containers::Room;
use crate::plan::Kind;
use crate::types::{Enum, Field, Shape, Types};
use crate::walk::Walk;

pub(super) fn rows(walk: &Walk) -> Vec<census::Type> {
    let types = &walk.planner.program.types;
    let mut rows: Vec<_> = walk.planner.kinds.iter().map(|kind| row(types, kind)).collect();
    rows.sort_by(|a, b| (b.size * b.count, &a.name).cmp(&(a.size * a.count, &b.name)));
    rows
}

fn row(types: &Types, kind: &Kind) -> census::Type {
    let of = &types[kind.type_id];
    let mut row = census::Type {
        name: kind.name.clone(),
        size: of.size,
        align: of.align,
        count: kind.count.get(),
        owned_bytes: kind.owned_bytes.get(),
        is_library: of.is_library(),
        ..census::Type::default()
    };
    match &of.shape {
        _ if kind.is_container => row.fields.extend(kind.room.map(|it| room(types, it))),
        Shape::Struct(all) => {
            row.fields = fields(types, all);
            row.padding = of.size.saturating_sub(types.size_of_all(all));
        }
        Shape::Enum(cases) => add_variants(&mut row, types, cases, kind),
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
    }
}

fn fields(types: &Types, all: &[Field]) -> Vec<census::Field> {
    let describe = |field: &Field| {
        let of = &types[field.type_id];
        let name = field.name.clone();
        let type_name = of.name.clone();
        census::Field { name, type_name, offset: field.offset, size: of.size, align: of.align }
    };
    all.iter().map(describe).collect()
}

fn add_variants(row: &mut census::Type, types: &Types, cases: &Enum, kind: &Kind) {
    for (variant, count) in cases.variants.iter().zip(&kind.variant_counts) {
        if types.is_possible(variant) {
            row.variants.push(census::Variant {
                name: variant.name.clone(),
                count: count.get(),
                size: types.size_of_variant(cases, variant).min(row.size),
                sets_size: false,
                tag_value: variant.tag_value.and_then(|value| value.try_into().ok()),
                fields: fields(types, &variant.fields),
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
