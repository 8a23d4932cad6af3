//! `irweigh.toml`: what is guarded and how strictly, and the project's own containers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use irweigh_census::Hints;
use irweigh_results::guard::{GATES, Limit, Tolerance, toml_file};
use irweigh_variants::Workload;
use serde::Deserialize;

use crate::inputs::gathering::Gathering;
use crate::inputs::module_names::{Named, SAMPLE, STD};

pub(crate) const FILE: &str = "irweigh.toml";
const VERSION: u32 = 1;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    #[serde(rename = "version")]
    _version: u32,
    /// Where the file is.
    #[serde(skip)]
    pub(crate) folder: PathBuf,
    pub(crate) baseline: PathBuf,
    /// Without a list, the sample, unless there is a Cargo project.
    pub(crate) modules: Option<Vec<PathBuf>>,
    /// As the options of the same names.
    pub(crate) cargo: Option<PathBuf>,
    pub(crate) cargo_args: Option<String>,
    pub(crate) together: bool,
    /// Without a list, all that the build has.
    pub(crate) variants: Option<Vec<String>>,
    /// Each build's name, and its `llvm-config`.
    pub(crate) llvm: BTreeMap<String, PathBuf>,
    /// A pipeline that each of those builds runs.
    pub(crate) llvm_passes: Option<String>,
    /// Whether they then generate code.
    pub(crate) llvm_codegen: bool,
    pub(crate) subjects: BTreeMap<String, Outside>,
    /// Programs of which a census is taken, by name.
    pub(crate) census: BTreeMap<String, CensusProgram>,
    pub(crate) containers: Hints,
    /// The workloads whose machine instructions are counted.
    pub(crate) instructions: Vec<String>,
    pub(crate) fail_on_improvement: bool,
    pub(crate) tolerance: Tolerance,
    #[serde(rename = "limit")]
    pub(crate) limits: Vec<Limit>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Outside {
    pub(crate) command: String,
    /// Files of its own format. Without them, it gets the same modules as the variants.
    pub(crate) modules: Option<Vec<PathBuf>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CensusProgram {
    pub(crate) command: String,
    /// As the option `--at` of `census`.
    #[serde(default)]
    pub(crate) at: Vec<String>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            _version: VERSION,
            folder: PathBuf::new(),
            baseline: "irweigh-baseline.toml".into(),
            modules: None,
            cargo: None,
            cargo_args: None,
            together: false,
            variants: None,
            llvm: BTreeMap::new(),
            llvm_passes: None,
            llvm_codegen: false,
            subjects: BTreeMap::new(),
            census: BTreeMap::new(),
            containers: Hints::default(),
            instructions: Vec::new(),
            fail_on_improvement: false,
            tolerance: Tolerance::default(),
            limits: Vec::new(),
        }
    }
}

impl Config {
    /// The named file, or the one in the current folder, or else the defaults.
    pub(crate) fn find(named: Option<&Path>) -> Result<Self> {
        match named.or(Some(Path::new(FILE)).filter(|file| file.exists())) {
            Some(file) => Self::read(file).with_context(|| file.display().to_string()),
            None => Ok(Self::default()),
        }
    }

    /// Modules or a project on the command line replace those of the file.
    pub(crate) fn take_modules(&mut self, modules: Vec<PathBuf>, options: Gathering) {
        if !modules.is_empty() || options.cargo.is_some() {
            self.modules = Some(modules);
            self.cargo = options.cargo;
        }
        let of_file = self.cargo_args.take().filter(|_| self.cargo.is_some());
        self.cargo_args = options.cargo_args.or(of_file);
        self.together |= options.together;
    }

    /// The modules of a subject that has its own, or else those that all share.
    pub(crate) fn gather(&self, own: Option<&[PathBuf]>) -> Result<Vec<Named>> {
        let mut gathering = Gathering { together: self.together, ..Gathering::default() };
        if own.is_none() {
            gathering.cargo.clone_from(&self.cargo);
            gathering.cargo_args.clone_from(&self.cargo_args);
        }
        let default = if self.cargo.is_some() { Vec::new() } else { vec![SAMPLE.into()] };
        let paths = own.or(self.modules.as_deref()).unwrap_or(&default);
        let (modules, errors) = gathering.modules(paths, Some(&self.folder))?;
        errors.into_iter().next().map_or(Ok(modules), Err)
    }

    fn read(file: &Path) -> Result<Self> {
        let mut config: Self = toml_file::parse(&toml_file::read(file)?, VERSION)?;
        for gate in &GATES {
            let limits = config.limits.iter().filter_map(gate.limit);
            for number in limits.chain((gate.tolerance)(&config.tolerance)) {
                ensure!(number >= 0.0, "a tolerance or limit must be zero or more, not {number}");
            }
        }
        ensure!(config.llvm_passes.as_deref() != Some(""), "llvm_passes is empty");
        if let Some(name) =
            config.instructions.iter().find(|name| Workload::from_name(name).is_none())
        {
            let known: Vec<_> = Workload::ALL.iter().map(|workload| workload.name()).collect();
            bail!("instructions: there is no workload `{name}`; there are: {}", known.join(", "));
        }

        let folder = file.parent().unwrap_or(Path::new(""));
        config.folder = folder.to_owned();
        let own_modules = config.subjects.values_mut().flat_map(|outside| &mut outside.modules);
        let modules = config.modules.iter_mut().chain(own_modules).flatten();
        // A bare `llvm-config-22` is looked for on the PATH.
        let llvm = config.llvm.values_mut().filter(|path| path.components().count() > 1);
        for path in modules.chain(llvm).chain(&mut config.cargo).chain([&mut config.baseline]) {
            if !matches!(path.to_str(), Some(SAMPLE | STD)) {
                *path = folder.join(&path);
            }
        }
        Ok(config)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_config_of_version_1_opens_with_paths_from_its_own_folder() {
        let folder = Path::new("tests/fixtures");
        let config = Config::find(Some(&folder.join("config-v1.toml"))).unwrap();
        assert_eq!(config.baseline, folder.join("baseline-v1.toml"));
        assert_eq!(config.modules.unwrap(), [SAMPLE.into(), folder.join("shapes.ll")]);
        assert_eq!(config.llvm["stock"], Path::new("llvm-config-22"));
        assert_eq!(config.llvm["patched"], folder.join("build/bin/llvm-config"));
        assert_eq!(config.subjects["mine"].modules, Some(vec![folder.join("big.mine")]));
        assert_eq!(
            (config.tolerance.allocations, config.tolerance.heap_bytes),
            (Some(2.0), Some(0.5))
        );
        assert_eq!(config.limits[0].kinds["Argument"], 32);
    }
}
