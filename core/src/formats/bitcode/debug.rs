//! Locations and debug records, which both follow the instruction that they belong to.

use super::Reader;
use super::fields::{Fields, unknown};
use crate::ir::{Assignment, DebugRecord, RecordKind};
use crate::support::Error;
use crate::vocabulary::schema::metadata::{NodeKind, field};
use crate::vocabulary::{MetadataId, ValueId};

pub(super) const SAME_LOCATION: u64 = 33;
pub(super) const LOCATION: u64 = 35;

const VALUE: u64 = 61;
const DECLARE: u64 = 62;
const ASSIGN: u64 = 63;
/// A `#dbg_value` that names its value as an instruction would.
const PLAIN_VALUE: u64 = 64;
const LABEL: u64 = 65;
const DECLARE_VALUE: u64 = 66;
pub(super) const FIRST_RECORD: u64 = VALUE;
pub(super) const LAST_RECORD: u64 = DECLARE_VALUE;

/// LLVM takes a column past 16 bits for an unknown one.
#[inline]
pub(super) fn column(field: u64) -> u64 {
    if field <= u16::MAX.into() { field } else { 0 }
}

impl Reader<'_> {
    #[inline]
    fn last_instruction(&self) -> Result<ValueId, Error> {
        let last = self.body.instructions.last().copied();
        last.ok_or_else(|| Error::new("debug info comes before any instruction"))
    }

    #[inline]
    pub(super) fn location(&mut self, code: u64, mut fields: Fields) -> Result<(), Error> {
        if code == LOCATION {
            let mut words = [0; NodeKind::DILocation.field_words()];
            field!(DILocation.line).set(&mut words, fields.next()?);
            field!(DILocation.column).set(&mut words, column(fields.next()?));
            let scope = self.metadata.get(fields.next()?.wrapping_sub(1))?;
            field!(DILocation.scope).set(&mut words, scope.raw().into());
            let reference = fields.next()?;
            let inlined_at = self.metadata.word(reference);
            let inlined_at = inlined_at.ok_or_else(|| unknown("metadata", reference - 1))?;
            field!(DILocation.inlinedAt).set(&mut words, inlined_at.into());
            field!(DILocation.isImplicitCode).set(&mut words, (fields.or_zero() != 0).into());
            field!(DILocation.atomGroup).set(&mut words, fields.or_zero());
            field!(DILocation.atomRank).set(&mut words, fields.or_zero());
            self.pass_over_rest(fields)?;
            self.body.last_location = Some(self.ir.node(NodeKind::DILocation, false, &words)?);
        }
        self.body.draft.set_location(self.last_instruction()?, self.body.last_location);
        Ok(())
    }

    pub(super) fn debug_record(&mut self, code: u64, mut fields: Fields) -> Result<(), Error> {
        let mut record = DebugRecord {
            kind: match code {
                DECLARE => RecordKind::Declare,
                ASSIGN => RecordKind::Assign,
                LABEL => RecordKind::Label,
                DECLARE_VALUE => RecordKind::DeclareValue,
                _ => RecordKind::Value,
            },
            location: Some(self.metadata.get(fields.next()?)?),
            variable: Some(self.metadata.get(fields.next()?)?),
            ..DebugRecord::default()
        };
        if code != LABEL {
            record.expression = Some(self.metadata.get(fields.next()?)?);
            record.value = Some(self.described_value(code, &mut fields)?);
        }
        if code == ASSIGN {
            record.assignment = Some(Assignment {
                id: self.metadata.get(fields.next()?)?,
                address_expression: self.metadata.get(fields.next()?)?,
                address: self.local_metadata(fields.next()?)?,
            });
        }
        self.pass_over_rest(fields)?;
        let instruction = self.last_instruction()?;
        Ok(self.body.draft.push_record(self.ir, instruction, &record)?)
    }

    #[inline]
    fn described_value(&mut self, code: u64, fields: &mut Fields) -> Result<MetadataId, Error> {
        if code != PLAIN_VALUE {
            return self.local_metadata(fields.next()?);
        }
        let number = self.values.back(fields.next()?);
        let (id, ty) = self.values.get(number.into())?;
        self.value_as_metadata(id, ty)
    }
}
