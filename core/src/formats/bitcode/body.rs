//! A function's block: its basic blocks and instructions, and then their names and attachments.

use super::calls::Bundles;
use super::codes::block;
use super::expansion::Expansions;
use super::fields::{Fields, Record, pick};
use super::stream::{Block, Entry};
use super::{Reader, debug};
use crate::ir::{Draft, TypedValue};
use crate::storage::Part;
use crate::support::Error;
use crate::support::hash::Map;
use crate::vocabulary::{Kind, MetadataId, StrId, TypeId, ValueId};

const BLOCK_COUNT: u64 = 1;
const OPERAND_BUNDLE: u64 = 55;
const BLOCK_ADDRESS_USERS: u64 = 60;

const ATTACHMENT: u64 = 11;

const VALUE_NAME: u64 = 1;
const BLOCK_NAME: u64 = 2;

#[derive(Default)]
pub(super) struct Body {
    pub(super) draft: Draft,
    blocks: Vec<ValueId>,
    /// The index of the block that is being filled.
    current: usize,
    /// The names of blocks that had not begun when they were named.
    early_names: Vec<(ValueId, StrId)>,
    /// Attachments name instructions by their index here.
    pub(super) instructions: Vec<ValueId>,
    pub(super) last_location: Option<MetadataId>,
    pub(super) bundles: Bundles,
    pub(super) expansions: Expansions,
    /// Stand-ins that were made for a block address before their function's body was read.
    pub(super) awaited_blocks: Map<(ValueId, u32), ValueId>,
    /// The blocks of the finished functions that block addresses have named.
    addressed: Map<ValueId, Vec<ValueId>>,
}

impl Reader<'_> {
    pub(super) fn function_block(
        &mut self,
        block: Block,
        buffer: &mut Record,
    ) -> Result<(), Error> {
        let function = self.globals.bodies.pop_front();
        let function = function.ok_or_else(|| Error::new("a body belongs to no function"))?;
        self.values.enter_function();
        self.body.draft.begin(self.ir, function)?;
        for index in 0..self.body.draft.argument_count() {
            let argument = self.body.draft.argument(self.ir, index);
            self.values.push(Some(argument.value), argument.ty);
        }
        let module_metadata = self.metadata.len();

        self.stream.enter(block);
        loop {
            self.body_records(function, buffer)?;
            match self.stream.structure()? {
                Some(Entry::Block(inner)) => self.body_part(function, inner, buffer)?,
                Some(_) => break,
                None => {}
            }
        }

        if self.body.blocks.is_empty() || self.body.current < self.body.blocks.len() {
            return Err(Error::new("the function ends before its last block does"));
        }
        self.body.bundles.require_none()?;
        self.values.leave_function()?;
        for (block, name) in self.body.early_names.drain(..) {
            self.body.draft.set_name(self.ir, block, name);
        }
        self.body.draft.store(self.ir)?;
        self.finish_expansions()?;
        self.note_progress(Part::Values);
        self.note_progress(Part::Metadata);
        self.constants.leave_function(self.values.len());
        self.metadata.leave_function(module_metadata);
        let body = &mut self.body;
        body.blocks.clear();
        body.instructions.clear();
        body.current = 0;
        body.last_location = None;
        Ok(())
    }

    /// All up to the next entry that is no record.
    #[inline(never)]
    fn body_records(&mut self, function: ValueId, buffer: &mut Record) -> Result<(), Error> {
        while let Some(code) = self.stream.record(buffer)? {
            self.body_record(function, code, Fields(buffer))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn body_record(
        &mut self,
        function: ValueId,
        code: u64,
        mut fields: Fields,
    ) -> Result<(), Error> {
        match code {
            debug::LOCATION | debug::SAME_LOCATION => self.location(code, fields),
            debug::FIRST_RECORD..=debug::LAST_RECORD => self.debug_record(code, fields),
            BLOCK_COUNT => self.make_blocks(function, fields.next()?),
            OPERAND_BUNDLE => self.bundle(fields),
            // Helps LLVM to read bodies lazily.
            BLOCK_ADDRESS_USERS => Ok(()),
            _ => {
                self.current_block()?;
                self.instruction(code, fields)
            }
        }
    }

    /// Follows each instruction that a record has added to the draft.
    #[inline(always)]
    pub(super) fn note_instruction(&mut self, kind: Kind, result: TypedValue) -> Result<(), Error> {
        self.body.instructions.push(result.value);
        if kind.is_terminator() {
            self.body.current += 1;
            self.begin_block();
        }
        if result.ty == TypeId::VOID { Ok(()) } else { self.define(result) }
    }

    fn body_part(
        &mut self,
        function: ValueId,
        block: Block,
        buffer: &mut Record,
    ) -> Result<(), Error> {
        match block.id {
            block::CONSTANTS => {
                let first = self.values.len();
                self.constant_block(block, buffer)?;
                self.finish_constants(first)
            }
            block::METADATA => {
                self.metadata_block(block, buffer)?;
                self.finish_metadata()
            }
            block::VALUE_NAMES => self.records(block, buffer, Self::local_name),
            block::ATTACHMENTS => self.records(block, buffer, |reader, code, mut fields| {
                if code != ATTACHMENT {
                    return reader.pass_over("attachment record", code);
                }
                // Pairs of a kind and a node, after the instruction if they are not the function's.
                if fields.len() % 2 == 0 {
                    return reader.attach_to_global(function, fields);
                }
                let instruction = pick(&reader.body.instructions, fields.next()?, "instruction")?;
                reader.attach_to_instruction(instruction, fields)
            }),
            block::USE_LIST_ORDER => Ok(()),
            id => self.pass_over("block", id),
        }
    }

    fn make_blocks(&mut self, function: ValueId, count: u64) -> Result<(), Error> {
        // Each block has a terminator, which takes at least three bits.
        if !self.body.blocks.is_empty() || count > self.stream.bits_left() / 3 {
            return Err(Error::new("the function cannot hold as many blocks as it declares"));
        }
        for index in 0..count {
            let block = self.body.draft.new_block()?;
            self.body.blocks.push(block);
            let awaited = &mut self.body.awaited_blocks;
            if !awaited.is_empty()
                && let Some(stand_in) = awaited.remove(&(function, index as u32))
            {
                self.body.draft.adopt(block, stand_in);
            }
        }
        self.begin_block();
        Ok(())
    }

    #[inline]
    fn begin_block(&mut self) {
        if let Some(&block) = self.body.blocks.get(self.body.current) {
            self.body.draft.begin_block(block);
        }
    }

    pub(super) fn is_outside_functions(&self) -> bool {
        self.body.draft.function().is_none()
    }

    #[inline]
    pub(super) fn current_block(&self) -> Result<ValueId, Error> {
        let block = self.body.blocks.get(self.body.current).copied();
        block.ok_or_else(|| Error::new("an instruction stands outside any block"))
    }

    #[inline(always)]
    pub(super) fn block(&self, number: u64) -> Result<TypedValue, Error> {
        pick(&self.body.blocks, number, "basic block").map(TypedValue::block)
    }

    /// Takes blocks as the next operands.
    #[inline]
    pub(super) fn block_operands(&mut self, numbers: &[u64]) -> Result<(), Error> {
        for &number in numbers {
            self.operands.push(self.block(number)?);
        }
        Ok(())
    }

    pub(super) fn addressed_block(
        &mut self,
        function: ValueId,
        index: u32,
    ) -> Result<ValueId, Error> {
        if self.body.draft.function() == Some(function) && !self.body.blocks.is_empty() {
            let block = self.block(index.into())?.value;
            return Ok(self.body.draft.stand_in(self.ir, block)?);
        }
        if self.ir.kind(function) == Kind::Function && !self.ir.is_declaration(function) {
            let blocks = self.body.addressed.entry(function);
            let blocks = blocks.or_insert_with(|| self.ir.blocks(function).collect());
            return pick(blocks, index.into(), "basic block");
        }
        if let Some(&block) = self.body.awaited_blocks.get(&(function, index)) {
            return Ok(block);
        }
        let block = self.ir.create_block()?;
        self.body.awaited_blocks.insert((function, index), block);
        Ok(block)
    }

    fn local_name(&mut self, code: u64, mut fields: Fields) -> Result<(), Error> {
        let local = match code {
            VALUE_NAME => match self.values.get(fields.next()?)? {
                (Some(value), ty) => TypedValue { value, ty },
                (None, _) => return Ok(()),
            },
            BLOCK_NAME => {
                let number = fields.next()?;
                if number > self.body.current as u64 {
                    return self.name_block_ahead(number, fields);
                }
                self.block(number)?
            }
            _ => return self.pass_over("name record", code),
        };
        if !local.is_drafted() {
            if self.ir.kind(local.value).is_global() {
                return Err(Error::new("a local name is given to a global"));
            }
            // A constant has no name to take.
            return Ok(());
        }
        self.ir.make_room(fields.len())?;
        let name = self.string(fields.0);
        self.body.draft.set_name(self.ir, local.value, name);
        Ok(())
    }

    /// LLVM writes the names after the instructions, but reads them anywhere.
    #[cold]
    fn name_block_ahead(&mut self, number: u64, fields: Fields) -> Result<(), Error> {
        let block = self.block(number)?.value;
        self.ir.make_room(fields.len())?;
        let name = self.string(fields.0);
        self.body.early_names.push((block, name));
        Ok(())
    }
}
