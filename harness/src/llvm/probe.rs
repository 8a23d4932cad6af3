//! Compiling the C++ programs in `probe/`, once for each build of LLVM.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, thread};

use anyhow::{Context, Result, bail};
use etcetera::BaseStrategy;
use xxhash_rust::xxh3::xxh3_64;

use super::Build;
use crate::{child, console};

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("probe/", $name)))),*] };
}

const SOURCES: &[(&str, &str)] = &sources![
    "census.h",
    "classes.h",
    "count.cpp",
    "heap.h",
    "inference.h",
    "ledger.h",
    "load.h",
    "lookups.h",
    "time.cpp"
];
const PROGRAMS: [&str; 2] = ["count", "time"];
const COMPONENTS: [&str; 3] = ["core", "asmparser", "bitreader"];
const CACHE_VARIABLE: &str = "IRWEIGH_CACHE";
/// The file that says what the programs beside it were built from.
const STAMP: &str = "stamp";

/// The two programs that speak the protocol for one LLVM. Only the first records its blocks.
#[derive(Debug)]
pub(crate) struct Probe {
    pub(crate) count: PathBuf,
    pub(crate) time: PathBuf,
}

impl Probe {
    /// Takes the programs from the cache, and compiles them first if they are missing or if LLVM
    /// has been rebuilt since.
    pub(crate) fn get(llvm: &Build) -> Result<Self> {
        if !cfg!(target_os = "linux") {
            bail!("the probe counts through glibc's allocator, and so needs Linux");
        }
        let recipe = Recipe::new(llvm)?;
        // A rebuilt LLVM keeps its folder, so that a day of patching does not fill the disk.
        let identity = xxh3_64(format!("{:?} {SOURCES:?}", recipe.libraries).as_bytes());
        let folder = cache()?.join(format!("llvm-{}-{identity:016x}", llvm.major));
        let _lock = lock(&folder).with_context(|| {
            format!("cannot write to {} (set {CACHE_VARIABLE} to move it)", folder.display())
        })?;

        let programs = PROGRAMS.map(|program| folder.join(program));
        let stamp = recipe.stamp()?;
        let is_current = fs::read_to_string(folder.join(STAMP)).is_ok_and(|old| old == stamp);
        if !is_current || !programs.iter().all(|program| program.is_file()) {
            console::note(format!("compiling the probe for LLVM {}, once", llvm.version));
            recipe.build_into(&folder).context("cannot compile the probe")?;
            fs::write(folder.join(STAMP), stamp)?;
        }
        let [count, time] = programs;
        Ok(Self { count, time })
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
fn lock(folder: &Path) -> std::io::Result<File> {
    fs::create_dir_all(folder)?;
    let file = File::create(folder.join("lock"))?;
    file.lock()?;
    Ok(file)
}

/// How to compile against one LLVM.
#[derive(Debug)]
struct Recipe {
    /// The compiler, and its flags in front of the source.
    compile: Vec<String>,
    link: Vec<String>,
    libraries: PathBuf,
    library_files: Vec<String>,
}

impl Recipe {
    fn new(llvm: &Build) -> Result<Self> {
        let for_components = |flag| llvm.ask_list(&[&[flag], &COMPONENTS[..]].concat());
        let libraries = llvm.library_folder()?;

        let chosen = env::var("CXX").ok().and_then(|words| shlex::split(&words));
        let mut compile = chosen.filter(|words| !words.is_empty()).unwrap_or(vec!["c++".into()]);
        compile.extend(llvm.ask_list(&["--cxxflags"])?);
        compile.extend(["-O2".into(), "-w".into()]);
        // Much of a walk is inline code from the headers, which must be built as LLVM's own was.
        if !llvm.has_assertions()? {
            compile.push("-DNDEBUG".into());
        }

        let mut link = llvm.ask_list(&["--ldflags"])?;
        link.extend(for_components("--libs")?);
        link.extend(for_components("--system-libs")?);
        link.extend(
            ["-Xlinker", "-rpath", "-Xlinker", &libraries.to_string_lossy()].map(String::from),
        );
        Ok(Self { compile, link, libraries, library_files: for_components("--libfiles")? })
    }

    /// Changes when the flags or the libraries do. A change to a header rebuilds a library.
    fn stamp(&self) -> Result<String> {
        let mut stamp = format!("{self:#?}\n");
        for library in &self.library_files {
            let file = fs::metadata(library).with_context(|| format!("cannot find {library}"))?;
            stamp += &format!("{} bytes, {:?}\n", file.len(), file.modified()?);
        }
        Ok(stamp)
    }

    fn build_into(&self, folder: &Path) -> Result<()> {
        let scratch = tempfile::tempdir_in(folder)?;
        for (name, text) in SOURCES {
            fs::write(scratch.path().join(name), text)?;
        }
        let compile = |program: &str| -> Result<()> {
            let built = scratch.path().join(program);
            let mut command = Command::new(&self.compile[0]);
            command.args(&self.compile[1..]).arg(built.with_extension("cpp"));
            child::run(command.arg("-o").arg(&built).args(&self.link), None)
                .with_context(|| format!("the C++ compiler (CXX) is `{}`", self.compile[0]))?;
            Ok(fs::rename(built, folder.join(program))?)
        };
        thread::scope(|scope| {
            let jobs = PROGRAMS.map(|program| scope.spawn(move || compile(program)));
            jobs.into_iter().try_for_each(|job| job.join().expect("compiling does not panic"))
        })
    }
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
