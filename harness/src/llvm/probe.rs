//! Compiling the C++ programs in `probe/`, once for each build of LLVM.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, thread};

use anyhow::{Context, Result, bail};
use etcetera::BaseStrategy;
use xxhash_rust::xxh3::xxh3_64;

use super::{Build, Fields};
use crate::{child, console, interrupt};

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("probe/", $name)))),*] };
}

const SOURCES: &[(&str, &str)] = &sources![
    "census.h",
    "classes.h",
    "count.cpp",
    "fields.cpp",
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
const FIELDS: &str = "fields.json";

/// The two programs that speak the protocol for one LLVM. Only the first records its blocks.
#[derive(Debug)]
pub(crate) struct Probe {
    pub(crate) count: PathBuf,
    pub(crate) time: PathBuf,
    pub(crate) fields: Fields,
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
        let fields = fs::read(folder.join(FIELDS)).ok();
        let fields = fields.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
        Ok(Self { count, time, fields })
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
        // The debug info of a build tree's static libraries can run to gigabytes.
        link.push("-Wl,--strip-debug".into());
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
        let link = |program: &str| -> Result<()> {
            Ok(fs::rename(
                self.compile(scratch.path(), program, &self.link)?,
                folder.join(program),
            )?)
        };
        let fields = thread::scope(|scope| {
            let jobs = PROGRAMS.map(|program| scope.spawn(move || link(program)));
            let fields = self.fields(scratch.path());
            let linked = jobs.into_iter().map(|job| job.join().expect("compiling does not panic"));
            linked.collect::<Result<()>>().map(|()| fields)
        })?;
        interrupt::check()?;
        // All other figures stand without them.
        let fields = fields.unwrap_or_else(|cause| {
            console::warning(cause.context("the fields of LLVM's classes will not be shown"));
            Fields::default()
        });
        Ok(fs::write(folder.join(FIELDS), serde_json::to_string(&fields)?)?)
    }

    fn fields(&self, scratch: &Path) -> Result<Fields> {
        let version = child::run(self.compiler().arg("--version"), None)?;
        let is_clang = String::from_utf8_lossy(&version).contains("clang");
        // Both compilers leave out a class that they expect another file to describe.
        let every_class = if is_clang { "-fstandalone-debug" } else { "-femit-class-debug-always" };
        let flags =
            ["-O0", "-gdwarf-5", "-gno-split-dwarf", "-gz=none", every_class, "-shared", "-fPIC"];
        Fields::from_debug_info(&fs::read(self.compile(
            scratch,
            "fields",
            &flags.map(String::from),
        )?)?)
    }

    /// Compiles `NAME.cpp` to the file `NAME` beside it.
    fn compile(&self, scratch: &Path, name: &str, flags: &[String]) -> Result<PathBuf> {
        let built = scratch.join(name);
        let mut command = self.compiler();
        command.arg(built.with_extension("cpp")).arg("-o").arg(&built).args(flags);
        child::run(&mut command, None)
            .with_context(|| format!("the C++ compiler (CXX) is `{}`", self.compile[0]))?;
        Ok(built)
    }

    fn compiler(&self) -> Command {
        let mut command = Command::new(&self.compile[0]);
        command.args(&self.compile[1..]);
        command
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
