//! The bitcode reader, for LLVM 15 to 23 with opaque pointers.
//!
//! It makes one pass over a module and builds the IR as it goes, through the checked builder.
//! Bitcode names everything by number, so the reader's own state is a few flat tables from numbers
//! to ids. Those and its buffers are reused, so it allocates only when one must grow.
//!
//! The format is what LLVM's reader takes, which is more than its writer makes: other compilers,
//! such as Zig, have writers of their own.

mod abbreviation;
mod attachments;
mod attributes;
mod bits;
mod body;
mod calls;
mod chunks;
mod codes;
mod constants;
mod debug;
mod expansion;
mod fields;
mod file;
mod flags;
mod globals;
mod instructions;
mod literals;
mod metadata;
mod module;
mod names;
mod node_records;
mod nodes;
mod outdated;
mod progress;
mod stream;
mod types;
mod values;

use crate::ir::{Ir, NamedNodes, TypedValue};
use crate::support::Error;
use crate::vocabulary::{AttributeListId, ModuleId, TypeId, ValueId};
use fields::Record;
use stream::Stream;

/// Adds the modules of one bitcode stream to `ir`.
pub(crate) fn read(bytes: &[u8], ir: &mut Ir) -> Result<(), Error> {
    for module in file::modules(&mut Stream::new(bytes))? {
        let mut reader = Reader::new(bytes, &module, ir);
        reader.module_block(module.block).map_err(|error| {
            outdated::refusal(bytes, module.block).unwrap_or_else(|| {
                error.or_at(reader.stream.offset()).with_help(module.producer.help())
            })
        })?;
        reader.ir.set_named_metadata(reader.module, reader.named_nodes);
    }
    Ok(())
}

/// Refuses a stream that is cut short or from an LLVM out of range, without reading its modules.
pub(crate) fn check_outline(bytes: &[u8]) -> Result<(), Error> {
    file::modules(&mut Stream::new(bytes)).map(drop)
}

/// The state of reading one module.
struct Reader<'a> {
    ir: &'a mut Ir,
    stream: Stream<'a>,
    module: ModuleId,
    /// The producer's major version, if it is LLVM's own.
    version: Option<u32>,
    /// Whether what the reader does not know may be part of the IR.
    may_be_newer: bool,
    symbols: Option<&'a [u8]>,
    /// Where an `alloca` lives unless it says otherwise.
    stack_pointer: TypeId,
    /// The same for a function.
    code_pointer: TypeId,

    types: Vec<TypeId>,
    attribute_groups: attributes::Groups,
    attribute_lists: Vec<AttributeListId>,
    names: names::Tables,
    globals: globals::Globals,
    values: values::Values,
    constants: constants::Composites,
    metadata: metadata::MetadataList,
    named_nodes: NamedNodes,
    body: body::Body,
    progress: progress::Progress,

    operands: Vec<TypedValue>,
    /// The operands of a constant.
    elements: Vec<ValueId>,
    words: Vec<u32>,
    text: Vec<u8>,
}

impl<'a> Reader<'a> {
    fn new(bytes: &'a [u8], module: &file::Module<'a>, ir: &'a mut Ir) -> Self {
        Self {
            module: ir.add_module(),
            ir,
            stream: Stream::new(bytes),
            version: module.producer.major_version(),
            may_be_newer: module.producer.may_be_newer(),
            symbols: module.symbols,
            stack_pointer: TypeId::PTR,
            code_pointer: TypeId::PTR,
            types: Vec::new(),
            attribute_groups: Default::default(),
            attribute_lists: vec![AttributeListId::EMPTY],
            names: Default::default(),
            globals: Default::default(),
            values: Default::default(),
            constants: Default::default(),
            metadata: Default::default(),
            named_nodes: Default::default(),
            body: Default::default(),
            progress: progress::Progress::new(module.block),
            operands: Vec::new(),
            elements: Vec::new(),
            words: Vec::new(),
            text: Vec::new(),
        }
    }

    /// LLVM skips most blocks and records that it does not know, and so does irweigh, unless they
    /// may be content that would be lost in silence.
    #[cold]
    fn pass_over(&self, what: &str, code: u64) -> Result<(), Error> {
        if self.may_be_newer { Err(fields::unknown(what, code)) } else { Ok(()) }
    }

    /// The same for the fields at the end of a record that nothing has read.
    #[inline]
    fn pass_over_rest(&self, fields: fields::Fields) -> Result<(), Error> {
        if self.may_be_newer { fields.finish() } else { Ok(()) }
    }

    /// Reads a block that holds nothing but records.
    fn records(
        &mut self,
        block: stream::Block,
        buffer: &mut Record,
        mut each: impl FnMut(&mut Self, u64, fields::Fields) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.stream.enter(block);
        while let Some(code) = self.stream.next_record(buffer)? {
            each(self, code, fields::Fields(buffer))?;
        }
        Ok(())
    }
}
