//! What follows for a C++ type from its members, once those have been read.

use super::virtual_bases;
use crate::hash::Set;
use crate::types::{Enum, Field, Form, Language, Shape, Type, TypeId, Types, Variant, WORD};

const WIDEST_ALIGN: u64 = 16;

/// For the types that were just read.
pub(in crate::program) fn complete(types: &mut Types, new: impl Iterator<Item = TypeId>) {
    let new: Vec<TypeId> = new.filter(|&id| types[id].language == Language::Cpp).collect();
    let mut unfinished = Set::from_iter(new.iter().copied());
    new.into_iter().for_each(|id| finish(types, id, &mut unfinished));
}

fn finish(types: &mut Types, id: TypeId, unfinished: &mut Set<TypeId>) {
    if !unfinished.remove(&id) {
        return;
    }
    let align = match types[id].shape.clone() {
        Shape::Array { element, length } => {
            finish(types, element, unfinished);
            types[id].size = types[element].size.saturating_mul(length);
            types[id].lends_tail_padding = types[element].lends_tail_padding;
            types[element].align
        }
        Shape::Struct(fields) | Shape::Union(fields) => {
            fields.iter().for_each(|field| finish(types, field.type_id, unfinished));
            finish_class(types, id, fields)
        }
        _ => align_for(types[id].size).min(WIDEST_ALIGN),
    };
    if types[id].align == 0 {
        types[id].align = align;
    }
    if let Some(cases) = as_enum(types, id) {
        types[id].shape = Shape::Enum(cases);
    }
}

/// Returns its alignment.
fn finish_class(types: &mut Types, id: TypeId, mut fields: Vec<Field>) -> u64 {
    let size = types[id].size;
    let virtual_bases = virtual_bases::take(types, &mut fields);
    let is_empty =
        |of: &Type| of.size == 1 && matches!(&of.shape, Shape::Struct(it) if it.is_empty());
    // An empty base takes no room, and nor does an empty member with `no_unique_address`.
    let is_struct = matches!(types[id].shape, Shape::Struct(_));
    let offsets: Vec<u64> = fields.iter().map(|field| field.offset).collect();
    let is_overlapped =
        |offset| is_struct && offsets.iter().filter(|&&it| it == offset).count() > 1;
    fields.retain(|field| {
        !(is_empty(&types[field.type_id])
            && (field.form == Form::Base || is_overlapped(field.offset)))
    });

    // A member whose class is defined nowhere takes up the room until the next.
    let ends: Vec<u64> = fields.iter().skip(1).map(|next| next.offset).chain([size]).collect();
    for (field, end) in fields.iter_mut().zip(ends) {
        if let Type { name, size: 0, shape: Shape::Scalar, .. } = types[field.type_id].clone() {
            field.type_id = opaque(types, &name, end.saturating_sub(field.offset));
        }
    }

    virtual_bases::place(types, id, &mut fields, &virtual_bases);

    // A packed class is known by its members' offsets and its size.
    let mut align = fields.iter().map(|field| types[field.type_id].align).fold(1, u64::max);
    for field in fields.iter().filter(|field| !matches!(field.form, Form::Bits(_))) {
        if !field.offset.is_multiple_of(types[field.type_id].align.max(1)) {
            align = align.min(align_for(field.offset));
        }
    }
    let has_class = fields.iter().any(|field| types[field.type_id].lends_tail_padding);
    let class = &mut types[id];
    class.lends_tail_padding |= has_class;
    if let Shape::Struct(all) | Shape::Union(all) = &mut class.shape {
        *all = fields;
    }
    align.min(align_for(size))
}

/// The greatest that divides a size or an offset.
fn align_for(bytes: u64) -> u64 {
    if bytes == 0 { 1 } else { 1 << bytes.trailing_zeros() }
}

/// A class of which only the name and the size are known.
pub(super) fn opaque(types: &mut Types, name: &str, size: u64) -> TypeId {
    let align = align_for(size).min(WORD);
    let contents = types.add(Type::of_cpp("(not described)", size, align));
    let shape =
        Shape::Struct(vec![Field { name: "contents".to_owned(), ..Field::whole(contents) }]);
    types.add(Type { shape, ..Type::of_cpp(name, size, align) })
}

/// libstdc++'s `optional` and `variant` are a union with a tag after it.
fn as_enum(types: &Types, id: TypeId) -> Option<Enum> {
    let case = |index: usize, held: Option<TypeId>| Variant {
        name: index.to_string(),
        tag_value: Some(index as u128),
        fields: held
            .map(|held| Field { name: "value".to_owned(), ..Field::whole(held) })
            .into_iter()
            .collect(),
    };
    match types[id].path() {
        "std::optional" => {
            let value = types.find(id, "_M_value")?.type_id;
            let variants = vec![case(0, None), case(1, Some(value))];
            Some(Enum { tag: Some(types.integer(id, "_M_engaged")?), variants })
        }
        "std::variant" => {
            let mut variants = Vec::new();
            let mut rest = types.find(id, "_M_u")?.type_id;
            while let [first, others] = types[rest].fields() {
                variants.push(case(variants.len(), Some(types[first.type_id].parameter("_Type")?)));
                rest = others.type_id;
            }
            Some(Enum { tag: Some(types.integer(id, "_M_index")?), variants })
        }
        _ => None,
    }
}
