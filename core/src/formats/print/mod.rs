//! The printer: the IR as text that LLVM reads as the same module. Whatever LLVM 22 can hold has
//! that version's spelling, which LLVM 23 reads too.
//!
//! The text depends only on the module's content, never on ids or on the order of uses. Whatever
//! has a number gets it when it is first printed, and types and comdats are put in an order of
//! their own. So the digest can be its hash.

mod attributes;
mod constants;
mod globals;
mod instructions;
mod metadata;
mod names;
mod out;
mod payload;
mod repeats;
mod types;

use std::io::{self, Write};

use names::{Numbering, ValueNumbers};
use out::Out;
use repeats::{Purpose, Repeats};
pub(crate) use types::type_text;
use xxhash_rust::xxh3::Xxh3;

use crate::formats::syntax::AddressSpaces;
use crate::ir::{AssemblyProperties, Ir};
use crate::support::limits;
use crate::vocabulary::{AttributeSetId, Kind, ModuleId, StrId, TypeId};

/// Text is handed on in pieces of about this size.
const FLUSH_BYTES: usize = 1 << 16;

impl Ir {
    /// Writes the modules in LLVM's text form, one after the other. If the text would repeat shared
    /// constants or the like past the limit, nothing is written and the error is `InvalidData`.
    pub fn print(&self, sink: &mut dyn Write) -> io::Result<()> {
        let mut printer = Printer::of_modules(self, sink);
        printer.check_length()?;
        printer.modules();
        printer.result
    }

    /// A 128-bit hash of the content, in hexadecimal. It ignores ids, the order of uses and
    /// whatever nothing refers to.
    pub fn digest(&self) -> String {
        struct Hasher(Xxh3);
        impl Write for Hasher {
            fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
                self.0.update(bytes);
                Ok(bytes.len())
            }
            fn flush(&mut self) -> io::Result<()> {
                Ok(())
            }
        }
        let mut hasher = Hasher(Xxh3::new());
        let mut printer = Printer::of_modules(self, &mut hasher);
        printer.repeats = Some(Repeats::new(Purpose::Digest));
        printer.modules();
        format!("{:032x}", hasher.0.digest128())
    }
}

struct Printer<'a> {
    ir: &'a Ir,
    module: ModuleId,
    out: Out,
    sink: &'a mut dyn Write,
    /// The first failure of the sink. Nothing is written after it.
    result: io::Result<()>,
    muted: bool,
    /// The bytes that have left `out`.
    flushed: u64,
    /// None while every part is spelled out.
    repeats: Option<Repeats>,
    /// Whether a section has been begun, so that the next needs a blank line.
    started: bool,
    program_space: u32,
    values: ValueNumbers,
    nodes: metadata::NodeNumbers,
    unnamed_structs: Numbering<TypeId>,
    attribute_groups: Numbering<AttributeSetId>,
    /// Buffers for the words of nodes, one for each that is being printed.
    spare_words: Vec<Vec<u32>>,
}

impl<'a> Printer<'a> {
    fn new(ir: &'a Ir, sink: &'a mut dyn Write) -> Self {
        Self {
            ir,
            module: ModuleId::default(),
            out: Out::default(),
            sink,
            result: Ok(()),
            muted: false,
            flushed: 0,
            repeats: None,
            started: false,
            program_space: 0,
            values: ValueNumbers::default(),
            nodes: metadata::NodeNumbers::new(0),
            unnamed_structs: Numbering::default(),
            attribute_groups: Numbering::default(),
            spare_words: Vec::new(),
        }
    }

    fn of_modules(ir: &'a Ir, sink: &'a mut dyn Write) -> Self {
        let values = ValueNumbers::of(ir);
        let nodes = metadata::NodeNumbers::new(ir.metadata_bound());
        Self { values, nodes, ..Self::new(ir, sink) }
    }

    fn check_length(&mut self) -> io::Result<()> {
        let is_too_long = self.without_output(|printer| {
            for module in printer.ir.modules() {
                printer.begin(module);
                printer.module();
            }
            let written = printer.written();
            printer.repeats.as_ref().is_some_and(|it| it.exceed(limits::WRITTEN_OUT_BYTES, written))
        });
        if !is_too_long {
            return Ok(());
        }
        let cause = format!(
            "the module cannot be printed: text repeats a shared constant, type or string at every \
             use, and here that passes the limit of {} MiB and {} times the rest of the text",
            limits::WRITTEN_OUT_BYTES >> 20,
            limits::WRITTEN_OUT_RATIO
        );
        Err(io::Error::new(io::ErrorKind::InvalidData, cause))
    }

    fn modules(&mut self) {
        for module in self.ir.modules() {
            self.begin(module);
            // Structs without a name are defined first but numbered by their first use, which only
            // printing finds.
            if self.has_unnamed_structs() {
                self.without_output(Self::module);
                self.restart();
            }
            self.out.text_if(module != ModuleId::default(), "\n; The next module.\n");
            self.module();
            self.flush();
        }
    }

    fn begin(&mut self, module: ModuleId) {
        let layout = self.ir.string(self.ir.module(module).data_layout);
        self.module = module;
        self.program_space = AddressSpaces::of(layout).map_or(0, |spaces| spaces.program);
        self.unnamed_structs = Numbering::default();
        self.restart();
    }

    /// Prints only to learn from it. Nothing may be waiting to be flushed.
    fn without_output<T>(&mut self, print: impl FnOnce(&mut Self) -> T) -> T {
        let flushed = std::mem::take(&mut self.flushed);
        let repeats = self.repeats.replace(Repeats::new(Purpose::Length));
        self.muted = true;
        let learnt = print(self);
        self.flush();
        self.muted = false;
        self.repeats = repeats;
        self.flushed = flushed;
        learnt
    }

    fn restart(&mut self) {
        self.started = false;
        self.attribute_groups = Numbering::default();
        self.nodes.clear();
        self.repeats.iter_mut().for_each(Repeats::forget_parts);
    }

    fn module(&mut self) {
        let ir = self.ir;
        let module = self.ir.module(self.module);
        let properties = [
            ("source_filename = ", module.source_filename),
            ("target datalayout = ", module.data_layout),
            ("target triple = ", module.triple),
        ];
        self.section(
            properties.into_iter().filter(|property| property.1 != StrId::EMPTY),
            |printer, (key, value)| {
                printer.out.text(key).string(ir.string(value));
            },
        );
        self.section(ir.module_assembly(self.module), Self::assembly_fragment);
        self.struct_definitions();
        self.comdats();
        for kind in [Kind::Variable, Kind::Alias, Kind::IFunc] {
            self.section(ir.globals(self.module, kind), Self::variable);
        }
        for function in ir.globals(self.module, Kind::Function) {
            self.section([function], Self::function);
        }
        self.attribute_group_definitions();
        self.section(ir.named_metadata(self.module), |printer, (name, nodes)| {
            printer.named_metadata(name, nodes)
        });
        self.node_definitions();
    }

    fn assembly_fragment(&mut self, (properties, text): (AssemblyProperties, &[u8])) {
        let has_properties = properties != AssemblyProperties::default();
        if has_properties {
            self.out.text("module asm(");
            self.list(properties.given(), |printer, (name, value)| {
                printer.out.text(name).text(": ").string(printer.ir.string(value));
            });
            self.out.text(")");
        }
        for (index, line) in text.split_inclusive(|&byte| byte == b'\n').enumerate() {
            if has_properties || index > 0 {
                self.end_line();
            }
            self.out.text(if has_properties { "    " } else { "module asm " });
            self.out.string(line.strip_suffix(b"\n").unwrap_or(line));
        }
    }

    /// Prints each item on a line, with a blank line before the first.
    fn section<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index == 0 {
                self.begin_section();
            }
            print(self, item);
            self.end_line();
        }
    }

    fn begin_section(&mut self) {
        self.out.text_if(self.started, "\n");
        self.started = true;
    }

    #[inline]
    fn end_line(&mut self) {
        self.out.text("\n");
        self.flush_if_full();
    }

    #[inline]
    fn flush_if_full(&mut self) {
        if self.out.0.len() >= FLUSH_BYTES {
            self.flush();
        }
    }

    fn flush(&mut self) {
        if self.result.is_ok() && !self.muted {
            self.result = self.sink.write_all(&self.out.0);
        }
        self.flushed = self.written();
        self.out.0.clear();
    }

    #[inline]
    fn written(&self) -> u64 {
        self.flushed + self.out.0.len() as u64
    }

    /// The items with commas between them.
    #[inline]
    fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T),
    ) -> &mut Out {
        for (index, item) in items.into_iter().enumerate() {
            self.flush_if_full();
            self.out.comma(index);
            print(self, item);
        }
        &mut self.out
    }
}
