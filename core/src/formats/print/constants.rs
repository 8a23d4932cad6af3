//! Values as operands: constants written out, anything else by its name.

use super::Printer;
use super::out::Out;
use super::repeats::Part;
use crate::ir::Type;
use crate::vocabulary::schema::flag;
use crate::vocabulary::{Kind, Opcode, StrId, TypeId, ValueId};

impl Printer<'_> {
    /// `i32 7`
    #[inline]
    pub(super) fn typed_value(&mut self, value: ValueId) -> &mut Out {
        self.ty(self.ir.type_of(value)).text(" ");
        self.value(value)
    }

    pub(super) fn typed_values(&mut self, values: impl IntoIterator<Item = ValueId>) -> &mut Out {
        self.list(values, |printer, value| _ = printer.typed_value(value))
    }

    #[inline]
    pub(super) fn value(&mut self, value: ValueId) -> &mut Out {
        match self.ir.kind(value) {
            kind if kind.is_global() => self.name("@", value),
            kind @ (Kind::Integer | Kind::Float | Kind::Null | Kind::MetadataValue) => {
                self.constant(value, kind)
            }
            kind if kind.is_uniqued() => {
                self.shared(Part::Constant(value), |printer| _ = printer.constant(value, kind))
            }
            _ => self.name("%", value),
        }
    }

    fn constant(&mut self, value: ValueId, kind: Kind) -> &mut Out {
        let ir = self.ir;
        let ty = ir.type_of(value);
        match kind {
            // A constant that shares its parts can be far longer than its input, so a failed sink
            // must end the work.
            _ if self.result.is_err() => &mut self.out,
            Kind::Integer | Kind::Float => self.number(ty, ir.store.payload(value).into()),
            Kind::WideFloat => self.number(ty, ir.float_bits(value).unwrap_or(0)),
            Kind::WideInteger => self.out.signed(
                ir.wide_words(value).unwrap_or(&[]),
                ir.integer_or_byte_bits(ty).unwrap_or(1),
            ),
            Kind::Undef => self.out.text("undef"),
            Kind::Poison => self.out.text("poison"),
            Kind::Null if ty == TypeId::TOKEN => self.out.text("none"),
            Kind::Null => self.out.text(if ir.address_space(ty).is_some() {
                "null"
            } else {
                "zeroinitializer"
            }),
            Kind::Data => self.data(value, ty),
            Kind::Aggregate => self.aggregate(value, ty),
            Kind::Expression => self.expression(value),
            Kind::BlockAddress => {
                self.out.text("blockaddress(");
                self.list(ir.operands(value), |printer, operand| _ = printer.value(operand))
                    .text(")")
            }
            Kind::DsoLocalEquivalent | Kind::NoCfi => {
                self.out.text(if kind == Kind::NoCfi {
                    "no_cfi "
                } else {
                    "dso_local_equivalent "
                });
                self.value(ir.operand(value, 0))
            }
            Kind::PtrAuth => {
                let needed =
                    ir.operands(value).rposition(|operand| !is_default_of_ptr_auth(self, operand));
                self.out.text("ptrauth (");
                self.typed_values(ir.operands(value).take(needed.unwrap_or(0).max(1) + 1)).text(")")
            }
            Kind::InlineAsm => {
                let shape = ir.shape(value);
                let [text, constraints] =
                    [0, 1].map(|index| ir.string(StrId(ir.list(shape.list)[index])));
                self.out.text("asm").flag_words(&flag::INLINE_ASM, shape.flags);
                self.out.text(" ").string(text).text(", ").string(constraints)
            }
            _ => self.metadata(ir.metadata_of(value)),
        }
    }

    /// An integer of at most 64 bits, or any floating-point number.
    #[inline]
    fn number(&mut self, ty: TypeId, bits: u128) -> &mut Out {
        match ty.float_format() {
            Some(format) => self.out.float(format, bits),
            None if ty == TypeId::I1 => self.out.boolean(bits != 0),
            None => self.out.integer(bits as u64, self.ir.integer_or_byte_bits(ty).unwrap_or(64)),
        }
    }

    fn data(&mut self, value: ValueId, ty: TypeId) -> &mut Out {
        let data = self.ir.data_of(value).expect("the value is data");
        let is_vector = self.ir.lanes(ty).1.is_some();
        if self.ir.string_length(ty).is_some() {
            return self.out.text("c").string(data.bytes);
        }
        let is_splat =
            is_vector && data.bytes[data.width..] == data.bytes[..data.bytes.len() - data.width];
        let (open, close) = brackets(is_vector, is_splat);
        self.out.text(open);
        let numbers = data.numbers().take(if is_splat { 1 } else { usize::MAX });
        let print = |printer: &mut Self, number: u64| {
            printer.ty(data.element).text(" ");
            printer.number(data.element, number.into());
        };
        self.list(numbers, print).text(close)
    }

    fn aggregate(&mut self, value: ValueId, ty: TypeId) -> &mut Out {
        let ir = self.ir;
        let elements = self.ir.operands(value);
        if let Type::Struct(layout) = ir.ty(ty) {
            return self.braces(layout.packed, elements, |printer, element| {
                _ = printer.typed_value(element)
            });
        }
        let is_vector = ir.lanes(ty).1.is_some();
        let first = ir.operand(value, 0);
        let is_splat =
            is_vector && self.is_number(first) && elements.clone().all(|element| element == first);
        let (open, close) = brackets(is_vector, is_splat);
        self.out.text(open);
        self.typed_values(elements.take(if is_splat { 1 } else { usize::MAX })).text(close)
    }

    fn is_number(&self, value: ValueId) -> bool {
        (Kind::Integer..=Kind::WideFloat).contains(&self.ir.kind(value))
    }

    fn expression(&mut self, value: ValueId) -> &mut Out {
        let ir = self.ir;
        let shape = self.ir.shape(value);
        if let Some(element) = self.scalable_splat(value) {
            self.out.text("splat (");
            return self.typed_value(element).text(")");
        }
        self.out.text(shape.opcode.keyword()).flag_words(&flag::INSTRUCTION, shape.flags);
        if let Some(range) = ir.list(shape.list).first_chunk() {
            self.out.text(" inrange").offset_range(range);
        }
        self.out.text(" (");
        if shape.opcode == Opcode::GetElementPtr {
            self.ty(shape.element).text(", ");
        }
        self.typed_values(ir.operands(value));
        if shape.opcode.kind() == Some(Kind::Cast) {
            self.out.text(" to ");
            self.ty(shape.ty);
        }
        self.out.text(")")
    }

    /// The number in every lane, if the expression is the form in which a scalable splat is held.
    fn scalable_splat(&self, value: ValueId) -> Option<ValueId> {
        let ir = self.ir;
        let operands = |value, opcode| {
            (ir.opcode(value) == opcode).then(|| [0, 1, 2].map(|index| ir.operand(value, index)))
        };
        let [inserted, other, mask] = operands(value, Opcode::ShuffleVector)?;
        let [vector, element, lane] = operands(inserted, Opcode::InsertElement)?;
        let scalable = matches!(ir.lanes(ir.type_of(value)).1, Some((_, true)));
        let blank = vector == other
            && ir.kind(vector) == Kind::Poison
            && ir.type_of(vector) == ir.type_of(value);
        let spreads =
            ir.is_null(mask) && ir.is_null(lane) && self.is_number(element) && !ir.is_null(element);
        (scalable && blank && spreads).then_some(element)
    }
}

/// What a reader takes for an operand of `ptrauth` that is left out.
fn is_default_of_ptr_auth(printer: &Printer, operand: ValueId) -> bool {
    printer.ir.is_null(operand) && matches!(printer.ir.type_of(operand), TypeId::PTR | TypeId::I64)
}

fn brackets(is_vector: bool, is_splat: bool) -> (&'static str, &'static str) {
    match (is_vector, is_splat) {
        (_, true) => ("splat (", ")"),
        (true, _) => ("<", ">"),
        _ => ("[", "]"),
    }
}
