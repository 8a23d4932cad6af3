//! Attributes, where they stand and in groups.

use super::Printer;
use super::out::Out;
use super::repeats::Part;
use crate::ir::Attribute;
use crate::vocabulary::schema::attribute::Payload;
use crate::vocabulary::{AttributeSetId, StrId};

impl Printer<'_> {
    /// Each attribute, with a space before it.
    #[inline]
    pub(super) fn attributes(&mut self, set: AttributeSetId) -> &mut Out {
        if set != AttributeSetId::EMPTY {
            self.shared(Part::Attributes(set), |printer| {
                printer.ir.attributes(set).for_each(|it| printer.attribute(it, false));
            });
        }
        &mut self.out
    }

    /// ` #3`, unless the set is empty.
    pub(super) fn attribute_group(&mut self, set: AttributeSetId) {
        if set != AttributeSetId::EMPTY {
            self.out.text(" #").number(self.attribute_groups.number(set));
        }
    }

    pub(super) fn attribute_group_definitions(&mut self) {
        self.section(
            self.attribute_groups.order.clone().into_iter().enumerate(),
            |printer, (number, set)| {
                printer.out.text("attributes #").number(number).text(" = {");
                printer.ir.attributes(set).for_each(|attribute| printer.attribute(attribute, true));
                printer.out.text(" }");
            },
        );
    }

    fn attribute(&mut self, attribute: Attribute, in_group: bool) {
        let ir = self.ir;
        self.out.text(" ").text(attribute.kind().map_or("", |kind| kind.keyword()));
        match attribute {
            Attribute::Flag(_) => {}
            Attribute::Integer(kind, value) => {
                if let Payload::Integer(syntax) = kind.payload() {
                    self.out.integer_payload(syntax, value, in_group);
                }
            }
            Attribute::Type(_, ty) => {
                self.out.text("(");
                self.ty(ty).text(")");
            }
            Attribute::Ranges(kind, list) if kind.payload() == Payload::Range => {
                let (&bits, bounds) =
                    ir.list(list).split_first().expect("a range begins with its width");
                let (lower, upper) = bounds.split_at(bounds.len() / 2);
                self.out
                    .text("(i")
                    .number(bits)
                    .text(" ")
                    .signed(lower, bits)
                    .text(", ")
                    .signed(upper, bits)
                    .text(")");
            }
            Attribute::Ranges(_, list) => {
                self.out.text("(");
                self.list(ir.list(list).as_chunks().0, |printer, range| {
                    _ = printer.out.offset_range(range)
                })
                .text(")");
            }
            Attribute::String { key, value } => {
                self.shared_string(key, Out::string);
                if value != StrId::EMPTY {
                    self.out.text("=");
                    self.shared_string(value, Out::string);
                }
            }
        }
    }
}

impl Out {
    /// `(-4, 8)`, from the words of two 64-bit bounds.
    pub(super) fn offset_range(&mut self, words: &[u32; 4]) -> &mut Self {
        self.text("(").signed(&words[..2], 64).text(", ").signed(&words[2..], 64).text(")")
    }
}
