//! The module block, which holds all others.

use smallvec::SmallVec;

use super::Reader;
use super::codes::block;
use super::fields::{Fields, Record, text, unknown};
use super::stream::{Block, Entry};
use crate::ir::{AssemblyProperties, AssemblyText};
use crate::support::Error;
use crate::vocabulary::{Kind, StrId};

pub(super) const VERSION: u64 = 1;
const TRIPLE: u64 = 2;
const DATA_LAYOUT: u64 = 3;
const ASSEMBLY: u64 = 4;
const SECTION_NAME: u64 = 5;
const LIBRARY: u64 = 6;
const VARIABLE: u64 = 7;
const FUNCTION: u64 = 8;
const COLLECTOR_NAME: u64 = 11;
const COMDAT: u64 = 12;
const BODY_INDEX_OFFSET: u64 = 13;
const ALIAS: u64 = 14;
const SOURCE_FILENAME: u64 = 16;
const HASH: u64 = 17;
const IFUNC: u64 = 18;
const ASSEMBLY_PROPERTY: u64 = 19;
const GUID_LIST: u64 = 20;
const OLD_ALIAS: u64 = 9;

/// Operands are counted back, and names are in the string table.
pub(super) const CURRENT_VERSION: u64 = 2;

/// What waits for the end of the module's block, since it may name anything else in there.
#[derive(Default)]
struct Postponed {
    metadata: SmallVec<[Block; 2]>,
    first_body: Option<Block>,
    assembly: AssemblyText,
    /// For the next fragment of assembly.
    properties: AssemblyProperties,
}

impl Reader<'_> {
    pub(super) fn module_block(&mut self, module: Block) -> Result<(), Error> {
        let mut buffer = Record::default();
        let mut postponed = Postponed::default();
        self.stream.enter(module);
        loop {
            match self.stream.next(&mut buffer)? {
                Entry::Record(code) => self.module_record(code, Fields(&buffer), &mut postponed)?,
                Entry::Block(block) => self.inner_block(block, &mut buffer, &mut postponed)?,
                Entry::End => break,
            }
        }
        self.ir.set_module_assembly(self.module, &postponed.assembly);
        self.finish_constants(0)?;
        for &block in &postponed.metadata {
            self.metadata_block(block, &mut buffer)?;
        }
        self.finish_metadata()?;
        self.initialize_globals()?;
        if let Some(first) = postponed.first_body {
            self.stream.return_to(module, first);
            self.bodies(first, &mut buffer)?;
        }
        self.require_all_bodies()
    }

    fn bodies(&mut self, first: Block, buffer: &mut Record) -> Result<(), Error> {
        self.function_block(first, buffer)?;
        loop {
            match self.stream.next(buffer)? {
                Entry::Block(block) if block.id == block::FUNCTION => {
                    self.function_block(block, buffer)?
                }
                Entry::End => return Ok(()),
                _ => {}
            }
        }
    }

    fn inner_block(
        &mut self,
        block: Block,
        buffer: &mut Record,
        postponed: &mut Postponed,
    ) -> Result<(), Error> {
        match block.id {
            block::FUNCTION => {
                postponed.first_body.get_or_insert(block);
                Ok(())
            }
            block::METADATA => {
                postponed.metadata.push(block);
                Ok(())
            }
            block::SHARED_ABBREVIATIONS => self.stream.block_info(block),
            block::TYPES => self.type_block(block, buffer),
            block::ATTRIBUTE_GROUPS => self.records(block, buffer, Self::attribute_group),
            block::ATTRIBUTE_LISTS => self.records(block, buffer, Self::attribute_list),
            block::CONSTANTS => self.constant_block(block, buffer),
            block::ATTACHMENT_KINDS | block::BUNDLE_TAGS | block::SYNC_SCOPES => {
                self.name_block(block, buffer)
            }
            // No part of the IR. A module's `VALUE_NAMES` only says where the bodies are.
            block::VALUE_NAMES
            | block::USE_LIST_ORDER
            | block::SUMMARY_PATHS
            | block::THIN_SUMMARY
            | block::FULL_SUMMARY => Ok(()),
            id => self.pass_over("block", id),
        }
    }

    fn module_record(
        &mut self,
        code: u64,
        mut fields: Fields,
        postponed: &mut Postponed,
    ) -> Result<(), Error> {
        match code {
            VERSION => match fields.next()? {
                CURRENT_VERSION => {}
                version => return Err(unknown("layout of a module", version)),
            },
            SOURCE_FILENAME => {
                self.ir.module_mut(self.module).source_filename = self.string(fields.0)
            }
            TRIPLE => self.ir.module_mut(self.module).triple = self.string(fields.0),
            DATA_LAYOUT => {
                self.ir.module_mut(self.module).data_layout = self.string(fields.0);
                self.stack_pointer = self.ir.pointer_type(address_space(&self.text, b'A'))?;
                self.code_pointer = self.ir.pointer_type(address_space(&self.text, b'P'))?;
            }
            ASSEMBLY_PROPERTY => {
                let name = fields.terminated()?;
                let value = self.string(fields.0);
                postponed.properties.set(text(name, &mut self.text), value)?;
            }
            ASSEMBLY => {
                let properties = std::mem::take(&mut postponed.properties);
                if let Some(&last) = text(fields.0, &mut self.text).last() {
                    self.text.extend((last != b'\n').then_some(b'\n'));
                    postponed.assembly.add(properties, &self.text);
                }
            }
            SECTION_NAME => {
                let name = self.string(fields.0);
                self.globals.sections.push(name);
            }
            COLLECTOR_NAME => {
                let name = self.string(fields.0);
                self.globals.collectors.push(name);
            }
            COMDAT => self.comdat(fields)?,
            VARIABLE => self.global(Kind::Variable, fields)?,
            FUNCTION => self.global(Kind::Function, fields)?,
            ALIAS => self.global(Kind::Alias, fields)?,
            IFUNC => self.global(Kind::IFunc, fields)?,
            // The list of GUIDs repeats what the names and the `!guid` attachments say.
            BODY_INDEX_OFFSET | HASH | GUID_LIST | LIBRARY => {}
            OLD_ALIAS => return Err(unknown("module record", code)),
            _ => self.pass_over("module record", code)?,
        }
        Ok(())
    }

    /// Interns text that is stored one byte a field, and leaves it in `self.text`.
    #[inline]
    pub(super) fn string(&mut self, fields: &[u64]) -> StrId {
        self.ir.intern(text(fields, &mut self.text))
    }
}

/// The address space that the data layout gives after this letter.
fn address_space(data_layout: &[u8], letter: u8) -> u32 {
    let space = |part: &[u8]| str::from_utf8(part.strip_prefix(&[letter])?).ok()?.parse().ok();
    data_layout.rsplit(|&byte| byte == b'-').find_map(space).unwrap_or(0)
}
