//! Types, and the definitions of identified structs.

use super::Printer;
use super::out::Out;
use super::repeats::Part;
use crate::ir::{Ir, Struct, Type};
use crate::vocabulary::{StrId, TypeId};

/// A type as an error message shows it, cut short if it is long.
#[cold]
pub(crate) fn type_text(ir: &Ir, ty: TypeId) -> String {
    let mut shown = [0; 200];
    let mut rest = &mut shown[..];
    let mut printer = Printer::new(ir, &mut rest);
    printer.ty(ty);
    printer.flush();
    let cut = printer.result.is_err();
    let spare = rest.len();
    String::from_utf8_lossy(&shown[..shown.len() - spare]).into_owned()
        + if cut { "..." } else { "" }
}

impl Printer<'_> {
    #[inline]
    pub(super) fn ty(&mut self, ty: TypeId) -> &mut Out {
        match ty {
            TypeId::PTR => self.out.text("ptr"),
            TypeId::I64 => self.out.text("i64"),
            TypeId::I32 => self.out.text("i32"),
            _ => self.shared(Part::Type(ty), |printer| _ = printer.rarer_type(ty)),
        }
    }

    fn rarer_type(&mut self, ty: TypeId) -> &mut Out {
        let ir = self.ir;
        match ir.ty(ty) {
            // A type that shares its parts can be far longer than its input, so a failed sink must
            // end the work.
            _ if self.result.is_err() => &mut self.out,
            Type::Void => self.out.text("void"),
            Type::Label => self.out.text("label"),
            Type::Metadata => self.out.text("metadata"),
            Type::Token => self.out.text("token"),
            Type::X86Amx => self.out.text("x86_amx"),
            Type::Float(format) => self.out.text(format.keyword()),
            Type::Integer(bits) => self.out.text("i").number(bits),
            Type::Byte(bits) => self.out.text("b").number(bits),
            Type::Pointer(space) => self.out.text("ptr").address_space(space, 0),
            Type::Vector { element, len, scalable } => {
                self.out.text("<").text_if(scalable, "vscale x ").number(len).text(" x ");
                self.ty(element).text(">")
            }
            Type::Array { element, len } => {
                self.out.text("[").number(len).text(" x ");
                self.ty(element).text("]")
            }
            Type::Struct(Struct { name: Some(StrId::EMPTY), .. }) => {
                self.out.text("%").number(self.unnamed_structs.number(ty))
            }
            Type::Struct(Struct { name: Some(name), .. }) => {
                self.out.text("%").name(ir.string(name))
            }
            Type::Struct(body) => self.struct_body(body),
            Type::Function(signature) => {
                self.ty(signature.result).text(" (");
                self.list(signature.parameters, |printer, &parameter| _ = printer.ty(parameter));
                self.out.ellipsis(signature.variadic, signature.parameters.len()).text(")")
            }
            Type::Target { name, types, integers } => {
                self.out.text("target(").string(ir.string(name)).text_if(!types.is_empty(), ", ");
                self.list(types, |printer, &parameter| _ = printer.ty(parameter));
                integers
                    .iter()
                    .fold(&mut self.out, |out, &integer| out.text(", ").number(integer))
                    .text(")")
            }
        }
    }

    fn struct_body(&mut self, body: Struct) -> &mut Out {
        if body.opaque {
            return self.out.text("opaque");
        }
        self.braces(body.packed, body.fields.iter(), |printer, &field| _ = printer.ty(field))
    }

    /// `{ a, b }`, `{}` or `<{ a }>`, for a struct type and for its constants.
    pub(super) fn braces<T>(
        &mut self,
        packed: bool,
        items: impl ExactSizeIterator<Item = T>,
        print: impl FnMut(&mut Self, T),
    ) -> &mut Out {
        let filled = items.len() > 0;
        self.out.text_if(packed, "<").text("{").text_if(filled, " ");
        self.list(items, print).text_if(filled, " ").text("}").text_if(packed, ">")
    }

    fn struct_name(&self, ty: TypeId) -> &[u8] {
        if let Type::Struct(Struct { name: Some(name), .. }) = self.ir.ty(ty) {
            self.ir.string(name)
        } else {
            &[]
        }
    }

    pub(super) fn has_unnamed_structs(&self) -> bool {
        self.ir.module(self.module).structs.iter().any(|&ty| self.struct_name(ty).is_empty())
    }

    /// Those without a name by their number, then the others by their name.
    pub(super) fn struct_definitions(&mut self) {
        let structs = self.ir.module(self.module).structs.iter().copied();
        let rehearsal = self.muted;
        let (unnamed, mut named): (Vec<_>, Vec<_>) =
            structs.partition(|&ty| self.struct_name(ty).is_empty());
        named.sort_by(|&a, &b| self.struct_name(a).cmp(self.struct_name(b)));
        if !(unnamed.is_empty() && named.is_empty()) {
            self.begin_section();
        }
        // A definition may be the first use of another. Those with no use at all come last.
        let mut done = 0;
        let mut unused = unnamed.into_iter().filter(|_| !rehearsal);
        loop {
            if let Some(&ty) = self.unnamed_structs.order.get(done) {
                self.struct_definition(ty);
                done += 1;
            } else if let Some(ty) = unused.next() {
                self.unnamed_structs.number(ty);
            } else {
                break;
            }
        }
        named.into_iter().for_each(|ty| self.struct_definition(ty));
    }

    fn struct_definition(&mut self, ty: TypeId) {
        self.ty(ty).text(" = type ");
        if let Type::Struct(body) = self.ir.ty(ty) {
            self.struct_body(body);
        }
        self.end_line();
    }
}

impl Out {
    /// ` addrspace(1)`, unless both it and the default are 0.
    pub(super) fn address_space(&mut self, space: u32, default: u32) -> &mut Self {
        if space == 0 && default == 0 {
            self
        } else {
            self.text(" addrspace(").number(space).text(")")
        }
    }

    /// The `...` after so many parameters.
    pub(super) fn ellipsis(&mut self, wanted: bool, parameters: usize) -> &mut Self {
        if wanted { self.comma(parameters).text("...") } else { self }
    }
}
