//! The bitstream container: nested blocks of records. It knows nothing of the IR.

use super::abbreviation::{Abbreviation, Scalar};
use super::bits::Bits;
use super::fields::Record;
use crate::support::Error;

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

/// The block that defines abbreviations for other blocks, and its record that says for which.
const BLOCK_INFO: u64 = 0;
const SET_BLOCK: u64 = 1;

/// Blocks with a higher id are never entered.
const BLOCK_IDS: usize = 32;

pub(super) enum Entry {
    /// A record with this code. Its fields are in the caller's buffer.
    Record(u64),
    /// The start of a block, to be entered or skipped.
    Block(Block),
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Block {
    pub(super) id: u64,
    id_width: u32,
    start: u64,
    end: u64,
}

impl Block {
    pub(super) fn bits(&self) -> u64 {
        self.end - self.start
    }
}

#[derive(Clone, Copy)]
struct Scope {
    block: Block,
    /// Where this block's own abbreviations, and their scalars, start.
    abbreviations: usize,
    scalars: usize,
}

pub(super) struct Stream<'a> {
    bits: Bits<'a>,
    /// Where the entry that was read last starts.
    entry: u64,
    blob: &'a [u8],
    scope: Scope,
    outer: Vec<Scope>,
    inherited: [Vec<Abbreviation>; BLOCK_IDS],
    own: Vec<Abbreviation>,
    scalars: Vec<Scalar>,
}

impl<'a> Stream<'a> {
    /// Starts after the four bytes of signature.
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        let mut bits = Bits::new(bytes);
        bits.seek(32);
        let block = Block { id: BLOCK_INFO, id_width: 2, start: 0, end: bits.end() };
        Self {
            bits,
            entry: 0,
            blob: &[],
            scope: Scope { block, abbreviations: 0, scalars: 0 },
            outer: Vec::new(),
            inherited: Default::default(),
            own: Vec::new(),
            scalars: Vec::new(),
        }
    }

    /// The byte at which the last entry starts.
    pub(super) fn offset(&self) -> usize {
        (self.entry / 8) as usize
    }

    /// The bits left in the current block, which bound every count that it states.
    pub(super) fn bits_left(&self) -> u64 {
        self.scope.block.end.saturating_sub(self.bits.position())
    }

    /// The blob of the last record that had one.
    pub(super) fn take_blob(&mut self) -> &'a [u8] {
        std::mem::take(&mut self.blob)
    }

    /// Steps over the next outermost block. It can still be entered afterwards.
    pub(super) fn next_outermost(&mut self) -> Result<Option<Block>, Error> {
        if self.bits_left() == 0 {
            return Ok(None);
        }
        self.entry = self.bits.position();
        if self.bits.fixed(self.scope.block.id_width) != ENTER_BLOCK {
            return Err(Error::new("expected the start of a block"));
        }
        self.block_header().map(Some)
    }

    /// The next entry of the current block. A block that the caller does not enter is skipped.
    #[inline(always)]
    pub(super) fn next(&mut self, fields: &mut Record) -> Result<Entry, Error> {
        loop {
            // A local copy stays in registers.
            let mut bits = self.bits;
            let Block { id: block, id_width, end, .. } = self.scope.block;
            self.entry = bits.position();
            fields.clear();
            let id = bits.fixed(id_width);
            let code = if id == UNABBREVIATED {
                let code = bits.vbr6();
                Scalar::Vbr6.read_array(&mut bits, end, fields).map(|()| code)
            } else if let Some(index) = id.checked_sub(FIRST_ABBREVIATION) {
                let inherited = &self.inherited[block as usize % BLOCK_IDS];
                let abbreviation = match (index as usize).checked_sub(inherited.len()) {
                    None => inherited.get(index as usize),
                    Some(index) => self.own[self.scope.abbreviations..].get(index),
                };
                abbreviation
                    .ok_or_else(|| Error::new("a record uses an undefined abbreviation"))?
                    .read(&self.scalars, &mut bits, end, fields, &mut self.blob)
            } else {
                self.bits = bits;
                match self.structure(id)? {
                    Some(entry) => return Ok(entry),
                    None => continue,
                }
            };
            self.bits = bits;
            return match code {
                Some(code) if bits.position() <= end => Ok(Entry::Record(code)),
                _ => Err(overrun()),
            };
        }
    }

    /// The code of the next record, in a block that holds only records.
    #[inline(never)]
    pub(super) fn next_record(&mut self, fields: &mut Record) -> Result<Option<u64>, Error> {
        match self.next(fields)? {
            Entry::Record(code) => Ok(Some(code)),
            Entry::End => Ok(None),
            Entry::Block(block) => Err(Error::new(format!("block {} is out of place", block.id))),
        }
    }

    pub(super) fn enter(&mut self, block: Block) {
        self.outer.push(self.scope);
        self.scope = Scope { block, abbreviations: self.own.len(), scalars: self.scalars.len() };
        self.bits.seek(block.start);
    }

    #[inline(never)]
    fn structure(&mut self, id: u64) -> Result<Option<Entry>, Error> {
        match id {
            END_BLOCK => self.leave().map(|()| Some(Entry::End)),
            ENTER_BLOCK => match self.block_header()? {
                block if block.id == BLOCK_INFO => self.block_info(block).map(|()| None),
                block => Ok(Some(Entry::Block(block))),
            },
            _ => {
                self.own.push(Abbreviation::define(&mut self.bits, &mut self.scalars)?);
                Ok(None)
            }
        }
    }

    fn block_header(&mut self) -> Result<Block, Error> {
        let (id, id_width) = (self.bits.vbr(8), self.bits.vbr(4));
        self.bits.align_to_word();
        let length = self.bits.fixed(32) * 32;
        let start = self.bits.position();
        let end = start + length;
        if end > self.scope.block.end {
            return Err(if self.outer.is_empty() {
                let has = self.bits.end() / 8;
                let needs = end / 8;
                Error::new(format!("the bitcode ends after {has} bytes, but needs {needs} or more"))
            } else {
                overrun()
            });
        }
        if !(2..=32).contains(&id_width) {
            return Err(Error::new("a block has a malformed header"));
        }
        self.bits.seek(end);
        Ok(Block { id, id_width: id_width as u32, start, end })
    }

    fn leave(&mut self) -> Result<(), Error> {
        self.bits.align_to_word();
        let Scope { block, abbreviations, scalars } = self.scope;
        match self.outer.pop() {
            Some(outer) if self.bits.position() == block.end => self.scope = outer,
            _ => return Err(Error::new("a block does not end where it said it would")),
        }
        self.own.truncate(abbreviations);
        self.scalars.truncate(scalars);
        if self.outer.is_empty() {
            self.inherited.iter_mut().for_each(Vec::clear);
        }
        Ok(())
    }

    /// What this block defines lasts as long as the outermost block around it.
    fn block_info(&mut self, block: Block) -> Result<(), Error> {
        let malformed = || Error::new("the block of shared abbreviations is malformed");
        if self.outer.len() != 1 {
            return Err(malformed());
        }
        let mut bits = self.bits;
        let mut fields = Record::default();
        let mut target = None::<usize>;
        bits.seek(block.start);
        while bits.position() < block.end {
            match bits.fixed(block.id_width) {
                END_BLOCK => return Ok(()),
                DEFINE_ABBREVIATION => {
                    let abbreviation = Abbreviation::define(&mut bits, &mut self.scalars)?;
                    if let Some(list) = self.inherited.get_mut(target.ok_or_else(malformed)?) {
                        list.push(abbreviation);
                    }
                }
                UNABBREVIATED => {
                    let code = bits.vbr6();
                    fields.clear();
                    Scalar::Vbr6
                        .read_array(&mut bits, block.end, &mut fields)
                        .ok_or_else(overrun)?;
                    if code == SET_BLOCK {
                        target = fields.first().and_then(|&id| usize::try_from(id).ok());
                    }
                }
                _ => break,
            }
        }
        Err(malformed())
    }
}

#[cold]
fn overrun() -> Error {
    Error::new("a record runs past the end of its block")
}
