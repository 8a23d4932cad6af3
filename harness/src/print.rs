//! `print`: a module as text, written from the IR in memory.

use std::path::PathBuf;

use anyhow::Result;
use irweigh_core::Input;
use irweigh_variants::NamedVariant;

use crate::{console, source, variants};

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  irweigh print app.bc > app.ll
  clang -c -emit-llvm -o - app.c | irweigh print - --variant dyn-btree")]
pub(crate) struct Args {
    #[command(flatten)]
    module: Module,
}

#[derive(clap::Args, Debug)]
pub(crate) struct Module {
    /// A file with LLVM IR in any form, `-` for standard input, `:sample` or `:std`
    module: PathBuf,
    /// The variant that holds it; all print the same [default: packed-dense, or else the first]
    #[arg(long, value_parser = variants::Names, hide_possible_values = true)]
    variant: Option<String>,
}

impl Module {
    pub(crate) fn open(&self) -> Result<(&'static NamedVariant, Input)> {
        let variant = variants::find_or_default(self.variant.as_deref())?;
        Ok((variant, source::read(&self.module)?))
    }
}

pub(crate) fn run(args: Args) -> Result<()> {
    let (variant, input) = args.module.open()?;
    let loaded = variant.load(&input)?;
    drop(input);
    console::write(|out| loaded.ir().print(out))
}
