//! The table of types. Each comes after its parts, but a named struct may come after its users.

use super::Reader;
use super::fields::{Fields, Record, narrow, pick, unknown};
use super::stream::Block;
use crate::support::hash::{Map, Set};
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
pub(super) const TYPED_POINTER: u64 = 8;
const OLD_FUNCTION: u64 = 9;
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
const BYTE: u64 = 27;

/// What is needed only while the table is read.
#[derive(Default)]
struct Draft {
    /// For the next struct or target type.
    name: StrId,
    parts: Vec<TypeId>,
    /// How deep the text of each type nests, and of the parts of the next.
    depths: Vec<u32>,
    deepest_part: u32,
    /// The structs that have been used and not yet defined, by their numbers.
    awaited: Map<u64, TypeId>,
    struct_names: Set<StrId>,
    /// The next suffix that keeps two structs of one name apart.
    next_suffix: u32,
}

impl Reader<'_> {
    #[inline(always)]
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
                    draft.struct_names.reserve(count);
                }
                NAME => draft.name = reader.string(fields.0),
                _ => {
                    let ty = reader.type_record(code, fields, &mut draft)?;
                    if draft.awaited.contains_key(&(reader.types.len() as u64)) {
                        return Err(Error::new("a type is used before it is defined"));
                    }
                    let depth = std::mem::take(&mut draft.deepest_part) + 1;
                    check_nesting(depth)?;
                    reader.types.push(ty);
                    draft.depths.push(if code == NAMED_STRUCT { 1 } else { depth });
                }
            }
            Ok(())
        })?;
        draft.awaited.keys().min().map_or(Ok(()), |&number| Err(unknown("type", number)))
    }

    /// Puts the types of these numbers into `draft.parts`.
    fn parts(&mut self, numbers: &[u64], draft: &mut Draft) -> Result<(), Error> {
        draft.parts.clear();
        for &number in numbers {
            let index: usize = narrow(number)?;
            let part = match self.types.get(index) {
                Some(&known) => known,
                None => *draft
                    .awaited
                    .entry(number)
                    .or_insert_with(|| self.ir.create_struct(self.module, StrId::EMPTY)),
            };
            draft.parts.push(part);
            draft.deepest_part = draft.deepest_part.max(*draft.depths.get(index).unwrap_or(&1));
        }
        Ok(())
    }

    /// The struct that the current record defines, still without a body.
    fn named_struct(&mut self, draft: &mut Draft) -> Result<TypeId, Error> {
        let wanted = std::mem::take(&mut draft.name);
        let mut name = wanted;
        while name != StrId::EMPTY && !draft.struct_names.insert(name) {
            let suffix = format!(".{}", draft.next_suffix);
            let text = [self.ir.string(wanted), suffix.as_bytes()].concat();
            self.ir.expand(text.len())?;
            name = self.ir.intern(&text);
            draft.next_suffix += 1;
        }
        Ok(match draft.awaited.remove(&(self.types.len() as u64)) {
            Some(awaited) => {
                self.ir.name_opaque_struct(awaited, name);
                awaited
            }
            None => self.ir.create_struct(self.module, name),
        })
    }

    fn type_record(
        &mut self,
        code: u64,
        mut fields: Fields,
        draft: &mut Draft,
    ) -> Result<TypeId, Error> {
        let ir = &mut *self.ir;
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
            BYTE => ir.byte_type(fields.narrow()?)?,
            POINTER => ir.pointer_type(fields.narrow()?)?,
            // LLVM 20 dropped the type for this one.
            X86_MMX => ir.vector_type(TypeId::I64, 1, false)?,
            ARRAY | VECTOR => {
                let length = fields.next()?;
                self.parts(fields.take(1)?, draft)?;
                let element = draft.parts[0];
                match code {
                    ARRAY => self.ir.array_type(element, length)?,
                    _ => self.ir.vector_type(element, narrow(length)?, fields.or_zero() != 0)?,
                }
            }
            FUNCTION | OLD_FUNCTION => {
                let variadic = fields.flag()?;
                if code == OLD_FUNCTION {
                    // Once the number of a list of attributes.
                    fields.next()?;
                }
                self.parts(fields.take(1)?, draft)?;
                let result = draft.parts[0];
                self.parts(fields.0, draft)?;
                self.ir.function_type(result, &draft.parts, variadic)?
            }
            LITERAL_STRUCT => {
                let packed = fields.flag()?;
                self.parts(fields.0, draft)?;
                self.ir.struct_type(&draft.parts, packed)?
            }
            OPAQUE => self.named_struct(draft)?,
            NAMED_STRUCT => {
                let ty = self.named_struct(draft)?;
                let packed = fields.flag()?;
                self.parts(fields.0, draft)?;
                self.ir.set_struct_body(ty, &draft.parts, packed)?;
                ty
            }
            TARGET => {
                let name = std::mem::take(&mut draft.name);
                self.parts(fields.counted()?, draft)?;
                self.ir.target_type(name, &draft.parts, fields.words(&mut self.words)?)
            }
            _ => return Err(unknown("type record", code)),
        })
    }
}

pub(super) fn check_nesting(depth: u32) -> Result<(), Error> {
    if depth <= limits::NESTING {
        return Ok(());
    }
    let limit = limits::NESTING;
    Err(Error::limit(format!("a type or a constant nests deeper than the limit of {limit}")))
}
