//! What a type has beside the fields that its reader names.

use std::ops::Range;

use super::Contents;
use crate::types::{Field, Integer, Shape, TypeId, Types};

#[derive(Default)]
pub(super) struct Rest {
    pub(super) fields: Vec<Field>,
    /// The offsets of each enum or union that has a named field inside.
    partly_named: Vec<Range<u64>>,
}

impl Rest {
    pub(super) fn new(types: &Types, id: TypeId, named: &[Integer]) -> Self {
        let mut rest = Self::default();
        rest.add(types, Field::whole(id), named);
        rest
    }

    fn add(&mut self, types: &Types, field: Field, named: &[Integer]) {
        let of = &types[field.type_id];
        let bytes = field.offset..field.offset + of.size;
        match (named.iter().find(|named| bytes.contains(&named.offset)), &of.shape) {
            (None, _) => self.fields.push(field),
            (Some(named), _) if named.size == of.size => {}
            (Some(_), Shape::Struct(fields)) => {
                for inner in fields {
                    let name = match &*field.name {
                        "" => inner.name.clone(),
                        outer => format!("{outer}.{}", inner.name),
                    };
                    let offset = field.offset + inner.offset;
                    self.add(types, Field { name, offset, ..*inner }, named);
                }
            }
            (Some(_), _) => self.partly_named.push(bytes),
        }
    }

    pub(super) fn note_unread(&self, at: u64, contents: &mut Contents) {
        contents.unread.extend(self.partly_named.iter().map(|it| at + it.start..at + it.end));
    }
}
