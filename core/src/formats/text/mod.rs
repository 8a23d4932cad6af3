//! The reader of LLVM's text form.
//!
//! It outlines the file, then builds in this order: types and the like, attribute groups, the
//! headers of all globals, all metadata, and last initializers and bodies. Each step names only
//! what the steps before it made. Names borrow from the input, and the buffers in [`Reader`] are
//! shared by everything that is read.

mod attributes;
mod body;
mod calls;
mod classes;
mod constants;
mod constraints;
mod fields;
mod float;
mod functions;
mod globals;
mod instructions;
mod literal;
mod locals;
mod metadata;
mod names;
mod numbered;
mod outline;
mod payload;
mod preamble;
mod scanner;
mod shortcuts;
mod types;
mod variables;

use std::borrow::Cow;

use locals::{Locals, Symbols};
use names::Name;
use numbered::Numbered;
use outline::{NodeSlot, Outline, Span};
use scanner::Scanner;

use crate::formats::syntax::AddressSpaces;
use crate::ir::{Attachment, Attribute, DebugRecord, Draft, Ir, NamedNodes, TypedValue};
use crate::support::hash::Map;
use crate::support::{Error, Invalid, limits};
use crate::vocabulary::{AttributeSetId, ComdatId, MetadataId, ModuleId, StrId, TypeId, ValueId};

type Result<T> = std::result::Result<T, Error>;

/// Reads one module into `ir`.
pub(crate) fn read(source: &[u8], ir: &mut Ir) -> Result<()> {
    let outline = Outline::of(source)?;
    let mut reader = Reader {
        module: ir.add_module(),
        ir,
        text: Scanner::new(source),
        depth: 0,
        deepest: 0,
        spaces: AddressSpaces::default(),
        named_types: Map::default(),
        comdats: Map::default(),
        attribute_groups: Numbered::new(source.len() / 16),
        numbered_globals: Numbered::new(source.len() / 16),
        nodes: outline.nodes,
        locals: Locals::default(),
        draft: Draft::default(),
        addressed_blocks: Map::default(),
        implicit_intrinsics: Map::default(),
        known_attributes: Map::default(),
        known_expressions: Map::default(),
        last_attachment: (&[], StrId::EMPTY),
        uses_records: None,
        scratch: Scratch::default(),
    };
    reader.preamble(&outline.preamble)?;
    reader.each(&outline.attribute_groups, Reader::attribute_group)?;
    let headers = reader.declare_globals(&outline.globals)?;
    reader.numbered_nodes()?;
    let mut named = NamedNodes::default();
    reader.each(&outline.named_metadata, |reader| reader.named_metadata(&mut named))?;
    reader.ir.set_named_metadata(reader.module, named);
    reader.complete_globals(&headers)?;
    if outline.has_summary && outline.globals.is_empty() {
        // LLVM takes such a file for an index, which holds no module.
        *reader.ir.module_mut(reader.module) = Default::default();
    }
    reader.check_block_addresses()
}

struct Reader<'a, 'ir> {
    ir: &'ir mut Ir,
    module: ModuleId,
    text: Scanner<'a>,
    /// How many types, constants and nodes are open around the cursor.
    depth: u32,
    /// The greatest depth so far, which tells how deep a type's alias is.
    deepest: u32,
    spaces: AddressSpaces<'a>,
    named_types: Map<Name<'a>, types::NamedType>,
    comdats: Map<Cow<'a, [u8]>, ComdatId>,
    attribute_groups: Numbered<AttributeSetId>,
    numbered_globals: Numbered<Option<ValueId>>,
    nodes: Numbered<NodeSlot>,
    locals: Locals<'a>,
    draft: Draft,
    /// For each function but the one being read, the blocks that `blockaddress` can name or has
    /// named.
    addressed_blocks: Map<ValueId, Symbols<'a>>,
    /// The declarations made for intrinsics that are called without one, by name and signature.
    implicit_intrinsics: Map<Name<'a>, Vec<(TypeId, ValueId)>>,
    /// What these runs of text were read as before.
    known_attributes: Map<&'a [u8], AttributeSetId>,
    known_expressions: Map<&'a [u8], MetadataId>,
    last_attachment: (&'a [u8], StrId),
    /// Whether debug information was met as records, rather than as calls of `llvm.dbg.*`.
    uses_records: Option<bool>,
    scratch: Scratch,
}

/// The first three are stacks: whoever pushes takes its own items off again.
#[derive(Default)]
struct Scratch {
    constants: Vec<ValueId>,
    types: Vec<TypeId>,
    words: Vec<u32>,
    operands: Vec<TypedValue>,
    limbs: Vec<u64>,
    bytes: Vec<u8>,
    attributes: Vec<Attribute>,
    attribute_sets: Vec<AttributeSetId>,
    attachments: Vec<Attachment>,
    records: Vec<DebugRecord>,
}

impl Reader<'_, '_> {
    /// Reads entities that must each fill their span.
    fn each(
        &mut self,
        spans: &[Span],
        mut read: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        spans.iter().try_for_each(|span| {
            self.text.position = span.start as usize;
            read(self)?;
            self.expect_end(*span)
        })
    }

    fn expect_end(&self, span: Span) -> Result<()> {
        if self.text.position == span.end as usize {
            Ok(())
        } else {
            Err(self.text.not_an_entity())
        }
    }

    /// Every recursion of the reader passes through here.
    #[inline]
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.reach(self.depth + 1)?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    #[inline]
    fn reach(&mut self, depth: u32) -> Result<()> {
        self.deepest = self.deepest.max(depth);
        if depth <= limits::NESTING { Ok(()) } else { Err(self.too_deep()) }
    }

    #[cold]
    fn too_deep(&self) -> Error {
        Error::limit(format!("this is nested more than {} levels deep", limits::NESTING))
            .or_at(self.text.position)
    }
}

/// Gives a refusal of the builder its place in the text.
trait Located<T> {
    fn at(self, position: usize) -> Result<T>;
}

impl<T> Located<T> for std::result::Result<T, Invalid> {
    #[inline(always)]
    fn at(self, position: usize) -> Result<T> {
        #[cold]
        fn locate(invalid: Invalid, position: usize) -> Error {
            Error::from(invalid).or_at(position)
        }
        self.map_err(|invalid| locate(invalid, position))
    }
}

/// Fails at `position` unless the condition holds.
#[inline(always)]
fn check(condition: bool, position: usize, cause: &'static str) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::at(position, cause)) }
}
