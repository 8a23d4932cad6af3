//! Works out where a variable is, by the little programs that the debug info has for that.

use gimli::{AttributeValue, EvaluationResult, Expression, Location, Piece, Register, Value};
use irweigh_recorder::LiveFrame;

use super::unit::{Entry, Slice, Unit};
use crate::memory::Memory;
use crate::types::Integer;

/// No length, capacity or address consists of this byte, so a reader declines it.
const UNKNOWN: u8 = 0xff;
const MOST_STEPS: u32 = 1000;
/// No value that is larger is kept in registers.
const LARGEST_ASSEMBLED: u64 = 4096;

/// What such a program may ask for.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub(super) memory: &'a Memory,
    pub(super) bias: u64,
    pub(super) frame: Option<&'a LiveFrame>,
    pub(super) frame_base: Option<u64>,
    pub(super) thread_locals: Option<u64>,
}

pub(super) enum Whereabouts {
    At(u64),
    /// The optimiser has taken it apart. What it has dropped is [`UNKNOWN`] here.
    Assembled(Vec<u8>),
}

impl Surroundings<'_> {
    /// By an attribute such as the entry's location, for a value of this size.
    pub(super) fn locate<'data>(
        &self,
        unit: &Unit<'data>,
        entry: &Entry<'data>,
        attribute: gimli::DwAt,
        size: u64,
    ) -> Option<Whereabouts> {
        let pieces = self.evaluate(unit, self.expression(unit, entry.attr_value(attribute)?)?)?;
        if let [Piece { size_in_bits: None, location: Location::Address { address }, .. }] =
            pieces[..]
        {
            return Some(Whereabouts::At(address));
        }
        let mut bytes = Vec::new();
        for piece in &pieces {
            let length = piece.size_in_bits.map_or(size, |bits| bits / 8);
            let end = Some(bytes.len() as u64 + length).filter(|&end| end <= LARGEST_ASSEMBLED)?;
            let word = match piece.location {
                Location::Address { address } => {
                    bytes.extend(self.memory.bytes(address, length).unwrap_or_default());
                    None
                }
                Location::Register { register } => self.register(register),
                Location::Value { value } => value.to_u64(u64::MAX).ok(),
                _ => None,
            };
            bytes.extend(word.into_iter().flat_map(u64::to_ne_bytes));
            bytes.resize(end as usize, UNKNOWN);
        }
        bytes.resize(Some(size).filter(|&size| size <= LARGEST_ASSEMBLED)? as usize, UNKNOWN);
        Some(Whereabouts::Assembled(bytes))
    }

    fn register(&self, register: Register) -> Option<u64> {
        *self.frame?.registers.get(usize::from(register.0))?
    }

    /// A variable that moves has one for each stretch of code.
    fn expression<'data>(
        &self,
        unit: &Unit<'data>,
        value: AttributeValue<Slice<'data>>,
    ) -> Option<Expression<Slice<'data>>> {
        if let Some(only) = value.exprloc_value() {
            return Some(only);
        }
        let address = self.frame?.address.wrapping_sub(self.bias);
        let mut list = unit.dwarf.attr_locations(&unit.unit, value).ok()??;
        let mut stretches = std::iter::from_fn(|| list.next().ok()?);
        stretches.find(|it| (it.range.begin..it.range.end).contains(&address)).map(|it| it.data)
    }

    fn evaluate<'data>(
        &self,
        unit: &Unit<'data>,
        expression: Expression<Slice<'data>>,
    ) -> Option<Vec<Piece<Slice<'data>>>> {
        let mut evaluation = expression.evaluation(unit.unit.encoding());
        evaluation.set_max_iterations(MOST_STEPS);
        let mut step = evaluation.evaluate();
        loop {
            step = match step.ok()? {
                EvaluationResult::Complete => return Some(evaluation.result()),
                EvaluationResult::RequiresMemory { address, size, .. } => {
                    let number = Integer { offset: 0, size: size.into() };
                    evaluation
                        .resume_with_memory(Value::Generic(self.memory.integer(address, number)?))
                }
                EvaluationResult::RequiresRegister { register, .. } => {
                    evaluation.resume_with_register(Value::Generic(self.register(register)?))
                }
                EvaluationResult::RequiresFrameBase => {
                    evaluation.resume_with_frame_base(self.frame_base?)
                }
                EvaluationResult::RequiresCallFrameCfa => {
                    evaluation.resume_with_call_frame_cfa(self.frame?.extent.end)
                }
                EvaluationResult::RequiresTls(offset) => {
                    evaluation.resume_with_tls(self.thread_locals?.checked_add(offset)?)
                }
                EvaluationResult::RequiresRelocatedAddress(address) => {
                    evaluation.resume_with_relocated_address(self.relocate(address)?)
                }
                EvaluationResult::RequiresIndexedAddress { index, relocate } => {
                    let address = unit.dwarf.address(&unit.unit, index).ok()?;
                    let address = if relocate { self.relocate(address)? } else { address };
                    evaluation.resume_with_indexed_address(address)
                }
                _ => return None,
            };
        }
    }

    /// What the linker dropped has the address 0.
    fn relocate(&self, address: u64) -> Option<u64> {
        (address != 0).then(|| address.wrapping_add(self.bias))
    }
}
