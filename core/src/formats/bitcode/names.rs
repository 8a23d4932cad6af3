//! Attachment kinds, operand bundle tags and synchronisation scopes.
//!
//! A module lists every name that its LLVM knew. Only those in use are interned, as from text.

use std::ops::Range;

use super::Reader;
use super::codes::block;
use super::fields::{Record, unknown};
use super::stream::Block;
use crate::ir::Ir;
use crate::support::Error;
use crate::support::hash::Map;
use crate::vocabulary::StrId;

/// A name whose number is its position.
const NAME: u64 = 1;
/// A number and a name.
pub(super) const ATTACHMENT_KIND: u64 = 6;

#[derive(Default)]
pub(super) struct Tables {
    pub(super) attachment_kinds: Names,
    pub(super) bundle_tags: Names,
    sync_scopes: Names,
}

#[derive(Default)]
pub(super) struct Names {
    bytes: Vec<u8>,
    /// Those that are numbered 0, 1, 2 and so on, as LLVM writes them.
    in_order: Vec<Name>,
    others: Map<u64, Name>,
}

struct Name {
    bytes: Range<usize>,
    interned: Option<StrId>,
}

impl Names {
    #[inline(always)]
    pub(super) fn get(&mut self, number: u64, ir: &mut Ir) -> Result<StrId, Error> {
        let name = usize::try_from(number).ok().and_then(|at| self.in_order.get(at));
        name.and_then(|name| name.interned).map_or_else(|| self.intern(number, ir), Ok)
    }

    #[inline(never)]
    fn intern(&mut self, number: u64, ir: &mut Ir) -> Result<StrId, Error> {
        let name = usize::try_from(number).ok().and_then(|at| self.in_order.get_mut(at));
        let name = name.or_else(|| self.others.get_mut(&number));
        let Name { bytes, interned } = name.ok_or_else(|| unknown("name", number))?;
        Ok(*interned.get_or_insert_with(|| ir.intern(&self.bytes[bytes.clone()])))
    }

    /// Empty if there is no such name.
    #[inline]
    pub(super) fn bytes_of(&self, number: u64) -> &[u8] {
        let name = usize::try_from(number).ok().and_then(|at| self.in_order.get(at));
        name.or_else(|| self.others.get(&number))
            .map_or(&[], |name| &self.bytes[name.bytes.clone()])
    }

    pub(super) fn add(&mut self, number: u64, text: &[u64]) -> Result<(), Error> {
        let next = self.in_order.len() as u64;
        if number < next || self.others.contains_key(&number) {
            return Err(Error::new(format!("two names have the number {number}")));
        }
        let start = self.bytes.len();
        self.bytes.extend(text.iter().map(|&field| field as u8));
        let name = Name { bytes: start..self.bytes.len(), interned: None };
        if number == next {
            self.in_order.push(name);
        } else {
            self.others.insert(number, name);
        }
        Ok(())
    }
}

impl Reader<'_> {
    pub(super) fn name_block(&mut self, block: Block, buffer: &mut Record) -> Result<(), Error> {
        self.records(block, buffer, |reader, code, mut fields| {
            let names = match (block.id, code) {
                (block::ATTACHMENT_KINDS, ATTACHMENT_KIND) => &mut reader.names.attachment_kinds,
                (block::BUNDLE_TAGS, NAME) => &mut reader.names.bundle_tags,
                (block::SYNC_SCOPES, NAME) => &mut reader.names.sync_scopes,
                _ => return reader.pass_over("name record", code),
            };
            if names.bytes.is_empty() {
                names.bytes.reserve((block.bits() / 8) as usize);
            }
            let number = if code == NAME { names.in_order.len() as u64 } else { fields.next()? };
            names.add(number, fields.0)
        })
    }

    pub(super) fn sync_scope(&mut self, number: u64) -> Result<u8, Error> {
        let Names { bytes, in_order, .. } = &self.names.sync_scopes;
        let name = match usize::try_from(number).ok().and_then(|at| in_order.get(at)) {
            Some(name) => &bytes[name.bytes.clone()],
            None if number == 0 => &b"singlethread"[..],
            None if number == 1 => b"",
            None => return Err(unknown("synchronisation scope", number)),
        };
        Ok(self.ir.sync_scope(name)?)
    }
}
