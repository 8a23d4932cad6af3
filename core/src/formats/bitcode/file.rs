//! The outermost blocks of a bitcode file: its modules, who wrote them, and their symbol names.

use super::codes::block;
use super::fields::Record;
use super::stream::{Block, Stream};
use crate::support::limits::{NEWEST_LLVM, OLDEST_LLVM};
use crate::support::{DAMAGED, Error, LLVM_ALONE};

const PRODUCER: u64 = 1;
const EPOCH: u64 = 2;

/// The record of the string table.
const NAMES: u64 = 1;

/// Writes any bitcode that LLVM reads in the forms that irweigh reads.
const REWRITE: &str = "opt-22 OLD.bc -o NEW.bc";

pub(super) struct Module<'a> {
    pub(super) block: Block,
    pub(super) producer: Producer,
    /// Names of globals and comdats. One table serves all the modules before it.
    pub(super) symbols: Option<&'a [u8]>,
}

/// What wrote a module, such as `LLVM19.1.7` or `APPLE_1_1500.3.9.4_0`. A ThinLTO index does not
/// say.
pub(super) struct Producer(Option<String>);

impl Producer {
    /// Vendors that use their own numbers have none.
    pub(super) fn major_version(&self) -> Option<u32> {
        self.0.as_ref()?.strip_prefix("LLVM")?.split('.').next()?.parse().ok()
    }

    /// Apple's LLVM has numbers of its own, so it may be newer than any that irweigh knows.
    pub(super) fn may_be_newer(&self) -> bool {
        self.0.as_ref().is_some_and(|name| name.starts_with("APPLE"))
    }

    fn check(&self, epoch: u64) -> Result<(), Error> {
        let (age, help) = match self.major_version() {
            Some(..OLDEST_LLVM) => ("older", upgrade()),
            version if epoch > 0 || version > Some(NEWEST_LLVM) => {
                ("newer", format!("build it with LLVM {NEWEST_LLVM} or older, or {LLVM_ALONE}"))
            }
            _ => return Ok(()),
        };
        let cause = format!(
            "this bitcode was written by {self}, which is {age} than the LLVM {OLDEST_LLVM} to \
             {NEWEST_LLVM} that irweigh reads"
        );
        Err(Error::new(cause).with_help(help))
    }

    /// The way out of an error that no other code has explained.
    pub(super) fn help(&self) -> String {
        format!(
            "{self} wrote this file. If `{REWRITE}` reads it, weigh the new file; if no LLVM \
             reads it, it is damaged"
        )
    }
}

impl std::fmt::Display for Producer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = self.0.as_deref().unwrap_or("an unnamed producer");
        match name.strip_prefix("LLVM") {
            Some(version) => write!(f, "LLVM {version}"),
            None => f.write_str(name),
        }
    }
}

/// The way out for forms that LLVM still reads and irweigh does not.
pub(super) fn upgrade() -> String {
    format!("rewrite it with a recent LLVM: `{REWRITE}`")
}

/// Lists the modules. Only the small blocks between them are read.
pub(super) fn modules<'a>(stream: &mut Stream<'a>) -> Result<Vec<Module<'a>>, Error> {
    scan(stream).map_err(|error| error.with_help(DAMAGED))
}

fn scan<'a>(stream: &mut Stream<'a>) -> Result<Vec<Module<'a>>, Error> {
    let mut modules = Vec::new();
    let mut named = 0;
    let mut producer = None;
    let mut fields = Record::default();
    while let Some(block) = stream.next_outermost()? {
        match block.id {
            block::IDENTIFICATION => producer = Some(identification(stream, block, &mut fields)?),
            block::MODULE => {
                let producer = producer.take().unwrap_or(Producer(None));
                modules.push(Module { block, producer, symbols: None });
            }
            block::STRING_TABLE => {
                stream.keep_blobs();
                stream.enter(block);
                let mut blob = &[][..];
                while let Some(code) = stream.next_record(&mut fields)? {
                    if code == NAMES {
                        blob = stream.take_blob();
                    }
                }
                let symbols = Some(blob);
                modules[named..].iter_mut().for_each(|module| module.symbols = symbols);
                named = modules.len();
            }
            _ => {}
        }
    }
    if modules.is_empty() {
        return Err(Error::new("the bitcode ends before any module"));
    }
    Ok(modules)
}

fn identification(
    stream: &mut Stream,
    block: Block,
    fields: &mut Record,
) -> Result<Producer, Error> {
    let mut producer = Producer(None);
    let mut epoch = 0;
    stream.enter(block);
    while let Some(code) = stream.next_record(fields)? {
        match code {
            PRODUCER => {
                producer.0 = Some(fields.iter().take(80).map(|&c| char::from(c as u8)).collect())
            }
            EPOCH => epoch = fields.first().copied().unwrap_or(0),
            _ => {}
        }
    }
    producer.check(epoch).map(|()| producer)
}
