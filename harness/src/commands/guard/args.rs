//! The options of `guard`.

use std::path::PathBuf;

use crate::contenders::outside::SubjectArgs;
use crate::contenders::variants;
use crate::inputs::gathering::Gathering;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  irweigh guard --bless                     write irweigh-baseline.toml, to be committed
  irweigh guard                             exit with 1 if anything has grown since
  irweigh guard --variants tagged-folding   check one variant alone
  irweigh guard --cargo --bless             each crate of the Cargo project in this folder
  irweigh guard --against base.toml --markdown   a comment on a pull request
  irweigh guard --config ci/irweigh.toml    other modules, tolerances, limits and subjects")]
pub(crate) struct Args {
    /// The modules to guard, or the results of a census [default: those of the config file, or :sample]
    #[arg(value_name = "MODULE")]
    pub(super) modules: Vec<PathBuf>,
    /// Accept this build's figures, and write them to the baseline
    #[arg(long)]
    pub(super) bless: bool,
    /// The config file [default: irweigh.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    pub(super) config: Option<PathBuf>,
    /// The baseline [default: that of the config file, or irweigh-baseline.toml]
    #[arg(long, value_name = "FILE")]
    pub(super) baseline: Option<PathBuf>,
    /// Compare with a baseline that was blessed on another commit, and is not to be committed
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "bless"])]
    pub(super) against: Option<PathBuf>,
    /// Print Markdown for a pull request
    #[arg(long)]
    pub(super) markdown: bool,
    /// Check or bless only these variants, or `none`, and leave the baseline's others alone
    #[arg(long, visible_alias = "variant", value_name = "NAMES", value_delimiter = ',')]
    #[arg(value_parser = variants::Names, hide_possible_values = true)]
    pub(super) variants: Vec<String>,
    #[command(flatten)]
    pub(super) gathering: Gathering,
    #[command(flatten)]
    pub(super) subjects: SubjectArgs,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Bless,
    /// Against the committed baseline.
    Check,
    /// Against another commit's, so that nothing is to be blessed.
    Against,
}

impl Args {
    pub(super) fn purpose(&self) -> Purpose {
        match self.against {
            Some(_) => Purpose::Against,
            None if self.bless => Purpose::Bless,
            None => Purpose::Check,
        }
    }
}
