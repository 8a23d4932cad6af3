//! What is guarded and how strictly: `irweigh.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use irweigh_census::Hints;
use irweigh_variants::Workload;
use serde::Deserialize;

use super::gates::GATES;
use super::toml_file;
use crate::gathering::Gathering;
use crate::module_names::{Named, SAMPLE, STD};

pub(super) const FILE: &str = "irweigh.toml";
const VERSION: u32 = 1;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Config {
    #[serde(rename = "version")]
    _version: u32,
    /// Where the file is.
    #[serde(skip)]
    pub(super) folder: PathBuf,
    pub(super) baseline: PathBuf,
    /// Without a list, the sample, unless there is a Cargo project.
    pub(super) modules: Option<Vec<PathBuf>>,
    /// As the options of the same names.
    pub(super) cargo: Option<PathBuf>,
    pub(super) cargo_args: Option<String>,
    pub(super) together: bool,
    /// Without a list, all that the build has.
    pub(super) variants: Option<Vec<String>>,
    /// Each build's name, and its `llvm-config`.
    pub(super) llvm: BTreeMap<String, PathBuf>,
    /// A pipeline that each of those builds runs.
    pub(super) llvm_passes: Option<String>,
    pub(super) subjects: BTreeMap<String, Outside>,
    /// Programs that take snapshots, by name.
    pub(super) census: BTreeMap<String, CensusProgram>,
    pub(super) containers: Hints,
    /// The workloads whose machine instructions are counted.
    pub(super) instructions: Vec<String>,
    pub(super) fail_on_improvement: bool,
    pub(super) tolerance: Tolerance,
    #[serde(rename = "limit")]
    pub(super) limits: Vec<Limit>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Outside {
    pub(super) command: String,
    /// Files of its own format. Without them, it gets the same modules as the variants.
    pub(super) modules: Option<Vec<PathBuf>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CensusProgram {
    pub(super) command: String,
}

/// By how many percent each figure may differ from the baseline, either way.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Tolerance {
    pub(super) bytes_per_value: f64,
    pub(super) heap_bytes: f64,
    pub(super) allocations: f64,
    pub(super) peak_bytes: f64,
    /// The defaults of these two depend on the figure: see `gates.rs`.
    pub(super) program_heap_bytes: Option<f64>,
    pub(super) program_peak_bytes: Option<f64>,
    pub(super) instructions: f64,
}

impl Default for Tolerance {
    /// The C library's routines take a few instructions more or fewer by where a block lies.
    fn default() -> Self {
        Self {
            bytes_per_value: 0.0,
            heap_bytes: 0.0,
            allocations: 0.0,
            peak_bytes: 0.0,
            program_heap_bytes: None,
            program_peak_bytes: None,
            instructions: 0.5,
        }
    }
}

/// Ceilings that `--bless` does not lift. Without a subject or a module, they hold for all.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Limit {
    pub(super) subject: Option<String>,
    pub(super) module: Option<String>,
    /// The largest size of each of these kinds.
    pub(super) kinds: BTreeMap<String, u64>,
    pub(super) bytes_per_value: Option<f64>,
    pub(super) heap_bytes: Option<f64>,
    pub(super) allocations: Option<f64>,
    pub(super) peak_bytes: Option<f64>,
    pub(super) program_heap_bytes: Option<f64>,
    pub(super) program_peak_bytes: Option<f64>,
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
    pub(super) fn find(named: Option<&Path>) -> Result<Self> {
        match named.or(Some(Path::new(FILE)).filter(|file| file.exists())) {
            Some(file) => Self::read(file).with_context(|| file.display().to_string()),
            None => Ok(Self::default()),
        }
    }

    /// Modules or a project on the command line replace those of the file.
    pub(super) fn take_modules(&mut self, modules: Vec<PathBuf>, options: Gathering) {
        if !modules.is_empty() || options.cargo.is_some() {
            self.modules = Some(modules);
            self.cargo = options.cargo;
        }
        let of_file = self.cargo_args.take().filter(|_| self.cargo.is_some());
        self.cargo_args = options.cargo_args.or(of_file);
        self.together |= options.together;
    }

    /// The modules of a subject that has its own, or else those that all share.
    pub(super) fn gather(&self, own: Option<&[PathBuf]>) -> Result<Vec<Named>> {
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
        assert_eq!((config.tolerance.allocations, config.tolerance.heap_bytes), (2.0, 0.5));
        assert_eq!(config.limits[0].kinds["Argument"], 32);
    }
}
