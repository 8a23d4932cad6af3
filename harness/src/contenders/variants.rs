//! The variants and workloads in this build, as the command line names them.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use irweigh_core::Input;
use irweigh_variants::{NamedVariant, Workload};

use crate::inputs::source;

/// The variant that holds a module when none is named and this build has it.
const PREFERRED: &str = "packed-dense";
/// Stands for no variant at all, so that LLVM or another IR is weighed alone.
const NONE: &str = "none";

pub(crate) fn find(name: &str) -> Result<&'static NamedVariant> {
    let all = irweigh_variants::all();
    if let Some(variant) = all.iter().find(|variant| variant.name() == name) {
        return Ok(variant);
    }
    let names: Vec<_> = all.iter().map(NamedVariant::name).collect();
    let has = format!("this build has: {}", names.join(", "));
    if irweigh_variants::FEATURES.contains(&name) {
        bail!("`{name}` needs a build with `--features {name}`; {has}");
    }
    let likeness =
        |known: &&&str| strsim::normalized_damerau_levenshtein(&name.to_lowercase(), known);
    match names.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) if likeness(&nearest) >= 0.4 => {
            bail!("there is no variant `{name}`: did you mean `{nearest}`? ({has})")
        }
        _ => bail!("there is no variant `{name}`; {has}"),
    }
}

/// The named variants, each once, or all of them if none is named.
pub(crate) fn select(names: &[String]) -> Result<Vec<&'static NamedVariant>> {
    if names.is_empty() {
        return Ok(irweigh_variants::all().iter().collect());
    }
    if is_none(names) {
        return Ok(Vec::new());
    }
    ensure!(!names.iter().any(|name| name == NONE), "`{NONE}` cannot stand beside other variants");
    let first = |&(at, name): &(usize, &String)| !names[..at].contains(name);
    names.iter().enumerate().filter(first).map(|(_, name)| find(name.trim())).collect()
}

pub(crate) fn is_none(names: &[String]) -> bool {
    names == [NONE]
}

pub(crate) fn find_or_default(name: Option<&str>) -> Result<&'static NamedVariant> {
    match name {
        Some(name) => find(name),
        None => find(PREFERRED).ok().or(irweigh_variants::all().first()).context(
            "this build has no variant: build it with one, such as `--features tagged-folding`",
        ),
    }
}

/// Takes any name, so that [`find`] can explain a wrong one, and offers the right ones to a
/// shell's completion.
#[derive(Clone)]
pub(crate) struct Names;

impl TypedValueParser for Names {
    type Value = String;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &std::ffi::OsStr,
    ) -> Result<String, clap::Error> {
        clap::builder::StringValueParser::new().parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = clap::builder::PossibleValue>>> {
        Some(Box::new(irweigh_variants::all().iter().map(|variant| variant.name().into())))
    }
}

const ALL_WORKLOADS: &str = "all";

pub(crate) fn workload_names() -> PossibleValuesParser {
    Workload::ALL.iter().map(|workload| workload.name()).chain([ALL_WORKLOADS]).into()
}

/// The named workloads, in the order in which they run.
pub(crate) fn select_workloads(names: &[String]) -> Vec<Workload> {
    let named = |workload: &Workload| {
        names.iter().any(|name| name == workload.name() || name == ALL_WORKLOADS)
    };
    Workload::ALL.iter().copied().filter(named).collect()
}

/// The arguments of a command that holds one module in this process.
#[derive(clap::Args, Debug)]
pub(crate) struct ModuleInVariant {
    /// A file with LLVM IR in any form, `-` for standard input, `:sample` or `:std`
    module: PathBuf,
    /// The variant that holds it; all print the same [default: packed-dense, or else the first]
    #[arg(long, value_parser = Names, hide_possible_values = true)]
    variant: Option<String>,
}

impl ModuleInVariant {
    pub(crate) fn open(&self) -> Result<(&'static NamedVariant, Input)> {
        let variant = find_or_default(self.variant.as_deref())?;
        Ok((variant, source::read(&self.module)?))
    }
}
