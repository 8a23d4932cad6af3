//! Where a class has its virtual bases. The debug info leaves that to the vtable.
//!
//! By the Itanium ABI they follow all other members, and only the complete object has them. So such
//! a class is smaller as the base of another, and gets a second description for that.

use crate::cpp_names;
use crate::types::{Field, Form, Shape, Type, TypeId, Types, WORD};

/// Takes the virtual bases out of these fields and their bases, and returns each once.
pub(super) fn take(types: &Types, fields: &mut Vec<Field>) -> Vec<TypeId> {
    let mut all = Vec::<TypeId>::new();
    for field in fields.iter_mut().filter(|it| matches!(it.form, Form::Base | Form::VirtualBase)) {
        let base = &types[field.type_id];
        field.type_id = base.without_virtual_bases.unwrap_or(field.type_id);
        let direct = (field.form == Form::VirtualBase).then_some(field.type_id);
        for found in direct.into_iter().chain(base.virtual_bases.iter().copied()) {
            if !all.iter().any(|&known| types[known].name == types[found].name) {
                all.push(found);
            }
        }
    }
    fields.retain(|field| field.form != Form::VirtualBase);
    all
}

/// Appends them to the class's other fields, if that gives the size which the class has.
pub(super) fn place(types: &mut Types, class: TypeId, fields: &mut Vec<Field>, bases: &[TypeId]) {
    if bases.is_empty() {
        return;
    }
    let as_base = Type {
        size: size_of(types, fields),
        align: align_of(types, fields),
        shape: Shape::Struct(fields.clone()),
        lends_tail_padding: true,
        ..types[class].clone()
    };
    types[class].without_virtual_bases = Some(types.add(as_base));
    types[class].virtual_bases = bases.to_vec();

    // A base that has nothing but a vtable may share the place of that with another class.
    for least_size in [2, WORD + 1] {
        let mut all = fields.clone();
        for &base in bases.iter().filter(|&&base| types[base].size >= least_size) {
            all.push(Field {
                name: cpp_names::own_name(&types[base].name),
                offset: end_of_data(types, &all).next_multiple_of(types[base].align.max(1)),
                type_id: base,
                form: Form::Base,
            });
        }
        if size_of(types, &all) == types[class].size {
            *fields = all;
            return;
        }
    }
}

/// Each class here has a vtable, though a base that shares it may be left out.
fn end_of_data(types: &Types, fields: &[Field]) -> u64 {
    let bytes = |field: &Field| match (field.form, &types[field.type_id]) {
        (Form::Bits(bits), _) => bits.bytes(),
        (Form::Base, base) if base.lends_tail_padding => end_of_data(types, base.fields()),
        (_, member) => member.size,
    };
    fields.iter().map(|field| field.offset + bytes(field)).max().unwrap_or(WORD)
}

fn align_of(types: &Types, fields: &[Field]) -> u64 {
    fields.iter().map(|field| types[field.type_id].align).fold(WORD, u64::max)
}

fn size_of(types: &Types, fields: &[Field]) -> u64 {
    end_of_data(types, fields).next_multiple_of(align_of(types, fields))
}
