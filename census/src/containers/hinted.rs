//! The vectors and tagged pointers that a config file describes.
//!
//! A description may leave something out, and must not hide it. So the fields that it does not name
//! are walked, and the walk is told where it points, to check the block there.

use std::ops::Range;

use anyhow::{Context, Result, anyhow, ensure};

use super::vector::Vector;
use super::{Allocator, BoxedReader, Contents, Element, Ownership, Reader, Source};
use crate::hints::{Hints, PointerHint, VectorHint};
use crate::program::Program;
use crate::types::{Field, Integer, Shape, TypeId, Types, WORD};

pub(super) fn reader_for(
    id: TypeId,
    program: &mut Program,
    hints: &Hints,
) -> Result<Option<BoxedReader>> {
    let path = program.types[id].path();
    let reader = if let Some(hint) = hints.vectors.iter().find(|hint| hint.path == path) {
        vector(id, program, hint)
    } else if let Some(hint) = hints.pointers.iter().find(|hint| hint.path == path) {
        tagged_pointer(id, program, hint)
    } else {
        return Ok(None);
    };
    let name = &program.types[id].name;
    reader.map(Some).with_context(|| format!("the config file's description of `{name}`"))
}

/// What a type has beside the fields that its description names.
#[derive(Default)]
struct Rest {
    fields: Vec<Field>,
    /// The offsets of each enum or union that has a named field inside.
    partly_named: Vec<Range<u64>>,
}

impl Rest {
    fn new(types: &Types, id: TypeId, named: &[Integer]) -> Self {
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

    fn note_unread(&self, at: u64, contents: &mut Contents) {
        contents.unread.extend(self.partly_named.iter().map(|it| at + it.start..at + it.end));
    }
}

struct DescribedVector {
    vector: Vector,
    rest: Rest,
}

fn vector(id: TypeId, program: &mut Program, hint: &VectorHint) -> Result<BoxedReader> {
    let element = element(id, program, hint.element.as_deref(), &hint.pointer)?;
    let types = &program.types;
    let vector = Vector {
        element,
        pointer: address(types, id, &hint.pointer)?,
        length: integer(types, id, &hint.length)?,
        capacity: integer(types, id, hint.capacity.as_ref().unwrap_or(&hint.length))?,
        ownership: ownership(hint.borrowed),
        allocator: Allocator::default(),
    };
    let rest = Rest::new(types, id, &[vector.pointer, vector.length, vector.capacity]);
    Ok(Box::new(DescribedVector { vector, rest }))
}

impl Reader for DescribedVector {
    fn elements(&self) -> Vec<TypeId> {
        self.vector.elements()
    }

    fn ownership(&self) -> Ownership {
        self.vector.ownership
    }

    fn other_fields(&self) -> &[Field] {
        &self.rest.fields
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        self.rest.note_unread(at, contents);
        contents.described_address = source.memory.integer(at, self.vector.pointer);
        self.vector.read(at, source, contents)
    }
}

struct TaggedPointer {
    bits: Integer,
    tag_mask: u64,
    /// By tag. With any other tag the bits are no address, unless `untagged` says what they are.
    targets: Vec<(u64, Element)>,
    untagged: Option<Element>,
    ownership: Ownership,
    rest: Rest,
}

fn tagged_pointer(id: TypeId, program: &mut Program, hint: &PointerHint) -> Result<BoxedReader> {
    let tag_mask = hint.tag_mask;
    let mut targets = Vec::new();
    for (tag, name) in &hint.targets {
        let tag: u64 = tag.parse().map_err(|_| anyhow!("the tag `{tag}` is no number"))?;
        let bits = tag.unbounded_shl(tag_mask.trailing_zeros());
        let fits = bits & !tag_mask == 0 && bits.count_ones() == tag.count_ones();
        ensure!(fits, "the tag {tag} does not fit into `tag_mask`");
        targets.push((bits, element(id, program, Some(name), &hint.pointer)?));
    }
    let untagged = targets.is_empty().then(|| element(id, program, None, &hint.pointer));
    let untagged = untagged.transpose()?;
    let bits = address(&program.types, id, &hint.pointer)?;
    Ok(Box::new(TaggedPointer {
        bits,
        tag_mask,
        targets,
        untagged,
        ownership: ownership(hint.borrowed),
        rest: Rest::new(&program.types, id, &[bits]),
    }))
}

impl Reader for TaggedPointer {
    fn elements(&self) -> Vec<TypeId> {
        self.untagged.iter().map(|target| target.type_id).collect()
    }

    fn ownership(&self) -> Ownership {
        self.ownership
    }

    fn other_fields(&self) -> &[Field] {
        &self.rest.fields
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        self.rest.note_unread(at, contents);
        let bits = source.memory.integer(at, self.bits)?;
        let address = bits & !self.tag_mask;
        let tagged = self.targets.iter().find(|target| target.0 == bits & self.tag_mask);
        let tagged = tagged.map(|target| target.1);
        if let Some(target) = tagged.or(self.untagged).filter(|_| address != 0) {
            contents.add_array(target, address, 1, 1)?;
            contents.lengths = None;
            contents.concrete = tagged.map(|target| target.type_id);
            contents.described_address = Some(address);
        } else {
            let start = at + self.bits.offset;
            contents.unread.push(start..start + WORD);
        }
        Some(())
    }
}

/// A description says nothing of where the memory comes from, so it may be an arena's.
fn ownership(is_borrowed: bool) -> Ownership {
    if is_borrowed { Ownership::Borrowed } else { Ownership::Placed }
}

fn integer(types: &Types, id: TypeId, path: &str) -> Result<Integer> {
    if types.follow(id, path).is_none() {
        let names: Vec<&str> = types[id].all_fields().map(|field| &*field.name).collect();
        return Err(anyhow!("it has no field `{path}`; it has: {}", names.join(", ")));
    }
    types.integer(id, path).with_context(|| format!("`{path}` is no number and no thin pointer"))
}

fn address(types: &Types, id: TypeId, path: &str) -> Result<Integer> {
    let field = integer(types, id, path)?;
    ensure!(field.size == WORD, "`{path}` is too small for an address");
    Ok(field)
}

/// The generic parameter or type of this name. Without a name, what the field points to.
fn element(id: TypeId, program: &mut Program, name: Option<&str>, field: &str) -> Result<Element> {
    let types = &program.types;
    address(types, id, field)?;
    let found = match name {
        None => types
            .follow(id, field)
            .and_then(|field| types.pointee(field.type_id))
            .with_context(|| format!("`{field}` is no pointer, so name the type behind it"))?,
        Some(name) => match types[id].parameter(name) {
            Some(argument) => argument,
            None => program.type_named(name)?.with_context(|| {
                format!("`{name}` is neither a parameter of it, nor a type's full path")
            })?,
        },
    };
    Ok(Element::new(&program.types, found))
}
