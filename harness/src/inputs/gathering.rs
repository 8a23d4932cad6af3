//! From what the user names (files, folders, a Cargo project) to the modules that are weighed.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::cargo_project;
use super::module_names::Named;
use crate::process::console;

/// What several files that are loaded into one context are called, unless they are one folder.
const TOGETHER: &str = "all files";

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Projects")]
pub(crate) struct Gathering {
    /// Build this Cargo project, and weigh each of its crates [default: the current folder]
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = ".")]
    pub(crate) cargo: Option<PathBuf>,
    /// Options for `cargo build`, as one argument [default: --release]
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true)]
    pub(crate) cargo_args: Option<String>,
    /// Load all the modules into one context, and weigh them as one
    #[arg(long)]
    pub(crate) together: bool,
}

impl Gathering {
    /// The modules, and the folders that could not be listed. See [`Named::all`] for `root`.
    pub(crate) fn modules(
        &self,
        paths: &[PathBuf],
        root: Option<&Path>,
    ) -> Result<(Vec<Named>, Vec<anyhow::Error>)> {
        let (mut modules, errors) = Named::all(paths, root);
        match &self.cargo {
            Some(project) => {
                let crates = cargo_project::build(project, self.cargo_args.as_deref())?;
                modules.extend(crates);
                Named::number_namesakes(&mut modules);
            }
            None => {
                anyhow::ensure!(self.cargo_args.is_none(), "--cargo-args needs --cargo");
                paths.iter().for_each(|path| note_cargo_project(path));
            }
        }
        if self.together && !modules.is_empty() {
            let name = match paths {
                [only] if self.cargo.is_none() && only.file_name().is_some() => {
                    Named::new(only).name
                }
                _ => TOGETHER.to_owned(),
            };
            let files = modules.into_iter().flat_map(|module| module.files).collect();
            modules = vec![Named { name, files, is_from_cargo: self.cargo.is_some() }];
        }
        Ok((modules, errors))
    }
}

/// Such a folder has bitcode of some crates only, and keeps that of earlier builds.
fn note_cargo_project(path: &Path) {
    if path.join("Cargo.toml").is_file() {
        let path = path.display();
        console::note(format!(
            "{path} is a Cargo project: `--cargo {path}` weighs each crate once"
        ));
    }
}
