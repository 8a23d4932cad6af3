//! Tells old bitcode by its content, since not every producer gives LLVM's version.
//!
//! Reading an old module may fail at any of many old forms, so this is asked after a failure.

use super::codes::block;
use super::fields::Record;
use super::file::upgrade;
use super::module::{CURRENT_VERSION, VERSION};
use super::stream::{Block, Entry, Stream};
use super::types::TYPED_POINTER;
use crate::support::Error;

/// The refusal of a module that has an old layout or typed pointers.
#[cold]
pub(super) fn refusal(bytes: &[u8], module: Block) -> Option<Error> {
    let cause = old_feature(&mut Stream::new(bytes), module).ok()??;
    Some(Error::new(format!("this bitcode is old: it has {cause}")).with_help(upgrade()))
}

fn old_feature(stream: &mut Stream, module: Block) -> Result<Option<&'static str>, Error> {
    let mut fields = Record::default();
    let mut version = None;
    stream.enter(module);
    loop {
        match stream.next(&mut fields)? {
            Entry::Record(VERSION) => version = fields.first().copied(),
            Entry::Block(inner) if inner.id == block::SHARED_ABBREVIATIONS => {
                stream.block_info(inner)?
            }
            Entry::Block(inner) if inner.id == block::TYPES => {
                stream.enter(inner);
                while let Some(code) = stream.next_record(&mut fields)? {
                    if code == TYPED_POINTER {
                        return Ok(Some("typed pointers"));
                    }
                }
            }
            Entry::End => {
                let is_old = version < Some(CURRENT_VERSION);
                return Ok(is_old.then_some("the layout of LLVM 4 or earlier"));
            }
            _ => {}
        }
    }
}
