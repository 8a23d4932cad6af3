//! Metadata by number, and the records of a metadata block other than nodes.

use smallvec::SmallVec;

use super::Reader;
use super::bits::Bits;
use super::fields::{Fields, Record, narrow, unknown};
use super::nodes::Unfinished;
use super::stream::Block;
use crate::ir::{Attachment, Metadata};
use crate::support::Error;
use crate::vocabulary::schema::metadata::NodeKind;
use crate::vocabulary::{Kind, MetadataId, StrId, TypeId, ValueId};

const VALUE: u64 = 2;
const NAME: u64 = 4;
const NAMED_NODES: u64 = 10;
const STRINGS: u64 = 35;
const GLOBAL_ATTACHMENTS: u64 = 36;
const INDEX_OFFSET: u64 = 38;
const INDEX: u64 = 39;
const ARGUMENT_LIST: u64 = 46;

#[derive(Default)]
pub(super) struct MetadataList {
    /// Nothing for what is still in `locals`.
    pub(super) ids: Vec<Option<MetadataId>>,
    /// A function's metadata comes before the instructions that it names. Made at its first use, it
    /// seldom needs a placeholder. In the order of their numbers.
    locals: Vec<(u32, Local)>,
    list_elements: Vec<u32>,
    pub(super) unfinished: Unfinished,
    /// `i64 0`, which is how a size or an offset is left out.
    pub(super) zero: Option<MetadataId>,
}

#[derive(Clone, Copy)]
enum Local {
    Value { number: u32, ty: TypeId },
    List { start: u32, length: u32 },
}

impl MetadataList {
    pub(super) fn len(&self) -> usize {
        self.ids.len()
    }

    #[inline]
    pub(super) fn find(&self, number: u64) -> Option<MetadataId> {
        *self.ids.get(usize::try_from(number).ok()?)?
    }

    #[inline]
    pub(super) fn get(&self, number: u64) -> Result<MetadataId, Error> {
        self.find(number).ok_or_else(|| unknown("metadata", number))
    }

    fn push_local(&mut self, local: Local) -> Result<(), Error> {
        self.locals.push((narrow(self.ids.len() as u64)?, local));
        self.ids.push(None);
        Ok(())
    }

    fn local(&self, number: u64) -> Result<Local, Error> {
        let at = self.locals.binary_search_by_key(&number, |local| local.0.into());
        at.map(|at| self.locals[at].1).map_err(|_| unknown("metadata", number))
    }

    pub(super) fn leave_function(&mut self, module_length: usize) {
        self.ids.truncate(module_length);
        self.locals.clear();
        self.list_elements.clear();
    }
}

impl Reader<'_> {
    pub(super) fn metadata_block(
        &mut self,
        block: Block,
        buffer: &mut Record,
    ) -> Result<(), Error> {
        let mut name = StrId::EMPTY;
        self.records(block, buffer, |reader, code, mut fields| match code {
            STRINGS => reader.metadata_strings(fields),
            VALUE => reader.metadata_value(fields),
            ARGUMENT_LIST => reader.argument_list(fields),
            NAME => {
                name = reader.string(fields.0);
                Ok(())
            }
            NAMED_NODES => reader.named_nodes(name, fields),
            GLOBAL_ATTACHMENTS => {
                let global = reader.constant(fields.next()?)?;
                if !matches!(reader.ir.kind(global), Kind::Variable | Kind::Function | Kind::IFunc)
                {
                    return Err(Error::new("this value cannot have attachments"));
                }
                reader.attach(global, fields)
            }
            // Help LLVM to read nodes lazily.
            INDEX_OFFSET | INDEX => Ok(()),
            _ => reader.node(code, fields),
        })?;
        self.finish_nodes()
    }

    /// The blob holds the lengths, as a bitstream of its own, and then the bytes.
    fn metadata_strings(&mut self, mut fields: Fields) -> Result<(), Error> {
        let malformed = || Error::new("the metadata strings are malformed");
        let (count, offset) = (fields.next()?, fields.narrow()?);
        let (lengths, mut bytes) =
            self.stream.take_blob().split_at_checked(offset).ok_or_else(malformed)?;
        let mut lengths = Bits::new(lengths);
        if count > lengths.end() / 6 {
            return Err(malformed());
        }
        self.metadata.ids.reserve(count as usize);
        for _ in 0..count {
            let string = bytes.split_off(..narrow::<usize>(lengths.vbr6())?);
            let string =
                string.filter(|_| lengths.position() <= lengths.end()).ok_or_else(malformed)?;
            self.ir.make_room(string.len())?;
            self.metadata.ids.push(Some(self.ir.metadata_string(string)));
        }
        Ok(())
    }

    fn metadata_value(&mut self, mut fields: Fields) -> Result<(), Error> {
        let (ty, number): (_, u32) = (self.ty(&mut fields)?, fields.narrow()?);
        if number as usize >= self.values.len() {
            return self.metadata.push_local(Local::Value { number, ty });
        }
        let (value, ty) = self.values.get(number.into())?;
        let id = self.value_as_metadata(value, ty)?;
        if ty == TypeId::I64 && value.is_some_and(|value| self.ir.is_null(value)) {
            self.metadata.zero = Some(id);
        }
        self.metadata.ids.push(Some(id));
        Ok(())
    }

    /// Metadata cannot hold the instructions that stand for a retired constant expression. LLVM
    /// puts `poison` in its place.
    #[inline]
    pub(super) fn value_as_metadata(
        &mut self,
        value: Option<ValueId>,
        ty: TypeId,
    ) -> Result<MetadataId, Error> {
        let value = value.map_or_else(|| self.ir.poison(ty), Ok)?;
        self.ir.make_room(2)?;
        Ok(self.ir.value_metadata(value)?)
    }

    fn argument_list(&mut self, mut fields: Fields) -> Result<(), Error> {
        let elements = &mut self.metadata.list_elements;
        let (start, length) = (narrow(elements.len() as u64)?, narrow(fields.len() as u64)?);
        elements.extend_from_slice(fields.words(&mut self.words)?);
        self.metadata.push_local(Local::List { start, length })
    }

    /// Metadata where an instruction or a debug record uses it, and so where it may be local.
    #[inline]
    pub(super) fn local_metadata(&mut self, number: u64) -> Result<MetadataId, Error> {
        match self.metadata.find(number) {
            Some(id) => Ok(id),
            None => self.make_local(number),
        }
    }

    fn make_local(&mut self, number: u64) -> Result<MetadataId, Error> {
        let id = match self.metadata.local(number)? {
            Local::Value { number, ty } => {
                let value = self.value(number, ty)?;
                self.value_as_metadata(Some(value), ty)?
            }
            Local::List { start, length } => {
                let mut words = SmallVec::<[u32; 32]>::new();
                for at in start as usize..start as usize + length as usize {
                    let element = self.metadata.list_elements[at].into();
                    let is_value = match self.metadata.find(element) {
                        Some(id) => matches!(self.ir.metadata(id), Metadata::Value(_)),
                        None => matches!(self.metadata.local(element)?, Local::Value { .. }),
                    };
                    if !is_value {
                        return Err(Error::new("a list of arguments holds only values"));
                    }
                    words.push(self.local_metadata(element)?.raw());
                }
                self.ir.node(NodeKind::DIArgList, false, &words)?
            }
        };
        self.metadata.ids[number as usize] = Some(id);
        Ok(id)
    }

    fn require_node(&self, number: u64) -> Result<MetadataId, Error> {
        let id = self.metadata.get(number)?;
        match self.ir.metadata(id) {
            Metadata::String(_) | Metadata::Value(_) => Err(Error::new("a node is needed here")),
            _ => Ok(id),
        }
    }

    fn named_nodes(&mut self, name: StrId, fields: Fields) -> Result<(), Error> {
        let nodes = fields.0.iter().map(|&number| self.require_node(number));
        let nodes = nodes.collect::<Result<SmallVec<[_; 32]>, _>>()?;
        self.named_nodes.add(name, &nodes);
        Ok(())
    }

    /// Sets the attachments of an instruction or a global from pairs of a kind and a node.
    pub(super) fn attach(&mut self, owner: ValueId, mut fields: Fields) -> Result<(), Error> {
        let mut attachments = SmallVec::<[Attachment; 16]>::new();
        while let Some(kind) = fields.optional() {
            let kind = self.names.attachment_kinds.get(kind, self.ir)?;
            attachments.push(Attachment { kind, node: self.require_node(fields.next()?)? });
        }
        self.ir.make_room(2 * attachments.len())?;
        self.ir.set_attachments(owner, &attachments);
        Ok(())
    }
}
