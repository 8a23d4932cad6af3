//! Constants. The type has always been read before, and says what may follow.

use super::{Located, Reader, Result, check};
use crate::formats::print::type_text;
use crate::ir::Type;
use crate::support::Error;
use crate::vocabulary::{Kind, Opcode, Shape, TypeId, ValueId};

impl Reader<'_, '_> {
    pub(super) fn typed_constant(&mut self) -> Result<ValueId> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    #[inline]
    pub(super) fn constant(&mut self, ty: TypeId) -> Result<ValueId> {
        let start = self.text.position;
        if self.ir.integer_bits(ty).is_some()
            && let Some(number) = self.text.eat_short_number()
        {
            return self.ir.integer(ty, number.into()).at(start);
        }
        self.rarer_constant(ty)
    }

    fn rarer_constant(&mut self, ty: TypeId) -> Result<ValueId> {
        let start = self.text.position;
        let value = match self.text.peek() {
            b'@' => self.global()?,
            b'[' | b'{' | b'<' => return self.nested(|reader| reader.aggregate(ty)),
            b'%' => return Err(self.text.error("a constant is needed here, not a local value")),
            _ if self.text.at_number() => return self.number(ty),
            _ => self.keyword_constant(ty)?,
        };
        self.of_type(value, ty, start)
    }

    /// The value, if it has this type.
    #[inline]
    pub(super) fn of_type(&self, value: ValueId, ty: TypeId, position: usize) -> Result<ValueId> {
        let actual = self.ir.type_of(value);
        if actual == ty {
            Ok(value)
        } else {
            Err(self.mistyped(position, "this value", actual, ty))
        }
    }

    #[cold]
    fn unfit(&self, position: usize, what: &str, ty: TypeId) -> Error {
        Error::at(position, format!("{what} cannot be of the type `{}`", type_text(self.ir, ty)))
    }

    /// As in LLVM, an integer is cut to its type without a word.
    fn number(&mut self, ty: TypeId) -> Result<ValueId> {
        let start = self.text.position;
        if let Some(format) = ty.float_format() {
            return self.ir.float(ty, self.text.float(format)?).at(start);
        }
        let bits = self.ir.integer_or_byte_bits(ty);
        let bits = bits.ok_or_else(|| self.unfit(start, "a number", ty))?;
        self.text.integer()?.limbs(bits, &mut self.scratch.limbs);
        self.ir.wide_integer(ty, &self.scratch.limbs, false).at(start)
    }

    fn keyword_constant(&mut self, ty: TypeId) -> Result<ValueId> {
        let before = self.text;
        let word = self.text.word();
        let start = before.position;
        self.text.advance(word.len());
        match word {
            b"null" if self.ir.address_space(ty).is_none() => Err(self.unfit(start, "`null`", ty)),
            b"undef" | b"poison" | b"zeroinitializer" if self.is_opaque(ty) => {
                Err(self.unfit(start, "a constant", ty))
            }
            b"null" | b"zeroinitializer" => self.ir.null(ty).at(start),
            b"none" => self.ir.null(TypeId::TOKEN).at(start),
            b"undef" => self.ir.undef(ty).at(start),
            b"poison" => self.ir.poison(ty).at(start),
            b"true" | b"false" => self.ir.integer(TypeId::I1, (word == b"true").into()).at(start),
            b"c" => {
                let bytes = self.text.string_in(&mut self.scratch.bytes)?;
                if self.ir.string_length(ty) == Some(bytes.len() as u64) {
                    return self.ir.data(ty, bytes).at(start);
                }
                let what = format!("a string of {} bytes", bytes.len());
                Err(self.unfit(start, &what, ty))
            }
            b"dso_local_equivalent" | b"no_cfi" => {
                let kind = if word == b"no_cfi" { Kind::NoCfi } else { Kind::DsoLocalEquivalent };
                let global = self.global()?;
                self.ir.global_wrapper(kind, global).at(start)
            }
            b"blockaddress" => {
                self.text.expect(b'(')?;
                let function = self.global()?;
                self.text.expect(b',')?;
                let block = self.block_of(function)?;
                self.text.expect(b')')?;
                self.ir.block_address(function, block).at(start)
            }
            b"splat" => {
                self.text.expect(b'(')?;
                let element = self.nested(Self::typed_constant)?;
                self.text.expect(b')')?;
                self.ir.splat(ty, element).at(start)
            }
            b"ptrauth" => self.nested(|reader| reader.ptr_auth(start)),
            _ => match Opcode::from_keyword(word).filter(|_| !word.is_empty()) {
                Some(opcode) => self.nested(|reader| reader.expression(opcode, start)),
                None => Err(before.expected("a value")),
            },
        }
    }

    fn aggregate(&mut self, ty: TypeId) -> Result<ValueId> {
        let start = self.text.position;
        let (is_struct, bracket) = (self.text.at_struct(), self.text.peek());
        let fits = match self.ir.ty(ty) {
            Type::Struct(layout) => is_struct && layout.packed == (bracket == b'<'),
            Type::Vector { .. } => !is_struct && bracket == b'<',
            Type::Array { .. } => bracket == b'[',
            _ => false,
        };
        if !fits {
            return Err(self.unfit(start, "a constant in these brackets", ty));
        }
        let packed = is_struct && self.text.eat(b'<');
        self.text.advance(1);
        let close = if is_struct {
            b'}'
        } else if bracket == b'<' {
            b'>'
        } else {
            b']'
        };
        if bracket == b'[' && self.text.peek() == close && self.ir.element_type(ty, 0).is_none() {
            // LLVM reads `[]` so.
            self.text.advance(1);
            return self.ir.poison(ty).at(start);
        }
        if let Some(data) = self.plain_data(ty, close, start)? {
            return Ok(data);
        }
        let base = self.push_constants(close)?;
        if packed {
            self.text.expect(b'>')?;
        }
        let value = self.ir.aggregate(ty, &self.scratch.constants[base..]).at(start);
        self.scratch.constants.truncate(base);
        value
    }

    /// Reads a list of plain numbers straight into bytes, without a constant for each. Any other
    /// list is left unread.
    fn plain_data(&mut self, ty: TypeId, close: u8, start: usize) -> Result<Option<ValueId>> {
        let Some((element, width, _)) = self.ir.data_form(ty) else { return Ok(None) };
        let before = self.text;
        let mut first = true;
        self.scratch.bytes.clear();
        while self.text.next_item(close, &mut first)? {
            if self.ty()? != element || !self.text.at_number() {
                self.text = before;
                return Ok(None);
            }
            let bits = match element.float_format() {
                Some(format) => self.text.float(format)? as u64,
                None => match self.text.eat_short_number() {
                    Some(number) => number.into(),
                    None => {
                        self.text.integer()?.limbs(64, &mut self.scratch.limbs);
                        self.scratch.limbs[0]
                    }
                },
            };
            self.scratch.bytes.extend_from_slice(&bits.to_le_bytes()[..width]);
        }
        self.ir.data(ty, &self.scratch.bytes).at(start).map(Some)
    }

    /// Pushes typed constants up to `close`, and says where they begin.
    fn push_constants(&mut self, close: u8) -> Result<usize> {
        let base = self.scratch.constants.len();
        let mut first = true;
        while self.text.next_item(close, &mut first)? {
            // Before LLVM 19 this marked an index of `getelementptr`. LLVM drops it from old
            // bitcode too.
            if close == b')' {
                self.text.eat_word("inrange");
            }
            let element = self.typed_constant()?;
            self.scratch.constants.push(element);
        }
        Ok(base)
    }

    fn ptr_auth(&mut self, start: usize) -> Result<ValueId> {
        self.text.expect(b'(')?;
        let base = self.push_constants(b')')?;
        check(
            (2..=5).contains(&(self.scratch.constants.len() - base)),
            start,
            "`ptrauth` takes two to five operands",
        )?;
        let mut operands = [self.ir.null(TypeId::PTR).at(start)?; 5];
        operands[2] = self.ir.integer(TypeId::I64, 0).at(start)?;
        operands
            .iter_mut()
            .zip(self.scratch.constants.drain(base..))
            .for_each(|(operand, given)| *operand = given);
        self.ir.ptr_auth(operands).at(start)
    }

    fn expression(&mut self, opcode: Opcode, start: usize) -> Result<ValueId> {
        let mut shape = Shape::new(opcode);
        if shape.kind != Kind::Cast {
            shape.flags = self.instruction_flags();
        }
        if opcode == Opcode::GetElementPtr && self.text.eat_word("inrange") {
            let base = self.scratch.words.len();
            self.push_offset_range()?;
            shape.list = self.pop_list(base);
        }
        if !self.text.eat(b'(') {
            return Err(Error::at(
                start,
                format!("expected a value, found `{}`", opcode.keyword()),
            ));
        }
        let base = self.scratch.constants.len();
        if shape.kind == Kind::Cast {
            let operand = self.typed_constant()?;
            self.scratch.constants.push(operand);
            self.text.expect_word("to")?;
            shape.ty = self.ty()?;
            self.text.expect(b')')?;
        } else {
            if opcode == Opcode::GetElementPtr {
                shape.element = self.ty()?;
                self.text.expect(b',')?;
            }
            self.push_constants(b')')?;
        }
        let value = self.ir.expression(&shape, &self.scratch.constants[base..]).at(start);
        self.scratch.constants.truncate(base);
        value
    }
}
