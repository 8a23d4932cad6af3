//! The table of types. With opaque pointers, each comes after its parts.

use super::Reader;
use super::fields::{Fields, Record, narrow, pick, unknown};
use super::file::upgrade;
use super::stream::Block;
use crate::support::{Error, limits};
use crate::vocabulary::schema::float::FloatFormat;
use crate::vocabulary::{StrId, TypeId};

const COUNT: u64 = 1;
const VOID: u64 = 2;
const FLOAT: u64 = 3;
const DOUBLE: u64 = 4;
const LABEL: u64 = 5;
const OPAQUE: u64 = 6;
const INTEGER: u64 = 7;
const TYPED_POINTER: u64 = 8;
const HALF: u64 = 10;
const ARRAY: u64 = 11;
const VECTOR: u64 = 12;
const X86_FP80: u64 = 13;
const FP128: u64 = 14;
const PPC_FP128: u64 = 15;
const METADATA: u64 = 16;
const X86_MMX: u64 = 17;
const LITERAL_STRUCT: u64 = 18;
const NAME: u64 = 19;
const NAMED_STRUCT: u64 = 20;
const FUNCTION: u64 = 21;
const TOKEN: u64 = 22;
const BFLOAT: u64 = 23;
const X86_AMX: u64 = 24;
const POINTER: u64 = 25;
const TARGET: u64 = 26;

/// What is needed only while the table is read.
#[derive(Default)]
struct Draft {
    /// For the next struct or target type.
    name: StrId,
    parts: Vec<TypeId>,
    /// How deep the text of each type nests, and of the parts of the next.
    depths: Vec<u32>,
    deepest_part: u32,
}

impl Draft {
    fn parts(&mut self, types: &[TypeId], numbers: &[u64]) -> Result<&[TypeId], Error> {
        self.parts.clear();
        for &number in numbers {
            self.parts.push(pick(types, number, "type")?);
            self.deepest_part = self.deepest_part.max(self.depths[number as usize]);
        }
        Ok(&self.parts)
    }
}

impl Reader<'_> {
    #[inline]
    pub(super) fn ty(&self, fields: &mut Fields) -> Result<TypeId, Error> {
        pick(&self.types, fields.next()?, "type")
    }

    pub(super) fn type_block(&mut self, block: Block, buffer: &mut Record) -> Result<(), Error> {
        if !self.types.is_empty() {
            return Err(Error::new("the module has two tables of types"));
        }
        let mut draft = Draft::default();
        self.records(block, buffer, |reader, code, mut fields| {
            match code {
                COUNT => {
                    let count = fields.next()?.min(reader.stream.bits_left() / 8) as usize;
                    reader.types.reserve(count);
                    draft.depths.reserve(count);
                }
                NAME => draft.name = reader.string(fields.0),
                _ => {
                    let ty = reader.type_record(code, fields, &mut draft)?;
                    let depth = std::mem::take(&mut draft.deepest_part) + 1;
                    check_nesting(depth)?;
                    reader.types.push(ty);
                    draft.depths.push(if code == NAMED_STRUCT { 1 } else { depth });
                }
            }
            Ok(())
        })
    }

    fn type_record(
        &mut self,
        code: u64,
        mut fields: Fields,
        draft: &mut Draft,
    ) -> Result<TypeId, Error> {
        let ir = &mut *self.ir;
        let types = &self.types;
        Ok(match code {
            VOID => TypeId::VOID,
            LABEL => TypeId::LABEL,
            METADATA => TypeId::METADATA,
            TOKEN => TypeId::TOKEN,
            X86_AMX => TypeId::X86_AMX,
            HALF => TypeId::float(FloatFormat::Half),
            BFLOAT => TypeId::float(FloatFormat::BFloat),
            FLOAT => TypeId::float(FloatFormat::Float),
            DOUBLE => TypeId::float(FloatFormat::Double),
            X86_FP80 => TypeId::float(FloatFormat::X86Fp80),
            FP128 => TypeId::float(FloatFormat::Fp128),
            PPC_FP128 => TypeId::float(FloatFormat::PpcFp128),
            INTEGER => ir.integer_type(fields.narrow()?)?,
            POINTER => ir.pointer_type(fields.narrow()?)?,
            // LLVM 20 dropped the type for this one.
            X86_MMX => ir.vector_type(TypeId::I64, 1, false)?,
            ARRAY | VECTOR => {
                let length = fields.next()?;
                let element = draft.parts(types, fields.take(1)?)?[0];
                match code {
                    ARRAY => ir.array_type(element, length)?,
                    _ => ir.vector_type(element, narrow(length)?, fields.or_zero() != 0)?,
                }
            }
            FUNCTION => {
                let variadic = fields.flag()?;
                let result = draft.parts(types, fields.take(1)?)?[0];
                ir.function_type(result, draft.parts(types, fields.0)?, variadic)?
            }
            LITERAL_STRUCT => {
                let packed = fields.flag()?;
                ir.struct_type(draft.parts(types, fields.0)?, packed)?
            }
            OPAQUE => ir.create_struct(self.module, std::mem::take(&mut draft.name)),
            NAMED_STRUCT => {
                let ty = ir.create_struct(self.module, std::mem::take(&mut draft.name));
                let packed = fields.flag()?;
                ir.set_struct_body(ty, draft.parts(types, fields.0)?, packed)?;
                ty
            }
            TARGET => {
                let name = std::mem::take(&mut draft.name);
                let parameters = draft.parts(types, fields.counted()?)?;
                ir.target_type(name, parameters, fields.words(&mut self.words)?)
            }
            TYPED_POINTER => {
                return Err(Error::new("this bitcode has typed pointers").with_help(upgrade()));
            }
            _ => return Err(unknown("type record", code)),
        })
    }
}

pub(super) fn check_nesting(depth: u32) -> Result<(), Error> {
    if depth <= limits::NESTING {
        return Ok(());
    }
    let cause = format!("a type or a constant nests deeper than the limit of {}", limits::NESTING);
    Err(Error::new(cause).with_help("give its inner parts names of their own"))
}
