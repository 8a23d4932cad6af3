//! Long parts that the IR holds once and the text spells out at every use.
//!
//! A constant that holds another twice, forty levels deep, is a few hundred bytes of bitcode and
//! terabytes of text. So a printer can remember the length of each long part, and write a short
//! reference when the part comes again. That measures the text, or hashes it, in time that is
//! linear in the IR.

use super::Printer;
use super::out::Out;
use crate::support::hash::Map;
use crate::support::limits;
use crate::vocabulary::{AttributeSetId, MetadataId, StrId, TypeId, ValueId};

/// A part of at most this many bytes is always spelled out.
const SHORT_BYTES: usize = 256;

/// The bytes of repeats that a digest spells out in any module.
const DIGEST_FREE_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Constant(ValueId),
    InlineNode(MetadataId),
    Attributes(AttributeSetId),
    Type(TypeId),
    String(StrId),
}

/// What the text is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Only its length is wanted, so no long part is spelled out twice.
    Length,
    /// It is the printed text, until the repeats far outweigh the rest.
    Digest,
}

#[derive(Clone, Copy)]
struct LongPart {
    /// In the order of their ends, which depends on no id.
    number: usize,
    bytes: u64,
}

pub(super) struct Repeats {
    purpose: Purpose,
    long_parts: Map<Part, LongPart>,
    /// The bytes of the full text that repeat a long part.
    repeated: u128,
    /// Those of them that were left out.
    left_out: u128,
}

impl Repeats {
    pub(super) fn new(purpose: Purpose) -> Self {
        Self { purpose, long_parts: Map::default(), repeated: 0, left_out: 0 }
    }

    /// A new module numbers its types anew, so each part is spelled out again.
    pub(super) fn forget_parts(&mut self) {
        self.long_parts = Map::default();
    }

    /// Whether the repeats pass `free_bytes`, and their allowance for the rest of the text.
    /// `written` is what the printer has put out.
    pub(super) fn exceed(&self, free_bytes: u64, written: u64) -> bool {
        let rest = self.position(written).saturating_sub(self.repeated);
        self.repeated > u128::from(free_bytes) + rest * u128::from(limits::WRITTEN_OUT_RATIO)
    }

    /// Where the full text has come to.
    fn position(&self, written: u64) -> u128 {
        self.left_out + u128::from(written)
    }

    /// Counts a repeat, and says whether it is left out.
    fn leaves_out(&mut self, bytes: u64, written: u64) -> bool {
        self.repeated += u128::from(bytes);
        self.left_out += u128::from(bytes);
        let is_left_out =
            self.purpose == Purpose::Length || self.exceed(DIGEST_FREE_BYTES, written);
        if !is_left_out {
            self.left_out -= u128::from(bytes);
        }
        is_left_out
    }
}

impl Printer<'_> {
    /// Prints a part that many may share.
    #[inline]
    pub(super) fn shared(&mut self, part: Part, print: impl FnOnce(&mut Self)) -> &mut Out {
        let written = self.written();
        let Some(repeats) = &mut self.repeats else {
            print(self);
            return &mut self.out;
        };
        match repeats.long_parts.get(&part).copied() {
            Some(known) if repeats.leaves_out(known.bytes, written) => {
                self.out.text("^").number(known.number);
            }
            Some(_) => {
                // What it holds has been counted with it.
                let repeats = self.repeats.take();
                print(self);
                self.repeats = repeats;
            }
            None => {
                let start = repeats.position(written);
                print(self);
                self.note_length(part, start);
            }
        }
        &mut self.out
    }

    /// Prints a string that many may share, in one of the spellings of [`Out`].
    #[inline]
    pub(super) fn shared_string(
        &mut self,
        id: StrId,
        spell: impl for<'o> FnOnce(&'o mut Out, &[u8]) -> &'o mut Out,
    ) -> &mut Out {
        let bytes = self.ir.string(id);
        if bytes.len() <= SHORT_BYTES {
            return spell(&mut self.out, bytes);
        }
        self.shared(Part::String(id), |printer| _ = spell(&mut printer.out, bytes))
    }

    fn note_length(&mut self, part: Part, start: u128) {
        let written = self.written();
        let Some(repeats) = &mut self.repeats else { return };
        let bytes = u64::try_from(repeats.position(written) - start).unwrap_or(u64::MAX);
        if bytes > SHORT_BYTES as u64 {
            let number = repeats.long_parts.len();
            repeats.long_parts.insert(part, LongPart { number, bytes });
        }
    }
}
