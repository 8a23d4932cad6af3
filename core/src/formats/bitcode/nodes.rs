//! Metadata nodes.
//!
//! Distinct nodes come first and point forward, and so does one node of each cycle. Such a node
//! gets its id at once and its content when all have been read. All others are made as they are
//! read.

use num_bigint::{BigInt, BigUint};

use super::Reader;
use super::debug::column;
use super::fields::{Fields, narrow, signed, unknown};
use super::file::upgrade;
use super::node_records::{NodeRecord, Slot};
use super::progress::ITEMS_BETWEEN_NOTES;
use crate::storage::Part;
use crate::support::{Error, limits};
use crate::vocabulary::schema::dwarf;
use crate::vocabulary::schema::field::Field;
use crate::vocabulary::schema::metadata::{NodeKind, field};
use crate::vocabulary::{MetadataId, StrId, TypeId};

const TUPLE: u64 = 3;
const DISTINCT_TUPLE: u64 = 5;
const LOCATION: u64 = 7;
const EXPRESSION: u64 = 29;

/// The nodes of the current block that point forward.
#[derive(Default)]
pub(super) struct Unfinished {
    /// Each with its kind, whether it is distinct, and its number of words.
    nodes: Vec<(MetadataId, NodeKind, bool, u32)>,
    words: Vec<u32>,
    /// The words that hold a number and not yet an id.
    gaps: Vec<u32>,
}

impl Unfinished {
    pub(super) fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Notes that a word of the next node names what has not been read. Returns what it holds
    /// meanwhile.
    #[inline(never)]
    fn leave_gap(&mut self, word: usize, number: u64) -> Result<u32, Error> {
        self.gaps.push(narrow((self.words.len() + word) as u64)?);
        narrow(number)
    }
}

impl Reader<'_> {
    #[inline]
    pub(super) fn node(&mut self, code: u64, mut fields: Fields) -> Result<(), Error> {
        let gaps = self.metadata.unfinished.gaps.len();
        self.words.clear();
        let (kind, distinct) = match code {
            LOCATION if let Some(words) = self.usual_location(fields.0) => {
                self.words.extend_from_slice(&words);
                (NodeKind::DILocation, fields.next()? & 1 != 0)
            }
            TUPLE | DISTINCT_TUPLE => {
                self.references(fields.0)?;
                (NodeKind::Tuple, code == DISTINCT_TUPLE)
            }
            EXPRESSION => {
                let head = fields.next()?;
                require_current(head >> 1 == 3)?;
                self.words.extend(
                    fields.0.iter().flat_map(|&element| [element as u32, (element >> 32) as u32]),
                );
                (NodeKind::DIExpression, head & 1 != 0)
            }
            _ => {
                let record =
                    NodeRecord::of(code).ok_or_else(|| unknown("metadata record", code))?;
                let head = fields.next()?;
                self.node_fields(record, head, fields)?;
                (record.kind, head & 1 != 0 || is_always_distinct(record.kind, &self.words))
            }
        };
        let unfinished = &mut self.metadata.unfinished;
        let id = if unfinished.gaps.len() == gaps {
            self.ir.node(kind, distinct, &self.words)?
        } else {
            let id = self.ir.reserve_node()?;
            unfinished.nodes.push((id, kind, distinct, narrow(self.words.len() as u64)?));
            unfinished.words.extend_from_slice(&self.words);
            id
        };
        self.metadata.ids.push(Some(id));
        if self.metadata.len().is_multiple_of(ITEMS_BETWEEN_NOTES) && self.is_outside_functions() {
            self.note_progress(Part::Metadata);
        }
        Ok(())
    }

    /// Half of all nodes are locations that are not implicit, and name only what has been read.
    #[inline(always)]
    fn usual_location(&self, fields: &[u64]) -> Option<[u32; NodeKind::DILocation.field_words()]> {
        let (&[_, line, column_field, scope, inlined_at], rest) = fields.split_first_chunk()?;
        let (group, rank) = match *rest {
            [0] => (0, 0),
            [0, group, rank] => (group, rank),
            _ => return None,
        };
        let mut words = [0; NodeKind::DILocation.field_words()];
        field!(DILocation.line).set(&mut words, line);
        field!(DILocation.column).set(&mut words, column(column_field));
        field!(DILocation.scope).set(&mut words, self.metadata.find(scope)?.raw().into());
        field!(DILocation.inlinedAt).set(&mut words, self.metadata.word(inlined_at)?.into());
        field!(DILocation.atomGroup).set(&mut words, group);
        field!(DILocation.atomRank).set(&mut words, rank);
        Some(words)
    }

    pub(super) fn finish_nodes(&mut self) -> Result<(), Error> {
        let mut unfinished = std::mem::take(&mut self.metadata.unfinished);
        for gap in unfinished.gaps.drain(..) {
            let word = &mut unfinished.words[gap as usize];
            *word = self.metadata.get((*word).into())?.raw();
        }
        let mut rest = &unfinished.words[..];
        for (id, kind, distinct, length) in unfinished.nodes.drain(..) {
            let words;
            (words, rest) = rest.split_at(length as usize);
            self.ir.define_node(id, kind, distinct, words)?;
        }
        unfinished.words.clear();
        self.metadata.unfinished = unfinished;
        Ok(())
    }

    /// Sets a word from a reference, which counts from 1 and has 0 for null.
    #[inline(always)]
    fn refer(&mut self, word: usize, reference: u64) -> Result<(), Error> {
        self.words[word] = match self.metadata.word(reference) {
            Some(id) => id,
            None => self.metadata.unfinished.leave_gap(word, reference - 1)?,
        };
        Ok(())
    }

    fn references(&mut self, references: &[u64]) -> Result<(), Error> {
        let start = self.words.len();
        self.words.resize(start + references.len(), 0);
        references
            .iter()
            .zip(start..)
            .try_for_each(|(&reference, word)| self.refer(word, reference))
    }

    #[inline]
    fn node_fields(
        &mut self,
        record: &NodeRecord,
        head: u64,
        mut fields: Fields,
    ) -> Result<(), Error> {
        self.words.resize(record.kind.field_words(), 0);
        let sizes_are_nodes =
            head & if record.kind == NodeKind::DICompositeType { 4 } else { 2 } != 0;
        let slots = fields.take(fields.len().min(record.slots.len()) as u64)?;
        for (&value, &slot) in slots.iter().zip(record.slots) {
            match slot {
                Slot::Number { word, default } => {
                    self.words[usize::from(word)] = (value as u32).wrapping_sub(default)
                }
                Slot::Reference(word) => self.refer(word.into(), value)?,
                _ if value == 0 => {}
                Slot::String { word, keeps_empty } => {
                    let id = self.metadata.get(value - 1)?;
                    let string =
                        id.as_string().ok_or_else(|| Error::new("a string is needed here"))?;
                    if keeps_empty || string != StrId::EMPTY {
                        self.words[usize::from(word)] = id.raw();
                    }
                }
                Slot::Wide(word) => {
                    self.words[usize::from(word)..][..2]
                        .copy_from_slice(&[value as u32, (value >> 32) as u32]);
                }
                Slot::Size(word) if !sizes_are_nodes => {
                    let size = self.ir.integer(TypeId::I64, value)?;
                    self.words[usize::from(word)] = self.ir.value_metadata(size)?.raw();
                }
                Slot::Size(_)
                    if self
                        .metadata
                        .find(value - 1)
                        .is_some_and(|id| Some(id) == self.metadata.zero) => {}
                Slot::Size(word) => self.refer(word.into(), value)?,
                Slot::Other => {}
            }
        }
        // These once lacked a slot in the middle.
        if let NodeKind::DITemplateValueParameter | NodeKind::DIModule | NodeKind::DIStringType =
            record.kind
        {
            require_current(slots.len() == record.slots.len())?;
        }
        self.irregular_fields(record.kind, head, slots, &mut fields)?;
        fields.finish()
    }

    /// What the table of slots cannot say. `rest` follows the slots that it lists.
    #[inline]
    fn irregular_fields(
        &mut self,
        kind: NodeKind,
        head: u64,
        slots: &[u64],
        rest: &mut Fields,
    ) -> Result<(), Error> {
        let slot = |at: usize| slots.get(at).copied().unwrap_or(0);
        let words = &mut self.words[..];
        match kind {
            NodeKind::DILocation => {
                field!(DILocation.column).set(words, column(slot(1)));
                self.refer(field!(DILocation.scope).word.into(), slot(2).saturating_add(1))?;
            }
            NodeKind::DIDerivedType => {
                if let Some(space) = slot(11).checked_sub(1) {
                    field!(DIDerivedType.dwarfAddressSpace).set(words, space);
                }
                let packed = slot(13);
                if packed & 15 != 0 {
                    field!(DIDerivedType.ptrAuthKey).set(words, packed & 15);
                    field!(DIDerivedType.ptrAuthIsAddressDiscriminated).set(words, packed >> 4 & 1);
                    field!(DIDerivedType.ptrAuthExtraDiscriminator)
                        .set(words, packed >> 5 & 0xffff);
                    field!(DIDerivedType.ptrAuthIsaPointer).set(words, packed >> 21 & 1);
                    field!(DIDerivedType.ptrAuthAuthenticatesNullValues)
                        .set(words, packed >> 22 & 1);
                }
            }
            NodeKind::DICompileUnit if slot(0) >> 63 != 0 => {
                field!(DICompileUnit.sourceLanguageName).set(words, slot(0));
            }
            NodeKind::DICompileUnit => field!(DICompileUnit.language).set(words, slot(0)),
            NodeKind::DILexicalBlock => field!(DILexicalBlock.column).set(words, column(slot(3))),
            // A checksum counts only together with its kind.
            NodeKind::DIFile if slot(2) == 0 || slot(3) == 0 => {
                field!(DIFile.checksumkind).set(words, 0);
                field!(DIFile.checksum).set(words, 0);
            }
            NodeKind::DINamespace => {
                require_current(rest.is_empty())?;
                field!(DINamespace.exportSymbols).set(words, head >> 1 & 1);
            }
            NodeKind::DILabel => field!(DILabel.isArtificial).set(words, head >> 1 & 1),
            NodeKind::DIEnumerator => {
                require_current(head & 4 != 0)?;
                let unsigned = head & 2 != 0;
                field!(DIEnumerator.isUnsigned).set(words, unsigned.into());
                self.big_integer(field!(DIEnumerator.value), slot(0), rest.rest(), unsigned)?;
            }
            NodeKind::DIFixedPointType => {
                let unsigned = field!(DIFixedPointType.encoding).get(words) != SIGNED_FIXED;
                for field in
                    [field!(DIFixedPointType.numerator), field!(DIFixedPointType.denominator)]
                {
                    let size = rest.next()?;
                    self.big_integer(field, size & 0xffff_ffff, rest.take(size >> 32)?, unsigned)?;
                }
                self.refer(field!(DIFixedPointType.file).word.into(), rest.or_zero())?;
                field!(DIFixedPointType.line).set(&mut self.words, rest.or_zero());
                self.refer(field!(DIFixedPointType.scope).word.into(), rest.or_zero())?;
            }
            NodeKind::GenericDINode => self.references(rest.rest())?,
            NodeKind::DISubrange | NodeKind::DIGlobalVariable => require_current(head >> 1 == 2)?,
            NodeKind::DISubprogram => require_current(head >> 1 == 3)?,
            NodeKind::DILocalVariable => require_current(head >> 1 == 1)?,
            _ => {}
        }
        Ok(())
    }

    fn big_integer(
        &mut self,
        field: Field,
        bits: u64,
        limbs: &[u64],
        unsigned: bool,
    ) -> Result<(), Error> {
        if !(1..=limits::INTEGER_BITS.into()).contains(&bits)
            || limbs.len() as u64 > bits.div_ceil(64)
        {
            return Err(Error::new("an integer does not fit its width"));
        }
        let limb = |at: u64| limbs.get(at as usize).map_or(0, |&limb| signed(limb) as u64);
        if bits <= 128 {
            let spare = 128 - bits;
            let raw = u128::from(limb(1)) << 64 | u128::from(limb(0));
            let small = if unsigned {
                i64::try_from(raw)
            } else {
                i64::try_from((raw << spare) as i128 >> spare)
            };
            if let Ok(small) = small {
                field.set(&mut self.words, small as u64);
                return Ok(());
            }
        }
        let halves =
            (0..limbs.len() as u64).map(limb).flat_map(|limb| [limb as u32, (limb >> 32) as u32]);
        let mut number = BigInt::from(BigUint::new(halves.collect()));
        if !unsigned && number.bit(bits - 1) {
            number -= BigInt::from(1) << bits;
        }
        match i64::try_from(&number) {
            Ok(small) => field.set(&mut self.words, small as u64),
            Err(_) => field.set_digits(
                &mut self.words,
                self.ir.metadata_string(number.to_string().as_bytes()).raw(),
            ),
        }
        Ok(())
    }
}

const SIGNED_FIXED: u64 = dwarf::ENCODINGS.constant("DW_ATE_signed_fixed") as u64;
const DEFINITION: u64 = dwarf::SUBPROGRAM_FLAGS.constant("DISPFlagDefinition") as u64;

/// Whether LLVM makes the node distinct whatever its record says.
#[inline]
fn is_always_distinct(kind: NodeKind, words: &[u32]) -> bool {
    match kind {
        NodeKind::DISubprogram => field!(DISubprogram.spFlags).get(words) & DEFINITION != 0,
        _ => kind == NodeKind::DICompileUnit,
    }
}

#[inline]
fn require_current(current: bool) -> Result<(), Error> {
    if current {
        return Ok(());
    }
    Err(Error::new("a debug-info node has a form from before LLVM 15").with_help(upgrade()))
}
