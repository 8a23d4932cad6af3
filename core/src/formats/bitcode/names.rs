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
use crate::vocabulary::StrId;

#[derive(Default)]
pub(super) struct Tables {
    pub(super) attachment_kinds: Names,
    pub(super) bundle_tags: Names,
    sync_scopes: Names,
}

#[derive(Default)]
pub(super) struct Names {
    bytes: Vec<u8>,
    entries: Vec<(Range<usize>, Option<StrId>)>,
}

impl Names {
    #[inline]
    pub(super) fn get(&mut self, number: u64, ir: &mut Ir) -> Result<StrId, Error> {
        let entry = usize::try_from(number).ok().and_then(|at| self.entries.get_mut(at));
        let (range, id) = entry.ok_or_else(|| unknown("name", number))?;
        Ok(*id.get_or_insert_with(|| ir.intern(&self.bytes[range.clone()])))
    }
}

impl Reader<'_> {
    pub(super) fn name_block(&mut self, block: Block, buffer: &mut Record) -> Result<(), Error> {
        self.records(block, buffer, |reader, _, mut fields| {
            let names = match block.id {
                block::ATTACHMENT_KINDS => &mut reader.names.attachment_kinds,
                block::BUNDLE_TAGS => &mut reader.names.bundle_tags,
                _ => &mut reader.names.sync_scopes,
            };
            if block.id == block::ATTACHMENT_KINDS && fields.next()? != names.entries.len() as u64 {
                return Err(Error::new("the attachment kinds are not numbered in order"));
            }
            if names.entries.is_empty() {
                names.bytes.reserve((block.bits() / 8) as usize);
            }
            let start = names.bytes.len();
            names.bytes.extend(fields.0.iter().map(|&field| field as u8));
            names.entries.push((start..names.bytes.len(), None));
            Ok(())
        })
    }

    pub(super) fn sync_scope(&mut self, number: u64) -> Result<u8, Error> {
        let Names { bytes, entries } = &self.names.sync_scopes;
        let name = match usize::try_from(number).ok().and_then(|at| entries.get(at)) {
            Some((range, _)) => &bytes[range.clone()],
            None if number == 0 => &b"singlethread"[..],
            None if number == 1 => b"",
            None => return Err(unknown("synchronisation scope", number)),
        };
        Ok(self.ir.sync_scope(name)?)
    }
}
