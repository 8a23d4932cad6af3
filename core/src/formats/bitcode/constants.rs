//! Blocks of constants.
//!
//! They are sorted by type and by how often they are used, so one may name another that comes
//! later. Those that do are noted down, and made when all have been read, operands first.

use std::ops::Range;

use super::fields::{Fields, Record, narrow, unknown};
use super::stream::Block;
use super::types::check_nesting;
use super::{Reader, flags};
use crate::support::Error;
use crate::vocabulary::{Flags, Kind, Opcode, Shape, TypeId, ValueId};

const SET_TYPE: u64 = 1;
const AGGREGATE: u64 = 7;
const BINARY: u64 = 10;
const CAST: u64 = 11;
const OLD_ADDRESS: u64 = 12;
const SELECT: u64 = 13;
const EXTRACT_ELEMENT: u64 = 14;
const INSERT_ELEMENT: u64 = 15;
const SHUFFLE: u64 = 16;
const COMPARE: u64 = 17;
const RESIZING_SHUFFLE: u64 = 19;
const OLD_IN_BOUNDS_ADDRESS: u64 = 20;
const BLOCK_ADDRESS: u64 = 21;
const OLD_IN_RANGE_ADDRESS: u64 = 24;
const UNARY: u64 = 25;
const DSO_LOCAL_EQUIVALENT: u64 = 27;
const NO_CFI: u64 = 29;
const IN_RANGE_ADDRESS: u64 = 31;
const ADDRESS: u64 = 32;
const OLD_PTR_AUTH: u64 = 33;
const PTR_AUTH: u64 = 34;

#[derive(Default)]
pub(super) struct Composites {
    /// In the order of their numbers.
    list: Vec<Composite>,
    operands: Vec<u32>,
    /// How deep each constant's text nests, by its number; 0 until a composite has been visited.
    depths: Vec<u16>,
    /// Indices into `list`, each with the first of its operands that is still to be looked at.
    stack: Vec<(usize, usize)>,
}

#[derive(Clone)]
pub(super) struct Composite {
    number: u32,
    /// For an expression, the instruction's. A block address has its block's number in `count`.
    pub(super) shape: Shape,
    operands: Range<usize>,
}

impl Composites {
    fn position(&self, number: u32) -> Option<usize> {
        self.list.binary_search_by_key(&number, |composite| composite.number).ok()
    }

    /// A composite that could not be made, with the numbers of its operands.
    pub(super) fn get(&self, number: u32) -> Option<(Shape, &[u32])> {
        let composite = &self.list[self.position(number)?];
        Some((composite.shape, &self.operands[composite.operands.clone()]))
    }

    fn count_before(&self, number: usize) -> usize {
        self.list.partition_point(|composite| (composite.number as usize) < number)
    }

    fn forget(&mut self, from: usize) {
        self.list.truncate(self.count_before(from));
        self.operands.truncate(self.list.last().map_or(0, |last| last.operands.end));
    }

    pub(super) fn leave_function(&mut self, first_local: usize) {
        self.forget(first_local);
        self.depths.truncate(first_local);
    }
}

impl Reader<'_> {
    pub(super) fn constant_block(
        &mut self,
        block: Block,
        buffer: &mut Record,
    ) -> Result<(), Error> {
        let mut ty = TypeId::I32;
        self.records(block, buffer, |reader, code, mut fields| {
            if code == SET_TYPE {
                ty = reader.ty(&mut fields)?;
                return Ok(());
            }
            match reader.literal(code, ty, fields)? {
                Some(literal) => reader.values.push(Some(literal), ty),
                None => reader.composite_record(code, ty, fields)?,
            }
            Ok(())
        })
    }

    /// Makes the constants from this number on that were only noted down.
    pub(super) fn finish_constants(&mut self, first_value: usize) -> Result<(), Error> {
        let first = self.constants.count_before(first_value);
        if first < self.constants.list.len() {
            self.constants.depths.resize(self.values.len(), 0);
            let mut all_made = true;
            for index in first..self.constants.list.len() {
                all_made &= self.make_with_operands(index)?;
            }
            if all_made {
                self.constants.forget(first_value);
            }
        }
        Ok(())
    }

    fn composite_record(&mut self, code: u64, ty: TypeId, mut fields: Fields) -> Result<(), Error> {
        let number = narrow(self.values.len() as u64)?;
        let start = self.constants.operands.len();
        let shape = Shape { ty, ..self.composite(code, ty, &mut fields)? };
        let composite = Composite { number, shape, operands: start..self.constants.operands.len() };
        self.values.push(None, ty);
        if self.constants.operands[start..].iter().all(|&operand| self.values.is_made(operand)) {
            self.constants.depths.resize(self.values.len(), 0);
            self.make(&composite)?;
        }
        if self.values.is_made(number) {
            self.constants.operands.truncate(start);
        } else {
            self.constants.list.push(composite);
        }
        Ok(())
    }

    /// Notes down the operands. Where a record gives their types, those are passed over.
    fn composite(&mut self, code: u64, ty: TypeId, fields: &mut Fields) -> Result<Shape, Error> {
        let mut shape = Shape::of(Kind::Aggregate, ty);
        // One letter for each field that remains: a value or a type.
        let pattern = match code {
            AGGREGATE => "v",
            OLD_ADDRESS
            | OLD_IN_BOUNDS_ADDRESS
            | OLD_IN_RANGE_ADDRESS
            | ADDRESS
            | IN_RANGE_ADDRESS => {
                shape = self.address_expression(code, fields)?;
                "tv"
            }
            CAST => {
                shape = Shape::new(flags::cast_opcode(fields.next()?)?);
                "tv"
            }
            BINARY => {
                let floating = self.ir.lanes(ty).0.float_format().is_some();
                shape = Shape::new(flags::binary_opcode(fields.next()?, floating)?);
                if fields.len() == 3 {
                    shape.flags = flags::of_operation(shape.opcode, fields.last()?);
                }
                "v"
            }
            COMPARE => {
                let code = narrow(fields.last()?)?;
                shape = Shape { code, ..Shape::new(flags::compare_opcode(code)) };
                "tvv"
            }
            BLOCK_ADDRESS => {
                shape.kind = Kind::BlockAddress;
                shape.count = narrow(fields.last()?)?;
                "tv"
            }
            DSO_LOCAL_EQUIVALENT | NO_CFI => {
                shape.kind = if code == NO_CFI { Kind::NoCfi } else { Kind::DsoLocalEquivalent };
                "tv"
            }
            OLD_PTR_AUTH | PTR_AUTH => {
                shape.kind = Kind::PtrAuth;
                "v"
            }
            _ => {
                let (opcode, pattern) = match code {
                    UNARY => (Opcode::FNeg, "tv"),
                    SELECT => (Opcode::Select, "v"),
                    // The type of an index may be left out.
                    EXTRACT_ELEMENT if fields.len() == 3 => (Opcode::ExtractElement, "tvv"),
                    INSERT_ELEMENT if fields.len() == 3 => (Opcode::InsertElement, "v"),
                    EXTRACT_ELEMENT => (Opcode::ExtractElement, "tv"),
                    INSERT_ELEMENT => (Opcode::InsertElement, "vvtv"),
                    SHUFFLE => (Opcode::ShuffleVector, "v"),
                    RESIZING_SHUFFLE => (Opcode::ShuffleVector, "tvvv"),
                    _ => return Err(unknown("constant record", code)),
                };
                shape = Shape::new(opcode);
                pattern
            }
        };
        for (&field, letter) in fields.rest().iter().zip(pattern.bytes().cycle()) {
            if letter == b'v' {
                self.constants.operands.push(narrow(field)?);
            }
        }
        Ok(shape)
    }

    fn address_expression(&mut self, code: u64, fields: &mut Fields) -> Result<Shape, Error> {
        let mut shape = Shape { element: self.ty(fields)?, ..Shape::new(Opcode::GetElementPtr) };
        shape.flags = match code {
            OLD_ADDRESS => Flags::empty(),
            OLD_IN_BOUNDS_ADDRESS => Flags::IN_BOUNDS,
            // The other bits mark one index as `inrange`, which LLVM 19 and later cannot express.
            OLD_IN_RANGE_ADDRESS => flags::decode(fields.next()? & 1, flags::ADDRESS),
            _ => flags::decode(fields.next()?, flags::ADDRESS),
        };
        if code == IN_RANGE_ADDRESS {
            shape.list = self.offset_ranges(1, fields)?;
        }
        Ok(shape)
    }

    /// Makes a composite after all that it needs, and says whether it is still a constant in LLVM.
    fn make_with_operands(&mut self, index: usize) -> Result<bool, Error> {
        let Composite { number: root, ref operands, .. } = self.constants.list[index];
        if self.constants.depths[root as usize] == 0 {
            self.constants.stack.push((index, operands.start));
        }
        'stack: while let Some((index, next)) = self.constants.stack.pop() {
            let composite = self.constants.list[index].clone();
            for at in next..composite.operands.end {
                let operand = self.constants.operands[at];
                if self.values.get(operand.into())?.0.is_none()
                    && self.constants.depths[operand as usize] == 0
                    && let Some(inner) = self.constants.position(operand)
                {
                    // This also ends a cycle, which only a damaged file can have.
                    check_nesting(self.constants.stack.len() as u32)?;
                    let start = self.constants.list[inner].operands.start;
                    self.constants.stack.extend([(index, at + 1), (inner, start)]);
                    continue 'stack;
                }
            }
            self.make(&composite)?;
        }
        Ok(self.values.is_made(root))
    }

    fn make(&mut self, composite: &Composite) -> Result<(), Error> {
        let mut depth = 1;
        let numbers = &self.constants.operands[composite.operands.clone()];
        self.elements.clear();
        for &number in numbers {
            depth = depth.max(self.constants.depths[number as usize] + 1);
            if self.values.is_made(number) {
                let element = self.constant(number.into())?;
                self.elements.push(element);
            }
        }
        check_nesting(depth.into())?;
        self.constants.depths[composite.number as usize] = depth;
        let shape = &composite.shape;
        if self.elements.len() < numbers.len() || is_retired(shape.opcode) {
            return Ok(());
        }
        let id = self.combine(shape)?;
        if shape.kind != Kind::Aggregate && self.ir.type_of(id) != shape.ty {
            return Err(Error::new("a constant is not of the type that its record gives"));
        }
        self.values.set(composite.number, id);
        Ok(())
    }

    fn combine(&mut self, shape: &Shape) -> Result<ValueId, Error> {
        Ok(match (shape.kind, &*self.elements) {
            (Kind::Aggregate, elements) => self.ir.aggregate(shape.ty, elements)?,
            (Kind::BlockAddress, &[function]) => {
                let block = self.addressed_block(function, shape.count)?;
                self.ir.block_address(function, block)?
            }
            (Kind::DsoLocalEquivalent | Kind::NoCfi, &[global]) => {
                self.ir.global_wrapper(shape.kind, global)?
            }
            (Kind::PtrAuth, &[pointer, key, integer, address]) => {
                let no_symbol = self.ir.null(TypeId::PTR)?;
                self.ir.ptr_auth([pointer, key, integer, address, no_symbol])?
            }
            (Kind::PtrAuth, &[pointer, key, integer, address, symbol]) => {
                self.ir.ptr_auth([pointer, key, integer, address, symbol])?
            }
            (_, operands) => self.ir.expression(shape, operands)?,
        })
    }
}

/// Whether this was once the opcode of a constant expression, and no longer is.
fn is_retired(opcode: Opcode) -> bool {
    opcode != Opcode::None && !opcode.makes_constants()
}
