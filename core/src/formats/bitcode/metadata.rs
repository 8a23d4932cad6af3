//! Metadata by number, and the records of a metadata block other than nodes.

use std::hint::select_unpredictable;

use smallvec::SmallVec;

use super::Reader;
use super::bits::Bits;
use super::fields::{Fields, Record, narrow, unknown};
use super::names::ATTACHMENT_KIND;
use super::nodes::Unfinished;
use super::progress::ITEMS_BETWEEN_NOTES;
use super::stream::Block;
use crate::ir::{Metadata, TypedValue};
use crate::storage::Part;
use crate::support::Error;
use crate::vocabulary::schema::metadata::NodeKind;
use crate::vocabulary::{Kind, MetadataId, StrId, TypeId, ValueId};

const STRING: u64 = 1;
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
    /// Records that name nodes which had not been read yet, and all of their kind after them.
    early_uses: Vec<(User, Vec<u64>)>,
    /// `i64 0`, which is how a size or an offset is left out.
    pub(super) zero: Option<MetadataId>,
}

/// What is given nodes by a record of a metadata block.
#[derive(Clone, Copy)]
enum User {
    Name(StrId),
    Global(ValueId),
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

    /// A node's word for a reference that counts from 1 and has 0 for null, unless what it names has
    /// not been read. Whether it is null cannot be predicted, so there is no branch on that.
    #[inline(always)]
    pub(super) fn word(&self, reference: u64) -> Option<u32> {
        let found = MetadataId::raw_or_zero(self.find(reference.saturating_sub(1)));
        let word = select_unpredictable(reference == 0, 0, found);
        (u64::from(word != 0) | u64::from(reference == 0) != 0).then_some(word)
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
        self.stream.keep_blobs();
        self.records(block, buffer, |reader, code, mut fields| match code {
            STRING => {
                reader.ir.make_room(fields.len())?;
                let string = reader.string(fields.0);
                reader.metadata.ids.push(Some(MetadataId::from_string(string)));
                Ok(())
            }
            ATTACHMENT_KIND => reader.names.attachment_kinds.add(fields.next()?, fields.0),
            STRINGS => reader.metadata_strings(fields),
            VALUE => reader.metadata_value(fields),
            ARGUMENT_LIST => reader.argument_list(fields),
            NAME => {
                name = reader.string(fields.0);
                Ok(())
            }
            NAMED_NODES => reader.use_when_ready(User::Name(name), fields),
            GLOBAL_ATTACHMENTS => {
                let global = reader.constant(fields.next()?)?;
                match reader.ir.kind(global) {
                    Kind::Variable | Kind::Function | Kind::IFunc => {
                        reader.use_when_ready(User::Global(global), fields)
                    }
                    // LLVM drops those of any other value.
                    _ => Ok(()),
                }
            }
            // Help LLVM to read nodes lazily.
            INDEX_OFFSET | INDEX => Ok(()),
            _ => reader.node(code, fields),
        })
    }

    /// Settles all that points forward, once the module's or a function's metadata has been read.
    pub(super) fn finish_metadata(&mut self) -> Result<(), Error> {
        self.finish_nodes()?;
        for (user, fields) in std::mem::take(&mut self.metadata.early_uses) {
            self.use_nodes(user, Fields(&fields))?;
        }
        Ok(())
    }

    fn use_when_ready(&mut self, user: User, fields: Fields) -> Result<(), Error> {
        let is_read = |&number: &u64| self.metadata.find(number).is_some();
        let all_read = match user {
            User::Name(_) => fields.0.iter().all(is_read),
            User::Global(_) => fields.0.iter().skip(1).step_by(2).all(is_read),
        };
        if all_read && self.metadata.early_uses.is_empty() {
            return self.use_nodes(user, fields);
        }
        self.metadata.early_uses.push((user, fields.0.to_vec()));
        Ok(())
    }

    fn use_nodes(&mut self, user: User, fields: Fields) -> Result<(), Error> {
        match user {
            User::Name(name) => self.named_nodes(name, fields),
            User::Global(global) => self.attach_to_global(global, fields),
        }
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
        let is_outermost = self.is_outside_functions();
        let all_bytes = bytes.len() as u64;
        for at in 0..count {
            if is_outermost && at.is_multiple_of(ITEMS_BETWEEN_NOTES as u64) {
                self.ir.note_progress(Part::Strings, all_bytes - bytes.len() as u64, all_bytes);
            }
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
        let constant = value.filter(|&value| !TypedValue { value, ty }.is_drafted());
        if ty == TypeId::I64 && constant.is_some_and(|value| self.ir.is_null(value)) {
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
        Ok(self.body.draft.value_metadata(self.ir, value)?)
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
                let value = self.value(number, ty)?.value;
                self.value_as_metadata(Some(value), ty)?
            }
            Local::List { start, length } => {
                let mut words = SmallVec::<[u32; 32]>::new();
                for at in start as usize..start as usize + length as usize {
                    let element = self.metadata.list_elements[at].into();
                    let is_value = match self.metadata.find(element) {
                        Some(id) => self.is_value(id),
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

    #[inline]
    pub(super) fn require_node(&self, number: u64) -> Result<MetadataId, Error> {
        let id = self.metadata.get(number)?;
        if id.as_string().is_some() || self.is_value(id) {
            return Err(Error::new("a node is needed here"));
        }
        Ok(id)
    }

    /// What is only reserved is a local value, once no node waits for those after it.
    #[inline]
    fn is_value(&self, id: MetadataId) -> bool {
        match self.ir.metadata(id) {
            Metadata::Value(_) => true,
            Metadata::Pending => self.metadata.unfinished.is_empty(),
            _ => false,
        }
    }

    fn named_nodes(&mut self, name: StrId, fields: Fields) -> Result<(), Error> {
        let nodes = fields.0.iter().map(|&number| self.require_node(number));
        let nodes = nodes.collect::<Result<SmallVec<[_; 32]>, _>>()?;
        self.named_nodes.add(name, &nodes);
        Ok(())
    }
}
