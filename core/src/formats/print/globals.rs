//! Comdats, variables, aliases, ifuncs and functions.

use super::Printer;
use super::names::Numbering;
use super::out::Out;
use crate::vocabulary::schema::{calling_convention, flag};
use crate::vocabulary::{
    Flags, Kind, Linkage, Opcode, Shape, StrId, ThreadLocal, ValueId, Visibility, narrow,
};

impl Printer<'_> {
    /// In the order of their first use, and then those without one.
    pub(super) fn comdats(&mut self) {
        let (ir, module) = (self.ir, self.module);
        let comdats = &ir.module(module).comdats;
        let users = ir.globals(module, Kind::Variable).chain(ir.globals(module, Kind::Function));
        let mut numbering = Numbering::default();
        for index in users
            .filter_map(|global| ir.comdat(global))
            .map(|id| id.0)
            .chain(0..narrow(comdats.len()))
        {
            numbering.number(index);
        }
        self.section(numbering.order, |printer, index| {
            let comdat = comdats[index as usize];
            printer
                .out
                .text("$")
                .name(ir.string(comdat.name))
                .text(" = comdat ")
                .text(comdat.selection.keyword());
        });
    }

    /// A variable, an alias or an ifunc.
    pub(super) fn variable(&mut self, global: ValueId) {
        let ir = self.ir;
        let shape = self.ir.shape(global);
        let extras = ir.extras(&shape);
        let initializer = ir.initializer(global);
        let is_variable = shape.kind == Kind::Variable;
        self.name("@", global).text(" =");
        self.out
            .text_if(
                initializer.is_none() && shape.binding.linkage == Linkage::External,
                " external",
            )
            .binding(&shape);
        self.out.flag_words(&flag::UNNAMED_ADDRESS, shape.flags);
        if is_variable {
            self.out.address_space(ir.address_space(shape.ty).unwrap_or(0), 0);
            self.out.text_if(
                shape.flags.contains(Flags::EXTERNALLY_INITIALIZED),
                " externally_initialized",
            );
            self.out.text(if shape.flags.contains(Flags::CONSTANT) {
                " constant "
            } else {
                " global "
            });
        } else {
            self.out.text(if shape.kind == Kind::Alias { " alias " } else { " ifunc " });
        }
        self.ty(shape.element);
        if let Some(value) = initializer {
            self.out.text(if is_variable { " " } else { ", " });
            let shows_its_type = !matches!(ir.opcode(value), Opcode::None | Opcode::ExtractElement);
            if is_variable || shows_its_type {
                self.value(value)
            } else {
                self.typed_value(value)
            };
        }
        self.property(", section ", extras.section);
        self.property(", partition ", extras.partition);
        self.property(", code_model ", extras.code_model);
        flag::SANITIZER
            .split_flags(shape.flags.bits(), |keyword| _ = self.out.text(", ").text(keyword));
        self.comdat(", comdat", global);
        self.out.alignment(", align ", &shape);
        self.attachments(", ", global);
        self.attribute_group(ir.function_attributes(shape.attributes));
    }

    pub(super) fn function(&mut self, function: ValueId) {
        let ir = self.ir;
        let shape = self.ir.shape(function);
        let extras = ir.extras(&shape);
        let has_body = !ir.is_declaration(function);
        let signature = ir.signature(shape.element).expect("a function has a function type");
        self.out.text(if has_body { "define" } else { "declare" });
        if !has_body {
            self.attachments(" ", function);
        }
        self.out.binding(&shape).calling_convention(shape.code);
        self.attributes(ir.result_attributes(shape.attributes)).text(" ");
        self.ty(signature.result);
        self.name(" @", function).text("(");
        self.list(ir.arguments(function).enumerate(), |printer, (index, argument)| {
            printer.ty(ir.type_of(argument));
            printer.attributes(ir.parameter_attributes(shape.attributes, index));
            if has_body {
                printer.name(" %", argument);
            }
        });
        self.out.ellipsis(signature.variadic, signature.parameters.len()).text(")");
        self.out.flag_words(&flag::UNNAMED_ADDRESS, shape.flags);
        self.out.address_space(ir.address_space(shape.ty).unwrap_or(0), self.program_space);
        self.attribute_group(ir.function_attributes(shape.attributes));
        self.property(" section ", extras.section);
        self.property(" partition ", extras.partition);
        self.comdat(" comdat", function);
        self.out.alignment(" align ", &shape);
        if let Some(align) = extras.preferred_align {
            self.out.text(" prefalign(").number(align.bytes()).text(")");
        }
        self.property(" gc ", extras.collector);
        let parts = ir.function_parts(function);
        for (keyword, part) in [
            (" prefix ", parts.prefix),
            (" prologue ", parts.prologue),
            (" personality ", parts.personality),
        ] {
            if let Some(part) = part {
                self.out.text(keyword);
                self.typed_value(part);
            }
        }
        if has_body {
            self.attachments(" ", function);
            self.body(function, signature.variadic);
        }
    }

    fn body(&mut self, function: ValueId, variadic: bool) {
        let ir = self.ir;
        self.out.text(" {\n");
        for (index, block) in ir.blocks(function).enumerate() {
            if index > 0 || !ir.name(block).is_empty() {
                self.name(if index > 0 { "\n" } else { "" }, block).text(":\n");
            }
            for instruction in ir.instructions(block) {
                ir.records(instruction).for_each(|record| self.debug_record(&record));
                self.instruction(instruction, variadic);
                self.end_line();
            }
        }
        self.out.text("}");
    }

    fn property(&mut self, keyword: &str, value: StrId) {
        if value != StrId::EMPTY {
            self.out.text(keyword);
            self.shared_string(value, Out::string);
        }
    }

    fn comdat(&mut self, keyword: &str, global: ValueId) {
        let Some(comdat) = self.ir.comdat(global) else { return };
        let name = self.ir.module(self.module).comdats[comdat.0 as usize].name;
        self.out.text(keyword);
        if name != self.ir.name_id(global) || name == StrId::EMPTY {
            self.out.text("($");
            self.shared_string(name, Out::name).text(")");
        }
    }
}

impl Out {
    /// Linkage, preemption, visibility, DLL storage and the thread-local model, without what is
    /// implied.
    fn binding(&mut self, shape: &Shape) -> &mut Self {
        let binding = shape.binding;
        let restricted = binding.visibility != Visibility::Default;
        let implied_local =
            binding.linkage.is_local() || restricted && binding.linkage != Linkage::ExternWeak;
        self.word(if binding.linkage == Linkage::External {
            ""
        } else {
            binding.linkage.keyword()
        });
        self.text_if(shape.flags.contains(Flags::DSO_LOCAL) && !implied_local, " dso_local");
        self.word(if restricted { binding.visibility.keyword() } else { "" })
            .word(binding.dll_storage.keyword());
        match binding.thread_local {
            ThreadLocal::No => self,
            ThreadLocal::GeneralDynamic => self.text(" thread_local"),
            model => self.text(" thread_local(").text(model.keyword()).text(")"),
        }
    }

    pub(super) fn calling_convention(&mut self, number: u16) -> &mut Self {
        let number = u32::from(number);
        match calling_convention::KEYWORDS.name(number.into()) {
            _ if number == 0 => self,
            Some(keyword) => self.word(keyword),
            None if calling_convention::RISCV_VLS.contains(&number) => self
                .text(" riscv_vls_cc(")
                .number(calling_convention::vector_bits(number))
                .text(")"),
            None => self.text(" cc").number(number),
        }
    }

    #[inline]
    pub(super) fn alignment(&mut self, keyword: &str, shape: &Shape) -> &mut Self {
        match shape.access.align {
            Some(align) => self.text(keyword).number(align.bytes()),
            None => self,
        }
    }
}
