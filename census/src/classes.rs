//! The layouts of C++ classes, private members too, from their debug info.

use std::path::Path;

use anyhow::{Result, ensure};
use irweigh_subject::KindLayout;

use crate::program::{Program, Storage};
use crate::types::{Form, Shape, Type, TypeId, Types};

/// A member, and the bytes of the whole object that it touches.
struct Member<'a> {
    class: &'a str,
    name: &'a str,
    start: u64,
    end: u64,
}

/// Each class for which a program or a library has an instance of this function template, by its
/// name without namespaces. Its fields include those that it inherits.
pub fn class_layouts(file: &Path, template: &str) -> Result<Vec<KindLayout>> {
    let storage = Storage::default();
    let mut program = Program::open(file, &storage)?;
    let classes = program.type_arguments_of_instances(template)?;
    ensure!(!classes.is_empty(), "the debug info describes no class");
    classes.into_iter().map(|class| layout(&program.types, class)).collect()
}

fn layout(types: &Types, id: TypeId) -> Result<KindLayout> {
    let class = &types[id];
    let mut kind = KindLayout::new(own_name(class), class.size as usize, 0);
    let mut members = Vec::new();
    collect(types, id, 0, &mut members, &mut kind.bases)?;
    add_member_types(types, id, &mut kind.member_types);
    kind.member_types.sort();

    // Members that share a byte, as bit-fields do, become one field under the first one's name.
    members.sort_by_key(|member| member.start);
    members.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
        overlaps
    });
    for Member { class, name, start, end } in members {
        let is_taken = kind.fields.iter().any(|field| field.name == name);
        let name = if is_taken { format!("{class}::{name}") } else { name.to_owned() };
        kind.add_field(name, start as usize, (end - start) as usize);
    }
    Ok(kind)
}

/// The members of a class that lies at `offset`, and the classes that it derives from. Instances of
/// templates are not named among those.
fn collect<'a>(
    types: &'a Types,
    id: TypeId,
    offset: u64,
    members: &mut Vec<Member<'a>>,
    bases: &mut Vec<String>,
) -> Result<()> {
    let class = &types[id];
    ensure!(!matches!(class.shape, Shape::Scalar), "`{}` is only declared", class.name);
    for field in class.fields() {
        let start = offset + field.offset;
        let of_field = &types[field.type_id];
        let size = match field.form {
            Form::Member => of_field.size,
            Form::Bits(bits) => bits.bytes(),
            Form::Base | Form::VirtualBase => {
                bases
                    .extend((!of_field.name.ends_with('>')).then(|| own_name(of_field).to_owned()));
                collect(types, field.type_id, start, members, bases)?;
                continue;
            }
        };
        let name = &field.name;
        members.push(Member { class: own_name(class), name, start, end: start + size });
    }
    Ok(())
}

/// Those of the class's members and of theirs. The members of a union overlap, so none counts.
fn add_member_types(types: &Types, id: TypeId, names: &mut Vec<String>) {
    let Shape::Struct(fields) = &types[id].shape else { return };
    for field in fields {
        let (element, count) = match types[field.type_id].shape {
            Shape::Array { element, length } => (element, length),
            _ => (field.type_id, 1),
        };
        for _ in (0..count).filter(|_| !types[element].fields().is_empty()) {
            names
                .extend((field.form == Form::Member).then(|| own_name(&types[element]).to_owned()));
            add_member_types(types, element, names);
        }
    }
}

fn own_name(class: &Type) -> &str {
    class.path().rsplit("::").next().unwrap_or_default()
}
