//! The options of `compare`.

use std::path::PathBuf;

use super::effort::Effort;
use crate::contenders::outside::SubjectArgs;
use crate::contenders::variants;
use crate::inputs::gathering::Gathering;
use crate::output::options::ReportOptions;
use crate::process::allocator::Allocator;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  irweigh compare                                  weigh Rust's own standard library
  irweigh compare app.bc libfoo.rlib build/        files and folders, each file by itself
  irweigh compare build/ --together                the whole folder in one context
  irweigh compare --cargo                          each crate of the Cargo project in this folder
  irweigh compare app.bc --variants dyn-folding,tagged-folding --baseline dyn-folding
  irweigh compare corpus/ --runs 0 --no-dhat       memory alone, quickly
  irweigh compare app.bc --workloads load,walk --precision 1 --counts
  irweigh compare corpus/ --workloads all --sweep 10000000
  irweigh compare app.bc --llvm before/bin/llvm-config --llvm after/bin/llvm-config
  irweigh compare app.bc --variants none --llvm-passes 'default<O2>'    LLVM's peak in opt
  irweigh compare app.bc --variants none --llvm-codegen                 its peak in llc")]
pub(crate) struct Args {
    /// Files with LLVM IR in any form, folders, `-` for standard input, `:sample` or `:std`
    /// [default: :std, or :sample where that cannot be read]
    #[arg(value_name = "MODULE")]
    pub(super) modules: Vec<PathBuf>,
    /// The variants to weigh, or `none` [default: all in this build]
    #[arg(long, visible_alias = "variant", value_name = "NAMES", value_delimiter = ',')]
    #[arg(value_parser = variants::Names, hide_possible_values = true)]
    pub(super) variants: Vec<String>,
    /// Count memory under each of these, and take times under the first [default: all]
    #[arg(long, visible_alias = "allocator", value_name = "NAMES", value_delimiter = ',')]
    pub(super) allocators: Vec<Allocator>,
    /// The workloads to time in every subject, or `all` [default: only what answers the report's
    /// questions]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    #[arg(value_parser = variants::workload_names())]
    pub(super) workloads: Vec<String>,
    /// Count each workload's instructions, branches and cache misses too. This is slow, and needs
    /// Valgrind
    #[arg(long)]
    pub(super) counts: bool,
    /// Time lookups in each table, from 1000 entries up to this many. With 0, that is left out
    #[arg(long, value_name = "ENTRIES", default_value_t = 300_000)]
    #[arg(value_parser = clap::value_parser!(u64).range(..=100_000_000))]
    pub(super) sweep: u64,
    /// Leave out dhat's check of the counts and its call sites. On a large module it watches only
    /// the variants that allocate least, unless --variants or --dhat-profiles is given
    #[arg(long)]
    pub(super) no_dhat: bool,
    /// Write dhat's profiles, with deep backtraces, into DIR/dhat for its viewer
    #[arg(long, conflicts_with = "no_dhat")]
    pub(super) dhat_profiles: bool,
    /// The commit to record [default: the one checked out in the current folder]
    #[arg(long, value_name = "ID")]
    pub(super) commit: Option<String>,
    #[command(flatten)]
    pub(super) gathering: Gathering,
    #[command(flatten)]
    pub(super) effort: Effort,
    #[command(flatten)]
    pub(super) subjects: SubjectArgs,
    #[command(flatten)]
    pub(super) output: ReportOptions,
}
