//! `print`: a module as text, written from the IR in memory.

use anyhow::Result;

use crate::contenders::variants::ModuleInVariant;
use crate::process::console;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  irweigh print app.bc > app.ll
  clang -c -emit-llvm -o - app.c | irweigh print - --variant dyn-btree")]
pub(crate) struct Args {
    #[command(flatten)]
    module: ModuleInVariant,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let (variant, input) = args.module.open()?;
    let loaded = variant.load(&input)?;
    drop(input);
    console::write(|out| loaded.ir().print(out))
}
