//! `print` and `opt`: a module as text, written from the IR in memory.

use std::path::PathBuf;

use anyhow::Result;
use irweigh_variants::Loaded;

use crate::{console, source, variants};

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  irweigh print app.bc > app.ll
  clang -c -emit-llvm -o - app.c | irweigh print - --variant dyn-btree")]
pub(crate) struct Args {
    /// A file with LLVM IR in any form, `-` for standard input, `:sample` or `:std`
    module: PathBuf,
    /// The variant that holds it; all print the same [default: packed-dense, or else the first]
    #[arg(long, value_parser = variants::Names, hide_possible_values = true)]
    variant: Option<String>,
}

impl Args {
    pub(crate) fn load(&self) -> Result<Loaded> {
        let variant = variants::find_or_default(self.variant.as_deref())?;
        Ok(variant.load(&source::read(&self.module)?)?)
    }
}

pub(crate) fn run(args: Args) -> Result<()> {
    let loaded = args.load()?;
    console::write(|out| loaded.ir().print(out))
}
