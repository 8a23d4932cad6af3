//! Compiling the C++ programs in `probe/`, once for each build of LLVM.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, thread};

use anyhow::{Context, Result, bail, ensure};
use etcetera::BaseStrategy;
use xxhash_rust::xxh3::xxh3_64;

use super::recipe::{Compiled, Recipe};
use super::{Build, Fields};
use crate::process::scratch::Scratch;
use crate::process::{child, console, interrupt, private};

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("probe/", $name)))),*] };
}

const SOURCES: &[(&str, &str)] = &sources![
    "arenas.h",
    "attributes.h",
    "census.h",
    "child.h",
    "classes.h",
    "codegen.h",
    "count.cpp",
    "curve.h",
    "debug_records.h",
    "distributions.h",
    "edits.h",
    "fields.cpp",
    "flush.h",
    "heap.h",
    "inference.h",
    "instructions.h",
    "ledger.h",
    "load.h",
    "lookups.h",
    "metadata.h",
    "mismatch.h",
    "optimise.h",
    "parts.h",
    "passes.cpp",
    "peak.h",
    "record_classes.h",
    "segments.h",
    "stacks.h",
    "time.cpp",
    "turns.h",
    "types.h",
    "walk.h",
    "weigh.h"
];
/// What `time.cpp` can time.
pub(crate) const WORKLOADS: [&str; 6] = ["load", "lookup", "walk", "clone", "replace-uses", "drop"];
/// The variable that tells `passes.cpp` its pipeline.
pub(crate) const PASSES_VARIABLE: &str = "IRWEIGH_PASSES";
/// The one that tells it to generate code, unless it is empty.
pub(crate) const CODEGEN_VARIABLE: &str = "IRWEIGH_CODEGEN";
const CACHE_VARIABLE: &str = "IRWEIGH_CACHE";
const FIELDS: &str = "fields.json";
/// The program that counts, which also compares the headers with the libraries.
const COUNT: &str = "count";

/// Programs that are compiled together.
struct Group {
    title: &'static str,
    /// The first includes all of LLVM's headers that the others do, and cannot be done without.
    programs: &'static [&'static str],
    components: &'static [&'static str],
    has_fields: bool,
}

const LOADING: Group = Group {
    title: "the probe",
    programs: &[COUNT, "time"],
    components: &["core", "asmparser", "bitreader"],
    has_fields: true,
};

/// It stands apart, so that a build tree needs the passes and targets only if they are asked for.
const PASSES: Group = Group {
    title: "the probe's pass runner",
    programs: &["passes"],
    components: &["core", "asmparser", "bitreader", "passes", "codegen", "all-targets"],
    has_fields: false,
};

/// The programs that speak the protocol for one LLVM. The one that times records no blocks.
#[derive(Debug)]
pub(crate) struct Probe {
    pub(crate) count: PathBuf,
    /// Absent if it does not compile.
    pub(crate) time: Option<PathBuf>,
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

        let mut warnings = LOADING.update(llvm, &folder)?;
        if with_passes {
            warnings.extend(PASSES.update(llvm, &folder)?);
        }
        warnings.into_iter().for_each(console::warning);
        let fields = fs::read(folder.join(FIELDS)).ok();
        let fields = fields.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
        Ok(Self {
            count: folder.join(COUNT),
            time: Some(folder.join("time")).filter(|time| time.is_file()),
            passes: with_passes.then(|| folder.join("passes")),
            fields,
        })
    }
}

impl Group {
    /// Returns what is to be said of the programs whenever they are used.
    fn update(&self, llvm: &Build, folder: &Path) -> Result<BTreeSet<String>> {
        let failed = || format!("cannot compile {}", self.title);
        let recipe = Recipe::new(llvm, self.components).with_context(failed)?;
        let main = folder.join(self.programs[0]);
        // This file says what the programs beside it were built from.
        let stamp_file = main.with_extension("stamp");
        let warnings_file = main.with_extension("warnings");
        let stamp = recipe.stamp()?;
        if !(main.is_file() && fs::read_to_string(&stamp_file).is_ok_and(|old| old == stamp)) {
            console::note(format!("compiling {} for LLVM {}, once", self.title, llvm.version));
            let warnings = self.build(llvm, &recipe, folder).with_context(failed)?;
            private::write(&warnings_file, warnings.join("\n"))?;
            private::write(&stamp_file, stamp)?;
        }
        Ok(fs::read_to_string(warnings_file)
            .unwrap_or_default()
            .lines()
            .map(String::from)
            .collect())
    }

    /// Returns warnings of one line each.
    fn build(&self, llvm: &Build, recipe: &Recipe, folder: &Path) -> Result<Vec<String>> {
        let scratch = Scratch::within(folder)?;
        let scratch = scratch.path();
        for (name, text) in SOURCES {
            private::write(&scratch.join(name), text)?;
        }
        let mut warnings = Vec::from_iter(recipe.check_headers(llvm, scratch, self.programs[0])?);
        let (programs, fields) = thread::scope(|scope| {
            let start = |&program| scope.spawn(move || recipe.program(scratch, program));
            let jobs: Vec<_> = self.programs.iter().map(start).collect();
            let fields = self.has_fields.then(|| recipe.fields(scratch));
            let joined = jobs.into_iter().map(|job| job.join().expect("compiling does not panic"));
            (joined.collect::<Vec<_>>(), fields)
        });
        interrupt::check()?;

        let lacking = |what: &str| {
            format!(
                "a part of the probe does not compile with LLVM {}, so it lacks {what}",
                llvm.version
            )
        };
        for (&name, compiled) in self.programs.iter().zip(programs) {
            let kept = folder.join(name);
            if compiled.is_err() && name != self.programs[0] {
                warnings.push(lacking("times"));
                fs::remove_file(kept).ok();
                continue;
            }
            let Compiled { file, left_out } = compiled?;
            if name == COUNT {
                ensure_headers_match(&file, llvm)?;
            }
            warnings.extend(left_out.iter().map(|part| lacking(part.loss)));
            fs::rename(file, kept)?;
        }
        if let Some(fields) = fields {
            warnings.extend(fields.is_err().then(|| lacking("the fields of LLVM's classes")));
            private::write(
                &folder.join(FIELDS),
                serde_json::to_string(&fields.unwrap_or_default())?,
            )?;
        }
        Ok(warnings)
    }
}

/// Without a module, the program that counts prints the first difference that it finds.
fn ensure_headers_match(count: &Path, llvm: &Build) -> Result<()> {
    let printed = child::run(&mut Command::new(count), None).context("the probe does not start")?;
    ensure!(
        printed.is_empty(),
        "the headers in {} do not match the libraries in {}: {}",
        llvm.headers,
        llvm.libraries,
        String::from_utf8_lossy(&printed),
    );
    Ok(())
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
        let own: Vec<_> = included.filter(|header| !header.starts_with("llvm")).collect();
        assert!(!own.is_empty());
        for header in own {
            assert!(SOURCES.iter().any(|(name, _)| *name == header), "{header}");
        }
    }
}
