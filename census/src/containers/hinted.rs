//! The vectors and tagged pointers that a config file describes.
//!
//! A description may leave something out, and must not hide it. So the fields that it does not name
//! are walked, and the walk is told where it points, to check the block there.

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::rest::Rest;
use super::{BoxedReader, Buffer, Contents, Element, Ownership, Reader, Role, Source};
use crate::hints::{HeaderHint, Hints, PointerHint, VectorHint};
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

/// A name that begins so is that of a field in the header.
const IN_HEADER: &str = "->";

struct DescribedVector {
    element: Element,
    pointer: Integer,
    length: Number,
    capacity: Number,
    header: Header,
    ownership: Ownership,
    rest: Rest,
}

#[derive(Clone, Copy)]
enum Number {
    InContainer(Integer),
    InHeader(Integer),
}

/// What a buffer has before its elements.
#[derive(Clone, Copy, Default)]
struct Header {
    type_id: Option<TypeId>,
    /// Up to the first element.
    size: u64,
    /// Whether the pointer is to the header, and not past it.
    is_pointed_to: bool,
}

fn vector(id: TypeId, program: &mut Program, hint: &VectorHint) -> Result<BoxedReader> {
    let pointer = address(&program.types, id, &hint.pointer)?;
    let capacity = hint.capacity.as_ref().unwrap_or(&hint.length);
    let is_pointed_to = hint.header.is_none()
        && [&hint.length, capacity].iter().any(|it| it.starts_with(IN_HEADER));
    let header_type = match &hint.header {
        Some(HeaderHint::Type(name)) => Some(element(id, program, Some(name), &hint.pointer)?),
        None if is_pointed_to => Some(element(id, program, None, &hint.pointer)?),
        _ => None,
    };
    let tail = header_type.and_then(|header| empty_tail(&program.types, header.type_id));
    let element = match (tail, hint.element.as_deref()) {
        (Some((_, element)), None) => Element::new(&program.types, element),
        (None, None) if is_pointed_to => bail!("its pointer is to a header, so name the `element`"),
        (_, name) => element(id, program, name, &hint.pointer)?,
    };
    let size = match (&hint.header, tail) {
        (Some(HeaderHint::Bytes(bytes)), _) => *bytes,
        (_, Some((offset, _))) => offset,
        _ => header_type.map_or(0, |header| header.size.next_multiple_of(element.align)),
    };
    let header = Header { type_id: header_type.map(|header| header.type_id), size, is_pointed_to };

    let types = &program.types;
    let mut named = vec![pointer];
    let mut number = |name: &str| match (name.strip_prefix(IN_HEADER), header.type_id) {
        (Some(name), Some(header)) => integer(types, header, name).map(Number::InHeader),
        (Some(_), None) => bail!("`{name}` is in the header, so `header` must name its type"),
        (None, _) => {
            integer(types, id, name).inspect(|&it| named.push(it)).map(Number::InContainer)
        }
    };
    let length = number(&hint.length)?;
    let capacity = number(capacity)?;
    let ownership = ownership(hint.borrowed);
    let rest = Rest::new(types, id, &named);
    Ok(Box::new(DescribedVector { element, pointer, length, capacity, header, ownership, rest }))
}

/// The offset and the element of the array without elements that a header may end in.
fn empty_tail(types: &Types, header: TypeId) -> Option<(u64, TypeId)> {
    let last = types[header].fields().last()?;
    match types[last.type_id].shape {
        Shape::Array { element, length: 0 } => Some((last.offset, element)),
        _ => None,
    }
}

impl Reader for DescribedVector {
    fn heads(&self) -> Vec<Vec<Field>> {
        self.header.type_id.map(|header| vec![Field::whole(header)]).into_iter().collect()
    }

    fn elements(&self) -> Vec<TypeId> {
        vec![self.element.type_id]
    }

    fn ownership(&self) -> Ownership {
        self.ownership
    }

    fn other_fields(&self) -> &[Field] {
        &self.rest.fields
    }

    fn read(&self, at: u64, source: &mut Source, contents: &mut Contents) -> Option<()> {
        let memory = source.memory;
        let header = self.header;
        self.rest.note_unread(at, contents);
        let pointer = memory.integer(at, self.pointer)?;
        contents.described_address = Some(pointer);
        let start = pointer.wrapping_sub(if header.is_pointed_to { 0 } else { header.size });
        // An empty one has a null or a dangling pointer, or a header that is a constant.
        let has_header = header.size > 0 && memory.block_around(start).is_some();
        let number = |number| match number {
            Number::InContainer(field) => memory.integer(at, field),
            Number::InHeader(field) if has_header => memory.integer(start, field),
            Number::InHeader(_) => Some(0),
        };
        let elements = start.wrapping_add(header.size);
        contents.add_array(self.element, elements, number(self.length)?, number(self.capacity)?)?;
        if has_header {
            let array = contents.buffers.pop().unwrap_or_default();
            let size = array.size.checked_add(header.size)?;
            // The end may be padded to the header's alignment.
            let padded = size.checked_next_multiple_of(WORD)?;
            let size = if memory.block(start, padded).is_some() { padded } else { size };
            contents.add_buffer(Buffer { address: start, size, ..array });
            header.type_id.inspect(|&header| contents.add_run(Role::Extra, header, start, 1));
        }
        Some(())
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
