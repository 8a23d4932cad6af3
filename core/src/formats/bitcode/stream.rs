//! The bitstream container: nested blocks of records. It knows nothing of the IR.

use super::abbreviation::{Abbreviation, Scalar};
use super::bits::Bits;
use super::fields::{Record, overrun};
use crate::support::Error;

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

/// In the block that defines abbreviations for other blocks, the record that says for which.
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
    /// Which of the shared abbreviations for its id were in force where it starts.
    inherited: (usize, usize),
}

impl Block {
    pub(super) fn end(&self) -> u64 {
        self.end
    }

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
    /// None unless the current block was entered for its blobs.
    blob: Option<&'a [u8]>,
    scope: Scope,
    outer: Vec<Scope>,
    shared: [Vec<Abbreviation>; BLOCK_IDS],
    /// How many of each list a later block of shared abbreviations has replaced.
    replaced: [usize; BLOCK_IDS],
    own: Vec<Abbreviation>,
    scalars: Vec<Scalar>,
}

impl<'a> Stream<'a> {
    /// Starts after the four bytes of signature.
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        let mut bits = Bits::new(bytes);
        bits.seek(32);
        let block = Block { id: 0, id_width: 2, start: 0, end: bits.end(), inherited: (0, 0) };
        Self {
            bits,
            entry: 0,
            blob: None,
            scope: Scope { block, abbreviations: 0, scalars: 0 },
            outer: Vec::new(),
            shared: Default::default(),
            replaced: [0; BLOCK_IDS],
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

    /// The bit at which the next entry starts.
    pub(super) fn position(&self) -> u64 {
        self.bits.position()
    }

    /// The blob of the last record that had one.
    pub(super) fn take_blob(&mut self) -> &'a [u8] {
        self.blob.as_mut().map(std::mem::take).unwrap_or_default()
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
    pub(super) fn next(&mut self, fields: &mut Record) -> Result<Entry, Error> {
        loop {
            if let Some(code) = self.record_out_of_line(fields)? {
                return Ok(Entry::Record(code));
            }
            if let Some(entry) = self.structure()? {
                return Ok(entry);
            }
        }
    }

    /// The code of the next entry if that is a record. Otherwise it is left for [`Self::structure`].
    #[inline(always)]
    pub(super) fn record(&mut self, fields: &mut Record) -> Result<Option<u64>, Error> {
        // A local copy stays in registers.
        let mut bits = self.bits;
        let Block { id: block, id_width, end, inherited: (first, last), .. } = self.scope.block;
        self.entry = bits.position();
        fields.clear();
        let id = bits.fixed(id_width);
        let code = if let Some(index) = id.checked_sub(FIRST_ABBREVIATION) {
            let abbreviation = match (index as usize).checked_sub(last - first) {
                None => self.shared[block as usize % BLOCK_IDS].get(first + index as usize),
                Some(index) => self.own.get(self.scope.abbreviations + index),
            };
            let abbreviation = abbreviation
                .ok_or_else(|| Error::new("a record uses an undefined abbreviation"))?;
            let code = abbreviation.read(&self.scalars, &mut bits, end, fields, &mut self.blob);
            code.ok_or_else(|| abbreviation.failure())?
        } else if id == UNABBREVIATED {
            let code = bits.vbr6();
            Scalar::Vbr6.read_array(&mut bits, end, fields).ok_or_else(overrun)?;
            code
        } else {
            return Ok(None);
        };
        self.bits.seek(bits.position());
        if bits.position() <= end { Ok(Some(code)) } else { Err(overrun()) }
    }

    #[inline(never)]
    fn record_out_of_line(&mut self, fields: &mut Record) -> Result<Option<u64>, Error> {
        self.record(fields)
    }

    /// The code of the next record. Blocks before it are skipped.
    #[inline]
    pub(super) fn next_record(&mut self, fields: &mut Record) -> Result<Option<u64>, Error> {
        loop {
            if let Some(code) = self.record_out_of_line(fields)? {
                return Ok(Some(code));
            }
            if let Some(Entry::End) = self.structure()? {
                return Ok(None);
            }
        }
    }

    pub(super) fn enter(&mut self, block: Block) {
        self.outer.push(self.scope);
        self.scope = Scope { block, abbreviations: self.own.len(), scalars: self.scalars.len() };
        self.bits.seek(block.start);
    }

    /// Until the block that is entered next ends, blobs are kept for [`Self::take_blob`].
    pub(super) fn keep_blobs(&mut self) {
        self.blob = Some(&[]);
    }

    /// Goes back into an outermost block that has been read to its end, just after `inner`.
    pub(super) fn return_to(&mut self, outermost: Block, inner: Block) {
        self.enter(outermost);
        self.scope.abbreviations = 0;
        self.bits.seek(inner.end);
    }

    /// Reads an entry that is no record. A definition gives nothing.
    #[inline(never)]
    pub(super) fn structure(&mut self) -> Result<Option<Entry>, Error> {
        match self.bits.fixed(self.scope.block.id_width) {
            END_BLOCK => self.leave().map(|()| Some(Entry::End)),
            ENTER_BLOCK => self.block_header().map(|block| Some(Entry::Block(block))),
            _ => {
                let end = self.scope.block.end;
                self.own.push(Abbreviation::define(&mut self.bits, end, &mut self.scalars)?);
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
        let list = id as usize % BLOCK_IDS;
        let inherited = (self.replaced[list], self.shared[list].len());
        Ok(Block { id, id_width: id_width as u32, start, end, inherited })
    }

    fn leave(&mut self) -> Result<(), Error> {
        self.bits.align_to_word();
        let Scope { block, abbreviations, scalars } = self.scope;
        match self.outer.pop() {
            Some(outer) if self.bits.position() == block.end => self.scope = outer,
            _ => return Err(Error::new("a block does not end where it said it would")),
        }
        self.blob = None;
        // Those of an outermost block are kept, since the reader may go back into it.
        if !self.outer.is_empty() {
            self.own.truncate(abbreviations);
            self.scalars.truncate(scalars);
        }
        Ok(())
    }

    /// Reads the block that defines abbreviations for other blocks, in place of any earlier one.
    pub(super) fn block_info(&mut self, block: Block) -> Result<(), Error> {
        let malformed = || Error::new("the block of shared abbreviations is malformed");
        self.replaced = self.shared.each_ref().map(Vec::len);
        let mut fields = Record::default();
        let mut target = None::<u64>;
        self.bits.seek(block.start);
        while self.bits.position() < block.end {
            let bits = &mut self.bits;
            match bits.fixed(block.id_width) {
                END_BLOCK => {
                    bits.seek(block.end);
                    return Ok(());
                }
                ENTER_BLOCK => _ = self.block_header()?,
                DEFINE_ABBREVIATION => {
                    let abbreviation = Abbreviation::define(bits, block.end, &mut self.scalars)?;
                    let target = target.ok_or_else(malformed)?;
                    if target < BLOCK_IDS as u64 {
                        self.shared[target as usize].push(abbreviation);
                    }
                }
                UNABBREVIATED => {
                    let code = bits.vbr6();
                    fields.clear();
                    Scalar::Vbr6.read_array(bits, block.end, &mut fields).ok_or_else(overrun)?;
                    if code == SET_BLOCK {
                        target = fields.first().copied();
                    }
                }
                _ => break,
            }
        }
        Err(malformed())
    }
}
