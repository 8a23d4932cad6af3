//! `opt`: a module as text after the passes, whose reports go to standard error.

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use irweigh_core::{Input, Pass, PassReport};
use irweigh_variants::{Loaded, NamedVariant};

use crate::contenders::variants::ModuleInVariant;
use crate::process::console;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  irweigh opt app.bc --passes mergefunc,devirt > smaller.ll
  irweigh opt app.bc --passes mergefunc > /dev/null    only the report")]
pub(crate) struct Args {
    #[command(flatten)]
    module: ModuleInVariant,
    /// The passes to run, in this order
    #[arg(long, required = true, value_name = "NAMES", value_delimiter = ',')]
    #[arg(value_parser = passes())]
    passes: Vec<Pass>,
    /// Let mergefunc compare addresses by their types and indices, and not by offset
    #[arg(long)]
    no_offsets: bool,
}

fn passes() -> impl TypedValueParser<Value = Pass> {
    let names = PossibleValuesParser::new(Pass::ALL.iter().map(|pass| pass.name()));
    names.map(|name| Pass::from_name(&name).expect("the name is from the list"))
}

pub(crate) fn run(args: Args) -> Result<()> {
    let (variant, input) = args.module.open()?;
    let mut loaded = variant.load(&input)?;
    for (at, &pass) in args.passes.iter().enumerate() {
        let report = if args.no_offsets && pass.has_control() {
            let report = pass.run_control(loaded.ir_mut());
            loaded.ir_mut().compact();
            report.map_err(Into::into)
        } else {
            run_weighed(pass, &mut loaded, || after(variant, &input, &args.passes[..at]))
        };
        let report = report.with_context(|| format!("{} failed", pass.name()))?;
        console::tell(&format!("{report}\n"));
    }
    console::write(|out| loaded.ir().print(out))
}

/// A pass with a control runs it on a second copy, to report the share that is owed to its idea.
fn run_weighed(
    pass: Pass,
    loaded: &mut Loaded,
    copy: impl FnOnce() -> Result<Loaded>,
) -> Result<PassReport> {
    let mut control = pass.has_control().then(copy).transpose()?;
    Ok(pass.run_weighed(loaded.ir_mut(), control.as_mut().map(Loaded::ir_mut))?)
}

fn after(variant: &NamedVariant, input: &Input, passes: &[Pass]) -> Result<Loaded> {
    let mut loaded = variant.load(input)?;
    for pass in passes {
        pass.run(loaded.ir_mut())?;
        loaded.ir_mut().compact();
    }
    Ok(loaded)
}
