//! Compiling the C++ programs in `probe/`, once for each build of LLVM.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, thread};

use anyhow::{Context, Result, bail};
use etcetera::BaseStrategy;
use xxhash_rust::xxh3::xxh3_64;

use super::recipe::Recipe;
use super::{Build, Fields};
use crate::process::scratch::Scratch;
use crate::process::{console, interrupt, private};

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("probe/", $name)))),*] };
}

const SOURCES: &[(&str, &str)] = &sources![
    "census.h",
    "classes.h",
    "count.cpp",
    "curve.h",
    "distributions.h",
    "edits.h",
    "fields.cpp",
    "flush.h",
    "heap.h",
    "inference.h",
    "ledger.h",
    "load.h",
    "lookups.h",
    "passes.cpp",
    "segments.h",
    "time.cpp",
    "turns.h",
    "walk.h",
    "weigh.h"
];
/// What `time.cpp` can time.
pub(crate) const WORKLOADS: [&str; 6] = ["load", "lookup", "walk", "clone", "replace-uses", "drop"];
/// The variable that tells `passes.cpp` its pipeline.
pub(crate) const PASSES_VARIABLE: &str = "IRWEIGH_PASSES";
const CACHE_VARIABLE: &str = "IRWEIGH_CACHE";
const FIELDS: &str = "fields.json";
/// The file that holds a warning about the programs beside it, or nothing.
const DOUBT: &str = "doubt";

/// Programs that are compiled together.
struct Part {
    title: &'static str,
    /// The first includes all of LLVM's headers that the others do.
    programs: &'static [&'static str],
    components: &'static [&'static str],
    has_fields: bool,
}

const LOADING: Part = Part {
    title: "the probe",
    programs: &["count", "time"],
    components: &["core", "asmparser", "bitreader"],
    has_fields: true,
};

/// It stands apart, so that a build tree needs the passes and targets only if they are asked for.
const PASSES: Part = Part {
    title: "the probe's pass runner",
    programs: &["passes"],
    components: &["core", "asmparser", "bitreader", "passes", "all-targets"],
    has_fields: false,
};

/// The programs that speak the protocol for one LLVM. The one that times records no blocks.
#[derive(Debug)]
pub(crate) struct Probe {
    pub(crate) count: PathBuf,
    pub(crate) time: PathBuf,
    /// Present if it was asked for.
    pub(crate) passes: Option<PathBuf>,
    pub(crate) fields: Fields,
}

impl Probe {
    /// Takes the programs from the cache, and compiles them first if they are missing or if LLVM
    /// has been rebuilt since.
    pub(crate) fn get(llvm: &Build, with_passes: bool) -> Result<Self> {
        if !cfg!(target_os = "linux") {
            bail!("the probe counts through glibc's allocator, and so needs Linux");
        }
        // A rebuilt LLVM keeps its folder, so that a day of patching does not fill the disk.
        let identity = format!("{:?} {:?} {SOURCES:?}", llvm.headers, llvm.libraries);
        let identity = xxh3_64(identity.as_bytes());
        let folder = cache()?.join(format!("llvm-{}-{identity:016x}", llvm.major));
        let _lock = lock(&folder).with_context(|| {
            format!("cannot write to {} (set {CACHE_VARIABLE} to move it)", folder.display())
        })?;

        LOADING.update(llvm, &folder)?;
        if with_passes {
            PASSES.update(llvm, &folder)?;
        }
        let doubt = fs::read_to_string(folder.join(DOUBT)).unwrap_or_default();
        if !doubt.is_empty() {
            console::warning(doubt);
        }
        let fields = fs::read(folder.join(FIELDS)).ok();
        let fields = fields.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
        Ok(Self {
            count: folder.join("count"),
            time: folder.join("time"),
            passes: with_passes.then(|| folder.join("passes")),
            fields,
        })
    }
}

impl Part {
    fn update(&self, llvm: &Build, folder: &Path) -> Result<()> {
        let failed = || format!("cannot compile {}", self.title);
        let recipe = Recipe::new(llvm, self.components).with_context(failed)?;
        // This file says what the programs beside it were built from.
        let stamp_file = folder.join(self.programs[0]).with_extension("stamp");
        let stamp = recipe.stamp()?;
        let is_current = fs::read_to_string(&stamp_file).is_ok_and(|old| old == stamp);
        if is_current && self.programs.iter().all(|program| folder.join(program).is_file()) {
            return Ok(());
        }
        console::note(format!("compiling {} for LLVM {}, once", self.title, llvm.version));
        self.build(llvm, &recipe, folder).with_context(failed)?;
        Ok(private::write(&stamp_file, stamp)?)
    }

    fn build(&self, llvm: &Build, recipe: &Recipe, folder: &Path) -> Result<()> {
        let scratch = Scratch::within(folder)?;
        let scratch = scratch.path();
        for (name, text) in SOURCES {
            private::write(&scratch.join(name), text)?;
        }
        let doubt = recipe.check_headers(llvm, scratch, self.programs[0])?;
        private::write(&folder.join(DOUBT), doubt.unwrap_or_default())?;
        let link = |program: &str| -> Result<()> {
            Ok(fs::rename(recipe.program(scratch, program)?, folder.join(program))?)
        };
        let fields = thread::scope(|scope| {
            let start = |&program| scope.spawn(move || link(program));
            let jobs: Vec<_> = self.programs.iter().map(start).collect();
            let fields = self.has_fields.then(|| recipe.fields(scratch));
            let linked = jobs.into_iter().map(|job| job.join().expect("compiling does not panic"));
            linked.collect::<Result<()>>().map(|()| fields)
        })?;
        interrupt::check()?;
        let Some(fields) = fields else { return Ok(()) };
        // All other figures stand without them.
        let fields = fields.unwrap_or_else(|cause| {
            console::warning(cause.context("the fields of LLVM's classes will not be shown"));
            Fields::default()
        });
        Ok(private::write(&folder.join(FIELDS), serde_json::to_string(&fields)?)?)
    }
}

fn cache() -> Result<PathBuf> {
    if let Some(folder) = env::var_os(CACHE_VARIABLE).filter(|folder| !folder.is_empty()) {
        return Ok(std::path::absolute(folder)?);
    }
    let folders = etcetera::choose_base_strategy()
        .with_context(|| format!("there is no folder for the probe: set {CACHE_VARIABLE}"))?;
    Ok(folders.cache_dir().join("irweigh"))
}

/// Makes a second irweigh wait for the first one's probe.
fn lock(folder: &Path) -> Result<File> {
    private::create_folders(folder)?;
    let file = private::create_file(&folder.join("lock"))?;
    Ok(interrupt::wait_for(move || file.lock().map(|()| file))??)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_header_that_the_probe_includes_is_built_into_the_binary() {
        let lines = SOURCES.iter().flat_map(|(_, text)| text.lines());
        let included = lines.filter_map(|line| line.strip_prefix("#include \"")?.strip_suffix('"'));
        let own: Vec<_> = included.filter(|header| !header.starts_with("llvm/")).collect();
        assert!(!own.is_empty());
        for header in own {
            assert!(SOURCES.iter().any(|(name, _)| *name == header), "{header}");
        }
    }
}
