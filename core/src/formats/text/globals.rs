//! What all globals share. Their headers are read first; what may name other globals or metadata
//! comes later.

use std::ops::Range;

use super::names::Name;
use super::outline::Span;
use super::{Located, Reader, Result, check};
use crate::ir::GlobalExtras;
use crate::storage::Part;
use crate::support::Error;
use crate::vocabulary::{
    ComdatId, DllStorage, Flags, Kind, Linkage, Shape, TypeId, ValueId, Visibility,
};

/// The globals, declared, with the places of what is still to be read.
#[derive(Default)]
pub(super) struct Headers<'a> {
    globals: Vec<Declared>,
    /// Where each attachment stands that is not at the end of its global.
    attachments: Vec<usize>,
    /// The name of each argument of a definition, and where it stands.
    pub(super) arguments: Vec<(Name<'a>, usize)>,
    next_number: u64,
}

struct Declared {
    global: ValueId,
    span: Span,
    /// Where the initializer stands; for a function, what follows its header.
    rest: Option<Range<usize>>,
    has_body: bool,
    attachments: Range<usize>,
    arguments: Range<usize>,
}

/// A global, as far as it has been read.
pub(super) struct Header<'a> {
    pub(super) name: Name<'a>,
    pub(super) name_position: usize,
    pub(super) shape: Shape,
    pub(super) extras: GlobalExtras,
    pub(super) comdat: Option<ComdatId>,
    pub(super) rest: Option<Range<usize>>,
}

impl<'a> Reader<'a, '_> {
    pub(super) fn declare_globals(&mut self, spans: &[Span]) -> Result<Headers<'a>> {
        let mut headers =
            Headers { globals: Vec::with_capacity(spans.len()), ..Headers::default() };
        for &span in spans {
            self.text.position = span.start as usize;
            let (attachments, arguments) = (headers.attachments.len(), headers.arguments.len());
            let mut header = Header {
                name: Name::NONE,
                name_position: self.text.position,
                shape: Shape::global(Kind::Variable, TypeId::VOID),
                extras: GlobalExtras::default(),
                comdat: None,
                rest: None,
            };
            let has_body = self.text.eat_word("define");
            if has_body || self.text.eat_word("declare") {
                self.function_header(&mut header, &mut headers, has_body)?;
                header.rest = Some(self.text.position..span.end as usize);
            } else {
                self.variable_header(&mut header, &mut headers, span)?;
                self.expect_end(span)?;
            }
            let global = self.add_global(&mut header, &mut headers.next_number)?;
            let attachments = attachments..headers.attachments.len();
            let arguments = arguments..headers.arguments.len();
            headers.globals.push(Declared {
                global,
                span,
                rest: header.rest,
                has_body,
                attachments,
                arguments,
            });
        }
        Ok(headers)
    }

    fn add_global(&mut self, header: &mut Header, next_number: &mut u64) -> Result<ValueId> {
        let position = header.name_position;
        header.shape.list = self.ir.intern_extras(header.extras);
        let global =
            self.ir.add_global(self.module, &header.shape, header.name.text()).at(position)?;
        self.ir.set_comdat(global, header.comdat);
        if header.name.text().is_empty() {
            *self.numbered_globals.entry(header.name.take_number(next_number, position)?) =
                Some(global);
        }
        Ok(global)
    }

    /// Reads linkage, preemption, visibility and DLL storage. Says whether the linkage was written.
    pub(super) fn binding(&mut self, shape: &mut Shape) -> Result<bool> {
        let start = self.text.position;
        let linkage = self.text.eat_keyword(Linkage::from_keyword);
        let local = !self.text.eat_word("dso_preemptable") && self.text.eat_word("dso_local");
        shape.flags.set(Flags::DSO_LOCAL, local);
        shape.binding.linkage = linkage.unwrap_or_default();
        shape.binding.visibility =
            self.text.eat_keyword(Visibility::from_keyword).unwrap_or_default();
        shape.binding.dll_storage =
            self.text.eat_keyword(DllStorage::from_keyword).unwrap_or_default();
        let imported = shape.binding.dll_storage == DllStorage::Import;
        check(!(local && imported), start, "a `dllimport` global cannot be `dso_local`")
            .map(|()| linkage.is_some())
    }

    /// What follows `comdat`: `($name)`, or nothing for the global's own name.
    pub(super) fn comdat(&mut self, header: &Header, start: usize) -> Result<ComdatId> {
        let mut name = &header.name;
        let other;
        if self.text.eat(b'(') {
            other = self.text.name_after(b'$', "the name of a comdat")?;
            name = &other;
            self.text.expect(b')')?;
        } else {
            check(!name.text().is_empty(), start, "a global without a name must name its comdat")?;
        }
        let comdat = self.comdats.get(name.text()).copied();
        comdat.ok_or_else(|| Error::at(start, format!("the comdat `${name}` is not defined")))
    }

    pub(super) fn defer_attachment(&mut self, headers: &mut Headers) -> Result<()> {
        headers.attachments.push(self.text.position);
        self.text.metadata_name();
        if self.text.peek() == b'!' && self.text.peek_at(1).is_ascii_digit() {
            return self.text.node_number().map(drop);
        }
        self.text.skip_node()
    }

    pub(super) fn complete_globals(&mut self, headers: &Headers<'a>) -> Result<()> {
        let bodies = headers.globals.iter().filter(|declared| declared.has_body);
        let body_bytes = bodies.map(|declared| declared.span.len()).sum();
        let mut read_bytes = 0;
        for declared in &headers.globals {
            let global = declared.global;
            let shape = self.ir.shape(declared.global);
            self.scratch.attachments.clear();
            for &position in &headers.attachments[declared.attachments.clone()] {
                self.text.position = position;
                self.push_attachment()?;
            }
            if let Some(rest) = &declared.rest {
                self.text.position = rest.start;
                if shape.kind == Kind::Function {
                    self.function_parts(global)?;
                } else {
                    let value = self.constant(if shape.kind == Kind::Variable {
                        shape.element
                    } else {
                        shape.ty
                    })?;
                    self.ir.set_initializer(global, Some(value)).at(rest.start)?;
                }
            }
            while declared.has_body && self.text.at_metadata_name() {
                self.push_attachment()?;
            }
            if !self.scratch.attachments.is_empty() {
                self.ir.set_attachments(global, &self.scratch.attachments);
            }
            if declared.has_body {
                self.body(global, &headers.arguments[declared.arguments.clone()], declared.span)?;
                read_bytes += declared.span.len();
                self.ir.note_progress(Part::Values, read_bytes, body_bytes);
            }
            if let Some(rest) = &declared.rest {
                self.expect_end(Span { end: rest.end as u32, ..declared.span })?;
            }
        }
        Ok(())
    }

    /// The global that `name` means, if it is declared.
    #[inline]
    pub(super) fn find_global(&self, name: &Name) -> Option<ValueId> {
        match name {
            Name::Number(number) => self.numbered_globals.get(*number),
            Name::Text(text) => self.ir.find_global(self.module, text),
        }
    }

    /// `@name`
    pub(super) fn global(&mut self) -> Result<ValueId> {
        let start = self.text.position;
        let name = self.text.name_after(b'@', "the name of a global")?;
        self.find_global(&name).ok_or_else(|| undefined_global(&name, start))
    }
}

#[cold]
pub(super) fn undefined_global(name: &Name, position: usize) -> Error {
    Error::at(position, format!("`@{name}` is not defined or declared"))
}
