//! The module block, which holds all others.

use super::Reader;
use super::codes::block;
use super::fields::{Fields, Record, text, unknown};
use super::file::upgrade;
use super::stream::{Block, Entry};
use crate::support::Error;
use crate::vocabulary::{Kind, StrId};

const VERSION: u64 = 1;
const TRIPLE: u64 = 2;
const DATA_LAYOUT: u64 = 3;
const ASSEMBLY: u64 = 4;
const SECTION_NAME: u64 = 5;
const VARIABLE: u64 = 7;
const FUNCTION: u64 = 8;
const COLLECTOR_NAME: u64 = 11;
const COMDAT: u64 = 12;
const BODY_INDEX_OFFSET: u64 = 13;
const ALIAS: u64 = 14;
const SOURCE_FILENAME: u64 = 16;
const HASH: u64 = 17;
const IFUNC: u64 = 18;

impl Reader<'_> {
    pub(super) fn module_block(&mut self, module: Block) -> Result<(), Error> {
        let mut buffer = Record::default();
        self.stream.enter(module);
        loop {
            match self.stream.next(&mut buffer)? {
                Entry::Record(code) => self.module_record(code, Fields(&buffer))?,
                Entry::Block(block) => self.inner_block(block, &mut buffer)?,
                Entry::End => return self.finish_globals(),
            }
        }
    }

    fn inner_block(&mut self, block: Block, buffer: &mut Record) -> Result<(), Error> {
        match block.id {
            block::FUNCTION => self.function_block(block, buffer),
            block::TYPES => self.type_block(block, buffer),
            block::ATTRIBUTE_GROUPS => self.records(block, buffer, Self::attribute_group),
            block::ATTRIBUTE_LISTS => self.records(block, buffer, Self::attribute_list),
            block::CONSTANTS => self.constant_block(block, buffer),
            block::METADATA => self.metadata_block(block, buffer),
            block::ATTACHMENT_KINDS | block::BUNDLE_TAGS | block::SYNC_SCOPES => {
                self.name_block(block, buffer)
            }
            // No part of the IR. A module's `VALUE_NAMES` only says where the bodies are.
            block::VALUE_NAMES
            | block::USE_LIST_ORDER
            | block::SUMMARY_PATHS
            | block::THIN_SUMMARY
            | block::FULL_SUMMARY => Ok(()),
            id => Err(unknown("block", id)),
        }
    }

    fn module_record(&mut self, code: u64, mut fields: Fields) -> Result<(), Error> {
        match code {
            VERSION if fields.next()? == 2 => {}
            VERSION => return Err(Error::new("the module has an old layout").with_help(upgrade())),
            SOURCE_FILENAME => {
                self.ir.module_mut(self.module).source_filename = self.string(fields.0)
            }
            TRIPLE => self.ir.module_mut(self.module).triple = self.string(fields.0),
            DATA_LAYOUT => {
                self.ir.module_mut(self.module).data_layout = self.string(fields.0);
                self.stack_pointer = self.ir.pointer_type(stack_address_space(&self.text))?;
            }
            ASSEMBLY => {
                if text(fields.0, &mut self.text).last().is_some_and(|&last| last != b'\n') {
                    self.text.push(b'\n');
                }
                self.ir.module_mut(self.module).assembly = self.ir.intern(&self.text);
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
            BODY_INDEX_OFFSET | HASH => {}
            _ => return Err(unknown("module record", code)),
        }
        Ok(())
    }

    /// Interns text that is stored one byte a field, and leaves it in `self.text`.
    #[inline]
    pub(super) fn string(&mut self, fields: &[u64]) -> StrId {
        self.ir.intern(text(fields, &mut self.text))
    }
}

fn stack_address_space(data_layout: &[u8]) -> u32 {
    let space = |part: &[u8]| str::from_utf8(part.strip_prefix(b"A")?).ok()?.parse().ok();
    data_layout.rsplit(|&byte| byte == b'-').find_map(space).unwrap_or(0)
}
