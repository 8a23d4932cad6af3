//! What a module says of itself, its comdats, and the definitions of its types.

use super::names::Name;
use super::outline::Span;
use super::types::NamedType;
use super::{AddressSpaces, Located, Reader, Result, check};
use crate::ir::{AssemblyProperties, AssemblyText, Comdat, Selection};

impl Reader<'_, '_> {
    pub(super) fn preamble(&mut self, spans: &[Span]) -> Result<()> {
        // Structs may be named before they are defined.
        for span in spans {
            self.text.position = span.start as usize;
            if self.text.peek() == b'%' {
                self.declare_struct()?;
            }
        }
        let mut assembly = AssemblyText::default();
        self.each(spans, |reader| match reader.text.peek() {
            b'%' => reader.type_definition(),
            b'$' => reader.comdat_definition(),
            b'm' => reader.module_assembly(&mut assembly),
            _ => reader.module_property(),
        })?;
        self.ir.set_module_assembly(self.module, &assembly);
        Ok(())
    }

    fn module_property(&mut self) -> Result<()> {
        let is_target = self.text.eat_word("target");
        let property = self.text.word();
        if is_target && property != b"triple" && property != b"datalayout" {
            return Err(self.text.expected("`triple` or `datalayout`"));
        }
        self.text.advance(property.len());
        self.text.expect(b'=')?;
        let start = self.text;
        let value = self.ir.intern(&self.text.string()?);
        let module = self.ir.module_mut(self.module);
        match property {
            b"triple" => module.triple = value,
            b"datalayout" => {
                module.data_layout = value;
                self.spaces = AddressSpaces::of({ start }.raw_string()?.0).map_err(|part| {
                    start.error(format!(
                        "`{}` is malformed in this data layout",
                        String::from_utf8_lossy(part)
                    ))
                })?;
            }
            _ => module.source_filename = value,
        }
        Ok(())
    }

    /// `module asm(target_cpu: "x") "line" "line"`, where the properties may be left out.
    fn module_assembly(&mut self, assembly: &mut AssemblyText) -> Result<()> {
        self.text.expect_word("module")?;
        self.text.expect_word("asm")?;
        let properties = self.assembly_properties()?;
        let first = self.text.string()?;
        // Up to LLVM 22, which has only this form, a newline at the end is the line's own.
        let is_old_form = properties == AssemblyProperties::default() && self.text.peek() != b'"';
        assembly.add(properties, &first);
        if !(is_old_form && first.ends_with(b"\n")) {
            assembly.add(properties, b"\n");
        }
        while self.text.peek() == b'"' {
            assembly.add(properties, &self.text.string()?);
            assembly.add(properties, b"\n");
        }
        Ok(())
    }

    fn assembly_properties(&mut self) -> Result<AssemblyProperties> {
        let mut properties = AssemblyProperties::default();
        if !self.text.eat(b'(') {
            return Ok(properties);
        }
        let mut first = true;
        while self.text.next_item(b')', &mut first)? {
            let start = self.text;
            let name = self.text.eat_key();
            let name = name.ok_or_else(|| start.expected("a property, such as `target_cpu:`"))?;
            properties.set(name, self.interned_string()?).at(start.position)?;
        }
        Ok(properties)
    }

    fn comdat_definition(&mut self) -> Result<()> {
        let start = self.text.position;
        let Name::Text(name) = self.text.name()? else {
            return check(false, start, "a comdat needs a name");
        };
        self.text.expect(b'=')?;
        self.text.expect_word("comdat")?;
        let selection = self.text.eat_keyword(Selection::from_keyword);
        let selection = selection
            .ok_or_else(|| self.text.expected("a comdat's selection kind, such as `any`"))?;
        let comdat = Comdat { name: self.ir.intern(&name), selection };
        let id = self.ir.module_mut(self.module).add_comdat(comdat);
        check(self.comdats.insert(name, id).is_none(), start, "this comdat is defined twice")
    }

    fn declare_struct(&mut self) -> Result<()> {
        let start = self.text.position;
        let name = self.text.name()?;
        self.text.expect(b'=')?;
        self.text.expect_word("type")?;
        if !self.text.at_word("opaque") && !self.text.at_struct() {
            return Ok(());
        }
        let text = self.ir.intern(name.text());
        let named = NamedType { ty: self.ir.create_struct(self.module, text), depth: 0 };
        check(self.named_types.insert(name, named).is_none(), start, "this type is defined twice")
    }

    fn type_definition(&mut self) -> Result<()> {
        let start = self.text.position;
        let name = self.text.name()?;
        self.text.expect(b'=')?;
        self.text.expect_word("type")?;
        if self.text.eat_word("opaque") {
            return Ok(());
        }
        if self.text.at_struct() {
            let ty = self.named_types[&name].ty;
            let base = self.scratch.types.len();
            let packed = self.push_fields()?;
            self.ir.set_struct_body(ty, &self.scratch.types[base..], packed).at(start)?;
            self.scratch.types.truncate(base);
            return Ok(());
        }
        self.deepest = 0;
        let named = NamedType { ty: self.ty()?, depth: self.deepest };
        check(self.named_types.insert(name, named).is_none(), start, "this type is defined twice")
    }
}
